//! The strip above the view.

use crate::actions::{Action, Command};
use crate::icons;
use crate::panels::widgets::{command_button, panel_frame};
use crate::render::Shading;
use crate::settings::Settings;
use egui::{Margin, Ui};
use meshloupe_core::Model;

pub fn strip(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    egui::Panel::top(id).frame(panel_frame(Margin::symmetric(8, 4))).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        ui.horizontal_wrapped(contents);
    });
}

pub fn show(
    ui: &mut Ui,
    model: &Model,
    settings: &mut Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let is_wide = ui.available_width() > 760.0;
    strip(ui, "toolbar", |ui| {
        let names = ["Flat", "Crease", "Smooth"];
        ui.name_inputs("Shading", |ui| {
            let choice = egui::ComboBox::from_id_salt("shading")
                .width(70.0)
                .selected_text(names[settings.shading as usize])
                .show_ui(ui, |ui| {
                    [Shading::Flat, Shading::Crease, Shading::Smooth].map(|shading| {
                        ui.selectable_value(&mut settings.shading, shading, names[shading as usize])
                    })
                });
            choice.response.on_hover_text(Command::Shading.tooltip(ui.ctx()));
        });
        let colors = model.scene.has_colors().then_some(("Colours", Command::FileColors));
        for (text, command) in [("Edges", Command::Wireframe)]
            .into_iter()
            .chain(colors)
            .chain([("Walls", Command::Thickness), ("Overhangs", Command::Overhangs)])
        {
            command_button(ui, text, command, is_on(command), actions);
        }
        ui.add_space(8.0);
        let tools = [
            (icons::SCISSORS, "Section", Command::Section),
            (icons::RULER, "Measure", Command::Measure),
            (icons::ARROW_LINE_DOWN, "Lay flat", Command::LayFlat),
            (icons::CORNERS_OUT, "Fit", Command::Fit),
        ];
        for (icon, name, command) in tools {
            command_button(
                ui,
                &if is_wide { format!("{icon}  {name}") } else { icon.into() },
                command,
                is_on(command),
                actions,
            );
        }
    });
}
