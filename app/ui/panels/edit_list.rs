//! The list at the foot of the sidebar: every way in which the model differs from its file, each with its switch.

use crate::state::{EditEntry, Revisions};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{self, command_icon, footer, heading_text, icon_button};
use egui::{RichText, Sides, Ui};

/// A longer list of edits has several pages.
const MAX_ROWS: usize = 6;

/// Shows the list, unless there is no edit.
pub fn show(ui: &mut Ui, revisions: &Revisions, actions: &mut Vec<Action>) {
    let listed = revisions.listed();
    if listed.is_empty() {
        return;
    }
    footer(ui, "edits", |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 0.0);
        Sides::new().show(
            ui,
            |ui| {
                ui.label(heading_text("Edits")).on_hover_text(
                    "They are made again on each save. The file itself is never changed.",
                )
            },
            |ui| {
                command_icon(ui, icons::TERMINAL, Command::CopyCommandLine, actions);
                ui.add_enabled_ui(revisions.can_undo(), |ui| {
                    command_icon(ui, icons::ARROW_COUNTER_CLOCKWISE, Command::Undo, actions)
                });
            },
        );
        widgets::list(ui, "edits", listed.len(), MAX_ROWS, None, |ui, index| {
            let (entry, is_on) = &listed[index];
            row(ui, entry, *is_on, actions);
        });
    });
}

fn row(ui: &mut Ui, entry: &EditEntry, mut is_on: bool, actions: &mut Vec<Action>) {
    let title = entry.title();
    let text = if is_on {
        RichText::new(&title)
    } else {
        RichText::new(&title).weak()
    };
    let (switch, remove) = Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.checkbox(&mut is_on, text).on_hover_text(&title),
        |ui| {
            icon_button(
                ui,
                icons::X,
                &format!("Remove: {title}"),
                "Take it off the list",
            )
        },
    );
    let entry = entry.clone();
    if switch.changed() {
        actions.push(Action::SwitchEdit { entry, is_on });
    } else if remove.clicked() {
        actions.push(Action::RemoveEdit(entry));
    }
}
