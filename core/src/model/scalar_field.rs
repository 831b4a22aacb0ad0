//! A length that varies over a surface, for colouring it.

use glam::DVec3;

/// The patches of a surface that have a value.
pub type ScalarField = Vec<FieldPatch>;

/// A placed triangle, or a fragment of one, with a value at each corner.
#[derive(Clone, Copy, Debug)]
pub struct FieldPatch {
    /// The index of its part in [`super::Model::parts`].
    pub part: u32,
    /// Its corners, in mm.
    pub corners: [DVec3; 3],
    /// The value at each corner.
    pub values_mm: [f32; 3],
}
