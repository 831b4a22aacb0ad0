//! What a check declares, is given and returns.

use super::{Finding, Group, Kind, PrintLimit, Printer, Sliced, Totals};
use crate::base::Progress;
use crate::model::Model;
use std::sync::Arc;

/// A row of [`super::CHECKS`].
pub struct Check {
    /// What `--only` selects it by.
    pub group: Group,
    /// The findings that it can make. Where two checks find one kind, the worse finding stands.
    pub kinds: &'static [Kind],
    /// What it reads of the printer. It runs again only when one of these changes.
    pub settings: &'static [Setting],
    /// It may set its own totals. Once cancelled it may return anything, which is then thrown away.
    pub run: fn(&CheckContext, &mut Totals) -> Outcome,
}

pub enum Setting {
    Limit(&'static PrintLimit),
    /// The build volume, with the bed's outline and excluded areas.
    Bed,
}

pub struct CheckContext<'a> {
    pub model: &'a Model,
    /// Only the declared settings are the real printer's, so a check cannot depend on another unnoticed.
    pub printer: &'a Printer,
    pub progress: &'a Progress,
}

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// Why it could not run, as a phrase: `no build volume is set`. That skips its group.
    pub skipped: Option<&'static str>,
    pub sliced: Option<Arc<Sliced>>,
}

impl Outcome {
    /// From what [`Finding::gather`] gave for each kind.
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
    /// The default printer, with this check's settings taken from `printer`. Resin stays resin.
    pub fn view_of(&self, printer: &Printer) -> Printer {
        let default = Printer::default();
        let mut view = Printer {
            nozzle_mm: printer.nozzle_mm.and(default.nozzle_mm),
            ..default
        };
        // In the table's order, since setting one limit can move a later one.
        for limit in PrintLimit::ALL {
            let is_declared =
                |setting: &Setting| matches!(setting, Setting::Limit(own) if own.key == limit.key);
            if let Some(value) = limit
                .get(printer)
                .filter(|_| self.settings.iter().any(is_declared))
            {
                limit.set(&mut view, value);
            }
        }
        if self
            .settings
            .iter()
            .any(|setting| matches!(setting, Setting::Bed))
        {
            view.build_volume_mm = printer.build_volume_mm;
            view.bed_outline_mm.clone_from(&printer.bed_outline_mm);
            view.excluded_areas_mm
                .clone_from(&printer.excluded_areas_mm);
        }
        view
    }
}

impl Kind {
    /// The group of the first check that finds it. `None` for what only describes a weld.
    pub fn group(self) -> Option<Group> {
        super::CHECKS
            .iter()
            .find(|check| check.kinds.contains(&self))
            .map(|check| check.group)
    }
}
