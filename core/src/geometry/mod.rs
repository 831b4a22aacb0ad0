//! Geometry on boxes, rays, single triangles and outlines, with no knowledge of meshes.

mod bounds;
mod contact;
mod convex;
mod crowded;
mod ear_clip;
mod pairs;
mod pose;
mod predicates;
mod ray;
mod region;
mod scale;
mod segments;
pub mod triangle;

pub use bounds::Bounds;
pub(crate) use contact::{meeting_segments, triangles_meet};
pub(crate) use convex::{ConvexOutline, clip, is_convex, narrowest_span};
pub(crate) use ear_clip::ear_clip;
pub(crate) use pairs::overlapping_pairs;
pub(crate) use pose::{PoseKey, RelativePoseKey};
pub(crate) use predicates::{orient2d, seen_along};
pub(crate) use region::{
    Region, STEPS_PER_MM, Segment, distance_to_segment, distances_both_ways, encloses, flat_bounds,
    nearest_on_segment, outline_order, outward_of, sides, signed_area, simplified_outline,
};
pub(crate) use scale::{max_stretch, uniform_scale};
pub(crate) use segments::{segments_are_within, segments_cross_clearly};

pub use ray::Ray;
pub use triangle::Triangle;
