//! The cylinder that a facet belongs to, by region growing. It goes by whole facets and their outer
//! corners, since a boolean leaves vertices in the middle of a facet, which are off the circle.

use super::circle::{COARSEST_HOLE_STEP, Circle, Round};
use super::surface::{Facet, Surface};
use crate::geometry::triangle;
use glam::{DMat3, DVec3};
use rustc_hash::FxHashSet;

/// The sine of how far a facet may lean along the axis, as it does where two rims' corners are staggered.
const MAX_LEAN: f64 = 0.08;
/// Of a facet's longest edges, so many are tried as the axis.
const TRIED_EDGES: usize = 4;
/// An arc's facets run most of its length, and so fill at least this share of the band that they span.
const MIN_FILLED: f64 = 0.4;
const MAX_FACETS: usize = 20_000;

pub(super) struct Cylinder {
    pub round: Round,
    pub triangles: Vec<u32>,
}

/// A facet that a slot has cut short lies on no circle, so it is reached from a neighbour.
pub(super) fn through(surface: &Surface, seed: &Facet) -> Option<Cylinder> {
    let bends = bends_of(surface, seed);
    let from_neighbour = |&(_, neighbour): &(DVec3, u32)| {
        let facet = surface.facet(neighbour);
        grown_from(surface, &facet, &bends_of(surface, &facet))
            .filter(|cylinder| cylinder.triangles.contains(&seed.triangles[0]))
    };
    grown_from(surface, seed, &bends).or_else(|| bends.iter().take(2).find_map(from_neighbour))
}

/// The longest edges at which the surface bends gently on, each with the triangle beyond it.
fn bends_of(surface: &Surface, seed: &Facet) -> Vec<(DVec3, u32)> {
    let mut bends: Vec<(DVec3, u32)> = surface
        .border(&seed.triangles)
        .into_iter()
        .filter_map(|corner| {
            let ([from, to], neighbour) = (surface.edge(corner), surface.twin(corner)? / 3);
            (seed.normal.dot(surface.normal(neighbour)) > COARSEST_HOLE_STEP.cos())
                .then_some((to - from, neighbour))
        })
        .collect();
    bends.sort_by(|a, b| b.0.length_squared().total_cmp(&a.0.length_squared()));
    bends.truncate(TRIED_EDGES);
    bends
}

fn grown_from(surface: &Surface, seed: &Facet, bends: &[(DVec3, u32)]) -> Option<Cylinder> {
    let grown = bends
        .iter()
        .filter_map(|&(along, neighbour)| grow(surface, seed, neighbour, along.try_normalize()?));
    grown.max_by_key(|cylinder| cylinder.triangles.len())
}

fn grow(surface: &Surface, seed: &Facet, neighbour: u32, axis: DVec3) -> Option<Cylinder> {
    let side_of =
        |facet: &Facet, axis: DVec3| surface.extremes(&facet.triangles, axis.cross(facet.normal));
    let first = side_of(seed, axis);
    let mut circle = Circle::through(&[first, side_of(&surface.facet(neighbour), axis)], axis)?;
    let faces_axis = |circle: &Circle, facet: &Facet, side: [DVec3; 2]| {
        circle.spoke(side[0]).dot(facet.normal) < 0.0
    };
    let is_hole = faces_axis(&circle, seed, first);
    let (mut facets, mut sides, mut next) = (vec![seed.clone()], vec![first], 0);
    let mut cut_short = Vec::new();
    let mut seen: FxHashSet<u32> = seed.triangles.iter().copied().collect();
    while next < facets.len().min(MAX_FACETS) {
        for other in surface
            .border(&facets[next].triangles)
            .into_iter()
            .filter_map(|corner| surface.twin(corner))
            .map(|twin| twin / 3)
        {
            if surface.normal(other).dot(circle.axis).abs() > MAX_LEAN || seen.contains(&other) {
                continue;
            }
            let mut facet = surface.facet(other);
            facet.triangles.retain(|&id| seen.insert(id));
            let side = side_of(&facet, circle.axis);
            let is_cut_short = circle.is_cut_short(side, first, surface.noise_mm);
            if !(is_cut_short || circle.admits(side, first, surface.noise_mm))
                || faces_axis(&circle, &facet, side) != is_hole
            {
                continue;
            }
            facets.push(facet);
            if is_cut_short {
                cut_short.push(side)
            } else {
                sides.push(side)
            }
            if sides.len() > 1 && (facets.len() <= 16 || facets.len().is_power_of_two()) {
                circle = Circle::through(&sides, square_to(&facets, circle.axis)).unwrap_or(circle);
            }
        }
        next += 1;
    }
    let triangles: Vec<u32> = facets
        .iter()
        .flat_map(|facet| facet.triangles.iter().copied())
        .collect();
    let circle = Circle::through(&sides, square_to(&facets, circle.axis))?;
    let mut round = circle.as_drawn(&sides, &cut_short, is_hole, surface.noise_mm)?;
    let ends = surface
        .extremes(&triangles, circle.axis)
        .map(|end| end - circle.spoke(end));

    round.ends = Some(ends);
    // One row of a freely curved surface follows a circle for a while too.
    let length = ends[0].distance(ends[1]);
    let width = |[from, to]: &[DVec3; 2]| circle.spoke(*from).distance(circle.spoke(*to));
    let filled = facets.iter().map(|facet| facet.area).sum::<f64>()
        / (length * sides.iter().map(width).sum::<f64>());
    let is_a_wall = round.is_whole || (length > 1.5 * width(&first) && filled > MIN_FILLED);
    is_a_wall.then_some(Cylinder { round, triangles })
}

/// The direction most nearly square to all the facets' normals, by inverse iteration from a guess.
fn square_to(facets: &[Facet], guess: DVec3) -> DVec3 {
    let spread: DMat3 = facets
        .iter()
        .map(|Facet { normal, .. }| {
            DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z)
        })
        .sum();
    let adjugate = triangle::normal_matrix(spread);
    (0..3).fold(guess, |axis, _| (adjugate * axis).normalize_or(axis))
}
