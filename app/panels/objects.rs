//! The model's parts: hiding, isolating and selecting them.

use super::widgets::{self, Row, heading, icon_button};
use crate::actions::{Action, Command};
use crate::shared::Shared;
use crate::{icons, words};
use egui::Ui;
use meshloupe_core::scene::Role;
use meshloupe_core::{Model, Part, amount};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Objects {
    pub hidden: Shared<BTreeSet<usize>>,
    pub selected: Option<usize>,
    parts: Shared<Vec<Part>>,
    needs_reveal: bool,
}

/// Each part's name, with how many before it have the same.
fn identities(parts: &[Part]) -> impl Iterator<Item = (&str, usize)> {
    let mut seen = BTreeMap::new();
    parts.iter().map(move |part| {
        (part.name.as_str(), *seen.entry(&part.name).and_modify(|count| *count += 1).or_insert(0))
    })
}

impl Objects {
    /// Keeps what is hidden and selected across a save, by name.
    pub fn follow(&mut self, parts: &Shared<Vec<Part>>) {
        let old = std::mem::replace(&mut self.parts, parts.clone());
        if old != *parts && (self.selected.is_some() || !self.hidden.is_empty()) {
            let (old, new): (Vec<_>, BTreeMap<_, _>) =
                (identities(&old).collect(), identities(parts).zip(0..).collect());
            let carried = |index: usize| new.get(old.get(index)?).copied().filter(|_| parts.len() > 1);
            self.selected = self.selected.and_then(carried);
            self.hidden = Shared::new(self.hidden.iter().copied().filter_map(carried).collect());
        }
    }

    pub fn select(&mut self, part: Option<usize>) {
        (self.selected, self.needs_reveal) = (part.filter(|_| self.parts.len() > 1), true);
    }

    /// Hides all but the selected part; if that is so already, shows all.
    pub fn isolate(&mut self) {
        if let Some(selected) = self.selected {
            let others: BTreeSet<_> = (0..self.parts.len()).filter(|&part| part != selected).collect();
            self.hidden = Shared::new(if *self.hidden == others { BTreeSet::new() } else { others });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        let parts = self.parts.clone();
        if parts.len() < 2 {
            return;
        }
        heading(ui, &amount::counted(parts.len(), "object"));
        widgets::list(
            ui,
            "objects",
            parts.len(),
            7.5,
            self.selected.filter(|_| std::mem::take(&mut self.needs_reveal)),
            |ui, index| {
                let (part, is_hidden) = (&parts[index], self.hidden.contains(&index));
                let detail = match part.plate.filter(|_| model.scene.plates.len() > 1) {
                    _ if part.role != Role::Printed => part
                        .role
                        .name()
                        .rsplit(' ')
                        .next()
                        .filter(|_| part.role != Role::Negative)
                        .unwrap_or("negative")
                        .into(),
                    _ if !part.counted => "not printed".into(),
                    Some(plate) => format!("plate {}", plate + 1),
                    None => String::new(),
                };
                let name = words::printable(&part.name);
                let row = Row {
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
                    let (icon, verb) =
                        if is_hidden { (icons::EYE_SLASH, "Show") } else { (icons::EYE, "Hide") };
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
                    .map(|plate| format!("\n{}", words::printable(&model.scene.plates[plate])))
                    .unwrap_or_default();
                let about = format!(
                    "{}\n{}{plate}",
                    amount::size(part.bounds.size()),
                    amount::counted(part.triangles, "triangle")
                );
                if toggled {
                    self.hidden = Shared::new(
                        self.hidden.symmetric_difference(&BTreeSet::from([index])).copied().collect(),
                    );
                }
                if isolated {
                    self.selected = Some(index);
                    actions.push(Command::Isolate.into());
                }
                if response.on_hover_text(about).clicked() {
                    self.selected = Some(index).filter(|_| self.selected != Some(index));
                }
            },
        );
        if !self.hidden.is_empty() {
            widgets::command_button(
                ui,
                &format!("Show the {} hidden", amount::count(self.hidden.len())),
                Command::ShowAll,
                false,
                actions,
            );
        }
    }
}
