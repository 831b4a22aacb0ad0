//! Telling that a file has changed without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

/// A file's identity, length and time of modification. A save nearly always changes one of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp {
    pub identity: Identity,
    pub length: u64,
    modified: Option<SystemTime>,
}

/// Tells a file from another that has taken its name: by device and inode, or else by the time of creation.
#[cfg(unix)]
pub(super) type Identity = (u64, u64);
#[cfg(not(unix))]
pub(super) type Identity = Option<SystemTime>;

pub(super) fn identity(metadata: &std::fs::Metadata) -> Identity {
    #[cfg(unix)]
    return (
        std::os::unix::fs::MetadataExt::dev(metadata),
        std::os::unix::fs::MetadataExt::ino(metadata),
    );
    #[cfg(not(unix))]
    return metadata.created().ok();
}

impl Stamp {
    /// Returns the stamp of the file that a path leads to, or `None` if it is missing or cannot be looked at.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = std::fs::metadata(path).ok()?;
        Some(Self {
            identity: identity(&metadata),
            length: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }

    /// Returns how long ago the file was written, unless that time is in the future.
    pub fn age(&self) -> Option<Duration> {
        self.modified?.elapsed().ok()
    }
}
