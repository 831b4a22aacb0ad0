//! Dropping loose shells, such as the specks of a scan.
//!
//! A shell has no name, and its number changes with each save. So it is known again by its box, in its object's own
//! space. A shell that has grown or moved is another, and is kept.

use super::clean_up::without_orphans;
use super::leave_out::drop_emptied;
use crate::base::Result;
use crate::geometry::Bounds;
use crate::mesh::{ShellId, TriangleCopy};
use crate::model::Model;
use crate::scene::{Role, Scene};
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Two boxes are those of one shell if their corners agree within this fraction of the diagonal.
const SAME_BOX_FRACTION: f64 = 0.05;
/// A shell's lowest point is within a layer of the first layer that shows it, and no layer is thicker than this, in mm.
const MAX_LAYER_MM: f64 = 1.0;

/// Loose shells to drop.
#[derive(Clone, Debug, PartialEq)]
pub struct Crumbs {
    /// The object of each, and its box in that object's own space.
    shells: Vec<(usize, Bounds)>,
    /// Whether they were seen after a repair or a cut, which may have made them.
    pub(super) follow_repair: bool,
}

impl Crumbs {
    /// Returns the shells that stand on some boxes in the world, each in the given placement. Each is the smallest shell
    /// that holds its box and starts at about its height, as a finding marks a speck or a floating body.
    pub fn standing_on(
        model: &Model,
        boxes: impl IntoIterator<Item = (usize, Bounds)>,
        follow_repair: bool,
    ) -> Self {
        let mut by_object: FxHashMap<usize, Vec<Bounds>> = FxHashMap::default();
        let mut shells = Vec::new();
        for (placement, bounds) in boxes {
            by_object
                .entry(model.object_of(placement))
                .or_default()
                .push(bounds);
        }
        for parts in model.objects() {
            let object = model.object_of(parts[0]);
            let Some(boxes) = by_object.get(&object) else {
                continue;
            };
            let (mut in_world, mut in_object) = (Vec::new(), Vec::new());
            for part in parts {
                let shape = model.shape(part);
                in_world.extend(shell_boxes(shape, &model.placements[part].transform));
                in_object.extend(shell_boxes(shape, &object_from_mesh(&model.scene, part)));
            }
            let tree = Bvh::of_boxes(&in_world);
            let found: BTreeSet<usize> = boxes
                .iter()
                .filter_map(|&marked| shell_on(marked, &in_world, &tree))
                .collect();
            if found.len() < in_world.len() {
                shells.extend(found.into_iter().map(|shell| (object, in_object[shell])));
            }
        }
        Self {
            shells,
            follow_repair,
        }
    }

    /// Returns the number of shells.
    pub fn count(&self) -> usize {
        self.shells.len()
    }

    pub(super) fn apply(&self, scene: Arc<Scene>) -> Result<Scene> {
        let mut scene = Arc::unwrap_or_clone(scene.with_default_weld());
        let tree = Bvh::of_boxes(&Vec::from_iter(
            self.shells.iter().map(|&(_, bounds)| bounds),
        ));
        let objects: BTreeSet<usize> = self.shells.iter().map(|&(object, _)| object).collect();
        let mut changes = Vec::new();
        let mut emptied = BTreeSet::new();
        for (index, instance) in scene.instances.iter().enumerate() {
            if instance.role != Role::Printed || !objects.contains(&instance.object) {
                continue;
            }
            let geometry = &scene.geometries[instance.geometry];
            let shape = Shape::sealed(geometry);
            let is_crumb = |bounds: Bounds| {
                let near = tree.overlapping(bounds.grown(SAME_BOX_FRACTION * bounds.diagonal()));
                near.map(|item| self.shells[item as usize])
                    .any(|(object, crumb)| object == instance.object && are_alike(crumb, bounds))
            };
            let boxes = shell_boxes(&shape, &object_from_mesh(&scene, index));
            let is_dropped = with_cavities(&shape, boxes.into_iter().map(is_crumb).collect());
            let is_kept = |shell: ShellId| is_dropped.get(shell.index()) != Some(&true);
            let kept = geometry
                .mesh
                .triangles_where(|id| is_kept(shape.shells().of_triangle[id]));
            if kept.is_empty() {
                emptied.insert(index);
            } else if kept.len() < geometry.mesh.triangles.len() {
                let copies: Vec<_> = kept.into_iter().map(TriangleCopy::plain).collect();
                changes.push((
                    vec![index],
                    without_orphans(geometry.with_triangles(&copies)),
                ));
            }
        }
        scene.give_geometries(changes);
        drop_emptied(
            &mut scene,
            &emptied,
            "dropping the loose pieces leaves nothing of the part",
        )?;
        Ok(scene)
    }
}

fn object_from_mesh(scene: &Scene, instance: usize) -> DAffine3 {
    let instance = &scene.instances[instance];
    scene.object_from_file(instance.object) * instance.transform
}

/// Returns the tight box of each shell after a transform.
fn shell_boxes(shape: &Shape, transform: &DAffine3) -> Vec<Bounds> {
    let shells = shape.shells();
    let mut boxes = vec![Bounds::EMPTY; shells.list.len()];
    for id in shape.mesh.triangle_ids() {
        if let Some(bounds) = boxes.get_mut(shells.of_triangle[id].index()) {
            let corners = shape
                .mesh
                .points(id)
                .map(|point| transform.transform_point3(point));
            *bounds = bounds.union(Bounds::of_triangle(corners));
        }
    }
    boxes
}

/// Returns the index of the smallest of the shells' boxes that stands on a marked one. `tree` holds those boxes.
fn shell_on(marked: Bounds, boxes: &[Bounds], tree: &Bvh) -> Option<usize> {
    let stands_on_it = |&shell: &usize| {
        let margin = SAME_BOX_FRACTION * marked.diagonal();
        let mut room = boxes[shell].grown(margin);
        room.min.z -= MAX_LAYER_MM;
        room.max.z += MAX_LAYER_MM;
        room.contains(&marked) && (boxes[shell].min.z - marked.min.z).abs() <= MAX_LAYER_MM
    };
    // Of two thin shells, one over the other, the one that starts nearer to the mark is meant.
    let misfit = |shell: usize| boxes[shell].min.distance(marked.min) + boxes[shell].diagonal();
    let near = tree
        .overlapping(marked.grown(MAX_LAYER_MM))
        .map(|shell| shell as usize);
    near.filter(stands_on_it)
        .min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)))
}

fn are_alike(a: Bounds, b: Bounds) -> bool {
    a.min.distance(b.min).max(a.max.distance(b.max)) <= SAME_BOX_FRACTION * a.diagonal()
}

/// Marks the cavities of the marked shells too, since each would be left as a solid that is inside out.
fn with_cavities(shape: &Shape, mut is_marked: Vec<bool>) -> Vec<bool> {
    let shells = &shape.shells().list;
    let body_of = |shell: usize| shape.body_of(shells[shell].first_triangle);
    let is_solid = |shell: usize| {
        shells[shell].closed && shells[shell].has_volume() && !shells[shell].faces_inward()
    };
    let bodies: BTreeSet<usize> = (0..shells.len())
        .filter(|&shell| is_marked[shell] && is_solid(shell))
        .map(body_of)
        .collect();
    for (shell, is_marked) in is_marked.iter_mut().enumerate() {
        *is_marked |= shells[shell].faces_inward() && bodies.contains(&body_of(shell));
    }
    is_marked
}
