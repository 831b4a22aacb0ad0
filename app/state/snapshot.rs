//! One model, with as much as is known of it.

use super::Preferences;
use crate::gpu::RenderMeshes;
use crate::support::ByIdentity;
use meshloupe_core::base::{Progress, Result, Unit, Up};
use meshloupe_core::check::{Printer, Report};
use meshloupe_core::edit::{Edit, Recipe, Scale};
use meshloupe_core::model::{Model, Part};
use meshloupe_core::scene::Scene;
use std::sync::Arc;

/// The unit, up axis, scale and turns of a model. While these stay the same, positions carry over from one save to the next.
#[derive(Clone, PartialEq)]
pub struct ModelSpace {
    unit: Unit,
    up: Up,
    scale: Option<Scale>,
    turns: Vec<Edit>,
}

/// All that the window needs to draw one frame of a model. It is cheap to clone.
#[derive(Clone)]
pub struct Snapshot {
    /// The file as it was read.
    pub source: ByIdentity<Scene>,
    /// The recipe that made the model from the source.
    pub recipe: Recipe,
    pub model: ByIdentity<Model>,
    pub parts: ByIdentity<Vec<Part>>,
    pub meshes: ByIdentity<RenderMeshes>,
    /// The preferences as they hold for this file.
    pub preferences: Preferences,
    /// The printer in use, which the report may not have caught up with.
    pub printer: Printer,
    /// The report so far. A large model is shown before it has any.
    pub report: Option<ByIdentity<Report>>,
    /// Whether the checks stopped with an error, so that the report will stay incomplete.
    pub has_given_up: bool,
}

/// Two snapshots of one model are equal, so that a job that takes one does not run again as the report grows.
impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.model == other.model
    }
}

impl Snapshot {
    pub fn space(&self) -> ModelSpace {
        let (unit, up) = self.recipe.options.for_scene(&self.source);
        ModelSpace {
            unit,
            up,
            scale: self.recipe.scale(),
            turns: self.recipe.turns().collect(),
        }
    }

    /// Returns the report, if no check is still to run.
    pub fn final_report(&self) -> Option<&ByIdentity<Report>> {
        self.report.as_ref().filter(|report| {
            let is_strict = report
                .settings
                .as_ref()
                .is_some_and(|settings| settings.strict);
            report.is_complete()
                && report.printer() == self.printer
                && is_strict == self.preferences.is_strict()
                && report.intent() == self.preferences.intent()
        })
    }

    /// Returns the model that another recipe makes of the same file.
    pub fn model_by(&self, recipe: &Recipe, progress: &Progress) -> Result<Arc<Model>> {
        if *recipe == self.recipe {
            return Ok(self.model.0.clone());
        }
        recipe.model(self.source.0.clone(), progress).map(Arc::new)
    }

    /// Returns whether no back face can be seen from outside, so that back faces need not be drawn.
    pub fn is_airtight(&self) -> bool {
        let Some(report) = &self.report else {
            return false;
        };
        let totals = &report.totals;
        totals.closed
            && totals.non_manifold_edges == 0
            && totals.inverted_shells == 0
            && totals.self_intersecting_triangles == Some(0)
    }
}
