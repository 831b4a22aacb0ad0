//! The command line of a program that builds a mesh from a file. It never runs through a shell.

use crate::base::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const PLACEHOLDERS: [&str; 3] = ["{in}", "{out}", "{deps}"];

/// Programs that people build with, and how to get each.
const KNOWN_PROGRAMS: [(&str, &str); 4] = [
    (
        "openscad",
        "Install it from openscad.org, or with `apt install openscad`",
    ),
    (
        "blender",
        "Install it from blender.org, or with `apt install blender`",
    ),
    (
        "freecad",
        "Install it from freecad.org, or with `apt install freecad-python3`",
    ),
    (
        "python",
        "Install it from python.org, or with `apt install python3`",
    ),
];

/// A command line such as `PROGRAM {in} {out}`. It is split into words as a shell would split it, but nothing is
/// expanded. It may also name `{deps}`, a file in which the program lists the further files that it read, as a Makefile
/// rule.
#[derive(Clone, Debug, PartialEq)]
pub struct BuildCommand {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
}

impl std::str::FromStr for BuildCommand {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        // On Windows a backslash separates folders.
        let line = if cfg!(windows) {
            line.replace('\\', "/")
        } else {
            line.to_owned()
        };
        let words = shlex::split(&line).ok_or("a quote is not closed")?;
        let Some((program, arguments)) = words
            .split_first()
            .filter(|(_, rest)| rest.iter().any(|word| word.contains("{out}")))
        else {
            return Err(
                "expected a program and its arguments, with {out} where it must write the mesh"
                    .into(),
            );
        };
        // A word with spaces or shell punctuation may be code for a shell or an interpreter. With `{in}` in it, a
        // file's name would run as code.
        let is_code = |word: &&String| {
            word.contains(|c: char| c.is_whitespace() || "()'\";|&<>`$".contains(c))
        };
        if let Some(code) = arguments
            .iter()
            .filter(is_code)
            .find(|word| word.contains("{in}"))
        {
            return Err(format!(
                "{{in}} must be an argument of its own, and not a part of {code:?}"
            ));
        }
        Ok(Self {
            program: program.into(),
            arguments: arguments.to_vec(),
        })
    }
}

impl BuildCommand {
    /// Returns the program's name, without its folder.
    pub(super) fn program_name(&self) -> String {
        self.program
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Returns the command with its placeholders filled in. It runs in the user's own working folder, so that the line
    /// means what it does when it is typed.
    pub(super) fn with_paths(&self, input: &Path, output: &Path, deps: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(
            self.arguments
                .iter()
                .map(|word| filled_in(word, [input, output, deps])),
        );
        command
    }
}

/// Replaces the placeholders in a word by `values`, which are in the order of [`PLACEHOLDERS`]. It makes one pass, so
/// that a path which holds a placeholder stays as it is.
fn filled_in(word: &str, values: [&Path; 3]) -> OsString {
    let found = PLACEHOLDERS
        .iter()
        .zip(values)
        .filter_map(|(name, value)| Some((word.find(name)?, name.len(), value)));
    let Some((start, length, value)) = found.min() else {
        return word.into();
    };
    let mut filled = OsString::from(&word[..start]);
    filled.extend([
        value.as_os_str(),
        &filled_in(&word[start + length..], values),
    ]);
    filled
}

/// Returns the error for a program that was not found, with advice on installing it.
pub(super) fn missing_program(program: &str) -> Error {
    let known = KNOWN_PROGRAMS
        .iter()
        .find(|(name, _)| program.to_lowercase().starts_with(name));
    let advice = known.map_or("Install it, or give its whole path", |(_, advice)| advice);
    Error::Refused(format!("the program {program} was not found. {advice}"))
}
