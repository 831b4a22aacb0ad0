//! A model written to memory, and read back.

use super::arrange::{as_instances, as_objects};
use super::{Destination, Loss, loss};
use crate::base::{Error, Progress, Result, limits, readable};
use crate::io::{OutputFiles, Target, Writer, read_output};
use crate::model::Model;
use crate::scene::{Options, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files of one export, not yet saved.
pub struct Export {
    /// What reading it back does not give again.
    pub losses: Vec<Loss>,
    /// What it keeps only for some programs.
    pub notes: Vec<String>,
    /// What another program will find in it.
    pub read_back: Arc<Model>,
    pub(crate) files: OutputFiles,
}

impl Export {
    /// Writes the printed parts in mm, then reads them back and compares. Sidecars are named after `path`.
    pub fn new(model: &Model, target: Target, path: &Path, progress: &Progress) -> Result<Self> {
        progress.begin("Writing")?;
        let placed: Vec<usize> = model.counted().map(|(index, _)| index).chain(model.helpers()).collect();
        model.check_flattened_size(&placed)?;
        if target == Target::TEXT_STL {
            limits::FLATTENED_RICH_TRIANGLES.check(model.triangle_count())?;
        }
        if !model.counted().any(|(index, _)| model.body(index).mesh.has_surface()) {
            return Err(Error::Refused("no triangle is left to write: all are collapsed".into()));
        }
        if !placed
            .iter()
            .all(|&index| model.placements[index].bounds.max_abs_coordinate() <= limits::COORDINATE)
        {
            return Err(Error::Refused("its coordinates, in mm, are too large for any format".into()));
        }
        let mut files = OutputFiles::named_after(path);
        let mut arranged = |scene: Scene, write: fn(&Scene) -> Result<Vec<u8>>| -> Result<_> {
            files.bytes = write(&scene)?;
            Ok(Some(Model::unsealed(scene.into(), Options::default())))
        };
        let arranged = match target.writer {
            Writer::Flat(_) => None,
            Writer::Instances(write) => arranged(as_instances(model), write)?,
            Writer::Objects(write) => arranged(as_objects(model), write)?,
        };
        let written = arranged.as_ref().unwrap_or(model).flatten()?;
        if let Writer::Flat(write) = target.writer {
            write(&written, &mut files)?;
        }
        progress.begin("Reading it back")?;
        let mut scene = read_output(&files, progress)?;
        if let ([body], [only]) = (&mut scene.bodies[..], &placed[..]) {
            body.provenance.untangled.clone_from(&model.body(*only).provenance.untangled);
        }
        let back = Model::new(scene.into(), Options::default());
        progress.begin("Comparing")?;
        let helpers = back.helpers().count();
        let note = || {
            format!(
                "Keeps {} in PrusaSlicer's form. A program that does not read that form takes them for solid parts.",
                readable::counted(helpers, "helper volume")
            )
        };
        Ok(Self {
            losses: loss::measure(model, &written, &back)?,
            notes: (helpers > 0).then(note).into_iter().collect(),
            read_back: back.into(),
            files,
        })
    }

    /// The main file's content.
    pub fn bytes(&self) -> &[u8] {
        &self.files.bytes
    }

    /// The files that saving at `path` writes, the main one last.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn paths(&self, path: &Path) -> Vec<PathBuf> {
        // Sidecars are read from beside a link's target.
        let target =
            dunce::canonicalize(path).ok().filter(|_| path.is_symlink()).unwrap_or_else(|| path.to_owned());
        self.files
            .sidecars
            .iter()
            .map(|(name, _)| target.with_file_name(name))
            .chain([path.to_owned()])
            .collect()
    }

    /// Saves all of its files, or none.
    pub fn save(&self, destination: &Destination) -> Result<()> {
        let contents = self.files.sidecars.iter().map(|(_, bytes)| &bytes[..]).chain([self.bytes()]);
        destination.save_all(self.paths(destination.path).into_iter().zip(contents).collect())
    }
}
