//! Rigid registration: the turn and move that lay one surface best over another, though a part of it has changed.
//!
//! Guesses come from congruent triangles, which a modeller's two exports mostly share, and else from turns spread
//! over all orientations. The best few are refined by point-to-plane ICP that trims its outliers.

use crate::base::{Progress, Result};
use crate::geometry::{Triangle, triangle};
use crate::mesh::Mesh;
use crate::shape::Shape;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;

const SAMPLES: usize = 4096;
/// Guesses are ranked on this many of the samples, and refined on this many.
const RANKING_SAMPLES: usize = 48;
const REFINING_SAMPLES: usize = 256;
const SOUGHT_TRIANGLES: usize = 12;
const MAX_CONGRUENT: usize = 2000;
/// They leave no orientation more than about 20° from one of them.
const SPREAD_TURNS: usize = 1200;
const REFINED_GUESSES: usize = 16;
const ITERATIONS: usize = 30;
/// As shares of the size: a distance that is only rounding, and one past which a sample has simply changed.
const ROUNDING_FRACTION: f64 = 2e-5;
const CHANGED_FRACTION: f64 = 2e-3;
/// A guess that fits this much of the surface needs no rival from the spread.
const GOOD_MISFIT: f64 = 0.25;
/// One that fits this much needs none from its own spins either.
const CLOSE_MISFIT: f64 = 0.02;

struct Registration<'a> {
    /// Of the surface that moves. Any leading run of them is spread over all of it.
    samples: Vec<DVec3>,
    fixed: &'a Shape,
    size: f64,
}

/// Takes `moving` onto `fixed`. It is no motion at all, unless one fits better than that.
pub(super) fn register(moving: &Mesh, fixed: &Shape, progress: &Progress) -> Result<DAffine3> {
    let (samples, size) = (samples(moving), fixed.bounds().diagonal());
    if samples.is_empty() || fixed.bvh().root().is_none() || size == 0.0 {
        return Ok(DAffine3::IDENTITY);
    }
    let search = Registration {
        samples,
        fixed,
        size,
    };
    let (from, to) = (centroid(moving), centroid(&fixed.mesh));
    let about_centroids = |turn: DQuat| DAffine3::from_rotation_translation(turn, to - turn * from);
    let mut guesses = vec![DAffine3::IDENTITY, about_centroids(DQuat::IDENTITY)];
    guesses.extend(congruent_guesses(
        moving,
        &fixed.mesh,
        ROUNDING_FRACTION * size,
    ));
    let mut best = search.best_of(guesses, progress)?;
    if search.misfit(best, SAMPLES, CHANGED_FRACTION) > GOOD_MISFIT {
        best = search.best_of(
            [best]
                .into_iter()
                .chain(spread_turns().map(about_centroids))
                .collect(),
            progress,
        )?;
    }
    if search.misfit(best, SAMPLES, CHANGED_FRACTION) > CLOSE_MISFIT {
        // A gear or a ring fits almost as well a tooth further on, or upside down.
        let about_centre =
            |turn: DQuat| DAffine3::from_rotation_translation(turn, to - turn * to) * best;
        best = search.best_of(
            principal_axes(&fixed.mesh, to)
                .into_iter()
                .flat_map(spins)
                .map(about_centre)
                .collect(),
            progress,
        )?;
    }
    let best = search.refined(best, SAMPLES);
    let [still, moved] =
        [DAffine3::IDENTITY, best].map(|motion| search.misfit(motion, SAMPLES, CHANGED_FRACTION));
    Ok(if still <= moved + 1e-4 {
        DAffine3::IDENTITY
    } else {
        best
    })
}

/// The fractional parts of the multiples of an irrational number, which are spread evenly at any length.
fn evenly(step: f64, index: usize) -> f64 {
    (0.5 + step * index as f64).fract()
}

/// Half by area. Half by triangle, since small features, which tell near-symmetric poses apart, have many.
fn samples(mesh: &Mesh) -> Vec<DVec3> {
    let mut total = 0.0;
    let running: Vec<f64> = mesh
        .triangle_ids()
        .map(|id| {
            total += triangle::area(mesh.points(id));
            total
        })
        .collect();
    let sample = |index: usize| {
        let share = evenly(0.618_033_988_75, index / 2);
        let id = if index.is_multiple_of(2) {
            running.partition_point(|&area| area < share * total)
        } else {
            (share * running.len() as f64) as usize
        };
        let [a, b, c] = mesh.points(id.min(running.len() - 1) as u32);
        a.lerp(
            b.lerp(c, evenly(0.754_877_666_25, index)),
            evenly(0.569_840_291, index).sqrt(),
        )
    };
    (0..if running.is_empty() { 0 } else { SAMPLES })
        .map(sample)
        .collect()
}

fn centroid(mesh: &Mesh) -> DVec3 {
    let weighted: glam::DVec4 = mesh
        .triangle_ids()
        .map(|id| mesh.points(id))
        .map(|face| triangle::centroid(face).extend(1.0) * triangle::area(face))
        .sum();
    Some(weighted.truncate() / weighted.w)
        .filter(|centre| centre.is_finite())
        .unwrap_or_default()
}

/// The directions in which the surface spreads most and least, by power iteration. An axis of symmetry is one of them.
fn principal_axes(mesh: &Mesh, centre: DVec3) -> [DVec3; 2] {
    let moment = |face: Triangle| {
        let outer = |arm: DVec3| DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let arms = face.map(|corner| corner - centre);
        (arms.into_iter().map(outer).sum::<DMat3>() + outer(arms.into_iter().sum()))
            * triangle::area(face)
    };
    let spread: DMat3 = mesh.triangle_ids().map(|id| moment(mesh.points(id))).sum();
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    [spread, DMat3::IDENTITY * trace - spread].map(|matrix| {
        (0..500)
            .fold(DVec3::new(0.53, 0.31, 0.79), |axis, _| {
                (matrix * axis).normalize_or(axis)
            })
            .normalize()
    })
}

/// Every degree about the axis, both ways up.
fn spins(axis: DVec3) -> impl Iterator<Item = DQuat> {
    let flips = [
        DQuat::IDENTITY,
        DQuat::from_axis_angle(axis.any_orthonormal_vector(), std::f64::consts::PI),
    ];
    (0..360).flat_map(move |degrees| {
        flips.map(|flip| DQuat::from_axis_angle(axis, f64::from(degrees).to_radians()) * flip)
    })
}

/// A super-Fibonacci spiral (Alexa, 2022).
fn spread_turns() -> impl Iterator<Item = DQuat> {
    (0..SPREAD_TURNS).map(|index| {
        let step = index as f64 + 0.5;
        let share = step / SPREAD_TURNS as f64;
        let [(a, b), (c, d)] = [std::f64::consts::SQRT_2, 1.533_751_168_755_204]
            .map(|period| (std::f64::consts::TAU * step / period).sin_cos());
        DQuat::from_xyzw(
            a * share.sqrt(),
            b * share.sqrt(),
            c * (1.0 - share).sqrt(),
            d * (1.0 - share).sqrt(),
        )
    })
}

/// The motions that lay one of the largest triangles on one with the same sides.
fn congruent_guesses(moving: &Mesh, fixed: &Mesh, slack: f64) -> Vec<DAffine3> {
    let sides = |[a, b, c]: Triangle| DVec3::new(a.distance(b), b.distance(c), c.distance(a));
    let frame = |face @ [a, b, _]: Triangle| {
        let (along, normal) = ((b - a).normalize(), triangle::normal(face));
        DAffine3::from_mat3_translation(
            DMat3::from_cols(along, normal.cross(along), normal),
            triangle::centroid(face),
        )
    };
    let mut by_area: Vec<(f64, u32)> = moving
        .triangle_ids()
        .map(|id| (triangle::area(moving.points(id)), id))
        .collect();
    by_area.par_sort_unstable_by(|a, b| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));
    // Of each size one, so that a change to the largest faces leaves others.
    by_area.dedup_by(|smaller, kept| smaller.0 > 0.99 * kept.0);
    let sought: Vec<(Triangle, DVec3)> = by_area
        .iter()
        .take(SOUGHT_TRIANGLES)
        .map(|&(_, id)| moving.points(id))
        .map(|face| (face, sides(face)))
        .collect();
    let matches = fixed.triangle_ids().into_par_iter().flat_map_iter(|id| {
        let face @ [a, b, c] = fixed.points(id);
        let own = sides(face);
        let starts = [
            ([a, b, c], own),
            ([b, c, a], DVec3::new(own.y, own.z, own.x)),
            ([c, a, b], DVec3::new(own.z, own.x, own.y)),
        ];
        sought.iter().flat_map(move |&(other, wanted)| {
            starts
                .into_iter()
                .filter(move |(_, sides)| sides.abs_diff_eq(wanted, slack))
                .map(move |(face, _)| frame(face) * frame(other).inverse())
        })
    });
    let mut guesses: Vec<DAffine3> = matches.filter(DAffine3::is_finite).collect();
    guesses.truncate(MAX_CONGRUENT);
    guesses
}

impl Registration<'_> {
    /// The mean distance of some samples as a share of `cap_share` of the size, each capped at that.
    fn misfit(&self, motion: DAffine3, count: usize, cap_share: f64) -> f64 {
        let (cap, mesh) = (cap_share * self.size, &self.fixed.mesh);
        let share = |&sample: &DVec3| {
            let point = motion.transform_point3(sample);
            let distance =
                |id: u32| triangle::nearest_point(mesh.points(id), point).distance(point);
            self.fixed
                .bvh()
                .nearest_item(point, cap, |id| Some(distance(id)))
                .map_or(1.0, |id| distance(id) / cap)
        };
        self.samples[..count].iter().map(share).sum::<f64>() / count as f64
    }

    /// Of equally good ones, the one that turns least.
    fn ranked(
        &self,
        guesses: Vec<DAffine3>,
        count: usize,
        cap_share: f64,
        kept: usize,
    ) -> Vec<DAffine3> {
        let rank = |guess: DAffine3| {
            let turn = DQuat::from_mat3(&guess.matrix3).angle_between(DQuat::IDENTITY);
            (self.misfit(guess, count, cap_share) + 2e-5 * turn, guess)
        };
        let mut ranked: Vec<_> = guesses.into_par_iter().map(rank).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut distinct: Vec<DAffine3> = Vec::new();
        for (_, guess) in ranked {
            let is_known = |known: &DAffine3| {
                self.samples[..4].iter().all(|&sample| {
                    known
                        .transform_point3(sample)
                        .distance(guess.transform_point3(sample))
                        < CHANGED_FRACTION * self.size
                })
            };
            if distinct.len() < kept && !distinct.iter().any(is_known) {
                distinct.push(guess);
            }
        }
        distinct
    }

    fn best_of(&self, guesses: Vec<DAffine3>, progress: &Progress) -> Result<DAffine3> {
        const ROUGH_FRACTION: f64 = 0.05;
        let likely = self.ranked(
            guesses,
            RANKING_SAMPLES,
            ROUGH_FRACTION,
            8 * REFINED_GUESSES,
        );
        progress.check()?;
        let likely = self.ranked(
            likely,
            2 * REFINING_SAMPLES,
            ROUGH_FRACTION,
            REFINED_GUESSES,
        );
        let refined = likely
            .into_par_iter()
            .map(|guess| self.refined(guess, REFINING_SAMPLES))
            .collect();
        progress.check()?;
        Ok(self.ranked(refined, SAMPLES, CHANGED_FRACTION, 1)[0])
    }

    fn refined(&self, mut motion: DAffine3, count: usize) -> DAffine3 {
        let (mesh, centre) = (&self.fixed.mesh, self.fixed.bounds().centre());
        for _ in 0..ITERATIONS {
            // Each sample's point and the normal under it, in units of the size, with its distance along that.
            let contact = |&sample: &DVec3| {
                let point = motion.transform_point3(sample);
                let nearest = self.fixed.bvh().nearest(mesh, point)?;
                let own_normal = triangle::normal(mesh.points(nearest.triangle));
                let off = point - nearest.point;
                let normal = if off.length() > ROUNDING_FRACTION * self.size {
                    off.normalize()
                } else {
                    own_normal
                };
                Some((
                    (point - centre) / self.size,
                    normal,
                    off.dot(normal) / self.size,
                ))
            };
            let contacts: Vec<_> = self.samples[..count]
                .par_iter()
                .with_min_len(REFINING_SAMPLES)
                .filter_map(contact)
                .collect();
            let mut distances: Vec<f64> = contacts.iter().map(|contact| contact.2.abs()).collect();
            distances.sort_by(f64::total_cmp);
            let most = distances
                .get(distances.len() * 3 / 5)
                .map_or(0.0, |typical| 4.0 * typical + ROUNDING_FRACTION);
            let mut equations = [[0.0; 7]; 6];
            for (point, normal, distance) in contacts
                .into_iter()
                .filter(|contact| contact.2.abs() <= most)
            {
                let lever = point.cross(normal);
                let row = [
                    lever.x, lever.y, lever.z, normal.x, normal.y, normal.z, -distance,
                ];
                for (equation, weight) in equations.iter_mut().zip(row) {
                    equation
                        .iter_mut()
                        .zip(row)
                        .for_each(|(sum, term)| *sum += weight * term);
                }
            }
            let [turn, shift] = solved(equations);
            let turned = DQuat::from_scaled_axis(turn);
            motion = DAffine3::from_rotation_translation(
                turned,
                centre - turned * centre + shift * self.size,
            ) * motion;
            if turn.length() + shift.length() < 1e-9 {
                break;
            }
        }
        motion
    }
}

/// Gauss-Jordan on the normal equations, damped so that what the surface leaves free, such as a rod's spin, stays.
fn solved(mut equations: [[f64; 7]; 6]) -> [DVec3; 2] {
    for pivot in 0..6 {
        equations[pivot][pivot] += 1e-4;
        let own = equations[pivot].map(|term| term / equations[pivot][pivot]);
        for equation in &mut equations {
            let factor = equation[pivot];
            equation
                .iter_mut()
                .zip(own)
                .for_each(|(term, own)| *term -= factor * own);
        }
        equations[pivot] = own;
    }
    let unknowns = equations.map(|equation| equation[6]);
    [
        DVec3::from_slice(&unknowns),
        DVec3::from_slice(&unknowns[3..]),
    ]
}
