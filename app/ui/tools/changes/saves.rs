//! What the open file can be compared with, and the change line of each save.

use crate::state::{History, KeptCheck, PastSave, Snapshot};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Task, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::tools::tool::ToolContext;
use crate::ui::widgets::{Row, heading, hint, run_on_click};
use egui::Ui;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::Checked;
use meshloupe_core::compare::Comparison;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// What the open file is compared with.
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
    /// What was found when this version was shown, if it was.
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

    /// Checks this version. What was found when it was shown is used again, as far as it holds.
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
    /// The job that works out a missing line. A save has none if another followed it too soon, or if the user was
    /// comparing with something else at the time.
    catching_up: Job<[Version; 2], String>,
}

fn change_summary([old, new]: &[Version; 2], task: &Task<String>) -> Result<String> {
    let old = old.checked(task.progress)?;
    let new = new.checked(task.progress)?;
    Ok(Comparison::new(&old, &new, task.progress)?.summary())
}

impl SaveLines {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            known: BTreeMap::new(),
            catching_up: Job::new(jobs, "Comparing saves", change_summary),
        }
    }

    /// Records the change line of the save that is shown.
    pub fn note(&mut self, context: ToolContext, comparison: &Comparison) {
        if let Some(save) = context.history.save_of(&context.snapshot.source) {
            self.known
                .entry(save.number)
                .or_insert_with(|| comparison.summary());
        }
    }

    /// Forgets the saves that the history dropped. While the tab is open, it works out the missing
    /// lines one at a time, the newest first.
    pub fn update(&mut self, context: ToolContext, is_open: bool) {
        let ToolContext {
            snapshot, history, ..
        } = context;
        self.known
            .retain(|&number, _| history.saves.iter().any(|save| save.number == number));
        if is_open && snapshot.final_report().is_some() {
            for pair @ [_, save] in history.saves.array_windows().rev() {
                if self.known.contains_key(&save.number) {
                    continue;
                }
                self.catching_up
                    .want(pair.each_ref().map(|save| Version::of_save(save, snapshot)));
                let Some(line) = self.catching_up.outcome() else {
                    return;
                };
                let line = line.unwrap_or_else(|error| format!("not compared: {error}"));
                self.known.insert(save.number, line);
            }
        }
        self.catching_up.clear();
    }
}

/// Shows the list of what the file can be compared with.
pub fn reference_list(
    ui: &mut Ui,
    history: &History,
    lines: &SaveLines,
    chosen: &mut Reference,
    actions: &mut Vec<Action>,
) {
    heading(ui, "Compare with");
    let mut references = vec![Reference::PreviousSave];
    // Another file, or a save that the history has dropped, is listed for as long as it is chosen.
    let is_in_history = matches!(&*chosen, Reference::Save(save) if history.saves.contains(save));
    if !is_in_history && *chosen != Reference::PreviousSave {
        references.push(chosen.clone());
    }
    references.extend(history.saves.iter().rev().cloned().map(Reference::Save));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for reference in references {
            if reference_row(ui, &reference, history, *chosen == reference) {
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
    run_on_click(ui.button("Another file…"), Command::CompareWith, actions);
    hint(
        ui,
        format!(
            "The last {} saves are kept in memory, up to {}.",
            History::MAX_SAVES,
            readable::bytes(History::MAX_BYTES)
        ),
    );
}

/// Shows one reference, and returns whether it was clicked.
fn reference_row(ui: &mut Ui, reference: &Reference, history: &History, is_selected: bool) -> bool {
    let (text, detail) = match reference {
        Reference::PreviousSave => ("The previous save, always".into(), ""),
        Reference::Save(save) if history.saves.contains(save) => (save_title(save), &*save.time),
        other => (other.name(), ""),
    };
    let row = Row {
        text: &text,
        detail,
        is_selected,
        ..Row::default()
    };
    row.show(ui).clicked()
}

fn save_title(save: &PastSave) -> String {
    if save.number == 1 {
        "Save 1, as opened".into()
    } else {
        format!("Save {}", save.number)
    }
}
