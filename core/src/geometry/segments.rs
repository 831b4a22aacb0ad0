//! Tests on two segments in the plane.

use super::{Segment, nearest_on_segment};

/// Returns whether the segments cross at a point inside both. Segments that only touch do not cross.
///
/// It uses plain floating point, so an end within rounding of the other segment may count either way.
pub fn segments_cross(first: Segment, second: Segment) -> bool {
    straddles(first, second) && straddles(second, first)
}

/// Returns whether the segments cross, and no end of either is within `margin` of the other.
pub fn segments_cross_clearly(first: Segment, second: Segment, margin: f64) -> bool {
    segments_cross(first, second)
        && !has_end_within(first, second, margin)
        && !has_end_within(second, first, margin)
}

/// Returns whether the segments come within `distance` of each other.
pub fn segments_are_within(first: Segment, second: Segment, distance: f64) -> bool {
    has_end_within(first, second, distance)
        || has_end_within(second, first, distance)
        || segments_cross(first, second)
}

/// Returns whether the ends of the second segment lie on opposite sides of the line through the first.
fn straddles([from, to]: Segment, [start, end]: Segment) -> bool {
    (to - from).perp_dot(start - from) * (to - from).perp_dot(end - from) < 0.0
}

fn has_end_within(segment: Segment, other: Segment, distance: f64) -> bool {
    segment
        .iter()
        .any(|&end| nearest_on_segment(other, end).distance_squared(end) <= distance * distance)
}
