//! The files that some paths mean.

use super::config::Config;
use super::unbuilt::lowercase_extension;
use super::{Opener, Project, UnbuiltScripts};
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
    /// The scripts that only a `meshloupe.toml` asks for. They are not among the entries.
    pub unbuilt: UnbuiltScripts,
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    /// Follows links to folders, and enters each real folder once for each path.
    pub fn of(paths: &[PathBuf], project: &Project) -> Self {
        let mut filter = Filter {
            project,
            configs: BTreeMap::new(),
        };
        let mut listing = Self::default();
        for path in paths {
            let (before, unbuilt_before) = (listing.entries.len(), listing.unbuilt.files.len());
            if path.is_dir() {
                listing.walk(path, &mut filter);
            } else {
                listing.entries.push((path.clone(), Ok(())));
            }
            if listing.entries.len() == before {
                let names = readable::alternatives(
                    Format::all()
                        .filter(|format| format.is_usual())
                        .map(|format| format.name),
                );
                let message = if listing.unbuilt.files.len() > unbuilt_before {
                    format!(
                        "this folder has only scripts, and {}",
                        listing.unbuilt.reason()
                    )
                } else {
                    format!("there is no {names} file in this folder, or all are left out")
                };
                listing
                    .entries
                    .push((path.clone(), Err(Error::NotAMesh(message))));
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
            let Some(real) = entry
                .file_type()
                .is_dir()
                .then(|| dunce::canonicalize(entry.path()).ok())
                .flatten()
            else {
                return true;
            };
            // A folder that the walk reaches anyway is listed under its own name, not a link's.
            let is_reached = real
                .strip_prefix(&real_root)
                .is_ok_and(|below| !below.iter().any(is_hidden));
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
                Ok(entry) => match filter.choose(entry.path(), &mut self.entries) {
                    Choice::Taken => self.entries.push((entry.into_path(), Ok(()))),
                    Choice::Unbuilt => self.unbuilt.files.push(entry.into_path()),
                    Choice::LeftOut => {}
                },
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

enum Choice {
    Taken,
    /// Opening it would run a program that the user did not ask for.
    Unbuilt,
    LeftOut,
}

struct Filter<'a> {
    project: &'a Project,
    /// `None` for one that is wrong.
    configs: BTreeMap<PathBuf, Option<Config>>,
}

impl Filter<'_> {
    /// A wrong `meshloupe.toml` becomes one entry with its error, in place of all the files that it is for.
    fn choose(&mut self, file: &Path, entries: &mut Vec<(PathBuf, Result<()>)>) -> Choice {
        if !opens_without_command(file) && self.project.command.is_none() {
            return Choice::LeftOut;
        }
        let config = match self.project.config_of(file) {
            Some(path) => {
                match self
                    .configs
                    .entry(path)
                    .or_insert_with_key(|path| read_config(path, entries))
                {
                    Some(config) => Some(&*config),
                    None => return Choice::LeftOut,
                }
            }
            None => None,
        };
        // Opening the file meets the same error before it builds anything, and reports it.
        let Ok(setup) = self.project.setup_under(config, file) else {
            return Choice::Taken;
        };
        if setup.is_excluded {
            Choice::LeftOut
        } else if Format::by_extension(file).is_some_and(Format::is_usual) {
            Choice::Taken
        } else if !setup.also.iter().any(|asked| is_asked_for(file, asked)) {
            Choice::LeftOut
        } else if setup.pipeline.opener.builds(file) && !setup.is_also_from_user {
            Choice::Unbuilt
        } else {
            Choice::Taken
        }
    }
}

fn read_config(path: &Path, entries: &mut Vec<(PathBuf, Result<()>)>) -> Option<Config> {
    match Config::read(path.to_owned()) {
        Ok(config) => Some(config),
        Err(error) => {
            entries.push((path.to_owned(), Err(error)));
            None
        }
    }
}

fn opens_without_command(file: &Path) -> bool {
    let extension = lowercase_extension(file);
    Opener::extensions().any(|known| known == extension)
}

/// `asked` is one item of `also`. One of a format's extensions brings its others.
fn is_asked_for(file: &Path, asked: &str) -> bool {
    asked == lowercase_extension(file)
        || (asked == "all" && opens_without_command(file))
        || Format::by_extension(file).is_some_and(|format| format.extensions.contains(&asked))
}
