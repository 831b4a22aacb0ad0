//! The moments of area of a cross-section, which say how it resists bending.

use crate::geometry::Region;
use glam::{DMat2, DVec2};

/// The moments of a region about the origin. Those of separate regions add up.
#[derive(Clone, Copy)]
pub struct Moments {
    pub area: f64,
    first: DVec2,
    second: DMat2,
}

impl Moments {
    pub const ZERO: Self = Self {
        area: 0.0,
        first: DVec2::ZERO,
        second: DMat2::ZERO,
    };

    pub fn of(region: &Region) -> Self {
        let mut sum = Self::ZERO;
        // Each edge adds the signed triangle between it and the origin.
        for [from, to] in region.edges() {
            let cross = from.perp_dot(to);
            sum.area += cross / 2.0;
            sum.first += (from + to) * (cross / 6.0);
            sum.second +=
                (outer_square(from) + outer_square(to) + outer_square(from + to)) * (cross / 24.0);
        }
        sum
    }

    pub fn add(&mut self, other: &Self) {
        self.area += other.area;
        self.first += other.first;
        self.second += other.second;
    }

    pub fn centroid(&self) -> DVec2 {
        self.first / self.area
    }

    /// Returns the second moment about the centroid, in mm⁴. Along a unit vector `v`, it is `v · (result * v)`.
    pub fn about_centroid(&self) -> DMat2 {
        self.second - outer_square(self.centroid()) * self.area
    }
}

fn outer_square(vector: DVec2) -> DMat2 {
    DMat2::from_cols(vector * vector.x, vector * vector.y)
}

/// Returns the smaller and the larger eigenvalue of a symmetric matrix.
pub fn eigenvalues(matrix: DMat2) -> [f64; 2] {
    let mean = matrix.x_axis.x.midpoint(matrix.y_axis.y);
    let spread = DVec2::new(matrix.x_axis.x - mean, matrix.x_axis.y).length();
    [mean - spread, mean + spread]
}
