//! The user's edits as a list of revisions, with undo and redo.

use super::EditEntry;
use meshloupe_core::edit::Recipe;

/// Each revision is a whole recipe, so that it can be made again on the file's next save.
#[derive(Clone, PartialEq)]
struct Revision {
    recipe: Recipe,
    /// The edits that are still listed, but not made.
    switched_off: Vec<EditEntry>,
}

pub struct Revisions {
    list: Vec<Revision>,
    /// The index of the current revision. Those after it can be redone.
    cursor: usize,
    is_dragging: bool,
    /// Whether the current revision was made by the drag that is still going on.
    is_of_this_drag: bool,
}

impl Revisions {
    pub fn new(recipe: Recipe) -> Self {
        Self {
            list: vec![Revision {
                recipe,
                switched_off: Vec::new(),
            }],
            cursor: 0,
            is_dragging: false,
            is_of_this_drag: false,
        }
    }

    pub fn current(&self) -> &Recipe {
        &self.list[self.cursor].recipe
    }

    /// Returns the listed edits in the order that they are made in, and whether each is switched on.
    pub fn listed(&self) -> Vec<(EditEntry, bool)> {
        let Revision {
            recipe,
            switched_off,
        } = &self.list[self.cursor];
        let all = switched_off
            .iter()
            .fold(recipe.clone(), |all, entry| entry.added_to(&all));
        let with_switch = |entry: EditEntry| {
            let is_on = !switched_off.contains(&entry);
            (entry, is_on)
        };
        EditEntry::all_in(&all)
            .into_iter()
            .map(with_switch)
            .collect()
    }

    /// Says whether the user is dragging. All the changes of one drag are one revision.
    pub fn set_dragging(&mut self, is_dragging: bool) {
        self.is_dragging = is_dragging;
        self.is_of_this_drag &= is_dragging;
    }

    /// Adds a revision and drops those that could have been redone. Does nothing if the recipe is the current one.
    pub fn push(&mut self, recipe: Recipe) {
        let in_use = EditEntry::all_in(&recipe);
        let mut switched_off = self.list[self.cursor].switched_off.clone();
        switched_off.retain(|off| !in_use.iter().any(|on| on.clashes_with(off)));
        self.push_revision(Revision {
            recipe,
            switched_off,
        });
    }

    fn push_revision(&mut self, revision: Revision) {
        if revision == self.list[self.cursor] {
            return;
        }
        if std::mem::take(&mut self.is_of_this_drag) {
            self.undo();
        }
        self.list.truncate(self.cursor + 1);
        if revision != self.list[self.cursor] {
            self.list.push(revision);
            self.cursor += 1;
            self.is_of_this_drag = self.is_dragging;
        }
    }

    /// Adds a revision that the user asked for while looking at `shown`. That may lag behind the current revision,
    /// which is still being made, so only what the user changed is taken from `wanted`.
    pub fn push_change(&mut self, shown: &Recipe, wanted: &Recipe) {
        if shown == self.current() || wanted == shown {
            return self.push(wanted.clone());
        }
        let [before, after] = [shown, wanted].map(EditEntry::all_in);
        let mut recipe = self.current().clone();
        for gone in before.iter().filter(|entry| !after.contains(entry)) {
            recipe = gone.removed_from(&recipe);
        }
        for new in after.iter().filter(|entry| !before.contains(entry)) {
            recipe = new.added_to(&recipe);
        }
        self.push(recipe);
    }

    /// Switches a listed edit on or off.
    pub fn switch(&mut self, entry: EditEntry, is_on: bool) {
        if is_on {
            return self.push(entry.added_to(self.current()));
        }
        let mut revision = self.without(&entry);
        revision.switched_off.push(entry);
        self.push_revision(revision);
    }

    /// Takes an edit off the list.
    pub fn remove(&mut self, entry: &EditEntry) {
        self.push_revision(self.without(entry));
    }

    fn without(&self, entry: &EditEntry) -> Revision {
        let mut switched_off = self.list[self.cursor].switched_off.clone();
        switched_off.retain(|off| off != entry);
        Revision {
            recipe: entry.removed_from(self.current()),
            switched_off,
        }
    }

    pub fn can_undo(&self) -> bool {
        self.cursor > 0
    }

    pub fn can_redo(&self) -> bool {
        self.cursor + 1 < self.list.len()
    }

    pub fn undo(&mut self) {
        self.is_of_this_drag = false;
        if self.can_undo() {
            self.cursor -= 1;
        }
    }

    pub fn redo(&mut self) {
        if self.can_redo() {
            self.cursor += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DQuat;
    use meshloupe_core::base::Unit;
    use meshloupe_core::edit::{Edit, Repair, Scale};

    #[test]
    fn a_change_keeps_the_edit_that_is_still_being_made() {
        let shown = Recipe::default();
        let mut revisions = Revisions::new(shown.clone());
        revisions.push_change(&shown, &shown.with_repair(Some(Repair::default())));
        let mut in_inches = shown.clone();
        in_inches.options.unit = Some(Unit::Inch);
        revisions.push_change(&shown, &in_inches);
        assert_eq!(
            *revisions.current(),
            in_inches.with_repair(Some(Repair::default()))
        );
    }

    #[test]
    fn a_second_click_on_one_pose_turns_no_further() {
        let shown = Recipe::default();
        let turned = shown.turned(DQuat::from_rotation_x(1.0));
        let mut revisions = Revisions::new(shown.clone());
        revisions.push_change(&shown, &turned);
        revisions.push_change(&shown, &turned);
        assert_eq!(*revisions.current(), turned);
        revisions.undo();
        assert_eq!(*revisions.current(), shown);
    }

    fn scale(factor: f64) -> Edit {
        Edit::Scale(Scale::By(factor))
    }

    #[test]
    fn one_drag_is_one_revision() {
        let mut revisions = Revisions::new(Recipe::default());
        for drag in [[2.0, 3.0], [4.0, 5.0]] {
            revisions.set_dragging(true);
            for factor in drag {
                revisions.push(Recipe::default().with(scale(factor)));
            }
            revisions.set_dragging(false);
        }
        revisions.undo();
        assert_eq!(revisions.current().edits, [scale(3.0)]);
        revisions.undo();
        assert!(revisions.current().edits.is_empty() && !revisions.can_undo());
    }

    #[test]
    fn an_edit_that_is_switched_off_stays_listed_until_another_replaces_it() {
        let mut revisions = Revisions::new(Recipe::default().with(scale(2.0)));
        revisions.switch(EditEntry::Edit(scale(2.0)), false);
        assert!(revisions.current().edits.is_empty());
        assert_eq!(revisions.listed(), [(EditEntry::Edit(scale(2.0)), false)]);
        revisions.push(Recipe::default().with(scale(3.0)));
        assert_eq!(revisions.listed(), [(EditEntry::Edit(scale(3.0)), true)]);
    }
}
