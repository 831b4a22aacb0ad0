//! Closing the seams that no slicer sees: edges that are open only by index, and hairline cracks.

use super::{CornerId, EdgeTable, IrregularEdge, Mesh, VertexId, Welded, weld_exact, weld_within};
use crate::base::{CHUNK_LEN, position_key};
use glam::DMat3;
use rayon::prelude::*;

/// A hairline is no wider than this fraction of the mesh's diagonal, which is about single
/// precision's step.
const HAIRLINE_FRACTION: f64 = 1e-6;
/// A mesh counts as open only by index if it has at least this many boundary edges for each edge that an exact weld
/// would leave open. Without the weld, a few real holes would be lost among its thousands of open edges.
pub const CLOSED_FOR_EACH_LEFT: usize = 10;
/// With more open edges than this, a sample must show a hairline before all are searched.
const MAX_UNSAMPLED_EDGES: usize = 20_000;
/// The number of vertices in that sample.
const SAMPLES: usize = 16;

/// Returns the exactly welded mesh, if this one is open only by index, or nearly so.
pub fn close_by_index(mesh: &Mesh, edges: &EdgeTable) -> Option<Welded> {
    if edges.is_closed() {
        return None;
    }
    let left = unbalanced_after(edges, |corner| mesh.edge_points(corner).map(position_key));
    if left * CLOSED_FOR_EACH_LEFT > edges.boundary().count() {
        log::debug!(
            "the mesh is not welded by position, which would still leave {left} open edges"
        );
        return None;
    }
    log::debug!("welding a mesh that is open by index, which leaves {left} open edges");
    weld_exact(mesh, None)
}

/// Returns the mesh with its hairline cracks welded, if it has any. Only vertices on open edges
/// move.
pub fn close_hairlines(
    mesh: &Mesh,
    edges: &EdgeTable,
    diagonal: impl FnOnce() -> f64,
) -> Option<Welded> {
    let mut open_vertices: Vec<VertexId> = open_edges(edges)
        .flat_map(|edge| mesh.edge(edge.corner))
        .collect();
    if open_vertices.is_empty() {
        return None;
    }
    let tolerance = HAIRLINE_FRACTION * diagonal();
    // Each edge has listed both its ends.
    let edge_count = open_vertices.len() / 2;
    if edge_count > MAX_UNSAMPLED_EDGES && !sample_has_hairline(mesh, &open_vertices, tolerance) {
        log::debug!(
            "a sample of {edge_count} open edges shows no hairline, so the others are not searched"
        );
        return None;
    }
    open_vertices.par_sort_unstable();
    open_vertices.dedup();
    if !weld_would_close_edges(mesh, edges, &open_vertices, tolerance) {
        return None;
    }
    log::debug!("welding hairline cracks up to {tolerance:e} wide among {edge_count} open edges");
    let mut is_open = vec![false; mesh.positions.len()];
    for &vertex in &open_vertices {
        is_open[vertex] = true;
    }
    weld_within(mesh, tolerance, DMat3::IDENTITY, Some(&is_open))
}

fn open_edges(edges: &EdgeTable) -> impl Iterator<Item = &IrregularEdge> {
    edges.irregular.iter().filter(|edge| !edge.is_balanced())
}

/// Returns whether any of a few of `vertices` has another of them within `tolerance`.
fn sample_has_hairline(mesh: &Mesh, vertices: &[VertexId], tolerance: f64) -> bool {
    vertices
        .iter()
        .step_by(vertices.len() / SAMPLES)
        .any(|&vertex| {
            let position = mesh.position(vertex);
            vertices.par_iter().with_min_len(CHUNK_LEN).any(|&other| {
                other != vertex
                    && mesh.position(other).distance_squared(position) <= tolerance.powi(2)
            })
        })
}

/// Returns whether a weld of the sorted `open_vertices` would move one, and leave fewer open edges.
///
/// It is tried on those vertices alone, since most open meshes have real holes and no hairline.
fn weld_would_close_edges(
    mesh: &Mesh,
    edges: &EdgeTable,
    open_vertices: &[VertexId],
    tolerance: f64,
) -> bool {
    let positions = open_vertices.iter().map(|&vertex| mesh.position(vertex));
    let points = Mesh::from_ids(positions.collect(), Vec::new());
    let trial = weld_within(&points, tolerance, DMat3::IDENTITY, None);
    let Some(trial) = trial.filter(|trial| trial.max_shift > 0.0) else {
        return false;
    };
    let slot_of = |vertex: VertexId| open_vertices.binary_search(&vertex);
    let welded_index =
        |vertex: VertexId| slot_of(vertex).map_or(VertexId::NONE, |slot| trial.new_index[slot]);
    let left = unbalanced_after(edges, |corner| mesh.edge(corner).map(welded_index));
    left < open_edges(edges).count()
}

/// An open edge, whichever way it runs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenEdge<K> {
    /// The keys of its ends, with the lower first.
    ends: [K; 2],
    /// How many more triangles run from the higher end than from the lower.
    surplus: i64,
}

impl<K: Ord + Copy> OpenEdge<K> {
    fn new(edge: &IrregularEdge, [from, to]: [K; 2]) -> Self {
        // This is zero for an edge whose ends become one.
        let direction = from.cmp(&to) as i64;
        Self {
            ends: [from.min(to), from.max(to)],
            surplus: direction * (i64::from(edge.along) - i64::from(edge.against)),
        }
    }
}

/// Returns the number of edges that would still be unbalanced if those with equal `ends` were one.
fn unbalanced_after<K: Ord + Copy + Send>(
    edges: &EdgeTable,
    ends: impl Fn(CornerId) -> [K; 2] + Sync,
) -> usize {
    let mut open: Vec<_> = edges
        .irregular
        .par_iter()
        .filter(|edge| !edge.is_balanced())
        .map(|edge| OpenEdge::new(edge, ends(edge.corner)))
        .collect();
    open.par_sort_unstable();
    open.chunk_by(|a, b| a.ends == b.ends)
        .filter(|same| same.iter().map(|edge| edge.surplus).sum::<i64>() != 0)
        .count()
}
