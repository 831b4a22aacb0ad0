//! Which defects went and which came. They are matched by position, since indices change with
//! every save.

use crate::check::{Group, Kind, Place, Report};
use crate::geometry::Bounds;
use crate::spatial::Bvh;
use glam::DVec3;

/// Positions and sizes may differ by this fraction of the part's diagonal, however small the place.
const SLACK_FRACTION: f64 = 1e-3;
/// A place may move by this fraction of its size and still be the same place.
const MAX_MOVE_FRACTION: f64 = 0.25;
/// A place may grow or shrink by this factor and still be the same place.
const MAX_SIZE_RATIO: f64 = 3.0;
/// Where many places lie close together, the search settles for the nearest match among this many.
const MAX_CANDIDATES: usize = 512;

/// The places that only one of two reports has.
#[derive(Clone, Default)]
pub struct PlaceChanges {
    /// The places that only the old model has.
    pub fixed: Vec<Place>,
    /// The places that only the new model has.
    pub new: Vec<Place>,
}

impl PlaceChanges {
    /// Compares the groups of checks that ran in both reports. Either report may have been loaded from a file.
    pub fn between(old: &Report, new: &Report) -> Self {
        let mut changes = Self::default();
        let ran_in_both = |group: Group| old.groups.contains(&group) && new.groups.contains(&group);
        for &kind in Kind::ALL {
            if !kind.is_informational() && kind.group().is_some_and(ran_in_both) {
                changes.add_kind(kind, old, new);
            }
        }
        changes
    }

    fn add_kind(&mut self, kind: Kind, old: &Report, new: &Report) {
        let old_places = places_of(old, kind);
        let new_places = places_of(new, kind);
        let from: Vec<_> = old_places.iter().map(Extent::of).collect();
        let to: Vec<_> = new_places.iter().map(Extent::of).collect();
        let partners = Partners::between([&from, &to], [old.totals.bbox_mm, new.totals.bbox_mm]);
        for index in partners.old_alone {
            self.fixed.push(old_places[index].clone());
        }
        for (place, partner) in new_places.iter().zip(partners.of_new) {
            if partner.is_none() {
                self.new.push(place.clone());
            }
        }
    }
}

fn places_of(report: &Report, kind: Kind) -> &[Place] {
    report.finding(kind).map_or(&[], |finding| &finding.places)
}

/// Where a place is and how large, which is all that outlasts a new export.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub centre: DVec3,
    /// The diagonal of the place's box.
    pub size: f64,
}

impl Extent {
    pub fn of(place: &Place) -> Self {
        Self {
            centre: place.centre,
            size: place.bounds.diagonal(),
        }
    }
}

/// A matching of new places with old ones, by their indices.
pub(super) struct Partners {
    /// For each new place, the index of its old one, if it has one.
    pub of_new: Vec<Option<usize>>,
    /// The indices of the old places that have no new one.
    pub old_alone: Vec<usize>,
}

impl Partners {
    /// Matches an old and a new list of places of one kind, in parts that have the boxes `from`
    /// and `to`.
    pub fn between([old, new]: [&[Extent]; 2], [from, to]: [Bounds; 2]) -> Self {
        let mut search = PartnerSearch::among(new, to.diagonal() * SLACK_FRACTION);
        let mut old_alone: Vec<usize> = (0..old.len()).collect();
        old_alone.retain(|&index| !search.claim(index, old[index]));

        // A defect that went along when the part was moved or resized is the same defect.
        let has_size = from.size().cmpgt(DVec3::ZERO);
        let stretch = DVec3::select(has_size, to.size() / from.size(), DVec3::ONE);
        old_alone.retain(|&index| {
            let Extent { centre, size } = old[index];
            let centre = to.min + (centre - from.min) * stretch;
            !search.claim(index, Extent { centre, size })
        });
        Self {
            of_new: search.claimed_by,
            old_alone,
        }
    }
}

/// A search that hands out the new places to old ones, each at most once.
struct PartnerSearch<'a> {
    places: &'a [Extent],
    centres: Bvh,
    slack: f64,
    claimed_by: Vec<Option<usize>>,
}

impl<'a> PartnerSearch<'a> {
    fn among(places: &'a [Extent], slack: f64) -> Self {
        let centres: Vec<_> = places
            .iter()
            .map(|place| Bounds::EMPTY.with(place.centre))
            .collect();
        Self {
            places,
            centres: Bvh::of_boxes(&centres),
            slack,
            claimed_by: vec![None; places.len()],
        }
    }

    /// Gives the old place `old_index` a partner like `sought`, and returns whether there was one.
    fn claim(&mut self, old_index: usize, sought: Extent) -> bool {
        let Some(index) = self.nearest_alike(sought) else {
            return false;
        };
        self.claimed_by[index] = Some(old_index);
        true
    }

    /// Returns the nearest unclaimed place that is about as large and at about the same position.
    fn nearest_alike(&self, sought: Extent) -> Option<usize> {
        let radius = self.slack + sought.size * MAX_MOVE_FRACTION;
        let nearby = self.centres.items_where(|branch| {
            branch.bounds().distance_squared(sought.centre) <= radius * radius
        });
        let mut nearest: Option<(usize, f64)> = None;
        for (seen_before, index) in nearby.map(|index| index as usize).enumerate() {
            let Extent { centre, size } = self.places[index];
            let distance = centre.distance(sought.centre);
            let max_size = MAX_SIZE_RATIO * size.min(sought.size) + self.slack;
            if distance <= radius
                && size.max(sought.size) <= max_size
                && self.claimed_by[index].is_none()
                && nearest.is_none_or(|(_, best)| distance < best)
            {
                nearest = Some((index, distance));
            }
            if let Some((_, best)) = nearest
                && (best == 0.0 || seen_before >= MAX_CANDIDATES)
            {
                break;
            }
        }
        nearest.map(|(index, _)| index)
    }
}
