//! An oriented bounding box (OBB), turned to lie along a bundle of needles.

use crate::geometry::{Bounds, Triangle};
use glam::{DMat3, DVec3, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Obb {
    /// Its rows are the box's axes.
    pub to_local: DMat3,
    pub local: Bounds,
    hub: Option<Hub>,
}

/// A corner that all of a node's triangles share, and the directions in which they leave it.
#[derive(Clone, Copy)]
pub(super) struct Hub {
    position: u32,
    directions: [Vec3; 2],
}

impl Hub {
    /// Each triangle's first corner is the hub.
    pub fn new(position: u32, triangles: impl Iterator<Item = Triangle>) -> Self {
        let arc = |[hub, a, b]: Triangle| {
            let (a, b) = ((a - hub).normalize_or_zero(), (b - hub).normalize_or_zero());
            let bulge = 1.0 - a.midpoint(b).length();
            Bounds::EMPTY.with(a).with(b).grown(bulge + 1e-12)
        };
        let directions: Bounds = triangles.map(arc).collect();
        Self {
            position,
            directions: [directions.min.as_vec3(), directions.max.as_vec3()],
        }
    }
}

impl Obb {
    pub fn new(
        along: DVec3,
        normal: DVec3,
        points: impl Iterator<Item = DVec3>,
        hub: Option<Hub>,
    ) -> Self {
        let across = normal
            .cross(along)
            .try_normalize()
            .filter(|across| across.dot(along).abs() < 1e-14);
        let across = across.unwrap_or_else(|| along.any_orthonormal_vector());
        let to_local = DMat3::from_cols(along, across, along.cross(across)).transpose();
        let local: Bounds = points.map(|point| to_local * point).collect();
        Self {
            to_local,
            local: local.grown(local.max_abs_coordinate() * 1e-12),
            hub,
        }
    }

    pub fn may_touch(&self, points: &[DVec3]) -> bool {
        points
            .iter()
            .map(|&point| self.to_local * point)
            .collect::<Bounds>()
            .overlaps(&self.local)
    }

    /// Whether the two are fans that leave one hub in different directions.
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
