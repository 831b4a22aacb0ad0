//! Leaving parts out of a scene.

use super::clean_up::without_orphans;
use crate::base::{Error, Result};
use crate::mesh::{TriangleCopy, TriangleId};
use crate::model::PartId;
use crate::scene::{Geometry, Instance, ObjectState, Role, Scene};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Returns the scene without `parts`, or fails if nothing would be left to print. An object that loses all of its parts
/// stays in the scene, marked as left out, so that a slicer's project keeps its numbering.
pub(super) fn apply(scene: Arc<Scene>, parts: &BTreeSet<PartId>) -> Result<Scene> {
    let mut scene = Arc::unwrap_or_clone(scene.with_default_weld());
    let was_printed = scene.printed_objects();
    let mut printed_before = 0;
    let mut instances = Vec::new();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let mut kept: Vec<Instance> = Vec::new();
        for instance in object {
            let is_printed = instance.role == Role::Printed;
            if !(is_printed && parts.contains(&PartId::Printed(printed_before))) {
                kept.push(instance.clone());
            }
            printed_before += usize::from(is_printed);
        }
        if kept.len() == object.len() || kept.iter().any(|instance| instance.role == Role::Printed)
        {
            instances.extend(kept);
        } else {
            scene.objects[object[0].object].state = ObjectState::LeftOut;
            instances.extend_from_slice(object);
        }
    }
    scene.replace_instances(instances);
    if let [only] = &scene.instances[..] {
        scene.geometries[only.geometry] = without_sets(&scene.geometries[only.geometry], parts);
    }
    let is_left = |instance: &Instance| {
        instance.role == Role::Printed
            && was_printed[instance.object]
            && scene.objects[instance.object].state != ObjectState::LeftOut
            && scene.geometries[instance.geometry].mesh.has_surface()
    };
    if !scene.instances.iter().any(is_left) {
        return Err(Error::Refused(
            "every part that would be printed is left out".into(),
        ));
    }
    Ok(scene)
}

/// Drops the instances whose geometry an edit has emptied. Fails with `reason` if that is all of an object.
pub(super) fn drop_emptied(
    scene: &mut Scene,
    emptied: &BTreeSet<usize>,
    reason: &str,
) -> Result<()> {
    let mut kept = Vec::new();
    let mut roll = scene.roll.iter_mut().filter(|entry| !entry.is_removed);
    for (index, instance) in scene.instances.iter().enumerate() {
        if instance.role == Role::Printed
            && let Some(entry) = roll.next()
        {
            entry.is_removed = emptied.contains(&index);
        }
        if !emptied.contains(&index) {
            kept.push(instance.clone());
        }
    }
    let printed = kept
        .iter()
        .filter(|instance| instance.role == Role::Printed);
    let still_there: BTreeSet<usize> = printed.map(|instance| instance.object).collect();
    if emptied
        .iter()
        .any(|&index| !still_there.contains(&scene.instances[index].object))
    {
        return Err(Error::Refused(reason.into()));
    }
    scene.replace_instances(kept);
    Ok(())
}

/// Returns the geometry without the sets among `parts`. Triangles that are in no set count as one more set, after the
/// named ones.
fn without_sets(geometry: &Geometry, parts: &BTreeSet<PartId>) -> Geometry {
    let attributes = &geometry.attributes;
    let set_of = |triangle: TriangleId| {
        attributes
            .sets
            .get(triangle)
            .map_or(attributes.set_names.len(), |set| set as usize)
    };
    let kept = geometry
        .mesh
        .triangles_where(|triangle| !parts.contains(&PartId::Set(set_of(triangle))));
    if kept.len() == geometry.mesh.triangles.len() {
        return geometry.clone();
    }
    without_orphans(
        geometry.with_triangles(
            &kept
                .into_iter()
                .map(TriangleCopy::plain)
                .collect::<Vec<_>>(),
        ),
    )
}
