//! The smallest distance between two bodies, by branch and bound.

use crate::base::{Progress, Result};
use crate::geometry::{Bounds, Triangle, meeting_segments, triangle, triangles_meet};
use crate::model::{Model, SurfacePoint};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow;

/// What would beat the best by less than this is not searched, or two parallel faces would tie everywhere.
const PRECISION_MM: f64 = 1e-5;
const TRIANGLES_AT_ONCE: usize = 16_384;

/// The nearest points of the two bodies that were picked, or `None` if they are one.
pub(super) fn between(
    model: &Model,
    picks: [SurfacePoint; 2],
    progress: &Progress,
) -> Result<Option<[DVec3; 2]>> {
    let bodies = picks.map(|picked| {
        (
            picked.placement,
            model.shape(picked.placement).solid_of(picked.triangle),
        )
    });
    if bodies[0] == bodies[1] {
        return Ok(None);
    }
    let [mut own, other] = bodies.map(|(index, body)| {
        let (shape, placement) = (model.shape(index), &model.placements[index]);
        let ids = shape
            .mesh
            .triangle_ids()
            .filter(|&id| shape.solid_of(id) == body);
        let faces = ids.map(|id| shape.mesh.points(id).map(|point| placement.to_world(point)));
        faces
            .filter(|&face| !triangle::is_degenerate(face))
            .collect::<Vec<Triangle>>()
    });
    let boxes: Vec<Bounds> = other
        .iter()
        .map(|&face| Bounds::of_triangle(face))
        .collect();
    let (bvh, whole) = (
        Bvh::of_boxes(&boxes),
        boxes.iter().copied().collect::<Bounds>(),
    );
    // The likeliest first, so that the bound is tight for the rest.
    own.par_sort_by_key(|&face| apart(&Bounds::of_triangle(face), &whole).to_bits());
    let length = |[from, to]: [DVec3; 2]| from.distance(to);
    let mut best = picks.map(|picked| picked.point);
    for faces in own.chunks(TRIANGLES_AT_ONCE) {
        progress.check()?;
        let improved = |best: [DVec3; 2], &face: &Triangle| {
            let (best, around) = (Cell::new(best), Bounds::of_triangle(face));
            let may_win =
                |bounds: &Bounds| apart(&around, bounds) < length(best.get()) - PRECISION_MM;
            bvh.visit(
                |branch| may_win(&branch.bounds()),
                |item| {
                    if may_win(&boxes[item as usize]) {
                        let found = nearest_points(face, other[item as usize]);
                        best.update(|best| {
                            if length(found) < length(best) {
                                found
                            } else {
                                best
                            }
                        });
                    }
                    ControlFlow::<()>::Continue(())
                },
            );
            best.get()
        };
        let found: Vec<_> = faces
            .par_chunks(1024)
            .map(|faces| faces.iter().fold(best, improved))
            .collect();
        best = found
            .into_iter()
            .min_by_key(|&ends| length(ends).to_bits())
            .unwrap_or(best);
    }
    Ok(Some(best))
}

fn apart(first: &Bounds, second: &Bounds) -> f64 {
    (first.min - second.max)
        .max(second.min - first.max)
        .max(DVec3::ZERO)
        .length()
}

fn nearest_points(first: Triangle, second: Triangle) -> [DVec3; 2] {
    let crossing = triangles_meet(first, second)
        .then(|| meeting_segments(first, second).first().copied())
        .flatten();
    crossing.map_or_else(
        || triangle::nearest_points(first, second),
        |[point, _]| [point; 2],
    )
}
