//! The files that some paths mean.

use super::UnbuiltScripts;
use super::unbuilt::lowercase_extension;
use crate::base::{Error, Result, readable};
use crate::io::Format;
use crate::project::config::ConfigFile;
use crate::project::{Opener, Project, Setup};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The files that some paths mean.
///
/// A folder means the mesh files below it that the project takes, sorted by name. Any other path means itself.
#[derive(Default)]
pub struct Listing {
    /// The files in order. An entry with an error is a folder that could not be listed or holds no mesh,
    /// or a `meshloupe.toml` that is wrong.
    pub entries: Vec<(PathBuf, Result<()>)>,
    /// The scripts that only a `meshloupe.toml` asks for. They are not among the entries.
    pub unbuilt: UnbuiltScripts,
    /// The folders that were entered.
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    /// Lists the paths. It follows links to folders, and enters each real folder once for each path.
    pub fn of(paths: &[PathBuf], project: &Project) -> Self {
        let mut lister = Lister {
            project,
            configs: BTreeMap::new(),
            listing: Self::default(),
        };
        for path in paths {
            if path.is_dir() {
                lister.add_folder(path);
            } else {
                lister.listing.entries.push((path.clone(), Ok(())));
            }
        }
        let listing = lister.listing;
        log::debug!(
            "listed {} entries and {} unbuilt scripts in {} folders",
            listing.entries.len(),
            listing.unbuilt.files.len(),
            listing.folders.len()
        );
        listing
    }

    /// Takes each path for a file, without looking at the disk.
    pub(super) fn of_files(paths: &[PathBuf]) -> Self {
        Self {
            entries: paths.iter().map(|path| (path.clone(), Ok(()))).collect(),
            ..Self::default()
        }
    }
}

/// What becomes of a file in a folder.
enum Choice {
    Taken,
    /// Opening it would run a program that the user did not ask for.
    Unbuilt,
    LeftOut,
}

/// A listing that is being made.
struct Lister<'a> {
    project: &'a Project,
    /// Each `meshloupe.toml` met so far, or `None` for one that is wrong.
    configs: BTreeMap<PathBuf, Option<ConfigFile>>,
    listing: Listing,
}

impl Lister<'_> {
    /// Adds the files below `root`. If there are none, it adds an entry that says why.
    fn add_folder(&mut self, root: &Path) {
        let entries_before = self.listing.entries.len();
        let unbuilt_before = self.listing.unbuilt.files.len();
        self.walk(root);
        if self.listing.entries.len() > entries_before {
            return;
        }
        let unbuilt = &self.listing.unbuilt;
        let message = if unbuilt.files.len() > unbuilt_before {
            format!("this folder has only scripts, and {}", unbuilt.reason())
        } else {
            let usual = Format::all().filter(|format| format.is_usual());
            let names = readable::alternatives(usual.map(|format| format.name));
            format!("there is no {names} file in this folder, or all are left out")
        };
        self.listing
            .entries
            .push((root.to_owned(), Err(Error::NotAMesh(message))));
    }

    fn walk(&mut self, root: &Path) {
        let real_root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let mut entered = FxHashSet::default();
        let entries = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| should_visit(entry, &real_root, &mut entered));
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    self.listing.folders.push(entry.into_path())
                }
                Ok(entry) => self.add_file(entry.into_path()),
                Err(error) => self.add_error(error, root),
            }
        }
    }

    fn add_file(&mut self, file: PathBuf) {
        match self.choose(&file) {
            Choice::Taken => self.listing.entries.push((file, Ok(()))),
            Choice::Unbuilt => self.listing.unbuilt.files.push(file),
            Choice::LeftOut => {}
        }
    }

    /// Adds an entry for an error of the walk, if the error may hide a mesh.
    fn add_error(&mut self, error: walkdir::Error, root: &Path) {
        let path = error.path().unwrap_or(root).to_owned();
        // A dead link that is not named as a mesh hides nothing.
        let may_hide_mesh = path.is_dir() || has_usual_format(&path);
        let is_skipped_anyway = error.depth() > 0 && path.file_name().is_some_and(is_hidden);
        if !may_hide_mesh || is_skipped_anyway {
            return;
        }
        // A link in a circle hides nothing either, and it is the one error that is not the system's.
        if let Some(error) = error.into_io_error() {
            self.listing.entries.push((path, Err(error.into())));
        }
    }

    fn choose(&mut self, file: &Path) -> Choice {
        if !opens_without_command(file) && self.project.command.is_none() {
            return Choice::LeftOut;
        }
        let mut config = None;
        if let Some(path) = self.project.config_of(file) {
            let known = self.configs.entry(path);
            config = known
                .or_insert_with_key(|path| read_config(path, &mut self.listing))
                .as_ref();
            if config.is_none() {
                return Choice::LeftOut;
            }
        }
        match self.project.setup_under(config, file) {
            Ok(setup) => choose_by_setup(file, &setup),
            // Opening the file meets the same error before it builds anything, and reports it.
            Err(_) => Choice::Taken,
        }
    }
}

/// Returns whether the walk visits an entry. A folder is then added to `entered`, by its real path.
fn should_visit(entry: &DirEntry, real_root: &Path, entered: &mut FxHashSet<PathBuf>) -> bool {
    let is_below_root = entry.depth() > 0;
    if is_below_root && is_hidden(entry.file_name()) {
        return false;
    }
    if !entry.file_type().is_dir() {
        return true;
    }
    let Ok(real_folder) = dunce::canonicalize(entry.path()) else {
        return true;
    };
    // A folder that the walk reaches anyway is listed under its real name, not a link's.
    let is_reached_anyway = real_folder
        .strip_prefix(real_root)
        .is_ok_and(|below| !below.iter().any(is_hidden));
    if is_below_root && entry.path_is_symlink() && is_reached_anyway {
        return false;
    }
    entered.insert(real_folder)
}

/// Hidden entries are skipped, since they are version control, editors' backups and macOS resource files.
fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn choose_by_setup(file: &Path, setup: &Setup) -> Choice {
    if setup.is_excluded {
        Choice::LeftOut
    } else if has_usual_format(file) {
        Choice::Taken
    } else if !setup.also.iter().any(|asked| is_asked_for(file, asked)) {
        Choice::LeftOut
    } else if setup.pipeline.opener.builds(file) && !setup.is_also_from_user {
        Choice::Unbuilt
    } else {
        Choice::Taken
    }
}

/// Reads a `meshloupe.toml`. A wrong one becomes one entry with its error, in place of all the files that it is for.
fn read_config(path: &Path, listing: &mut Listing) -> Option<ConfigFile> {
    match ConfigFile::read(path.to_owned()) {
        Ok(config) => Some(config),
        Err(error) => {
            listing.entries.push((path.to_owned(), Err(error)));
            None
        }
    }
}

fn has_usual_format(file: &Path) -> bool {
    Format::by_extension(file).is_some_and(Format::is_usual)
}

fn opens_without_command(file: &Path) -> bool {
    let extension = lowercase_extension(file);
    Opener::extensions().any(|known| known == extension)
}

/// Returns whether `asked`, one item of `also`, takes `file`. Asking for one extension of a format takes its other
/// extensions too.
fn is_asked_for(file: &Path, asked: &str) -> bool {
    asked == lowercase_extension(file)
        || (asked == "all" && opens_without_command(file))
        || Format::by_extension(file).is_some_and(|format| format.extensions.contains(&asked))
}
