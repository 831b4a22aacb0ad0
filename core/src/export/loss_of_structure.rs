//! The objects, instances and helper volumes that an export loses.

use super::LossKind;
use super::loss::Losses;
use crate::base::readable;
use crate::check::ON_BED_MM;
use crate::model::{Model, Placement};
use crate::scene::{Geometry, MeshType, ObjectState, Role};
use std::collections::BTreeSet;

/// Reports what the model has in its structure that its export, read `back`, has not.
pub(super) fn structure(losses: &mut Losses, model: &Model, back: &Model) {
    if model.options.unit.or(model.scene.unit).is_some() && back.scene.unit.is_none() {
        losses.add(
            LossKind::Units,
            "The unit is not stored. The numbers are in mm.".into(),
            None,
        );
    }
    merges(losses, model, back);
    fewer_things(losses, model, back);
    for what in &model.scene.unapplied {
        if !back.scene.unapplied.contains(what) {
            losses.add(LossKind::Objects, format!("Leaves out {what}."), None);
        }
    }
    for role in Role::HELPERS {
        helper_volumes(losses, model, back, role);
    }
}

/// Reports that objects were merged or, if none were, that parts were.
fn merges(losses: &mut Losses, model: &Model, back: &Model) {
    let describe = |count: fn(&Model) -> usize, noun: &str| {
        let (before, after) = (count(model), count(back));
        (after < before).then(|| {
            format!(
                "Merges {} into {}",
                readable::counted(before, noun),
                readable::count(after)
            )
        })
    };
    if let Some(merge) = describe(printed_objects, "object") {
        losses.add(
            LossKind::Objects,
            format!("{merge}, which a slicer places as one."),
            None,
        );
    } else if let Some(merge) = describe(printed_parts, "part") {
        losses.bookkeeping(|losses| losses.add(LossKind::Objects, format!("{merge}."), None));
    }
}

/// Reports each kind of thing that the export has fewer of.
fn fewer_things(losses: &mut Losses, model: &Model, back: &Model) {
    let lost = |count: &dyn Fn(&Model) -> usize| count(model).saturating_sub(count(back));
    for (state, why) in [
        (ObjectState::Disabled, "marked as not printable"),
        (ObjectState::Parked, "parked off every plate"),
    ] {
        let left_out = lost(&|model| unprinted_parts(model, state));
        let message = |parts| format!("Leaves out {parts} {why}.");
        losses.bookkeeping(|losses| losses.count(LossKind::Objects, left_out, "part", message));
    }
    losses.count(LossKind::SlicerData, lost(&objects_off_the_bed), "object", |objects| {
        format!("Forgets the bed for {objects} sunk into it or raised above it, so a slicer may stand them on their lowest point.")
    });
    losses.count(LossKind::Objects, lost(&marked_parts), "part", |parts| {
        format!("Drops the mark \"surface\", \"support\" or \"not printable\" from {parts}.")
    });
    let unbuilt = lost(&|model| model.scene.unbuilt_geometries().len());
    let message = |meshes| format!("Leaves out {meshes} outside the build.");
    losses.bookkeeping(|losses| losses.count(LossKind::Objects, unbuilt, "mesh", message));
    losses.count(
        LossKind::Instances,
        lost(&instances_sharing_a_mesh),
        "instance",
        |copies| format!("Stores a full copy of the mesh for {copies}."),
    );
    let polygons = lost(&|model| total(model, |geometry| geometry.attributes.polygons.len()));
    losses.count(LossKind::Polygons, polygons, "polygon", |polygons| {
        format!("Splits {polygons} into triangles.")
    });
    let lines = lost(&|model| total(model, |geometry| geometry.mesh.lines.len()));
    losses.count(LossKind::Lines, lines, "line segment", |lines| {
        format!("Drops {lines}.")
    });
}

fn helper_volumes(losses: &mut Losses, model: &Model, back: &Model, role: Role) {
    let helpers = helpers_with(model, role);
    let lost = helpers.len().saturating_sub(helpers_with(back, role).len());
    if lost == 0 {
        return;
    }
    let mut message = format!("Leaves out {}", readable::counted(lost, role.name()));
    if role == Role::Negative && back.negative_volumes().count() < model.negative_volumes().count()
    {
        message += ", so the cut is lost and the part prints solid there";
    }
    // Which ones are lost is known only if all are.
    let place = (lost == helpers.len()).then(|| helpers[0].bounds);
    losses.add(LossKind::SlicerData, message + ".", place);
}

fn printed_objects(model: &Model) -> usize {
    let objects: BTreeSet<usize> = model
        .counted()
        .map(|(index, _)| model.object_of(index))
        .collect();
    objects.len()
}

fn printed_parts(model: &Model) -> usize {
    model
        .parts()
        .iter()
        .filter(|part| part.counted && part.triangles > 0)
        .count()
}

/// Counts the printed parts that are of another type than `model`, or are marked as not printable.
fn marked_parts(model: &Model) -> usize {
    let is_marked = |&index: &usize| {
        let object = &model.scene.objects[model.object_of(index)];
        model.shape(index).mesh_type != MeshType::Model || object.state == ObjectState::Disabled
    };
    model
        .counted()
        .map(|(index, _)| index)
        .filter(is_marked)
        .count()
}

/// Counts the printed instances beyond the first of each geometry.
fn instances_sharing_a_mesh(model: &Model) -> usize {
    let geometries: BTreeSet<usize> = model
        .counted()
        .map(|(index, _)| model.scene.instances[index].geometry)
        .collect();
    model.counted().count() - geometries.len()
}

/// Adds up `count` over the printed instances.
fn total(model: &Model, count: fn(&Geometry) -> usize) -> usize {
    model
        .counted()
        .map(|(index, _)| count(model.geometry(index)))
        .sum()
}

/// Counts the parts that are not printed because their object is in this state.
fn unprinted_parts(model: &Model, state: ObjectState) -> usize {
    let instances = model.scene.instances.iter().zip(&model.placements);
    let unprinted =
        instances.filter(|(part, placement)| part.role == Role::Printed && !placement.counted);
    unprinted
        .filter(|(part, _)| model.scene.objects[part.object].state == state)
        .count()
}

/// Counts the objects that are sunk into the bed, or raised above it.
fn objects_off_the_bed(model: &Model) -> usize {
    let objects = model.grouped_by(|index| model.object_of(index));
    objects
        .iter()
        .filter(|parts| is_off_the_bed(model, parts))
        .count()
}

fn is_off_the_bed(model: &Model, parts: &[usize]) -> bool {
    let bottoms = parts
        .iter()
        .map(|&part| model.placements[part].bounds.min.z);
    let lowest = bottoms.fold(f64::INFINITY, f64::min);
    lowest.is_finite() && (lowest - model.placements[parts[0]].bed_mm).abs() > ON_BED_MM
}

/// Returns the helper volumes of one role, except those in objects that the user left out.
fn helpers_with(model: &Model, role: Role) -> Vec<&Placement> {
    let mut helpers = Vec::new();
    for (instance, placement) in model.scene.instances.iter().zip(&model.placements) {
        if instance.role == role
            && model.scene.objects[instance.object].state != ObjectState::LeftOut
        {
            helpers.push(placement);
        }
    }
    helpers
}
