//! The files that a script includes, uses and imports.

use super::NAME;
use crate::base::{Error, Progress, Result, limits};
use crate::io::{decode_text, read_file};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Our own search stops after about this many files. OpenSCAD's list, which has no bound, is added once the script
/// builds.
const MAX_INCLUDES: usize = 2000;
const LIBRARY_VARIABLE: &str = "OPENSCADPATH";
/// OpenSCAD 2021.01 takes a broken file of these kinds for an empty one, and gives no warning.
const SILENTLY_SKIPPED_IMPORTS: [&str; 2] = ["stl", "off"];

/// Returns the files that a script includes or uses, directly or not, whether or not they exist. Each name is taken as
/// relative to the file that names it. OpenSCAD's own list lacks what is missing, and is not written at all after a
/// syntax error.
pub fn included_files(script: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![script.to_owned()]);
    while found.len() < MAX_INCLUDES
        && let Some(file) = waiting.pop()
    {
        let Some(text) = source_text(&file) else {
            continue;
        };
        for name in included_names(&text) {
            let path = file.with_file_name("").join(name);
            let path = dunce::canonicalize(&path).unwrap_or(path);
            if found.insert(path.clone()) {
                waiting.push(path);
            }
        }
    }
    found.into_iter().collect()
}

/// Reads a script's text. Returns `None` for what cannot be a script, such as a pipe or a huge file.
pub(super) fn source_text(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || limits::STATEMENT_BYTES.check(metadata.len()).is_err() {
        return None;
    }
    Some(decode_text(&std::fs::read(file).ok()?))
}

fn included_names(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for (start, _) in text.match_indices('<') {
        let before = text[..start].trim_end();
        if (before.ends_with("include") || before.ends_with("use"))
            && let Some((name, _)) = text[start + 1..].split_once('>')
            && !name.contains('\n')
        {
            names.push(name);
        }
    }
    names
}

/// Returns the environment variable that has OpenSCAD look for includes in `folder`, before the user's libraries.
pub fn library_path(folder: &Path) -> Option<(&'static str, OsString)> {
    let mut folders = vec![folder.to_owned()];
    if let Some(libraries) = std::env::var_os(LIBRARY_VARIABLE) {
        folders.extend(std::env::split_paths(&libraries));
    }
    Some((LIBRARY_VARIABLE, std::env::join_paths(folders).ok()?))
}

/// Fails if an import holds no mesh, as a Git LFS pointer does. The part would lack that piece.
pub fn require_readable_imports(inputs: &[PathBuf], progress: &Progress) -> Result<()> {
    for file in inputs {
        let extension = file.extension().unwrap_or_default();
        if SILENTLY_SKIPPED_IMPORTS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
            && file.is_file()
            && let Err(error) = read_file(file, progress)
        {
            progress.check()?;
            return Err(Error::Refused(format!(
                "{NAME} cannot import {}: {error}",
                file.display()
            )));
        }
    }
    Ok(())
}
