//! How a file's numbers are read.

use super::Scene;
use crate::base::{Unit, Up};
use glam::DAffine3;

/// The user's overrides of what a file says about its numbers. A file that says nothing is in mm,
/// with Z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// The unit to read the numbers in.
    pub unit: Option<Unit>,
    /// The axis that points up.
    pub up: Option<Up>,
}

impl Options {
    /// Returns the unit and the up axis to use: these where they are set, and otherwise the
    /// scene's.
    pub fn for_scene(self, scene: &Scene) -> (Unit, Up) {
        (
            self.unit.or(scene.unit).unwrap_or(Unit::Millimetre),
            self.up.unwrap_or(scene.up),
        )
    }

    /// Returns the transform from the scene's unit and axes to mm with Z up.
    pub(crate) fn world_from_file(self, scene: &Scene) -> DAffine3 {
        let (unit, up) = self.for_scene(scene);
        DAffine3::from_mat3(up.to_z_up() * unit.mm())
    }
}
