//! Ranks one object's poses, and slices only those that can still be among the best.

use super::measuring::{RESTING_MM, Surface};
use super::{Orientation, resting};
use crate::base::{Progress, Result};
use crate::check::{Kind, Printer, fits, judge_pose};
use crate::edit::as_printed;
use crate::model::Model;
use glam::DVec3;
use rayon::prelude::*;
use std::cmp::Ordering;
use std::sync::Arc;

/// The number of poses that are offered.
const MAX_SUGGESTED: usize = 3;
/// Slicing is the slow step. After this many poses, another is sliced only if it may have fewer faults than the best.
const USUALLY_SLICED: usize = 8;
/// An overhang that needs no support only leaves a rough face. It costs this fraction of one that does.
const ROUGH_FRACTION: f64 = 0.15;
/// Poses that are within this fraction of each other in every measure are the same to a printer.
const ALIKE_FRACTION: f64 = 0.01;
/// A pose within 10° of a better one is no alternative to it.
const NEAR_COSINE: f64 = 0.985;

/// What is wrong with a pose. The fields are compared in the order that they are declared, so the worst is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    is_too_large: bool,
    has_suction_cups: bool,
    topples: bool,
    is_unsteady: bool,
}

impl Faults {
    fn of(pose: &Orientation) -> Self {
        Self {
            is_too_large: !pose.fits,
            has_suction_cups: pose.suction_cups,
            topples: !pose.stands,
            is_unsteady: pose.unsteady,
        }
    }
}

/// Returns up to three poses of a model of one object, best first. None has a fault that the first is free of.
pub fn best_poses(
    object: &Model,
    printer: &Printer,
    progress: &Progress,
) -> Result<Vec<Orientation>> {
    let cut = as_printed(&object.scene, object.options, progress)?;
    let cut_model = (!Arc::ptr_eq(&cut, &object.scene)).then(|| Model::new(cut, object.options));
    let object = cut_model.as_ref().unwrap_or(object);

    progress.begin("Trying poses")?;
    let search = PoseSearch {
        surface: Surface::of(object, printer)?,
        object,
        printer,
        progress,
    };
    let mut judged: Vec<Orientation> = Vec::new();
    for candidate in search.candidates()? {
        if search.is_worth_slicing(&candidate, &judged) {
            judged.push(search.judged(candidate)?);
        }
    }
    log::debug!("sliced {} poses", judged.len());
    Ok(search.offered(&judged))
}

struct PoseSearch<'a> {
    object: &'a Model,
    surface: Surface<'a>,
    printer: &'a Printer,
    progress: &'a Progress,
}

impl PoseSearch<'_> {
    /// Returns whether a part that does not stand can be printed all the same, as resin parts are: raised on supports.
    fn can_be_raised(&self) -> bool {
        self.printer.nozzle_mm.is_none()
    }

    /// Returns the poses to try, the most promising first. The present one leads those with the same faults, so that it
    /// wins a tie.
    fn candidates(&self) -> Result<Vec<Orientation>> {
        let directions = resting::directions(&self.surface.mesh, self.can_be_raised());
        let mut poses: Vec<Orientation> = directions
            .into_par_iter()
            .map(|down| self.measured(down))
            .collect::<Result<_>>()?;
        if poses.iter().any(|pose| pose.fits) {
            poses.retain(|pose| pose.fits);
        }
        poses.retain(|pose| pose.stands || self.can_be_raised());
        poses.sort_by(|a, b| self.compare(a, b));
        poses.sort_by_key(|pose| (Faults::of(pose), pose.down != DVec3::NEG_Z));
        Ok(poses)
    }

    fn measured(&self, down: DVec3) -> Result<Orientation> {
        self.progress.check()?;
        let mut pose = self.surface.measure(down);
        if self.printer.build_volume_mm.is_some() {
            pose.fits = fits(&pose.applied_to(self.object)?, self.printer);
        }
        Ok(pose)
    }

    /// Returns whether slicing a candidate could change what is offered.
    fn is_worth_slicing(&self, candidate: &Orientation, judged: &[Orientation]) -> bool {
        if judged.iter().any(|pose| are_alike(pose, candidate)) {
            return false;
        }
        let offered = self.offered(judged);
        let Some(best) = offered.first() else {
            return true;
        };
        // Slicing can only add faults, and at best it finds that nothing needs supports.
        let at_best = Orientation {
            unsupported_area_mm2: 0.0,
            ..*candidate
        };
        let is_ahead_of = |pose: &Orientation| self.compare(&at_best, pose).is_lt();
        match Faults::of(candidate).cmp(&Faults::of(best)) {
            Ordering::Less => true,
            Ordering::Greater => false,
            Ordering::Equal => {
                let is_hidden = |pose| !is_ahead_of(pose) && is_outdone_by(candidate, pose);
                judged.len() < USUALLY_SLICED
                    && offered.get(MAX_SUGGESTED - 1).is_none_or(is_ahead_of)
                    && !offered.iter().any(is_hidden)
            }
        }
    }

    /// Returns the pose with what its layers show. One that is too large to slice keeps what its triangles show.
    fn judged(&self, mut pose: Orientation) -> Result<Orientation> {
        let stood = pose.applied_to(self.object)?;
        if let Some(layers) = judge_pose(&stood, self.printer, self.progress) {
            pose.unsupported_area_mm2 = layers.unsupported_area_mm2;
            pose.first_layer_mm2 = layers.first_layer_mm2;
            pose.stands &= !layers.warnings.contains(&Kind::PoorBedContact);
            pose.unsteady = layers.warnings.contains(&Kind::Unsteady);
            pose.suction_cups = layers.warnings.contains(&Kind::SuctionCups);
        }
        pose.supports = pose.unsupported_area_mm2 > 0.0 || (!pose.stands && self.can_be_raised());
        self.progress.check()?;
        Ok(pose)
    }

    /// Returns the best of the judged poses that differ. One that does not stand is offered only if a brim can hold it
    /// by a flat base, or if it can be raised.
    fn offered(&self, judged: &[Orientation]) -> Vec<Orientation> {
        let mut poses = judged.to_vec();
        poses.retain(|pose| {
            pose.stands
                || self.can_be_raised()
                || self.surface.is_flat_foothold(pose.bed_contact_mm2)
        });
        poses.sort_by(|a, b| self.compare(a, b));
        let mut offered: Vec<Orientation> = Vec::new();
        for pose in poses {
            if !offered.iter().any(|better| is_outdone_by(&pose, better)) {
                offered.push(pose);
            }
        }
        offered.truncate(MAX_SUGGESTED);
        offered
    }

    /// Orders two poses, the better first.
    fn compare(&self, a: &Orientation, b: &Orientation) -> Ordering {
        let by_cost = self.cost(a).total_cmp(&self.cost(b));
        Faults::of(a).cmp(&Faults::of(b)).then(by_cost)
    }

    /// Returns the harm that overhangs do, divided by the grip that the bed gives.
    fn cost(&self, pose: &Orientation) -> f64 {
        let slight_mm2 = self.surface.slight_mm2;
        let harm = (1.0 - ROUGH_FRACTION) * pose.unsupported_area_mm2
            + ROUGH_FRACTION * pose.overhang_area_mm2;
        // Adding `slight_mm2` keeps the ratio finite, and lets grip decide between poses without overhangs.
        (harm + slight_mm2) / (pose.bed_contact_mm2 + slight_mm2 / 10.0)
    }
}

/// Returns whether two poses have about the same height, bed contact and overhang area.
fn are_alike(first: &Orientation, second: &Orientation) -> bool {
    let are_close = |a: f64, b: f64| (a - b).abs() <= ALIKE_FRACTION * a.max(b) + RESTING_MM;
    are_close(first.height_mm, second.height_mm)
        && are_close(first.bed_contact_mm2, second.bed_contact_mm2)
        && are_close(first.overhang_area_mm2, second.overhang_area_mm2)
}

/// Returns whether a pose is not worth offering beside `better`, which ranks above it.
fn is_outdone_by(pose: &Orientation, better: &Orientation) -> bool {
    // Resting on an edge is no alternative to standing on a face.
    let is_on_an_edge = pose.bed_contact_mm2 == 0.0 && better.bed_contact_mm2 > 0.0;
    Faults::of(pose) > Faults::of(better)
        || is_on_an_edge
        || better.down.dot(pose.down) > NEAR_COSINE
}
