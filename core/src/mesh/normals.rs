//! Normals recomputed from the winding, weighted by area.

use super::{CornerId, Mesh, TriangleId, VertexId};
use crate::base::CHUNK_LEN;
use crate::geometry::{Triangle, triangle};
use glam::{DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// The normal of a vertex whose triangles give it no direction.
const FALLBACK: DVec3 = DVec3::Z;

/// The cosine of the crease angle is lowered by this, so that rounding makes no crease at exactly
/// that angle.
const COSINE_SLACK: f32 = 1e-6;
/// A vertex with more triangles than this has them sampled, so that a huge fan is not quadratic.
const MAX_NEIGHBOURS: usize = 48;

/// Returns one unit normal for each vertex.
pub fn smooth(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for &corners in &mesh.triangles {
        let cross = triangle::cross(mesh.points_of(corners));
        for vertex in corners {
            sums[vertex] += cross;
        }
    }
    sums.par_iter()
        .with_min_len(CHUNK_LEN)
        .map(|sum| sum.normalize_or(FALLBACK).as_vec3())
        .collect()
}

/// Normals for corners that keep sharp edges sharp. Each is the mean over those triangles at the
/// corner's vertex that are within the crease angle of the corner's triangle.
pub struct Creased<'a> {
    mesh: &'a Mesh,
    /// The cosine of the crease angle.
    min_cosine: f32,
    /// Each triangle's unit normal, and its area relative to the others.
    faces: Vec<Vec4>,
    /// The normal of each vertex, which all its corners have if it has no crease.
    smooth: Vec<Vec3>,
    at_creases: CreaseTriangles,
}

/// The triangles at each vertex that may have a crease.
struct CreaseTriangles {
    /// For each vertex, the index in `triangles` at which its own begin. One more entry holds the total.
    starts: Vec<u32>,
    triangles: Vec<TriangleId>,
}

impl CreaseTriangles {
    /// Lists the triangles by a counting sort. `faces` and `smooth` are as in [`Creased`].
    fn new(mesh: &Mesh, faces: &[Vec4], smooth: &[Vec3], crease_degrees: f64) -> Self {
        // If all normals at a vertex are within half the crease angle of their mean, no two of them make a crease.
        let near_mean = (crease_degrees / 2.0).to_radians().cos() as f32;
        let mut has_crease = vec![false; smooth.len()];
        let mut starts = vec![0_u32; smooth.len() + 1];
        for (corners, face) in mesh.triangles.iter().zip(faces) {
            for vertex in *corners {
                has_crease[vertex] |=
                    (face.w > 0.0) & (smooth[vertex].dot(face.truncate()) < near_mean);
                starts[vertex] += 1;
            }
        }
        // Each count becomes the end of that vertex's triangles, and filling them moves it back to
        // the start.
        let mut total = 0;
        for (start, &has_crease) in starts.iter_mut().zip(has_crease.iter().chain(&[false])) {
            total += if has_crease { *start } else { 0 };
            *start = total;
        }
        let mut triangles = vec![TriangleId(0); total as usize];
        for (corner, &vertex) in (0..).map(CornerId).zip(mesh.triangles.as_flattened()) {
            if has_crease[vertex] {
                starts[vertex] -= 1;
                triangles[starts[vertex] as usize] = corner.triangle();
            }
        }
        Self { starts, triangles }
    }

    /// Returns the triangles at a vertex, or none if it has no crease.
    #[inline]
    fn at(&self, vertex: VertexId) -> &[TriangleId] {
        &self.triangles[self.starts[vertex] as usize..self.starts[vertex.index() + 1] as usize]
    }
}

/// Returns a triangle's unit normal, with its area in multiples of `unit_area` as `w`. A triangle
/// with no area gets zero.
#[inline]
fn normal_and_weight(points: Triangle, unit_area: f64) -> Vec4 {
    let (normal, area) = triangle::cross(points).normalize_and_length();
    if area > 0.0 {
        normal.extend(area / unit_area).as_vec4()
    } else {
        Vec4::ZERO
    }
}

impl<'a> Creased<'a> {
    /// Prepares the normals. Triangles that differ by more than `crease_degrees` keep a sharp edge
    /// between them.
    pub fn new(mesh: &'a Mesh, crease_degrees: f64) -> Self {
        // Areas are taken relative to the mesh's size, so that they fit single precision.
        let unit_area = mesh
            .vertex_bounds()
            .size()
            .length_squared()
            .max(f64::MIN_POSITIVE);
        let faces: Vec<Vec4> = mesh
            .triangles
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .map(|&corners| normal_and_weight(mesh.points_of(corners), unit_area))
            .collect();
        let smooth = smooth(mesh);
        Self {
            mesh,
            min_cosine: crease_degrees.to_radians().cos() as f32 - COSINE_SLACK,
            at_creases: CreaseTriangles::new(mesh, &faces, &smooth, crease_degrees),
            faces,
            smooth,
        }
    }

    /// Returns the unit normal at corner 0, 1 or 2 of a triangle.
    #[inline]
    pub fn at(&self, triangle: impl Into<TriangleId>, corner: usize) -> Vec3 {
        let triangle = triangle.into();
        let vertex = self.mesh.triangles[triangle][corner];
        let neighbours = self.at_creases.at(vertex);
        if neighbours.is_empty() {
            return self.smooth[vertex];
        }
        let face_normal = Vec3A::from_vec4(self.faces[triangle]);
        if face_normal == Vec3A::ZERO {
            return self.smooth[vertex];
        }
        let step = neighbours.len().div_ceil(MAX_NEIGHBOURS);
        let mut sum = Vec3A::ZERO;
        for &neighbour in neighbours.iter().step_by(step) {
            let face = self.faces[neighbour];
            let normal = Vec3A::from_vec4(face);
            let is_smooth = normal.dot(face_normal) >= self.min_cosine;
            let weight = if is_smooth { face.w } else { 0.0 };
            sum += normal * weight;
        }
        sum.normalize_or(face_normal).into()
    }
}
