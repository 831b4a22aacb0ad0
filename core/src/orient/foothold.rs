//! The least cut of its base that makes an object stand, or print without supports.

use crate::base::{Error, Progress, Result};
use crate::check::{Kind, Printer, judge_pose};
use crate::edit::{BaseCut, Edit};
use crate::model::Model;
use crate::scene::Scene;

/// A cut of more than this fraction of the height would make another part of it.
pub const MAX_CUT_FRACTION: f64 = 0.25;
/// Cuts are tried in steps of this many mm, which is half a usual layer.
const STEP_MM: f64 = 0.1;

/// What a cut is to achieve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CutGoal {
    /// The check of the layers finds nothing wrong with the foothold.
    Stands,
    /// It stands, and nothing of it needs supports.
    NeedsNoSupports,
}

/// Returns how much to cut off the base of a placement's object to reach a goal.
/// Returns `None` if no cut of up to a quarter of its height does that.
///
/// The cut is doubled until the object stands, and then bisected. So the answer always stands, and a step less does
/// not. A narrow range of smaller cuts that also stand can be missed.
pub fn least_base_cut(
    model: &Model,
    placement: usize,
    goal: CutGoal,
    printer: &Printer,
    progress: &Progress,
) -> Result<Option<f64>> {
    let object = model.only_object_of(placement);
    let max_steps = (MAX_CUT_FRACTION * object.height_mm() / STEP_MM) as u32;
    let stands = |steps: u32| stands_after(&object, mm_of(steps), goal, printer, progress);
    let mut falls_at = 0;
    let mut stands_at = loop {
        if falls_at >= max_steps {
            return Ok(None);
        }
        let steps = (2 * falls_at).clamp(1, max_steps);
        if stands(steps)? {
            break steps;
        }
        falls_at = steps;
    };
    while stands_at - falls_at > 1 {
        let steps = falls_at.midpoint(stands_at);
        if stands(steps)? {
            stands_at = steps;
        } else {
            falls_at = steps;
        }
    }
    Ok(Some(mm_of(stands_at)))
}

/// Dividing gives the number that a user would type, where multiplying would give 0.30000000000000004.
fn mm_of(steps: u32) -> f64 {
    f64::from(steps) / STEP_MM.recip()
}

fn stands_after(
    object: &Model,
    mm: f64,
    goal: CutGoal,
    printer: &Printer,
    progress: &Progress,
) -> Result<bool> {
    // Only the layers are looked at, so the cut need not be hardened as that of a repaired part is.
    let mut scene = Scene::clone(&object.scene);
    scene.repair_log = None;
    let cut = Edit::CutBase(BaseCut { object: None, mm });
    let scene = match cut.apply(scene.into(), object.options, progress) {
        Err(Error::Refused(_)) => return Ok(false),
        cut => cut?,
    };
    let judgement = judge_pose(&Model::new(scene, object.options), printer, progress);
    progress.check()?;
    Ok(judgement.is_some_and(|pose| {
        pose.first_layer_mm2 > 0.0
            && !pose.warnings.contains(&Kind::PoorBedContact)
            && (goal == CutGoal::Stands || pose.unsupported_area_mm2 == 0.0)
    }))
}
