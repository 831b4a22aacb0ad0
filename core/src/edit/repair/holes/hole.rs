//! One loop in space, and what its shape says about the surface that is missing.

use crate::geometry::{Bounds, Triangle, encloses, narrowest_span, sides, triangle};
use crate::mesh::{BoundaryLoop, Mesh, ShellId, TriangleId, is_edge_of_sheet};
use crate::shape::Shape;
use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use std::ops::Range;

/// A loop is flat if it keeps to a plane within this fraction of its diagonal.
const FLAT_FRACTION: f64 = 1e-3;
/// Points coincide within this fraction of their coordinates, which allows for a file with six digits.
const ROUNDING_FRACTION: f64 = 1e-5;
/// The surface runs smoothly into a hole if every face beside it is within 60° of its plane.
pub const SMOOTH_COSINE: f64 = 0.5;
/// Two normals are parallel if they are within about 2.5°.
pub const PARALLEL_COSINE: f64 = 0.999;
/// Two triangles are of one flat face if their normals are within about 0.1°.
const COPLANAR_COSINE: f64 = 0.999_998;
/// A loop with at most this many sides may be left by a few lost triangles, and not by whole faces.
pub const MAX_SIDES_OF_LOST_TRIANGLES: usize = 12;

/// One side of a loop.
#[derive(Clone, Copy)]
pub struct Side {
    pub from: DVec3,
    /// The triangle on this side. A side that is no edge of the mesh names a triangle nearby.
    pub beside: TriangleId,
    /// The normal of the surface across this side, which may be that of another patch.
    pub facing: DVec3,
}

/// A loop to be closed. It runs in the direction of its patch's edges, which is against those of the triangles beside
/// it.
#[derive(Clone)]
pub struct Hole {
    pub sides: Vec<Side>,
    /// The point that each side leaves.
    pub points: Vec<DVec3>,
    pub bounds: Bounds,
    /// The number of the mesh's boundary loop. The faces that a hole is split into all keep its number.
    pub number: usize,
    /// A vector along the patch's normal, whose length is twice [`Self::area`].
    pub area_vector: DVec3,
    /// A rotation whose rows are two axes in the hole's plane, and its normal.
    pub to_plane: DMat3,
    /// The number of points at which the loop does not run straight on.
    pub corner_count: usize,
}

impl Hole {
    pub fn of_loop(mesh: &Mesh, boundary: &BoundaryLoop, number: usize) -> Self {
        let side = |(&vertex, &beside)| Side {
            from: mesh.position(vertex),
            beside,
            facing: triangle::normal(mesh.points(beside)),
        };
        let sides = boundary.vertices.iter().zip(&boundary.beside).map(side);
        Self::new(sides.collect(), number)
    }

    pub fn new(sides: Vec<Side>, number: usize) -> Self {
        let points: Vec<DVec3> = sides.iter().map(|side| side.from).collect();
        let area_vector: DVec3 = points
            .windows(2)
            .map(|edge| triangle::cross([points[0], edge[0], edge[1]]))
            .sum();
        let normal = area_vector.normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let corners =
            bends(&points).filter(|&bend| !triangle::is_thinner_than(bend, FLAT_FRACTION));
        Self {
            corner_count: corners.count(),
            bounds: points.iter().copied().collect(),
            to_plane: DMat3::from_cols(across, normal.cross(across), normal).transpose(),
            sides,
            points,
            number,
            area_vector,
        }
    }

    /// Returns the point at an index, which may run on past the loop's end.
    pub fn point(&self, index: usize) -> DVec3 {
        self.points[index % self.points.len()]
    }

    /// Returns the side at an index, which may do so too.
    pub fn side(&self, index: usize) -> Side {
        self.sides[index % self.sides.len()]
    }

    /// Returns the loop through a run of its points.
    pub fn part(&self, run: Range<usize>) -> Self {
        Self::new(run.map(|index| self.side(index)).collect(), self.number)
    }

    /// Returns the ends of each side.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> + Clone {
        (0..self.points.len()).map(|index| [self.point(index), self.point(index + 1)])
    }

    pub fn perimeter(&self) -> f64 {
        self.edges().map(|[from, to]| from.distance(to)).sum()
    }

    pub fn normal(&self) -> DVec3 {
        self.to_plane.row(2)
    }

    /// Returns the mean of its points.
    pub fn centre(&self) -> DVec3 {
        self.points.iter().sum::<DVec3>() / self.points.len() as f64
    }

    /// Returns how far apart two of its points may be and still be meant as one.
    pub fn rounding(&self) -> f64 {
        ROUNDING_FRACTION * self.bounds.max_abs_coordinate().max(self.bounds.diagonal())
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

    /// Returns the point of the hole's plane that is reached from `point` along `direction`.
    pub fn meet_plane(&self, point: DVec3, direction: DVec3) -> DVec3 {
        point - direction * (self.local(point).z / direction.dot(self.normal()))
    }

    /// Returns the loop projected onto its plane.
    pub fn outline(&self) -> Vec<DVec2> {
        self.outline_of(self)
    }

    /// Returns another loop projected onto this one's plane.
    pub fn outline_of(&self, other: &Self) -> Vec<DVec2> {
        let projected = |&point: &DVec3| self.local(point).xy();
        other.points.iter().map(projected).collect()
    }

    /// Returns how far the loop's points spread along its normal.
    pub fn depth(&self) -> f64 {
        let local: Bounds = self.points.iter().map(|&point| self.local(point)).collect();
        local.size().z
    }

    pub fn is_flat(&self) -> bool {
        self.plane_holds(self)
    }

    /// Returns whether all of `other` lies in this hole's plane, within [`FLAT_FRACTION`] of this hole's diagonal.
    pub fn plane_holds(&self, other: &Self) -> bool {
        let tolerance = FLAT_FRACTION * self.bounds.diagonal();
        other
            .points
            .iter()
            .all(|&point| self.local(point).z.abs() <= tolerance)
    }

    /// Returns whether every face beside the hole is within the angle of this cosine of `normal`.
    pub fn all_face(&self, normal: DVec3, cosine: f64) -> bool {
        self.sides
            .iter()
            .all(|side| side.facing.dot(normal) > cosine)
    }

    /// Returns whether every face beside the hole faces roughly the way that its patch will.
    pub fn is_smooth(&self) -> bool {
        self.all_face(self.normal(), SMOOTH_COSINE)
    }

    /// Returns whether the hole lies within one flat face.
    pub fn is_level(&self) -> bool {
        self.all_face(self.normal(), PARALLEL_COSINE) && self.is_flat()
    }

    /// Returns whether the patch would lie back on the faces beside it, as round a sheet.
    pub fn lies_back(&self) -> bool {
        let normals: DVec3 = self.sides.iter().map(|side| side.facing).sum();
        is_edge_of_sheet(self.area_vector, normals / self.sides.len() as f64)
    }

    /// Returns whether the loop turns corners in space, as where several faces are gone. The shortest way across it may
    /// then be through the body.
    pub fn is_jagged(&self) -> bool {
        !self.is_flat() && !self.is_smooth() && !self.lies_back()
    }

    /// Returns how squarely the faces beside the hole face away from its middle, on average. That is 1 at the end of a
    /// rod, 0 within a flat face, and −1 at the end of a bore.
    pub fn flare(&self) -> f64 {
        let weighted = |([from, to], side): ([DVec3; 2], &Side)| {
            side.facing.dot((to - from).cross(self.normal()))
        };
        self.edges().zip(&self.sides).map(weighted).sum::<f64>() / self.perimeter()
    }

    /// Returns whether every face beside the hole faces its middle, as round a bore or a countersink.
    pub fn is_funnel(&self) -> bool {
        let leans_inward = |([from, to], side): ([DVec3; 2], &Side)| {
            side.facing.dot((to - from).cross(self.normal())) < 0.0
                && side.facing.dot(self.normal()) < PARALLEL_COSINE
        };
        self.is_flat() && self.edges().zip(&self.sides).all(leans_inward)
    }

    /// Returns whether the loop never turns against its own direction.
    pub fn is_convex(&self) -> bool {
        bends(&self.points).all(|bend| {
            triangle::cross(bend).dot(self.normal()) >= 0.0
                || triangle::is_thinner_than(bend, FLAT_FRACTION)
        })
    }

    /// Returns whether it looks drawn, and not left by a few lost triangles: it has many corners, or all are alike, as
    /// those of a rectangle or a hexagon are.
    pub fn is_drawn_shape(&self) -> bool {
        let turn = std::f64::consts::TAU / self.corner_count as f64;
        let mut corners =
            bends(&self.points).filter(|&bend| !triangle::is_thinner_than(bend, FLAT_FRACTION));
        self.corner_count > MAX_SIDES_OF_LOST_TRIANGLES
            || corners
                .all(|[a, b, c]| ((b - a).angle_between(c - b) - turn).cos() > PARALLEL_COSINE)
    }

    /// Returns whether a triangle lies in the plane of a face beside the hole, and faces the same way.
    pub fn carries_on(&self, face: Triangle) -> bool {
        let normal = triangle::normal(face);
        self.sides.iter().any(|side| {
            side.facing.dot(normal) > COPLANAR_COSINE
                && normal.dot(side.from - face[0]).abs() <= self.rounding()
        })
    }

    /// Returns the largest of the shells beside the hole, since a loop may run on round a flap that touches it.
    pub fn shell(&self, shape: &Shape) -> ShellId {
        let area = |id: TriangleId| shape.shell_of(id).map_or(0.0, |shell| shell.area);
        let beside = self.sides.iter().map(|side| side.beside);
        let largest = beside.max_by(|&a, &b| area(a).total_cmp(&area(b)));
        largest.map_or(ShellId::default(), |id| shape.shells().of_triangle[id])
    }

    /// Returns whether `other` is a smaller hole that lies within this one, as seen along this one's normal.
    pub fn encircles(&self, other: &Self) -> bool {
        // Loops may touch at a vertex, so the middle of an edge is tried.
        let on_other = other.points[0].midpoint(other.points[1]);
        other.area() < self.area() && encloses(sides(&self.outline()), self.local(on_other).xy())
    }

    /// Returns the distance from a point to the loop, after `view` has moved both.
    pub fn distance_in(&self, view: DMat3, point: DVec3) -> f64 {
        let distance = |ends: [DVec3; 2]| {
            let [from, to] = ends.map(|end| view * (end - point));
            triangle::nearest_on_segment(from, to, DVec3::ZERO).length()
        };
        self.edges().map(distance).fold(f64::INFINITY, f64::min)
    }
}

/// Returns the projection that shows space as it is seen along a unit vector.
pub fn view_along(axis: DVec3) -> DMat3 {
    DMat3::IDENTITY - DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z)
}

/// Returns each point of a loop with the two after it.
fn bends(points: &[DVec3]) -> impl Iterator<Item = Triangle> {
    (0..points.len()).map(|first| [0, 1, 2].map(|ahead| points[(first + ahead) % points.len()]))
}
