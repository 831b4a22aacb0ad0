//! The bar at the top: the menus and the file's state.

use super::folder::FolderPosition;
use crate::state::SAMPLES;
use crate::support::wording;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, MENUS};
use crate::ui::icons;
use crate::ui::widgets::{command_button, menu_item};
use egui::{Align, RichText, Ui};
use std::path::PathBuf;

/// The name of the open file or folder, and what is happening to it.
pub struct Title<'a> {
    pub name: &'a str,
    pub status: String,
}

impl Title<'_> {
    fn show(&self, ui: &mut Ui) {
        let name = RichText::new(self.name).font(theme::bold(13.0));
        let status = RichText::new(format!("   {}", self.status)).weak();
        let mut text = egui::text::LayoutJob::default();
        for section in [name, status] {
            section.append_to(&mut text, ui.style(), Default::default(), Align::Center);
        }
        ui.centered_and_justified(|ui| ui.add(egui::Label::new(text).truncate()));
    }
}

pub struct MenuBar<'a> {
    pub recent: &'a [PathBuf],
    /// Where the open file is in the folder view, if it was opened from there.
    pub in_folder: Option<FolderPosition>,
    pub title: Option<Title<'a>>,
    pub is_on: &'a dyn Fn(Command) -> bool,
    pub is_available: &'a dyn Fn(Command) -> bool,
}

impl MenuBar<'_> {
    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            for (name, groups) in MENUS {
                ui.menu_button(name, |ui| self.menu(ui, groups, actions));
            }
            if let Some(position) = self.in_folder {
                folder_buttons(ui, position, actions);
            }
            if let Some(title) = &self.title {
                title.show(ui);
            }
        });
    }

    fn menu(&self, ui: &mut Ui, groups: &[&[Command]], actions: &mut Vec<Action>) {
        ui.set_min_width(230.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for command in *group {
                ui.add_enabled_ui((self.is_available)(*command), |ui| {
                    menu_item(ui, *command, (self.is_on)(*command), actions)
                });
            }
            if group[0] == Command::Open {
                ui.add_enabled_ui(!self.recent.is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| recent_menu(ui, self.recent, actions))
                });
                ui.menu_button("Open a sample", |ui| sample_menu(ui, actions));
            }
        }
    }
}

fn folder_buttons(ui: &mut Ui, position: FolderPosition, actions: &mut Vec<Action>) {
    ui.separator();
    let text = format!("{}  Folder", icons::FOLDER_OPEN);
    command_button(ui, &text, Command::ShowFolder, false, actions);
    command_button(ui, icons::CARET_LEFT, Command::PreviousFile, false, actions);
    if let Some(index) = position.index {
        ui.weak(format!("{} of {}", index + 1, position.count));
    }
    command_button(ui, icons::CARET_RIGHT, Command::NextFile, false, actions);
}

fn recent_menu(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    for file in recent {
        let item = ui.button(wording::file_name(file));
        let path = wording::printable(&file.to_string_lossy());
        if item.on_hover_text(path).clicked() {
            actions.push(Action::Open(vec![file.clone()]));
        }
    }
}

fn sample_menu(ui: &mut Ui, actions: &mut Vec<Action>) {
    for (index, sample) in SAMPLES.iter().enumerate() {
        if ui.button(sample.name).clicked() {
            actions.push(Action::OpenSample(index));
        }
    }
}
