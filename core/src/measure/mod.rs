//! Faces, edges, circles and cylinders recognised in a mesh, and what they measure alone and in pairs.

mod circle;
mod cylinder;
mod edge;
mod feature;
mod gap;
mod readings;
mod surface;

pub use feature::Feature;
pub use readings::{Quantity, Reading};
