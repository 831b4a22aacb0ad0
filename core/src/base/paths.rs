//! Finding where a file really is.

use std::path::{Path, PathBuf};

/// Returns the file's absolute path with the links in its folder resolved, so that the path's
/// ancestors are the folders above it. The file itself may be a link, or not exist.
pub(crate) fn real_path(file: &Path) -> PathBuf {
    let absolute = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    with_folder_resolved(&absolute).unwrap_or(absolute)
}

fn with_folder_resolved(file: &Path) -> Option<PathBuf> {
    let folder = dunce::canonicalize(file.parent()?).ok()?;
    Some(folder.join(file.file_name()?))
}
