//! Fits a circle through the vertices of a polygon, and judges whether the polygon was meant as one.
//!
//! A side's *step* is the angle that it spans at the centre, in radians.

use glam::{DMat2, DVec2, DVec3};
use std::f64::consts::TAU;

/// While a circle is traced, a vertex may miss the fit so far by this fraction of the radius.
const TRACING_SLACK_FRACTION: f64 = 0.02;
/// The vertices may miss the finished fit by this fraction of the radius, in the root mean square.
pub(super) const FINAL_SLACK_FRACTION: f64 = 0.002;
/// A side whose step is more than this many times the usual one is a flat that the circle runs into.
const MAX_UNEVENNESS: f64 = 3.0;
/// A side that was cut short has less than this fraction of a whole side's step.
const CUT_SHORT_FRACTION: f64 = 0.98;
/// Any chamfered corner has three sides on a circle, so an arc needs more.
const MIN_SIDES: usize = 4;
/// An arc of fewer radians than this does not fix its radius.
const MIN_SWEEP: f64 = TAU / 10.0;
/// A pin or an arc with fewer than eight sides to the turn is a polygon. This is the widest step that is allowed.
pub(super) const MAX_STEP: f64 = TAU / 7.8;
/// A hole may be coarser, since OpenSCAD gives a small one five sides.
pub(super) const MAX_HOLE_STEP: f64 = TAU / 4.9;
/// A polygon is closed if its widest opening is no more than this many of its widest steps, which allows for rounding.
const CLOSED_STEPS: f64 = 1.01;
/// An arc is given by its diameter if it is open by less than this many radians, so a half circle just counts.
const MAX_WHOLE_OPENING: f64 = TAU * 0.51;

#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub centre: DVec3,
    /// The unit normal of its plane.
    pub axis: DVec3,
    pub radius: f64,
}

/// A circle or a cylinder as the designer drew it, before it became a polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub circle: Circle,
    /// The radius of the largest rod that the facets let through.
    pub clear_radius: f64,
    /// Whether it goes far enough around to be given by its diameter.
    pub is_whole: bool,
    /// Whether its wall faces the axis. It is false for a circle that was traced from edges alone.
    pub is_hole: bool,
    /// The centres of the wall's two ends, if it has a wall.
    pub ends: Option<[DVec3; 2]>,
}

impl Round {
    /// Moves the centre to the end nearer a point, so that a hole is measured at the mouth that was looked into.
    pub fn centred_at_end_near(mut self, point: DVec3) -> Self {
        if let Some([first, second]) = self.ends {
            let is_second_nearer = second.distance(point) < first.distance(point);
            self.circle.centre = if is_second_nearer { second } else { first };
        }
        self
    }
}

impl Circle {
    /// Returns Kåsa's least-squares fit to the ends of the sides, as seen along `axis`.
    pub fn through(sides: &[[DVec3; 2]], axis: DVec3) -> Option<Self> {
        let points = sides.as_flattened();
        let mean = points.iter().sum::<DVec3>() / points.len() as f64;
        let (u, v) = axis.any_orthonormal_pair();
        // About the mean, the centre solves `moments * centre = right_side`.
        let mut moments = DMat2::ZERO;
        let mut right_side = DVec2::ZERO;
        let mut mean_square = 0.0;
        for point in points {
            let flat = DVec2::new(u.dot(point - mean), v.dot(point - mean));
            moments += DMat2::from_cols(flat * flat.x, flat * flat.y);
            right_side += flat * flat.length_squared() / 2.0;
            mean_square += flat.length_squared() / points.len() as f64;
        }
        let centre = moments.inverse() * right_side;
        let radius = (mean_square + centre.length_squared()).sqrt();
        radius.is_normal().then(|| Self {
            centre: mean + u * centre.x + v * centre.y,
            axis,
            radius,
        })
    }

    /// Returns the shortest vector from the axis to a point.
    pub fn spoke(&self, point: DVec3) -> DVec3 {
        (point - self.centre).reject_from_normalized(self.axis)
    }

    /// Returns how far a point is outside the circle, as seen along the axis. It is negative inside.
    pub fn miss(&self, point: DVec3) -> f64 {
        self.spoke(point).length() - self.radius
    }

    /// Returns how far a point is from the circle's plane, along the axis.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.centre).dot(self.axis)
    }

    fn step(&self, [from, to]: [DVec3; 2]) -> f64 {
        self.spoke(from).angle_between(self.spoke(to))
    }

    /// Returns the distance from the axis to the line through a side.
    fn apothem(&self, side: [DVec3; 2]) -> f64 {
        let [from, to] = side.map(|end| self.spoke(end));
        from.cross(to).length() / from.distance(to)
    }

    /// Returns whether a side continues a polygon that began with `first`.
    pub fn admits(&self, side: [DVec3; 2], first: [DVec3; 2], noise_mm: f64) -> bool {
        let slack = TRACING_SLACK_FRACTION * self.radius + noise_mm;
        side.iter().all(|&end| self.miss(end).abs() <= slack)
            && self.step(side) <= (MAX_UNEVENNESS * self.step(first)).min(MAX_HOLE_STEP)
    }

    /// Returns whether a side lies where a whole one like `first` would, but stops short of the circle.
    pub fn is_cut_short(&self, side: [DVec3; 2], first: [DVec3; 2], noise_mm: f64) -> bool {
        let slack = FINAL_SLACK_FRACTION * self.radius / 2.0 + noise_mm;
        let [from_miss, to_miss] = side.map(|end| self.miss(end));
        (self.apothem(side) - self.apothem(first)).abs() <= slack
            && from_miss.min(to_miss) < -slack
            && from_miss.max(to_miss) <= slack
            && self.step(side) < CUT_SHORT_FRACTION * self.step(first)
    }

    /// Returns the circle as the designer drew it, or `None` unless its sides are many, even and true enough.
    pub fn as_drawn(
        self,
        sides: &[[DVec3; 2]],
        sides_cut_short: &[[DVec3; 2]],
        is_hole: bool,
        noise_mm: f64,
    ) -> Option<Round> {
        let steps: Vec<f64> = sides.iter().map(|&side| self.step(side)).collect();
        let widest_step = steps.iter().copied().fold(0.0, f64::max);
        let mean_step = steps.iter().sum::<f64>() / steps.len() as f64;
        let opening = self.widest_opening(sides.iter().chain(sides_cut_short).flatten());
        let is_closed = opening <= widest_step * CLOSED_STEPS;
        let ends = sides.as_flattened();
        let squared_misses: f64 = ends.iter().map(|&end| self.miss(end).powi(2)).sum();
        let rms_miss = (squared_misses / ends.len() as f64).sqrt();

        let is_round = sides.len() >= MIN_SIDES
            && TAU - opening >= MIN_SWEEP
            && steps[0] <= MAX_UNEVENNESS * mean_step
            && (widest_step <= MAX_STEP || (is_hole && is_closed))
            && rms_miss <= FINAL_SLACK_FRACTION * self.radius + noise_mm;
        is_round.then_some(Round {
            circle: self,
            clear_radius: self.radius * (widest_step / 2.0).cos(),
            is_whole: is_closed || opening < MAX_WHOLE_OPENING,
            is_hole,
            ends: None,
        })
    }

    /// Returns the widest angle around the axis that has none of the points in it.
    fn widest_opening<'a>(&self, points: impl Iterator<Item = &'a DVec3>) -> f64 {
        self.steps_between(points).into_iter().fold(0.0, f64::max)
    }

    /// Returns the angle from each point to the next one round the axis.
    pub fn steps_between<'a>(&self, points: impl Iterator<Item = &'a DVec3>) -> Vec<f64> {
        let (u, v) = self.axis.any_orthonormal_pair();
        let mut angles: Vec<f64> = points
            .map(|&point| self.spoke(point))
            .map(|spoke| spoke.dot(v).atan2(spoke.dot(u)))
            .collect();
        angles.sort_by(f64::total_cmp);
        angles.push(angles[0] + TAU);
        angles.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}
