//! Keeping objects on their plates, and clear of each other, when they are scaled or turned.
//!
//! A project's layout is worked out afresh from where the file has each object, so it does not depend on the order of
//! the edits. Objects keep their places if they can. If a turn makes two overlap, their plate is laid out in rows.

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
/// A move of less than this many mm is only rounding, and is not made.
const ROUNDING_MM: f64 = 1e-9;

/// An object's box before and after its edits, in mm with Z up.
#[derive(Clone, Copy)]
struct Footprint {
    object: usize,
    before: Bounds,
    after: Bounds,
    /// Whether it is set down anew, and so may no longer fit round or above a neighbour as it did.
    is_set_down: bool,
}

/// Moves each object of a project that was scaled or turned back onto its plate. Any other scene stays as it is.
pub(crate) fn settle_on_plates(
    mut scene: Scene,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let (Some(project), Some(first)) = (scene.project.clone(), scene.objects.first()) else {
        return Ok(scene);
    };
    // Edits scale all objects alike, so the first object's growth stands for all.
    let growth = first.motion.matrix3.z_axis.length();
    // The beds are known only in the file's own unit and axes.
    let has_beds = options.world_from_file(&scene) == Options::default().world_from_file(&scene);
    let mut is_tipped = tipped_objects(&scene, options);
    for (is_tipped, object) in is_tipped.iter_mut().zip(&scene.objects) {
        *is_tipped |= object.has_cut_base;
    }
    let lowest = if is_tipped.contains(&true) {
        lowest_material(&scene, options, progress)?
    } else {
        Vec::new()
    };

    let mut shifts = vec![DVec3::ZERO; scene.objects.len()];
    for plate in footprints_by_plate(&as_read(&scene), &scene, options, &is_tipped) {
        let is_untouched =
            |footprint: &Footprint| scene.objects[footprint.object].motion == DAffine3::IDENTITY;
        if plate.iter().all(is_untouched) {
            continue;
        }
        let object = &scene.objects[plate[0].object];
        let bed = project.beds.get(object.plate.unwrap_or(0));
        let bed = bed.filter(|_| has_beds && object.state != ObjectState::Parked);
        for (footprint, middle) in plate.iter().zip(new_middles(&plate, growth, bed)) {
            // A tipped object comes to rest on the bed. Any other keeps its height above or below the bed, to scale.
            let rise = if footprint.is_set_down {
                -lowest[footprint.object]
            } else {
                footprint.before.min.z * growth - footprint.after.min.z
            };
            shifts[footprint.object] = (middle - footprint.after.centre().xy()).extend(rise);
        }
    }
    shift_objects(&mut scene, &shifts, options);
    Ok(scene)
}

/// Sets all objects of a file that is no project down on one level, each where it stood in `before`, or else in rows.
/// They then stand as a slicer would put them, even in a format that makes one object of them.
pub(super) fn settle_on_one_bed(before: &Scene, mut scene: Scene, options: Options) -> Scene {
    let was_turned: Vec<bool> = std::iter::zip(&before.objects, &scene.objects)
        .map(|(old, new)| old.motion != new.motion)
        .collect();
    let mut shifts = vec![DVec3::ZERO; scene.objects.len()];
    for mut plate in footprints_by_plate(before, &scene, options, &was_turned) {
        let bed_mm = bounds_before(&plate).min.z;
        for footprint in &mut plate {
            footprint.is_set_down |= footprint.before.min.z > bed_mm + ROUNDING_MM;
        }
        for (footprint, middle) in plate.iter().zip(new_middles(&plate, 1.0, None)) {
            let rise = bed_mm - footprint.after.min.z;
            shifts[footprint.object] = (middle - footprint.after.centre().xy()).extend(rise);
        }
    }
    shift_objects(&mut scene, &shifts, options);
    scene
}

/// Returns for each object whether edits have turned its Z axis away from upright.
fn tipped_objects(scene: &Scene, options: Options) -> Vec<bool> {
    let world_from_file = options.world_from_file(scene);
    let mut is_tipped = Vec::new();
    for object in &scene.objects {
        let motion = world_from_file * object.motion * world_from_file.inverse();
        is_tipped.push(motion.matrix3.z_axis.normalize().distance(DVec3::Z) > UPRIGHT_RADIANS);
    }
    is_tipped
}

/// Moves each object by its entry of `shifts`, which are in mm with Z up.
pub(super) fn shift_objects(scene: &mut Scene, shifts: &[DVec3], options: Options) {
    let file_from_world = options.world_from_file(scene).inverse();
    let mut motions = vec![DAffine3::IDENTITY; shifts.len()];
    for (motion, &shift) in motions.iter_mut().zip(shifts) {
        if shift.length() > ROUNDING_MM {
            motion.translation = file_from_world.transform_vector3(shift);
        }
    }
    scene.move_objects(&motions);
}

/// Returns the scene with each object where the file has it.
fn as_read(scene: &Scene) -> Scene {
    let undone: Vec<DAffine3> = scene
        .objects
        .iter()
        .map(|object| object.motion.inverse())
        .collect();
    let mut as_read = scene.clone();
    as_read.move_objects(&undone);
    as_read
}

/// Groups the objects that have printed parts by their plate. A parked object is a group of its own.
fn footprints_by_plate(
    before: &Scene,
    scene: &Scene,
    options: Options,
    is_set_down: &[bool],
) -> Vec<Vec<Footprint>> {
    let [before, after] = [before, scene]
        .map(|scene| Model::unsealed(scene.clone().into(), options))
        .map(|model| object_bounds(&model, Role::Printed));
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
                is_set_down: is_set_down[object],
            });
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn bounds_before(plate: &[Footprint]) -> Bounds {
    plate.iter().map(|footprint| footprint.before).collect()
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
    let old_middle = bounds_before(plate).centre().xy();
    let spread =
        |footprint: &Footprint| old_middle + (footprint.before.centre().xy() - old_middle) * growth;
    let mut middles: Vec<DVec2> = plate.iter().map(spread).collect();
    if has_new_overlap(plate, &middles) {
        let width_mm = bed.map_or_else(|| side_of_square(plate), |bed| bed.size().x);
        middles = in_rows(plate, width_mm);
        let shift = old_middle - boxes_at(plate, &middles).collect::<Bounds>().centre().xy();
        move_all(&mut middles, shift);
    }
    if let Some(bed) = bed {
        let shift = shift_onto(bed, boxes_at(plate, &middles).collect());
        move_all(&mut middles, shift);
    }
    middles
}

/// Returns the width of rows that make about a square, which is the likeliest shape to fit an unknown bed.
fn side_of_square(plate: &[Footprint]) -> f64 {
    let area_of =
        |footprint: &Footprint| (footprint.after.size().xy() + ROW_GAP_MM).element_product();
    plate.iter().map(area_of).sum::<f64>().sqrt()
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

/// Returns whether any two objects would overlap at these middles, seen from above. Two that did so before, and that
/// stand as they did, do not count.
fn has_new_overlap(plate: &[Footprint], middles: &[DVec2]) -> bool {
    let boxes: Vec<Bounds> = boxes_at(plate, middles).collect();
    let mut has_one = false;
    overlapping_pairs(&boxes, |first, second| {
        let shared_before = plate[first].before.intersection(plate[second].before);
        let were_apart = shared_before.min.xy().cmpgt(shared_before.max.xy()).any();
        has_one |= were_apart || plate[first].is_set_down || plate[second].is_set_down;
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
