//! Grouping boundary loops that lie one within another in a plane, so that one patch can go between them.

use super::hole::Hole;
use crate::geometry::Bounds;
use crate::spatial::Bvh;
use rayon::prelude::*;

/// What one patch covers: a hole, less the islands of surface that stand in it.
pub struct Opening<'a> {
    pub outer: &'a Hole,
    /// The boundary loop of each island.
    pub islands: Vec<&'a Hole>,
}

impl<'a> Opening<'a> {
    /// Returns the outer loop, and then those of the islands.
    pub fn loops(&self) -> impl Iterator<Item = &'a Hole> {
        std::iter::once(self.outer).chain(self.islands.iter().copied())
    }
}

/// Returns each hole that is no island, with the islands that stand in it.
pub fn group(holes: &[Hole]) -> Vec<Opening<'_>> {
    let boxes: Vec<Bounds> = holes.iter().map(|hole| hole.bounds).collect();
    let bvh = Bvh::of_boxes(&boxes);
    let parents: Vec<Option<usize>> = holes
        .par_iter()
        .map(|hole| smallest_around(hole, holes, &bvh))
        .collect();
    let mut openings: Vec<Option<Opening>> = holes
        .iter()
        .map(|outer| {
            Some(Opening {
                outer,
                islands: Vec::new(),
            })
        })
        .collect();
    let mut largest_first: Vec<usize> = (0..holes.len()).collect();
    largest_first.sort_by(|&a, &b| holes[b].area().total_cmp(&holes[a].area()));
    for index in largest_first {
        let hole = &holes[index];
        // An island's loop runs the other way. An island has no opening, so what lies within one is a hole again.
        if let Some(parent) = parents[index]
            && let Some(opening) = &mut openings[parent]
            && opening.outer.area_vector.dot(hole.area_vector) < 0.0
        {
            opening.islands.push(hole);
            openings[index] = None;
        }
    }
    openings.into_iter().flatten().collect()
}

/// Returns the index of the smallest of `holes` that surrounds `hole`. `bvh` is a tree of their boxes.
fn smallest_around(hole: &Hole, holes: &[Hole], bvh: &Bvh) -> Option<usize> {
    bvh.overlapping(hole.bounds)
        .map(|other| other as usize)
        .filter(|&other| holes[other].surrounds(hole))
        .min_by(|&a, &b| holes[a].area().total_cmp(&holes[b].area()))
}
