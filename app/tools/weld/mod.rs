//! The Weld tab: a trial weld, shown beside the file as it is before anything is changed.

mod panel;
mod plot;
mod trial;
mod views;

use crate::jobs::{Background, Job};
use crate::render::Style;
use crate::shared::Shared;
use meshloupe_core::weld::Sweep;
use meshloupe_core::{Model, Options, Repairs, Scene, Weld};
use trial::{Baseline, Trial};

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    SideBySide,
    Wipe,
    Flip,
}

pub struct WeldTool {
    /// `None` follows the advice.
    tolerance_mm: Option<f64>,
    boundary_only: bool,
    repairs: Repairs,
    arrangement: Arrangement,
    /// How far across the wipe is.
    wipe: f32,
    shows_after: bool,
    at: [Option<usize>; 3],
    baseline: Job<(Shared<Scene>, Options, Style), Shared<Baseline>>,
    sweep: Job<(Shared<Scene>, Options), Shared<Sweep>>,
    trial: Job<(Shared<Baseline>, Options), Trial>,
}

impl WeldTool {
    /// Starts from the weld that is in use.
    pub fn new(background: &Background, options: Options) -> Self {
        Self {
            tolerance_mm: if let Weld::Within(mm) = options.weld { Some(mm) } else { None },
            boundary_only: options.boundary_only,
            repairs: options.repairs,
            arrangement: Arrangement::SideBySide,
            wipe: 0.5,
            shows_after: true,
            at: [None; 3],
            baseline: Job::new(background, "Measuring the file as it is", Baseline::measure),
            sweep: Job::new(background, "Trying tolerances", |(scene, options), task| {
                Sweep::new(&scene.0, *options, task.progress).map(Shared::new)
            }),
            trial: Job::new(background, "Welding", Trial::run),
        }
    }

    fn current_sweep(&self) -> Option<Shared<Sweep>> {
        self.sweep.outcome()?.ok()
    }

    /// The user's tolerance, or else the advised one, if there is any.
    fn chosen_mm(&self) -> Option<f64> {
        self.tolerance_mm.or_else(|| self.sweep.latest()?.advice.tolerance_mm())
    }

    /// `options` with the weld and the repairs that are being tried.
    pub fn tried(&self, options: Options) -> Options {
        let weld = self.chosen_mm().map_or(Weld::Auto, Weld::from_mm);
        Options {
            weld,
            boundary_only: self.boundary_only && weld != Weld::Auto,
            repairs: self.repairs,
            ..options
        }
    }

    pub fn update(&self, model: &Model, style: Style) {
        let (scene, untouched) = (Shared(model.scene.clone()), model.options.untouched());
        self.sweep.want((scene.clone(), Options { boundary_only: self.boundary_only, ..untouched }));
        if let Some(baseline) = self.baseline.get((scene, untouched, style)) {
            self.trial.want((baseline, self.tried(untouched)));
        }
    }

    pub fn rest(&self) {
        self.baseline.clear();
        self.sweep.clear();
        self.trial.clear();
    }

    pub fn flip(&mut self) {
        self.shows_after = self.arrangement == Arrangement::Flip && !self.shows_after;
        self.arrangement = Arrangement::Flip;
    }
}
