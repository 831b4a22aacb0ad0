//! The strip above the view.

use crate::render::Shading;
use crate::state::Settings;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{command_button, strip};
use egui::Ui;
use meshloupe_core::model::Model;

pub fn show(
    ui: &mut Ui,
    model: &Model,
    settings: &Settings,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let is_wide = ui.available_width() > 760.0;
    strip(ui, "toolbar", |ui| {
        let mut chosen = settings.shading;
        ui.name_inputs("Shading", |ui| {
            let choice = egui::ComboBox::from_id_salt("shading")
                .width(70.0)
                .selected_text(chosen.name())
                .show_ui(ui, |ui| {
                    Shading::ALL.map(|shading| ui.selectable_value(&mut chosen, shading, shading.name()))
                });
            choice.response.on_hover_text(Command::Shading.tooltip(ui.ctx()));
        });
        if chosen != settings.shading {
            let mut changed = Box::new(settings.clone());
            changed.shading = chosen;
            actions.push(Action::SetSettings(changed));
        }
        let colors = model.scene().has_colors().then_some(("Colours", Command::FileColors));
        for (text, command) in [("Edges", Command::Wireframe)].into_iter().chain(colors).chain([
            ("Layers", Command::Layers),
            ("Walls", Command::Thickness),
            ("Overhangs", Command::Overhangs),
        ]) {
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
