//! The patch over one hole and round its islands. It is flat in a flat hole, continues the curve of a smooth surface,
//! is a wall where the hole is part of one, and otherwise has the least area.

use super::hole::Hole;
use super::islands::Opening;
use super::obstacles::Obstacles;
use super::patch::{Patch, area_of};
use super::{curved, delaunay, spanning, walls};
use crate::geometry::{Triangle, ear_clip};
use crate::scene::WhyLeft;
use crate::shape::Shape;

/// A patch that cannot keep clear is still worth a trial if under this fraction of its area meets the surface, as at
/// the ragged rim of a scan. With more, it is in the wrong place.
const MAX_CLASHING_FRACTION: f64 = 1.0 / 3.0;

/// Returns the likeliest patch. Only for a jagged hole is it tested against the surface.
pub fn likeliest(opening: &Opening, shape: &Shape) -> Patch {
    let hole = &opening.outer;
    if hole.is_jagged()
        && let Some(patch) = clear_patch(hole, shape)
    {
        return patch;
    }
    if let Some(patch) = height_field(opening) {
        return patch;
    }
    let rims: Vec<&Hole> = opening.loops().collect();
    let triangles = rims.iter().flat_map(|rim| span(rim)).collect();
    Patch::guessed(&rims, triangles, hole.depth())
}

/// Returns a patch that keeps clear of the surface, or else the likeliest, with an objection if much of it does not.
pub fn clearest(opening: &Opening, shape: &Shape) -> Patch {
    let mut patch = likeliest(opening, shape);
    let clashing = Obstacles::around(opening.loops(), shape).area_clashing(&patch.triangles);
    if clashing == 0.0 {
        return patch;
    }
    if opening.islands.is_empty()
        && !opening.outer.is_jagged()
        && let Some(clear) = clear_patch(&opening.outer, shape)
    {
        return clear;
    }
    if clashing > MAX_CLASHING_FRACTION * area_of(&patch.triangles) {
        patch.objection = Some(WhyLeft::CutsThrough);
    }
    patch
}

/// Returns a patch on the loop's own vertices that keeps clear of the surface, if one is found.
pub fn clear_patch(hole: &Hole, shape: &Shape) -> Option<Patch> {
    if hole.is_flat()
        && let Some(flat) = height_field(&Opening::alone(hole.clone()))
    {
        let is_clear = Obstacles::to_flat_face(hole, shape).allow_all(&flat.triangles);
        if is_clear || hole.points.len() > spanning::MAX_SIDES {
            return is_clear.then_some(flat);
        }
    }
    if let Some(wall) = walls::within(hole, shape) {
        return Some(Patch::evident([hole], wall));
    }
    let triangles = spanning::least_area_clear_of(Obstacles::around([hole], shape), hole)?;
    Some(Patch::guessed(&[hole], triangles, hole.depth()))
}

/// Returns a patch that is triangulated in the hole's plane, where that suits the hole and its loops do not cross
/// there.
fn height_field(opening: &Opening) -> Option<Patch> {
    let hole = &opening.outer;
    let is_flat = opening.loops().all(|rim| hole.plane_holds(rim));
    let is_curved = !is_flat && hole.is_smooth();
    let inner_points = if is_curved {
        curved::inner_points(opening)
    } else {
        Vec::new()
    };
    let can_be_spanned = opening.islands.is_empty() && hole.points.len() <= spanning::MAX_SIDES;
    if !is_flat && inner_points.is_empty() && can_be_spanned {
        return None;
    }
    let triangles = delaunay::triangulate(opening, &inner_points)?;
    Some(if is_flat || is_curved {
        Patch::evident(opening.loops(), triangles)
    } else {
        Patch::guessed(&[hole], triangles, hole.depth())
    })
}

/// Returns triangles on the loop's own vertices, whatever its shape: those of least area, if it is small enough.
fn span(hole: &Hole) -> Vec<Triangle> {
    if hole.points.len() <= spanning::MAX_SIDES {
        return spanning::least_area(hole);
    }
    log::debug!(
        "a hole of {} sides is too large for least area, and is filled by ear clipping",
        hole.points.len()
    );
    let ears = ear_clip(&hole.outline()).into_iter();
    ears.map(|corners| corners.map(|corner| hole.points[corner as usize]))
        .collect()
}
