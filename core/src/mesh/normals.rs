//! Normals recomputed from the winding, weighted by area.

use super::Mesh;
use crate::base::CHUNK_LEN;
use crate::geometry::triangle;
use glam::{DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// For what has no direction of its own.
const FALLBACK: DVec3 = DVec3::Z;

/// One unit normal a vertex.
pub fn smooth(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for &corners in &mesh.triangles {
        let cross = triangle::cross(mesh.points_of(corners));
        corners
            .iter()
            .for_each(|&vertex| sums[vertex as usize] += cross);
    }
    sums.par_iter()
        .with_min_len(CHUNK_LEN)
        .map(|sum| sum.normalize_or(FALLBACK).as_vec3())
        .collect()
}

/// Normals for corners, each over the triangles at its vertex that lean at most a given angle from its own.
pub struct Creased<'a> {
    mesh: &'a Mesh,
    least_agreement: f32,
    /// Each triangle's unit normal, and its area relative to the others.
    faces: Vec<Vec4>,
    /// The one normal of a vertex with no crease.
    smooth: Vec<Vec3>,
    /// Where each vertex's triangles begin in `around`. One with no crease has none there.
    starts: Vec<u32>,
    around: Vec<u32>,
}

impl<'a> Creased<'a> {
    /// Triangles that differ by more than `crease_degrees` keep a sharp edge between them.
    pub fn new(mesh: &'a Mesh, crease_degrees: f64) -> Self {
        let unit_area = mesh
            .vertex_bounds()
            .size()
            .length_squared()
            .max(f64::MIN_POSITIVE);
        let face = |&corners: &[u32; 3]| match triangle::cross(mesh.points_of(corners))
            .normalize_and_length()
        {
            (normal, area) if area > 0.0 => normal.extend(area / unit_area).as_vec4(),
            _ => Vec4::ZERO,
        };
        let faces: Vec<Vec4> = mesh
            .triangles
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .map(face)
            .collect();
        let smooth = smooth(mesh);
        // Triangles within half the angle of their mean are within all of it of each other.
        let near_mean = (crease_degrees / 2.0).to_radians().cos() as f32;
        let (mut has_crease, mut starts) =
            (vec![false; smooth.len()], vec![0_u32; smooth.len() + 1]);
        for (corners, face) in mesh.triangles.iter().zip(&faces) {
            for vertex in corners.map(|vertex| vertex as usize) {
                has_crease[vertex] |=
                    (face.w > 0.0) & (smooth[vertex].dot(face.truncate()) < near_mean);
                starts[vertex] += 1;
            }
        }
        let mut total = 0;
        for (start, &has_crease) in starts.iter_mut().zip(has_crease.iter().chain(&[false])) {
            total += if has_crease { *start } else { 0 };
            *start = total;
        }
        let mut around = vec![0_u32; total as usize];
        for (corner, &vertex) in (0..)
            .zip(mesh.triangles.as_flattened())
            .filter(|(_, vertex)| has_crease[**vertex as usize])
        {
            starts[vertex as usize] -= 1;
            around[starts[vertex as usize] as usize] = corner / 3;
        }
        Self {
            mesh,
            least_agreement: crease_degrees.to_radians().cos() as f32 - 1e-6,
            faces,
            smooth,
            starts,
            around,
        }
    }

    /// The unit normal at corner 0, 1 or 2 of a triangle.
    #[inline]
    pub fn at(&self, triangle: u32, corner: usize) -> Vec3 {
        // Past this many, a vertex's triangles are sampled, so that a huge fan is not quadratic.
        const MAX_NEIGHBOURS: usize = 48;
        let vertex = self.mesh.triangles[triangle as usize][corner] as usize;
        let neighbours =
            &self.around[self.starts[vertex] as usize..self.starts[vertex + 1] as usize];
        if neighbours.is_empty() {
            return self.smooth[vertex];
        }
        let own = Vec3A::from_vec4(self.faces[triangle as usize]);
        if own == Vec3A::ZERO {
            return self.smooth[vertex];
        }
        let sampled = neighbours
            .iter()
            .step_by(neighbours.len().div_ceil(MAX_NEIGHBOURS));
        let weighted = |&other: &u32| {
            let face = self.faces[other as usize];
            let normal = Vec3A::from_vec4(face);
            normal
                * if normal.dot(own) >= self.least_agreement {
                    face.w
                } else {
                    0.0
                }
        };
        sampled
            .map(weighted)
            .sum::<Vec3A>()
            .normalize_or(own)
            .into()
    }
}
