//! The Changes tab and its one line: what differs from an earlier save, or from another file.

use super::place_stepper;
use crate::actions::{Action, Command};
use crate::document::{History, Save, Snapshot};
use crate::jobs::{Background, Job, Task};
use crate::panels::widgets::{self, Row, card, fact, heading, hint, icon_button};
use crate::printers::Printer;
use crate::render::{Drawing, Layer, Overlay, Ramp, Style};
use crate::shared::Shared;
use crate::theme::{self, Palette};
use crate::viewport::{Focus, Legend, Stage, scenery};
use crate::{icons, words};
use egui::{RichText, Ui};
use meshloupe_core::check::{Criteria, Group};
use meshloupe_core::compare::Comparison;
use meshloupe_core::{Bounds, Model, Options, Report, Result, Scene, amount, read_file};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Default, PartialEq)]
enum Baseline {
    #[default]
    PreviousSave,
    Save(Save),
    File(PathBuf),
}

#[derive(Clone, PartialEq)]
pub struct Compared {
    old: Shared<Model>,
    pub comparison: Shared<Comparison>,
}

/// The old scene and how to read it, and the new model as it was checked.
type CompareKey = (Shared<Scene>, Options, Shared<Model>, Shared<Report>, Criteria);
type PaintKey = (Compared, Shared<BTreeSet<usize>>, Ramp);

pub struct Changes {
    baseline: Baseline,
    other_file: Job<PathBuf, Shared<Scene>>,
    comparing: Job<CompareKey, Compared>,
    painting: Job<PaintKey, (Shared<Overlay>, Layer)>,
    shows_ghost: bool,
    /// The save whose line the user closed.
    dismissed: Option<usize>,
    at: [Option<usize>; 2],
}

fn compare((scene, options, new, report, criteria): &CompareKey, task: &Task<Compared>) -> Result<Compared> {
    let old = Shared::new(Model::new(scene.0.clone(), *options));
    let old_report = Report::of(&old, &Group::ALL, criteria, task.progress)?;
    Ok(Compared {
        comparison: Shared::new(Comparison::new((&old, &old_report), (new, report), task.progress)?),
        old,
    })
}

impl Changes {
    pub fn new(background: &Background) -> Self {
        Self {
            baseline: Baseline::default(),
            other_file: Job::new(background, "Reading the other file", |path, task| {
                read_file(path, task.progress).map(Shared::new)
            }),
            comparing: Job::new(background, "Comparing", compare),
            painting: Job::new(
                background,
                "Colouring",
                |(Compared { old, comparison }, hidden, ramp): &PaintKey, task| {
                    let ghost = Drawing::new(old, Style::BARE, old.triangle_count() > 50_000, task.progress)?;
                    Ok((
                        scenery::heat_map(&comparison.field, comparison.new.bbox_mm, hidden, *ramp),
                        Layer::new(old.clone(), Shared::new(ghost)),
                    ))
                },
            ),
            shows_ghost: true,
            dismissed: None,
            at: [None; 2],
        }
    }

    pub fn compare_with(&mut self, file: PathBuf) {
        self.other_file.clear();
        self.baseline = Baseline::File(file);
    }

    /// The comparison for this snapshot, once it is there.
    pub fn update(&self, snapshot: &Snapshot, history: &History) -> Option<Compared> {
        let (model, options) = (&snapshot.model, snapshot.model.options);
        let (scene, options) = match &self.baseline {
            Baseline::PreviousSave => (history.find(&model.scene).1?.scene.clone(), options),
            Baseline::Save(save) => (save.scene.clone(), options),
            Baseline::File(path) => {
                // A unit or an axis picked for this file says nothing about one that states its own.
                let scene = self.other_file.get(path.clone())?;
                let options = if scene.format == model.scene.format {
                    options
                } else {
                    Options { unit: None, up: None, ..options }
                };
                (scene, options)
            }
        };
        self.comparing.get((
            scene,
            options,
            model.clone(),
            snapshot.final_report()?.clone(),
            snapshot.checked_with?,
        ))
    }

    fn since(&self) -> String {
        match &self.baseline {
            Baseline::PreviousSave => "the previous save".into(),
            Baseline::Save(save) => format!("save {}", save.number),
            Baseline::File(path) => words::file_name(path),
        }
    }

    /// The one line, large enough to read from the corner of an eye. It floats, so that the picture stays put.
    pub fn line(&mut self, ui: &mut Ui, view: egui::Rect, compared: &Compared, save: usize) {
        if self.dismissed == Some(save) {
            return;
        }
        let (palette, places) = (Palette::of(ui), &compared.comparison.places);
        let is_defect = |place: &meshloupe_core::check::Place| {
            place.kind.about().severity > meshloupe_core::check::Severity::Info
        };
        let color = if places.new.iter().any(is_defect) {
            palette.bad
        } else if places.fixed.iter().any(is_defect) {
            palette.good
        } else {
            palette.accent
        };
        let since = if self.baseline == Baseline::PreviousSave {
            String::new()
        } else {
            format!("Since {}: ", self.since())
        };
        let area = egui::Area::new(ui.make_persistent_id("change line"))
            .pivot(egui::Align2::CENTER_TOP)
            .fixed_pos(view.center_top() + egui::vec2(0.0, 10.0));
        area.fade_in(false).order(egui::Order::Middle).accessible_name("Last change").show(ui.ctx(), |ui| {
            egui::Frame::new()
                .fill(palette.tinted(color))
                .stroke((1.0, color))
                .corner_radius(8)
                .inner_margin(egui::Margin::symmetric(12, 6))
                .show(ui, |ui| {
                    ui.horizontal(|ui| {
                        let text = ui.painter().layout(
                            since + &compared.comparison.summary(),
                            theme::bold(16.0),
                            palette.text,
                            view.width() - 80.0,
                        );
                        ui.label(text);
                        if icon_button(ui, icons::X, "Close the change line", "Close until the next save")
                            .clicked()
                        {
                            self.dismissed = Some(save);
                        }
                    });
                });
        });
    }

    pub fn rest(&self) {
        self.painting.clear();
    }

    /// Colours the surface by its distance from the baseline, and adds that as a ghost.
    pub fn apply(&self, stage: &mut Stage, compared: &Compared) {
        let most = compared.comparison.max_deviation_mm();
        let ramp = stage.palette.deviation_ramp(most as f32);
        let painted = compared
            .comparison
            .has_moved()
            .then(|| self.painting.get((compared.clone(), stage.frame.solid.hidden.clone(), ramp)));
        if let Some((heat_map, ghost)) = painted.flatten() {
            stage.frame.overlays.insert(0, heat_map);
            stage.frame.ghost = self.shows_ghost.then_some(ghost);
            let labels = vec![
                (0.0, format!("−{}", amount::length(most))),
                (0.5, "0".into()),
                (1.0, format!("+{}", amount::length(most))),
            ];
            stage.legend = Some(Legend::Scale { title: "Material removed and added".into(), ramp, labels });
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        compared: Option<&Compared>,
        history: &History,
        printer: &Printer,
        actions: &mut Vec<Action>,
    ) {
        let palette = Palette::of(ui);
        let failure = self
            .other_file
            .outcome()
            .filter(|_| matches!(self.baseline, Baseline::File(_)))
            .and_then(Result::err);
        card(ui, palette.raised, |ui| {
            match (compared, failure.or_else(|| self.comparing.outcome()?.err())) {
                (Some(compared), _) => {
                    hint(ui, format!("Since {}", self.since()));
                    compared
                        .comparison
                        .summary()
                        .split(" · ")
                        .for_each(|phrase| _ = ui.label(RichText::new(phrase).font(theme::bold(14.0))));
                }
                (None, Some(failure)) => _ = ui.colored_label(palette.bad, words::sentence(&failure)),
                _ if self.baseline == Baseline::PreviousSave && history.saves.len() < 2 => {
                    ui.label(RichText::new("Nothing to compare yet").font(theme::bold(14.0)));
                    hint(ui, "Save the file again from your modeller, and what changed shows here.");
                }
                _ => _ = ui.weak("Comparing…"),
            }
        });
        if let Some(Compared { comparison, .. }) = compared {
            let deviation = amount::length(comparison.max_deviation_mm());
            let farthest = Row {
                swatch: Some(palette.accent),
                text: "Largest deviation",
                detail: &deviation,
                reserved: 44.0,
                ..Row::default()
            }
            .show(ui);
            let around = comparison
                .farthest_point
                .filter(|_| farthest.clicked())
                .map(|point| Bounds::EMPTY.with(point));
            actions.extend(around.map(|bounds| {
                Action::GoTo(Focus::on_bounds(bounds, "Largest deviation", deviation, palette.accent))
            }));
            place_stepper(
                ui,
                ("New defects", palette.bad),
                &comparison.places.new,
                &mut self.at[0],
                printer,
                actions,
            );
            place_stepper(
                ui,
                ("Fixed defects", palette.good),
                &comparison.places.fixed,
                &mut self.at[1],
                printer,
                actions,
            );
            fact(
                ui,
                "Triangles",
                format!(
                    "{}, was {}",
                    amount::count(comparison.new.triangles),
                    amount::count(comparison.old.triangles)
                ),
            );
            ui.checkbox(&mut self.shows_ghost, "Show the old shape as a ghost");
        }
        self.baselines(ui, history, actions);
    }

    fn baselines(&mut self, ui: &mut Ui, history: &History, actions: &mut Vec<Action>) {
        heading(ui, "Compare with");
        let mut choices =
            vec![(Baseline::PreviousSave, "The previous save, always".to_owned(), String::new())];
        let is_listed = matches!(&self.baseline, Baseline::Save(save) if history.saves.contains(save));
        if !is_listed && self.baseline != Baseline::PreviousSave {
            choices.push((self.baseline.clone(), self.since(), String::new()));
        }
        let name = |save: &Save| {
            if save.number == 1 { "Save 1, as opened".into() } else { format!("Save {}", save.number) }
        };
        choices.extend(
            history
                .saves
                .iter()
                .rev()
                .map(|save| (Baseline::Save(save.clone()), name(save), save.time.clone())),
        );
        widgets::list(ui, "saves", choices.len(), 8.5, None, |ui, index| {
            let (baseline, text, detail) = &choices[index];
            if (Row { text, detail, is_selected: self.baseline == *baseline, ..Row::default() })
                .show(ui)
                .clicked()
            {
                self.baseline = baseline.clone();
            }
        });
        let other = ui.button("Another file…").on_hover_text(Command::CompareWith.tooltip(ui.ctx()));
        actions.extend(other.clicked().then_some(Command::CompareWith.into()));
        hint(
            ui,
            format!(
                "The last {} saves are kept in memory, up to {}.",
                History::MOST_SAVES,
                amount::bytes(History::MOST_BYTES)
            ),
        );
    }
}
