//! Recognises faces, edges, circles and cylinders in a mesh, and measures them alone and in pairs.
//!
//! A mesh has only triangles, so what the designer drew is recovered around the point that was picked. `surface` finds
//! flat facets and sharp edges. `edge` follows those edges into lines and arcs, `cylinder` grows facets into cylinders,
//! and both fit a `circle`. `feature` chooses among them, and `readings` and `gap` give the numbers.
//! `holes` needs no picked point, and finds all the holes of a model.

mod circle;
mod cylinder;
mod edge;
mod feature;
mod gap;
mod holes;
mod readings;
mod surface;

pub use feature::Feature;
pub use gap::Gap;
pub(crate) use gap::{TOUCH_MM, smallest as smallest_gap};
pub(crate) use holes::holes;
pub use holes::{Hole, HoleRow, Outline, Recess, RecessKind, hole_table};
pub use readings::{Quantity, Reading};
