//! From a file to a report.

use super::Opener;
use crate::base::{Progress, Result};
use crate::check::{Checked, Group, Intent, PrintLimit, PrinterChoice, Report, ReportSettings};
use crate::edit::Recipe;
use crate::model::Model;
use crate::scene::Scene;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Everything that decides a report, besides the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// How the file becomes a scene.
    pub opener: Opener,
    /// How the scene becomes a model.
    pub recipe: Recipe,
    /// The printer that the model is judged by.
    pub printer: PrinterChoice,
    /// The checks to run.
    pub groups: Vec<Group>,
    /// Whether mesh flaws and all thin walls are warnings.
    pub strict: bool,
    /// What the part must be, or else it fails.
    pub intent: Intent,
    /// The `meshloupe.toml` that had a say in all this, for the report to name.
    pub config_file: Option<PathBuf>,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            opener: Opener::default(),
            recipe: Recipe::default(),
            printer: PrinterChoice::default(),
            groups: Group::ALL.to_vec(),
            strict: false,
            intent: Intent::default(),
            config_file: None,
        }
    }
}

impl Pipeline {
    /// Keeps only the checks that [`Report::unsound`] needs.
    pub fn for_soundness(self) -> Self {
        Self {
            groups: vec![Group::Topology, Group::Intersections],
            ..self
        }
    }

    /// Opens a file, and goes on as [`Self::run`].
    pub fn run_on_file(&self, path: &Path, progress: &Progress) -> Result<Checked> {
        let scene = self.opener.open(path, progress)?;
        self.run(scene.into(), progress)
    }

    /// Makes the model, and checks it.
    pub fn run(&self, scene: Arc<Scene>, progress: &Progress) -> Result<Checked> {
        let model = self.recipe.model(scene, progress)?;
        self.check(model.into(), None, progress)
    }

    /// Checks a model that is made already, for a caller that shows the model first. With an `earlier` report of the
    /// same model, a check runs only if that report lacks it or its settings have changed.
    pub fn check(
        &self,
        model: Arc<Model>,
        earlier: Option<&Report>,
        progress: &Progress,
    ) -> Result<Checked> {
        let settings = self.settings_for(&model);
        let report = match earlier {
            Some(earlier) => earlier.rechecked(&model, settings, &self.groups, progress)?,
            None => {
                Report::of_totals(&model).rechecked(&model, settings, &self.groups, progress)?
            }
        };
        Ok(Checked {
            model,
            report: report.into(),
        })
    }

    fn settings_for(&self, model: &Model) -> ReportSettings {
        let mut settings = ReportSettings::plain(model, self.printer.for_scene(&model.scene));
        settings.strict = self.strict;
        settings.intent = self.intent;
        settings.config_file = self
            .config_file
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned());
        let limits = &self.printer.limits;
        settings.min_wall_is_set |= limits
            .iter()
            .any(|&(limit, _)| limit == PrintLimit::MIN_WALL);
        settings
    }
}
