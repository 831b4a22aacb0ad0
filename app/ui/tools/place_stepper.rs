//! Stepping through places that no finding lists.

use crate::ui::actions::Action;
use crate::ui::widgets;
use crate::ui::widgets::Row;
use crate::view::Focus;
use egui::{Color32, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::check::Place;

/// A row that steps through some places. `at` is the one that the user went to last.
pub fn place_stepper(
    ui: &mut Ui,
    (title, color): (&str, Color32),
    places: &[Place],
    at: &mut Option<usize>,
    actions: &mut Vec<Action>,
) {
    let row = Row {
        swatch: Some(color.into()),
        text: title,
        detail: &readable::count(places.len()),
        is_weak: places.is_empty(),
        reserved: 44.0,
        ..Row::default()
    };
    let stepper = |ui: &mut Ui| {
        ui.add_enabled_ui(!places.is_empty(), |ui| {
            widgets::stepper(
                ui,
                &format!("of the {}", title.to_lowercase()),
                ["Previous", "Next"],
            )
        })
        .inner
    };
    let (response, step) = row.show_with(ui, stepper);
    if let Some(step) = step
        .or(response.clicked().then_some(1))
        .filter(|_| !places.is_empty())
    {
        let index = *at.insert(widgets::stepped(*at, step, places.len()));
        let (place, focus) = (
            &places[index],
            Focus::on(&places[index], index, places.len()),
        );
        let kind = if place.kind.group().is_some() {
            format!("{}: ", place.kind.about().place)
        } else {
            String::new()
        };
        actions.push(Action::GoTo(Focus {
            title: format!(
                "{title}, {} of {}",
                index + 1,
                readable::count(places.len())
            ),
            detail: kind + &focus.detail,
            color,
            ..focus
        }));
    }
}
