//! The triangles that only one of two meshes has.

use crate::mesh::{Mesh, TriangleId, VertexId, oriented_identity, weld_exact, weld_within};
use glam::DMat3;
use rayon::prelude::*;

/// Returns for each mesh, in order, the triangles that the other lacks. Positions within `noise` of
/// each other are the same.
///
/// The triangles of both are put in one mesh and welded, so that equal triangles get the same
/// vertices. The exact weld is cheap and settles most, and only the rest are welded within `noise`.
pub(super) fn unmatched([old, new]: [&Mesh; 2], noise: f64) -> [Vec<TriangleId>; 2] {
    let [old_ids, new_ids] = changed_in_file_order([old, new]);
    let mut both = Mesh::default();
    append(&mut both, old, &old_ids);
    append(&mut both, new, &new_ids);
    let first_new = TriangleId::at(old_ids.len());

    if let Some(welded) = weld_exact(&both, None) {
        both = welded.mesh;
    }
    let mut left = without_partner(&both, both.triangle_ids().collect(), first_new);
    if !left.is_empty() {
        let eligible = vertices_used_by(&both, &left);
        if let Some(welded) = weld_within(&both, noise, DMat3::IDENTITY, Some(&eligible)) {
            both = welded.mesh;
            left = without_partner(&both, left, first_new);
        }
    }

    left.par_sort_unstable();
    let (of_old, of_new) = left.split_at(left.partition_point(|&id| id < first_new));
    let only_old = of_old.iter().map(|&id| old_ids[id]);
    let only_new = of_new
        .iter()
        .map(|&id| new_ids[id.index() - first_new.index()]);
    [only_old.collect(), only_new.collect()]
}

/// Returns for each mesh the triangles that the other does not have at the same index. An edit
/// often leaves most triangles where they were in the file, and those need no matching.
fn changed_in_file_order([old, new]: [&Mesh; 2]) -> [Vec<TriangleId>; 2] {
    let common = old.triangles.len().min(new.triangles.len());
    let changed = old.triangles_where(|id| id.index() < common && old.points(id) != new.points(id));
    [old, new].map(|mesh| {
        let further = (common..mesh.triangles.len()).map(TriangleId::at);
        changed.iter().copied().chain(further).collect()
    })
}

/// Copies some triangles of `source` to `target`, with the vertices that they use.
fn append(target: &mut Mesh, source: &Mesh, triangles: &[TriangleId]) {
    if triangles.is_empty() {
        return;
    }
    let mut new_index = vec![VertexId::NONE; source.positions.len()];
    target.triangles.reserve(triangles.len());
    for &id in triangles {
        let vertices = source.triangles[id];
        for vertex in vertices {
            if new_index[vertex] == VertexId::NONE {
                new_index[vertex] = VertexId::at(target.positions.len());
                target.positions.push(source.position(vertex));
            }
        }
        target
            .triangles
            .push(vertices.map(|vertex| new_index[vertex]));
    }
}

/// Returns for each vertex whether one of `triangles` uses it.
pub(super) fn vertices_used_by(mesh: &Mesh, triangles: &[TriangleId]) -> Vec<bool> {
    let mut is_used = vec![false; mesh.positions.len()];
    for &id in triangles {
        for vertex in mesh.triangles[id] {
            is_used[vertex] = true;
        }
    }
    is_used
}

/// Pairs each triangle below `first_new` with an equal one from there on, and returns the rest.
fn without_partner(
    mesh: &Mesh,
    triangles: Vec<TriangleId>,
    first_new: TriangleId,
) -> Vec<TriangleId> {
    let mut keyed: Vec<_> = triangles
        .into_par_iter()
        .map(|id| (oriented_identity(mesh.triangles[id]), id))
        .collect();
    keyed.par_sort_unstable();
    let mut left = Vec::new();
    for equal in keyed.chunk_by(|(a, _), (b, _)| a == b) {
        // The old ones come first, so pairs are taken off the two ends.
        let old_count = equal.partition_point(|&(_, id)| id < first_new);
        let pairs = old_count.min(equal.len() - old_count);
        left.extend(equal[pairs..equal.len() - pairs].iter().map(|&(_, id)| id));
    }
    left
}
