//! A circle through the corners of a polygon, and whether the polygon was meant as one.

use glam::{DMat2, DVec2, DVec3};
use std::f64::consts::TAU;

/// While a circle is traced, a corner may miss the fit so far by this share of the radius.
const TRACING_SLACK: f64 = 0.02;
/// And the finished fit by this, in the root mean square.
const FINAL_SLACK: f64 = 0.002;
/// A longer side than this many of the first is a flat that the circle runs into.
const UNEVENNESS: f64 = 3.0;
/// Any chamfered corner has three sides on a circle.
const FEWEST_SIDES: usize = 4;
/// A shorter arc does not fix its radius.
const MIN_SWEEP: f64 = TAU / 10.0;
/// A pin or an arc with fewer sides than eight to the turn is a polygon. OpenSCAD gives a small hole five.
const COARSEST_STEP: f64 = TAU / 7.8;
pub(super) const COARSEST_HOLE_STEP: f64 = TAU / 4.9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub centre: DVec3,
    pub axis: DVec3,
    pub radius: f64,
}

/// A circle or a cylinder as the designer drew it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub circle: Circle,
    /// Of the largest rod that the facets let through.
    pub clear_radius: f64,
    /// Whether it goes far enough round to be given by its diameter.
    pub is_whole: bool,
    pub is_hole: bool,
    /// The middles of the wall's two ends.
    pub ends: Option<[DVec3; 2]>,
}

impl Circle {
    /// Kåsa's least-squares fit, to the sides' ends as seen along `axis`.
    pub fn through(sides: &[[DVec3; 2]], axis: DVec3) -> Option<Self> {
        let points = sides.as_flattened();
        let (mean, (u, v)) = (
            points.iter().sum::<DVec3>() / points.len() as f64,
            axis.any_orthonormal_pair(),
        );
        let (mut moments, mut pull, mut spread) = (DMat2::ZERO, DVec2::ZERO, 0.0);
        for point in points {
            let flat = DVec2::new(u.dot(point - mean), v.dot(point - mean));
            moments += DMat2::from_cols(flat * flat.x, flat * flat.y);
            pull += flat * flat.length_squared() / 2.0;
            spread += flat.length_squared() / points.len() as f64;
        }
        let centre = moments.inverse() * pull;
        let radius = (spread + centre.length_squared()).sqrt();
        radius.is_normal().then(|| Self {
            centre: mean + u * centre.x + v * centre.y,
            axis,
            radius,
        })
    }

    /// From the axis to the point.
    pub fn spoke(&self, point: DVec3) -> DVec3 {
        (point - self.centre).reject_from_normalized(self.axis)
    }

    fn step(&self, [from, to]: [DVec3; 2]) -> f64 {
        self.spoke(from).angle_between(self.spoke(to))
    }

    /// Whether a side carries on a polygon that began with `first`.
    pub fn admits(&self, side: [DVec3; 2], first: [DVec3; 2], noise_mm: f64) -> bool {
        let is_on = |end: &DVec3| {
            (self.spoke(*end).length() - self.radius).abs()
                <= TRACING_SLACK * self.radius + noise_mm
        };
        side.iter().all(is_on)
            && self.step(side) <= (UNEVENNESS * self.step(first)).min(COARSEST_HOLE_STEP)
    }

    /// Whether a side lies where a whole one like `first` would, and stops short of a corner.
    pub fn is_cut_short(&self, side: [DVec3; 2], first: [DVec3; 2], noise_mm: f64) -> bool {
        let apothem = |ends: [DVec3; 2]| {
            let [from, to] = ends.map(|end| self.spoke(end));
            from.cross(to).length() / from.distance(to)
        };
        let slack = FINAL_SLACK * self.radius / 2.0 + noise_mm;
        let [near, far] = side.map(|end| self.spoke(end).length() - self.radius);
        (apothem(side) - apothem(first)).abs() <= slack
            && near.min(far) < -slack
            && near.max(far) <= slack
            && self.step(side) < 0.98 * self.step(first)
    }

    /// `None` unless the sides are many, even and true enough.
    pub fn as_drawn(
        self,
        sides: &[[DVec3; 2]],
        cut_short: &[[DVec3; 2]],
        is_hole: bool,
        noise_mm: f64,
    ) -> Option<Round> {
        let steps: Vec<f64> = sides.iter().map(|&side| self.step(side)).collect();
        let (widest, mean) = (
            steps.iter().copied().fold(0.0, f64::max),
            steps.iter().sum::<f64>() / steps.len() as f64,
        );
        let (u, v) = self.axis.any_orthonormal_pair();
        let ends = || sides.as_flattened().iter().map(|&end| self.spoke(end));
        let mut angles: Vec<f64> = ends()
            .chain(cut_short.as_flattened().iter().map(|&end| self.spoke(end)))
            .map(|spoke| spoke.dot(v).atan2(spoke.dot(u)))
            .collect();
        angles.sort_by(f64::total_cmp);
        angles.push(angles[0] + TAU);
        let opening = angles
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .fold(0.0, f64::max);
        let is_closed = opening <= widest * 1.01;
        let miss = (ends()
            .map(|spoke| (spoke.length() - self.radius).powi(2))
            .sum::<f64>()
            / (2 * sides.len()) as f64)
            .sqrt();
        let is_round = sides.len() >= FEWEST_SIDES
            && TAU - opening >= MIN_SWEEP
            && steps[0] <= UNEVENNESS * mean
            && (widest <= COARSEST_STEP || (is_hole && is_closed))
            && miss <= FINAL_SLACK * self.radius + noise_mm;
        is_round.then_some(Round {
            circle: self,
            clear_radius: self.radius * (widest / 2.0).cos(),
            is_whole: is_closed || opening < TAU * 0.51,
            is_hole,
            ends: None,
        })
    }
}
