//! "Open in slicer": the file itself if nothing was changed, and otherwise a 3MF, after showing what that loses.

use crate::state::Snapshot;
use crate::support::{Slicer, unsound_as_written};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::edit::Recipe;
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::Target;
use std::path::PathBuf;
use std::sync::Arc;

/// What the user asked to open. It is captured when they ask, so a later save cannot change it.
pub struct Handover {
    pub snapshot: Snapshot,
    pub recipe: Recipe,
    pub name: String,
    /// Whether the file on disk is known to be the one that the snapshot was read from.
    pub is_file_current: bool,
}

/// A 3MF for a slicer, not yet saved.
#[derive(Clone)]
pub struct SlicerCopy {
    pub slicer: Slicer,
    name: String,
    export: Arc<Export>,
    /// A sentence for each thing that the slicer will not get as it is shown.
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub enum HandoverOutcome {
    /// The slicer was started, as this sentence says.
    Opened(String),
    /// Nothing is saved or started until the user agrees.
    WouldLose(SlicerCopy),
}

impl Handover {
    /// Opens the file or a copy in the slicer. A copy that has warnings is returned unopened, for the user to decide.
    pub fn run(&self, progress: &Progress) -> Result<HandoverOutcome> {
        let slicer = Slicer::for_scene(&self.snapshot.source);
        let model = self.snapshot.model_by(&self.recipe, progress)?;
        // A slicer of another family than the one that saved the project would misplace its parts and print its helper
        // volumes.
        let keeps_project = slicer.reads_project_of(model.scene());
        if let Some(file) = model
            .file_for_slicers()
            .filter(|_| self.is_file_current && keeps_project)
        {
            slicer.open(file)?;
            return Ok(HandoverOutcome::Opened(format!(
                "Opened {} in {}.",
                self.name,
                slicer.name()
            )));
        }
        let target = if keeps_project {
            Target::THREE_MF
        } else {
            Target::PLAIN_THREE_MF
        };
        let export = Export::new(&model, target, self.name.as_ref(), progress)?;
        let mut warnings: Vec<String> = export
            .losses
            .iter()
            .map(|loss| loss.message.clone())
            .collect();
        if self.recipe.repair().is_some() {
            let left = unsound_as_written(&export, progress)?;
            if !left.is_empty() {
                warnings.push(format!("Not mended: {}.", left.join(", ")));
            }
        }
        let copy = SlicerCopy {
            slicer,
            name: self.name.clone(),
            export: export.into(),
            warnings,
        };
        if copy.warnings.is_empty() {
            copy.open()
        } else {
            Ok(HandoverOutcome::WouldLose(copy))
        }
    }
}

impl SlicerCopy {
    /// Saves the copy in a new folder, and starts the slicer on it.
    pub fn open(&self) -> Result<HandoverOutcome> {
        let path = new_folder()?
            .join(&self.name)
            .with_extension(Target::THREE_MF.extension);
        self.export.save(&Destination {
            path: &path,
            sources: &[],
            replace: Replace::Nothing,
        })?;
        self.slicer.open(&path)?;
        Ok(HandoverOutcome::Opened(format!(
            "Opened a copy in {}: {}",
            self.slicer.name(),
            path.display()
        )))
    }
}

/// Makes a folder for one copy. It lies below the home folder, since a slicer in a Flatpak or a snap has a temporary
/// folder of its own. It is never deleted, since the user may save their project there from the slicer.
fn new_folder() -> Result<PathBuf> {
    let copies = dirs::cache_dir()
        .unwrap_or_else(std::env::temp_dir)
        .join("meshloupe")
        .join("for-slicer");
    std::fs::create_dir_all(&copies)?;
    Ok(tempfile::Builder::new()
        .prefix("")
        .tempdir_in(copies)?
        .keep())
}
