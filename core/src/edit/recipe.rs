//! A list of edits, which can be made again on each save of a file.

use super::step::Stage;
use super::{BaseCut, Edit, Repair, Scale};
use crate::base::{Progress, Result};
use crate::io::Target;
use crate::model::{Model, PartId};
use crate::scene::{Options, Scene};
use glam::DQuat;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Everything that makes a model of a file: how its numbers are taken, and the edits in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The unit and the up axis.
    pub options: Options,
    /// The edits, in the order that they are made in.
    pub edits: Vec<Edit>,
}

impl Recipe {
    /// Returns the recipe with one more edit, in place of any that it [replaces](Edit::replaces).
    pub fn with(&self, edit: Edit) -> Self {
        self.replacing(|earlier| edit.replaces(earlier), [edit.clone()])
    }

    /// Returns the recipe with only the edits for which `is_kept` holds.
    pub fn keeping(&self, is_kept: impl Fn(&Edit) -> bool) -> Self {
        self.replacing(|edit| !is_kept(edit), [])
    }

    /// Returns the recipe without its repair, and without the edits that may rest on that.
    pub fn short_of_repair(&self) -> Self {
        self.keeping(|edit| edit.stage() < Stage::Repair)
    }

    /// Returns the base cut for one object, or for `None` the one that is for all of them.
    pub fn base_cut(&self, object: Option<usize>) -> BaseCut {
        let found = self.edits.iter().find_map(|edit| match edit {
            Edit::CutBase(cut) if cut.object == object => Some(*cut),
            _ => None,
        });
        found.unwrap_or(BaseCut { object, mm: 0.0 })
    }

    /// Returns the patterns of the parts that it leaves out by name.
    pub fn patterns_left_out(&self) -> &[String] {
        let found = self.edits.iter().find_map(|edit| match edit {
            Edit::Without(patterns) => Some(&patterns[..]),
            _ => None,
        });
        found.unwrap_or_default()
    }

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

    /// Returns the edits that mend a mesh: its weld, its clean-up and its repair.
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
