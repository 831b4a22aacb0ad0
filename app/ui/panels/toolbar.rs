//! The strip above the view: what it shows, what the pointer does, and how it is drawn.

use crate::gpu::Shading;
use crate::state::Settings;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, DISPLAY};
use crate::ui::icons;
use crate::ui::widgets::{menu_item, segmented, strip, tool_button};
use egui::Ui;

/// In a narrower view the tools show only their icons.
const NAMED_TOOLS_WIDTH: f32 = 700.0;

pub fn show(
    ui: &mut Ui,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let is_wide = ui.available_width() > NAMED_TOOLS_WIDTH;
    strip(ui, "toolbar", |ui| {
        segmented(
            ui,
            [
                Command::Part,
                Command::Layers,
                Command::Thickness,
                Command::Overhangs,
            ],
            is_on,
            actions,
        );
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
        let menu = ui.menu_button(
            format!("{}{}", icons::EYE, if is_wide { "  Display" } else { "" }),
            |ui| display(ui, settings, is_on, actions),
        );
        menu.response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Display"));
    });
}

fn display(
    ui: &mut Ui,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    for shading in Shading::ALL {
        if ui
            .radio(settings.shading == shading, shading.name())
            .clicked()
        {
            let mut changed = Box::new(settings.clone());
            changed.shading = shading;
            actions.push(Action::SetSettings(changed));
        }
    }
    ui.separator();
    let switches = DISPLAY
        .iter()
        .copied()
        .filter(|&command| command != Command::Shading);
    for command in [Command::Marks, Command::Orthographic]
        .into_iter()
        .chain(switches)
    {
        menu_item(ui, command, is_on(command), actions);
    }
}
