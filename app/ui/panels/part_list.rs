//! The model's parts: hiding, isolating and selecting them.

use crate::support::ByIdentity;
use meshloupe_core::check::{ObjectVerdict, Report};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::io::Target;
use meshloupe_core::model::{Model, Part, PartId};
use std::collections::{BTreeMap, BTreeSet};

/// Remembers which parts are hidden and which is selected, each by its index in the model's parts.
#[derive(Default)]
pub struct PartList {
    /// The parts that are out of the picture. Those that are left out are always among them.
    pub hidden: ByIdentity<BTreeSet<usize>>,
    pub selected: Option<usize>,
    /// The number of the one plate that is shown, or `None` for all.
    pub plate: Option<usize>,
    pub(super) parts: ByIdentity<Vec<Part>>,
    /// The report, once all its checks have run.
    report: Option<ByIdentity<Report>>,
    /// Whether the list has yet to scroll to the selected part.
    pub(super) needs_reveal: std::cell::Cell<bool>,
}

/// Returns what identifies each part across saves: its label, and how many before it have that label.
fn identities(parts: &[Part]) -> Vec<(&str, usize)> {
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    let mut identities = Vec::with_capacity(parts.len());
    for part in parts {
        let count = seen.entry(&part.label).or_default();
        identities.push((part.label.as_str(), *count));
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
            self.hide(&*self.hidden | &*hidden_by_user);
        }
        if parts.iter().any(|part| part.is_left_out) {
            self.hide(BTreeSet::clone(&self.hidden));
        }
    }

    /// Hides these parts and those that are left out, and shows the rest.
    fn hide(&mut self, mut hidden: BTreeSet<usize>) {
        hidden.extend((0..self.parts.len()).filter(|&index| self.parts[index].is_left_out));
        self.hidden = ByIdentity::new(hidden);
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
                .is_some_and(|part| is_on(part, self.plate) && !part.is_left_out)
        };
        let hidden_by_user = self.hidden.iter().copied().filter(was_on_plate);
        self.hidden = ByIdentity::new(hidden_by_user.filter_map(carried).collect());
    }

    /// Shows the parts of one plate and hides the rest, or with `None` shows all.
    pub fn show_plate(&mut self, plate: Option<usize>) {
        let elsewhere = (0..self.parts.len()).filter(|&index| !is_on(&self.parts[index], plate));
        self.hide(elsewhere.collect());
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
                && !part.is_left_out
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

    /// Returns the label of the selected part, if it is one that can be left out.
    pub fn selected_label(&self) -> Option<&str> {
        let part = self.parts.get(self.selected?)?;
        (part.counted && !part.is_left_out).then_some(&part.label)
    }

    pub fn toggle_hidden(&mut self, part: usize) {
        let mut hidden = BTreeSet::clone(&self.hidden);
        if !hidden.remove(&part) {
            hidden.insert(part);
        }
        self.hide(hidden);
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
                self.hide(others);
            }
        }
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &ObjectVerdict> {
        self.report.iter().flat_map(|report| &report.objects)
    }
}

/// Returns whether a part is on this plate. Every part passes for `None`.
pub(super) fn is_on(part: &Part, plate: Option<usize>) -> bool {
    plate.is_none_or(|plate| part.is_on_plate(plate))
}

#[cfg(test)]
mod tests {
    use super::*;
    use meshloupe_core::scene::Role;

    fn parts_on(plates: [usize; 3]) -> ByIdentity<Vec<Part>> {
        let part = |(name, plate): (&str, usize)| Part {
            name: name.into(),
            label: name.into(),
            is_left_out: false,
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
