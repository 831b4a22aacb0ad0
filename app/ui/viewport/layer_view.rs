//! Moving through the print, a layer at a time.

use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::command_icon;
use crate::view::{LayerDrawing, LayerScale, ViewContents};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Group, Sliced};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

#[derive(Clone, PartialEq)]
struct DrawingInputs {
    model: ByIdentity<Model>,
    sliced: ByIdentity<Sliced>,
    scale: LayerScale,
    layer: usize,
    hidden: ByIdentity<BTreeSet<usize>>,
}

pub struct LayerView {
    /// The height of the layer. Unlike its number, this stays put through a save or a change of
    /// printer.
    pub z_mm: f64,
    drawing: Job<DrawingInputs, LayerDrawing>,
}

impl Snapshot {
    pub fn layer_scale(&self) -> LayerScale {
        LayerScale::new(&self.model, self.printer.layer_mm())
    }
}

impl LayerView {
    pub fn new(jobs: &JobMonitor, z_mm: f64) -> Self {
        let drawing = Job::new(jobs, "Drawing the layer", |inputs: &DrawingInputs, _| {
            Ok(LayerDrawing::new(
                &inputs.model,
                &inputs.sliced,
                inputs.scale,
                inputs.layer,
                &inputs.hidden,
            ))
        });
        Self { z_mm, drawing }
    }

    pub fn step(&mut self, scale: LayerScale, layers: isize) {
        let layer = scale.layer_at(self.z_mm).saturating_add_signed(layers);
        self.z_mm = scale.middle_of(layer.min(scale.count - 1));
    }

    /// Adds the layer to the view. While the layers are cut anew, the last drawing stays.
    pub fn apply(&self, contents: &mut ViewContents, snapshot: &Snapshot) {
        if let Some(report) = snapshot.final_report() {
            let scale = snapshot.layer_scale();
            match report.sliced() {
                Some(sliced) => self.drawing.want(DrawingInputs {
                    model: snapshot.model.clone(),
                    sliced: ByIdentity(sliced.clone()),
                    scale,
                    layer: scale.layer_at(self.z_mm),
                    hidden: contents.frame.solid.hidden.clone(),
                }),
                None => self.drawing.clear(),
            }
        }
        if let Some(drawing) = self.drawing.latest() {
            drawing.add_to(contents);
        }
    }

    pub fn controls(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        if let Some(report) = &snapshot.report
            && let Some(reason) = report.skipped.get(&Group::Layers)
        {
            ui.weak(wording::sentence(&format!("no layers were cut: {reason}")));
            return;
        }
        let scale = snapshot.layer_scale();
        // The user counts layers from one.
        let mut number = scale.layer_at(self.z_mm) + 1;
        command_icon(ui, icons::CARET_LEFT, Command::LayerDown, actions);
        command_icon(ui, icons::CARET_RIGHT, Command::LayerUp, actions);
        ui.spacing_mut().slider_width = (ui.available_width() - 200.0).clamp(40.0, 560.0);
        let slider = egui::Slider::new(&mut number, 1..=scale.count);
        if ui.name_inputs("Layer", |ui| ui.add(slider)).changed() {
            actions.push(Action::ShowLayer(scale.middle_of(number - 1)));
        }
        let area = self.drawing.latest().map_or("slicing…".into(), |drawing| {
            readable::area(drawing.area_mm2)
        });
        let height = readable::length(scale.top_of(number - 1));
        ui.weak(format!("  {height} · {area}"));
    }
}
