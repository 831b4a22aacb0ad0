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
        let (from, to) = (old.totals.bbox_mm, new.totals.bbox_mm);
        let stretch = DVec3::select(from.size().cmpgt(DVec3::ZERO), to.size() / from.size(), DVec3::ONE);
        let mut changes = Self::default();
        let ran_in_both = |group: Group| old.groups.contains(&group) && new.groups.contains(&group);
        for &kind in
            Kind::ALL.iter().filter(|kind| !kind.is_informational() && kind.group().is_some_and(ran_in_both))
        {
            let [mut gone, mut come] = [old, new].map(|report| {
                report.finding(kind).map_or(Vec::new(), |finding| finding.places.iter().collect())
            });
            let slack = to.diagonal() * 1e-3;
            pair_off(&mut gone, &mut come, slack, |position| position);
            // A defect that went along when the part was moved or resized is the same defect.
            pair_off(&mut gone, &mut come, slack, |position| to.min + (position - from.min) * stretch);
            changes.fixed.extend(gone.into_iter().cloned());
            changes.new.extend(come.into_iter().cloned());
        }
        changes
    }
}

/// Takes the pairs that are about as large and at about the same position out of both lists.
fn pair_off(old: &mut Vec<&Place>, new: &mut Vec<&Place>, slack: f64, carry: impl Fn(DVec3) -> DVec3) {
    /// Bounds the search in a heap of places.
    const MOST_CANDIDATES: usize = 512;
    let bvh = Bvh::of_boxes(&new.iter().map(|place| Bounds::EMPTY.with(place.centre)).collect::<Vec<_>>());
    let mut taken = vec![false; new.len()];
    old.retain(|place| {
        let (position, size) = (carry(place.centre), place.bounds.diagonal());
        let reach = slack + size / 4.0;
        let (mut nearest, mut seen) = (None, 0);
        bvh.visit(
            |branch| branch.bounds().distance_squared(position) <= reach * reach,
            |index| {
                let other = new[index as usize];
                let (distance, other_size) = (other.centre.distance(position), other.bounds.diagonal());
                let is_alike =
                    distance <= reach && other_size.max(size) <= 3.0 * other_size.min(size) + slack;
                if !taken[index as usize] && is_alike && nearest.is_none_or(|(least, _)| distance < least) {
                    nearest = Some((distance, index));
                }
                seen += 1;
                if nearest.is_some_and(|(distance, _)| distance == 0.0 || seen > MOST_CANDIDATES) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        if let Some((_, index)) = nearest {
            taken[index as usize] = true;
        }
        nearest.is_none()
    });
    let mut taken = taken.into_iter();
    new.retain(|_| taken.next() == Some(false));
}
