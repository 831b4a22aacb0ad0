//! What an analysis of the layers is given, and what it finds.

use crate::base::Progress;
use crate::check::{Kind, Printer};
use crate::geometry::{Bounds, Region, Triangle};
use crate::slice::LayerStack;
use glam::{DVec2, DVec3};
use std::ops::Range;

/// Anything smaller is no feature that a maker would miss.
pub const FEATURE_MM: f64 = 0.99;
/// Slicers fill a crack narrower than this.
pub const SLIT_MM: f64 = 0.1;
/// Less than this is two faces that were drawn to touch.
pub const CONTACT_MM: f64 = 0.02;
/// A slit that was drawn at the limit is not under it.
pub const FUSING_SLITS_MM: Range<f64> = CONTACT_MM..0.95 * SLIT_MM;
/// A body rests on what is this many layers below or beside it.
pub const RESTING_LAYERS: usize = 2;
/// Arachne, the slicers' wall generator, widens anything narrower than this share of the nozzle.
const LINE_FRACTION: f64 = 0.85;
/// And it drops anything narrower than this.
const MIN_FRACTION: f64 = 0.25;
/// For resin, a spot of two pixels stands in for the nozzle.
const RESIN_SPOT_MM: f64 = 0.1;

pub struct LayerContext<'a> {
    pub stack: &'a LayerStack,
    pub printer: &'a Printer,
    pub progress: &'a Progress,
}

impl LayerContext<'_> {
    /// The narrowest line that is printed.
    pub fn line_mm(&self) -> f64 {
        LINE_FRACTION * self.printer.nozzle_mm.unwrap_or(RESIN_SPOT_MM)
    }

    /// Narrower material gets no extrusion.
    pub fn least_mm(&self) -> f64 {
        MIN_FRACTION * self.printer.nozzle_mm.unwrap_or(RESIN_SPOT_MM)
    }

    /// Whether a connected region gets any extrusion: it must be wide enough, and half a line square.
    pub fn is_extruded(&self, piece: &Region) -> bool {
        piece.hydraulic_diameter() >= 2.0 * self.least_mm()
            && piece.area() >= (self.line_mm() / 2.0).powi(2)
    }

    pub fn height_of(&self, layers: usize) -> f64 {
        layers as f64 * self.stack.layer_mm
    }

    pub fn mark(&self, slab: usize, region: Region) -> Mark {
        Mark {
            layers: self.stack.slabs[slab].layers.clone(),
            region,
        }
    }
}

/// Part of a feature, in some layers that are alike.
#[derive(Clone, Debug)]
pub struct Mark {
    pub layers: Range<usize>,
    pub region: Region,
}

/// One place, in the stack's own space.
#[derive(Clone, Debug)]
pub struct Feature {
    pub kind: Kind,
    /// From the bed up.
    pub marks: Vec<Mark>,
    pub detail: String,
    /// Where its pin goes, if not in the middle of its marks.
    pub point: Option<DVec3>,
    /// What to draw besides the marks' outlines.
    pub patches: Vec<Triangle>,
    pub thickness_mm: Option<f64>,
    pub volume_mm3: Option<f64>,
}

impl Feature {
    pub fn new(kind: Kind, marks: Vec<Mark>, detail: String) -> Self {
        Self {
            kind,
            marks,
            detail,
            point: None,
            patches: Vec::new(),
            thickness_mm: None,
            volume_mm3: None,
        }
    }

    pub fn layers(&self) -> Range<usize> {
        layers_of(&self.marks)
    }

    pub fn area_mm2(&self) -> f64 {
        self.marks.iter().map(|mark| mark.region.area()).sum()
    }

    /// In X, Y and Z.
    pub fn bounds(&self, layer_mm: f64) -> Bounds {
        let (flat, layers) = (footprint(&self.marks), self.layers());
        Bounds {
            min: flat.min.with_z(layers.start as f64 * layer_mm),
            max: flat.max.with_z(layers.end as f64 * layer_mm),
        }
    }
}

pub fn layers_of(marks: &[Mark]) -> Range<usize> {
    let start = marks
        .iter()
        .map(|mark| mark.layers.start)
        .min()
        .unwrap_or(0);
    start..marks.iter().map(|mark| mark.layers.end).max().unwrap_or(0)
}

pub fn footprint(marks: &[Mark]) -> Bounds {
    marks.iter().map(|mark| mark.region.bounds()).collect()
}

/// The greatest distance between two of the points, to within 2%. It does not change as they turn.
pub fn extent(points: impl Iterator<Item = DVec2> + Clone) -> f64 {
    let width = |step: u32| {
        let axis = DVec2::from_angle(f64::from(step) * std::f64::consts::PI / 8.0);
        let along = points.clone().map(|point| point.dot(axis));
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    };
    (0..8).map(width).fold(0.0, f64::max)
}

pub fn extent_of(marks: &[Mark]) -> f64 {
    extent(
        marks
            .iter()
            .flat_map(|mark| mark.region.loops.iter().flatten().copied()),
    )
}
