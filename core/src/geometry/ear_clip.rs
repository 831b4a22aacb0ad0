//! Ear clipping that keeps every corner. Crates for this drop corners that are in line with their
//! neighbours, which would open a crack along the next face.

use super::orient2d;
use glam::DVec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// `n - 2` triangles over a counter-clockwise outline of `n` corners, whatever its shape.
pub(crate) fn ear_clip(points: &[DVec2]) -> Vec<[u32; 3]> {
    let mut ring = Ring::new(points);
    let mut triangles = Vec::with_capacity(points.len() - 2);
    let mut standard = Standard::Sound;
    let mut anywhere = 0;
    // Short diagonals go first: that keeps triangles fat and each search local.
    let mut queue: BinaryHeap<_> = (0..points.len()).map(|corner| ring.entry(corner)).collect();
    while triangles.len() + 3 < points.len() {
        let Some(entry @ Reverse((_, corner))) = queue.pop() else {
            standard = if standard == Standard::Sound {
                Standard::Touching
            } else {
                Standard::Any
            };
            queue.extend(
                (0..points.len())
                    .filter(|&corner| !ring.clipped[corner])
                    .map(|corner| ring.entry(corner)),
            );
            continue;
        };
        if !ring.clipped[corner] && entry == ring.entry(corner) && ring.is_ear(corner, standard) {
            let [before, _, after] = ring.around(corner);
            triangles.push([before, corner, after].map(|index| index as u32));
            (
                ring.next[before],
                ring.previous[after],
                ring.clipped[corner],
            ) = (after, before, true);
            queue.extend([ring.entry(before), ring.entry(after)]);
            anywhere = after;
        }
    }
    triangles.push(ring.around(anywhere).map(|index| index as u32));
    triangles
}

/// What an ear must be. The later ones are for outlines that have no sound ear left.
#[derive(Clone, Copy, PartialEq)]
enum Standard {
    /// It has area, and no other corner is on or next to its diagonal.
    Sound,
    /// It covers nothing outside the outline.
    Touching,
    Any,
}

struct Ring<'a> {
    points: &'a [DVec2],
    previous: Vec<usize>,
    next: Vec<usize>,
    clipped: Vec<bool>,
    /// The corners that can be inside an ear, sorted by X and by Y.
    blockers: [Vec<usize>; 2],
}

/// Whether `point` is so close to the line that the three would make a degenerate triangle.
fn in_line(from: DVec2, to: DVec2, point: DVec2) -> bool {
    let longest = from
        .distance_squared(to)
        .max(from.distance_squared(point))
        .max(to.distance_squared(point));
    (to - from).perp_dot(point - from).abs() <= 2e-6 * longest
}

impl<'a> Ring<'a> {
    fn new(points: &'a [DVec2]) -> Self {
        let count = points.len();
        let previous: Vec<_> = (0..count)
            .map(|corner| (corner + count - 1) % count)
            .collect();
        let next: Vec<_> = (0..count).map(|corner| (corner + 1) % count).collect();
        let can_block = |&corner: &usize| {
            let [a, b, c] = [
                points[previous[corner]],
                points[corner],
                points[next[corner]],
            ];
            orient2d(a, b, c) <= 0.0 || in_line(a, c, b)
        };
        let blockers = [0, 1].map(|axis| {
            let mut sorted: Vec<_> = (0..count).filter(can_block).collect();
            sorted.sort_by(|&a, &b| points[a][axis].total_cmp(&points[b][axis]));
            sorted
        });
        Self {
            points,
            previous,
            next,
            clipped: vec![false; count],
            blockers,
        }
    }

    fn around(&self, corner: usize) -> [usize; 3] {
        [self.previous[corner], corner, self.next[corner]]
    }

    fn entry(&self, corner: usize) -> Reverse<(u64, usize)> {
        let diagonal =
            self.points[self.previous[corner]].distance_squared(self.points[self.next[corner]]);
        Reverse((diagonal.to_bits(), corner))
    }

    fn is_ear(&self, corner: usize, standard: Standard) -> bool {
        let [a, b, c] = self.around(corner).map(|index| self.points[index]);
        match standard {
            Standard::Any => return true,
            // A repeated corner costs one triangle with no area, whenever it goes.
            _ if a == b || b == c => return true,
            Standard::Sound if in_line(a, c, b) => return false,
            _ if orient2d(a, b, c) < 0.0 => return false,
            _ => {}
        }
        let margin = a.distance(c) * 1e-5;
        let (low, high) = (a.min(b).min(c) - margin, a.max(b).max(c) + margin);
        let [by_x, by_y] = [0, 1].map(|axis| {
            let sorted = &self.blockers[axis];
            let start = sorted.partition_point(|&other| self.points[other][axis] < low[axis]);
            &sorted[start..]
                [..sorted[start..].partition_point(|&other| self.points[other][axis] <= high[axis])]
        });
        let blocks = |&other: &usize| {
            let point = self.points[other];
            if self.clipped[other]
                || point.cmplt(low).any()
                || point.cmpgt(high).any()
                || [a, b, c].contains(&point)
            {
                return false;
            }
            let turns = [
                orient2d(a, b, point),
                orient2d(b, c, point),
                orient2d(c, a, point),
            ];
            match standard {
                Standard::Sound => {
                    turns[0] >= 0.0 && turns[1] >= 0.0 && (turns[2] >= 0.0 || in_line(a, c, point))
                }
                _ => turns.iter().all(|&turn| turn > 0.0),
            }
        };
        !(if by_x.len() < by_y.len() { by_x } else { by_y })
            .iter()
            .any(blocks)
    }
}
