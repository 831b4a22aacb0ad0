//! A checked model set up for still pictures: `render`, and the HTML report.

use crate::gpu::{Camera, Cut, ModelPass, RenderMeshes, Shading, Style, ViewAngle};
use crate::support::ByIdentity;
use crate::theme;
use crate::theme::Palette;
use crate::view::{
    ChangeMap, Focus, LayerDrawing, LayerScale, Legend, Markers, Pin, SurfaceMap, ViewContents,
    floor, overlays,
};
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::{Checked, Finding, Group, Kind, Place, Printer, Report, thickness_map};
use meshloupe_core::compare::Comparison;
use meshloupe_core::geometry::Bounds;

use std::collections::BTreeSet;

pub struct ReportImages<'a> {
    report: &'a Report,
    printer: Printer,
    model_pass: ModelPass,
    palette: &'static Palette,
    aspect: f64,
}

impl<'a> ReportImages<'a> {
    pub fn new(checked: &'a Checked, palette: &'static Palette, aspect: f64) -> Result<Self> {
        // A file's own colours could be taken for defects, so they show only where there are none.
        let file_colors = checked.model.scene().has_colors()
            && checked
                .report
                .findings
                .iter()
                .all(|finding| !finding.is_prominent());
        Self::with_file_colors(checked, palette, aspect, file_colors)
    }

    pub fn with_file_colors(
        Checked { model, report }: &'a Checked,
        palette: &'static Palette,
        aspect: f64,
        file_colors: bool,
    ) -> Result<Self> {
        model.build_bvhs();
        let meshes = RenderMeshes::new(
            model,
            Style {
                shading: Shading::Crease,
                file_colors,
                body_colors: true,
                wireframe: false,
            },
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
        self.marked(view, findings).with_floor(&self.printer)
    }

    fn marked(&self, view: ViewAngle, findings: &[&Finding]) -> ViewContents {
        let model = &self.model_pass.model;
        let camera = Camera::default().seen_from(view).framing(
            model
                .placements()
                .iter()
                .map(|placement| placement.bounds)
                .collect(),
            self.aspect,
        );
        let mut markers = Markers::new(
            model,
            findings.iter().map(|finding| &finding.places[..]),
            &BTreeSet::new(),
        );
        let is_pinned = |pin: &Pin| {
            findings
                .iter()
                .any(|finding| finding.kind == pin.kind && finding.is_prominent())
        };
        markers.pins = ByIdentity::new(markers.pins.iter().copied().filter(is_pinned).collect());
        ViewContents::new(self.model_pass.clone(), camera, self.palette).with_markers(&markers)
    }

    /// The whole model, with its findings and a legend.
    pub fn overview(
        &self,
        view: ViewAngle,
        surface: SurfaceMap,
        cut: Option<Cut>,
    ) -> Result<ViewContents> {
        let (model, progress) = (&self.model_pass.model, Progress::default());
        let is_shown = |finding: &&Finding| match finding.kind {
            Kind::Unsupported => surface == SurfaceMap::Plain,
            Kind::ThinWalls if surface != SurfaceMap::Plain => false,
            _ => finding.is_prominent(),
        };
        let findings: Vec<&Finding> = self
            .report
            .findings
            .iter()
            .map(|finding| &**finding)
            .filter(is_shown)
            .collect();
        let mut contents = self.contents(view, &findings);
        contents.legend = match surface {
            SurfaceMap::Plain if findings.is_empty() => None,
            SurfaceMap::Plain => Some(Legend::Kinds(
                findings
                    .iter()
                    .map(|finding| (finding.kind, finding.summary()))
                    .collect(),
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
        if let Some(size) = self
            .printer
            .build_volume_mm
            .filter(|_| self.report.finding(Kind::TooLarge).is_some())
        {
            let volumes = floor::build_volumes(model, size);
            contents.frame.camera = contents.frame.camera.framing(
                volumes.into_iter().chain([model.bounds()]).collect(),
                self.aspect,
            );
        }
        if let Some(cut) = cut {
            contents.frame.cut = Some(Cut {
                keeps_high_side: contents.frame.camera.axes().z_axis[cut.plane.axis] < 0.0,
                ..cut
            });
            contents
                .frame
                .overlays
                .extend(overlays::section(&self.model_pass, cut.plane)?);
        }
        Ok(contents)
    }

    /// The model alone, with its worst places marked, for a picture too small for labels.
    pub fn thumbnail(&self) -> ViewContents {
        let findings: Vec<&Finding> = self
            .report
            .findings
            .iter()
            .map(|finding| &**finding)
            .filter(|finding| finding.is_prominent())
            .collect();
        ViewContents {
            pins: ByIdentity::default(),
            ..self.marked(ViewAngle::Iso, &findings).with_shadow()
        }
    }

    /// Coloured by its distance from the old version, and seen from a side that shows the largest change.
    pub fn changes(&self, comparison: &Comparison) -> Result<ViewContents> {
        let mut contents = self.contents(ViewAngle::Iso, &[]);
        let model = &self.model_pass.model;
        contents.pins = Pin::flagged(
            Markers::new(model, [&comparison.places.new[..]], &BTreeSet::new())
                .pins
                .iter(),
            &comparison.places.new,
        );
        if let Some(point) = comparison.farthest_point.filter(|_| comparison.has_moved()) {
            let (camera, bounds) = (
                contents.frame.camera,
                model.bounds().union(comparison.old_model().bounds()),
            );
            let side = model.clear_view(
                point,
                bounds.diagonal() * 0.05,
                camera.axes().z_axis,
                |_, _| true,
            );
            contents.frame.camera = if comparison.is_only_moved {
                camera
            } else {
                camera.looking_back_along(side)
            }
            .framing(bounds, self.aspect);
            ChangeMap::new(
                comparison,
                &BTreeSet::new(),
                self.palette.deviation_ramp(),
                &Progress::default(),
            )?
            .add_to(&mut contents, !comparison.is_only_moved, true);
        }
        Ok(contents)
    }

    pub fn with_palette(self, palette: &'static Palette) -> Self {
        Self { palette, ..self }
    }

    /// The layer at a height above the bed.
    pub fn layer(&self, view: ViewAngle, height_mm: f64) -> Result<ViewContents> {
        let (model, refuse) = (&self.model_pass.model, |reason: String| {
            Err(Error::Refused(reason))
        });
        let Some(sliced) = self.report.sliced() else {
            let reason = self
                .report
                .skipped
                .get(&Group::Layers)
                .map_or("--only leaves them out", String::as_str);
            return refuse(format!("it has no layers to show: {reason}"));
        };
        let scale = LayerScale::new(model, self.printer.layer_mm());
        let top = scale.top_of(scale.count - 1);
        if height_mm > top + scale.layer_mm {
            return refuse(format!("its last layer ends at {}", readable::length(top)));
        }
        let layer = scale.layer_at(scale.bed_mm + height_mm);
        let mut contents = self.contents(view, &[]);
        let shown = Bounds {
            max: model.bounds().max.with_z(scale.middle_of(layer)),
            ..model.bounds()
        };
        contents.frame.camera = contents.frame.camera.framing(shown, self.aspect);
        LayerDrawing::new(model, sliced, scale, layer, &BTreeSet::new()).add_to(&mut contents);
        Ok(contents)
    }

    /// The layer that a place is in, if the layers found it.
    pub fn layer_of(&self, place: &Place) -> Option<ViewContents> {
        let (model, layer_mm) = (&self.model_pass.model, self.printer.layer_mm());
        let height_mm = place.layer_z_mm(model, layer_mm) - LayerScale::new(model, layer_mm).bed_mm;
        place
            .is_in_layers()
            .then(|| self.layer(ViewAngle::Above, height_mm).ok())?
    }

    /// The first places of a finding, close up.
    pub fn close_ups(&self, finding: &Finding, count: usize) -> Vec<ViewContents> {
        let whole = ViewContents {
            grid_mm: None,
            pins: ByIdentity::default(),
            ..self.contents(ViewAngle::Iso, &[finding])
        };
        let close_up = |(index, place)| {
            let (mut contents, focus) =
                (whole.clone(), Focus::on(place, index, finding.place_count));
            contents.frame.camera = whole.camera_for(&focus, self.aspect);
            // The list of places beside it has the detail, which would cover much of a small picture.
            contents.focus = Some(Focus {
                detail: String::new(),
                ..focus
            });
            contents.reveal_focus();
            contents
        };
        finding
            .places
            .iter()
            .enumerate()
            .take(count)
            .map(close_up)
            .collect()
    }
}
