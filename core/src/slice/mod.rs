//! Cuts through a model: one section, or an object's whole stack of layers.
//!
//! `contour` finds the outlines where a plane cuts some triangles, and `section` uses it for one cut to be drawn.
//! For layers, `solid` indexes an object's triangles by height and sets its `posts` aside, `negatives` does so for its
//! negative volumes, and `stack` cuts both into each `layer`, at the object's `heights`. `rows` finds the piece that
//! a point is in, and `changes` the pieces that differ from one layer to the next.

mod changes;
mod contour;
mod heights;
mod layer;
mod lone_outlines;
mod negatives;
mod packed;
mod posts;
mod rows;
mod section;
mod sheets;
mod solid;
mod stack;

pub(crate) use changes::LayerChanges;
pub use heights::LayerHeights;
pub(crate) use heights::TIE_MM;
pub(crate) use layer::Layer;
pub(crate) use lone_outlines::LONE_MM;
pub use section::{Plane, Section};
pub(crate) use sheets::stretches_where;
pub(crate) use solid::Solid;
pub(crate) use stack::{Extent, LayerStack};
