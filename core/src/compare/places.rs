//! Which defects went and which came, matched by position, since indices change with every save.

use crate::check::{Group, Kind, Place, Report};
use crate::geometry::Bounds;
use crate::spatial::Bvh;
use glam::DVec3;
use std::ops::ControlFlow;

/// The defects that only one of two reports has.
#[derive(Clone, Default)]
pub struct PlaceChanges {
    /// Places of the old model.
    pub fixed: Vec<Place>,
    /// Places of the new model.
    pub new: Vec<Place>,
}

impl PlaceChanges {
    /// Either report may be a loaded one. Only the groups that ran in both count.
    pub fn between(old: &Report, new: &Report) -> Self {
        let mut changes = Self::default();
        let ran_in_both = |group: Group| old.groups.contains(&group) && new.groups.contains(&group);
        for &kind in Kind::ALL
            .iter()
            .filter(|kind| !kind.is_informational() && kind.group().is_some_and(ran_in_both))
        {
            let [gone, come] = [old, new].map(|report| {
                report
                    .finding(kind)
                    .map_or(&[][..], |finding| &finding.places)
            });
            let [from, to] =
                [gone, come].map(|places| places.iter().map(Extent::of).collect::<Vec<_>>());
            let partners =
                Partners::between([&from, &to], [old.totals.bbox_mm, new.totals.bbox_mm]);
            changes
                .fixed
                .extend(partners.old_alone.iter().map(|&index| gone[index].clone()));
            changes.new.extend(
                come.iter()
                    .zip(partners.of_new)
                    .filter(|(_, partner)| partner.is_none())
                    .map(|(place, _)| place.clone()),
            );
        }
        changes
    }
}

/// Where a place is and how large, which is all that outlasts a new export.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub centre: DVec3,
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

/// Which old place each new one is.
pub(super) struct Partners {
    pub of_new: Vec<Option<usize>>,
    pub old_alone: Vec<usize>,
}

impl Partners {
    /// Of an old and a new list of one kind, in parts that have these boxes.
    pub fn between([old, new]: [&[Extent]; 2], [from, to]: [Bounds; 2]) -> Self {
        let mut partners = Self {
            of_new: vec![None; new.len()],
            old_alone: (0..old.len()).collect(),
        };
        let bvh = Bvh::of_boxes(
            &new.iter()
                .map(|place| Bounds::EMPTY.with(place.centre))
                .collect::<Vec<_>>(),
        );
        let (slack, stretch) = (
            to.diagonal() * 1e-3,
            DVec3::select(
                from.size().cmpgt(DVec3::ZERO),
                to.size() / from.size(),
                DVec3::ONE,
            ),
        );
        // A defect that went along when the part was moved or resized is the same defect.
        let carried = |centre: DVec3| to.min + (centre - from.min) * stretch;
        for is_carried in [false, true] {
            partners.old_alone.retain(|&index| {
                let sought = Extent {
                    centre: if is_carried {
                        carried(old[index].centre)
                    } else {
                        old[index].centre
                    },
                    ..old[index]
                };
                let found = nearest_alike(sought, new, &bvh, slack, |other| {
                    partners.of_new[other].is_none()
                });
                found
                    .map(|other| partners.of_new[other] = Some(index))
                    .is_none()
            });
        }
        partners
    }
}

/// The nearest free place that is about as large and at about the same position.
fn nearest_alike(
    sought: Extent,
    places: &[Extent],
    bvh: &Bvh,
    slack: f64,
    is_free: impl Fn(usize) -> bool,
) -> Option<usize> {
    /// Bounds the search in a heap of places.
    const MAX_CANDIDATES: usize = 512;
    let reach = slack + sought.size / 4.0;
    let (mut nearest, mut seen) = (None, 0);
    bvh.visit(
        |branch| branch.bounds().distance_squared(sought.centre) <= reach * reach,
        |index| {
            let Extent { centre, size } = places[index as usize];
            let distance = centre.distance(sought.centre);
            let is_alike =
                distance <= reach && size.max(sought.size) <= 3.0 * size.min(sought.size) + slack;
            if is_alike
                && is_free(index as usize)
                && nearest.is_none_or(|(least, _)| distance < least)
            {
                nearest = Some((distance, index as usize));
            }
            seen += 1;
            if nearest.is_some_and(|(distance, _)| distance == 0.0 || seen > MAX_CANDIDATES) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    );
    nearest.map(|(_, index)| index)
}
