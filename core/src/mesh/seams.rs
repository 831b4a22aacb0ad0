//! Closing the seams that no slicer sees: edges that are open only by index, and hairline cracks.

use super::{EdgeTable, IrregularEdge, Mesh, Welded, weld_exact, weld_within};
use crate::base::{CHUNK_LEN, NONE, position_key};
use glam::DMat3;
use rayon::prelude::*;

/// A hairline is no wider than this share of the mesh's diagonal, which is about single precision's step.
const HAIRLINE: f64 = 1e-6;
/// A mesh is open by index if an exact weld closes this many open edges for each that it leaves:
/// a few real holes would be lost among its thousands of open edges.
pub const CLOSED_FOR_EACH_LEFT: usize = 10;
/// With more open edges than this, a sample must show a hairline before all are searched.
const MAX_UNSAMPLED: usize = 20_000;
const SAMPLES: usize = 16;

/// The exactly welded mesh, if this one is open only by index, or nearly so.
pub fn close_by_index(mesh: &Mesh, edges: &EdgeTable) -> Option<Welded> {
    if edges.is_closed() {
        return None;
    }
    let left = unbalanced_after(edges, |corner| mesh.edge_points(corner).map(position_key));
    if left * CLOSED_FOR_EACH_LEFT > edges.boundary().count() {
        return None;
    }
    weld_exact(mesh, None)
}

/// The mesh with its hairline cracks welded, if it has any. Only vertices on open edges move.
pub fn close_hairlines(
    mesh: &Mesh,
    edges: &EdgeTable,
    diagonal: impl FnOnce() -> f64,
) -> Option<Welded> {
    let open_edges = || edges.irregular.iter().filter(|edge| !edge.is_balanced());
    let mut rim: Vec<u32> = open_edges()
        .flat_map(|edge| mesh.edge(edge.corner))
        .collect();
    if rim.is_empty() {
        return None;
    }
    let tolerance = HAIRLINE * diagonal();
    let has_partner = |&vertex: &u32| {
        let is_near = |&other: &u32| {
            other != vertex
                && mesh.position(other).distance_squared(mesh.position(vertex)) <= tolerance.powi(2)
        };
        rim.par_iter().with_min_len(CHUNK_LEN).any(is_near)
    };
    if rim.len() > 2 * MAX_UNSAMPLED && !rim.iter().step_by(rim.len() / SAMPLES).any(has_partner) {
        return None;
    }
    rim.par_sort_unstable();
    rim.dedup();

    // Tried on the rim alone first, since most open meshes have real holes and no hairline.
    let points = Mesh::new(
        rim.iter().map(|&vertex| mesh.position(vertex)).collect(),
        Vec::new(),
    );
    let trial = weld_within(&points, tolerance, DMat3::IDENTITY, None)
        .filter(|trial| trial.max_shift > 0.0)?;
    let welded_index = |vertex: u32| {
        rim.binary_search(&vertex)
            .map_or(NONE, |slot| trial.new_index[slot])
    };
    if unbalanced_after(edges, |corner| mesh.edge(corner).map(welded_index)) >= open_edges().count()
    {
        return None;
    }
    let mut is_on_rim = vec![false; mesh.positions.len()];
    for &vertex in &rim {
        is_on_rim[vertex as usize] = true;
    }
    weld_within(mesh, tolerance, DMat3::IDENTITY, Some(&is_on_rim))
}

/// How many edges would still be unbalanced if those with equal `ends` were one.
fn unbalanced_after<K: Ord + Copy + Send>(
    edges: &EdgeTable,
    ends: impl Fn(u32) -> [K; 2] + Sync,
) -> usize {
    let surplus = |edge: &IrregularEdge| {
        let [from, to] = ends(edge.corner);
        let direction = from.cmp(&to) as i64;
        (
            [from.min(to), from.max(to)],
            direction * (i64::from(edge.along) - i64::from(edge.against)),
        )
    };
    let mut uses: Vec<_> = edges
        .irregular
        .par_iter()
        .filter(|edge| !edge.is_balanced())
        .map(surplus)
        .collect();
    uses.par_sort_unstable();
    uses.chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.iter().map(|edge| edge.1).sum::<i64>() != 0)
        .count()
}
