//! From an AMF's objects and constellations to a scene.

use super::document::{AmfDocument, AmfObject, Constellation};
use crate::base::{Result, Unit, invalid, limits};
use crate::mesh::NO_COLOR;
use crate::scene::{Instance, Material, Object, ObjectState, Scene};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

enum Placeable<'a> {
    /// With the first of its geometries, of which each volume has one.
    Object(&'a AmfObject, usize),
    Constellation(&'a Constellation),
}

struct Placer<'a> {
    by_id: FxHashMap<&'a str, Placeable<'a>>,
    /// The standard has degrees. Slic3r and its descendants write radians.
    radians_per_unit: f64,
    visits: usize,
    scene: Scene,
}

impl AmfDocument {
    pub fn into_scene(self) -> Result<Scene> {
        let mut scene = Scene {
            unit: Some(self.unit.unwrap_or(Unit::Millimetre)),
            ..Scene::default()
        };
        let objects: Vec<_> = self
            .objects
            .iter()
            .map(|object| (object, self.add_geometries(object, &mut scene)))
            .collect();
        let objects_by_id = objects
            .iter()
            .map(|&(object, first)| (object.id.as_str(), Placeable::Object(object, first)));
        let groups_by_id = self
            .constellations
            .iter()
            .map(|group| (group.id.as_str(), Placeable::Constellation(group)));
        let is_slic3r = self
            .metadata
            .get("cad")
            .is_some_and(|program| program.contains("Slic"));
        let mut placer = Placer {
            // Slic3r gives its constellation an id that an object may have too, and means the object.
            by_id: groups_by_id.chain(objects_by_id).collect(),
            radians_per_unit: if is_slic3r { 1.0 } else { 1_f64.to_radians() },
            visits: 0,
            scene,
        };
        let named: FxHashSet<&str> = self
            .constellations
            .iter()
            .flat_map(|group| &group.instances)
            .map(|(id, _)| id.as_str())
            .collect();
        for &(object, first) in objects
            .iter()
            .filter(|(object, _)| !named.contains(object.id.as_str()))
        {
            placer.object(object, first, DAffine3::IDENTITY, ObjectState::Printable)?;
        }
        for group in &self.constellations {
            if !(named.contains(group.id.as_str())
                && matches!(placer.by_id[group.id.as_str()], Placeable::Constellation(_)))
            {
                placer.constellation(group, DAffine3::IDENTITY, 0)?;
            }
        }

        let mut scene = placer.scene;
        for (key, value) in &self.metadata {
            match key.as_str() {
                "slic3rpe_config" => scene.slicer_data.push("print settings".into()),
                "cad" | "producer" => scene.metadata.push(("Application".into(), value.clone())),
                _ => scene.metadata.push((key.clone(), value.clone())),
            }
        }
        scene
            .unapplied
            .extend(self.has_curves.then(|| "curved triangles".into()));
        if self.has_textures {
            scene.ignored("Ignored its textures.");
        }
        Ok(scene)
    }

    /// Returns the index of the first.
    fn add_geometries(&self, object: &AmfObject, scene: &mut Scene) -> usize {
        let first = scene.geometries.len();
        for volume in &object.volumes {
            let mut geometry = match object.volumes.len() {
                1 => object.geometry.clone(),
                _ => object.geometry.extract(
                    volume.name.clone(),
                    &volume.triangles.clone().collect::<Vec<_>>(),
                ),
            };
            let material = self
                .materials
                .iter()
                .find(|material| Some(&material.id) == volume.material.as_ref());
            let colors = [volume.color, object.color]
                .into_iter()
                .chain(material.map(|material| material.color));
            let color = colors.into_iter().find(|&color| color != NO_COLOR);
            if color.is_some() || material.is_some() {
                let name = material
                    .map(|material| material.name.clone())
                    .unwrap_or_default();
                let materials = &mut Arc::make_mut(&mut geometry.attributes).materials;
                (0..volume.triangles.len())
                    .for_each(|triangle| materials.set(triangle, scene.materials.len() as u32));
                scene.materials.push(Material {
                    name,
                    color: color.unwrap_or(NO_COLOR),
                    texture: None,
                });
            }
            scene.geometries.push(geometry);
        }
        first
    }
}

impl Placer<'_> {
    fn object(
        &mut self,
        object: &AmfObject,
        first_geometry: usize,
        transform: DAffine3,
        state: ObjectState,
    ) -> Result<()> {
        for (geometry, volume) in (first_geometry..).zip(&object.volumes) {
            let (object, name) = (self.scene.objects.len(), volume.name.clone());
            self.scene.instances.push(Instance {
                filament: 0,
                geometry,
                object,
                name,
                role: volume.role,
                transform,
            });
        }
        self.scene.objects.push(Object {
            name: object.geometry.name.clone(),
            state,
            ..Object::default()
        });
        limits::INSTANCES.check(self.scene.instances.len())
    }

    fn constellation(
        &mut self,
        group: &Constellation,
        outer: DAffine3,
        depth: usize,
    ) -> Result<()> {
        limits::NESTING.check(depth)?;
        for (id, numbers) in &group.instances {
            self.visits += 1;
            limits::INSTANCES.check(self.visits)?;
            let transform = outer * self.transform(numbers);
            let state = if numbers.get("printable") == Some(&0.0) {
                ObjectState::Disabled
            } else {
                ObjectState::Printable
            };
            match self.by_id.get(id.as_str()) {
                Some(&Placeable::Object(object, first)) => {
                    self.object(object, first, transform, state)?
                }
                Some(&Placeable::Constellation(inner)) => {
                    self.constellation(inner, transform, depth + 1)?
                }
                None => {
                    return Err(invalid!(
                        "constellation {} places the object {id}, which is not defined",
                        group.id
                    ));
                }
            }
        }
        Ok(())
    }

    /// Turns go about X, then Y, then Z.
    fn transform(&self, numbers: &BTreeMap<String, f64>) -> DAffine3 {
        let vector = |stem: &str, default: f64| {
            DVec3::from(["x", "y", "z"].map(|axis| {
                numbers
                    .get(&format!("{stem}{axis}"))
                    .copied()
                    .unwrap_or(default)
            }))
        };
        let scale =
            vector("scale", numbers.get("scale").copied().unwrap_or(1.0)) * vector("mirror", 1.0);
        let turn = vector("r", 0.0) * self.radians_per_unit;
        DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x),
            vector("delta", 0.0),
        )
    }
}
