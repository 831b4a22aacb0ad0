//! The group `walls`: material that is too thin, and triangles of poor shape.

pub mod measuring;
mod places;
pub mod quality;
mod support_tips;
pub mod thin_walls;
