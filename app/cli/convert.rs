//! `meshloupe convert`.

use super::args::ConvertArgs;
use super::export::{Exported, Opened};
use super::terminal::{BAD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Report, Totals, Verdict};

pub fn run(args: &ConvertArgs) -> Result<Status, Failure> {
    let input = &args.export.input;
    let progress = Progress::default();
    // A bad output name is reported before the input is read.
    args.export.target()?;
    let Opened {
        scene,
        pipeline,
        notes,
    } = args.export.open(Some(args.clean_up())).with_file(input)?;
    let recipe = &pipeline.recipe;
    let model = recipe.model(scene.clone(), &progress).with_file(input)?;
    let Exported {
        export,
        mut json,
        lines: export_lines,
    } = args.export.write(&model, &notes)?;

    let mut changes = Vec::new();
    if recipe.mesh_edits().next().is_some() {
        let unedited = recipe
            .with_mesh_edits([])
            .model(scene, &progress)
            .with_file(input)?;
        changes = changed_counts(
            &Report::of_topology(&unedited).totals,
            &Report::of_topology(&model).totals,
        );
    }
    let after = Report::of_topology(&export.read_back);
    let still_wrong = (after.verdict() == Verdict::Fail).then(|| after.judgement().reason);
    if args.export.json {
        json["changes"] = changes.into();
        json["still_wrong"] = still_wrong.into();
        json::print(input, json);
        return Ok(Status::Fine);
    }
    let edits = model.scene().edits().iter().chain(&changes);
    let mut lines: Vec<String> = edits
        .map(|edit| format!("{} {edit}", styled(WEAK, "edit")))
        .collect();
    lines.extend(export_lines);
    if let Some(reason) = still_wrong {
        lines.push(styled(
            BAD,
            &format!("Still wrong: {reason}. Try `meshloupe repair`."),
        ));
    }
    terminal::print(&(lines.join("\n") + "\n"));
    Ok(Status::Fine)
}

/// Returns a line such as `boundary edges: 238 → 0` for each count that changed.
fn changed_counts(before: &Totals, after: &Totals) -> Vec<String> {
    let counts = |totals: &Totals| {
        [
            ("vertices", totals.vertices),
            ("triangles", totals.triangles),
            ("boundary edges", totals.boundary_edges),
            ("misoriented edges", totals.misoriented_edges),
            ("inverted shells", totals.inverted_shells),
            ("non-manifold edges", totals.non_manifold_edges),
        ]
    };
    let mut lines = Vec::new();
    for ((name, old), (_, new)) in counts(before).into_iter().zip(counts(after)) {
        if old != new {
            lines.push(format!(
                "{name}: {} → {}",
                readable::count(old),
                readable::count(new)
            ));
        }
    }
    lines
}
