//! Geometry on single triangles and outlines, with no knowledge of meshes.

mod contact;
mod ear_clip;
pub mod triangle;

pub use contact::{meeting_segments, triangles_meet};
pub(crate) use ear_clip::ear_clip;

use glam::{DVec2, DVec3};

/// Positive if `c` lies left of the line from `a` to `b`. The sign is exact.
#[inline]
pub(crate) fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let coord = |point: DVec2| robust::Coord { x: point.x, y: point.y };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// The point as seen from the positive end of an axis.
#[inline]
pub(crate) fn seen_along(axis: usize, point: DVec3) -> DVec2 {
    match axis {
        0 => DVec2::new(point.y, point.z),
        1 => DVec2::new(point.z, point.x),
        _ => DVec2::new(point.x, point.y),
    }
}

/// Keeps the part of a convex outline where `height` is not negative.
pub(crate) fn clip(outline: &mut Vec<DVec3>, height: impl Fn(DVec3) -> f64) {
    let sides = outline.len();
    for index in 0..sides {
        let (from, to) = (outline[index], outline[(index + 1) % sides]);
        let (here, there) = (height(from), height(to));
        if here >= 0.0 {
            outline.push(from);
        }
        if (here > 0.0 && there < 0.0) || (here < 0.0 && there > 0.0) {
            outline.push(from.lerp(to, here / (here - there)));
        }
    }
    outline.drain(..sides);
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Distances along the ray are multiples of this.
    pub direction: DVec3,
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    pub fn transformed(&self, transform: &glam::DAffine3) -> Self {
        Self {
            origin: transform.transform_point3(self.origin),
            direction: transform.transform_vector3(self.direction),
        }
    }
}
