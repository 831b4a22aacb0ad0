//! Divides the few triangles that thousands of others cross, such as the top of a raft under its struts.
//!
//! The boolean compares every two cuts within a triangle, so its time grows with the square of their number.

use super::surface::{Cuts, Surface, undirected};
use crate::mesh::TriangleId;

/// The boolean compares this many cuts in about a tenth of the time that it takes to make them.
const MAX_CROSSINGS: usize = 4096;

/// Cuts each crowded triangle in four, at the middles of its edges, which moves no surface. `pairs` are the triangles
/// that meet. Returns whether any was crowded.
pub fn quarter_crowded(surface: &mut Surface, pairs: &[[TriangleId; 2]]) -> bool {
    let mut crossings = vec![0_usize; surface.mesh().triangles.len()];
    for &id in pairs.as_flattened() {
        crossings[id] += 1;
    }
    let crowded = surface
        .mesh()
        .triangles_where(|id| crossings[id] > MAX_CROSSINGS);
    if crowded.is_empty() {
        return false;
    }
    let mut cuts = Cuts::default();
    for corner in crowded.into_iter().flat_map(TriangleId::corners) {
        let [from, to] = surface.mesh().edge_points(corner);
        cuts.entry(undirected(surface.mesh().edge(corner)))
            .or_insert_with(|| vec![surface.push_vertex(from.midpoint(to))]);
    }
    surface.split(&cuts);
    true
}
