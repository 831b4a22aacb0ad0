//! One model, with as much as is known of it.

use crate::gpu::{RenderMeshes, Style};
use crate::support::ByIdentity;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::{Group, Printer, PrinterChoice, Report};
use meshloupe_core::edit::Recipe;
use meshloupe_core::model::{Model, Part};
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::sync::Arc;

/// The settings that preparing a model depends on.
#[derive(Clone, PartialEq)]
pub struct Preferences {
    pub style: Style,
    pub printer: PrinterChoice,
    /// What the command line and `meshloupe.toml` say about this file.
    pub project: Arc<Pipeline>,
    /// Whether the project's printer, if it has one, is used in place of the user's.
    pub obeys_project: bool,
}

impl Preferences {
    pub fn project_has_printer(&self) -> bool {
        self.project.printer != PrinterChoice::default()
    }

    pub fn printer_in_use(&self) -> &PrinterChoice {
        if self.obeys_project && self.project_has_printer() {
            &self.project.printer
        } else {
            &self.printer
        }
    }

    /// Every check, on what `recipe` makes.
    pub fn pipeline(&self, recipe: &Recipe) -> Pipeline {
        Pipeline {
            recipe: recipe.clone(),
            printer: self.printer_in_use().clone(),
            groups: Group::ALL.to_vec(),
            ..Pipeline::clone(&self.project)
        }
    }
}

#[derive(Clone)]
pub struct Snapshot {
    /// The file as it was read.
    pub source: ByIdentity<Scene>,
    /// What made the model of it.
    pub recipe: Recipe,
    pub model: ByIdentity<Model>,
    pub parts: ByIdentity<Vec<Part>>,
    pub meshes: ByIdentity<RenderMeshes>,
    /// As they hold for this file.
    pub preferences: Preferences,
    /// The printer in use, which the report may not have caught up with.
    pub printer: Printer,
    pub report: Option<ByIdentity<Report>>,
    /// Whether a check failed, so that no more is to come.
    pub has_given_up: bool,
}

/// As a job's input, it is the same while its model is.
impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.model == other.model
    }
}

impl Snapshot {
    /// The unit, the axis that is up, and the turn. While they stay, a place stays where it was.
    pub fn space(
        &self,
    ) -> (
        (meshloupe_core::base::Unit, meshloupe_core::base::Up),
        glam::DQuat,
    ) {
        (
            self.recipe.options.for_scene(&self.source),
            self.recipe.turn(),
        )
    }

    /// The report, if no check is still to run.
    pub fn final_report(&self) -> Option<&ByIdentity<Report>> {
        self.report
            .as_ref()
            .filter(|report| report.is_complete() && report.printer() == self.printer)
    }

    /// The same file by another recipe.
    pub fn model_by(&self, recipe: &Recipe, progress: &Progress) -> Result<Arc<Model>> {
        if *recipe == self.recipe {
            return Ok(self.model.0.clone());
        }
        recipe.model(self.source.0.clone(), progress).map(Arc::new)
    }

    /// Whether no back face can be seen from outside, which lets those be skipped.
    pub fn is_airtight(&self) -> bool {
        self.report
            .as_ref()
            .map(|report| &report.totals)
            .is_some_and(|totals| {
                totals.closed
                    && totals.non_manifold_edges + totals.inverted_shells == 0
                    && totals.self_intersecting_triangles == Some(0)
            })
    }
}
