//! The scripts that a folder's `meshloupe.toml` asks for and the user did not.

use crate::base::readable;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The notice names at most this many scripts.
const MAX_NAMED: usize = 3;

/// The scripts that were listed and not run.
///
/// A script can read any file, and whoever wrote a folder also wrote its `meshloupe.toml`. So that file alone
/// cannot make a script run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnbuiltScripts {
    /// The scripts, in the order of the listing.
    pub files: Vec<PathBuf>,
}

impl UnbuiltScripts {
    /// Says why they were not built, and which option builds them all.
    pub fn reason(&self) -> String {
        let extensions: BTreeSet<String> = self
            .files
            .iter()
            .map(|file| lowercase_extension(file))
            .collect();
        format!(
            "only the command line can make a folder's scripts run. If you trust them, add --also {}",
            Vec::from_iter(extensions).join(",")
        )
    }

    /// Names the scripts and gives the reason. Returns `None` if there are no such scripts.
    pub fn notice(&self) -> Option<String> {
        if self.files.is_empty() {
            return None;
        }
        let mut names: Vec<String> = self
            .files
            .iter()
            .take(MAX_NAMED)
            .map(|file| file.display().to_string())
            .collect();
        if self.files.len() > MAX_NAMED {
            names.push("…".into());
        }
        let count = readable::counted(self.files.len(), "script");
        Some(format!(
            "{count} not built or checked ({}): {}",
            names.join(", "),
            self.reason()
        ))
    }
}

pub(super) fn lowercase_extension(file: &Path) -> String {
    file.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
