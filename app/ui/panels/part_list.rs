//! The model's parts: hiding, isolating and selecting them.

use crate::support::{ByIdentity, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{Row, heading, icon_button};
use crate::ui::{icons, widgets};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{ObjectVerdict, Report};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::io::Target;
use meshloupe_core::model::{Model, Part, PartId};
use meshloupe_core::scene::Role;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct PartList {
    pub hidden: ByIdentity<BTreeSet<usize>>,
    pub selected: Option<usize>,
    /// The number of the one plate that is shown.
    pub plate: Option<usize>,
    parts: ByIdentity<Vec<Part>>,
    report: Option<ByIdentity<Report>>,
    needs_reveal: std::cell::Cell<bool>,
}

/// Each part's name, with how many before it have the same.
fn identities(parts: &[Part]) -> impl Iterator<Item = (&str, usize)> {
    let mut seen = BTreeMap::new();
    parts.iter().map(move |part| {
        (
            part.name.as_str(),
            *seen
                .entry(&part.name)
                .and_modify(|count| *count += 1)
                .or_insert(0),
        )
    })
}

impl PartList {
    /// Keeps what is hidden and selected across a save, by name.
    pub fn follow(&mut self, parts: &ByIdentity<Vec<Part>>, report: Option<&ByIdentity<Report>>) {
        self.report = report.filter(|report| report.is_complete()).cloned();
        let old = std::mem::replace(&mut self.parts, parts.clone());
        if old != *parts && (self.selected.is_some() || !self.hidden.is_empty()) {
            let (old, new): (Vec<_>, BTreeMap<_, _>) = (
                identities(&old).collect(),
                identities(parts).zip(0..).collect(),
            );
            let carried = |index: usize| {
                new.get(old.get(index)?)
                    .copied()
                    .filter(|_| parts.len() > 1)
            };
            self.selected = self.selected.and_then(carried);
            self.hidden =
                ByIdentity::new(self.hidden.iter().copied().filter_map(carried).collect());
        }
        if old != *parts
            && let Some(plate) = self.plate
        {
            self.show_plate(
                Some(plate).filter(|&plate| parts.iter().any(|part| part.is_on_plate(plate))),
            );
        }
    }

    pub fn show_plate(&mut self, plate: Option<usize>) {
        let is_elsewhere =
            |index: &usize| plate.is_some_and(|plate| !self.parts[*index].is_on_plate(plate));
        self.hidden = ByIdentity::new((0..self.parts.len()).filter(is_elsewhere).collect());
        self.plate = plate;
    }

    /// The hidden parts that an export leaves out. A slicer's project keeps the plates that are not looked at.
    pub fn left_out_of(&self, target: Target, model: &Model) -> BTreeSet<PartId> {
        let keeps_plates = target == Target::THREE_MF && model.scene().slicer_family().is_some();
        let is_left_out = |part: &Part| {
            let is_elsewhere = self.plate.is_some_and(|plate| !part.is_on_plate(plate));
            part.counted && !(is_elsewhere && keeps_plates)
        };
        let hidden = self
            .hidden
            .iter()
            .copied()
            .filter(|&index| self.parts.get(index).is_some_and(is_left_out));
        model.part_ids(&hidden.collect())
    }

    pub fn plate_bounds(&self) -> Option<Bounds> {
        let plate = self.plate?;
        Some(
            self.parts
                .iter()
                .filter(|part| part.counted && part.is_on_plate(plate))
                .map(|part| part.bounds)
                .collect(),
        )
    }

    fn objects(&self) -> impl Iterator<Item = &ObjectVerdict> {
        self.report.iter().flat_map(|report| &report.objects)
    }

    /// Each plate with the verdict of its worst object.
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
        let name = |plate: Option<usize>| {
            plate
                .and_then(|plate| plates.get(&plate))
                .map_or(format!("All {} plates", plates.len()), |name| {
                    wording::printable(name)
                })
        };
        let rows = |ui: &mut Ui| {
            for plate in [None].into_iter().chain(plates.keys().copied().map(Some)) {
                let own = self.objects().filter(|object| {
                    plate.is_none_or(|plate| self.parts[object.placements()[0]].is_on_plate(plate))
                });
                let worst = own
                    .map(|object| &object.judgement)
                    .max_by_key(|judgement| (judgement.verdict, judgement.supports));
                let row = Row {
                    swatch: worst.map(|worst| Palette::of(ui).verdict(worst.verdict).into()),
                    text: &name(plate),
                    detail: worst.map_or("", |worst| &worst.headline),
                    is_selected: plate == self.plate,
                    ..Row::default()
                };
                actions.extend(row.show(ui).clicked().then_some(Action::ShowPlate(plate)));
            }
        };
        let selector = egui::ComboBox::from_id_salt("plate")
            .width(ui.available_width())
            .truncate()
            .selected_text(name(self.plate));
        ui.name_inputs("Plate", |ui| selector.show_ui(ui, rows));
    }

    pub fn select(&mut self, part: Option<usize>) {
        self.selected = part.filter(|_| self.parts.len() > 1);
        self.needs_reveal.set(true);
    }

    pub fn toggle_hidden(&mut self, part: usize) {
        self.hidden = ByIdentity::new(
            self.hidden
                .symmetric_difference(&BTreeSet::from([part]))
                .copied()
                .collect(),
        );
    }

    /// Hides all but the selected part; if that is so already, shows all.
    pub fn isolate(&mut self) {
        if let Some(selected) = self.selected {
            let others: BTreeSet<_> = (0..self.parts.len())
                .filter(|&part| part != selected)
                .collect();
            self.hidden = ByIdentity::new(if *self.hidden == others {
                BTreeSet::new()
            } else {
                others
            });
        }
    }

    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let parts = self.parts.clone();
        if parts.len() < 2 {
            return;
        }
        let listed: Vec<usize> = (0..parts.len())
            .filter(|&index| {
                self.plate
                    .is_none_or(|plate| parts[index].is_on_plate(plate))
            })
            .collect();
        heading(ui, &readable::counted(listed.len(), "object"));
        widgets::list(
            ui,
            "objects",
            listed.len(),
            8,
            self.selected
                .filter(|_| self.needs_reveal.take())
                .and_then(|part| listed.binary_search(&part).ok()),
            |ui, row| {
                let index = listed[row];
                let judgement = self
                    .objects()
                    .find(|object| object.placements().contains(&index))
                    .map(|object| &object.judgement);
                let (part, is_hidden) = (&parts[index], self.hidden.contains(&index));
                let detail = match part.role {
                    Role::Negative => "negative".into(),
                    Role::Modifier => "modifier".into(),
                    Role::SupportBlocker => "blocker".into(),
                    Role::SupportEnforcer => "enforcer".into(),
                    Role::Printed if !part.counted => "not printed".into(),
                    Role::Printed => part
                        .plate
                        .as_ref()
                        .map(|(number, _)| format!("plate {number}"))
                        .unwrap_or_default(),
                };
                let name = wording::printable(&part.name);
                let row = Row {
                    swatch: judgement
                        .map(|judgement| Palette::of(ui).verdict(judgement.verdict).into()),
                    keeps_end: true,
                    text: &name,
                    detail: &detail,
                    is_selected: self.selected == Some(index),
                    is_weak: is_hidden || !part.counted,
                    reserved: 42.0,
                    ..Row::default()
                };
                let (response, (toggled, isolated)) = row.show_with(ui, |ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let (icon, verb) = if is_hidden {
                        (icons::EYE_SLASH, "Show")
                    } else {
                        (icons::EYE, "Hide")
                    };
                    let toggled = icon_button(ui, icon, &format!("{verb} {name}"), verb).clicked();
                    (
                        toggled,
                        icon_button(
                            ui,
                            icons::CROSSHAIR,
                            &format!("Isolate {name}"),
                            &Command::Isolate.tooltip(ui.ctx()),
                        )
                        .clicked(),
                    )
                });
                let plate = part
                    .plate
                    .as_ref()
                    .map(|(_, name)| format!("\n{}", wording::printable(name)))
                    .unwrap_or_default();
                let verdict = judgement
                    .map(|judgement| wording::with_reason(judgement) + "\n")
                    .unwrap_or_default();
                let about = format!(
                    "{verdict}{}\n{}{plate}",
                    readable::size(part.bounds.size()),
                    readable::counted(part.triangles, "triangle")
                );
                if toggled {
                    actions.push(Action::ToggleHidden(index));
                }
                if isolated {
                    actions.extend([Action::SelectPart(Some(index)), Command::Isolate.into()]);
                }
                if response.on_hover_text(about).clicked() {
                    actions.push(Action::SelectPart(
                        Some(index).filter(|_| self.selected != Some(index)),
                    ));
                }
            },
        );
        if !self.hidden.is_empty() && self.plate.is_none() {
            widgets::command_button(
                ui,
                &format!("Show the {} hidden", readable::count(self.hidden.len())),
                Command::ShowAll,
                false,
                actions,
            );
        }
    }
}
