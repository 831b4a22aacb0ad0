//! How a path becomes a scene: by reading it, or by a program that builds it.

use super::build::{Build, BuildCommand, BuildTimeout, openscad};
use crate::base::{Progress, Result, readable};
use crate::io::{Format, Sidecars, read_file_with, require_regular_file};
use crate::scene::{Integrity, Scene};
use std::path::{Path, PathBuf};

/// How files are opened. The default reads a mesh or a STEP file, and builds an OpenSCAD script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opener {
    /// A program that builds the mesh from the file. It takes the place of reading, and of OpenSCAD.
    pub command: Option<BuildCommand>,
    /// How far triangles may be from a STEP file's surfaces.
    pub tolerance_mm: Option<f64>,
    /// How long a build may take.
    pub build_timeout: BuildTimeout,
    /// Where an OpenSCAD script that was copied out of its project finds the includes that it lacks.
    pub include_folder: Option<PathBuf>,
}

/// What opening a file depends on. An attempt fills this in whether or not it works.
#[derive(Default)]
pub(super) struct Dependencies {
    /// The further files that are needed: sidecars, such as materials and textures, or the inputs of a build.
    pub inputs: Vec<PathBuf>,
    /// Whether a sidecar is there and the system would not let it be read.
    pub is_any_refused: bool,
    /// Whether a program makes the mesh.
    pub is_built: bool,
}

impl Opener {
    /// Returns the extensions of all files that open with no command, in lower case.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        Format::all()
            .flat_map(|format| format.extensions)
            .copied()
            .chain([openscad::EXTENSION])
    }

    /// Returns the names of those formats, as in `STL, OBJ, … or OpenSCAD`.
    pub fn format_names() -> String {
        readable::alternatives(
            Format::all()
                .map(|format| format.name)
                .chain([openscad::NAME]),
        )
    }

    /// Reads the file, or builds it.
    pub fn open(&self, path: &Path, progress: &Progress) -> Result<Scene> {
        self.open_noting(path, &mut Dependencies::default(), progress)
    }

    /// Returns whether opening the file runs a program.
    pub fn builds(&self, path: &Path) -> bool {
        self.command.is_some() || openscad::is_script(path)
    }

    /// Returns the opener for `other`, when the command was given for `given`. If `other` has a different extension and
    /// is a usual mesh file, it needs no building, so the command is dropped.
    pub fn for_other_file(&self, given: &Path, other: &Path) -> Self {
        let is_mesh = other.extension() != given.extension()
            && Format::by_extension(other).is_some_and(Format::is_usual);
        Self {
            command: self.command.clone().filter(|_| !is_mesh),
            ..self.clone()
        }
    }

    /// Does what [`Self::open`] does, and notes what the file depends on.
    pub(super) fn open_noting(
        &self,
        path: &Path,
        dependencies: &mut Dependencies,
        progress: &Progress,
    ) -> Result<Scene> {
        dependencies.is_built = self.builds(path);
        if dependencies.is_built {
            log::debug!("building {}", path.display());
            return self.build(path, &mut dependencies.inputs, progress);
        }
        let sidecars = Sidecars::beside(path);
        let scene = read_file_with(path, &sidecars, self.tolerance_mm, progress);
        dependencies.inputs = sidecars.wanted();
        dependencies.is_any_refused = sidecars.was_any_refused();
        scene
    }

    /// Runs the build and reads its mesh. `inputs` gets the further files that it needs, even if it fails.
    fn build(&self, path: &Path, inputs: &mut Vec<PathBuf>, progress: &Progress) -> Result<Scene> {
        require_regular_file(path)?;
        // An absolute path cannot start with `-`, so no program mistakes it for an option.
        let path = std::path::absolute(path)?;
        let is_another_file = |input: &PathBuf| !is_same_regular_file(input, &path);
        let is_script = openscad::is_script(&path);
        if is_script {
            *inputs = openscad::included_files(&path);
            inputs.retain(is_another_file);
        }

        let (build, messages) = self.run_program(&path, progress)?;
        inputs.extend(build.inputs().into_iter().filter(is_another_file));
        inputs.sort();
        inputs.dedup();
        let warnings = messages.into_notes()?;
        if is_script {
            openscad::require_readable_imports(inputs, progress)?;
        }

        let output = build.output()?;
        let sidecars = Sidecars::beside(&output);
        let mut scene = read_file_with(&output, &sidecars, self.tolerance_mm, progress)?;
        // The mesh's writer has ended, so the mesh is whole.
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

    /// Runs the user's command, or else OpenSCAD. Also returns what was printed about an OpenSCAD script.
    fn run_program(&self, path: &Path, progress: &Progress) -> Result<(Build, openscad::Messages)> {
        progress.begin("Building")?;
        let command = match &self.command {
            Some(command) => command.clone(),
            None => openscad::command()?,
        };
        let library_path = self
            .include_folder
            .as_deref()
            .and_then(openscad::library_path);
        let variables = library_path.as_slice();
        let is_script = openscad::is_script(path);
        let mut messages = openscad::Messages::of_script(path);
        let build = Build::run(
            &command,
            path,
            variables,
            self.build_timeout,
            progress,
            |line| {
                if is_script {
                    messages.take_line(line);
                }
            },
        )?;
        Ok((build, messages))
    }
}

/// Returns whether both paths lead to one regular file. Telling files apart opens them, so a pipe is
/// ruled out first: opening that could wait for ever.
fn is_same_regular_file(file: &Path, other: &Path) -> bool {
    file.is_file() && same_file::is_same_file(file, other).unwrap_or(false)
}
