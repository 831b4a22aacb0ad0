//! Rigid registration: finds the turn and move that lay one surface best over another, even though
//! some of it has changed.
//!
//! Points are sampled on the moving surface, and a motion is scored by how far they land from the
//! fixed one. Guesses are tried in up to three rounds, the later ones only while the fit is poor:
//!
//! 1. motions that match congruent triangles, which two exports of a model mostly share;
//! 2. turns spread over all orientations;
//! 3. spins of the best motion so far about the fixed surface's principal axes.
//!
//! In each round the best few guesses are refined by point-to-plane ICP (iterative closest point)
//! that trims its outliers. The numbers of guesses and of iterations are fixed, so it always ends.
//! ICP only finds the nearest fit, so a pose that no guess comes near is missed. Scaling and
//! mirroring are not tried.

mod guesses;
mod icp;

use crate::base::{Progress, Result};
use crate::geometry::triangle;
use crate::mesh::{Mesh, TriangleId};
use crate::shape::Shape;
use glam::{DAffine3, DQuat, DVec3};
use rayon::prelude::*;

/// This many points are sampled on the moving surface.
const SAMPLES: usize = 4096;
/// All guesses are ranked on this many samples, and this many of them are shortlisted.
const RANKING_SAMPLES: usize = 48;
const SHORTLISTED_GUESSES: usize = 128;
/// The shortlist is ranked on this many samples, and this many of its guesses are refined.
const SHORTLIST_SAMPLES: usize = 512;
const REFINED_GUESSES: usize = 16;
/// Those guesses are refined on this many samples.
const REFINING_SAMPLES: usize = 256;
/// Two guesses are the same if they agree on this many samples.
const IDENTIFYING_SAMPLES: usize = 4;

/// A distance under this fraction of the fixed surface's diagonal is only rounding.
const ROUNDING_FRACTION: f64 = 2e-5;
/// A sample that lands farther away than this fraction of the diagonal is on surface that has changed.
const CHANGED_FRACTION: f64 = 2e-3;
/// Takes the place of [`CHANGED_FRACTION`] for guesses that are not refined yet, since those land less well.
const ROUGH_FRACTION: f64 = 0.05;

/// With a [misfit](Registration::misfit) up to this, the turns spread over all orientations are not tried.
const GOOD_MISFIT: f64 = 0.25;
/// With a misfit up to this, the spins are not tried either.
const CLOSE_MISFIT: f64 = 0.02;
/// A motion must lower the misfit by more than this to be preferred to none.
const MIN_GAIN: f64 = 1e-4;
/// A radian of turn adds this to a guess's misfit, so that of equal fits the least turn wins.
const MISFIT_PER_RADIAN: f64 = 2e-5;

/// The two surfaces that a motion is sought between.
struct Registration<'a> {
    /// Points of the moving surface. The first few, however many, are spread over all of it.
    samples: Vec<DVec3>,
    fixed: &'a Shape,
    /// The diagonal of the fixed surface's box.
    size: f64,
}

/// Returns the motion that takes `moving` onto `fixed`. That is no motion at all, unless one fits
/// better.
pub(super) fn register(moving: &Mesh, fixed: &Shape, progress: &Progress) -> Result<DAffine3> {
    let search = Registration {
        samples: sample_surface(moving),
        fixed,
        size: fixed.bounds().diagonal(),
    };
    if search.samples.is_empty() || fixed.bvh().root().is_none() || search.size == 0.0 {
        log::debug!("not aligned, as one of the surfaces is empty");
        return Ok(DAffine3::IDENTITY);
    }
    let [from, to] = [moving, &fixed.mesh].map(centroid);
    let onto_centroid = |turn: DQuat| DAffine3::from_rotation_translation(turn, to - turn * from);

    let mut likely = vec![DAffine3::IDENTITY, onto_centroid(DQuat::IDENTITY)];
    let slack = ROUNDING_FRACTION * search.size;
    likely.extend(guesses::from_congruent_triangles(
        moving,
        &fixed.mesh,
        slack,
    ));
    let mut best = search.best_of(likely, progress)?;

    if search.exact_misfit(best) > GOOD_MISFIT {
        log::debug!("no congruent triangles give a good fit, so all orientations are tried");
        let mut spread = vec![best];
        spread.extend(guesses::spread_turns().map(onto_centroid));
        best = search.best_of(spread, progress)?;
    }
    if search.exact_misfit(best) > CLOSE_MISFIT {
        // A gear or a ring fits almost as well a tooth further on, or upside down.
        log::debug!("the fit is not close, so spins about the principal axes are tried");
        let spun = |turn: DQuat| DAffine3::from_rotation_translation(turn, to - turn * to) * best;
        let axes = guesses::principal_axes(&fixed.mesh, to);
        let spins = axes.into_iter().flat_map(guesses::spins).map(spun);
        best = search.best_of(spins.collect(), progress)?;
    }

    let best = search.refined(best, SAMPLES);
    let [still, moved] = [DAffine3::IDENTITY, best].map(|motion| search.exact_misfit(motion));
    log::debug!("the misfit is {still:.4} as it lies, and {moved:.4} after the best motion");
    if still <= moved + MIN_GAIN {
        return Ok(DAffine3::IDENTITY);
    }
    Ok(best)
}

/// Returns [`SAMPLES`] points of the surface. Half are spread by area. The other half are spread by
/// triangle, since small features have many triangles, and they tell near-symmetric poses apart.
fn sample_surface(mesh: &Mesh) -> Vec<DVec3> {
    /// One over the golden ratio, which spreads the choice of triangles evenly.
    const TRIANGLE_STEP: f64 = 0.618_033_988_75;
    /// One over the plastic number and over its square, which spread the points within a triangle evenly.
    const POINT_STEPS: [f64; 2] = [0.754_877_666_25, 0.569_840_291];

    let count = mesh.triangles.len();
    if count == 0 {
        return Vec::new();
    }
    let mut total_area = 0.0;
    let mut running_areas = Vec::with_capacity(count);
    for id in mesh.triangle_ids() {
        total_area += triangle::area(mesh.points(id));
        running_areas.push(total_area);
    }
    let mut samples = Vec::with_capacity(SAMPLES);
    for index in 0..SAMPLES {
        let fraction = evenly_spread(TRIANGLE_STEP, index / 2);
        let id = if index.is_multiple_of(2) {
            running_areas.partition_point(|&area| area < fraction * total_area)
        } else {
            (fraction * count as f64) as usize
        };
        let [a, b, c] = mesh.points(TriangleId::at(id.min(count - 1)));
        let [across, outward] = POINT_STEPS.map(|step| evenly_spread(step, index));
        // The square root evens out the density, as a triangle widens away from `a`.
        samples.push(a.lerp(b.lerp(c, across), outward.sqrt()));
    }
    samples
}

/// Returns a term of a sequence in 0..1 that is spread evenly however many terms are taken. The
/// terms are the fractional parts of the multiples of an irrational `step`.
fn evenly_spread(step: f64, index: usize) -> f64 {
    (0.5 + step * index as f64).fract()
}

/// Returns the centroid of the surface, or the origin if it has no area.
fn centroid(mesh: &Mesh) -> DVec3 {
    let mut weighted_sum = DVec3::ZERO;
    let mut total_area = 0.0;
    for id in mesh.triangle_ids() {
        let face = mesh.points(id);
        let area = triangle::area(face);
        weighted_sum += triangle::centroid(face) * area;
        total_area += area;
    }
    let centroid = weighted_sum / total_area;
    if centroid.is_finite() {
        centroid
    } else {
        DVec3::ZERO
    }
}

impl Registration<'_> {
    /// Narrows the guesses down on ever more samples, refines the last few, and returns the best.
    fn best_of(&self, guesses: Vec<DAffine3>, progress: &Progress) -> Result<DAffine3> {
        let ranked = self.ranked(guesses, RANKING_SAMPLES, ROUGH_FRACTION);
        let shortlist = self.first_distinct(ranked, SHORTLISTED_GUESSES);
        progress.check()?;
        let ranked = self.ranked(shortlist, SHORTLIST_SAMPLES, ROUGH_FRACTION);
        let refined = self
            .first_distinct(ranked, REFINED_GUESSES)
            .into_par_iter()
            .map(|guess| self.refined(guess, REFINING_SAMPLES))
            .collect();
        progress.check()?;
        Ok(self.ranked(refined, SAMPLES, CHANGED_FRACTION)[0])
    }

    /// Sorts the guesses by their misfit, the best first.
    fn ranked(
        &self,
        guesses: Vec<DAffine3>,
        sample_count: usize,
        cap_fraction: f64,
    ) -> Vec<DAffine3> {
        let mut scored: Vec<(f64, DAffine3)> = guesses
            .into_par_iter()
            .map(|guess| {
                let turn = DQuat::from_mat3(&guess.matrix3).angle_between(DQuat::IDENTITY);
                let misfit = self.misfit(guess, sample_count, cap_fraction);
                (misfit + MISFIT_PER_RADIAN * turn, guess)
            })
            .collect();
        scored.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        scored.into_iter().map(|(_, guess)| guess).collect()
    }

    /// Returns the first `count` guesses that differ from each other.
    fn first_distinct(&self, guesses: Vec<DAffine3>, count: usize) -> Vec<DAffine3> {
        let mut distinct = Vec::new();
        for guess in guesses {
            if distinct.len() == count {
                break;
            }
            if !distinct.iter().any(|known| self.are_alike(known, &guess)) {
                distinct.push(guess);
            }
        }
        distinct
    }

    fn are_alike(&self, first: &DAffine3, second: &DAffine3) -> bool {
        self.samples[..IDENTIFYING_SAMPLES].iter().all(|&sample| {
            let [a, b] = [first, second].map(|motion| motion.transform_point3(sample));
            a.distance(b) < CHANGED_FRACTION * self.size
        })
    }

    /// Returns the misfit of all samples, which is about the fraction of them that do not fit.
    fn exact_misfit(&self, motion: DAffine3) -> f64 {
        self.misfit(motion, SAMPLES, CHANGED_FRACTION)
    }

    /// Returns how badly a motion fits, from 0 to 1: the mean distance of the samples from the fixed surface, as a
    /// fraction of a cap. The cap is `cap_fraction` of the diagonal, and no distance counts for more.
    fn misfit(&self, motion: DAffine3, sample_count: usize, cap_fraction: f64) -> f64 {
        let cap = cap_fraction * self.size;
        let mesh = &self.fixed.mesh;
        let bvh = self.fixed.bvh();
        let mut sum = 0.0;
        for &sample in &self.samples[..sample_count] {
            let point = motion.transform_point3(sample);
            let distance = |item| {
                triangle::nearest_point(mesh.points(TriangleId(item)), point).distance(point)
            };
            sum += match bvh.nearest_item(point, cap, |item| Some(distance(item))) {
                Some(item) => distance(item) / cap,
                None => 1.0,
            };
        }
        sum / sample_count as f64
    }
}
