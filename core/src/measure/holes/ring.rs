//! A polygon that goes most of the way round a hole, and the circle that it stands for.

use crate::measure::circle::{Circle, FINAL_SLACK_FRACTION, MAX_HOLE_STEP, MAX_STEP};
use glam::{DMat2, DVec2, DVec3};
use std::f64::consts::TAU;

/// A hole has at least this many radians of its turn. The end of a slot has half a turn, and a teardrop three quarters.
pub const MIN_SWEEP: f64 = 0.6 * TAU;
/// OpenSCAD gives a small hole five corners.
const MIN_CORNERS: usize = 5;
/// A side of up to this many radians is a facet, however fine the others are. Exporters allow up to 30°.
const FACET_STEP: f64 = TAU / 11.5;
/// A wider side is a facet only if it is within this factor of the usual one. So a chamfered square is no circle.
const MAX_UNEVENNESS: f64 = 1.3;
/// The axis is corrected this many times. Each leaves about a tenth of its error.
const AXIS_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
pub struct Ring {
    pub circle: Circle,
    /// The angle that its widest facet spans.
    pub step: f64,
    /// Whether it has exactly six equal sides.
    pub is_hexagon: bool,
    /// How far its vertices miss the circle, in the root mean square.
    pub miss_mm: f64,
}

impl Ring {
    /// Fits a ring to edges whose ends all lie on one cylinder about `axis`. The first end of each is one of its corners.
    pub fn through(edges: &[[DVec3; 2]], axis: DVec3, noise_mm: f64) -> Option<Self> {
        if edges.len() < MIN_CORNERS {
            return None;
        }
        let circle = Circle::through(edges, axis)?;
        let ends = edges.as_flattened();
        let squares: f64 = ends.iter().map(|&end| circle.miss(end).powi(2)).sum();
        let miss_mm = (squares / ends.len() as f64).sqrt();
        if miss_mm > FINAL_SLACK_FRACTION * circle.radius + noise_mm {
            return None;
        }

        let mut steps = circle.steps_between(edges.iter().map(|edge| &edge[0]));
        steps.retain(|step| step * circle.radius > 2.0 * noise_mm);
        steps.sort_by(f64::total_cmp);
        let corners = steps.len();
        let usual = *steps.get(corners.saturating_sub(1) / 2)?;
        steps.retain(|&step| step <= (MAX_UNEVENNESS * usual).clamp(FACET_STEP, MAX_HOLE_STEP));
        let step = *steps.last()?;
        let is_closed = steps.len() == corners;
        let is_ring = corners >= MIN_CORNERS
            && steps.iter().sum::<f64>() >= MIN_SWEEP
            && (is_closed || step <= MAX_STEP);
        is_ring.then_some(Self {
            circle,
            step,
            is_hexagon: is_closed && corners == 6,
            miss_mm,
        })
    }
}

/// Returns the axis of the cylinder through the ends of some edges, from a guess that is a few degrees off.
pub fn corrected_axis(edges: &[[DVec3; 2]], guess: DVec3) -> Option<DVec3> {
    let mut axis = guess;
    for _ in 0..AXIS_ROUNDS {
        // A tilt makes a point miss the circle in proportion to its height, so least squares gives the tilt.
        let circle = Circle::through(edges, axis)?;
        let (u, v) = axis.any_orthonormal_pair();
        let mut moments = DMat2::ZERO;
        let mut right_side = DVec2::ZERO;
        for &end in edges.as_flattened() {
            let outward = circle.spoke(end).normalize_or_zero();
            let lever = DVec2::new(outward.dot(u), outward.dot(v)) * circle.height_of(end);
            moments += DMat2::from_cols(lever * lever.x, lever * lever.y);
            right_side += lever * circle.miss(end);
        }
        let tilt = moments.inverse() * right_side;
        axis = (axis + u * tilt.x + v * tilt.y).try_normalize()?;
    }
    Some(axis)
}
