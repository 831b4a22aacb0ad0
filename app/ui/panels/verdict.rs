//! The answer, first.

use crate::picture::{Palette, theme};
use crate::state::Snapshot;
use crate::support::wording;
use crate::ui::actions::Action;
use crate::ui::icons;
use crate::ui::widgets::{card, hint};
use egui::{RichText, Ui};
use meshloupe_core::check::Verdict;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, is_stale: bool, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let (verdict, is_final) =
        (snapshot.report.as_ref().map(|report| report.verdict()), snapshot.final_report().is_some());
    // A failure stands whatever the other checks find; anything better has to wait for them.
    let settled = snapshot.report.as_ref().filter(|_| is_final || verdict == Some(Verdict::Fail));
    let (icon, title, color) = match settled {
        Some(report) => (icon_of(report.verdict()), report.headline(), palette.verdict(report.verdict())),
        None if snapshot.has_given_up => (icons::WARNING, "Not fully checked".into(), palette.warn),
        None => (icons::HOURGLASS, "Checking…".into(), palette.weak),
    };
    let color = if is_stale { palette.weak } else { color };
    let reason = snapshot.report.as_ref().map(|report| report.reason()).filter(|reason| !reason.is_empty());
    card(ui, palette.tinted(color), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            ui.label(RichText::new(icon).size(22.0).color(color));
            ui.label(RichText::new(title).font(theme::bold(19.0)).color(color));
        });
        match reason {
            Some(reason) => _ = ui.label(wording::sentence(&reason).trim_end_matches('.')),
            None if is_final => _ = ui.label("No defects found"),
            None => {}
        }
        if !is_final && !snapshot.has_given_up && verdict.is_some() {
            hint(ui, "Some checks are still running.");
        }
        if is_stale {
            hint(ui, "This is the last good save, not the file as it is now.");
        }
    });
    hint(ui, wording::printer(&snapshot.printer));
    let edits = wording::mesh_edits(&snapshot.recipe);
    if !edits.is_empty() {
        let undo = |ui: &mut Ui| ui.small_button("Undo").on_hover_text("Show the file as it is").clicked();
        let (_, is_undone) = egui::Sides::new().shrink_left().wrap().show(
            ui,
            |ui| hint(ui, format!("As edited here: {edits}.")),
            undo,
        );
        if is_undone {
            actions.push(Action::Revise(snapshot.recipe.with_mesh_edits([])));
        }
    }
}

fn icon_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => icons::CHECK_CIRCLE,
        Verdict::Warn => icons::WARNING,
        Verdict::Fail => icons::X_CIRCLE,
    }
}
