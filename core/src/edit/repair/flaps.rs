//! Flaps: surface with no thickness that stands off a solid. A flap cannot be part of a solid, so mending drops it. But
//! it can be seen, so it is put back.

use super::surface::{Descent, Origin, Surface};
use super::two_sided::back_to_back;
use crate::base::group_by_shared;
use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, Shell, TriangleId};
use crate::shape::Shape;
use glam::DVec3;
use rayon::prelude::*;

/// A flap that stands off less than this is a burr, and may go. It is the smallest feature that the layers report.
const BURR_MM: f64 = 1.0;
/// On a tiny mesh a burr is under this fraction of the diagonal instead.
const BURR_FRACTION: f64 = 0.05;
/// Surface lies on the solid if it is within this fraction of the diagonal.
const ON_SOLID_FRACTION: f64 = 1e-5;

/// Returns the triangles of `before` that the repair must leave as they were, or it would lose surface that can be
/// seen.
pub fn lost(before: &Shape, now: &Surface, mm_per_unit: f64) -> Vec<TriangleId> {
    let mut flaps = gone_from_outside(before.mesh(), now, mm_per_unit);
    flaps.extend(two_sided_sheets(before, now));
    flaps.sort_unstable();
    flaps.dedup();
    flaps
}

/// Returns both sides of each sheet that had two, and is now open with one.
fn two_sided_sheets(before: &Shape, now: &Surface) -> Vec<TriangleId> {
    if now.shape.edges().is_closed() {
        return Vec::new();
    }
    let mut is_open = vec![false; before.mesh.triangles.len()];
    for (id, origin) in now.mesh().triangle_ids().zip(&now.origins) {
        is_open[origin.source] |= now.shape.shell_of(id).is_some_and(|shell| !shell.closed);
    }
    let mut pairs = back_to_back(before);
    pairs.retain(|pair| pair.iter().any(|&id| is_open[id]));
    pairs.into_flattened()
}

/// Returns the triangles of `before` that are gone, and that stood off what is now the solid.
fn gone_from_outside(before: &Mesh, now: &Surface, mm_per_unit: f64) -> Vec<TriangleId> {
    let solid = &now.shape;
    let gone = gone_triangles(before, now);
    if gone.is_empty() || !solid.shells().list.iter().any(Shell::has_volume) {
        return Vec::new();
    }
    // The BVH and the bodies are built now, before they are asked for in parallel.
    solid.bvh();
    solid.body_count();
    let diagonal = solid.bounds().diagonal();
    let outside = gone
        .into_par_iter()
        .filter(|&id| {
            stands_off(
                solid,
                triangle::centroid(before.points(id)),
                ON_SOLID_FRACTION * diagonal,
            )
        })
        .collect();
    let burr = (BURR_MM / mm_per_unit).min(BURR_FRACTION * diagonal);
    let mut flaps = group_by_shared(outside, before.positions.len(), |&id| before.indices()[id]);
    flaps.retain(|flap| {
        flap.iter()
            .any(|&id| partly_stands_off(solid, before.points(id), burr))
    });
    flaps.concat()
}

/// Returns the triangles of `before` that had an area, and of which nothing is left.
fn gone_triangles(before: &Mesh, now: &Surface) -> Vec<TriangleId> {
    let mut is_kept = vec![false; before.triangles.len()];
    for origin in &now.origins {
        if origin.descent != Descent::Added {
            is_kept[origin.source] = true;
        }
    }
    before.triangles_where(|id| !is_kept[id] && !triangle::is_degenerate(before.points(id)))
}

/// Returns whether a point is outside the solid by more than `distance`.
fn stands_off(solid: &Shape, point: DVec3, distance: f64) -> bool {
    let nearest = solid
        .bvh()
        .nearest_within(solid.mesh(), point, distance, None);
    nearest.is_some_and(|nearest| nearest.distance.abs() > distance) && !solid.contains(point)
}

/// Returns whether a corner or the centroid of a triangle is outside the solid by more than `distance`.
fn partly_stands_off(solid: &Shape, face: Triangle, distance: f64) -> bool {
    let [a, b, c] = face;
    [a, b, c, triangle::centroid(face)]
        .into_iter()
        .any(|point| stands_off(solid, point, distance))
}

/// Adds the triangles `flaps` of `before` to the surface again, as they were.
pub fn put_back(flaps: &[TriangleId], before: &Mesh, surface: &mut Surface) {
    for &source in flaps {
        let corners = before
            .points(source)
            .map(|point| surface.push_vertex(point));
        surface.push(corners, Origin::new(source, Descent::Whole));
    }
    surface.weld();
}
