//! A model as a scene in mm, for formats that keep objects or instances. An object stays one object.

use crate::base::{Classes, Unit};
use crate::geometry::uniform_scale;
use crate::mesh::{TriangleCopy, is_collapsed};
use crate::model::Model;
use crate::scene::{Geometry, Instance, Object, Options, Scene};
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;

/// Axes that are this far from square make a shear: the cosine between them.
const SHEAR: f64 = 1e-6;

/// A scene under construction. Parts that come out alike share a geometry.
struct SceneBuilder<'a> {
    model: &'a Model,
    scene: Scene,
    geometries: FxHashMap<(usize, [u64; 12]), usize>,
}

impl<'a> SceneBuilder<'a> {
    fn new(model: &'a Model) -> Self {
        let source = &model.scene;
        let scene = Scene {
            unit: Some(Unit::Millimetre),
            materials: source.materials.clone(),
            textures: source.textures.clone(),
            metadata: source.metadata.clone(),
            thumbnail: source.thumbnail.clone(),
            ..Scene::default()
        };
        Self {
            model,
            scene,
            geometries: FxHashMap::default(),
        }
    }

    /// The printed placements with a surface, object by object.
    fn objects(&self) -> Vec<Vec<usize>> {
        let mut objects = self.model.grouped_by(|index| self.model.object_of(index));
        for parts in &mut objects {
            parts.retain(|&index| self.model.geometry(index).mesh.has_surface());
        }
        objects.retain(|parts| !parts.is_empty());
        objects
    }

    fn begin_object(&mut self, first_part: usize) {
        let name = self.model.scene.objects[self.model.object_of(first_part)]
            .name
            .clone();
        self.scene.objects.push(Object {
            name,
            ..Object::default()
        });
    }

    /// Adds a placement to the last object, with `baked` applied to its vertices and `transform` after that.
    fn add(
        &mut self,
        index: usize,
        baked: DAffine3,
        transform: DAffine3,
        prepare: fn(Geometry) -> Geometry,
    ) {
        let instance = &self.model.scene.instances[index];
        let geometries = &mut self.scene.geometries;
        let geometry = *self
            .geometries
            .entry((instance.geometry, baked.to_cols_array().map(f64::to_bits)))
            .or_insert_with(|| {
                geometries.push(prepare(self.model.geometry(index).transformed(baked)));
                geometries.len() - 1
            });
        self.scene.instances.push(Instance {
            geometry,
            object: self.scene.objects.len() - 1,
            transform,
            ..instance.clone()
        });
    }
}

/// For [`Writer::Instances`].
pub(super) fn as_instances(model: &Model) -> Scene {
    let mut arrangement = SceneBuilder::new(model);
    for parts in arrangement.objects() {
        arrangement.begin_object(parts[0]);
        for index in parts {
            let placed = model.placements[index].transform;
            if is_decomposable(placed.matrix3) {
                arrangement.add(index, DAffine3::IDENTITY, placed, grouped_by_look);
            } else {
                let shift = DAffine3::from_translation(placed.translation);
                arrangement.add(
                    index,
                    DAffine3::from_mat3(placed.matrix3),
                    shift,
                    grouped_by_look,
                );
            }
        }
    }
    arrangement.scene
}

/// Into a scale and a rotation, as glTF requires.
fn is_decomposable(linear: DMat3) -> bool {
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::normalize);
    [x.dot(y), y.dot(z), z.dot(x)]
        .iter()
        .all(|cosine| cosine.abs() <= SHEAR)
}

/// For [`Writer::Objects`].
pub(super) fn as_objects(model: &Model) -> Scene {
    let mut arrangement = SceneBuilder::new(model);
    // A slicer shows a scale in a transform as a resized part, so the unit goes into the vertices.
    let world_from_file = model.options.world_from_file(&model.scene);
    let objects = arrangement.objects();
    let geometries_of = |parts: &Vec<usize>| -> Vec<usize> {
        parts
            .iter()
            .map(|&part| model.scene.instances[part].geometry)
            .collect()
    };
    let classes = Classes::by_key(objects.iter().map(geometries_of));
    let mut copies = vec![0; classes.firsts.len()];
    for &class in &classes.of_item {
        copies[class] += 1;
    }
    for (parts, class) in objects.into_iter().zip(classes.of_item) {
        arrangement.begin_object(parts[0]);
        // No reader can get a pose wrong that is in the vertices. Only copies need a transform, to share their mesh.
        let frame = if copies[class] > 1 {
            common_frame(model, &parts)
        } else {
            DAffine3::IDENTITY
        };
        let transform = if frame == DAffine3::IDENTITY {
            frame
        } else {
            world_from_file * frame * world_from_file.inverse()
        };
        for index in parts {
            let baked = world_from_file * model.scene.instances[index].relative_to(frame);
            arrangement.add(index, baked, transform, without_collapsed);
        }
    }
    arrangement.scene
}

/// A slicer's project as it is to be written: in its own unit and axes, even where the user has overridden those.
pub(super) fn as_project(model: &Model) -> Scene {
    let mut scene = Scene::clone(&model.scene);
    let (as_shown, as_stored) = (
        model.options.world_from_file(&scene),
        Options::default().world_from_file(&scene),
    );
    if as_shown != as_stored {
        let mut motions = vec![as_stored.inverse() * as_shown; scene.objects.len()];
        for (instance, placement) in scene.instances.iter().zip(&model.placements) {
            let onto_bed = DAffine3::from_translation(DVec3::NEG_Z * placement.bed_mm);
            motions[instance.object] = as_stored.inverse() * onto_bed * as_shown;
        }
        scene.move_objects(&motions);
    }
    let meshes = model
        .scene
        .project
        .iter()
        .flat_map(|project| &project.meshes);
    for stored in meshes
        .flat_map(|mesh| &mesh.geometries)
        .filter(|stored| stored.is_edited_in(&model.scene))
    {
        scene.geometries[stored.index] =
            without_collapsed(std::mem::take(&mut scene.geometries[stored.index]));
    }
    scene
}

/// The space that an object's mesh is written in: its first part's, unless that would distort the others.
fn common_frame(model: &Model, members: &[usize]) -> DAffine3 {
    let transform_of = |index: usize| model.scene.instances[index].transform;
    let first = transform_of(members[0]);
    let keeps_shape = |&index: &usize| {
        let is_alike = transform_of(index).matrix3 == first.matrix3;
        first.inverse().is_finite() && (is_alike || uniform_scale(first.matrix3).is_some())
    };
    if members[1..].iter().all(keeps_shape) {
        first
    } else {
        DAffine3::IDENTITY
    }
}

fn without_collapsed(geometry: Geometry) -> Geometry {
    let kept = geometry
        .mesh
        .triangles_where(|id| !is_collapsed(geometry.mesh.triangles[id as usize]));
    if kept.len() == geometry.mesh.triangles.len() {
        return geometry;
    }
    geometry.with_triangles(
        &kept
            .into_iter()
            .map(TriangleCopy::plain)
            .collect::<Vec<_>>(),
    )
}

fn grouped_by_look(geometry: Geometry) -> Geometry {
    let look = |triangle: u32| geometry.attributes.look(triangle);
    if geometry.mesh.triangle_ids().is_sorted_by_key(look) {
        return geometry;
    }
    let mut copies: Vec<_> = geometry
        .mesh
        .triangle_ids()
        .map(TriangleCopy::plain)
        .collect();
    copies.sort_by_key(|copy| look(copy.triangle));
    geometry.with_triangles(&copies)
}
