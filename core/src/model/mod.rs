//! A scene as it is checked: welded, in mm with Z up, and placed.

mod appearance;
mod flatten;
mod parts;
mod pick;
mod placed;
mod placement;
mod scalar_field;

pub use parts::PartId;
pub(crate) use pick::OPPOSITE_COSINE;
pub use placed::Model;
pub(crate) use placed::PerPlacement;

pub use parts::Part;
pub use pick::SurfacePoint;
pub use placement::Placement;
pub use scalar_field::{FieldPatch, ScalarField};
