//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned bounding box (AABB). Collect points or boxes to get the one round them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lowest coordinates. They are above `max` if the box is empty.
    pub min: DVec3,
    /// The highest coordinates.
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl FromIterator<DVec3> for Bounds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl FromIterator<Self> for Bounds {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

impl Bounds {
    /// The box that holds no point.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    #[inline]
    pub(crate) fn of_triangle([a, b, c]: [DVec3; 3]) -> Self {
        Self {
            min: a.min(b).min(c),
            max: a.max(b).max(c),
        }
    }

    /// Returns whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Returns the box, grown to hold a point.
    #[inline]
    pub fn with(self, point: DVec3) -> Self {
        Self {
            min: self.min.min(point),
            max: self.max.max(point),
        }
    }

    /// Returns the box round both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// Returns the box that both share, which is empty if they are apart.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// Returns the box, grown by `margin` on every side.
    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// Returns whether the two share a point. Boxes that only touch do.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// Returns its length along each axis, or zero if it is empty.
    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// Returns its centre, or the origin if it is empty.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        if self.is_empty() {
            DVec3::ZERO
        } else {
            (self.min + self.max) * 0.5
        }
    }

    /// Returns the length of its diagonal.
    pub fn diagonal(&self) -> f64 {
        self.size().length()
    }

    /// Returns the largest absolute value among its coordinates, which sets how coarse rounding is.
    pub(crate) fn max_abs_coordinate(&self) -> f64 {
        if self.is_empty() {
            0.0
        } else {
            self.min.abs().max(self.max.abs()).max_element()
        }
    }

    /// Returns the squared distance to a point, which is zero for a point inside.
    #[inline]
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        (self.min - point)
            .max(point - self.max)
            .max(DVec3::ZERO)
            .length_squared()
    }

    /// Returns the distance to another box, which is zero if they meet.
    pub(crate) fn distance_to(&self, other: &Self) -> f64 {
        let apart = (self.min - other.max).max(other.min - self.max);
        apart.max(DVec3::ZERO).length()
    }

    /// Returns its corners. Bit 0 of a corner's index picks the high X side, bit 1 Y and bit 2 Z.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(
                BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0),
                self.max,
                self.min,
            )
        })
    }

    /// Returns its twelve edges.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let corners = self.corners();
        (0..8).flat_map(move |i| {
            [1, 2, 4]
                .into_iter()
                .filter(move |bit| i & bit == 0)
                .map(move |bit| [corners[i], corners[i | bit]])
        })
    }

    /// Returns a box round this one as `transform` places it.
    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * (self.size() * 0.5);
        Self {
            min: centre - half,
            max: centre + half,
        }
    }
}
