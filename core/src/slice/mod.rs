//! Cuts through a model.

mod section;

pub use section::{Plane, Section};
