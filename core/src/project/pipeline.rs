//! From a scene to a report.

use crate::base::{Progress, Result};
use crate::check::{Checked, Group, PrinterChoice, Report};
use crate::edit::Recipe;
use crate::io::read_file;
use crate::model::Model;
use crate::scene::Scene;
use std::path::Path;
use std::sync::Arc;

/// Everything that decides a report, besides the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// How the scene becomes a model.
    pub recipe: Recipe,
    /// What it is judged by.
    pub printer: PrinterChoice,
    /// The checks to run.
    pub groups: Vec<Group>,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self { recipe: Recipe::default(), printer: PrinterChoice::default(), groups: Group::ALL.to_vec() }
    }
}

impl Pipeline {
    /// Reads a file, and goes on as [`Self::run`].
    pub fn run_on_file(&self, path: &Path, progress: &Progress) -> Result<Checked> {
        self.run(read_file(path, progress)?.into(), progress)
    }

    /// Makes the model, and checks it.
    pub fn run(&self, scene: Arc<Scene>, progress: &Progress) -> Result<Checked> {
        self.check(self.recipe.model(scene, progress)?.into(), None, progress)
    }

    /// The second half alone, for a caller that shows the model first. With an `earlier` report of the
    /// same model, only the checks run that it lacks or whose settings have changed.
    pub fn check(&self, model: Arc<Model>, earlier: Option<&Report>, progress: &Progress) -> Result<Checked> {
        let printer = self.printer.for_scene(&model.scene);
        let report = match earlier {
            Some(earlier) => earlier.rechecked(&model, &printer, &self.groups, progress)?,
            None => Report::of(&model, &printer, &self.groups, progress)?,
        };
        Ok(Checked { model, report: report.into() })
    }
}
