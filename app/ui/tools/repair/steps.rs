//! The lists of a repair's steps and holes, where the user can go to each one or have the repair skip it.

use crate::support::wording;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Row, heading, plain_stepper, stepped};
use crate::view::Focus;
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::edit::Repair;
use meshloupe_core::scene::{RepairLog, RepairPlace, RepairStep};
use std::collections::BTreeSet;

/// A longer list of holes has several pages.
const MAX_HOLE_ROWS: usize = 8;

/// The place that the user went to last: its step, and its index among that step's places.
#[derive(Clone, Default, PartialEq)]
pub struct AtPlace(Option<(RepairStep, usize)>);

impl AtPlace {
    fn index_in(&self, step: RepairStep) -> Option<usize> {
        let (at_step, index) = self.0?;
        (at_step == step).then_some(index)
    }
}

/// Shows what a repair did, and edits a copy of the repair as the user asks.
pub struct StepLists<'a> {
    pub log: &'a RepairLog,
    pub repair: &'a mut Repair,
    pub at: &'a mut AtPlace,
    pub actions: &'a mut Vec<Action>,
}

impl StepLists<'_> {
    /// Shows a row for each step that did something or is switched off, and then the holes.
    pub fn show(mut self, ui: &mut Ui) {
        let log = self.log;
        let mut listed = self.repair.skipped.clone();
        listed.extend(log.counts.keys());
        listed.extend(log.places.keys());
        for step in listed {
            self.step_row(ui, step);
        }
        if let Some(holes) = log.places.get(&RepairStep::FillHoles) {
            heading(ui, "Holes");
            widgets::list(
                ui,
                "holes",
                holes.len(),
                MAX_HOLE_ROWS,
                None,
                |ui, index| {
                    self.hole_row(ui, &holes[index], index);
                },
            );
        }
    }

    fn step_row(&mut self, ui: &mut Ui, step: RepairStep) {
        let place_count = self.log.places.get(&step).map_or(0, Vec::len);
        let count = self.log.counts.get(&step).copied().unwrap_or(0);
        let mut is_taken = !self.repair.skipped.contains(&step);
        let (_, direction) = egui::Sides::new().show(
            ui,
            |ui| ui.checkbox(&mut is_taken, step.title()),
            |ui| {
                let what = format!("place of {}", step.title().to_lowercase());
                let direction = plain_stepper(ui, &what, place_count);
                ui.weak(readable::count(count))
                    .on_hover_text(wording::sentence(&step.describe(count)));
                direction
            },
        );
        set_membership(&mut self.repair.skipped, step, !is_taken);
        if let Some(direction) = direction {
            let index = stepped(self.at.index_in(step), direction, place_count);
            self.go_to(step, index);
        }
    }

    fn hole_row(&mut self, ui: &mut Ui, hole: &RepairPlace, index: usize) {
        let is_left = self.repair.left_holes.contains(&hole.key);
        let row = Row {
            text: &format!("Hole {}", index + 1),
            detail: &size_text(hole),
            is_selected: self.at.index_in(RepairStep::FillHoles) == Some(index),
            is_weak: is_left,
            reserved: 60.0,
            ..Row::default()
        };
        let verb = if is_left { "Fill" } else { "Leave" };
        let (response, button) = row.show_with(ui, |ui| {
            ui.small_button(verb)
                .accessible_name(format!("{verb} hole {}", index + 1))
        });
        if button.clicked() {
            set_membership(&mut self.repair.left_holes, hole.key, !is_left);
        }
        if response.clicked() {
            self.go_to(RepairStep::FillHoles, index);
        }
    }

    fn go_to(&mut self, step: RepairStep, index: usize) {
        let places = &self.log.places[&step];
        let title = format!(
            "{}, {} of {}",
            step.title(),
            readable::count(index + 1),
            readable::count(places.len())
        );
        let place = &places[index];
        let focus = Focus::on_bounds(place.bounds, &title, size_text(place), theme::ADDED);
        self.actions.push(Action::GoTo(focus));
        self.at.0 = Some((step, index));
    }
}

/// Returns a hole's width as its finding gives it, or the diagonal of any other place's box.
fn size_text(place: &RepairPlace) -> String {
    match place.span {
        Some(span) => format!("{} wide", readable::length(span.length())),
        None => format!("{} across", readable::length(place.bounds.diagonal())),
    }
}

fn set_membership<T: Ord>(set: &mut BTreeSet<T>, item: T, is_in: bool) {
    if is_in {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}
