//! A model as a scene in mm, for formats that keep objects or instances. An object stays one object.

use crate::base::{Classes, Progress, Result, Unit};
use crate::edit::settle_on_plates;
use crate::geometry::uniform_scale;
use crate::mesh::{TriangleCopy, is_collapsed};
use crate::model::Model;
use crate::scene::{Geometry, Instance, Object, Options, Scene};
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;

/// Two axes make a shear if the cosine of their angle is above this, which is more than a file's rounding gives.
const SHEAR_COSINE: f64 = 1e-6;

/// A scene under construction. Parts that come out alike share a geometry.
struct SceneBuilder<'a> {
    model: &'a Model,
    scene: Scene,
    /// The index of the new geometry, by the old one's index and the bits of the transform that is baked into it.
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

    /// Returns the printed placements with a surface, object by object.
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

    /// Adds a placement to the last object, with `baked` applied to its vertices and `transform` after that. `prepare`
    /// makes each new geometry fit for the format.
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

/// Arranges the model for [`Writer::Instances`](crate::io::Writer::Instances).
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

/// Returns whether a linear map is a scale followed by a rotation, as glTF requires.
pub(super) fn is_decomposable(linear: DMat3) -> bool {
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::normalize);
    [x.dot(y), y.dot(z), z.dot(x)]
        .iter()
        .all(|cosine| cosine.abs() <= SHEAR_COSINE)
}

/// Arranges the model for [`Writer::Objects`](crate::io::Writer::Objects).
pub(super) fn as_objects(model: &Model) -> Scene {
    let mut arrangement = SceneBuilder::new(model);
    // A slicer shows a scale in a transform as a resized part, so the unit goes into the vertices.
    let world_from_file = model.options.world_from_file(&model.scene);
    let objects = arrangement.objects();
    for (parts, has_copies) in objects.iter().zip(have_copies(model, &objects)) {
        arrangement.begin_object(parts[0]);
        // The pose goes into the vertices, where no reader can get it wrong. Only copies keep a transform, so that they
        // can share their mesh.
        let frame =
            shared_frame(model, parts).filter(|&frame| has_copies && frame != DAffine3::IDENTITY);
        let transform = frame.map_or(DAffine3::IDENTITY, |frame| {
            world_from_file * frame * world_from_file.inverse()
        });
        for &index in parts {
            let in_frame = model.scene.instances[index].relative_to(frame.unwrap_or_default());
            arrangement.add(
                index,
                world_from_file * in_frame,
                transform,
                without_collapsed,
            );
        }
    }
    arrangement.scene
}

/// Returns for each object whether another one is made of the same geometries.
fn have_copies(model: &Model, objects: &[Vec<usize>]) -> Vec<bool> {
    let geometry_of = |&part: &usize| model.scene.instances[part].geometry;
    let classes = Classes::by_key(
        objects
            .iter()
            .map(|parts| parts.iter().map(geometry_of).collect::<Vec<_>>()),
    );
    let mut counts = vec![0; classes.firsts.len()];
    for &class in &classes.of_item {
        counts[class] += 1;
    }
    classes
        .of_item
        .iter()
        .map(|&class| counts[class] > 1)
        .collect()
}

/// Returns the transform of an object's first part, if the whole object can be written in that part's space. It cannot
/// if the transform would distort the other parts, has no inverse, or has a shear, which PrusaSlicer drops.
fn shared_frame(model: &Model, parts: &[usize]) -> Option<DAffine3> {
    let transform_of = |part: usize| model.scene.instances[part].transform;
    let first = transform_of(parts[0]);
    let are_alike = parts
        .iter()
        .all(|&part| transform_of(part).matrix3 == first.matrix3);
    let keeps_shapes = are_alike || uniform_scale(first.matrix3).is_some();
    (keeps_shapes && is_decomposable(first.matrix3) && first.inverse().is_finite()).then_some(first)
}

/// Returns a slicer's project as it is to be written. A project keeps its own unit and axes, so where the user has
/// overridden those, the objects are scaled or turned to look as they were shown.
pub(super) fn as_project(model: &Model, progress: &Progress) -> Result<Scene> {
    let mut scene = Scene::clone(&model.scene);
    let as_shown = model.options.world_from_file(&scene);
    let as_stored = Options::default().world_from_file(&scene);
    if as_shown != as_stored {
        scene.move_objects(&vec![as_stored.inverse() * as_shown; scene.objects.len()]);
        scene = settle_on_plates(scene, Options::default(), progress)?;
    }
    let meshes = model
        .scene
        .project
        .iter()
        .flat_map(|project| &project.meshes);
    for stored in meshes.flat_map(|mesh| &mesh.geometries) {
        if stored.is_edited_in(&model.scene) {
            let geometry = &mut scene.geometries[stored.index];
            *geometry = without_collapsed(std::mem::take(geometry));
        }
    }
    Ok(scene)
}

/// Drops the triangles that repeat a vertex, which the 3MF specification forbids.
fn without_collapsed(geometry: Geometry) -> Geometry {
    let kept = geometry
        .mesh
        .triangles_where(|id| !is_collapsed(geometry.mesh.triangles[id]));
    if kept.len() == geometry.mesh.triangles.len() {
        return geometry;
    }
    let copies: Vec<_> = kept.into_iter().map(TriangleCopy::plain).collect();
    geometry.with_triangles(&copies)
}

/// Sorts the triangles so that those that look alike are together, since glTF stores each look as one primitive.
fn grouped_by_look(geometry: Geometry) -> Geometry {
    let look = |triangle| geometry.attributes.look(triangle);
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
