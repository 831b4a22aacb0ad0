//! Normals recomputed from the winding, weighted by area.

use super::Mesh;
use crate::base::CHUNK_LEN;
use crate::geometry::triangle;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// For what has no direction of its own.
const FALLBACK: DVec3 = DVec3::Z;

/// One unit normal a vertex.
pub fn smooth(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for &corners in &mesh.triangles {
        let cross = triangle::cross(mesh.points_of(corners));
        corners.iter().for_each(|&vertex| sums[vertex as usize] += cross);
    }
    sums.par_iter().with_min_len(CHUNK_LEN).map(|sum| sum.normalize_or(FALLBACK).as_vec3()).collect()
}

/// One unit normal a corner, over the triangles at its vertex that lean at most `crease_degrees`
/// from its own.
pub fn creased(mesh: &Mesh, crease_degrees: f64) -> Vec<[Vec3; 3]> {
    // Past this many, a vertex's triangles are sampled, so that a huge fan is not quadratic.
    const MOST_NEIGHBOURS: usize = 48;
    let least_agreement = crease_degrees.to_radians().cos() as f32 - 1e-6;
    let face = |&corners: &[u32; 3]| triangle::cross(mesh.points_of(corners)).normalize_and_length();
    let faces: Vec<(Vec3, f64)> = mesh
        .triangles
        .par_iter()
        .with_min_len(CHUNK_LEN)
        .map(face)
        .map(|(normal, weight)| (normal.as_vec3(), weight))
        .collect();
    let mut starts = vec![0_u32; mesh.positions.len() + 1];
    mesh.triangles.as_flattened().iter().for_each(|&vertex| starts[vertex as usize] += 1);
    (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let mut around = vec![0_u32; 3 * mesh.triangles.len()];
    for (corner, &vertex) in mesh.triangles.as_flattened().iter().enumerate() {
        starts[vertex as usize] -= 1;
        around[starts[vertex as usize] as usize] = corner as u32 / 3;
    }
    let corner_normal = |vertex: u32, (own, own_weight): (Vec3, f64)| {
        let neighbours = &around[starts[vertex as usize] as usize..starts[vertex as usize + 1] as usize];
        let sampled = neighbours
            .iter()
            .step_by(neighbours.len().div_ceil(MOST_NEIGHBOURS))
            .map(|&triangle| faces[triangle as usize]);
        let agreeing = sampled.filter(|(normal, _)| own_weight == 0.0 || normal.dot(own) >= least_agreement);
        let sum: DVec3 = agreeing.map(|(normal, weight)| normal.as_dvec3() * weight).sum();
        sum.try_normalize()
            .map_or(if own_weight > 0.0 { own } else { FALLBACK.as_vec3() }, |normal| normal.as_vec3())
    };
    mesh.triangles
        .par_iter()
        .with_min_len(CHUNK_LEN)
        .zip(&faces)
        .map(|(corners, &face)| corners.map(|vertex| corner_normal(vertex, face)))
        .collect()
}
