//! What a check declares, is given and returns.

use super::{Finding, Group, Kind, PlacedBody, PrintLimit, Printer, Sliced, Totals};
use crate::base::Progress;
use crate::model::Model;
use std::sync::Arc;

/// One row of [`super::CHECKS`].
pub struct Check {
    /// The group by which `--only` selects the check.
    pub group: Group,
    /// The kinds that it can find. Where two checks find one kind, the worse finding stands, and equally bad ones are
    /// joined.
    pub kinds: &'static [Kind],
    /// The printer settings that it reads. It runs again only when one changes.
    pub settings: &'static [Setting],
    /// Runs the check, which may also set its totals. Once cancelled it may return anything, which
    /// is then thrown away.
    pub run: fn(&CheckContext, &mut Totals) -> Outcome,
}

/// A property of the printer that a check reads.
#[derive(PartialEq)]
pub enum Setting {
    Limit(&'static PrintLimit),
    /// The build volume, with the bed's outline and excluded areas.
    Bed,
    /// What a [`super::Process`] follows besides the limits: the slicer, the use of a project, and the material.
    Process,
}

/// All that a check is given.
pub struct CheckContext<'a> {
    pub model: &'a Model,
    /// The printer as [`Check::view_of`] gives it, so that a check cannot depend on a setting that it does not declare.
    pub printer: &'a Printer,
    pub progress: &'a Progress,
}

/// What a check returns.
#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// Why the check could not run, which skips its group: `no build volume is set`.
    pub skipped: Option<&'static str>,
    /// The objects that it could not examine whole, although it ran.
    pub unexamined: Vec<Unexamined>,
    /// The layers, which only their check hands on, so that they can be drawn.
    pub sliced: Option<Arc<Sliced>>,
    /// The bodies that those layers add up to.
    pub bodies: Vec<PlacedBody>,
}

/// An object that a check left out, wholly or in part.
#[derive(Clone, Debug)]
pub struct Unexamined {
    /// Its index in the scene.
    pub object: usize,
    pub reason: &'static str,
}

impl Outcome {
    /// Collects what [`Finding::gather`] gave for each kind.
    pub fn found(findings: impl IntoIterator<Item = Option<Finding>>) -> Self {
        Self {
            findings: findings.into_iter().flatten().collect(),
            ..Self::default()
        }
    }

    pub fn skipped(reason: &'static str) -> Self {
        Self {
            skipped: Some(reason),
            ..Self::default()
        }
    }
}

impl Check {
    /// Returns the printer as this check may see it: the default one, with only the check's
    /// declared settings taken from `printer`. A resin printer stays a resin printer.
    pub fn view_of(&self, printer: &Printer) -> Printer {
        let mut view = Printer::default();
        if printer.nozzle_mm.is_none() {
            view.nozzle_mm = None;
        }
        // The limits are set in the table's order, since setting one can move a later one.
        for &limit in PrintLimit::ALL {
            if self.settings.contains(&Setting::Limit(limit))
                && let Some(value) = limit.get(printer)
            {
                limit.set(&mut view, value);
            }
        }
        if self.settings.contains(&Setting::Bed) {
            view.build_volume_mm = printer.build_volume_mm;
            view.bed_outline_mm = printer.bed_outline_mm.clone();
            view.excluded_areas_mm = printer.excluded_areas_mm.clone();
        }
        if self.settings.contains(&Setting::Process) {
            view.slicer.clone_from(&printer.slicer);
            view.project_use = printer.project_use;
            view.material.clone_from(&printer.material);
        }
        view
    }
}

impl Kind {
    /// Returns the group of the first check that finds it, or `None` for a kind that only describes
    /// a weld.
    pub fn group(self) -> Option<Group> {
        super::CHECKS
            .iter()
            .find(|check| check.kinds.contains(&self))
            .map(|check| check.group)
    }
}
