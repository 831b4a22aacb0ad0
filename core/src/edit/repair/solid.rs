//! From closed shells to one sound solid, which is still sound in single precision.
//!
//! An exact boolean makes vertices that a file cannot hold, and rounding them can make new intersections. So
//! the vertices of offending triangles are snapped to a grid, coarser each round, until none is left.

use super::boolean::{Fill, rebuild};
use super::surface::Surface;
use super::{Repair, RepairLog, RepairStep, contacts, leftovers};
use crate::base::{Progress, Result, position_key};
use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, Shell, weld_exact};
use crate::model::{Shape, meeting_pairs};
use glam::DAffine3;
use rustc_hash::FxHashSet;

const ROUNDS: i32 = 12;
/// The grid never gets coarser than this share of the mesh's diagonal.
const COARSEST_SHARE: f64 = 2e-4;
/// Contacts are parted by this many steps of the grid.
const HAIR_STEPS: f64 = 8.0;

/// The faulty triangles of closed shells.
#[derive(Default)]
struct Offenders {
    /// Those that cross, or have a twin.
    crossing: Vec<u32>,
    /// Those on an edge with more than two.
    on_seams: Vec<u32>,
    /// Those that are degenerate, or at a pinched vertex.
    slight: Vec<u32>,
}

impl Offenders {
    /// `shape` has the surface's triangles, in their order.
    fn of(shape: &Shape, surface: &Surface, progress: &Progress) -> Self {
        let (edges, shells) = (shape.edges(), surface.shape.shells());
        let is_closed = |id: &u32| {
            shells.list.get(shells.of_triangle[*id as usize] as usize).is_some_and(|shell| shell.closed)
        };
        let crossing =
            meeting_pairs(shape, progress).into_iter().filter(|pair| pair.iter().all(is_closed)).flatten();
        let on_seams =
            edges.irregular.iter().flat_map(|edge| edges.around(edge.corner)).map(|corner| corner / 3);
        let slight =
            edges.pinches.iter().map(|corner| corner / 3).chain(shape.shells().degenerate.iter().copied());
        Self {
            crossing: crossing.chain(edges.duplicates.iter().copied().filter(is_closed)).collect(),
            on_seams: on_seams.filter(is_closed).collect(),
            slight: slight.filter(is_closed).collect(),
        }
    }

    fn all(self) -> Vec<u32> {
        [self.crossing, self.on_seams, self.slight].concat()
    }
}

pub struct Solidifier<'a> {
    pub repair: &'a Repair,
    /// From the mesh's space to the numbers that a file will hold.
    pub placed: DAffine3,
    pub progress: &'a Progress,
}

impl Solidifier<'_> {
    pub fn run(&self, surface: &mut Surface, log: &mut RepairLog) -> Result<()> {
        surface.weld();
        let mut offenders = Offenders::of(&surface.shape, surface, self.progress);
        let hidden = hidden_shells(&surface.shape);
        if self.repair.takes(RepairStep::Unite) {
            let overlaps = [&offenders.crossing[..], &hidden].concat();
            let places = surface.places_of(overlaps.clone());
            if !overlaps.is_empty() && self.unite(surface, &overlaps)? {
                log.note(RepairStep::Unite, places.len(), places);
                leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
                offenders = Offenders::of(&surface.shape, surface, self.progress);
            }
        } else if !offenders.crossing.is_empty() {
            return Ok(());
        }
        if self.repair.takes(RepairStep::Harden) {
            self.harden(surface, offenders, log)?;
        }
        Ok(())
    }

    fn harden(&self, surface: &mut Surface, mut offenders: Offenders, log: &mut RepairLog) -> Result<()> {
        for round in 0..ROUNDS {
            self.progress.check()?;
            let step = self.grid_step(surface, round);
            if offenders.crossing.is_empty() || round % 2 == 1 {
                let mut places = contacts::part_edges(surface, HAIR_STEPS * step);
                places.extend(contacts::part_vertices(surface, HAIR_STEPS * step));
                if !places.is_empty() {
                    log.note(RepairStep::Harden, places.len(), places);
                    offenders = Offenders::of(&surface.shape, surface, self.progress);
                }
            }
            let mut faulty = offenders.all();
            faulty.extend(
                self.as_written(surface.mesh())
                    .into_iter()
                    .flat_map(|written| Offenders::of(&written, surface, self.progress).all()),
            );
            if faulty.is_empty() {
                break;
            }
            if round == 0 {
                let places = surface.places_of(faulty.clone());
                log.note(RepairStep::Harden, places.len(), places);
            }
            snap(surface, &faulty, step);
            offenders = Offenders::of(&surface.shape, surface, self.progress);
            let tangled = [&offenders.crossing[..], &offenders.on_seams].concat();
            if !tangled.is_empty() {
                if !self.unite(surface, &tangled)? {
                    break;
                }
                offenders = Offenders::of(&surface.shape, surface, self.progress);
            }
        }
        self.progress.check()
    }

    /// Rebuilds the shells of some triangles. A cavity takes along the shells that may hold it.
    fn unite(&self, surface: &mut Surface, triangles: &[u32]) -> Result<bool> {
        let shells = surface.shape.shells();
        let mut is_sent = vec![false; shells.list.len()];
        for &id in triangles {
            is_sent[shells.of_triangle[id as usize] as usize] = true;
        }
        let cavities: Vec<&Shell> = shells
            .list
            .iter()
            .zip(&is_sent)
            .filter(|(shell, is_sent)| **is_sent && shell.faces_inward())
            .map(|(shell, _)| shell)
            .collect();
        for (shell, is_sent) in shells.list.iter().zip(&mut is_sent) {
            *is_sent |= shell.closed && cavities.iter().any(|cavity| shell.bounds.contains(&cavity.bounds));
        }
        let sent = surface.mesh().triangles_where(|id| is_sent[shells.of_triangle[id as usize] as usize]);
        rebuild(surface, &sent, Fill::NonZero, self.progress)
    }

    /// A power of two, in the mesh's own unit. It begins as the step of single precision where the mesh is placed.
    fn grid_step(&self, surface: &Surface, round: i32) -> f64 {
        let bounds = surface.shape.bounds();
        let own_reach = bounds.transformed(&self.placed).max_abs_coordinate()
            / self.placed.matrix3.determinant().abs().cbrt();
        let finest = own_reach.max(bounds.max_abs_coordinate()) * f64::from(f32::EPSILON);
        (finest * 2_f64.powi(round)).min(finest.max(COARSEST_SHARE * bounds.diagonal())).log2().ceil().exp2()
    }

    /// As an STL would give it back. `None` if that is what it is.
    fn as_written(&self, mesh: &Mesh) -> Option<Shape> {
        let positions: Vec<_> = mesh
            .positions
            .iter()
            .map(|&point| self.placed.transform_point3(point).as_vec3().as_dvec3())
            .collect();
        let written = (positions != mesh.positions).then(|| Mesh::new(positions, mesh.triangles.clone()))?;
        Some(Shape::of_mesh(weld_exact(&written, None).map_or(written, |welded| welded.mesh)))
    }
}

/// A triangle of each outward shell that lies in other material, and of each shell that may hold it.
fn hidden_shells(shape: &Shape) -> Vec<u32> {
    let solids: Vec<&Shell> =
        shape.shells().list.iter().filter(|shell| shell.closed && !shell.faces_inward()).collect();
    let is_hidden = |shell: &&&Shell| {
        let face = shape.mesh.points(shell.first_triangle);
        solids.len() > 1
            && shape
                .contains(triangle::centroid(face) + triangle::normal(face) * shell.bounds.diagonal() * 1e-7)
    };
    let hidden: Vec<_> = solids.iter().filter(is_hidden).collect();
    let holds_one =
        |shell: &&Shell| shell.closed && hidden.iter().any(|inner| shell.bounds.contains(&inner.bounds));
    shape.shells().list.iter().filter(holds_one).map(|shell| shell.first_triangle).collect()
}

/// Moves the triangles' vertices onto the grid, and dissolves what is then thinner than it.
fn snap(surface: &mut Surface, triangles: &[u32], step: f64) {
    let mesh = surface.shape.mesh_mut();
    let mut snapped = FxHashSet::default();
    for vertex in triangles.iter().flat_map(|&id| mesh.triangles[id as usize]) {
        let position = &mut mesh.positions[vertex as usize];
        *position = (*position / step).round() * step + 0.0;
        snapped.insert(position_key(*position));
    }
    surface.weld();
    let is_flat = |face: Triangle| {
        let is_low =
            triangle::cross(face).length_squared() <= 4.0 * step * step * triangle::longest_squared(face);
        triangle::is_degenerate(face)
            || (is_low && face.iter().any(|&corner| snapped.contains(&position_key(corner))))
    };
    leftovers::dissolve(surface, 4.0 * step, is_flat);
    surface.cancel_opposites();
}
