//! Putting files on disk so that a failure leaves the old ones whole.

use super::Output;
use crate::{Error, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

impl Output {
    /// The files that saving at `path` writes, the main one last.
    pub fn paths(&self, path: &Path) -> Vec<PathBuf> {
        // Sidecars are read from beside a link's target.
        let target =
            path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or_else(|| path.to_owned());
        self.sidecars
            .iter()
            .map(|sidecar| target.with_file_name(&sidecar.0))
            .chain([path.to_owned()])
            .collect()
    }

    /// Fails if saving at `path` would replace one of `sources`, the files that the model came from.
    pub fn spare(&self, path: &Path, sources: &[PathBuf]) -> Result<()> {
        let sources: Vec<_> = sources.iter().filter_map(|source| source.canonicalize().ok()).collect();
        if let Some(source) =
            self.paths(path).iter().find(|path| path.canonicalize().is_ok_and(|path| sources.contains(&path)))
        {
            return Err(Error::Invalid(format!(
                "{} is a source of this model, and is never replaced. Choose another name",
                source.display()
            )));
        }
        Ok(())
    }

    /// Fails with [`Error::Exists`], and writes nothing, if any file is in the way and `replace` is false.
    /// `sources` are never replaced.
    pub fn save(&self, path: &Path, sources: &[PathBuf], replace: bool) -> Result<()> {
        self.spare(path, sources)?;
        let contents = self.sidecars.iter().map(|sidecar| &sidecar.1[..]).chain([&self.bytes[..]]);
        write_all(self.paths(path).into_iter().zip(contents).collect(), replace)
    }
}

/// The file has either its old content or all of the new, whatever happens meanwhile.
pub fn write_atomically(path: &Path, bytes: &[u8], replace: bool) -> Result<()> {
    write_all(vec![(path.to_owned(), bytes)], replace)
}

/// Every file is complete on disk before the first one takes its name.
fn write_all(files: Vec<(PathBuf, &[u8])>, replace: bool) -> Result<()> {
    let mut finished = Vec::new();
    let paths = files.iter().rev().map(|(path, _)| path.clone());
    let in_the_way: Vec<_> = paths.filter(|path| !replace && path.symlink_metadata().is_ok()).collect();
    if !in_the_way.is_empty() {
        return Err(Error::Exists(in_the_way));
    }
    for (path, bytes) in files {
        // A symbolic link stays one, and its target is replaced.
        let path = path.canonicalize().unwrap_or(path);
        let old = std::fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Error::Invalid(format!("{} is not a regular file", path.display())));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made like any new file, so that it gets the user's usual permissions.
        let mut file = tempfile::Builder::new()
            .prefix(".meshloupe-")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        finished.push((file, path));
    }
    for (file, path) in finished {
        if replace { file.persist(path) } else { file.persist_noclobber(path) }
            .map_err(|failure| failure.error)?;
    }
    Ok(())
}
