//! Convex outlines: hulls, their widths, and clipping.

use super::{orient2d, sides};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// Cuts away whatever of a convex outline has a negative `height` (Sutherland-Hodgman).
pub(crate) fn clip(outline: &mut Vec<DVec3>, height: impl Fn(DVec3) -> f64) {
    if outline.iter().all(|&point| height(point) >= 0.0) {
        return;
    }
    // The new outline is appended to the old one, which is then removed, so that one buffer serves.
    let sides = outline.len();
    let first = outline[0];
    let (mut from, mut from_height) = (first, height(first));
    for index in 1..=sides {
        let to = if index == sides {
            first
        } else {
            outline[index]
        };
        let to_height = height(to);
        if from_height >= 0.0 {
            outline.push(from);
        }
        if (from_height > 0.0 && to_height < 0.0) || (from_height < 0.0 && to_height > 0.0) {
            outline.push(from.lerp(to, from_height / (from_height - to_height)));
        }
        (from, from_height) = (to, to_height);
    }
    outline.drain(..sides);
}

/// Returns whether an outline turns left at every corner, and goes round only once.
pub(crate) fn is_convex(outline: &[DVec2]) -> bool {
    let mut heading = outline[0] - outline[outline.len() - 1];
    let mut laps = 0;
    for [from, to] in sides(outline) {
        let next = to - from;
        if heading.perp_dot(next) <= 0.0 {
            return false;
        }
        laps += u32::from(heading.y < 0.0 && next.y >= 0.0);
        heading = next;
    }
    laps == 1
}

/// Returns the vector across some points where they are narrowest, as seen along `normal`.
pub(crate) fn narrowest_span(points: &[DVec3], normal: DVec3) -> DVec3 {
    let (u, v) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let flat = points
        .iter()
        .map(|point| DVec2::new(u.dot(point - points[0]), v.dot(point - points[0])));
    let narrowest = ConvexOutline::around(flat.collect()).narrowest_span();
    u * narrowest.x + v * narrowest.y
}

/// A convex hull in the plane, counter-clockwise.
pub struct ConvexOutline {
    pub corners: Vec<DVec2>,
    /// The sides' headings, by rising angle.
    headings: Vec<Heading>,
}

/// The direction of one side of a hull.
struct Heading {
    /// The angle from the X axis, in radians from −π to π.
    angle: f64,
    /// The corner that the side leaves.
    from: DVec2,
}

/// Returns the lower half of the hull of points that are sorted by X, without its last corner. The
/// same points in reverse give the upper half.
fn half_hull<'a>(points: impl Iterator<Item = &'a DVec2>) -> Vec<DVec2> {
    let mut chain: Vec<DVec2> = Vec::new();
    for &point in points {
        while let Some(&[a, b]) = chain.last_chunk()
            && orient2d(a, b, point) <= 0.0
        {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

impl ConvexOutline {
    /// Returns the hull of some points, by Andrew's monotone chain.
    pub fn around(mut points: Vec<DVec2>) -> Self {
        // Adding zero makes −0 and 0 sort as equal.
        points.par_sort_unstable_by(|a, b| {
            (a.x + 0.0)
                .total_cmp(&(b.x + 0.0))
                .then(a.y.total_cmp(&b.y))
        });
        let corners = [half_hull(points.iter()), half_hull(points.iter().rev())].concat();
        let mut headings: Vec<Heading> = super::sides(&corners)
            .map(|[from, to]| Heading {
                angle: (to - from).to_angle(),
                from,
            })
            .collect();
        headings.sort_by(|a, b| a.angle.total_cmp(&b.angle));
        Self { corners, headings }
    }

    pub fn sides(&self) -> impl Iterator<Item = [DVec2; 2]> + Clone {
        super::sides(&self.corners)
    }

    /// Returns the angle of each side in radians, in rising order.
    pub fn side_angles(&self) -> impl Iterator<Item = f64> + Clone {
        self.headings.iter().map(|side| side.angle)
    }

    /// Returns the support function: how far the hull extends in the direction at `angle`.
    pub fn support(&self, angle: f64) -> f64 {
        if self.headings.is_empty() {
            return 0.0;
        }
        // Sides turn steadily left, so the farthest corner is a binary search away.
        let heading = (angle + FRAC_PI_2 + PI).rem_euclid(2.0 * PI) - PI;
        let side = self.headings.partition_point(|side| side.angle < heading) % self.headings.len();
        self.headings[side].from.dot(DVec2::from_angle(angle))
    }

    /// Returns the vector from one side to the other where the hull is narrowest (rotating
    /// calipers).
    pub fn narrowest_span(&self) -> DVec2 {
        let spans = self
            .side_angles()
            .map(|angle| DVec2::from_angle(angle + FRAC_PI_2) * self.width(angle + FRAC_PI_2));
        spans
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or_default()
    }

    /// Returns the hull's extent in the direction at `angle`.
    pub fn width(&self, angle: f64) -> f64 {
        self.support(angle) + self.support(angle + PI)
    }
}
