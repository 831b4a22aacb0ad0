//! The model's parts: hiding, isolating and selecting them.

use crate::support::{ByIdentity, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{Row, heading, icon_button};
use crate::ui::{icons, widgets};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::model::Part;
use meshloupe_core::scene::Role;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct PartList {
    pub hidden: ByIdentity<BTreeSet<usize>>,
    pub selected: Option<usize>,
    parts: ByIdentity<Vec<Part>>,
    needs_reveal: std::cell::Cell<bool>,
}

/// Each part's name, with how many before it have the same.
fn identities(parts: &[Part]) -> impl Iterator<Item = (&str, usize)> {
    let mut seen = BTreeMap::new();
    parts.iter().map(move |part| {
        (part.name.as_str(), *seen.entry(&part.name).and_modify(|count| *count += 1).or_insert(0))
    })
}

impl PartList {
    /// Keeps what is hidden and selected across a save, by name.
    pub fn follow(&mut self, parts: &ByIdentity<Vec<Part>>) {
        let old = std::mem::replace(&mut self.parts, parts.clone());
        if old != *parts && (self.selected.is_some() || !self.hidden.is_empty()) {
            let (old, new): (Vec<_>, BTreeMap<_, _>) =
                (identities(&old).collect(), identities(parts).zip(0..).collect());
            let carried = |index: usize| new.get(old.get(index)?).copied().filter(|_| parts.len() > 1);
            self.selected = self.selected.and_then(carried);
            self.hidden = ByIdentity::new(self.hidden.iter().copied().filter_map(carried).collect());
        }
    }

    pub fn select(&mut self, part: Option<usize>) {
        self.selected = part.filter(|_| self.parts.len() > 1);
        self.needs_reveal.set(true);
    }

    pub fn toggle_hidden(&mut self, part: usize) {
        self.hidden =
            ByIdentity::new(self.hidden.symmetric_difference(&BTreeSet::from([part])).copied().collect());
    }

    /// Hides all but the selected part; if that is so already, shows all.
    pub fn isolate(&mut self) {
        if let Some(selected) = self.selected {
            let others: BTreeSet<_> = (0..self.parts.len()).filter(|&part| part != selected).collect();
            self.hidden = ByIdentity::new(if *self.hidden == others { BTreeSet::new() } else { others });
        }
    }

    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let parts = self.parts.clone();
        if parts.len() < 2 {
            return;
        }
        heading(ui, &readable::counted(parts.len(), "object"));
        widgets::list(
            ui,
            "objects",
            parts.len(),
            7.5,
            self.selected.filter(|_| self.needs_reveal.take()),
            |ui, index| {
                let (part, is_hidden) = (&parts[index], self.hidden.contains(&index));
                let detail = match part.role {
                    Role::Negative => "negative".into(),
                    Role::Modifier => "modifier".into(),
                    Role::SupportBlocker => "blocker".into(),
                    Role::SupportEnforcer => "enforcer".into(),
                    Role::Printed if !part.counted => "not printed".into(),
                    Role::Printed => {
                        part.plate.as_ref().map(|(number, _)| format!("plate {number}")).unwrap_or_default()
                    }
                };
                let name = wording::printable(&part.name);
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
                    .as_ref()
                    .map(|(_, name)| format!("\n{}", wording::printable(name)))
                    .unwrap_or_default();
                let about = format!(
                    "{}\n{}{plate}",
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
                    actions.push(Action::SelectPart(Some(index).filter(|_| self.selected != Some(index))));
                }
            },
        );
        if !self.hidden.is_empty() {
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
