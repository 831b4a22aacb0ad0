//! The Export tab: what reading ignored, what each format would lose, and exporting.

mod grid;
mod losses;

use crate::state::Snapshot;
use crate::support::{IgnoredInKey, Job, JobMonitor, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::outputs::{Output, OutputContent};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{card, heading, hint, icon_button, primary_button, working};
use crate::view::Focus;
use egui::{RichText, Ui};
use losses::{ExportRecipe, LossTable, TableInputs, TargetLosses, usual_variant};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::Verdict;
use meshloupe_core::export::Loss;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::io::Target;
use meshloupe_core::scene::{NoteKind, Scene};

/// A model with more triangles is measured only in the format that is chosen.
const LARGE_TRIANGLES: usize = 300_000;
/// The tolerances to which a STEP file can be meshed again.
const TOLERANCES_MM: [f64; 6] = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1];

#[derive(Clone, PartialEq)]
struct FormatChoices {
    target: Target,
    leaves_out_hidden: bool,
}

pub struct ExportTool {
    choices: FormatChoices,
    table: Job<TableInputs, LossTable>,
    /// The snapshot and the recipe that the table was last asked for.
    measured: Option<(Snapshot, ExportRecipe)>,
}

fn is_large(snapshot: &Snapshot) -> bool {
    snapshot.model.triangle_count() > LARGE_TRIANGLES
}

impl Tool for ExportTool {
    fn tab(&self) -> Tab {
        Tab::Export
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        if !is_open {
            self.table.clear();
            self.measured = None;
            return;
        }
        let snapshot = context.snapshot.clone();
        let recipe = self.recipe(context);
        let wanted = Some((snapshot.clone(), recipe.clone()));
        let known = if self.measured == wanted {
            self.loss_table()
        } else {
            LossTable::default()
        };
        self.measured = wanted;
        self.table.want(TableInputs {
            only: is_large(&snapshot).then_some(self.choices.target),
            snapshot,
            recipe,
            known: IgnoredInKey(known),
        });
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let table = self.loss_table();
        edit_choices(&self.choices, actions, |choices, actions| {
            effect_on_print(ui, &table, choices.target, context);
            heading(ui, "Choose a format");
            grid::show(ui, &table, &mut choices.target);
            hint(
                ui,
                "The table shows what each loses, measured by writing this model in memory and reading it back.",
            );
            if is_large(context.snapshot) {
                hint(
                    ui,
                    "It is large, so a format is measured when you choose it.",
                );
            }
            ui.add_space(4.0);
            card(ui, Palette::of(ui).raised, |ui| {
                self.chosen_format(ui, &table, context, choices, actions)
            });
        });
        reading_notes(ui, context.snapshot.model.scene(), actions);
    }
}

impl ExportTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        let choices = FormatChoices {
            target: Target::THREE_MF,
            leaves_out_hidden: true,
        };
        Self {
            choices,
            measured: None,
            table: Job::new(jobs, "Measuring losses", losses::measure),
        }
    }

    /// Returns what has been measured so far.
    fn loss_table(&self) -> LossTable {
        self.table
            .outcome()
            .and_then(Result::ok)
            .unwrap_or_default()
    }

    fn recipe(&self, context: ToolContext) -> ExportRecipe {
        let ToolContext {
            snapshot, parts, ..
        } = context;
        let edits = snapshot.recipe.clone();
        let mut left_out = Vec::new();
        if self.choices.leaves_out_hidden && !parts.hidden.is_empty() {
            for target in Target::all() {
                left_out.push((target, parts.left_out_of(target, &snapshot.model)));
            }
        }
        ExportRecipe { edits, left_out }
    }

    /// Shows what the chosen format loses, its options, and the button that exports.
    fn chosen_format(
        &self,
        ui: &mut Ui,
        table: &LossTable,
        context: ToolContext,
        choices: &mut FormatChoices,
        actions: &mut Vec<Action>,
    ) {
        let snapshot = context.snapshot;
        let target = self.choices.target;
        let recipe = self.recipe(context).for_target(target);
        let title = format!("As {}", target.name);
        ui.label(RichText::new(&title).font(theme::bold(13.0)));
        let measured = table.get(target);
        format_options(ui, target, context, choices);
        if let Some(report) = snapshot
            .report
            .as_ref()
            .filter(|report| report.verdict() == Verdict::Fail)
        {
            ui.colored_label(
                Palette::of(ui).bad,
                format!("As it is shown · {}", wording::headline(report)),
            );
        }
        let is_ready = matches!(measured, Some(Ok(_))) && *context.recipe == snapshot.recipe;
        // The button waits until the user can see what would be lost.
        let export = ui.add_enabled_ui(is_ready, |ui| {
            primary_button(ui, &format!("Export as {}…", target.name))
        });
        if export.inner.clicked() {
            let output = Output::new(snapshot, OutputContent::Export { recipe, target });
            actions.push(Action::AskToSave(output));
        }
        // The list can be long, and must not push the button out of view.
        match measured {
            None => _ = hint(ui, "Measuring…"),
            Some(Err(error)) => _ = ui.colored_label(Palette::of(ui).bad, wording::sentence(error)),
            Some(Ok(losses)) => loss_list(ui, losses, &title, actions),
        }
    }
}

/// Says whether the chosen format changes the print, which is what matters most about its losses.
fn effect_on_print(ui: &mut Ui, table: &LossTable, target: Target, context: ToolContext) {
    let palette = Palette::of(ui);
    let (text, color) = match table.get(target) {
        None => {
            return card(ui, palette.raised, |ui| {
                working(ui, "Measuring what is lost…", context.progress)
            });
        }
        Some(Err(_)) => ("It cannot be written in this format.", palette.bad),
        Some(Ok(measured)) if measured.changes_the_print() => {
            (wording::effect_on_print(&measured.losses), palette.warn)
        }
        Some(Ok(measured)) => (wording::effect_on_print(&measured.losses), palette.good),
    };
    let text = RichText::new(text.trim_end_matches('.'))
        .font(theme::bold(14.0))
        .color(color);
    card(ui, palette.tinted(color), |ui| ui.label(text));
}

/// Shows those options that make a difference for this model and this target.
fn format_options(ui: &mut Ui, target: Target, context: ToolContext, choices: &mut FormatChoices) {
    let snapshot = context.snapshot;
    if usual_variant(target) == Target::STL {
        let mut as_text = target == Target::TEXT_STL;
        if ui.checkbox(&mut as_text, "As text").changed() {
            choices.target = if as_text {
                Target::TEXT_STL
            } else {
                Target::STL
            };
        }
    }
    let hidden = context.parts.left_out_of(target, &snapshot.model).len();
    if hidden > 0 {
        let text = format!("Without the {}", readable::counted(hidden, "hidden part"));
        ui.checkbox(&mut choices.leaves_out_hidden, text);
    }
}

fn loss_list(ui: &mut Ui, measured: &TargetLosses, title: &str, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    if measured.losses.is_empty() {
        ui.colored_label(palette.good, "Nothing of this model is lost.");
    }
    for loss in &measured.losses {
        if let Some(bounds) = loss_row(ui, loss) {
            let message = wording::printable(&loss.message);
            let focus = Focus::on_bounds(bounds, title, message, palette.warn);
            actions.push(Action::GoTo(focus));
        }
    }
    for note in &measured.notes {
        hint(ui, note);
    }
}

/// Shows one loss. Returns its place if the user asks to see it.
fn loss_row(ui: &mut Ui, loss: &Loss) -> Option<Bounds> {
    let palette = Palette::of(ui);
    let color = if loss.changes_the_print() {
        palette.warn
    } else {
        palette.weak
    };
    let message = RichText::new(wording::printable(&loss.message))
        .size(12.0)
        .color(color);
    let sides = egui::Sides::new().height(16.0).shrink_left().wrap();
    let (_, asked_for) = sides.show(
        ui,
        |ui| ui.label(message),
        |ui| {
            let place = loss.place?;
            let name = format!("Show where: {}", loss.kind.title());
            let button = icon_button(ui, icons::CROSSHAIR, &name, "Show where");
            button.clicked().then_some(place)
        },
    );
    asked_for
}

/// Shows what was left out or recovered when the file was read.
fn reading_notes(ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
    heading(ui, &format!("On reading this {}", scene.format_name()));
    if let Some(mm) = scene.tolerance_mm() {
        ui.horizontal(|ui| tolerance_selector(ui, mm, actions));
    }
    if scene.notes().is_empty() {
        hint(ui, "Nothing was ignored or had to be recovered.");
    }
    for note in scene.notes() {
        let mut text = wording::printable(&note.message);
        if note.kind == NoteKind::Recovered {
            text = format!("Recovered · {text}");
        }
        ui.label(RichText::new(text).size(12.0));
    }
}

fn tolerance_selector(ui: &mut Ui, in_use_mm: f64, actions: &mut Vec<Action>) {
    ui.label("Meshed to within");
    let selector = egui::ComboBox::from_id_salt("tolerance")
        .selected_text(readable::length(in_use_mm))
        .show_ui(ui, |ui| {
            for mm in TOLERANCES_MM {
                let item = ui.selectable_label(mm == in_use_mm, readable::length(mm));
                if item.clicked() {
                    actions.push(Action::SetTolerance(mm));
                }
            }
        });
    selector.response.accessible_name("Tolerance");
}
