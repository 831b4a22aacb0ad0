//! Tools that the user turns on. Each owns its state and its jobs, and works only while it is asked to.

pub mod changes;
pub mod formats;
pub mod measure;
pub mod printer;
pub mod section;
pub mod weld;

use crate::actions::Action;
use crate::panels::widgets::{self, Row};
use crate::printers::Printer;
use crate::viewport::Focus;
use egui::{Color32, Ui};
use meshloupe_core::amount;
use meshloupe_core::check::Place;

/// A row that steps through some places. `at` is the one that the user went to last.
fn place_stepper(
    ui: &mut Ui,
    (title, color): (&str, Color32),
    places: &[Place],
    at: &mut Option<usize>,
    printer: &Printer,
    actions: &mut Vec<Action>,
) {
    let row = Row {
        swatch: Some(color),
        text: title,
        detail: &amount::count(places.len()),
        is_weak: places.is_empty(),
        reserved: 44.0,
        ..Row::default()
    };
    let stepper = |ui: &mut Ui| {
        ui.add_enabled_ui(!places.is_empty(), |ui| {
            widgets::stepper(ui, &format!("of the {}", title.to_lowercase()), ["Previous", "Next"])
        })
        .inner
    };
    let (response, step) = row.show_with(ui, stepper);
    if let Some(step) = step.or(response.clicked().then_some(1)).filter(|_| !places.is_empty()) {
        let index = *at.insert(widgets::stepped(*at, step, places.len()));
        let (place, focus) = (&places[index], Focus::on(&places[index], index, places.len(), printer));
        let kind =
            if place.kind.is_check() { format!("{}: ", place.kind.about().place) } else { String::new() };
        actions.push(Action::GoTo(Focus {
            title: format!("{title}, {} of {}", index + 1, amount::count(places.len())),
            detail: kind + &focus.detail,
            color,
            ..focus
        }));
    }
}
