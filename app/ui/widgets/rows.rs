//! Rows, lists of rows, and stepping through a list.

use super::{icon_button, truncated_line};
use crate::theme::{BODY, Palette};
use crate::ui::icons;
use crate::view::Glyph;
use egui::{
    Align, Align2, Color32, Layout, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2,
};
use meshloupe_core::base::readable;

/// The height of a row, in points.
const ROW_HEIGHT: f32 = 24.0;
/// The space beside a row's texts, in points.
const PADDING: f32 = 6.0;
/// Where the text starts in a row that has a swatch, in points from the left.
const SWATCH_INDENT: f32 = 23.0;
/// The width of the two buttons of a [`stepper`], in points.
pub const STEPPER_WIDTH: f32 = 44.0;

/// A full-width row of a list.
#[derive(Default)]
pub struct Row<'a> {
    /// A small coloured mark before the text.
    pub swatch: Option<Glyph>,
    pub text: &'a str,
    /// The text on the right.
    pub detail: &'a str,
    pub detail_color: Option<Color32>,
    pub is_selected: bool,
    pub is_weak: bool,
    /// Whether text that is too long loses its start, for names that differ at their end.
    pub keeps_end: bool,
    /// The width that is kept free for buttons at the right end, in points.
    pub reserved: f32,
}

impl<'a> Row<'a> {
    /// Returns a row of greyed text.
    pub fn weak(text: &'a str, detail: &'a str) -> Self {
        Self {
            text,
            detail,
            is_weak: true,
            ..Self::default()
        }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        self.show_with(ui, |_| ()).0
    }

    /// Shows the row with `buttons` on it, which are laid out from the right.
    pub fn show_with<R>(self, ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> (Response, R) {
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        let (rect, mut response) = ui.allocate_exact_size(size, Sense::click());
        response
            .widget_info(|| WidgetInfo::selected(Role::Button, true, self.is_selected, self.text));
        let painter = ui.painter();
        if self.is_selected {
            painter.rect_filled(rect, 5.0, ui.visuals().selection.bg_fill);
        } else if response.contains_pointer() || response.has_focus() {
            painter.rect_filled(rect, 5.0, Palette::of(ui).raised);
        }
        if let Some(glyph) = self.swatch {
            let centre = rect.left_center() + vec2(11.0, 0.0);
            glyph.paint(painter, centre, 5.0, egui::Stroke::NONE);
        }
        let is_truncated = self.paint_texts(ui, rect);
        let from_the_right = egui::UiBuilder::new()
            .max_rect(rect)
            .layout(Layout::right_to_left(Align::Center));
        let result = buttons(&mut ui.new_child(from_the_right));
        if is_truncated {
            response = response.on_hover_text(self.text);
        }
        (response, result)
    }

    /// Paints the detail, and the text in the room that is left. Returns whether the text had to be shortened.
    fn paint_texts(&self, ui: &Ui, rect: Rect) -> bool {
        let palette = Palette::of(ui);
        let painter = ui.painter();
        let detail = painter.text(
            rect.right_center() - vec2(self.reserved + PADDING, 0.0),
            Align2::RIGHT_CENTER,
            self.detail,
            BODY,
            self.detail_color.unwrap_or(palette.weak),
        );
        let indent = if self.swatch.is_some() {
            SWATCH_INDENT
        } else {
            PADDING
        };
        let left = rect.left() + indent;
        let room = detail.left() - left - PADDING;
        let color = if self.is_weak {
            palette.weak
        } else {
            palette.text
        };
        let whole = painter.layout_no_wrap(self.text.to_owned(), BODY, color);
        let is_truncated = whole.size().x > room;
        let text = if is_truncated && self.keeps_end {
            end_of(self.text, room / whole.size().x)
        } else {
            self.text.to_owned()
        };
        let line = truncated_line(ui, text, BODY, color, room);
        let top = rect.center().y - line.size().y / 2.0;
        painter.galley(pos2(left, top), line, color);
        is_truncated
    }
}

/// Returns an ellipsis and the end of `text`, which together take about `fraction` of its width.
fn end_of(text: &str, fraction: f32) -> String {
    /// Extra letters that are dropped, to make room for the ellipsis and to allow for letters of unequal width.
    const SPARE_LETTERS: usize = 3;
    let letters = text.chars().count();
    let dropped = (letters as f32 * (1.0 - fraction)).ceil() as usize + SPARE_LETTERS;
    std::iter::once('…')
        .chain(text.chars().skip(dropped))
        .collect()
}

/// Shows a list, a page of `max_rows` at a time, so that it never scrolls within a panel that scrolls. If `reveal`
/// names a row, the list turns to its page.
pub fn list(
    ui: &mut Ui,
    id: &str,
    count: usize,
    max_rows: usize,
    reveal: Option<usize>,
    mut row: impl FnMut(&mut Ui, usize),
) {
    let page_id = ui.make_persistent_id((id, "page"));
    let page_count = count.div_ceil(max_rows).max(1);
    let remembered = ui.data(|data| data.get_temp(page_id)).unwrap_or(0);
    let mut page = reveal
        .map_or(remembered, |index| index / max_rows)
        .min(page_count - 1);
    let rows = page * max_rows..count.min((page + 1) * max_rows);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for index in rows.clone() {
            ui.push_id(index, |ui| row(ui, index));
        }
        if page_count > 1 {
            // A short last page keeps the height of the others, so that the buttons stay under the pointer.
            ui.add_space((max_rows - rows.len()) as f32 * ROW_HEIGHT);
            let [first, last, count] = [rows.start + 1, rows.end, count].map(readable::count);
            let range = format!("{first} to {last} of {count}");
            let pager = Row {
                reserved: STEPPER_WIDTH,
                ..Row::weak(&range, "")
            };
            if let (_, Some(step)) = pager.show_with(ui, |ui| {
                plain_stepper(ui, &format!("page of {id}"), page_count)
            }) {
                page = stepped(Some(page), step, page_count);
                ui.request_repaint();
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(page_id, page));
}

/// Shows Previous and Next buttons, in a layout that runs from the right. Returns the step that
/// was asked for: -1 or 1.
pub fn stepper(
    ui: &mut Ui,
    what: &str,
    [previous_tooltip, next_tooltip]: [&str; 2],
) -> Option<isize> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let next = icon_button(
        ui,
        icons::CARET_RIGHT,
        &format!("Next {what}"),
        next_tooltip,
    );
    let previous = icon_button(
        ui,
        icons::CARET_LEFT,
        &format!("Previous {what}"),
        previous_tooltip,
    );
    if next.clicked() {
        Some(1)
    } else if previous.clicked() {
        Some(-1)
    } else {
        None
    }
}

/// Shows a [`stepper`] whose tooltips name no keys, and which is disabled if there is nothing to step through.
pub fn plain_stepper(ui: &mut Ui, what: &str, count: usize) -> Option<isize> {
    ui.add_enabled_ui(count > 0, |ui| stepper(ui, what, ["Previous", "Next"]))
        .inner
}

/// Returns the index after a step through `count` things, wrapping around at the ends. From no
/// index, a step forward goes to the first and a step back to the last.
pub fn stepped(index: Option<usize>, step: isize, count: usize) -> usize {
    let next = match index {
        Some(index) => index as isize + step,
        None if step > 0 => 0,
        None => -1,
    };
    next.rem_euclid(count.max(1) as isize) as usize
}
