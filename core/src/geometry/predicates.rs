//! Exact orientation in a plane, by Shewchuk's adaptive predicates.

use glam::{DVec2, DVec3};

/// Returns a number that is positive if `c` lies left of the line from `a` to `b`, and zero if it
/// is on it. The sign is exact.
#[inline]
pub(crate) fn orient2d(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let coord = |point: DVec2| robust::Coord {
        x: point.x,
        y: point.y,
    };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// Returns the point as seen from the positive end of an axis.
#[inline]
pub(crate) fn seen_along(axis: usize, point: DVec3) -> DVec2 {
    match axis {
        0 => DVec2::new(point.y, point.z),
        1 => DVec2::new(point.z, point.x),
        _ => DVec2::new(point.x, point.y),
    }
}
