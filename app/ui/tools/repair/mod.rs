//! The Repair tab: what the document's repair did, step by step, beside the file as it is.

mod jobs;
mod steps;

use crate::gpu::ModelPass;
use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::before_after::{BeforeAfter, Side};
use crate::ui::tools::tool::{Tool, ToolContext, ToolPictures};
use crate::ui::widgets::{card, footer, hint, primary_button, run_on_click, working};
use crate::view::Legend;
use egui::{Color32, RichText, Ui};
use jobs::{MarkInputs, RepairMarks, Unrepaired, UnrepairedInputs};
use meshloupe_core::base::Result;
use meshloupe_core::edit::Repair;
use meshloupe_core::geometry::Triangle;
use meshloupe_core::model::Model;
use meshloupe_core::scene::RepairLog;
use steps::{AtPlace, StepLists};

pub struct RepairTool {
    at: AtPlace,
    /// Whether the document has a repair. Until it has, there is no "after" to show.
    is_repaired: bool,
    pictures: BeforeAfter,
    unrepaired: Job<UnrepairedInputs, Unrepaired>,
    marks: Job<MarkInputs, RepairMarks>,
    flaws_left: Job<ByIdentity<Model>, Vec<String>>,
}

/// Returns a legend of those entries that have faces, if any have.
fn legend(entries: &[(Color32, &str, &[Triangle])]) -> Option<Legend> {
    let swatches: Vec<_> = entries
        .iter()
        .filter(|(.., faces)| !faces.is_empty())
        .map(|&(color, name, _)| (color, name.to_owned()))
        .collect();
    (!swatches.is_empty()).then_some(Legend::Swatches(swatches))
}

impl RepairTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            at: AtPlace::default(),
            is_repaired: false,
            pictures: BeforeAfter::default(),
            unrepaired: Job::new(jobs, "Checking the file as it is", jobs::check_unrepaired),
            marks: Job::new(jobs, "Marking the repair", jobs::mark),
            flaws_left: Job::new(jobs, "Checking it as written", jobs::flaws_as_written),
        }
    }

    /// Starts the jobs that the tab needs, and returns its two pictures once they are ready.
    fn sides(&self, snapshot: &Snapshot) -> Option<[(Side, String); 2]> {
        let log = snapshot.model.scene().repair_log()?;
        self.marks
            .want((snapshot.model.clone(), snapshot.final_report().cloned()));
        self.flaws_left.want(snapshot.model.clone());
        let preferences = &snapshot.preferences;
        let pipeline = preferences.pipeline(&snapshot.recipe.short_of_repair());
        let mut before = self
            .unrepaired
            .get((snapshot.source.clone(), pipeline, preferences.style))?
            .side;
        let marks = self.marks.latest()?;
        before.markers.overlays.extend(marks.before.overlays);
        before.legend = legend(&[(theme::REMOVED, "Removed", &log.removed)]);
        let after = Side {
            model_pass: ModelPass::new(snapshot.model.clone(), snapshot.meshes.clone()),
            markers: marks.after,
            legend: legend(&[
                (theme::ADDED, "Added", &log.added),
                (theme::CHANGED, "Moved or turned", &log.changed),
            ]),
        };
        Some([
            (before, "Before".into()),
            (after, "After the repair".into()),
        ])
    }

    /// Shows whether the result is sound, what changed, and the verdicts before and after.
    fn summary(
        &self,
        ui: &mut Ui,
        ToolContext {
            snapshot, progress, ..
        }: ToolContext,
        log: &RepairLog,
    ) {
        let palette = Palette::of(ui);
        let before = self
            .unrepaired
            .outcome()
            .and_then(Result::ok)
            .map(|unrepaired| unrepaired.report);
        let left = self
            .flaws_left
            .outcome()
            .map(|left| left.unwrap_or_else(|error| vec![error]));
        let (Some(before), Some(after), Some(left)) = (before, snapshot.final_report(), left)
        else {
            card(ui, palette.raised, |ui| {
                working(ui, "Checking the result…", progress)
            });
            return;
        };
        let (title, color) = if !left.is_empty() {
            (format!("Not mended: {}", left.join(", ")), palette.warn)
        } else if !log.guessed.is_empty() {
            ("A sound solid, but partly a guess".into(), palette.warn)
        } else if log.counts.is_empty() {
            ("It was sound, and is unchanged".into(), palette.good)
        } else if log.has_made_it_solid() {
            ("It is a sound solid now".into(), palette.good)
        } else {
            ("Repaired: it is a sound solid".into(), palette.good)
        };
        card(ui, palette.tinted(color), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(RichText::new(title).font(theme::bold(14.0)).color(color));
            let measures = wording::repair_measures(log, &before.totals, &after.totals);
            for line in measures
                .into_iter()
                .chain(wording::repair_doubts(log, "Make it solid"))
            {
                ui.label(wording::sentence(&line).trim_end_matches('.'));
            }
        });
        for (name, report) in [("Before", &before), ("After", after)] {
            ui.label(
                RichText::new(format!("{name} · {}", wording::headline(report)))
                    .color(palette.verdict(report.verdict())),
            );
        }
    }
}

/// Says what a repair would do, and offers one.
fn offer_repair(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    ui.label("A repair closes cracks, fills holes, turns faces outward and unites overlaps.");
    hint(
        ui,
        "Nothing has been changed yet. You can undo it, and the source file is never changed.",
    );
    if primary_button(ui, "Repair it").clicked() {
        let recipe = snapshot.recipe.with_repair(Some(Repair::default()));
        actions.push(Action::Revise(recipe));
    }
    ui.add_space(8.0);
    ui.label(
        "A model from a game or a scan may be no solid at all. Its sheets can be given a wall.",
    );
    run_on_click(
        ui.button(Command::MakeSolid.label()),
        Command::MakeSolid,
        actions,
    );
}

impl Tool for RepairTool {
    fn tab(&self) -> Tab {
        Tab::Repair
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.at);
        self.pictures.act(action);
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        self.is_repaired = context.snapshot.recipe.repair().is_some();
        if is_open {
            self.pictures.sides = self.sides(context.snapshot);
        } else {
            self.pictures.sides = None;
            self.unrepaired.clear();
            self.marks.clear();
            self.flaws_left.clear();
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let snapshot = context.snapshot;
        if context.recipe.repair().is_some() && *context.recipe != snapshot.recipe {
            card(ui, Palette::of(ui).raised, |ui| {
                working(ui, "Repairing…", context.progress);
                run_on_click(ui.button("Stop"), Command::Undo, actions);
            });
            return;
        }
        let log = snapshot.model.scene().repair_log();
        let (Some(log), Some(current)) = (log, snapshot.recipe.repair()) else {
            offer_repair(ui, snapshot, actions);
            return;
        };
        self.summary(ui, context, log);
        let is_left_open = !log.sheets.is_empty() || !log.left_open.is_empty();
        if is_left_open && current.solid_wall_mm.is_none() {
            run_on_click(
                ui.button(Command::MakeSolid.label()),
                Command::MakeSolid,
                actions,
            );
        }
        let mut repair = current.clone();
        edit_choices(&self.at, actions, |at, actions| {
            ui.add_space(4.0);
            let repair = &mut repair;
            StepLists {
                log,
                repair,
                at,
                actions,
            }
            .show(ui);
        });
        if repair != *current {
            actions.push(Action::Revise(snapshot.recipe.with_repair(Some(repair))));
        }
    }

    fn footer(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        if context.snapshot.recipe.repair().is_none() {
            return;
        }
        footer(ui, "repair buttons", |ui| {
            ui.horizontal(|ui| {
                run_on_click(primary_button(ui, "Export…"), Command::Export, actions);
                run_on_click(ui.button("Open in slicer"), Command::OpenInSlicer, actions);
            });
            hint(
                ui,
                "Each new save is repaired the same way, until you undo it. The source file is never changed.",
            );
        });
    }

    fn pictures(&self) -> Option<&dyn ToolPictures> {
        self.is_repaired.then_some(&self.pictures)
    }
}
