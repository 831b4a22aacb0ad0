//! The files that some paths mean.

use super::Opener;
use crate::base::{Error, Result, readable};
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
    /// Files with the extensions in `also` count besides the usual formats; `all` is every kind that opens.
    pub fn of(paths: &[PathBuf], also: &[String]) -> Self {
        let extensions = extensions(also);
        let mut listing = Self::default();
        for path in paths {
            let before = listing.entries.len();
            if path.is_dir() {
                listing.walk(path, &extensions);
            } else {
                listing.entries.push((path.clone(), Ok(())));
            }
            if listing.entries.len() == before {
                let message = format!(
                    "there is no {} file in this folder",
                    readable::alternatives(
                        Format::all()
                            .filter(|format| format.is_usual())
                            .map(|format| format.name)
                            .chain(also.iter().map(String::as_str))
                    )
                );
                listing.entries.push((path.clone(), Err(Error::NotAMesh(message))));
            }
        }
        listing
    }

    fn walk(&mut self, root: &Path, extensions: &[&str]) {
        let is_listed = |path: &Path| {
            path.extension()
                .is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
        };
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
                Ok(entry) if is_listed(entry.path()) => self.entries.push((entry.into_path(), Ok(()))),
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A link in a circle hides nothing, nor does a dead one that is not named as a mesh.
                    let matters = (path.is_dir() || is_listed(&path))
                        && (error.depth() == 0 || !path.file_name().is_some_and(is_hidden));
                    if let Some(error) = error.into_io_error().filter(|_| matters) {
                        self.entries.push((path, Err(error.into())));
                    }
                }
            }
        }
    }
}

/// One of a format's extensions brings its others.
fn extensions(also: &[String]) -> Vec<&str> {
    let asked = || also.iter().map(|extension| extension.trim().trim_start_matches('.'));
    let is_asked = |name: &&str| asked().any(|asked| asked.eq_ignore_ascii_case(name));
    let formats = Format::all().filter(|format| format.is_usual() || format.extensions.iter().any(is_asked));
    let everything = Opener::extensions().filter(|_| is_asked(&"all")).map(|extension| &extension[..]);
    formats.flat_map(|format| format.extensions).copied().chain(asked()).chain(everything).collect()
}
