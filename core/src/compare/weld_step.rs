//! What a weld at one tolerance closes, and what it harms.

use crate::check::Totals;
use crate::mesh::ShellId;
use crate::model::Model;
use crate::shape::Shape;
use serde::Serialize;

/// One row of a [`super::WeldSweep`]: what a weld at one tolerance leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WeldStep {
    /// A tolerance of zero is the exact weld.
    pub tolerance_mm: f64,
    /// The number of vertices that are left.
    pub vertices: usize,
    /// The number of edges that stay open.
    pub boundary_edges: usize,
    /// The number of non-manifold edges, both those that were there and those that the weld made.
    pub non_manifold_edges: usize,
    /// The number of collapsed triangles, both those that were there and those that the weld made.
    pub collapsed_triangles: usize,
    /// The number of shells after the weld.
    pub shells: usize,
    /// No vertex moves farther than this.
    pub max_shift_mm: f64,
    /// The number of closed shells that became one with another.
    pub fused_solids: usize,
    /// The sum of the new non-manifold edges, the newly collapsed triangles and the fused solids. Once the surface is
    /// closed, new pinched (non-manifold) vertices count too.
    pub harm: usize,
}

impl WeldStep {
    /// Returns how many closed shells of `untouched` became one with another in `welded`, which is
    /// the same scene after a weld and no other edit.
    pub fn fused_solids(untouched: &Model, welded: &Model) -> usize {
        let fused = welded.once_per(
            |_, placement| placement.shape,
            |index| fused_in_mesh(untouched.shape(index), welded.shape(index)),
        );
        fused.iter().map(|(_, count)| count).sum()
    }

    /// Compares `welded` with `untouched`, whose totals are `before`.
    pub(super) fn against(
        untouched: &Model,
        before: &Totals,
        welded: &Model,
        tolerance_mm: f64,
    ) -> Self {
        let after = Totals::of(welded);
        let fused_solids = Self::fused_solids(untouched, welded);
        let gained = |count: fn(&Totals) -> usize| count(&after).saturating_sub(count(before));
        // The ends of a half-closed crack are pinched, so pinches are harm only once all is closed.
        let pinches = if after.closed {
            gained(|totals| totals.non_manifold_vertices)
        } else {
            0
        };
        Self {
            tolerance_mm,
            vertices: after.vertices,
            boundary_edges: after.boundary_edges,
            non_manifold_edges: after.non_manifold_edges,
            collapsed_triangles: after.collapsed_triangles,
            shells: after.shells,
            max_shift_mm: welded.max_shift_mm(),
            fused_solids,
            harm: gained(|totals| totals.non_manifold_edges)
                + gained(|totals| totals.collapsed_triangles)
                + fused_solids
                + pinches,
        }
    }
}

/// Counts the closed shells of `before` that are in the same shell of `after` as an earlier one.
fn fused_in_mesh(before: &Shape, after: &Shape) -> usize {
    let shell_now = &after.as_stored().shells().of_triangle;
    let mut shells = Vec::new();
    for solid in &before.as_stored().shells().list {
        if solid.closed
            && let Some(&shell) = shell_now.get(solid.first_triangle.index())
            && shell != ShellId::NONE
        {
            shells.push(shell);
        }
    }
    shells.sort_unstable();
    shells.windows(2).filter(|pair| pair[0] == pair[1]).count()
}
