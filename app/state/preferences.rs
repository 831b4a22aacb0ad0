//! The user's settings and the project's options, as they hold for one file.

use crate::gpu::Style;
use meshloupe_core::check::{Group, PrinterChoice};
use meshloupe_core::edit::Recipe;
use meshloupe_core::project::Pipeline;
use std::sync::Arc;

/// The settings that preparing a model depends on.
#[derive(Clone, PartialEq)]
pub struct Preferences {
    pub style: Style,
    /// The printer that the user has chosen in the window.
    pub printer: PrinterChoice,
    /// What the command line and `meshloupe.toml` say about this file.
    pub project_pipeline: Arc<Pipeline>,
    /// Whether the project's printer, if it has one, is used in place of the user's.
    pub obeys_project: bool,
}

impl Preferences {
    /// Returns whether the command line or `meshloupe.toml` names a printer or sets any of its limits.
    pub fn project_has_printer(&self) -> bool {
        self.project_pipeline.printer != PrinterChoice::default()
    }

    pub fn printer_in_use(&self) -> &PrinterChoice {
        if self.obeys_project && self.project_has_printer() {
            &self.project_pipeline.printer
        } else {
            &self.printer
        }
    }

    /// Returns the pipeline that runs every check on what `recipe` makes.
    pub fn pipeline(&self, recipe: &Recipe) -> Pipeline {
        Pipeline {
            recipe: recipe.clone(),
            printer: self.printer_in_use().clone(),
            groups: Group::ALL.to_vec(),
            ..Pipeline::clone(&self.project_pipeline)
        }
    }
}
