//! The Weld tab's advice, slider and options.

use crate::state::Snapshot;
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::tools::place_stepper::place_stepper;
use crate::ui::widgets::{card, heading, hint, primary_button};
use egui::Ui;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::Kind;
use meshloupe_core::compare::WeldAdvice;

use super::{WeldChoices, WeldTool, plot, table};
use meshloupe_core::model::Model;

impl WeldTool {
    pub(super) fn show(
        &self,
        ui: &mut Ui,
        model: &Model,
        choices: &mut WeldChoices,
        actions: &mut Vec<Action>,
    ) {
        let (palette, sweep) = (Palette::of(ui), self.sweep.outcome().and_then(Result::ok));
        let color = match sweep.as_ref().map(|sweep| sweep.advice) {
            Some(WeldAdvice::NotNeeded | WeldAdvice::Weld { edges_left: 0, .. }) => palette.good,
            Some(_) => palette.warn,
            None => palette.weak,
        };
        let advice = sweep
            .as_ref()
            .map_or("Trying every tolerance…".into(), |sweep| {
                sweep.advice.to_string()
            });
        let is_advised = matches!(sweep.as_ref().map(|sweep| sweep.advice), Some(WeldAdvice::WeldAndDrop { tolerance_mm, .. }) if choices.tolerance_mm == Some(tolerance_mm));
        let new_defects = self
            .trial
            .latest()
            .map_or(0, |trial| trial.effects.new_defects.len());
        let (color, text) = match choices.tolerance_mm {
            Some(mm) if new_defects > 0 && !is_advised => (
                palette.bad,
                format!(
                    "The weld that you chose, at {}, does harm: it makes {}.",
                    readable::length(mm),
                    readable::counted(new_defects, "new defect")
                ),
            ),
            _ => (color, advice),
        };
        card(ui, palette.tinted(color), |ui| ui.label(text));
        choices.tolerance_mm =
            plot::show(ui, sweep.as_deref(), self.chosen_mm()).or(choices.tolerance_mm);
        let (size, mut tolerance) = (
            model.bounds().diagonal().max(1e-9),
            self.chosen_mm().unwrap_or(0.0),
        );
        ui.spacing_mut().slider_width = ui.available_width() - 124.0;
        let slider = egui::Slider::new(&mut tolerance, 0.0..=size * 0.05)
            .logarithmic(true)
            .smallest_positive(
                sweep
                    .as_ref()
                    .and_then(|sweep| sweep.steps.get(1))
                    .map_or(size * 1e-7, |finest| finest.tolerance_mm),
            )
            .clamping(egui::SliderClamping::Never);
        let slider = slider
            .suffix(" mm")
            .custom_formatter(|mm, _| readable::significant(mm, 3).replace(',', ""))
            .update_while_editing(false);
        if ui
            .name_inputs("Tolerance", |ui| ui.add(slider))
            .on_hover_text("Vertices this close are merged. Zero is an exact weld.")
            .changed()
            && tolerance.is_finite()
        {
            choices.tolerance_mm = Some(tolerance.max(0.0));
        }
        // Below the slider, so that its coming does not move that under the pointer.
        ui.horizontal(|ui| {
            ui.checkbox(&mut choices.boundary_only, "Only on open edges")
                .on_hover_text(
                    "Welds only the vertices there, and leaves fine detail elsewhere alone",
                );
            let advised = sweep.as_ref().and_then(|sweep| sweep.advice.tolerance_mm());
            if matches!(
                sweep.as_ref().map(|sweep| sweep.advice),
                Some(WeldAdvice::Weld { .. })
            ) && advised != self.chosen_mm()
                && ui.button("Take the advice").clicked()
            {
                choices.tolerance_mm = None;
            }
            if let Some(WeldAdvice::WeldAndDrop { tolerance_mm, .. }) =
                sweep.as_ref().map(|sweep| sweep.advice)
                && choices.tolerance_mm != Some(tolerance_mm)
                && ui.button("Take the advice").clicked()
            {
                choices.tolerance_mm = Some(tolerance_mm);
                choices.boundary_only = true;
                choices.clean_up.drop_collapsed = true;
            }
        });

        if let Some(trial) = self.trial.latest() {
            if let Some([stored, exact]) = self.columns.latest() {
                table::show(ui, [&stored, &exact, &trial.column], trial.weld);
            }
            if trial.fused_solids > 0 {
                ui.colored_label(
                    palette.bad,
                    format!(
                        "This fuses {} to another.",
                        readable::counted(trial.fused_solids, "separate solid")
                    ),
                );
            }
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let lists = [
                    (
                        ("Closed seams", theme::kind_color(Kind::ClosedSeams)),
                        &trial.effects.closed_seams,
                    ),
                    (
                        ("Moved vertices", theme::kind_color(Kind::MovedVertices)),
                        &trial.effects.moved_vertices,
                    ),
                    (("New defects", palette.bad), &trial.effects.new_defects),
                ];
                lists
                    .into_iter()
                    .zip(&mut choices.at)
                    .for_each(|((title, places), at)| {
                        place_stepper(ui, title, places, at, actions)
                    });
            });
        }
        heading(ui, "After the weld");
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.checkbox(
                &mut choices.clean_up.drop_collapsed,
                "Drop collapsed triangles",
            );
            ui.checkbox(
                &mut choices.clean_up.drop_duplicates,
                "Drop duplicate triangles",
            );
            ui.checkbox(&mut choices.clean_up.drop_orphans, "Drop orphan vertices");
            ui.checkbox(
                &mut choices.clean_up.fix_winding,
                "Make all faces point outward",
            );
        });
    }

    pub(super) fn buttons(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let tried = self.tried(snapshot);
        ui.horizontal(|ui| {
            actions.extend(
                primary_button(ui, "Export…")
                    .on_hover_text(Command::Export.tooltip(ui.ctx()))
                    .clicked()
                    .then_some(Command::Export.into()),
            );
            let apply = ui.add_enabled(
                tried != snapshot.recipe,
                egui::Button::new("Use for all checks"),
            );
            actions.extend(
                apply
                    .on_hover_text("Run every check on the welded model")
                    .clicked()
                    .then_some(Action::Revise(tried)),
            );
        });
        hint(ui, "The source file is never changed.");
    }
}
