//! One edit, and a list of them.

use super::{CleanUp, Repair, Scale, Weld, leave_out, transform, weld};
use crate::base::{Progress, Result, readable};
use crate::io::Target;
use crate::model::{Model, PartId};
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
    /// object is given as [`Model::object_of`] gives it.
    TurnObjects(BTreeMap<usize, DQuat>),
    /// Scales everything about the origin. In a slicer's project, each plate's objects grow about their own middle.
    Scale(Scale),
    /// Leaves these parts out.
    LeaveOut(BTreeSet<PartId>),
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
            Self::LeaveOut(ref parts) => leave_out::apply(scene, parts)?,
        };
        log::debug!("Made the edit: {self}");
        edited.edits.push(self.to_string());
        Ok(Arc::new(edited))
    }

    fn does_nothing(&self) -> bool {
        match self {
            Self::Weld { weld, .. } => *weld == Weld::Auto,
            Self::CleanUp(steps) => *steps == CleanUp::default(),
            Self::Turn(turn) => *turn == DQuat::IDENTITY,
            Self::TurnObjects(turns) => turns.is_empty(),
            Self::LeaveOut(parts) => parts.is_empty(),
            Self::Repair(_) | Self::Scale(_) => false,
        }
    }

    fn is_turn(&self) -> bool {
        matches!(self, Self::Turn(_) | Self::TurnObjects(_))
    }

    fn changes_meshes(&self) -> bool {
        matches!(self, Self::Weld { .. } | Self::CleanUp(_) | Self::Repair(_))
    }

    /// Returns the edit's rank in a recipe. Scaling comes before turning, so that a height to scale to is that of the
    /// unturned part, and a turn never resizes it. A repair comes last, since it must hold for the numbers that are
    /// written.
    fn stage(&self) -> u8 {
        match self {
            Self::Weld { .. } | Self::CleanUp(_) => 0,
            Self::Scale(_) => 1,
            Self::Turn(_) => 2,
            Self::TurnObjects(_) => 3,
            Self::LeaveOut(_) => 4,
            Self::Repair(_) => 5,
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

/// Everything that makes a model of a file: how its numbers are taken, and the edits in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The unit and the up axis.
    pub options: Options,
    /// The edits, in the order that they are made in.
    pub edits: Vec<Edit>,
}

impl Recipe {
    /// Returns the rotation that its turns of the whole scene add up to.
    pub fn turn(&self) -> DQuat {
        let mut sum = DQuat::IDENTITY;
        for edit in &self.edits {
            if let Edit::Turn(turn) = edit {
                sum = *turn * sum;
            }
        }
        sum
    }

    /// Returns the edits that turn the scene or some of its objects.
    pub fn turns(&self) -> impl Iterator<Item = Edit> {
        self.edits.iter().filter(|edit| edit.is_turn()).cloned()
    }

    /// Returns whether anything is turned.
    pub fn is_turned(&self) -> bool {
        self.edits.iter().any(Edit::is_turn)
    }

    /// Returns the recipe with these edits in place of its [`Self::turns`].
    pub fn with_turns(&self, turns: impl IntoIterator<Item = Edit>) -> Self {
        self.replacing(Edit::is_turn, turns)
    }

    /// Returns the recipe with this turn of the whole scene in place of any other turn.
    pub fn turned(&self, turn: DQuat) -> Self {
        self.with_turns([Edit::Turn(turn)])
    }

    /// Returns the recipe with some objects of `scene` turned further, from how the recipe stands them. The only
    /// object of a scene is turned about the origin.
    pub fn turned_further(
        &self,
        scene: &Scene,
        turns: impl IntoIterator<Item = (usize, DQuat)>,
    ) -> Self {
        let mut whole = self.turn();
        let mut by_object = self.object_turns();
        for (object, turn) in turns {
            let sum = if scene.objects.len() == 1 {
                &mut whole
            } else {
                by_object.entry(object).or_default()
            };
            *sum = followed_by(*sum, turn);
        }
        by_object.retain(|_, turn| *turn != DQuat::IDENTITY);
        self.with_turns([Edit::Turn(whole), Edit::TurnObjects(by_object)])
    }

    fn object_turns(&self) -> BTreeMap<usize, DQuat> {
        let turns = self.edits.iter().find_map(|edit| match edit {
            Edit::TurnObjects(turns) => Some(turns.clone()),
            _ => None,
        });
        turns.unwrap_or_default()
    }

    /// Returns the recipe with these parts left out, and no others.
    pub fn leaving_out(&self, parts: BTreeSet<PartId>) -> Self {
        self.replacing(
            |edit| matches!(edit, Edit::LeaveOut(_)),
            [Edit::LeaveOut(parts)],
        )
    }

    /// Returns its scale, if it has one.
    pub fn scale(&self) -> Option<Scale> {
        self.edits.iter().find_map(|edit| match edit {
            Edit::Scale(scale) => Some(*scale),
            _ => None,
        })
    }

    /// Returns its repair, if it has one.
    pub fn repair(&self) -> Option<&Repair> {
        self.edits.iter().find_map(|edit| match edit {
            Edit::Repair(repair) => Some(repair),
            _ => None,
        })
    }

    /// Returns the recipe with this repair, or none, in place of any other.
    pub fn with_repair(&self, repair: Option<Repair>) -> Self {
        self.replacing(
            |edit| matches!(edit, Edit::Repair(_)),
            repair.map(Edit::Repair),
        )
    }

    /// Returns the recipe with its repair, if it has one, set to merge each object's parts if `target` cannot keep them
    /// apart.
    pub fn for_target(&self, target: Target) -> Self {
        let fitted = |repair: &Repair| Repair {
            merges_parts: target.is_flat(),
            ..repair.clone()
        };
        self.with_repair(self.repair().map(fitted))
    }

    /// Swaps some edits for `new` ones. It sorts the result by stage, and drops edits that do nothing.
    fn replacing(
        &self,
        is_replaced: impl Fn(&Edit) -> bool,
        new: impl IntoIterator<Item = Edit>,
    ) -> Self {
        let kept = self.edits.iter().filter(|edit| !is_replaced(edit)).cloned();
        let mut edits: Vec<Edit> = kept
            .chain(new)
            .filter(|edit| !edit.does_nothing())
            .collect();
        edits.sort_by_key(Edit::stage);
        Self {
            options: self.options,
            edits,
        }
    }

    /// Returns the edits that change a mesh, and not only its pose or size.
    pub fn mesh_edits(&self) -> impl Iterator<Item = Edit> {
        self.edits
            .iter()
            .filter(|edit| edit.changes_meshes())
            .cloned()
    }

    /// Returns the recipe with these edits in place of its [`Self::mesh_edits`].
    pub fn with_mesh_edits(&self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.replacing(Edit::changes_meshes, edits)
    }

    /// Makes the edits, and returns the model of the result.
    pub fn model(&self, scene: Arc<Scene>, progress: &Progress) -> Result<Model> {
        let edited = self.edits.iter().try_fold(scene, |scene, edit| {
            edit.apply(scene, self.options, progress)
        })?;
        progress.begin("Joining edges")?;
        Ok(Model::new(edited, self.options))
    }
}

/// Returns one turn after another. Turns that cancel out give exactly no turn.
fn followed_by(first: DQuat, second: DQuat) -> DQuat {
    /// A unit quaternion with an axis part shorter than this turns only by rounding.
    const ROUNDING: f64 = 1e-7;
    let sum = (second * first).normalize();
    if sum.xyz().length() < ROUNDING {
        DQuat::IDENTITY
    } else {
        sum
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
