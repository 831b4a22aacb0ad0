//! A welded mesh, and the structures derived from it on first use.

use crate::attributes::Attributes;
use crate::geometry::{Ray, triangle};
use crate::interner::position_key;
use crate::scene::{Body, Purpose};
use crate::weld::weld_exact;
use crate::{Bounds, BoxTree, EdgeTable, Mesh, Shell, Shells};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

/// Like [`OnceLock::get_or_init`], but never waits: a rayon worker that waited could be the very
/// thread that the value is waiting for. Two callers may both compute it, so ask before fanning out.
pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

#[derive(Default)]
pub struct Shape {
    pub mesh: Arc<Mesh>,
    pub attributes: Arc<Attributes>,
    pub purpose: Purpose,
    /// For each of the file's vertices, its index here. `None` while they are the same.
    pub(crate) new_index: Option<Vec<u32>>,
    /// For each triangle, its index in the file. `None` while they are the same.
    pub(crate) file_triangles: Option<Vec<u32>>,
    pub max_shift_mm: f64,
    bounds: OnceLock<Bounds>,
    edges: OnceLock<EdgeTable>,
    shells: OnceLock<Shells>,
    tree: OnceLock<BoxTree>,
    inverted: OnceLock<Vec<u32>>,
    sealed: OnceLock<Option<Arc<Shape>>>,
}

/// Directions that no modeller's edges run along.
const SKEW: [DVec3; 3] = [
    DVec3::new(0.5377, 0.3188, 0.7805),
    DVec3::new(-0.7143, 0.6715, 0.1969),
    DVec3::new(0.2939, -0.7873, -0.5420),
];

impl Shape {
    pub fn new(body: &Body) -> Self {
        Self {
            mesh: body.mesh.clone(),
            attributes: body.attributes.clone(),
            purpose: body.purpose,
            ..Self::default()
        }
    }

    pub fn of_mesh(mesh: Mesh) -> Self {
        Self { mesh: Arc::new(mesh), ..Self::default() }
    }

    /// The same triangles over other vertices.
    pub(crate) fn with_mesh(&self, mesh: Mesh) -> Self {
        Self {
            attributes: self.attributes.clone(),
            purpose: self.purpose,
            file_triangles: self.file_triangles.clone(),
            ..Self::of_mesh(mesh)
        }
    }

    pub fn to_body(&self, name: String) -> Body {
        Body { name, mesh: self.mesh.clone(), attributes: self.attributes.clone(), purpose: self.purpose }
    }

    /// Where one of the file's vertices is now, unless a repair dropped it.
    pub fn vertex_from_file(&self, vertex: u32) -> Option<u32> {
        Some(self.new_index.as_ref().map_or(vertex, |new_index| new_index[vertex as usize]))
            .filter(|&index| index != crate::mesh::NONE)
    }

    pub fn triangle_in_file(&self, triangle: u32) -> u32 {
        self.file_triangles.as_ref().map_or(triangle, |in_file| in_file[triangle as usize])
    }

    pub fn bounds(&self) -> Bounds {
        *cached(&self.bounds, || self.mesh.bounds())
    }

    pub fn edges(&self) -> &EdgeTable {
        cached(&self.edges, || EdgeTable::new(&self.mesh))
    }

    pub fn shells(&self) -> &Shells {
        cached(&self.shells, || Shells::new(&self.mesh, self.edges()))
    }

    pub fn tree(&self) -> &BoxTree {
        cached(&self.tree, || BoxTree::of_mesh(&self.mesh, self.bounds()))
    }

    /// What an exact weld gives, if this mesh is open only by index, or nearly so: a few real holes
    /// would be lost among its thousands of open edges.
    pub fn sealed(&self) -> Option<&Arc<Self>> {
        let seal = || {
            let welded = (!self.edges().is_closed()
                && self.open_by_position() * 10 <= self.edges().boundary().count())
            .then(|| weld_exact(&self.mesh, None))??;
            Some(Arc::new(self.with_mesh(welded.mesh)))
        };
        cached(&self.sealed, seal).as_ref()
    }

    /// The shape as a slicer would see it. Its triangles have the same numbers and positions.
    pub fn as_printed(&self) -> &Self {
        self.sealed().map_or(self, Arc::as_ref)
    }

    /// How many edges would still be unbalanced after an exact weld.
    fn open_by_position(&self) -> usize {
        let surplus = |edge: &crate::edges::IrregularEdge| {
            let [from, to] = self.mesh.edge_points(edge.corner).map(position_key);
            let direction = from.cmp(&to) as i64;
            ((from.min(to), from.max(to)), direction * (i64::from(edge.along) - i64::from(edge.against)))
        };
        let mut edges: Vec<_> = self.edges().irregular.par_iter().map(surplus).collect();
        edges.par_sort_unstable();
        edges
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|uses| uses.iter().map(|edge| edge.1).sum::<i64>() != 0)
            .count()
    }

    /// Closed shells of negative volume that lie in no outward shell.
    pub fn inverted_shells(&self) -> &[u32] {
        cached(&self.inverted, || self.not_enclosed(Shell::faces_inward, |outer| outer.volume > 0.0))
            .as_slice()
    }

    /// The shells that pass `inner` and lie in no other shell that passes `outer`.
    pub(crate) fn not_enclosed(
        &self,
        inner: impl Fn(&Shell) -> bool,
        outer: impl Fn(&Shell) -> bool + Sync,
    ) -> Vec<u32> {
        let shells = self.shells();
        let candidates: Vec<u32> =
            (0..).zip(&shells.list).filter(|(_, shell)| inner(shell)).map(|(index, _)| index).collect();
        if candidates.is_empty() || !shells.list.iter().any(&outer) {
            return candidates;
        }
        let tree = self.tree();
        let is_enclosed = |index: u32, triangles: &[u32]| {
            let shell = &shells.list[index as usize];
            let slack = shell.bounds.diagonal() * 1e-6;
            let sample_is_enclosed = |sample: &usize| {
                let points = self.mesh.points(triangles[sample * (triangles.len() - 1) / 2]);
                let inward = triangle::normal(points) * -shell.volume.signum();
                let ray =
                    Ray { origin: triangle::centroid(points) + inward * slack, direction: SKEW[*sample] };
                let mut crossings = Vec::new();
                tree.all_hits(&self.mesh, &ray, |hit| {
                    crossings.push((shells.of_triangle[hit.triangle as usize], hit.from_front))
                });
                crossings.sort_unstable();
                crossings.chunk_by(|a, b| a.0 == b.0).any(|through| {
                    let surrounds =
                        |other: &Shell| outer(other) && other.bounds.grown(slack).contains(&shell.bounds);
                    let entries = through.iter().filter(|crossing| crossing.1).count();
                    through[0].0 != index
                        && 2 * entries != through.len()
                        && shells.list.get(through[0].0 as usize).is_some_and(surrounds)
                })
            };
            (0..3).filter(sample_is_enclosed).count() >= 2
        };
        let triangles = shells.triangles_of(&candidates);
        candidates
            .par_iter()
            .zip(&triangles)
            .filter(|(index, triangles)| !is_enclosed(**index, triangles))
            .map(|(&index, _)| index)
            .collect()
    }

    /// Whether the point is in the material: by the winding number, on two rays out of three.
    pub fn contains(&self, point: DVec3) -> bool {
        let says_inside = |direction: DVec3| {
            let mut winding = 0;
            self.tree().all_hits(&self.mesh, &Ray { origin: point, direction }, |hit| {
                winding += if hit.from_front { -1 } else { 1 }
            });
            winding > 0
        };
        if self.bounds().distance_squared(point) > 0.0 {
            return false;
        }
        let (first, second) = (says_inside(SKEW[0]), says_inside(SKEW[1]));
        if first == second { first } else { says_inside(SKEW[2]) }
    }
}
