//! The notes on what a package holds beside its printed meshes.

use crate::base::readable;
use crate::scene::{MeshType, ObjectState, Role, Scene};

/// Adds the notes to the scene.
pub(super) fn describe(scene: &mut Scene) {
    helper_volumes(scene);
    unprinted_objects(scene, ObjectState::Disabled, "marked as not printable");
    unprinted_objects(scene, ObjectState::Parked, "parked off every plate");
    unusual_mesh_types(scene);
    if has_damaged_name(scene) {
        scene.recovered("Some names are not UTF-8, and have lost letters.");
    }
    for what in scene.unapplied.clone() {
        scene.ignored(format!("Not built: {what}."));
    }
    slicer_data(scene);
}

fn slicer_data(scene: &mut Scene) {
    let data = scene.slicer_data.join(", ");
    if scene.printer.is_some() {
        scene.ignored(
            "Unless another printer is chosen, the checks use the project's printer, layers, walls, infill, supports, \
             brim and raft. They do not use its other settings, or those of modifiers.",
        );
    } else if !data.is_empty() {
        scene.ignored(format!("Not used by the checks: the slicer's {data}."));
    }
}

fn helper_volumes(scene: &mut Scene) {
    let mut helpers = Vec::new();
    for role in Role::HELPERS {
        let count = scene
            .instances
            .iter()
            .filter(|instance| instance.role == role)
            .count();
        if count > 0 {
            let effect = if role == Role::Negative {
                " (subtracted from the layers)"
            } else {
                ""
            };
            helpers.push(readable::counted(count, role.name()) + effect);
        }
    }
    if !helpers.is_empty() {
        scene.ignored(format!(
            "Shown, but left out of the totals: {}.",
            helpers.join(", ")
        ));
    }
}

fn unprinted_objects(scene: &mut Scene, state: ObjectState, reason: &str) {
    let count = scene
        .objects
        .iter()
        .filter(|object| object.state == state)
        .count();
    if count == 0 {
        return;
    }
    let objects = readable::counted(count, "object");
    if scene.printed_objects().contains(&false) {
        scene.ignored(format!(
            "Shown, but left out of the totals: {objects} {reason}."
        ));
    } else {
        scene.recovered(format!(
            "Nothing else is to be printed, so the totals count {objects} {reason}."
        ));
    }
}

fn unusual_mesh_types(scene: &mut Scene) {
    for mesh_type in MeshType::ALL {
        let is_used = scene
            .instances
            .iter()
            .any(|instance| scene.geometries[instance.geometry].mesh_type == mesh_type);
        if is_used && mesh_type != MeshType::Model {
            let name = mesh_type.name();
            let open = if mesh_type.may_be_open() {
                ", which may be open"
            } else {
                ""
            };
            scene.recovered(format!(
                "It has objects of type \"{name}\"{open}. They were counted, but some slicers skip them."
            ));
        }
    }
}

/// Returns whether a name has the character that decoding puts in place of bytes that are not UTF-8.
fn has_damaged_name(scene: &Scene) -> bool {
    let objects = scene.objects.iter().map(|object| &object.name);
    let geometries = scene.geometries.iter().map(|geometry| &geometry.name);
    let instances = scene.instances.iter().map(|instance| &instance.name);
    objects
        .chain(geometries)
        .chain(instances)
        .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
}
