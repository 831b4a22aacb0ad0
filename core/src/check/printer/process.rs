//! How one object is sliced: the settings that slicers call the *process*.

use super::{PrintMaterial, Printer};
use crate::scene::Scene;
use crate::slice::LayerHeights;

/// Arachne widens anything narrower than this fraction of the nozzle.
const ARACHNE_LINE_FRACTION: f64 = 0.85;
/// Arachne drops anything narrower than this fraction of the nozzle.
const ARACHNE_MIN_FRACTION: f64 = 0.25;
/// Classic walls that detect thin walls drop anything narrower than this fraction of the nozzle.
const THIN_WALL_MIN_FRACTION: f64 = 1.0 / 3.0;
/// The usual outer line is this many nozzles wide, as in Bambu Studio's profiles.
const OUTER_LINE_NOZZLES: f64 = 1.05;
/// For resin, a spot of two pixels stands in for the nozzle. This is its width in mm.
const RESIN_SPOT_MM: f64 = 0.1;

/// How a slicer lays the lines along an outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WallGenerator {
    /// Lines vary in width, and what is under one line wide is widened.
    Arachne,
    /// Lines have one width, and what is narrower gets nothing.
    Classic,
    /// As `Classic`, but what is narrower gets a single thin line.
    ClassicWithThinWalls,
    /// No slicer is known, so a wall must suit all the common ones.
    Unknown,
}

/// The settings that one object is sliced with. Lengths are in mm.
#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub walls: WallGenerator,
    /// The nozzle's diameter, or the spot that stands in for it.
    pub nozzle_mm: f64,
    /// The width of the outer perimeter.
    pub outer_line_mm: f64,
    /// The usual thickness of a layer.
    pub layer_mm: f64,
    pub first_layer_mm: f64,
    pub perimeters: usize,
    /// Whether the slicer adds supports by itself, wherever they are needed.
    pub has_supports: bool,
    /// The width of the brim around the first layer, which is zero if there is none.
    pub brim_mm: f64,
    /// Whether the object stands on a raft, and not on the bed.
    pub has_raft: bool,
    pub material: PrintMaterial,
}

impl Process {
    /// Returns the settings of one of a scene's objects.
    pub fn of(printer: &Printer, _scene: &Scene, _object: usize) -> Self {
        let nozzle_mm = printer.nozzle_mm.unwrap_or(RESIN_SPOT_MM);
        Self {
            walls: match printer.nozzle_mm {
                Some(_) => WallGenerator::Unknown,
                None => WallGenerator::Arachne,
            },
            nozzle_mm,
            outer_line_mm: OUTER_LINE_NOZZLES * nozzle_mm,
            layer_mm: printer.layer_mm(),
            first_layer_mm: printer.layer_mm(),
            perimeters: 2,
            has_supports: false,
            brim_mm: 0.0,
            has_raft: false,
            material: PrintMaterial::default().for_printer(printer),
        }
    }

    /// Returns the layers of an object that is this tall.
    pub fn layer_heights(&self, height_mm: f64) -> LayerHeights {
        LayerHeights::up_to(height_mm, |bottom| {
            if bottom == 0.0 {
                self.first_layer_mm
            } else {
                self.layer_mm
            }
        })
    }

    /// Returns a thickness that no layer is under.
    pub fn thinnest_layer_mm(&self) -> f64 {
        self.layer_mm.min(self.first_layer_mm)
    }

    /// Returns the width of the narrowest wall that is printed as it was drawn.
    pub fn line_mm(&self) -> f64 {
        match self.walls {
            WallGenerator::Arachne | WallGenerator::ClassicWithThinWalls => {
                ARACHNE_LINE_FRACTION * self.nozzle_mm
            }
            WallGenerator::Classic | WallGenerator::Unknown => self.outer_line_mm,
        }
    }

    /// Returns the width of the narrowest line that Arachne lays.
    pub fn arachne_line_mm(&self) -> f64 {
        ARACHNE_LINE_FRACTION * self.nozzle_mm
    }

    /// Returns the width under which material gets no extrusion at all.
    pub fn min_width_mm(&self) -> f64 {
        match self.walls {
            WallGenerator::Arachne | WallGenerator::Unknown => {
                ARACHNE_MIN_FRACTION * self.nozzle_mm
            }
            WallGenerator::ClassicWithThinWalls => THIN_WALL_MIN_FRACTION * self.nozzle_mm,
            WallGenerator::Classic => self.outer_line_mm,
        }
    }
}
