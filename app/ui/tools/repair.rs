//! The Repair tab: what the document's repair did, step by step, beside the file as it is.

use crate::gpu::{DepthMode, ModelPass, OverlayBuilder, RenderMeshes, Style};
use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, Task, unsound_as_written, wording};
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::before_after::{BeforeAfter, Side};
use crate::ui::tools::tool::{Tool, ToolContext, ToolPictures};
use crate::ui::widgets::{self, Row, card, heading, hint, panel_frame, primary_button};
use crate::view::{Focus, Legend, Markers};
use egui::{Color32, Margin, Panel, RichText, Ui};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::edit::Repair;
use meshloupe_core::export::Export;
use meshloupe_core::geometry::Triangle;
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{RepairLog, RepairPlace, RepairStep, Scene};
use std::collections::BTreeSet;

/// The step and the number of the place that the user went to last.
#[derive(Clone, Default, PartialEq)]
struct AtPlace(Option<(RepairStep, usize)>);

#[derive(Clone)]
struct Unrepaired {
    side: Side,
    report: ByIdentity<Report>,
}

type MarkInputs = (ByIdentity<Model>, Option<ByIdentity<Report>>);

pub struct RepairTool {
    at: AtPlace,
    /// Until it is, there is no "after" to show.
    is_repaired: bool,
    pictures: BeforeAfter,
    unrepaired: Job<(ByIdentity<Scene>, Pipeline, Style), Unrepaired>,
    /// What is drawn on the two sides.
    marks: Job<MarkInputs, [Markers; 2]>,
    /// What is still wrong once it is written and read back.
    left: Job<ByIdentity<Model>, Vec<String>>,
}

fn defects(model: &Model, report: &Report) -> Markers {
    let repairable = report
        .findings
        .iter()
        .filter(|finding| finding.is_repairable());
    Markers::new(
        model,
        repairable.map(|finding| &finding.places[..]),
        &BTreeSet::new(),
    )
}

fn check_unrepaired(
    (scene, pipeline, style): &(ByIdentity<Scene>, Pipeline, Style),
    task: &Task<Unrepaired>,
) -> Result<Unrepaired> {
    let Checked { model, report } = pipeline.run(scene.0.clone(), task.progress)?;
    let (markers, meshes) = (
        defects(&model, &report),
        RenderMeshes::new(&model, *style, true, task.progress)?,
    );
    let side = Side {
        model_pass: ModelPass::new(ByIdentity(model), ByIdentity::new(meshes)),
        markers,
        legend: None,
    };
    Ok(Unrepaired {
        side,
        report: ByIdentity(report),
    })
}

fn mark((model, report): &MarkInputs, _: &Task<[Markers; 2]>) -> Result<[Markers; 2]> {
    let log = model.scene().repair_log().cloned().unwrap_or_default();
    let overlay = |faces: &[Triangle], color: Color32, depth: DepthMode| {
        let mut overlay = OverlayBuilder::around(model.bounds());
        for &face in faces {
            overlay.face(face, color.to_array(), [0.0; 3]);
        }
        overlay.finish(depth, None)
    };
    let before = Markers {
        overlays: vec![overlay(
            &log.removed,
            theme::REMOVED,
            DepthMode::ThroughSurface,
        )],
        ..Markers::default()
    };
    let mut after = report
        .as_ref()
        .map(|report| defects(model, report))
        .unwrap_or_default();
    after.overlays.extend([
        overlay(&log.changed, theme::CHANGED, DepthMode::OnSurface),
        overlay(&log.added, theme::ADDED, DepthMode::ThroughSurface),
    ]);
    Ok([before, after])
}

/// One part is written as STL, which is the hardest to survive, and several as 3MF, which keeps them apart.
fn left_as_written(model: &ByIdentity<Model>, task: &Task<Vec<String>>) -> Result<Vec<String>> {
    let target = if model.placements().len() == 1 {
        Target::STL
    } else {
        Target::THREE_MF
    };
    unsound_as_written(
        &Export::new(model, target, "part".as_ref(), task.progress)?,
        task.progress,
    )
}

fn legend<const N: usize>(entries: [(Color32, &str, &[Triangle]); N]) -> Option<Legend> {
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
            unrepaired: Job::new(jobs, "Checking the file as it is", check_unrepaired),
            marks: Job::new(jobs, "Marking the repair", mark),
            left: Job::new(jobs, "Checking it as written", left_as_written),
        }
    }

    fn sides(&self, ToolContext { snapshot, .. }: ToolContext) -> Option<[(Side, String); 2]> {
        let (preferences, log) = (&snapshot.preferences, snapshot.model.scene().repair_log()?);
        self.marks
            .want((snapshot.model.clone(), snapshot.final_report().cloned()));
        self.left.want(snapshot.model.clone());
        let pipeline = preferences.pipeline(&snapshot.recipe.with_repair(None));
        let mut before = self
            .unrepaired
            .get((snapshot.source.clone(), pipeline, preferences.style))?
            .side;
        let [removed, markers] = self.marks.latest()?;
        before.markers.overlays.extend(removed.overlays);
        before.legend = legend([(theme::REMOVED, "Removed", &log.removed)]);
        let after = Side {
            model_pass: ModelPass::new(snapshot.model.clone(), snapshot.meshes.clone()),
            markers,
            legend: legend([
                (theme::ADDED, "Added", &log.added),
                (theme::CHANGED, "Moved or turned", &log.changed),
            ]),
        };
        Some([
            (before, "Before".into()),
            (after, "After the repair".into()),
        ])
    }

    fn summary(&self, ui: &mut Ui, snapshot: &Snapshot, log: &RepairLog) {
        let palette = Palette::of(ui);
        let before = self
            .unrepaired
            .outcome()
            .and_then(Result::ok)
            .map(|unrepaired| unrepaired.report);
        let left = self
            .left
            .outcome()
            .map(|left| left.unwrap_or_else(|error| vec![error]));
        let (Some(before), Some(after), Some(left)) = (before, snapshot.final_report(), left)
        else {
            card(ui, palette.raised, |ui| ui.weak("Checking the result…"));
            return;
        };
        let (title, color) = match (left.is_empty(), log.counts.is_empty()) {
            (true, true) => ("It was sound, and is unchanged".into(), palette.good),
            (true, false) => ("Repaired: a sound solid as written".into(), palette.good),
            (false, _) => (format!("Not mended: {}", left.join(", ")), palette.warn),
        };
        card(ui, palette.tinted(color), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(RichText::new(title).font(theme::bold(14.0)).color(color));
            for line in wording::repair_measures(log, &before.totals, &after.totals)
                .into_iter()
                .chain(wording::sheets(log))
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

/// A row for each step that did something or is switched off.
fn steps(
    ui: &mut Ui,
    log: &RepairLog,
    repair: &mut Repair,
    at: &mut AtPlace,
    actions: &mut Vec<Action>,
) {
    let listed: BTreeSet<RepairStep> = log
        .counts
        .keys()
        .chain(log.places.keys())
        .chain(&repair.skipped)
        .copied()
        .collect();
    for step in listed {
        let places = log.places.get(&step).map_or(&[][..], Vec::as_slice);
        let count = log.counts.get(&step).copied().unwrap_or(0);
        let mut is_taken = !repair.skipped.contains(&step);
        let stepper = |ui: &mut Ui| {
            let turned = ui.add_enabled_ui(!places.is_empty(), |ui| {
                widgets::stepper(
                    ui,
                    &format!("place of {}", step.title().to_lowercase()),
                    ["Previous", "Next"],
                )
            });
            ui.weak(readable::count(count))
                .on_hover_text(wording::sentence(&step.describe(count)));
            turned.inner
        };
        let (_, turned) =
            egui::Sides::new().show(ui, |ui| ui.checkbox(&mut is_taken, step.title()), stepper);
        toggle(&mut repair.skipped, step, !is_taken);
        if let Some(turned) = turned {
            let index = widgets::stepped(
                at.0.filter(|(own, _)| *own == step).map(|(_, index)| index),
                turned,
                places.len(),
            );
            go_to(log, step, index, at, actions);
        }
    }
}

/// A hole has the width that its finding gives. Any other place has the diagonal of its box.
fn size_text(place: &RepairPlace) -> String {
    match place.span {
        Some(span) => format!("{} wide", readable::length(span.length())),
        None => format!("{} across", readable::length(place.bounds.diagonal())),
    }
}

fn go_to(
    log: &RepairLog,
    step: RepairStep,
    index: usize,
    at: &mut AtPlace,
    actions: &mut Vec<Action>,
) {
    let places = &log.places[&step];
    let title = format!(
        "{}, {} of {}",
        step.title(),
        readable::count(index + 1),
        readable::count(places.len())
    );
    let bounds = places[index].bounds;
    actions.push(Action::GoTo(Focus::on_bounds(
        bounds,
        &title,
        size_text(&places[index]),
        theme::ADDED,
    )));
    at.0 = Some((step, index));
}

fn holes(
    ui: &mut Ui,
    log: &RepairLog,
    repair: &mut Repair,
    at: &mut AtPlace,
    actions: &mut Vec<Action>,
) {
    let Some(holes) = log.places.get(&RepairStep::FillHoles) else {
        return;
    };
    heading(ui, "Holes");
    widgets::list(ui, "holes", holes.len(), 8, None, |ui, index| {
        let (hole, text) = (holes[index], format!("Hole {}", index + 1));
        let is_left = repair.left_holes.contains(&hole.key);
        let row = Row {
            text: &text,
            detail: &size_text(&hole),
            is_selected: at.0 == Some((RepairStep::FillHoles, index)),
            is_weak: is_left,
            reserved: 60.0,
            ..Row::default()
        };
        let verb = if is_left { "Fill" } else { "Leave" };
        let (response, button) = row.show_with(ui, |ui| {
            ui.small_button(verb)
                .accessible_name(format!("{verb} hole {}", index + 1))
        });
        toggle(
            &mut repair.left_holes,
            hole.key,
            is_left != button.clicked(),
        );
        if response.clicked() {
            go_to(log, RepairStep::FillHoles, index, at, actions);
        }
    });
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T, is_in: bool) {
    if is_in {
        set.insert(item);
    } else {
        set.remove(&item);
    }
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
        self.pictures.sides = is_open.then(|| self.sides(context)).flatten();
        if !is_open {
            self.unrepaired.clear();
            self.marks.clear();
            self.left.clear();
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        ToolContext { snapshot, .. }: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let Some((log, current)) = snapshot
            .model
            .scene()
            .repair_log()
            .zip(snapshot.recipe.repair())
        else {
            ui.label(
                "A repair closes cracks, fills holes, turns faces outward and unites overlaps.",
            );
            hint(
                ui,
                "Nothing has been changed yet. You can undo it, and the source file is never changed.",
            );
            if primary_button(ui, "Repair it").clicked() {
                actions.push(Action::Revise(
                    snapshot.recipe.with_repair(Some(Repair::default())),
                ));
            }
            return;
        };
        self.summary(ui, snapshot, log);
        let mut repair = current.clone();
        edit_choices(&self.at, actions, |at, actions| {
            ui.add_space(4.0);
            steps(ui, log, &mut repair, at, actions);
            holes(ui, log, &mut repair, at, actions);
        });
        if repair != *current {
            actions.push(Action::Revise(snapshot.recipe.with_repair(Some(repair))));
        }
    }

    fn footer(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        if context.snapshot.recipe.repair().is_none() {
            return;
        }
        Panel::bottom("repair buttons").frame(panel_frame(Margin::symmetric(12, 8))).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (button, command) in [(primary_button(ui, "Export…"), Command::Export), (ui.button("Open in slicer"), Command::OpenInSlicer)] {
                    actions.extend(button.on_hover_text(command.tooltip(ui.ctx())).clicked().then_some(command.into()));
                }
            });
            hint(ui, "Each new save is repaired the same way, until you undo it. The source file is never changed.");
        });
    }

    fn pictures(&self) -> Option<&dyn ToolPictures> {
        self.is_repaired.then_some(&self.pictures)
    }
}
