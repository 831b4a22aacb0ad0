//! Rays.

use glam::DVec3;

/// A half-line.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// The point where it starts.
    pub origin: DVec3,
    /// The way that it goes. Distances along the ray are multiples of this vector.
    pub direction: DVec3,
}

impl Ray {
    /// Returns the point at a distance along it.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Returns the ray in another space. A point has the same distance along both.
    pub(crate) fn transformed(&self, transform: &glam::DAffine3) -> Self {
        Self {
            origin: transform.transform_point3(self.origin),
            direction: transform.transform_vector3(self.direction),
        }
    }
}
