//! One edit.

use super::{
    BaseCut, CleanUp, Crumbs, Drill, Repair, Scale, Weld, leave_out, transform, weld, without,
};
use crate::base::{Progress, Result, readable};
use crate::model::PartId;
use crate::scene::{Geometry, Options, Scene};
use glam::DQuat;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A change to a scene. It can be made again on the file's next save.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Merges vertices.
    Weld {
        /// The vertices that become one.
        weld: Weld,
        /// Whether only vertices on a boundary edge are merged.
        boundary_only: bool,
    },
    /// Drops and flips triangles.
    CleanUp(CleanUp),
    /// Mends each mesh into a sound solid, as far as that can be done.
    Repair(Repair),
    /// Turns everything about the origin, in the world's axes. In a slicer's project, each object turns where it
    /// stands instead.
    Turn(DQuat),
    /// Turns each of these objects where it stands, and keeps all objects on the bed and clear of each other. An
    /// object is given as [`crate::model::Model::object_of`] gives it.
    TurnObjects(BTreeMap<usize, DQuat>),
    /// Scales everything about the origin. In a slicer's project, each plate's objects grow about their own middle.
    Scale(Scale),
    /// Leaves out the parts whose [labels](crate::model::Part::label) match any of these patterns. `*` stands for any
    /// text, and case does not count.
    Without(Vec<String>),
    /// Leaves out these of the parts that are still there, as an export does with those that are hidden.
    LeaveOut(BTreeSet<PartId>),
    /// Drops loose shells.
    DropCrumbs(Crumbs),
    /// Cuts the base flat.
    CutBase(BaseCut),
    /// Drills a hole.
    Drill(Drill),
}

/// An edit's rank in a recipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Weld,
    CleanUp,
    /// Parts go before the scale, so that a height to scale to is that of what is printed.
    Without,
    /// The scale goes before the turns, so that a turn never resizes the part.
    Scale,
    Turn,
    TurnObjects,
    /// Hidden parts go after those, so that the rest keep the size and the place that they are shown with.
    LeaveOut,
    CrumbsAsRead,
    /// A repair must hold for the numbers that are written. Cutting and drilling keep what it made sound.
    Repair,
    CutBase,
    Drill,
    CrumbsOfResult,
}

impl Edit {
    /// Returns the edited scene. [`crate::shape::Shape::triangle_in_file`] says where each of its triangles came from.
    pub fn apply(
        &self,
        scene: Arc<Scene>,
        options: Options,
        progress: &Progress,
    ) -> Result<Arc<Scene>> {
        progress.check()?;
        if self.does_nothing() {
            return Ok(scene);
        }
        let mut edited = match *self {
            Self::Weld {
                weld,
                boundary_only,
            } => weld::apply(scene, weld, boundary_only, options, progress)?,
            Self::CleanUp(steps) => steps.apply(scene, progress)?,
            Self::Repair(ref repair) => repair.apply(scene, options, progress)?,
            Self::Turn(rotation) => transform::turned(scene, rotation, options, progress)?,
            Self::TurnObjects(ref turns) => {
                transform::with_objects_turned(&scene, turns, options, progress)?
            }
            Self::Scale(scale) => transform::scaled(scene, scale, options, progress)?,
            Self::Without(ref patterns) => without::apply(scene, patterns, options)?,
            Self::LeaveOut(ref parts) => leave_out::apply(scene, parts)?,
            Self::DropCrumbs(ref crumbs) => crumbs.apply(scene)?,
            Self::CutBase(cut) => cut.apply(scene, options, progress)?,
            Self::Drill(drill) => drill.apply(scene, options, progress)?,
        };
        log::debug!("Made the edit: {self}");
        edited.edits.push(self.to_string());
        Ok(Arc::new(edited))
    }

    pub(super) fn does_nothing(&self) -> bool {
        match self {
            Self::Weld { weld, .. } => *weld == Weld::Auto,
            Self::CleanUp(steps) => *steps == CleanUp::default(),
            Self::Turn(turn) => *turn == DQuat::IDENTITY,
            Self::TurnObjects(turns) => turns.is_empty(),
            Self::LeaveOut(parts) => parts.is_empty(),
            Self::Without(patterns) => patterns.is_empty(),
            Self::DropCrumbs(crumbs) => crumbs.count() == 0,
            Self::CutBase(cut) => cut.mm == 0.0,
            Self::Repair(_) | Self::Scale(_) | Self::Drill(_) => false,
        }
    }

    pub(super) fn is_turn(&self) -> bool {
        matches!(self, Self::Turn(_) | Self::TurnObjects(_))
    }

    pub(super) fn changes_meshes(&self) -> bool {
        matches!(self, Self::Weld { .. } | Self::CleanUp(_) | Self::Repair(_))
    }

    pub(super) fn stage(&self) -> Stage {
        match self {
            Self::Weld { .. } => Stage::Weld,
            Self::CleanUp(_) => Stage::CleanUp,
            Self::Without(_) => Stage::Without,
            Self::Scale(_) => Stage::Scale,
            Self::Turn(_) => Stage::Turn,
            Self::TurnObjects(_) => Stage::TurnObjects,
            Self::LeaveOut(_) => Stage::LeaveOut,
            Self::DropCrumbs(crumbs) if crumbs.follow_repair => Stage::CrumbsOfResult,
            Self::DropCrumbs(_) => Stage::CrumbsAsRead,
            Self::Repair(_) => Stage::Repair,
            Self::CutBase(_) => Stage::CutBase,
            Self::Drill(_) => Stage::Drill,
        }
    }

    /// Returns whether a recipe cannot hold both, so that this one takes the place of the `earlier`.
    pub fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::CutBase(new), Self::CutBase(old)) => {
                new.object.is_none() || new.object == old.object
            }
            (Self::DropCrumbs(_) | Self::Drill(_), _) => self == earlier,
            _ => self.stage() == earlier.stage(),
        }
    }
}

impl std::fmt::Display for Edit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Weld {
                weld,
                boundary_only,
            } => {
                let scope = if *boundary_only {
                    ", open edges only"
                } else {
                    ""
                };
                match weld {
                    Weld::Within(mm) => write!(formatter, "weld at {mm} mm{scope}"),
                    _ => write!(formatter, "weld {weld}{scope}"),
                }
            }
            Self::CleanUp(steps) => formatter.write_str(&steps.names().join(", ")),
            Self::Repair(_) => formatter.write_str("repair"),
            Self::Scale(scale) => scale.fmt(formatter),
            Self::Without(patterns) => write!(formatter, "leave out {}", patterns.join(", ")),
            Self::DropCrumbs(crumbs) => write!(
                formatter,
                "drop {}",
                readable::counted(crumbs.count(), "loose piece")
            ),
            Self::CutBase(cut) => {
                write!(formatter, "cut {} off the base", readable::length(cut.mm))
            }
            Self::Drill(drill) => write!(
                formatter,
                "drill a hole of {}",
                readable::length(drill.diameter_mm)
            ),
            Self::LeaveOut(parts) => {
                write!(
                    formatter,
                    "leave out {}",
                    readable::counted(parts.len(), "part")
                )
            }
            Self::TurnObjects(turns) => {
                let objects = readable::counted(turns.len(), "object");
                write!(formatter, "turn {objects}")
            }
            Self::Turn(rotation) => {
                let (axis, angle) = rotation.to_axis_angle();
                let degrees = readable::significant(angle.to_degrees(), 4);
                write!(
                    formatter,
                    "turn {degrees}° about ({})",
                    readable::point(axis, 1.0)
                )
            }
        }
    }
}

/// Maps items in parallel, with progress by the fraction of them that is done.
pub(super) fn map_with_progress<T: Sync>(
    items: &[T],
    progress: &Progress,
    edit: impl Fn(&T) -> Result<Geometry> + Sync,
) -> Result<Vec<Geometry>> {
    let done = AtomicUsize::new(0);
    let step = |item| {
        progress.check()?;
        let geometry = edit(item)?;
        progress.advance((done.fetch_add(1, Relaxed) + 1) as f64 / items.len() as f64)?;
        Ok(geometry)
    };
    items.par_iter().map(step).collect()
}
