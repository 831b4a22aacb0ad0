//! Levels of detail (LOD) by vertex clustering: the vertices in one grid cell become their mean, which
//! takes one pass and works on any broken input.

use super::{Mesh, is_collapsed, oriented_identity};
use crate::base::Interner;
use crate::geometry::Bounds;
use glam::DVec4;

/// A rough stand-in for a mesh.
pub struct Simplified {
    /// Fewer triangles of about the same shape.
    pub mesh: Mesh,
    /// For each triangle, the one that it came from.
    pub sources: Vec<u32>,
}

/// Clusters the vertices on a grid. `cells` is how many fit along the longest side of `bounds`.
pub fn simplify(mesh: &Mesh, bounds: Bounds, cells: f64) -> Simplified {
    let cells_per_unit = cells / bounds.size().max_element();
    let (mut occupied, mut sums) = (Interner::with_capacity(0), Vec::new());
    let (mut last_key, mut cell) = ([u32::MAX; 3], 0);
    let cell_of = |&position: &glam::DVec3| {
        let key = ((position - bounds.min) * cells_per_unit + 2.0)
            .as_ivec3()
            .as_uvec3()
            .to_array();
        if key != last_key || sums.is_empty() {
            (last_key, cell) = (key, occupied.index(key));
            sums.resize(occupied.keys.len(), DVec4::ZERO);
        }
        sums[cell as usize] += position.extend(1.0);
        cell
    };
    let cell_of: Vec<u32> = mesh.positions.iter().map(cell_of).collect();
    let (mut triangles, mut sources) = (Interner::with_capacity(0), Vec::new());
    for (id, corners) in (0..).zip(&mesh.triangles) {
        let corners = corners.map(|vertex| cell_of[vertex as usize]);
        if !is_collapsed(corners)
            && triangles.index(oriented_identity(corners)) as usize == sources.len()
        {
            sources.push(id);
        }
    }
    Simplified {
        mesh: Mesh::new(
            sums.iter().map(|sum| sum.truncate() / sum.w).collect(),
            triangles.into_keys(),
        ),
        sources,
    }
}
