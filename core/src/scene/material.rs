//! Materials, and the colours that they give a triangle.

use super::Scene;
use crate::mesh::{Attributes, NO_COLOR, Rgba};

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// Multiplies the texture.
    pub color: Rgba,
    pub texture: Option<usize>,
}

impl Scene {
    pub(crate) fn material_of(&self, attributes: &Attributes, triangle: u32) -> Option<&Material> {
        attributes
            .materials
            .get(triangle)
            .map(|material| &self.materials[material as usize])
    }

    /// The colours that a triangle's corners show, before any texture.
    pub(crate) fn colors_of(&self, attributes: &Attributes, triangle: u32) -> [Rgba; 3] {
        let base = self
            .material_of(attributes, triangle)
            .map_or(NO_COLOR, |material| material.color);
        attributes.colors.get(triangle).map_or([base; 3], |own| {
            own.map(|color| if color == NO_COLOR { base } else { color })
        })
    }

    /// The texture that a triangle shows, which takes both an image and coordinates.
    pub(crate) fn texture_of(&self, attributes: &Attributes, triangle: u32) -> Option<usize> {
        self.material_of(attributes, triangle)?
            .texture
            .filter(|_| attributes.uvs.get(triangle).is_some())
    }

    /// Whether any triangle has a colour or a material.
    pub fn has_colors(&self) -> bool {
        self.geometries.iter().any(|geometry| {
            !geometry.attributes.colors.is_empty() || !geometry.attributes.materials.is_empty()
        })
    }
}
