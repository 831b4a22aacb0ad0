//! Measures of one triangle.

use super::Ray;
use glam::{DMat3, DVec3};

/// Three corners, counter-clockwise as seen from outside.
pub type Triangle = [DVec3; 3];

/// Returns the cross product of two edges. It lies along the normal, and its length is twice the area.
#[inline]
pub fn cross([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

#[inline]
pub(crate) fn area(triangle: Triangle) -> f64 {
    cross(triangle).length() * 0.5
}

/// Returns the unit normal, or zero for a triangle with no area.
#[inline]
pub fn normal(triangle: Triangle) -> DVec3 {
    cross(triangle).normalize_or_zero()
}

/// Returns the mean of the corners.
#[inline]
pub fn centroid([a, b, c]: Triangle) -> DVec3 {
    a + ((b - a) + (c - a)) / 3.0
}

/// Returns the ends of the three edges, in order.
#[inline]
pub(crate) fn edges([a, b, c]: Triangle) -> [[DVec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Returns the squared length of the longest edge.
#[inline]
pub(crate) fn longest_squared([a, b, c]: Triangle) -> f64 {
    let longer = |x: f64, y: f64| if x > y { x } else { y };
    longer(
        longer(a.distance_squared(b), b.distance_squared(c)),
        c.distance_squared(a),
    )
}

/// Returns whether the height is at most `ratio` times the longest edge.
#[inline]
pub(crate) fn is_thinner_than(triangle: Triangle, ratio: f64) -> bool {
    cross(triangle).length_squared() <= (longest_squared(triangle) * ratio).powi(2)
}

/// Returns whether the triangle is too thin to have a normal that can be trusted.
#[inline]
pub(crate) fn is_degenerate(triangle: Triangle) -> bool {
    /// A degenerate triangle's height is at most this fraction of its longest edge.
    const FLAT_RATIO: f64 = 1e-6;
    is_thinner_than(triangle, FLAT_RATIO)
}

/// Returns the corner that the longest edge leaves.
#[inline]
pub(crate) fn longest_edge([a, b, c]: Triangle) -> usize {
    DVec3::new(
        a.distance_squared(b),
        b.distance_squared(c),
        c.distance_squared(a),
    )
    .max_position()
}

/// Returns the two halves on either side of the longest edge's middle.
pub(crate) fn halves(triangle: Triangle) -> [Triangle; 2] {
    let first = longest_edge(triangle);
    let [a, b, c] = [
        triangle[first],
        triangle[(first + 1) % 3],
        triangle[(first + 2) % 3],
    ];
    [[a, a.midpoint(b), c], [a.midpoint(b), b, c]]
}

/// Returns how far along the ray's line the triangle is hit, and whether from the front
/// (Möller-Trumbore). The distance is negative behind the ray's origin.
#[inline]
pub(crate) fn hit([a, b, c]: Triangle, ray: &Ray) -> Option<(f64, bool)> {
    let (ab, ac) = (b - a, c - a);
    let from_a = ray.origin - a;
    let across = ray.direction.cross(ac);
    let determinant = ab.dot(across);
    let other = from_a.cross(ab);
    // Everything is scaled by the determinant, so that a miss takes one branch and no division.
    let (size, sign) = (determinant.abs(), determinant.signum());
    let (u, v) = (sign * from_a.dot(across), sign * ray.direction.dot(other));
    let is_hit = (size > 0.0) & holds_weights(u, v, size);
    is_hit.then(|| (ac.dot(other) / determinant, determinant > 0.0))
}

/// Returns whether a point with two of its barycentric coordinates `u` and `v`, in multiples of `whole`, is in its
/// triangle.
#[inline]
pub(crate) fn holds_weights(u: f64, v: f64, whole: f64) -> bool {
    /// A coordinate may be this far outside, so that no ray slips between two neighbours.
    const SLACK: f64 = 1e-11;
    (u >= -SLACK * whole) & (v >= -SLACK * whole) & (u + v <= (1.0 + SLACK) * whole)
}

/// Returns the point of a segment that is nearest to `point`. The segment may have no length.
pub(crate) fn nearest_on_segment(from: DVec3, to: DVec3, point: DVec3) -> DVec3 {
    let along = (point - from).dot(to - from) / from.distance_squared(to);
    if along > 0.0 {
        from + (to - from) * along.min(1.0)
    } else {
        from
    }
}

/// Returns the point of the triangle that is nearest to `point`. The triangle may have no area.
pub(crate) fn nearest_point(triangle: Triangle, point: DVec3) -> DVec3 {
    let normal = cross(triangle);
    let has_area = normal.length_squared() > 0.0;
    let mut nearest: Option<DVec3> = None;
    // The nearest point is on an edge that the point lies outside of or, if there is none, on the
    // face.
    for [from, to] in edges(triangle) {
        if !has_area || (to - from).cross(point - from).dot(normal) < 0.0 {
            let candidate = nearest_on_segment(from, to, point);
            if nearest
                .is_none_or(|best| candidate.distance_squared(point) < best.distance_squared(point))
            {
                nearest = Some(candidate);
            }
        }
    }
    nearest.unwrap_or_else(|| {
        point - normal * (normal.dot(point - triangle[0]) / normal.length_squared())
    })
}

/// Returns the barycentric coordinates of the triangle's nearest point.
pub(crate) fn weights_at(triangle @ [a, b, c]: Triangle, point: DVec3) -> DVec3 {
    let on = nearest_point(triangle, point);
    let areas = DVec3::new(area([on, b, c]), area([a, on, c]), area([a, b, on]));
    if areas.element_sum() > 0.0 {
        areas / areas.element_sum()
    } else {
        DVec3::X
    }
}

/// Returns where the triangle crosses the level at which its corners' `heights` are zero. Seen from
/// above, the material lies to the left of the segment. A corner at the level counts as above it.
#[inline]
pub(crate) fn level_segment(triangle: Triangle, heights: [f64; 3]) -> Option<[DVec3; 2]> {
    // A crossing is always measured from the low end, so that both triangles on an edge get the
    // same point.
    let fraction = |low: usize, high: usize| heights[low] / (heights[low] - heights[high]);
    let crossing =
        |low: usize, high: usize| triangle[low].lerp(triangle[high], fraction(low, high));
    let (mut down, mut up) = (None, None);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        match (heights[from] >= 0.0, heights[to] >= 0.0) {
            (true, false) => down = Some(crossing(to, from)),
            (false, true) => up = Some(crossing(from, to)),
            _ => {}
        }
    }
    Some([down?, up?])
}

/// Returns the matrix that takes a face's [`cross`] to that of the transformed face. The result
/// still points outward under a mirror.
pub(crate) fn normal_matrix(linear: DMat3) -> DMat3 {
    let DMat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = linear;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let sign = if linear.determinant() < 0.0 {
        -1.0
    } else {
        1.0
    };
    cofactors * sign
}

/// Returns the nearest two points of two triangles that do not cross, one on each. They are either
/// a corner and its nearest point, or points on two edges.
pub(crate) fn nearest_points(first: Triangle, second: Triangle) -> [DVec3; 2] {
    let corners = first
        .map(|corner| [corner, nearest_point(second, corner)])
        .into_iter()
        .chain(second.map(|corner| [nearest_point(first, corner), corner]));
    let on_edges = edges(first)
        .into_iter()
        .flat_map(|edge| edges(second).map(|other| nearest_between_edges(edge, other)));
    let apart = |[a, b]: &[DVec3; 2]| a.distance_squared(*b);
    corners
        .chain(on_edges)
        .min_by(|a, b| apart(a).total_cmp(&apart(b)))
        .unwrap_or([first[0], second[0]])
}

/// Returns the point of the first edge that is nearest to the second's line, and the point of the
/// second edge that is nearest to that.
#[inline]
fn nearest_between_edges([from, to]: [DVec3; 2], [start, end]: [DVec3; 2]) -> [DVec3; 2] {
    // This is the normal of the plane that holds the second edge and the shortest way between the
    // lines.
    let across = (end - start).cross((to - from).cross(end - start));
    let fraction = across.dot(start - from) / across.dot(to - from);
    // Parallel edges divide by zero.
    let fraction = if fraction.is_finite() {
        fraction.clamp(0.0, 1.0)
    } else {
        0.0
    };
    let on_first = from.lerp(to, fraction);
    [on_first, nearest_on_segment(start, end, on_first)]
}
