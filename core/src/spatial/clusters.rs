//! A mesh's triangles reordered into consecutive runs that can be culled. Drawing all of `order`
//! draws the whole mesh.

use super::morton_order;
use crate::geometry::{Bounds, triangle};
use crate::mesh::Mesh;
use glam::{DVec3, DVec4};
use rayon::prelude::*;
use std::ops::Range;

const TRIANGLES_PER_CLUSTER: usize = 1024;

/// A drawing order in which neighbouring triangles that face alike are consecutive (meshlets).
pub struct Clusters {
    /// The mesh's own number for each triangle, in drawing order.
    pub order: Vec<u32>,
    /// Together they cover `order`.
    pub list: Vec<Cluster>,
}

/// In the mesh's own space, where culling is right under any transform.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// A stretch of `order`.
    pub run: Range<u32>,
    /// Round its triangles.
    pub bounds: Bounds,
    /// The middle of the normals, and the sine of how far they stray from it; `None` past a right angle.
    pub cone: Option<(DVec3, f64)>,
}

impl Clusters {
    /// Triangles with equal `group` end up together, and no cluster mixes two groups.
    pub fn new<G: Ord + Send>(mesh: &Mesh, group: impl Fn(u32) -> G + Sync) -> Self {
        let mut order = morton_order(mesh.triangles.len(), |id| triangle::centroid(mesh.points(id)));
        order.par_sort_by_key(|&id| group(id));
        let facing = |&id: &u32| {
            // Adding zero keeps the faces along an axis together, whatever the sign of their zeros.
            let normal = triangle::cross(mesh.points(id)) + 0.0;
            (normal.abs().max_position(), normal.is_negative_bitmask())
        };
        let blocks: Vec<&mut [u32]> = order
            .chunk_by_mut(|&a, &b| group(a) == group(b))
            .flat_map(|same| same.chunks_mut(TRIANGLES_PER_CLUSTER))
            .collect();
        let by_facing = |block: &mut [u32]| {
            block.sort_by_cached_key(facing);
            block
                .chunk_by(|a, b| facing(a) == facing(b))
                .map(|ids| Cluster::over(mesh, ids))
                .collect::<Vec<_>>()
        };
        let mut list: Vec<Cluster> = blocks.into_par_iter().flat_map_iter(by_facing).collect();
        let mut start = 0;
        for cluster in &mut list {
            cluster.run = start..start + cluster.run.end;
            start = cluster.run.end;
        }
        Self { order, list }
    }
}

impl Cluster {
    fn over(mesh: &Mesh, ids: &[u32]) -> Self {
        let normals: Vec<_> = ids
            .iter()
            .map(|&id| triangle::normal(mesh.points(id)))
            .filter(|&normal| normal != DVec3::ZERO)
            .collect();
        let axis = normals.iter().sum::<DVec3>().normalize_or_zero();
        let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f64::min);
        let bounds = ids.iter().map(|&id| Bounds::of_triangle(mesh.points(id))).collect();
        Self {
            run: 0..ids.len() as u32,
            bounds,
            cone: (cosine > 0.0).then(|| (axis, (1.0 - cosine * cosine).sqrt())),
        }
    }

    /// Whether all its triangles turn their backs on the eye: a point, or with `w` zero a direction
    /// towards it. Skipping them is right only where no back face can be seen.
    pub fn faces_away_from(&self, eye: DVec4) -> bool {
        /// Faces seen nearly edge-on stay, since rounding decides whether they cover a pixel.
        const MARGIN: f64 = 0.05;
        let sight = self.bounds.centre() * eye.w - eye.truncate();
        self.cone.is_some_and(|(axis, sine)| {
            axis.dot(sight) > (sine + MARGIN) * sight.length() + eye.w * self.bounds.diagonal() / 2.0
        })
    }
}
