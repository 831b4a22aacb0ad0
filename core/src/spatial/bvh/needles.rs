//! Dividing long thin triangles by where their two ends are, which gathers parallel ones and fans.

use super::build::{Divisible, ItemSource, Subtree};
use super::obb::{Hub, Obb};
use crate::base::{Interner, NONE, position_key};
use crate::geometry::{Bounds, triangle};
use crate::mesh::Mesh;
use glam::DVec3;

/// A position with this many needles on it is the hub of a fan.
const HUB_NEEDLES: u32 = 32;
/// Past this depth, halving by count replaces halving by distance.
const UNEVEN_DEPTH: usize = 48;

#[derive(Clone, Copy)]
struct Needle {
    /// The first two are its ends. A hub comes first.
    points: [DVec3; 3],
    id: u32,
    hub: u32,
}

pub(super) fn build(
    source: &impl ItemSource,
    mesh: &Mesh,
    ids: &[u32],
    first_slot: usize,
) -> (Option<Subtree>, Vec<u32>) {
    let mut positions = Interner::with_capacity(ids.len());
    let corners: Vec<[u32; 3]> = ids
        .iter()
        .map(|&id| {
            mesh.points(id)
                .map(|point| positions.index(position_key(point)))
        })
        .collect();
    let mut needles_at = vec![0_u32; positions.keys.len()];
    corners
        .as_flattened()
        .iter()
        .for_each(|&position| needles_at[position as usize] += 1);
    let needle = |(&id, corners): (&u32, &[u32; 3])| {
        let mut points = mesh.points(id);
        let busiest = (0..3)
            .max_by_key(|&corner| (needles_at[corners[corner] as usize], corners[corner]))
            .unwrap_or(0);
        if needles_at[corners[busiest] as usize] >= HUB_NEEDLES {
            points.rotate_left(busiest);
            if points[0].distance_squared(points[1]) < points[0].distance_squared(points[2]) {
                points.swap(1, 2);
            }
            return Needle {
                points,
                id,
                hub: corners[busiest],
            };
        }
        points.rotate_left(triangle::longest_edge(mesh.points(id)));
        let direction = points[1] - points[0];
        if direction[direction.abs().max_position()] < 0.0 {
            points.swap(0, 1);
        }
        Needle {
            points,
            id,
            hub: NONE,
        }
    };
    Subtree::over(
        ids.iter().zip(&corners).map(needle).collect(),
        source,
        first_slot,
    )
}

/// Moves the entries that pass to the front, and returns how many they are.
fn partition(entries: &mut [Needle], test: impl Fn(&Needle) -> bool) -> usize {
    let mut passed = 0;
    for index in 0..entries.len() {
        if test(&entries[index]) {
            entries.swap(passed, index);
            passed += 1;
        }
    }
    passed
}

impl Divisible for Needle {
    fn id(&self) -> u32 {
        self.id
    }

    fn divide(entries: &mut [Self], _source: &impl ItemSource, depth: usize) -> Option<usize> {
        let count = entries.len();
        for hub in [0, count / 2, count - 1]
            .map(|sample| entries[sample].hub)
            .into_iter()
            .filter(|&hub| hub != NONE)
        {
            if (count.div_ceil(4)..count)
                .contains(&entries.iter().filter(|needle| needle.hub == hub).count())
            {
                return Some(partition(entries, |needle| needle.hub == hub));
            }
        }
        let spreads: [Bounds; 2] =
            [0, 1].map(|end| entries.iter().map(|needle| needle.points[end]).collect());
        let end = usize::from(spreads[1].size().max_element() > spreads[0].size().max_element());
        let axis = spreads[end].size().max_position();
        if spreads[end].size()[axis] == 0.0 {
            return None;
        }
        let middle = spreads[end].centre()[axis];
        let below = partition(entries, |needle| needle.points[end][axis] < middle);
        if depth < UNEVEN_DEPTH && (1..count).contains(&below) {
            return Some(below);
        }
        entries.select_nth_unstable_by(count / 2, |a, b| {
            a.points[end][axis].total_cmp(&b.points[end][axis])
        });
        Some(count / 2)
    }

    fn obb(entries: &[Self]) -> Option<Obb> {
        let typical = entries[entries.len() / 2];
        let along = (typical.points[1] - typical.points[0]).normalize_or(DVec3::X);
        let points = entries.iter().flat_map(|needle| needle.points);
        let sideways = points
            .clone()
            .map(|point| along.cross(point - typical.points[0]));
        let widest = sideways.fold(DVec3::ZERO, |widest, next| {
            if next.length_squared() > widest.length_squared() {
                next
            } else {
                widest
            }
        });
        let is_fan = typical.hub != NONE && entries.iter().all(|needle| needle.hub == typical.hub);
        let hub = is_fan.then(|| Hub::new(typical.hub, entries.iter().map(|needle| needle.points)));
        Some(Obb::new(along, widest, points, hub))
    }
}
