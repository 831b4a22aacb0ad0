//! Convex outlines: hulls, their widths, and clipping.

use super::orient2d;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// Keeps the part of a convex outline where `height` is not negative (Sutherland-Hodgman).
pub(crate) fn clip(outline: &mut Vec<DVec3>, height: impl Fn(DVec3) -> f64) {
    if outline.iter().all(|&point| height(point) >= 0.0) {
        return;
    }
    let (sides, first) = (outline.len(), outline[0]);
    let (mut from, mut here) = (first, height(first));
    for index in 1..=sides {
        let to = if index == sides {
            first
        } else {
            outline[index]
        };
        let there = height(to);
        if here >= 0.0 {
            outline.push(from);
        }
        if (here > 0.0 && there < 0.0) || (here < 0.0 && there > 0.0) {
            outline.push(from.lerp(to, here / (here - there)));
        }
        (from, here) = (to, there);
    }
    outline.drain(..sides);
}

/// The way across some points where they are narrowest, seen along `normal`.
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
    /// Each side's angle with the corner that it leaves, by rising angle.
    headings: Vec<(f64, DVec2)>,
}

impl ConvexOutline {
    /// By Andrew's monotone chain.
    pub fn around(mut points: Vec<DVec2>) -> Self {
        points.par_sort_unstable_by(|a, b| {
            (a.x + 0.0)
                .total_cmp(&(b.x + 0.0))
                .then(a.y.total_cmp(&b.y))
        });
        let half = |points: &mut dyn Iterator<Item = &DVec2>| {
            let mut chain: Vec<DVec2> = Vec::new();
            for &point in points {
                while chain
                    .last_chunk()
                    .is_some_and(|&[a, b]| orient2d(a, b, point) <= 0.0)
                {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.pop();
            chain
        };
        let corners = [half(&mut points.iter()), half(&mut points.iter().rev())].concat();
        let mut outline = Self {
            corners,
            headings: Vec::new(),
        };
        outline.headings = outline
            .sides()
            .map(|[from, to]| ((to - from).to_angle(), from))
            .collect();
        outline.headings.sort_by(|a, b| a.0.total_cmp(&b.0));
        outline
    }

    pub fn sides(&self) -> impl Iterator<Item = [DVec2; 2]> + Clone {
        super::sides(&self.corners)
    }

    pub fn side_angles(&self) -> impl Iterator<Item = f64> + Clone {
        self.headings.iter().map(|side| side.0)
    }

    /// The support function: how far it reaches in the direction at `angle`.
    pub fn support(&self, angle: f64) -> f64 {
        if self.headings.is_empty() {
            return 0.0;
        }
        // Sides turn steadily left, so the farthest corner is a binary search away.
        let heading = (angle + FRAC_PI_2 + PI).rem_euclid(2.0 * PI) - PI;
        let side = self.headings.partition_point(|side| side.0 < heading) % self.headings.len();
        self.headings[side].1.dot(DVec2::from_angle(angle))
    }

    /// From one side to the other where it is narrowest (rotating calipers).
    pub fn narrowest_span(&self) -> DVec2 {
        let spans = self
            .side_angles()
            .map(|angle| DVec2::from_angle(angle + FRAC_PI_2) * self.width(angle + FRAC_PI_2));
        spans
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or_default()
    }

    pub fn width(&self, angle: f64) -> f64 {
        self.support(angle) + self.support(angle + PI)
    }
}
