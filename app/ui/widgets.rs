//! The few pieces that every panel is made of.

use super::actions::Action;
use super::commands::Command;
use super::icons;
use crate::theme;
use crate::theme::Palette;
use crate::theme::{BODY, SMALL};
use crate::view::Glyph;
use egui::{
    Align, Align2, Button, Color32, Frame, Layout, Margin, Response, RichText, Role, Sense, Ui,
    WidgetInfo, pos2, vec2,
};

pub const ROW: f32 = 24.0;

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.label(
        RichText::new(text)
            .font(theme::bold(12.0))
            .color(Palette::of(ui).weak),
    );
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).font(SMALL).weak()).wrap())
}

pub fn card<R>(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let full_width = |ui: &mut Ui| {
        ui.take_available_width();
        contents(ui)
    };
    Frame::new()
        .fill(fill)
        .corner_radius(7)
        .inner_margin(Margin::symmetric(10, 9))
        .show(ui, full_width)
        .inner
}

/// A name on the left, and whatever goes with it on the right.
pub fn property<R>(ui: &mut Ui, name: &str, value: impl FnOnce(&mut Ui) -> R) -> R {
    let row = |ui: &mut Ui| {
        ui.weak(name);
        ui.name_inputs(name, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), value)
                .inner
        })
    };
    ui.horizontal(row).inner
}

pub fn fact(ui: &mut Ui, name: &str, value: String) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        property(ui, name, |ui| ui.label(value))
    });
}

fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

/// `name` is for screen readers; `tooltip` is for everyone.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str, tooltip: &str) -> Response {
    let button = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(4.0, 2.0);
        ui.add(
            Button::new(icon)
                .frame_when_inactive(false)
                .min_size(vec2(22.0, 22.0)),
        )
    };
    named(ui.scope(button).inner, name).on_hover_text(tooltip)
}

/// A button for a command, lit while `is_on`, with its key in the tooltip.
pub fn command_button(
    ui: &mut Ui,
    text: &str,
    command: Command,
    is_on: bool,
    actions: &mut Vec<Action>,
) {
    if named(ui.add(Button::selectable(is_on, text)), command.label())
        .on_hover_text(command.tooltip(ui.ctx()))
        .clicked()
    {
        actions.push(command.into());
    }
}

/// One choice among a few, in a shared well.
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

/// As [`command_button`], and raised at rest so that it looks like one among plain text.
pub fn tool_button(
    ui: &mut Ui,
    text: &str,
    command: Command,
    is_on: bool,
    actions: &mut Vec<Action>,
) {
    if named(ui.add(Button::new(text).selected(is_on)), command.label())
        .on_hover_text(command.tooltip(ui.ctx()))
        .clicked()
    {
        actions.push(command.into());
    }
}

/// A line of a menu, with its key and a tick while it is on.
pub fn menu_item(ui: &mut Ui, command: Command, is_on: bool, actions: &mut Vec<Action>) {
    let tick = if is_on {
        format!("{}   ", icons::CHECK)
    } else {
        String::new()
    };
    if ui
        .add(Button::new(command.label()).shortcut_text(tick + &command.key_text(ui.ctx())))
        .clicked()
    {
        actions.push(command.into());
    }
}

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let palette = Palette::of(ui);
    ui.add(
        Button::new(
            RichText::new(text)
                .font(theme::bold(13.0))
                .color(palette.page),
        )
        .fill(palette.accent),
    )
}

/// Previous and next. Returns the step asked for.
pub fn stepper(ui: &mut Ui, what: &str, tooltips: [&str; 2]) -> Option<isize> {
    ui.spacing_mut().item_spacing.x = 0.0;
    // Laid out from the right.
    let next = icon_button(ui, icons::CARET_RIGHT, &format!("Next {what}"), tooltips[1]).clicked();
    let previous = icon_button(
        ui,
        icons::CARET_LEFT,
        &format!("Previous {what}"),
        tooltips[0],
    )
    .clicked();
    next.then_some(1).or(previous.then_some(-1))
}

/// The index after a step through `count` things, round and round.
pub fn stepped(index: Option<usize>, step: isize, count: usize) -> usize {
    index
        .map_or(if step > 0 { 0 } else { -1 }, |index| index as isize + step)
        .rem_euclid(count.max(1) as isize) as usize
}

/// A full-width row of a list.
#[derive(Default)]
pub struct Row<'a> {
    pub swatch: Option<Glyph>,
    pub text: &'a str,
    /// On the right.
    pub detail: &'a str,
    pub detail_color: Option<Color32>,
    pub is_selected: bool,
    pub is_weak: bool,
    /// Whether text that is too long loses its start, for names that differ at their end.
    pub keeps_end: bool,
    /// Kept free at the right end, for buttons.
    pub reserved: f32,
}

impl Row<'_> {
    pub fn show(self, ui: &mut Ui) -> Response {
        self.show_with(ui, |_| ()).0
    }

    /// `buttons` are laid out from the right.
    pub fn show_with<R>(self, ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> (Response, R) {
        let palette = Palette::of(ui);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
        response
            .widget_info(|| WidgetInfo::selected(Role::Button, true, self.is_selected, self.text));
        let painter = ui.painter();
        if self.is_selected || response.contains_pointer() || response.has_focus() {
            painter.rect_filled(
                rect,
                5.0,
                if self.is_selected {
                    ui.visuals().selection.bg_fill
                } else {
                    palette.raised
                },
            );
        }
        if let Some(glyph) = self.swatch {
            glyph.paint(
                painter,
                rect.left_center() + vec2(11.0, 0.0),
                5.0,
                egui::Stroke::NONE,
            );
        }
        let detail = painter.text(
            rect.right_center() - vec2(self.reserved + 6.0, 0.0),
            Align2::RIGHT_CENTER,
            self.detail,
            BODY,
            self.detail_color.unwrap_or(palette.weak),
        );
        let (left, color) = (
            rect.left() + if self.swatch.is_some() { 23.0 } else { 6.0 },
            if self.is_weak {
                palette.weak
            } else {
                palette.text
            },
        );
        let room = detail.left() - left - 6.0;
        let whole = painter
            .layout_no_wrap(self.text.to_owned(), BODY, color)
            .size()
            .x;
        let is_cut = whole > room;
        let letters = self.text.chars().count();
        let dropped = (letters as f32 * (1.0 - room / whole)).ceil() as usize + 3;
        let shown = if is_cut && self.keeps_end {
            ['…']
                .into_iter()
                .chain(self.text.chars().skip(dropped))
                .collect()
        } else {
            self.text.to_owned()
        };
        let mut job = egui::text::LayoutJob::simple_singleline(shown, BODY, color);
        job.wrap = egui::text::TextWrapping::truncate_at_width(room);
        let text = painter.layout_job(job);
        painter.galley(
            pos2(left, rect.center().y - text.size().y / 2.0),
            text,
            color,
        );
        let result = buttons(
            &mut ui.new_child(
                egui::UiBuilder::new()
                    .max_rect(rect)
                    .layout(Layout::right_to_left(Align::Center)),
            ),
        );
        (
            if is_cut {
                response.on_hover_text(self.text)
            } else {
                response
            },
            result,
        )
    }
}

/// A list that draws only the rows in view. It scrolls to `reveal` if that is out of view.
pub fn list(
    ui: &mut Ui,
    id: &str,
    count: usize,
    most_rows: usize,
    reveal: Option<usize>,
    mut row: impl FnMut(&mut Ui, usize),
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        // Whole rows give no hint of more, so the bar always shows.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
        let height = count.min(most_rows) as f32 * ROW;
        let mut area = egui::ScrollArea::vertical()
            .id_salt(id)
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true]);
        if let Some(index) = reveal.filter(|_| count > most_rows) {
            area = area.vertical_scroll_offset(
                index.saturating_sub(most_rows / 2).min(count - most_rows) as f32 * ROW,
            );
        }
        area.show_rows(ui, ROW, count, |ui, rows| {
            rows.for_each(|index| _ = ui.push_id(index, |ui| row(ui, index)))
        });
    });
}

/// With no fill: the window is cleared to the panels' colour, which is far quicker in software.
pub fn panel_frame(margin: Margin) -> Frame {
    Frame::new().inner_margin(margin)
}

/// A strip across the top of the view. `buttons` are laid out from the right.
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
            let (label, ()) =
                egui::Sides::new()
                    .shrink_left()
                    .wrap()
                    .show(ui, |ui| ui.label(text), buttons);
            // A panel takes its height from the frame before, so wrapped text needs one more.
            let (id, height) = (ui.make_persistent_id("text height"), label.rect.height());
            if ui
                .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<f32>(id), height))
                != height
            {
                ui.request_repaint();
            }
        });
}

/// A row of controls above the view.
pub fn strip(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    egui::Panel::top(id)
        .frame(panel_frame(Margin::symmetric(8, 4)))
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
            ui.horizontal_wrapped(contents);
        });
}

pub fn scrolling<R>(
    ui: &mut Ui,
    id: impl egui::AsIdSalt,
    contents: impl FnOnce(&mut Ui) -> R,
) -> R {
    // A bar that stays shows that there is more.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    // Sideways too, so that a long value never widens the panel and makes the view redraw.
    egui::ScrollArea::both()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| {
            egui::Frame::new().inner_margin(12).show(ui, contents).inner
        })
        .inner
}
