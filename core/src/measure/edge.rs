//! Follows a chain of sharp edges, and reads it as a straight line or as an arc.

use super::circle::{Circle, Round};
use super::surface::Surface;
use crate::geometry::triangle::nearest_on_segment;
use crate::mesh::CornerId;
use glam::DVec3;
use std::iter::{once, successors};

/// A walk along a chain, or around a vertex, stops after this many steps.
const MAX_STEPS: usize = 4096;
/// A point is in a circle's plane if it is within this fraction of the radius from it.
pub(super) const LEVEL_FRACTION: f64 = 0.01;
/// However coarse the file's rounding is, a straight run bends by no more than this fraction of its length.
const STRAIGHT_FRACTION: f64 = 1e-3;

/// The sharp edges that go on from one, along the side of its triangle. Edges in a straight line make one *run*.
pub(super) struct Chain {
    /// The run that the edge itself is in.
    pub first_run: [DVec3; 2],
    /// The runs after it and the runs before it, each from the nearest.
    onward: [Vec<[DVec3; 2]>; 2],
}

/// A circle, or some of one, with the straight sides that stand for it in the mesh.
pub(super) struct Arc {
    pub round: Round,
    pub sides: Vec<[DVec3; 2]>,
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Chain {
    /// Follows the border both ways from the edge of the corner `start`.
    pub fn through(surface: &Surface, start: CornerId) -> Self {
        let ahead = turning_points(surface, start, Direction::Forward);
        let behind = turning_points(surface, start, Direction::Backward);
        match (behind.first(), ahead.first()) {
            (Some(&from), Some(&to)) => Self {
                first_run: [from, to],
                onward: [runs(&ahead), runs(&behind)],
            },
            _ => Self {
                first_run: surface.edge(start),
                onward: Default::default(),
            },
        }
    }

    /// Returns the longest arc that the first run is a side of, if there is one.
    pub fn arc(&self, noise_mm: f64) -> Option<Arc> {
        self.onward
            .iter()
            .filter_map(|runs| self.arc_with(*runs.first()?, noise_mm))
            .max_by_key(|arc| arc.sides.len())
    }

    /// Starts with the circle through the first run and one beside it, and adds runs both ways while they lie on it.
    fn arc_with(&self, next: [DVec3; 2], noise_mm: f64) -> Option<Arc> {
        let first = self.first_run;
        let axis = (first[1] - first[0])
            .cross(next[1] - next[0])
            .try_normalize()?;
        let mut circle = Circle::through(&[first, next], axis)?;
        let mut sides = vec![first];
        for runs in &self.onward {
            for &side in runs {
                // Around a whole circle, the walk comes back to the first run, or meets the walk the other way.
                let is_traced =
                    side == first || (sides.len() > 1 && sides.contains(&[side[1], side[0]]));
                let height = (side[1] - first[0]).dot(axis);
                let is_level = height.abs() <= LEVEL_FRACTION * circle.radius + noise_mm;
                if is_traced
                    || !is_level
                    || circle.is_cut_short(side, first, noise_mm)
                    || !circle.admits(side, first, noise_mm)
                {
                    break;
                }
                sides.push(side);
                circle = Circle::through(&sides, axis)?;
            }
        }
        let round = circle.as_drawn(&sides, &[], false, noise_mm)?;
        Some(Arc { round, sides })
    }
}

/// Returns the sharp edges that follow each other from that of the corner `start`, until they come back to it.
pub(super) fn border_from(surface: &Surface, start: CornerId) -> impl Iterator<Item = CornerId> {
    sharp_edges(surface, start, Direction::Forward)
}

/// Returns the straight runs of some edges, if the last ends where the first starts.
pub(super) fn sides_of_loop(surface: &Surface, corners: &[CornerId]) -> Option<Vec<[DVec3; 2]>> {
    let start = surface.edge(*corners.first()?)[0];
    if surface.edge(*corners.last()?)[1] != start {
        return None;
    }
    let mut points: Vec<DVec3> = corners
        .iter()
        .map(|&corner| surface.edge(corner)[0])
        .collect();
    // The point farthest from any other is in the middle of no run, so the loop starts there.
    let distance = |index: usize| points[index].distance_squared(start);
    let farthest = (0..points.len()).max_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
    points.rotate_left(farthest);
    points.push(points[0]);
    Some(runs(&without_straight_points(points, surface.noise_mm))).filter(|sides| !sides.is_empty())
}

fn runs(points: &[DVec3]) -> Vec<[DVec3; 2]> {
    points.windows(2).map(|run| [run[0], run[1]]).collect()
}

fn sharp_edges(
    surface: &Surface,
    start: CornerId,
    direction: Direction,
) -> impl Iterator<Item = CornerId> {
    successors(Some(start), move |&corner| {
        next_sharp_edge(surface, corner, direction).filter(|&next| next != start)
    })
}

/// Returns the points at which the border turns, going one way from the edge of the corner `start`.
fn turning_points(surface: &Surface, start: CornerId, direction: Direction) -> Vec<DVec3> {
    let (near_end, far_end) = match direction {
        Direction::Forward => (0, 1),
        Direction::Backward => (1, 0),
    };
    let corners = sharp_edges(surface, start, direction).take(MAX_STEPS);
    // The near end is listed only so that the first point can be tested for straightness.
    let points = once(surface.edge(start)[near_end])
        .chain(corners.map(|corner| surface.edge(corner)[far_end]));
    without_straight_points(points, surface.noise_mm).split_off(1)
}

/// Drops the points of a path at which it goes straight on.
fn without_straight_points(path: impl IntoIterator<Item = DVec3>, noise_mm: f64) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = Vec::new();
    for point in path {
        if let [.., before, last] = points[..] {
            let bend = nearest_on_segment(before, point, last).distance(last);
            if bend <= noise_mm.min(STRAIGHT_FRACTION * before.distance(point)) {
                points.pop();
            }
        }
        points.push(point);
    }
    points
}

/// Turns around the vertex at one end of a corner's edge, and returns the first corner whose edge is sharp.
fn next_sharp_edge(surface: &Surface, corner: CornerId, direction: Direction) -> Option<CornerId> {
    let turn = match direction {
        Direction::Forward => CornerId::next,
        Direction::Backward => CornerId::previous,
    };
    successors(Some(turn(corner)), |&corner| surface.twin(corner).map(turn))
        .take(MAX_STEPS)
        .find(|&corner| surface.is_sharp(corner))
}
