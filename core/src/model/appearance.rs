//! What a triangle looks like, for drawing it.

use super::Model;
use crate::geometry::Triangle;
use crate::mesh::PaintUse;
use crate::scene::Coat;
use crate::shape::Shape;

impl Model {
    /// The sRGB colours that the file gives a triangle's corners, before any texture. All zero is no colour.
    pub fn colors_of(&self, shape: &Shape, triangle: u32) -> [[u8; 4]; 3] {
        self.scene.colors_of(&shape.attributes, triangle)
    }

    /// The texture that a triangle shows, as an index into [`crate::scene::Scene::textures`], and its corners' UVs.
    pub fn texture_of(&self, shape: &Shape, triangle: u32) -> Option<(usize, [glam::Vec2; 3])> {
        self.scene
            .texture_of(&shape.attributes, triangle)
            .zip(shape.attributes.uvs.get(triangle))
    }

    fn filament(&self, number: usize) -> Option<[u8; 4]> {
        *self
            .scene
            .printer
            .as_ref()?
            .filaments
            .get(number.checked_sub(1)?)?
    }

    /// Whether it is a slicer's project that names its filament's colour.
    pub fn has_filaments(&self) -> bool {
        self.filament(1).is_some()
    }

    /// Whether such a project is painted, or prints in more than one colour.
    pub fn is_multicolor(&self) -> bool {
        let mut colors = self.counted().map(|(index, _)| self.filament_of(index));
        let first = colors.next();
        self.has_filaments()
            && (self.scene.has_painted_filaments() || colors.any(|color| Some(color) != first))
    }

    /// The colour that a project prints a placement in, where it is not painted.
    pub fn filament_of(&self, placement: usize) -> Option<[u8; 4]> {
        self.filament(self.scene.instances[placement].filament)
            .or(self.filament(1))
    }

    /// The filament that a whole triangle is painted with.
    pub fn paint_on(&self, shape: &Shape, triangle: u32) -> Option<[u8; 4]> {
        let (coat, _) = self.filament_coat(shape, triangle)?;
        self.filament(coat.whole_state()?)
    }

    /// The paint that covers only parts of triangles, in the shape's own space.
    pub fn paint_patches(&self, shape: &Shape) -> Vec<(Triangle, [u8; 4])> {
        let mut patches = Vec::new();
        for triangle in shape.mesh.triangle_ids() {
            let Some((coat, used)) = self.filament_coat(shape, triangle) else {
                continue;
            };
            if coat.whole_state().is_none() {
                let leaves = coat.leaves_on(used, shape.mesh.points(triangle));
                patches.extend(
                    leaves
                        .iter()
                        .filter_map(|leaf| Some((leaf.corners, self.filament(leaf.state)?))),
                );
            }
        }
        patches
    }

    fn filament_coat(&self, shape: &Shape, triangle: u32) -> Option<(&Coat, PaintUse)> {
        let used = shape.attributes.paint.get(triangle)?;
        Some((
            self.scene
                .paints
                .get(used.paint as usize)?
                .filament_coat()?,
            used,
        ))
    }
}

impl Shape {
    /// Whether a slicer's project paints any of it.
    pub fn is_painted(&self) -> bool {
        !self.attributes.paint.is_empty()
    }
}
