//! A triangle as the search judges it, and the measures of a change from one set of triangles to another.

use super::Limits;
use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use crate::mesh::VertexId;
use glam::{DVec3, DVec4};

/// Rounding moves each of two faces by under one step, so two that are this many steps apart stay apart.
const FENCE_STEPS: f64 = 2.0;

/// A triangle, as it is and as a file will hold it.
#[derive(Clone, Copy)]
pub struct Face {
    pub vertices: [VertexId; 3],
    pub points: Triangle,
    /// The points, placed and rounded to single precision.
    written: Triangle,
    /// The box round the points, grown by what rounding may move them.
    pub bounds: Bounds,
    /// Whether it is degenerate, either as it is or as it will be written.
    pub is_flat: bool,
    /// Five planes that hold it in, with room for rounding: one at each edge, and one on each side.
    fence: [DVec4; 5],
}

impl Face {
    pub fn new(vertices: [VertexId; 3], points: Triangle, limits: &Limits) -> Self {
        let written = match &limits.placed {
            Some(placed) => points.map(|point| placed.transform_point3(point).as_vec3().as_dvec3()),
            None => points,
        };
        Self {
            vertices,
            points,
            written,
            bounds: Bounds::of_triangle(points).grown(limits.step),
            fence: fence_round(points, FENCE_STEPS * limits.step),
            is_flat: triangle::is_degenerate(points) || triangle::is_degenerate(written),
        }
    }

    /// Returns whether the faces meet, or have vertices that a file without indices would join.
    pub fn clashes_with(&self, other: &Self) -> bool {
        if self.fences_out(other) || other.fences_out(self) {
            return false;
        }
        self.would_be_joined_to(other) || (!self.is_flat && !other.is_flat && self.meets(other))
    }

    /// Returns whether another face lies well outside one plane of its fence. The boxes of long faces overlap far more
    /// often than the faces do, and this spares most of the exact tests.
    #[inline]
    fn fences_out(&self, other: &Self) -> bool {
        let [a, b, c] = other.points.map(|point| point.extend(1.0));
        let is_outside =
            |plane: &DVec4| (plane.dot(a) > 0.0) & (plane.dot(b) > 0.0) & (plane.dot(c) > 0.0);
        self.fence.iter().any(is_outside)
    }

    fn would_be_joined_to(&self, other: &Self) -> bool {
        let are_joined = |a: usize, b: usize| {
            self.vertices[a] != other.vertices[b] && self.written[a] == other.written[b]
        };
        (0..3).any(|a| (0..3).any(|b| are_joined(a, b)))
    }

    fn meets(&self, other: &Self) -> bool {
        if triangles_meet(self.written, other.written) {
            return true;
        }
        let writing_changes_them = self.points != self.written || other.points != other.written;
        writing_changes_them && triangles_meet(self.points, other.points)
    }
}

/// Returns the planes of [`Face::fence`], each positive on its outer side and `margin` off the face.
fn fence_round(face: Triangle, margin: f64) -> [DVec4; 5] {
    let normal = triangle::normal(face);
    let [a, b, c] =
        triangle::edges(face).map(|[from, to]| (to - from).cross(normal).normalize_or_zero());
    [a, b, c, normal, -normal].map(|outward| {
        let farthest = DVec3::from(face.map(|corner| outward.dot(corner))).max_element();
        outward.extend(-farthest - margin)
    })
}

/// Returns the signed volume of the cone from `apex` over the faces. Between two fans with the same outline, the
/// difference is the volume that their shell gains.
pub fn cone_volume(faces: &[Face], apex: DVec3) -> f64 {
    faces
        .iter()
        .map(|face| triangle::cross(face.points).dot(face.points[0] - apex) / 6.0)
        .sum()
}

/// Returns how far two sets of faces get from each other, or `None` if that is over `tolerance`. This estimates their
/// Hausdorff distance by sampling each face at its corners, the middles of its edges and its centroid.
pub fn deviation_within(old: &[Face], new: &[Face], tolerance: f64) -> Option<f64> {
    let mut farthest = 0.0;
    for (faces, others) in [(old, new), (new, old)] {
        for face in faces {
            if others.iter().any(|other| other.points == face.points) {
                continue;
            }
            for point in sample_points(face.points) {
                farthest = distance_at_least(point, others, farthest);
                if farthest > tolerance {
                    return None;
                }
            }
        }
    }
    Some(farthest)
}

fn sample_points(face: Triangle) -> [DVec3; 7] {
    let [a, b, c] = face;
    [
        a,
        b,
        c,
        a.midpoint(b),
        b.midpoint(c),
        c.midpoint(a),
        triangle::centroid(face),
    ]
}

/// Returns the distance from a point to the nearest face, or `floor` as soon as one is no farther than that.
fn distance_at_least(point: DVec3, faces: &[Face], floor: f64) -> f64 {
    let mut nearest = f64::INFINITY;
    for face in faces {
        let distance = triangle::nearest_point(face.points, point).distance(point);
        if distance > floor {
            nearest = nearest.min(distance);
        } else {
            return floor;
        }
    }
    nearest
}
