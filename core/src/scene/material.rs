//! Materials, and the colours that they give a triangle.

use super::Scene;
use crate::mesh::{Attributes, NO_COLOR, Rgba, TriangleId};

/// A named colour, with or without an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// The colour, which multiplies the texture if there is one.
    pub color: Rgba,
    /// An index into the scene's textures.
    pub texture: Option<usize>,
}

impl Scene {
    pub(crate) fn material_of(
        &self,
        attributes: &Attributes,
        triangle: TriangleId,
    ) -> Option<&Material> {
        attributes
            .materials
            .get(triangle)
            .map(|material| &self.materials[material as usize])
    }

    /// Returns the colours that a triangle's corners show, before any texture. A corner with no
    /// colour shows its material's.
    pub(crate) fn colors_of(&self, attributes: &Attributes, triangle: TriangleId) -> [Rgba; 3] {
        let base = self
            .material_of(attributes, triangle)
            .map_or(NO_COLOR, |material| material.color);
        let colors = attributes.colors.get(triangle).unwrap_or([NO_COLOR; 3]);
        colors.map(|color| if color == NO_COLOR { base } else { color })
    }

    /// Returns the texture that a triangle shows. It shows none unless it has both an image and
    /// UVs.
    pub(crate) fn texture_of(
        &self,
        attributes: &Attributes,
        triangle: TriangleId,
    ) -> Option<usize> {
        self.material_of(attributes, triangle)?
            .texture
            .filter(|_| attributes.uvs.get(triangle).is_some())
    }

    /// Returns whether any triangle has a colour or a material.
    pub fn has_colors(&self) -> bool {
        self.geometries.iter().any(|geometry| {
            !geometry.attributes.colors.is_empty() || !geometry.attributes.materials.is_empty()
        })
    }
}
