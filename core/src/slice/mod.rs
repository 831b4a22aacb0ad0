//! Cuts through a model: one section, or an object's whole stack of layers.

mod contour;
mod negatives;
mod section;
mod solid;
mod stack;

pub use section::{Plane, Section};
pub(crate) use solid::{Solid, TIE_MM};
pub(crate) use stack::{Layer, LayerStack};
