//! Looks through a whole surface for the walls of holes.

use super::ring::{MIN_SWEEP, Ring, corrected_axis};
use super::wall::{Profile, Wall};
use crate::base::Progress;
use crate::geometry::triangle;
use crate::measure::circle::MAX_HOLE_STEP;
use crate::measure::cylinder::MAX_LEAN_SINE;
use crate::measure::edge::{LEVEL_FRACTION, border_from, sides_of_loop};
use crate::measure::surface::{FLAT_RADIANS, SHARP_RADIANS, Surface};
use crate::mesh::{CornerId, TriangleId};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// A wall whose rims are staggered folds outward between its triangles, by up to this many radians.
const MAX_OUTWARD_FOLD: f64 = 0.1;

struct Search<'a> {
    surface: &'a Surface<'a>,
    /// Each triangle's normal, to spare the slower tests that allow for rounding.
    normals: Vec<Vec3>,
    /// Whether a triangle is in one of `walls`.
    is_taken: Vec<bool>,
    /// Whether a walk from a triangle would find nothing new.
    is_tried: Vec<bool>,
    walls: Vec<Wall>,
}

/// Returns the walls of a surface's holes. Once it is cancelled, it returns only some.
pub fn walls(surface: &Surface, progress: &Progress) -> Vec<Wall> {
    let count = surface.triangle_count();
    let normals = TriangleId::par_all(count).map(|id| surface.normal(id).as_vec3());
    let mut search = Search {
        surface,
        normals: normals.collect(),
        is_taken: vec![false; count],
        is_tried: vec![false; count],
        walls: Vec::new(),
    };
    let triangles = || TriangleId::all(count).take_while(|_| !progress.is_cancelled());
    let mut is_traced = vec![false; 3 * count];
    for corner in triangles().flat_map(TriangleId::corners) {
        if !is_traced[corner.index()] && search.is_sharp(corner) {
            search.try_rim(corner, &mut is_traced);
        }
    }
    for id in triangles() {
        if !search.is_tried[id.index()] {
            search.try_walk(id);
        }
    }
    search.walls
}

impl Search<'_> {
    fn normal(&self, id: TriangleId) -> DVec3 {
        self.normals[id.index()].as_dvec3()
    }

    /// Returns how far the normal changes over a corner's edge, which for a small bend is its angle.
    fn bend(&self, corner: CornerId) -> Option<f64> {
        let beyond = self.normal(self.surface.beyond(corner)?);
        Some(self.normal(corner.triangle()).distance(beyond))
    }

    fn is_sharp(&self, corner: CornerId) -> bool {
        self.bend(corner).is_none_or(|bend| bend > SHARP_RADIANS) && self.surface.is_sharp(corner)
    }

    /// Follows the sharp border from an edge. If it closes as a circle, a wall is sought on each side of it.
    fn try_rim(&mut self, start: CornerId, is_traced: &mut [bool]) {
        let surface = self.surface;
        let rim: Vec<CornerId> = border_from(surface, start)
            .take_while(|corner| !std::mem::replace(&mut is_traced[corner.index()], true))
            .collect();
        let Some(ring) = flat_ring(surface, &rim) else {
            return;
        };
        let near = rim.iter().map(|corner| corner.triangle()).collect();
        let far = rim.iter().filter_map(|&corner| surface.beyond(corner));
        for side in [near, far.collect::<Vec<_>>()] {
            if let Some(profile) = Profile::from_rim(surface, ring, &side) {
                self.grow(profile, &side);
            }
        }
    }

    /// Walks round from a triangle that has an inward bend, which finds the holes that have no round rim.
    fn try_walk(&mut self, seed: TriangleId) -> Option<()> {
        let guess = self.longest_inward_bend(seed)?;
        let folds = self.folds_round(seed, guess)?;
        let is_true_bend = |&corner: &CornerId| self.surface.bends_by(corner, FLAT_RADIANS);
        let bends: Vec<CornerId> = folds.iter().copied().filter(is_true_bend).collect();
        // A fine wall bends by less than rounding explains, but then all of its edges lie on the circle.
        let ring = (self.ring_of(&bends, guess)).or_else(|| self.ring_of(&folds, guess))?;
        let seeds: Vec<TriangleId> = folds.iter().map(|corner| corner.triangle()).collect();
        self.grow(Profile::straight(ring), &seeds);
        Some(())
    }

    /// Returns the ring through some edges that run along a hole, roughly in the direction `guess`.
    fn ring_of(&self, corners: &[CornerId], guess: DVec3) -> Option<Ring> {
        let surface = self.surface;
        let from_low_end = |&corner: &CornerId| match surface.edge(corner) {
            [from, to] if (to - from).dot(guess) < 0.0 => [to, from],
            ends => ends,
        };
        let edges: Vec<[DVec3; 2]> = corners.iter().map(from_low_end).collect();
        Ring::through(&edges, corrected_axis(&edges, guess)?, surface.noise_mm)
    }

    /// Returns the angle by which the surface folds towards its front over an edge. It is negative at a ridge.
    fn inward_fold(&self, corner: CornerId) -> Option<f64> {
        let (here, beyond) = (corner.triangle(), self.surface.beyond(corner)?);
        let (normal, next) = (self.normal(here), self.normal(beyond));
        let onward = triangle::centroid(self.surface.points(beyond)) - self.surface.edge(corner)[0];
        let angle = normal.cross(next).length().atan2(normal.dot(next));
        Some(angle.copysign(normal.dot(onward)))
    }

    /// Returns the direction of a triangle's longest edge that could run along a hole.
    fn longest_inward_bend(&self, id: TriangleId) -> Option<DVec3> {
        let may_run_along = |&corner: &CornerId| {
            self.bend(corner).is_some_and(|bend| bend > FLAT_RADIANS)
                && (self.inward_fold(corner))
                    .is_some_and(|fold| (0.0..MAX_HOLE_STEP).contains(&fold))
        };
        let edges = id.corners().into_iter().filter(may_run_along);
        edges
            .map(|corner| self.surface.edge(corner))
            .map(|[from, to]| to - from)
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?
            .try_normalize()
    }

    /// Follows the cut across `axis` both ways from a triangle, for as long as the surface could be a hole's wall.
    /// Returns the edges at which it folds inward, if it turns far enough or closes.
    fn folds_round(&mut self, seed: TriangleId, axis: DVec3) -> Option<Vec<CornerId>> {
        let surface = self.surface;
        let level = axis.dot(triangle::centroid(surface.points(seed)));
        let mut crossed = Vec::new();
        let mut sweep = 0.0;
        for sense in [1.0, -1.0] {
            let mut here = seed;
            // A cut passes each triangle at most once.
            for _ in 0..self.normals.len() {
                self.is_tried[here.index()] = true;
                let heights = surface
                    .points(here)
                    .map(|point| sense * (axis.dot(point) - level));
                let exit =
                    (0..3).find(|&slot| heights[slot] < 0.0 && heights[(slot + 1) % 3] >= 0.0);
                let Some(corner) = exit.map(|slot| here.corner(slot)) else {
                    break;
                };
                let is_along =
                    |&next: &TriangleId| self.normal(next).dot(axis).abs() <= MAX_LEAN_SINE;
                let Some(next) = surface.beyond(corner).filter(is_along) else {
                    break;
                };
                let fold = self.inward_fold(corner)?;
                // A fine wall in a rounded file is full of needles, which rounding folds either way.
                let rounding = 2.0 * (surface.wobble(here) + surface.wobble(next));
                if !(-MAX_OUTWARD_FOLD - rounding..MAX_HOLE_STEP + rounding).contains(&fold) {
                    break;
                }
                sweep += fold;
                // A ridge is where the wall ends or is staggered, and need not lie on its circle.
                if fold > 0.0 {
                    crossed.push(corner);
                }
                if next == seed {
                    return Some(crossed);
                }
                here = next;
            }
        }
        // The last facet at each end of an arc adds no fold, so the ring has the last word on the sweep.
        (sweep >= MIN_SWEEP - MAX_HOLE_STEP).then_some(crossed)
    }

    /// Grows the wall that has this profile from the first of `seeds` that is on it, and keeps it if it is a hole's.
    fn grow(&mut self, profile: Profile, seeds: &[TriangleId]) {
        let surface = self.surface;
        let is_free = |id: TriangleId| !self.is_taken[id.index()] && profile.holds(surface, id);
        let free: Vec<TriangleId> = seeds.iter().copied().filter(|&id| is_free(id)).collect();
        if 2 * free.len() <= seeds.len() {
            return;
        }
        let triangles = surface.flood(free[0], |_, id| is_free(id));
        let wall = Wall::new(surface, profile, &triangles);
        // What a cone has spread over may yet be a cylinder, if its slope was misjudged.
        if wall.is_some() || profile.is_straight() {
            for id in triangles {
                self.is_tried[id.index()] = true;
                self.is_taken[id.index()] = wall.is_some();
            }
        }
        self.walls.extend(wall);
    }
}

/// Returns the ring that some edges make, if they close and lie in one plane.
fn flat_ring(surface: &Surface, rim: &[CornerId]) -> Option<Ring> {
    let sides = sides_of_loop(surface, rim)?;
    let origin = sides[0][0];
    let area: DVec3 = sides
        .iter()
        .map(|[from, to]| (from - origin).cross(to - origin))
        .sum();
    let ring = Ring::through(&sides, area.try_normalize()?, surface.noise_mm)?;
    let slack = LEVEL_FRACTION * ring.circle.radius + surface.noise_mm;
    let is_flat = sides
        .iter()
        .all(|side| ring.circle.height_of(side[0]).abs() <= slack);
    is_flat.then_some(ring)
}
