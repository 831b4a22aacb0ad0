//! The group `topology`: whether the triangles join up into the surface of a solid.

pub mod edges;
pub mod holes;
pub mod seams;
pub mod solids;
