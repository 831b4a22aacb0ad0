//! The triangles that close one hole. They are flat in a flat hole, continue the curve of a smooth surface, and
//! otherwise have the least area.

use super::hole::Hole;
use super::islands::Opening;
use super::{curved, delaunay, spanning};
use crate::geometry::{Triangle, ear_clip, triangle};
use crate::mesh::{Mesh, TriangleId, VertexId};
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The most nearby triangles that a patch tries to avoid. With more, the search would give up anyway, so it ignores
/// them all.
const MAX_OBSTACLES: usize = 100_000;

pub struct Patch {
    /// The patch's new vertices, which are numbered on from the mesh's.
    pub inner_points: Vec<DVec3>,
    pub triangles: Vec<PatchTriangle>,
}

pub struct PatchTriangle {
    pub corners: [VertexId; 3],
    /// A triangle of the mesh beside the hole, from which this one takes its colours, material and other attributes.
    pub beside: TriangleId,
}

impl Patch {
    /// Returns the patch over a hole and round its islands.
    pub fn over(shape: &Shape, opening: &Opening) -> Self {
        let mesh = shape.mesh();
        let hole = opening.outer;
        let is_flat = hole.is_flat();
        let inner_points = if !is_flat && hole.is_smooth(mesh) {
            curved::inner_points(mesh, hole)
        } else {
            Vec::new()
        };
        let is_made_in_plane =
            is_flat || !inner_points.is_empty() || hole.points.len() > spanning::MAX_SIDES;
        if is_made_in_plane {
            let first_new = VertexId::at(mesh.positions.len());
            if let Some(triangles) = delaunay::triangulate(opening, &inner_points, first_new) {
                return Self::new(opening, triangles, inner_points);
            }
            log::debug!(
                "a hole of {} sides crosses itself in its plane, and is spanned instead",
                hole.points.len()
            );
        }
        let triangles = opening.loops().flat_map(|hole| span(hole, shape)).collect();
        Self::new(opening, triangles, Vec::new())
    }

    fn new(opening: &Opening, triangles: Vec<[VertexId; 3]>, inner_points: Vec<DVec3>) -> Self {
        let beside_vertex: FxHashMap<VertexId, TriangleId> = opening
            .loops()
            .flat_map(|hole| {
                hole.vertices
                    .iter()
                    .copied()
                    .zip(hole.beside.iter().copied())
            })
            .collect();
        let mut with_neighbours = Vec::with_capacity(triangles.len());
        for corners in triangles {
            let at_a_corner = corners.iter().find_map(|vertex| beside_vertex.get(vertex));
            let beside = at_a_corner.copied().unwrap_or(opening.outer.beside[0]);
            with_neighbours.push(PatchTriangle { corners, beside });
        }
        Self {
            inner_points,
            triangles: with_neighbours,
        }
    }

    pub fn area(&self, mesh: &Mesh) -> f64 {
        let points = |face: &PatchTriangle| face.corners.map(|vertex| self.position(mesh, vertex));
        self.triangles.iter().map(points).map(triangle::area).sum()
    }

    fn position(&self, mesh: &Mesh, vertex: VertexId) -> DVec3 {
        match vertex.index().checked_sub(mesh.positions.len()) {
            Some(inner) => self.inner_points[inner],
            None => mesh.position(vertex),
        }
    }
}

/// Returns the area of the smallest patch that keeps clear of the hole's shell, if one is found.
pub fn clear_area(hole: &Hole, shape: &Shape) -> Option<f64> {
    if hole.points.len() > spanning::MAX_SIDES {
        return None;
    }
    let triangles = spanning::least_area_clear_of(&obstacles(hole, shape), &hole.points)?;
    let area = |corners: &[usize; 3]| triangle::area(corners.map(|corner| hole.points[corner]));
    Some(triangles.iter().map(area).sum())
}

/// Returns triangles on the loop's own vertices, whatever its shape: those of least area, if it is small enough.
fn span(hole: &Hole, shape: &Shape) -> Vec<[VertexId; 3]> {
    if hole.points.len() > spanning::MAX_SIDES {
        log::debug!(
            "a hole of {} sides is too large for least area, and is filled by ear clipping",
            hole.points.len()
        );
        let ears = ear_clip(&hole.outline()).into_iter();
        return ears
            .map(|corners| corners.map(|corner| hole.vertices[corner as usize]))
            .collect();
    }
    let triangles = least_area(hole, shape).into_iter();
    triangles
        .map(|corners| corners.map(|corner| hole.vertices[corner]))
        .collect()
}

/// Returns the triangles of least area, as indices into the loop. For a jagged hole they keep clear of its shell if
/// they can.
fn least_area(hole: &Hole, shape: &Shape) -> Vec<[usize; 3]> {
    if hole.is_jagged(shape.mesh()) {
        if let Some(clear) = spanning::least_area_clear_of(&obstacles(hole, shape), &hole.points) {
            return clear;
        }
        log::debug!(
            "found no patch for a hole of {} sides that keeps clear of its shell",
            hole.points.len()
        );
    }
    spanning::least_area(&hole.points)
}

/// Returns the triangles of the hole's shell that its patch could cross.
fn obstacles(hole: &Hole, shape: &Shape) -> Vec<Triangle> {
    let shell = hole.shell(shape);
    let near: Vec<TriangleId> = shape.bvh().triangles_overlapping(hole.bounds).collect();
    if near.len() > MAX_OBSTACLES {
        log::debug!(
            "a patch may cross its shell: {} triangles near it are too many to avoid",
            near.len()
        );
        return Vec::new();
    }
    near.into_iter()
        .filter(|&id| shape.shells().of_triangle[id] == shell)
        .map(|id| shape.mesh.points(id))
        .filter(|&face| !triangle::is_degenerate(face))
        .collect()
}
