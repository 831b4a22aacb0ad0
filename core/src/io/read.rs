//! Reads a file or its bytes into a scene: it identifies the format, runs that reader, and finishes
//! the scene.

use super::finish::finish;
use super::{Format, Head, OutputFiles, Sidecars, sniff};
use crate::base::{Error, Progress, Result, limits};
use crate::scene::Scene;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

/// Reads a mesh file and the sidecar files that it names.
pub fn read_file(path: &Path, progress: &Progress) -> Result<Scene> {
    read_file_with(path, &Sidecars::beside(path), None, progress)
}

/// Does what [`read_file`] does, with the caller's `sidecars` and a tolerance for curved surfaces.
pub fn read_file_with(
    path: &Path,
    sidecars: &Sidecars,
    tolerance_mm: Option<f64>,
    progress: &Progress,
) -> Result<Scene> {
    require_regular_file(path)?;
    let mut file = std::fs::File::open(path)?;
    let mut scene = read(&mut file, sidecars, tolerance_mm, progress)?;
    if let Some(named) = Format::by_extension(path)
        && named.name != scene.format
    {
        scene.recovered(format!(
            "The name says {}, but the content is {}, and was read as that.",
            named.name, scene.format
        ));
    }
    scene.sources = vec![std::path::absolute(path)?];
    scene.sources.extend(sidecars.named());
    Ok(scene)
}

/// Refuses anything but a regular file, because opening a pipe or a device could wait for ever.
pub fn require_regular_file(path: &Path) -> Result<()> {
    let metadata = std::fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(Error::NotAMesh("this is a folder, not a mesh file".into()));
    }
    if !metadata.is_file() {
        return Err(Error::NotAMesh(
            "this is not a regular file; save it to disk first".into(),
        ));
    }
    Ok(())
}

/// Reads a mesh file that is in memory. It has no sidecars.
pub fn read_bytes(bytes: &[u8]) -> Result<Scene> {
    read(
        &mut Cursor::new(bytes),
        &Sidecars::InMemory(&[]),
        None,
        &Progress::default(),
    )
}

/// Reads files as [`read_file`] would once they are saved.
pub fn read_output(files: &OutputFiles, progress: &Progress) -> Result<Scene> {
    read(
        &mut Cursor::new(&files.bytes),
        &Sidecars::InMemory(&files.sidecars),
        None,
        progress,
    )
}

pub trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// The file that a reader gets. It is read and never mapped into memory, because a modeller may
/// truncate it meanwhile.
pub struct Input<'a> {
    pub source: &'a mut dyn ReadSeek,
    /// The length of the file in bytes.
    pub length: u64,
    pub sidecars: &'a Sidecars<'a>,
    /// The distance by which triangles may stray from an exact surface, if the user has given one.
    pub tolerance_mm: Option<f64>,
    pub progress: &'a Progress,
}

impl Input<'_> {
    /// Reads the whole file, for readers that need it all at once.
    pub fn read_all(&mut self) -> Result<Vec<u8>> {
        limits::BUFFER_BYTES.check(self.length)?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(self.length as usize)
            .map_err(std::io::Error::from)?;
        self.source.take(self.length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn read(
    source: &mut dyn ReadSeek,
    sidecars: &Sidecars,
    tolerance_mm: Option<f64>,
    progress: &Progress,
) -> Result<Scene> {
    progress.begin("Reading")?;
    let length = source.seek(SeekFrom::End(0))?;
    source.rewind()?;
    let format = sniff::identify(&Head::read(source, length)?)?;
    log::debug!("reading {length} bytes as {}", format.name);
    source.rewind()?;
    let scene = (format.read)(Input {
        source,
        length,
        sidecars,
        tolerance_mm,
        progress,
    })?;
    log::debug!(
        "read {} geometries and {} instances",
        scene.geometries.len(),
        scene.instances.len()
    );
    finish(Scene {
        format: format.name,
        ..scene
    })
}
