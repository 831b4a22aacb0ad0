//! Trying every tolerance, to find the one that closes the gaps and harms nothing.

use crate::base::{NONE, Progress, Result, readable};
use crate::check::Totals;
use crate::edit::{Edit, Weld};
use crate::model::Model;
use serde::Serialize;
use std::sync::Arc;

const STEPS_PER_DECADE: f64 = 3.0;
/// The tolerances tried, as fractions of the largest part's diagonal.
const FINEST: f64 = 1e-7;
const COARSEST: f64 = 0.03;
/// A wider gap is a hole, which is better filled than pulled shut.
const WIDEST_CRACK_MM: f64 = 1.0;

/// What a weld at one tolerance leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WeldStep {
    /// Zero is the exact weld.
    pub tolerance_mm: f64,
    /// How many are left.
    pub vertices: usize,
    /// How many stay open.
    pub boundary_edges: usize,
    /// Old and new.
    pub non_manifold_edges: usize,
    /// Old and new.
    pub collapsed_triangles: usize,
    /// How many there are afterwards.
    pub shells: usize,
    /// How far the farthest vertex moves.
    pub max_shift_mm: f64,
    /// Closed shells that became one with another.
    pub fused_solids: usize,
    /// New non-manifold edges, newly collapsed triangles and fused solids, added up.
    pub harm: usize,
}

impl WeldStep {
    /// How many closed shells of `untouched` became one with another in `welded`, which is the same
    /// scene after a weld and no other edit.
    pub fn fused_solids(untouched: &Model, welded: &Model) -> usize {
        let fused = |index: usize| {
            let now = &welded.shape(index).as_stored().shells().of_triangle;
            let solids = untouched
                .shape(index)
                .as_stored()
                .shells()
                .list
                .iter()
                .filter(|shell| shell.closed);
            let mut shells: Vec<u32> = solids
                .map(|shell| {
                    now.get(shell.first_triangle as usize)
                        .copied()
                        .unwrap_or(NONE)
                })
                .filter(|&shell| shell != NONE)
                .collect();
            shells.sort_unstable();
            shells.windows(2).filter(|pair| pair[0] == pair[1]).count()
        };
        welded
            .once_per(|_, placement| placement.shape, fused)
            .iter()
            .map(|(_, fused)| fused)
            .sum()
    }

    fn against(untouched: &Model, before: &Totals, welded: &Model, tolerance_mm: f64) -> Self {
        let after = Totals::of(welded);
        let fused_solids = Self::fused_solids(untouched, welded);
        let gained = |count: fn(&Totals) -> usize| count(&after).saturating_sub(count(before));
        // While a crack is half closed its ends are pinched; that is harm only if it stays.
        let pinches = if after.closed {
            gained(|totals| totals.non_manifold_vertices)
        } else {
            0
        };
        Self {
            tolerance_mm,
            vertices: after.vertices,
            boundary_edges: after.boundary_edges,
            non_manifold_edges: after.non_manifold_edges,
            collapsed_triangles: after.collapsed_triangles,
            shells: after.shells,
            max_shift_mm: welded.max_shift_mm(),
            fused_solids,
            harm: gained(|totals| totals.non_manifold_edges)
                + gained(|totals| totals.collapsed_triangles)
                + fused_solids
                + pinches,
        }
    }
}

/// What to do. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WeldAdvice {
    /// The surface has no gaps.
    NotNeeded,
    /// A weld closes gaps, and harms nothing.
    Weld {
        /// The least that does.
        tolerance_mm: f64,
        /// The edges that it leaves open.
        edges_left: usize,
    },
    /// A weld on open edges closes every gap, at the cost of some collapsed triangles, which can be dropped.
    WeldAndDrop {
        /// The least that does.
        tolerance_mm: f64,
        /// How many it collapses.
        collapsed: usize,
        /// How far the farthest vertex moves.
        max_shift_mm: f64,
        /// The tolerance that closes the most at no cost, if any closes something.
        harmless_mm: Option<f64>,
    },
    /// Tolerances that close gaps also do harm.
    Harmful,
    /// Faces are missing.
    CannotClose,
}

impl WeldAdvice {
    /// The advised tolerance that harms nothing, if there is one.
    pub fn tolerance_mm(self) -> Option<f64> {
        match self {
            Self::Weld { tolerance_mm, .. } => Some(tolerance_mm),
            Self::WeldAndDrop { harmless_mm, .. } => harmless_mm,
            _ => None,
        }
    }
}

impl std::fmt::Display for WeldAdvice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::NotNeeded => formatter.write_str("No weld is needed: the surface has no gaps."),
            Self::Harmful => formatter.write_str("Welding cannot close this without harm: it would collapse triangles or fuse surfaces. Repair can fill the holes."),
            Self::WeldAndDrop { tolerance_mm, collapsed, max_shift_mm, .. } => write!(formatter, "A weld at {} on open edges only closes every gap. It moves vertices by up to {}, and collapses {}: drop those.", readable::length(tolerance_mm), readable::length(max_shift_mm), readable::counted(collapsed, "triangle")),
            Self::CannotClose => formatter.write_str("Welding cannot close this hole: faces are missing. Repair can fill it."),
            Self::Weld { tolerance_mm, edges_left } => {
                let weld = if tolerance_mm == 0.0 { "An exact weld".into() } else { format!("A weld at {}", readable::length(tolerance_mm)) };
                match edges_left {
                    0 => write!(formatter, "{weld} closes every gap and harms nothing."),
                    _ => write!(formatter, "{weld} closes what can be closed without harm, and leaves {} open.", readable::counted(edges_left, "edge")),
                }
            }
        }
    }
}

/// Welds at tolerances over six decades, and the advice that follows.
pub struct WeldSweep {
    /// By rising tolerance, from zero.
    pub steps: Vec<WeldStep>,
    /// What to do.
    pub advice: WeldAdvice,
    /// The tolerances tried that do as well as the advised one, or that do no harm if none is.
    pub safe_mm: Option<[f64; 2]>,
}

impl WeldSweep {
    /// `also_mm` is a further tolerance to list. It has no part in the advice.
    pub fn new(
        untouched: &Model,
        boundary_only: bool,
        also_mm: Option<f64>,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Trying tolerances")?;
        let before = Totals::of(untouched);
        let open_edges = before.boundary_edges;
        let try_weld = |tolerance_mm: f64, boundary_only: bool| {
            progress.check()?;
            let edit = Edit::Weld {
                weld: Weld::from_mm(tolerance_mm),
                boundary_only,
            };
            let welded = edit.apply(
                untouched.scene.clone(),
                untouched.options,
                &Progress::default(),
            )?;
            let mut meshes = welded.geometries.iter().zip(&untouched.scene.geometries);
            if welded.geometries.len() == untouched.scene.geometries.len()
                && meshes.all(|(now, was)| Arc::ptr_eq(&now.mesh, &was.mesh))
            {
                return Ok(WeldStep::against(
                    untouched,
                    &before,
                    untouched,
                    tolerance_mm,
                ));
            }
            Ok(WeldStep::against(
                untouched,
                &before,
                &Model::unsealed(welded, untouched.options),
                tolerance_mm,
            ))
        };
        let try_at = |tolerance_mm: f64| try_weld(tolerance_mm, boundary_only);
        let size = untouched
            .counted()
            .map(|(_, placement)| placement.bounds.diagonal())
            .fold(1e-30, f64::max);
        let [finest, coarsest] = [FINEST, COARSEST]
            .map(|fraction| ((size * fraction).log10() * STEPS_PER_DECADE).floor() as i32);
        let mut steps: Vec<WeldStep> = Vec::new();
        for rung in (finest..=coarsest).rev() {
            let tolerance_mm = rounded_up(
                10_f64.powi(rung.div_euclid(3)) * [1.0, 2.0, 5.0][rung.rem_euclid(3) as usize],
            );
            progress.advance(f64::from(coarsest - rung) / f64::from(coarsest - finest + 1))?;
            // If nothing moved farther than this, a weld at this is the same weld.
            let same = steps
                .last()
                .filter(|coarser| coarser.max_shift_mm <= tolerance_mm)
                .map(|&coarser| WeldStep {
                    tolerance_mm,
                    ..coarser
                });
            steps.push(same.map_or_else(|| try_at(tolerance_mm), Ok)?);
        }
        steps.push(try_at(0.0)?);
        steps.reverse();
        let mut advice = if open_edges == 0 {
            WeldAdvice::NotNeeded
        } else {
            advise(&mut steps, open_edges, try_at)?
        };
        steps.sort_by(|a, b| a.tolerance_mm.total_cmp(&b.tolerance_mm));
        steps.dedup_by_key(|step| step.tolerance_mm);
        if matches!(
            advice,
            WeldAdvice::Harmful
                | WeldAdvice::Weld {
                    edges_left: 1..,
                    ..
                }
        ) {
            for listed in steps.iter().filter(|step| {
                step.tolerance_mm <= WIDEST_CRACK_MM && step.boundary_edges < open_edges
            }) {
                let step = try_weld(listed.tolerance_mm, true)?;
                let collapsed = step
                    .collapsed_triangles
                    .saturating_sub(before.collapsed_triangles);
                if step.boundary_edges == 0 && step.harm == collapsed {
                    advice = WeldAdvice::WeldAndDrop {
                        tolerance_mm: step.tolerance_mm,
                        collapsed,
                        max_shift_mm: step.max_shift_mm,
                        harmless_mm: advice.tolerance_mm(),
                    };
                    break;
                }
            }
        }
        let from = advice.tolerance_mm().unwrap_or(0.0);
        let safe = steps
            .iter()
            .skip_while(|step| step.tolerance_mm < from)
            .take_while(|step| step.harm == 0);
        let safe_mm = safe.last().map(|last| [from, last.tolerance_mm]);
        if let Some(mm) = also_mm
            && let Err(slot) = steps.binary_search_by(|step| step.tolerance_mm.total_cmp(&mm))
        {
            steps.insert(slot, try_at(mm)?);
        }
        Ok(Self {
            steps,
            advice,
            safe_mm,
        })
    }
}

fn advise(
    steps: &mut Vec<WeldStep>,
    open_edges: usize,
    try_at: impl Fn(f64) -> Result<WeldStep>,
) -> Result<WeldAdvice> {
    // A safe tolerance may lie between the last harmless rung and the first harmful one.
    if let Some(rung) = steps
        .iter()
        .position(|step| step.harm > 0)
        .filter(|&rung| rung > 1)
    {
        let (mut safe, mut harmful) = (steps[rung - 1], steps[rung]);
        while harmful.boundary_edges < safe.boundary_edges
            && harmful.tolerance_mm > safe.tolerance_mm * 1.1
        {
            let step = try_at(rounded_up(
                (safe.tolerance_mm * harmful.tolerance_mm).sqrt() * 0.99,
            ))?;
            if step.tolerance_mm <= safe.tolerance_mm || step.tolerance_mm >= harmful.tolerance_mm {
                break;
            }
            steps.push(step);
            *if step.harm == 0 {
                &mut safe
            } else {
                &mut harmful
            } = step;
        }
    }
    let rank = |step: &&WeldStep| (step.boundary_edges, step.tolerance_mm.to_bits());
    // An exact weld that closes everything is what a slicer does anyway.
    let is_harmless = |step: &&WeldStep| {
        step.harm == 0
            || (step.tolerance_mm == 0.0
                && step.boundary_edges == 0
                && step.fused_solids == 0
                && step.non_manifold_edges == 0)
    };
    let Some(mut best) = steps
        .iter()
        .filter(is_harmless)
        .min_by_key(rank)
        .copied()
        .filter(|best| best.boundary_edges < open_edges)
    else {
        return Ok(
            if steps.iter().any(|step| step.boundary_edges < open_edges) {
                WeldAdvice::Harmful
            } else {
                WeldAdvice::CannotClose
            },
        );
    };
    // The widest gap that it closed is the least that does the same.
    if rounded_up(best.max_shift_mm) < best.tolerance_mm {
        let tight = try_at(rounded_up(best.max_shift_mm))?;
        steps.push(tight);
        best = if tight.harm == 0 && tight.boundary_edges <= best.boundary_edges {
            tight
        } else {
            best
        };
    }
    Ok(WeldAdvice::Weld {
        tolerance_mm: best.tolerance_mm,
        edges_left: best.boundary_edges,
    })
}

/// To two digits, as the number that typing those digits gives.
fn rounded_up(value: f64) -> f64 {
    if value <= 0.0 {
        return 0.0;
    }
    let exponent = value.log10().floor() as i32 - 1;
    format!(
        "{}e{exponent}",
        (value / 10_f64.powi(exponent) - 1e-9).ceil()
    )
    .parse()
    .unwrap_or(value)
}
