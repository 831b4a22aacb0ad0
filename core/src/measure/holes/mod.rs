//! Finds the holes that a designer drew: bores, with their counterbores, countersinks and nut traps.
//!
//! 1. `search` finds a [ring](ring) of each hole, either as a sharp rim or by walking round its inside.
//! 2. `wall` grows that ring into the cylinder, cone or hexagonal prism that it lies on.
//! 3. `stack` joins the walls that follow each other along one axis into a [`Hole`].
//!
//! Every triangle is looked at, and none is walked from twice. A hole is missed if under 60% of its turn is there, if
//! it is a cone with no whole round rim, or if the mesh was so smoothed that its vertices left the circle.

mod fasteners;
mod hole;
mod ring;
mod search;
mod stack;
mod table;
mod wall;

pub use hole::{Hole, Outline, Recess, RecessKind};
pub use table::{HoleRow, hole_table};

use super::surface::Surface;
use crate::base::{Progress, Result};
use crate::model::Model;

/// Returns the holes of all printed parts.
pub(crate) fn holes(model: &Model, progress: &Progress) -> Result<Vec<Hole>> {
    progress.begin("Finding holes")?;
    let found = model.once_per(
        |_, placement| placement.scale_class,
        |index| {
            let surface = Surface::new(model, index);
            stack::holes_of(&surface, search::walls(&surface, progress))
        },
    );
    progress.check()?;
    let copies = found
        .iter()
        .flat_map(|(index, holes)| holes.iter().map(move |hole| hole.copied_to(model, index)));
    Ok(copies.collect())
}
