//! What fills the window while a file has no model to show: loading, missing or unreadable.

use crate::state::{Document, FileState};
use crate::support::wording;
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{hint, primary_button, run_on_click};
use egui::{Color32, RichText, Ui};

/// How often the progress bar is drawn again.
const REPAINT_SECONDS: f32 = 0.15;

struct Message {
    icon: &'static str,
    color: Color32,
    title: String,
    /// What is wrong, or `None` if the model is merely on its way.
    trouble: Option<String>,
}

impl Message {
    fn of(document: &Document, palette: &Palette) -> Self {
        let name = &document.name;
        let state = match document.failure() {
            Some(reason) => FileState::Unreadable(reason),
            None => document.state(),
        };
        match state {
            FileState::Reading | FileState::Current => {
                Self::waiting(format!("Reading {name}…"), palette)
            }
            FileState::Building => Self::waiting(format!("Building {name}…"), palette),
            FileState::Saving => Self::waiting(format!("{name} is being saved…"), palette),
            FileState::Missing => {
                let path = document
                    .path
                    .as_ref()
                    .map(|path| wording::printable(&path.to_string_lossy()))
                    .unwrap_or_default();
                Self {
                    icon: icons::FILE,
                    color: palette.accent,
                    title: format!("Waiting for {name}"),
                    trouble: Some(format!("There is no file at {path} yet.")),
                }
            }
            FileState::Unreadable(reason) => {
                let verb = if document.is_built() {
                    "built"
                } else {
                    "opened"
                };
                Self {
                    icon: icons::WARNING,
                    color: palette.warn,
                    title: format!("{name} cannot be {verb}"),
                    trouble: Some(wording::sentence(&reason)),
                }
            }
        }
    }

    fn waiting(title: String, palette: &Palette) -> Self {
        Self {
            icon: icons::HOURGLASS,
            color: palette.weak,
            title,
            trouble: None,
        }
    }
}

pub fn show(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let message = Message::of(document, Palette::of(ui));
    ui.vertical_centered(|ui| {
        ui.set_max_width(460.0);
        ui.add_space(ui.available_height() * 0.3);
        ui.label(RichText::new(message.icon).size(44.0).color(message.color));
        ui.label(RichText::new(message.title).font(theme::bold(18.0)));
        match message.trouble {
            Some(trouble) => {
                ui.label(RichText::new(trouble).size(14.0));
                if document.is_watching() {
                    hint(
                        ui,
                        "It is being watched, and opens here at its next good save.",
                    );
                }
                ui.add_space(10.0);
                if document.failure().is_some() && document.revisions().can_undo() {
                    run_on_click(ui.button("Undo the last edit"), Command::Undo, actions);
                }
                let open = primary_button(ui, "Open another file…");
                run_on_click(open, Command::Open, actions);
            }
            // A program that builds the file does not say how far it is.
            None if document.is_built() => {}
            None => progress_bar(ui, document.reading_fraction()),
        }
    });
}

fn progress_bar(ui: &mut Ui, fraction: f32) {
    let bar = egui::ProgressBar::new(fraction)
        .desired_width(220.0)
        .desired_height(6.0);
    ui.name_inputs("Reading", |ui| ui.add(bar));
    ui.request_repaint_after_secs(REPAINT_SECONDS);
}
