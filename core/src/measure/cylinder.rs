//! Finds the cylinder that a facet belongs to, by region growing.
//!
//! A *facet* is a flat patch of triangles. The search goes by whole facets and their outer vertices, since a boolean
//! operation leaves vertices in the middle of a facet, which are off the circle. Seen along the axis, each facet is one
//! *side* of a polygon, and a circle is fitted to those.

use super::circle::{Circle, MAX_HOLE_STEP, Round};
use super::surface::{Facet, Surface};
use crate::geometry::triangle;
use crate::mesh::TriangleId;
use glam::{DMat3, DVec3};
use rustc_hash::FxHashSet;

/// The sine of how far a facet may lean along the axis, as it does where the vertices of two rims are staggered.
pub(super) const MAX_LEAN_SINE: f64 = 0.08;
/// This many of a facet's longest edges are tried as the direction of the axis.
const MAX_AXES_TRIED: usize = 4;
/// If no cylinder grows from a facet, this many of its neighbours are tried as the seed.
const MAX_NEIGHBOURS_TRIED: usize = 2;
/// The wall of an arc is more than this many times as long as its first facet is wide.
const MIN_LENGTH_PER_WIDTH: f64 = 1.5;
/// An arc's facets run most of its length, and so fill at least this fraction of the band that they span.
const MIN_FILLED_FRACTION: f64 = 0.4;
/// The circle is fitted again for each of this many facets, and from then on whenever their number has doubled.
const ALWAYS_REFIT_FACETS: usize = 16;
/// Growing stops at about this many facets, which bounds the work under a moving cursor.
const MAX_FACETS: usize = 20_000;

pub(super) struct Cylinder {
    pub round: Round,
    pub triangles: Vec<TriangleId>,
}

/// An edge of a facet at which the surface bends gently enough to be part of a cylinder.
struct Bend {
    /// The vector from one end of the edge to the other.
    along: DVec3,
    /// The triangle beyond the edge.
    neighbour: TriangleId,
}

/// Returns the cylinder that a facet is part of, if there is one.
pub(super) fn through(surface: &Surface, seed: &Facet) -> Option<Cylinder> {
    let bends = bends_of(surface, seed);
    if let Some(cylinder) = largest_from(surface, seed, &bends) {
        return Some(cylinder);
    }
    // A facet that a slot has cut short lies on no circle, but it can be reached from a neighbour.
    bends.iter().take(MAX_NEIGHBOURS_TRIED).find_map(|bend| {
        let facet = surface.facet(bend.neighbour);
        largest_from(surface, &facet, &bends_of(surface, &facet))
            .filter(|cylinder| cylinder.triangles.contains(&seed.triangles[0]))
    })
}

/// Returns the longest few bends of a facet, the longest first.
fn bends_of(surface: &Surface, facet: &Facet) -> Vec<Bend> {
    let mut bends = Vec::new();
    for corner in surface.border(&facet.triangles) {
        if let Some(neighbour) = surface.beyond(corner)
            && facet.normal.dot(surface.normal(neighbour)) > MAX_HOLE_STEP.cos()
        {
            let [from, to] = surface.edge(corner);
            let along = to - from;
            bends.push(Bend { along, neighbour });
        }
    }
    bends.sort_by(|a, b| {
        b.along
            .length_squared()
            .total_cmp(&a.along.length_squared())
    });
    bends.truncate(MAX_AXES_TRIED);
    bends
}

/// Grows a cylinder over each bend, and returns the one with the most triangles.
fn largest_from(surface: &Surface, seed: &Facet, bends: &[Bend]) -> Option<Cylinder> {
    bends
        .iter()
        .filter_map(|bend| Growth::new(surface, seed, bend)?.run())
        .max_by_key(|cylinder| cylinder.triangles.len())
}

/// A cylinder that is being grown.
struct Growth<'a> {
    surface: &'a Surface<'a>,
    /// The best fit so far.
    circle: Circle,
    is_hole: bool,
    facets: Vec<Facet>,
    /// The sides of the facets that reach the circle at both ends. The first is the seed's.
    sides: Vec<[DVec3; 2]>,
    /// The sides of the other facets, which are not fitted to.
    sides_cut_short: Vec<[DVec3; 2]>,
    /// The triangles that were taken or refused already.
    seen: FxHashSet<TriangleId>,
}

impl<'a> Growth<'a> {
    /// Starts with the circle through the seed and the facet beyond a bend, taking that bend's direction as the axis.
    fn new(surface: &'a Surface<'a>, seed: &Facet, bend: &Bend) -> Option<Self> {
        let axis = bend.along.try_normalize()?;
        let first = side_of(surface, seed, axis);
        let second = side_of(surface, &surface.facet(bend.neighbour), axis);
        let circle = Circle::through(&[first, second], axis)?;
        Some(Self {
            surface,
            circle,
            is_hole: faces_axis(&circle, seed, first),
            facets: vec![seed.clone()],
            sides: vec![first],
            sides_cut_short: Vec::new(),
            seen: seed.triangles.iter().copied().collect(),
        })
    }

    /// Adds neighbouring facets until no more fit, and returns the cylinder if they make one.
    fn run(mut self) -> Option<Cylinder> {
        let mut next = 0;
        while next < self.facets.len().min(MAX_FACETS) {
            for corner in self.surface.border(&self.facets[next].triangles) {
                if let Some(neighbour) = self.surface.beyond(corner) {
                    self.try_facet_of(neighbour);
                }
            }
            next += 1;
        }
        if next < self.facets.len() {
            log::debug!("stopped growing a cylinder after {MAX_FACETS} facets");
        }
        self.finish()
    }

    /// Adds the facet that a triangle is in, if it continues the cylinder.
    fn try_facet_of(&mut self, triangle: TriangleId) {
        let surface = self.surface;
        let lean = surface.normal(triangle).dot(self.circle.axis).abs();
        if lean > MAX_LEAN_SINE || self.seen.contains(&triangle) {
            return;
        }
        let mut facet = surface.facet(triangle);
        facet.triangles.retain(|&id| self.seen.insert(id));
        let side = side_of(surface, &facet, self.circle.axis);
        if faces_axis(&self.circle, &facet, side) != self.is_hole {
            return;
        }
        if self
            .circle
            .is_cut_short(side, self.sides[0], surface.noise_mm)
        {
            self.sides_cut_short.push(side);
        } else if self.circle.admits(side, self.sides[0], surface.noise_mm) {
            self.sides.push(side);
        } else {
            return;
        }
        self.facets.push(facet);

        let count = self.facets.len();
        if self.sides.len() > 1 && (count <= ALWAYS_REFIT_FACETS || count.is_power_of_two()) {
            self.circle = self.refit().unwrap_or(self.circle);
        }
    }

    fn refit(&self) -> Option<Circle> {
        Circle::through(&self.sides, fitted_axis(&self.facets, self.circle.axis))
    }

    /// Returns the cylinder, if the facets were drawn as one.
    fn finish(self) -> Option<Cylinder> {
        let circle = self.refit()?;
        let noise_mm = self.surface.noise_mm;
        let mut round =
            circle.as_drawn(&self.sides, &self.sides_cut_short, self.is_hole, noise_mm)?;
        let triangles: Vec<TriangleId> = self
            .facets
            .iter()
            .flat_map(|facet| facet.triangles.iter().copied())
            .collect();
        let extremes = self.surface.extremes(&triangles, circle.axis);
        let ends = extremes.map(|end| end - circle.spoke(end));
        round.ends = Some(ends);
        let is_cylinder = round.is_whole || self.is_a_wall(&circle, ends[0].distance(ends[1]));
        is_cylinder.then_some(Cylinder { round, triangles })
    }

    /// Returns whether the facets of an arc make a wall of this length. One row of a freely curved surface follows a
    /// circle for a while too, but it is short or ragged.
    fn is_a_wall(&self, circle: &Circle, length: f64) -> bool {
        let width = |[from, to]: &[DVec3; 2]| circle.spoke(*from).distance(circle.spoke(*to));
        let area: f64 = self.facets.iter().map(|facet| facet.area).sum();
        let band_area = length * self.sides.iter().map(width).sum::<f64>();
        length > MIN_LENGTH_PER_WIDTH * width(&self.sides[0])
            && area / band_area > MIN_FILLED_FRACTION
    }
}

/// Returns the two outermost vertices of a facet, as seen along an axis.
fn side_of(surface: &Surface, facet: &Facet, axis: DVec3) -> [DVec3; 2] {
    surface.extremes(&facet.triangles, axis.cross(facet.normal))
}

/// Returns whether a facet looks towards the axis, as the wall of a hole does.
fn faces_axis(circle: &Circle, facet: &Facet, side: [DVec3; 2]) -> bool {
    circle.spoke(side[0]).dot(facet.normal) < 0.0
}

/// Returns the direction most nearly perpendicular to all the facets' normals, by inverse iteration from a guess.
fn fitted_axis(facets: &[Facet], guess: DVec3) -> DVec3 {
    const ITERATIONS: usize = 3;
    let covariance: DMat3 = facets
        .iter()
        .map(|Facet { normal, .. }| {
            DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z)
        })
        .sum();
    // The adjugate stands in for the inverse, which a perfect cylinder's covariance does not have.
    let adjugate = triangle::normal_matrix(covariance);
    let mut axis = guess;
    for _ in 0..ITERATIONS {
        axis = (adjugate * axis).normalize_or(axis);
    }
    axis
}
