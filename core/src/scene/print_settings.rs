//! How a slicer is set to print one object: what a project says, or a printer's standard profile.

use super::VariableLayers;
use serde::Deserialize;
use std::sync::Arc;

/// The nozzle that the default settings and the standard profiles are written for, in mm.
const USUAL_NOZZLE_MM: f64 = 0.4;

/// How a slicer lays the lines along an outline.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// What a slicer adds around the first layer.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Brim {
    None,
    /// A brim all round the outside.
    Outer {
        width_mm: f64,
    },
    /// A disc at some corners.
    Ears,
    /// A brim only for an object that might topple at the highest speed of printing.
    Auto {
        speed_mm_per_s: f64,
    },
}

/// Where a slicer builds supports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Supports {
    None,
    /// Wherever it finds that they are needed.
    Automatic,
    /// As `Automatic`, but only those that stand on the bed.
    AutomaticOnBed,
    /// Only where the user has painted them or put an enforcer.
    Painted,
}

/// The filament that a project has loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Filament {
    /// Its type as the slicer spells it, such as `PETG-CF`.
    pub name: String,
    pub grams_per_cm3: Option<f64>,
}

/// The settings that decide where a slicer lays lines. The default is what holds when no slicer is known.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrintSettings {
    /// The nozzle that the widths are meant for.
    pub nozzle_mm: f64,
    pub walls: WallGenerator,
    pub outer_line_mm: f64,
    pub inner_line_mm: f64,
    /// Arachne drops anything narrower than this.
    pub min_feature_mm: f64,
    /// Arachne widens anything narrower than this.
    pub min_bead_mm: f64,
    pub layer_mm: f64,
    pub first_layer_mm: f64,
    #[serde(skip)]
    pub variable_layers: Option<Arc<VariableLayers>>,
    pub perimeters: usize,
    /// The share of the inside that sparse infill takes up, from 0 to 1.
    pub infill_fraction: f64,
    pub top_layers: usize,
    /// The slicer adds top layers until they are this thick together.
    pub min_top_mm: f64,
    pub bottom_layers: usize,
    pub min_bottom_mm: f64,
    /// An area of infill that is smaller than this is filled solid.
    pub solid_below_mm2: f64,
    /// Whether all above the bottom layers is one line that spirals up the outside.
    pub is_vase: bool,
    #[serde(skip)]
    pub supports: Supports,
    pub brim: Brim,
    pub has_raft: bool,
    /// How much the slicer adds to the radius of every hole.
    pub hole_growth_mm: f64,
    /// Whether the slicer sizes round holes by its own rule, so that they print as drawn.
    pub compensates_round_holes: bool,
    #[serde(skip)]
    pub filament: Option<Filament>,
}

impl Default for PrintSettings {
    fn default() -> Self {
        Self {
            nozzle_mm: USUAL_NOZZLE_MM,
            walls: WallGenerator::Unknown,
            // These two are Bambu Studio's widths, and the next two are the same in every slicer with Arachne.
            outer_line_mm: 0.42,
            inner_line_mm: 0.45,
            min_feature_mm: 0.25 * USUAL_NOZZLE_MM,
            min_bead_mm: 0.85 * USUAL_NOZZLE_MM,
            layer_mm: 0.2,
            first_layer_mm: 0.2,
            variable_layers: None,
            perimeters: 2,
            infill_fraction: 0.15,
            top_layers: 5,
            min_top_mm: 0.0,
            bottom_layers: 4,
            min_bottom_mm: 0.0,
            // This is PrusaSlicer's own default.
            solid_below_mm2: 70.0,
            is_vase: false,
            supports: Supports::None,
            brim: Brim::None,
            has_raft: false,
            hole_growth_mm: 0.0,
            compensates_round_holes: false,
            filament: None,
        }
    }
}

impl PrintSettings {
    /// Returns these settings with their widths in proportion to another nozzle.
    pub fn for_nozzle(&self, nozzle_mm: f64) -> Self {
        let ratio = nozzle_mm / self.nozzle_mm;
        Self {
            nozzle_mm,
            outer_line_mm: ratio * self.outer_line_mm,
            inner_line_mm: ratio * self.inner_line_mm,
            min_feature_mm: ratio * self.min_feature_mm,
            min_bead_mm: ratio * self.min_bead_mm,
            ..self.clone()
        }
    }
}
