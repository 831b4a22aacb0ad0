//! Placed parts as one mesh.

use super::Model;
use crate::base::{Result, limits};
use crate::io::FlatMesh;
use crate::scene::Geometry;
use glam::DAffine3;

impl Model {
    /// What is printed.
    pub(crate) fn flatten(&self) -> Result<FlatMesh<'_>> {
        let printed: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        Ok(FlatMesh {
            scene: &self.scene,
            geometry: self.merged(&printed)?,
        })
    }

    /// Fails, before it takes any memory, if the placed copies would be too many.
    pub(crate) fn merged(&self, placements: &[usize]) -> Result<Geometry> {
        self.check_flattened_size(placements)?;
        let name = |index: usize| self.scene.instance_name(&self.scene.instances[index]);
        Ok(match *placements {
            [only] if self.placements[only].transform == DAffine3::IDENTITY => Geometry {
                name: name(only),
                ..self.geometry(only).clone()
            },
            _ => Geometry::merged(placements.iter().map(|&index| {
                (
                    self.geometry(index),
                    self.placements[index].transform,
                    name(index),
                )
            })),
        })
    }

    pub(crate) fn check_flattened_size(&self, placements: &[usize]) -> Result<()> {
        let geometries = || placements.iter().map(|&index| self.geometry(index));
        let triangles: usize = geometries()
            .map(|geometry| geometry.mesh.triangles.len())
            .sum();
        limits::FLATTENED_TRIANGLES.check(triangles)?;
        limits::FLATTENED_VERTICES.check(
            geometries()
                .map(|geometry| geometry.mesh.positions.len())
                .sum::<usize>(),
        )?;
        if geometries().any(|geometry| geometry.attributes.has_corner_values()) {
            limits::FLATTENED_RICH_TRIANGLES.check(triangles)?;
        }
        Ok(())
    }
}
