//! The group `walls`: material that is too thin, and triangles of poor shape.

pub mod measuring;
mod places;
pub mod quality;
pub mod thin_walls;
