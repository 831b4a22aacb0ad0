//! The group `overhangs`: what the triangles alone say about printing over air.

pub mod faces;
pub mod islands;
pub mod specks;
