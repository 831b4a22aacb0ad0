//! What the open file can be compared with, and each save's own change line.

use crate::state::{History, KeptCheck, PastSave, Snapshot};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::tools::tool::ToolContext;
use crate::ui::widgets::{Row, heading, hint};
use egui::Ui;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::Checked;
use meshloupe_core::compare::Comparison;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone, Default, PartialEq)]
pub enum Reference {
    #[default]
    PreviousSave,
    Save(PastSave),
    File(PathBuf),
}

impl Reference {
    pub fn name(&self) -> String {
        match self {
            Self::PreviousSave => "the previous save".into(),
            Self::Save(save) => format!("save {}", save.number),
            Self::File(path) => wording::file_name(path),
        }
    }
}

/// A scene, and how to check it.
#[derive(Clone, PartialEq)]
pub struct Version {
    pub scene: ByIdentity<Scene>,
    pub pipeline: Pipeline,
    pub kept: IgnoredInKey<Option<KeptCheck>>,
}

impl Version {
    pub fn of_save(save: &PastSave, snapshot: &Snapshot) -> Self {
        Self {
            scene: save.scene.clone(),
            pipeline: snapshot.preferences.pipeline(&snapshot.recipe),
            kept: save.kept.clone(),
        }
    }

    /// What was found when it was shown is used again, as far as that still holds.
    pub fn checked(&self, progress: &Progress) -> Result<Checked> {
        let kept = self
            .kept
            .0
            .as_ref()
            .filter(|kept| kept.recipe == self.pipeline.recipe);
        let model = match kept.and_then(|kept| kept.model.clone()) {
            Some(model) => model,
            None => self
                .pipeline
                .recipe
                .model(self.scene.0.clone(), progress)?
                .into(),
        };
        self.pipeline
            .check(model, kept.map(|kept| &*kept.report), progress)
    }
}

/// What each save changed since the one before it, by its number.
pub struct SaveLines {
    known: BTreeMap<usize, String>,
    /// For a save that was followed by another too soon, or came while something else was compared.
    catching_up: Job<[Version; 2], String>,
}

impl SaveLines {
    pub fn new(jobs: &JobMonitor) -> Self {
        let catching_up = Job::new(
            jobs,
            "Comparing saves",
            |[old, new]: &[Version; 2], task| {
                Ok(Comparison::new(
                    &old.checked(task.progress)?,
                    &new.checked(task.progress)?,
                    task.progress,
                )?
                .summary())
            },
        );
        Self {
            known: BTreeMap::new(),
            catching_up,
        }
    }

    /// Of the save that is shown.
    pub fn note(&mut self, context: ToolContext, comparison: &Comparison) {
        if let Some(save) = context.history.save_of(&context.snapshot.source) {
            self.known
                .entry(save.number)
                .or_insert_with(|| comparison.summary());
        }
    }

    pub fn update(
        &mut self,
        ToolContext {
            snapshot, history, ..
        }: ToolContext,
        is_open: bool,
    ) {
        self.known
            .retain(|&number, _| history.saves.iter().any(|save| save.number == number));
        let lacking = history
            .saves
            .array_windows()
            .rev()
            .filter(|_| is_open && snapshot.final_report().is_some());
        for pair @ [_, save] in lacking.collect::<Vec<_>>() {
            if !self.known.contains_key(&save.number) {
                self.catching_up
                    .want(pair.each_ref().map(|save| Version::of_save(save, snapshot)));
                let Some(line) = self.catching_up.outcome() else {
                    return;
                };
                self.known.insert(
                    save.number,
                    line.unwrap_or_else(|error| format!("not compared: {error}")),
                );
            }
        }
        self.catching_up.clear();
    }
}

pub fn references(
    ui: &mut Ui,
    history: &History,
    lines: &SaveLines,
    chosen: &mut Reference,
    actions: &mut Vec<Action>,
) {
    heading(ui, "Compare with");
    let mut choices = vec![(
        Reference::PreviousSave,
        "The previous save, always".to_owned(),
        String::new(),
    )];
    let is_listed = matches!(&*chosen, Reference::Save(save) if history.saves.contains(save));
    if !is_listed && *chosen != Reference::PreviousSave {
        choices.push((chosen.clone(), chosen.name(), String::new()));
    }
    let name = |save: &PastSave| {
        if save.number == 1 {
            "Save 1, as opened".into()
        } else {
            format!("Save {}", save.number)
        }
    };
    choices.extend(
        history
            .saves
            .iter()
            .rev()
            .map(|save| (Reference::Save(save.clone()), name(save), save.time.clone())),
    );
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (reference, text, detail) in &choices {
            if (Row {
                text,
                detail,
                is_selected: *chosen == *reference,
                ..Row::default()
            })
            .show(ui)
            .clicked()
            {
                *chosen = reference.clone();
            }
            if let Reference::Save(save) = reference
                && let Some(line) = lines.known.get(&save.number)
            {
                let margin = egui::Margin {
                    left: 6,
                    bottom: 5,
                    ..egui::Margin::ZERO
                };
                egui::Frame::new()
                    .inner_margin(margin)
                    .show(ui, |ui| hint(ui, wording::printable(line)));
            }
        }
    });
    let other = ui
        .button("Another file…")
        .on_hover_text(Command::CompareWith.tooltip(ui.ctx()));
    actions.extend(other.clicked().then_some(Command::CompareWith.into()));
    hint(
        ui,
        format!(
            "The last {} saves are kept in memory, up to {}.",
            History::MAX_SAVES,
            readable::bytes(History::MAX_BYTES)
        ),
    );
}
