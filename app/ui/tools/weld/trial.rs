//! The two models that the Weld tab compares.

use super::table::Column;
use crate::gpu::{ModelPass, RenderMeshes, Style};
use crate::state::Snapshot;
use crate::support::{ByIdentity, Task};
use crate::ui::tools::before_after::Side;
use crate::view::{Markers, Pin};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::{Checked, Place, Report};
use meshloupe_core::compare::{WeldEffects, WeldStep};
use meshloupe_core::edit::{CleanUp, Edit, Recipe, Weld};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// A larger model is drawn rough while the slider or the camera moves.
const LARGE_TRIANGLES: usize = 50_000;
const SKETCH_CELLS: f64 = 64.0;
/// What follows the first picture waits this long, and is not wanted if the slider moves on.
const SLIDER_REST: Duration = Duration::from_millis(120);

/// The file with its default weld.
pub struct Untouched {
    pub side: Side,
    checked: Checked,
    /// With every check that the window had made of it.
    pub fullest: Checked,
    style: Style,
}

fn with_topology(model: Arc<Model>) -> Checked {
    Checked {
        report: Report::of_topology(&model).into(),
        model,
    }
}

fn defects(report: &Report) -> impl Iterator<Item = &[Place]> {
    report
        .findings
        .iter()
        .filter(|finding| finding.is_prominent())
        .map(|finding| &finding.places[..])
}

impl Untouched {
    /// `shown` lends its meshes and its report, if they are this model's.
    pub fn measure(
        model: Arc<Model>,
        shown: &Snapshot,
        style: Style,
        progress: &Progress,
    ) -> Result<Self> {
        let checked = with_topology(model.clone());
        let known = shown
            .report
            .as_ref()
            .filter(|_| Arc::ptr_eq(&model, &shown.model.0));
        let fullest = known.map_or(checked.clone(), |report| Checked {
            model: model.clone(),
            report: report.0.clone(),
        });
        model.build_bvhs();
        let is_large = model.triangle_count() > LARGE_TRIANGLES;
        let meshes = match Arc::ptr_eq(&model, &shown.model.0)
            && shown.meshes.style == style
            && shown.meshes.is_refined >= is_large
        {
            true => shown.meshes.clone(),
            false => ByIdentity::new(RenderMeshes::new(&model, style, is_large, progress)?),
        };
        let markers = Markers::new(&model, defects(&checked.report), &BTreeSet::new());
        Ok(Self {
            side: Side {
                legend: None,
                markers,
                model_pass: ModelPass::new(ByIdentity(model), meshes),
            },
            checked,
            fullest,
            style,
        })
    }
}

#[derive(Clone, PartialEq)]
pub struct TrialInputs {
    pub untouched: ByIdentity<Untouched>,
    pub weld: Edit,
    pub clean_up: CleanUp,
    /// For the verdict.
    pub pipeline: Pipeline,
}

#[derive(Clone)]
pub struct Trial {
    pub untouched: ByIdentity<Untouched>,
    pub weld: Weld,
    pub column: Column,
    pub fused_solids: usize,
    pub effects: ByIdentity<WeldEffects>,
    pub after: Side,
}

impl Trial {
    /// Where no weld is advised or chosen, both sides are the same model.
    fn of_no_change(
        untouched: &ByIdentity<Untouched>,
        pipeline: &Pipeline,
        task: &Task<Self>,
    ) -> Result<Self> {
        let checked = &untouched.checked;
        let trial = Self {
            untouched: untouched.clone(),
            weld: Weld::Auto,
            column: Column::of(checked),
            fused_solids: 0,
            effects: ByIdentity::new(WeldEffects::new(checked, checked)),
            after: untouched.side.clone(),
        };
        (task.publish)(trial.clone());
        Ok(Self {
            column: Column::with_verdict(&untouched.fullest, pipeline, task.progress)?,
            ..trial
        })
    }

    pub fn run(inputs: &TrialInputs, task: &Task<Self>) -> Result<Self> {
        let TrialInputs {
            untouched,
            weld,
            clean_up,
            pipeline,
        } = inputs;
        let before = &untouched.checked;
        if matches!(
            weld,
            Edit::Weld {
                weld: Weld::Auto,
                ..
            }
        ) && *clean_up == CleanUp::default()
        {
            return Self::of_no_change(untouched, pipeline, task);
        }
        // Up to the first picture it is never cancelled, or a steady drag would show nothing until it stops.
        let unwatched = Progress::default();
        let edited = |model: &Model, edit: Edit| {
            Recipe {
                options: model.options(),
                edits: vec![edit],
            }
            .model(model.scene().clone(), &unwatched)
            .map(Arc::new)
        };
        let welded = edited(&before.model, weld.clone())?;
        let model = if *clean_up == CleanUp::default() {
            welded.clone()
        } else {
            edited(&welded, Edit::CleanUp(*clean_up))?
        };
        let is_large = model.triangle_count() > LARGE_TRIANGLES;
        let measure = || {
            let after = with_topology(model.clone());
            (ByIdentity::new(WeldEffects::new(before, &after)), after)
        };
        let draw = || {
            if is_large {
                Ok(RenderMeshes::sketch(&model, SKETCH_CELLS))
            } else {
                RenderMeshes::new(&model, untouched.style, false, &unwatched)
            }
        };
        let ((effects, after), meshes) = rayon::join(measure, draw);

        let lists = [&effects.moved_vertices[..], &effects.closed_seams]
            .into_iter()
            .chain(defects(&after.report));
        let mut markers = Markers::new(&model, lists, &BTreeSet::new());
        markers.pins = Pin::flagged(
            markers.pins.iter().filter(|pin| pin.kind.group().is_some()),
            &effects.new_defects,
        );
        let mut trial = Self {
            untouched: untouched.clone(),
            weld: if let Edit::Weld { weld, .. } = weld {
                *weld
            } else {
                Weld::Auto
            },
            column: Column::of(&after),
            fused_solids: WeldStep::fused_solids(&before.model, &welded),
            effects,
            after: Side {
                legend: None,
                model_pass: ModelPass::new(ByIdentity(model.clone()), ByIdentity::new(meshes?)),
                markers,
            },
        };
        (task.publish)(trial.clone());

        task.debounce(SLIDER_REST)?;
        model.build_bvhs();
        if is_large {
            trial.after.model_pass.meshes = ByIdentity::new(RenderMeshes::new(
                &model,
                untouched.style,
                true,
                task.progress,
            )?);
            (task.publish)(trial.clone());
        }
        trial.column = Column::with_verdict(&after, pipeline, task.progress)?;
        Ok(trial)
    }
}
