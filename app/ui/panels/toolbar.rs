//! The toolbar across the window: what the view shows, and the tools. It is the same whichever panel is open.

use super::verdict;
use crate::gpu::Shading;
use crate::state::{Settings, Snapshot};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, DISPLAY, Tab};
use crate::ui::icons;
use crate::ui::widgets::{menu_item, panel_frame, run_on_click, tool_button};
use egui::{Align, Layout, Margin, Panel, Ui};

/// In a window that is narrower than this, in points, the buttons stand closer together.
const ROOMY_WIDTH: f32 = 1100.0;

/// The buttons in their groups: what the view shows, what looks into it, what edits it, and what it is for.
const GROUPS: [&[(&str, Command)]; 4] = [
    &[
        (icons::CUBE, Command::Part),
        (icons::STACK, Command::Layers),
        (icons::WALL, Command::Thickness),
        (icons::ANGLE, Command::Overhangs),
    ],
    &[
        (icons::SQUARE_HALF, Command::Section),
        (icons::RULER, Command::Measure),
        (icons::GIT_DIFF, Command::Tab(Tab::Changes)),
    ],
    &[
        (icons::ARROWS_CLOCKWISE, Command::Tab(Tab::Orient)),
        (icons::SCISSORS, Command::Tab(Tab::Cut)),
        (icons::WRENCH, Command::Tab(Tab::Repair)),
        (icons::MAGNET, Command::Tab(Tab::Weld)),
    ],
    &[
        (icons::PRINTER, Command::Tab(Tab::Printer)),
        (icons::EXPORT, Command::Tab(Tab::Export)),
    ],
];

pub fn show(
    ui: &mut Ui,
    snapshot: &Snapshot,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let is_roomy = ui.available_width() >= ROOMY_WIDTH;
    let padding = if is_roomy { 12.0 } else { 2.0 };
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for group in GROUPS {
            for &(icon, command) in group {
                let button = tool_button(ui, icon, command.label(), padding, is_on(command));
                run_on_click(button, command, actions);
            }
            ui.add(
                egui::Separator::default()
                    .spacing(1.5 * padding)
                    .shrink(8.0),
            );
        }
        let display = tool_button(ui, icons::EYE, "Display", padding, false);
        egui::Popup::menu(&display).show(|ui| display_menu(ui, settings, is_on, actions));
        // In a narrow window a tool may take the sidebar's place, and the verdict must stay in view.
        if !is_roomy {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                verdict::badge(ui, snapshot)
            });
        }
    };
    Panel::top("toolbar")
        .frame(panel_frame(Margin::symmetric(8, 3)))
        .show(ui, |ui| ui.horizontal(buttons));
}

fn display_menu(
    ui: &mut Ui,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    for shading in Shading::ALL {
        let button = ui.radio(settings.shading == shading, shading.name());
        if button.clicked() {
            let mut changed = Box::new(settings.clone());
            changed.shading = shading;
            actions.push(Action::SetSettings(changed));
        }
    }
    ui.separator();
    for &command in [Command::Marks, Command::Orthographic]
        .iter()
        .chain(DISPLAY)
    {
        // The shading has its radio buttons above.
        if command != Command::Shading {
            menu_item(ui, command, is_on(command), actions);
        }
    }
}
