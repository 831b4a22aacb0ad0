//! What PrusaSlicer 3 keeps in JSON and an edit changes: paint, by triangle number, and which items are printed.

use super::Entries;
use super::changes::{Changes, Volume};
use crate::base::Result;
use crate::io::package::Package;
use crate::io::threemf::ResourceKey;
use crate::io::threemf::mesh::MeshElement;
use crate::io::threemf::part::ObjectElement;
use crate::io::threemf::slicer::PRUSA3_PROJECT;
use crate::mesh::TriangleId;
use crate::scene::{Coat, CoatKey, Scene};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const ANNOTATIONS: &str = "Metadata/Slic3r_facets_annotation.json";

/// PrusaSlicer 3's paint, with an entry for each painted volume. An entry lists the triangles for each kind of paint.
pub(in crate::io::threemf) struct Annotations(Vec<Value>);

impl Annotations {
    pub fn read(package: &Package) -> Result<Self> {
        let list = package.json(ANNOTATIONS)?;
        Ok(Self(if let Value::Array(entries) = list {
            entries
        } else {
            Vec::new()
        }))
    }

    /// Stores the paint with the triangles of the root part's `objects`, so that it follows them through edits.
    pub fn paint(&self, objects: &mut [ObjectElement]) {
        let places: BTreeMap<u32, usize> =
            objects.iter().map(|object| object.id).zip(0..).collect();
        for (number, entry) in self.0.iter().enumerate() {
            let place_of = |id: u32| places.get(&id).copied();
            let Some(volume) = entry["id"]
                .as_u64()
                .and_then(|id| place_of(id.try_into().ok()?))
            else {
                continue;
            };
            // A volume is an object that holds its mesh as its one component, or else the mesh itself.
            let holder = match &objects[volume].components[..] {
                [only] => place_of(only.object),
                _ => Some(volume),
            };
            if let Some(mesh) = holder.and_then(|holder| objects[holder].mesh.as_mut()) {
                add_coats(mesh, number, entry);
            }
        }
    }
}

/// Gives a mesh the paint of one annotation `entry`, whose place in the file's list is `number`.
fn add_coats(mesh: &mut MeshElement, number: usize, entry: &Value) {
    for (list, triangles) in entry.as_object().into_iter().flatten() {
        for painted in triangles.as_array().into_iter().flatten() {
            let triangle = painted["triangle"]
                .as_u64()
                .filter(|&triangle| triangle < mesh.mesh.triangles.len() as u64);
            if let (Some(triangle), Some(code)) = (triangle, painted["dividing"].as_str()) {
                let key = CoatKey::Annotation {
                    entry: number,
                    list: list.clone(),
                };
                mesh.amend_paint(TriangleId(triangle as u32), |paint| {
                    paint.coats.push(Coat {
                        key,
                        code: code.into(),
                    })
                });
            }
        }
    }
}

/// Adds the JSON parts that change to `entries`.
pub(super) fn rewrite(package: &Package, changes: &Changes, entries: &mut Entries) -> Result<()> {
    if let Some(index) = package
        .find(ANNOTATIONS)
        .filter(|_| !changes.edited_meshes.is_empty())
    {
        let mut annotations = package.json(ANNOTATIONS)?;
        if renumber_paint(&mut annotations, changes) {
            entries.insert(index, annotations.to_string().into_bytes());
        }
    }
    let left_out: Vec<usize> = changes
        .changed_objects
        .iter()
        .copied()
        .filter(|&at| changes.is_left_out(at))
        .collect();
    if let Some(index) = package
        .find(PRUSA3_PROJECT)
        .filter(|_| !left_out.is_empty())
    {
        let mut project = package.json(PRUSA3_PROJECT)?;
        for item in left_out {
            mark_unprintable(&mut project, changes.source.items[item].object_id, item);
        }
        entries.insert(index, project.to_string().into_bytes());
    }
    Ok(())
}

/// Lists the painted triangles of the edited meshes anew, by their new numbers. Returns whether any list was replaced.
fn renumber_paint(annotations: &mut Value, changes: &Changes) -> bool {
    let mut lists = PaintLists::new();
    for mesh in &changes.source.meshes {
        if changes.edited_meshes.contains_key(&ResourceKey::of(mesh)) {
            // A list whose triangles have all gone must be emptied too.
            let stored = changes.scene.paints[mesh.paints.clone()]
                .iter()
                .flat_map(|paint| &paint.coats);
            for coat in stored {
                if let CoatKey::Annotation { entry, list } = &coat.key {
                    lists.entry((*entry, list)).or_default();
                }
            }
        }
    }
    for volume in changes.edited_meshes.values().flatten() {
        list_paint(volume, changes.scene, &mut lists);
    }
    let has_any = !lists.is_empty();
    for ((entry, list), triangles) in lists {
        annotations[entry][list] = triangles.into();
    }
    has_any
}

/// Painted triangles, by their entry's number and their list's name.
type PaintLists<'a> = BTreeMap<(usize, &'a str), Vec<Value>>;

fn list_paint<'a>(volume: &Volume, scene: &'a Scene, lists: &mut PaintLists<'a>) {
    let geometry = volume.geometry;
    for triangle in geometry.mesh.triangle_ids() {
        let Some(used) = geometry.attributes.paint.get(triangle) else {
            continue;
        };
        for coat in &scene.paints[used.paint as usize].coats {
            if let CoatKey::Annotation { entry, list } = &coat.key {
                let number = volume.triangles.start + triangle.index();
                let code = coat.code_on(used, geometry.mesh.points(triangle));
                lists
                    .entry((*entry, list))
                    .or_default()
                    .push(json!({ "triangle": number, "dividing": code }));
            }
        }
    }
}

/// Marks a build item as not printable. `item` is its place in the build, which PrusaSlicer 3 calls its `ord`.
fn mark_unprintable(project: &mut Value, object_id: u32, item: usize) {
    let objects = project
        .get_mut("objects")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    for object in objects.filter(|object| object["id"] == object_id) {
        let mut instances = object["instances"].as_array().cloned().unwrap_or_default();
        match instances
            .iter_mut()
            .find(|instance| instance["ord"] == item)
        {
            Some(instance) => instance["printable"] = false.into(),
            None => instances.push(json!({ "ord": item, "printable": false })),
        }
        object["instances"] = instances.into();
    }
}
