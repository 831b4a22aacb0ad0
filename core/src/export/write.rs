//! A model written to memory, and read back.

use super::arrange::{as_instances, as_objects, as_project};
use super::{Destination, Loss, LossKind, loss};
use crate::base::{Error, Progress, Result, limits, readable};
use crate::edit::with_negatives_cut;
use crate::io::{
    FlatMesh, OutputFiles, RewrittenProject, Target, Writer, read_output, rewrite_project,
};
use crate::model::Model;
use crate::scene::{Options, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files of one export, not yet saved.
pub struct Export {
    /// What reading it back does not give again.
    pub losses: Vec<Loss>,
    /// Remarks that are no losses, such as what only some programs will find in the file.
    pub notes: Vec<String>,
    /// The model that reading the files gives, which is what another program will find.
    pub read_back: Arc<Model>,
    pub(crate) files: OutputFiles,
}

impl Export {
    /// Writes the printed parts in mm, then reads them back and compares. Sidecars are named after `path`.
    ///
    /// A slicer's project that is written as 3MF stays that project. In any other file, negative volumes are
    /// cut out of their parts and other helper volumes are left out, so that no program can print them.
    pub fn new(model: &Model, target: Target, path: &Path, progress: &Progress) -> Result<Self> {
        progress.begin("Writing")?;
        check_writable(model, target)?;
        let files = OutputFiles::named_after(path);
        if target == Target::THREE_MF && model.scene.project.is_some() {
            let arranged = as_project(model, progress)?;
            if let Some(rewritten) = rewrite_project(&arranged, progress)? {
                return Self::of_project(model, arranged, rewritten, files, progress);
            }
        }
        let negatives = model.negative_volumes().count();
        if negatives == 0 {
            return Self::of_printed_parts(model, target, files, progress);
        }
        progress.begin("Cutting out negative volumes")?;
        let cut = with_negatives_cut(Scene::clone(&model.scene), model.options, progress)?;
        let cut = Model::new(cut.into(), model.options);
        let mut export = Self::of_printed_parts(&cut, target, files, progress)?;
        let count = negatives - cut.negative_volumes().count();
        if count > 0 {
            let message = format!(
                "Cuts {} out for good. The print is the same, but a slicer can no longer move the cut.",
                readable::counted(count, "negative volume")
            );
            export.add_slicer_loss(Some(count), message);
        }
        Ok(export)
    }

    fn of_project(
        model: &Model,
        arranged: Scene,
        rewritten: RewrittenProject,
        mut files: OutputFiles,
        progress: &Progress,
    ) -> Result<Self> {
        files.bytes = rewritten.bytes;
        if rewritten.is_unchanged {
            let notes = vec!["The slicer's project is unchanged, and is copied as it is.".into()];
            return Ok(Self {
                losses: Vec::new(),
                notes,
                read_back: model.rearranged(arranged).into(),
                files,
            });
        }
        let arranged = Model::unsealed(arranged.into(), Options::default());
        let mut export = Self::measured(model, &arranged.flatten()?, files, progress)?;
        if export.read_back.triangle_count() != arranged.triangle_count() {
            return Err(Error::Refused(
                "the edits could not be written into this project. Export it as STL".into(),
            ));
        }
        export
            .notes
            .push("The slicer's project is carried over, with only the edits changed.".into());
        for message in rewritten.losses {
            export.add_slicer_loss(None, message);
        }
        Ok(export)
    }

    fn of_printed_parts(
        model: &Model,
        target: Target,
        mut files: OutputFiles,
        progress: &Progress,
    ) -> Result<Self> {
        let (arranged, write) = match target.writer {
            Writer::Flat(write) => {
                let written = model.flatten()?;
                write(&written, &mut files)?;
                return Self::measured(model, &written, files, progress);
            }
            Writer::Instances(write) => (as_instances(model), write),
            Writer::Objects(write) => (as_objects(model), write),
        };
        files.bytes = write(&arranged)?;
        let has_objects_of_parts = arranged.instances.len() > arranged.objects.len();
        let arranged = Model::unsealed(arranged.into(), Options::default());
        let mut export = Self::measured(model, &arranged.flatten()?, files, progress)?;
        if has_objects_of_parts && matches!(target.writer, Writer::Objects(_)) {
            export.notes.push(
                "PrusaSlicer lists an object's parts. Other slicers show the same shape as one part.".into(),
            );
        }
        Ok(export)
    }

    /// Reads the files back, and measures the losses. `written` is the model with its triangles in the files' order.
    fn measured(
        model: &Model,
        written: &FlatMesh,
        files: OutputFiles,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Reading it back")?;
        let mut scene = read_output(&files, progress)?;
        // If the mesh is known not to cross itself and comes back with the same triangles, it needs no new search.
        if let ([geometry], [_]) = (&mut scene.geometries[..], &model.placements[..]) {
            geometry
                .provenance
                .intersection_free
                .clone_from(&model.geometry(0).provenance.intersection_free);
        }
        let back = Model::new(scene.into(), Options::default());
        progress.begin("Comparing")?;
        Ok(Self {
            losses: loss::measure(model, written, &back)?,
            notes: Vec::new(),
            read_back: back.into(),
            files,
        })
    }

    fn add_slicer_loss(&mut self, count: Option<usize>, message: String) {
        self.losses.push(Loss {
            kind: LossKind::SlicerData,
            message,
            count,
            shift_mm: None,
            place: None,
            is_bookkeeping: false,
        });
    }

    /// Returns the main file's content.
    pub fn bytes(&self) -> &[u8] {
        &self.files.bytes
    }

    /// Returns the files that saving at `path` writes, the main one last.
    pub fn paths(&self, path: &Path) -> Vec<PathBuf> {
        // Sidecars are read from beside a link's target.
        let target = dunce::canonicalize(path)
            .ok()
            .filter(|_| path.is_symlink())
            .unwrap_or_else(|| path.to_owned());
        self.files
            .sidecars
            .iter()
            .map(|(name, _)| target.with_file_name(name))
            .chain([path.to_owned()])
            .collect()
    }

    /// Saves the main file and its sidecars. None takes its name until all are complete on disk.
    pub fn save(&self, destination: &Destination) -> Result<()> {
        let contents = self
            .files
            .sidecars
            .iter()
            .map(|(_, bytes)| &bytes[..])
            .chain([self.bytes()]);
        destination.save_all(
            self.paths(destination.path)
                .into_iter()
                .zip(contents)
                .collect(),
        )
    }
}

/// Refuses a model that is too large for the target, has no surface left, or lies too far from the origin.
fn check_writable(model: &Model, target: Target) -> Result<()> {
    let placed: Vec<usize> = model
        .counted()
        .map(|(index, _)| index)
        .chain(model.helpers())
        .collect();
    model.check_flattened_size(&placed)?;
    if target == Target::TEXT_STL {
        limits::FLATTENED_RICH_TRIANGLES.check(model.triangle_count())?;
    }
    if !model
        .counted()
        .any(|(index, _)| model.geometry(index).mesh.has_surface())
    {
        return Err(Error::Refused(
            "no triangle is left to write: all are collapsed".into(),
        ));
    }
    if !placed
        .iter()
        .all(|&index| model.placements[index].bounds.max_abs_coordinate() <= limits::COORDINATE)
    {
        return Err(Error::Refused(
            "its coordinates, in mm, are too large for any format".into(),
        ));
    }
    Ok(())
}
