//! A scene as it is checked: welded, in mm with Z up, and placed.
//!
//! A [`Model`] has one shape for each distinct mesh, and one [`Placement`] for each of the scene's
//! instances. `contents.rs` defines and builds it, and each other file adds the methods for one
//! subject.

mod appearance;
mod clear_view;
mod contents;
mod flatten;
mod grouping;
mod parts;
mod pick;
mod placement;
mod scalar_field;

pub use contents::Model;
pub(crate) use grouping::PerPlacement;
pub use parts::PartId;
pub(crate) use pick::OPPOSITE_COSINE;

pub use parts::Part;
pub use pick::SurfacePoint;
pub use placement::Placement;
pub use scalar_field::{FieldPatch, ScalarField};
