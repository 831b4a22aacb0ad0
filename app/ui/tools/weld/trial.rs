//! The two models that the Weld tab compares.

use super::table::Column;
use crate::gpu::{ModelPass, RenderMeshes, Style};
use crate::state::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, Task};
use crate::ui::tools::before_after::Side;
use crate::view::{Markers, Pin};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::{Checked, Place, Report};
use meshloupe_core::compare::{WeldEffects, WeldStep};
use meshloupe_core::edit::{CleanUp, Edit, Recipe, Weld};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// A model with more triangles is drawn rough while the slider or the camera moves.
const LARGE_TRIANGLES: usize = 50_000;
/// The number of grid cells across a large model's first, rough picture.
const SKETCH_CELLS: f64 = 64.0;
/// The work that follows the first picture waits this long, and is dropped if the slider moves on.
const SLIDER_DEBOUNCE: Duration = Duration::from_millis(120);

#[derive(Clone, PartialEq)]
pub struct UntouchedInputs {
    /// The source of `shown`. It is repeated here, where it counts in the key, so that a new save starts the job again.
    pub scene: ByIdentity<Scene>,
    pub recipe: Recipe,
    pub style: Style,
    /// What the window shows. It lends its model, meshes and report where they are the same.
    pub shown: IgnoredInKey<Snapshot>,
}

/// The "before" side: the file with its default weld, and no other edit to its mesh.
pub struct Untouched {
    pub side: Side,
    /// The model with only its topology checked, as each trial's is.
    checked: Checked,
    /// The model with the window's own report if the window shows this model, and otherwise the same as `checked`.
    pub fullest: Checked,
    style: Style,
}

fn is_large(model: &Model) -> bool {
    model.triangle_count() > LARGE_TRIANGLES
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

/// Returns the model with one more edit.
fn edited(model: &Model, edit: Edit, progress: &Progress) -> Result<Arc<Model>> {
    let recipe = Recipe {
        options: model.options(),
        edits: vec![edit],
    };
    recipe.model(model.scene().clone(), progress).map(Arc::new)
}

impl Untouched {
    pub fn measure(
        inputs: &UntouchedInputs,
        task: &Task<ByIdentity<Self>>,
    ) -> Result<ByIdentity<Self>> {
        let shown = &inputs.shown.0;
        let style = inputs.style;
        let model = shown.model_by(&inputs.recipe, task.progress)?;
        let is_shown = Arc::ptr_eq(&model, &shown.model.0);
        let checked = with_topology(model.clone());
        let fullest = match &shown.report {
            Some(report) if is_shown => Checked {
                model: model.clone(),
                report: report.0.clone(),
            },
            _ => checked.clone(),
        };
        model.build_bvhs();
        let needs_refining = is_large(&model);
        let is_refined_enough = shown.meshes.is_refined || !needs_refining;
        let meshes = if is_shown && shown.meshes.style == style && is_refined_enough {
            shown.meshes.clone()
        } else {
            ByIdentity::new(RenderMeshes::new(
                &model,
                style,
                needs_refining,
                task.progress,
            )?)
        };
        let markers = Markers::new(&model, defects(&checked.report), &BTreeSet::new());
        Ok(ByIdentity::new(Self {
            side: Side {
                legend: None,
                markers,
                model_pass: ModelPass::new(ByIdentity(model), meshes),
            },
            checked,
            fullest,
            style,
        }))
    }
}

#[derive(Clone, PartialEq)]
pub struct TrialInputs {
    pub untouched: ByIdentity<Untouched>,
    pub weld: Edit,
    pub clean_up: CleanUp,
    /// The checks that give the verdict.
    pub pipeline: Pipeline,
}

/// The file with the weld and the clean-up that the user is trying.
#[derive(Clone)]
pub struct Trial {
    pub untouched: ByIdentity<Untouched>,
    pub weld: Weld,
    pub column: Column,
    /// How many separate solids the weld joined to another.
    pub fused_solids: usize,
    pub effects: ByIdentity<WeldEffects>,
    pub after: Side,
}

impl Trial {
    /// Publishes a first picture as soon as it can. If the slider then rests, a finer picture and
    /// the verdict follow.
    pub fn run(inputs: &TrialInputs, task: &Task<Self>) -> Result<Self> {
        let untouched = &inputs.untouched;
        if inputs.tolerance() == Weld::Auto && inputs.clean_up == CleanUp::default() {
            return Self::of_no_change(untouched, &inputs.pipeline, task);
        }
        let (mut trial, after) = Self::first_picture(inputs)?;
        (task.publish)(trial.clone());

        task.debounce(SLIDER_DEBOUNCE)?;
        after.model.build_bvhs();
        if is_large(&after.model) {
            let meshes = RenderMeshes::new(&after.model, untouched.style, true, task.progress)?;
            trial.after.model_pass.meshes = ByIdentity::new(meshes);
            (task.publish)(trial.clone());
        }
        trial.column = Column::with_verdict(&after, &inputs.pipeline, task.progress)?;
        Ok(trial)
    }

    /// Returns the two pictures, each with its title.
    pub fn into_sides(self) -> [(Side, String); 2] {
        [
            (self.untouched.side.clone(), "Before".into()),
            (self.after, format!("After: weld {}", self.weld)),
        ]
    }

    /// Returns the trial for when no weld is advised or chosen, in which both sides are the same.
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

    /// Edits the model, and returns a first trial together with the model's topology check.
    fn first_picture(inputs: &TrialInputs) -> Result<(Self, Checked)> {
        // This is never cancelled, or a steady drag would show nothing until it stops.
        let uncancelled = Progress::default();
        let untouched = &inputs.untouched;
        let before = &untouched.checked;
        let welded = edited(&before.model, inputs.weld.clone(), &uncancelled)?;
        let model = if inputs.clean_up == CleanUp::default() {
            welded.clone()
        } else {
            edited(&welded, Edit::CleanUp(inputs.clean_up), &uncancelled)?
        };
        let ((effects, after), meshes) = rayon::join(
            || {
                let after = with_topology(model.clone());
                (ByIdentity::new(WeldEffects::new(before, &after)), after)
            },
            || first_meshes(&model, untouched.style, &uncancelled),
        );
        let markers = trial_markers(&after, &effects);
        let trial = Self {
            untouched: untouched.clone(),
            weld: inputs.tolerance(),
            column: Column::of(&after),
            fused_solids: WeldStep::fused_solids(&before.model, &welded),
            effects,
            after: Side {
                legend: None,
                model_pass: ModelPass::new(ByIdentity(model.clone()), ByIdentity::new(meshes?)),
                markers,
            },
        };
        Ok((trial, after))
    }
}

impl TrialInputs {
    fn tolerance(&self) -> Weld {
        match self.weld {
            Edit::Weld { weld, .. } => weld,
            _ => Weld::Auto,
        }
    }
}

/// Returns meshes that are quick to make, which for a large model are only a sketch.
fn first_meshes(model: &Model, style: Style, progress: &Progress) -> Result<RenderMeshes> {
    if is_large(model) {
        Ok(RenderMeshes::sketch(model, SKETCH_CELLS))
    } else {
        RenderMeshes::new(model, style, false, progress)
    }
}

/// Marks what the weld moved and closed, and the defects. Only the defects get pins.
fn trial_markers(after: &Checked, effects: &WeldEffects) -> Markers {
    let lists = [&effects.moved_vertices[..], &effects.closed_seams]
        .into_iter()
        .chain(defects(&after.report));
    let mut markers = Markers::new(&after.model, lists, &BTreeSet::new());
    markers.pins = Pin::flagged(
        markers.pins.iter().filter(|pin| pin.kind.group().is_some()),
        &effects.new_defects,
    );
    markers
}
