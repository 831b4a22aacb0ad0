//! Making a geometry of a repaired surface. Its triangles get their looks back, which are their colours, UVs, materials
//! and other attributes, and the log gets what changed.

use super::RepairLog;
use super::surface::{Descent, Origin, ROUNDING_FRACTION, Surface};
use crate::geometry::{Triangle, triangle};
use crate::mesh::{Attributes, Mesh, TriangleCopy, TriangleId, VertexId};
use crate::scene::Geometry;
use crate::shape::Shape;
use glam::DVec3;

/// A move is worth showing if it is over this fraction of the largest coordinate.
const VISIBLE_FRACTION: f64 = 1e-5;

impl Surface {
    /// Returns the surface as a geometry with the looks of `source`, which it was made of. It logs how the two differ,
    /// in the mesh's unit.
    pub fn into_geometry(mut self, source: &Geometry, log: &mut RepairLog) -> Geometry {
        self.sort_by_source();
        let copies: Vec<TriangleCopy> = self
            .origins
            .iter()
            .take_while(|origin| origin.is_copy())
            .map(|origin| TriangleCopy {
                triangle: origin.source,
                flipped: origin.descent == Descent::Reversed,
            })
            .collect();
        let mut attributes = source.attributes.with_triangles(&copies);
        for (id, &origin) in self
            .mesh()
            .triangle_ids()
            .zip(&self.origins)
            .skip(copies.len())
        {
            inherit_looks(&mut attributes, id, self.mesh().points(id), origin, source);
        }
        self.log_differences(&Shape::new(source), log);
        let mesh: Mesh = std::mem::take(self.shape.mesh_mut());
        source.with_mesh(mesh, &copies, attributes)
    }

    /// Puts the file's triangles first, in the file's order, and the new ones after them.
    fn sort_by_source(&mut self) {
        let rank = |origin: &Origin| (!origin.is_copy(), origin.source);
        let mesh = self.shape.mesh_mut();
        if self.origins.is_sorted_by_key(rank) {
            return;
        }
        let mut ranked: Vec<(Origin, [VertexId; 3])> = self
            .origins
            .drain(..)
            .zip(mesh.triangles.drain(..))
            .collect();
        ranked.sort_by_key(|(origin, _)| rank(origin));
        (self.origins, mesh.triangles) = ranked.into_iter().unzip();
    }

    /// Logs the triangles that were added, changed and removed, and how far the kept ones moved.
    fn log_differences(&self, original: &Shape, log: &mut RepairLog) {
        let max_coordinate = original.bounds().max_abs_coordinate();
        let mut is_kept = vec![false; original.mesh.triangles.len()];
        for (id, &origin) in self.mesh().triangle_ids().zip(&self.origins) {
            let now = self.mesh().points(id);
            if origin.descent == Descent::Added {
                log.added.push(now);
                continue;
            }
            is_kept[origin.source] = true;
            let before = original.mesh.points(origin.source);
            if origin.descent == Descent::Whole && now == before {
                continue;
            }
            let shift = now
                .into_iter()
                .filter(|corner| !before.contains(corner))
                .map(|corner| {
                    shift_of(corner, origin, original, ROUNDING_FRACTION * max_coordinate)
                })
                .fold(0.0, f64::max);
            // This is in the mesh's unit until `RepairLog::absorb` places it.
            log.max_deviation_mm = log.max_deviation_mm.max(shift);
            if origin.descent == Descent::Reversed || shift > VISIBLE_FRACTION * max_coordinate {
                log.changed.push(now);
            }
        }
        let removed = original.mesh.triangle_ids().filter(|&id| !is_kept[id]);
        log.removed
            .extend(removed.map(|id| original.mesh.points(id)));
    }
}

impl Origin {
    /// Returns whether the triangle is all of its source, and so can keep its attributes as they are.
    fn is_copy(&self) -> bool {
        self.descent <= Descent::Reversed
    }
}

/// Gives the new triangle `id`, which has `corners`, the attributes that its source has at those points.
fn inherit_looks(
    attributes: &mut Attributes,
    id: TriangleId,
    corners: Triangle,
    origin: Origin,
    source: &Geometry,
) {
    let before = source.mesh.points(origin.source);
    let weights_at = |point: DVec3| triangle::weights_at(before, point).as_vec3();
    let weights = corners.map(weights_at);
    attributes.interpolate(id, &source.attributes, origin.source, weights);
    // A patch takes the paint at one point beside it, since a stroke drawn on across it would smear.
    let painted_at = if origin.descent == Descent::Added {
        [weights_at(triangle::centroid(corners)); 3]
    } else {
        weights
    };
    attributes.inherit_paint(id, &source.attributes, origin.source, painted_at);
}

/// Returns how far a corner of a kept triangle is from the original surface. A distance within `rounding` is zero.
fn shift_of(corner: DVec3, origin: Origin, original: &Shape, rounding: f64) -> f64 {
    let source = original.mesh.points(origin.source);
    let off_source = corner.distance(triangle::nearest_point(source, corner));
    if off_source <= rounding {
        return 0.0;
    }
    if origin.descent != Descent::Fragment {
        return off_source;
    }
    // A fragment may have spread onto the neighbours of its source.
    let nearest = original.bvh().nearest(&original.mesh, corner);
    nearest.map_or(0.0, |nearest| nearest.distance.abs())
}
