//! A reader and a writer for each format. Content decides which reader runs, never the name.

mod blocks;
mod finish;
pub(crate) mod gltf;
pub(crate) mod obj;
pub(crate) mod ply;
mod sidecar;
mod sniff;
pub(crate) mod stl;
mod text;
pub(crate) mod threemf;

pub(crate) use sidecar::Sidecars;

use crate::{Error, Progress, Result, Scene};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Stl,
    Obj,
    ThreeMf,
    Ply,
    Gltf,
}

impl Format {
    pub const EXTENSIONS: [&str; 6] = ["stl", "obj", "3mf", "ply", "gltf", "glb"];

    pub fn name(self) -> &'static str {
        ["STL", "OBJ", "3MF", "PLY", "glTF"][self as usize]
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let index = Self::EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))?;
        Some([Self::Stl, Self::Obj, Self::ThreeMf, Self::Ply, Self::Gltf, Self::Gltf][index])
    }

    /// Whether its writers split vertices that belong together, so that reading must weld them.
    pub fn splits_vertices(self) -> bool {
        matches!(self, Self::Stl | Self::Ply | Self::Gltf)
    }
}

/// Reads a mesh file and the sidecar files that it names.
pub fn read_file(path: &Path, progress: &Progress) -> Result<Scene> {
    read_file_with(path, &Sidecars::beside(path), progress)
}

pub(crate) fn read_file_with(path: &Path, sidecars: &Sidecars, progress: &Progress) -> Result<Scene> {
    // Opening a pipe or a device could wait for ever.
    match std::fs::metadata(path)? {
        metadata if metadata.is_dir() => {
            return Err(Error::NotAMesh("this is a folder, not a mesh file".into()));
        }
        metadata if !metadata.is_file() => {
            return Err(Error::NotAMesh("this is not a regular file; save it to disk first".into()));
        }
        _ => {}
    }
    let mut scene = read(&mut std::fs::File::open(path)?, sidecars, progress)?;
    if let Some(named) = Format::from_extension(path).filter(|&named| named != scene.format) {
        scene.recovered(format!(
            "The name says {}, but the content is {}, and was read as that.",
            named.name(),
            scene.format.name()
        ));
    }
    Ok(scene)
}

/// Reads a mesh file that is in memory. It has no sidecars.
pub fn read_bytes(bytes: &[u8]) -> Result<Scene> {
    read(&mut Cursor::new(bytes), &Sidecars::InMemory(&[]), &Progress::default())
}

pub(crate) trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// What a reader gets. Files are read and never mapped: a modeller may truncate one meanwhile.
pub(crate) struct Input<'a> {
    source: &'a mut dyn Source,
    length: u64,
    sidecars: &'a Sidecars<'a>,
    progress: &'a Progress,
}

impl Input<'_> {
    fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.length as usize).map_err(std::io::Error::from)?;
        self.source.take(self.length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

pub(crate) fn read(source: &mut dyn Source, sidecars: &Sidecars, progress: &Progress) -> Result<Scene> {
    progress.begin("Reading")?;
    let length = source.seek(SeekFrom::End(0))?;
    source.rewind()?;
    let mut head = Vec::new();
    source.take(sniff::HEAD_BYTES).read_to_end(&mut head)?;
    source.rewind()?;
    let input = Input { source, length, sidecars, progress };
    let scene = match sniff::identify(&head, length)? {
        sniff::Content::BinaryStl => stl::read_binary(input),
        sniff::Content::TextStl => stl::read_text(input),
        sniff::Content::Obj => obj::read(input),
        sniff::Content::Zip => threemf::read(input),
        sniff::Content::Ply => ply::read(input),
        sniff::Content::Gltf => gltf::read(input),
    };
    finish::finish(scene?)
}
