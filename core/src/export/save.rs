//! The one way that a file is written. It never replaces a source, and a failure leaves the old file whole.

use crate::base::{Error, Result, lock};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

/// What a save may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    /// Replaces nothing. A file in the way is an [`Error::Exists`].
    Nothing,
    /// Replaces only a file of the same kind, so that a mistyped name cannot destroy a file that cannot be made again.
    SameKind {
        /// The bytes that every such file begins with.
        opening: &'static [u8],
        /// The kind as a message names it, such as `a PNG image`.
        name: &'static str,
    },
    /// Replaces any file but a source.
    Anything,
}

/// Where to save, and what must survive it.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// The main file.
    pub path: &'a Path,
    /// The [`crate::scene::Scene::sources`] of everything that the output was made from.
    pub sources: &'a [PathBuf],
    /// What may be replaced.
    pub replace: Replace,
}

/// The temporary files of the saves under way.
static UNFINISHED: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());

/// Deletes the temporary files of the saves under way, and holds those saves where they are. It is for a
/// program that is about to end, as after Ctrl+C.
pub fn discard_unfinished_files() {
    let mut unfinished = lock(&UNFINISHED);
    unfinished.clear();
    // The lock is never released, so no save can go on.
    std::mem::forget(unfinished);
}

impl Destination<'_> {
    /// Saves one file. It has either its old content or all of the new, whatever happens meanwhile.
    pub fn save(&self, bytes: &[u8]) -> Result<()> {
        self.save_all(vec![(self.path.to_owned(), bytes)])
    }

    /// Returns the error that saving these files would give for what is in the way, and writes nothing.
    pub fn check(&self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            self.check_is_ordinary(path)?;
        }
        // The main file is last in `paths`, and the error should name it first.
        let in_the_way = paths
            .iter()
            .rev()
            .filter(|path| path.symlink_metadata().is_ok());
        let in_the_way: Vec<PathBuf> = in_the_way.cloned().collect();
        match self.replace {
            Replace::Nothing if !in_the_way.is_empty() => Err(Error::Exists(in_the_way)),
            Replace::SameKind { opening, name } => {
                let mut files = in_the_way.iter().filter(|path| path.exists());
                files.try_for_each(|path| check_opening(path, opening, name))
            }
            Replace::Nothing | Replace::Anything => Ok(()),
        }
    }

    /// Refuses a source, and anything that is there but is no regular file.
    fn check_is_ordinary(&self, path: &Path) -> Result<()> {
        let name = path.display();
        if self
            .sources
            .iter()
            .any(|source| is_same_place(source, path))
        {
            return Err(Error::Refused(format!(
                "{name} is a source of this model, and is never replaced. Choose another name"
            )));
        }
        if std::fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            return Err(Error::Refused(format!("{name} is not a regular file")));
        }
        Ok(())
    }

    /// Saves several files. Every one is complete on disk before the first takes its name.
    pub(super) fn save_all(&self, files: Vec<(PathBuf, &[u8])>) -> Result<()> {
        let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
        self.check(&paths)?;
        let mut written = Vec::new();
        for (path, bytes) in files {
            // A symbolic link stays one, and its target is replaced.
            let path = dunce::canonicalize(&path).unwrap_or(path);
            written.push((Unfinished::beside(&path, bytes)?, path));
        }
        // The lock is held throughout, so that Ctrl+C cannot come between a model and its sidecars.
        let mut unfinished = lock(&UNFINISHED);
        for (Unfinished(name), path) in &written {
            let Some(temporary) = unfinished.remove(name) else {
                return Err(Error::Cancelled);
            };
            take_name(temporary, path, self.replace != Replace::Nothing)?;
        }
        Ok(())
    }
}

/// Refuses a file that has content and does not begin with `opening`.
fn check_opening(path: &Path, opening: &[u8], kind: &str) -> Result<()> {
    let mut start = Vec::new();
    File::open(path)?
        .take(opening.len() as u64)
        .read_to_end(&mut start)?;
    if start.is_empty() || start == opening {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "it exists and is not {kind}, so it was left as it is"
    )))
}

/// Returns whether two paths are one file, or would be once it is made.
fn is_same_place(a: &Path, b: &Path) -> bool {
    // Telling files apart opens them, and opening a pipe could wait for ever.
    if a.is_file() && b.is_file() {
        return same_file::is_same_file(a, b)
            .unwrap_or_else(|_| dunce::canonicalize(a).ok() == dunce::canonicalize(b).ok());
    }
    let is_named_alike = a
        .file_name()
        .zip(b.file_name())
        .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    is_named_alike
        && !b.exists()
        && same_file::is_same_file(folder_of(a), folder_of(b)).unwrap_or(false)
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A key of [`UNFINISHED`]. Dropping it deletes the file, unless that has taken its real name.
struct Unfinished(PathBuf);

impl Unfinished {
    /// Writes `bytes` to a temporary file in the folder of `path`, with the permissions of any file that is at `path`.
    fn beside(path: &Path, bytes: &[u8]) -> Result<Self> {
        let (mut file, unfinished) = {
            let mut all = lock(&UNFINISHED);
            // It is made like any new file, so that it gets the user's usual permissions.
            let made = tempfile::Builder::new()
                .prefix(".meshloupe-")
                .make_in(folder_of(path), |path| File::create_new(path))?;
            let (file, temporary) = made.into_parts();
            let name = temporary.to_path_buf();
            all.insert(name.clone(), temporary);
            (file, Self(name))
        };
        if let Ok(old) = std::fs::metadata(path) {
            where_supported(file.set_permissions(old.permissions()))?;
        }
        file.write_all(bytes)?;
        where_supported(file.sync_all())?;
        Ok(unfinished)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        lock(&UNFINISHED).remove(&self.0);
    }
}

/// Ignores an error that only says that the file system lacks the operation. Memory cards and network drives may have
/// neither permissions nor syncing. A full or failing disk is still an error.
fn where_supported(outcome: std::io::Result<()>) -> std::io::Result<()> {
    /// macOS's ENOTSUP, which has no `ErrorKind`.
    const NOT_SUPPORTED: i32 = 45;
    outcome.or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::PermissionDenied | ErrorKind::InvalidInput => Ok(()),
        _ if cfg!(target_os = "macos") && error.raw_os_error() == Some(NOT_SUPPORTED) => Ok(()),
        _ => Err(error),
    })
}

/// Renames a temporary file to `path`. A file that is in the way is an error, unless `replaces` is set.
fn take_name(mut temporary: TempPath, path: &Path, replaces: bool) -> Result<()> {
    if !replaces {
        let Err(failure) = temporary.persist_noclobber(path) else {
            return Ok(());
        };
        if path.symlink_metadata().is_ok() {
            return Err(Error::Exists(vec![path.to_owned()]));
        }
        // This file system has no exclusive rename and no hard links, so a plain rename has to do.
        temporary = failure.path;
    }
    Ok(temporary.persist(path).map_err(|failure| failure.error)?)
}
