//! `meshloupe convert`.

use super::args::{ConvertArgs, Orient};
use super::terminal::{GOOD, WARN, WEAK, styled};
use super::values::written_extensions;
use super::{Failure, Status, WithFile, interrupt, json, orient, terminal};
use crate::support::wording;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::{Target, read_file};
use meshloupe_core::scene::NoteKind;
use std::sync::Arc;

pub fn run(args: &ConvertArgs) -> Result<Status, Failure> {
    let (input, output, progress) = (&args.input, &args.output, Progress::default());
    let target = match Target::for_path(output).next() {
        Some(usual) if args.text && usual == Target::STL => Ok(Target::TEXT_STL),
        Some(_) if args.text => Err("only STL can be written as --text".to_owned()),
        usual => usual.ok_or_else(|| format!("the name must end in {}", written_extensions())),
    };
    let target = target.with_file(output)?;
    let scene = Arc::new(read_file(input, &progress).with_file(input)?);
    let recipe = match args.orient {
        Some(Orient::Best) => orient::stood_best(&scene, &args.recipe(), &args.printer).with_file(input)?,
        None => args.recipe(),
    };
    let model = recipe.model(scene, &progress).with_file(input)?;
    let export = Export::new(&model, target, output, &progress).with_file(input)?;

    let replace = if args.force || args.dry_run { Replace::Anything } else { Replace::Nothing };
    let destination = Destination { path: output, sources: model.scene().sources(), replace };
    let paths = export.paths(output);
    interrupt::leave_no_partial_files();
    let saved = if args.dry_run { destination.check(&paths) } else { export.save(&destination) };
    let with_advice = |error: Error| match error {
        Error::Exists(_) => format!("{error}; add --force to replace"),
        _ => error.to_string(),
    };
    saved.map_err(with_advice).with_file(output)?;

    let read_notes = model.scene().notes();
    let notes: Vec<_> = read_notes.iter().map(|note| &note.message).chain(&export.notes).collect();
    let written: Vec<_> = paths.iter().filter(|_| !args.dry_run).map(|path| path.to_string_lossy()).collect();
    if args.json {
        json::print(
            input,
            serde_json::json!({ "losses": export.losses, "written": written, "notes": notes, "edits": model.scene().edits() }),
        );
        return Ok(Status::Fine);
    }
    let mut lines: Vec<_> =
        notes.iter().map(|note| format!("{} {}", styled(WEAK, "note"), wording::printable(note))).collect();
    lines.extend(model.scene().edits().iter().map(|edit| format!("{} {edit}", styled(WEAK, "edit"))));
    for loss in &export.losses {
        lines.push(format!(
            "{} {}: {}",
            styled(WARN, "loss"),
            loss.kind.title(),
            wording::printable(&loss.message)
        ));
    }
    if export.losses.is_empty() {
        let what = if read_notes.iter().any(|note| note.kind == NoteKind::Ignored) {
            "what was read"
        } else {
            "this model"
        };
        lines.push(styled(GOOD, &format!("{} loses nothing of {what}.", target.name)));
    }
    if !args.dry_run {
        lines.push(format!(
            "Wrote {} ({}).",
            wording::printable(&written.join(", ")),
            readable::bytes(export.bytes().len())
        ));
    }
    terminal::print(&(lines.join("\n") + "\n"));
    Ok(Status::Fine)
}
