//! How a path becomes a scene: by reading it, or by a program that builds it.

use super::build::{Build, BuildCommand, BuildTimeout, openscad};
use crate::base::{Progress, Result, readable};
use crate::io::{Format, Sidecars, read_file_with, require_regular_file};
use crate::scene::{Integrity, Scene};
use std::path::{Path, PathBuf};

/// How files are opened. The default reads a mesh or a STEP file, and builds an OpenSCAD script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opener {
    /// Builds the mesh from the file, in place of that.
    pub command: Option<BuildCommand>,
    /// How far triangles may be from a STEP file's surfaces.
    pub tolerance_mm: Option<f64>,
    /// How long a build may take.
    pub build_timeout: BuildTimeout,
    /// Where an OpenSCAD script that was copied out of its project finds the includes that it lacks.
    pub include_folder: Option<PathBuf>,
}

/// What an attempt to open a file has learned, whether or not it worked.
#[derive(Default)]
pub(super) struct Needs {
    /// The further files that it depends on.
    pub inputs: Vec<PathBuf>,
    /// Whether one of them is there, and the system would not give it.
    pub was_refused: bool,
    pub is_built: bool,
}

impl Opener {
    /// Of every file that opens with no command, in lower case.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        Format::all()
            .flat_map(|format| format.extensions)
            .copied()
            .chain([openscad::EXTENSION])
    }

    /// `STL, OBJ, … or OpenSCAD`.
    pub fn format_names() -> String {
        readable::alternatives(
            Format::all()
                .map(|format| format.name)
                .chain([openscad::NAME]),
        )
    }

    /// Reads or builds it.
    pub fn open(&self, path: &Path, progress: &Progress) -> Result<Scene> {
        self.attempt(path, &mut Needs::default(), progress)
    }

    /// Whether opening it runs a program.
    pub fn builds(&self, path: &Path) -> bool {
        self.command.is_some() || openscad::is_script(path)
    }

    /// For `other`, when the command was given with `own`. A mesh of another kind needs no building.
    pub fn for_other_file(&self, own: &Path, other: &Path) -> Self {
        let is_mesh = other.extension() != own.extension()
            && Format::by_extension(other).is_some_and(Format::is_usual);
        Self {
            command: self.command.clone().filter(|_| !is_mesh),
            ..self.clone()
        }
    }

    pub(super) fn attempt(
        &self,
        path: &Path,
        needs: &mut Needs,
        progress: &Progress,
    ) -> Result<Scene> {
        needs.is_built = self.builds(path);
        if needs.is_built {
            return self.build(path, &mut needs.inputs, progress);
        }
        let sidecars = Sidecars::beside(path);
        let scene = read_file_with(path, &sidecars, self.tolerance_mm, progress);
        (needs.inputs, needs.was_refused) = (sidecars.wanted(), sidecars.was_any_refused());
        scene
    }

    fn build(&self, path: &Path, inputs: &mut Vec<PathBuf>, progress: &Progress) -> Result<Scene> {
        require_regular_file(path)?;
        // Absolute, so that no program takes it for an option.
        let path = std::path::absolute(path)?;
        let is_script = openscad::is_script(&path);
        if is_script {
            *inputs = openscad::included_files(&path);
            inputs.retain(|input| !is_same_regular_file(input, &path));
        }
        progress.begin("Building")?;
        let command = match &self.command {
            Some(command) => command.clone(),
            None => openscad::command()?,
        };
        let variables = Vec::from_iter(
            self.include_folder
                .as_deref()
                .and_then(openscad::library_path),
        );
        let mut messages = openscad::Messages::of_script(&path);
        let build = Build::run(
            &command,
            &path,
            &variables,
            self.build_timeout,
            progress,
            |line| {
                if is_script {
                    messages.take_line(line);
                }
            },
        )?;
        inputs.extend(
            build
                .inputs()
                .into_iter()
                .filter(|input| !is_same_regular_file(input, &path)),
        );
        inputs.sort();
        inputs.dedup();
        let warnings = messages.into_notes()?;
        if is_script {
            openscad::require_readable_imports(inputs, progress)?;
        }
        let output = build.output()?;
        let mut scene = read_file_with(
            &output,
            &Sidecars::beside(&output),
            self.tolerance_mm,
            progress,
        )?;
        // Its writer has ended, so it is whole.
        scene.integrity = Integrity::Whole;
        for warning in warnings {
            scene.ignored(warning);
        }
        if self.command.is_none() {
            scene.format = openscad::NAME;
        }
        scene.sources = [path].into_iter().chain(inputs.iter().cloned()).collect();
        Ok(scene)
    }
}

/// Telling files apart opens them, and opening a pipe could wait for ever.
fn is_same_regular_file(file: &Path, other: &Path) -> bool {
    file.is_file() && same_file::is_same_file(file, other).unwrap_or(false)
}
