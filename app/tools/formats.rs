//! The Formats tab: what reading ignored, what each format would lose, and exporting.

use crate::actions::{Action, Purpose};
use crate::jobs::{Background, Job, Task};
use crate::panels::widgets::{card, heading, hint, icon_button, primary_button};
use crate::shared::Shared;
use crate::theme::{self, BODY, Palette, SMALL};
use crate::viewport::Focus;
use crate::{icons, words};
use egui::{Align2, Rect, RichText, Sense, Ui, vec2};
use glam::{DAffine3, DQuat};
use meshloupe_core::export::{Export, Loss, LossKind, Target};
use meshloupe_core::scene::NoteKind;
use meshloupe_core::{Error, Model, Options, Result, Scene, amount};
use std::collections::BTreeSet;

const COLUMNS: [Target; 5] = [Target::Stl, Target::Obj, Target::ThreeMf, Target::Ply, Target::Glb];

/// For each target so far, its losses or why it cannot be written.
type Table = Vec<(Target, Result<Shared<Vec<Loss>>, String>)>;

pub struct Formats {
    target: Target,
    keeps_turn: bool,
    table: Job<(Shared<Scene>, Options), Table>,
}

fn measure((scene, options): &(Shared<Scene>, Options), task: &Task<Table>) -> Result<Table> {
    let (model, mut table) = (Model::new(scene.0.clone(), *options), Table::new());
    for target in COLUMNS.into_iter().chain([Target::TextStl]) {
        match Export::new(&model, target, "part".as_ref(), task.progress) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            export => table.push((
                target,
                export.map(|export| Shared::new(export.losses)).map_err(|error| error.to_string()),
            )),
        }
        (task.publish)(table.clone());
    }
    Ok(table)
}

impl Formats {
    pub fn new(background: &Background) -> Self {
        Self {
            target: Target::ThreeMf,
            keeps_turn: false,
            table: Job::new(background, "Measuring losses", measure),
        }
    }

    /// What an export applies, of the options in use.
    pub fn export_options(&self, options: Options) -> Options {
        if self.keeps_turn { options } else { Options { turn: DQuat::IDENTITY, ..options } }
    }

    pub fn rest(&self) {
        self.table.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        let table = self
            .table
            .get((Shared(model.scene.clone()), self.export_options(model.options)))
            .unwrap_or_default();
        ui.label(RichText::new("Lost on saving").font(theme::bold(12.0)).weak());
        self.grid(ui, &table);
        hint(ui, "Measured by writing this model in memory and reading it back.");
        ui.add_space(4.0);
        card(ui, Palette::of(ui).raised, |ui| self.chosen(ui, &table, model, actions));

        heading(ui, &format!("On reading this {}", model.scene.format.name()));
        if model.scene.notes.is_empty() {
            hint(ui, "Nothing was ignored or had to be recovered.");
        }
        for note in &model.scene.notes {
            let kind = if note.kind == NoteKind::Recovered { "Recovered" } else { "Left out" };
            ui.label(RichText::new(format!("{kind} · {}", words::printable(&note.message))).size(12.0));
        }
    }

    fn column(&self) -> Target {
        if self.target == Target::TextStl { Target::Stl } else { self.target }
    }

    /// A column a format, which a click chooses, and a row for each kind of loss that any has.
    fn grid(&mut self, ui: &mut Ui, table: &Table) {
        const LINE: f32 = 22.0;
        let palette = Palette::of(ui);
        let losses =
            |target| table.iter().find(|column| column.0 == target).map(|column| column.1.as_ref().ok());
        let kinds: BTreeSet<LossKind> = table
            .iter()
            .flat_map(|column| &column.1)
            .flat_map(|losses| losses.iter().map(|loss| loss.kind))
            .collect();
        let (rect, _) = ui.allocate_exact_size(
            vec2(ui.available_width(), LINE * (1 + kinds.len().max(1)) as f32 + 6.0),
            Sense::hover(),
        );
        let (width, row_middle) =
            ((rect.width() - 74.0) / 5.0, |row: usize| rect.top() + 3.0 + LINE * (row as f32 + 0.5));
        let titles = kinds.iter().map(|kind| kind.title()).chain(kinds.is_empty().then_some("Keeps all"));
        titles.zip(1..).for_each(|(title, row)| {
            _ = ui.painter().text(
                [rect.left(), row_middle(row)].into(),
                Align2::LEFT_CENTER,
                title,
                BODY,
                palette.weak,
            )
        });
        for (index, target) in COLUMNS.into_iter().enumerate() {
            let column = Rect::from_min_size(
                rect.min + vec2(74.0 + width * index as f32, 0.0),
                vec2(width, rect.height()),
            );
            let response = ui.interact(column, ui.make_persistent_id(target.name()), Sense::click());
            let is_chosen = self.column() == target;
            response.widget_info(|| {
                egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, target.name())
            });
            if is_chosen || response.hovered() || response.has_focus() {
                ui.painter().rect_filled(
                    column,
                    6.0,
                    if is_chosen { ui.visuals().selection.bg_fill } else { palette.raised },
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
            cell(0, target.name(), theme::bold(12.0), palette.text);
            for (kind, row) in
                kinds.iter().copied().map(Some).chain(kinds.is_empty().then_some(None)).zip(1..)
            {
                let of_kind = |losses: &Shared<Vec<Loss>>| {
                    losses.iter().find(|loss| Some(loss.kind) == kind).map(cell_text)
                };
                let (text, color) = match losses(if is_chosen { self.target } else { target })
                    .map(|losses| losses.map(of_kind))
                {
                    None => ("…".into(), palette.weak),
                    Some(None) => (icons::X.into(), palette.bad),
                    Some(Some(None)) => (icons::CHECK.into(), palette.good),
                    Some(Some(Some(text))) => (text, palette.warn),
                };
                cell(row, &text, SMALL, color);
            }
            self.target = if response.clicked() { target } else { self.target };
        }
    }

    fn chosen(&mut self, ui: &mut Ui, table: &Table, model: &Model, actions: &mut Vec<Action>) {
        let palette = Palette::of(ui);
        ui.label(RichText::new(format!("As {}", self.target.name())).font(theme::bold(13.0)));
        let measured = table.iter().find(|column| column.0 == self.target).map(|column| &column.1);
        match measured {
            None => _ = hint(ui, "Measuring…"),
            Some(Err(error)) => _ = ui.colored_label(palette.bad, words::sentence(error)),
            Some(Ok(losses)) if losses.is_empty() => {
                _ = ui.colored_label(palette.good, "Nothing of this model is lost.")
            }
            Some(Ok(losses)) => {
                for loss in losses.iter() {
                    let message = words::printable(&loss.message);
                    let show = |ui: &mut Ui| {
                        loss.place.filter(|_| {
                            icon_button(
                                ui,
                                icons::CROSSHAIR,
                                &format!("Show where: {}", loss.kind.title()),
                                "Show where",
                            )
                            .clicked()
                        })
                    };
                    let (_, place) = egui::Sides::new().height(16.0).shrink_left().wrap().show(
                        ui,
                        |ui| ui.label(RichText::new(&message).size(12.0)),
                        show,
                    );
                    let turn = DAffine3::from_quat(
                        model.options.turn * self.export_options(model.options).turn.inverse(),
                    );
                    actions.extend(place.map(|bounds| {
                        Action::GoTo(Focus::on_bounds(
                            bounds.transformed(&turn),
                            &format!("As {}", self.target.name()),
                            message,
                            palette.warn,
                        ))
                    }));
                }
            }
        }
        if self.column() == Target::Stl {
            let mut as_text = self.target == Target::TextStl;
            ui.checkbox(&mut as_text, "As text");
            self.target = if as_text { Target::TextStl } else { Target::Stl };
        }
        if model.options.turn != DQuat::IDENTITY {
            ui.checkbox(&mut self.keeps_turn, "Turned, as it lies in the view");
        }
        if model.options != model.options.untouched() {
            hint(ui, format!("With the weld in use ({}).", model.options.weld));
        }
        // The losses are shown first.
        let export = ui.add_enabled_ui(matches!(measured, Some(Ok(_))), |ui| {
            primary_button(ui, &format!("Export as {}…", self.target.name()))
        });
        actions.extend(export.inner.clicked().then_some(Action::Ask(Purpose::Export(self.target))));
    }
}

fn cell_text(loss: &Loss) -> String {
    match (loss.count, loss.shift_mm) {
        (Some(count), _) => words::compact(count),
        (_, Some(mm)) if mm < 1e-4 => format!("{} nm", (mm * 1e6).ceil()),
        (_, Some(mm)) if mm < 0.1 => format!("{} µm", amount::significant(mm * 1e3, 1)),
        (_, Some(mm)) => format!("{} mm", amount::significant(mm, 1)),
        _ => "lost".into(),
    }
}
