//! What a printer can do.

mod catalogue;
mod choice;
mod limits;
mod material;
mod process;

pub use catalogue::CatalogueEntry;
pub use choice::PrinterChoice;
pub use limits::PrintLimit;
pub use material::PrintMaterial;
pub(crate) use process::{Process, WallGenerator};

use crate::base::readable;
use crate::scene::Scene;
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// A wall needs an outer and an inner line.
const NOZZLES_PER_WALL: f64 = 2.0;
/// Slicers' standard profiles have layers half as high as the nozzle is wide.
const LAYERS_PER_NOZZLE: f64 = 2.0;
/// The minimum wall for a project's resin printer.
const RESIN_WALL_MM: f64 = 0.5;
/// The usual layer height for resin.
const RESIN_LAYER_MM: f64 = 0.05;
/// The default clearance. A narrower gap between two bodies closes as their lines are squashed.
const CLEARANCE_MM: f64 = 0.15;
/// The default longest bridge, which is PrusaSlicer's limit for a straight run over air.
const BRIDGE_MM: f64 = 16.0;
/// The name of the default printer.
const UNNAMED: &str = "Any printer";

/// The limits that the checks judge by. A stored printer that lacks a field gets the default's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Printer {
    /// The name that the report gives.
    pub name: String,
    /// The width, depth and height that it can print. Without them, the fit is not checked.
    pub build_volume_mm: Option<DVec3>,
    /// The thickness under which material is a thin wall.
    pub min_wall_mm: f64,
    /// The steepest lean from vertical that needs no support.
    pub overhang_degrees: f64,
    /// The nozzle's diameter, or `None` for a resin printer.
    pub nozzle_mm: Option<f64>,
    /// The height of a layer. `None` means the usual one: half the nozzle, or 0.05 mm for resin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer_height_mm: Option<f64>,
    /// The smallest gap that keeps two bodies apart. `None` means 0.15 mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearance_mm: Option<f64>,
    /// The longest span that needs no support. `None` means 16 mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bridge_mm: Option<f64>,
    /// The corners of a bed that is no rectangle, from the build volume's low corner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bed_outline_mm: Vec<DVec2>,
    /// The rectangles of the bed that must stay free, each as its low and high corner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded_areas_mm: Vec<[DVec2; 2]>,
    /// The name of the slicer whose standard profile it prints with, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slicer: Option<String>,
    /// Which of a project's print settings replace that profile.
    #[serde(skip_serializing_if = "ProjectUse::is_none")]
    pub project_use: ProjectUse,
    /// The material that the user has chosen. `None` means a project's filament, or else PLA or resin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<PrintMaterial>,
}

/// Which of the print settings in a slicer's project hold for a printer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProjectUse {
    /// None do, since it is not the project's printer.
    None,
    /// All do but the heights of the layers, since the user has set a layer height.
    AllButLayers,
    /// All do.
    All,
}

impl ProjectUse {
    fn is_none(&self) -> bool {
        *self == Self::None
    }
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
            slicer: None,
            project_use: ProjectUse::None,
            material: None,
        }
    }
}

impl Printer {
    /// Returns the printer that a slicer's project was saved with.
    pub fn of_project(scene: &Scene) -> Option<Self> {
        let project = scene.printer.as_ref()?;
        let mut printer = Self {
            name: project
                .name
                .clone()
                .unwrap_or_else(|| "The project's printer".into()),
            layer_height_mm: project.layer_height_mm,
            project_use: ProjectUse::All,
            ..Self::default()
        };
        if project.uses_resin {
            printer.nozzle_mm = None;
            printer.min_wall_mm = RESIN_WALL_MM;
        } else if let Some(nozzle) = project.nozzle_mm {
            printer.set_nozzle(nozzle);
        }
        printer.adopt_slicer_by_name();
        if let (Some(bed), Some(height)) = (project.bed_bounds(), project.height_mm) {
            let origin = bed.min.xy();
            printer.build_volume_mm = Some(bed.size().xy().extend(height));
            printer.excluded_areas_mm = project
                .excluded
                .iter()
                .map(|area| area.map(|corner| corner - origin))
                .collect();
            let is_box_corner =
                |corner: &DVec2| (corner.cmpeq(origin) | corner.cmpeq(bed.max.xy())).all();
            let is_rectangle = project.bed.len() == 4 && project.bed.iter().all(is_box_corner);
            if !is_rectangle {
                printer.bed_outline_mm = project.bed.iter().map(|corner| corner - origin).collect();
            }
        }
        Some(printer)
    }

    /// Returns whether it is a particular printer, and not the default with its limits perhaps
    /// changed.
    pub fn is_named(&self) -> bool {
        self.name != UNNAMED
    }

    /// Returns the layer height in use.
    pub fn layer_mm(&self) -> f64 {
        match (self.layer_height_mm, self.nozzle_mm) {
            (Some(mm), _) => mm,
            (None, Some(nozzle)) => nozzle / LAYERS_PER_NOZZLE,
            (None, None) => RESIN_LAYER_MM,
        }
    }

    pub(crate) fn clearance_mm(&self) -> f64 {
        self.clearance_mm.unwrap_or(CLEARANCE_MM)
    }

    pub(crate) fn bridge_mm(&self) -> f64 {
        self.bridge_mm.unwrap_or(BRIDGE_MM)
    }

    /// Returns whether its minimum wall is a real limit: one that was set, or that of resin. Two
    /// nozzle widths are only advice.
    pub(crate) fn has_firm_min_wall(&self) -> bool {
        self.nozzle_mm
            .is_none_or(|nozzle| self.min_wall_mm != NOZZLES_PER_WALL * nozzle)
    }

    /// Returns whether its limits can be worked with: each is positive or a zero that its range allows, the overhang is
    /// at most 90°, and any build volume is positive.
    pub fn is_sensible(&self) -> bool {
        let are_limits_sensible = PrintLimit::ALL.iter().all(|limit| {
            let value = limit.get(self);
            value.is_none_or(|value| value > 0.0 || limit.range.contains(&value))
        });
        let is_bed_sensible = self
            .build_volume_mm
            .is_none_or(|size| size.min_element() > 0.0);
        are_limits_sensible && self.overhang_degrees <= 90.0 && is_bed_sensible
    }

    /// Puts a wall's thickness in words: `0.6 mm, 1.5 nozzle widths`.
    pub fn describe_wall(&self, thickness_mm: f64) -> String {
        let length = readable::length(thickness_mm);
        match self.nozzle_mm {
            Some(nozzle) => format!("{length}, {:.1} nozzle widths", thickness_mm / nozzle),
            None => length,
        }
    }

    /// Replaces the bed with a plain rectangular one.
    pub fn set_build_volume(&mut self, volume_mm: Option<DVec3>) {
        self.build_volume_mm = volume_mm;
        self.bed_outline_mm.clear();
        self.excluded_areas_mm.clear();
    }

    /// Returns it as a printer that can be kept for other files, with nothing that ties it to a project or a material.
    pub fn by_itself(&self) -> Self {
        Self {
            project_use: ProjectUse::None,
            material: None,
            ..self.clone()
        }
    }

    /// Gives every layer this height, whatever a project says.
    fn set_layer_height(&mut self, mm: f64) {
        self.layer_height_mm = Some(mm);
        if self.project_use == ProjectUse::All {
            self.project_use = ProjectUse::AllButLayers;
        }
    }

    /// Sets the nozzle. The minimum wall follows it, unless that was set to something else.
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
