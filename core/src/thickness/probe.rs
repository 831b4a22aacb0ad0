//! What counts as a thin wall.

use super::fragment::Fragment;
use super::other_material::{OtherMaterial, Side};
use crate::geometry::Bounds;
use glam::{DAffine3, DMat3, DVec3};
use std::cell::RefCell;

/// The rules for one mesh, with lengths in the space that is measured. Each parallel task has one to itself.
pub struct Probe<'a> {
    /// Faces closer than this are the two sides of a contact, not of a wall.
    pub min_depth: f64,
    /// The depth up to which a wall is thin. Nothing deeper is looked for.
    pub max_depth: f64,
    /// Other material this near to a wall is joined to it.
    pub contact_gap: f64,
    /// The transform from the space that is measured to the mesh's space.
    pub to_mesh: DMat3,
    pub other_material: RefCell<OtherMaterial<'a>>,
}

impl Probe<'_> {
    /// Prepares for [`Self::is_backed`] on some fragments that lie near each other. It then holds for no others.
    pub(super) fn focus_on<'f>(&self, fragments: impl Iterator<Item = &'f Fragment> + Clone) {
        let reach_of = |fragment: &Fragment| {
            let front = Bounds::of_triangle(fragment.corners);
            let behind = -fragment.normal * self.max_depth;
            let prism = front.with(front.min + behind).with(front.max + behind);
            // The gap is doubled to cover rounding.
            let mut reach = prism.grown(2.0 * self.contact_gap);
            if self.to_mesh != DMat3::IDENTITY {
                reach = reach.transformed(&DAffine3::from_mat3(self.to_mesh));
            }
            (fragment.triangle, reach)
        };
        self.other_material
            .borrow_mut()
            .focus_on(fragments.map(reach_of));
    }

    /// Returns whether other material covers the point, or continues the wall from `depth` to `max_depth`. Only the two
    /// ends of that stretch are tested.
    #[inline]
    pub(super) fn is_backed(&self, fragment: &Fragment, point: DVec3, depth: f64) -> bool {
        let mut other_material = self.other_material.borrow_mut();
        let mut is_filled = |side: Side, depth: f64| {
            let in_mesh = self.to_mesh * (point - fragment.normal * depth);
            other_material.contains(in_mesh, fragment.triangle, side)
        };
        is_filled(Side::InFront, -self.contact_gap)
            || (is_filled(Side::JustBehind, depth + self.contact_gap)
                && is_filled(Side::Deepest, self.max_depth))
    }
}
