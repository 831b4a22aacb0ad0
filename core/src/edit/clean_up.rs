//! Opt-in steps after the weld. None of them moves a vertex or adds a triangle.

use super::step::map_with_progress;
use crate::base::{Progress, Result};
use crate::mesh::{TriangleCopy, TriangleId, VertexId, Welded, is_collapsed, oriented_identity};
use crate::scene::{Geometry, Scene};
use crate::shape::{Shape, flipped_triangles};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The clean-up steps to take. They are taken in the order of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CleanUp {
    /// Drop triangles that repeat a vertex.
    pub drop_collapsed: bool,
    /// Drop copies of a triangle.
    pub drop_duplicates: bool,
    /// Make the winding consistent and outward.
    pub fix_winding: bool,
    /// Drop vertices that no triangle or line uses.
    pub drop_orphans: bool,
}

impl CleanUp {
    pub(super) fn names(self) -> Vec<&'static str> {
        let steps = [
            (self.drop_collapsed, "drop collapsed"),
            (self.drop_duplicates, "drop duplicates"),
            (self.fix_winding, "fix winding"),
            (self.drop_orphans, "drop orphans"),
        ];
        steps
            .into_iter()
            .filter_map(|(is_taken, name)| is_taken.then_some(name))
            .collect()
    }

    pub(super) fn apply(self, scene: Arc<Scene>, progress: &Progress) -> Result<Scene> {
        progress.begin("Cleaning up")?;
        let mut scene = Arc::unwrap_or_clone(scene.with_default_weld());
        scene.geometries = map_with_progress(&scene.geometries, progress, |geometry| {
            self.clean(geometry.clone(), progress)
        })?;
        Ok(scene)
    }

    /// Takes the chosen steps on one geometry. Triangles are judged with the seams closed, as the checks judge them, so
    /// that a step removes what a check reports.
    fn clean(self, mut geometry: Geometry, progress: &Progress) -> Result<Geometry> {
        if self.drop_collapsed || self.drop_duplicates {
            geometry = self.without_spare_triangles(geometry);
        }
        progress.check()?;
        if self.fix_winding {
            geometry = wound_outward(geometry);
        }
        if self.drop_orphans {
            geometry = without_orphans(geometry);
        }
        Ok(geometry)
    }

    fn without_spare_triangles(self, geometry: Geometry) -> Geometry {
        let shape = Shape::sealed(&geometry);
        let triangles = shape.mesh.triangles.iter();
        let mut dropped: Vec<bool> = triangles
            .map(|&triangle| self.drop_collapsed && is_collapsed(triangle))
            .collect();
        if self.drop_duplicates {
            mark_duplicates(&shape, &mut dropped);
        }
        if !dropped.contains(&true) {
            return geometry;
        }
        let kept = shape
            .mesh
            .triangle_ids()
            .filter(|&triangle| !dropped[triangle]);
        geometry.with_triangles(&kept.map(TriangleCopy::plain).collect::<Vec<_>>())
    }
}

fn wound_outward(geometry: Geometry) -> Geometry {
    let flipped = flipped_triangles(&Shape::sealed(&geometry));
    if !flipped.contains(&true) {
        return geometry;
    }
    let copies = geometry
        .attributes
        .copies(flipped.len(), |triangle| flipped[triangle]);
    geometry.with_triangles(&copies)
}

/// Marks the triangles to drop from each pile, which is a set of triangles with the same three vertices.
pub(super) fn mark_duplicates(shape: &Shape, dropped: &mut [bool]) {
    let mesh = &shape.mesh;
    let duplicates = shape.edges().duplicates.iter();
    let mut piles: FxHashMap<[VertexId; 3], Vec<TriangleId>> = duplicates
        .map(|&copy| (sorted(mesh.triangles[copy]), Vec::new()))
        .collect();
    if piles.is_empty() {
        return;
    }
    for (triangle, &vertices) in mesh.triangle_ids().zip(&mesh.triangles) {
        if let Some(pile) = piles.get_mut(&sorted(vertices)) {
            pile.push(triangle);
        }
    }
    for pile in piles.values() {
        let kept = survivor_of(pile, shape);
        for &triangle in pile {
            dropped[triangle] |= Some(triangle) != kept;
        }
    }
}

fn sorted(mut vertices: [VertexId; 3]) -> [VertexId; 3] {
    vertices.sort_unstable();
    vertices
}

/// Returns the triangle of a pile whose winding suits its neighbours. It returns `None` for a double-sided wall
/// inside a closed surface, since keeping one side of that would open the surface.
fn survivor_of(pile: &[TriangleId], shape: &Shape) -> Option<TriangleId> {
    let mesh = &shape.mesh;
    let first = pile[0];
    let identity = |triangle: TriangleId| oriented_identity(mesh.triangles[triangle]);
    let Some(&reversed) = pile.iter().find(|&&copy| identity(copy) != identity(first)) else {
        return Some(first);
    };
    // The neighbours vote. One that is wound like the first triangle runs against it on their shared edge.
    let (mut along, mut against) = (0, 0);
    for corner in first.corners() {
        let neighbours = shape
            .edges()
            .around(corner)
            .filter(|other| pile.binary_search(&other.triangle()).is_err());
        for neighbour in neighbours {
            if mesh.vertex_at(neighbour) == mesh.vertex_at(corner) {
                along += 1;
            } else {
                against += 1;
            }
        }
    }
    if along > against {
        Some(reversed)
    } else if along == against && along > 0 {
        None
    } else {
        Some(first)
    }
}

pub(super) fn without_orphans(geometry: Geometry) -> Geometry {
    let mut used = geometry.mesh.used_vertices();
    for &vertex in geometry.mesh.lines.as_flattened() {
        used[vertex] = true;
    }
    if !used.contains(&false) {
        return geometry;
    }
    let mut mesh = (*geometry.mesh).clone();
    let new_index = mesh.retain_vertices(&used);
    geometry.with_vertices(Welded {
        mesh,
        new_index,
        max_shift: 0.0,
    })
}
