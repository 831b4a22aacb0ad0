//! Writing an edited scene back into the slicer's project that it was read from.
//!
//! The package is copied entry by entry, still compressed. Only the entries that an edit touches are written
//! anew, and in those only the elements that it touches. So whatever a slicer keeps there survives, whether or
//! not Meshloupe knows what it means.

mod changes;
mod heights;
mod meshes;
mod model_parts;
mod prusa3;
mod settings;
mod sliced;

pub(super) use prusa3::Annotations;

use super::markup::add_entry;
use crate::base::{Progress, Result};
use crate::io::package::Package;
use crate::scene::Scene;
use changes::Changes;
use sliced::StaleJobs;
use std::collections::BTreeMap;
use std::io::Cursor;
use zip::ZipWriter;

/// The new content of package entries, by their index.
type Entries = BTreeMap<usize, Vec<u8>>;

/// A project with a scene's edits in it.
pub(crate) struct RewrittenProject {
    pub bytes: Vec<u8>,
    /// Whether these are the very bytes that were read.
    pub is_unchanged: bool,
    /// A sentence for each thing that the edits made stale.
    pub losses: Vec<String>,
}

/// Writes a scene's edits into its project. Returns `None` if the scene is no slicer's project, or has been edited in a
/// way that its project cannot hold. The caller must first drop the collapsed triangles of edited geometries.
pub(crate) fn rewrite_project(
    scene: &Scene,
    progress: &Progress,
) -> Result<Option<RewrittenProject>> {
    let Some(source) = &scene.project else {
        return Ok(None);
    };
    let Some(changes) = Changes::between(source, scene) else {
        log::debug!(
            "the project cannot hold a removed or emptied part, so a plain model is written"
        );
        return Ok(None);
    };
    if changes.changed_objects.is_empty() {
        let bytes = source.bytes.clone();
        return Ok(Some(RewrittenProject {
            bytes,
            is_unchanged: true,
            losses: Vec::new(),
        }));
    }
    let package = Package::open(&source.bytes, progress)?;
    let stale = StaleJobs::find(&package, &changes);
    let mut entries = Entries::new();
    let removed_components = model_parts::rewrite(&package, &changes, &mut entries)?;
    settings::rewrite(
        &package,
        &changes,
        &removed_components,
        &stale,
        &mut entries,
    )?;
    prusa3::rewrite(&package, &changes, &mut entries)?;
    let heights = heights::rewrite(&package, &changes, &mut entries)?;
    stale.remove_references(&package, &mut entries)?;

    log::debug!(
        "rewrote {} of the project's {} entries",
        entries.len(),
        package.names.len()
    );

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (index, name) in package.names.iter().enumerate() {
        progress.check()?;
        if let Some(bytes) = entries.remove(&index) {
            add_entry(&mut zip, name, &bytes)?;
        } else if !stale.has_entry(index) && heights.dropped_entry != Some(index) {
            package.copy_entry(index, &mut zip)?;
        }
    }
    let bytes = zip.finish().map_err(std::io::Error::from)?.into_inner();
    Ok(Some(RewrittenProject {
        bytes,
        is_unchanged: false,
        losses: stale.loss().into_iter().chain(heights.losses).collect(),
    }))
}
