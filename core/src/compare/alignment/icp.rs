//! Refines a motion by point-to-plane ICP (iterative closest point).
//!
//! Each sample is paired with the nearest point of the fixed surface, and the pairs that are far
//! apart are dropped. The small motion that best moves the other samples onto the planes at their
//! partners is found by linear least squares and applied, and then the pairs are made anew.

use super::{REFINING_SAMPLES, ROUNDING_FRACTION, Registration};
use crate::geometry::triangle;
use glam::{DAffine3, DQuat, DVec3};
use rayon::prelude::*;

const MAX_ITERATIONS: usize = 30;
/// The fit has converged when a step's turn and shift add up to less than this. The turn is in radians, and the shift
/// is a fraction of the fixed surface's diagonal.
const CONVERGED_STEP: f64 = 1e-9;
/// A contact is dropped if it is more than this many times the typical distance away, since the surface changed there.
const OUTLIER_RATIO: f64 = 4.0;
/// This is added to the equations' diagonal, so that a motion that the surface leaves free, such
/// as a rod's spin, stays as it is.
const DAMPING: f64 = 1e-4;

/// A sample, with the plane that it should lie in. Lengths are fractions of the fixed surface's diagonal, and points
/// are relative to the centre of its box.
struct Contact {
    point: DVec3,
    normal: DVec3,
    /// The signed distance from the plane to the point, along the normal.
    distance: f64,
}

/// A small turn about the centre of the fixed surface's box, followed by a shift.
struct Step {
    /// The axis of the turn. Its length is the angle in radians.
    turn: DVec3,
    /// The shift, as a fraction of the fixed surface's diagonal.
    shift: DVec3,
}

impl Registration<'_> {
    /// Improves `motion` towards the nearest best fit, judging by only the first `sample_count` samples.
    pub(super) fn refined(&self, mut motion: DAffine3, sample_count: usize) -> DAffine3 {
        let centre = self.fixed.bounds().centre();
        for _ in 0..MAX_ITERATIONS {
            // The few samples of a rough fit stay on one thread, since the guesses are already tried in parallel.
            let mut contacts: Vec<Contact> = self.samples[..sample_count]
                .par_iter()
                .with_min_len(REFINING_SAMPLES)
                .filter_map(|&sample| self.contact(motion.transform_point3(sample), centre))
                .collect();
            drop_outliers(&mut contacts);
            let step = best_step(&contacts);
            let turn = DQuat::from_scaled_axis(step.turn);
            let shift = centre - turn * centre + step.shift * self.size;
            motion = DAffine3::from_rotation_translation(turn, shift) * motion;
            if step.turn.length() + step.shift.length() < CONVERGED_STEP {
                break;
            }
        }
        motion
    }

    /// Pairs a moved sample with the plane at the nearest point of the fixed surface.
    fn contact(&self, point: DVec3, centre: DVec3) -> Option<Contact> {
        let mesh = &self.fixed.mesh;
        let nearest = self.fixed.bvh().nearest(mesh, point)?;
        let offset = point - nearest.point;
        // Inside a face the offset lies along the face's normal, and at an edge it stands in for one. An offset that is
        // only rounding has no direction, so there the face's normal is taken.
        let normal = if offset.length() > ROUNDING_FRACTION * self.size {
            offset.normalize()
        } else {
            triangle::normal(mesh.points(nearest.triangle))
        };
        Some(Contact {
            point: (point - centre) / self.size,
            normal,
            distance: offset.dot(normal) / self.size,
        })
    }
}

fn drop_outliers(contacts: &mut Vec<Contact>) {
    let mut distances: Vec<f64> = contacts
        .iter()
        .map(|contact| contact.distance.abs())
        .collect();
    distances.sort_by(f64::total_cmp);
    // The 60th percentile is typical as long as no more than 40% of the surface has changed.
    let Some(typical) = distances.get(distances.len() * 3 / 5) else {
        return;
    };
    let max_distance = OUTLIER_RATIO * typical + ROUNDING_FRACTION;
    contacts.retain(|contact| contact.distance.abs() <= max_distance);
}

/// Returns the step that minimises the sum of the contacts' squared distances.
fn best_step(contacts: &[Contact]) -> Step {
    // These are the normal equations. Each row has six coefficients and its right-hand side.
    let mut equations = [[0.0; 7]; 6];
    for &Contact {
        point,
        normal,
        distance,
    } in contacts
    {
        // A step changes the distance by `lever · turn + normal · shift`.
        let lever = point.cross(normal);
        let row = [
            lever.x, lever.y, lever.z, normal.x, normal.y, normal.z, -distance,
        ];
        for (equation, weight) in equations.iter_mut().zip(row) {
            for (sum, term) in equation.iter_mut().zip(row) {
                *sum += weight * term;
            }
        }
    }
    let unknowns = solve_damped(equations);
    Step {
        turn: DVec3::from_slice(&unknowns[..3]),
        shift: DVec3::from_slice(&unknowns[3..]),
    }
}

/// Solves six normal equations by Gauss-Jordan elimination. [`DAMPING`] makes their matrix positive definite, so no
/// pivoting is needed.
fn solve_damped(mut equations: [[f64; 7]; 6]) -> [f64; 6] {
    for pivot in 0..6 {
        equations[pivot][pivot] += DAMPING;
        let pivot_row = equations[pivot].map(|term| term / equations[pivot][pivot]);
        for equation in &mut equations {
            let factor = equation[pivot];
            for (term, pivot_term) in equation.iter_mut().zip(pivot_row) {
                *term -= factor * pivot_term;
            }
        }
        equations[pivot] = pivot_row;
    }
    equations.map(|[.., right_hand_side]| right_hand_side)
}
