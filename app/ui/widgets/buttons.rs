//! Buttons. Most run a [`Command`], and show its key in their tooltip.

use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use egui::{Align2, Button, FontId, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};

// These are in points.
const TOOL_HEIGHT: f32 = 44.0;
const MIN_TOOL_WIDTH: f32 = 30.0;
const TOOL_FONT: FontId = FontId::proportional(11.0);
const ICON_FONT: FontId = FontId::proportional(19.0);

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

/// Shows a button of the toolbar, which is an icon over its name, and is lit while `is_on`.
pub fn tool_button(ui: &mut Ui, icon: &str, name: &str, padding: f32, is_on: bool) -> Response {
    let palette = Palette::of(ui);
    let color = if is_on { palette.accent } else { palette.text };
    let label = ui.painter().layout_no_wrap(name.into(), TOOL_FONT, color);
    let size = vec2(
        label.size().x.max(MIN_TOOL_WIDTH) + 2.0 * padding,
        TOOL_HEIGHT,
    );
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_on, name));
    let painter = ui.painter();
    if is_on {
        painter.rect_filled(rect, 6.0, palette.tinted(palette.accent));
    } else if response.hovered() || response.has_focus() {
        painter.rect_filled(rect, 6.0, palette.raised);
    }
    painter.text(
        rect.center_top() + vec2(0.0, 14.0),
        Align2::CENTER_CENTER,
        icon,
        ICON_FONT,
        color,
    );
    let corner = rect.center_bottom() - vec2(label.size().x / 2.0, label.size().y + 3.0);
    painter.galley(corner, label, color);
    response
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
