//! The `Scene` type, which holds everything that was read from one file.

use super::{
    Geometry, Instance, Material, Note, Object, Paint, ProjectPrinter, RepairLog, RollEntry,
    SourceProject, Texture,
};
use crate::base::{Result, Unit, Up, invalid, limits};
use crate::mesh::{Attributes, Mesh, weld_exact};
use glam::DAffine3;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// Everything in a file. Its lists refer to each other by index, so only readers and edits change
/// them. `validate.rs` has the rules that they keep.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The format's name, which is empty for a scene made in memory.
    pub(crate) format: &'static str,
    pub(crate) indexing: Indexing,
    /// The unit that the file states, if it states one.
    pub(crate) unit: Option<Unit>,
    pub(crate) up: Up,
    pub(crate) geometries: Vec<Geometry>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) objects: Vec<Object>,
    /// The names of a slicer project's plates.
    pub(crate) plates: Vec<String>,
    /// Whether the bed is Z = 0, as in a slicer's project. If not, each object stands on its lowest
    /// point.
    pub(crate) has_bed_at_zero: bool,
    pub(crate) printer: Option<ProjectPrinter>,
    pub(crate) materials: Vec<Material>,
    pub(crate) textures: Vec<Texture>,
    /// The paints that the geometries' `paint` channels index.
    pub(crate) paints: Vec<Arc<Paint>>,
    /// The package that it was read from, if it is a slicer's project.
    pub(crate) project: Option<Arc<SourceProject>>,
    pub(crate) metadata: Vec<(String, String)>,
    pub(crate) thumbnail: Option<Texture>,
    /// The names of the kinds of slicer settings and painting that the file holds.
    pub(crate) slicer_data: Vec<String>,
    /// The names of features that change the printed shape, and that the triangles do not show.
    pub(crate) unapplied: Vec<String>,
    pub(crate) notes: Vec<Note>,
    pub(crate) sources: Vec<PathBuf>,
    /// Each edit that made this from the file, in words.
    pub(crate) edits: Vec<String>,
    /// The file's printed instances in order, if any part has been left out by name.
    pub(crate) roll: Vec<RollEntry>,
    pub(crate) repair_log: Option<Arc<RepairLog>>,
    pub(crate) integrity: Integrity,
    /// Whether the file's coordinates had only single precision.
    pub(crate) single_precision: bool,
    /// How near the triangles lie to the file's exact surfaces, if it has those and we meshed them.
    pub(crate) tolerance_mm: Option<f64>,
}

/// What the geometries' vertex indices mean, which decides the default weld.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Indexing {
    /// They are the topology, as in OBJ and 3MF.
    #[default]
    Topology,
    /// Writers split vertices that belong together, as in PLY and glTF.
    Split,
    /// The file has none, as in STL, and the reader merged equal positions.
    MergedOnReading,
}

/// What the bytes alone say about whether the program that saved the file had finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrity {
    /// Nothing in the bytes is missing.
    #[default]
    Whole,
    /// Nothing shows that the file is complete: it would look just as valid if it had been cut short.
    Unproven,
    /// The file promises more than it holds, and ends between two records.
    Short,
}

impl Scene {
    /// Returns what a repair did, if the scene has had one.
    pub fn repair_log(&self) -> Option<&Arc<RepairLog>> {
        self.repair_log.as_ref()
    }

    /// Returns the edits that were made to it, in words.
    pub fn edits(&self) -> &[String] {
        &self.edits
    }

    /// Makes a scene of one mesh, as one object, in mm with Z up.
    pub fn of_mesh(mesh: Mesh) -> Result<Self> {
        Self::of_instances(mesh, &[DAffine3::IDENTITY])
    }

    /// Makes a scene of one mesh, which each transform places as a separate object. Fails if an
    /// index is out of range, or a number is not finite.
    pub fn of_instances(mesh: Mesh, transforms: &[DAffine3]) -> Result<Self> {
        if let Some(vertex) = mesh.first_missing_vertex() {
            return Err(invalid!(
                "the mesh names vertex {vertex}, but has only {}",
                mesh.positions.len()
            ));
        }
        if !(mesh.positions.iter().all(limits::is_finite)
            && transforms.iter().all(DAffine3::is_finite))
        {
            return Err(invalid!("a coordinate is not a finite number"));
        }
        limits::TRIANGLES.check(mesh.triangles.len())?;
        let instance = |(object, &transform)| Instance::printed(0, object, transform);
        Ok(Self {
            geometries: vec![Geometry::new(String::new(), mesh, Attributes::default())],
            instances: transforms.iter().enumerate().map(instance).collect(),
            objects: vec![Object::default(); transforms.len()],
            ..Self::default()
        })
    }

    /// Returns what its vertex indices mean.
    pub fn indexing(&self) -> Indexing {
        self.indexing
    }

    /// Returns the format's name, such as `STL`, or `Mesh` for a scene made in memory.
    pub fn format_name(&self) -> &'static str {
        if self.format.is_empty() {
            "Mesh"
        } else {
            self.format
        }
    }

    /// Returns the unit that the file states.
    pub fn unit(&self) -> Option<Unit> {
        self.unit
    }

    /// Returns how near its triangles lie to the file's exact surfaces, or `None` for a file that
    /// holds triangles.
    pub fn tolerance_mm(&self) -> Option<f64> {
        self.tolerance_mm
    }

    /// Returns the first mesh that it holds, in the file's unit and axes.
    pub fn first_mesh(&self) -> Option<&Mesh> {
        self.geometries.first().map(|geometry| &*geometry.mesh)
    }

    /// Returns what reading recovered or ignored.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Returns the file, and then every other file that it names, found or not. No output may
    /// replace one of these.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// Returns the images that its materials show.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// Applies the default weld, which merges equal positions where the format splits vertices.
    pub(crate) fn with_default_weld(self: Arc<Self>) -> Arc<Self> {
        if self.indexing != Indexing::Split {
            return self;
        }
        let geometries = self.geometries.par_iter().map(exactly_welded).collect();
        Arc::new(Self {
            geometries,
            indexing: Indexing::Topology,
            ..Arc::unwrap_or_clone(self)
        })
    }

    /// Returns roughly how much memory it takes, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let geometries: usize = self
            .geometries
            .iter()
            .map(|geometry| geometry.mesh.memory_bytes() + geometry.attributes.memory_bytes())
            .sum();
        let textures: usize = self
            .textures
            .iter()
            .map(|texture| texture.bytes.len())
            .sum();
        let project = self
            .project
            .as_ref()
            .map_or(0, |project| project.bytes.len());
        geometries + textures + size_of_val(&self.instances[..]) + project
    }
}

fn exactly_welded(geometry: &Geometry) -> Geometry {
    match weld_exact(&geometry.mesh, None) {
        Some(welded) => geometry.with_vertices(welded),
        None => geometry.clone(),
    }
}
