//! What a triangle looks like, for drawing it.

use super::{Model, Shape};

impl Model {
    /// The sRGB colours that the file gives a triangle's corners, before any texture. All zero is no colour.
    pub fn colors_of(&self, shape: &Shape, triangle: u32) -> [[u8; 4]; 3] {
        self.scene.colors_of(&shape.attributes, triangle)
    }

    /// The texture that a triangle shows, as an index into [`crate::scene::Scene::textures`], and its corners' UVs.
    pub fn texture_of(&self, shape: &Shape, triangle: u32) -> Option<(usize, [glam::Vec2; 3])> {
        self.scene.texture_of(&shape.attributes, triangle).zip(shape.attributes.uvs.get(triangle))
    }
}
