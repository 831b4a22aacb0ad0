//! Moving through the print, a layer at a time.

use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::icon_button;
use crate::view::{LayerDrawing, LayerScale, ViewContents};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Group, Sliced};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

type DrawingKey = (
    ByIdentity<Model>,
    ByIdentity<Sliced>,
    LayerScale,
    usize,
    ByIdentity<BTreeSet<usize>>,
);

pub struct LayerView {
    /// A height, so that it stays put through a save or a change of printer.
    pub z_mm: f64,
    drawing: Job<DrawingKey, LayerDrawing>,
}

impl Snapshot {
    pub fn layer_scale(&self) -> LayerScale {
        LayerScale::new(&self.model, self.printer.layer_mm())
    }
}

impl LayerView {
    pub fn new(jobs: &JobMonitor, z_mm: f64) -> Self {
        let drawing = Job::new(
            jobs,
            "Drawing the layer",
            |(model, sliced, scale, layer, hidden): &DrawingKey, _| {
                Ok(LayerDrawing::new(model, sliced, *scale, *layer, hidden))
            },
        );
        Self { z_mm, drawing }
    }

    pub fn step(&mut self, scale: LayerScale, layers: isize) {
        self.z_mm = scale.middle_of(
            scale
                .layer_at(self.z_mm)
                .saturating_add_signed(layers)
                .min(scale.count - 1),
        );
    }

    /// While the layers are cut anew, the last drawing stays.
    pub fn apply(&self, contents: &mut ViewContents, snapshot: &Snapshot) {
        match snapshot
            .final_report()
            .map(|report| report.sliced().cloned())
        {
            Some(Some(sliced)) => {
                let (scale, hidden) = (snapshot.layer_scale(), contents.frame.solid.hidden.clone());
                self.drawing.want((
                    snapshot.model.clone(),
                    ByIdentity(sliced),
                    scale,
                    scale.layer_at(self.z_mm),
                    hidden,
                ));
            }
            Some(None) => self.drawing.clear(),
            None => {}
        }
        if let Some(drawing) = self.drawing.latest() {
            drawing.add_to(contents);
        }
    }

    pub fn controls(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        if let Some(reason) = snapshot
            .report
            .as_ref()
            .and_then(|report| report.skipped.get(&Group::Layers))
        {
            ui.weak(wording::sentence(&format!("no layers were cut: {reason}")));
            return;
        }
        let scale = snapshot.layer_scale();
        let mut number = scale.layer_at(self.z_mm) + 1;
        for (icon, command) in [
            (icons::CARET_LEFT, Command::LayerDown),
            (icons::CARET_RIGHT, Command::LayerUp),
        ] {
            if icon_button(ui, icon, command.label(), &command.tooltip(ui.ctx())).clicked() {
                actions.push(command.into());
            }
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 200.0).clamp(40.0, 560.0);
        if ui
            .name_inputs("Layer", |ui| {
                ui.add(egui::Slider::new(&mut number, 1..=scale.count))
            })
            .changed()
        {
            actions.push(Action::ShowLayer(scale.middle_of(number - 1)));
        }
        let area = self.drawing.latest().map_or("slicing…".into(), |drawing| {
            readable::area(drawing.area_mm2)
        });
        ui.weak(format!(
            "  {} · {area}",
            readable::length(scale.top_of(number - 1))
        ));
    }
}
