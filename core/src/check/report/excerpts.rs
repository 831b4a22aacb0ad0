//! Copies of a report that leave some of it out.

use super::defect::size_key;
use super::{Finding, Report};
use std::cmp::Reverse;
use std::sync::Arc;

impl Report {
    /// Returns a copy without [`Self::sliced`], which is most of a report's memory.
    pub fn without_layers(&self) -> Self {
        Self {
            sliced: None,
            ..self.clone()
        }
    }

    /// Returns a copy that lists only the worst and largest places of each finding, in their
    /// order. All places are still counted.
    pub fn with_max_places(&self, max_places: usize) -> Self {
        let findings = self.findings.iter();
        Self {
            findings: findings
                .map(|finding| shortened(finding, max_places))
                .collect(),
            by_check: Vec::new(),
            ..self.without_layers()
        }
    }

    /// Returns a copy with only the places and objects of the placements for which `accept` holds. The totals stay
    /// whole.
    pub fn narrowed(&self, accept: impl Fn(usize) -> bool) -> Self {
        let mut findings = Vec::new();
        for finding in &self.findings {
            let accepted = finding
                .places
                .iter()
                .filter(|place| accept(place.placement));
            if let Some(narrowed) = Finding::of_places(accepted.cloned().collect()) {
                findings.push(Arc::new(narrowed));
            }
        }
        let mut report = Self {
            findings,
            ..self.clone()
        };
        report.sort_findings();
        report
            .objects
            .retain(|object| object.placements.iter().any(|&placement| accept(placement)));
        report
    }
}

fn shortened(finding: &Arc<Finding>, max_places: usize) -> Arc<Finding> {
    if finding.places.len() <= max_places {
        return finding.clone();
    }
    let mut kept: Vec<_> = finding.places.iter().enumerate().collect();
    kept.sort_by_key(|(_, place)| {
        Reverse((place.severity, size_key(place.area_mm2, place.length_mm)))
    });
    kept.truncate(max_places);
    kept.sort_by_key(|&(index, _)| index);
    Arc::new(Finding {
        places: kept.into_iter().map(|(_, place)| place.clone()).collect(),
        ..**finding
    })
}
