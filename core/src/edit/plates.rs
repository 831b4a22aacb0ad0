//! Keeping the objects of a slicer's project on their plates when they are scaled or turned.
//!
//! The layout is worked out afresh from where the file has each object, so it does not depend on the order of the
//! edits. Objects keep their places if they can. If a turn makes two overlap, their plate is laid out in rows.

use super::with_negatives_cut;
use crate::base::{Classes, Progress, Result};
use crate::geometry::{Bounds, overlapping_pairs};
use crate::model::Model;
use crate::scene::{ObjectState, Options, Role, Scene};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use std::sync::Arc;

/// The gap between objects that are laid out in rows, in mm. It is PrusaSlicer's default for arranging.
const ROW_GAP_MM: f64 = 6.0;
/// An object counts as upright while its Z axis leans by less than this many radians, which is only rounding.
const UPRIGHT_RADIANS: f64 = 1e-9;

/// An object's box before and after its edits, in mm with Z up.
#[derive(Clone, Copy)]
struct Footprint {
    object: usize,
    before: Bounds,
    after: Bounds,
}

/// Moves each object of a project that was scaled or turned back onto its plate. Any other scene stays as it is.
pub(crate) fn settle_on_plates(
    scene: Scene,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let (Some(project), Some(first)) = (scene.project.clone(), scene.objects.first()) else {
        return Ok(scene);
    };
    // Edits scale and turn all objects alike, so the first object's motion stands for all.
    let world_from_file = options.world_from_file(&scene);
    let linear = (world_from_file * first.motion * world_from_file.inverse()).matrix3;
    let growth = linear.z_axis.length();
    let is_tipped = linear.z_axis.distance(DVec3::Z * growth) > UPRIGHT_RADIANS * growth;
    // The beds are known only in the file's own unit and axes.
    let has_beds = world_from_file == Options::default().world_from_file(&scene);

    let lowest = if is_tipped {
        lowest_material(&scene, options, progress)?
    } else {
        Vec::new()
    };
    let mut motions = vec![DAffine3::IDENTITY; scene.objects.len()];
    for plate in footprints_by_plate(&scene, options) {
        let object = &scene.objects[plate[0].object];
        let bed = project.beds.get(object.plate.unwrap_or(0));
        let bed = bed.filter(|_| has_beds && object.state != ObjectState::Parked);
        for (footprint, middle) in plate.iter().zip(new_middles(&plate, growth, bed)) {
            // A tipped object comes to rest on the bed. Any other keeps its height above or below the bed, to scale.
            let rise = if is_tipped {
                -lowest[footprint.object]
            } else {
                footprint.before.min.z * growth - footprint.after.min.z
            };
            let shift = (middle - footprint.after.centre().xy()).extend(rise);
            motions[footprint.object] =
                DAffine3::from_translation(world_from_file.inverse().transform_vector3(shift));
        }
    }
    let mut scene = scene;
    scene.move_objects(&motions);
    Ok(scene)
}

/// Groups the objects that have printed parts by their plate. A parked object is a group of its own.
fn footprints_by_plate(scene: &Scene, options: Options) -> Vec<Vec<Footprint>> {
    let mut as_read = scene.clone();
    let undone: Vec<DAffine3> = scene
        .objects
        .iter()
        .map(|object| object.motion.inverse())
        .collect();
    as_read.move_objects(&undone);
    let before = object_bounds(&Model::unsealed(as_read.into(), options), Role::Printed);
    let after = object_bounds(
        &Model::unsealed(scene.clone().into(), options),
        Role::Printed,
    );

    let plates = Classes::by_key(scene.objects.iter().enumerate().map(|(index, object)| {
        let is_parked = object.state == ObjectState::Parked;
        (object.plate, is_parked.then_some(index))
    }));
    let mut groups = vec![Vec::new(); plates.firsts.len()];
    for (object, plate) in plates.of_item.into_iter().enumerate() {
        if !after[object].is_empty() {
            groups[plate].push(Footprint {
                object,
                before: before[object],
                after: after[object],
            });
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// Returns the box round each object's instances of one role.
fn object_bounds(model: &Model, role: Role) -> Vec<Bounds> {
    let mut bounds = vec![Bounds::EMPTY; model.scene.objects.len()];
    for (instance, placement) in model.scene.instances.iter().zip(&model.placements) {
        if instance.role == role && !placement.bounds.is_empty() {
            bounds[instance.object] = bounds[instance.object].union(placement.bounds);
        }
    }
    bounds
}

/// Returns the Z of each object's lowest point that is printed, which a negative volume may have raised.
fn lowest_material(scene: &Scene, options: Options, progress: &Progress) -> Result<Vec<f64>> {
    let model = Model::unsealed(scene.clone().into(), options);
    let mut parts = object_bounds(&model, Role::Printed);
    let negatives = object_bounds(&model, Role::Negative);
    if parts
        .iter()
        .zip(negatives)
        .any(|(parts, negatives)| negatives.min.z <= parts.min.z)
    {
        let cut = with_negatives_cut(scene.clone(), options, progress)?;
        parts = object_bounds(&Model::unsealed(Arc::new(cut), options), Role::Printed);
    }
    Ok(parts.iter().map(|bounds| bounds.min.z).collect())
}

/// Returns where the middle of each object of one plate goes, seen from above.
fn new_middles(plate: &[Footprint], growth: f64, bed: Option<&Bounds>) -> Vec<DVec2> {
    // The objects grow as one group, so that they keep clear of each other.
    let old_middle = plate
        .iter()
        .map(|footprint| footprint.before)
        .collect::<Bounds>()
        .centre()
        .xy();
    let spread =
        |footprint: &Footprint| old_middle + (footprint.before.centre().xy() - old_middle) * growth;
    let mut middles: Vec<DVec2> = plate.iter().map(spread).collect();
    if has_new_overlap(plate, &middles) {
        middles = in_rows(plate, bed.map_or(f64::INFINITY, |bed| bed.size().x));
        let shift = old_middle - boxes_at(plate, &middles).collect::<Bounds>().centre().xy();
        move_all(&mut middles, shift);
    }
    if let Some(bed) = bed {
        let shift = shift_onto(bed, boxes_at(plate, &middles).collect());
        move_all(&mut middles, shift);
    }
    middles
}

fn move_all(points: &mut [DVec2], shift: DVec2) {
    for point in points {
        *point += shift;
    }
}

/// Returns the objects' boxes at these middles, flat on the bed.
fn boxes_at(plate: &[Footprint], middles: &[DVec2]) -> impl Iterator<Item = Bounds> {
    plate.iter().zip(middles).map(|(footprint, &middle)| {
        let half = footprint.after.size().xy() / 2.0;
        Bounds {
            min: (middle - half).extend(0.0),
            max: (middle + half).extend(0.0),
        }
    })
}

/// Returns whether any two objects that were apart before the edits would overlap at these middles, seen from above.
fn has_new_overlap(plate: &[Footprint], middles: &[DVec2]) -> bool {
    let boxes: Vec<Bounds> = boxes_at(plate, middles).collect();
    let mut has_one = false;
    overlapping_pairs(&boxes, |first, second| {
        let shared_before = plate[first].before.intersection(plate[second].before);
        has_one |= shared_before.min.xy().cmpgt(shared_before.max.xy()).any();
    });
    has_one
}

/// Lays the objects out in rows no wider than `width_mm`, deepest first (shelf packing).
fn in_rows(plate: &[Footprint], width_mm: f64) -> Vec<DVec2> {
    let size_of = |index: usize| plate[index].after.size().xy();
    let mut deepest_first: Vec<usize> = (0..plate.len()).collect();
    deepest_first.sort_by(|&a, &b| size_of(b).y.total_cmp(&size_of(a).y));
    let mut middles = vec![DVec2::ZERO; plate.len()];
    let mut corner = DVec2::ZERO;
    let mut row_depth = 0_f64;
    for index in deepest_first {
        let size = size_of(index);
        if corner.x > 0.0 && corner.x + size.x > width_mm {
            corner = DVec2::new(0.0, corner.y + row_depth + ROW_GAP_MM);
            row_depth = 0.0;
        }
        middles[index] = corner + size / 2.0;
        corner.x += size.x + ROW_GAP_MM;
        row_depth = row_depth.max(size.y);
    }
    middles
}

/// Returns the least move that brings `content` onto the bed. Along a side that is too short, it is centred.
fn shift_onto(bed: &Bounds, content: Bounds) -> DVec2 {
    let least = (bed.min - content.min).xy();
    let most = (bed.max - content.max).xy();
    DVec2::select(
        least.cmple(most),
        DVec2::ZERO.max(least).min(most),
        least.midpoint(most),
    )
}
