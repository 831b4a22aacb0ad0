//! The user's settings and the project's options, as they hold for one file.

use crate::gpu::Style;
use meshloupe_core::check::{Group, Intent, PrintMaterial, PrinterChoice};
use meshloupe_core::edit::Recipe;
use meshloupe_core::project::Pipeline;
use std::sync::Arc;

/// The settings that preparing a model depends on.
#[derive(Clone, PartialEq)]
pub struct Preferences {
    pub style: Style,
    /// The printer and the material that the user has chosen in the window.
    pub printer: PrinterChoice,
    /// Whether the user has asked for mesh flaws and all thin walls to be warnings.
    pub strict: bool,
    /// What the user has said in the window that this file must be, if anything.
    pub own_intent: Option<Intent>,
    /// What the command line and `meshloupe.toml` say about this file.
    pub project_pipeline: Arc<Pipeline>,
    /// Whether the project's printer, if it has one, is used in place of the user's.
    pub obeys_project: bool,
}

impl Preferences {
    /// Returns whether the command line or `meshloupe.toml` names a printer or sets any of its limits.
    pub fn project_has_printer(&self) -> bool {
        self.project_pipeline.printer.has_printer()
    }

    /// Returns the printer and the material. Each is the project's if that has one and is obeyed, or else the user's.
    pub fn printer_in_use(&self) -> PrinterChoice {
        let of_project = &self.project_pipeline.printer;
        let printer = if self.obeys_project && self.project_has_printer() {
            of_project
        } else {
            &self.printer
        };
        let mut in_use = printer.clone();
        in_use.material = self
            .project_material()
            .or(self.printer.material.as_ref())
            .cloned();
        in_use
    }

    /// Returns the material of the command line or `meshloupe.toml`, if either names one and is obeyed.
    pub fn project_material(&self) -> Option<&PrintMaterial> {
        self.project_pipeline
            .printer
            .material
            .as_ref()
            .filter(|_| self.obeys_project)
    }

    pub fn is_strict(&self) -> bool {
        self.strict || self.project_pipeline.strict
    }

    /// Returns what the part must be: as the window's switches say, or else as the project does.
    pub fn intent(&self) -> Intent {
        self.own_intent.unwrap_or(self.project_pipeline.intent)
    }

    /// Returns the pipeline that runs every check on what `recipe` makes.
    pub fn pipeline(&self, recipe: &Recipe) -> Pipeline {
        Pipeline {
            recipe: recipe.clone(),
            printer: self.printer_in_use(),
            groups: Group::ALL.to_vec(),
            strict: self.is_strict(),
            intent: self.intent(),
            ..Pipeline::clone(&self.project_pipeline)
        }
    }
}
