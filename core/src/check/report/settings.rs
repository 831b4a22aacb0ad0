//! The settings that a report was made with.

use crate::base::{Unit, Up};
use crate::check::policy::Raised;
use crate::check::{Intent, Kind, PrintMaterial, Printer};
use crate::model::Model;
use serde::{Deserialize, Serialize};

/// All that a report depends on, besides the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportSettings {
    /// The printer that the model was judged by.
    pub printer: Printer,
    /// The name of what the objects are made of, such as `PLA` or `PLA and PETG`.
    #[serde(default)]
    pub material: String,
    /// The unit that the file's numbers were taken in.
    pub unit: Unit,
    /// The axis that was taken as up.
    pub up: Up,
    /// A phrase for each edit that was made before checking.
    pub edits: Vec<String>,
    /// Whether `--strict` applied, which makes warnings of mesh flaws and all thin walls.
    #[serde(default)]
    pub strict: bool,
    /// Whether the minimum wall is a firm limit, and not just advice. Then any wall under it is a warning.
    #[serde(default)]
    pub min_wall_is_set: bool,
    /// What the part was required to be.
    #[serde(flatten)]
    pub intent: Intent,
    /// The `meshloupe.toml` that applied, if any did.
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
            intent: Intent::default(),
            config_file: None,
            min_wall_is_set: printer.has_firm_min_wall(),
            material: PrintMaterial::name_in(&printer, &model.scene),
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
