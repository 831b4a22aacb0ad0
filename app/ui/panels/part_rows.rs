//! The sidebar's selector of plates and its list of parts, where each can be hidden, isolated or left out.

use super::part_list::{PartList, is_on};
use crate::state::Snapshot;
use crate::support::wording;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{Choice, Row, choice_list, has_words, heading, icon_button, search_field};
use crate::ui::{icons, widgets};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::Judgement;
use meshloupe_core::model::Part;
use meshloupe_core::scene::Role;
use std::collections::BTreeMap;

/// A longer list of parts has several pages.
const MAX_ROWS: usize = 16;
/// A longer list of parts can be searched.
const MAX_UNSEARCHED_ROWS: usize = 8;
/// The width of a row's three buttons together, in points.
const BUTTONS_WIDTH: f32 = 64.0;

/// One row of the list.
struct Listed<'a> {
    label: &'a str,
    /// Its index among the model's parts, unless it is left out.
    index: Option<usize>,
}

impl PartList {
    /// Shows a selector of the plates, if there are several.
    pub fn plate_selector(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let names: BTreeMap<usize, &str> = self
            .parts
            .iter()
            .filter_map(|part| part.plate.as_ref())
            .map(|(number, name)| (*number, name.as_str()))
            .collect();
        if names.len() < 2 {
            return;
        }
        let name_of = |plate: Option<usize>| match plate.and_then(|plate| names.get(&plate)) {
            Some(name) => wording::printable(name),
            None => format!("All {} plates", names.len()),
        };
        let plates: Vec<Option<usize>> = std::iter::once(None)
            .chain(names.keys().copied().map(Some))
            .collect();
        let palette = Palette::of(ui);
        let choice = |&plate: &Option<usize>| {
            let worst = self.worst_on(plate);
            Choice {
                swatch: worst.map(|worst| palette.verdict(worst.verdict).into()),
                detail: worst
                    .map(|worst| worst.headline.clone())
                    .unwrap_or_default(),
                ..Choice::new(name_of(plate), plate == self.plate)
            }
        };
        if let Some(index) = choice_list(ui, "Plate", name_of(self.plate), || {
            plates.iter().map(choice).collect()
        }) {
            actions.push(Action::ShowPlate(plates[index]));
        }
    }

    /// Returns the judgement of a plate's worst object.
    fn worst_on(&self, plate: Option<usize>) -> Option<&Judgement> {
        let on_plate = self
            .objects()
            .filter(|object| is_on(&self.parts[object.placements()[0]], plate));
        let judgements = on_plate.map(|object| &object.judgement);
        judgements.max_by_key(|judgement| (judgement.verdict, judgement.supports))
    }

    /// Returns the parts of the chosen plate in the file's order, with those that are left out still in their places.
    fn listed<'a>(&'a self, snapshot: &'a Snapshot) -> Vec<Listed<'a>> {
        let mut removed = snapshot.model.removed_parts().into_iter().peekable();
        let gone = |(_, label)| Listed { label, index: None };
        let mut listed = Vec::new();
        let mut printed_before = 0;
        for (index, part) in self.parts.iter().enumerate() {
            while let Some(earlier) = removed.next_if(|&(place, _)| place <= printed_before) {
                listed.push(gone(earlier));
            }
            printed_before += usize::from(part.role == Role::Printed);
            if is_on(part, self.plate) && (part.role == Role::Printed || !part.is_left_out) {
                listed.push(Listed {
                    label: &part.label,
                    index: (!part.is_left_out).then_some(index),
                });
            }
        }
        listed.extend(removed.map(gone));
        listed
    }

    /// Lists the parts of the chosen plate, unless the model has only one.
    pub fn show(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let mut listed = self.listed(snapshot);
        if listed.len() < 2 && self.parts.len() < 2 {
            return;
        }
        let left_out = listed.iter().filter(|row| row.index.is_none()).count();
        let mut title = readable::counted(listed.len() - left_out, "part");
        if left_out > 0 {
            title += &format!(", and {} left out", readable::count(left_out));
        }
        heading(ui, &title);
        if listed.len() > MAX_UNSEARCHED_ROWS {
            search(ui, &mut listed, actions);
        }
        let selected = self.selected.filter(|_| self.needs_reveal.take());
        let reveal =
            selected.and_then(|part| listed.iter().position(|row| row.index == Some(part)));
        widgets::list(
            ui,
            "parts",
            listed.len(),
            MAX_ROWS,
            reveal,
            |ui, row| match listed[row] {
                Listed {
                    index: Some(index), ..
                } => self.part_row(ui, index, actions),
                Listed { label, index: None } => left_out_row(ui, label, actions),
            },
        );
        let hidden = self
            .hidden
            .iter()
            .filter(|&&index| !self.parts[index].is_left_out)
            .count();
        if hidden > 0 && self.plate.is_none() {
            let text = format!("Show the {} hidden", readable::count(hidden));
            widgets::command_button(ui, &text, Command::ShowAll, false, actions);
        }
    }

    fn part_row(&self, ui: &mut Ui, index: usize, actions: &mut Vec<Action>) {
        let part = &self.parts[index];
        let is_hidden = self.hidden.contains(&index);
        let is_selected = self.selected == Some(index);
        let judgement = self
            .objects()
            .find(|object| object.placements().contains(&index))
            .map(|object| &object.judgement);
        let name = wording::printable(&part.label);
        let row = Row {
            swatch: judgement.map(|judgement| Palette::of(ui).verdict(judgement.verdict).into()),
            keeps_end: true,
            text: &name,
            detail: &role_text(part),
            is_selected,
            is_weak: is_hidden || !part.counted,
            reserved: BUTTONS_WIDTH,
            ..Row::default()
        };
        let (response, ()) = row.show_with(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let leave_out = ui.add_enabled_ui(part.counted, |ui| {
                let tooltip = "Leave it out of the picture, the checks and the export";
                icon_button(
                    ui,
                    icons::MINUS_CIRCLE,
                    &format!("Leave out {name}"),
                    tooltip,
                )
            });
            if leave_out.inner.clicked() {
                actions.push(Action::LeaveOut(vec![part.label.clone()]));
            }
            let (icon, verb) = if is_hidden {
                (icons::EYE_SLASH, "Show")
            } else {
                (icons::EYE, "Hide")
            };
            if icon_button(
                ui,
                icon,
                &format!("{verb} {name}"),
                &format!("{verb} it. A hidden part is still checked."),
            )
            .clicked()
            {
                actions.push(Action::ToggleHidden(index));
            }
            let tooltip = Command::Isolate.tooltip(ui.ctx());
            if icon_button(ui, icons::CROSSHAIR, &format!("Isolate {name}"), &tooltip).clicked() {
                actions.extend([Action::SelectPart(Some(index)), Command::Isolate.into()]);
            }
        });
        if response.on_hover_text(tooltip(part, judgement)).clicked() {
            actions.push(Action::SelectPart((!is_selected).then_some(index)));
        }
    }
}

/// Shows the field that searches the list, and keeps the rows that match. It offers to leave those out together.
fn search(ui: &mut Ui, listed: &mut Vec<Listed>, actions: &mut Vec<Action>) {
    let id = ui.make_persistent_id("part search");
    let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    search_field(ui, "Search the parts", &mut typed);
    if !typed.trim().is_empty() {
        listed.retain(|row| has_words(row.label, &typed));
        let labels: Vec<String> = listed
            .iter()
            .filter(|row| row.index.is_some())
            .map(|row| row.label.into())
            .collect();
        if labels.len() > 1
            && ui
                .button(format!("Leave these {} out", labels.len()))
                .clicked()
        {
            actions.push(Action::LeaveOut(labels));
            typed.clear();
        }
    }
    ui.data_mut(|data| data.insert_temp(id, typed));
}

fn left_out_row(ui: &mut Ui, label: &str, actions: &mut Vec<Action>) {
    let name = wording::printable(label);
    let row = Row {
        keeps_end: true,
        reserved: BUTTONS_WIDTH / 3.0,
        ..Row::weak(&name, "left out")
    };
    let (_, button) = row.show_with(ui, |ui| {
        icon_button(
            ui,
            icons::PLUS_CIRCLE,
            &format!("Put back {name}"),
            "Put it back",
        )
    });
    if button.clicked() {
        actions.push(Action::PutBack(label.into()));
    }
}

/// Returns why a part is not printed, or else which plate it is on.
fn role_text(part: &Part) -> String {
    match part.role {
        Role::Negative => "negative".into(),
        Role::Modifier => "modifier".into(),
        Role::SupportBlocker => "blocker".into(),
        Role::SupportEnforcer => "enforcer".into(),
        Role::Printed if !part.counted => "not printed".into(),
        Role::Printed => match &part.plate {
            Some((number, _)) => format!("plate {number}"),
            None => String::new(),
        },
    }
}

fn tooltip(part: &Part, judgement: Option<&Judgement>) -> String {
    let mut lines = Vec::new();
    lines.extend(judgement.map(wording::with_reason));
    lines.push(readable::size(part.bounds.size()));
    lines.push(readable::counted(part.triangles, "triangle"));
    if let Some((_, plate_name)) = &part.plate {
        lines.push(wording::printable(plate_name));
    }
    lines.join("\n")
}
