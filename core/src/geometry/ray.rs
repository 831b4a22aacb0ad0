//! Rays.

use glam::DVec3;

/// A half-line.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Distances along the ray are multiples of this.
    pub direction: DVec3,
}

impl Ray {
    /// The point that far along it.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    pub(crate) fn transformed(&self, transform: &glam::DAffine3) -> Self {
        Self {
            origin: transform.transform_point3(self.origin),
            direction: transform.transform_vector3(self.direction),
        }
    }
}
