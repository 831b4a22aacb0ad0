//! Sets up views of a checked model for still pictures: those of the `render` command, of the HTML
//! report, and of a folder's thumbnails.

use crate::gpu::{Camera, Cut, ModelPass, RenderMeshes, Shading, Style, ViewAngle};
use crate::support::ByIdentity;
use crate::theme;
use crate::theme::Palette;
use crate::view::{
    ChangeMap, Focus, LayerRequest, LayerScale, Legend, Markers, Pin, SurfaceMap, ViewContents,
    floor, overlays,
};
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::{Checked, Finding, Group, Kind, Place, Printer, Report, thickness_map};
use meshloupe_core::compare::Comparison;
use meshloupe_core::geometry::Bounds;
use std::collections::BTreeSet;

/// The camera seeks a clear view of a ball round the largest change. Its radius is this fraction of the model's size.
const CHANGE_RADIUS_FRACTION: f64 = 0.05;
/// The picture of a place's layer shows this much round the place, in mm. That is few enough lines to tell them apart.
const LAYER_CONTEXT_MM: f64 = 12.0;

/// A checked model with its meshes built once, from which any number of views can be set up.
pub struct ReportImages<'a> {
    report: &'a Report,
    printer: Printer,
    model_pass: ModelPass,
    palette: &'static Palette,
    /// The pictures' width over their height.
    aspect: f64,
}

impl<'a> ReportImages<'a> {
    pub fn new(checked: &'a Checked, palette: &'static Palette, aspect: f64) -> Result<Self> {
        // A file's colours could be taken for defects, so they show only on a model without defects.
        let Checked { model, report } = checked;
        let has_defects = report.findings.iter().any(|finding| finding.is_prominent());
        let file_colors = model.scene().has_colors() && !has_defects;
        Self::with_file_colors(checked, palette, aspect, file_colors)
    }

    pub fn with_file_colors(
        Checked { model, report }: &'a Checked,
        palette: &'static Palette,
        aspect: f64,
        file_colors: bool,
    ) -> Result<Self> {
        model.build_bvhs();
        let style = Style {
            shading: Shading::Crease,
            file_colors,
            body_colors: true,
            wireframe: false,
        };
        let meshes = RenderMeshes::new(model, style, false, &Progress::default())?;
        Ok(Self {
            report,
            printer: report.printer(),
            model_pass: ModelPass::new(ByIdentity(model.clone()), ByIdentity::new(meshes)),
            palette,
            aspect,
        })
    }

    pub fn with_palette(self, palette: &'static Palette) -> Self {
        Self { palette, ..self }
    }

    /// Returns the same pictures for a report on only some of the model, with the other parts hidden.
    pub(super) fn narrowed<'b>(
        &self,
        report: &'b Report,
        hidden: BTreeSet<usize>,
    ) -> ReportImages<'b> {
        ReportImages {
            report,
            printer: self.printer.clone(),
            model_pass: ModelPass {
                hidden: ByIdentity::new(hidden),
                ..self.model_pass.clone()
            },
            palette: self.palette,
            aspect: self.aspect,
        }
    }

    /// Shows the whole model, with its findings and a legend. Only the plane of `cut` counts, since the side
    /// nearer the eye is always the one cut away.
    pub fn overview(
        &self,
        view: ViewAngle,
        surface: SurfaceMap,
        cut: Option<Cut>,
    ) -> Result<ViewContents> {
        let findings = self.findings_where(|finding| shows_in_overview(finding, surface));
        let mut contents = self.on_floor(view, &findings);
        match surface {
            SurfaceMap::Plain => contents.legend = legend_of(&findings),
            SurfaceMap::Thickness => self.show_thickness(&mut contents)?,
            SurfaceMap::Overhang => contents.show_overhangs(&self.printer),
        }
        let frame = &mut contents.frame;
        if let Some(size) = self.printer.build_volume_mm
            && self.report.finding(Kind::TooLarge).is_some()
        {
            // The camera backs off to show the volume that the model does not fit.
            let model = &self.model_pass.model;
            let volumes = floor::build_volumes(model, size);
            let bounds = volumes.into_iter().chain([model.bounds()]).collect();
            frame.camera = frame.camera.framing(bounds, self.aspect);
        }
        if let Some(Cut { plane, .. }) = cut {
            // The side nearer the eye is cut away.
            let keeps_high_side = frame.camera.axes().z_axis[plane.axis] < 0.0;
            frame.cut = Some(Cut {
                plane,
                keeps_high_side,
            });
            let caps = overlays::section(&self.model_pass, plane)?;
            frame.overlays.extend(caps);
        }
        Ok(contents)
    }

    /// Shows the model alone, with its worst places marked, for a picture too small for labels.
    pub fn thumbnail(&self) -> ViewContents {
        let findings = self.findings_where(Markers::shows_unasked);
        ViewContents {
            pins: ByIdentity::default(),
            ..self.marked(ViewAngle::Iso, &findings).with_shadow()
        }
    }

    /// Shows the model coloured by its distance from the old version, from a side that shows the
    /// largest change.
    pub fn changes(&self, comparison: &Comparison) -> Result<ViewContents> {
        let model = &self.model_pass.model;
        let none_hidden = BTreeSet::new();
        let mut contents = self.on_floor(ViewAngle::Iso, &[]);
        let new_places = &comparison.places.new[..];
        let markers = Markers::new(model, [new_places], &none_hidden);
        contents.pins = Pin::flagged(markers.pins.iter(), new_places);
        let Some(farthest) = comparison
            .farthest_point
            .filter(|_| comparison.surface_differs())
        else {
            return Ok(contents);
        };

        let bounds = model.bounds().union(comparison.old_model().bounds());
        let is_reshaped = !comparison.is_only_moved;
        let mut camera = contents.frame.camera;
        if is_reshaped {
            let radius = bounds.diagonal() * CHANGE_RADIUS_FRACTION;
            let side = model.clear_view(farthest, radius, camera.axes().z_axis, |_, _| true);
            camera = camera.looking_back_along(side);
        }
        contents.frame.camera = camera.framing(bounds, self.aspect);
        let ramp = self.palette.deviation_ramp();
        let map = ChangeMap::new(comparison, &none_hidden, ramp, &Progress::default())?;
        map.add_to(&mut contents, is_reshaped, true);
        Ok(contents)
    }

    /// Shows the layer at a height above the bed.
    pub fn layer(&self, view: ViewAngle, height_mm: f64) -> Result<ViewContents> {
        let mut request = self.first_layer(BTreeSet::new())?;
        let scale = &request.scale;
        let last = scale.count() - 1;
        if height_mm > scale.top_of(last) + scale.thickness_mm(last) {
            let top = readable::length(scale.top_of(last));
            return Err(Error::Refused(format!("its last layer ends at {top}")));
        }
        request.layer = scale.layer_at(scale.bed_mm() + height_mm);
        self.with_layer(view, &request, self.model_pass.model.bounds())
    }

    /// Shows the layer that a place is in, if the check of the layers found it. It has only the place's own object, and
    /// is near enough to show the lines round a small place.
    pub(super) fn layer_of(&self, place: &Place) -> Option<ViewContents> {
        if !place.is_in_layers() {
            return None;
        }
        let model = &self.model_pass.model;
        let object = model.object_of(place.placement());
        let (own, others): (BTreeSet<usize>, _) =
            (0..model.placements().len()).partition(|&part| model.object_of(part) == object);
        let mut request = self.first_layer(others).ok()?;
        request.layer = request.scale.layer_of(place);
        let parts = own.iter().map(|&part| model.placements()[part].bounds);
        let framed = place.bounds.grown(LAYER_CONTEXT_MM);
        let mut framed = framed.intersection(parts.collect());
        framed.min.z = request.scale.middle_of(request.layer);
        self.with_layer(ViewAngle::Above, &request, framed).ok()
    }

    /// Asks for the first layer of the parts that are not hidden. Fails if they have no layers.
    fn first_layer(&self, hidden: BTreeSet<usize>) -> Result<LayerRequest> {
        let model = &self.model_pass.model;
        let refusal = || {
            let reason = self.report.skipped.get(&Group::Layers);
            let reason = reason.map_or("--only leaves them out", String::as_str);
            Error::Refused(format!("it has no layers to show: {reason}"))
        };
        let sliced = self.report.sliced().ok_or_else(refusal)?;
        let scale = LayerScale::new(model, sliced, &hidden).ok_or_else(refusal)?;
        Ok(LayerRequest {
            model: model.clone(),
            sliced: ByIdentity(sliced.clone()),
            scale: ByIdentity::new(scale),
            layer: 0,
            hidden: ByIdentity::new(hidden),
            has_lines: self.printer.nozzle_mm.is_some(),
        })
    }

    /// Shows a layer, and frames what a box holds up to that layer.
    fn with_layer(
        &self,
        view: ViewAngle,
        request: &LayerRequest,
        mut framed: Bounds,
    ) -> Result<ViewContents> {
        let mut contents = self.on_floor(view, &[]);
        contents.frame.solid.hidden = request.hidden.clone();
        framed.max.z = request.scale.middle_of(request.layer);
        contents.frame.camera = contents.frame.camera.framing(framed, self.aspect);
        let drawing = request.draw(&Progress::default(), &|_| {})?;
        drawing.add_to(&mut contents);
        Ok(contents)
    }

    /// Shows the first `count` places of a finding, close up.
    pub(super) fn close_ups(&self, finding: &Finding, count: usize) -> Vec<ViewContents> {
        let whole = ViewContents {
            grid_mm: None,
            pins: ByIdentity::default(),
            ..self.on_floor(ViewAngle::Iso, &[finding])
        };
        let mut close_ups = Vec::new();
        for (index, place) in finding.places.iter().enumerate().take(count) {
            let mut focus = Focus::on(place, index, finding.place_count);
            // The list of places beside it has the detail, which would cover much of a small
            // picture.
            focus.detail.clear();
            let mut contents = whole.clone();
            contents.frame.camera = whole.camera_for(&focus, self.aspect);
            contents.focus = Some(focus);
            contents.reveal_focus();
            close_ups.push(contents);
        }
        close_ups
    }

    fn findings_where(&self, is_wanted: impl Fn(&Finding) -> bool) -> Vec<&'a Finding> {
        let findings = self.report.findings.iter().map(|finding| &**finding);
        findings.filter(|finding| is_wanted(finding)).collect()
    }

    fn on_floor(&self, view: ViewAngle, findings: &[&Finding]) -> ViewContents {
        self.marked(view, findings).with_floor(&self.printer)
    }

    /// Frames the whole model and marks the findings. Only the prominent ones get pins.
    fn marked(&self, view: ViewAngle, findings: &[&Finding]) -> ViewContents {
        let model = &self.model_pass.model;
        let placements = model.placements().iter().enumerate();
        let shown = placements.filter(|(index, _)| !self.model_pass.hidden.contains(index));
        let bounds = shown.map(|(_, placement)| placement.bounds).collect();
        let camera = Camera::default()
            .seen_from(view)
            .framing(bounds, self.aspect);
        let places = findings.iter().map(|finding| &finding.places[..]);
        let mut markers = Markers::new(model, places, &BTreeSet::new());
        let prominent = findings.iter().filter(|finding| finding.is_prominent());
        let pinned_kinds: Vec<Kind> = prominent.map(|finding| finding.kind).collect();
        let is_pinned = |pin: &Pin| pinned_kinds.contains(&pin.kind);
        markers.pins = ByIdentity::new(markers.pins.iter().copied().filter(is_pinned).collect());
        ViewContents::new(self.model_pass.clone(), camera, self.palette).with_markers(&markers)
    }

    /// Colours the walls by their thickness, under all other overlays, and adds the legend.
    fn show_thickness(&self, contents: &mut ViewContents) -> Result<()> {
        let model = &self.model_pass.model;
        let ramp = theme::thickness_ramp(self.printer.min_wall_mm);
        let field = thickness_map(model, ramp.span[1].into(), &Progress::default())?;
        let map = overlays::heat_map(&field, model.bounds(), &BTreeSet::new(), ramp);
        contents.frame.overlays.insert(0, map);
        contents.legend = Some(Legend::of_thickness(self.printer.min_wall_mm));
        Ok(())
    }
}

/// Returns whether the overview marks a finding. Under a map, unsupported areas and thin walls are left out, as
/// their colour would hide it.
fn shows_in_overview(finding: &Finding, surface: SurfaceMap) -> bool {
    let has_map = surface != SurfaceMap::Plain;
    let hides_a_map = matches!(finding.kind, Kind::Unsupported | Kind::ThinWalls);
    Markers::shows_unasked(finding) && !(has_map && hides_a_map)
}

fn legend_of(findings: &[&Finding]) -> Option<Legend> {
    if findings.is_empty() {
        return None;
    }
    let rows = findings
        .iter()
        .map(|finding| (finding.kind, finding.summary()));
    Some(Legend::Kinds(rows.collect()))
}
