//! The objects, instances and helper volumes that an export loses.

use super::LossKind;
use super::loss::Losses;
use crate::base::readable;
use crate::check::ON_BED_MM;
use crate::model::{Model, Placement};
use crate::scene::{Geometry, MeshType, ObjectState, Role};
use std::collections::BTreeSet;

pub(super) fn structure(losses: &mut Losses, model: &Model, back: &Model) {
    let scene = &model.scene;
    if (model.options.unit.or(scene.unit)).is_some() && back.scene.unit.is_none() {
        losses.add(
            LossKind::Units,
            "The unit is not stored. The numbers are in mm.".into(),
            None,
        );
    }
    let parts = |model: &Model| {
        model
            .parts()
            .iter()
            .filter(|part| part.counted && part.triangles > 0)
            .count()
    };
    let objects = |model: &Model| {
        model
            .counted()
            .map(|(index, _)| model.object_of(index))
            .collect::<BTreeSet<_>>()
            .len()
    };
    if objects(back) < objects(model) {
        let (before, after) = (
            readable::counted(objects(model), "object"),
            readable::count(objects(back)),
        );
        losses.add(
            LossKind::Objects,
            format!("Merges {before} into {after}, which a slicer places as one."),
            None,
        );
    } else if parts(back) < parts(model) {
        let (before, after) = (
            readable::counted(parts(model), "part"),
            readable::count(parts(back)),
        );
        losses.add(
            LossKind::Objects,
            format!("Merges {before} into {after}."),
            None,
        );
    }
    for (state, why) in [
        (ObjectState::Disabled, "marked as not printable"),
        (ObjectState::Parked, "parked off every plate"),
    ] {
        let left_out = unprinted_parts(model, state).saturating_sub(unprinted_parts(back, state));
        losses.count(LossKind::Objects, left_out, "part", |parts| {
            format!("Leaves out {parts} {why}.")
        });
    }
    let set_down = objects_off_the_bed(model).saturating_sub(objects_off_the_bed(back));
    losses.count(LossKind::SlicerData, set_down, "object", |objects| {
        format!("Forgets the bed for {objects} sunk into it or raised above it, so a slicer may stand them on their lowest point.")
    });
    let marked = |model: &Model| {
        let is_marked = |&(index, _): &(usize, _)| {
            model.shape(index).mesh_type != MeshType::Model
                || model.scene.objects[model.object_of(index)].state == ObjectState::Disabled
        };
        model.counted().filter(is_marked).count()
    };
    losses.count(
        LossKind::Objects,
        marked(model).saturating_sub(marked(back)),
        "part",
        |parts| {
            format!("Drops the mark \"surface\", \"support\" or \"not printable\" from {parts}.")
        },
    );
    let unbuilt = scene
        .unbuilt_geometries()
        .len()
        .saturating_sub(back.scene.unbuilt_geometries().len());
    losses.count(LossKind::Objects, unbuilt, "mesh", |meshes| {
        format!("Leaves out {meshes} outside the build.")
    });
    for what in scene
        .unapplied
        .iter()
        .filter(|what| !back.scene.unapplied.contains(what))
    {
        losses.add(LossKind::Objects, format!("Leaves out {what}."), None);
    }

    let shared = |model: &Model| {
        model.counted().count()
            - model
                .counted()
                .map(|(index, _)| model.scene.instances[index].geometry)
                .collect::<BTreeSet<_>>()
                .len()
    };
    losses.count(
        LossKind::Instances,
        shared(model).saturating_sub(shared(back)),
        "instance",
        |copies| format!("Stores a full copy of the mesh for {copies}."),
    );
    let lost = |count: fn(&Geometry) -> usize| {
        let total = |model: &Model| {
            model
                .counted()
                .map(|(index, _)| count(model.geometry(index)))
                .sum::<usize>()
        };
        total(model).saturating_sub(total(back))
    };
    losses.count(
        LossKind::Polygons,
        lost(|geometry| geometry.attributes.polygons.len()),
        "polygon",
        |polygons| format!("Splits {polygons} into triangles."),
    );
    losses.count(
        LossKind::Lines,
        lost(|geometry| geometry.mesh.lines.len()),
        "line segment",
        |lines| format!("Drops {lines}."),
    );

    for role in Role::HELPERS {
        let helpers = helpers_with(model, role);
        let lost = helpers.len().saturating_sub(helpers_with(back, role).len());
        if lost > 0 {
            let is_cut_lost = role == Role::Negative
                && back.negative_volumes().count() < model.negative_volumes().count();
            let effect = if is_cut_lost {
                ", so the cut is lost and the part prints solid there"
            } else {
                ""
            };
            let place = (lost == helpers.len()).then(|| helpers[0].bounds);
            losses.add(
                LossKind::SlicerData,
                format!(
                    "Leaves out {}{effect}.",
                    readable::counted(lost, role.name())
                ),
                place,
            );
        }
    }
}

fn unprinted_parts(model: &Model, state: ObjectState) -> usize {
    let parts = model
        .scene
        .instances
        .iter()
        .zip(&model.placements)
        .filter(|(part, _)| part.role == Role::Printed);
    parts
        .filter(|(part, placement)| {
            !placement.counted && model.scene.objects[part.object].state == state
        })
        .count()
}

/// How many objects are sunk into the bed, or raised above it.
fn objects_off_the_bed(model: &Model) -> usize {
    let is_off_the_bed = |parts: &Vec<usize>| {
        let lowest = parts
            .iter()
            .map(|&part| model.placements[part].bounds.min.z)
            .fold(f64::INFINITY, f64::min);
        lowest.is_finite() && (lowest - model.placements[parts[0]].bed_mm).abs() > ON_BED_MM
    };
    model
        .grouped_by(|index| model.object_of(index))
        .into_iter()
        .filter(is_off_the_bed)
        .count()
}

/// The helper volumes of one role, except in the objects that the user left out.
fn helpers_with(model: &Model, role: Role) -> Vec<&Placement> {
    let helpers = model
        .scene
        .instances
        .iter()
        .zip(&model.placements)
        .filter(|(helper, _)| helper.role == role);
    let kept = helpers
        .filter(|(helper, _)| model.scene.objects[helper.object].state != ObjectState::LeftOut);
    kept.map(|(_, placement)| placement).collect()
}
