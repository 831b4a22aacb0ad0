//! The measurements that were taken. They are taken again on each save.

use crate::gpu::Overlay;
use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor};
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{card, fact, hint, icon_button};
use crate::view::{Dimension, ViewContents, overlays};
use egui::{RichText, Ui};
use glam::DQuat;
use meshloupe_core::base::{Progress, Result, Unit, Up};
use meshloupe_core::measure::{Feature, Reading};
use meshloupe_core::model::Model;
use std::sync::{Arc, Weak};

/// One feature or two, and the model that each was clicked on.
type Clicks = Vec<(ByIdentity<Feature>, Weak<Model>)>;

#[derive(Clone)]
struct Taken {
    title: String,
    /// `None` if a feature is gone.
    readings: Option<Vec<Reading>>,
    marks: ByIdentity<Overlay>,
}

#[derive(Clone, PartialEq)]
struct Request {
    model: ByIdentity<Model>,
    list: ByIdentity<Vec<Clicks>>,
}

pub struct Measurements {
    list: ByIdentity<Vec<Clicks>>,
    /// Whether the last one waits for a second feature.
    is_waiting: bool,
    model: Weak<Model>,
    /// How the model was read and turned. In another space, nothing is where it was clicked.
    space: Option<((Unit, Up), DQuat)>,
    job: Job<Request, Vec<Taken>>,
}

fn take(model: &ByIdentity<Model>, clicks: &Clicks, progress: &Progress) -> Result<Taken> {
    let current = |(feature, on): &(ByIdentity<Feature>, Weak<Model>)| match std::ptr::eq(
        on.as_ptr(),
        &**model,
    ) {
        true => Some(Feature::clone(feature)),
        false => feature.found_in(model),
    };
    let features: Option<Vec<Feature>> = clicks.iter().map(current).collect();
    let readings = match features.as_deref() {
        Some([only]) => Some(only.readings()),
        Some([first, second]) => Some(first.readings_to(second, model, progress)?),
        _ => None,
    };
    let names: Vec<_> = clicks.iter().map(|(feature, _)| feature.name()).collect();
    let title = match names[..] {
        [first, second] => format!("{first} to {}", second.to_lowercase()),
        _ => names.concat(),
    };
    Ok(Taken {
        title,
        readings,
        marks: overlays::features(
            &features.unwrap_or_default(),
            model.bounds(),
            theme::MEASURED,
        ),
    })
}

impl Measurements {
    pub fn new(jobs: &JobMonitor) -> Self {
        let job = Job::new(jobs, "Measuring", |Request { model, list }, task| {
            list.iter()
                .map(|clicks| take(model, clicks, task.progress))
                .collect()
        });
        Self {
            list: ByIdentity::default(),
            is_waiting: false,
            model: Default::default(),
            space: None,
            job,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn add(&mut self, feature: Option<ByIdentity<Feature>>) {
        let mut list = self.list.to_vec();
        let was_waiting = std::mem::take(&mut self.is_waiting);
        match (
            feature.map(|feature| (feature, self.model.clone())),
            list.last_mut().filter(|_| was_waiting),
        ) {
            (Some(second), Some(last)) => {
                last.push(second);
                // A hole's own size is worth keeping beside the distance.
                let holes: Vec<Clicks> = last
                    .iter()
                    .filter(|(feature, _)| feature.is_round())
                    .map(|hole| vec![hole.clone()])
                    .collect();
                list.splice(list.len() - 1..list.len() - 1, holes);
            }
            (Some(first), None) => {
                list.push(vec![first]);
                self.is_waiting = true;
            }
            // A point by itself measures nothing.
            (None, Some(last)) if last[0].0.readings().is_empty() => _ = list.pop(),
            (None, _) => return,
        }
        self.list = ByIdentity::new(list);
    }

    pub fn remove(&mut self, index: usize) {
        self.is_waiting &= index + 1 != self.list.len();
        let kept = self
            .list
            .iter()
            .enumerate()
            .filter(|&(own, _)| own != index);
        self.list = ByIdentity::new(kept.map(|(_, clicks)| clicks.clone()).collect());
    }

    pub fn clear(&mut self) {
        self.list = ByIdentity::default();
        self.is_waiting = false;
    }

    pub fn follow(&mut self, snapshot: &Snapshot) {
        self.model = Arc::downgrade(&snapshot.model.0);
        if self.space.replace(snapshot.space()) != self.space {
            self.clear();
        }
        if self.is_empty() {
            self.job.clear();
        } else {
            self.job.want(Request {
                model: snapshot.model.clone(),
                list: self.list.clone(),
            });
        }
    }

    fn taken(&self) -> Vec<Taken> {
        self.job.latest().unwrap_or_default()
    }

    /// A line each.
    pub fn text(&self) -> String {
        let line = |taken: &Taken| {
            let readings = taken
                .readings
                .as_ref()?
                .iter()
                .map(|reading| format!("{} {}", reading.name.to_lowercase(), reading.quantity));
            Some(format!(
                "{}: {}\n",
                taken.title,
                readings.collect::<Vec<_>>().join(", ")
            ))
        };
        self.taken().iter().filter_map(line).collect()
    }

    pub fn add_to(&self, contents: &mut ViewContents) {
        for Taken {
            readings, marks, ..
        } in self.taken()
        {
            contents.frame.overlays.push(marks);
            contents
                .measurements
                .extend(readings.iter().flatten().next().map(Dimension::of));
        }
    }

    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (taken, palette) = (self.taken(), Palette::of(ui));
        if taken.is_empty() {
            return;
        }
        ui.add_space(4.0);
        egui::Sides::new().show(
            ui,
            |ui| ui.label(RichText::new("Measurements").font(theme::bold(12.0)).weak()),
            |ui| {
                for (icon, command) in [
                    (icons::X, Command::ClearMeasurements),
                    (icons::COPY, Command::CopyMeasurements),
                ] {
                    actions.extend(
                        icon_button(ui, icon, command.label(), &command.tooltip(ui.ctx()))
                            .clicked()
                            .then_some(command.into()),
                    );
                }
            },
        );
        for (
            index,
            Taken {
                title, readings, ..
            },
        ) in taken.iter().enumerate().rev()
        {
            card(ui, palette.raised, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let remove = |ui: &mut Ui| {
                    icon_button(ui, icons::X, "Remove the measurement", "Remove it").clicked()
                };
                let (_, is_removed) = egui::Sides::new().height(18.0).show(
                    ui,
                    |ui| ui.label(RichText::new(title).font(theme::bold(13.0))),
                    remove,
                );
                actions.extend(is_removed.then_some(Action::RemoveMeasurement(index)));
                match readings {
                    Some(readings) => readings
                        .iter()
                        .for_each(|reading| fact(ui, reading.name, reading.quantity.to_string())),
                    None => _ = hint(ui, "It is not in this version of the part."),
                }
            });
        }
    }
}
