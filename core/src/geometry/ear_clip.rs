//! Ear clipping that keeps every corner. Crates for this drop corners that are in line with their
//! neighbours, which would open a crack along the next face.
//!
//! An ear is a corner whose triangle with its two neighbours lies inside the outline, and its diagonal joins those
//! neighbours. Ears are cut off one by one, shortest diagonal first. When none is left, the [`Standard`] for an ear is
//! lowered, and the lowest takes any corner, so the loop always ends. An outline that crosses itself then gets
//! triangles that overlap.

use super::orient2d;
use glam::DVec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Three points are in line if their triangle's height is at most this fraction of its longest
/// edge. That is twice the figure at which a triangle counts as degenerate.
const IN_LINE_FRACTION: f64 = 2e-6;
/// An ear's box is grown by this fraction of the ear's diagonal, so that corners in line with that diagonal are found
/// too.
const MARGIN_FRACTION: f64 = 1e-5;

/// Returns `n - 2` triangles over a counter-clockwise outline of `n` corners, whatever its shape.
pub(crate) fn ear_clip(points: &[DVec2]) -> Vec<[u32; 3]> {
    let mut ring = Ring::new(points);
    let mut triangles = Vec::with_capacity(points.len() - 2);
    let mut standard = Standard::Sound;
    let mut remaining_corner = 0;
    // Short diagonals go first: that keeps triangles fat and each search local.
    let mut queue: BinaryHeap<_> = ring.candidates().collect();
    while triangles.len() + 3 < points.len() {
        let Some(entry) = queue.pop() else {
            standard = standard.lowered();
            queue.extend(ring.candidates());
            continue;
        };
        let corner = entry.0.corner;
        // An entry is stale once its corner or one of that corner's neighbours has been clipped.
        let is_current = !ring.clipped[corner] && entry == ring.candidate(corner);
        if is_current && ring.is_ear(corner, standard) {
            let [before, _, after] = ring.around(corner);
            triangles.push([before, corner, after].map(|index| index as u32));
            ring.clip(corner);
            queue.extend([ring.candidate(before), ring.candidate(after)]);
            remaining_corner = after;
        }
    }
    triangles.push(ring.around(remaining_corner).map(|index| index as u32));
    triangles
}

/// A corner that may be an ear. Candidates are ordered by the length of their diagonals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of the squared length. A heap needs `Ord`, and the bits of a float that is not
    /// negative sort as the float does.
    diagonal_bits: u64,
    corner: usize,
}

/// What an ear must be. The later ones are for outlines that have no sound ear left.
#[derive(Clone, Copy, PartialEq)]
enum Standard {
    /// It has area, and no other corner is on or next to its diagonal.
    Sound,
    /// It covers nothing outside the outline.
    Touching,
    /// Any corner will do.
    Any,
}

impl Standard {
    fn lowered(self) -> Self {
        match self {
            Self::Sound => Self::Touching,
            Self::Touching | Self::Any => Self::Any,
        }
    }
}

/// The corners that are left of the outline, as a doubly linked list.
struct Ring<'a> {
    points: &'a [DVec2],
    previous: Vec<usize>,
    next: Vec<usize>,
    clipped: Vec<bool>,
    /// The corners that can be inside an ear, which are those that are not clearly convex. One list
    /// is sorted by X and the other by Y.
    blockers: [Vec<usize>; 2],
}

/// Returns whether `point` is so close to the line that the three would make a degenerate triangle.
fn in_line(from: DVec2, to: DVec2, point: DVec2) -> bool {
    let longest = from
        .distance_squared(to)
        .max(from.distance_squared(point))
        .max(to.distance_squared(point));
    (to - from).perp_dot(point - from).abs() <= IN_LINE_FRACTION * longest
}

/// Returns whether the middle one of three consecutive corners is reflex or straight.
fn can_block([a, b, c]: [DVec2; 3]) -> bool {
    orient2d(a, b, c) <= 0.0 || in_line(a, c, b)
}

/// Returns whether another corner, at `point`, keeps a triangle from being an ear. The diagonal
/// runs from `c` to `a`.
fn blocks([a, b, c]: [DVec2; 3], point: DVec2, standard: Standard) -> bool {
    let turns = [
        orient2d(a, b, point),
        orient2d(b, c, point),
        orient2d(c, a, point),
    ];
    if standard == Standard::Sound {
        turns[0] >= 0.0 && turns[1] >= 0.0 && (turns[2] >= 0.0 || in_line(a, c, point))
    } else {
        turns.iter().all(|&turn| turn > 0.0)
    }
}

impl<'a> Ring<'a> {
    fn new(points: &'a [DVec2]) -> Self {
        let count = points.len();
        let previous: Vec<_> = (0..count)
            .map(|corner| (corner + count - 1) % count)
            .collect();
        let next: Vec<_> = (0..count).map(|corner| (corner + 1) % count).collect();
        let unsorted: Vec<_> = (0..count)
            .filter(|&corner| {
                can_block([previous[corner], corner, next[corner]].map(|at| points[at]))
            })
            .collect();
        let blockers = [0, 1].map(|axis| {
            let mut sorted = unsorted.clone();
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

    /// Returns `[before, corner, after]`, with the neighbours that the corner has now.
    fn around(&self, corner: usize) -> [usize; 3] {
        [self.previous[corner], corner, self.next[corner]]
    }

    fn clip(&mut self, corner: usize) {
        let [before, _, after] = self.around(corner);
        self.next[before] = after;
        self.previous[after] = before;
        self.clipped[corner] = true;
    }

    /// Returns a corner's entry for the queue. It is reversed, so that the shortest diagonal comes
    /// first.
    fn candidate(&self, corner: usize) -> Reverse<Candidate> {
        let [before, _, after] = self.around(corner);
        let diagonal = self.points[before].distance_squared(self.points[after]);
        Reverse(Candidate {
            diagonal_bits: diagonal.to_bits(),
            corner,
        })
    }

    /// Returns an entry for each corner that is left.
    fn candidates(&self) -> impl Iterator<Item = Reverse<Candidate>> {
        (0..self.points.len())
            .filter(|&corner| !self.clipped[corner])
            .map(|corner| self.candidate(corner))
    }

    fn is_ear(&self, corner: usize, standard: Standard) -> bool {
        let ear @ [a, b, c] = self.around(corner).map(|index| self.points[index]);
        // A repeated corner costs one triangle with no area, whenever it goes.
        if standard == Standard::Any || a == b || b == c {
            return true;
        }
        if standard == Standard::Sound && in_line(a, c, b) {
            return false;
        }
        let is_reflex = orient2d(a, b, c) < 0.0;
        !is_reflex && !self.is_blocked(ear, standard)
    }

    /// Returns whether any corner that is left keeps this triangle from being an ear.
    fn is_blocked(&self, ear @ [a, b, c]: [DVec2; 3], standard: Standard) -> bool {
        let margin = a.distance(c) * MARGIN_FRACTION;
        let (low, high) = (a.min(b).min(c) - margin, a.max(b).max(c) + margin);
        let [by_x, by_y] = [0, 1].map(|axis| self.blockers_between(axis, low[axis], high[axis]));
        let fewer = if by_x.len() < by_y.len() { by_x } else { by_y };
        for &other in fewer {
            let point = self.points[other];
            let is_outside_box = point.cmplt(low).any() || point.cmpgt(high).any();
            if self.clipped[other] || is_outside_box || ear.contains(&point) {
                continue;
            }
            if blocks(ear, point, standard) {
                return true;
            }
        }
        false
    }

    /// Returns the blockers whose coordinate on an axis is from `low` to `high`.
    fn blockers_between(&self, axis: usize, low: f64, high: f64) -> &[usize] {
        let sorted = &self.blockers[axis];
        let start = sorted.partition_point(|&other| self.points[other][axis] < low);
        let count = sorted[start..].partition_point(|&other| self.points[other][axis] <= high);
        &sorted[start..start + count]
    }
}
