//! What `convert` and `repair` share: writing a model, and saying what that lost.

use super::args::{ExportArgs, Orient};
use super::terminal::{GOOD, WARN, WEAK, styled};
use super::values::written_extensions;
use super::{Failure, WithFile, orient};
use crate::support::wording;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::edit::Edit;
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{NoteKind, Scene};
use std::path::Path;
use std::sync::Arc;

pub struct Exported {
    pub export: Export,
    /// The JSON keys `losses`, `written`, `notes` and `edits`.
    pub json: serde_json::Value,
    pub lines: Vec<String>,
}

impl ExportArgs {
    pub fn target(&self) -> Result<Target, Failure> {
        let target = match Target::for_path(&self.output).next() {
            Some(usual) if self.text && usual == Target::STL => Ok(Target::TEXT_STL),
            Some(_) if self.text => Err("only STL can be written as --text".to_owned()),
            usual => usual.ok_or_else(|| format!("the name must end in {}", written_extensions())),
        };
        target.with_file(&self.output)
    }

    /// The input, and how it is to be treated: with `more` after its weld, and the turn that `--orient` asks for.
    pub fn open(&self, more: Option<Edit>) -> Result<(Arc<Scene>, Pipeline)> {
        let mut pipeline = self.options.0.setup(&self.input)?.pipeline;
        let scene = Arc::new(pipeline.opener.open(&self.input, &Progress::default())?);
        pipeline.recipe = pipeline
            .recipe
            .with_mesh_edits(pipeline.recipe.mesh_edits().chain(more));
        if self.orient == Some(Orient::Best) {
            pipeline.recipe = orient::stood_best(&scene, &pipeline.recipe, &pipeline.printer)?;
        }
        Ok((scene, pipeline))
    }

    pub fn write(&self, model: &Model, config_file: Option<&Path>) -> Result<Exported, Failure> {
        let (output, target, scene) = (&self.output, self.target()?, model.scene());
        let export =
            Export::new(model, target, output, &Progress::default()).with_file(&self.input)?;
        let replace = if self.force || self.dry_run {
            Replace::Anything
        } else {
            Replace::Nothing
        };
        let destination = Destination {
            path: output,
            sources: scene.sources(),
            replace,
        };
        let paths = export.paths(output);
        let saved = if self.dry_run {
            destination.check(&paths)
        } else {
            export.save(&destination)
        };
        let with_advice = |error: Error| match error {
            Error::Exists(_) => format!("{error}; add --force to replace"),
            _ => error.to_string(),
        };
        saved.map_err(with_advice).with_file(output)?;

        let config =
            config_file.map(|path| format!("Read with the options of {}.", path.display()));
        let notes: Vec<_> = scene
            .notes()
            .iter()
            .map(|note| &note.message)
            .chain(&config)
            .chain(&export.notes)
            .collect();
        let written: Vec<_> = paths
            .iter()
            .filter(|_| !self.dry_run)
            .map(|path| path.to_string_lossy())
            .collect();
        let mut lines: Vec<_> = notes
            .iter()
            .map(|note| format!("{} {}", styled(WEAK, "note"), wording::printable(note)))
            .collect();
        for loss in &export.losses {
            lines.push(format!(
                "{} {}: {}",
                styled(WARN, "loss"),
                loss.kind.title(),
                wording::printable(&loss.message)
            ));
        }
        if export.losses.is_empty() {
            let what = if scene
                .notes()
                .iter()
                .any(|note| note.kind == NoteKind::Ignored)
            {
                "what was read"
            } else {
                "this model"
            };
            lines.push(styled(
                GOOD,
                &format!("{} loses nothing of {what}.", target.name),
            ));
        }
        if !self.dry_run {
            lines.push(format!(
                "Wrote {} ({}).",
                wording::printable(&written.join(", ")),
                readable::bytes(export.bytes().len())
            ));
        }
        let json = serde_json::json!({ "losses": export.losses, "written": written, "notes": notes, "edits": scene.edits() });
        Ok(Exported {
            export,
            json,
            lines,
        })
    }
}
