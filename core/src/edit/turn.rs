//! Turning a whole scene.

use crate::base::{Error, Result};
use crate::scene::{Options, Scene};
use glam::{DAffine3, DMat3, DQuat};
use std::sync::Arc;

pub(super) fn apply(scene: Arc<Scene>, rotation: DQuat, options: Options) -> Result<Scene> {
    if !rotation.is_normalized() {
        return Err(Error::Refused("the turn is not a rotation".into()));
    }
    let world_from_file = options.for_scene(&scene).1.to_z_up();
    let in_file =
        DAffine3::from_mat3(world_from_file.transpose() * DMat3::from_quat(rotation) * world_from_file);
    let mut scene = Arc::unwrap_or_clone(scene);
    for instance in &mut scene.instances {
        instance.transform = in_file * instance.transform;
    }
    // The project's bed no longer means anything, so each object comes to rest.
    scene.has_bed_at_zero = false;
    Ok(scene)
}
