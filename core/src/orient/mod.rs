//! The best ways to stand each object on the bed.
//!
//! # Method
//!
//! Every direction that an object could rest in (`resting`) is measured from its triangles (`measuring`), and tested
//! against the build volume. The most promising are then sliced and judged by the check's own analyses (`search`), so
//! that bridges and narrow ledges do not count against them, and a pose that is offered passes that check.
//!
//! # Why it ends
//!
//! There are fewer than a hundred directions, and each is sliced at most once.
//!
//! # Where it fails
//!
//! A part that fits the printer only at a slant that is not among those directions is said not to fit. Once eight poses
//! are sliced and one of them is sound, the rest are not, so a pose whose many overhangs are all bridges can be missed.

mod foothold;
mod measuring;
mod resting;
mod search;

pub use foothold::{CutGoal, MAX_CUT_FRACTION, least_base_cut};

use crate::base::{Error, Progress, Result};
use crate::check::{Printer, alike_objects};
use crate::edit::turned;
use crate::model::Model;
use glam::{DQuat, DVec3};
use serde::Serialize;

/// One way to stand an object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Orientation {
    /// The unit vector in the model's space that points at the bed.
    pub down: DVec3,
    /// Whether the pose needs supports.
    pub supports: bool,
    /// The area that is printed over air, and is neither a bridge nor a narrow ledge.
    pub unsupported_area_mm2: f64,
    /// The area of all faces that lean past the printer's limit.
    pub overhang_area_mm2: f64,
    /// The area of the faces that rest on the bed.
    pub bed_contact_mm2: f64,
    /// The area of the first layer. On a rounded base it is more than that of the faces.
    pub first_layer_mm2: f64,
    /// The object's height.
    pub height_mm: f64,
    /// Whether it fits the printer, at some turn about Z.
    pub fits: bool,
    /// Whether its first layer holds it. On a resin printer, one that does not stand is printed raised on supports.
    pub stands: bool,
    /// Whether a spire or a neck would sway or snap.
    pub unsteady: bool,
    /// Whether a hollow would pull a vacuum on a resin printer.
    pub suction_cups: bool,
}

/// What even the best pose of an object falls short in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shortfall {
    /// No pose fits the printer.
    TooLarge,
    /// Every pose that fits makes a suction cup.
    SuctionCups,
    /// No pose that fits stands.
    PoorBedContact,
    /// Every pose that stands has a spire that sways.
    Unsteady,
}

/// The best ways to stand one object.
#[derive(Clone, Debug, PartialEq)]
pub struct WaysUp {
    /// One of the object's printed parts, as an index into [`Model::placements`].
    pub placement: usize,
    /// Up to three poses that differ, best first. There are none if it only ever balances on a point or an edge.
    pub poses: Vec<Orientation>,
    /// What no pose achieves, if anything.
    pub shortfall: Option<Shortfall>,
}

impl WaysUp {
    /// Finds the best ways up for the object that a placement is in. Fails if it has no surface.
    pub fn of_object(
        model: &Model,
        placement: usize,
        printer: &Printer,
        progress: &Progress,
    ) -> Result<Self> {
        let poses = search::best_poses(&model.only_object_of(placement), printer, progress)?;
        Ok(Self {
            placement,
            shortfall: shortfall_of(poses.first(), printer),
            poses,
        })
    }

    /// Finds the best ways up for each printed object that has a surface, in the file's order. Fails if none has.
    pub fn of_each_object(
        model: &Model,
        printer: &Printer,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for copies in alike_objects(model, printer) {
            let first = match Self::of_object(model, copies[0], printer, progress) {
                Err(Error::Refused(_)) => continue,
                found => found?,
            };
            all.extend(copies[1..].iter().map(|&copy| first.for_copy(model, copy)));
            all.push(first);
        }
        if all.is_empty() {
            return Err(no_surface());
        }
        all.sort_by_key(|ways| ways.placement);
        Ok(all)
    }

    /// Returns the same poses for a copy of the object, which may be turned about Z or mirrored.
    fn for_copy(&self, model: &Model, copy: usize) -> Self {
        let [from, to] = [self.placement, copy].map(|at| model.placements[at].transform.matrix3);
        let mut poses = self.poses.clone();
        for pose in &mut poses {
            // Straight up and down are the same for every copy, and must stay exact.
            if from != to && pose.down.z.abs() != 1.0 {
                pose.down = (to * from.inverse() * pose.down).normalize();
            }
        }
        Self {
            placement: copy,
            poses,
            shortfall: self.shortfall,
        }
    }

    /// Returns a model of the object alone, stood in one of its poses. It shares its meshes with `model`.
    pub fn preview(&self, model: &Model, pose: &Orientation) -> Result<Model> {
        pose.applied_to(&model.only_object_of(self.placement))
    }
}

impl Orientation {
    /// Returns the shortest turn that stands an object this way. It is the identity for one that already does.
    pub fn turn(&self) -> DQuat {
        DQuat::from_rotation_arc(self.down, DVec3::NEG_Z).normalize()
    }

    /// Returns a model of one object stood this way. The two share their meshes.
    fn applied_to(&self, object: &Model) -> Result<Model> {
        let scene = turned(
            object.scene.clone(),
            self.turn(),
            object.options,
            &Progress::default(),
        )?;
        Ok(object.rearranged(scene))
    }
}

fn shortfall_of(best: Option<&Orientation>, printer: &Printer) -> Option<Shortfall> {
    let Some(best) = best else {
        return Some(Shortfall::PoorBedContact);
    };
    if !best.fits {
        Some(Shortfall::TooLarge)
    } else if best.suction_cups {
        Some(Shortfall::SuctionCups)
    } else if !best.stands && printer.nozzle_mm.is_some() {
        Some(Shortfall::PoorBedContact)
    } else {
        best.unsteady.then_some(Shortfall::Unsteady)
    }
}

fn no_surface() -> Error {
    Error::Refused("it has no surface to stand on".into())
}
