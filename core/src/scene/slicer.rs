//! What a slicer's project says about its printer.

use crate::geometry::Bounds;
use glam::{DVec2, Vec3Swizzles};

/// The printer that a project was set up for. Each value is absent where the project does not give
/// a sensible one. Lengths are in mm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectPrinter {
    pub name: Option<String>,
    /// The corners of the bed, in the project's own coordinates.
    pub bed: Vec<DVec2>,
    /// The low and high corner of each rectangle of the bed that must stay free.
    pub excluded: Vec<[DVec2; 2]>,
    pub height_mm: Option<f64>,
    pub nozzle_mm: Option<f64>,
    pub layer_height_mm: Option<f64>,
    pub uses_resin: bool,
    /// The colour loaded in each extruder.
    pub filaments: Vec<Option<crate::mesh::Rgba>>,
}

impl ProjectPrinter {
    /// Returns the box round the bed, at Z = 0, if the bed has an area.
    pub fn bed_bounds(&self) -> Option<Bounds> {
        let bounds: Bounds = self.bed.iter().map(|corner| corner.extend(0.0)).collect();
        (self.bed.len() > 2 && bounds.size().xy().min_element() > 0.0).then_some(bounds)
    }
}
