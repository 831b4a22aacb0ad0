//! The files that some paths mean.

use crate::base::{Error, Result};
use crate::io::Format;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// A path that is no folder means itself. A folder means every mesh file below it, by name.
#[derive(Default)]
pub struct Listing {
    /// In order, each with the reason if it is a folder that could not be listed or holds no mesh.
    pub entries: Vec<(PathBuf, Result<()>)>,
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    /// Follows links to folders, and enters each real folder once for each path.
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut listing = Self::default();
        for path in paths {
            let before = listing.entries.len();
            if path.is_dir() {
                listing.walk(path);
            } else {
                listing.entries.push((path.clone(), Ok(())));
            }
            if listing.entries.len() == before {
                let message = format!("there is no {} file in this folder", Format::all_names());
                listing.entries.push((path.clone(), Err(Error::NotAMesh(message))));
            }
        }
        listing
    }

    fn walk(&mut self, root: &Path) {
        let real_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let mut entered = FxHashSet::default();
        // Hidden entries are version control, editors' backups and macOS resource files.
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let is_wanted = |entry: &walkdir::DirEntry| {
            if entry.depth() > 0 && is_hidden(entry.file_name()) {
                return false;
            }
            let Some(real) = entry.file_type().is_dir().then(|| entry.path().canonicalize().ok()).flatten()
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
                Ok(entry) if Format::by_extension(entry.path()).is_some() => {
                    self.entries.push((entry.into_path(), Ok(())))
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A link in a circle hides nothing, nor does a dead one that is not named as a mesh.
                    let matters = (path.is_dir() || Format::by_extension(&path).is_some())
                        && (error.depth() == 0 || !path.file_name().is_some_and(is_hidden));
                    if let Some(error) = error.into_io_error().filter(|_| matters) {
                        self.entries.push((path, Err(error.into())));
                    }
                }
            }
        }
    }
}
