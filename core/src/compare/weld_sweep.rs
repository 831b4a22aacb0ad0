//! Tries welds at many tolerances, to find the one that closes the gaps and harms nothing.
//!
//! The tolerances form a ladder of 1, 2 and 5 times each power of ten. Between the last harmless
//! rung and the first harmful one, a bisection looks for a better tolerance. The best harmless weld
//! is then tightened to the widest gap that it closed. If gaps remain, a weld of only the open
//! edges is tried, whose sole cost may be collapsed triangles.

use super::{WeldAdvice, WeldStep};
use crate::base::{Progress, Result};
use crate::check::Totals;
use crate::edit::{Edit, Weld};
use crate::model::Model;
use crate::scene::Scene;
use std::sync::Arc;

/// Each decade of tolerances has these rungs.
const RUNGS: [f64; 3] = [1.0, 2.0, 5.0];
/// The ladder runs between these fractions of the largest part's diagonal.
const FINEST_FRACTION: f64 = 1e-7;
const COARSEST_FRACTION: f64 = 0.03;
/// A model is taken to be at least this large, so that its size has a logarithm.
const MIN_SIZE_MM: f64 = 1e-30;
/// The bisection stops when the harmful tolerance is within this factor of the safe one.
const BISECTED_RATIO: f64 = 1.1;
/// The bisection aims at this fraction of the middle, since a tolerance is then rounded up.
const AIM_FRACTION: f64 = 0.99;
/// A wider gap is a hole, which is better filled than pulled shut.
const MAX_CRACK_MM: f64 = 1.0;

/// The results of welds at tolerances over about six decades, and the advice that follows.
pub struct WeldSweep {
    /// The welds that were tried, by rising tolerance, from zero.
    pub steps: Vec<WeldStep>,
    /// Whether to weld, and at what tolerance.
    pub advice: WeldAdvice,
    /// The range from the advised harmless tolerance, or else from zero, up to the last one tried before any does harm.
    /// It is `None` if the first does harm already.
    pub safe_mm: Option<[f64; 2]>,
}

impl WeldSweep {
    /// Tries the welds. `also_mm` is a further tolerance to list, which has no part in the advice.
    pub fn new(
        untouched: &Model,
        boundary_only: bool,
        also_mm: Option<f64>,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Trying tolerances")?;
        let trials = Trials {
            untouched,
            before: Totals::of(untouched),
            boundary_only,
            progress,
        };
        let mut steps = trials.ladder()?;
        let mut advice = trials.advise(&mut steps)?;
        steps.sort_by(|a, b| a.tolerance_mm.total_cmp(&b.tolerance_mm));
        steps.dedup_by_key(|step| step.tolerance_mm);

        let leaves_gaps = match advice {
            WeldAdvice::Harmful => true,
            WeldAdvice::Weld { edges_left, .. } => edges_left > 0,
            _ => false,
        };
        if leaves_gaps && let Some(better) = trials.weld_and_drop(&steps, advice.tolerance_mm())? {
            advice = better;
        }
        log::debug!("{} tolerances give the advice {advice:?}", steps.len());

        let safe_mm = safe_range(&steps, advice.tolerance_mm().unwrap_or(0.0));
        if let Some(mm) = also_mm
            && let Err(slot) = steps.binary_search_by(|step| step.tolerance_mm.total_cmp(&mm))
        {
            steps.insert(slot, trials.weld_at(mm)?);
        }
        Ok(Self {
            steps,
            advice,
            safe_mm,
        })
    }
}

/// What all the welds of one sweep have in common.
struct Trials<'a> {
    untouched: &'a Model,
    /// The totals of `untouched`.
    before: Totals,
    boundary_only: bool,
    progress: &'a Progress,
}

impl Trials<'_> {
    /// Returns the exact weld and then every rung of the ladder, by rising tolerance.
    fn ladder(&self) -> Result<Vec<WeldStep>> {
        let placements = self.untouched.counted();
        let size_mm = placements
            .map(|(_, placement)| placement.bounds.diagonal())
            .fold(MIN_SIZE_MM, f64::max);
        let finest = rung_near(size_mm * FINEST_FRACTION);
        let coarsest = rung_near(size_mm * COARSEST_FRACTION);
        let mut steps: Vec<WeldStep> = Vec::new();
        for rung in (finest..=coarsest).rev() {
            let tolerance_mm = tolerance_of(rung);
            self.progress
                .advance(f64::from(coarsest - rung) / f64::from(coarsest - finest + 1))?;
            let step = match steps.last() {
                // The coarser weld moved nothing farther than this tolerance, so its result is reused.
                Some(&coarser) if coarser.max_shift_mm <= tolerance_mm => WeldStep {
                    tolerance_mm,
                    ..coarser
                },
                _ => self.weld_at(tolerance_mm)?,
            };
            steps.push(step);
        }
        steps.push(self.weld_at(0.0)?);
        steps.reverse();
        Ok(steps)
    }

    /// Chooses the best harmless weld. Any further welds that it tries are appended to `steps`.
    fn advise(&self, steps: &mut Vec<WeldStep>) -> Result<WeldAdvice> {
        if self.before.boundary_edges == 0 {
            return Ok(WeldAdvice::NotNeeded);
        }
        self.bisect_first_harm(steps)?;
        if !steps.iter().any(|step| self.closes_gaps(step)) {
            return Ok(WeldAdvice::CannotClose);
        }
        let useful = steps
            .iter()
            .filter(|step| is_harmless(step) && self.closes_gaps(step));
        let best = useful.min_by(|a, b| {
            let by_open_edges = a.boundary_edges.cmp(&b.boundary_edges);
            by_open_edges.then(a.tolerance_mm.total_cmp(&b.tolerance_mm))
        });
        let Some(mut best) = best.copied() else {
            return Ok(WeldAdvice::Harmful);
        };
        // The widest gap that it closed is the smallest tolerance that could do the same.
        let widest_gap_mm = rounded_up(best.max_shift_mm);
        if widest_gap_mm < best.tolerance_mm {
            let tight = self.weld_at(widest_gap_mm)?;
            steps.push(tight);
            if tight.harm == 0 && tight.boundary_edges <= best.boundary_edges {
                best = tight;
            }
        }
        Ok(WeldAdvice::Weld {
            tolerance_mm: best.tolerance_mm,
            edges_left: best.boundary_edges,
        })
    }

    /// Looks between the last harmless rung and the first harmful one, where a tolerance may close
    /// more and still be safe. The welds that it tries are appended to `steps`.
    fn bisect_first_harm(&self, steps: &mut Vec<WeldStep>) -> Result<()> {
        // The first step is the exact weld, and a geometric mean with zero would go nowhere.
        let Some(first_harmful @ 2..) = steps.iter().position(|step| step.harm > 0) else {
            return Ok(());
        };
        let mut safe = steps[first_harmful - 1];
        let mut harmful = steps[first_harmful];
        while harmful.boundary_edges < safe.boundary_edges
            && harmful.tolerance_mm > safe.tolerance_mm * BISECTED_RATIO
        {
            let middle_mm = (safe.tolerance_mm * harmful.tolerance_mm).sqrt();
            let tolerance_mm = rounded_up(middle_mm * AIM_FRACTION);
            if tolerance_mm <= safe.tolerance_mm || tolerance_mm >= harmful.tolerance_mm {
                break;
            }
            let step = self.weld_at(tolerance_mm)?;
            steps.push(step);
            if step.harm == 0 {
                safe = step;
            } else {
                harmful = step;
            }
        }
        Ok(())
    }

    /// Looks for the smallest of the listed tolerances at which a weld of the open edges closes
    /// every gap, with no harm but collapsed triangles.
    fn weld_and_drop(
        &self,
        steps: &[WeldStep],
        harmless_mm: Option<f64>,
    ) -> Result<Option<WeldAdvice>> {
        for listed in steps {
            let is_candidate = listed.tolerance_mm <= MAX_CRACK_MM && self.closes_gaps(listed);
            if !is_candidate {
                continue;
            }
            let step = self.weld(listed.tolerance_mm, true)?;
            let collapsed = step
                .collapsed_triangles
                .saturating_sub(self.before.collapsed_triangles);
            if step.boundary_edges == 0 && step.harm == collapsed {
                return Ok(Some(WeldAdvice::WeldAndDrop {
                    tolerance_mm: step.tolerance_mm,
                    collapsed,
                    max_shift_mm: step.max_shift_mm,
                    harmless_mm,
                }));
            }
        }
        Ok(None)
    }

    fn closes_gaps(&self, step: &WeldStep) -> bool {
        step.boundary_edges < self.before.boundary_edges
    }

    fn weld_at(&self, tolerance_mm: f64) -> Result<WeldStep> {
        self.weld(tolerance_mm, self.boundary_only)
    }

    fn weld(&self, tolerance_mm: f64, boundary_only: bool) -> Result<WeldStep> {
        self.progress.check()?;
        let untouched = self.untouched;
        let edit = Edit::Weld {
            weld: Weld::from_mm(tolerance_mm),
            boundary_only,
        };
        let scene = edit.apply(
            untouched.scene.clone(),
            untouched.options,
            &Progress::default(),
        )?;
        // A weld that changed nothing needs no new analysis of the meshes.
        let welded = if have_same_meshes(&scene, &untouched.scene) {
            untouched
        } else {
            &Model::unsealed(scene, untouched.options)
        };
        Ok(WeldStep::against(
            untouched,
            &self.before,
            welded,
            tolerance_mm,
        ))
    }
}

fn have_same_meshes(first: &Scene, second: &Scene) -> bool {
    let mut pairs = first.geometries.iter().zip(&second.geometries);
    first.geometries.len() == second.geometries.len()
        && pairs.all(|(a, b)| Arc::ptr_eq(&a.mesh, &b.mesh))
}

fn is_harmless(step: &WeldStep) -> bool {
    // An exact weld that closes everything is what a slicer does anyway.
    let is_what_slicers_do = step.tolerance_mm == 0.0
        && step.boundary_edges == 0
        && step.fused_solids == 0
        && step.non_manifold_edges == 0;
    step.harm == 0 || is_what_slicers_do
}

/// Returns the range from `from_mm` up to the last of the sorted steps before any does harm.
fn safe_range(steps: &[WeldStep], from_mm: f64) -> Option<[f64; 2]> {
    let last_safe = steps
        .iter()
        .skip_while(|step| step.tolerance_mm < from_mm)
        .take_while(|step| step.harm == 0)
        .last()?;
    Some([from_mm, last_safe.tolerance_mm])
}

/// Returns the number of a rung near this length. Rung zero is 1 mm.
fn rung_near(mm: f64) -> i32 {
    (mm.log10() * RUNGS.len() as f64).floor() as i32
}

/// Returns a rung's tolerance in mm.
fn tolerance_of(rung: i32) -> f64 {
    let per_decade = RUNGS.len() as i32;
    let decade = 10_f64.powi(rung.div_euclid(per_decade));
    rounded_up(decade * RUNGS[rung.rem_euclid(per_decade) as usize])
}

/// Rounds up to two digits, and returns exactly the number that typing those digits would give.
fn rounded_up(value: f64) -> f64 {
    /// This keeps the error of the division from rounding up a value that has two digits already.
    const DIVISION_ERROR: f64 = 1e-9;
    if value <= 0.0 {
        return 0.0;
    }
    let exponent = value.log10().floor() as i32 - 1;
    let digits = (value / 10_f64.powi(exponent) - DIVISION_ERROR).ceil();
    format!("{digits}e{exponent}").parse().unwrap_or(value)
}
