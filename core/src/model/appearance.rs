//! What a triangle looks like, for drawing it.

use super::{Model, Shape};
use crate::geometry::Triangle;
use crate::mesh::flip_if;

impl Model {
    /// The sRGB colours that the file gives a triangle's corners, before any texture. All zero is no colour.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn colors_of(&self, shape: &Shape, triangle: u32) -> [[u8; 4]; 3] {
        self.scene.colors_of(&shape.attributes, triangle)
    }

    /// The texture that a triangle shows, as an index into [`crate::scene::Scene::textures`], and its corners' UVs.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn texture_of(&self, shape: &Shape, triangle: u32) -> Option<(usize, [glam::Vec2; 3])> {
        self.scene.texture_of(&shape.attributes, triangle).zip(shape.attributes.uvs.get(triangle))
    }

    fn filament(&self, number: usize) -> Option<[u8; 4]> {
        *self.scene.printer.as_ref()?.filaments.get(number.checked_sub(1)?)?
    }

    /// Whether it is a slicer's project that names its filament's colour.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn has_filaments(&self) -> bool {
        self.filament(1).is_some()
    }

    /// Whether such a project is painted, or prints in more than one colour.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn is_multicolor(&self) -> bool {
        let mut colors = self.counted().map(|(index, _)| self.filament_of(index));
        let first = colors.next();
        self.has_filaments() && (!self.scene.paints.is_empty() || colors.any(|color| Some(color) != first))
    }

    /// The colour that a project prints a placement in, where it is not painted.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn filament_of(&self, placement: usize) -> Option<[u8; 4]> {
        self.filament(self.scene.instances[placement].filament).or(self.filament(1))
    }

    /// The filament that a whole triangle is painted with.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn paint_on(&self, shape: &Shape, triangle: u32) -> Option<[u8; 4]> {
        let (paint, _) = shape.attributes.paint.get(triangle)?;
        self.filament(self.scene.paints.get(paint as usize)?.whole?)
    }

    /// The paint that covers only parts of triangles, in the shape's own space.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn paint_patches(&self, shape: &Shape) -> Vec<(Triangle, [u8; 4])> {
        let patches = |triangle: u32| {
            let (paint, is_flipped) = shape.attributes.paint.get(triangle)?;
            let paint = self.scene.paints.get(paint as usize).filter(|paint| paint.whole.is_none())?;
            let pieces = paint.pieces(flip_if(shape.mesh.points(triangle), is_flipped)).into_iter();
            Some(pieces.filter_map(move |(corners, filament)| {
                Some((flip_if(corners, is_flipped), self.filament(filament)?))
            }))
        };
        shape.mesh.triangle_ids().filter_map(patches).flatten().collect()
    }
}

impl Shape {
    /// Whether a slicer's project paints any of it with a filament.
    pub fn is_painted(&self) -> bool {
        !self.attributes.paint.is_empty()
    }
}
