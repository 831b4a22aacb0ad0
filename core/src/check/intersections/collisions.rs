//! Objects on one plate that take up the same space. Objects that only touch do not.
//! They are judged where a slicer puts them, which outside a project is each on the bed.

use crate::base::{Progress, limits};
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, ON_BED_MM, Outcome, Totals,
};
use crate::geometry::{Bounds, Triangle, meeting_segments, triangle, triangles_meet};
use crate::model::Model;
use crate::scene::Scene;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;

/// How deep one must reach into the other. Faces drawn to touch differ by less once they are triangles.
const DEPTH_MM: f64 = 0.02;

pub const CHECK: Check = Check {
    group: Group::Intersections,
    kinds: &[Kind::Collisions],
    settings: &[],
    run,
};

struct Collision {
    placement: usize,
    other: usize,
    /// On the first one's surface, in its own space.
    point: DVec3,
    triangle: u32,
}

fn run(
    &CheckContext {
        model, progress, ..
    }: &CheckContext,
    _: &mut Totals,
) -> Outcome {
    let counted: Vec<usize> = model.counted().map(|(index, _)| index).collect();
    if counted.len() < 2 {
        return Outcome::default();
    }
    let dropped = dropped_to_one_bed(model);
    let when = if dropped.is_some() {
        " once a slicer has set both on the bed"
    } else {
        ""
    };
    let on_bed = dropped.as_ref().unwrap_or(model);
    on_bed.build_bvhs();
    // A heap of objects has pairs beyond counting, so each gets its share of the places that are listed.
    let most_partners = (limits::LISTED_PLACES / counted.len().max(1)).max(1);
    let partners = |index: usize| collisions_of(on_bed, index, most_partners, progress);
    let mut collisions: Vec<_> = counted.into_par_iter().flat_map_iter(partners).collect();
    let objects = |collision: &Collision| {
        let [a, b] = [collision.placement, collision.other].map(|index| model.object_of(index));
        (a.min(b), a.max(b))
    };
    collisions.sort_by_key(objects);
    collisions.dedup_by_key(|collision| objects(collision));
    let defect = |Collision {
                      placement,
                      other,
                      point,
                      triangle,
                  }| {
        let defect = MeshDefect::of_point(&model.shape(placement).mesh, point, Some(triangle));
        (
            placement,
            defect.with_detail(format!("runs into {}{when}", model.name_at(other, None))),
        )
    };
    Outcome::found([Finding::of_single_defects(
        model,
        Kind::Collisions,
        collisions.into_iter().map(defect),
    )])
}

/// The model with each object set down on Z = 0. `None` if all of them stand on one bed as it is.
fn dropped_to_one_bed(model: &Model) -> Option<Model> {
    let mut beds = model.counted().map(|(_, placement)| placement.bed_mm);
    let first = beds.next()?;
    if beds.all(|bed| (bed - first).abs() <= ON_BED_MM) {
        return None;
    }
    let mut scene = Scene::clone(&model.scene);
    let file_from_world = model.options.world_from_file(&scene).inverse();
    let mut drops = vec![DAffine3::IDENTITY; scene.objects.len()];
    for (index, placement) in model.counted() {
        let drop = file_from_world.transform_vector3(DVec3::NEG_Z * placement.bed_mm);
        drops[model.object_of(index)] = DAffine3::from_translation(drop);
    }
    scene.move_objects(&drops);
    Some(model.rearranged(scene))
}

/// One for each other object that a placement reaches into, up to `most`.
fn collisions_of(model: &Model, index: usize, most: usize, progress: &Progress) -> Vec<Collision> {
    let inner = model.placements[index].bounds.grown(-DEPTH_MM);
    let mut found = Vec::new();
    let mut settled = FxHashSet::from_iter([model.object_of(index)]);
    model.placement_bvh().visit(
        |branch| !inner.is_empty() && branch.bounds().overlaps(&inner) && !progress.is_cancelled(),
        |other| {
            let other = other as usize;
            let placed = &model.placements[other];
            if placed.counted
                && placed.bounds.overlaps(&inner)
                && model.plate_of(other) == model.plate_of(index)
                && !settled.contains(&model.object_of(other))
                && let Some((point, triangle)) = point_inside(model, index, other)
            {
                settled.insert(model.object_of(other));
                found.push(Collision {
                    placement: index,
                    other,
                    point,
                    triangle,
                });
            }
            if found.len() < most {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        },
    );
    found
}

/// A point of one placement's surface, in its own space, whose material is well inside the other.
fn point_inside(model: &Model, index: usize, other: usize) -> Option<(DVec3, u32)> {
    let (here, there) = (&model.placements[index], &model.placements[other]);
    let (shape, obstacle) = (model.shape(index), model.shape(other));
    let (own_from_world, obstacle_from_world) = (here.inverse()?, there.inverse()?);
    let obstacle_from_own = obstacle_from_world * here.transform;
    let normal_matrix = here.normal_matrix();
    let is_deep = |point: DVec3, face: Triangle| {
        let inward = -(normal_matrix * triangle::cross(face)).normalize_or_zero();
        let probe = here.to_world(point) + inward * 2.0 * DEPTH_MM;
        let local = obstacle_from_world.transform_point3(probe);
        let depth = || {
            obstacle
                .bvh()
                .nearest(&obstacle.mesh, local)
                .map_or(0.0, |nearest| there.to_world(nearest.point).distance(probe))
        };
        obstacle.contains(local)
            && depth() > DEPTH_MM
            && shape.contains(own_from_world.transform_point3(probe))
    };
    let try_triangle = |id: u32| {
        let face = shape.mesh.points(id);
        let moved = face.map(|corner| obstacle_from_own.transform_point3(corner));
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
                there.to_world(from.midpoint(to)),
                there
                    .transform
                    .transform_vector3(deeper)
                    .normalize_or_zero(),
            );
            Some(triangle::nearest_point(
                face,
                own_from_world.transform_point3(start + step * 4.0 * DEPTH_MM),
            ))
        };
        Some(triangle::centroid(face))
            .filter(|&point| is_deep(point, face))
            .or_else(|| {
                obstacle.bvh().visit(
                    |branch| branch.may_touch(&obstacle.bvh().compact_box(bounds), &moved),
                    |crossed| {
                        let crossed = obstacle.mesh.points(crossed);
                        let point = (!triangle::is_degenerate(crossed)
                            && triangles_meet(moved, crossed))
                        .then(|| beside_crossing(crossed));
                        point
                            .flatten()
                            .filter(|&point| is_deep(point, face))
                            .map_or(ControlFlow::Continue(()), ControlFlow::Break)
                    },
                )
            })
    };
    shape.bvh().visit(
        |branch| {
            branch
                .bounds()
                .transformed(&obstacle_from_own)
                .overlaps(&obstacle.bounds())
        },
        |id| {
            try_triangle(id).map_or(ControlFlow::Continue(()), |point| {
                ControlFlow::Break((point, id))
            })
        },
    )
}
