//! When a model needs no export, because its own file already gives a slicer the same.

use super::arrange::is_decomposable;
use crate::io::{Format, Target};
use crate::model::{Model, Placement};
use crate::scene::{MeshType, NoteKind, Options};
use std::path::Path;

/// PrusaSlicer refuses an OBJ that has a face with more corners.
const MAX_OBJ_CORNERS: usize = 4;

impl Model {
    /// Returns the file that it was read from, if a slicer that opens that file shows this very model.
    pub fn file_for_slicers(&self) -> Option<&Path> {
        let scene = &self.scene;
        let file = scene.sources.first()?;
        let is_as_read = scene.edits.is_empty()
            && self.options.for_scene(scene) == Options::default().for_scene(scene);
        // A slicer goes by the file's name, where Meshloupe goes by its content.
        if !is_as_read || Format::by_extension(file)?.name != scene.format {
            return None;
        }
        let is_regular = scene
            .notes
            .iter()
            .all(|note| note.kind != NoteKind::Recovered);
        let target = Target::for_path(file).next()?;
        let is_read_alike = if target == Target::THREE_MF {
            scene.project.is_some() || (is_regular && self.has_only_simple_objects())
        } else if target == Target::OBJ {
            let mut polygons = scene
                .geometries
                .iter()
                .flat_map(|geometry| &geometry.attributes.polygons);
            is_regular
                && scene.unit.is_none()
                && polygons.all(|polygon| polygon.corners().count() <= MAX_OBJ_CORNERS)
        } else {
            is_regular && target == Target::STL
        };
        is_read_alike.then_some(file)
    }

    /// Returns whether each object is one printed mesh of the type `model`, with no shear. PrusaSlicer splits an
    /// object of several components, refuses other types, and drops a shear.
    fn has_only_simple_objects(&self) -> bool {
        let is_simple = |(index, placement): (usize, &Placement)| {
            placement.counted
                && self.geometry(index).mesh_type == MeshType::Model
                && is_decomposable(placement.transform.matrix3)
        };
        self.placements.len() == self.scene.objects.len()
            && self.placements.iter().enumerate().all(is_simple)
    }
}
