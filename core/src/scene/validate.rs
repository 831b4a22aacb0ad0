//! The check that a scene's indices agree with each other.
//!
//! Readers and edits keep these rules for any input, however broken its mesh is, so a flaw is a bug
//! in Meshloupe. Dev builds run the check on every scene that becomes a model, in linear time.

use super::{Geometry, Scene};
use crate::mesh::Attributes;

/// The first broken rule that the check met. Each `usize` is the index of the thing at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// This instance names a geometry or an object that does not exist.
    DanglingInstance(usize),
    /// This object's instances have another object's between them.
    ScatteredObject(usize),
    /// This object is on a plate that does not exist.
    MissingPlate(usize),
    /// This material shows a texture that does not exist.
    MissingTexture(usize),
    /// This geometry uses a vertex that does not exist.
    MissingVertex(usize),
    /// This geometry has attributes for more triangles than it has.
    ChannelTooLong(usize),
    /// This geometry names a material, a paint or a set that does not exist.
    DanglingAttribute(usize),
    /// This geometry's polygons overlap, are out of order, or run past its last triangle.
    BadPolygons(usize),
}

impl Scene {
    /// Checks the rules that the rest of the code relies on when it follows an index.
    ///
    /// A geometry may be empty or unplaced, and an object may have no instances.
    pub(crate) fn validate(&self) -> Result<(), Flaw> {
        self.validate_instances()?;
        for (index, object) in self.objects.iter().enumerate() {
            if object.plate.is_some_and(|plate| plate >= self.plates.len()) {
                return Err(Flaw::MissingPlate(index));
            }
        }
        for (index, material) in self.materials.iter().enumerate() {
            if material
                .texture
                .is_some_and(|texture| texture >= self.textures.len())
            {
                return Err(Flaw::MissingTexture(index));
            }
        }
        for index in 0..self.geometries.len() {
            self.validate_geometry(index)?;
        }
        Ok(())
    }

    fn validate_instances(&self) -> Result<(), Flaw> {
        for (index, instance) in self.instances.iter().enumerate() {
            if instance.geometry >= self.geometries.len() || instance.object >= self.objects.len() {
                return Err(Flaw::DanglingInstance(index));
            }
        }
        let mut is_seen = vec![false; self.objects.len()];
        for run in self.instances.chunk_by(|a, b| a.object == b.object) {
            let object = run[0].object;
            if is_seen[object] {
                return Err(Flaw::ScatteredObject(object));
            }
            is_seen[object] = true;
        }
        Ok(())
    }

    fn validate_geometry(&self, index: usize) -> Result<(), Flaw> {
        let Geometry {
            mesh, attributes, ..
        } = &self.geometries[index];
        if mesh.first_missing_vertex().is_some() {
            return Err(Flaw::MissingVertex(index));
        }
        if attributes.longest_channel_len() > mesh.triangles.len() {
            return Err(Flaw::ChannelTooLong(index));
        }
        if !self.has_all_named_by(attributes) {
            return Err(Flaw::DanglingAttribute(index));
        }
        if !polygons_fit(attributes, mesh.triangles.len()) {
            return Err(Flaw::BadPolygons(index));
        }
        Ok(())
    }

    /// Returns whether every material, set and paint that `attributes` name exists.
    fn has_all_named_by(&self, attributes: &Attributes) -> bool {
        let mut materials = attributes.materials.values();
        let mut sets = attributes.sets.values();
        let mut paints = attributes.paint.values().map(|used| used.paint);
        // An export that is not a slicer's project shares the geometries and drops all the paints.
        let has_dropped_paints = self.paints.is_empty();
        materials.all(|material| (material as usize) < self.materials.len())
            && sets.all(|set| (set as usize) < attributes.set_names.len())
            && (has_dropped_paints || paints.all(|paint| (paint as usize) < self.paints.len()))
    }
}

/// Returns whether the polygons follow each other, without overlap, within the mesh's triangles.
fn polygons_fit(attributes: &Attributes, triangle_count: usize) -> bool {
    let mut previous_end = 0;
    for polygon in &attributes.polygons {
        if polygon.first.index() < previous_end {
            return false;
        }
        previous_end = polygon.first.index() + polygon.triangles().len();
    }
    previous_end <= triangle_count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Mesh, Polygon, TriangleId, VertexId, WHITE};
    use crate::scene::Material;
    use glam::{DAffine3, DVec3};
    use std::sync::Arc;

    /// Makes three objects of one triangle, lets `damage` change them, and validates the result.
    fn validated(damage: impl FnOnce(&mut Scene)) -> Result<(), Flaw> {
        let mesh = Mesh::new(vec![DVec3::ZERO, DVec3::X, DVec3::Y], vec![[0, 1, 2]]);
        let mut scene = Scene::of_instances(mesh, &[DAffine3::IDENTITY; 3]).expect("a sound mesh");
        damage(&mut scene);
        scene.validate()
    }

    fn attributes(scene: &mut Scene) -> &mut Attributes {
        Arc::make_mut(&mut scene.geometries[0].attributes)
    }

    #[test]
    fn a_bad_reference_is_found() {
        assert_eq!(
            validated(|scene| scene.instances[1].geometry = 1),
            Err(Flaw::DanglingInstance(1))
        );
        assert_eq!(
            validated(|scene| scene.instances[2].object = 0),
            Err(Flaw::ScatteredObject(0))
        );
        assert_eq!(
            validated(|scene| scene.objects[2].plate = Some(0)),
            Err(Flaw::MissingPlate(2))
        );
        let material = Material {
            name: String::new(),
            color: WHITE,
            texture: Some(0),
        };
        assert_eq!(
            validated(|scene| scene.materials.push(material)),
            Err(Flaw::MissingTexture(0))
        );
    }

    #[test]
    fn a_bad_geometry_is_found() {
        assert_eq!(
            validated(|scene| Arc::make_mut(&mut scene.geometries[0].mesh)
                .lines
                .push([0, 3].map(VertexId))),
            Err(Flaw::MissingVertex(0))
        );
        assert_eq!(
            validated(|scene| attributes(scene).colors.set(TriangleId(1), [WHITE; 3])),
            Err(Flaw::ChannelTooLong(0))
        );
        assert_eq!(
            validated(|scene| attributes(scene).sets.set(TriangleId(0), 0)),
            Err(Flaw::DanglingAttribute(0))
        );
        let quad = Polygon {
            first: TriangleId(0),
            sides: 4,
            outline: None,
        };
        assert_eq!(
            validated(|scene| attributes(scene).polygons.push(quad)),
            Err(Flaw::BadPolygons(0))
        );
    }

    #[test]
    fn emptied_geometries_and_objects_are_no_flaw() {
        assert_eq!(validated(|_| {}), Ok(()));
        assert_eq!(
            validated(|scene| scene.replace_instances(Vec::new())),
            Ok(())
        );
        assert_eq!(Scene::default().validate(), Ok(()));
    }
}
