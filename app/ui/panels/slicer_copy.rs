//! A strip across the window that shows what a copy for the slicer loses, and asks whether to go on.

use crate::support::wording;
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::handover::SlicerCopy;
use crate::ui::widgets::{panel_frame, primary_button};
use egui::{Margin, Panel, RichText, Ui};

pub fn show(ui: &mut Ui, copy: &SlicerCopy, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let frame = panel_frame(Margin::symmetric(12, 8)).fill(palette.tinted(palette.warn));
    Panel::top("slicer copy").frame(frame).show(ui, |ui| {
        let title = format!("The copy for {} loses something", copy.slicer.name());
        ui.label(
            RichText::new(title)
                .font(theme::bold(13.0))
                .color(palette.warn),
        );
        for warning in &copy.warnings {
            ui.label(wording::printable(warning));
        }
        ui.horizontal(|ui| {
            if primary_button(ui, "Open it anyway").clicked() {
                actions.push(Action::AnswerHandover { goes_on: true });
            }
            if ui.button("Cancel").clicked() {
                actions.push(Action::AnswerHandover { goes_on: false });
            }
        });
    });
}
