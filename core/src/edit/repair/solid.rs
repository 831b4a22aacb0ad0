//! From closed shells to one sound solid, which is still sound in single precision.
//!
//! # Method
//!
//! 1. A shell that only grazes itself, as finely meshed curved faces do, is mended in place by [`untangle`]. A boolean
//!    would cut it into splinters.
//! 2. Shells that cross, share a face or lie buried are *united*: [`super::boolean`] cuts them along their
//!    intersections, exactly, and keeps the outside (a mesh arrangement, Zhou et al. 2016). Other shells are untouched.
//!    Where thousands of needles cross, those are first merged by [`coarsen`], and a triangle that thousands
//!    cross is first divided by [`quarter_crowded`].
//! 3. An exact boolean makes vertices that a file cannot hold, and rounding them can make new intersections. So the
//!    result is *hardened* by [`super::harden`], in rounds, until it is sound both as it is and as it will be written.
//!
//! # Why it ends
//!
//! The first step and the boolean run once, and the rest has a fixed number of rounds. Only the boolean has no bound on its
//! time, and it can be cancelled.
//!
//! # Where it fails
//!
//! Open shells are left as they are. The boolean may give up, and hardening may end with faults left; both log why.
//! Neither is an error here: the check that follows a repair reports what is left. Nothing here asks whether the solid
//! is the one that was meant, so bodies that overlap by mistake are fused.

use super::boolean::{Fill, rebuild};
use super::crowds::quarter_crowded;
use super::harden::drop_films;
use super::offenders::Offenders;
use super::surface::Surface;
use super::untangle::{Drift, Limits, coarsen, is_graze, untangle};
use super::{Repair, RepairLog, RepairStep, leftovers};
use crate::base::{Progress, Result};
use crate::geometry::{Bounds, triangle};
use crate::mesh::{ShellId, TriangleId};
use crate::shape::Shape;
use glam::DAffine3;
use rustc_hash::FxHashSet;

/// Triangles that cross by less than this fraction of their shell's diagonal only graze each other.
const GRAZING_FRACTION: f64 = 5e-5;

/// A boolean cuts fewer pairs of triangles than this in under a second, however thin they are.
pub const MANY_PAIRS: usize = 2_000;
/// Coarsening moves the surface by no more than this, in mm, which is a tenth of a fine resin printer's pixel.
const COARSENING_DRIFT_MM: f64 = 0.003;
/// It collapses sides up to this long, in mm, which is half a line. A colour's border may slide that far.
const MAX_NEEDLE_SIDE_MM: f64 = 0.2;

/// A crowded triangle is quartered up to this many times. More would not help where all the cuts meet in one spot.
const MAX_QUARTERINGS: usize = 3;

/// The folds beside a closed crack are smoothed out by moves of up to this many times its width.
const SEAM_DRIFT_IN_WIDTHS: f64 = 2.0;

/// Untangling first tries moves of this many steps of the finest grid.
const FIRST_TOLERANCE_STEPS: f64 = 2.0;

/// The settings with which one placed mesh is made a solid.
pub struct Solidifier<'a> {
    pub repair: &'a Repair,
    /// The transform from the mesh's space to the numbers that a file will hold, which are mm.
    pub placed: DAffine3,
    pub progress: &'a Progress,
}

impl Solidifier<'_> {
    /// Unites and hardens the surface, as far as the repair allows those steps. `log` is in the mesh's unit.
    pub fn run(&self, surface: &mut Surface, log: &mut RepairLog) -> Result<()> {
        surface.weld();
        let offenders = self.offenders(surface);
        self.unite_and_harden(surface, offenders, 0.0, log)
    }

    /// Does the same for a welded surface whose `offenders` are known. What uniting cuts off is dropped if it is
    /// thinner than the cracks that were closed, since those caused it.
    pub fn unite_and_harden(
        &self,
        surface: &mut Surface,
        mut offenders: Offenders,
        crack_width: f64,
        log: &mut RepairLog,
    ) -> Result<()> {
        if self.repair.takes(RepairStep::Unite) {
            if self.smooth_out_grazes(surface, &offenders, log) {
                offenders = self.offenders(surface);
            }
            if self.coarsen_needles(surface, &offenders, log) {
                offenders = self.offenders(surface);
            }
            for _ in 0..MAX_QUARTERINGS {
                if !quarter_crowded(surface, &offenders.pairs) {
                    break;
                }
                offenders = self.offenders(surface);
            }
            if self.unite_overlaps(surface, &offenders, log)? {
                drop_films(surface, crack_width);
                offenders = self.offenders(surface);
            }
        } else if !offenders.crossing.is_empty() {
            log::debug!("not hardening: triangles cross, and uniting is switched off");
            return Ok(());
        }
        if self.repair.takes(RepairStep::Harden) {
            self.harden(surface, offenders, crack_width, log)?;
        }
        Ok(())
    }

    pub fn mm_per_unit(&self) -> f64 {
        self.placed.matrix3.determinant().abs().cbrt()
    }

    pub(super) fn offenders(&self, surface: &Surface) -> Offenders {
        Offenders::of(surface, self.progress)
    }

    /// Untangles the slivers that closing cracks of this width has folded. `pairs` are the triangles that meet. Returns
    /// whether the surface has changed.
    pub fn smooth_out_seams(
        &self,
        surface: &mut Surface,
        pairs: &[[TriangleId; 2]],
        crack_width: f64,
        log: &mut RepairLog,
    ) -> bool {
        if crack_width == 0.0 {
            return false;
        }
        let is_fold = |&pair: &[TriangleId; 2]| is_fold(&surface.shape, pair, crack_width);
        let folds: Vec<TriangleId> = pairs.iter().copied().filter(is_fold).flatten().collect();
        let limits = Limits {
            first_tolerance: crack_width / 8.0,
            max_drift: Drift::Distance(SEAM_DRIFT_IN_WIDTHS * crack_width),
            ..self.limits(surface, 0.0)
        };
        let deviation = untangle(surface, &folds, limits, self.progress);
        // This is in the mesh's unit until `RepairLog::absorb` places it.
        log.max_deviation_mm += deviation.unwrap_or(0.0);
        deviation.is_some()
    }

    /// Untangles the shells that only graze themselves. Returns whether that worked; if not, nothing has changed.
    fn smooth_out_grazes(
        &self,
        surface: &mut Surface,
        offenders: &Offenders,
        log: &mut RepairLog,
    ) -> bool {
        let grazes = pairs_of_grazing_shells(&surface.shape, &offenders.pairs);
        if grazes.is_empty() {
            return false;
        }
        let mut trial = surface.clone();
        let Some(deviation) = self.untangle(&mut trial, grazes.as_flattened(), GRAZING_FRACTION)
        else {
            log::debug!(
                "left {} grazing pairs to the boolean: no small change helps",
                grazes.len()
            );
            return false;
        };
        let other_pairs = offenders.pairs.len() - grazes.len();
        if self.offenders(&trial).pairs.len() > other_pairs {
            log::debug!(
                "left {} grazing pairs to the boolean: untangling parted only some",
                grazes.len()
            );
            return false;
        }
        log::debug!("untangled {} grazing pairs", grazes.len());
        let places = surface.places_of(grazes.into_flattened());
        log.note(RepairStep::Unite, places.len(), places);
        // This is in the mesh's unit until `RepairLog::absorb` places it.
        log.max_deviation_mm += deviation;
        *surface = trial;
        true
    }

    /// Merges the needles that cross, if they are so many that a boolean would be slow. Returns whether it merged any.
    fn coarsen_needles(
        &self,
        surface: &mut Surface,
        offenders: &Offenders,
        log: &mut RepairLog,
    ) -> bool {
        if offenders.pairs.len() < MANY_PAIRS {
            return false;
        }
        let diagonal = surface.shape.bounds().diagonal();
        let max_drift = (COARSENING_DRIFT_MM / self.mm_per_unit()).min(GRAZING_FRACTION * diagonal);
        let limits = Limits {
            max_drift: Drift::Distance(max_drift),
            ..self.limits(surface, 0.0)
        };
        let max_side = MAX_NEEDLE_SIDE_MM / self.mm_per_unit();
        let deviation = coarsen(
            surface,
            &offenders.crossing,
            max_side,
            limits,
            self.progress,
        );
        // This is in the mesh's unit until `RepairLog::absorb` places it.
        log.max_deviation_mm += deviation.unwrap_or(0.0);
        deviation.is_some()
    }

    /// Runs [`untangle`], which may move a shell's surface by `max_drift_fraction` of its diagonal. Returns a bound on
    /// how far it moved, or `None` if nothing changed.
    pub(super) fn untangle(
        &self,
        surface: &mut Surface,
        faulty: &[TriangleId],
        max_drift_fraction: f64,
    ) -> Option<f64> {
        let limits = self.limits(surface, max_drift_fraction);
        untangle(surface, faulty, limits, self.progress)
    }

    fn limits(&self, surface: &Surface, max_drift_fraction: f64) -> Limits {
        let step = self.grid_step(surface, 0);
        Limits {
            placed: self.float_step(surface).map(|_| self.placed),
            step,
            first_tolerance: FIRST_TOLERANCE_STEPS * step,
            max_drift: Drift::OfDiagonal(max_drift_fraction),
        }
    }

    /// Unites the shells that cross or lie buried. Returns whether the surface has changed.
    fn unite_overlaps(
        &self,
        surface: &mut Surface,
        offenders: &Offenders,
        log: &mut RepairLog,
    ) -> Result<bool> {
        let overlaps = [
            &offenders.crossing[..],
            &buried_shells_and_holders(&surface.shape),
        ]
        .concat();
        if overlaps.is_empty() {
            return Ok(false);
        }
        let places = surface.places_of(overlaps.clone());
        if !self.unite(surface, &overlaps, Fill::NonZero)? {
            return Ok(false);
        }
        log.note(RepairStep::Unite, places.len(), places);
        leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
        Ok(true)
    }

    /// Rebuilds the shells of some triangles by a boolean. Returns whether that worked; if not, nothing has changed.
    pub(super) fn unite(
        &self,
        surface: &mut Surface,
        triangles: &[TriangleId],
        fill: Fill,
    ) -> Result<bool> {
        let shells = surface.shape.shells();
        let shell_of = |id: TriangleId| shells.of_triangle[id];
        let mut is_chosen = vec![false; shells.list.len()];
        for &id in triangles {
            is_chosen[shell_of(id)] = true;
        }
        // A cavity alone would pass for a solid that is inside out, so it takes along the shells that may hold it.
        let mut cavities = Vec::new();
        for (shell, &is_chosen) in shells.list.iter().zip(&is_chosen) {
            if is_chosen && shell.faces_inward() {
                cavities.push(shell.bounds);
            }
        }
        for holder in closed_shells_around(&surface.shape, &cavities) {
            is_chosen[holder] = true;
        }
        let chosen = surface.mesh().triangles_where(|id| is_chosen[shell_of(id)]);
        rebuild(surface, &chosen, fill, self.progress)
    }
}

/// Returns whether two triangles that meet do so only as the slivers beside a closed crack of this width would.
pub fn is_fold(shape: &Shape, pair: [TriangleId; 2], crack_width: f64) -> bool {
    let [first, second] = pair.map(|id| shape.shells().of_triangle[id]);
    first == second && is_graze(shape.mesh(), pair, SEAM_DRIFT_IN_WIDTHS * crack_width)
}

/// Returns the `pairs` of those shells that meet no other shell, and that nowhere do more than graze themselves.
fn pairs_of_grazing_shells(shape: &Shape, pairs: &[[TriangleId; 2]]) -> Vec<[TriangleId; 2]> {
    let shells = shape.shells();
    let shell_of = |id: TriangleId| shells.of_triangle[id];
    let mut overlapping = FxHashSet::default();
    for &pair in pairs {
        let [first, second] = pair.map(shell_of);
        let max_depth = GRAZING_FRACTION * shells.list[first].bounds.diagonal();
        if first != second || !is_graze(shape.mesh(), pair, max_depth) {
            overlapping.extend([first, second]);
        }
    }
    pairs
        .iter()
        .copied()
        .filter(|pair| !overlapping.contains(&shell_of(pair[0])))
        .collect()
}

/// Returns one triangle of each outward shell that lies in other material, and of each shell that may hold it.
fn buried_shells_and_holders(shape: &Shape) -> Vec<TriangleId> {
    let shells = &shape.shells().list;
    let solids = shape.shells_where(|shell| shell.closed && !shell.faces_inward());
    if solids.len() < 2 {
        return Vec::new();
    }
    let buried = shape.buried_shells(&solids, None);
    let boxes: Vec<Bounds> = buried.iter().map(|&shell| shells[shell].bounds).collect();
    // A box holds itself, so the buried shells are among these.
    closed_shells_around(shape, &boxes)
        .into_iter()
        .map(|shell| shells[shell].first_triangle)
        .collect()
}

/// Returns the closed shells whose box holds one of `boxes`. Giving the boolean a shell too many only costs time.
fn closed_shells_around(shape: &Shape, boxes: &[Bounds]) -> Vec<ShellId> {
    shape.shells_where(|shell| {
        shell.closed && boxes.iter().any(|inner| shell.bounds.contains(inner))
    })
}
