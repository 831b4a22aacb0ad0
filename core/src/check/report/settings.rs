//! The settings that a report was made with.

use crate::base::{Unit, Up};
use crate::check::policy::Raised;
use crate::check::{Kind, Printer};
use crate::model::Model;
use serde::{Deserialize, Serialize};

/// These settings are all that a report depends on, besides the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportSettings {
    /// The model was judged by this printer.
    pub printer: Printer,
    /// The file's numbers were taken in this unit.
    pub unit: Unit,
    /// This axis was taken as up.
    pub up: Up,
    /// These phrases describe the edits that were made before checking.
    pub edits: Vec<String>,
    /// If this is set, mesh flaws and all thin walls are warnings.
    #[serde(default)]
    pub strict: bool,
    /// If the minimum wall was set, anything under it is a warning.
    #[serde(default)]
    pub min_wall_is_set: bool,
    /// This is the `meshloupe.toml` that applied.
    #[serde(default)]
    pub config_file: Option<String>,
}

impl ReportSettings {
    /// Returns the settings of a run with no `--strict` and no configuration file.
    pub(crate) fn plain(model: &Model, printer: Printer) -> Self {
        let (unit, up) = model.options.for_scene(&model.scene);
        Self {
            unit,
            up,
            edits: model.scene.edits.clone(),
            strict: false,
            config_file: None,
            min_wall_is_set: printer.has_firm_min_wall(),
            printer,
        }
    }

    /// Returns whether these settings make a warning of an `Info` finding of this kind.
    pub(super) fn raises(&self, kind: Kind) -> bool {
        match kind.policy().raised {
            Raised::Never => false,
            Raised::ByStrict => self.strict,
            Raised::ByStrictOrMinWall => self.strict || self.min_wall_is_set,
        }
    }
}
