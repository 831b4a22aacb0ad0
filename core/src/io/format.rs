//! Defines what a row of the table of formats holds, and what writers produce.

use super::{FORMATS, FlatMesh, Head, Input};
use crate::base::Result;
use crate::scene::Scene;
use std::path::Path;

/// A format that is read.
pub struct Format {
    /// The name that the user sees, such as `3MF`.
    pub name: &'static str,
    /// Its file extensions, in lower case and without the dot.
    pub extensions: &'static [&'static str],
    /// This function says how sure it is that a file has this format, or returns `None` if it has
    /// not.
    pub(super) claim: fn(&Head) -> Option<Confidence>,
    pub(super) read: fn(Input) -> Result<Scene>,
    /// The ways in which it is written. A file extension picks the first that has it.
    pub(super) targets: &'static [Target],
}

/// How sure a format is that a file belongs to it, from the weakest claim to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The file could have this format, unless it is recognized as something that is not a mesh.
    Possible,
    /// The file's content reads as this format.
    Likely,
    /// The file has this format's signature.
    Certain,
}

impl Format {
    pub(super) fn all_extensions() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().flat_map(|format| format.extensions).copied()
    }

    /// Returns every format that is read.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        FORMATS.iter()
    }

    /// Returns whether parts are commonly exchanged for printing in this format, which holds for the formats that are
    /// also written. Only their files count in a folder, unless more are asked for.
    pub fn is_usual(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Returns the format that a file's name suggests.
    pub(crate) fn by_extension(path: &Path) -> Option<&'static Self> {
        FORMATS.iter().find(|format| {
            format
                .extensions
                .iter()
                .any(|known| has_extension(path, known))
        })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A way to write a model. Each has a constant, such as [`Target::STL`].
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The name that the user sees, such as `text STL`.
    pub name: &'static str,
    /// The file extension, without the dot.
    pub extension: &'static str,
    pub(crate) writer: Writer,
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A function that writes a format. The variants differ in what it is given, which is always in mm
/// with Z up.
#[derive(Clone, Copy, Debug)]
pub enum Writer {
    /// It gets the printed parts as one placed mesh.
    Flat(fn(&FlatMesh, &mut OutputFiles) -> std::io::Result<()>),
    /// It gets the printed parts as instances, none of them sheared. Triangles that look alike are
    /// consecutive.
    Instances(fn(&Scene) -> Result<Vec<u8>>),
    /// It gets the printed parts as objects. An object's parts have one transform, and no triangle
    /// is collapsed.
    Objects(fn(&Scene) -> Result<Vec<u8>>),
}

impl Target {
    /// Returns whether all that is written becomes one mesh.
    pub fn is_flat(self) -> bool {
        matches!(self.writer, Writer::Flat(_))
    }

    /// Returns every target, format by format.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        FORMATS.iter().flat_map(|format| format.targets).copied()
    }

    /// Returns the targets that a file of this name could be, with the usual one first.
    pub fn for_path(path: &Path) -> impl Iterator<Item = Self> {
        Self::all().filter(|target| has_extension(path, target.extension))
    }
}

/// A file in memory, and those that belong beside it.
#[derive(Default)]
pub struct OutputFiles {
    pub bytes: Vec<u8>,
    /// The file name and the contents of each sidecar.
    pub sidecars: Vec<(String, Vec<u8>)>,
    /// Every sidecar's name starts with this text.
    stem: String,
}

impl OutputFiles {
    /// Returns an empty file whose sidecars will be named after `path`.
    pub fn named_after(path: &Path) -> Self {
        // Many readers split a material library's name at spaces, and take a leading dash for an
        // option.
        let is_unsafe = |c: char| c.is_whitespace() || c.is_control() || "#\\\"".contains(c);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut stem = stem.replace(is_unsafe, "_");
        if stem.starts_with('-') {
            stem.replace_range(..1, "_");
        }
        Self {
            stem,
            ..Self::default()
        }
    }

    /// Adds a sidecar whose name has this ending, and returns its whole file name.
    pub(crate) fn add_sidecar(&mut self, ending: &str, bytes: Vec<u8>) -> String {
        let name = format!("{}{ending}", self.stem);
        self.sidecars.push((name.clone(), bytes));
        name
    }

    /// Adds one of the scene's textures as a sidecar unless it is there already, and returns its
    /// file name.
    pub(crate) fn add_texture(&mut self, scene: &Scene, index: usize) -> String {
        let texture = &scene.textures[index];
        let name = format!("{}_{}.{}", self.stem, index + 1, texture.extension());
        if !self.sidecars.iter().any(|(known, _)| *known == name) {
            self.sidecars.push((name.clone(), texture.bytes.to_vec()));
        }
        name
    }
}
