//! `meshloupe convert`.

use super::args::Convert;
use super::terminal::{self, GOOD, WARN, WEAK, styled};
use super::{Blame, Failure, Status, json, load};
use crate::words::printable;
use meshloupe_core::export::{Export, Target};
use meshloupe_core::scene::NoteKind;
use meshloupe_core::{Error, Progress, amount};

pub fn run(args: &Convert) -> Result<Status, Failure> {
    let (input, output) = (&args.input, &args.output);
    let target = match (Target::from_extension(output), args.text) {
        (Some(Target::Stl), true) => Ok(Target::TextStl),
        (Some(_), true) => Err("only STL can be written as --text"),
        (target, _) => target.ok_or("the name must end in .stl, .obj, .3mf, .ply or .glb"),
    };
    let target = target.blame(output)?;
    let model = load(input, args.options())?;
    let export = Export::new(&model, target, output, &Progress::default()).blame(input)?;
    let sources: Vec<_> = model.scene.sidecars.iter().chain([input]).cloned().collect();
    let saved = if args.dry_run {
        export.output.spare(output, &sources)
    } else {
        export.output.save(output, &sources, args.force)
    };
    let with_advice = |error: Error| match error {
        Error::Exists(_) => format!("{error}; add --force to replace"),
        _ => error.to_string(),
    };
    saved.map_err(with_advice).blame(output)?;
    if !args.json {
        let has_ignored = model.scene.notes.iter().any(|note| note.kind == NoteKind::Ignored);
        let qualifier = if has_ignored { " of what was read" } else { " of this model" };
        let mut lines: Vec<_> = model
            .scene
            .notes
            .iter()
            .map(|note| format!("{} {}\n", styled(WEAK, "note"), printable(&note.message)))
            .collect();
        lines.extend(export.losses.iter().map(|loss| {
            format!("{} {}: {}\n", styled(WARN, "loss"), loss.kind.title(), printable(&loss.message))
        }));
        lines.extend(
            export
                .losses
                .is_empty()
                .then(|| styled(GOOD, &format!("{} loses nothing{qualifier}.", target.name())) + "\n"),
        );
        terminal::print(&lines.concat());
    }
    let written: Vec<_> = export
        .output
        .paths(output)
        .iter()
        .filter(|_| !args.dry_run)
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    if args.json {
        let notes: Vec<_> = model.scene.notes.iter().map(|note| &note.message).collect();
        json::print(
            input,
            serde_json::json!({ "losses": export.losses, "written": written, "notes": notes }),
        );
    } else if !args.dry_run {
        terminal::print(&format!(
            "Wrote {} ({}).\n",
            printable(&written.join(", ")),
            amount::bytes(export.output.bytes.len())
        ));
    }
    Ok(Status::Fine)
}
