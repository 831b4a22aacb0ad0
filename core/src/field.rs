//! A length that varies over a surface, for colouring it.

use glam::DVec3;

pub type Field = Vec<FieldPatch>;

/// A placed triangle, or a piece of one, with a value at each corner.
#[derive(Clone, Copy, Debug)]
pub struct FieldPatch {
    /// As in [`crate::Model::parts`].
    pub part: u32,
    pub corners: [DVec3; 3],
    pub values_mm: [f32; 3],
}
