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
