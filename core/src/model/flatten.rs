//! Merging placed parts into one mesh, for the formats and comparisons that take only one.

use super::Model;
use crate::base::{Result, limits};
use crate::io::FlatMesh;
use crate::scene::Geometry;
use glam::DAffine3;

impl Model {
    /// Returns everything that is printed as one mesh.
    pub(crate) fn flatten(&self) -> Result<FlatMesh<'_>> {
        let printed: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        Ok(FlatMesh {
            scene: &self.scene,
            geometry: self.merged(&printed)?,
        })
    }

    /// Returns some placements as one geometry, in mm. Fails, before it takes any memory, if the
    /// placed copies would be too many.
    pub(crate) fn merged(&self, placements: &[usize]) -> Result<Geometry> {
        self.check_flattened_size(placements)?;
        let name = |index: usize| self.scene.instance_name(&self.scene.instances[index]);
        let transform = |index: usize| self.placements[index].transform;
        if let [only] = *placements
            && transform(only) == DAffine3::IDENTITY
        {
            return Ok(Geometry {
                name: name(only),
                ..self.geometry(only).clone()
            });
        }
        let placed = |&index: &usize| (self.geometry(index), transform(index), name(index));
        Ok(Geometry::merged(placements.iter().map(placed)))
    }

    /// Fails if these placements together are over a limit for one mesh.
    pub(crate) fn check_flattened_size(&self, placements: &[usize]) -> Result<()> {
        let geometries = || placements.iter().map(|&index| self.geometry(index));
        let triangles: usize = geometries()
            .map(|geometry| geometry.mesh.triangles.len())
            .sum();
        limits::FLATTENED_TRIANGLES.check(triangles)?;
        let vertices: usize = geometries()
            .map(|geometry| geometry.mesh.positions.len())
            .sum();
        limits::FLATTENED_VERTICES.check(vertices)?;
        if geometries().any(|geometry| geometry.attributes.has_corner_values()) {
            limits::FLATTENED_RICH_TRIANGLES.check(triangles)?;
        }
        Ok(())
    }
}
