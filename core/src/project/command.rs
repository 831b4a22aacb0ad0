//! A program that builds a mesh from a file. It never runs through a shell.

use super::process;
use crate::base::{Error, Progress, Result};
use crate::io::{Format, decode_text};
use std::ffi::OsString;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use tempfile::TempDir;

const PLACEHOLDERS: [&str; 3] = ["{in}", "{out}", "{deps}"];
const OUTPUT_NAME: &str = "part.stl";
const DEPS_NAME: &str = "inputs.d";
/// Of what a program prints, only the end is read.
const LOG_BYTES: u64 = 1 << 20;

/// Programs that people build with, and how to get each.
const KNOWN_PROGRAMS: [(&str, &str); 4] = [
    ("openscad", "Install it from openscad.org, or with `apt install openscad`"),
    ("blender", "Install it from blender.org, or with `apt install blender`"),
    ("freecad", "Install it from freecad.org, or with `apt install freecad-python3`"),
    ("python", "Install it from python.org, or with `apt install python3`"),
];

/// `PROGRAM {in} {out}`, split into words as a shell would, and nothing more. It may also name `{deps}`, where
/// the program lists the further files that it read, as a Makefile rule.
#[derive(Clone, Debug, PartialEq)]
pub struct BuildCommand {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
}

impl std::str::FromStr for BuildCommand {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        // On Windows a backslash separates folders.
        let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
        let words = shlex::split(&line).ok_or("a quote is not closed")?;
        let Some((program, arguments)) =
            words.split_first().filter(|(_, rest)| rest.iter().any(|word| word.contains("{out}")))
        else {
            return Err(
                "expected a program and its arguments, with {out} where it must write the mesh".into()
            );
        };
        // Such a word is code for a shell or an interpreter, which would obey a file's name.
        let is_code =
            |word: &&String| word.contains(|c: char| c.is_whitespace() || "()'\";|&<>`$".contains(c));
        if let Some(code) = arguments.iter().filter(is_code).find(|word| word.contains("{in}")) {
            return Err(format!("{{in}} must be an argument of its own, and not a part of {code:?}"));
        }
        Ok(Self { program: program.into(), arguments: arguments.to_vec() })
    }
}

/// A run that has ended. Its files go when this is dropped.
pub(super) struct Build {
    folder: TempDir,
    program: String,
    status: ExitStatus,
    pub log: String,
}

/// In one pass, so that a name which holds a placeholder stays as it is.
fn filled_in(word: &str, values: [&Path; 3]) -> OsString {
    let found = PLACEHOLDERS
        .iter()
        .zip(values)
        .filter_map(|(name, value)| Some((word.find(name)?, name.len(), value)));
    let Some((start, length, value)) = found.min() else { return word.into() };
    let mut filled = OsString::from(&word[..start]);
    filled.extend([value.as_os_str(), &filled_in(&word[start + length..], values)]);
    filled
}

pub(super) fn missing_program(program: &str) -> Error {
    let known = KNOWN_PROGRAMS.iter().find(|(name, _)| program.to_lowercase().starts_with(name));
    let advice = known.map_or("Install it, or give its whole path", |(_, advice)| advice);
    Error::Refused(format!("the program {program} was not found. {advice}"))
}

impl BuildCommand {
    /// In the user's own working folder, so that the line means what it does when it is typed.
    pub(super) fn run(&self, input: &Path, progress: &Progress) -> Result<Build> {
        let program = self.program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = tempfile::Builder::new().prefix("meshloupe-build-").tempdir()?;
        let [output, deps] = [OUTPUT_NAME, DEPS_NAME].map(|name| folder.path().join(name));
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().map(|word| filled_in(word, [input, &output, &deps])));
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let status = process::run(&mut command, folder.path(), progress).map_err(|error| match error {
            Error::Io(error) if error.kind() == std::io::ErrorKind::NotFound => missing_program(&program),
            Error::Io(_) => Error::Refused(format!("the program {program} did not start: {error}")),
            other => other,
        })?;
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(LOG_BYTES)))?;
        log.take(LOG_BYTES).read_to_end(&mut tail)?;
        Ok(Build { folder, program, status, log: decode_text(&tail) })
    }
}

impl Build {
    /// The files in its Makefile rule, if it wrote one.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let rule = std::fs::read(self.folder.path().join(DEPS_NAME))
            .map(|bytes| decode_text(&bytes))
            .unwrap_or_default();
        let rule = rule.replace("\\ ", "\0");
        let names = rule
            .split_whitespace()
            .skip_while(|word| !word.ends_with(':'))
            .skip(1)
            .filter(|&word| word != "\\");
        names.filter_map(|name| std::path::absolute(name.replace('\0', " ")).ok()).collect()
    }

    /// `{out}`, or a file whose name goes on from it, as `{out}.3mf` does.
    pub fn output(&self) -> Result<PathBuf> {
        let entries = self.folder.path().read_dir()?.flatten().map(|entry| entry.path());
        let written = entries.filter(|path| Format::by_extension(path).is_some()).min();
        written.filter(|_| self.status.success()).ok_or_else(|| {
            let ending = if self.status.success() {
                "wrote no mesh".into()
            } else {
                format!("failed ({})", self.status)
            };
            let reason = cause(&self.log).map(|cause| format!(": {cause}")).unwrap_or_default();
            Error::Refused(format!("{} {ending}{reason}", self.program))
        })
    }
}

/// The line of a log that says what went wrong, with its place if that is in a Python traceback.
fn cause(log: &str) -> Option<String> {
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_frame = |line: &&str| line.trim_start().starts_with("File \"");
    let message = match lines.iter().rposition(is_frame) {
        Some(last_frame) => lines[last_frame..].iter().find(|line| !line.starts_with(' ')),
        None => lines
            .iter()
            .find(|line| ["error", "exception"].iter().any(|word| line.to_lowercase().contains(word))),
    };
    let message: String = message.or(lines.last())?.trim().chars().take(400).collect();
    // The innermost frame of the user's own code.
    let own_frame = lines
        .iter()
        .copied()
        .filter(is_frame)
        .rfind(|line| !["/lib/python", "-packages", "\"<"].iter().any(|library| line.contains(library)));
    let place = own_frame.and_then(|frame| {
        let (file, rest) = frame.trim_start().strip_prefix("File \"")?.split_once("\", ")?;
        Some(format!(" in file {}, {}", Path::new(file).file_name()?.display(), rest.split(',').next()?))
    });
    Some(message + &place.unwrap_or_default())
}
