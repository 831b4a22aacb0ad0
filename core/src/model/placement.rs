//! An instance as it stands in the world.

use crate::geometry::{Bounds, triangle, uniform_scale};
use crate::scene::Role;
use glam::{DAffine3, DMat3, DVec3};

/// Where one instance puts its shape.
#[derive(Clone, Debug)]
pub struct Placement {
    /// An index into [`super::Model::shapes`].
    pub shape: usize,
    /// Equal for placements of one shape that differ only by a rigid motion or a mirror.
    pub(crate) scale_class: usize,
    /// From the mesh's own space to mm, Z up.
    pub transform: DAffine3,
    /// In mm.
    pub bounds: Bounds,
    /// Whether it is printed, and so in the totals.
    pub counted: bool,
    /// What a slicer does with it.
    pub role: Role,
    /// The Z of the bed that its object stands on: 0 in a slicer's project, else the object's lowest point.
    pub bed_mm: f64,
}

impl Placement {
    /// The factor by which lengths grow, if that is the same in every direction.
    pub(crate) fn uniform_scale(&self) -> Option<f64> {
        uniform_scale(self.transform.matrix3)
    }

    /// Equal for placements that differ only by a turn about Z, a mirror across an upright plane, or a move over the bed.
    pub(crate) fn stance(&self) -> (usize, glam::I64Vec4) {
        let up = self.transform.matrix3.row(2).normalize_or_zero();
        (
            self.scale_class,
            (up.extend(self.bounds.min.z - self.bed_mm) * 1e7)
                .round()
                .as_i64vec4(),
        )
    }

    /// Whether the transform reverses the winding.
    pub fn is_mirrored(&self) -> bool {
        self.transform.matrix3.determinant() < 0.0
    }

    /// Takes an outward normal, scaled by its face's area, to the placed face's.
    pub fn normal_matrix(&self) -> DMat3 {
        triangle::normal_matrix(self.transform.matrix3)
    }

    /// A point of the mesh, in mm.
    #[inline]
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.transform.transform_point3(point)
    }

    /// `None` if the transform flattens the mesh.
    pub fn inverse(&self) -> Option<DAffine3> {
        Some(self.transform.inverse()).filter(DAffine3::is_finite)
    }
}
