//! Objects as slicers keep them together: one mesh each. PrusaSlicer makes a separate object of every
//! component, so an object's parts are runs of its mesh, which a part of the package lists.

use super::write::escape;
use crate::base::Classes;
use crate::mesh::Channel;
use crate::scene::{Geometry, Instance, Scene};
use glam::DAffine3;
use std::ops::Range;
use std::sync::Arc;

pub(super) struct MeshObject {
    pub name: String,
    pub geometry: Geometry,
    /// Empty for an object of one part.
    runs: Vec<VolumeRun>,
}

struct VolumeRun {
    triangles: Range<usize>,
    name: String,
}

impl MeshObject {
    pub fn has_volumes(&self) -> bool {
        !self.runs.is_empty()
    }
}

pub(super) struct BuildItem {
    pub mesh: usize,
    pub name: String,
    pub transform: DAffine3,
}

/// Objects of the same parts share their mesh.
pub(super) fn group(scene: &Scene) -> (Vec<MeshObject>, Vec<BuildItem>) {
    let objects: Vec<&[Instance]> = scene
        .instances
        .chunk_by(|a, b| a.object == b.object)
        .collect();
    let name = |parts: &[Instance]| match parts {
        [only] => scene.instance_name(only),
        _ => scene.objects[parts[0].object].name.clone(),
    };
    let classes = Classes::by_key(objects.iter().map(|parts| {
        let key = |part: &Instance| {
            (
                part.geometry,
                if parts.len() > 1 {
                    part.name.clone()
                } else {
                    String::new()
                },
            )
        };
        parts.iter().map(key).collect::<Vec<_>>()
    }));
    let mut meshes: Vec<_> = classes
        .firsts
        .iter()
        .map(|&first| mesh_object(scene, objects[first], name(objects[first])))
        .collect();
    let items: Vec<_> = (objects.iter().zip(classes.of_item))
        .map(|(parts, mesh)| BuildItem {
            mesh,
            name: name(parts),
            transform: parts[0].transform,
        })
        .collect();
    // A plain mesh's name would be read as a part of every other name that it is placed under.
    for item in &items {
        let mesh = &mut meshes[item.mesh];
        if mesh.name != item.name && mesh.runs.is_empty() {
            mesh.name.clear();
        }
    }
    (meshes, items)
}

fn mesh_object(scene: &Scene, parts: &[Instance], name: String) -> MeshObject {
    if let [only] = parts {
        return MeshObject {
            name,
            geometry: scene.geometries[only.geometry].clone(),
            runs: Vec::new(),
        };
    }
    let mut runs: Vec<VolumeRun> = Vec::new();
    for part in parts {
        let (geometry, start) = (
            &scene.geometries[part.geometry],
            runs.last().map_or(0, |run| run.triangles.end),
        );
        let name = if part.name.is_empty() {
            &geometry.name
        } else {
            &part.name
        };
        runs.push(VolumeRun {
            triangles: start..start + geometry.mesh.triangles.len(),
            name: name.clone(),
        });
    }
    let mut geometry = Geometry::merged(parts.iter().map(|part| {
        (
            &scene.geometries[part.geometry],
            DAffine3::IDENTITY,
            String::new(),
        )
    }));
    // The runs say what the sets would.
    let attributes = Arc::make_mut(&mut geometry.attributes);
    attributes.set_names.clear();
    attributes.sets = Channel::default();
    MeshObject {
        name,
        geometry,
        runs,
    }
}

/// The XML that lists each object's runs, if any has some. Their ids count up from `first_id`.
pub(super) fn volumes(meshes: &[MeshObject], first_id: usize) -> Option<String> {
    if meshes.iter().all(|mesh| mesh.runs.is_empty()) {
        return None;
    }
    let setting = |of: &str, key: &str, value: &str| {
        format!(
            "<metadata type=\"{of}\" key=\"{key}\" value=\"{}\"/>",
            escape(value)
        )
    };
    let volume = |run: &VolumeRun| {
        let (first, last) = (run.triangles.start, run.triangles.end - 1);
        let (name, role) = (
            setting("volume", "name", &run.name),
            setting("volume", "volume_type", "ModelPart"),
        );
        format!("<volume firstid=\"{first}\" lastid=\"{last}\">{name}{role}</volume>\n")
    };
    let object = |(id, mesh): (usize, &MeshObject)| {
        let (name, volumes) = (
            setting("object", "name", &mesh.name),
            mesh.runs.iter().map(volume).collect::<String>(),
        );
        format!("<object id=\"{id}\">{name}\n{volumes}</object>\n")
    };
    let objects: String = (first_id..)
        .zip(meshes)
        .filter(|(_, mesh)| !mesh.runs.is_empty())
        .map(object)
        .collect();
    Some(format!("<config>\n{objects}</config>\n"))
}
