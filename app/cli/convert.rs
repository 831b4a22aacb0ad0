//! `meshloupe convert`.

use super::args::ConvertArgs;
use super::export::Exported;
use super::terminal::{BAD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Report, Totals, Verdict};
use meshloupe_core::project::Pipeline;

pub fn run(args: &ConvertArgs) -> Result<Status, Failure> {
    let (input, progress) = (&args.export.input, Progress::default());
    args.export.target()?;
    let (
        scene,
        Pipeline {
            recipe,
            config_file,
            ..
        },
    ) = args.export.open(Some(args.clean_up())).with_file(input)?;
    let model = recipe.model(scene.clone(), &progress).with_file(input)?;
    let Exported {
        export,
        mut json,
        mut lines,
    } = args.export.write(&model, config_file.as_deref())?;
    let after = Report::of_topology(&export.read_back);
    let mut changes = Vec::new();
    if recipe.mesh_edits().next().is_some() {
        let before = Report::of_topology(
            &recipe
                .with_mesh_edits([])
                .model(scene, &progress)
                .with_file(input)?,
        );
        changes = changed_counts(&before.totals, &Report::of_topology(&model).totals);
    }
    let still_wrong = (after.verdict() == Verdict::Fail).then(|| after.judgement().reason);
    if args.export.json {
        json["changes"] = changes.into();
        json["still_wrong"] = still_wrong.into();
        json::print(input, json);
        return Ok(Status::Fine);
    }
    let edits = model.scene().edits().iter().chain(&changes);
    lines.splice(
        ..0,
        edits.map(|edit| format!("{} {edit}", styled(WEAK, "edit"))),
    );
    lines.extend(still_wrong.map(|reason| {
        styled(
            BAD,
            &format!("Still wrong: {reason}. Try `meshloupe repair`."),
        )
    }));
    terminal::print(&(lines.join("\n") + "\n"));
    Ok(Status::Fine)
}

/// `boundary edges: 238 → 0`.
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
    let changed = counts(before)
        .into_iter()
        .zip(counts(after))
        .filter(|(old, new)| old != new);
    changed
        .map(|((name, old), (_, new))| {
            format!(
                "{name}: {} → {}",
                readable::count(old),
                readable::count(new)
            )
        })
        .collect()
}
