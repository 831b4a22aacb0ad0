//! Which of OpenSCAD's messages mean that the part is not the one that the script describes.
//!
//! OpenSCAD skips what it cannot find or evaluate, warns, writes the rest and exits with 0. The phrases here are
//! those of 2021.01 and of the nightly builds.

use super::NAME;
use super::inputs::source_text;
use crate::base::{Error, Result};
use std::path::{Path, PathBuf};

/// One more than a scene holds as notes, so that the scene says when there are more.
const MAX_WARNINGS: usize = 101;

const ERROR_PREFIXES: [&str; 3] = ["ERROR: ", "EXPORT-ERROR: ", "PARSER-ERROR: "];
const WARNING_PREFIXES: [&str; 2] = ["WARNING: ", "FONT-WARNING: "];
const NO_SOLID: &str = "Current top level object is";
const UNKNOWN_VARIABLE: &str = "Ignoring unknown variable ";

/// A warning that holds one of these phrases means that a piece is missing or misplaced.
const PIECE_IS_LOST: &[&str] = &[
    // A file is missing or cannot be read.
    "Can't open",
    "Can't find",
    "Can't read",
    "Can't parse",
    "Could not read",
    "Could not create",
    "couldn't be opened",
    "Failed to parse",
    "Failed to compile",
    "Failed to open",
    "Error importing",
    "Unsupported file format",
    "Illegal value",
    "Illegal ID",
    "Not enough input values",
    "Bad DXF line",
    "Unsupported DXF Entity 'SPLINE'",
    "Unsupported DXF Entity 'POLYLINE'",
    // A module, function or variable does not exist.
    "Ignoring unknown",
    "Can't call function",
    "not enabled",
    "not yet implemented",
    // A child or a loop's body is dropped.
    "child object for",
    "Mixing 2D and 3D",
    "does not support child modules",
    "out of bounds",
    "Negative child",
    "Bad parameter type",
    "too many elements",
    // A shape or a transform gets a value that it cannot use.
    "Unable to convert",
    "Problem converting rotate",
    "Not-a-Number and/or Infinity",
    "Range check failed",
    // Lettering is dropped.
    "Ignoring text",
    "will not be rendered",
    "Can't get font",
    "Can't set font size",
    "Could not load glyph",
    "Could not get glyph",
    // A geometry operation gives up.
    "CGAL error",
    "during CGAL",
    "bad_alloc",
];

/// The exceptions to [`PIECE_IS_LOST`].
const HARMLESS: &[&str] = &[
    // Libraries test whether a special variable is set by reading it.
    "Ignoring unknown variable '$",
    "Ignoring unknown variable \"$",
    // The camera is no part of the model.
    "Unable to convert $vp",
    // Modules pass an optional argument on unset, to mean no move.
    "translate(undef)",
    "rotate(a=undef)",
    "mirror(undef)",
    "scale(undef)",
];

/// What OpenSCAD has printed so far, reduced to its first error, its first lost piece and a limited list of warnings.
pub struct Messages {
    /// The folder that the paths in messages are relative to.
    script_folder: PathBuf,
    error: Option<String>,
    lost_piece: Option<String>,
    /// The message that the script's result is empty, or is not 3D.
    no_solid: Option<String>,
    warnings: Vec<String>,
}

impl Messages {
    pub fn of_script(script: &Path) -> Self {
        Self {
            script_folder: script.with_file_name(""),
            error: None,
            lost_piece: None,
            no_solid: None,
            warnings: Vec::new(),
        }
    }

    pub fn take_line(&mut self, line: &str) {
        if let Some(error) = after_prefix(line, &ERROR_PREFIXES) {
            self.error.get_or_insert_with(|| error.to_owned());
        } else if line.starts_with(NO_SOLID) {
            self.no_solid = Some(line.to_owned());
        } else if let Some(warning) = after_prefix(line, &WARNING_PREFIXES) {
            self.take_warning(warning);
        }
    }

    fn take_warning(&mut self, warning: &str) {
        if self.lost_piece.is_some() || self.warnings.iter().any(|known| known == warning) {
            return;
        }
        if means_lost_piece(warning) && !self.is_only_echoed(warning) {
            self.lost_piece = Some(warning.to_owned());
        } else if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Returns whether the warning is of an unknown variable that its line of the script only prints.
    fn is_only_echoed(&self, warning: &str) -> bool {
        let Some(variable) = UnknownVariable::parse(warning) else {
            return false;
        };
        let Some(source) = source_text(&self.script_folder.join(variable.file)) else {
            return false;
        };
        let Some(line) = source.lines().nth(variable.line_index) else {
            return false;
        };
        let uses: Vec<&str> = line
            .split(';')
            .filter(|statement| statement.contains(variable.name))
            .collect();
        !uses.is_empty() && uses.into_iter().all(is_bare_echo)
    }

    /// Returns the warnings as notes for the scene. It fails on an error, a lost piece or a result that is no solid,
    /// though OpenSCAD may have written the rest.
    pub fn into_notes(self) -> Result<Vec<String>> {
        match self.error.or(self.lost_piece).or(self.no_solid) {
            Some(problem) => Err(Error::Refused(format!("{NAME}: {problem}"))),
            None => Ok(self
                .warnings
                .iter()
                .map(|warning| format!("{NAME}: {warning}"))
                .collect()),
        }
    }
}

fn after_prefix<'a>(line: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))
}

fn means_lost_piece(warning: &str) -> bool {
    let holds_any = |phrases: &[&str]| phrases.iter().any(|phrase| warning.contains(phrase));
    holds_any(PIECE_IS_LOST) && !holds_any(HARMLESS)
}

/// Returns whether a statement is a call of `echo` with no child after it.
fn is_bare_echo(statement: &str) -> bool {
    let Some(arguments) = statement.trim().strip_prefix("echo(") else {
        return false;
    };
    let mut depth = 1;
    for (index, character) in arguments.char_indices() {
        match character {
            '(' => depth += 1,
            ')' if depth == 1 => return index + 1 == arguments.len(),
            ')' => depth -= 1,
            _ => {}
        }
    }
    false
}

/// The parts of the warning `Ignoring unknown variable 'NAME' in file FILE, line NUMBER`. The nightly builds use double
/// quotes.
struct UnknownVariable<'a> {
    name: &'a str,
    file: &'a str,
    line_index: usize,
}

impl<'a> UnknownVariable<'a> {
    fn parse(warning: &'a str) -> Option<Self> {
        let (quoted_name, place) = warning
            .strip_prefix(UNKNOWN_VARIABLE)?
            .split_once(" in file ")?;
        let (file, line_number) = place.rsplit_once(", line ")?;
        let line_index = line_number.parse::<usize>().ok()?.checked_sub(1)?;
        Some(Self {
            name: quoted_name.trim_matches(['\'', '"']),
            file,
            line_index,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notes_of(lines: impl IntoIterator<Item = String>) -> Result<Vec<String>> {
        let mut messages = Messages::of_script(Path::new("no such folder/part.scad"));
        lines.into_iter().for_each(|line| messages.take_line(&line));
        messages.into_notes()
    }

    #[test]
    fn the_nightly_wording_is_understood() {
        for (line, is_error) in [
            (
                "WARNING: Can't find include file 'gone.scad'. in file part.scad, line 1",
                true,
            ),
            (
                "WARNING: Ignoring unknown variable \"hieght\" in file part.scad, line 2",
                true,
            ),
            (
                "WARNING: Experimental builtin module 'roof' is not enabled in file part.scad, line 1",
                true,
            ),
            (
                "WARNING: fill() not yet implemented for 3D in file part.scad, line 1",
                true,
            ),
            ("ERROR: [manifold] Input mesh is not closed!", true),
            (
                "WARNING: Ignoring unknown variable \"$slop\" in file part.scad, line 2",
                false,
            ),
            (
                "WARNING: PolySet -> Manifold conversion failed: NotManifold",
                false,
            ),
        ] {
            assert_eq!(notes_of([line.to_owned()]).is_err(), is_error, "{line}");
        }
    }

    #[test]
    fn a_lost_piece_is_seen_after_more_warnings_than_are_kept() {
        let chatter = || {
            (0..5000)
                .map(|line| format!("WARNING: a was overwritten in file part.scad, line {line}"))
        };
        assert_eq!(notes_of(chatter()).unwrap().len(), MAX_WARNINGS);
        let lost = "WARNING: Ignoring unknown module 'hoel'".to_owned();
        assert!(
            notes_of(chatter().chain([lost]))
                .unwrap_err()
                .to_string()
                .contains("hoel")
        );
    }
}
