//! What the Repair tab works out in the background.

use crate::gpu::{DepthMode, ModelPass, Overlay, OverlayBuilder, RenderMeshes, Style};
use crate::support::{ByIdentity, Task, unsound_as_written};
use crate::theme;
use crate::ui::tools::before_after::Side;
use crate::view::Markers;
use egui::Color32;
use meshloupe_core::base::Result;
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::export::Export;
use meshloupe_core::geometry::Triangle;
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::collections::BTreeSet;

/// The file as it was read, the pipeline without the repair, and the style to draw it in.
pub type UnrepairedInputs = (ByIdentity<Scene>, Pipeline, Style);

/// The model as it is without the repair.
#[derive(Clone)]
pub struct Unrepaired {
    pub side: Side,
    pub report: ByIdentity<Report>,
}

/// The repaired model, and its report once that is final.
pub type MarkInputs = (ByIdentity<Model>, Option<ByIdentity<Report>>);

/// What is drawn on the two pictures to show the repair.
#[derive(Clone)]
pub struct RepairMarks {
    /// The faces that the repair removed.
    pub before: Markers,
    /// The faces that it added or changed, and the defects that are left.
    pub after: Markers,
}

fn repairable_defects(model: &Model, report: &Report) -> Markers {
    let repairable = report
        .findings
        .iter()
        .filter(|finding| finding.is_repairable());
    Markers::new(
        model,
        repairable.map(|finding| &finding.places[..]),
        &BTreeSet::new(),
    )
}

pub fn check_unrepaired(
    (scene, pipeline, style): &UnrepairedInputs,
    task: &Task<Unrepaired>,
) -> Result<Unrepaired> {
    let Checked { model, report } = pipeline.run(scene.0.clone(), task.progress)?;
    let markers = repairable_defects(&model, &report);
    let meshes = RenderMeshes::new(&model, *style, true, task.progress)?;
    let side = Side {
        model_pass: ModelPass::new(ByIdentity(model), ByIdentity::new(meshes)),
        markers,
        legend: None,
    };
    Ok(Unrepaired {
        side,
        report: ByIdentity(report),
    })
}

fn face_overlay(
    model: &Model,
    faces: &[Triangle],
    color: Color32,
    depth: DepthMode,
) -> ByIdentity<Overlay> {
    let mut overlay = OverlayBuilder::around(model.bounds());
    for &face in faces {
        overlay.face(face, color.to_array(), [0.0; 3]);
    }
    overlay.finish(depth, None)
}

pub fn mark((model, report): &MarkInputs, _: &Task<RepairMarks>) -> Result<RepairMarks> {
    let log = model.scene().repair_log().cloned().unwrap_or_default();
    let removed = face_overlay(
        model,
        &log.removed,
        theme::REMOVED,
        DepthMode::ThroughSurface,
    );
    let before = Markers {
        overlays: vec![removed],
        ..Markers::default()
    };
    let mut after = match report {
        Some(report) => repairable_defects(model, report),
        None => Markers::default(),
    };
    after.overlays.extend([
        face_overlay(model, &log.changed, theme::CHANGED, DepthMode::OnSurface),
        face_overlay(model, &log.added, theme::ADDED, DepthMode::ThroughSurface),
    ]);
    Ok(RepairMarks { before, after })
}

/// Returns what is still wrong with the model once it is written and read back.
///
/// One part is written as STL, which is the hardest format to survive. Several are written as 3MF,
/// which keeps them apart.
pub fn flaws_as_written(
    model: &ByIdentity<Model>,
    task: &Task<Vec<String>>,
) -> Result<Vec<String>> {
    let target = if model.placements().len() == 1 {
        Target::STL
    } else {
        Target::THREE_MF
    };
    let export = Export::new(model, target, "part".as_ref(), task.progress)?;
    unsound_as_written(&export, task.progress)
}
