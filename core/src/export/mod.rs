//! Writing a model in another format, and measuring what that loses.

mod arrange;
mod flat;
mod loss;
mod save;

pub(crate) use flat::{Flat, SplitVertices};
pub use loss::{Loss, LossKind};
pub use save::write_atomically;

use crate::format::{self, Sidecars, gltf, obj, ply, stl, threemf};
use crate::{Model, Options, Progress, Result, Scene, Weld};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Stl,
    TextStl,
    Obj,
    ThreeMf,
    Ply,
    Glb,
}

impl Target {
    pub const ALL: [Self; 6] = [Self::Stl, Self::TextStl, Self::Obj, Self::ThreeMf, Self::Ply, Self::Glb];

    pub fn name(self) -> &'static str {
        ["STL", "text STL", "OBJ", "3MF", "PLY", "GLB"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        ["stl", "stl", "obj", "3mf", "ply", "glb"][self as usize]
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|target| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(target.extension()))
        })
    }
}

/// A file in memory, and those that belong beside it.
#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// With their file names.
    pub sidecars: Vec<(String, Vec<u8>)>,
    stem: String,
}

impl Output {
    /// Returns the sidecar's file name.
    pub(crate) fn add_sidecar(&mut self, ending: &str, bytes: Vec<u8>) -> String {
        let name = format!("{}{ending}", self.stem);
        self.sidecars.push((name.clone(), bytes));
        name
    }

    pub(crate) fn add_texture(&mut self, scene: &Scene, index: usize) -> String {
        let ending = format!("_{}.{}", index + 1, scene.textures[index].extension());
        match self.sidecars.iter().find(|sidecar| sidecar.0.strip_prefix(&self.stem) == Some(&ending)) {
            Some(known) => known.0.clone(),
            None => self.add_sidecar(&ending, scene.textures[index].bytes.to_vec()),
        }
    }

    /// Reads it as [`crate::read_file`] would once it is saved.
    pub fn read_back(&self) -> Result<Scene> {
        format::read(
            &mut std::io::Cursor::new(&self.bytes),
            &Sidecars::InMemory(&self.sidecars),
            &Progress::default(),
        )
    }
}

pub struct Export {
    pub output: Output,
    pub losses: Vec<Loss>,
}

impl Export {
    /// Writes the printed parts to memory, in mm, then reads them back and compares.
    /// Sidecars are named after `path`; nothing is saved until [`Output::save`].
    pub fn new(model: &Model, target: Target, path: &Path, progress: &Progress) -> Result<Self> {
        progress.begin("Writing")?;
        // Many readers split a material library's name at spaces, and take a leading dash for an option.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\\"".contains(c), "_");
        let mut output = Output {
            stem: stem.strip_prefix('-').map_or(stem.clone(), |rest| format!("_{rest}")),
            ..Output::default()
        };
        let arranged = matches!(target, Target::ThreeMf | Target::Glb).then(|| {
            Model::new(
                arrange::arrange(model, target).into(),
                Options { weld: Weld::None, ..Options::default() },
            )
        });
        let flat = Flat::of(arranged.as_ref().unwrap_or(model))?;
        if flat.body.mesh.triangles.iter().all(|corners| crate::mesh::is_collapsed(*corners)) {
            return Err(crate::error::invalid!("no triangle is left to write: all are collapsed"));
        }
        match target {
            Target::Stl => stl::write_binary(&flat, &mut output.bytes)?,
            Target::TextStl => stl::write_text(&flat, &mut output.bytes)?,
            Target::Obj => obj::write(&flat, &mut output)?,
            Target::Ply => ply::write(&flat, &mut output)?,
            Target::ThreeMf => output.bytes = threemf::write(flat.scene)?,
            Target::Glb => output.bytes = gltf::write(flat.scene)?,
        }
        progress.begin("Reading it back")?;
        let read_back = Model::new(output.read_back()?.into(), Options::default());
        progress.begin("Comparing")?;
        Ok(Self { losses: loss::measure(model, &flat, &read_back)?, output })
    }
}
