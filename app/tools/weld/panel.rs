//! The Weld tab's advice, slider, table and options.

use super::trial::{Column, Trial};
use super::{WeldTool, plot};
use crate::actions::{Action, Command};
use crate::panels::widgets::{card, heading, hint, primary_button};
use crate::printers::Printer;
use crate::theme::{self, Palette, SMALL};
use crate::tools::place_stepper;
use egui::{Align, Layout, RichText, Ui, vec2};
use meshloupe_core::check::Kind;
use meshloupe_core::weld::Advice;
use meshloupe_core::{Model, Weld, amount};

impl WeldTool {
    pub fn show(&mut self, ui: &mut Ui, model: &Model, printer: &Printer, actions: &mut Vec<Action>) {
        let (palette, sweep) = (Palette::of(ui), self.current_sweep());
        let color = match sweep.as_ref().map(|sweep| sweep.advice) {
            Some(Advice::NotNeeded | Advice::Weld { edges_left: 0, .. }) => palette.good,
            Some(_) => palette.warn,
            None => palette.weak,
        };
        card(ui, palette.tinted(color), |ui| {
            ui.label(
                sweep.as_ref().map_or("Trying every tolerance…".into(), |sweep| sweep.advice.to_string()),
            );
        });
        self.tolerance_mm = plot::show(ui, sweep.as_deref(), self.chosen_mm()).or(self.tolerance_mm);
        let (size, mut tolerance) = (model.bounds.diagonal().max(1e-9), self.chosen_mm().unwrap_or(0.0));
        ui.spacing_mut().slider_width = ui.available_width() - 124.0;
        let slider = egui::Slider::new(&mut tolerance, 0.0..=size * 0.05)
            .logarithmic(true)
            .smallest_positive(size * 1e-7)
            .clamping(egui::SliderClamping::Never);
        let slider = slider
            .suffix(" mm")
            .custom_formatter(|mm, _| amount::significant(mm, 3).replace(',', ""))
            .update_while_editing(false);
        if ui
            .name_inputs("Tolerance", |ui| ui.add(slider))
            .on_hover_text("Vertices this close are merged. Zero is an exact weld.")
            .changed()
            && tolerance.is_finite()
        {
            self.tolerance_mm = Some(tolerance.max(0.0));
        }
        // Below the slider, so that its coming does not move that under the pointer.
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.boundary_only, "Only on open edges")
                .on_hover_text("Welds only the vertices there, and leaves fine detail elsewhere alone");
            let advised = sweep.as_ref().and_then(|sweep| sweep.advice.tolerance_mm());
            if advised.is_some() && advised != self.chosen_mm() && ui.button("Take the advice").clicked() {
                self.tolerance_mm = None;
            }
        });

        if let Some(trial) = self.trial.latest() {
            table(ui, &trial);
            if let Some(fused) = trial.step.map(|step| step.fused_solids).filter(|&fused| fused > 0) {
                ui.colored_label(
                    palette.bad,
                    format!("This fuses {} to another.", amount::counted(fused, "separate solid")),
                );
            }
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let lists = [
                    (("Closed seams", theme::kind_color(Kind::ClosedSeams)), &trial.effects.closed_seams),
                    (
                        ("Moved vertices", theme::kind_color(Kind::MovedVertices)),
                        &trial.effects.moved_vertices,
                    ),
                    (("New defects", palette.bad), &trial.effects.new_defects),
                ];
                lists
                    .into_iter()
                    .zip(&mut self.at)
                    .for_each(|((title, places), at)| place_stepper(ui, title, places, at, printer, actions));
            });
        }
        heading(ui, "After the weld");
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.checkbox(&mut self.repairs.drop_collapsed, "Drop collapsed triangles");
            ui.checkbox(&mut self.repairs.drop_duplicates, "Drop duplicate triangles");
            ui.checkbox(&mut self.repairs.drop_orphans, "Drop orphan vertices");
            ui.checkbox(&mut self.repairs.fix_winding, "Make all faces point outward");
        });
    }

    /// Stays in view below the rest.
    pub fn buttons(&self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        let tried = self.tried(model.options);
        ui.horizontal(|ui| {
            actions.extend(
                primary_button(ui, "Export…")
                    .on_hover_text(Command::Export.tooltip(ui.ctx()))
                    .clicked()
                    .then_some(Command::Export.into()),
            );
            let apply = ui.add_enabled(tried != model.options, egui::Button::new("Use for all checks"));
            actions.extend(
                apply
                    .on_hover_text("Run every check on the welded model")
                    .clicked()
                    .then_some(Action::SetOptions(tried)),
            );
        });
        hint(ui, "The source file is never changed.");
    }
}

/// A row's name, its text, and a number that is better when it is lower.
type Measure = (&'static str, fn(&Column) -> (String, Option<usize>));

fn judged(count: usize) -> (String, Option<usize>) {
    (amount::count(count), Some(count))
}

const MEASURES: [Measure; 9] = [
    ("Vertices", |column| (amount::count(column.totals.vertices), None)),
    ("Open edges", |column| judged(column.totals.boundary_edges)),
    ("Holes", |column| judged(column.totals.holes)),
    ("Non-manifold", |column| judged(column.totals.non_manifold_edges)),
    ("Collapsed", |column| judged(column.totals.collapsed_triangles)),
    ("Shells", |column| (amount::count(column.totals.shells), None)),
    ("Volume", |column| (column.totals.volume_mm3.map_or("open".into(), amount::volume), None)),
    ("Largest shift", |column| (format!("{} mm", amount::significant(column.max_shift_mm, 2)), None)),
    ("Verdict", |column| {
        (
            ["prints", "with care", "won't print"][column.verdict as usize].into(),
            Some(column.verdict as usize),
        )
    }),
];

/// Each column is marked against the one on its left.
fn table(ui: &mut Ui, trial: &Trial) {
    let (palette, width) = (Palette::of(ui), ui.available_width());
    let columns = [&trial.baseline.stored, &trial.baseline.exact, &trial.column];
    let line = |ui: &mut Ui, name: &str, cells: [RichText; 3]| {
        ui.allocate_ui_with_layout(vec2(width, 16.0), Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for cell in cells.into_iter().rev() {
                ui.allocate_ui_with_layout(
                    vec2(width * 0.24, 16.0),
                    Layout::right_to_left(Align::Center),
                    |ui| {
                        ui.take_available_width();
                        ui.add(egui::Label::new(cell).truncate())
                    },
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.label(RichText::new(name).font(SMALL).weak())
            });
        });
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let chosen = match trial.after.layer.model.options.weld {
            Weld::Within(mm) => format!("{} mm", amount::significant(mm, 2)),
            _ => "Chosen".into(),
        };
        line(
            ui,
            "",
            ["As stored", "Exact", &chosen].map(|title| RichText::new(title).font(theme::bold(11.5))),
        );
        for (name, measure) in MEASURES {
            let cell = |index: usize| {
                let (text, score) = measure(columns[index]);
                match score.cmp(&measure(columns[index.saturating_sub(1)]).1) {
                    std::cmp::Ordering::Less => RichText::new(format!("↓ {text}")).color(palette.good),
                    std::cmp::Ordering::Greater => RichText::new(format!("↑ {text}")).color(palette.bad),
                    std::cmp::Ordering::Equal => RichText::new(text),
                }
            };
            line(ui, name, [0, 1, 2].map(|index| cell(index).font(SMALL)));
        }
    });
}
