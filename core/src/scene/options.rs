//! How a file's numbers are read.

use super::Scene;
use crate::base::{Unit, Up};
use glam::DAffine3;

/// Overrides what a file says about its numbers. A file that says nothing is in mm, with Z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// The unit to take them in.
    pub unit: Option<Unit>,
    /// The axis that points up.
    pub up: Option<Up>,
}

impl Options {
    /// These with nothing left open: what the scene says, where they do not override it.
    pub fn for_scene(self, scene: &Scene) -> (Unit, Up) {
        (
            self.unit.or(scene.unit).unwrap_or(Unit::Millimetre),
            self.up.unwrap_or(scene.up),
        )
    }

    /// From the scene's own unit and axes to mm, Z up.
    pub(crate) fn world_from_file(self, scene: &Scene) -> DAffine3 {
        let (unit, up) = self.for_scene(scene);
        DAffine3::from_mat3(up.to_z_up() * unit.mm())
    }
}
