//! The Export tab: what reading ignored, what each format would lose, and exporting.

use crate::state::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Memo, Task, wording};
use crate::theme;
use crate::theme::Palette;
use crate::theme::{BODY, SMALL};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::outputs::{Output, OutputContent};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{card, heading, hint, icon_button, primary_button};
use crate::view::Focus;
use egui::{Align2, Rect, RichText, Sense, Ui, vec2};
use glam::{DAffine3, DQuat};
use meshloupe_core::base::{Error, Result, readable};
use meshloupe_core::edit::Recipe;
use meshloupe_core::export::{Export, Loss, LossKind};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::io::Target;
use meshloupe_core::model::PartId;
use meshloupe_core::scene::NoteKind;
use std::collections::BTreeSet;

/// A larger model is measured only in the format that is chosen.
const LARGE_TRIANGLES: usize = 300_000;

struct TargetLosses {
    losses: Vec<Loss>,
    notes: Vec<String>,
}

/// Each target so far, or why it cannot be written.
type LossTable = Vec<(Target, Result<ByIdentity<TargetLosses>, String>)>;

#[derive(Clone, PartialEq)]
struct FormatChoices {
    target: Target,
    keeps_turn: bool,
    leaves_out_hidden: bool,
}

/// What an export applies.
#[derive(Clone, PartialEq)]
struct ExportRecipe {
    edits: Recipe,
    /// For each target, the parts that it leaves out.
    left_out: Vec<(Target, BTreeSet<PartId>)>,
}

impl ExportRecipe {
    fn for_target(&self, target: Target) -> Recipe {
        let left_out = self
            .left_out
            .iter()
            .find(|(own, _)| *own == target)
            .map(|(_, parts)| parts.clone());
        self.edits
            .leaving_out(left_out.unwrap_or_default())
            .for_target(target)
    }
}

pub struct ExportTool {
    choices: FormatChoices,
    /// What another tab was trying when the user came here to export. The document does not have it.
    trial: Option<Recipe>,
    table: Job<TableInputs, LossTable>,
    /// What the table was last asked for, without the format.
    measured: Option<(Snapshot, ExportRecipe)>,
}

/// With the only format to add to what is known, for a large model.
type TableInputs = (
    Snapshot,
    ExportRecipe,
    Option<Target>,
    IgnoredInKey<LossTable>,
);

/// The usual target for each extension.
fn columns() -> Vec<Target> {
    Target::all()
        .filter(|&target| column_of(target) == target)
        .collect()
}

fn is_large(snapshot: &Snapshot) -> bool {
    snapshot.model.triangle_count() > LARGE_TRIANGLES
}

fn column_of(target: Target) -> Target {
    Target::all()
        .find(|usual| usual.extension == target.extension)
        .unwrap_or(target)
}

fn measure(
    (snapshot, recipe, only, known): &TableInputs,
    task: &Task<LossTable>,
) -> Result<LossTable> {
    let mut models = Memo::default();
    let mut table = known.0.clone();
    (task.publish)(table.clone());
    let is_wanted = |target: &Target| {
        only.is_none_or(|only| only == *target) && table.iter().all(|column| column.0 != *target)
    };
    let mut targets: Vec<_> = Target::all().filter(is_wanted).collect();
    targets.sort_by_key(|&target| (target.is_flat(), column_of(target) != target));
    for target in targets {
        let model = models.get(recipe.for_target(target), |recipe| {
            snapshot
                .model_by(recipe, task.progress)
                .map_err(|error| error.to_string())
        });
        task.progress.check()?;
        let measured = match model
            .map_err(Error::Refused)
            .and_then(|model| Export::new(&model, target, "part".as_ref(), task.progress))
        {
            Ok(export) => Ok(ByIdentity::new(TargetLosses {
                losses: export.losses,
                notes: export.notes,
            })),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => Err(error.to_string()),
        };
        table.push((target, measured));
        (task.publish)(table.clone());
    }
    Ok(table)
}

impl Tool for ExportTool {
    fn tab(&self) -> Tab {
        Tab::Export
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
        if let Action::ExportTrial(recipe) = action {
            self.trial = Some(recipe.clone());
        }
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        if is_open {
            let (snapshot, recipe) = (context.snapshot.clone(), self.recipe(context));
            let is_same =
                self.measured.replace((snapshot.clone(), recipe.clone())) == self.measured;
            let known = self
                .table
                .outcome()
                .and_then(Result::ok)
                .filter(|_| is_same)
                .unwrap_or_default();
            let only = is_large(&snapshot).then_some(self.choices.target);
            self.table
                .want((snapshot, recipe, only, IgnoredInKey(known)));
        } else {
            self.table.clear();
            self.measured = None;
            self.trial = None;
        }
    }

    fn trial_recipe(&self, context: ToolContext) -> Option<Recipe> {
        let trial = self.trial.as_ref()?;
        Some(context.snapshot.recipe.with_mesh_edits(trial.mesh_edits()))
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let (snapshot, model) = (context.snapshot, &context.snapshot.model);
        let table = self
            .table
            .outcome()
            .and_then(Result::ok)
            .unwrap_or_default();
        edit_choices(&self.choices, actions, |choices, actions| {
            ui.label(
                RichText::new("Lost on saving")
                    .font(theme::bold(12.0))
                    .weak(),
            );
            grid(ui, &table, &mut choices.target);
            hint(
                ui,
                "Measured by writing this model in memory and reading it back.",
            );
            if is_large(snapshot) {
                hint(
                    ui,
                    "It is large, so a format is measured when you choose it.",
                );
            }
            ui.add_space(4.0);
            card(ui, Palette::of(ui).raised, |ui| {
                self.chosen(ui, &table, context, choices, actions)
            });
        });

        heading(
            ui,
            &format!("On reading this {}", model.scene().format_name()),
        );
        if let Some(mm) = model.scene().tolerance_mm() {
            tolerance(ui, mm, actions);
        }
        if model.scene().notes().is_empty() {
            hint(ui, "Nothing was ignored or had to be recovered.");
        }
        for note in model.scene().notes() {
            let kind = if note.kind == NoteKind::Recovered {
                "Recovered"
            } else {
                "Left out"
            };
            ui.label(
                RichText::new(format!("{kind} · {}", wording::printable(&note.message))).size(12.0),
            );
        }
    }
}

impl ExportTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        let choices = FormatChoices {
            target: Target::THREE_MF,
            keeps_turn: true,
            leaves_out_hidden: true,
        };
        Self {
            choices,
            trial: None,
            measured: None,
            table: Job::new(jobs, "Measuring losses", measure),
        }
    }

    fn recipe(
        &self,
        ToolContext {
            snapshot, parts, ..
        }: ToolContext,
    ) -> ExportRecipe {
        let edits = snapshot
            .recipe
            .with_mesh_edits(self.trial.as_ref().unwrap_or(&snapshot.recipe).mesh_edits());
        let targets =
            Target::all().filter(|_| self.choices.leaves_out_hidden && !parts.hidden.is_empty());
        ExportRecipe {
            edits: if self.choices.keeps_turn {
                edits
            } else {
                edits.turned(DQuat::IDENTITY)
            },
            left_out: targets
                .map(|target| (target, parts.left_out_of(target, &snapshot.model)))
                .collect(),
        }
    }

    fn chosen(
        &self,
        ui: &mut Ui,
        table: &LossTable,
        context: ToolContext,
        choices: &mut FormatChoices,
        actions: &mut Vec<Action>,
    ) {
        let (palette, target, snapshot) = (Palette::of(ui), self.choices.target, context.snapshot);
        let recipe = self.recipe(context).for_target(target);
        let title = format!("As {}", target.name);
        ui.label(RichText::new(&title).font(theme::bold(13.0)));
        let measured = table
            .iter()
            .find(|column| column.0 == target)
            .map(|column| &column.1);
        match measured.map(|measured| measured.as_deref()) {
            None => _ = hint(ui, "Measuring…"),
            Some(Err(error)) => _ = ui.colored_label(palette.bad, wording::sentence(error)),
            Some(Ok(TargetLosses { losses, notes })) => {
                if losses.is_empty() {
                    ui.colored_label(palette.good, "Nothing of this model is lost.");
                }
                let view_from_export =
                    DAffine3::from_quat(snapshot.recipe.turn() * recipe.turn().inverse());
                for loss in losses {
                    if let Some(bounds) = loss_row(ui, loss) {
                        let (bounds, message) = (
                            bounds.transformed(&view_from_export),
                            wording::printable(&loss.message),
                        );
                        actions.push(Action::GoTo(Focus::on_bounds(
                            bounds,
                            &title,
                            message,
                            palette.warn,
                        )));
                    }
                }
                for note in notes {
                    hint(ui, note);
                }
            }
        }
        if column_of(target) == Target::STL {
            let mut as_text = target == Target::TEXT_STL;
            if ui.checkbox(&mut as_text, "As text").changed() {
                choices.target = if as_text {
                    Target::TEXT_STL
                } else {
                    Target::STL
                };
            }
        }
        if snapshot.recipe.turn() != DQuat::IDENTITY {
            ui.checkbox(&mut choices.keeps_turn, "Turned, as it lies in the view");
        }
        let hidden = context.parts.left_out_of(target, &snapshot.model).len();
        if hidden > 0 {
            let text = format!("Without the {}", readable::counted(hidden, "hidden part"));
            ui.checkbox(&mut choices.leaves_out_hidden, text);
        }
        let edits = wording::mesh_edits(&recipe);
        if !edits.is_empty() {
            hint(
                ui,
                format!(
                    "With {}: {edits}.",
                    if self.trial.is_some() {
                        "what you tried"
                    } else {
                        "the edits in use"
                    }
                ),
            );
        }
        // The losses are shown first.
        let export = ui.add_enabled_ui(matches!(measured, Some(Ok(_))), |ui| {
            primary_button(ui, &format!("Export as {}…", target.name))
        });
        if export.inner.clicked() {
            actions.push(Action::AskToSave(Output::new(
                snapshot,
                OutputContent::Export { recipe, target },
            )));
        }
    }
}

fn tolerance(ui: &mut Ui, in_use: f64, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.label("Meshed to within");
        egui::ComboBox::from_id_salt("tolerance")
            .selected_text(readable::length(in_use))
            .show_ui(ui, |ui| {
                for mm in [0.002, 0.005, 0.01, 0.02, 0.05, 0.1] {
                    if ui
                        .selectable_label(mm == in_use, readable::length(mm))
                        .clicked()
                    {
                        actions.push(Action::SetTolerance(mm));
                    }
                }
            })
            .response
            .accessible_name("Tolerance");
    });
}

/// Returns the loss's place if the user asks to see it.
fn loss_row(ui: &mut Ui, loss: &Loss) -> Option<Bounds> {
    let name = format!("Show where: {}", loss.kind.title());
    let message =
        |ui: &mut Ui| ui.label(RichText::new(wording::printable(&loss.message)).size(12.0));
    let button = |ui: &mut Ui| {
        loss.place
            .filter(|_| icon_button(ui, icons::CROSSHAIR, &name, "Show where").clicked())
    };
    egui::Sides::new()
        .height(16.0)
        .shrink_left()
        .wrap()
        .show(ui, message, button)
        .1
}

/// A column a format, which a click chooses, and a row for each kind of loss that any has.
fn grid(ui: &mut Ui, table: &LossTable, chosen: &mut Target) {
    let columns = columns();
    const LINE: f32 = 22.0;
    let palette = Palette::of(ui);
    let losses = |target| {
        table
            .iter()
            .find(|column| column.0 == target)
            .map(|column| column.1.as_ref().ok())
    };
    let kinds: BTreeSet<LossKind> = table
        .iter()
        .flat_map(|column| &column.1)
        .flat_map(|measured| measured.losses.iter().map(|loss| loss.kind))
        .collect();
    let (rect, _) = ui.allocate_exact_size(
        vec2(
            ui.available_width(),
            LINE * (1 + kinds.len().max(1)) as f32 + 6.0,
        ),
        Sense::hover(),
    );
    let (width, row_middle) = (
        (rect.width() - 74.0) / columns.len() as f32,
        |row: usize| rect.top() + 3.0 + LINE * (row as f32 + 0.5),
    );
    let titles = kinds
        .iter()
        .map(|kind| kind.title())
        .chain(kinds.is_empty().then_some("Keeps all"));
    titles.zip(1..).for_each(|(title, row)| {
        _ = ui.painter().text(
            [rect.left(), row_middle(row)].into(),
            Align2::LEFT_CENTER,
            title,
            BODY,
            palette.weak,
        )
    });
    for (index, target) in columns.into_iter().enumerate() {
        let column = Rect::from_min_size(
            rect.min + vec2(74.0 + width * index as f32, 0.0),
            vec2(width, rect.height()),
        );
        let response = ui.interact(column, ui.make_persistent_id(target.name), Sense::click());
        let is_chosen = column_of(*chosen) == target;
        response.widget_info(|| {
            egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, target.name)
        });
        if is_chosen || response.hovered() || response.has_focus() {
            ui.painter().rect_filled(
                column,
                6.0,
                if is_chosen {
                    ui.visuals().selection.bg_fill
                } else {
                    palette.raised
                },
            );
        }
        let cell = |row: usize, text: &str, font, color| {
            ui.painter().text(
                [column.center().x, row_middle(row)].into(),
                Align2::CENTER_CENTER,
                text,
                font,
                color,
            )
        };
        cell(0, target.name, theme::bold(12.0), palette.text);
        for (kind, row) in kinds
            .iter()
            .copied()
            .map(Some)
            .chain(kinds.is_empty().then_some(None))
            .zip(1..)
        {
            let of_kind = |measured: &ByIdentity<TargetLosses>| {
                measured
                    .losses
                    .iter()
                    .find(|loss| Some(loss.kind) == kind)
                    .map(cell_text)
            };
            let (text, color) = match losses(if is_chosen { *chosen } else { target })
                .map(|losses| losses.map(of_kind))
            {
                None => ("…".into(), palette.weak),
                Some(None) => (icons::X.into(), palette.bad),
                Some(Some(None)) => (icons::CHECK.into(), palette.good),
                Some(Some(Some(text))) => (text, palette.warn),
            };
            cell(row, &text, SMALL, color);
        }
        if response.clicked() {
            *chosen = target;
        }
    }
}

fn cell_text(loss: &Loss) -> String {
    match (loss.count, loss.shift_mm) {
        (Some(count), _) => wording::compact(count),
        (_, Some(mm)) if mm < 1e-4 => format!("{} nm", (mm * 1e6).ceil()),
        (_, Some(mm)) if mm < 0.1 => format!("{} µm", readable::significant(mm * 1e3, 1)),
        (_, Some(mm)) => format!("{} mm", readable::significant(mm, 1)),
        _ => "lost".into(),
    }
}
