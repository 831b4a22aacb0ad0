//! The overlays that the settings and the findings ask for, each made once and kept while it holds.

use crate::gpu::{Overlay, Ramp};
use crate::state::{Settings, Snapshot};
use crate::support::{ByIdentity, Job, JobMonitor, Memo};
use crate::theme;
use crate::view::{Legend, Markers, Pin, ViewContents, floor, overlays};
use egui::Color32;
use glam::DVec3;
use meshloupe_core::check::{Finding, Kind, Printer, Report, thickness_map};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// Fewer marks than this are made within the frame, so that they come with their picture.
const MAX_INSTANT_MARKS: usize = 30_000;
/// Until the user opens their list, only this many areas that need supports get a pin. All of them are coloured.
const MAX_UNASKED_SUPPORT_PINS: usize = 5;

/// The indices of the parts that are hidden.
type Hidden = ByIdentity<BTreeSet<usize>>;
type PlateNames = Vec<(DVec3, String)>;

#[derive(Clone, PartialEq)]
struct MarkerInputs {
    model: ByIdentity<Model>,
    findings: Vec<ByIdentity<Finding>>,
    hidden: Hidden,
    /// Whether the list of areas that need supports is open.
    pins_all_supports: bool,
}

impl MarkerInputs {
    fn markers(&self) -> Markers {
        let places = self.findings.iter().map(|finding| &finding.places[..]);
        let mut markers = Markers::new(&self.model, places, &self.hidden);
        let pins = markers.pins.iter().filter(|pin| self.keeps(pin));
        markers.pins = ByIdentity::new(pins.copied().collect());
        markers
    }

    fn keeps(&self, pin: &Pin) -> bool {
        pin.kind != Kind::Unsupported
            || self.pins_all_supports
            || pin.index < MAX_UNASKED_SUPPORT_PINS
    }

    /// Returns the markers, unless they are too many to make within a frame.
    fn markers_if_few(&self) -> Option<Markers> {
        let places = self.findings.iter().flat_map(|finding| &finding.places);
        let marks: usize = places.map(|place| 1 + Markers::size_of(place)).sum();
        (marks < MAX_INSTANT_MARKS).then(|| self.markers())
    }
}

/// The view's overlays. Quick ones are made within the frame, by a `Memo`. Slow ones come later, from a `Job`.
pub struct OverlayCache {
    grid: Memo<(Bounds, Color32), ByIdentity<Overlay>>,
    bounding_box: Memo<(Bounds, Color32), ByIdentity<Overlay>>,
    plates: Memo<(ByIdentity<Model>, Printer, Color32), Vec<ByIdentity<Overlay>>>,
    plate_names: Memo<(ByIdentity<Model>, Printer, Hidden), PlateNames>,
    shadow: Job<(ByIdentity<Model>, Hidden, f32), ByIdentity<Overlay>>,
    few_markers: Memo<MarkerInputs, Option<Markers>>,
    many_markers: Job<MarkerInputs, Markers>,
    normals: Job<(ByIdentity<Model>, Hidden, Color32), ByIdentity<Overlay>>,
    thickness: Job<(ByIdentity<Model>, Hidden, Ramp), ByIdentity<Overlay>>,
}

impl OverlayCache {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            grid: Memo::default(),
            bounding_box: Memo::default(),
            plates: Memo::default(),
            plate_names: Memo::default(),
            shadow: Job::new(jobs, "Casting the shadow", |(model, hidden, darkest), _| {
                Ok(floor::shadow(model, hidden, *darkest))
            }),
            few_markers: Memo::default(),
            many_markers: Job::new(jobs, "Marking defects", |inputs: &MarkerInputs, _| {
                Ok(inputs.markers())
            }),
            normals: Job::new(jobs, "Drawing normals", |(model, hidden, color), _| {
                Ok(overlays::normals(model, hidden, *color))
            }),
            thickness: Job::new(jobs, "Measuring walls", |(model, hidden, ramp), task| {
                let map = thickness_map(model, ramp.span[1].into(), task.progress)?;
                Ok(overlays::heat_map(&map, model.bounds(), hidden, *ramp))
            }),
        }
    }

    /// Adds the floor, the shadow, the box `bounds` and the normals, as the settings ask.
    pub fn add_surroundings(
        &mut self,
        contents: &mut ViewContents,
        settings: &Settings,
        snapshot: &Snapshot,
        bounds: Bounds,
    ) {
        contents.has_axes = true;
        contents.dimensioned = settings.bounding_box.then_some(bounds);
        self.add_floor(contents, &snapshot.printer, settings.grid);

        let palette = contents.palette;
        let model = contents.frame.solid.model.clone();
        let hidden = contents.frame.solid.hidden.clone();
        contents.plate_names = self.plate_names.get(
            (model.clone(), snapshot.printer.clone(), hidden.clone()),
            |(model, printer, hidden)| {
                floor::plate_names(model, printer, |placement| !hidden.contains(&placement))
            },
        );
        let overlays = &mut contents.frame.overlays;
        // The shadow can wait until the checks are done with the processor.
        if snapshot.final_report().is_some() {
            let inputs = (model.clone(), hidden.clone(), palette.shadow);
            overlays.extend(self.shadow.get(inputs));
        } else {
            self.shadow.clear();
        }
        if settings.bounding_box {
            let key = (bounds, palette.weak);
            overlays.push(
                self.bounding_box
                    .get(key, |&(bounds, color)| overlays::boxes(&[bounds], color)),
            );
        }
        if settings.normals {
            overlays.extend(self.normals.get((model, hidden, palette.accent)));
        } else {
            self.normals.clear();
        }
    }

    /// Adds the printer's plates. A printer with no build volume has none, and may get a plain
    /// grid.
    fn add_floor(&mut self, contents: &mut ViewContents, printer: &Printer, wants_grid: bool) {
        let palette = contents.palette;
        let model = &contents.frame.solid.model;
        // Each key holds one colour of the palette, so that a change of theme makes the overlay
        // anew.
        let key = (model.clone(), printer.clone(), palette.weak);
        let plates = self
            .plates
            .get(key, |_| floor::plates(model, printer, palette));
        contents.frame.overlays.extend(plates);
        contents.grid_mm = printer.build_volume_mm.map(floor::plate_grid_step);
        if wants_grid && contents.grid_mm.is_none() {
            let bounds = model.bounds();
            contents.grid_mm = Some(floor::grid_step(bounds));
            let grid = self
                .grid
                .get((bounds, palette.weak), |_| floor::grid(bounds, palette));
            contents.frame.overlays.push(grid);
        }
    }

    /// Stops making the map of wall thickness, and releases it.
    pub fn clear_thickness(&self) {
        self.thickness.clear();
    }

    /// Adds the map of wall thickness below the other overlays, once it is ready.
    pub fn add_thickness(&self, contents: &mut ViewContents, min_wall_mm: f64) {
        let map = self.thickness.get((
            contents.frame.solid.model.clone(),
            contents.frame.solid.hidden.clone(),
            theme::thickness_ramp(min_wall_mm),
        ));
        contents.frame.overlays.splice(..0, map);
        contents.legend = Some(Legend::of_thickness(min_wall_mm));
    }

    /// Returns markers for the open finding and those that are always shown, except the kinds `unmarked`.
    pub fn markers(
        &mut self,
        contents: &ViewContents,
        report: &Report,
        open: Option<Kind>,
        unmarked: &[Kind],
    ) -> Markers {
        let mut findings = Vec::new();
        for finding in &report.findings {
            let is_wanted = Markers::shows_unasked(finding) || Some(finding.kind) == open;
            if is_wanted && !unmarked.contains(&finding.kind) {
                findings.push(ByIdentity(finding.clone()));
            }
        }
        let inputs = MarkerInputs {
            model: contents.frame.solid.model.clone(),
            findings,
            pins_all_supports: open == Some(Kind::Unsupported),
            hidden: contents.frame.solid.hidden.clone(),
        };
        match self
            .few_markers
            .get(inputs.clone(), MarkerInputs::markers_if_few)
        {
            Some(markers) => {
                self.many_markers.clear();
                markers
            }
            None => self.many_markers.get(inputs).unwrap_or_default(),
        }
    }
}
