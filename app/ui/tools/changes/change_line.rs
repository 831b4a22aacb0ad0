//! The one line that says what the last save changed.
//!
//! It is large enough to read from the corner of an eye. It floats over the view, so that the
//! picture stays put when it comes and goes.

use super::saves::Reference;
use crate::support::wording;
use crate::theme::{self, Palette};
use crate::ui::icons;
use crate::ui::widgets::icon_button;
use egui::{Align2, Margin, Rect, Ui, vec2};
use meshloupe_core::compare::Comparison;

/// The width that the text leaves free, so that the view cube keeps its corner, in points.
const FREE_WIDTH: f32 = 250.0;
/// The text wraps no narrower than this, in points.
const MIN_TEXT_WIDTH: f32 = 240.0;

/// Shows the line, and returns whether the user closed it.
pub fn show(ui: &Ui, view: Rect, compared: &Comparison, reference: &Reference) -> bool {
    let palette = Palette::of(ui);
    let color = if !compared.places.new.is_empty() {
        palette.bad
    } else if !compared.places.fixed.is_empty() {
        palette.good
    } else {
        palette.accent
    };
    let since = match reference {
        Reference::PreviousSave => String::new(),
        reference => format!("Since {}: ", reference.name()),
    };
    let text = ui.painter().layout(
        since + &wording::printable(&compared.summary()),
        theme::bold(16.0),
        palette.text,
        (view.width() - FREE_WIDTH).max(MIN_TEXT_WIDTH),
    );
    let frame = egui::Frame::new()
        .fill(palette.tinted(color))
        .stroke((1.0, color))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(12, 6));
    let area = egui::Area::new(ui.make_persistent_id("change line"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(view.center_top() + vec2(0.0, 10.0))
        .fade_in(false)
        .order(egui::Order::Middle)
        .accessible_name("Last change");
    let mut is_closed = false;
    area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(text);
                let tooltip = "Close until the next save";
                is_closed = icon_button(ui, icons::X, "Close the change line", tooltip).clicked();
            })
        })
    });
    is_closed
}
