//! The scene itself.

use super::{
    Geometry, Instance, Material, Note, Object, Paint, ProjectPrinter, RepairLog, Role,
    SourceProject, Texture,
};
use crate::base::{Result, Unit, Up, invalid, limits};
use crate::mesh::{Attributes, Mesh, weld_exact};
use glam::DAffine3;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// Everything in a file. Its parts refer to each other by index, so they are changed only by readers
/// and edits.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The format's name; empty for a scene made in memory.
    pub(crate) format: &'static str,
    pub(crate) indexing: Indexing,
    /// `None` where the file has no unit.
    pub(crate) unit: Option<Unit>,
    pub(crate) up: Up,
    pub(crate) geometries: Vec<Geometry>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) objects: Vec<Object>,
    /// A slicer project's plate names.
    pub(crate) plates: Vec<String>,
    /// In a slicer's project the bed is Z = 0. Elsewhere each object stands on its lowest point.
    pub(crate) has_bed_at_zero: bool,
    pub(crate) printer: Option<ProjectPrinter>,
    pub(crate) materials: Vec<Material>,
    pub(crate) textures: Vec<Texture>,
    /// What the geometries' `paint` indexes.
    pub(crate) paints: Vec<Arc<Paint>>,
    /// Set for a slicer's project.
    pub(crate) project: Option<Arc<SourceProject>>,
    pub(crate) metadata: Vec<(String, String)>,
    pub(crate) thumbnail: Option<Texture>,
    /// The slicer's settings and painting that the file holds, by name.
    pub(crate) slicer_data: Vec<String>,
    /// Geometry that changes the print and that the triangles do not show.
    pub(crate) unapplied: Vec<String>,
    pub(crate) notes: Vec<Note>,
    pub(crate) sources: Vec<PathBuf>,
    /// Each edit that made this from the file, in words.
    pub(crate) edits: Vec<String>,
    pub(crate) repair_log: Option<Arc<RepairLog>>,
    pub(crate) integrity: Integrity,
    /// Whether the file's coordinates had only single precision.
    pub(crate) single_precision: bool,
    /// Set if the file holds exact surfaces, and its triangles are our own: how near they lie to those.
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

/// What the bytes alone say about whether the writer had finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrity {
    #[default]
    Whole,
    /// Half of this file would look just as good.
    Unproven,
    /// It promises more than it holds, and ends between two records.
    Short,
}

impl Scene {
    /// What a repair did, if it has had one.
    pub fn repair_log(&self) -> Option<&Arc<RepairLog>> {
        self.repair_log.as_ref()
    }

    /// The edits that were made to it, in words.
    pub fn edits(&self) -> &[String] {
        &self.edits
    }

    /// One mesh, as one object, in mm with Z up.
    pub fn of_mesh(mesh: Mesh) -> Result<Self> {
        Self::of_instances(mesh, &[DAffine3::IDENTITY])
    }

    /// One mesh, placed by each transform as an object of its own. Fails if an index is out of range,
    /// or a number is not finite.
    pub fn of_instances(mesh: Mesh, transforms: &[DAffine3]) -> Result<Self> {
        let mut indices = mesh
            .triangles
            .as_flattened()
            .iter()
            .chain(mesh.lines.as_flattened());
        if let Some(vertex) = indices.find(|&&vertex| vertex as usize >= mesh.positions.len()) {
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
        let instance = |(object, &transform)| Instance {
            geometry: 0,
            object,
            name: String::new(),
            role: Role::Printed,
            filament: 0,
            transform,
        };
        Ok(Self {
            geometries: vec![Geometry::new(String::new(), mesh, Attributes::default())],
            instances: transforms.iter().enumerate().map(instance).collect(),
            objects: vec![Object::default(); transforms.len()],
            ..Self::default()
        })
    }

    /// What its vertex indices mean.
    pub fn indexing(&self) -> Indexing {
        self.indexing
    }

    /// `STL`, or `Mesh` for a scene made in memory.
    pub fn format_name(&self) -> &'static str {
        if self.format.is_empty() {
            "Mesh"
        } else {
            self.format
        }
    }

    /// The unit that the file states.
    pub fn unit(&self) -> Option<Unit> {
        self.unit
    }

    /// How near its triangles lie to the file's exact surfaces. `None` for a file that holds triangles.
    pub fn tolerance_mm(&self) -> Option<f64> {
        self.tolerance_mm
    }

    /// The first mesh that it holds, in the file's own unit and axes.
    pub fn first_mesh(&self) -> Option<&Mesh> {
        self.geometries.first().map(|geometry| &*geometry.mesh)
    }

    /// What reading recovered or ignored.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The file, then every other file that it names, found or not. No output replaces one.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// The images that materials show.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// With the default weld: equal positions merged, where the format splits vertices.
    pub(crate) fn with_default_weld(self: Arc<Self>) -> Arc<Self> {
        if self.indexing != Indexing::Split {
            return self;
        }
        let weld = |geometry: &Geometry| {
            weld_exact(&geometry.mesh, None)
                .map_or_else(|| geometry.clone(), |welded| geometry.with_vertices(welded))
        };
        let geometries = self.geometries.par_iter().map(weld).collect();
        Arc::new(Self {
            geometries,
            indexing: Indexing::Topology,
            ..Arc::unwrap_or_clone(self)
        })
    }

    /// Roughly what it takes in memory.
    pub fn memory_bytes(&self) -> usize {
        let geometries = self
            .geometries
            .iter()
            .map(|geometry| geometry.mesh.memory_bytes() + geometry.attributes.memory_bytes());
        geometries
            .chain(self.textures.iter().map(|texture| texture.bytes.len()))
            .sum::<usize>()
            + size_of_val(&self.instances[..])
            + self
                .project
                .as_ref()
                .map_or(0, |project| project.bytes.len())
    }
}
