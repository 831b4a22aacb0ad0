//! The user's edits as a list of revisions, with undo and redo.

use meshloupe_core::edit::Recipe;

/// Each revision is a whole recipe, so that it can be made again on the file's next save.
pub struct Revisions {
    list: Vec<Recipe>,
    /// The index of the current revision. Those after it can be redone.
    cursor: usize,
}

impl Revisions {
    pub fn new(first: Recipe) -> Self {
        Self {
            list: vec![first],
            cursor: 0,
        }
    }

    pub fn current(&self) -> &Recipe {
        &self.list[self.cursor]
    }

    /// Adds a revision and drops those that could have been redone. Does nothing if the recipe is the current one.
    pub fn push(&mut self, recipe: Recipe) {
        if recipe != *self.current() {
            self.cursor += 1;
            self.list.truncate(self.cursor);
            self.list.push(recipe);
        }
    }

    /// Adds a revision that the user asked for while looking at `shown`. That may lag behind the current revision,
    /// which is still being made, so only what the user changed is taken from `wanted`.
    pub fn push_change(&mut self, shown: &Recipe, wanted: &Recipe) {
        if shown == self.current() || wanted == shown {
            return self.push(wanted.clone());
        }
        let mut recipe = self.current().clone();
        if wanted.options.unit != shown.options.unit {
            recipe.options.unit = wanted.options.unit;
        }
        if wanted.options.up != shown.options.up {
            recipe.options.up = wanted.options.up;
        }
        if !wanted.turns().eq(shown.turns()) {
            recipe = recipe.with_turns(wanted.turns());
        }
        if !wanted.mesh_edits().eq(shown.mesh_edits()) {
            recipe = recipe.with_mesh_edits(wanted.mesh_edits());
        }
        self.push(recipe);
    }

    pub fn can_undo(&self) -> bool {
        self.cursor > 0
    }

    pub fn can_redo(&self) -> bool {
        self.cursor + 1 < self.list.len()
    }

    pub fn undo(&mut self) {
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
    use meshloupe_core::edit::Repair;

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
}
