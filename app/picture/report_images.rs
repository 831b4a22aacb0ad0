//! A checked model set up for still pictures: `render`, and the HTML report.

use super::{Focus, Legend, Markers, Palette, ViewContents, overlays, theme};
use crate::render::{Camera, Cut, ModelPass, RenderMeshes, Shading, Style, ViewAngle};
use crate::support::ByIdentity;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::{Checked, Finding, Kind, Printer, Report, thickness_map};
use meshloupe_core::slice::Section;
use std::collections::BTreeSet;

/// What the surface's colour tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SurfaceMap {
    #[default]
    Plain,
    Thickness,
    Overhang,
}

pub struct ReportImages<'a> {
    report: &'a Report,
    printer: Printer,
    model_pass: ModelPass,
    palette: &'static Palette,
    aspect: f64,
}

impl<'a> ReportImages<'a> {
    pub fn new(
        Checked { model, report }: &'a Checked,
        palette: &'static Palette,
        aspect: f64,
    ) -> Result<Self> {
        model.build_bvhs();
        // A file's own colours could be taken for defects, so they show only where there are none.
        let file_colors = report.findings.iter().all(|finding| finding.kind.is_informational());
        let meshes = RenderMeshes::new(
            model,
            Style { shading: Shading::Crease, file_colors, wireframe: false },
            false,
            &Progress::default(),
        )?;
        Ok(Self {
            report,
            printer: report.printer(),
            model_pass: ModelPass::new(ByIdentity(model.clone()), ByIdentity::new(meshes)),
            palette,
            aspect,
        })
    }

    fn contents(&self, view: ViewAngle, findings: &[&Finding]) -> ViewContents {
        let model = &self.model_pass.model;
        let camera = Camera::default()
            .seen_from(view)
            .framing(model.placements().iter().map(|placement| placement.bounds).collect(), self.aspect);
        let mut markers =
            Markers::new(model, findings.iter().map(|finding| &finding.places[..]), &BTreeSet::new());
        markers.pins = ByIdentity::new(
            markers.pins.iter().copied().filter(|pin| !pin.kind.is_informational()).collect(),
        );
        ViewContents::new(self.model_pass.clone(), camera, self.palette).with_grid().with_markers(&markers)
    }

    /// The whole model, with its findings and a legend.
    pub fn overview(&self, view: ViewAngle, surface: SurfaceMap, cut: Option<Cut>) -> Result<ViewContents> {
        let (model, progress) = (&self.model_pass.model, Progress::default());
        let is_shown = |finding: &&Finding| match finding.kind {
            Kind::Overhangs | Kind::ThinWalls => surface == SurfaceMap::Plain,
            kind => !kind.is_informational(),
        };
        let findings: Vec<&Finding> =
            self.report.findings.iter().map(|finding| &**finding).filter(is_shown).collect();
        let mut contents = self.contents(view, &findings);
        contents.legend = match surface {
            SurfaceMap::Plain if findings.is_empty() => None,
            SurfaceMap::Plain => Some(Legend::Swatches(
                findings.iter().map(|finding| (theme::kind_color(finding.kind), finding.summary())).collect(),
            )),
            SurfaceMap::Thickness => {
                let ramp = theme::thickness_ramp(self.printer.min_wall_mm);
                contents.frame.overlays.insert(
                    0,
                    overlays::heat_map(
                        &thickness_map(model, ramp.span[1].into(), &progress)?,
                        model.bounds(),
                        &BTreeSet::new(),
                        ramp,
                    ),
                );
                Some(Legend::of_thickness(self.printer.min_wall_mm))
            }
            SurfaceMap::Overhang => {
                contents.show_overhangs(&self.printer);
                contents.legend.take()
            }
        };
        if let Some(size) = self.printer.build_volume_mm {
            let volumes = overlays::build_volumes(model, size);
            contents.frame.overlays.push(overlays::boxes(&volumes, self.palette.accent));
            contents.frame.camera = contents
                .frame
                .camera
                .framing(volumes.into_iter().chain([model.bounds()]).collect(), self.aspect);
        }
        if let Some(cut) = cut {
            contents.frame.cut = Some(Cut {
                keeps_high_side: contents.frame.camera.axes().z_axis[cut.plane.axis] < 0.0,
                ..cut
            });
            contents.frame.overlays.push(overlays::caps(
                &Section::new(model, cut.plane, |_, _| true, &progress)?,
                model.bounds(),
            ));
        }
        Ok(contents)
    }

    /// The first places of a finding, close up.
    pub fn close_ups(&self, finding: &Finding, count: usize) -> Vec<ViewContents> {
        let whole = ViewContents {
            has_grid: false,
            pins: ByIdentity::default(),
            ..self.contents(ViewAngle::Iso, &[finding])
        };
        let close_up = |(index, place)| {
            let (mut contents, focus) = (whole.clone(), Focus::on(place, index, finding.place_count));
            contents.frame.camera = whole.camera_for(&focus, self.aspect);
            ViewContents { focus: Some(focus), ..contents }
        };
        finding.places.iter().enumerate().take(count).map(close_up).collect()
    }
}
