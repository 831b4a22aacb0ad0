//! Choosing a direction from which a point of a model can be seen.
//!
//! Rays are cast from the point in a fixed number of directions, starting at the preferred one and
//! spiralling away from it. An opening that lies between those directions is missed.

use super::Model;
use crate::geometry::Ray;
use crate::mesh::TriangleId;
use glam::DVec3;

/// The number of directions that are tried. They lie about 20° apart.
const CANDIDATES: usize = 96;
/// The golden angle in radians, which spreads a spiral's points evenly over a sphere.
const GOLDEN_ANGLE: f64 = 2.399_963;
/// A ray starts at this fraction of the radius from the point, so that it misses the point's
/// surface.
const START_FRACTION: f64 = 0.01;
/// The tangent of the half angle, about 7°, of the cone that must be free round a direction.
const CONE_SLOPE: f64 = 0.12;
/// While no direction is in plain view, a later one replaces the best so far only if it is free this many times as far.
const MIN_GAIN: f64 = 2.0;

impl Model {
    /// Returns the direction nearest to `preferred` from which the point is in plain view or, failing that, the most
    /// open one. `radius` is the size of what is looked at, and only sets how far from the point the rays start. A
    /// triangle can block the view only if `accept(placement, triangle)` holds.
    pub fn clear_view(
        &self,
        point: DVec3,
        radius: f64,
        preferred: DVec3,
        accept: impl Fn(usize, TriangleId) -> bool + Copy,
    ) -> DVec3 {
        let preferred = preferred.normalize_or(DVec3::Z);
        let free_length = |direction| self.free_length(point, direction, radius, accept);
        let mut best_direction = preferred;
        let mut best_length = 0.0;
        for direction in fibonacci_sphere(preferred) {
            let length = free_length(direction);
            let is_free = |direction| free_length(direction) == f64::INFINITY;
            // A whole cone must be free, so that a glimpse through a slit comes second.
            if length == f64::INFINITY && cone_round(direction).into_iter().all(is_free) {
                return direction;
            }
            if length > MIN_GAIN * best_length {
                best_direction = direction;
                best_length = length;
            }
        }
        best_direction
    }

    /// Returns how far the view from `origin` is free. It is zero if the ray runs inside the
    /// material.
    fn free_length(
        &self,
        origin: DVec3,
        direction: DVec3,
        radius: f64,
        accept: impl Fn(usize, TriangleId) -> bool,
    ) -> f64 {
        let ray = Ray { origin, direction };
        match self.pick(&ray, radius * START_FRACTION..f64::INFINITY, accept) {
            None => f64::INFINITY,
            Some(hit) if hit.normal.dot(direction) < 0.0 => hit.point.distance(origin),
            Some(_) => 0.0,
        }
    }
}

/// Returns unit vectors that are spread evenly over the sphere, by rising angle from `pole`.
fn fibonacci_sphere(pole: DVec3) -> impl Iterator<Item = DVec3> {
    let (u, v) = pole.any_orthonormal_pair();
    (0..CANDIDATES).map(move |step| {
        let height = 1.0 - 2.0 * step as f64 / CANDIDATES as f64;
        let angle = step as f64 * GOLDEN_ANGLE;
        pole * height + (u * angle.cos() + v * angle.sin()) * (1.0 - height * height).sqrt()
    })
}

/// Returns four directions on a narrow cone round `axis`.
fn cone_round(axis: DVec3) -> [DVec3; 4] {
    let (u, v) = axis.any_orthonormal_pair();
    [u, -u, v, -v].map(|lean| axis + lean * CONE_SLOPE)
}
