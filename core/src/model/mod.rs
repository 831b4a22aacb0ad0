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

pub use parts::PartId;
pub(crate) use pick::OPPOSITE_COSINE;
pub use placed::Model;
pub(crate) use placed::PerPlacement;
pub(crate) use winding::{against_their_neighbours, flipped_triangles};

pub(crate) use crossings::meeting_pairs;

#[cfg_attr(feature = "workbench", visibility::make(pub))]
pub(crate) use {
    parts::Part,
    pick::SurfacePoint,
    placement::Placement,
    scalar_field::{FieldPatch, ScalarField},
    shape::Shape,
};
