//! Merging the needles that cross, before a boolean cuts them.
//!
//! Some exporters divide a small circle into thousands of facets, and fan the flat faces out to each of them. Cutting
//! such fans exactly takes minutes, and leaves splinters that no file can hold. Collapsing the needles' short sides
//! leaves a fraction of them, and moves the surface by less than any printer resolves. It may make new crossings, which
//! the boolean then resolves with the others.

use super::changes::Change;
use super::face::{Face, deviation_within};
use super::{Limits, MAX_FAN_TRIANGLES, Untangler};
use crate::base::Progress;
use crate::edit::repair::surface::Surface;
use crate::geometry::triangle;
use crate::mesh::{TriangleId, VertexId};

/// A side is collapsed only if the longest at its vertex is at least this many times as long.
const MIN_NEEDLE_RATIO: f64 = 8.0;
/// Each pass takes sides up to twice as long as the one before, so that the facets stay about even.
const PASSES: i32 = 8;

/// Collapses the sides of the `crossing` triangles that are no longer than `max_side`, as far as the limits allow.
/// Returns a bound on how far the surface moved, or `None` if nothing changed. All lengths are in the mesh's unit.
pub fn coarsen(
    surface: &mut Surface,
    crossing: &[TriangleId],
    max_side: f64,
    limits: Limits,
    progress: &Progress,
) -> Option<f64> {
    let mut untangler = Untangler::new(&surface.shape, limits);
    let mesh = surface.mesh();
    let mut vertices: Vec<VertexId> = crossing.iter().flat_map(|&id| mesh.triangles[id]).collect();
    vertices.sort_unstable();
    vertices.dedup();
    for pass in (0..PASSES).rev().take_while(|_| !progress.is_cancelled()) {
        vertices.retain(|&vertex| !untangler.settle(vertex, max_side / 2_f64.powi(pass)));
    }
    log::debug!("coarsening changed {} triangles", untangler.changed.len());
    untangler.finish().write_to(surface)
}

impl Untangler<'_> {
    /// Merges a vertex into its nearest neighbour if that is allowed. Returns false if it is worth trying again with a
    /// longer `max_side`.
    fn settle(&mut self, vertex: VertexId, max_side: f64) -> bool {
        let fan = self.fan(vertex);
        let position = self.mesh.position(vertex);
        let distance = |other: &VertexId| self.mesh.position(*other).distance(position);
        let corners = fan.iter().flat_map(|&id| self.mesh.triangles[id]);
        let others = corners.filter(|&other| other != vertex);
        let longest = others
            .clone()
            .map(|other| distance(&other))
            .fold(0.0, f64::max);
        let Some(nearest) = others.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            return true;
        };
        if distance(&nearest) > max_side {
            return false;
        }
        if longest < MIN_NEEDLE_RATIO * distance(&nearest) || !self.may_change(vertex, &fan) {
            return true;
        }
        self.merge_into(nearest, vertex, &fan)
    }

    /// Merges a vertex, which has this `fan`, into `survivor`. Returns false, and changes nothing, if that would break a
    /// limit or turn a face over.
    fn merge_into(&mut self, survivor: VertexId, vertex: VertexId, fan: &[TriangleId]) -> bool {
        if self.fan(survivor).len() > MAX_FAN_TRIANGLES
            || !super::changes::may_collapse(&self.neighbours(vertex), &self.neighbours(survivor))
        {
            return false;
        }
        let old: Vec<Face> = fan.iter().map(|&id| self.face(id)).collect();
        let triangles = old.iter().map(|face| face.vertices).collect();
        let change = Change::collapse(triangles, vertex, self.mesh.position(vertex), survivor);
        let new = self.faces_after(&change, vertex);
        let kept = old.iter().filter(|face| !face.vertices.contains(&survivor));
        let turns_over = |(before, after): (&Face, &Face)| {
            !before.is_flat
                && triangle::cross(before.points).dot(triangle::cross(after.points)) <= 0.0
        };
        if kept.zip(&new).any(turns_over) {
            return false;
        }
        let drift = self.drift_of(fan);
        let shell = self.shape.shells().of_triangle[fan[0]];
        let max_drift = self
            .limits
            .max_drift
            .within(self.shape.shells().list[shell].bounds);
        let Some(deviation) = deviation_within(&old, &new, max_drift - drift) else {
            return false;
        };
        self.apply(vertex, fan, change, drift + deviation);
        true
    }
}
