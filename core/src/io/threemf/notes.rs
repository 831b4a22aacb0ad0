//! The notes on what a package holds beside its printed meshes.

use crate::base::readable;
use crate::scene::{MeshType, ObjectState, Role, Scene};

pub(super) fn describe(scene: &mut Scene) {
    let described = |role: Role| {
        let count = scene
            .instances
            .iter()
            .filter(|instance| instance.role == role)
            .count();
        (count > 0).then(|| {
            readable::counted(count, role.name())
                + if role == Role::Negative {
                    " (subtracted from the layers)"
                } else {
                    ""
                }
        })
    };
    let helpers: Vec<_> = Role::HELPERS.into_iter().filter_map(described).collect();
    if !helpers.is_empty() {
        scene.ignored(format!(
            "Shown, but left out of the totals: {}.",
            helpers.join(", ")
        ));
    }
    let is_any_left_out = scene.printed_objects().contains(&false);
    for (state, reason) in [
        (ObjectState::Disabled, "marked as not printable"),
        (ObjectState::Parked, "parked off every plate"),
    ] {
        let count = scene
            .objects
            .iter()
            .filter(|object| object.state == state)
            .count();
        let objects = readable::counted(count, "object");
        if count > 0 && is_any_left_out {
            scene.ignored(format!(
                "Shown, but left out of the totals: {objects} {reason}."
            ));
        } else if count > 0 {
            scene.recovered(format!(
                "Nothing else is to be printed, so the totals count {objects} {reason}."
            ));
        }
    }
    for mesh_type in MeshType::ALL
        .into_iter()
        .filter(|&mesh_type| mesh_type != MeshType::Model)
    {
        if scene
            .instances
            .iter()
            .any(|instance| scene.geometries[instance.geometry].mesh_type == mesh_type)
        {
            let (name, open) = (
                mesh_type.name(),
                if mesh_type.may_be_open() {
                    ", which may be open"
                } else {
                    ""
                },
            );
            scene.recovered(format!(
                "It has objects of type \"{name}\"{open}. They were counted, but some slicers skip them."
            ));
        }
    }
    let names = scene
        .objects
        .iter()
        .map(|object| &object.name)
        .chain(scene.geometries.iter().map(|geometry| &geometry.name));
    if names
        .chain(scene.instances.iter().map(|instance| &instance.name))
        .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
    {
        scene.recovered("Some names are not UTF-8, and have lost letters.");
    }
    for what in scene.unapplied.clone() {
        scene.ignored(format!("Not built: {what}."));
    }
    if !scene.slicer_data.is_empty() {
        let except = if scene.printer.is_some() {
            "Apart from its printer, not"
        } else {
            "Not"
        };
        scene.ignored(format!(
            "{except} used by the checks: the slicer's {}.",
            scene.slicer_data.join(", ")
        ));
    }
}
