//! The model's parts: hiding, isolating and selecting them.

use crate::support::{ByIdentity, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{Row, heading, icon_button};
use crate::ui::{icons, widgets};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Judgement, ObjectVerdict, Report};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::io::Target;
use meshloupe_core::model::{Model, Part, PartId};
use meshloupe_core::scene::Role;
use std::collections::{BTreeMap, BTreeSet};

/// A longer list of parts scrolls.
const MAX_ROWS: usize = 8;
/// The width of a row's Hide and Isolate buttons together, in points.
const BUTTONS_WIDTH: f32 = 42.0;

/// Remembers which parts are hidden and which is selected, each by its index in the model's parts.
#[derive(Default)]
pub struct PartList {
    pub hidden: ByIdentity<BTreeSet<usize>>,
    pub selected: Option<usize>,
    /// The number of the one plate that is shown, or `None` for all.
    pub plate: Option<usize>,
    parts: ByIdentity<Vec<Part>>,
    /// The report, once all its checks have run.
    report: Option<ByIdentity<Report>>,
    /// Whether the list has yet to scroll to the selected part.
    needs_reveal: std::cell::Cell<bool>,
}

/// Returns what identifies each part across saves: its name, and how many before it have that name.
fn identities(parts: &[Part]) -> Vec<(&str, usize)> {
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    let mut identities = Vec::with_capacity(parts.len());
    for part in parts {
        let count = seen.entry(&part.name).or_default();
        identities.push((part.name.as_str(), *count));
        *count += 1;
    }
    identities
}

impl PartList {
    /// Takes in the latest parts, and keeps what is hidden and selected across a save.
    pub fn follow(&mut self, parts: &ByIdentity<Vec<Part>>, report: Option<&ByIdentity<Report>>) {
        self.report = report.filter(|report| report.is_complete()).cloned();
        let old = std::mem::replace(&mut self.parts, parts.clone());
        if old == *parts {
            return;
        }
        if self.selected.is_some() || !self.hidden.is_empty() {
            self.carry_over_from(&old);
        }
        if let Some(plate) = self.plate {
            let hidden_by_user = self.hidden.clone();
            let still_exists = parts.iter().any(|part| part.is_on_plate(plate));
            self.show_plate(still_exists.then_some(plate));
            self.hidden = ByIdentity::new(&*self.hidden | &*hidden_by_user);
        }
    }

    /// Renumbers the hidden and selected parts, from those of the last save to the present ones. Parts that are
    /// hidden only because they are on another plate are forgotten.
    fn carry_over_from(&mut self, old_parts: &[Part]) {
        let old = identities(old_parts);
        let mut new: BTreeMap<_, usize> = identities(&self.parts).into_iter().zip(0..).collect();
        // A single part has no list, so it could never be shown again or deselected.
        if self.parts.len() < 2 {
            new.clear();
        }
        let carried = |index: usize| new.get(old.get(index)?).copied();
        self.selected = self.selected.and_then(carried);
        let was_on_plate = |&index: &usize| {
            old_parts
                .get(index)
                .is_some_and(|part| is_on(part, self.plate))
        };
        let hidden_by_user = self.hidden.iter().copied().filter(was_on_plate);
        self.hidden = ByIdentity::new(hidden_by_user.filter_map(carried).collect());
    }

    /// Shows the parts of one plate and hides the rest, or with `None` shows all.
    pub fn show_plate(&mut self, plate: Option<usize>) {
        let elsewhere = (0..self.parts.len()).filter(|&index| !is_on(&self.parts[index], plate));
        self.hidden = ByIdentity::new(elsewhere.collect());
        self.plate = plate;
    }

    /// Returns the hidden parts that an export leaves out. A slicer's project that is saved as 3MF keeps the parts that
    /// are hidden because they are on another plate than the chosen one.
    pub fn left_out_of(&self, target: Target, model: &Model) -> BTreeSet<PartId> {
        let keeps_plates = target == Target::THREE_MF && model.scene().slicer_family().is_some();
        let mut left_out = BTreeSet::new();
        for &index in self.hidden.iter() {
            if let Some(part) = self.parts.get(index)
                && part.counted
                && (is_on(part, self.plate) || !keeps_plates)
            {
                left_out.insert(index);
            }
        }
        model.part_ids(&left_out)
    }

    /// Returns the bounds of what is printed on the chosen plate, if one is chosen.
    pub fn plate_bounds(&self) -> Option<Bounds> {
        let plate = self.plate?;
        let printed = self
            .parts
            .iter()
            .filter(|part| part.counted && part.is_on_plate(plate));
        Some(printed.map(|part| part.bounds).collect())
    }

    pub fn select(&mut self, part: Option<usize>) {
        self.selected = part.filter(|_| self.parts.len() > 1);
        self.needs_reveal.set(true);
    }

    pub fn toggle_hidden(&mut self, part: usize) {
        let mut hidden = BTreeSet::clone(&self.hidden);
        if !hidden.remove(&part) {
            hidden.insert(part);
        }
        self.hidden = ByIdentity::new(hidden);
    }

    /// Hides all but the selected part, or shows all of the chosen plate if it is isolated already.
    pub fn isolate(&mut self) {
        if let Some(selected) = self.selected {
            let others: BTreeSet<_> = (0..self.parts.len())
                .filter(|&part| part != selected)
                .collect();
            if *self.hidden == others {
                self.show_plate(self.plate);
            } else {
                self.hidden = ByIdentity::new(others);
            }
        }
    }

    fn objects(&self) -> impl Iterator<Item = &ObjectVerdict> {
        self.report.iter().flat_map(|report| &report.objects)
    }

    /// Shows a selector of the plates, if there are several.
    pub fn plate_selector(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let plates: BTreeMap<usize, &str> = self
            .parts
            .iter()
            .filter_map(|part| part.plate.as_ref())
            .map(|(number, name)| (*number, name.as_str()))
            .collect();
        if plates.len() < 2 {
            return;
        }
        let all_plates = format!("All {} plates", plates.len());
        let chosen = match self.plate.and_then(|plate| plates.get(&plate)) {
            Some(name) => wording::printable(name),
            None => all_plates.clone(),
        };
        let selector = egui::ComboBox::from_id_salt("plate")
            .width(ui.available_width())
            .truncate()
            .selected_text(chosen);
        ui.name_inputs("Plate", |ui| {
            selector.show_ui(ui, |ui| {
                self.plate_row(ui, None, &all_plates, actions);
                for (&plate, name) in &plates {
                    self.plate_row(ui, Some(plate), &wording::printable(name), actions);
                }
            })
        });
    }

    /// Shows a plate with the verdict of its worst object.
    fn plate_row(&self, ui: &mut Ui, plate: Option<usize>, name: &str, actions: &mut Vec<Action>) {
        let worst = self
            .objects()
            .filter(|object| {
                plate.is_none_or(|plate| self.parts[object.placements()[0]].is_on_plate(plate))
            })
            .map(|object| &object.judgement)
            .max_by_key(|judgement| (judgement.verdict, judgement.supports));
        let row = Row {
            swatch: worst.map(|worst| Palette::of(ui).verdict(worst.verdict).into()),
            text: name,
            detail: worst.map_or("", |worst| &worst.headline),
            is_selected: plate == self.plate,
            ..Row::default()
        };
        if row.show(ui).clicked() {
            actions.push(Action::ShowPlate(plate));
        }
    }

    /// Lists the parts of the chosen plate, unless the model has only one part.
    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.parts.len() < 2 {
            return;
        }
        let listed: Vec<usize> = (0..self.parts.len())
            .filter(|&index| is_on(&self.parts[index], self.plate))
            .collect();
        heading(ui, &readable::counted(listed.len(), "object"));
        let reveal = self
            .selected
            .filter(|_| self.needs_reveal.take())
            .and_then(|part| listed.binary_search(&part).ok());
        widgets::list(ui, "objects", listed.len(), MAX_ROWS, reveal, |ui, row| {
            self.part_row(ui, listed[row], actions);
        });
        if !self.hidden.is_empty() && self.plate.is_none() {
            let text = format!("Show the {} hidden", readable::count(self.hidden.len()));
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
        let name = wording::printable(&part.name);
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
            let (icon, verb) = if is_hidden {
                (icons::EYE_SLASH, "Show")
            } else {
                (icons::EYE, "Hide")
            };
            if icon_button(ui, icon, &format!("{verb} {name}"), verb).clicked() {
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

/// Returns whether a part is on this plate. Every part passes for `None`.
fn is_on(part: &Part, plate: Option<usize>) -> bool {
    plate.is_none_or(|plate| part.is_on_plate(plate))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parts_on(plates: [usize; 3]) -> ByIdentity<Vec<Part>> {
        let part = |(name, plate): (&str, usize)| Part {
            name: name.into(),
            role: Role::Printed,
            counted: true,
            plate: Some((plate, String::new())),
            triangles: 12,
            bounds: Bounds::default(),
        };
        ByIdentity::new(
            ["base", "lid", "knob"]
                .into_iter()
                .zip(plates)
                .map(part)
                .collect(),
        )
    }

    fn on_first_plate() -> PartList {
        let mut list = PartList::default();
        list.follow(&parts_on([1, 1, 2]), None);
        list.show_plate(Some(1));
        list
    }

    #[test]
    fn a_part_hidden_on_the_chosen_plate_stays_hidden_across_a_save() {
        let mut list = on_first_plate();
        list.toggle_hidden(1);
        list.follow(&parts_on([1, 1, 2]), None);
        assert_eq!(*list.hidden, [1, 2].into());
        list.follow(&parts_on([1, 1, 1]), None);
        assert_eq!(*list.hidden, [1].into());
    }

    #[test]
    fn ending_an_isolation_goes_back_to_the_chosen_plate() {
        let mut list = on_first_plate();
        list.select(Some(0));
        list.isolate();
        assert_eq!(*list.hidden, [1, 2].into());
        list.isolate();
        assert_eq!(*list.hidden, [2].into());
    }
}
