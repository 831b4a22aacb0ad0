//! From closed shells to one sound solid, which is still sound in single precision.
//!
//! An exact boolean makes vertices that a file cannot hold, and rounding them can make new intersections. So
//! the vertices of offending triangles are snapped to a grid, coarser each round, until none is left.

use super::boolean::{Fill, rebuild};
use super::surface::{Descent, Surface};
use super::untangle::{is_graze, untangle};
use super::{Repair, RepairLog, RepairStep, contacts, leftovers};
use crate::base::{Progress, Result, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, Shell, weld_exact};
use crate::shape::{Shape, meeting_pairs};
use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

const ROUNDS: i32 = 12;
/// The grid never gets coarser than this share of the mesh's diagonal.
const COARSEST_FRACTION: f64 = 2e-4;
/// Triangles that cross by less than this share of their shell's diagonal only graze each other.
const GRAZING_FRACTION: f64 = 5e-5;
/// Contacts are parted by this many steps of the grid.
const HAIR_STEPS: f64 = 8.0;
/// It gives up once a round leaves this many times the faults of the best.
const WORSENING: usize = 8;

/// The faulty triangles of closed shells.
#[derive(Default)]
struct Offenders {
    /// The pairs among `crossing`.
    pairs: Vec<[u32; 2]>,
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
            shells
                .list
                .get(shells.of_triangle[*id as usize] as usize)
                .is_some_and(|shell| shell.closed)
        };
        let mut pairs = meeting_pairs(shape, progress);
        pairs.retain(|pair| pair.iter().all(is_closed));
        let on_seams = edges
            .irregular
            .iter()
            .flat_map(|edge| edges.around(edge.corner))
            .map(|corner| corner / 3);
        let slight = edges
            .pinches
            .iter()
            .map(|corner| corner / 3)
            .chain(shape.shells().degenerate.iter().copied());
        Self {
            crossing: pairs
                .iter()
                .flatten()
                .chain(edges.duplicates.iter().filter(|id| is_closed(id)))
                .copied()
                .collect(),
            pairs,
            on_seams: on_seams.filter(is_closed).collect(),
            slight: slight.filter(is_closed).collect(),
        }
    }

    fn all(&self) -> Vec<u32> {
        [&self.crossing[..], &self.on_seams, &self.slight].concat()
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
        if self.repair.takes(RepairStep::Unite) {
            if self.smooth_out_grazes(surface, &offenders, log) {
                offenders = Offenders::of(&surface.shape, surface, self.progress);
            }
            let overlaps = [&offenders.crossing[..], &hidden_shells(&surface.shape)].concat();
            let places = surface.places_of(overlaps.clone());
            if !overlaps.is_empty() && self.unite(surface, &overlaps, Fill::NonZero)? {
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

    pub fn mm_per_unit(&self) -> f64 {
        self.placed.matrix3.determinant().abs().cbrt()
    }

    /// Untangles the shells that only graze themselves, as finely meshed curved faces do. A boolean would cut those
    /// into splinters. Returns whether that worked; if not, nothing has changed.
    fn smooth_out_grazes(
        &self,
        surface: &mut Surface,
        offenders: &Offenders,
        log: &mut RepairLog,
    ) -> bool {
        let shell_of = |id: u32| surface.shape.shells().of_triangle[id as usize];
        let depth = |id: u32| {
            GRAZING_FRACTION
                * surface.shape.shells().list[shell_of(id) as usize]
                    .bounds
                    .diagonal()
        };
        let is_overlap = |&&[a, b]: &&[u32; 2]| {
            shell_of(a) != shell_of(b) || !is_graze(surface.mesh(), [a, b], depth(a))
        };
        let overlapping: FxHashSet<u32> = offenders
            .pairs
            .iter()
            .filter(is_overlap)
            .flat_map(|pair| pair.map(shell_of))
            .collect();
        let grazes: Vec<[u32; 2]> = offenders
            .pairs
            .iter()
            .copied()
            .filter(|pair| !overlapping.contains(&shell_of(pair[0])))
            .collect();
        if grazes.is_empty() {
            return false;
        }
        let mut trial = surface.clone();
        let Some(moved) = self.untangle(&mut trial, grazes.as_flattened(), GRAZING_FRACTION) else {
            return false;
        };
        if Offenders::of(&trial.shape, &trial, self.progress)
            .pairs
            .len()
            > offenders.pairs.len() - grazes.len()
        {
            return false;
        }
        let places = surface.places_of(grazes.into_flattened());
        log.note(RepairStep::Unite, places.len(), places);
        log.max_deviation_mm += moved;
        *surface = trial;
        true
    }

    fn untangle(&self, surface: &mut Surface, faulty: &[u32], most_share: f64) -> Option<f64> {
        let (placed, step) = (
            self.float_step(surface).map(|_| self.placed),
            self.grid_step(surface, 0),
        );
        untangle(surface, faulty, placed, step, most_share, self.progress)
    }

    /// If no round leaves it sound, it stays as the best one left it.
    fn harden(
        &self,
        surface: &mut Surface,
        mut offenders: Offenders,
        log: &mut RepairLog,
    ) -> Result<()> {
        let mut best: Option<(usize, Surface)> = None;
        for round in 0..ROUNDS {
            self.progress.check()?;
            let step = self.grid_step(surface, round);
            let hair = HAIR_STEPS * step;
            let mut places = contacts::part_edges(surface, hair);
            places.extend(contacts::part_vertices(surface, hair));
            if drop_crumbs(surface, hair) > 0 || !places.is_empty() {
                offenders = Offenders::of(&surface.shape, surface, self.progress);
            }
            let mut faulty = self.faulty(surface, &offenders);
            if round == 0 {
                places.extend(surface.places_of(faulty.clone()));
                log.note(RepairStep::Harden, places.len(), places);
            }

            if !faulty.is_empty()
                && let Some(moved) = self.untangle(surface, &faulty, COARSEST_FRACTION)
            {
                log.max_deviation_mm += moved;
                offenders = Offenders::of(&surface.shape, surface, self.progress);
                faulty = self.faulty(surface, &offenders);
            }
            if faulty.is_empty() {
                return self.progress.check();
            }
            match &best {
                Some((fewest, _)) if faulty.len() > WORSENING * (fewest + 100) => break,
                Some((fewest, _)) if faulty.len() >= *fewest => {}
                _ => best = Some((faulty.len(), surface.clone())),
            }
            if round % 2 == 1 {
                // What still meets just after uniting only touches, as where an edge lies on a face.
                contacts::draw_back(surface, &offenders.crossing, hair);
            }
            snap(surface, &faulty, step);
            offenders = Offenders::of(&surface.shape, surface, self.progress);
            let tangled = [&offenders.crossing[..], &offenders.on_seams].concat();
            if !tangled.is_empty() {
                // What winds backwards now is a fold that the snapping made.
                if !self.unite(surface, &tangled, Fill::Positive)? {
                    break;
                }
                offenders = Offenders::of(&surface.shape, surface, self.progress);
            }
        }
        if let Some((_, best)) = best {
            *surface = best;
        }
        self.progress.check()
    }

    /// The offenders, and those that a file would add.
    fn faulty(&self, surface: &Surface, offenders: &Offenders) -> Vec<u32> {
        let written = self
            .as_written(surface)
            .map(|written| Offenders::of(&written, surface, self.progress).all());
        [offenders.all(), written.unwrap_or_default()].concat()
    }

    /// Rebuilds the shells of some triangles. A cavity takes along the shells that may hold it.
    fn unite(&self, surface: &mut Surface, triangles: &[u32], fill: Fill) -> Result<bool> {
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
            *is_sent |= shell.closed
                && cavities
                    .iter()
                    .any(|cavity| shell.bounds.contains(&cavity.bounds));
        }
        let sent = surface
            .mesh()
            .triangles_where(|id| is_sent[shells.of_triangle[id as usize] as usize]);
        rebuild(surface, &sent, fill, self.progress)
    }

    /// The step of single precision where the mesh is placed, in the mesh's own unit. `None` for a mesh so far
    /// from the origin that single precision cannot hold its shape.
    fn float_step(&self, surface: &Surface) -> Option<f64> {
        let bounds = surface.shape.bounds();
        let own_reach = bounds.transformed(&self.placed).max_abs_coordinate() / self.mm_per_unit();
        Some(own_reach * f64::from(f32::EPSILON))
            .filter(|&step| step <= COARSEST_FRACTION * bounds.diagonal())
    }

    /// A power of two, which doubles in each round.
    fn grid_step(&self, surface: &Surface, round: i32) -> f64 {
        let diagonal = surface.shape.bounds().diagonal();
        let finest = self
            .float_step(surface)
            .unwrap_or(diagonal * f64::from(f32::EPSILON));
        (finest * 2_f64.powi(round))
            .min(COARSEST_FRACTION * diagonal)
            .log2()
            .ceil()
            .exp2()
    }

    /// As an STL would give it back. `None` if that is what it is, or no STL can hold it.
    fn as_written(&self, surface: &Surface) -> Option<Shape> {
        let mesh = self.float_step(surface).map(|_| surface.mesh())?;
        let positions: Vec<_> = mesh
            .positions
            .iter()
            .map(|&point| self.placed.transform_point3(point).as_vec3().as_dvec3())
            .collect();
        let written =
            (positions != mesh.positions).then(|| Mesh::new(positions, mesh.triangles.clone()))?;
        Some(Shape::of_mesh(
            weld_exact(&written, None).map_or(written, |welded| welded.mesh),
        ))
    }
}

/// A triangle of each outward shell that lies in other material, and of each shell that may hold it.
fn hidden_shells(shape: &Shape) -> Vec<u32> {
    let shells = shape.shells();
    let solids: Vec<u32> = (0..)
        .zip(&shells.list)
        .filter(|(_, shell)| shell.closed && !shell.faces_inward())
        .map(|(index, _)| index)
        .collect();
    if solids.len() < 2 {
        return Vec::new();
    }
    let off = shape.bounds().diagonal() * 1e-8;
    let is_buried = |&id: &u32| {
        shape.contains(
            triangle::centroid(shape.mesh.points(id))
                + triangle::normal(shape.mesh.points(id)) * off,
        )
    };
    let is_hidden = |own: &Vec<u32>| own.iter().step_by(own.len().div_ceil(8)).all(is_buried);
    let hidden: Vec<Bounds> = shells
        .triangles_of(&solids)
        .par_iter()
        .zip(&solids)
        .filter(|(own, _)| is_hidden(own))
        .map(|(_, &index)| shells.list[index as usize].bounds)
        .collect();
    let holds_one =
        |shell: &&Shell| shell.closed && hidden.iter().any(|inner| shell.bounds.contains(inner));
    shells
        .list
        .iter()
        .filter(holds_one)
        .map(|shell| shell.first_triangle)
        .collect()
}

/// Drops the shells that uniting cut off, from the file's surface or from patches, and that are under a `hair` thick. Returns their triangles' number.
fn drop_crumbs(surface: &mut Surface, hair: f64) -> usize {
    let shells = surface.shape.shells();
    let is_thin = |shell: &Shell| shell.closed && 2.0 * shell.volume.abs() < hair * shell.area;
    let thin: Vec<u32> = (0..)
        .zip(&shells.list)
        .filter(|(_, shell)| is_thin(shell))
        .map(|(index, _)| index)
        .collect();
    let mut crumbs = shells.triangles_of(&thin);
    let is_made_here = |shell: &[u32]| {
        let mut descents = shell.iter().map(|&id| surface.origins[id as usize].descent);
        descents.clone().any(|descent| descent == Descent::Piece)
            || descents.all(|descent| descent == Descent::Added)
    };
    crumbs.retain(|shell| thin.len() < shells.list.len() && is_made_here(shell));
    surface.remove(&crumbs.concat())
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
        let is_low = triangle::cross(face).length_squared()
            <= 4.0 * step * step * triangle::longest_squared(face);
        triangle::is_degenerate(face)
            || (is_low
                && face
                    .iter()
                    .any(|&corner| snapped.contains(&position_key(corner))))
    };
    leftovers::dissolve(surface, 4.0 * step, is_flat);
    surface.cancel_opposites();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Geometry;
    use glam::DVec3;

    #[test]
    fn a_film_is_dropped_only_if_the_repair_made_it() {
        let tetrahedron = |x: f64, height: f64| {
            [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z * height].map(|corner| corner + DVec3::X * x)
        };
        let faces = |first: u32| {
            [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]].map(|face| face.map(|at| first + at))
        };
        let mesh = Mesh::new(
            [tetrahedron(0.0, 1.0), tetrahedron(2.0, 1e-7)].concat(),
            [0, 4].map(faces).concat(),
        );
        let geometry = Geometry {
            mesh: mesh.into(),
            ..Geometry::default()
        };
        for (descent, dropped) in [
            (Descent::Whole, 0),
            (Descent::Piece, 4),
            (Descent::Added, 4),
        ] {
            let mut surface = Surface::of(&geometry);
            surface
                .origins
                .iter_mut()
                .for_each(|origin| origin.descent = descent);
            assert_eq!(drop_crumbs(&mut surface, 1e-5), dropped, "{descent:?}");
        }
    }
}
