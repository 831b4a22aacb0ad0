//! What is particular to OpenSCAD: finding it, the files that a script includes, and its messages.

use super::BuildCommand;
use super::command::missing_program;
use crate::base::{Error, Result, limits};
use crate::io::decode_text;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) const NAME: &str = "OpenSCAD";
pub(super) const EXTENSION: &str = "scad";

/// Its installers for macOS and Windows do not put it on the `PATH`.
const PROGRAMS: [&str; 4] = [
    "openscad",
    "openscad-nightly",
    "/Applications/OpenSCAD.app/Contents/MacOS/OpenSCAD",
    r"C:\Program Files\OpenSCAD\openscad.com",
];
const MOST_INCLUDES: usize = 2000;

pub(super) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

pub(super) fn command() -> Result<BuildCommand> {
    // A relative entry of the `PATH` could lead into the folder that was opened.
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect::<Vec<_>>();
    let mut candidates =
        PROGRAMS.iter().flat_map(|program| folders.iter().map(move |folder| folder.join(program)));
    let found = candidates.find_map(|candidate| which::which(candidate).ok());
    let arguments = ["-d", "{deps}", "-o", "{out}", "{in}"].map(String::from).to_vec();
    Ok(BuildCommand { program: found.ok_or_else(|| missing_program(PROGRAMS[0]))?, arguments })
}

/// What a script includes or uses from beside itself, at any depth, there or not. OpenSCAD's own list
/// lacks what is missing, and is not written at all after a syntax error.
pub(super) fn included_files(script: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![script.to_owned()]);
    while let Some(file) = waiting.pop().filter(|_| found.len() < MOST_INCLUDES) {
        let is_small =
            file.metadata().is_ok_and(|about| about.is_file() && about.len() <= limits::STATEMENT_BYTES.most);
        let Some(bytes) = is_small.then(|| std::fs::read(&file).ok()).flatten() else { continue };
        for name in included_names(&decode_text(&bytes)) {
            let path = file.with_file_name("").join(name);
            let path = dunce::canonicalize(&path).unwrap_or(path);
            if found.insert(path.clone()) {
                waiting.push(path);
            }
        }
    }
    found.into_iter().filter(|file| !same_file::is_same_file(file, script).unwrap_or(false)).collect()
}

fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('<').filter_map(|(at, _)| {
        let before = text[..at].trim_end();
        let rest = (before.ends_with("include") || before.ends_with("use")).then(|| &text[at + 1..])?;
        rest.split_once('>').map(|(name, _)| name).filter(|name| !name.contains('\n'))
    })
}

/// Fails on an error or a missing file, after which OpenSCAD may still write a part with pieces left out.
pub(super) fn warnings(log: &str) -> Result<Vec<String>> {
    let warnings = || log.lines().filter_map(|line| line.strip_prefix("WARNING: "));
    let error = log.lines().find_map(|line| line.strip_prefix("ERROR: "));
    let unfit = log.lines().find(|line| line.starts_with("Current top level object is"));
    match error.or_else(|| warnings().find(|warning| warning.starts_with("Can't open"))).or(unfit) {
        Some(error) => Err(Error::Refused(format!("{NAME}: {}", error.trim()))),
        None => Ok(warnings().map(|warning| format!("{NAME}: {}", warning.trim())).collect()),
    }
}
