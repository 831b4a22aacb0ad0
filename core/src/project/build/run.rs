//! One run of a build command, and what it left.

use super::command::missing_program;
use super::folder::BuildFolder;
use super::guard::Guard;
use super::log::LogTail;
use super::process::{self, Ending};
use super::{BuildCommand, BuildTimeout};
use crate::base::{Error, Progress, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A run that has ended, with all that it started. Its files go when this is dropped.
pub struct Build {
    /// The guard is kept so that the folder is deleted even if we are killed while the mesh is being read.
    _guard: Guard,
    folder: BuildFolder,
    program: String,
    ending: Ending,
    log: LogTail,
}

impl Build {
    /// Runs `command` on `input`, with the further environment `variables`. `on_line` sees all that it prints.
    pub fn run(
        command: &BuildCommand,
        input: &Path,
        variables: &[(&str, OsString)],
        timeout: BuildTimeout,
        progress: &Progress,
        mut on_line: impl FnMut(&str) + Send,
    ) -> Result<Self> {
        let program = command.program_name();
        let folder = BuildFolder::for_program(&command.program)?;
        let mut guard = Guard::new(folder.path()).map_err(|error| {
            Error::Refused(format!("the build could not be supervised: {error}"))
        })?;
        let mut invocation = command.with_paths(input, &folder.output_path(), &folder.deps_path());
        invocation.envs(variables.iter().cloned());

        let mut log = LogTail::default();
        let outcome = process::run(invocation, &mut guard, timeout, progress, |line| {
            on_line(&line);
            log.push(line);
        });
        let ending = match outcome {
            Ok(ending) => ending,
            Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => {
                return Err(missing_program(&program));
            }
            Err(error @ Error::Io(_)) => {
                return Err(Error::Refused(format!(
                    "the program {program} did not start: {error}"
                )));
            }
            Err(error) => return Err(error),
        };
        folder.require_room()?;
        Ok(Self {
            _guard: guard,
            folder,
            program,
            ending,
            log,
        })
    }

    /// Returns the further files that the program says it read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.folder.listed_inputs()
    }

    /// Returns the path of the mesh that the program wrote, or an error that says why there is none.
    pub fn output(&self) -> Result<PathBuf> {
        let what_happened = match self.ending {
            Ending::TimedOut(timeout) => {
                return Err(Error::Refused(format!(
                    "{} was stopped at the time limit of {timeout}. Raise it with --build-timeout SECONDS",
                    self.program
                )));
            }
            Ending::Exited(status) if !status.success() => format!("failed ({status})"),
            Ending::Exited(_) => match self.folder.written_mesh() {
                Some(mesh) if mesh.metadata()?.len() > 0 => return Ok(mesh),
                Some(_) => "wrote an empty file".into(),
                None => "wrote no mesh".into(),
            },
        };
        let cause = self
            .log
            .cause()
            .map(|cause| format!(": {cause}"))
            .unwrap_or_default();
        Err(Error::Refused(format!(
            "{} {what_happened}{cause}",
            self.program
        )))
    }
}
