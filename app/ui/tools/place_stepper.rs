//! Stepping through places that no finding lists.

use crate::ui::actions::Action;
use crate::ui::widgets::{Row, STEPPER_WIDTH, plain_stepper, stepped};
use crate::view::Focus;
use egui::{Color32, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::check::Place;

/// Shows a row that steps through some places. `at` is the one that the user went to last.
pub fn place_stepper(
    ui: &mut Ui,
    title: &str,
    color: Color32,
    places: &[Place],
    at: &mut Option<usize>,
    actions: &mut Vec<Action>,
) {
    let row = Row {
        swatch: Some(color.into()),
        text: title,
        detail: &readable::count(places.len()),
        is_weak: places.is_empty(),
        reserved: STEPPER_WIDTH,
        ..Row::default()
    };
    let what = format!("of the {}", title.to_lowercase());
    let (response, step) = row.show_with(ui, |ui| plain_stepper(ui, &what, places.len()));
    // A click on the row is a step forward.
    let step = step.or(response.clicked().then_some(1));
    if let Some(step) = step
        && !places.is_empty()
    {
        let index = stepped(*at, step, places.len());
        *at = Some(index);
        actions.push(Action::GoTo(focus_on(places, index, title, color)));
    }
}

fn focus_on(places: &[Place], index: usize, title: &str, color: Color32) -> Focus {
    let place = &places[index];
    let mut focus = Focus::on(place, index, places.len());
    let count = readable::count(places.len());
    focus.title = format!("{title}, {} of {count}", index + 1);
    focus.color = color;
    // A list of defects mixes kinds, so each says which it is. A kind with no group only describes a weld.
    if place.kind.group().is_some() {
        focus.detail = format!("{}: {}", place.kind.about().place, focus.detail);
    }
    focus
}
