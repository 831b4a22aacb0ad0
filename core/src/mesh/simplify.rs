//! Levels of detail (LOD) by vertex clustering: the vertices in one grid cell become their mean,
//! which takes one pass and works on any broken input.

use super::{Mesh, TriangleId, VertexId, is_collapsed, oriented_identity};
use crate::base::Interner;
use crate::geometry::Bounds;
use glam::{DVec3, DVec4};

/// A rough stand-in for a mesh.
pub struct Simplified {
    /// A mesh of about the same shape, with fewer triangles.
    pub mesh: Mesh,
    /// The triangle of the original that each triangle came from.
    pub sources: Vec<TriangleId>,
}

/// Simplifies a mesh on a grid. `cells` is the number of cells along the longest side of `bounds`.
pub fn simplify(mesh: &Mesh, bounds: Bounds, cells: f64) -> Simplified {
    let clusters = VertexClusters::new(&mesh.positions, bounds, cells);
    let mut triangles = Interner::with_capacity(0);
    let mut sources = Vec::new();
    for (id, corners) in mesh.triangle_ids().zip(&mesh.triangles) {
        let corners = corners.map(|vertex| clusters.of_vertex[vertex]);
        if is_collapsed(corners.map(VertexId)) {
            continue;
        }
        let is_new = triangles.index(oriented_identity(corners)) as usize == sources.len();
        if is_new {
            sources.push(id);
        }
    }
    Simplified {
        mesh: Mesh::new(clusters.means, triangles.into_keys()),
        sources,
    }
}

/// The vertices, grouped by the grid cell that they are in.
struct VertexClusters {
    /// The cluster of each vertex.
    of_vertex: Vec<u32>,
    /// The mean position of each cluster.
    means: Vec<DVec3>,
}

impl VertexClusters {
    fn new(positions: &[DVec3], bounds: Bounds, cells: f64) -> Self {
        /// The grid begins this many cells before the box, so that no cell at its edge has a
        /// negative number.
        const MARGIN_CELLS: f64 = 2.0;
        let cells_per_unit = cells / bounds.size().max_element();
        let mut occupied = Interner::with_capacity(0);
        // Each entry is the sum of a cluster's positions, with their number as `w`.
        let mut sums: Vec<DVec4> = Vec::new();
        let mut of_vertex = Vec::with_capacity(positions.len());
        let mut last_cell = None;
        let mut cluster = 0;
        for &position in positions {
            let in_cells = (position - bounds.min) * cells_per_unit + MARGIN_CELLS;
            let cell = in_cells.as_ivec3().as_uvec3().to_array();
            // Consecutive vertices are often in one cell, which then needs no look-up.
            if last_cell != Some(cell) {
                last_cell = Some(cell);
                cluster = occupied.index(cell);
                sums.resize(occupied.keys.len(), DVec4::ZERO);
            }
            sums[cluster as usize] += position.extend(1.0);
            of_vertex.push(cluster);
        }
        let means = sums.iter().map(|sum| sum.truncate() / sum.w).collect();
        Self { of_vertex, means }
    }
}
