//! The package that a slicer's project was read from. An export to 3MF writes the edits back into it.

use super::Scene;
use crate::geometry::Bounds;
use crate::mesh::Mesh;
use glam::DAffine3;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// Slicers that read each other's projects whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlicerFamily {
    /// PrusaSlicer and SuperSlicer.
    Prusa,
    /// Bambu Studio, OrcaSlicer, and the slicers that are made from them.
    Bambu,
    /// UltiMaker Cura.
    Cura,
}

/// A project's bytes, and where in them each geometry and object of its scene came from.
pub(crate) struct SourceProject {
    pub bytes: Vec<u8>,
    pub family: SlicerFamily,
    /// The package entry that holds the build.
    pub root_part: usize,
    pub meshes: Vec<StoredMesh>,
    /// One for each of the scene's objects.
    pub items: Vec<StoredItem>,
    /// The usable bed of each plate, in mm, where the project gives its printer.
    pub beds: Vec<Bounds>,
    /// Whether an export may take a part out of its object. It may not if other data refers to the parts by number.
    pub can_remove_parts: bool,
}

/// One `<mesh>` of the package.
pub(crate) struct StoredMesh {
    /// The package entry that holds it.
    pub part: usize,
    /// The id of its object there.
    pub id: u32,
    /// A mesh is one geometry, unless PrusaSlicer made it of several volumes.
    pub geometries: Vec<StoredGeometry>,
    /// Those of the scene's paints that it was read with.
    pub paints: Range<usize>,
}

/// The link from one volume of a stored mesh to the geometry that was made of it.
pub(crate) struct StoredGeometry {
    /// An index into the scene's geometries, which edits replace in place.
    pub index: usize,
    /// The geometry's mesh as it was read. Only its address is used, to tell whether an edit has replaced the mesh.
    pub mesh: Weak<Mesh>,
    /// Where the geometry begins in the stored mesh.
    pub first_triangle: u32,
}

impl StoredGeometry {
    pub fn is_edited_in(&self, scene: &Scene) -> bool {
        self.mesh.as_ptr() != Arc::as_ptr(&scene.geometries[self.index].mesh)
    }
}

/// One `<item>` of the build.
pub(crate) struct StoredItem {
    pub object_id: u32,
    /// The slicer's number for its object, which copies share. The parts that go by height name objects so.
    pub number: usize,
    pub transform: DAffine3,
    /// The geometry of each of its instances, in order.
    pub geometries: Vec<usize>,
}

impl std::fmt::Debug for SourceProject {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("SourceProject")
            .field("family", &self.family)
            .finish_non_exhaustive()
    }
}

impl Scene {
    /// Returns the slicers whose project this is, or `None` for a plain model.
    pub fn slicer_family(&self) -> Option<SlicerFamily> {
        self.project.as_ref().map(|project| project.family)
    }

    /// Returns the program that the file names as its writer.
    pub fn application(&self) -> Option<&str> {
        self.metadata
            .iter()
            .find(|(name, _)| name == "Application")
            .map(|(_, value)| value.as_str())
    }
}
