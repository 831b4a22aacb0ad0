//! Walls: patches that run straight along one direction, as a cylinder, a fillet or the side of an extrusion does.
//!
//! Seen along that direction a wall has no area, so its rim goes out along a curve and comes back along the same curve.

use super::hole::{Hole, view_along};
use super::obstacles::Obstacles;
use super::spanning;
use crate::geometry::{Triangle, triangle};
use crate::shape::Shape;
use glam::DVec3;

/// A loop with more sides than this is not searched. The search takes cubic time, though it is quick, since few
/// triangles run along the wall.
const MAX_SIDES: usize = 800;
/// The wall's direction is looked for among this many of the loop's longest sides that could run along it.
const MAX_DIRECTIONS: usize = 4;
/// Where a wall's two ends are cut into different facets, its triangles lean by up to this, which is the sine of 1°.
const MAX_LEAN: f64 = 0.0175;

/// Returns the wall that the loop goes round, if it goes round one that keeps clear of the surface.
pub fn within(hole: &Hole, shape: &Shape) -> Option<Vec<Triangle>> {
    if hole.points.len() > MAX_SIDES {
        return None;
    }
    let directions = directions(hole);
    let wall_with = |direction: DVec3, max_lean: f64| {
        let view = view_along(direction);
        let runs_along = |face: Triangle| {
            let leans_little = triangle::normal(face).dot(direction).abs() < max_lean;
            leans_little || is_edge_on(face.map(|corner| view * corner), hole.rounding())
        };
        let wall = spanning::least_area_among(hole, runs_along)?;
        Obstacles::around([hole], shape)
            .allow_all(&wall)
            .then_some(wall)
    };
    let exact = directions
        .iter()
        .find_map(|&direction| wall_with(direction, 0.0));
    // Many more triangles lean a little, so this search is as slow as the one for any patch.
    let longest = directions
        .first()
        .filter(|_| hole.points.len() <= spanning::MAX_SIDES);
    exact.or_else(|| wall_with(*longest?, MAX_LEAN))
}

/// Returns the directions of the sides along which the loop is seen to have next to no area.
fn directions(hole: &Hole) -> Vec<DVec3> {
    let max_area = hole.rounding() * hole.perimeter() + MAX_LEAN * hole.area();
    let mut sides: Vec<DVec3> = hole.edges().map(|[from, to]| to - from).collect();
    sides.retain(|side| hole.area_vector.dot(*side).abs() < max_area * side.length());
    sides.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let mut directions: Vec<DVec3> = Vec::new();
    for side in sides {
        let is_new = |known: &DVec3| known.cross(side).length() > hole.rounding();
        if directions.len() < MAX_DIRECTIONS && directions.iter().all(is_new) {
            directions.push(side.normalize());
        }
    }
    directions
}

/// Returns whether a projected triangle is a line, within `rounding`.
fn is_edge_on(projected: Triangle, rounding: f64) -> bool {
    triangle::cross(projected).length_squared()
        <= rounding * rounding * triangle::longest_squared(projected)
}
