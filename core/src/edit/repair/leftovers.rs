//! Dropping what is no surface, without opening the surface.

use super::surface::{Surface, undirected};
use super::{RepairLog, RepairStep};
use crate::edit::clean_up::mark_duplicates;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{EdgeTable, Mesh};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each pass takes the flat triangles that are not next to one another.
const MAX_PASSES: usize = 40;
/// A flat triangle whose short side is under this share of its long one is a needle, and any other a cap.
const NEEDLE_RATIO: f64 = 1e-5;

pub fn drop_copies(surface: &mut Surface, log: &mut RepairLog) {
    let (mesh, edges) = (surface.mesh(), surface.shape.edges());
    if edges.duplicates.is_empty() {
        return;
    }
    let mut is_copy = vec![false; mesh.triangles.len()];
    mark_duplicates(&surface.shape, &mut is_copy);
    let (copies, kept): (Vec<u32>, Vec<u32>) =
        mesh.triangle_ids().partition(|&id| is_copy[id as usize]);
    let left = Mesh::new(
        mesh.positions.clone(),
        kept.iter().map(|&id| mesh.triangles[id as usize]).collect(),
    );
    let open = |edges: &EdgeTable| {
        edges
            .irregular
            .iter()
            .filter(|edge| (edge.along + edge.against) % 2 == 1)
            .count()
    };
    // Otherwise they are the shared faces of bodies that touch, which uniting deals with.
    if open(&EdgeTable::new(&left)) <= open(edges) {
        log.note(
            RepairStep::DropLeftovers,
            copies.len(),
            surface.places_of(copies.clone()),
        );
        surface.remove(&copies);
    }
}

pub fn drop_degenerate(surface: &mut Surface, log: &mut RepairLog) {
    let degenerate = surface
        .mesh()
        .triangles_where(|id| triangle::is_degenerate(surface.mesh().points(id)));
    if !degenerate.is_empty() {
        log.note(
            RepairStep::DropLeftovers,
            degenerate.len(),
            surface.places_of(degenerate),
        );
        dissolve(surface, 0.0, triangle::is_degenerate);
    }
}

/// Removes the triangles that are `is_flat`. A needle, or one with a side under `least`, loses its short
/// side; a cap's tip is let into the triangles across its long side.
pub fn dissolve(surface: &mut Surface, least: f64, is_flat: impl Fn(Triangle) -> bool + Sync) {
    surface.drop_collapsed();
    for _ in 0..MAX_PASSES {
        let mesh = surface.mesh();
        let (mut survivors, mut cuts, mut touched) = (
            FxHashMap::default(),
            FxHashMap::default(),
            FxHashSet::default(),
        );
        for id in mesh.triangles_where(|id| is_flat(mesh.points(id))) {
            let mut corners = mesh.triangles[id as usize];
            if corners.iter().any(|vertex| touched.contains(vertex)) {
                continue;
            }
            touched.extend(corners);
            corners.rotate_left(triangle::longest_edge(mesh.points(id)));
            let [from, to, tip] = corners;
            let apart = |a: u32, b: u32| mesh.position(a).distance(mesh.position(b));
            let near = if apart(tip, from) < apart(tip, to) {
                from
            } else {
                to
            };
            if apart(tip, near) <= least.max(NEEDLE_RATIO * apart(from, to)) {
                // The older vertex stays.
                survivors.insert(tip.max(near), tip.min(near));
            } else {
                cuts.insert(undirected([from, to]), vec![tip]);
            }
        }
        if touched.is_empty() {
            return;
        }
        surface.split(&cuts);
        surface.merge(&survivors);
    }
}

/// Those that a line uses stay. Only those of `mesh_before`, the file's own, are logged.
pub fn drop_orphans(surface: &mut Surface, mesh_before: &Mesh, log: &mut RepairLog) {
    let used = |mesh: &Mesh| {
        let mut used = mesh.used_vertices();
        for &vertex in mesh.lines.as_flattened() {
            used[vertex as usize] = true;
        }
        used
    };
    let orphans = mesh_before
        .positions
        .iter()
        .zip(used(mesh_before))
        .filter(|(_, is_used)| !is_used);
    let places: Vec<Bounds> = orphans
        .map(|(&position, _)| Bounds::EMPTY.with(position))
        .collect();
    log.note(RepairStep::DropLeftovers, places.len(), places);
    let used = used(surface.mesh());
    if used.contains(&false) {
        surface.shape.mesh_mut().retain_vertices(&used);
    }
}
