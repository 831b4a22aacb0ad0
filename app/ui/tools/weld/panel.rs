//! The Weld tab's advice, slider and options.

use super::trial::Trial;
use super::{WeldChoices, WeldTool, plot, table};
use crate::state::Snapshot;
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::tools::place_stepper::place_stepper;
use crate::ui::widgets::{card, heading, hint, primary_button, run_on_click};
use egui::Ui;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::Kind;
use meshloupe_core::compare::{WeldAdvice, WeldSweep};
use meshloupe_core::edit::CleanUp;
use meshloupe_core::model::Model;

/// The slider's largest tolerance, as a fraction of the model's diagonal.
const MAX_TOLERANCE_FRACTION: f64 = 0.05;
/// The slider's smallest tolerance above zero until the sweep gives one, as a fraction of the model's diagonal.
const MIN_TOLERANCE_FRACTION: f64 = 1e-7;
/// The room beside the slider for its number, in points.
const SLIDER_VALUE_WIDTH: f32 = 124.0;

impl WeldTool {
    pub(super) fn show(
        &self,
        ui: &mut Ui,
        model: &Model,
        choices: &mut WeldChoices,
        actions: &mut Vec<Action>,
    ) {
        let sweep = self.sweep.outcome().and_then(Result::ok);
        let sweep = sweep.as_deref();
        let advice = sweep.map(|sweep| sweep.advice);
        self.advice_card(ui, advice, choices.tolerance_mm);
        if let Some(mm) = plot::show(ui, sweep, self.chosen_mm()) {
            choices.tolerance_mm = Some(mm);
        }
        if let Some(mm) = self.tolerance_slider(ui, model, sweep) {
            choices.tolerance_mm = Some(mm);
        }
        // The advice button comes and goes, so it is below the slider. Above, it would shift the slider during a drag.
        ui.horizontal(|ui| {
            ui.checkbox(&mut choices.boundary_only, "Only on open edges")
                .on_hover_text(
                    "Welds only the vertices there, and leaves fine detail elsewhere alone",
                );
            if let Some(advice) = advice {
                self.advice_button(ui, advice, choices);
            }
        });
        if let Some(trial) = self.trial.latest() {
            self.results(ui, &trial, choices, actions);
        }
        clean_up_options(ui, &mut choices.clean_up);
    }

    /// Shows the advice, or in its place a warning if the user's tolerance makes new defects.
    fn advice_card(&self, ui: &mut Ui, advice: Option<WeldAdvice>, user_mm: Option<f64>) {
        let palette = Palette::of(ui);
        let is_advised = match advice {
            Some(WeldAdvice::WeldAndDrop { tolerance_mm, .. }) => user_mm == Some(tolerance_mm),
            _ => false,
        };
        let new_defects = self
            .trial
            .latest()
            .map_or(0, |trial| trial.effects.new_defects.len());
        let (color, text) = match (user_mm, advice) {
            (Some(mm), _) if new_defects > 0 && !is_advised => (
                palette.bad,
                format!(
                    "The weld that you chose, at {}, does harm: it makes {}.",
                    readable::length(mm),
                    readable::counted(new_defects, "new defect")
                ),
            ),
            (
                _,
                Some(advice @ (WeldAdvice::NotNeeded | WeldAdvice::Weld { edges_left: 0, .. })),
            ) => (palette.good, advice.to_string()),
            (_, Some(advice)) => (palette.warn, advice.to_string()),
            (_, None) => (palette.weak, "Trying every tolerance…".into()),
        };
        card(ui, palette.tinted(color), |ui| ui.label(text));
    }

    /// Returns the new tolerance, in mm, if the user changed it.
    fn tolerance_slider(
        &self,
        ui: &mut Ui,
        model: &Model,
        sweep: Option<&WeldSweep>,
    ) -> Option<f64> {
        // A model that is a single point still needs a range that is not empty.
        let diagonal = model.bounds().diagonal().max(1e-9);
        // The sweep's first step is the exact weld, at zero.
        let finest_step = sweep.and_then(|sweep| sweep.steps.get(1));
        let smallest =
            finest_step.map_or(diagonal * MIN_TOLERANCE_FRACTION, |step| step.tolerance_mm);
        let mut tolerance = self.chosen_mm().unwrap_or(0.0);
        ui.spacing_mut().slider_width = ui.available_width() - SLIDER_VALUE_WIDTH;
        let slider = egui::Slider::new(&mut tolerance, 0.0..=diagonal * MAX_TOLERANCE_FRACTION)
            .logarithmic(true)
            .smallest_positive(smallest)
            .clamping(egui::SliderClamping::Never)
            .suffix(" mm")
            .custom_formatter(|mm, _| readable::significant(mm, 3).replace(',', ""))
            .update_while_editing(false);
        let response = ui
            .name_inputs("Tolerance", |ui| ui.add(slider))
            .on_hover_text("Vertices this close are merged. Zero is an exact weld.");
        (response.changed() && tolerance.is_finite()).then_some(tolerance.max(0.0))
    }

    /// Offers to take the advice, if it is to weld and the user has chosen otherwise.
    fn advice_button(&self, ui: &mut Ui, advice: WeldAdvice, choices: &mut WeldChoices) {
        let differs = match advice {
            WeldAdvice::Weld { .. } => advice.tolerance_mm() != self.chosen_mm(),
            WeldAdvice::WeldAndDrop { tolerance_mm, .. } => {
                choices.tolerance_mm != Some(tolerance_mm)
            }
            _ => false,
        };
        if !differs || !ui.button("Take the advice").clicked() {
            return;
        }
        if let WeldAdvice::WeldAndDrop { tolerance_mm, .. } = advice {
            choices.tolerance_mm = Some(tolerance_mm);
            choices.boundary_only = true;
            choices.clean_up.drop_collapsed = true;
        } else {
            choices.tolerance_mm = None;
        }
    }

    /// Shows the table, and the places that the trial changed.
    fn results(
        &self,
        ui: &mut Ui,
        trial: &Trial,
        choices: &mut WeldChoices,
        actions: &mut Vec<Action>,
    ) {
        let bad = Palette::of(ui).bad;
        if let Some([stored, exact]) = self.columns.latest() {
            table::show(ui, [&stored, &exact, &trial.column], trial.weld);
        }
        if trial.fused_solids > 0 {
            let solids = readable::counted(trial.fused_solids, "separate solid");
            ui.colored_label(bad, format!("This fuses {solids} to another."));
        }
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let effects = &trial.effects;
            place_stepper(
                ui,
                "Closed seams",
                theme::kind_color(Kind::ClosedSeams),
                &effects.closed_seams,
                &mut choices.at_seam,
                actions,
            );
            place_stepper(
                ui,
                "Moved vertices",
                theme::kind_color(Kind::MovedVertices),
                &effects.moved_vertices,
                &mut choices.at_vertex,
                actions,
            );
            place_stepper(
                ui,
                "New defects",
                bad,
                &effects.new_defects,
                &mut choices.at_defect,
                actions,
            );
        });
    }

    pub(super) fn buttons(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let tried = self.tried(snapshot);
        if tried != snapshot.recipe {
            if primary_button(ui, "Apply the weld").clicked() {
                actions.push(Action::Revise(tried));
            }
            hint(
                ui,
                "This is a preview. The checks and the export do not have it yet.",
            );
        } else {
            run_on_click(primary_button(ui, "Export…"), Command::Export, actions);
            hint(ui, "The source file is never changed.");
        }
    }
}

fn clean_up_options(ui: &mut Ui, clean_up: &mut CleanUp) {
    heading(ui, "After the weld");
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.checkbox(&mut clean_up.drop_collapsed, "Drop collapsed triangles");
        ui.checkbox(&mut clean_up.drop_duplicates, "Drop duplicate triangles");
        ui.checkbox(&mut clean_up.drop_orphans, "Drop orphan vertices");
        ui.checkbox(&mut clean_up.fix_winding, "Make all faces point outward");
    });
}
