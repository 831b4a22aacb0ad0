//! A checked model set up for still pictures: `render`, and the HTML report.

use crate::printers::Printer;
use crate::render::{Camera, Cut, Drawing, Layer, Shading, Style, View};
use crate::shared::Shared;
use crate::theme::{self, Palette};
use crate::viewport::{Focus, Legend, Marks, Stage, scenery};
use meshloupe_core::check::{Finding, Kind, thickness_map};
use meshloupe_core::section::Section;
use meshloupe_core::{Model, Progress, Report, Result};
use std::collections::BTreeSet;

/// What the surface's colour tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Surface {
    #[default]
    Plain,
    Thickness,
    Overhang,
}

pub struct Portrait<'a> {
    report: &'a Report,
    printer: &'a Printer,
    layer: Layer,
    palette: &'static Palette,
    aspect: f64,
}

impl<'a> Portrait<'a> {
    pub fn new(
        model: &Shared<Model>,
        report: &'a Report,
        printer: &'a Printer,
        palette: &'static Palette,
        aspect: f64,
    ) -> Result<Self> {
        model.build_trees();
        // A file's own colours could be taken for defects, so they show only where there are none.
        let file_colors = report.findings.iter().all(|finding| finding.kind.is_commonplace());
        let drawing = Drawing::new(
            model,
            Style { shading: Shading::Crease, file_colors, wireframe: false },
            false,
            &Progress::default(),
        )?;
        Ok(Self { report, printer, layer: Layer::new(model.clone(), Shared::new(drawing)), palette, aspect })
    }

    fn stage(&self, view: View, findings: &[&Finding]) -> Stage {
        let model = &self.layer.model;
        let camera = Camera::default()
            .seen_from(view)
            .framing(model.placements.iter().map(|placement| placement.bounds).collect(), self.aspect);
        let mut marks =
            Marks::new(model, findings.iter().map(|finding| &finding.places[..]), &BTreeSet::new());
        marks.pins =
            Shared::new(marks.pins.iter().copied().filter(|pin| !pin.kind.is_commonplace()).collect());
        Stage::new(self.layer.clone(), camera, self.palette).with_grid().with_marks(&marks)
    }

    /// The whole model, with its findings and a legend.
    pub fn overview(&self, view: View, surface: Surface, cut: Option<Cut>) -> Result<Stage> {
        let (model, progress) = (&self.layer.model, Progress::default());
        let is_shown = |finding: &&Finding| match finding.kind {
            Kind::Overhangs | Kind::ThinWalls => surface == Surface::Plain,
            kind => !kind.is_commonplace(),
        };
        let findings: Vec<&Finding> =
            self.report.findings.iter().map(|finding| &**finding).filter(is_shown).collect();
        let mut stage = self.stage(view, &findings);
        stage.legend = match surface {
            Surface::Plain if findings.is_empty() => None,
            Surface::Plain => Some(Legend::Swatches(
                findings.iter().map(|finding| (theme::kind_color(finding.kind), finding.summary())).collect(),
            )),
            Surface::Thickness => {
                let ramp = theme::thickness_ramp(self.printer.min_wall_mm);
                stage.frame.overlays.insert(
                    0,
                    scenery::heat_map(
                        &thickness_map(model, ramp.span[1].into(), &progress)?,
                        model.bounds,
                        &BTreeSet::new(),
                        ramp,
                    ),
                );
                Some(Legend::of_thickness(self.printer.min_wall_mm))
            }
            Surface::Overhang => {
                stage.frame.overhang_degrees = Some(self.printer.overhang_degrees);
                Some(Legend::of_overhangs(self.printer.overhang_degrees, self.palette))
            }
        };
        if let Some(size) = self.printer.build_volume_mm {
            let volumes = scenery::build_volumes(model, size);
            stage.frame.overlays.push(scenery::boxes(&volumes, self.palette.accent));
            stage.frame.camera =
                stage.frame.camera.framing(volumes.into_iter().chain([model.bounds]).collect(), self.aspect);
        }
        if let Some(cut) = cut {
            stage.frame.cut =
                Some(Cut { keeps_high_side: stage.frame.camera.axes().z_axis[cut.plane.axis] < 0.0, ..cut });
            stage
                .frame
                .overlays
                .push(scenery::caps(&Section::new(model, cut.plane, |_, _| true, &progress)?, model.bounds));
        }
        Ok(stage)
    }

    /// The first places of a finding, close up.
    pub fn close_ups(&self, finding: &Finding, count: usize) -> Vec<Stage> {
        let whole = Stage { has_grid: false, pins: Shared::default(), ..self.stage(View::Iso, &[finding]) };
        let close_up = |(index, place)| {
            let (mut stage, focus) =
                (whole.clone(), Focus::on(place, index, finding.place_count, self.printer));
            stage.frame.camera = whole.camera_for(&focus, self.aspect);
            Stage { focus: Some(focus), ..stage }
        };
        finding.places.iter().enumerate().take(count).map(close_up).collect()
    }
}
