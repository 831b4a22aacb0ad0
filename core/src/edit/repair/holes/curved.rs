//! The inner points of a patch that carries on the curve of a smooth surface.
//!
//! The patch is a height field over the hole's plane. Its height at a point is a mean of what each vertex of the loop
//! predicts there, from its own height and half its slope. With mean value weights, that reproduces any quadric.

use super::hole::Hole;
use super::islands::Opening;
use crate::geometry::{Segment, distance_to_segment, encloses, flat_bounds, sides};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// A curved patch has about this many vertices across, at most.
const MAX_ACROSS: f64 = 60.0;

/// Returns the patch's inner points. They are a lattice as fine as the loop, lifted onto a surface that continues the
/// slope of the faces beside the hole.
pub fn inner_points(opening: &Opening) -> Vec<DVec3> {
    let hole = &opening.outer;
    let rims: Vec<RimHeights> = opening
        .loops()
        .map(|rim| RimHeights::new(rim, hole))
        .collect();
    let all_sides: Vec<Segment> = rims.iter().flat_map(|rim| sides(&rim.outline)).collect();
    lattice_within(&rims[0].outline, &all_sides)
        .into_iter()
        .map(|point| hole.in_space(point.extend(height_at(point, &rims))))
        .filter(|point| point.is_finite())
        .collect()
}

/// The surface along one loop, in the frame of the outer one. Each list has an entry for each vertex of the loop.
struct RimHeights {
    outline: Vec<DVec2>,
    heights: Vec<f64>,
    slopes: Vec<DVec2>,
}

impl RimHeights {
    fn new(rim: &Hole, frame: &Hole) -> Self {
        let count = rim.points.len();
        let mut slopes = Vec::with_capacity(count);
        for index in 0..count {
            let previous = (index + count - 1) % count;
            let normal = frame.to_plane * (rim.sides[index].facing + rim.sides[previous].facing);
            slopes.push(-normal.xy() / normal.z);
        }
        Self {
            outline: frame.outline_of(rim),
            heights: rim
                .points
                .iter()
                .map(|&point| frame.local(point).z)
                .collect(),
            slopes,
        }
    }
}

fn height_at(point: DVec2, rims: &[RimHeights]) -> f64 {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for rim in rims {
        let count = rim.outline.len();
        // Each side gives the tangent of half the angle that it takes up, as seen from the point.
        let tangents: Vec<f64> = sides(&rim.outline)
            .map(|[from, to]| ((from - point).angle_to(to - point) / 2.0).tan())
            .collect();
        for (index, &vertex) in rim.outline.iter().enumerate() {
            let previous = (index + count - 1) % count;
            let weight = (tangents[index] + tangents[previous]) / point.distance(vertex);
            let predicted = rim.heights[index] + rim.slopes[index].dot(point - vertex) / 2.0;
            sum += predicted * weight;
            total_weight += weight;
        }
    }
    sum / total_weight
}

/// Returns points in staggered rows, as far apart as the outline's vertices are, that keep half that distance inside
/// `all_sides`, which are those of the outline and its islands.
fn lattice_within(outline: &[DVec2], all_sides: &[Segment]) -> Vec<DVec2> {
    let bounds = flat_bounds(outline);
    let perimeter: f64 = sides(outline).map(|[from, to]| from.distance(to)).sum();
    let step = (perimeter / outline.len() as f64).max(bounds.diagonal() / MAX_ACROSS);
    let cells = (bounds.size() / step).ceil().as_uvec3();
    let mut points = Vec::new();
    for row in 0..cells.y {
        let stagger = f64::from(row % 2) / 2.0;
        for column in 0..cells.x {
            let in_steps = DVec2::new(f64::from(column) + stagger, f64::from(row) + 0.5);
            let point = bounds.min.xy() + in_steps * step;
            let is_clear_of = |&side| distance_to_segment(side, point) > step / 2.0;
            if encloses(all_sides.iter().copied(), point) && all_sides.iter().all(is_clear_of) {
                points.push(point);
            }
        }
    }
    points
}
