//! What a triangle looks like, for drawing it.

use super::Model;
use crate::geometry::Triangle;
use crate::mesh::{PaintUse, TriangleId};
use crate::scene::Coat;
use crate::shape::Shape;

impl Model {
    /// Returns the sRGB colours that the file gives a triangle's corners, before any texture. All
    /// zeros mean no colour.
    pub fn colors_of(&self, shape: &Shape, triangle: TriangleId) -> [[u8; 4]; 3] {
        self.scene.colors_of(&shape.attributes, triangle)
    }

    /// Returns the texture that a triangle shows, as an index into
    /// [`crate::scene::Scene::textures`], and its corners' UVs.
    pub fn texture_of(
        &self,
        shape: &Shape,
        triangle: TriangleId,
    ) -> Option<(usize, [glam::Vec2; 3])> {
        self.scene
            .texture_of(&shape.attributes, triangle)
            .zip(shape.attributes.uvs.get(triangle))
    }

    /// Returns the colour of a project's filament. Filaments are numbered from one.
    fn filament_color(&self, number: usize) -> Option<[u8; 4]> {
        let filaments = &self.scene.printer.as_ref()?.filaments;
        *filaments.get(number.checked_sub(1)?)?
    }

    /// Returns whether it is a slicer's project that names the colour of its first filament.
    pub fn has_filaments(&self) -> bool {
        self.filament_color(1).is_some()
    }

    /// Returns whether it is a project with filament colours that is painted, or prints in more than one colour.
    pub fn is_multicolor(&self) -> bool {
        let mut colors = self.counted().map(|(index, _)| self.filament_of(index));
        let first = colors.next();
        self.has_filaments()
            && (self.scene.has_painted_filaments() || colors.any(|color| Some(color) != first))
    }

    /// Returns the colour that a project prints a placement in, where it is not painted.
    pub fn filament_of(&self, placement: usize) -> Option<[u8; 4]> {
        self.filament_color(self.scene.instances[placement].filament)
            .or(self.filament_color(1))
    }

    /// Returns the colour of the filament that a triangle is painted with, if one covers all of it.
    pub fn paint_on(&self, shape: &Shape, triangle: TriangleId) -> Option<[u8; 4]> {
        let (coat, _) = self.filament_coat(shape, triangle)?;
        self.filament_color(coat.whole_state()?)
    }

    /// Returns the patches of paint that cover less than a whole triangle, in the shape's space,
    /// with their colours.
    pub fn paint_patches(&self, shape: &Shape) -> Vec<(Triangle, [u8; 4])> {
        let mut patches = Vec::new();
        for triangle in shape.mesh.triangle_ids() {
            let Some((coat, used)) = self.filament_coat(shape, triangle) else {
                continue;
            };
            if coat.whole_state().is_none() {
                for leaf in coat.leaves_on(used, shape.mesh.points(triangle)) {
                    if let Some(color) = self.filament_color(leaf.state) {
                        patches.push((leaf.corners, color));
                    }
                }
            }
        }
        patches
    }

    /// Returns the filament paint on a triangle, and how the triangle uses that paint.
    fn filament_coat(&self, shape: &Shape, triangle: TriangleId) -> Option<(&Coat, PaintUse)> {
        let used = shape.attributes.paint.get(triangle)?;
        let paint = self.scene.paints.get(used.paint as usize)?;
        Some((paint.filament_coat()?, used))
    }
}

impl Shape {
    /// Returns whether a slicer's project paints any of it.
    pub fn is_painted(&self) -> bool {
        !self.attributes.paint.is_empty()
    }
}
