//! What a row of the table of formats holds.

use super::{FORMATS, FlatMesh, Head, Input};
use crate::base::Result;
use crate::scene::Scene;
use std::path::Path;

/// A format that is read.
pub struct Format {
    /// `3MF`.
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// How sure it is that a file is its own.
    pub(super) claim: fn(&Head) -> Option<Confidence>,
    pub(super) read: fn(Input) -> Result<Scene>,
    /// The ways in which it is written. An extension picks the first that has it.
    pub(super) targets: &'static [Target],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It could be, unless the file is known to be something that is no mesh.
    Possible,
    /// Its content reads as this format.
    Likely,
    /// It has this format's signature.
    Certain,
}

impl Format {
    pub(super) fn all_extensions() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().flat_map(|format| format.extensions).copied()
    }

    /// Every format that is read.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        FORMATS.iter()
    }

    /// Whether parts are exchanged for printing in it, which are the formats that are also written.
    /// Only these count in a folder, unless more are asked for.
    pub fn is_usual(&self) -> bool {
        !self.targets.is_empty()
    }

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
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A way to write a model. Each has a constant, such as [`Target::STL`].
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// `text STL`.
    pub name: &'static str,
    /// Without the dot.
    pub extension: &'static str,
    pub(crate) writer: Writer,
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A writer, by what it is given. All of it is in mm with Z up.
#[derive(Clone, Copy, Debug)]
pub enum Writer {
    /// The printed parts as one placed mesh.
    Flat(fn(&FlatMesh, &mut OutputFiles) -> std::io::Result<()>),
    /// The printed parts as instances, none sheared. Triangles that look alike are consecutive.
    Instances(fn(&Scene) -> Result<Vec<u8>>),
    /// The printed parts as objects. An object's parts have one transform, and no triangle is collapsed.
    Objects(fn(&Scene) -> Result<Vec<u8>>),
}

impl Target {
    /// Whether all that is written becomes one mesh.
    pub fn is_flat(self) -> bool {
        matches!(self.writer, Writer::Flat(_))
    }

    /// Every target, format by format.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        FORMATS.iter().flat_map(|format| format.targets).copied()
    }

    /// The targets that a file of this name could be, the usual one first.
    pub fn for_path(path: &Path) -> impl Iterator<Item = Self> {
        Self::all().filter(|target| has_extension(path, target.extension))
    }
}

/// A file in memory, and those that belong beside it.
#[derive(Default)]
pub struct OutputFiles {
    pub bytes: Vec<u8>,
    /// With their file names.
    pub sidecars: Vec<(String, Vec<u8>)>,
    stem: String,
}

impl OutputFiles {
    /// Empty, with sidecars to be named after `path`.
    pub fn named_after(path: &Path) -> Self {
        // Many readers split a material library's name at spaces, and take a leading dash for an option.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(
            |c: char| c.is_whitespace() || c.is_control() || "#\\\"".contains(c),
            "_",
        );
        Self {
            stem: stem
                .strip_prefix('-')
                .map_or(stem.clone(), |rest| format!("_{rest}")),
            ..Self::default()
        }
    }

    /// Returns the sidecar's file name.
    pub(crate) fn add_sidecar(&mut self, ending: &str, bytes: Vec<u8>) -> String {
        let name = format!("{}{ending}", self.stem);
        self.sidecars.push((name.clone(), bytes));
        name
    }

    pub(crate) fn add_texture(&mut self, scene: &Scene, index: usize) -> String {
        let ending = format!("_{}.{}", index + 1, scene.textures[index].extension());
        match self
            .sidecars
            .iter()
            .find(|sidecar| sidecar.0.strip_prefix(&self.stem) == Some(&ending))
        {
            Some(known) => known.0.clone(),
            None => self.add_sidecar(&ending, scene.textures[index].bytes.to_vec()),
        }
    }
}
