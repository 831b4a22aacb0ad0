//! An instance as it stands in the world.

use crate::geometry::{Bounds, PoseKey, triangle, uniform_scale};
use crate::scene::Role;
use glam::{DAffine3, DMat3, DVec3};

/// Where one instance puts its shape.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The index of its shape in [`super::Model::shapes`].
    pub shape: usize,
    /// A number that is equal for placements of one shape that differ only by a rigid motion or a mirror.
    pub(crate) scale_class: usize,
    /// The transform from the mesh's space to the world, which is in mm with Z up.
    pub transform: DAffine3,
    /// The box around it in the world, in mm.
    pub bounds: Bounds,
    /// Whether it is printed, and so counts in the totals.
    pub counted: bool,
    /// What a slicer does with it.
    pub role: Role,
    /// The Z of the bed that its object stands on: 0 in a slicer's project, else the object's lowest point.
    pub bed_mm: f64,
}

impl Placement {
    /// Returns the factor by which the transform scales lengths, if that is the same in every direction.
    pub(crate) fn uniform_scale(&self) -> Option<f64> {
        uniform_scale(self.transform.matrix3)
    }

    /// Returns a key that is equal for placements that stand on the bed in the same way.
    pub(crate) fn pose_key(&self) -> PoseKey {
        let height_mm = self.bounds.min.z - self.bed_mm;
        PoseKey::new(self.scale_class, self.transform.matrix3, height_mm)
    }

    /// Returns whether the transform reverses the winding.
    pub fn is_mirrored(&self) -> bool {
        self.transform.matrix3.determinant() < 0.0
    }

    /// Returns the matrix that takes an outward normal, scaled by its face's area, to that of the placed face.
    pub fn normal_matrix(&self) -> DMat3 {
        triangle::normal_matrix(self.transform.matrix3)
    }

    /// Returns where a point of the mesh lies in the world, in mm.
    #[inline]
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.transform.transform_point3(point)
    }

    /// Returns the transform from the world to the mesh's space, or `None` if the placement flattens the mesh.
    pub fn inverse(&self) -> Option<DAffine3> {
        Some(self.transform.inverse()).filter(DAffine3::is_finite)
    }
}
