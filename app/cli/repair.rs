//! `meshloupe repair`.

use super::args::RepairArgs;
use super::export::{Exported, Opened};
use super::in_order::with_progress_line;
use super::terminal::{BOLD, GOOD, WARN, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal, text};
use crate::support::wording;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Report, Verdict};
use meshloupe_core::edit::{Edit, Recipe, Repair};
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{Guess, LeftHole, RepairLog};
use serde_json::{Value, json};
use std::sync::Arc;

/// A larger part is checked only for soundness, since the other checks would take longer than the repair.
const MAX_FULLY_CHECKED_TRIANGLES: usize = 1_000_000;

pub fn run(
    RepairArgs {
        export: args,
        solid,
    }: &RepairArgs,
) -> Result<Status, Failure> {
    let input = &args.input;
    let progress = Progress::default();
    let target = args.target()?;
    let Opened {
        scene,
        mut pipeline,
        notes,
    } = args.open(None).with_file(input)?;
    pipeline.groups = Group::ALL.to_vec();
    let printer = pipeline.printer.for_scene(&scene);
    let repair = Repair::default().with_solid_wall(solid.then_some(printer.min_wall_mm));
    pipeline.printer = printer.into();

    // The model is turned and scaled before the repair, since soundness depends on the numbers that are written.
    let broken = Arc::new(pipeline.recipe.model(scene, &progress).with_file(input)?);
    if broken.triangle_count() > MAX_FULLY_CHECKED_TRIANGLES {
        pipeline = pipeline.for_soundness();
    }
    let before = check_until_failure(&broken, &pipeline, &progress).with_file(input)?;
    let mended = with_progress_line(|progress| repaired(broken, repair, target, progress))
        .with_file(input)?;

    let Exported {
        export,
        mut json,
        lines: export_lines,
    } = args.write(&mended, &notes)?;
    let outcome = Outcome {
        log: mended.scene().repair_log().cloned().unwrap_or_default(),
        wants_any_solid: *solid,
        before,
        after: pipeline
            .check(export.read_back, None, &progress)
            .with_file(input)?,
    };
    if args.json {
        outcome.add_to_json(&mut json);
        json::print(input, json);
    } else {
        let title = vec![styled(BOLD, &input.to_string_lossy())];
        let lines = [title, outcome.changes(), outcome.conclusion(), export_lines].concat();
        terminal::print(&(lines.join("\n") + "\n"));
    }
    Ok(if outcome.has_succeeded() {
        Status::Fine
    } else {
        Status::Finding
    })
}

/// Runs the slower checks only if the topology passes, since a failure stands whatever they find.
fn check_until_failure(
    model: &Arc<Model>,
    pipeline: &Pipeline,
    progress: &Progress,
) -> Result<Arc<Report>> {
    let topology = Pipeline {
        groups: vec![Group::Topology],
        ..pipeline.clone()
    };
    let report = topology.check(model.clone(), None, progress)?.report;
    if report.verdict() == Verdict::Fail {
        return Ok(report);
    }
    Ok(pipeline
        .check(model.clone(), Some(&report), progress)?
        .report)
}

fn repaired(
    broken: Arc<Model>,
    repair: Repair,
    target: Target,
    progress: &Progress,
) -> Result<Model> {
    let scene = broken.scene().clone();
    let recipe = Recipe {
        options: broken.options(),
        edits: vec![Edit::Repair(repair)],
    };
    // The broken model's edge tables are freed before the repair builds others.
    drop(broken);
    recipe.for_target(target).model(scene, progress)
}

fn left_hole_json(hole: &LeftHole) -> Value {
    json!({ "bbox_mm": hole.bounds, "reason": hole.why, "description": hole.why.clause() })
}

fn guess_json(guess: &Guess) -> Value {
    json!({ "bbox_mm": guess.bounds, "reason": guess.why, "description": guess.why.clause() })
}

/// What a repair did, with the checks of the input and of the written file.
struct Outcome {
    log: Arc<RepairLog>,
    /// Whether `--solid` was given, which asks for surface that the file does not show.
    wants_any_solid: bool,
    before: Arc<Report>,
    after: Checked,
}

impl Outcome {
    fn is_sound(&self) -> bool {
        self.after.report.unsound().is_empty()
    }

    /// Returns whether it is sound, and also shown to be the same part unless any solid will do.
    fn has_succeeded(&self) -> bool {
        self.is_sound() && (self.wants_any_solid || self.log.guessed.is_empty())
    }

    fn add_to_json(&self, json: &mut Value) {
        let steps = self.log.counts.iter();
        json["steps"] = steps
            .map(|(step, &count)| json!({ "step": step, "count": count, "description": step.describe(count) }))
            .collect();
        json["before"] = json!(self.before.with_max_places(json::LISTED_PLACES));
        json["after"] = json!(self.after.report.with_max_places(json::LISTED_PLACES));
        json["max_deviation_mm"] = self.log.max_deviation_mm.into();
        json["sheets"] = json!(self.log.sheets);
        json["left_open"] = self.log.left_open.iter().map(left_hole_json).collect();
        json["guessed"] = self.log.guessed.iter().map(guess_json).collect();
        json["sound"] = self.is_sound().into();
    }

    /// Returns the verdict before, the steps that were taken, and the verdict after.
    fn changes(&self) -> Vec<String> {
        let (before, after) = (&self.before, &self.after.report);
        let mut lines = vec![format!(
            "  {}  {}",
            styled(WEAK, "before"),
            text::headline(before)
        )];
        for phrase in self.log.phrases() {
            lines.push(format!("          {phrase}"));
        }
        lines.push(format!(
            "  {}   {}",
            styled(WEAK, "after"),
            text::headline(after)
        ));
        if !self.log.counts.is_empty() {
            let measures = wording::repair_measures(&self.log, &before.totals, &after.totals);
            lines.push(format!("          {}", styled(WEAK, &measures.join(" · "))));
        }
        for line in wording::repair_doubts(&self.log, "repair --solid") {
            lines.push(styled(WARN, &line));
        }
        lines
    }

    /// Returns the lines that say what is still unsound and where, or else that the part is sound.
    fn conclusion(&self) -> Vec<String> {
        let Checked { model, report } = &self.after;
        let mut lines = Vec::new();
        for finding in report.unsound() {
            lines.push(styled(WARN, &format!("Not mended: {}", finding.summary())));
            for place in finding.places.iter().take(text::LISTED_PLACES) {
                lines.push(format!("  {}", text::place(place, model)));
            }
            let more = finding.place_count.saturating_sub(text::LISTED_PLACES);
            if more > 0 {
                lines.push(format!("  and {} more", readable::count(more)));
            }
        }
        if self.has_succeeded() {
            let result = if self.log.counts.is_empty() {
                "It was sound, and is unchanged."
            } else if self.log.has_made_it_solid() || !self.log.guessed.is_empty() {
                "Made solid: it is a sound solid as written."
            } else {
                "Repaired: it is a sound solid as written."
            };
            lines.push(styled(GOOD, result));
        }
        if !report.is_complete() {
            let note = "A part this large is checked only for soundness here; `meshloupe check` foretells its print.";
            lines.push(styled(WEAK, note));
        }
        lines
    }
}
