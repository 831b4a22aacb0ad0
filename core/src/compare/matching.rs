//! The triangles that only one of two meshes has.

use crate::base::NONE;
use crate::mesh::{Mesh, oriented_identity, weld_exact, weld_within};
use glam::DMat3;
use rayon::prelude::*;

/// For each mesh, in order. Positions within `noise` of each other are the same.
pub(super) fn unmatched(meshes @ [old, new]: [&Mesh; 2], noise: f64) -> [Vec<u32>; 2] {
    // An edit often leaves most triangles where they were in the file.
    let shared = old.triangles.len().min(new.triangles.len()) as u32;
    let changed = old.triangles_where(|id| id < shared && old.points(id) != new.points(id));
    let ids = meshes.map(|mesh| {
        changed
            .iter()
            .copied()
            .chain(shared..mesh.triangles.len() as u32)
            .collect::<Vec<_>>()
    });
    let mut both = Mesh::default();
    for (mesh, ids) in meshes.iter().zip(&ids) {
        let mut new_index = vec![
            NONE;
            if ids.is_empty() {
                0
            } else {
                mesh.positions.len()
            }
        ];
        let mut renumber = |vertex: u32| {
            if new_index[vertex as usize] == NONE {
                new_index[vertex as usize] = both.positions.len() as u32;
                both.positions.push(mesh.position(vertex));
            }
            new_index[vertex as usize]
        };
        both.triangles.extend(
            ids.iter()
                .map(|&id| mesh.triangles[id as usize].map(&mut renumber)),
        );
    }
    let mut both = weld_exact(&both, None).map_or(both, |welded| welded.mesh);
    let split = ids[0].len() as u32;
    let mut left = without_partner(&both, both.triangle_ids().collect(), split);
    if !left.is_empty() {
        let mut eligible = vec![false; both.positions.len()];
        left.iter()
            .flat_map(|&triangle| both.triangles[triangle as usize])
            .for_each(|vertex| eligible[vertex as usize] = true);
        if let Some(welded) = weld_within(&both, noise, DMat3::IDENTITY, Some(&eligible)) {
            both = welded.mesh;
            left = without_partner(&both, left, split);
        }
    }
    left.par_sort_unstable();
    let (first, second) = left.split_at(left.partition_point(|&triangle| triangle < split));
    [
        first
            .iter()
            .map(|&triangle| ids[0][triangle as usize])
            .collect(),
        second
            .iter()
            .map(|&triangle| ids[1][(triangle - split) as usize])
            .collect(),
    ]
}

/// Triangles below `split` pair off with equal ones above it.
fn without_partner(mesh: &Mesh, triangles: Vec<u32>, split: u32) -> Vec<u32> {
    let mut keyed: Vec<_> = triangles
        .into_par_iter()
        .map(|triangle| {
            (
                oriented_identity(mesh.triangles[triangle as usize]),
                triangle,
            )
        })
        .collect();
    keyed.par_sort_unstable();
    let surplus = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|equal| {
        let first_mesh = equal.partition_point(|entry| entry.1 < split);
        let pairs = first_mesh.min(equal.len() - first_mesh);
        &equal[pairs..equal.len() - pairs]
    });
    surplus.map(|entry| entry.1).collect()
}
