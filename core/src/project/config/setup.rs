//! The outcome of applying all the options to one file.

use crate::check::Verdict;
use crate::edit::{Edit, Weld};
use crate::project::Pipeline;
use std::path::PathBuf;

/// What holds for one file, once its project's options and the user's are applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// How the file is opened and checked.
    pub pipeline: Pipeline,
    /// The mildest verdict that makes `check` exit with status 1.
    pub fail_on: Verdict,
    /// The file of findings that are accepted.
    pub baseline: Option<PathBuf>,
    /// Whether a folder's listing leaves the file out.
    pub(crate) is_excluded: bool,
    /// The extensions that count in a folder besides the usual ones.
    pub(crate) also: Vec<String>,
    /// Whether the user gave `also`. Only then may a script that it adds to a listing be built.
    pub(crate) is_also_from_user: bool,
    pub(super) weld: Weld,
    pub(super) boundary_only: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            pipeline: Pipeline::default(),
            fail_on: Verdict::Fail,
            baseline: None,
            is_excluded: false,
            also: Vec::new(),
            is_also_from_user: false,
            weld: Weld::Auto,
            boundary_only: false,
        }
    }
}

impl Setup {
    /// Returns the weld that was asked for, and whether it is only for open edges.
    pub fn weld(&self) -> (Weld, bool) {
        (self.weld, self.boundary_only)
    }

    pub(super) fn add_edit(&mut self, edit: Edit) {
        self.pipeline.recipe = self.pipeline.recipe.with(edit);
    }

    /// Puts the weld into the recipe. Two options make that one edit, so this comes after all options.
    pub(super) fn with_weld_in_recipe(mut self) -> Self {
        let weld = Edit::Weld {
            weld: self.weld,
            boundary_only: self.boundary_only,
        };
        self.pipeline.recipe = self.pipeline.recipe.with_mesh_edits([weld]);
        self
    }
}
