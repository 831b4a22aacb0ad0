//! What a check declares, is given and returns.

use super::{Finding, Group, Kind, PrintLimit, Printer, Sliced, Totals};
use crate::base::Progress;
use crate::model::Model;
use std::sync::Arc;

/// A check is one row of [`super::CHECKS`].
pub struct Check {
    /// `--only` selects the check by its group.
    pub group: Group,
    /// The check can find these kinds. Where two checks find one kind, the worse finding stands.
    pub kinds: &'static [Kind],
    /// The check reads these settings of the printer, and runs again only when one changes.
    pub settings: &'static [Setting],
    /// Runs the check, which may also set its totals. Once cancelled it may return anything, which
    /// is then thrown away.
    pub run: fn(&CheckContext, &mut Totals) -> Outcome,
}

/// A setting is something of the printer that a check reads.
#[derive(PartialEq)]
pub enum Setting {
    Limit(&'static PrintLimit),
    /// The bed is the build volume, with its outline and excluded areas.
    Bed,
}

/// This is all that a check is given.
pub struct CheckContext<'a> {
    pub model: &'a Model,
    /// Only the declared settings are those of the real printer, so a check cannot depend on
    /// another unnoticed.
    pub printer: &'a Printer,
    pub progress: &'a Progress,
}

/// This is what a check returns.
#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// This phrase says why the check could not run, which skips its group: `no build volume is
    /// set`.
    pub skipped: Option<&'static str>,
    /// The check of the layers hands them on here, so that they can be drawn.
    pub sliced: Option<Arc<Sliced>>,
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
