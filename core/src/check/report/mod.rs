//! The report that the checks add up to, and what can be asked of it.
//!
//! A check finds defects in a mesh ([`defect`]). Each placement of the mesh makes a [`Place`] of
//! each defect, and all the places of one kind are a [`Finding`]. [`running`] runs the checks and
//! merges their findings, and [`verdict`] judges them.

mod defect;
mod excerpts;
mod finding;
mod intent;
mod json;
mod place;
mod running;
mod settings;
mod survey;
mod totals;
mod verdict;

pub use defect::DefectMarks;
pub(crate) use defect::{
    MeshDefect, MeshDefects, chain_defects, outlined_defects, shell_defects, triangle_defects,
};
pub use finding::Finding;
pub use intent::Intent;
pub use place::Place;
pub use settings::ReportSettings;
pub use survey::PlacedBody;
pub use totals::{LayerTotals, OverhangTotals, Totals, WallTotals};
pub use verdict::{Judgement, ObjectVerdict, Verdict};

use crate::check::{CHECKS, Group, Kind, PrintMaterial, Printer, Sliced, Unexamined};
use crate::model::Model;
use json::ReportJson;
use running::CheckFinding;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use survey::Survey;

/// The result of checking a model. It is cheap to clone.
///
/// With serde it saves as, and loads from, the JSON of `meshloupe check`. A loaded report has every
/// number and place, and no marks to draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "ReportJson", from = "ReportJson")]
pub struct Report {
    /// The name of the file's format, in lower case.
    pub format: String,
    /// The model's counts and measures.
    pub totals: Totals,
    /// One finding for each kind that was found, the worst first.
    pub findings: Vec<Arc<Finding>>,
    /// A verdict for each object. It is empty for a lone object, and for too many to judge one by one.
    pub objects: Vec<ObjectVerdict>,
    /// The groups that ran.
    pub groups: Vec<Group>,
    /// The groups that were asked for and could not run, each with its reason. One that is also in `groups` ran on
    /// only a part of the model.
    pub skipped: BTreeMap<Group, String>,
    /// What reading the file recovered or ignored.
    pub notes: Vec<String>,
    /// The settings that it was made with. They are `None` only in a loaded report that recorded no settings.
    pub settings: Option<ReportSettings>,
    pub(crate) sliced: Option<Arc<Sliced>>,
    /// The bodies that the layers add up to.
    pub(crate) bodies: Arc<[PlacedBody]>,
    survey: Arc<Survey>,
    /// The objects whose layers were not examined whole, although those of others were.
    unexamined: Vec<Unexamined>,
    /// What each check found. `findings` is made from these.
    by_check: Vec<CheckFinding>,
}

/// A model with its report. It is cheap to clone.
#[derive(Clone)]
pub struct Checked {
    /// The model that was checked.
    pub model: Arc<Model>,
    /// What the checks found in it.
    pub report: Arc<Report>,
}

impl Report {
    /// Returns the finding of one kind, if there is one.
    pub fn finding(&self, kind: Kind) -> Option<&Arc<Finding>> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }

    /// Returns the layers, if they were checked and the report was not loaded.
    pub fn sliced(&self) -> Option<&Arc<Sliced>> {
        self.sliced.as_ref()
    }

    /// Returns whether every check that can find this kind has run.
    pub(crate) fn has_looked_for(&self, kind: Kind) -> bool {
        CHECKS
            .iter()
            .filter(|check| check.kinds.contains(&kind))
            .all(|check| self.groups.contains(&check.group))
    }

    /// Returns whether the group ran or was skipped.
    fn was_asked(&self, group: Group) -> bool {
        self.groups.contains(&group) || self.skipped.contains_key(&group)
    }

    /// Returns whether every group ran or was skipped.
    pub fn is_complete(&self) -> bool {
        Group::ALL.iter().all(|&group| self.was_asked(group))
    }

    /// Returns the name of the material that the masses are in, such as `PLA` or `PLA and PETG`.
    pub fn material_name(&self) -> String {
        match &self.settings {
            Some(settings) if !settings.material.is_empty() => settings.material.clone(),
            _ => PrintMaterial::default().for_printer(&self.printer()).name,
        }
    }

    /// Returns the printer that the model was judged by, or the default if none was recorded.
    pub fn printer(&self) -> Printer {
        self.settings
            .as_ref()
            .map(|settings| settings.printer.clone())
            .unwrap_or_default()
    }
}
