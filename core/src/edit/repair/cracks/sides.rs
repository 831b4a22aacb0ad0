//! Telling a crack from the edge of a thin wall or of a clearance, by what lies on its two sides.
//!
//! Across a crack the surface carries on, or turns a corner. At the edge of a thin wall, or of a narrow gap between two
//! bodies, both sides lead away in the same direction, and joining them would pinch the wall or the gap shut.

use crate::mesh::{CornerId, Mesh};
use glam::DVec3;

/// Two surfaces lead away in the same direction if they are within about 15°.
const SAME_WAY_COSINE: f64 = 0.96;
/// A triangle shows which way its surface leads only if it is this many times as high as the gap is wide.
const MIN_HEIGHT_IN_WIDTHS: f64 = 2.0;

/// Returns the way from a corner's edge to the tip of its triangle, at right angles to the edge.
pub fn lead(mesh: &Mesh, corner: CornerId) -> DVec3 {
    let [from, to] = mesh.edge_points(corner);
    let tip = mesh.position(mesh.vertex_at(corner.previous()));
    (tip - from).reject_from_normalized((to - from).normalize_or_zero())
}

/// Returns whether joining two edges with these [`lead`]s, across a gap of `width`, would pinch something shut.
pub fn would_pinch(leads: [DVec3; 2], width: f64) -> bool {
    let is_telling = |lead: &DVec3| lead.length() > MIN_HEIGHT_IN_WIDTHS * width;
    leads.iter().all(is_telling) && leads[0].normalize().dot(leads[1].normalize()) > SAME_WAY_COSINE
}
