//! Buttons. Most run a [`Command`], and show its key in their tooltip.

use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use egui::{Button, Frame, Response, RichText, Role, Ui, WidgetInfo, vec2};

/// Gives a button the name that screen readers say.
fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

/// Gives a button a command's tooltip, and runs the command if the button was clicked.
pub fn run_on_click(button: Response, command: Command, actions: &mut Vec<Action>) {
    let tooltip = command.tooltip(&button.ctx);
    if button.on_hover_text(tooltip).clicked() {
        actions.push(command.into());
    }
}

/// Shows an icon as a button. `name` is for screen readers, and `tooltip` is for everyone.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str, tooltip: &str) -> Response {
    let button = ui.scope(|ui| {
        ui.spacing_mut().button_padding = vec2(4.0, 2.0);
        ui.add(
            Button::new(icon)
                .frame_when_inactive(false)
                .min_size(vec2(22.0, 22.0)),
        )
    });
    named(button.inner, name).on_hover_text(tooltip)
}

/// Shows an icon that runs a command.
pub fn command_icon(ui: &mut Ui, icon: &str, command: Command, actions: &mut Vec<Action>) {
    if icon_button(ui, icon, command.label(), &command.tooltip(ui.ctx())).clicked() {
        actions.push(command.into());
    }
}

/// Shows a flat button for a command, which is lit while `is_on`.
pub fn command_button(
    ui: &mut Ui,
    text: &str,
    command: Command,
    is_on: bool,
    actions: &mut Vec<Action>,
) {
    let button = ui.add(Button::selectable(is_on, text));
    run_on_click(named(button, command.label()), command, actions);
}

/// Shows a raised button for a command, which looks like a button even among plain text.
pub fn tool_button(
    ui: &mut Ui,
    text: &str,
    command: Command,
    is_on: bool,
    actions: &mut Vec<Action>,
) {
    let button = ui.add(Button::new(text).selected(is_on));
    run_on_click(named(button, command.label()), command, actions);
}

/// Shows a few commands side by side in one frame, as a choice among them.
pub fn segmented(
    ui: &mut Ui,
    commands: impl IntoIterator<Item = Command>,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    let palette = Palette::of(ui);
    Frame::new()
        .fill(palette.page)
        .stroke((1.0, palette.line))
        .corner_radius(7)
        .inner_margin(1)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding = vec2(8.0, 3.0);
            ui.spacing_mut().interact_size.y = 22.0;
            for command in commands {
                command_button(ui, command.label(), command, is_on(command), actions);
            }
        });
}

/// Shows a line of a menu, with its key, and with a tick while it is on.
pub fn menu_item(ui: &mut Ui, command: Command, is_on: bool, actions: &mut Vec<Action>) {
    let tick = if is_on {
        format!("{}   ", icons::CHECK)
    } else {
        String::new()
    };
    let item = Button::new(command.label()).shortcut_text(tick + &command.key_text(ui.ctx()));
    if ui.add(item).clicked() {
        actions.push(command.into());
    }
}

/// Shows the button that the user is most likely to want, in the accent colour.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let palette = Palette::of(ui);
    let text = RichText::new(text)
        .font(theme::bold(13.0))
        .color(palette.page);
    ui.add(Button::new(text).fill(palette.accent))
}
