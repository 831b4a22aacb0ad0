//! Taking material away from one part: all that is below a level, or all that is within a tool.
//!
//! # Method
//!
//! A level cut needs no boolean. Each edge that crosses the level is split there, the triangles below are dropped, and
//! the rims that this leaves are capped. So it takes linear time, and works on a mesh that is open or crosses itself. A
//! tool is subtracted as a negative volume is.
//!
//! # Where it fails
//!
//! A rim that runs on into a hole is not capped, and the part stays as open as it was. A tool needs a closed part.

use super::negatives::{Remainder, Subtraction};
use super::solid::Solidifier;
use super::surface::{Cuts, Surface, undirected};
use super::{Repair, RepairLog, holes, leftovers};
use crate::base::{Error, Progress, Result};
use crate::geometry::triangle;
use crate::mesh::{CornerId, Mesh, VertexId};
use crate::model::Model;
use crate::scene::{Geometry, Instance, Role};
use glam::{DAffine3, DVec3};

/// A vertex this near to the level is moved onto it, since a cut beside it would only make slivers.
const SNAP_MM: f64 = 1e-3;

/// What a cut leaves of a part.
pub enum Remains {
    Some(Box<Geometry>),
    Nothing,
}

/// Cuts one placement of a model.
pub struct Cutter<'a> {
    model: &'a Model,
    placement: usize,
    progress: &'a Progress,
}

impl<'a> Cutter<'a> {
    pub fn of(model: &'a Model, placement: usize, progress: &'a Progress) -> Self {
        Self {
            model,
            placement,
            progress,
        }
    }

    /// Returns what lies above a height in the world, with the cut closed.
    pub fn above(&self, level_mm: f64) -> Result<Remains> {
        let geometry = self.model.geometry(self.placement);
        let placed = self.model.placements[self.placement].transform;
        let mut surface = Surface::of(geometry);
        // Seams that are open only by index would leave the rims in pieces.
        if !surface.shape.edges().is_closed() {
            surface.weld();
        }
        let heights = split_at_level(&mut surface, &placed, level_mm);
        self.progress.check()?;
        let mesh = surface.mesh();
        let below = mesh.triangles_where(|id| {
            mesh.triangles[id]
                .iter()
                .all(|&vertex| heights[vertex] <= 0.0)
        });
        if below.len() == mesh.triangles.len() {
            return Ok(Remains::Nothing);
        }
        surface.remove(&below);
        holes::cap(&mut surface, |vertex| heights[vertex] == 0.0);

        let mut log = RepairLog::default();
        if self.model.scene.repair_log.is_some() && surface.shape.edges().is_closed() {
            // A part that was repaired must still be sound as it is written.
            leftovers::dissolve(&mut surface, 0.0, triangle::is_degenerate);
            let solidifier = Solidifier {
                repair: &Repair::default(),
                placed,
                progress: self.progress,
            };
            solidifier.run(&mut surface, &mut log)?;
        }
        leftovers::drop_orphans(&mut surface, &Mesh::default(), &mut log);
        Ok(Remains::Some(
            surface.into_geometry(geometry, &mut log).into(),
        ))
    }

    /// Returns what lies outside a closed mesh, which is given in the world.
    pub fn outside(&self, tool: Mesh) -> Result<Remains> {
        let Self {
            model,
            placement,
            progress,
        } = *self;
        let world_from_file = model.options.world_from_file(&model.scene);
        let part = Instance {
            geometry: 0,
            ..model.scene.instances[placement].clone()
        };
        let negative = Instance {
            geometry: 1,
            role: Role::Negative,
            transform: world_from_file.inverse(),
            ..part.clone()
        };
        let geometry = model.geometry(placement);
        let subtraction = Subtraction {
            repair: &Repair::default(),
            solids: &[
                geometry.clone(),
                Geometry::new(String::new(), tool, Default::default()),
            ],
            world_from_file,
            progress,
        };
        match subtraction.remainder(&part, &[negative])? {
            Some(Remainder::Whole) => Ok(Remains::Some(geometry.clone().into())),
            Some(Remainder::Cut(cut)) => Ok(Remains::Some(cut.0.into())),
            Some(Remainder::Nothing) => Ok(Remains::Nothing),
            None => Err(Error::Refused(
                "only a closed part can be drilled, so repair it first".into(),
            )),
        }
    }
}

/// Splits each edge that crosses the level. Returns each vertex's height over it, which is zero for those on it.
fn split_at_level(surface: &mut Surface, placed: &DAffine3, level_mm: f64) -> Vec<f64> {
    let upward = placed.matrix3.row(2);
    let height_of = |point: DVec3| upward.dot(point) + placed.translation.z - level_mm;
    let mut heights = Vec::with_capacity(surface.mesh().positions.len());
    for position in &mut surface.shape.mesh_mut().positions {
        let mut height = height_of(*position);
        if height.abs() <= SNAP_MM && upward != DVec3::ZERO {
            *position -= upward * height / upward.length_squared();
            height = 0.0;
        }
        heights.push(height);
    }
    let mut cuts = Cuts::default();
    for corner in CornerId::all(3 * surface.mesh().triangles.len()) {
        let edge @ [from, to]: [VertexId; 2] = undirected(surface.mesh().edge(corner));
        if heights[from] * heights[to] < 0.0 && !cuts.contains_key(&edge) {
            let [start, end] = edge.map(|vertex| surface.mesh().position(vertex));
            let crossing = start.lerp(end, heights[from] / (heights[from] - heights[to]));
            cuts.insert(edge, vec![surface.push_vertex(crossing)]);
            heights.push(0.0);
        }
    }
    surface.split(&cuts);
    heights
}
