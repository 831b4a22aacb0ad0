//! Hardening: making a solid stay sound when a file rounds it to single precision and forgets its indices.
//!
//! # Method
//!
//! This is iterated snap rounding. Each round works on a grid that is twice as coarse as the last, starting from the
//! step of single precision, and tries the gentle remedies first:
//!
//! 1. Surfaces that touch along an edge or at a point are parted by a few steps ([`contacts`]), and films that the
//!    repair itself made are dropped.
//! 2. The faults are found, both in the mesh and in a copy that is rounded as a file would be.
//! 3. [`super::untangle`] removes those that it can. If none is left, the mesh is sound and hardening ends.
//! 4. The vertices of the rest are snapped to the grid, which collapses features that are smaller than a step, and
//!    whatever then crosses is united again. That makes new vertices off the grid, hence the next round.
//!
//! # Why it ends
//!
//! Nothing proves that the rounds converge. Faults come from features near the size of the rounding, and a coarser
//! grid swallows more of those. It ends because there are at most [`MAX_ROUNDS`], and it stops sooner if a boolean
//! gives up or the faults multiply. The surface is then put back as the round with the fewest faults had it after step
//! 3.
//!
//! # Where it fails
//!
//! The grid never gets coarser than [`MAX_STEP_FRACTION`] of the mesh, so a tangle that needs larger moves stays. A
//! mesh so far from the origin that single precision is coarser than that is made sound only in double precision.

use super::boolean::Fill;
use super::offenders::Offenders;
use super::solid::{MANY_PAIRS, Solidifier};
use super::surface::{Descent, Surface};
use super::{RepairLog, RepairStep, contacts, leftovers};
use crate::base::{Result, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, Shell, TriangleId, weld_exact};
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// The most rounds. This many doublings take the grid from the step of single precision to about its coarsest.
const MAX_ROUNDS: i32 = 12;
/// The grid's step never passes this fraction of the mesh's diagonal, before it is rounded up to a power of two.
const MAX_STEP_FRACTION: f64 = 2e-4;
/// Contacts are parted by this many steps of the grid, so that snapping does not join them again.
const OFFSET_STEPS: f64 = 8.0;
/// Hardening gives up once a round leaves this many times the faults of the best round.
const MAX_WORSENING: usize = 8;
/// This is added to the best round's faults before [`MAX_WORSENING`] applies, so that going from a few faults to a few
/// dozen is no reason to stop.
const WORSENING_ALLOWANCE: usize = 100;
/// After snapping, a triangle is flat if it is at most this many steps high.
const FLAT_HEIGHT_STEPS: f64 = 2.0;
/// A flat triangle's side is collapsed if it is at most this many steps long.
const SHORT_SIDE_STEPS: f64 = 4.0;

/// The surface as the round with the fewest faults left it.
struct Best {
    fault_count: usize,
    surface: Surface,
}

impl Solidifier<'_> {
    /// Hardens a surface that has these `offenders`. If no round leaves it sound, it stays as the best one left it.
    pub(super) fn harden(
        &self,
        surface: &mut Surface,
        mut offenders: Offenders,
        crack_width: f64,
        log: &mut RepairLog,
    ) -> Result<()> {
        let mut best: Option<Best> = None;
        for round in 0..MAX_ROUNDS {
            self.progress.check()?;
            let step = self.grid_step(surface, round);
            let mut places =
                self.part_contacts(surface, &mut offenders, OFFSET_STEPS * step, crack_width);
            let mut faulty = self.faulty_triangles(surface, &offenders);
            if round == 0 {
                places.extend(surface.places_of(faulty.clone()));
                log.note(RepairStep::Harden, places.len(), places);
            }
            if !faulty.is_empty()
                && let Some(deviation) = self.untangle(surface, &faulty, MAX_STEP_FRACTION)
            {
                // This is in the mesh's unit until `RepairLog::absorb` places it.
                log.max_deviation_mm += deviation;
                offenders = self.offenders(surface);
                faulty = self.faulty_triangles(surface, &offenders);
            }
            let fault_count = faulty.len();
            log::debug!(
                "hardening round {round}, on a grid of {step:e}, leaves {fault_count} faults"
            );
            if fault_count == 0 {
                return self.progress.check();
            }

            if best
                .as_ref()
                .is_some_and(|best| is_far_worse(fault_count, best))
            {
                log::debug!("hardening gave up in round {round}: the faults are multiplying");
                break;
            }
            if best
                .as_ref()
                .is_none_or(|best| fault_count < best.fault_count)
            {
                best = Some(Best {
                    fault_count,
                    surface: surface.clone(),
                });
            }
            if round % 2 == 1 {
                // What still meets just after uniting only touches, as where an edge lies on a face.
                contacts::draw_back(surface, &offenders.crossing, OFFSET_STEPS * step);
            }
            snap(surface, &faulty, step);
            let Some(remaining) = self.unite_after_snapping(surface, round)? else {
                log::debug!("hardening gave up in round {round}: the boolean failed");
                break;
            };
            offenders = remaining;
        }
        if let Some(best) = best {
            log::debug!(
                "no round of hardening was sound; keeping the best, with {} faults",
                best.fault_count
            );
            *surface = best.surface;
        }
        self.progress.check()
    }

    /// Parts what touches, drops films, and brings `offenders` up to date. Returns where contacts were parted.
    fn part_contacts(
        &self,
        surface: &mut Surface,
        offenders: &mut Offenders,
        offset: f64,
        crack_width: f64,
    ) -> Vec<Bounds> {
        let mut places = contacts::part_edges(surface, offset);
        places.extend(contacts::part_vertices(surface, offset));
        let dropped = drop_films(surface, offset.max(crack_width));
        if dropped > 0 || !places.is_empty() {
            *offenders = self.offenders(surface);
        }
        places
    }

    /// Unites whatever intersects itself. Returns the offenders that are left, or `None` if the boolean gave up.
    fn unite_after_snapping(&self, surface: &mut Surface, round: i32) -> Result<Option<Offenders>> {
        let offenders = self.thin_out_thickets(surface, round);
        let intersecting = [&offenders.crossing[..], &offenders.non_manifold].concat();
        if intersecting.is_empty() {
            return Ok(Some(offenders));
        }
        // What winds backwards now is a fold that the snapping made, and is no material.
        let is_united = self.unite(surface, &intersecting, Fill::Positive)?;
        Ok(is_united.then(|| self.offenders(surface)))
    }

    /// While so many pairs cross that the boolean would be slow, snaps them to each coarser grid that halves their
    /// number. Such thickets are splinters of a few steps' width. Returns the offenders that are left.
    fn thin_out_thickets(&self, surface: &mut Surface, round: i32) -> Offenders {
        let mut offenders = self.offenders(surface);
        for coarser in (round + 2..MAX_ROUNDS).step_by(2) {
            if offenders.pairs.len() < MANY_PAIRS {
                break;
            }
            let mut trial = surface.clone();
            snap(
                &mut trial,
                &offenders.crossing,
                self.grid_step(surface, coarser),
            );
            let left = self.offenders(&trial);
            log::debug!(
                "coarser snapping leaves {} of {} pairs",
                left.pairs.len(),
                offenders.pairs.len()
            );
            if left.pairs.len() <= offenders.pairs.len() / 2 {
                (*surface, offenders) = (trial, left);
            }
        }
        offenders
    }

    /// Returns the offending triangles, and those that would offend once the mesh is written to a file.
    pub(super) fn faulty_triangles(
        &self,
        surface: &Surface,
        offenders: &Offenders,
    ) -> Vec<TriangleId> {
        let mut faulty = offenders.all();
        if let Some(written) = self.as_written(surface) {
            faulty.extend(Offenders::of_variant(&written, surface, self.progress).all());
        }
        faulty
    }

    /// Returns the step of single precision where the mesh is placed, in the mesh's unit. It is `None` for a mesh so
    /// far from the origin that single precision cannot hold its shape.
    pub(super) fn float_step(&self, surface: &Surface) -> Option<f64> {
        let bounds = surface.shape.bounds();
        let max_coordinate =
            bounds.transformed(&self.placed).max_abs_coordinate() / self.mm_per_unit();
        let step = max_coordinate * f64::from(f32::EPSILON);
        (step <= MAX_STEP_FRACTION * bounds.diagonal()).then_some(step)
    }

    /// Returns the step of a round's grid, in the mesh's unit. It is a power of two, so that snapping is exact.
    pub(super) fn grid_step(&self, surface: &Surface, round: i32) -> f64 {
        let diagonal = surface.shape.bounds().diagonal();
        let finest = self
            .float_step(surface)
            .unwrap_or(diagonal * f64::from(f32::EPSILON));
        let step = (finest * 2_f64.powi(round)).min(MAX_STEP_FRACTION * diagonal);
        step.log2().ceil().exp2()
    }

    /// Returns the surface as an STL would give it back, or `None` if that changes nothing or no STL can hold it.
    fn as_written(&self, surface: &Surface) -> Option<Shape> {
        self.float_step(surface)?;
        let mesh = surface.mesh();
        let rounded = |&point: &DVec3| self.placed.transform_point3(point).as_vec3().as_dvec3();
        let positions: Vec<DVec3> = mesh.positions.iter().map(rounded).collect();
        if positions == mesh.positions {
            return None;
        }
        let written = Mesh::from_ids(positions, mesh.triangles.clone());
        let welded = weld_exact(&written, None).map_or(written, |welded| welded.mesh);
        Some(Shape::of_mesh(welded))
    }
}

fn is_far_worse(fault_count: usize, best: &Best) -> bool {
    fault_count > MAX_WORSENING * (best.fault_count + WORSENING_ALLOWANCE)
}

/// Drops the films, which are closed shells that the repair made and whose mean thickness is under `min_thickness`. It
/// drops none if every shell is that thin. Returns the number of triangles dropped.
pub fn drop_films(surface: &mut Surface, min_thickness: f64) -> usize {
    let shells = surface.shape.shells();
    // A film's area counts both of its sides.
    let is_thin =
        |shell: &Shell| shell.closed && 2.0 * shell.volume.abs() < min_thickness * shell.area;
    let thin = surface.shape.shells_where(is_thin);
    if thin.len() == shells.list.len() {
        return 0;
    }
    let mut films = shells.triangles_of(&thin);
    films.retain(|triangles| is_made_by_repair(surface, triangles));
    surface.remove(&films.concat())
}

/// Returns whether the shell with these triangles is the repair's work: some were cut from the file's triangles, or all
/// were added.
fn is_made_by_repair(surface: &Surface, triangles: &[TriangleId]) -> bool {
    let descents = || triangles.iter().map(|&id| surface.origins[id].descent);
    descents().any(|descent| descent == Descent::Fragment)
        || descents().all(|descent| descent == Descent::Added)
}

/// Moves the triangles' vertices onto the grid, and dissolves what is then thinner than it.
fn snap(surface: &mut Surface, triangles: &[TriangleId], step: f64) {
    let mesh = surface.shape.mesh_mut();
    let mut snapped = FxHashSet::default();
    for vertex in triangles.iter().flat_map(|&id| mesh.triangles[id]) {
        let position = &mut mesh.positions[vertex];
        *position = on_grid(*position, step);
        snapped.insert(position_key(*position));
    }
    surface.weld();
    let was_snapped = |face: Triangle| {
        face.iter()
            .any(|&corner| snapped.contains(&position_key(corner)))
    };
    leftovers::dissolve(surface, SHORT_SIDE_STEPS * step, |face| {
        triangle::is_degenerate(face)
            || (is_no_higher_than(face, FLAT_HEIGHT_STEPS * step) && was_snapped(face))
    });
    surface.cancel_opposites();
}

/// Returns the nearest point of the grid.
pub fn on_grid(point: DVec3, step: f64) -> DVec3 {
    // Adding zero turns −0 into 0.
    (point / step).round() * step + 0.0
}

/// Returns whether a triangle's height over its longest side is at most `height`.
fn is_no_higher_than(face: Triangle, height: f64) -> bool {
    triangle::cross(face).length_squared() <= height * height * triangle::longest_squared(face)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Geometry;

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
            (Descent::Fragment, 4),
            (Descent::Added, 4),
        ] {
            let mut surface = Surface::of(&geometry);
            for origin in &mut surface.origins {
                origin.descent = descent;
            }
            assert_eq!(drop_films(&mut surface, 1e-5), dropped, "{descent:?}");
        }
    }
}
