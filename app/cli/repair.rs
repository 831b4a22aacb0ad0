//! `meshloupe repair`.

use super::args::ExportArgs;
use super::export::Exported;
use super::terminal::{BOLD, GOOD, WARN, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal, text};
use crate::support::wording;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Report, Verdict};
use meshloupe_core::edit::{Edit, Recipe, Repair};
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::sync::Arc;

/// A larger part is checked only for soundness, since the other checks would take longer than the repair.
const FULLY_CHECKED_TRIANGLES: usize = 1_000_000;

/// The file as it is, and repaired. It is turned and scaled first, since soundness depends on the numbers that are written.
fn repaired(
    scene: Arc<Scene>,
    target: Target,
    pipeline: &mut Pipeline,
    progress: &Progress,
) -> Result<(Arc<Report>, Model)> {
    pipeline.printer = pipeline.printer.for_scene(&scene).into();
    let model = Arc::new(pipeline.recipe.model(scene, progress)?);
    if model.triangle_count() > FULLY_CHECKED_TRIANGLES {
        *pipeline = pipeline.clone().for_soundness();
    }
    // A failure stands whatever the slower checks find.
    let topology = Pipeline {
        groups: vec![Group::Topology],
        ..pipeline.clone()
    };
    let mut before = topology.check(model.clone(), None, progress)?.report;
    if before.verdict() != Verdict::Fail {
        before = pipeline
            .check(model.clone(), Some(&before), progress)?
            .report;
    }
    let (scene, options) = (model.scene().clone(), model.options());
    drop(model);
    let repair = Recipe {
        options,
        edits: vec![Edit::Repair(Repair::default())],
    };
    let after = repair.for_target(target).model(scene, progress)?;
    Ok((before, after))
}

pub fn run(args: &ExportArgs) -> Result<Status, Failure> {
    let (input, progress) = (&args.input, Progress::default());
    let target = args.target()?;
    let (scene, mut pipeline) = args.open(None).with_file(input)?;
    pipeline.groups = Group::ALL.to_vec();
    let (before, model) = repaired(scene, target, &mut pipeline, &progress).with_file(input)?;
    let log = model.scene().repair_log().cloned().unwrap_or_default();
    let Exported {
        export,
        mut json,
        lines: export_lines,
    } = args.write(&model, pipeline.config_file.as_deref())?;
    let Checked {
        model,
        report: after,
    } = pipeline
        .check(export.read_back, None, &progress)
        .with_file(input)?;
    let left = after.unsound();
    let status = if left.is_empty() {
        Status::Fine
    } else {
        Status::Finding
    };
    if args.json {
        let steps = log.counts.iter().map(|(step, &count)| serde_json::json!({ "step": step, "count": count, "description": step.describe(count) }));
        json["steps"] = steps.collect();
        json["before"] = serde_json::json!(before.with_max_places(json::LISTED_PLACES));
        json["after"] = serde_json::json!(after.with_max_places(json::LISTED_PLACES));
        json["max_deviation_mm"] = log.max_deviation_mm.into();
        json["sheets"] = serde_json::json!(log.sheets);
        json["sound"] = left.is_empty().into();
        json::print(input, json);
        return Ok(status);
    }
    let mut lines = vec![
        styled(BOLD, &input.to_string_lossy()),
        format!("  {}  {}", styled(WEAK, "before"), text::headline(&before)),
    ];
    lines.extend(
        log.phrases()
            .iter()
            .map(|phrase| format!("          {phrase}")),
    );
    lines.push(format!(
        "  {}   {}",
        styled(WEAK, "after"),
        text::headline(&after)
    ));
    if !log.counts.is_empty() {
        lines.push(format!(
            "          {}",
            styled(
                WEAK,
                &wording::repair_measures(&log, &before.totals, &after.totals).join(" · ")
            )
        ));
    }
    lines.extend(wording::sheets(&log).map(|sheets| styled(WARN, &sheets)));
    for finding in &left {
        lines.push(styled(WARN, &format!("Not mended: {}", finding.summary())));
        lines.extend(
            finding
                .places
                .iter()
                .take(text::LISTED_PLACES)
                .map(|place| format!("  {}", text::place(place, &model))),
        );
        let more = finding.place_count.saturating_sub(text::LISTED_PLACES);
        lines.extend((more > 0).then(|| format!("  and {} more", readable::count(more))));
    }
    if left.is_empty() {
        lines.push(styled(
            GOOD,
            if log.counts.is_empty() {
                "It was sound, and is unchanged."
            } else {
                "Repaired: it is a sound solid as written."
            },
        ));
    }
    if !after.is_complete() {
        lines.push(styled(
            WEAK,
            "A part this large is checked only for soundness here; `meshloupe check` foretells its print.",
        ));
    }
    terminal::print(&([lines, export_lines].concat().join("\n") + "\n"));
    Ok(status)
}
