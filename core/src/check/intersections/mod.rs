//! The group `intersections`: surfaces that pass through each other.

pub mod collisions;
pub mod within_meshes;
