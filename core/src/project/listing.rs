//! The files that some paths mean.

use super::config::Config;
use super::{Opener, Project};
use crate::base::{Error, Result, readable};
use crate::io::Format;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A path that is no folder means itself. A folder means the mesh files below it that the project takes, by name.
#[derive(Default)]
pub struct Listing {
    /// In order, each with the reason if it is a folder that could not be listed or holds no mesh.
    pub entries: Vec<(PathBuf, Result<()>)>,
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    /// Follows links to folders, and enters each real folder once for each path.
    pub fn of(paths: &[PathBuf], project: &Project) -> Self {
        let mut filter = Filter { project, configs: BTreeMap::new() };
        let mut listing = Self::default();
        for path in paths {
            let before = listing.entries.len();
            if path.is_dir() {
                listing.walk(path, &mut filter);
            } else {
                listing.entries.push((path.clone(), Ok(())));
            }
            if listing.entries.len() == before {
                let names = readable::alternatives(
                    Format::all().filter(|format| format.is_usual()).map(|format| format.name),
                );
                let message = format!("there is no {names} file in this folder, or all are left out");
                listing.entries.push((path.clone(), Err(Error::NotAMesh(message))));
            }
        }
        listing
    }

    fn walk(&mut self, root: &Path, filter: &mut Filter) {
        let real_root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let mut entered = FxHashSet::default();
        // Hidden entries are version control, editors' backups and macOS resource files.
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let is_wanted = |entry: &walkdir::DirEntry| {
            if entry.depth() > 0 && is_hidden(entry.file_name()) {
                return false;
            }
            let Some(real) =
                entry.file_type().is_dir().then(|| dunce::canonicalize(entry.path()).ok()).flatten()
            else {
                return true;
            };
            // A folder that the walk reaches anyway is listed under its own name, not a link's.
            let is_reached = real.strip_prefix(&real_root).is_ok_and(|below| !below.iter().any(is_hidden));
            !(entry.depth() > 0 && entry.path_is_symlink() && is_reached) && entered.insert(real)
        };
        for entry in walkdir::WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => self.folders.push(entry.into_path()),
                Ok(entry) if filter.takes(entry.path(), &mut self.entries) => {
                    self.entries.push((entry.into_path(), Ok(())))
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A link in a circle hides nothing, nor does a dead one that is not named as a mesh.
                    let matters = (path.is_dir()
                        || Format::by_extension(&path).is_some_and(Format::is_usual))
                        && (error.depth() == 0 || !path.file_name().is_some_and(is_hidden));
                    if let Some(error) = error.into_io_error().filter(|_| matters) {
                        self.entries.push((path, Err(error.into())));
                    }
                }
            }
        }
    }
}

struct Filter<'a> {
    project: &'a Project,
    /// `None` for one that is wrong.
    configs: BTreeMap<PathBuf, Option<Config>>,
}

impl Filter<'_> {
    /// A wrong `meshloupe.toml` becomes one entry with its error, in place of all the files that it is for.
    fn takes(&mut self, file: &Path, entries: &mut Vec<(PathBuf, Result<()>)>) -> bool {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let opens = Opener::extensions().any(|known| known == extension);
        if !opens && self.project.command.is_none() {
            return false;
        }
        let read = |path: &PathBuf| {
            Config::read(path.clone()).map_err(|error| entries.push((path.clone(), Err(error)))).ok()
        };
        let config = match self
            .project
            .config_of(file)
            .map(|path| &*self.configs.entry(path).or_insert_with_key(read))
        {
            Some(None) => return false,
            config => config.and_then(Option::as_ref),
        };
        let Ok(setup) = self.project.setup_under(config, file) else { return true };
        // One of a format's extensions brings its others.
        let format = Format::by_extension(file);
        let is_asked = |asked: &String| {
            *asked == extension
                || (asked == "all" && opens)
                || format.is_some_and(|format| format.extensions.contains(&asked.as_str()))
        };
        !setup.is_excluded && (format.is_some_and(Format::is_usual) || setup.also.iter().any(is_asked))
    }
}
