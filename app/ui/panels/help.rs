//! The sheet of keys.

use crate::theme::{self, Palette, SMALL};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, MENUS};
use egui::{Align2, RichText, Ui};

/// The column of the sheet that each of the menus goes in.
const COLUMN_OF_MENU: [usize; MENUS.len()] = [0, 0, 1, 1, 2, 2];

/// What can be done with the pointer, and how.
const POINTER: [(&str, &str); 7] = [
    ("Look from a side", "Click the cube"),
    ("Orbit", "Drag"),
    ("Pan", "Right-drag, Shift-drag"),
    ("Pan, on a touchpad", "Shift-scroll"),
    ("Zoom to the cursor", "Scroll, pinch"),
    ("Pivot on a point", "Double-click"),
    ("Go to a place", "Click its pin"),
];

pub fn show(ctx: &egui::Context, was_open: bool, actions: &mut Vec<Action>) {
    let mut is_open = was_open;
    let room = ctx.content_rect().size() - egui::vec2(60.0, 110.0);
    let window = egui::Window::new("Keys and mouse")
        .open(&mut is_open)
        .collapsible(false)
        .resizable(false)
        .anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
    window.show(ctx, |ui| {
        ui.set_width(room.x.min(760.0));
        egui::ScrollArea::vertical()
            .max_height(room.y)
            .min_scrolled_height(room.y)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::vec2(28.0, 3.0);
                ui.columns(3, |columns| sections(columns, ctx));
            });
    });
    if is_open != was_open {
        actions.push(Command::Keys.into());
    }
}

fn sections(columns: &mut [Ui], ctx: &egui::Context) {
    let pointer_rows = POINTER.iter().map(|&(what, how)| (what, how.to_owned()));
    section(&mut columns[0], "Mouse", pointer_rows);
    for (column, (name, groups)) in COLUMN_OF_MENU.into_iter().zip(MENUS) {
        let commands = groups.iter().copied().flatten();
        let rows =
            commands.map(|command| (command.label().trim_end_matches('…'), command.key_text(ctx)));
        section(&mut columns[column], name, rows);
    }
}

fn section<'a>(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (&'a str, String)>) {
    ui.add_space(8.0);
    ui.label(RichText::new(title).font(theme::bold(13.0)));
    let accent = Palette::of(ui).accent;
    for (what, key) in rows {
        egui::Sides::new().height(18.0).spacing(4.0).show(
            ui,
            |ui| ui.label(what),
            |ui| ui.label(RichText::new(key).font(SMALL).color(accent)),
        );
    }
}
