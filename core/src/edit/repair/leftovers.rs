//! Dropping what is no surface, without opening the surface: duplicates, flat triangles and unused vertices.

use super::cracks::open_corners;
use super::surface::{Cuts, Surface, undirected};
use super::{RepairLog, RepairStep};
use crate::edit::clean_up::mark_duplicates;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{EdgeTable, Mesh, TriangleId, VertexId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each pass takes flat triangles that share no vertex. Dissolving one can make another, so the passes are limited.
const MAX_PASSES: usize = 40;
/// A flat triangle whose short side is under this fraction of its long one is a needle. Any other is a cap.
const NEEDLE_RATIO: f64 = 1e-5;
/// A sheet that is narrower than this is a sliver. No printer draws so fine a line.
const SLIVER_MM: f64 = 0.05;
/// On a tiny mesh, whose unit may be wrong, a sliver is under this fraction of the diagonal instead.
const SLIVER_FRACTION: f64 = 1e-4;

/// Drops the duplicate triangles. If dropping them all would leave more edges open, it drops none.
pub fn drop_copies(surface: &mut Surface, log: &mut RepairLog) {
    let mesh = surface.mesh();
    let edges = surface.shape.edges();
    if edges.duplicates.is_empty() {
        return;
    }
    let mut is_copy = vec![false; mesh.triangles.len()];
    mark_duplicates(&surface.shape, &mut is_copy);
    let (copies, kept): (Vec<TriangleId>, Vec<TriangleId>) =
        mesh.triangle_ids().partition(|&id| is_copy[id]);
    let kept_triangles = kept.iter().map(|&id| mesh.triangles[id]).collect();
    let without_copies = Mesh::from_ids(mesh.positions.clone(), kept_triangles);
    if open_corners(&EdgeTable::new(&without_copies)).count() > open_corners(edges).count() {
        // The duplicates are then the shared faces of bodies that touch, which uniting deals with.
        log::debug!(
            "kept {} duplicates: dropping them would open the surface",
            copies.len()
        );
        return;
    }
    log.note(
        RepairStep::DropLeftovers,
        copies.len(),
        surface.places_of(copies.clone()),
    );
    surface.remove(&copies);
}

/// Dissolves the triangles that have no area.
pub fn drop_degenerate(surface: &mut Surface, log: &mut RepairLog) {
    let mesh = surface.mesh();
    let degenerate = mesh.triangles_where(|id| triangle::is_degenerate(mesh.points(id)));
    if !degenerate.is_empty() {
        log.note(
            RepairStep::DropLeftovers,
            degenerate.len(),
            surface.places_of(degenerate),
        );
        dissolve(surface, 0.0, triangle::is_degenerate);
    }
}

/// Drops the open shells that are only slivers that have lost their neighbours, unless all shells are. They show
/// nothing of the surface that is missing round them, and would be in the way of its patch.
pub fn drop_slivers(surface: &mut Surface, mm_per_unit: f64, log: &mut RepairLog) {
    let width = (SLIVER_MM / mm_per_unit).min(SLIVER_FRACTION * surface.shape.bounds().diagonal());
    let shells = surface.shape.shells();
    let slivers = surface
        .shape
        .shells_where(|shell| !shell.closed && shell.is_narrower_than(width));
    if slivers.len() < shells.list.len() {
        let triangles = shells.triangles_of(&slivers).concat();
        log.note(
            RepairStep::DropLeftovers,
            triangles.len(),
            surface.places_of(triangles.clone()),
        );
        surface.remove(&triangles);
    }
}

/// Removes the triangles that are `is_flat`, and leaves no gap where they were.
///
/// A needle, or a triangle with a side within `short_side`, has its short side collapsed. A cap has its long side split
/// at its tip, in the triangles across that side too.
pub fn dissolve(surface: &mut Surface, short_side: f64, is_flat: impl Fn(Triangle) -> bool + Sync) {
    surface.drop_collapsed();
    for _ in 0..MAX_PASSES {
        let mesh = surface.mesh();
        let flat = mesh.triangles_where(|id| is_flat(mesh.points(id)));
        if flat.is_empty() {
            return;
        }
        dissolve_some(surface, &flat, short_side);
    }
    log::debug!("stopped dissolving flat triangles after {MAX_PASSES} passes");
}

/// Dissolves each of the `flat` triangles that shares no vertex with one that was taken before it.
fn dissolve_some(surface: &mut Surface, flat: &[TriangleId], short_side: f64) {
    let mesh = surface.mesh();
    let distance = |a: VertexId, b: VertexId| mesh.position(a).distance(mesh.position(b));
    let mut survivors = FxHashMap::default();
    let mut cuts = Cuts::default();
    let mut touched = FxHashSet::default();
    for &id in flat {
        let mut corners = mesh.triangles[id];
        if corners.iter().any(|vertex| touched.contains(vertex)) {
            continue;
        }
        touched.extend(corners);
        corners.rotate_left(triangle::longest_edge(mesh.points(id)));
        let [from, to, tip] = corners;
        let near = if distance(tip, from) < distance(tip, to) {
            from
        } else {
            to
        };
        if distance(tip, near) <= short_side.max(NEEDLE_RATIO * distance(from, to)) {
            // The older vertex stays.
            survivors.insert(tip.max(near), tip.min(near));
        } else {
            cuts.insert(undirected([from, to]), vec![tip]);
        }
    }
    surface.split(&cuts);
    surface.merge(&survivors);
}

/// Drops the vertices that no triangle or line uses. Only those that `mesh_before`, the file's mesh, had are logged.
pub fn drop_orphans(surface: &mut Surface, mesh_before: &Mesh, log: &mut RepairLog) {
    let mut places = Vec::new();
    for (&position, is_used) in mesh_before.positions.iter().zip(used_vertices(mesh_before)) {
        if !is_used {
            places.push(Bounds::EMPTY.with(position));
        }
    }
    log.note(RepairStep::DropLeftovers, places.len(), places);
    let is_used = used_vertices(surface.mesh());
    if is_used.contains(&false) {
        surface.shape.mesh_mut().retain_vertices(&is_used);
    }
}

/// Returns, for each vertex, whether a triangle or a line uses it.
fn used_vertices(mesh: &Mesh) -> Vec<bool> {
    let mut is_used = mesh.used_vertices();
    for &vertex in mesh.lines.as_flattened() {
        is_used[vertex] = true;
    }
    is_used
}
