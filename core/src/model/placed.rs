//! A scene as it will be checked: welded, in mm, Z up, and placed.

use super::Placement;
use crate::base::{Classes, cached};
use crate::geometry::Bounds;
use crate::scene::{Geometry, Instance, Options, Role, Scene, stretch_key};
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

/// A scene made ready for checks and drawing. It never changes, and what is derived from it is cached.
pub struct Model {
    /// With the default weld. Exports write this.
    pub(crate) scene: Arc<Scene>,
    pub(crate) options: Options,
    pub(crate) shapes: Vec<Arc<Shape>>,
    /// One for each of the scene's instances, in order.
    pub(crate) placements: Vec<Placement>,
    pub(crate) bounds: Bounds,
    placement_bvh: OnceLock<Bvh>,
    bvhs_built: OnceLock<()>,
}

impl Model {
    /// Applies the default weld, unless an edit has welded the scene, and closes the seams that no
    /// slicer sees.
    pub fn new(scene: Arc<Scene>, options: Options) -> Self {
        Self::with_shapes(scene, options, Shape::sealed)
    }

    /// With every seam left open, to count what a weld closes.
    pub(crate) fn unsealed(scene: Arc<Scene>, options: Options) -> Self {
        Self::with_shapes(scene, options, Shape::new)
    }

    fn with_shapes(scene: Arc<Scene>, options: Options, shape_of: fn(&Geometry) -> Shape) -> Self {
        let scene = scene.with_default_weld();
        let geometries = Classes::by_key(scene.instances.iter().map(|instance| instance.geometry));
        let shape = |&first: &usize| {
            let shape = shape_of(&scene.geometries[scene.instances[first].geometry]);
            shape.bounds();
            Arc::new(shape)
        };
        let shapes: Vec<_> = geometries.firsts.par_iter().map(shape).collect();
        Self::placed(scene, options, shapes, &geometries.of_item)
    }

    /// Of a scene that differs from its own only in its instances' transforms. The shapes are shared.
    pub(crate) fn rearranged(&self, scene: Scene) -> Self {
        let shape_of: Vec<usize> = self
            .placements
            .iter()
            .map(|placement| placement.shape)
            .collect();
        Self::placed(scene.into(), self.options, self.shapes.clone(), &shape_of)
    }

    fn placed(
        scene: Arc<Scene>,
        options: Options,
        shapes: Vec<Arc<Shape>>,
        shape_of: &[usize],
    ) -> Self {
        let mut placements = place(&scene, options, &shapes, shape_of);
        if !(scene.has_bed_at_zero && options.for_scene(&scene).1 == scene.up) {
            rest_on_lowest_points(&scene, &mut placements);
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

    /// What it was made from.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// How the scene's numbers were taken.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The box over what is printed.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Of the tallest object, from its bed.
    pub(crate) fn height_mm(&self) -> f64 {
        self.counted()
            .map(|(_, placement)| placement.bounds.max.z - placement.bed_mm)
            .fold(0.0, f64::max)
    }

    /// Each distinct mesh.
    pub fn shapes(&self) -> &[Arc<Shape>] {
        &self.shapes
    }

    /// Every instance, printed or not. A *placement* in other signatures is an index into these.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// The shape that a placement shows.
    pub fn shape(&self, placement: usize) -> &Arc<Shape> {
        &self.shapes[self.placements[placement].shape]
    }

    /// The placements that are printed, with their indices.
    pub fn counted(&self) -> impl Iterator<Item = (usize, &Placement)> + Clone {
        self.placements
            .iter()
            .enumerate()
            .filter(|(_, placement)| placement.counted)
    }

    /// The helper volumes of the objects that are printed.
    pub(crate) fn helpers(&self) -> impl Iterator<Item = usize> {
        let is_printed = self.scene.printed_objects();
        (0..self.placements.len()).filter(move |&index| {
            self.placements[index].role != Role::Printed && is_printed[self.object_of(index)]
        })
    }

    /// Of those, the negative volumes.
    pub(crate) fn negative_volumes(&self) -> impl Iterator<Item = usize> {
        self.helpers()
            .filter(|&index| self.placements[index].role == Role::Negative)
    }

    pub(crate) fn object_of(&self, placement: usize) -> usize {
        self.scene.instances[placement].object
    }

    pub(crate) fn plate_of(&self, placement: usize) -> Option<usize> {
        self.scene.objects[self.object_of(placement)].plate
    }

    /// A placement's mesh as the scene stores it, with its seams open.
    pub(crate) fn geometry(&self, placement: usize) -> &Geometry {
        &self.scene.geometries[self.scene.instances[placement].geometry]
    }

    /// Over what is printed.
    pub fn triangle_count(&self) -> usize {
        self.counted()
            .map(|(index, _)| self.shape(index).mesh.triangles.len())
            .sum()
    }

    /// How far edits moved the farthest vertex.
    pub fn max_shift_mm(&self) -> f64 {
        self.counted()
            .map(|(index, _)| self.geometry(index).provenance.max_shift_mm)
            .fold(0.0, f64::max)
    }

    /// A BVH whose items are the placements.
    pub(crate) fn placement_bvh(&self) -> &Bvh {
        cached(&self.placement_bvh, || {
            Bvh::of_boxes(
                &self
                    .placements
                    .iter()
                    .map(|placement| placement.bounds)
                    .collect::<Vec<_>>(),
            )
        })
    }

    /// Builds what picking and the later checks search.
    pub fn build_bvhs(&self) {
        self.placement_bvh();
        self.shapes.par_iter().for_each(|shape| _ = shape.bvh());
        self.bvhs_built.get_or_init(|| ());
    }

    /// For callers that must not wait for [`Self::build_bvhs`].
    pub fn has_bvhs(&self) -> bool {
        self.bvhs_built.get().is_some()
    }

    /// The printed placements on each plate. A file without plates is one.
    pub fn plates(&self) -> Vec<Vec<usize>> {
        self.grouped_by(|index| self.plate_of(index))
    }

    /// The counted placements, grouped by equal `key` in order of appearance.
    pub(crate) fn grouped_by<K: Hash + Eq>(&self, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
        let classes = Classes::by_key(self.counted().map(|(index, _)| key(index)));
        let mut groups = vec![Vec::new(); classes.firsts.len()];
        for ((index, _), class) in self.counted().zip(classes.of_item) {
            groups[class].push(index);
        }
        groups
    }

    /// Runs `work` once for each class of counted placements with equal `key`, on its first member.
    pub(crate) fn once_per<K: Hash + Eq, T: Send>(
        &self,
        key: impl Fn(usize, &Placement) -> K,
        work: impl Fn(usize) -> T + Sync,
    ) -> PerPlacement<T> {
        let counted: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        let classes = Classes::by_key(
            counted
                .iter()
                .map(|&index| key(index, &self.placements[index])),
        );
        PerPlacement {
            results: classes
                .firsts
                .par_iter()
                .with_max_len(1)
                .map(|&first| work(counted[first]))
                .collect(),
            members: counted.into_iter().zip(classes.of_item).collect(),
        }
    }

    pub(crate) fn per_shape<T: Send>(&self, work: impl Fn(&Shape) -> T + Sync) -> PerPlacement<T> {
        self.once_per(
            |_, placement| placement.shape,
            |placement| work(self.shape(placement)),
        )
    }
}

/// Results that several placements share.
pub(crate) struct PerPlacement<T> {
    results: Vec<T>,
    members: Vec<(usize, usize)>,
}

impl<T> PerPlacement<T> {
    /// Each counted placement with a part of its result.
    pub fn each<'a, U: 'a>(
        &'a self,
        part: impl Fn(&T) -> &U,
    ) -> impl Iterator<Item = (usize, &'a U)> {
        self.iter()
            .map(move |(placement, result)| (placement, part(result)))
    }

    /// Each counted placement with its result.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.members
            .iter()
            .map(|&(placement, class)| (placement, &self.results[class]))
    }
}

fn turned_bounds(shape: &Shape, linear: DMat3) -> Bounds {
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

/// `shape_of` gives each instance's shape.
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
    let placement = |(index, instance): (usize, &Instance)| {
        let Bounds { min, max } = posed_bounds[poses.of_item[index]];
        let transform = transforms[index];
        Placement {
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
        }
    };
    scene.instances.iter().enumerate().map(placement).collect()
}

fn rest_on_lowest_points(scene: &Scene, placements: &mut [Placement]) {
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
