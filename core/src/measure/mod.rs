//! Recognises faces, edges, circles and cylinders in a mesh, and measures them alone and in pairs.
//!
//! A mesh has only triangles, so what the designer drew is recovered around the point that was picked. `surface` finds
//! flat facets and sharp edges. `edge` follows those edges into lines and arcs, `cylinder` grows facets into cylinders,
//! and both fit a `circle`. `feature` chooses among them, and `readings` and `gap` give the numbers.

mod circle;
mod cylinder;
mod edge;
mod feature;
mod gap;
mod readings;
mod surface;

pub use feature::Feature;
pub use readings::{Quantity, Reading};
