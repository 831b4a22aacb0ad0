//! The one line that says what the last save changed.
//!
//! It is large enough to read from the corner of an eye. It stands under the verdict, so that it never covers the part,
//! and the picture stays put when it comes and goes.

use super::saves::Reference;
use crate::support::wording;
use crate::theme::{self, Palette};
use crate::ui::icons;
use crate::ui::widgets::{card, icon_button};
use egui::{RichText, Ui};
use meshloupe_core::compare::Comparison;

/// Shows the line, and returns whether the user closed it. `measured` says which of the user's measurements changed.
pub fn show(
    ui: &mut Ui,
    compared: &Comparison,
    reference: &Reference,
    measured: Vec<String>,
) -> bool {
    let palette = Palette::of(ui);
    let color = if !compared.places.new.is_empty() {
        palette.bad
    } else if !compared.places.fixed.is_empty() {
        palette.good
    } else if compared.bodies.is_some() {
        palette.warn
    } else {
        palette.accent
    };
    let since = match reference {
        Reference::PreviousSave => String::new(),
        reference => format!("Since {}: ", reference.name()),
    };
    let mut phrases = compared.phrases();
    if *reference == Reference::PreviousSave {
        phrases.extend(measured);
    }
    let text =
        RichText::new(since + &wording::printable(&phrases.join(" · "))).font(theme::bold(14.0));
    let (_, close) = card(ui, palette.tinted(color), |ui| {
        egui::Sides::new().shrink_left().wrap().show(
            ui,
            |ui| ui.label(text),
            |ui| {
                icon_button(
                    ui,
                    icons::X,
                    "Close the change line",
                    "Close until the next save",
                )
            },
        )
    });
    close.clicked()
}
