//! A scene as it is checked: welded, in mm with Z up, and placed.

mod appearance;
mod bodies;
mod crossings;
mod flatten;
mod parts;
mod pick;
mod placed;
mod placement;
mod scalar_field;
mod shape;
mod winding;

pub use parts::Part;
pub(crate) use pick::OPPOSITE_COSINE;
pub use pick::SurfacePoint;
pub use placed::Model;
pub(crate) use placed::PerPlacement;
pub use placement::Placement;
pub use scalar_field::{FieldPatch, ScalarField};
pub use shape::Shape;
pub(crate) use winding::{against_their_neighbours, flipped_triangles};

pub(crate) use crossings::meeting_pairs;
