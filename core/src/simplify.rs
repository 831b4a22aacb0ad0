//! A rough stand-in for a mesh, to draw while the camera moves. Vertices in one grid cell become
//! their mean, which takes one pass and works on any broken input.

use crate::interner::Interner;
use crate::mesh::is_collapsed;
use crate::tree::oriented_identity;
use crate::{Bounds, Mesh};
use glam::DVec4;

pub struct Simplified {
    pub mesh: Mesh,
    /// For each triangle, the one that it came from.
    pub sources: Vec<u32>,
}

/// `cells` is how many fit along the longest side of `bounds`.
pub fn simplify(mesh: &Mesh, bounds: Bounds, cells: f64) -> Simplified {
    let cells_per_unit = cells / bounds.size().max_element();
    let (mut occupied, mut sums) = (Interner::with_capacity(0), Vec::new());
    let cell_of = |&position: &glam::DVec3| {
        let cell = occupied.index(((position - bounds.min) * cells_per_unit + 2.0).as_uvec3().to_array());
        sums.resize(occupied.keys.len(), DVec4::ZERO);
        sums[cell as usize] += position.extend(1.0);
        cell
    };
    let cell_of: Vec<u32> = mesh.positions.iter().map(cell_of).collect();
    let (mut triangles, mut sources) = (Interner::with_capacity(0), Vec::new());
    for (id, corners) in (0..).zip(&mesh.triangles) {
        let corners = corners.map(|vertex| cell_of[vertex as usize]);
        if !is_collapsed(corners) && triangles.index(oriented_identity(corners)) as usize == sources.len() {
            sources.push(id);
        }
    }
    Simplified {
        mesh: Mesh::new(sums.iter().map(|sum| sum.truncate() / sum.w).collect(), triangles.into_keys()),
        sources,
    }
}
