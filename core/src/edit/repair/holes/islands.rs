//! Grouping loops that lie one within another in a surface, so that one patch can go between them.

use super::hole::{Hole, SMOOTH_COSINE};
use crate::geometry::Bounds;
use crate::spatial::Bvh;
use rayon::prelude::*;

/// An island in a curved surface lies within this fraction of the hole's diagonal of the hole's plane. A cap of a
/// sphere whose rim slopes by 60° rises by a fifth.
const MAX_RISE_FRACTION: f64 = 0.25;

/// What one patch covers: a hole, less the islands of surface that stand in it.
pub struct Opening {
    pub outer: Hole,
    /// The boundary loop of each island.
    pub islands: Vec<Hole>,
}

impl Opening {
    pub fn alone(outer: Hole) -> Self {
        Self {
            outer,
            islands: Vec::new(),
        }
    }

    /// Returns the outer loop, and then those of the islands.
    pub fn loops(&self) -> impl Iterator<Item = &Hole> {
        std::iter::once(&self.outer).chain(&self.islands)
    }
}

/// Returns each hole that is no island, with the islands that stand in it.
pub fn group(holes: Vec<Hole>) -> Vec<Opening> {
    let parents = parents_of(&holes);
    let mut openings: Vec<Option<Opening>> =
        holes.into_iter().map(Opening::alone).map(Some).collect();
    for (index, parent) in parents.into_iter().enumerate() {
        if let Some(parent) = parent
            && let Some(island) = openings[index].take()
            && let Some(opening) = &mut openings[parent]
        {
            opening.islands.push(island.outer);
        }
    }
    openings.into_iter().flatten().collect()
}

/// Returns, for each loop that goes round an island, the index of the hole that the island stands in.
pub fn parents_of(holes: &[Hole]) -> Vec<Option<usize>> {
    let boxes: Vec<Bounds> = holes.par_iter().map(reach_of).collect();
    let bvh = Bvh::of_boxes(&boxes);
    let mut parents: Vec<Option<usize>> = holes
        .par_iter()
        .map(|hole| smallest_around(hole, holes, &bvh))
        .collect();
    let mut largest_first: Vec<usize> = (0..holes.len()).collect();
    largest_first.sort_by(|&a, &b| holes[b].area().total_cmp(&holes[a].area()));
    for index in largest_first {
        // An island's loop runs the other way. An island has no opening, so what lies within one is a hole again.
        let is_opposed =
            |parent: usize| holes[parent].area_vector.dot(holes[index].area_vector) < 0.0;
        parents[index] =
            parents[index].filter(|&parent| parents[parent].is_none() && is_opposed(parent));
    }
    parents
}

/// Returns the box in which a hole's islands lie.
fn reach_of(hole: &Hole) -> Bounds {
    hole.bounds.grown(if is_in_curve(hole) {
        max_rise(hole)
    } else {
        0.0
    })
}

fn is_in_curve(hole: &Hole) -> bool {
    hole.is_smooth() && !hole.is_level()
}

fn max_rise(hole: &Hole) -> f64 {
    MAX_RISE_FRACTION * hole.bounds.diagonal()
}

/// Returns the index of the smallest of `holes` that surrounds `hole`. `bvh` is a tree of their reaches.
fn smallest_around(hole: &Hole, holes: &[Hole], bvh: &Bvh) -> Option<usize> {
    bvh.overlapping(hole.bounds)
        .map(|other| other as usize)
        .filter(|&other| surrounds(&holes[other], hole))
        .min_by(|&a, &b| holes[a].area().total_cmp(&holes[b].area()))
}

/// Returns whether `inner` lies within `outer`, and in the same plane or the same smooth surface.
fn surrounds(outer: &Hole, inner: &Hole) -> bool {
    let is_in_plane = || outer.plane_holds(inner) && outer.is_flat();
    let is_on_curve = || {
        inner.area_vector.dot(outer.area_vector) < 0.0
            && inner.all_face(outer.normal(), SMOOTH_COSINE)
            && outer.local(inner.centre()).z.abs() < max_rise(outer)
            && is_in_curve(outer)
    };
    inner.area() < outer.area() && (is_in_plane() || is_on_curve()) && outer.encircles(inner)
}
