//! Objects on one plate that take up the same space. Objects that only touch do not collide.
//!
//! Objects are judged where a slicer puts them: outside a project, it sets each one down on the bed. Two objects
//! collide if a point just under the surface of one is well inside the other. The points tried are the centroid of each
//! triangle, and one beside each line where the surfaces cross.

use crate::base::{Progress, limits};
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, ON_BED_MM, Outcome, Totals,
};
use crate::geometry::{Bounds, Triangle, meeting_segments, triangle, triangles_meet};
use crate::mesh::TriangleId;
use crate::model::{Model, Placement};
use crate::scene::Scene;
use crate::shape::Shape;
use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// To collide, one object must go this deep into the other. Faces that were drawn to touch overlap by less than this
/// once they are triangulated.
const DEPTH_MM: f64 = 0.02;
/// A surface is probed this far under it, so that the probe can be `DEPTH_MM` deep in an object
/// whose surface is flush with it.
const PROBE_DEPTH_MM: f64 = 2.0 * DEPTH_MM;
/// A point beside a crossing is this far from it, to leave room for the probe.
const CROSSING_OFFSET_MM: f64 = 4.0 * DEPTH_MM;

pub const CHECK: Check = Check {
    group: Group::Intersections,
    kinds: &[Kind::Collisions],
    settings: &[],
    run,
};

/// A spot where the surface of `placement` is inside the placement `other`.
struct Collision {
    placement: usize,
    other: usize,
    /// The point of the surface that is inside, in the space of the mesh of `placement`.
    point: DVec3,
    triangle: TriangleId,
}

impl Collision {
    /// Returns the two objects, the lower index first.
    fn objects(&self, model: &Model) -> [usize; 2] {
        let [a, b] = [self.placement, self.other].map(|index| model.object_of(index));
        [a.min(b), a.max(b)]
    }

    fn defect(&self, model: &Model, were_dropped: bool) -> MeshDefect {
        let mut detail = format!("runs into {}", model.name_at(self.other, None));
        if were_dropped {
            detail += " once a slicer has set both on the bed";
        }
        let mesh = &model.shape(self.placement).mesh;
        MeshDefect::of_point(mesh, self.point, Some(self.triangle)).with_detail(detail)
    }
}

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let CheckContext {
        model, progress, ..
    } = *context;
    let counted: Vec<usize> = model.counted().map(|(index, _)| index).collect();
    if counted.len() < 2 {
        return Outcome::default();
    }
    let dropped = dropped_to_one_bed(model);
    let on_bed = dropped.as_ref().unwrap_or(model);
    on_bed.build_bvhs();
    // A heap of objects has too many pairs, so each placement gets an even share of the places that can be listed.
    let max_partners = (limits::LISTED_PLACES / counted.len()).max(1);
    let mut collisions: Vec<Collision> = counted
        .into_par_iter()
        .flat_map_iter(|index| collisions_of(on_bed, index, max_partners, progress))
        .collect();
    collisions.sort_by_key(|collision| collision.objects(model));
    collisions.dedup_by_key(|collision| collision.objects(model));
    let defects = collisions.iter().map(|collision| {
        (
            collision.placement,
            collision.defect(model, dropped.is_some()),
        )
    });
    Outcome::found([Finding::of_single_defects(model, Kind::Collisions, defects)])
}

/// Returns the model with each object set down on Z = 0, or `None` if all of them already stand on
/// one bed.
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

/// Returns a collision for each other object that a placement enters, up to `max_partners`.
fn collisions_of(
    model: &Model,
    index: usize,
    max_partners: usize,
    progress: &Progress,
) -> Vec<Collision> {
    let inner = model.placements[index].bounds.grown(-DEPTH_MM);
    let nearby = model.placement_bvh().items_where(|branch| {
        !inner.is_empty() && branch.bounds().overlaps(&inner) && !progress.is_cancelled()
    });
    let mut found = Vec::new();
    let mut settled_objects = FxHashSet::from_iter([model.object_of(index)]);
    for other in nearby.map(|other| other as usize) {
        let placed = &model.placements[other];
        if placed.counted
            && placed.bounds.overlaps(&inner)
            && model.plate_of(other) == model.plate_of(index)
            && !settled_objects.contains(&model.object_of(other))
            && let Some(collision) = collision_with(model, index, other)
        {
            settled_objects.insert(model.object_of(other));
            found.push(collision);
            if found.len() == max_partners {
                log::debug!("placement {index} has {max_partners} collisions; no more are sought");
                break;
            }
        }
    }
    found
}

/// Looks for a point of the surface of `index` whose material is well inside `other`.
fn collision_with(model: &Model, index: usize, other: usize) -> Option<Collision> {
    let pair = Pair::new(Solid::of(model, index)?, Solid::of(model, other)?);
    let mut nearby = pair.intruder.shape.bvh().triangles_where(|branch| {
        let bounds = branch.bounds().transformed(&pair.obstacle_from_intruder);
        bounds.overlaps(&pair.obstacle.shape.bounds())
    });
    nearby.find_map(|triangle| {
        Some(Collision {
            placement: index,
            other,
            point: pair.point_inside(triangle)?,
            triangle,
        })
    })
}

/// A shape with the placement that puts it in the world.
struct Solid<'a> {
    shape: &'a Shape,
    placement: &'a Placement,
    mesh_from_world: DAffine3,
}

impl<'a> Solid<'a> {
    /// Returns `None` for a placement that squashes its mesh flat.
    fn of(model: &'a Model, index: usize) -> Option<Self> {
        let placement = &model.placements[index];
        Some(Self {
            shape: model.shape(index),
            placement,
            mesh_from_world: placement.inverse()?,
        })
    }

    fn contains(&self, world_point: DVec3) -> bool {
        self.shape
            .contains(self.mesh_from_world.transform_point3(world_point))
    }

    fn distance_mm(&self, world_point: DVec3) -> f64 {
        let point = self.mesh_from_world.transform_point3(world_point);
        match self.shape.bvh().nearest(&self.shape.mesh, point) {
            Some(nearest) => self.placement.to_world(nearest.point).distance(world_point),
            None => 0.0,
        }
    }
}

/// Two solids. The intruder's surface is searched for a point that is inside the obstacle.
struct Pair<'a> {
    intruder: Solid<'a>,
    obstacle: Solid<'a>,
    obstacle_from_intruder: DAffine3,
    intruder_normal_matrix: DMat3,
}

impl<'a> Pair<'a> {
    fn new(intruder: Solid<'a>, obstacle: Solid<'a>) -> Self {
        Self {
            obstacle_from_intruder: obstacle.mesh_from_world * intruder.placement.transform,
            intruder_normal_matrix: intruder.placement.normal_matrix(),
            intruder,
            obstacle,
        }
    }

    /// Returns a point of the intruder's triangle `id` that is deep in the obstacle, in the space
    /// of the intruder's mesh.
    fn point_inside(&self, id: TriangleId) -> Option<DVec3> {
        let obstacle = self.obstacle.shape;
        let face = self.intruder.shape.mesh.points(id);
        let moved = face.map(|corner| self.obstacle_from_intruder.transform_point3(corner));
        let bounds = Bounds::of_triangle(moved);
        if !bounds.overlaps(&obstacle.bounds()) || triangle::is_degenerate(moved) {
            return None;
        }
        let centroid = triangle::centroid(face);
        if self.is_deep(centroid, face) {
            return Some(centroid);
        }
        // A large face may be inside only next to where it crosses the other surface.
        let compact_bounds = obstacle.bvh().compact_box(bounds);
        let nearby = obstacle
            .bvh()
            .triangles_where(|branch| branch.may_touch(&compact_bounds, &moved));
        for crossed in nearby.map(|id| obstacle.mesh.points(id)) {
            if !triangle::is_degenerate(crossed)
                && triangles_meet(moved, crossed)
                && let Some(point) = self.beside_crossing(face, moved, crossed)
                && self.is_deep(point, face)
            {
                return Some(point);
            }
        }
        None
    }

    /// Returns a point of `face` that is a little behind the obstacle's triangle `crossed`.
    /// `moved` is the same face in the obstacle's space.
    fn beside_crossing(&self, face: Triangle, moved: Triangle, crossed: Triangle) -> Option<DVec3> {
        let [from, to] = *meeting_segments(moved, crossed).first()?;
        let deeper = (-triangle::normal(crossed))
            .reject_from_normalized(triangle::normal(moved))
            .try_normalize()?;
        let placement = self.obstacle.placement;
        let start = placement.to_world(from.midpoint(to));
        let direction = placement
            .transform
            .transform_vector3(deeper)
            .normalize_or_zero();
        let beside = start + direction * CROSSING_OFFSET_MM;
        let in_mesh_space = self.intruder.mesh_from_world.transform_point3(beside);
        Some(triangle::nearest_point(face, in_mesh_space))
    }

    /// Returns whether the intruder's material just under a point of `face` is deep in the
    /// obstacle.
    fn is_deep(&self, point: DVec3, face: Triangle) -> bool {
        let inward = -(self.intruder_normal_matrix * triangle::cross(face)).normalize_or_zero();
        let probe = self.intruder.placement.to_world(point) + inward * PROBE_DEPTH_MM;
        self.obstacle.contains(probe)
            && self.obstacle.distance_mm(probe) > DEPTH_MM
            && self.intruder.contains(probe)
    }
}
