//! Telling triangles that barely cross from those that truly overlap.

use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, TriangleId};
use glam::DVec3;

/// Two faces lie against each other if their normals are within about 8° of back to back.
const OPPOSED_COSINE: f64 = -0.99;

/// Returns whether two triangles that meet would be apart if one moved by `max_depth`, by the separating axis test.
///
/// Faces that lie back to back count only if they can slide apart in their plane, since otherwise the material on their
/// two sides is joined there.
pub fn is_graze(mesh: &Mesh, pair: [TriangleId; 2], max_depth: f64) -> bool {
    let faces = pair.map(|id| mesh.points(id));
    let normals = faces.map(triangle::normal);
    let edges = faces.map(|[a, b, c]| [b - a, c - b, a - c]);
    let is_shallow = |axis: DVec3| {
        axis.try_normalize()
            .is_some_and(|axis| overlap_along(axis, faces) <= max_depth)
    };

    let mut in_plane = (0..2).flat_map(|face| edges[face].map(|edge| edge.cross(normals[face])));
    if in_plane.any(is_shallow) {
        return true;
    }
    if normals[0].dot(normals[1]) < OPPOSED_COSINE {
        return false;
    }
    let across_edges = edges[0]
        .into_iter()
        .flat_map(|first| edges[1].map(|second| first.cross(second)));
    normals.into_iter().chain(across_edges).any(is_shallow)
}

/// Returns how far one of two triangles must move along a unit vector, either way, to be clear of the other.
fn overlap_along(axis: DVec3, faces: [Triangle; 2]) -> f64 {
    let origin = faces[0][0];
    let [first, second] =
        faces.map(|face| DVec3::from(face.map(|corner| axis.dot(corner - origin))));
    (first.max_element() - second.min_element()).min(second.max_element() - first.min_element())
}
