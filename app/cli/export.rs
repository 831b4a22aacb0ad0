//! What `convert` and `repair` share: writing a model, and saying what that lost.

use super::args::{ExportArgs, Orient};
use super::terminal::{GOOD, WARN, WEAK, styled};
use super::values::written_extensions;
use super::{Failure, WithFile, orient};
use crate::support::wording;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::edit::Edit;
use meshloupe_core::export::{Destination, Export, Loss, Replace};
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{NoteKind, Scene};
use std::sync::Arc;

/// An input as it was read, and what is to be made of it.
pub struct Opened {
    pub scene: Arc<Scene>,
    pub pipeline: Pipeline,
    /// What the user is told about the options that were applied.
    pub notes: Vec<String>,
}

/// An export, and what to tell the user about it.
pub struct Exported {
    pub export: Export,
    /// The JSON keys `losses`, `written`, `notes` and `edits`.
    pub json: serde_json::Value,
    /// The notes, the losses and the files that were written, as lines for a terminal.
    pub lines: Vec<String>,
}

impl ExportArgs {
    /// Returns the format to write, going by the output's extension and `--text`.
    pub fn target(&self) -> Result<Target, Failure> {
        let target = match Target::for_path(&self.output).next() {
            Some(usual) if self.text && usual == Target::STL => Ok(Target::TEXT_STL),
            Some(_) if self.text => Err("only STL can be written as --text".to_owned()),
            usual => usual.ok_or_else(|| format!("the name must end in {}", written_extensions())),
        };
        target.with_file(&self.output)
    }

    /// Reads the input, and returns it unedited with its pipeline. The pipeline's recipe gains the edit `more`,
    /// and the turn that `--orient` asks for.
    pub fn open(&self, more: Option<Edit>) -> Result<Opened> {
        let mut pipeline = self.options.project.setup(&self.input)?.pipeline;
        let scene = Arc::new(pipeline.opener.open(&self.input, &Progress::default())?);
        pipeline.recipe = pipeline
            .recipe
            .with_mesh_edits(pipeline.recipe.mesh_edits().chain(more));
        let mut notes = Vec::new();
        if let Some(path) = &pipeline.config_file {
            notes.push(format!("Read with the options of {}.", path.display()));
        }
        if self.orient == Some(Orient::Best) {
            let stood = orient::stood_best(&scene, &pipeline)?;
            pipeline.recipe = stood.recipe;
            notes.extend(stood.notes);
        }
        Ok(Opened {
            scene,
            pipeline,
            notes,
        })
    }

    /// Exports the model and, unless this is a dry run, saves it. `opening_notes` are those of [`Self::open`].
    pub fn write(&self, model: &Model, opening_notes: &[String]) -> Result<Exported, Failure> {
        let target = self.target()?;
        let scene = model.scene();
        let export = Export::new(model, target, &self.output, &Progress::default())
            .with_file(&self.input)?;
        let written = self
            .save(&export, scene)
            .map_err(with_advice)
            .with_file(&self.output)?;

        let mut notes: Vec<String> = scene
            .notes()
            .iter()
            .map(|note| note.message.clone())
            .collect();
        notes.extend_from_slice(opening_notes);
        notes.extend_from_slice(&export.notes);

        let mut lines = Vec::new();
        for note in &notes {
            lines.push(format!(
                "{} {}",
                styled(WEAK, "note"),
                wording::printable(note)
            ));
        }
        lines.extend(loss_lines(&export, target, scene));
        if !self.dry_run {
            let size = readable::bytes(export.bytes().len());
            lines.push(format!(
                "Wrote {} ({size}).",
                wording::printable(&written.join(", "))
            ));
        }
        let json = serde_json::json!({
            "losses": export.losses,
            "written": written,
            "notes": notes,
            "edits": scene.edits(),
        });
        Ok(Exported {
            export,
            json,
            lines,
        })
    }

    /// Saves the export, and returns the names of its files. A dry run returns none, and only checks the paths as
    /// if `--force` were given.
    fn save(&self, export: &Export, scene: &Scene) -> Result<Vec<String>> {
        let replace = if self.force || self.dry_run {
            Replace::Anything
        } else {
            Replace::Nothing
        };
        let destination = Destination {
            path: &self.output,
            sources: scene.sources(),
            replace,
        };
        let paths = export.paths(&self.output);
        if self.dry_run {
            destination.check(&paths)?;
            return Ok(Vec::new());
        }
        export.save(&destination)?;
        Ok(paths
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect())
    }
}

fn with_advice(error: Error) -> String {
    match error {
        Error::Exists(_) => format!("{error}; add --force to replace"),
        _ => error.to_string(),
    }
}

/// Returns a line for each loss, or one that says that there is none.
fn loss_lines(export: &Export, target: Target, scene: &Scene) -> Vec<String> {
    if export.losses.is_empty() {
        let was_all_read = scene
            .notes()
            .iter()
            .all(|note| note.kind != NoteKind::Ignored);
        let what = if was_all_read {
            "this model"
        } else {
            "what was read"
        };
        return vec![styled(
            GOOD,
            &format!("{} loses nothing of {what}.", target.name),
        )];
    }
    let label = styled(WARN, "loss");
    let line = |loss: &Loss| {
        format!(
            "{label} {}: {}",
            loss.kind.title(),
            wording::printable(&loss.message)
        )
    };
    let effect = wording::effect_on_print(&export.losses).to_owned();
    std::iter::once(effect)
        .chain(export.losses.iter().map(line))
        .collect()
}
