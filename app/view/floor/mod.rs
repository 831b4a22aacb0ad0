//! What the model stands on: a grid or the printer's plate, and a shadow.

mod grid;
mod plate;
mod shadow;

pub use grid::{grid, grid_step};
pub use plate::{build_volumes, plate_grid_step, plate_names, plates};
pub use shadow::shadow;

use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;

/// Returns the box round some placements, from their lowest bed up.
fn standing_bounds(model: &Model, members: &[usize]) -> Bounds {
    let placements = members.iter().map(|&index| &model.placements()[index]);
    let parts: Bounds = placements
        .clone()
        .map(|placement| placement.bounds)
        .collect();
    let bed = placements
        .map(|placement| placement.bed_mm)
        .fold(f64::INFINITY, f64::min);
    Bounds {
        min: parts.min.with_z(bed),
        ..parts
    }
}
