//! A mesh's triangles reordered into consecutive runs that can be culled. Drawing all of `order`
//! draws the whole mesh.

use super::morton_order;
use crate::geometry::{Bounds, Triangle, triangle};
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
        let mut order = morton_order(mesh.triangles.len(), |id| {
            triangle::centroid(mesh.points(id))
        });
        order.par_sort_by_key(|&id| group(id));
        let blocks: Vec<&mut [u32]> = order
            .chunk_by_mut(|&a, &b| group(a) == group(b))
            .flat_map(|same| same.chunks_mut(TRIANGLES_PER_CLUSTER))
            .collect();
        let by_facing = |block: &mut [u32]| {
            let mut faces: Vec<_> = block
                .iter()
                .map(|&id| Face::new(id, mesh.points(id)))
                .collect();
            faces.sort_by_key(|face| face.facing);
            block
                .iter_mut()
                .zip(&faces)
                .for_each(|(id, face)| *id = face.id);
            faces
                .chunk_by(|a, b| a.facing == b.facing)
                .map(|faces| Cluster::over(mesh, faces))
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

struct Face {
    id: u32,
    /// Its normal's main axis and signs.
    facing: u32,
    normal: DVec3,
}

impl Face {
    fn new(id: u32, corners: Triangle) -> Self {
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

    /// Whether all its triangles turn their backs on the eye: a point, or with `w` zero a direction
    /// towards it. Skipping them is right only where no back face can be seen.
    pub fn faces_away_from(&self, eye: DVec4) -> bool {
        /// Faces seen nearly edge-on stay, since rounding decides whether they cover a pixel.
        const MARGIN: f64 = 0.05;
        let sight = self.bounds.centre() * eye.w - eye.truncate();
        self.cone.is_some_and(|(axis, sine)| {
            axis.dot(sight)
                > (sine + MARGIN) * sight.length() + eye.w * self.bounds.diagonal() / 2.0
        })
    }
}
