//! A scene as it will be checked: welded, in mm, Z up, and placed.

use crate::format::Format;
use crate::scene::{Body, Instance, Role};
use crate::shape::cached;
use crate::weld::{weld_exact, weld_within};
use crate::{Bounds, BoxTree, Repairs, Scene, Shape, Unit, Up, Weld};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub weld: Weld,
    /// Weld only vertices on a boundary edge.
    pub boundary_only: bool,
    pub repairs: Repairs,
    /// Overrides the file's.
    pub unit: Option<Unit>,
    pub up: Option<Up>,
    /// Turns the whole model, after its up axis has become Z.
    pub turn: DQuat,
}

impl Options {
    /// From the scene's own unit and axes to mm, Z up.
    pub fn to_world(&self, scene: &Scene) -> DAffine3 {
        let unit = self.unit.or(scene.unit).map_or(1.0, Unit::mm);
        DAffine3::from_mat3(DMat3::from_quat(self.turn) * self.up.unwrap_or(scene.up).to_z_up() * unit)
    }

    /// The same unit and axes, with the default weld and no repairs.
    pub fn untouched(self) -> Self {
        Self { weld: Weld::Auto, boundary_only: false, repairs: Repairs::default(), ..self }
    }
}

pub struct Model {
    pub scene: Arc<Scene>,
    pub options: Options,
    pub shapes: Vec<Arc<Shape>>,
    /// One for each of the scene's instances, in order.
    pub placements: Vec<Placement>,
    /// Over the placements that count.
    pub bounds: Bounds,
    placement_tree: OnceLock<BoxTree>,
    trees_built: OnceLock<()>,
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub shape: usize,
    /// Equal for placements of one shape that differ only by a rigid motion or a mirror.
    pub sizing: usize,
    /// From the mesh's own space to mm, Z up.
    pub transform: DAffine3,
    pub bounds: Bounds,
    /// Whether it is printed, and so in the totals.
    pub counted: bool,
}

impl Placement {
    /// The factor by which lengths grow, if that is the same in every direction.
    pub fn uniform_scale(&self) -> Option<f64> {
        let metric = self.transform.matrix3.transpose() * self.transform.matrix3;
        let mean = (metric.x_axis.x + metric.y_axis.y + metric.z_axis.z) / 3.0;
        (mean > 0.0 && metric.abs_diff_eq(DMat3::IDENTITY * mean, mean * 1e-5)).then(|| mean.sqrt())
    }

    pub fn is_mirrored(&self) -> bool {
        self.transform.matrix3.determinant() < 0.0
    }

    /// Takes an outward normal, scaled by its face's area, to the placed face's.
    pub fn normal_matrix(&self) -> DMat3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.transform.matrix3;
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if self.is_mirrored() { -1.0 } else { 1.0 }
    }

    #[inline]
    pub fn place(&self, point: DVec3) -> DVec3 {
        self.transform.transform_point3(point)
    }

    /// `None` if the transform flattens the mesh.
    pub fn inverse(&self) -> Option<DAffine3> {
        Some(self.transform.inverse()).filter(DAffine3::is_finite)
    }
}

/// Numbers equal keys in order of appearance: each item's number, and the first item with each.
pub(crate) fn classify<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, Vec<usize>) {
    let (mut classes, mut firsts) = (FxHashMap::default(), Vec::new());
    let class = |(item, key)| {
        *classes.entry(key).or_insert_with(|| {
            firsts.push(item);
            firsts.len() - 1
        })
    };
    (keys.enumerate().map(class).collect(), firsts)
}

/// Equal for transforms that stretch alike, to about six digits.
fn stretch_key(linear: DMat3) -> [i64; 10] {
    let metric = (linear.transpose() * linear).to_cols_array();
    let exponent = (metric[0] + metric[4] + metric[8]).log2().round();
    let step = (exponent - 20.0).exp2();
    std::array::from_fn(|index| metric.get(index).map_or(exponent, |value| (value / step).round()) as i64)
}

impl Model {
    pub fn new(scene: Arc<Scene>, options: Options) -> Self {
        let to_world = options.to_world(&scene);
        let instances = &scene.instances;
        let transforms: Vec<_> = instances.iter().map(|instance| to_world * instance.transform).collect();
        let bodies = || {
            instances
                .iter()
                .map(|instance| instance.body)
                .zip(transforms.iter().map(|transform| transform.matrix3))
        };
        let (sizings, _) = classify(bodies().map(|(body, linear)| (body, stretch_key(linear))));
        let depends_on_scale = matches!(options.weld, Weld::Within(_));
        let (shape_of, firsts) = classify(
            bodies().zip(&sizings).map(|((body, _), &sizing)| if depends_on_scale { sizing } else { body }),
        );
        let prepare = |&first: &usize| {
            Arc::new(prepare(
                &scene.bodies[instances[first].body],
                scene.format,
                transforms[first].matrix3,
                &options,
            ))
        };
        let shapes: Vec<_> = firsts.par_iter().map(prepare).collect();

        let (poses, firsts) = classify(
            shape_of
                .iter()
                .zip(&transforms)
                .map(|(shape, transform)| (shape, transform.matrix3.to_cols_array().map(f64::to_bits))),
        );
        shapes.par_iter().for_each(|shape| _ = shape.bounds());
        let posed: Vec<_> = firsts
            .par_iter()
            .map(|&first| turned_bounds(&shapes[shape_of[first]], transforms[first].matrix3))
            .collect();
        let is_part = |instance: &Instance| instance.role == Role::Printed;
        let is_enabled = |instance: &Instance| scene.objects[instance.object].printable;
        let all_disabled = !instances.iter().any(|instance| is_part(instance) && is_enabled(instance));
        let placement = |(index, instance): (usize, &Instance)| {
            let (Bounds { min, max }, transform) = (posed[poses[index]], transforms[index]);
            Placement {
                shape: shape_of[index],
                sizing: sizings[index],
                transform,
                bounds: Bounds { min: min + transform.translation, max: max + transform.translation },
                counted: is_part(instance) && (all_disabled || is_enabled(instance)),
            }
        };
        let placements: Vec<_> = instances.iter().enumerate().map(placement).collect();
        let bounds = placements
            .iter()
            .filter(|placement| placement.counted)
            .map(|placement| placement.bounds)
            .collect();
        Self {
            scene,
            options,
            shapes,
            placements,
            bounds,
            placement_tree: OnceLock::new(),
            trees_built: OnceLock::new(),
        }
    }

    pub fn shape(&self, placement: usize) -> &Arc<Shape> {
        &self.shapes[self.placements[placement].shape]
    }

    /// The placements that are printed, with their indices.
    pub fn counted(&self) -> impl Iterator<Item = (usize, &Placement)> + Clone {
        self.placements.iter().enumerate().filter(|(_, placement)| placement.counted)
    }

    pub fn object_of(&self, placement: usize) -> usize {
        self.scene.instances[placement].object
    }

    pub fn triangle_count(&self) -> usize {
        self.counted().map(|(index, _)| self.shape(index).mesh.triangles.len()).sum()
    }

    /// How far the weld moved the farthest vertex.
    pub fn max_shift_mm(&self) -> f64 {
        self.counted().map(|(index, _)| self.shape(index).max_shift_mm).fold(0.0, f64::max)
    }

    /// A tree whose items are the placements.
    pub(crate) fn placement_tree(&self) -> &BoxTree {
        cached(&self.placement_tree, || {
            BoxTree::of_boxes(&self.placements.iter().map(|placement| placement.bounds).collect::<Vec<_>>())
        })
    }

    /// Builds what picking and the later checks search.
    pub fn build_trees(&self) {
        self.placement_tree();
        self.shapes.par_iter().for_each(|shape| _ = shape.as_printed().tree());
        self.trees_built.get_or_init(|| ());
    }

    /// For callers that must not wait for [`Self::build_trees`].
    pub fn has_trees(&self) -> bool {
        self.trees_built.get().is_some()
    }

    /// Each object's lowest Z, where its bed is.
    pub fn bed_heights(&self) -> Vec<f64> {
        let mut beds = vec![f64::INFINITY; self.scene.objects.len()];
        for (index, placement) in self.counted() {
            let bed = &mut beds[self.object_of(index)];
            *bed = bed.min(placement.bounds.min.z);
        }
        beds
    }

    /// The counted placements on each plate. A file without plates is one.
    pub fn plates(&self) -> Vec<Vec<usize>> {
        let (classes, firsts) =
            classify(self.counted().map(|(index, _)| self.scene.objects[self.object_of(index)].plate));
        let mut plates = vec![Vec::new(); firsts.len()];
        self.counted().zip(classes).for_each(|((index, _), class)| plates[class].push(index));
        plates
    }

    /// Runs `work` once for each class of counted placements with equal `key`, on its first member.
    pub(crate) fn once_per<K: Hash + Eq, T: Send>(
        &self,
        key: impl Fn(usize, &Placement) -> K,
        work: impl Fn(usize) -> T + Sync,
    ) -> Shared<T> {
        let counted: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        let (classes, firsts) = classify(counted.iter().map(|&index| key(index, &self.placements[index])));
        Shared {
            results: firsts.par_iter().map(|&first| work(counted[first])).collect(),
            members: counted.into_iter().zip(classes).collect(),
        }
    }

    pub(crate) fn per_shape<T: Send>(&self, work: impl Fn(&Shape) -> T + Sync) -> Shared<T> {
        self.once_per(|_, placement| placement.shape, |placement| work(self.shape(placement)))
    }
}

/// Results that several placements share.
pub(crate) struct Shared<T> {
    results: Vec<T>,
    members: Vec<(usize, usize)>,
}

impl<T> Shared<T> {
    /// Each counted placement with its result.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.members.iter().map(|&(placement, class)| (placement, &self.results[class]))
    }
}

fn turned_bounds(shape: &Shape, linear: DMat3) -> Bounds {
    let keeps_axes =
        [0, 1, 2].iter().all(|&row| linear.row(row).cmpne(DVec3::ZERO).bitmask().count_ones() <= 1);
    if keeps_axes && !shape.bounds().is_empty() {
        return [shape.bounds().min, shape.bounds().max].into_iter().map(|corner| linear * corner).collect();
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

fn prepare(body: &Body, format: Format, scale: DMat3, options: &Options) -> Shape {
    // The STL reader has already merged equal positions.
    let needs_exact = format.splits_vertices() && format != Format::Stl;
    let weld = |shape: Shape, welded: Option<crate::weld::Welded>| {
        let Some(welded) = welded else { return shape };
        let mut next = shape.with_mesh(welded.mesh);
        next.max_shift_mm = welded.max_shift;
        next.new_index = Some(match shape.new_index {
            Some(before) => before.iter().map(|&vertex| welded.new_index[vertex as usize]).collect(),
            None => welded.new_index,
        });
        next
    };
    let mut shape = Shape::new(body);
    if options.weld == Weld::None {
        if format == Format::Stl {
            shape = shape.with_mesh(body.mesh.unshared());
        }
    } else if needs_exact {
        shape = weld(shape, weld_exact(&body.mesh, None));
    }
    let eligible = |shape: &Shape| options.boundary_only.then(|| boundary_vertices(shape));
    let welded = match options.weld {
        Weld::Exact if !format.splits_vertices() => weld_exact(&shape.mesh, eligible(&shape).as_deref()),
        Weld::Within(tolerance) => weld_within(&shape.mesh, tolerance, scale, eligible(&shape).as_deref()),
        _ => None,
    };
    options.repairs.apply(weld(shape, welded))
}

fn boundary_vertices(shape: &Shape) -> Vec<bool> {
    let mut on_boundary = vec![false; shape.mesh.positions.len()];
    shape
        .edges()
        .boundary()
        .flat_map(|corner| shape.mesh.edge(corner))
        .for_each(|vertex| on_boundary[vertex as usize] = true);
    on_boundary
}
