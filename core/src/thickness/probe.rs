//! What counts as a thin wall.

use super::fragment::Fragment;
use super::surroundings::{RecentTests, Surroundings};
use crate::geometry::Triangle;
use glam::{DMat3, DVec3};

/// The rules for one mesh, with lengths in the space that is measured. Each parallel task has one to itself.
pub struct Probe<'a> {
    /// Faces closer than this are the two sides of a contact, not of a wall.
    pub min_depth: f64,
    /// The depth up to which a wall is thin. Nothing deeper is looked for.
    pub max_depth: f64,
    /// Other material this near to a wall is joined to it.
    pub contact_gap: f64,
    pub surroundings: &'a Surroundings<'a>,
    /// The transform from the space that is measured to the mesh's space.
    pub to_mesh: DMat3,
    /// The recent tests for material: in front of a wall, just behind it, and at `max_depth`.
    pub recent_tests: [RecentTests; 3],
}

impl Probe<'_> {
    /// Returns whether `face`, which is the first one behind a point of the fragment, ends a thin wall there.
    pub(super) fn ends_wall(
        &self,
        fragment: &Fragment,
        point: DVec3,
        face: Triangle,
        depth: f64,
    ) -> bool {
        fragment.is_opposite(face) && !self.is_backed(fragment, point, depth)
    }

    /// Returns whether other material covers the point, or continues the wall from `depth` to `max_depth`. Only the two
    /// ends of that stretch are tested.
    fn is_backed(&self, fragment: &Fragment, point: DVec3, depth: f64) -> bool {
        let [before, behind, deepest] = &self.recent_tests;
        self.is_filled(before, fragment, point, -self.contact_gap)
            || (self.is_filled(behind, fragment, point, depth + self.contact_gap)
                && self.is_filled(deepest, fragment, point, self.max_depth))
    }

    /// Returns whether there is other material at `depth` behind a point of the fragment.
    fn is_filled(
        &self,
        recent: &RecentTests,
        fragment: &Fragment,
        point: DVec3,
        depth: f64,
    ) -> bool {
        let in_mesh = self.to_mesh * (point - fragment.normal * depth);
        self.surroundings
            .is_in_material_after(recent, in_mesh, fragment.triangle)
    }
}
