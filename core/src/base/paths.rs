//! Paths as they really lie.

use std::path::{Path, PathBuf};

/// With its folder's links resolved, so that its ancestors are the folders above it.
pub fn real_path(file: &Path) -> PathBuf {
    let whole = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let resolved = || {
        Some(
            dunce::canonicalize(whole.parent()?)
                .ok()?
                .join(whole.file_name()?),
        )
    };
    resolved().unwrap_or(whole)
}
