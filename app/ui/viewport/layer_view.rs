//! Moving through the print, a layer at a time.

use super::layer_marks::LayerMarks;
use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, Memo, wording};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::command_icon;
use crate::view::{LayerDrawing, LayerRequest, LayerScale, ViewContents};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Group, Report};
use std::collections::BTreeSet;

/// The room that the slider leaves for its number and the layer's measures, in points.
const LABEL_WIDTH: f32 = 200.0;

/// The indices of the parts that are hidden.
type Hidden = ByIdentity<BTreeSet<usize>>;

/// The layers of one report, and where its problems are among them.
#[derive(Clone)]
struct Timeline {
    scale: ByIdentity<LayerScale>,
    marks: ByIdentity<LayerMarks>,
}

pub struct LayerView {
    /// The height of the layer. Unlike its number, this stays put through a save or a change of
    /// printer.
    pub z_mm: f64,
    /// The timeline of the last report that was complete.
    timeline: Option<Timeline>,
    timelines: Memo<(ByIdentity<Report>, Hidden), Option<Timeline>>,
    drawing: Job<LayerRequest, LayerDrawing>,
}

impl Timeline {
    fn new(snapshot: &Snapshot, report: &Report, hidden: &Hidden) -> Option<Self> {
        let scale = LayerScale::new(&snapshot.model, report.sliced()?, hidden)?;
        Some(Self {
            marks: ByIdentity::new(LayerMarks::new(&snapshot.model, report, &scale, hidden)),
            scale: ByIdentity::new(scale),
        })
    }
}

impl LayerView {
    pub fn new(jobs: &JobMonitor, z_mm: f64) -> Self {
        Self {
            z_mm,
            timeline: None,
            timelines: Memo::default(),
            drawing: Job::new(jobs, "Drawing the layer", |request: &LayerRequest, task| {
                request.draw(task.progress, task.publish)
            }),
        }
    }

    /// Takes in the latest layers, and has the present one drawn. While they are cut anew, the last drawing stays.
    pub fn follow(&mut self, snapshot: &Snapshot, hidden: &Hidden) {
        let Some(report) = snapshot.final_report() else {
            return;
        };
        let key = (report.clone(), hidden.clone());
        self.timeline = self
            .timelines
            .get(key, |_| Timeline::new(snapshot, report, hidden));
        match self.timeline.as_ref().zip(report.sliced()) {
            Some((Timeline { scale, .. }, sliced)) => self.drawing.want(LayerRequest {
                model: snapshot.model.clone(),
                sliced: ByIdentity(sliced.clone()),
                scale: scale.clone(),
                layer: scale.layer_at(self.z_mm),
                hidden: hidden.clone(),
                has_lines: snapshot.printer.nozzle_mm.is_some(),
            }),
            None => self.drawing.clear(),
        }
    }

    pub fn step(&mut self, layers: isize) {
        if let Some(Timeline { scale, .. }) = &self.timeline {
            let layer = scale.layer_at(self.z_mm).saturating_add_signed(layers);
            self.z_mm = scale.middle_of(layer.min(scale.count() - 1));
        }
    }

    /// Adds the layer to the view.
    pub fn apply(&self, contents: &mut ViewContents) {
        if let Some(drawing) = self.drawing.latest() {
            drawing.add_to(contents);
        }
    }

    pub fn controls(&self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let Some(Timeline { scale, marks }) = &self.timeline else {
            ui.weak(why_no_layers(snapshot));
            return;
        };
        // The user counts layers from one.
        let mut number = scale.layer_at(self.z_mm) + 1;
        command_icon(ui, icons::CARET_LEFT, Command::LayerDown, actions);
        command_icon(ui, icons::CARET_RIGHT, Command::LayerUp, actions);
        let width = (ui.available_width() - LABEL_WIDTH).clamp(40.0, 560.0);
        ui.spacing_mut().slider_width = width;
        let slider = egui::Slider::new(&mut number, 1..=scale.count());
        let slider = ui.name_inputs("Layer", |ui| ui.add(slider));
        if slider.changed() {
            actions.push(Action::ShowLayer(scale.middle_of(number - 1)));
        }
        let rail = slider.rect.with_max_x(slider.rect.left() + width);
        marks.show(ui, rail, scale.count(), actions);
        let area = self.drawing.latest().map_or("slicing…".into(), |drawing| {
            readable::area(drawing.area_mm2)
        });
        let height = readable::length(scale.top_of(number - 1));
        ui.add(
            egui::Label::new(egui::RichText::new(format!("  {height} · {area}")).weak()).truncate(),
        );
    }
}

fn why_no_layers(snapshot: &Snapshot) -> String {
    let Some(report) = snapshot.final_report() else {
        return "Slicing…".into();
    };
    match report.skipped.get(&Group::Layers) {
        Some(reason) => wording::sentence(&format!("no layers were cut: {reason}")),
        None => "Nothing that is shown has layers.".into(),
    }
}
