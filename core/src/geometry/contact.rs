//! Whether two triangles touch, decided exactly, and where.

use super::triangle::{self, Triangle};
use super::{clip, orient2d, seen_along};
use glam::{DVec2, DVec3};

#[inline]
fn sign(value: f64) -> i8 {
    i8::from(value > 0.0) - i8::from(value < 0.0)
}

/// Which side of the triangle's plane a point is on.
#[inline]
fn side([a, b, c]: Triangle, point: DVec3) -> i8 {
    // Drawn parts are full of faces square to an axis.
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

fn never_opposed(signs: [i8; 3]) -> bool {
    !(signs.contains(&1) && signs.contains(&-1))
}

fn facing_axis(triangle: Triangle) -> usize {
    triangle::cross(triangle).abs().max_position()
}

/// Whether two triangles, neither degenerate, touch or cross anywhere but at corners or an edge
/// that they share by position. Two on the same three positions do not.
pub fn triangles_meet(first: Triangle, second: Triangle) -> bool {
    let shared = first.map(|corner| second.iter().position(|&other| other == corner));
    let from = |triangle: Triangle, start: usize| {
        [
            triangle[start],
            triangle[(start + 1) % 3],
            triangle[(start + 2) % 3],
        ]
    };
    match shared {
        [Some(_), Some(_), Some(_)] => false,
        [None, Some(i), Some(j)] => folded(from(first, 0), second[3 - i - j]),
        [Some(i), None, Some(j)] => folded(from(first, 1), second[3 - i - j]),
        [Some(i), Some(j), None] => folded(from(first, 2), second[3 - i - j]),
        [Some(i), None, None] => meet_beyond_corner(from(first, 0), from(second, i)),
        [None, Some(i), None] => meet_beyond_corner(from(first, 1), from(second, i)),
        [None, None, Some(i)] => meet_beyond_corner(from(first, 2), from(second, i)),
        [None, None, None] => !are_seen_apart(first, second, 0) && meet_apart(first, second),
    }
}

/// Whether, seen along the axis that the first one faces, an edge of one has the other wholly outside it.
/// That settles most pairs, and spares those in one plane the slow exact predicate. With `shared` one,
/// their first corners are the same point, which does not count.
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
    let separates = |[a, b, c]: [DVec2; 3], other: &[DVec2]| {
        let outside = -certain_side(a, b, c);
        let is_beyond = |from: DVec2, to: DVec2| {
            other
                .iter()
                .all(|&point| certain_side(from, to, point) == outside)
        };
        outside != 0 && (is_beyond(a, b) || is_beyond(c, a) || (shared == 0 && is_beyond(b, c)))
    };
    separates(first, &second[shared..]) || separates(second, &first[shared..])
}

/// The sign of [`orient2d`], or zero where rounding leaves a doubt. The bound is Shewchuk's.
#[inline]
fn certain_side(a: DVec2, b: DVec2, c: DVec2) -> i8 {
    let (left, right) = ((a.x - c.x) * (b.y - c.y), (a.y - c.y) * (b.x - c.x));
    let doubt = 2.0 * f64::EPSILON * (left.abs() + right.abs()) + f64::MIN_POSITIVE;
    i8::from(left - right > doubt) - i8::from(left - right < -doubt)
}

/// Triangles on one edge overlap only when their tips lie in one plane, on the same side.
fn folded(triangle @ [tip, a, b]: Triangle, other_tip: DVec3) -> bool {
    let axis = facing_axis(triangle);
    let lean = |point| {
        sign(orient2d(
            seen_along(axis, a),
            seen_along(axis, b),
            seen_along(axis, point),
        ))
    };
    lean(tip) == lean(other_tip) && side(triangle, other_tip) == 0
}

/// Any contact beyond the shared first corner reaches one triangle's far edge.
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

fn meet_apart(first: Triangle, second: Triangle) -> bool {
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

fn segment_meets([from, to]: [DVec3; 2], sides: [i8; 2], triangle @ [a, b, c]: Triangle) -> bool {
    if sides == [0, 0] {
        let axis = facing_axis(triangle);
        return flat_segment_meets(
            [from, to].map(|end| seen_along(axis, end)),
            triangle.map(|corner| seen_along(axis, corner)),
        );
    }
    sides[0] != sides[1]
        && never_opposed([
            side([from, to, a], b),
            side([from, to, b], c),
            side([from, to, c], a),
        ])
}

/// In a plane, they are apart only if the segment's line or one of the triangle's separates them.
fn flat_segment_meets([from, to]: [DVec2; 2], triangle @ [a, b, c]: [DVec2; 3]) -> bool {
    let outside = -sign(orient2d(a, b, c));
    let separates =
        |(p, q)| sign(orient2d(p, q, from)) == outside && sign(orient2d(p, q, to)) == outside;
    if [(a, b), (b, c), (c, a)].into_iter().any(separates) {
        return false;
    }
    let leans = triangle.map(|corner| sign(orient2d(from, to, corner)));
    leans != [1; 3] && leans != [-1; 3]
}

/// Where two triangles that meet do so, for drawing: one segment, or the outline of a flat overlap.
pub fn meeting_segments(first: Triangle, second: Triangle) -> Vec<[DVec3; 2]> {
    let normal = triangle::normal(second);
    let slack = triangle::longest_squared(first)
        .max(triangle::longest_squared(second))
        .sqrt()
        * 1e-9;
    let mut outline = first.to_vec();
    clip(&mut outline, |point| slack - normal.dot(point - second[0]));
    clip(&mut outline, |point| slack + normal.dot(point - second[0]));
    for index in 0..3 {
        let inward = normal
            .cross(second[(index + 1) % 3] - second[index])
            .normalize_or_zero();
        clip(&mut outline, |point| {
            slack + inward.dot(point - second[index])
        });
    }
    let Some(&start) = outline.first() else {
        return vec![[triangle::nearest_point(first, triangle::centroid(second)); 2]];
    };
    if first
        .iter()
        .all(|&corner| normal.dot(corner - second[0]).abs() <= slack)
    {
        return (0..outline.len())
            .map(|index| [outline[index], outline[(index + 1) % outline.len()]])
            .collect();
    }
    let farthest_from = |from: DVec3| {
        outline.iter().fold(from, |best, &point| {
            if point.distance(from) > best.distance(from) {
                point
            } else {
                best
            }
        })
    };
    let end = farthest_from(start);
    vec![[farthest_from(end), end]]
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
                "tip a hair above",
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
