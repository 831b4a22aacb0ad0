//! The overlays that the settings and the findings ask for, each made once and kept while it holds.

use crate::jobs::{Background, Job};
use crate::panels::findings::Tour;
use crate::render::{Overlay, Ramp};
use crate::settings::Settings;
use crate::shared::{Memo, Shared};
use crate::theme;
use crate::viewport::{Legend, Marks, Pin, Stage, scenery};
use egui::Color32;
use glam::DVec3;
use meshloupe_core::check::{Finding, Kind, thickness_map};
use meshloupe_core::compare::Comparison;
use meshloupe_core::{Bounds, Model, Report};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Fewer marks than this are made within the frame, so that they come with their picture.
const INSTANT_MARKS: usize = 30_000;

type Hidden = Shared<BTreeSet<usize>>;
type Pins = Shared<Vec<Pin>>;
type MarksKey = (Shared<Model>, Vec<Shared<Finding>>, Hidden);

pub struct Dressing {
    grid: Memo<(Bounds, Color32), Shared<Overlay>>,
    bounding_box: Memo<(Bounds, Color32), Shared<Overlay>>,
    build_volume: Memo<(Shared<Model>, DVec3, Color32), Shared<Overlay>>,
    few_marks: Memo<MarksKey, Option<Marks>>,
    many_marks: Job<MarksKey, Marks>,
    flagged_pins: Memo<(Pins, Shared<Comparison>), Pins>,
    normals: Job<(Shared<Model>, Hidden, Color32), Shared<Overlay>>,
    thickness: Job<(Shared<Model>, Hidden, Ramp), Shared<Overlay>>,
}

fn marks((model, findings, hidden): &MarksKey) -> Marks {
    Marks::new(model, findings.iter().map(|finding| &finding.places[..]), hidden)
}

impl Dressing {
    pub fn new(background: &Background) -> Self {
        Self {
            grid: Memo::default(),
            bounding_box: Memo::default(),
            build_volume: Memo::default(),
            few_marks: Memo::default(),
            many_marks: Job::new(background, "Marking defects", |key, _| Ok(marks(key))),
            flagged_pins: Memo::default(),
            normals: Job::new(background, "Drawing normals", |(model, hidden, color), _| {
                Ok(scenery::normals(model, hidden, *color))
            }),
            thickness: Job::new(background, "Measuring walls", |(model, hidden, ramp), task| {
                Ok(scenery::heat_map(
                    &thickness_map(model, ramp.span[1].into(), task.progress)?,
                    model.bounds,
                    hidden,
                    *ramp,
                ))
            }),
        }
    }

    pub fn add_scenery(&mut self, stage: &mut Stage, settings: &Settings) {
        let (model, palette, overlays) =
            (stage.frame.solid.model.clone(), stage.palette, &mut stage.frame.overlays);
        (stage.has_axes, stage.has_grid, stage.has_dimensions) = (true, settings.grid, settings.bounding_box);
        if settings.grid {
            overlays.push(
                self.grid.get((model.bounds, palette.weak), |(bounds, _)| scenery::grid(*bounds, palette)),
            );
        }
        if settings.bounding_box {
            overlays.push(
                self.bounding_box
                    .get((model.bounds, palette.weak), |(bounds, color)| scenery::boxes(&[*bounds], *color)),
            );
        }
        match settings.printer.build_volume_mm {
            Some(size) => overlays.push(
                self.build_volume.get((model.clone(), size, palette.accent), |(model, size, color)| {
                    scenery::boxes(&scenery::build_volumes(model, *size), *color)
                }),
            ),
            None => self.build_volume = Memo::default(),
        }
        if settings.normals {
            overlays.extend(self.normals.get((model, stage.frame.solid.hidden.clone(), palette.accent)))
        } else {
            self.normals.clear()
        }
    }

    /// With no limit, it takes the map away.
    pub fn add_thickness(&self, stage: &mut Stage, min_wall_mm: Option<f64>) {
        let Some(min_wall_mm) = min_wall_mm else { return self.thickness.clear() };
        let map = self.thickness.get((
            stage.frame.solid.model.clone(),
            stage.frame.solid.hidden.clone(),
            theme::thickness_ramp(min_wall_mm),
        ));
        stage.frame.overlays.splice(..0, map);
        stage.legend = Some(Legend::of_thickness(min_wall_mm));
    }

    /// The prominent findings and the open one, but for `replaced`, which a map shows already.
    pub fn marks(
        &mut self,
        stage: &Stage,
        report: &Report,
        open: Option<Kind>,
        replaced: Option<Kind>,
        comparison: Option<&Shared<Comparison>>,
    ) -> Marks {
        let is_shown = |finding: &&Arc<Finding>| {
            (Tour::is_prominent(finding) || Some(finding.kind) == open) && Some(finding.kind) != replaced
        };
        let key = (
            stage.frame.solid.model.clone(),
            report.findings.iter().filter(is_shown).cloned().map(Shared).collect(),
            stage.frame.solid.hidden.clone(),
        );
        let is_few = |key: &MarksKey| {
            key.1
                .iter()
                .flat_map(|finding| &finding.places)
                .map(|place| 1 + Marks::size_of(place))
                .sum::<usize>()
                < INSTANT_MARKS
        };
        let mut marks = match self.few_marks.get(key.clone(), |key| is_few(key).then(|| marks(key))) {
            Some(marks) => {
                self.many_marks.clear();
                marks
            }
            None => self.many_marks.get(key).unwrap_or_default(),
        };
        match comparison {
            Some(comparison) => {
                marks.pins = self.flagged_pins.get((marks.pins, comparison.clone()), |(pins, comparison)| {
                    Pin::flagged(pins.iter(), &comparison.places.new)
                })
            }
            None => self.flagged_pins = Memo::default(),
        }
        marks
    }
}
