//! Geometry on boxes, rays, single triangles and outlines, with no knowledge of meshes.

mod bounds;
mod contact;
mod convex;
mod ear_clip;
mod predicates;
mod ray;
pub mod triangle;

pub use bounds::Bounds;
pub(crate) use contact::{meeting_segments, triangles_meet};
pub(crate) use convex::{ConvexOutline, clip};
pub(crate) use ear_clip::ear_clip;
pub(crate) use predicates::{orient2d, seen_along};
pub use ray::Ray;
pub use triangle::Triangle;
