//! Splits a project's report by its plates.

use crate::support::Standing;
use meshloupe_core::check::{Checked, Kind};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// What a report says about one plate.
pub(super) struct PlateReport {
    pub name: String,
    /// The model, with only this plate's findings and objects.
    pub checked: Checked,
    /// The placements that are not on it.
    pub others: BTreeSet<usize>,
}

/// Returns whether a kind of finding is about the whole file, and so belongs to no plate.
pub(super) fn is_of_whole_file(kind: Kind) -> bool {
    matches!(kind, Kind::WrongBodyCount | Kind::UncheckedIntent)
}

/// Returns a report for each plate, the worst first. It returns none unless there are several.
pub(super) fn by_plate(Checked { model, report }: &Checked) -> Vec<PlateReport> {
    let plates = model.plates();
    if plates.len() < 2 {
        return Vec::new();
    }
    let of_plate = |placements: &Vec<usize>| {
        let objects: BTreeSet<usize> = placements
            .iter()
            .map(|&index| model.object_of(index))
            .collect();
        let is_on_it = |index: usize| objects.contains(&model.object_of(index));
        let mut narrowed = report.narrowed(is_on_it);
        narrowed
            .findings
            .retain(|finding| !is_of_whole_file(finding.kind));
        PlateReport {
            name: model
                .plate_name(placements[0])
                .unwrap_or("On no plate")
                .into(),
            checked: Checked {
                model: model.clone(),
                report: narrowed.into(),
            },
            others: (0..model.placements().len())
                .filter(|&index| !is_on_it(index))
                .collect(),
        }
    };
    let mut reports: Vec<PlateReport> = plates.iter().map(of_plate).collect();
    reports.sort_by_key(|plate| Reverse(Standing::of(&plate.checked.report)));
    reports
}
