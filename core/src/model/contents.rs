//! The model itself: how it is made from a scene, and what it holds.

use super::Placement;
use crate::base::{Classes, cached};
use crate::geometry::Bounds;
use crate::scene::{Geometry, Options, Role, Scene, stretch_key};
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

/// A scene made ready for checks and drawing. It never changes, and what is derived from it is
/// cached.
pub struct Model {
    /// The scene after the default weld. Exports write this.
    pub(crate) scene: Arc<Scene>,
    pub(crate) options: Options,
    pub(crate) shapes: Vec<Arc<Shape>>,
    /// One placement for each of the scene's instances, in the same order.
    pub(crate) placements: Vec<Placement>,
    pub(crate) bounds: Bounds,
    placement_bvh: OnceLock<Bvh>,
    /// A flag that is set once [`Self::build_bvhs`] has finished.
    bvhs_built: OnceLock<()>,
}

impl Model {
    /// Applies the format's default weld, unless an edit has welded the scene, and closes the seams that no slicer
    /// sees.
    pub fn new(scene: Arc<Scene>, options: Options) -> Self {
        Self::with_shapes(scene, options, Shape::sealed)
    }

    /// Makes a model with every seam left open, to count what a weld closes.
    pub(crate) fn unsealed(scene: Arc<Scene>, options: Options) -> Self {
        Self::with_shapes(scene, options, Shape::new)
    }

    fn with_shapes(scene: Arc<Scene>, options: Options, shape_of: fn(&Geometry) -> Shape) -> Self {
        debug_assert_eq!(scene.validate(), Ok(()));
        let scene = scene.with_default_weld();
        let geometries = Classes::by_key(scene.instances.iter().map(|instance| instance.geometry));
        let shapes: Vec<_> = geometries
            .firsts
            .par_iter()
            .map(|&first| {
                let shape = shape_of(&scene.geometries[scene.instances[first].geometry]);
                // The box is cached now, before several placements ask for it at once.
                shape.bounds();
                Arc::new(shape)
            })
            .collect();
        log::debug!(
            "made a model of {} shapes in {} placements",
            shapes.len(),
            scene.instances.len()
        );
        Self::placed(scene, options, shapes, &geometries.of_item)
    }

    /// Makes a model of a scene that differs from this one's only in its instances' transforms. The
    /// two models share their shapes.
    pub(crate) fn rearranged(&self, scene: Scene) -> Self {
        debug_assert_eq!(scene.validate(), Ok(()));
        let shape_of: Vec<usize> = self
            .placements
            .iter()
            .map(|placement| placement.shape)
            .collect();
        Self::placed(scene.into(), self.options, self.shapes.clone(), &shape_of)
    }

    /// Makes a model of only the object that a placement is in. The object keeps its number, and shares its shapes.
    pub(crate) fn only_object_of(&self, placement: usize) -> Self {
        let object = self.object_of(placement);
        let members: Vec<usize> = (0..self.placements.len())
            .filter(|&index| self.object_of(index) == object)
            .collect();
        let instance_of = |&index: &usize| self.scene.instances[index].clone();
        let mut scene = Scene::clone(&self.scene);
        scene.replace_instances(members.iter().map(instance_of).collect());
        let used = Classes::by_key(members.iter().map(|&index| self.placements[index].shape));
        let shape_of = |&first: &usize| self.shape(members[first]).clone();
        let shapes = used.firsts.iter().map(shape_of).collect();
        Self::placed(scene.into(), self.options, shapes, &used.of_item)
    }

    fn placed(
        scene: Arc<Scene>,
        options: Options,
        shapes: Vec<Arc<Shape>>,
        shape_of: &[usize],
    ) -> Self {
        let mut placements = place(&scene, options, &shapes, shape_of);
        // A project's bed is of no use once the user has chosen another up axis.
        let (_, up) = options.for_scene(&scene);
        let keeps_project_bed = scene.has_bed_at_zero && up == scene.up;
        if !keeps_project_bed {
            put_beds_at_lowest_points(&scene, &mut placements);
        }
        let counted = placements.iter().filter(|placement| placement.counted);
        Self {
            bounds: counted.map(|placement| placement.bounds).collect(),
            scene,
            options,
            shapes,
            placements,
            placement_bvh: OnceLock::new(),
            bvhs_built: OnceLock::new(),
        }
    }

    /// Returns the scene that it was made from, after the default weld.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Returns the options that the scene's numbers were read with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// Returns the box over what is printed, in mm.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Returns the height of the tallest printed object above its bed.
    pub(crate) fn height_mm(&self) -> f64 {
        self.counted()
            .map(|(_, placement)| placement.bounds.max.z - placement.bed_mm)
            .fold(0.0, f64::max)
    }

    /// Returns the factor by which edits have scaled it.
    pub fn scale_factor(&self) -> f64 {
        let first = self.scene.objects.first();
        first.map_or(1.0, |object| object.motion.matrix3.z_axis.length())
    }

    /// Returns each distinct mesh.
    pub fn shapes(&self) -> &[Arc<Shape>] {
        &self.shapes
    }

    /// Returns every instance, printed or not. A *placement* in other signatures is an index into
    /// these.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// Returns the shape that a placement shows.
    pub fn shape(&self, placement: usize) -> &Arc<Shape> {
        &self.shapes[self.placements[placement].shape]
    }

    /// Returns the placements that are printed, with their indices.
    pub fn counted(&self) -> impl Iterator<Item = (usize, &Placement)> + Clone {
        self.placements
            .iter()
            .enumerate()
            .filter(|(_, placement)| placement.counted)
    }

    /// Returns the placements that are helper volumes of printed objects, such as negative volumes and modifiers.
    pub(crate) fn helpers(&self) -> impl Iterator<Item = usize> {
        let is_printed = self.scene.printed_objects();
        (0..self.placements.len()).filter(move |&index| {
            self.placements[index].role != Role::Printed && is_printed[self.object_of(index)]
        })
    }

    /// Returns those of [`Self::helpers`] that are negative volumes.
    pub(crate) fn negative_volumes(&self) -> impl Iterator<Item = usize> {
        self.helpers()
            .filter(|&index| self.placements[index].role == Role::Negative)
    }

    /// Returns the number of the object that a placement is in. Edits do not change it.
    pub fn object_of(&self, placement: usize) -> usize {
        self.scene.instances[placement].object
    }

    pub(crate) fn plate_of(&self, placement: usize) -> Option<usize> {
        self.scene.objects[self.object_of(placement)].plate
    }

    /// Returns a placement's mesh as the scene stores it, with its seams open.
    pub(crate) fn geometry(&self, placement: usize) -> &Geometry {
        &self.scene.geometries[self.scene.instances[placement].geometry]
    }

    /// Returns the number of triangles over all printed placements.
    pub fn triangle_count(&self) -> usize {
        self.counted()
            .map(|(index, _)| self.shape(index).mesh.triangles.len())
            .sum()
    }

    /// Returns how far edits moved the vertex that moved most.
    pub fn max_shift_mm(&self) -> f64 {
        self.counted()
            .map(|(index, _)| self.geometry(index).provenance.max_shift_mm)
            .fold(0.0, f64::max)
    }

    /// Returns a BVH whose items are the placements.
    pub(crate) fn placement_bvh(&self) -> &Bvh {
        cached(&self.placement_bvh, || {
            let boxes: Vec<Bounds> = self
                .placements
                .iter()
                .map(|placement| placement.bounds)
                .collect();
            Bvh::of_boxes(&boxes)
        })
    }

    /// Builds the BVHs that picking and the later checks search.
    pub fn build_bvhs(&self) {
        self.placement_bvh();
        self.shapes.par_iter().for_each(|shape| _ = shape.bvh());
        self.bvhs_built.get_or_init(|| ());
    }

    /// Returns whether [`Self::build_bvhs`] has finished, for callers that must not wait for it.
    pub fn has_bvhs(&self) -> bool {
        self.bvhs_built.get().is_some()
    }

    /// Returns the printed placements on each plate. A file without plates counts as one plate.
    pub fn plates(&self) -> Vec<Vec<usize>> {
        self.grouped_by(|index| self.plate_of(index))
    }
}

/// Returns the tight box round a shape after a linear transform.
fn turned_bounds(shape: &Shape, linear: DMat3) -> Bounds {
    // If each axis goes onto an axis, the box of the shape's box is tight already.
    let keeps_axes = [0, 1, 2]
        .iter()
        .all(|&row| linear.row(row).cmpne(DVec3::ZERO).bitmask().count_ones() <= 1);
    if keeps_axes && !shape.bounds().is_empty() {
        return [shape.bounds().min, shape.bounds().max]
            .into_iter()
            .map(|corner| linear * corner)
            .collect();
    }
    let used = shape.mesh.used_vertices();
    shape
        .mesh
        .positions
        .iter()
        .zip(used)
        .filter(|(_, used)| *used)
        .map(|(&position, _)| linear * position)
        .collect()
}

/// Returns a placement for each instance, with its bed at zero. `shape_of` gives each instance's
/// shape.
fn place(
    scene: &Scene,
    options: Options,
    shapes: &[Arc<Shape>],
    shape_of: &[usize],
) -> Vec<Placement> {
    let world_from_file = options.world_from_file(scene);
    let transforms: Vec<_> = scene
        .instances
        .iter()
        .map(|instance| world_from_file * instance.transform)
        .collect();
    let linear_parts = || {
        shape_of
            .iter()
            .zip(transforms.iter().map(|transform| transform.matrix3))
    };
    let scales =
        Classes::by_key(linear_parts().map(|(shape, linear)| (shape, stretch_key(linear))));
    let poses = Classes::by_key(
        linear_parts().map(|(shape, linear)| (shape, linear.to_cols_array().map(f64::to_bits))),
    );
    let of_pose =
        |&first: &usize| turned_bounds(&shapes[shape_of[first]], transforms[first].matrix3);
    let posed_bounds: Vec<_> = poses.firsts.par_iter().map(of_pose).collect();
    let is_printed = scene.printed_objects();
    let mut placements = Vec::with_capacity(scene.instances.len());
    for (index, instance) in scene.instances.iter().enumerate() {
        let Bounds { min, max } = posed_bounds[poses.of_item[index]];
        let transform = transforms[index];
        placements.push(Placement {
            shape: shape_of[index],
            scale_class: scales.of_item[index],
            transform,
            bounds: Bounds {
                min: min + transform.translation,
                max: max + transform.translation,
            },
            counted: instance.role == Role::Printed && is_printed[instance.object],
            role: instance.role,
            bed_mm: 0.0,
        });
    }
    placements
}

/// Puts each object's bed at the lowest point of its printed parts.
fn put_beds_at_lowest_points(scene: &Scene, placements: &mut [Placement]) {
    let mut lowest = vec![f64::INFINITY; scene.objects.len()];
    for (instance, placement) in scene.instances.iter().zip(&*placements) {
        if instance.role == Role::Printed {
            lowest[instance.object] = lowest[instance.object].min(placement.bounds.min.z);
        }
    }
    for (instance, placement) in scene.instances.iter().zip(placements) {
        if lowest[instance.object].is_finite() {
            placement.bed_mm = lowest[instance.object];
        }
    }
}
