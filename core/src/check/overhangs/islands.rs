//! Low points that a printer would have to begin in mid-air.
//!
//! A low point is a vertex above the bed that has no lower neighbour. From each, lowest first, the
//! surface is flooded one layer deep. If the flood meets nothing lower and no earlier flood, and
//! the surface there faces down, the point is an island unless other material lies under it. So a
//! bump that joins the rest within one layer is texture, and no island.

use super::faces::per_pose;
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, ON_BED_MM, Outcome,
    PrintLimit, Setting, Totals,
};
use crate::geometry::{Bounds, triangle, triangles_meet};
use crate::mesh::{CornerId, EdgeTable, Mesh, TriangleId, VertexId, is_collapsed};
use crate::model::Model;
use crate::shape::Shape;
use crate::thickness::{CONTACT_MM, Surroundings};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::Islands],
    settings: &[Setting::Limit(PrintLimit::LAYER_HEIGHT)],
    run,
};

/// Material is looked for under a point that is this fraction of the way from a low point to its
/// triangle's centroid, and so is within that one triangle.
const INSET_FRACTION: f64 = 1e-3;

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let CheckContext { model, printer, .. } = *context;
    let found = per_pose(model, |index| islands(model, index, printer.layer_mm()));
    Outcome::found([Finding::gather(model, Kind::Islands, found.iter())])
}

fn islands(model: &Model, index: usize, layer_mm: f64) -> MeshDefects {
    let Some(mesh_from_world) = model.placements[index].inverse() else {
        return MeshDefects::default();
    };
    let surface = Surface::of(model, index);
    let mesh = surface.mesh;
    let starts = surface.corners_at_low_points();
    let mut hanging = Vec::new();
    if !starts.is_empty() {
        let mut flooded_from = vec![CornerId::NONE; mesh.triangles.len()];
        for start in starts {
            let underside = surface.hanging_underside(start, layer_mm, &mut flooded_from);
            hanging.extend(underside.map(|underside| (start, underside)));
        }
    }

    let surroundings = Surroundings::of(model, index);
    let down = mesh_from_world.transform_vector3(DVec3::NEG_Z * CONTACT_MM);
    let islands = hanging.into_par_iter().filter_map(|(corner, underside)| {
        let id = corner.triangle();
        let point = mesh.edge_points(corner)[0];
        let below = point.lerp(triangle::centroid(mesh.points(id)), INSET_FRACTION) + down;
        let is_island = !surroundings.is_in_material(below, id)
            && !underside.into_iter().any(|id| surface.is_propped(id));
        is_island.then(|| MeshDefect::of_point(mesh, point, Some(id)))
    });
    islands.collect::<Vec<_>>().into_iter().collect()
}

/// A mesh with the heights that one placement gives it.
struct Surface<'a> {
    shape: &'a Shape,
    mesh: &'a Mesh,
    edges: &'a EdgeTable,
    normal_matrix: DMat3,
    /// The height of each vertex above the bed, in mm.
    heights: Vec<f64>,
}

impl<'a> Surface<'a> {
    fn of(model: &'a Model, index: usize) -> Self {
        let placement = &model.placements[index];
        let shape = model.shape(index);
        let height = |&position: &DVec3| placement.to_world(position).z - placement.bed_mm;
        Self {
            shape,
            mesh: &shape.mesh,
            edges: shape.edges(),
            normal_matrix: placement.normal_matrix(),
            heights: shape.mesh.positions.iter().map(height).collect(),
        }
    }

    #[inline]
    fn height(&self, vertex: VertexId) -> f64 {
        self.heights[vertex]
    }

    /// Returns the height of the triangle's lowest corner.
    #[inline]
    fn bottom(&self, id: TriangleId) -> f64 {
        let heights = self.mesh.triangles[id].map(|vertex| self.height(vertex));
        heights.into_iter().fold(f64::INFINITY, f64::min)
    }

    /// Returns every corner that is at a low point, the lowest first.
    fn corners_at_low_points(&self) -> Vec<CornerId> {
        let mut is_low_point: Vec<bool> = self.heights.iter().map(|&mm| mm > ON_BED_MM).collect();
        for (id, vertices) in self.mesh.triangle_ids().zip(&self.mesh.triangles) {
            let bottom = self.bottom(id);
            for &vertex in vertices {
                is_low_point[vertex] &= self.height(vertex) <= bottom;
            }
        }
        let mut corners = Vec::new();
        let vertices = self.mesh.triangles.as_flattened();
        for (corner, &vertex) in CornerId::all(vertices.len()).zip(vertices) {
            if is_low_point[vertex] {
                corners.push(corner);
            }
        }
        let height_at = |corner: CornerId| self.height(self.mesh.vertex_at(corner));
        corners.sort_by(|&a, &b| height_at(a).total_cmp(&height_at(b)));
        corners
    }

    /// Floods the surface one layer deep from the corner `start`, and returns the triangles at
    /// its bottom if it hangs free there. Meeting anything lower, or an earlier flood, means that it is held.
    ///
    /// `flooded_from` holds for each triangle the start of the flood that last reached it.
    fn hanging_underside(
        &self,
        start: CornerId,
        layer_mm: f64,
        flooded_from: &mut [CornerId],
    ) -> Option<Vec<TriangleId>> {
        let mesh = self.mesh;
        let first = start.triangle();
        if flooded_from[first] != CornerId::NONE || is_collapsed(mesh.triangles[first]) {
            return None;
        }
        flooded_from[first] = start;
        let floor = self.height(mesh.vertex_at(start));
        let is_in_layer = |&vertex: &VertexId| self.height(vertex) < floor + layer_mm;
        let mut pending = vec![first];
        let mut normal_z = 0.0;
        let mut underside = Vec::new();
        while let Some(id) = pending.pop() {
            if self.bottom(id) < floor {
                return None;
            }
            if self.bottom(id) == floor {
                underside.push(id);
                normal_z += (self.normal_matrix * triangle::cross(mesh.points(id))).z;
            }
            for corner in id.corners() {
                if !mesh.edge(corner).iter().any(is_in_layer) {
                    continue;
                }
                let neighbour = self.edges.across(corner).triangle();
                if neighbour == id {
                    // This is the low edge of a hole, which is reported as a hole.
                    return None;
                }
                match std::mem::replace(&mut flooded_from[neighbour], start) {
                    CornerId::NONE => pending.push(neighbour),
                    earlier if earlier != start => return None,
                    _ => {}
                }
            }
        }
        // The bottom of a pocket is a low point too, but it faces up.
        (normal_z < 0.0).then_some(underside)
    }

    /// Returns whether another shell comes up from under a triangle and meets it, as a support does.
    fn is_propped(&self, id: TriangleId) -> bool {
        let floor = self.bottom(id);
        let shells = self.shape.shells();
        let face = self.mesh.points(id);
        let is_prop = |other: TriangleId| {
            shells.of_triangle[other] != shells.of_triangle[id]
                && self.bottom(other) < floor
                && !triangle::is_degenerate(self.mesh.points(other))
                && triangles_meet(face, self.mesh.points(other))
        };
        shells.list.len() > 1
            && !triangle::is_degenerate(face)
            && self
                .shape
                .bvh()
                .triangles_overlapping(Bounds::of_triangle(face))
                .any(is_prop)
    }
}
