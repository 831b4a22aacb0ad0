//! Opt-in steps after the weld. None of them moves a vertex or adds a triangle.

use super::step::map_with_progress;
use crate::base::{NONE, Progress, Result};
use crate::mesh::{TriangleCopy, Welded, is_collapsed, oriented_identity};
use crate::scene::{Geometry, Scene};
use crate::shape::{Shape, flipped_triangles};
use std::sync::Arc;

/// Which steps to take. They are taken in this order.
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

    /// Each step judges the mesh that the checks judge, so that it removes what they report.
    fn clean(self, mut geometry: Geometry, progress: &Progress) -> Result<Geometry> {
        if self.drop_collapsed || self.drop_duplicates {
            let shape = Shape::sealed(&geometry);
            let triangles = shape.mesh.triangles.iter();
            let mut dropped: Vec<bool> = triangles
                .map(|&triangle| self.drop_collapsed && is_collapsed(triangle))
                .collect();
            if self.drop_duplicates {
                mark_duplicates(&shape, &mut dropped);
            }
            if dropped.contains(&true) {
                let kept = shape
                    .mesh
                    .triangle_ids()
                    .filter(|&triangle| !dropped[triangle as usize]);
                geometry =
                    geometry.with_triangles(&kept.map(TriangleCopy::plain).collect::<Vec<_>>());
            }
        }
        progress.check()?;
        if self.fix_winding {
            let flipped = flipped_triangles(&Shape::sealed(&geometry));
            if flipped.contains(&true) {
                geometry = geometry.with_triangles(
                    &geometry
                        .attributes
                        .copies(flipped.len(), |triangle| flipped[triangle as usize]),
                );
            }
        }
        Ok(if self.drop_orphans {
            without_orphans(geometry)
        } else {
            geometry
        })
    }
}

/// One of each pile stays, unless the pile is a double-sided wall inside a closed surface: keeping
/// one side of that would open the surface.
pub(super) fn mark_duplicates(shape: &Shape, dropped: &mut [bool]) {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let sorted = |triangle: u32| {
        let mut vertices = mesh.triangles[triangle as usize];
        vertices.sort_unstable();
        vertices
    };
    let mut piles: rustc_hash::FxHashMap<[u32; 3], Vec<u32>> = edges
        .duplicates
        .iter()
        .map(|&copy| (sorted(copy), Vec::new()))
        .collect();
    if piles.is_empty() {
        return;
    }
    for triangle in mesh.triangle_ids() {
        if let Some(pile) = piles.get_mut(&sorted(triangle)) {
            pile.push(triangle);
        }
    }
    for pile in piles.values() {
        // How much more often the other triangles run along the first one's edges than against them.
        let (mut others, mut surplus) = (0, 0);
        for corner in 3 * pile[0]..3 * pile[0] + 3 {
            for other in edges
                .around(corner)
                .filter(|other| pile.binary_search(&(other / 3)).is_err())
            {
                others += 1;
                surplus += if mesh.vertex_at(other) == mesh.vertex_at(corner) {
                    1
                } else {
                    -1
                };
            }
        }
        let identity = |triangle: u32| oriented_identity(mesh.triangles[triangle as usize]);
        let reversed = pile
            .iter()
            .copied()
            .find(|&copy| identity(copy) != identity(pile[0]));
        let kept = match reversed {
            Some(_) if others > 0 && surplus == 0 => NONE,
            Some(reversed) if surplus > 0 => reversed,
            _ => pile[0],
        };
        pile.iter()
            .for_each(|&triangle| dropped[triangle as usize] |= triangle != kept);
    }
}

pub(super) fn without_orphans(geometry: Geometry) -> Geometry {
    let mut used = geometry.mesh.used_vertices();
    for &vertex in geometry.mesh.lines.as_flattened() {
        used[vertex as usize] = true;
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
