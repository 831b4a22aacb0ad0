//! How an edited scene differs from the project that it was read from.

use crate::io::threemf::ResourceKey;
use crate::scene::{Geometry, ObjectState, Scene, SourceProject, StoredGeometry};
use glam::DAffine3;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) struct Changes<'a> {
    pub source: &'a SourceProject,
    pub scene: &'a Scene,
    /// The meshes to write anew, each with the volumes that it now has.
    pub edited_meshes: BTreeMap<ResourceKey, Vec<Volume<'a>>>,
    /// The meshes that are no longer a part of any object.
    pub removed_meshes: BTreeSet<ResourceKey>,
    /// The indices of the objects that were edited, moved or left out.
    pub changed_objects: BTreeSet<usize>,
}

/// A geometry as a run of triangles in its mesh.
pub(super) struct Volume<'a> {
    pub geometry: &'a Geometry,
    /// The triangle that it began at when it was read.
    pub old_start: u32,
    pub triangles: Range<usize>,
}

impl<'a> Changes<'a> {
    /// Finds what the edits changed. Returns `None` if that cannot be written into the project.
    pub fn between(source: &'a SourceProject, scene: &'a Scene) -> Option<Self> {
        let removed = removed_geometries(source, scene)?;
        if !removed.is_empty() && !source.can_remove_parts {
            return None;
        }
        let mut changes = Self {
            source,
            scene,
            edited_meshes: BTreeMap::new(),
            removed_meshes: BTreeSet::new(),
            changed_objects: BTreeSet::new(),
        };
        let mut changed_geometries = removed.clone();
        for mesh in &source.meshes {
            let kept: Vec<&StoredGeometry> = mesh
                .geometries
                .iter()
                .filter(|geometry| !removed.contains(&geometry.index))
                .collect();
            changed_geometries.extend(
                kept.iter()
                    .filter(|geometry| geometry.is_edited_in(scene))
                    .map(|geometry| geometry.index),
            );
            if kept.is_empty() && !mesh.geometries.is_empty() {
                changes.removed_meshes.insert(ResourceKey::of(mesh));
            } else if mesh
                .geometries
                .iter()
                .any(|geometry| changed_geometries.contains(&geometry.index))
            {
                changes
                    .edited_meshes
                    .insert(ResourceKey::of(mesh), volumes(&kept, scene)?);
            }
        }
        for (index, item) in source.items.iter().enumerate() {
            let has_changed_geometry = item
                .geometries
                .iter()
                .any(|geometry| changed_geometries.contains(geometry));
            if has_changed_geometry
                || changes.new_transform(index).is_some()
                || changes.is_left_out(index)
            {
                changes.changed_objects.insert(index);
            }
        }
        Some(changes)
    }

    /// Returns the new transform of an object's build item, if an edit has moved the object.
    pub fn new_transform(&self, object: usize) -> Option<DAffine3> {
        let motion = self.scene.objects.get(object)?.motion;
        (motion != DAffine3::IDENTITY).then(|| motion * self.source.items[object].transform)
    }

    pub fn is_left_out(&self, object: usize) -> bool {
        self.scene
            .objects
            .get(object)
            .is_some_and(|object| object.state == ObjectState::LeftOut)
    }
}

/// Returns the geometries that were placed and no longer are. Returns `None` if the scene's instances differ from the
/// stored ones in any other way, apart from their transforms.
fn removed_geometries(source: &SourceProject, scene: &Scene) -> Option<BTreeSet<usize>> {
    let placed: BTreeSet<usize> = scene
        .instances
        .iter()
        .map(|instance| instance.geometry)
        .collect();
    let mut stored_parts = Vec::new();
    let mut removed = BTreeSet::new();
    for (object, item) in source.items.iter().enumerate() {
        for &geometry in &item.geometries {
            if placed.contains(&geometry) {
                stored_parts.push((object, geometry));
            } else {
                removed.insert(geometry);
            }
        }
    }
    let parts = scene
        .instances
        .iter()
        .map(|instance| (instance.object, instance.geometry));
    parts.eq(stored_parts).then_some(removed)
}

/// Lays geometries end to end as the volumes of one mesh. Returns `None` if one has no triangles left, since slicers
/// refuse a project with an empty volume.
fn volumes<'a>(geometries: &[&StoredGeometry], scene: &'a Scene) -> Option<Vec<Volume<'a>>> {
    let mut volumes = Vec::new();
    let mut start = 0;
    for stored in geometries {
        let geometry = &scene.geometries[stored.index];
        let end = start + geometry.mesh.triangles.len();
        if end == start {
            return None;
        }
        volumes.push(Volume {
            geometry,
            old_start: stored.first_triangle,
            triangles: start..end,
        });
        start = end;
    }
    Some(volumes)
}
