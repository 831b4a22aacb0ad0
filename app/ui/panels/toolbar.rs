//! The strip above the view: what it shows, what the pointer does, and how it is drawn.

use crate::gpu::Shading;
use crate::state::Settings;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, DISPLAY};
use crate::ui::icons;
use crate::ui::widgets::{menu_item, segmented, strip, tool_button};
use egui::Ui;

/// In a view that is narrower than this, in points, the tools show only their icons.
const NAMED_TOOLS_WIDTH: f32 = 700.0;
/// What the view can show, one at a time.
const VIEWS: [Command; 4] = [
    Command::Part,
    Command::Layers,
    Command::Thickness,
    Command::Overhangs,
];

pub fn show(
    ui: &mut Ui,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let is_wide = ui.available_width() > NAMED_TOOLS_WIDTH;
    strip(ui, "toolbar", |ui| {
        segmented(ui, VIEWS, is_on, actions);
        ui.add_space(6.0);
        let tools = [
            (icons::SCISSORS, Command::Section),
            (icons::RULER, Command::Measure),
            (icons::ARROW_LINE_DOWN, Command::LayFlat),
        ];
        for (icon, command) in tools {
            let text = if is_wide {
                format!("{icon}  {}", command.label())
            } else {
                icon.into()
            };
            tool_button(ui, &text, command, is_on(command), actions);
        }
        ui.add_space(6.0);
        let name = if is_wide { "  Display" } else { "" };
        let menu = ui.menu_button(format!("{}{name}", icons::EYE), |ui| {
            display_menu(ui, settings, is_on, actions)
        });
        menu.response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Display"));
    });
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
