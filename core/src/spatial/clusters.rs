//! A mesh's triangles, reordered into consecutive runs that the renderer can cull.
//!
//! The triangles are sorted along a Morton curve, cut into blocks, and each block is split by the
//! way that its triangles face. Drawing all of [`Clusters::order`] draws the whole mesh.

use super::morton_order;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, TriangleId};
use glam::{DVec3, DVec4};
use rayon::prelude::*;
use std::ops::Range;

/// The number of triangles in a block, before it is split by facing.
const MAX_CLUSTER_TRIANGLES: usize = 1024;

/// A drawing order in which neighbouring triangles that face alike are consecutive (meshlets).
pub struct Clusters {
    /// The mesh's triangle numbers, in drawing order.
    pub order: Vec<TriangleId>,
    /// The clusters, which together cover `order`.
    pub list: Vec<Cluster>,
}

/// A run of triangles. It is described in the mesh's space, where culling is right under any
/// transform.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The range of [`Clusters::order`] that holds its triangles.
    pub run: Range<u32>,
    /// The box round its triangles.
    pub bounds: Bounds,
    /// The axis of a cone that holds its normals, and the sine of the cone's half angle. It is
    /// `None` if that angle would be a right angle or more.
    pub cone: Option<(DVec3, f64)>,
}

impl Clusters {
    /// Clusters a mesh. Triangles with equal `group` end up together, and no cluster mixes two
    /// groups.
    pub fn new<G: Ord + Send>(mesh: &Mesh, group: impl Fn(TriangleId) -> G + Sync) -> Self {
        let order = morton_order(mesh.triangles.len(), |id| {
            triangle::centroid(mesh.points(TriangleId(id)))
        });
        let mut order: Vec<TriangleId> = bytemuck::cast_vec(order);
        order.par_sort_by_key(|&id| group(id));
        let blocks: Vec<&mut [TriangleId]> = order
            .chunk_by_mut(|&a, &b| group(a) == group(b))
            .flat_map(|same| same.chunks_mut(MAX_CLUSTER_TRIANGLES))
            .collect();
        let mut list: Vec<Cluster> = blocks
            .into_par_iter()
            .flat_map_iter(|block| split_by_facing(mesh, block))
            .collect();
        // Each run starts at zero so far, and is now moved to its place in `order`.
        let mut start = 0;
        for cluster in &mut list {
            cluster.run = start..start + cluster.run.end;
            start = cluster.run.end;
        }
        Self { order, list }
    }
}

/// Sorts a block by the way that its triangles face, and returns a cluster for each way.
fn split_by_facing(mesh: &Mesh, block: &mut [TriangleId]) -> Vec<Cluster> {
    let mut faces: Vec<_> = block
        .iter()
        .map(|&id| Face::new(id, mesh.points(id)))
        .collect();
    faces.sort_by_key(|face| face.facing);
    for (id, face) in block.iter_mut().zip(&faces) {
        *id = face.id;
    }
    faces
        .chunk_by(|a, b| a.facing == b.facing)
        .map(|faces| Cluster::over(mesh, faces))
        .collect()
}

struct Face {
    id: TriangleId,
    /// A sort key for the way that it faces: 8 times the normal's main axis, plus a bit for each negative coordinate.
    facing: u32,
    normal: DVec3,
}

impl Face {
    fn new(id: TriangleId, corners: Triangle) -> Self {
        // Adding zero keeps the faces along an axis together, whatever the sign of their zeros.
        let normal = triangle::normal(corners) + 0.0;
        Self {
            id,
            facing: 8 * normal.abs().max_position() as u32 + normal.is_negative_bitmask(),
            normal,
        }
    }
}

impl Cluster {
    fn over(mesh: &Mesh, faces: &[Face]) -> Self {
        let normals = faces
            .iter()
            .map(|face| face.normal)
            .filter(|&normal| normal != DVec3::ZERO);
        let axis = normals.clone().sum::<DVec3>().normalize_or_zero();
        let cosine = normals.map(|normal| normal.dot(axis)).fold(1.0, f64::min);
        let bounds = faces
            .iter()
            .map(|face| Bounds::of_triangle(mesh.points(face.id)))
            .collect();
        Self {
            run: 0..faces.len() as u32,
            bounds,
            cone: (cosine > 0.0).then(|| (axis, (1.0 - cosine * cosine).sqrt())),
        }
    }

    /// Returns whether all its triangles face away from the eye. The eye is a point or, if `w` is
    /// zero, a direction towards it. Skipping them is right only where no back face can be seen.
    pub fn faces_away_from(&self, eye: DVec4) -> bool {
        /// This is added to the cone's sine, so that faces seen nearly edge-on stay: rounding
        /// decides whether they cover a pixel.
        const MARGIN: f64 = 0.05;
        let sight = self.bounds.centre() * eye.w - eye.truncate();
        self.cone.is_some_and(|(axis, sine)| {
            axis.dot(sight)
                > (sine + MARGIN) * sight.length() + eye.w * self.bounds.diagonal() / 2.0
        })
    }
}
