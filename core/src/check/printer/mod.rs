//! What a printer can do, the table of its limits, and which printer a model is judged by.

mod catalogue;

pub use catalogue::{CatalogueEntry, PrintMaterial};

use crate::base::readable;
use crate::scene::Scene;
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// A wall needs an outer and an inner line.
const NOZZLES_PER_WALL: f64 = 2.0;
/// Slicers' standard profiles have layers half as high as the nozzle is wide.
const LAYERS_PER_NOZZLE: f64 = 2.0;
const RESIN_WALL_MM: f64 = 0.5;
const RESIN_LAYER_MM: f64 = 0.05;
/// Less than this between two bodies is closed by the squash of their lines.
const CLEARANCE_MM: f64 = 0.15;
/// PrusaSlicer's limit for a straight run over air.
const BRIDGE_MM: f64 = 16.0;
const UNNAMED: &str = "Any printer";

/// The limits that the checks judge by. A stored printer that lacks a field gets the default's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Printer {
    /// As the report gives it.
    pub name: String,
    /// `None` leaves the fit unchecked.
    pub build_volume_mm: Option<DVec3>,
    /// Thinner material is a thin wall.
    pub min_wall_mm: f64,
    /// The steepest lean from vertical that needs no support.
    pub overhang_degrees: f64,
    /// `None` for resin.
    pub nozzle_mm: Option<f64>,
    /// `None` for the usual one: half the nozzle, or 0.05 mm for resin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer_height_mm: Option<f64>,
    /// The least gap that keeps two bodies apart. `None` for 0.15 mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearance_mm: Option<f64>,
    /// The longest span that needs no support. `None` for 16 mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bridge_mm: Option<f64>,
    /// The corners of a bed that is no rectangle, from the build volume's low corner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bed_outline_mm: Vec<DVec2>,
    /// The low and high corner of each rectangle of the bed that must stay free.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded_areas_mm: Vec<[DVec2; 2]>,
}

impl Default for Printer {
    fn default() -> Self {
        Self {
            name: UNNAMED.into(),
            build_volume_mm: None,
            min_wall_mm: 0.8,
            overhang_degrees: 45.0,
            nozzle_mm: Some(0.4),
            layer_height_mm: None,
            clearance_mm: None,
            bridge_mm: None,
            bed_outline_mm: Vec::new(),
            excluded_areas_mm: Vec::new(),
        }
    }
}

impl Printer {
    /// The printer that a slicer's project was saved with.
    pub fn of_project(scene: &Scene) -> Option<Self> {
        let project = scene.printer.as_ref()?;
        let mut printer = Self {
            name: project
                .name
                .clone()
                .unwrap_or_else(|| "The project's printer".into()),
            layer_height_mm: project.layer_height_mm,
            ..Self::default()
        };
        if project.uses_resin {
            printer.nozzle_mm = None;
            printer.min_wall_mm = RESIN_WALL_MM;
        } else if let Some(nozzle) = project.nozzle_mm {
            printer.set_nozzle(nozzle);
        }
        if let (Some(bed), Some(height)) = (project.bed_bounds(), project.height_mm) {
            let (origin, size) = (bed.min.xy(), bed.size().xy());
            printer.build_volume_mm = Some(size.extend(height));
            printer.excluded_areas_mm = project
                .excluded
                .iter()
                .map(|area| area.map(|corner| corner - origin))
                .collect();
            let is_box_corner =
                |corner: &DVec2| (corner.cmpeq(origin) | corner.cmpeq(bed.max.xy())).all();
            if project.bed.len() != 4 || !project.bed.iter().all(is_box_corner) {
                printer.bed_outline_mm = project.bed.iter().map(|corner| corner - origin).collect();
            }
        }
        Some(printer)
    }

    /// Whether it is a particular printer, and not the default with its limits perhaps changed.
    pub fn is_named(&self) -> bool {
        self.name != UNNAMED
    }

    /// The layer height in use.
    pub fn layer_mm(&self) -> f64 {
        self.layer_height_mm.unwrap_or_else(|| {
            self.nozzle_mm
                .map_or(RESIN_LAYER_MM, |nozzle| nozzle / LAYERS_PER_NOZZLE)
        })
    }

    pub(crate) fn clearance_mm(&self) -> f64 {
        self.clearance_mm.unwrap_or(CLEARANCE_MM)
    }

    pub(crate) fn bridge_mm(&self) -> f64 {
        self.bridge_mm.unwrap_or(BRIDGE_MM)
    }

    /// Whether its minimum wall is a real limit: one that was set, or that of resin. Two nozzle widths are only advice.
    pub(crate) fn has_firm_min_wall(&self) -> bool {
        self.nozzle_mm
            .is_none_or(|nozzle| self.min_wall_mm != NOZZLES_PER_WALL * nozzle)
    }

    /// Whether every limit is one that could have been set.
    pub fn is_sensible(&self) -> bool {
        let is_in_range = |limit: &&PrintLimit| {
            limit
                .get(self)
                .is_none_or(|value| value > 0.0 || limit.range.contains(&value))
        };
        PrintLimit::ALL.iter().all(is_in_range)
            && self.overhang_degrees <= 90.0
            && self
                .build_volume_mm
                .is_none_or(|size| size.min_element() > 0.0)
    }

    /// `0.6 mm, 1.5 nozzle widths`.
    pub fn describe_wall(&self, thickness_mm: f64) -> String {
        let widths = self
            .nozzle_mm
            .map(|nozzle| format!(", {:.1} nozzle widths", thickness_mm / nozzle));
        readable::length(thickness_mm) + &widths.unwrap_or_default()
    }

    /// A plain rectangular bed in place of its own.
    pub fn set_build_volume(&mut self, volume_mm: Option<DVec3>) {
        self.build_volume_mm = volume_mm;
        self.bed_outline_mm.clear();
        self.excluded_areas_mm.clear();
    }

    /// The thinnest wall follows the nozzle, unless it was set to something else.
    fn set_nozzle(&mut self, mm: f64) {
        if self
            .nozzle_mm
            .is_none_or(|old| self.min_wall_mm == NOZZLES_PER_WALL * old)
        {
            self.min_wall_mm = NOZZLES_PER_WALL * mm;
        }
        self.nozzle_mm = Some(mm);
    }
}

/// A number of a printer that the user can set. Each is a command-line option and a row in the window.
#[derive(Debug)]
pub struct PrintLimit {
    /// The option's name.
    pub key: &'static str,
    /// The row's name.
    pub label: &'static str,
    /// What it is, in a line.
    pub help: &'static str,
    /// `mm` or `°`.
    pub unit: &'static str,
    /// The values that are accepted.
    pub range: RangeInclusive<f64>,
    get: fn(&Printer) -> Option<f64>,
    set: fn(&mut Printer, f64),
}

const LENGTHS: RangeInclusive<f64> = 0.001..=10_000.0;

impl PrintLimit {
    /// In the order that they are applied and shown.
    pub const ALL: &[&Self] = &[
        Self::NOZZLE,
        Self::LAYER_HEIGHT,
        Self::MIN_WALL,
        Self::OVERHANG,
        Self::BRIDGE,
        Self::CLEARANCE,
    ];

    pub(crate) const NOZZLE: &Self = &Self {
        key: "nozzle",
        label: "Nozzle",
        help: "The nozzle's diameter; the thinnest wall is twice this unless it is set",
        unit: "mm",
        range: LENGTHS,
        get: |printer| printer.nozzle_mm,
        set: Printer::set_nozzle,
    };
    pub(crate) const LAYER_HEIGHT: &Self = &Self {
        key: "layer-height",
        label: "Layer height",
        help: "The height of one layer",
        unit: "mm",
        range: LENGTHS,
        get: |printer| Some(printer.layer_mm()),
        set: |printer, mm| printer.layer_height_mm = Some(mm),
    };
    pub(crate) const MIN_WALL: &Self = &Self {
        key: "min-wall",
        label: "Minimum wall",
        help: "The thinnest wall that prints",
        unit: "mm",
        range: LENGTHS,
        get: |printer| Some(printer.min_wall_mm),
        set: |printer, mm| printer.min_wall_mm = mm,
    };
    pub(crate) const OVERHANG: &Self = &Self {
        key: "overhang",
        label: "Overhang from vertical",
        help: "The steepest lean from vertical that prints",
        unit: "°",
        range: 0.0..=90.0,
        get: |printer| Some(printer.overhang_degrees),
        set: |printer, degrees| printer.overhang_degrees = degrees,
    };

    pub(crate) const BRIDGE: &Self = &Self {
        key: "bridge",
        label: "Longest bridge",
        help: "The longest span, held at both ends, that needs no support",
        unit: "mm",
        range: 0.0..=10_000.0,
        get: |printer| Some(printer.bridge_mm()),
        set: |printer, mm| printer.bridge_mm = Some(mm),
    };
    pub(crate) const CLEARANCE: &Self = &Self {
        key: "clearance",
        label: "Clearance",
        help: "The least gap that keeps two bodies from fusing",
        unit: "mm",
        range: 0.0..=10.0,
        get: |printer| Some(printer.clearance_mm()),
        set: |printer, mm| printer.clearance_mm = Some(mm),
    };

    /// `None` where it does not apply to this printer.
    pub fn get(&self, printer: &Printer) -> Option<f64> {
        (self.get)(printer)
    }

    /// Sets it, within its range.
    pub fn set(&self, printer: &mut Printer, value: f64) {
        (self.set)(printer, value.clamp(*self.range.start(), *self.range.end()));
    }
}

impl PartialEq for PrintLimit {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// What the user said about the printer. What is left open comes from the project, or else the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PrinterChoice {
    /// Used in place of the project's.
    pub named: Option<Printer>,
    /// Replaces the bed.
    pub build_volume_mm: Option<DVec3>,
    /// Replace single limits.
    pub(crate) limits: Vec<(&'static PrintLimit, f64)>,
}

impl PrinterChoice {
    /// The printer that a scene is judged by.
    pub fn for_scene(&self, scene: &Scene) -> Printer {
        let mut printer = self
            .named
            .clone()
            .or_else(|| Printer::of_project(scene))
            .unwrap_or_default();
        if self.build_volume_mm.is_some() {
            printer.set_build_volume(self.build_volume_mm);
        }
        for &limit in PrintLimit::ALL {
            if let Some(&(_, value)) = self.limits.iter().rfind(|(given, _)| *given == limit) {
                limit.set(&mut printer, value);
            }
        }
        printer
    }
}

/// A named printer as it is. Of an unnamed one, only what differs from the default counts.
impl From<Printer> for PrinterChoice {
    fn from(printer: Printer) -> Self {
        if printer.is_named() || printer.nozzle_mm.is_none() {
            return Self {
                named: Some(printer),
                ..Self::default()
            };
        }
        let (mut so_far, mut limits) = (Printer::default(), Vec::new());
        for &limit in PrintLimit::ALL {
            if let Some(value) = limit
                .get(&printer)
                .filter(|&value| Some(value) != limit.get(&so_far))
            {
                limit.set(&mut so_far, value);
                limits.push((limit, value));
            }
        }
        Self {
            named: None,
            build_volume_mm: printer.build_volume_mm,
            limits,
        }
    }
}
