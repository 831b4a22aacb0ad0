//! An oriented bounding box (OBB), turned to lie along a bundle of needles.

use crate::geometry::{Bounds, Triangle};
use glam::{DMat3, DVec3, Vec3};

/// A box is grown by this fraction of its largest coordinate, to cover rounding.
const ROUNDING_FRACTION: f64 = 1e-12;
/// Two axes count as perpendicular if the cosine between them is below this.
const MAX_AXIS_COSINE: f64 = 1e-14;

/// A box with axes of any orientation.
#[derive(Clone, Copy)]
pub(super) struct Obb {
    /// The rotation into the box's space. Its rows are the box's axes.
    pub to_local: DMat3,
    /// The box in that space.
    pub local: Bounds,
    /// The hub, if all the triangles in the box are of one fan.
    hub: Option<Hub>,
}

/// A corner that all of a node's triangles share, and the directions in which they leave it.
#[derive(Clone, Copy)]
pub(super) struct Hub {
    /// The number of the corner's position.
    position: u32,
    /// The low and high corner of a box round the unit vectors that point into the triangles.
    directions: [Vec3; 2],
}

impl Hub {
    /// Describes a fan. Each triangle's first corner must be the hub.
    pub fn new(position: u32, triangles: impl Iterator<Item = Triangle>) -> Self {
        let directions: Bounds = triangles.map(arc_bounds).collect();
        Self {
            position,
            directions: [directions.min.as_vec3(), directions.max.as_vec3()],
        }
    }
}

/// Returns a box round the arc of unit vectors that point from a triangle's first corner into it.
fn arc_bounds([hub, a, b]: Triangle) -> Bounds {
    let (a, b) = ((a - hub).normalize_or_zero(), (b - hub).normalize_or_zero());
    // The arc stands out from its chord by this much.
    let bulge = 1.0 - a.midpoint(b).length();
    Bounds::EMPTY
        .with(a)
        .with(b)
        .grown(bulge + ROUNDING_FRACTION)
}

impl Obb {
    /// Returns the box round `points` whose first axis is the unit vector `along`, and whose third
    /// is as near to `normal` as it can be.
    pub fn new(
        along: DVec3,
        normal: DVec3,
        points: impl Iterator<Item = DVec3>,
        hub: Option<Hub>,
    ) -> Self {
        let across = normal
            .cross(along)
            .try_normalize()
            .filter(|across| across.dot(along).abs() < MAX_AXIS_COSINE);
        let across = across.unwrap_or_else(|| along.any_orthonormal_vector());
        let to_local = DMat3::from_cols(along, across, along.cross(across)).transpose();
        let local: Bounds = points.map(|point| to_local * point).collect();
        Self {
            to_local,
            local: local.grown(local.max_abs_coordinate() * ROUNDING_FRACTION),
            hub,
        }
    }

    /// Returns false only if the convex hull of `points` misses the box.
    pub fn may_touch(&self, points: &[DVec3]) -> bool {
        points
            .iter()
            .map(|&point| self.to_local * point)
            .collect::<Bounds>()
            .overlaps(&self.local)
    }

    /// Returns whether the two are fans that leave one hub in different directions.
    #[inline]
    pub fn meets_only_at_hub(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (&self.hub, &other.hub) else {
            return false;
        };
        a.position == b.position
            && (a.directions[0].cmpgt(b.directions[1]) | b.directions[0].cmpgt(a.directions[1]))
                .any()
    }
}
