//! The triangles that only one of two meshes has.

use crate::mesh::{Mesh, oriented_identity, weld_exact, weld_within};
use glam::DMat3;
use rayon::prelude::*;

/// For each mesh, in order. Positions within `noise` of each other are the same.
pub(super) fn unmatched(meshes: [&Mesh; 2], noise: f64) -> [Vec<u32>; 2] {
    let offset = meshes[0].positions.len() as u32;
    let shifted = meshes[1].triangles.iter().map(|triangle| triangle.map(|vertex| vertex + offset));
    let both = Mesh::new(
        [&meshes[0].positions[..], &meshes[1].positions].concat(),
        meshes[0].triangles.iter().copied().chain(shifted).collect(),
    );
    let mut both = weld_exact(&both, None).map_or(both, |welded| welded.mesh);
    let split = meshes[0].triangles.len() as u32;
    let mut left = without_partner(&both, both.triangle_ids().collect(), split);
    if !left.is_empty() {
        let mut eligible = vec![false; both.positions.len()];
        left.iter()
            .flat_map(|&triangle| both.triangles[triangle as usize])
            .for_each(|vertex| eligible[vertex as usize] = true);
        both = weld_within(&both, noise, DMat3::IDENTITY, Some(&eligible)).map_or(both, |welded| welded.mesh);
        left = without_partner(&both, left, split);
    }
    left.par_sort_unstable();
    let second = left.split_off(left.partition_point(|&triangle| triangle < split));
    [left, second.into_iter().map(|triangle| triangle - split).collect()]
}

/// Triangles below `split` pair off with equal ones above it.
fn without_partner(mesh: &Mesh, triangles: Vec<u32>, split: u32) -> Vec<u32> {
    let mut keyed: Vec<_> = triangles
        .into_par_iter()
        .map(|triangle| (oriented_identity(mesh.triangles[triangle as usize]), triangle))
        .collect();
    keyed.par_sort_unstable();
    let surplus = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|equal| {
        let first_mesh = equal.partition_point(|entry| entry.1 < split);
        let pairs = first_mesh.min(equal.len() - first_mesh);
        &equal[pairs..equal.len() - pairs]
    });
    surplus.map(|entry| entry.1).collect()
}
