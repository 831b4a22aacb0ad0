//! Which file of the working folder a compared copy stands for.
//!
//! `git difftool` runs at the top of the repository, and hands over copies in a temporary folder. A copy has
//! neither the project's `meshloupe.toml` above it nor a script's includes beside it.

use crate::base::real_path;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// `git difftool` names the compared file in this variable, by its path in the repository.
const GIT_PATH_VARIABLE: &str = "BASE";
/// Git sets this for a tool that it runs on one file.
const GIT_DIFF_VARIABLE: &str = "GIT_DIFF_PATH_COUNTER";

/// A compared file or folder that lies outside the working folder.
#[derive(Clone)]
pub(super) struct OutsideCopy {
    copy: PathBuf,
    /// What it stands for in the working folder.
    original: PathBuf,
}

impl OutsideCopy {
    /// Returns the copy that `side` is, if it lies outside. `side` is one of the two files or folders of a comparison.
    pub fn of_side(side: &Path) -> Option<Self> {
        let working_folder = dunce::canonicalize(".").ok()?;
        if side.is_dir() {
            let copy = dunce::canonicalize(side).ok()?;
            let is_apart = !copy.starts_with(&working_folder) && !working_folder.starts_with(&copy);
            return is_apart.then_some(Self {
                copy,
                original: working_folder,
            });
        }
        let copy = real_path(side);
        if !side.is_file() || copy.starts_with(&working_folder) {
            return None;
        }
        let original = original_of_file(copy.file_name()?, &working_folder);
        Some(Self { copy, original })
    }

    /// Returns the path in the working folder, if `file` is this copy or lies in it.
    pub fn original_of(&self, file: &Path) -> Option<PathBuf> {
        let file = real_path(file);
        if file == self.copy {
            return Some(self.original.clone());
        }
        Some(self.original.join(file.strip_prefix(&self.copy).ok()?))
    }
}

/// Finds the file that a copy stands for: the one that git names, or else the only one of that name.
/// Failing both, or outside git, the copy stands for a file at the top of the working folder.
fn original_of_file(copy_name: &OsStr, working_folder: &Path) -> PathBuf {
    if std::env::var_os(GIT_DIFF_VARIABLE).is_some() {
        if let Some(named) = std::env::var_os(GIT_PATH_VARIABLE).map(PathBuf::from)
            && named
                .file_name()
                .is_some_and(|name| is_copy_of(copy_name, name))
        {
            return working_folder.join(named);
        }
        if let [only] = &namesakes(copy_name, working_folder)[..] {
            return only.clone();
        }
        log::debug!("no single file is the original of git's copy {copy_name:?}");
    }
    working_folder.join(copy_name)
}

/// Returns whether git would give the name `copy_name` to a copy of `name`.
/// Git before 2.37 puts six random characters and an underscore before the name.
fn is_copy_of(copy_name: &OsStr, name: &OsStr) -> bool {
    const RANDOM_CHARACTERS: usize = 6;
    match copy_name
        .as_encoded_bytes()
        .strip_suffix(name.as_encoded_bytes())
    {
        Some([]) => true,
        Some([random @ .., b'_']) => random.len() == RANDOM_CHARACTERS,
        _ => false,
    }
}

/// Returns every path below `folder` that the copy could be named after.
fn namesakes(copy_name: &OsStr, folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    entries
        .flatten()
        .filter(|entry| is_copy_of(copy_name, entry.file_name()))
        .map(walkdir::DirEntry::into_path)
        .collect()
}
