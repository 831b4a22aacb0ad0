//! The band of triangles between two rims (Fuchs, Kedem and Uselton 1977).
//!
//! A band is a ladder of *rungs* from one rim to the other. Each triangle moves one end of the rung on by a side, so a
//! band is a path through a table of all rungs, and dynamic programming finds the path of least area. The first rung
//! joins the two nearest vertices.

use super::hole::Hole;
use super::obstacles::edge_key;
use super::patch::has_three_corners;
use crate::geometry::{Triangle, triangle};
use glam::{DMat3, DVec3};
use rustc_hash::FxHashSet;

/// The most rungs that are tried. Two rims of 5,000 sides have this many, and take about a second.
pub const MAX_RUNGS: usize = 25_000_000;
/// A triangle costs its area, and this much of its new rung squared, so that short rungs win among equal areas.
const RUNG_WEIGHT: f64 = 0.01;
/// A triangle has no area if its height is under this fraction of its length, which allows for a file's rounding.
const FLAT_RATIO: f64 = 2e-5;
/// A view that hides one direction still shows this much of it, so that a step in a rim is told from its foot.
const SQUASHED_FRACTION: f64 = 1e-3;

/// Returns the band that has the least area once `view` has moved the rims. Returns `None` if that is no band, but two
/// lids that hang together by a rung.
pub fn between(first: &Hole, second: &Hole, view: DMat3) -> Option<Vec<Triangle>> {
    let view = view + DMat3::IDENTITY * SQUASHED_FRACTION;
    let [along, against] = rails(first, second, view);
    let came_along_first = cheapest_steps(&along, &against, view);
    let mut triangles = Vec::new();
    let (mut row, mut column) = (along.len() - 1, against.len() - 1);
    while row > 0 || column > 0 {
        if came_along_first[row][column] {
            triangles.push([along[row - 1], along[row], against[column]]);
            row -= 1;
        } else {
            triangles.push([against[column], against[column - 1], along[row]]);
            column -= 1;
        }
    }
    // Where the rims touch, a rung has no length.
    triangles.retain(|&face| has_three_corners(face));
    let mut edges = FxHashSet::default();
    let is_band = triangles
        .iter()
        .flat_map(|&face| triangle::edges(face))
        .all(|edge| edges.insert(edge_key(edge)));
    is_band.then_some(triangles)
}

/// Returns the points of both rims, from the first rung round to it again. The second runs backwards, and so beside the
/// first.
fn rails(first: &Hole, second: &Hole, view: DMat3) -> [Vec<DVec3>; 2] {
    let mut shortest = f64::INFINITY;
    let mut start = [0, 0];
    for (row, &from) in first.points.iter().enumerate() {
        for (column, &to) in second.points.iter().enumerate() {
            let length = (view * (to - from)).length_squared();
            if length < shortest {
                shortest = length;
                start = [row, column];
            }
        }
    }
    let rail = |rim: &Hole, start: usize| {
        (start..=start + rim.points.len())
            .map(|index| rim.point(index))
            .collect()
    };
    let mut rails: [Vec<DVec3>; 2] = [rail(first, start[0]), rail(second, start[1])];
    rails[1].reverse();
    rails
}

/// Returns, for each rung, whether the cheapest path reaches it by a step along the first rail.
fn cheapest_steps(along: &[DVec3], against: &[DVec3], view: DMat3) -> Vec<Vec<bool>> {
    let mut came_along_first = vec![vec![false; against.len()]; along.len()];
    // This holds the cost of reaching each rung of the current row, or of the row before where it is not yet known.
    let mut costs = vec![0.0; against.len()];
    for (row, &from) in along.iter().enumerate() {
        for (column, &to) in against.iter().enumerate().skip(usize::from(row == 0)) {
            let step = |cost: f64, behind: DVec3| cost + cost_of([behind, from, to], view);
            let by_first = row
                .checked_sub(1)
                .map_or(f64::INFINITY, |before| step(costs[column], along[before]));
            let by_second = column
                .checked_sub(1)
                .map_or(f64::INFINITY, |before| step(costs[before], against[before]));
            came_along_first[row][column] = column == 0 || by_first < by_second;
            costs[column] = by_first.min(by_second);
        }
    }
    came_along_first
}

/// Returns the cost of a triangle whose last two corners are its new rung.
fn cost_of(face @ [behind, from, to]: Triangle, view: DMat3) -> f64 {
    // A triangle with no area would be the cheapest. It is right only where the rims touch.
    let is_needless = has_three_corners(face) && triangle::is_thinner_than(face, FLAT_RATIO);
    let penalty = if is_needless {
        triangle::longest_squared(face)
    } else {
        0.0
    };
    let rung = view * (to - from);
    (view * (behind - from)).cross(rung).length() / 2.0
        + RUNG_WEIGHT * rung.length_squared()
        + penalty
}
