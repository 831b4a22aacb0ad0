//! Placed parts as one mesh.

use super::Model;
use crate::base::{Result, limits};
use crate::io::FlatMesh;
use crate::scene::Body;
use glam::DAffine3;

impl Model {
    /// What is printed.
    pub(crate) fn flatten(&self) -> Result<FlatMesh<'_>> {
        let printed: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        Ok(FlatMesh {
            scene: &self.scene,
            body: self.merged(&printed)?,
        })
    }

    /// Fails, before it takes any memory, if the placed copies would be too many.
    pub(crate) fn merged(&self, placements: &[usize]) -> Result<Body> {
        self.check_flattened_size(placements)?;
        let name = |index: usize| self.scene.instance_name(&self.scene.instances[index]);
        Ok(match *placements {
            [only] if self.placements[only].transform == DAffine3::IDENTITY => Body {
                name: name(only),
                ..self.body(only).clone()
            },
            _ => Body::merged(placements.iter().map(|&index| {
                (
                    self.body(index),
                    self.placements[index].transform,
                    name(index),
                )
            })),
        })
    }

    pub(crate) fn check_flattened_size(&self, placements: &[usize]) -> Result<()> {
        let bodies = || placements.iter().map(|&index| self.body(index));
        let triangles: usize = bodies().map(|body| body.mesh.triangles.len()).sum();
        limits::FLATTENED_TRIANGLES.check(triangles)?;
        limits::FLATTENED_VERTICES.check(
            bodies()
                .map(|body| body.mesh.positions.len())
                .sum::<usize>(),
        )?;
        if bodies().any(|body| body.attributes.has_corner_values()) {
            limits::FLATTENED_RICH_TRIANGLES.check(triangles)?;
        }
        Ok(())
    }
}
