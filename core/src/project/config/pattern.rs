//! The file patterns of `exclude` and of an override's `files`.

use glob::{MatchOptions, Pattern};
use std::path::Path;

/// Returns whether `pattern` matches `file`, or what is wrong with the pattern.
///
/// As in `.gitignore`, a pattern with no slash inside matches at any depth, and a pattern that matches
/// a folder matches all below it. Case does not count.
pub(super) fn matches(pattern: &str, file: &Path) -> Result<bool, String> {
    let pattern = Pattern::new(&as_glob(pattern)).map_err(|error| error.msg)?;
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    Ok(file
        .ancestors()
        .filter(|path| !path.as_os_str().is_empty())
        .any(|path| pattern.matches_with(&path.to_string_lossy(), options)))
}

/// Rewrites a pattern as a glob for a whole relative path.
fn as_glob(pattern: &str) -> String {
    let pattern = pattern.trim().replace('\\', "/");
    let pattern = pattern.trim_end_matches('/');
    if pattern.contains('/') {
        pattern
            .trim_start_matches("./")
            .trim_start_matches('/')
            .into()
    } else {
        format!("**/{pattern}")
    }
}
