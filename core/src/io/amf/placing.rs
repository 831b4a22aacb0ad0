//! Turns an AMF's objects and constellations into a scene. Each volume becomes a geometry, and each
//! placement of an object becomes an object of the scene.

use super::document::{AmfDocument, AmfInstance, AmfObject, AmfVolume, Constellation};
use crate::base::{Result, Unit, invalid, limits};
use crate::mesh::{NO_COLOR, TriangleId};
use crate::scene::{Geometry, Instance, Material, Object, ObjectState, Scene};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// An object whose geometries are in the scene, one for each volume and in a row.
#[derive(Clone, Copy)]
struct StoredObject<'a> {
    source: &'a AmfObject,
    first_geometry: usize,
}

/// What an id can name.
#[derive(Clone, Copy)]
enum Placeable<'a> {
    Object(StoredObject<'a>),
    Constellation(&'a Constellation),
}

/// Adds the objects and the instances to a scene that has its geometries.
struct Placer<'a> {
    by_id: FxHashMap<&'a str, Placeable<'a>>,
    /// The unit of the file's angles. The standard has degrees, but Slic3r and its descendants
    /// write radians.
    radians_per_unit: f64,
    /// The number of placements so far. It is limited because nesting can multiply them.
    visits: usize,
    scene: Scene,
}

impl AmfDocument {
    pub fn into_scene(self) -> Result<Scene> {
        let mut scene = Scene {
            unit: Some(self.unit.unwrap_or(Unit::Millimetre)),
            ..Scene::default()
        };
        let mut objects = Vec::new();
        for source in &self.objects {
            objects.push(StoredObject {
                source,
                first_geometry: scene.geometries.len(),
            });
            for volume in &source.volumes {
                let mut geometry = geometry_of(source, volume);
                self.add_material(source, volume, &mut geometry, &mut scene);
                scene.geometries.push(geometry);
            }
        }
        let mut placer = Placer::new(&self, &objects, scene);
        placer.place_roots(&objects, &self.constellations)?;

        let mut scene = placer.scene;
        for (key, value) in self.metadata {
            match key.as_str() {
                "slic3rpe_config" => scene.slicer_data.push("print settings".into()),
                "cad" | "producer" => scene.metadata.push(("Application".into(), value)),
                _ => scene.metadata.push((key, value)),
            }
        }
        if self.has_curves {
            scene.unapplied.push("curved triangles".into());
        }
        if self.has_textures {
            scene.ignored("Ignored its textures.");
        }
        Ok(scene)
    }

    /// Gives a volume's geometry a new material of the scene, if it has a material or a colour. The
    /// volume's colour comes first, then the object's, and then the material's.
    fn add_material(
        &self,
        object: &AmfObject,
        volume: &AmfVolume,
        geometry: &mut Geometry,
        scene: &mut Scene,
    ) {
        let material = self
            .materials
            .iter()
            .find(|material| Some(&material.id) == volume.material.as_ref());
        let material_color = material.map_or(NO_COLOR, |material| material.color);
        let colors = [volume.color, object.color, material_color];
        let color = colors.into_iter().find(|&color| color != NO_COLOR);
        if color.is_none() && material.is_none() {
            return;
        }
        let materials = &mut Arc::make_mut(&mut geometry.attributes).materials;
        for triangle in TriangleId::all(volume.triangles.len()) {
            materials.set(triangle, scene.materials.len() as u32);
        }
        scene.materials.push(Material {
            name: material.map_or_else(String::new, |material| material.name.clone()),
            color: color.unwrap_or(NO_COLOR),
            texture: None,
        });
    }
}

/// Returns one volume's triangles as a geometry.
fn geometry_of(object: &AmfObject, volume: &AmfVolume) -> Geometry {
    if object.volumes.len() == 1 {
        return object.geometry.clone();
    }
    let triangles: Vec<_> = volume.triangles.clone().map(TriangleId).collect();
    object.geometry.extract(volume.name.clone(), &triangles)
}

impl<'a> Placer<'a> {
    fn new(document: &'a AmfDocument, objects: &[StoredObject<'a>], scene: Scene) -> Self {
        let mut by_id = FxHashMap::default();
        for group in &document.constellations {
            by_id.insert(group.id.as_str(), Placeable::Constellation(group));
        }
        // Slic3r gives its constellation an id that an object may have too. It means the object, so
        // objects are added last.
        for &object in objects {
            by_id.insert(object.source.id.as_str(), Placeable::Object(object));
        }
        let program = document.metadata.get("cad");
        let is_slic3r = program.is_some_and(|program| program.contains("Slic"));
        Self {
            by_id,
            radians_per_unit: if is_slic3r { 1.0 } else { 1_f64.to_radians() },
            visits: 0,
            scene,
        }
    }

    /// Places each object and each constellation that no constellation places.
    fn place_roots(&mut self, objects: &[StoredObject], groups: &[Constellation]) -> Result<()> {
        let instances = groups.iter().flat_map(|group| &group.instances);
        let placed_ids: FxHashSet<&str> = instances.map(|instance| &*instance.placed_id).collect();
        for &object in objects {
            if !placed_ids.contains(object.source.id.as_str()) {
                self.place_object(object, DAffine3::IDENTITY, ObjectState::Printable)?;
            }
        }
        for group in groups {
            let id = group.id.as_str();
            let id_means_object = matches!(self.by_id[id], Placeable::Object(_));
            if id_means_object || !placed_ids.contains(id) {
                self.place_constellation(group, DAffine3::IDENTITY, 0)?;
            }
        }
        Ok(())
    }

    fn place_object(
        &mut self,
        object: StoredObject,
        transform: DAffine3,
        state: ObjectState,
    ) -> Result<()> {
        for (geometry, volume) in (object.first_geometry..).zip(&object.source.volumes) {
            self.scene.instances.push(Instance {
                filament: 0,
                geometry,
                object: self.scene.objects.len(),
                name: volume.name.clone(),
                role: volume.role,
                transform,
            });
        }
        self.scene.objects.push(Object {
            name: object.source.geometry.name.clone(),
            state,
            ..Object::default()
        });
        limits::INSTANCES.check(self.scene.instances.len())
    }

    /// Places all that a constellation holds. The limit on `depth` also stops one that holds
    /// itself.
    fn place_constellation(
        &mut self,
        group: &Constellation,
        outer: DAffine3,
        depth: usize,
    ) -> Result<()> {
        limits::NESTING.check(depth)?;
        for instance in &group.instances {
            self.visits += 1;
            limits::INSTANCES.check(self.visits)?;
            let id = instance.placed_id.as_str();
            let Some(&placed) = self.by_id.get(id) else {
                return Err(invalid!(
                    "constellation {} places the object {id}, which is not defined",
                    group.id
                ));
            };
            let transform = outer * instance.transform(self.radians_per_unit);
            match placed {
                Placeable::Object(object) => {
                    self.place_object(object, transform, instance.state())?
                }
                Placeable::Constellation(inner) => {
                    self.place_constellation(inner, transform, depth + 1)?
                }
            }
        }
        Ok(())
    }
}

impl AmfInstance {
    fn number(&self, name: &str, default: f64) -> f64 {
        self.numbers.get(name).copied().unwrap_or(default)
    }

    /// Returns the three numbers whose names are `stem` followed by an axis.
    fn vector(&self, stem: &str, default: f64) -> DVec3 {
        DVec3::from(["x", "y", "z"].map(|axis| self.number(&format!("{stem}{axis}"), default)))
    }

    fn state(&self) -> ObjectState {
        if self.number("printable", 1.0) == 0.0 {
            ObjectState::Disabled
        } else {
            ObjectState::Printable
        }
    }

    /// Returns the transform, which scales, then turns about X, Y and Z in that order, then moves.
    fn transform(&self, radians_per_unit: f64) -> DAffine3 {
        let scale = self.vector("scale", self.number("scale", 1.0)) * self.vector("mirror", 1.0);
        let turn = self.vector("r", 0.0) * radians_per_unit;
        DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x),
            self.vector("delta", 0.0),
        )
    }
}
