//! The few widgets that every panel is made of. Text and frames are here.

mod buttons;
mod choice_list;
mod number;
mod plane_handle;
mod rows;

pub use buttons::{
    command_button, command_icon, icon_button, menu_item, primary_button, run_on_click, tool_button,
};
pub use choice_list::{Choice, choice_list, has_words, search_field};
pub use number::NumberField;
pub use plane_handle::plane_handle;
pub use rows::{Row, STEPPER_WIDTH, list, plain_stepper, stepped, stepper};

use crate::theme::{self, Palette, SMALL};
use egui::{
    Align, Color32, FontId, Frame, Galley, Layout, Margin, Rect, Response, RichText, Stroke,
    StrokeKind, Ui,
};
use std::sync::Arc;

/// Shows the title of a section, with space above it.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.label(
        RichText::new(text)
            .font(theme::bold(12.0))
            .color(Palette::of(ui).weak),
    );
}

/// Returns text in the style of a [`heading`], for a title that is laid out in another way.
pub fn heading_text(text: &str) -> RichText {
    RichText::new(text).font(theme::bold(12.0)).weak()
}

/// Shows small grey text, which wraps.
pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).font(SMALL).weak()).wrap())
}

/// Lays out one line of text, which ends in an ellipsis if it is wider than `width`.
pub fn truncated_line(
    ui: &Ui,
    text: String,
    font: FontId,
    color: Color32,
    width: f32,
) -> Arc<Galley> {
    let mut job = egui::text::LayoutJob::simple_singleline(text, font, color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(width);
    ui.painter().layout_job(job)
}

/// Shows `contents` on a rounded background of the full width.
pub fn card<R>(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new()
        .fill(fill)
        .corner_radius(7)
        .inner_margin(Margin::symmetric(10, 9))
        .show(ui, |ui| {
            ui.take_available_width();
            contents(ui)
        })
        .inner
}

/// Paints the background and the edge of a card that can be clicked.
pub fn paint_card(ui: &Ui, rect: Rect, edge: Color32) {
    let fill = Palette::of(ui).panel;
    ui.painter()
        .rect(rect, 9.0, fill, Stroke::new(1.0, edge), StrokeKind::Inside);
}

/// Shows a name on the left, and whatever goes with it on the right.
pub fn property<R>(ui: &mut Ui, name: &str, value: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        ui.weak(name);
        ui.name_inputs(name, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), value)
                .inner
        })
    })
    .inner
}

/// Shows a [`property`] whose value is plain text.
pub fn fact(ui: &mut Ui, name: &str, value: String) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        property(ui, name, |ui| ui.label(value))
    });
}

/// Returns a frame with no fill. The window is cleared to the panels' colour instead, which is far
/// quicker in software.
pub fn panel_frame(margin: Margin) -> Frame {
    Frame::new().inner_margin(margin)
}

/// Shows a message across the top of the view. `buttons` are laid out from the right.
pub fn banner(
    ui: &mut Ui,
    id: &str,
    color: Color32,
    text: RichText,
    buttons: impl FnOnce(&mut Ui),
) {
    let frame = Frame::new()
        .fill(Palette::of(ui).tinted(color))
        .inner_margin(Margin::symmetric(12, 6));
    egui::Panel::top(id)
        .frame(frame)
        .show_separator_line(false)
        .show(ui, |ui| {
            let sides = egui::Sides::new().shrink_left().wrap();
            let (label, ()) = sides.show(ui, |ui| ui.label(text), buttons);
            repaint_if_height_changed(ui, label.rect.height());
        });
}

/// Asks for one more frame when text wraps anew, since a panel takes its height from the frame
/// before.
fn repaint_if_height_changed(ui: &Ui, height: f32) {
    let id = ui.make_persistent_id("text height");
    let last_height =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), height));
    if last_height != height {
        ui.request_repaint();
    }
}

/// Shows what is being done, and how far it is once that is worth showing.
pub fn working(ui: &mut Ui, what: &str, progress: Option<(&str, f32)>) {
    ui.weak(what);
    if let Some((stage, fraction)) = progress {
        let bar = egui::ProgressBar::new(fraction).desired_height(5.0);
        ui.name_inputs(stage, |ui| ui.add(bar));
        if !what.starts_with(stage) {
            hint(ui, stage);
        }
    }
}

/// Shows a row of controls above the view.
pub fn strip(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    egui::Panel::top(id)
        .frame(panel_frame(Margin::symmetric(8, 4)))
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
            ui.horizontal_wrapped(contents);
        });
}

/// Shows a strip at the foot of a tool's panel.
pub fn footer(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    egui::Panel::bottom(id)
        .frame(panel_frame(Margin::symmetric(12, 8)))
        .show(ui, contents);
}

/// Shows the contents of a side panel, with its margin and its scroll bars.
pub fn scrolling<R>(
    ui: &mut Ui,
    id: impl egui::AsIdSalt,
    contents: impl FnOnce(&mut Ui) -> R,
) -> R {
    // This style of scroll bar stays in view, which tells the user that there is more.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    // It scrolls sideways too, so that a long value never widens the panel and redraws the view.
    egui::ScrollArea::both()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| {
            egui::Frame::new().inner_margin(12).show(ui, contents).inner
        })
        .inner
}
