//! Choosing the faces that a jagged hole is taken to have had.

use super::hole::Hole;
use super::patch::{Patch, area_of};
use super::{corners, creases, islands, lids, shafts};
use crate::base::{Progress, Result};
use crate::geometry::Bounds;
use crate::shape::Shape;
use crate::spatial::Bvh;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// A face with only this many corners may be flat by chance: the ends of any two parallel edges are in a plane, which
/// may run through the body.
const MAX_CHANCE_CORNERS: usize = 4;
/// Faces that fold round an edge have under twice the area of the patch that cuts the edge off. With more than that
/// they are lids on a band that has been cut open.
const MAX_AREA_RATIO: f64 = 2.0;

/// Replaces each hole that goes round several missing faces by those faces, where that is the better guess.
pub fn split(holes: Vec<Hole>, shape: &Shape, progress: &Progress) -> Result<Vec<Hole>> {
    if !holes.iter().any(Hole::is_jagged) {
        return Ok(holes);
    }
    // The BVH is built now, before it is asked for in parallel.
    shape.bvh();
    let flat_holes = FlatHoles::among(&holes);
    let at_creases: Vec<Vec<Hole>> = holes
        .par_iter()
        .map(|hole| {
            progress
                .check()
                .map(|()| creases::split(hole, &flat_holes.near(hole), shape))
        })
        .collect::<Result<_>>()?;
    let all_faces = at_creases.concat();
    // A loop's corners may lie in a plane by chance. But if an island lies in that plane too, the face was real.
    let confirmed = numbers_with_islands(&all_faces);
    let flat_faces = FlatHoles::among(&all_faces);
    let choose = |(hole, faces): (Hole, Vec<Hole>)| {
        progress.check()?;
        let is_shaft = || {
            flat_faces
                .near(&hole)
                .iter()
                .any(|face| shafts::rises_from(&hole, face))
        };
        let is_confirmed = confirmed.contains(&hole.number);
        if !hole.is_jagged() || (!is_confirmed && is_shaft()) {
            return Ok(vec![hole]);
        }
        Ok(likeliest_faces(hole, faces, is_confirmed, shape))
    };
    let faces: Vec<Vec<Hole>> = holes
        .into_par_iter()
        .zip(at_creases)
        .map(choose)
        .collect::<Result<_>>()?;
    Ok(faces.into_iter().flatten().collect())
}

/// The flat ones among some holes, by place.
struct FlatHoles<'a> {
    holes: &'a [Hole],
    bvh: Bvh,
}

impl<'a> FlatHoles<'a> {
    fn among(holes: &'a [Hole]) -> Self {
        let box_if_flat = |hole: &Hole| {
            if hole.is_flat() {
                hole.bounds
            } else {
                Bounds::EMPTY
            }
        };
        let boxes: Vec<Bounds> = holes.iter().map(box_if_flat).collect();
        Self {
            holes,
            bvh: Bvh::of_boxes(&boxes),
        }
    }

    /// Returns those of other loops that are near a hole, the largest first.
    fn near(&self, hole: &Hole) -> Vec<&'a Hole> {
        let found = self.bvh.overlapping(shafts::reach_of(hole));
        let mut near: Vec<&Hole> = found.map(|index| &self.holes[index as usize]).collect();
        near.retain(|other| other.number != hole.number);
        near.sort_by(|a, b| b.area().total_cmp(&a.area()));
        near
    }
}

/// Returns the numbers of the holes that have an island or are one.
fn numbers_with_islands(holes: &[Hole]) -> FxHashSet<usize> {
    let mut numbers = FxHashSet::default();
    for (island, parent) in holes.iter().zip(islands::parents_of(holes)) {
        if let Some(parent) = parent {
            numbers.extend([island.number, holes[parent].number]);
        }
    }
    numbers
}

/// What the patches that keep clear of the surface are like, for one way to divide a hole.
#[derive(Clone, Copy)]
struct Cover {
    area: f64,
    /// Whether all of them are flat faces or walls.
    is_evident: bool,
}

impl Cover {
    fn of(faces: &[Hole], shape: &Shape) -> Option<Self> {
        let patches: Vec<Patch> = faces
            .iter()
            .map(|face| lids::clear_patch(face, shape))
            .collect::<Option<_>>()?;
        Some(Self {
            area: patches.iter().map(|patch| area_of(&patch.triangles)).sum(),
            is_evident: patches.iter().all(Patch::is_evident),
        })
    }
}

/// Chooses among the whole hole, the faces that [`creases`] cut it into, and those that [`corners`] can bring back.
/// `is_confirmed` says that an island lies in one of the faces.
fn likeliest_faces(
    hole: Hole,
    at_creases: Vec<Hole>,
    is_confirmed: bool,
    shape: &Shape,
) -> Vec<Hole> {
    let whole = vec![hole];
    // One patch would cover the island.
    let as_one = (!is_confirmed).then(|| Cover::of(&whole, shape)).flatten();
    if as_one.is_some_and(|wall| wall.is_evident) && !at_creases.iter().all(Hole::is_flat) {
        return whole;
    }
    let as_faces = (at_creases.len() > 1)
        .then(|| Cover::of(&at_creases, shape))
        .flatten();
    let flat_corners = || {
        at_creases
            .iter()
            .filter(|face| face.is_flat())
            .map(|face| face.corner_count)
    };
    if let Some((one, faces)) = as_one.zip(as_faces) {
        // A wall that is only flat faces is kept as those, since a shaft may yet end in one.
        let is_curved_wall = one.is_evident
            && (one.area - faces.area).abs() > whole[0].rounding() * whole[0].perimeter();
        if is_curved_wall || faces.area > MAX_AREA_RATIO * one.area {
            return whole;
        }
    }
    if as_faces.is_some_and(|faces| faces.is_evident) && flat_corners().all(|count| count > 3) {
        return at_creases;
    }
    if let Some(faces) = corners::bring_back(&whole[0], shape) {
        return faces;
    }
    let may_be_chance = flat_corners().all(|count| count <= MAX_CHANCE_CORNERS);
    match (as_one, as_faces) {
        (Some(_), None) => whole,
        (Some(one), Some(faces)) if may_be_chance && one.area < faces.area => whole,
        _ => at_creases,
    }
}
