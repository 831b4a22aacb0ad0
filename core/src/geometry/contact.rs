//! Whether two triangles touch, decided exactly, and where.
//!
//! Two triangles meet if an edge of one meets the other. Every decision is the sign of one of
//! Shewchuk's exact orientation predicates, so there is no tolerance. Corners and edges that the
//! two share by position are how a surface holds together, and do not count. Degenerate triangles
//! are not handled.
//!
//! Only [`meeting_segments`], which is for drawing, rounds.

use super::triangle::{self, Triangle};
use super::{clip, orient2d, seen_along};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

#[inline]
fn sign(value: f64) -> i8 {
    i8::from(value > 0.0) - i8::from(value < 0.0)
}

/// Returns which side of the triangle's plane a point is on, as 1 or −1, or 0 if it is in the
/// plane.
#[inline]
fn side([a, b, c]: Triangle, point: DVec3) -> i8 {
    // CAD models are full of faces square to an axis, where equal coordinates settle it.
    if (a.cmpeq(point) & b.cmpeq(point) & c.cmpeq(point)).any() {
        return 0;
    }
    let coord = |point: DVec3| robust::Coord3D {
        x: point.x,
        y: point.y,
        z: point.z,
    };
    sign(robust::orient3d(coord(a), coord(b), coord(c), coord(point)))
}

/// Returns whether no two of the signs are opposite.
fn never_opposed(signs: [i8; 3]) -> bool {
    !(signs.contains(&1) && signs.contains(&-1))
}

/// Returns the axis that is nearest to the triangle's normal.
fn facing_axis(triangle: Triangle) -> usize {
    triangle::cross(triangle).abs().max_position()
}

/// Returns whether two triangles, neither degenerate, touch or cross anywhere but at corners or an
/// edge that they share by position. Two triangles on the same three positions do not.
pub fn triangles_meet(first: Triangle, second: Triangle) -> bool {
    let shared = first.map(|corner| second.iter().position(|&other| other == corner));
    let starting_at = |triangle: Triangle, start: usize| {
        [
            triangle[start],
            triangle[(start + 1) % 3],
            triangle[(start + 2) % 3],
        ]
    };
    // Of the second triangle's corners 0, 1 and 2, the one that is neither i nor j is 3 − i − j.
    match shared {
        [Some(_), Some(_), Some(_)] => false,
        [None, Some(i), Some(j)] => is_folded(starting_at(first, 0), second[3 - i - j]),
        [Some(i), None, Some(j)] => is_folded(starting_at(first, 1), second[3 - i - j]),
        [Some(i), Some(j), None] => is_folded(starting_at(first, 2), second[3 - i - j]),
        [Some(i), None, None] => meet_beyond_corner(starting_at(first, 0), starting_at(second, i)),
        [None, Some(i), None] => meet_beyond_corner(starting_at(first, 1), starting_at(second, i)),
        [None, None, Some(i)] => meet_beyond_corner(starting_at(first, 2), starting_at(second, i)),
        [None, None, None] => {
            !are_seen_apart(first, second, 0) && meet_with_nothing_shared(first, second)
        }
    }
}

/// Returns whether an edge of one triangle has the other wholly outside it, as seen along the axis
/// that the first one faces. That settles most pairs, and spares those in one plane the slow exact
/// predicate.
///
/// `shared` is 1 if their first corners are the same point, and otherwise 0. That point then does
/// not count, and only the two edges at it are tried.
#[inline]
fn are_seen_apart(first: Triangle, second: Triangle, shared: usize) -> bool {
    let axis = facing_axis(first);
    let [first, second] = [first, second].map(|[a, b, c]| {
        [
            seen_along(axis, a),
            seen_along(axis, b),
            seen_along(axis, c),
        ]
    });
    let has_separating_edge = |[a, b, c]: [DVec2; 3], other: &[DVec2]| {
        let outside = -certain_side(a, b, c);
        let is_beyond = |from: DVec2, to: DVec2| {
            other
                .iter()
                .all(|&point| certain_side(from, to, point) == outside)
        };
        outside != 0 && (is_beyond(a, b) || is_beyond(c, a) || (shared == 0 && is_beyond(b, c)))
    };
    has_separating_edge(first, &second[shared..]) || has_separating_edge(second, &first[shared..])
}

/// Returns the sign of [`orient2d`], or zero where rounding leaves a doubt. The bound is
/// Shewchuk's.
#[inline]
fn certain_side(a: DVec2, b: DVec2, c: DVec2) -> i8 {
    let (left, right) = ((a.x - c.x) * (b.y - c.y), (a.y - c.y) * (b.x - c.x));
    let doubt = 2.0 * f64::EPSILON * (left.abs() + right.abs()) + f64::MIN_POSITIVE;
    i8::from(left - right > doubt) - i8::from(left - right < -doubt)
}

/// Returns whether two triangles on the edge from `a` to `b` overlap. They do only when their tips
/// lie in one plane with that edge, and on the same side of it.
fn is_folded(triangle @ [tip, a, b]: Triangle, other_tip: DVec3) -> bool {
    let axis = facing_axis(triangle);
    let side_of_edge = |point| {
        sign(orient2d(
            seen_along(axis, a),
            seen_along(axis, b),
            seen_along(axis, point),
        ))
    };
    side_of_edge(tip) == side_of_edge(other_tip) && side(triangle, other_tip) == 0
}

/// Returns whether two triangles that share their first corner meet anywhere else. Any such contact
/// reaches the far edge of one of them.
fn meet_beyond_corner(first: Triangle, second: Triangle) -> bool {
    if are_seen_apart(first, second, 1) {
        return false;
    }
    let far_sides = |of: Triangle, plane: Triangle| [side(plane, of[1]), side(plane, of[2])];
    let first_sides = far_sides(first, second);
    if first_sides[0] * first_sides[1] > 0 {
        return false;
    }
    segment_meets([first[1], first[2]], first_sides, second)
        || segment_meets([second[1], second[2]], far_sides(second, first), first)
}

/// Returns whether two triangles with no common corner meet.
fn meet_with_nothing_shared(first: Triangle, second: Triangle) -> bool {
    let all_one_side = |sides: [i8; 3]| sides == [1; 3] || sides == [-1; 3];
    let first_sides = first.map(|corner| side(second, corner));
    if all_one_side(first_sides) {
        return false;
    }
    let second_sides = if first_sides == [0; 3] {
        [0; 3]
    } else {
        second.map(|corner| side(first, corner))
    };
    let an_edge_meets = |of: Triangle, sides: [i8; 3], other: Triangle| {
        [(0, 1), (1, 2), (2, 0)]
            .into_iter()
            .any(|(i, j)| segment_meets([of[i], of[j]], [sides[i], sides[j]], other))
    };
    !all_one_side(second_sides)
        && (an_edge_meets(first, first_sides, second) || an_edge_meets(second, second_sides, first))
}

/// Returns whether a segment meets a triangle. `sides` gives the side of the triangle's plane that
/// each end is on.
fn segment_meets([from, to]: [DVec3; 2], sides: [i8; 2], triangle @ [a, b, c]: Triangle) -> bool {
    if sides == [0, 0] {
        let axis = facing_axis(triangle);
        return flat_segment_meets(
            [from, to].map(|end| seen_along(axis, end)),
            triangle.map(|corner| seen_along(axis, corner)),
        );
    }
    // The segment must reach the plane, and its line must pass all three edges on the same side.
    sides[0] != sides[1]
        && never_opposed([
            side([from, to, a], b),
            side([from, to, b], c),
            side([from, to, c], a),
        ])
}

/// Returns whether a segment meets a triangle in the same plane. They are apart only if the
/// segment's line, or the line of one of the triangle's edges, separates them.
fn flat_segment_meets([from, to]: [DVec2; 2], triangle @ [a, b, c]: [DVec2; 3]) -> bool {
    let outside = -sign(orient2d(a, b, c));
    let separates =
        |(p, q)| sign(orient2d(p, q, from)) == outside && sign(orient2d(p, q, to)) == outside;
    if [(a, b), (b, c), (c, a)].into_iter().any(separates) {
        return false;
    }
    let corner_sides = triangle.map(|corner| sign(orient2d(from, to, corner)));
    corner_sides != [1; 3] && corner_sides != [-1; 3]
}

/// Returns where two triangles that meet do so, for drawing: one segment, or the outline of a flat
/// overlap.
pub fn meeting_segments(first: Triangle, second: Triangle) -> SmallVec<[[DVec3; 2]; 1]> {
    /// The second triangle is thickened by this fraction of the longest edge, to cover rounding.
    const SLACK_FRACTION: f64 = 1e-9;
    let normal = triangle::normal(second);
    let longest_squared = triangle::longest_squared(first).max(triangle::longest_squared(second));
    let slack = longest_squared.sqrt() * SLACK_FRACTION;
    let heights = first.map(|corner| normal.dot(corner - second[0]));
    let heights = heights.map(|height| if height.abs() <= slack { 0.0 } else { height });
    let depths_within = triangle::edges(second).map(|[from, to]| {
        let inward = normal.cross(to - from).normalize_or_zero();
        move |point: DVec3| slack + inward.dot(point - from)
    });

    let mut segments = SmallVec::new();
    if heights == [0.0; 3] {
        let mut outline = first.to_vec();
        for depth_within in depths_within {
            clip(&mut outline, depth_within);
        }
        let next = outline.iter().cycle().skip(1);
        segments.extend(outline.iter().zip(next).map(|(&from, &to)| [from, to]));
    } else if let Some(in_plane) = at_zero_height(first, heights) {
        segments.extend(depths_within.iter().try_fold(in_plane, clipped_segment));
    }
    if segments.is_empty() {
        // Rounding has lost the contact, so a point near it stands in.
        segments.push([triangle::nearest_point(first, triangle::centroid(second)); 2]);
    }
    segments
}

/// Returns the ends of what a triangle has at zero height, given the `heights` of its corners. They may coincide.
fn at_zero_height(corners: Triangle, heights: [f64; 3]) -> Option<[DVec3; 2]> {
    let mut points = [(0, 1), (1, 2), (2, 0)]
        .into_iter()
        .filter_map(|(from, to)| {
            if heights[from] == 0.0 {
                return Some(corners[from]);
            }
            let fraction = heights[from] / (heights[from] - heights[to]);
            (heights[from] * heights[to] < 0.0).then(|| corners[from].lerp(corners[to], fraction))
        });
    let start = points.next()?;
    Some([start, points.next().unwrap_or(start)])
}

/// Returns what is left of a segment without the part that has a negative `height`.
fn clipped_segment([from, to]: [DVec3; 2], height: impl Fn(DVec3) -> f64) -> Option<[DVec3; 2]> {
    let (from_height, to_height) = (height(from), height(to));
    let crossing = || from.lerp(to, from_height / (from_height - to_height));
    match (from_height >= 0.0, to_height >= 0.0) {
        (true, true) => Some([from, to]),
        (true, false) => Some([from, crossing()]),
        (false, true) => Some([crossing(), to]),
        (false, false) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];

    #[test]
    fn each_kind_of_contact_is_decided() {
        let cases = [
            (
                "pierces",
                [[1.0, 1.0, -1.0], [1.0, 1.0, 1.0], [9.0, 9.0, 1.0]],
                true,
            ),
            (
                "tip rests on the face",
                [[1.0, 1.0, 0.0], [1.0, 1.0, 1.0], [2.0, 1.0, 1.0]],
                true,
            ),
            (
                "tip barely above",
                [[1.0, 1.0, 1e-30], [1.0, 1.0, 1.0], [2.0, 1.0, 1.0]],
                false,
            ),
            (
                "flat, inside",
                [[1.0, 1.0, 0.0], [2.0, 1.0, 0.0], [1.0, 2.0, 0.0]],
                true,
            ),
            (
                "flat, beside",
                [[3.0, 3.0, 0.0], [5.0, 3.0, 0.0], [3.0, 5.0, 0.0]],
                false,
            ),
            (
                "flat, in line and apart",
                [[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [6.0, -1.0, 0.0]],
                false,
            ),
            (
                "neighbour",
                [[4.0, 0.0, 0.0], [0.0, 0.0, 0.0], [1.0, -1.0, 0.0]],
                false,
            ),
            (
                "folded neighbour",
                [[4.0, 0.0, 0.0], [0.0, 0.0, 0.0], [1.0, 1.0, 0.0]],
                true,
            ),
            (
                "shares a corner",
                [[0.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 1.0]],
                false,
            ),
            (
                "shares a corner and cuts",
                [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0], [1.0, 1.0, -1.0]],
                true,
            ),
            (
                "shares half an edge",
                [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, -1.0, 1.0]],
                true,
            ),
            (
                "the same, reversed",
                [[0.0, 0.0, 0.0], [0.0, 4.0, 0.0], [4.0, 0.0, 0.0]],
                false,
            ),
        ];
        for (name, other, expected) in cases {
            let (base, other) = (BASE.map(DVec3::from), other.map(DVec3::from));
            assert_eq!(triangles_meet(base, other), expected, "{name}");
            assert_eq!(triangles_meet(other, base), expected, "{name}, swapped");
        }
    }
}
