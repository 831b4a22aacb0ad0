//! The measurements that were taken. They are taken again on each save.

use crate::gpu::Overlay;
use crate::state::{ModelSpace, Snapshot};
use crate::support::{ByIdentity, Job, JobMonitor};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{card, command_icon, fact, heading_text, hint, icon_button};
use crate::view::{Dimension, ViewContents, overlays};
use egui::{RichText, Ui};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::measure::{Feature, Reading};
use meshloupe_core::model::Model;
use meshloupe_core::scene::Scene;
use std::sync::{Arc, Weak};

/// A feature that the user clicked, and the model that it was clicked on.
#[derive(Clone)]
struct Click {
    feature: ByIdentity<Feature>,
    model: Weak<Model>,
}

impl Click {
    /// Returns the feature as it is in this model, which may be a later save, if it is still there.
    fn feature_in(&self, model: &Model) -> Option<Feature> {
        if std::ptr::eq(self.model.as_ptr(), model) {
            Some(Feature::clone(&self.feature))
        } else {
            self.feature.found_in(model)
        }
    }
}

/// The one or two clicks of a measurement.
type Clicks = Vec<Click>;

/// A measurement as it comes out on the present model.
#[derive(Clone)]
struct Taken {
    title: String,
    /// The readings, or `None` if a feature is gone.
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
    /// Whether the last measurement waits for a second feature.
    is_waiting: bool,
    /// The model that is shown, which the next click will be on.
    model: Weak<Model>,
    /// The space that the clicks were made in. They mean nothing in another unit, up axis or turn.
    space: Option<ModelSpace>,
    job: Job<Request, Vec<Taken>>,
    /// The save that is shown.
    save: Weak<Scene>,
    /// The measurements as they came out on the save before. A change to the list drops them.
    on_previous_save: Vec<Taken>,
}

/// Finds a measurement's features in `model`, and measures them.
fn take(model: &Model, clicks: &Clicks, progress: &Progress) -> Result<Taken> {
    let features: Option<Vec<Feature>> =
        clicks.iter().map(|click| click.feature_in(model)).collect();
    let readings = match features.as_deref() {
        Some([only]) => Some(only.readings()),
        Some([first, second]) => Some(first.readings_to(second, model, progress)?),
        _ => None,
    };
    let names: Vec<_> = clicks.iter().map(|click| click.feature.name()).collect();
    let title = match names[..] {
        [first, second] => format!("{first} to {}", second.to_lowercase()),
        _ => names.concat(),
    };
    let features = features.unwrap_or_default();
    let marks = overlays::features(&features, model.bounds(), theme::MEASURED);
    Ok(Taken {
        title,
        readings,
        marks,
    })
}

impl Taken {
    /// Returns the title and the readings as one line, unless a feature is gone.
    fn line(&self) -> Option<String> {
        let mut readings = Vec::new();
        for reading in self.readings.as_ref()? {
            readings.push(format!(
                "{} {}",
                reading.name.to_lowercase(),
                reading.quantity
            ));
        }
        Some(format!("{}: {}\n", self.title, readings.join(", ")))
    }

    /// Says how the first reading that differs has changed: `your hole: diameter 5 mm → 6 mm`.
    fn change_since(&self, before: &Self) -> Option<String> {
        let title = self.title.to_lowercase();
        let old = before.readings.as_ref()?;
        let Some(new) = &self.readings else {
            return Some(format!("your measured {title} is gone"));
        };
        new.iter().find_map(|reading| {
            let earlier = old.iter().find(|earlier| earlier.name == reading.name)?;
            let [was, now] = [earlier, reading].map(|reading| reading.quantity.to_string());
            (was != now).then(|| {
                format!(
                    "your {title}: {} {was} → {now}",
                    reading.name.to_lowercase()
                )
            })
        })
    }

    /// Shows the title and the readings. Returns whether the user asked to remove the measurement.
    fn show(&self, ui: &mut Ui) -> bool {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (_, is_removed) = egui::Sides::new().height(18.0).show(
            ui,
            |ui| ui.label(RichText::new(&self.title).font(theme::bold(13.0))),
            |ui| icon_button(ui, icons::X, "Remove the measurement", "Remove it").clicked(),
        );
        if let Some(readings) = &self.readings {
            for reading in readings {
                fact(ui, reading.name, reading.quantity.to_string());
            }
        } else {
            hint(ui, "It is not in this version of the part.");
        }
        is_removed
    }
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
            save: Weak::new(),
            on_previous_save: Vec::new(),
            job,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// Adds a feature to the measurement that waits for one, or starts another. `None` ends the
    /// wait.
    pub fn add(&mut self, feature: Option<ByIdentity<Feature>>) {
        let mut list = self.list.to_vec();
        let was_waiting = std::mem::take(&mut self.is_waiting);
        let click = feature.map(|feature| Click {
            feature,
            model: self.model.clone(),
        });
        let waiting = if was_waiting { list.last_mut() } else { None };
        match (click, waiting) {
            (Some(second), Some(last)) => {
                last.push(second);
                // A round feature's own size is worth keeping, so each gets a measurement of its own, listed just
                // before this one.
                let round = last.iter().filter(|click| click.feature.is_round());
                let holes: Vec<Clicks> = round.map(|hole| vec![hole.clone()]).collect();
                list.splice(list.len() - 1..list.len() - 1, holes);
            }
            (Some(first), None) => {
                list.push(vec![first]);
                self.is_waiting = true;
            }
            // A point by itself measures nothing.
            (None, Some(last)) if last[0].feature.readings().is_empty() => _ = list.pop(),
            (None, _) => return,
        }
        self.set_list(list);
    }

    fn set_list(&mut self, list: Vec<Clicks>) {
        self.list = ByIdentity::new(list);
        self.on_previous_save.clear();
    }

    pub fn remove(&mut self, index: usize) {
        if index + 1 == self.list.len() {
            self.is_waiting = false;
        }
        let mut list = self.list.to_vec();
        if index < list.len() {
            list.remove(index);
        }
        self.set_list(list);
    }

    pub fn clear(&mut self) {
        self.set_list(Vec::new());
        self.is_waiting = false;
    }

    /// Takes the measurements again on a new model, or drops them if it is read or turned another
    /// way.
    pub fn follow(&mut self, snapshot: &Snapshot) {
        self.model = Arc::downgrade(&snapshot.model.0);
        let save = Arc::downgrade(&snapshot.source.0);
        if !self.save.ptr_eq(&save) {
            self.save = save;
            self.on_previous_save = self.settled();
        }
        let space = Some(snapshot.space());
        if self.space != space {
            self.space = space;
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

    /// Returns the measurements, unless they are being taken again.
    fn settled(&self) -> Vec<Taken> {
        self.job
            .outcome()
            .and_then(|taken| taken.ok())
            .unwrap_or_default()
    }

    /// Returns a phrase for each measurement that the last save changed.
    pub fn changes(&self) -> Vec<String> {
        let pairs = self.settled().into_iter().zip(&self.on_previous_save);
        pairs
            .filter_map(|(now, before)| now.change_since(before))
            .collect()
    }

    /// Returns the measurements as text, a line for each.
    pub fn text(&self) -> String {
        self.taken().iter().filter_map(Taken::line).collect()
    }

    /// Marks the features in the view, with each measurement's first reading as a dimension.
    pub fn add_to(&self, contents: &mut ViewContents) {
        for taken in self.taken() {
            contents.frame.overlays.push(taken.marks);
            if let Some([first, ..]) = taken.readings.as_deref() {
                contents.measurements.push(Dimension::of(first));
            }
        }
    }

    /// Shows the measurements, the newest first.
    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let taken = self.taken();
        if taken.is_empty() {
            return;
        }
        ui.add_space(4.0);
        egui::Sides::new().show(
            ui,
            |ui| ui.label(heading_text("Measurements")),
            |ui| {
                command_icon(ui, icons::X, Command::ClearMeasurements, actions);
                command_icon(ui, icons::COPY, Command::CopyMeasurements, actions);
            },
        );
        for (index, measurement) in taken.iter().enumerate().rev() {
            if card(ui, Palette::of(ui).raised, |ui| measurement.show(ui)) {
                actions.push(Action::RemoveMeasurement(index));
            }
        }
    }
}
