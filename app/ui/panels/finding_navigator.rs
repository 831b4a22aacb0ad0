//! Which finding is open, and stepping through the places of the findings.

use crate::state::Snapshot;
use crate::support::ByIdentity;
use crate::ui::widgets::stepped;
use crate::view::Focus;
use meshloupe_core::check::{Finding, Kind, Place, Report};
use std::cell::Cell;

/// A place is the same in a newer report if it has moved by no more than its own box's diagonal plus this fraction of
/// the model's diagonal.
const MAX_DRIFT_FRACTION: f64 = 0.01;

struct CurrentPlace {
    place: Place,
    /// The index of the place in its finding.
    index: usize,
}

/// Remembers which finding is open, and which of its places the user is at.
#[derive(Default)]
pub struct FindingNavigator {
    pub open: Option<Kind>,
    current: Option<CurrentPlace>,
    /// The report that `follow` was last given.
    followed: Option<ByIdentity<Report>>,
    /// Whether the list of places has yet to scroll to the current one.
    needs_reveal: Cell<bool>,
}

impl FindingNavigator {
    /// Closes the open finding.
    pub fn leave(&mut self) {
        self.open = None;
        self.current = None;
    }

    /// Leaves the current place, and keeps its finding open.
    pub fn leave_place(&mut self) {
        self.current = None;
    }

    /// Returns what the view needs to call out the current place, if there is one.
    pub fn focus(&self, report: &Report) -> Option<Focus> {
        let CurrentPlace { place, index } = self.current.as_ref()?;
        let place_count = report.finding(place.kind)?.place_count;
        Some(Focus::on(place, *index, place_count))
    }

    /// Returns the height of the layer that the current place is in.
    pub fn layer_z_mm(&self, snapshot: &Snapshot) -> Option<f64> {
        let current = self.current.as_ref()?;
        let report = snapshot.report.as_ref()?;
        let finding = report.finding(current.place.kind)?;
        let place = finding.places.get(current.index)?;
        let layers = report
            .sliced()
            .map(|sliced| sliced.placed_layers(|placement| placement == place.placement()));
        Some(place.layer_z_mm(&layers.unwrap_or_default()))
    }

    /// Stays at the same place in a newer report, if that still has it.
    pub fn follow(&mut self, report: &ByIdentity<Report>, diagonal_mm: f64) {
        if self.followed.as_ref() == Some(report) {
            return;
        }
        self.followed = Some(report.clone());
        if let Some(current) = &self.current
            && was_looked_for(current.place.kind, report)
        {
            self.current = same_place_in(report, &current.place, diagonal_mm);
        }
    }

    /// Opens a finding at one of its places.
    pub fn go(&mut self, finding: &Finding, index: usize) {
        let place = finding.places.get(index).cloned();
        self.current = place.map(|place| CurrentPlace { place, index });
        self.open = Some(finding.kind);
        self.needs_reveal.set(true);
    }

    /// Returns the index of the current place, if it belongs to this finding.
    pub(super) fn index_in(&self, finding: &Finding) -> Option<usize> {
        let current = self.current.as_ref()?;
        (current.place.kind == finding.kind).then_some(current.index)
    }

    /// Returns true once after each move, so that the list scrolls once and then leaves the user
    /// be.
    pub(super) fn take_needs_reveal(&self) -> bool {
        self.needs_reveal.take()
    }

    /// Steps to the next or previous place, which may be in another finding. Returns whether there was a place to go
    /// to.
    pub fn step(&mut self, report: &Report, step: isize) -> bool {
        let stops = self.tour(report);
        let here = stops
            .iter()
            .position(|&(finding, index)| self.index_in(finding) == Some(index));
        let start_of_open = stops
            .iter()
            .position(|(finding, _)| Some(finding.kind) == self.open);
        let next = match start_of_open {
            Some(start) if here.is_none() && step > 0 => start,
            _ => stepped(here, step, stops.len()),
        };
        let Some(&(finding, index)) = stops.get(next) else {
            return false;
        };
        self.go(finding, index);
        true
    }

    /// Returns the places that stepping visits, each as its finding and its index there.
    ///
    /// These are the places of the prominent findings, or of the open finding alone if that is not prominent and has
    /// several. If no finding is prominent, they are the places of all the findings.
    fn tour<'a>(&self, report: &'a Report) -> Vec<(&'a Finding, usize)> {
        let has_prominent = report.findings.iter().any(|finding| finding.is_prominent());
        let open = self.open.and_then(|kind| report.finding(kind));
        let open_note = open.filter(|finding| !finding.is_prominent() && finding.places.len() > 1);
        let mut stops = Vec::new();
        for finding in &report.findings {
            let is_visited = match open_note {
                Some(note) => finding.kind == note.kind,
                None => finding.is_prominent() || Some(finding.kind) == self.open,
            };
            if is_visited || !has_prominent {
                stops.extend((0..finding.places.len()).map(|index| (&**finding, index)));
            }
        }
        stops
    }
}

/// Returns whether the check that finds this kind has run for the report.
pub(super) fn was_looked_for(kind: Kind, report: &Report) -> bool {
    kind.group()
        .is_some_and(|group| report.groups.contains(&group))
        && report.intent().looks_for(kind)
}

/// Returns the nearest place of the same kind as `old`, if it is near enough to be the same one.
fn same_place_in(report: &Report, old: &Place, diagonal_mm: f64) -> Option<CurrentPlace> {
    let max_distance = old.bounds.diagonal() + diagonal_mm * MAX_DRIFT_FRACTION;
    let distance = |place: &Place| place.position.distance(old.position);
    let places = report.finding(old.kind)?.places.iter().enumerate();
    let (index, place) = places
        .filter(|(_, place)| distance(place) <= max_distance)
        .min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b)))?;
    Some(CurrentPlace {
        place: place.clone(),
        index,
    })
}
