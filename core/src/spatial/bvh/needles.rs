//! Dividing needles, which are long thin triangles, by where their two ends are.
//!
//! That gathers parallel needles, and the needles of one fan, into bundles that an OBB fits
//! tightly. A large fan is split off first. Any other group is halved along the axis on which one
//! of its ends spreads most.

use super::build::{Built, Divisible, ItemSource, Subtree};
use super::obb::{Hub, Obb};
use crate::base::{Interner, NONE, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, TriangleId};
use glam::DVec3;

/// A position with at least this many needles on it is the hub of a fan.
const MIN_HUB_NEEDLES: u32 = 32;
/// From this depth on, groups are halved by count and not by distance, which bounds the tree's
/// depth.
const MAX_UNEVEN_DEPTH: usize = 48;

#[derive(Clone, Copy)]
struct Needle {
    /// The corners, of which the first two are the needle's ends. A hub comes first.
    points: [DVec3; 3],
    id: u32,
    /// The number of the hub's position, or [`NONE`] if the needle is in no fan.
    hub: u32,
}

impl Needle {
    /// Makes a needle of a triangle, by putting its corners in order. `positions` numbers the corners' positions, and
    /// `needles_at` counts the needles on each position.
    #[inline]
    fn new(id: u32, mut points: Triangle, positions: &[u32; 3], needles_at: &[u32]) -> Self {
        let busiest = (0..3)
            .max_by_key(|&corner| (needles_at[positions[corner] as usize], positions[corner]))
            .unwrap_or(0);
        if needles_at[positions[busiest] as usize] >= MIN_HUB_NEEDLES {
            points.rotate_left(busiest);
            if points[0].distance_squared(points[1]) < points[0].distance_squared(points[2]) {
                points.swap(1, 2);
            }
            return Self {
                points,
                id,
                hub: positions[busiest],
            };
        }
        let first_end = triangle::longest_edge(points);
        points.rotate_left(first_end);
        // Parallel needles must agree on which end is the first.
        let direction = points[1] - points[0];
        if direction[direction.abs().max_position()] < 0.0 {
            points.swap(0, 1);
        }
        Self {
            points,
            id,
            hub: NONE,
        }
    }
}

/// Builds the subtree over the needles `ids`, whose slots begin at `first_slot`.
pub(super) fn build(
    source: &impl ItemSource,
    mesh: &Mesh,
    ids: &[u32],
    first_slot: usize,
) -> Built {
    // Hubs are found by position, since the triangles of a fan may not share a vertex.
    let mut interner = Interner::with_capacity(ids.len());
    let positions: Vec<[u32; 3]> = ids
        .iter()
        .map(|&id| {
            mesh.points(TriangleId(id))
                .map(|point| interner.index(position_key(point)))
        })
        .collect();
    let mut needles_at = vec![0_u32; interner.keys.len()];
    for &position in positions.as_flattened() {
        needles_at[position as usize] += 1;
    }
    let needles = ids
        .iter()
        .zip(&positions)
        .map(|(&id, positions)| {
            Needle::new(id, mesh.points(TriangleId(id)), positions, &needles_at)
        })
        .collect();
    Subtree::over(needles, source, first_slot)
}

/// Returns a hub that has at least a quarter of the needles, but not all. Only three needles' hubs
/// are tried.
fn large_fan_hub(entries: &[Needle]) -> Option<u32> {
    let count = entries.len();
    for sample in [0, count / 2, count - 1] {
        let hub = entries[sample].hub;
        if hub == NONE {
            continue;
        }
        let fan_size = entries.iter().filter(|needle| needle.hub == hub).count();
        if (count.div_ceil(4)..count).contains(&fan_size) {
            return Some(hub);
        }
    }
    None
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
        if let Some(hub) = large_fan_hub(entries) {
            return Some(partition(entries, |needle| needle.hub == hub));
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
        if depth < MAX_UNEVEN_DEPTH && (1..count).contains(&below) {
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
        // The point farthest from the typical needle's line gives the plane that the bundle lies
        // in.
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
