//! Objects on one plate that take up the same space. Objects that only touch do not.

use super::{Finding, Kind, Spot};
use crate::geometry::triangle::{self, Triangle};
use crate::geometry::{meeting_segments, triangles_meet};
use crate::{Bounds, Model, Progress};
use glam::DVec3;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// How deep one must reach into the other. Faces drawn to touch differ by less once they are triangles.
const DEPTH_MM: f64 = 0.02;

pub(super) fn check(model: &Model, progress: &Progress) -> Option<Finding> {
    let plate = |placement: usize| model.scene.objects[model.object_of(placement)].plate;
    let first_collision = |index: usize| {
        let inner = model.placements[index].bounds.grown(-DEPTH_MM);
        let found = model.placement_tree().visit(
            |branch| branch.bounds().overlaps(&inner) && !progress.is_cancelled(),
            |other| {
                let (other, placed) = (other as usize, &model.placements[other as usize]);
                let can_collide = placed.counted
                    && model.object_of(other) != model.object_of(index)
                    && plate(other) == plate(index);
                let point = (can_collide && placed.bounds.overlaps(&inner))
                    .then(|| point_inside(model, index, other))
                    .flatten();
                point.map_or(ControlFlow::Continue(()), |point| ControlFlow::Break((index, other, point)))
            },
        );
        found.filter(|_| !inner.is_empty())
    };
    let counted: Vec<usize> = model.counted().map(|(index, _)| index).collect();
    let mut collisions: Vec<_> = counted.into_par_iter().filter_map(first_collision).collect();
    let objects = |&(a, b, _): &(usize, usize, _)| (model.object_of(a.min(b)), model.object_of(a.max(b)));
    collisions.sort_by_key(objects);
    collisions.dedup_by_key(|collision| objects(collision));
    let spot = |(index, other, (point, triangle)): (usize, usize, (DVec3, u32))| {
        let spot = Spot::of_point(&model.shape(index).mesh, point, Some(triangle));
        (index, spot.with_detail(format!("runs into {}", model.name_at(other, None))))
    };
    Finding::of_single_spots(model, Kind::Collisions, collisions.into_iter().map(spot))
}

/// A point of one placement's surface, in its own space, whose material is well inside the other.
fn point_inside(model: &Model, index: usize, other: usize) -> Option<(DVec3, u32)> {
    let (here, there) = (&model.placements[index], &model.placements[other]);
    let (shape, obstacle) = (model.shape(index).as_printed(), model.shape(other).as_printed());
    let (from_world, to_obstacle) = (here.inverse()?, there.inverse()?);
    let transfer = to_obstacle * here.transform;
    let normal_matrix = here.normal_matrix();
    let is_deep = |point: DVec3, face: Triangle| {
        let inward = -(normal_matrix * triangle::cross(face)).normalize_or_zero();
        let probe = here.place(point) + inward * 2.0 * DEPTH_MM;
        let local = to_obstacle.transform_point3(probe);
        let depth = || {
            obstacle
                .tree()
                .nearest(&obstacle.mesh, local, 0.0)
                .map_or(0.0, |nearest| there.place(nearest.point).distance(probe))
        };
        obstacle.contains(local) && depth() > DEPTH_MM && shape.contains(from_world.transform_point3(probe))
    };
    let try_triangle = |id: u32| {
        let face = shape.mesh.points(id);
        let moved = face.map(|corner| transfer.transform_point3(corner));
        let bounds = Bounds::of_triangle(moved);
        if !bounds.overlaps(&obstacle.bounds()) || triangle::is_degenerate(moved) {
            return None;
        }
        // A large face may be inside only in part: next to where it crosses the other surface.
        let beside_crossing = |crossed: Triangle| {
            let [from, to] = *meeting_segments(moved, crossed).first()?;
            let deeper = (-triangle::normal(crossed))
                .reject_from_normalized(triangle::normal(moved))
                .try_normalize()?;
            let (start, step) = (
                there.place(from.midpoint(to)),
                there.transform.transform_vector3(deeper).normalize_or_zero(),
            );
            Some(triangle::nearest_point(face, from_world.transform_point3(start + step * 4.0 * DEPTH_MM)))
        };
        Some(triangle::centroid(face)).filter(|&point| is_deep(point, face)).or_else(|| {
            obstacle.tree().visit(
                |branch| branch.may_touch(&bounds, &moved),
                |crossed| {
                    let crossed = obstacle.mesh.points(crossed);
                    let point = (!triangle::is_degenerate(crossed) && triangles_meet(moved, crossed))
                        .then(|| beside_crossing(crossed));
                    point
                        .flatten()
                        .filter(|&point| is_deep(point, face))
                        .map_or(ControlFlow::Continue(()), ControlFlow::Break)
                },
            )
        })
    };
    shape.tree().visit(
        |branch| branch.bounds().transformed(&transfer).overlaps(&obstacle.bounds()),
        |id| try_triangle(id).map_or(ControlFlow::Continue(()), |point| ControlFlow::Break((point, id))),
    )
}
