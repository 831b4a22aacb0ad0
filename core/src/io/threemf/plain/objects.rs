//! Lays a scene out as one mesh for each object, so that slicers keep the object together. PrusaSlicer would make a
//! separate object of every component. So an object's parts are runs of its mesh's triangles, called volumes, which a
//! settings file in the package lists.

use crate::base::Classes;
use crate::io::threemf::markup::escape;
use crate::mesh::Channel;
use crate::scene::{Geometry, Instance, Scene};
use glam::DAffine3;
use std::ops::Range;
use std::sync::Arc;

/// The meshes and build items that a scene is written as. Objects of the same parts share their mesh.
pub(super) struct Layout {
    pub meshes: Vec<MeshObject>,
    pub items: Vec<BuildItem>,
}

pub(super) struct MeshObject {
    pub id: usize,
    pub name: String,
    pub geometry: Geometry,
    /// The object's parts. It is empty if there is only one.
    volumes: Vec<Volume>,
}

struct Volume {
    triangles: Range<usize>,
    name: String,
}

pub(super) struct BuildItem {
    /// An index into the layout's meshes.
    pub mesh: usize,
    /// The id for an object of its own, should it need one for its name.
    pub holder_id: usize,
    pub name: String,
    pub transform: DAffine3,
}

impl Layout {
    /// Lays out a scene in which all the parts of an object share one transform. The ids count up from `first_id`.
    pub fn of(scene: &Scene, first_id: usize) -> Self {
        let objects: Vec<&[Instance]> = scene
            .instances
            .chunk_by(|a, b| a.object == b.object)
            .collect();
        let classes = Classes::by_key(objects.iter().map(|parts| mesh_key(parts)));
        let mut meshes: Vec<MeshObject> = (first_id..)
            .zip(&classes.firsts)
            .map(|(id, &first)| MeshObject::of(scene, objects[first], id))
            .collect();
        let mut items = Vec::new();
        for (parts, index) in objects.into_iter().zip(classes.of_item) {
            let name = object_name(scene, parts);
            // A mesh of one part that is placed under several names gets no name itself. Reading would otherwise join
            // the two, as in "copy / mesh".
            let mesh = &mut meshes[index];
            if mesh.name != name && mesh.volumes.is_empty() {
                mesh.name.clear();
            }
            let holder_id = first_id + meshes.len() + items.len();
            items.push(BuildItem {
                mesh: index,
                holder_id,
                name,
                transform: parts[0].transform,
            });
        }
        Self { meshes, items }
    }

    pub fn has_volumes(&self) -> bool {
        self.meshes.iter().any(|mesh| !mesh.volumes.is_empty())
    }

    /// Returns PrusaSlicer's list of each object's volumes, if any has several.
    pub fn volumes_xml(&self) -> Option<String> {
        if !self.has_volumes() {
            return None;
        }
        let mut xml = String::from("<config>\n");
        for mesh in self.meshes.iter().filter(|mesh| !mesh.volumes.is_empty()) {
            xml += &format!(
                "<object id=\"{}\">{}\n",
                mesh.id,
                setting("object", "name", &mesh.name)
            );
            for Volume { triangles, name } in &mesh.volumes {
                xml += &format!(
                    "<volume firstid=\"{}\" lastid=\"{}\">",
                    triangles.start,
                    triangles.end - 1
                );
                xml += &setting("volume", "name", name);
                xml += &setting("volume", "volume_type", "ModelPart");
                xml += "</volume>\n";
            }
            xml += "</object>\n";
        }
        Some(xml + "</config>\n")
    }
}

impl MeshObject {
    fn of(scene: &Scene, parts: &[Instance], id: usize) -> Self {
        let geometry_of = |part: &Instance| &scene.geometries[part.geometry];
        let name = object_name(scene, parts);
        if let [only] = parts {
            return Self {
                id,
                name,
                geometry: geometry_of(only).clone(),
                volumes: Vec::new(),
            };
        }
        let mut volumes = Vec::new();
        let mut start = 0;
        for part in parts {
            let geometry = geometry_of(part);
            let end = start + geometry.mesh.triangles.len();
            let name = if part.name.is_empty() {
                &geometry.name
            } else {
                &part.name
            };
            volumes.push(Volume {
                triangles: start..end,
                name: name.clone(),
            });
            start = end;
        }
        let mut geometry = Geometry::merged(
            parts
                .iter()
                .map(|part| (geometry_of(part), DAffine3::IDENTITY, String::new())),
        );
        // Merging made a set of each part, but the volumes already name the parts.
        let attributes = Arc::make_mut(&mut geometry.attributes);
        attributes.set_names.clear();
        attributes.sets = Channel::default();
        Self {
            id,
            name,
            geometry,
            volumes,
        }
    }
}

/// Returns what must be equal for two objects to share a mesh. The names of several parts are stored with it.
fn mesh_key(parts: &[Instance]) -> Vec<(usize, &str)> {
    match parts {
        [only] => vec![(only.geometry, "")],
        _ => parts
            .iter()
            .map(|part| (part.geometry, part.name.as_str()))
            .collect(),
    }
}

fn object_name(scene: &Scene, parts: &[Instance]) -> String {
    match parts {
        [only] => scene.instance_name(only),
        _ => scene.objects[parts[0].object].name.clone(),
    }
}

fn setting(owner: &str, key: &str, value: &str) -> String {
    format!(
        "<metadata type=\"{owner}\" key=\"{key}\" value=\"{}\"/>",
        escape(value)
    )
}
