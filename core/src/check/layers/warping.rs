//! Finds the corners of a base that are likely to lift as the plastic cools.
//!
//! The pull on a corner grows with the length of base behind it, and with the height to which the part stays that long.
//! The limit is where OrcaSlicer would add a brim against warping: 125 mm in PLA and 63 mm in ABS, for a part that is
//! 30 mm tall or more. No trial of that rule on real prints is known, so this is only advice.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark, extent};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, sides};
use crate::scene::Brim;
use glam::DVec2;
use std::f64::consts::TAU;

/// A tall part warps once its base is this many of its material's thermal lengths long.
const WARPING_THERMAL_LENGTHS: f64 = 5.0 / 8.0;
/// Layers above this height add nothing to the pull, in mm.
const PULLING_HEIGHT_MM: f64 = 30.0;
/// A layer pulls on the base's corners if it has a piece that is at least this fraction of the base's length.
const PULLING_FRACTION: f64 = 0.5;
/// A corner's angle is taken between the points this far along the outline on each side, in mm. So a corner that is
/// rounded to about this radius is none.
const CORNER_REACH_MM: f64 = 5.0;
/// A corner lifts if it is sharper than this, which is where slicers put mouse ears. A hexagon's does not.
const MAX_CORNER_DEGREES: f64 = 119.0;
/// The far end of a base is looked for in this many directions.
const FAR_DIRECTIONS: u32 = 16;

/// A sharp, outward corner of an outline.
struct Corner {
    /// The points before it, at it and after it.
    points: [DVec2; 3],
    degrees: f64,
}

/// Returns a feature for each corner that is likely to lift. There is none with a brim or a raft, or for resin.
pub fn lifting_corners(context: &LayerContext, bodies: &Bodies) -> Vec<Feature> {
    let process = context.process;
    let is_held = process.brim_mm > 0.0 || process.brim == Brim::Ears || process.has_raft;
    let Some(thermal_length_mm) = process.material.thermal_length_mm().filter(|_| !is_held) else {
        return Vec::new();
    };
    let min_length_mm = WARPING_THERMAL_LENGTHS * thermal_length_mm;
    let first_layer = context.stack.layer(0);
    let mut features = Vec::new();
    for body in bodies.list.iter().filter(|body| body.layers.start == 0) {
        let pieces = body.pieces.iter().take_while(|piece| piece.slab == 0);
        let bases = pieces.filter_map(|piece| first_layer.pieces.get(piece.index));
        let long: Vec<&Region> = bases
            .filter(|base| length_of(base) >= min_length_mm)
            .collect();
        let Some(longest_mm) = long.iter().map(|base| length_of(base)).reduce(f64::max) else {
            continue;
        };
        let height_mm = pulling_height_mm(context, body, longest_mm);
        for base in long {
            let lifting_mm = min_length_mm * PULLING_HEIGHT_MM / height_mm;
            features.extend(corners_of_base(context, &base.loops[0], lifting_mm));
        }
    }
    features
}

fn length_of(piece: &Region) -> f64 {
    extent(piece.loops[0].iter().copied())
}

/// Returns the height up to which a body's layers are long enough to pull on a base of this length.
fn pulling_height_mm(context: &LayerContext, body: &PrintedBody, base_mm: f64) -> f64 {
    let mut height_mm = 0.0;
    for pieces in body.pieces.chunk_by(|a, b| a.slab == b.slab) {
        let slab = pieces[0].slab;
        let layer = context.stack.slab_layer(slab);
        let mut regions = pieces
            .iter()
            .filter_map(|piece| layer.pieces.get(piece.index));
        if height_mm >= PULLING_HEIGHT_MM
            || !regions.any(|piece| length_of(piece) >= PULLING_FRACTION * base_mm)
        {
            break;
        }
        height_mm += context.slab_height(slab);
    }
    height_mm.min(PULLING_HEIGHT_MM)
}

/// Returns a feature for each corner of an outline that is at least `lifting_mm` from the outline's far end.
fn corners_of_base(context: &LayerContext, outline: &[DVec2], lifting_mm: f64) -> Vec<Feature> {
    let ends = outermost_points(outline);
    let mut features = Vec::new();
    for Corner { points, .. } in sharp_corners(outline) {
        let [_, tip, _] = points;
        let length_mm = ends.iter().map(|end| end.distance(tip)).fold(0.0, f64::max);
        if length_mm >= lifting_mm {
            let material = &context.process.material.name;
            let detail = format!("a base {} long in {material}", readable::length(length_mm));
            let region = Region {
                loops: vec![points.to_vec()],
            };
            features.push(Feature {
                point: Some(tip.extend(0.0)),
                ..Feature::new(Kind::Warping, vec![Mark::in_layer(0, region)], detail)
            });
        }
    }
    features
}

fn outermost_points(outline: &[DVec2]) -> Vec<DVec2> {
    let mut points = Vec::new();
    for step in 0..FAR_DIRECTIONS {
        let direction = DVec2::from_angle(TAU * f64::from(step) / f64::from(FAR_DIRECTIONS));
        points.extend(
            outline
                .iter()
                .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))),
        );
    }
    points
}

/// Returns the sharp corners of a counter-clockwise outline. Of neighbours that are one corner, it keeps the sharpest.
fn sharp_corners(outline: &[DVec2]) -> Vec<Corner> {
    let mut distances = vec![0.0];
    for [from, to] in sides(outline) {
        distances.push(distances[distances.len() - 1] + from.distance(to));
    }
    let point_at = |distance: f64| point_along(outline, &distances, distance);
    let is_same = |a: &Corner, b: &Corner| a.points[1].distance(b.points[1]) < CORNER_REACH_MM;

    let mut corners: Vec<Corner> = Vec::new();
    for (&tip, &distance) in outline.iter().zip(&distances) {
        let [before, after] =
            [distance - CORNER_REACH_MM, distance + CORNER_REACH_MM].map(point_at);
        let degrees = (after - tip).angle_to(before - tip).to_degrees();
        if !(0.0..MAX_CORNER_DEGREES).contains(&degrees) {
            continue;
        }
        let corner = Corner {
            points: [before, tip, after],
            degrees,
        };
        match corners.last_mut().filter(|last| is_same(last, &corner)) {
            Some(last) if corner.degrees < last.degrees => *last = corner,
            Some(_) => {}
            None => corners.push(corner),
        }
    }
    // The outline may begin in the middle of a corner.
    if matches!(&corners[..], [first, .., last] if is_same(first, last)) {
        corners.pop();
    }
    corners
}

/// Returns the point at any distance round a closed outline. `distances` has each corner's, and then the whole length.
fn point_along(outline: &[DVec2], distances: &[f64], distance: f64) -> DVec2 {
    let distance = distance.rem_euclid(distances[outline.len()]);
    let side = distances[1..outline.len()].partition_point(|&start| start <= distance);
    let next = outline[(side + 1) % outline.len()];
    outline[side].move_towards(next, distance - distances[side])
}
