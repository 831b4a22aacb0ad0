//! A chain of sharp edges, as a straight line or as an arc.

use super::circle::{Circle, Round};
use super::surface::Surface;
use crate::geometry::triangle::nearest_on_segment;
use crate::mesh::{next_corner, previous_corner};
use glam::DVec3;

/// Along a chain, and round a vertex.
const MAX_STEPS: usize = 4096;

/// The straight runs of the border that a sharp edge lies on, on its own triangle's side.
pub(super) struct Chain {
    /// The run that the edge itself is in.
    pub own: [DVec3; 2],
    /// Those after it and those before it, each from the nearest.
    onward: [Vec<[DVec3; 2]>; 2],
}

impl Chain {
    pub fn through(surface: &Surface, start: u32) -> Self {
        let [after, before] = [true, false].map(|forward| corners_from(surface, start, forward));
        let ([end, ahead @ ..], [begin, behind @ ..]) = (&after[..], &before[..]) else {
            return Self {
                own: surface.edge(start),
                onward: Default::default(),
            };
        };
        let runs = |first: &DVec3, rest: &[DVec3]| {
            [first]
                .into_iter()
                .chain(rest)
                .zip(rest)
                .map(|(&from, &to)| [from, to])
                .collect()
        };
        Self {
            own: [*begin, *end],
            onward: [runs(end, ahead), runs(begin, behind)],
        }
    }

    /// The circle that it follows, and the runs that lie on that.
    pub fn arc(&self, noise_mm: f64) -> Option<(Round, Vec<[DVec3; 2]>)> {
        let traced = |next: &[DVec3; 2]| {
            let axis = (self.own[1] - self.own[0])
                .cross(next[1] - next[0])
                .try_normalize()?;
            let (mut circle, mut sides) =
                (Circle::through(&[self.own, *next], axis)?, vec![self.own]);
            for runs in &self.onward {
                for &side in runs {
                    let is_level =
                        (side[1] - self.own[0]).dot(axis).abs() <= 0.01 * circle.radius + noise_mm;
                    let is_traced =
                        sides.len() > 1 && sides.contains(&[side[1], side[0]]) || side == self.own;
                    if is_traced
                        || !is_level
                        || circle.is_cut_short(side, self.own, noise_mm)
                        || !circle.admits(side, self.own, noise_mm)
                    {
                        break;
                    }
                    sides.push(side);
                    circle = Circle::through(&sides, axis)?;
                }
            }
            Some((circle.as_drawn(&sides, &[], false, noise_mm)?, sides))
        };
        self.onward
            .iter()
            .filter_map(|runs| traced(runs.first()?))
            .max_by_key(|(_, sides)| sides.len())
    }
}

/// The points at which the border turns, going one way from an edge.
fn corners_from(surface: &Surface, start: u32, forward: bool) -> Vec<DVec3> {
    let turn = if forward {
        next_corner
    } else {
        previous_corner
    };
    let following = |&corner: &u32| {
        let round_the_vertex =
            std::iter::successors(Some(turn(corner)), |&corner| surface.twin(corner).map(turn));
        round_the_vertex
            .take(MAX_STEPS)
            .find(|&corner| surface.is_sharp(corner))
            .filter(|&corner| corner != start)
    };
    let mut corners = vec![surface.edge(start)[usize::from(!forward)]];
    for corner in std::iter::successors(Some(start), following).take(MAX_STEPS) {
        let point = surface.edge(corner)[usize::from(forward)];
        if let [.., before, last] = corners[..]
            && nearest_on_segment(before, point, last).distance(last)
                <= surface.noise_mm.min(1e-3 * before.distance(point))
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners.split_off(1)
}
