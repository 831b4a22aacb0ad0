//! The bar at the top: the menus, the file's state, and the tool tabs.

use crate::state::SAMPLES;
use crate::support::wording;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, MENUS};
use crate::ui::icons;
use crate::ui::widgets::{command_button, menu_item, segmented};
use egui::{Align, Layout, RichText, Ui};
use std::path::PathBuf;

pub struct MenuBar<'a> {
    pub recent: &'a [PathBuf],
    pub has_model: bool,
    /// Where a file of the folder view is open: its number there, and how many there are.
    pub in_folder: Option<(Option<usize>, usize)>,
    /// The file's name, and what is happening to it.
    pub title: Option<(&'a str, String)>,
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
            if let Some((index, count)) = self.in_folder {
                ui.separator();
                command_button(
                    ui,
                    &format!("{}  Folder", icons::FOLDER_OPEN),
                    Command::ShowFolder,
                    false,
                    actions,
                );
                command_button(ui, icons::CARET_LEFT, Command::PreviousFile, false, actions);
                if let Some(index) = index {
                    ui.weak(format!("{} of {count}", index + 1));
                }
                command_button(ui, icons::CARET_RIGHT, Command::NextFile, false, actions);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if self.has_model {
                    segmented(ui, Command::tabs().rev(), self.is_on, actions);
                }
                if let Some((name, state)) = &self.title {
                    let mut text = egui::text::LayoutJob::default();
                    RichText::new(*name).font(theme::bold(13.0)).append_to(
                        &mut text,
                        ui.style(),
                        Default::default(),
                        Align::Center,
                    );
                    RichText::new(format!("   {state}")).weak().append_to(
                        &mut text,
                        ui.style(),
                        Default::default(),
                        Align::Center,
                    );
                    ui.centered_and_justified(|ui| ui.add(egui::Label::new(text).truncate()));
                }
            });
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
                    ui.menu_button("Open recent", |ui| {
                        let chosen = self.recent.iter().filter(|file| {
                            ui.button(wording::file_name(file))
                                .on_hover_text(wording::printable(&file.to_string_lossy()))
                                .clicked()
                        });
                        actions.extend(chosen.map(|file| Action::Open(vec![file.clone()])));
                    })
                });
                ui.menu_button("Open a sample", |ui| {
                    actions.extend(
                        (0..SAMPLES.len())
                            .filter(|&sample| ui.button(SAMPLES[sample].name).clicked())
                            .map(Action::OpenSample),
                    )
                });
            }
        }
    }
}
