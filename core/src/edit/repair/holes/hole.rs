//! One boundary loop in space, and what its shape says about the surface that is missing.

use crate::geometry::{Bounds, encloses, narrowest_span, orient2d, sides, triangle};
use crate::mesh::{BoundaryLoop, Mesh, ShellId, TriangleId, VertexId, is_edge_of_sheet};
use crate::shape::Shape;
use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

/// A loop is flat if it keeps to a plane within this fraction of its diagonal.
const FLAT_FRACTION: f64 = 1e-3;
/// The surface runs smoothly into a hole if every face beside it is within 60° of its plane.
const SMOOTH_COSINE: f64 = 0.5;

/// A boundary loop. It runs in the direction of its patch's edges, which is against those of the triangles beside it.
#[derive(Clone)]
pub struct Hole {
    pub vertices: Vec<VertexId>,
    /// The position of each vertex.
    pub points: Vec<DVec3>,
    /// For each vertex, the triangle on the edge that leaves it.
    pub beside: Vec<TriangleId>,
    pub bounds: Bounds,
    /// The number of the hole that the user sees. The faces that a hole is split into all keep its number.
    pub number: usize,
    /// A vector along the patch's normal, whose length is twice [`Self::area`].
    pub area_vector: DVec3,
    /// A rotation whose rows are two axes in the hole's plane, and its normal.
    pub to_plane: DMat3,
}

impl Hole {
    pub fn new(mesh: &Mesh, boundary: BoundaryLoop, number: usize) -> Self {
        let BoundaryLoop { vertices, beside } = boundary;
        let points: Vec<DVec3> = vertices
            .iter()
            .map(|&vertex| mesh.position(vertex))
            .collect();
        let area_vector: DVec3 = points
            .windows(2)
            .map(|edge| triangle::cross([points[0], edge[0], edge[1]]))
            .sum();
        let normal = area_vector.normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let to_plane = DMat3::from_cols(across, normal.cross(across), normal).transpose();
        let bounds = points.iter().copied().collect();
        Self {
            vertices,
            points,
            beside,
            bounds,
            number,
            area_vector,
            to_plane,
        }
    }

    /// Returns the vector across the hole where it is narrowest.
    pub fn span(&self) -> DVec3 {
        narrowest_span(&self.points, self.area_vector)
    }

    /// Returns the area of the loop as it is seen along its normal.
    pub fn area(&self) -> f64 {
        self.area_vector.length() / 2.0
    }

    /// Returns a point in the hole's frame, where Z is the height over its plane.
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.to_plane * (point - self.points[0])
    }

    /// Returns the point in space for one in the hole's frame.
    pub fn in_space(&self, local: DVec3) -> DVec3 {
        self.points[0] + self.to_plane.transpose() * local
    }

    /// Returns the loop projected onto its plane.
    pub fn outline(&self) -> Vec<DVec2> {
        self.points
            .iter()
            .map(|&point| self.local(point).xy())
            .collect()
    }

    pub fn is_flat(&self) -> bool {
        self.plane_holds(self)
    }

    /// Returns whether all of `other` lies in this hole's plane, within [`FLAT_FRACTION`] of this hole's diagonal.
    fn plane_holds(&self, other: &Self) -> bool {
        let tolerance = FLAT_FRACTION * self.bounds.diagonal();
        other
            .points
            .iter()
            .all(|&point| self.local(point).z.abs() <= tolerance)
    }

    /// Returns whether every face beside the hole faces roughly the way that its patch will.
    pub fn is_smooth(&self, mesh: &Mesh) -> bool {
        self.beside
            .iter()
            .all(|&id| (self.to_plane * triangle::normal(mesh.points(id))).z > SMOOTH_COSINE)
    }

    /// Returns whether the patch would lie back on the faces beside it, as round a sheet.
    pub fn lies_back(&self, mesh: &Mesh) -> bool {
        let normals: DVec3 = self
            .beside
            .iter()
            .map(|&id| triangle::normal(mesh.points(id)))
            .sum();
        is_edge_of_sheet(self.area_vector, normals / self.beside.len() as f64)
    }

    /// Returns whether the loop turns corners in space, as where several faces are gone. The shortest way across it may
    /// then be through the body.
    pub fn is_jagged(&self, mesh: &Mesh) -> bool {
        !self.is_flat() && !self.is_smooth(mesh) && !self.lies_back(mesh)
    }

    /// Returns the number of vertices at which the loop does not run straight on.
    pub fn corner_count(&self) -> usize {
        let count = self.points.len();
        let bend = |first: usize| [0, 1, 2].map(|ahead| self.points[(first + ahead) % count]);
        (0..count)
            .filter(|&first| !triangle::is_thinner_than(bend(first), FLAT_FRACTION))
            .count()
    }

    /// Returns whether the side from the last vertex to the first crosses another, in the hole's plane.
    pub fn last_side_crosses_another(&self) -> bool {
        let outline = self.outline();
        let last = [outline[outline.len() - 1], outline[0]];
        sides(&outline).any(|side| separates(last, side) && separates(side, last))
    }

    /// Returns the largest of the shells beside the hole, since a loop may run on round a flap that touches it.
    pub fn shell(&self, shape: &Shape) -> ShellId {
        let shells = shape.shells();
        let area = |shell: ShellId| {
            shells
                .list
                .get(shell.index())
                .map_or(0.0, |shell| shell.area)
        };
        self.beside
            .iter()
            .map(|&id| shells.of_triangle[id])
            .max_by(|&a, &b| area(a).total_cmp(&area(b)))
            .unwrap_or_default()
    }

    /// Returns whether this hole is flat, and `other` is a smaller one that lies within it in its plane.
    pub fn surrounds(&self, other: &Self) -> bool {
        if !(other.area() < self.area() && self.plane_holds(other) && self.is_flat()) {
            return false;
        }
        // Loops may touch at a vertex, so the middle of an edge is tried.
        let on_other = other.points[0].midpoint(other.points[1]);
        encloses(sides(&self.outline()), self.local(on_other).xy())
    }
}

/// Returns whether the line through the first pair of points has the second pair strictly on opposite sides.
fn separates([from, to]: [DVec2; 2], [a, b]: [DVec2; 2]) -> bool {
    orient2d(from, to, a) * orient2d(from, to, b) < 0.0
}
