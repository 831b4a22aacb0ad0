//! The answer, first.

use super::widgets::{card, hint};
use crate::actions::Action;
use crate::document::Snapshot;
use crate::theme::{self, Palette};
use crate::{icons, words};
use egui::{RichText, Ui};
use meshloupe_core::check::Verdict;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, is_stale: bool, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let (verdict, is_final) =
        (snapshot.report.as_ref().map(|report| report.verdict()), snapshot.checked_with.is_some());
    // A failure stands whatever the other checks find; anything better has to wait for them.
    let (icon, title, color) = match verdict.filter(|&verdict| is_final || verdict == Verdict::Fail) {
        Some(verdict) => (
            [icons::CHECK_CIRCLE, icons::WARNING, icons::X_CIRCLE][verdict as usize],
            verdict.in_words(),
            palette.verdict(verdict),
        ),
        None if snapshot.has_given_up => (icons::WARNING, "Not fully checked", palette.warn),
        None => (icons::HOURGLASS, "Checking…", palette.weak),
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
            Some(reason) => _ = ui.label(words::sentence(&reason).trim_end_matches('.')),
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
    let options = snapshot.model.options;
    if options != options.untouched() {
        let repairs = if options.repairs == Default::default() { "" } else { ", with repairs" };
        ui.horizontal(|ui| {
            hint(ui, format!("As welded here ({}{repairs}).", options.weld));
            if ui.small_button("Undo").on_hover_text("Show the file as it is").clicked() {
                actions.push(Action::SetOptions(options.untouched()));
            }
        });
    }
}
