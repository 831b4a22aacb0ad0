//! Telling that a file has changed without reading it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stamp {
    /// Where its links lead.
    pub target: PathBuf,
    pub identity: Identity,
    pub length: u64,
    modified: Option<SystemTime>,
}

/// Differs when another file has taken the name.
#[cfg(unix)]
pub(super) type Identity = (u64, u64);
#[cfg(not(unix))]
pub(super) type Identity = Option<SystemTime>;

pub(super) fn identity(metadata: &std::fs::Metadata) -> Identity {
    #[cfg(unix)]
    return (std::os::unix::fs::MetadataExt::dev(metadata), std::os::unix::fs::MetadataExt::ino(metadata));
    #[cfg(not(unix))]
    return metadata.created().ok();
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = std::fs::metadata(path).ok()?;
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Some(Self {
            target,
            identity: identity(&metadata),
            length: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }
}
