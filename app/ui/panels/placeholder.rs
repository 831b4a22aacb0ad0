//! What fills the window while a file has no model to show: loading, missing or unreadable.

use crate::state::{Document, FileState};
use crate::support::wording;
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{hint, primary_button};
use egui::{RichText, Ui};

pub fn show(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let (palette, name) = (Palette::of(ui), &document.name);
    let (icon, color, title, text) = match document
        .failure()
        .map_or_else(|| document.state(), FileState::Unreadable)
    {
        FileState::Reading | FileState::Current => (
            icons::HOURGLASS,
            palette.weak,
            format!("Reading {name}…"),
            None,
        ),
        FileState::Building => (
            icons::HOURGLASS,
            palette.weak,
            format!("Building {name}…"),
            None,
        ),
        FileState::Saving => (
            icons::HOURGLASS,
            palette.weak,
            format!("{name} is being saved…"),
            None,
        ),
        FileState::Missing => {
            let path = document
                .path
                .as_ref()
                .map(|path| wording::printable(&path.to_string_lossy()))
                .unwrap_or_default();
            (
                icons::FILE,
                palette.accent,
                format!("Waiting for {name}"),
                Some(format!("There is no file at {path} yet.")),
            )
        }
        FileState::Unreadable(reason) => (
            icons::WARNING,
            palette.warn,
            format!(
                "{name} cannot be {}",
                if document.is_built() {
                    "built"
                } else {
                    "opened"
                }
            ),
            Some(wording::sentence(&reason)),
        ),
    };
    ui.vertical_centered(|ui| {
        ui.set_max_width(460.0);
        ui.add_space(ui.available_height() * 0.3);
        ui.label(RichText::new(icon).size(44.0).color(color));
        ui.label(RichText::new(title).font(theme::bold(18.0)));
        match text {
            Some(text) => {
                ui.label(RichText::new(text).size(14.0));
                if document.is_watching() {
                    hint(
                        ui,
                        "It is being watched, and opens here at its next good save.",
                    );
                }
                ui.add_space(10.0);
                if primary_button(ui, "Open another file…")
                    .on_hover_text(Command::Open.tooltip(ui.ctx()))
                    .clicked()
                {
                    actions.push(Command::Open.into());
                }
            }
            // A program does not say how far it is.
            None if document.is_built() => {}
            None => {
                let fraction = document.reading_fraction();
                ui.name_inputs("Reading", |ui| {
                    ui.add(
                        egui::ProgressBar::new(fraction)
                            .desired_width(220.0)
                            .desired_height(6.0),
                    )
                });
                ui.request_repaint_after_secs(0.15);
            }
        }
    });
}
