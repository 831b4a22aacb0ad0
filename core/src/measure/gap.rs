//! Finds the smallest distance between two bodies, by branch and bound.

use crate::base::{Progress, Result};
use crate::geometry::{Bounds, Triangle, meeting_segments, triangle, triangles_meet};
use crate::model::{Model, SurfacePoint};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow;

/// The search skips what would beat the best distance by less than this, or two parallel faces would tie everywhere.
const PRECISION_MM: f64 = 1e-5;
/// The parallel tasks share their best span, and look for a cancellation, after each round of this many triangles.
const TRIANGLES_PER_ROUND: usize = 16_384;
const TRIANGLES_PER_TASK: usize = 1024;

/// A point on each of the two bodies.
type Span = [DVec3; 2];

/// Returns the nearest points of the two bodies that were picked, or `None` if both picks are on one body.
pub(super) fn between(
    model: &Model,
    picks: [SurfacePoint; 2],
    progress: &Progress,
) -> Result<Option<Span>> {
    let [first, second] = picks.map(|picked| Body::at(model, picked));
    if first == second {
        return Ok(None);
    }
    let mut faces = first.faces(model);
    let target = Target::new(second.faces(model));
    // The likeliest faces go first, so that the bound is tight for the others.
    let whole: Bounds = target.boxes.iter().copied().collect();
    let distance = |face: Triangle| box_distance(&Bounds::of_triangle(face), &whole);
    faces.par_sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));

    let mut best = picks.map(|picked| picked.point);
    for round in faces.chunks(TRIANGLES_PER_ROUND) {
        progress.check()?;
        let best_by_task: Vec<Span> = round
            .par_chunks(TRIANGLES_PER_TASK)
            .map(|faces| {
                faces
                    .iter()
                    .fold(best, |best, &face| target.improve(best, face))
            })
            .collect();
        best = best_by_task
            .into_iter()
            .min_by(|&a, &b| length(a).total_cmp(&length(b)))
            .unwrap_or(best);
    }
    Ok(Some(best))
}

/// One separate solid of one placement.
#[derive(PartialEq)]
struct Body {
    placement: usize,
    solid: usize,
}

impl Body {
    fn at(model: &Model, picked: SurfacePoint) -> Self {
        Self {
            placement: picked.placement,
            solid: model.shape(picked.placement).body_of(picked.triangle),
        }
    }

    /// Returns its triangles that have an area, in the world.
    fn faces(&self, model: &Model) -> Vec<Triangle> {
        let shape = model.shape(self.placement);
        let placement = &model.placements[self.placement];
        shape
            .mesh
            .triangle_ids()
            .filter(|&id| shape.body_of(id) == self.solid)
            .map(|id| shape.mesh.points(id).map(|point| placement.to_world(point)))
            .filter(|&face| !triangle::is_degenerate(face))
            .collect()
    }
}

/// The faces of the body that is measured to.
struct Target {
    faces: Vec<Triangle>,
    boxes: Vec<Bounds>,
    bvh: Bvh,
}

impl Target {
    fn new(faces: Vec<Triangle>) -> Self {
        let boxes: Vec<Bounds> = faces
            .iter()
            .map(|&face| Bounds::of_triangle(face))
            .collect();
        let bvh = Bvh::of_boxes(&boxes);
        Self { faces, boxes, bvh }
    }

    /// Returns the shortest span from `face` to the target, or `best` if there is none shorter.
    fn improve(&self, best: Span, face: Triangle) -> Span {
        // The search reads the bound while its results tighten it.
        let best = Cell::new(best);
        let around = Bounds::of_triangle(face);
        let may_win =
            |other: &Bounds| box_distance(&around, other) < length(best.get()) - PRECISION_MM;
        self.bvh.visit(
            |branch| may_win(&branch.bounds()),
            |item| {
                if may_win(&self.boxes[item as usize]) {
                    let found = nearest_points(face, self.faces[item as usize]);
                    if length(found) < length(best.get()) {
                        best.set(found);
                    }
                }
                ControlFlow::<()>::Continue(())
            },
        );
        best.get()
    }
}

fn length([from, to]: Span) -> f64 {
    from.distance(to)
}

fn box_distance(first: &Bounds, second: &Bounds) -> f64 {
    (first.min - second.max)
        .max(second.min - first.max)
        .max(DVec3::ZERO)
        .length()
}

/// Returns the nearest points of two triangles, which are the same point if they meet.
fn nearest_points(first: Triangle, second: Triangle) -> Span {
    if triangles_meet(first, second)
        && let Some(&[point, _]) = meeting_segments(first, second).first()
    {
        return [point; 2];
    }
    triangle::nearest_points(first, second)
}
