//! The overlays that the settings and the findings ask for, each made once and kept while it holds.

use crate::gpu::{Overlay, Ramp};
use crate::state::{Settings, Snapshot};
use crate::support::{ByIdentity, Job, JobMonitor, Memo};
use crate::theme;
use crate::view::{Legend, Markers, ViewContents, floor, overlays};
use egui::Color32;

use meshloupe_core::check::{Finding, Kind, Printer, Report, thickness_map};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Fewer marks than this are made within the frame, so that they come with their picture.
const INSTANT_MARKS: usize = 30_000;

type Hidden = ByIdentity<BTreeSet<usize>>;

type MarkersKey = (ByIdentity<Model>, Vec<ByIdentity<Finding>>, Hidden);

pub struct OverlayCache {
    grid: Memo<(Bounds, Color32), ByIdentity<Overlay>>,
    bounding_box: Memo<(Bounds, Color32), ByIdentity<Overlay>>,
    plates: Memo<(ByIdentity<Model>, Printer, Color32), Vec<ByIdentity<Overlay>>>,
    shadow: Job<(ByIdentity<Model>, Hidden, f32), ByIdentity<Overlay>>,
    few_markers: Memo<MarkersKey, Option<Markers>>,
    many_markers: Job<MarkersKey, Markers>,

    normals: Job<(ByIdentity<Model>, Hidden, Color32), ByIdentity<Overlay>>,
    thickness: Job<(ByIdentity<Model>, Hidden, Ramp), ByIdentity<Overlay>>,
}

fn markers((model, findings, hidden): &MarkersKey) -> Markers {
    Markers::new(
        model,
        findings.iter().map(|finding| &finding.places[..]),
        hidden,
    )
}

impl OverlayCache {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            grid: Memo::default(),
            bounding_box: Memo::default(),
            plates: Memo::default(),
            shadow: Job::new(jobs, "Casting the shadow", |(model, hidden, darkest), _| {
                Ok(floor::shadow(model, hidden, *darkest))
            }),
            few_markers: Memo::default(),
            many_markers: Job::new(jobs, "Marking defects", |key, _| Ok(markers(key))),

            normals: Job::new(jobs, "Drawing normals", |(model, hidden, color), _| {
                Ok(overlays::normals(model, hidden, *color))
            }),
            thickness: Job::new(jobs, "Measuring walls", |(model, hidden, ramp), task| {
                Ok(overlays::heat_map(
                    &thickness_map(model, ramp.span[1].into(), task.progress)?,
                    model.bounds(),
                    hidden,
                    *ramp,
                ))
            }),
        }
    }

    pub fn add_surroundings(
        &mut self,
        contents: &mut ViewContents,
        settings: &Settings,
        snapshot: &Snapshot,
    ) {
        let printer = &snapshot.printer;
        let (model, palette, overlays) = (
            contents.frame.solid.model.clone(),
            contents.palette,
            &mut contents.frame.overlays,
        );
        (contents.has_axes, contents.has_dimensions) = (true, settings.bounding_box);
        overlays.extend(self.plates.get(
            (model.clone(), printer.clone(), palette.weak),
            |(model, printer, _)| floor::plates(model, printer, palette),
        ));
        contents.grid_mm = printer.build_volume_mm.map(floor::plate_grid_step);
        if settings.grid && contents.grid_mm.is_none() {
            contents.grid_mm = Some(floor::grid_step(model.bounds()));
            overlays.push(
                self.grid
                    .get((model.bounds(), palette.weak), |(bounds, _)| {
                        floor::grid(*bounds, palette)
                    }),
            );
        }
        // It can wait for the checks.
        if snapshot.final_report().is_some() {
            overlays.extend(self.shadow.get((
                model.clone(),
                contents.frame.solid.hidden.clone(),
                palette.shadow,
            )));
        } else {
            self.shadow.clear();
        }
        if settings.bounding_box {
            overlays.push(
                self.bounding_box
                    .get((model.bounds(), palette.weak), |(bounds, color)| {
                        overlays::boxes(&[*bounds], *color)
                    }),
            );
        }
        if settings.normals {
            overlays.extend(self.normals.get((
                model,
                contents.frame.solid.hidden.clone(),
                palette.accent,
            )))
        } else {
            self.normals.clear()
        }
    }

    /// With no limit, it takes the map away.
    pub fn add_thickness(&self, contents: &mut ViewContents, min_wall_mm: Option<f64>) {
        let Some(min_wall_mm) = min_wall_mm else {
            return self.thickness.clear();
        };
        let map = self.thickness.get((
            contents.frame.solid.model.clone(),
            contents.frame.solid.hidden.clone(),
            theme::thickness_ramp(min_wall_mm),
        ));
        contents.frame.overlays.splice(..0, map);
        contents.legend = Some(Legend::of_thickness(min_wall_mm));
    }

    /// The prominent findings and the open one, but for `replaced`, which a map shows already.
    pub fn markers(
        &mut self,
        contents: &ViewContents,
        report: &Report,
        open: Option<Kind>,
        replaced: Option<Kind>,
    ) -> Markers {
        let is_shown = |finding: &&Arc<Finding>| {
            (finding.is_prominent() || Some(finding.kind) == open) && Some(finding.kind) != replaced
        };
        let key = (
            contents.frame.solid.model.clone(),
            report
                .findings
                .iter()
                .filter(is_shown)
                .cloned()
                .map(ByIdentity)
                .collect(),
            contents.frame.solid.hidden.clone(),
        );
        let is_few = |key: &MarkersKey| {
            key.1
                .iter()
                .flat_map(|finding| &finding.places)
                .map(|place| 1 + Markers::size_of(place))
                .sum::<usize>()
                < INSTANT_MARKS
        };
        match self
            .few_markers
            .get(key.clone(), |key| is_few(key).then(|| markers(key)))
        {
            Some(markers) => {
                self.many_markers.clear();
                markers
            }
            None => self.many_markers.get(key).unwrap_or_default(),
        }
    }
}
