//! One placement's triangles in mm, with their neighbours.

use crate::geometry::{Ray, Triangle, triangle};
use crate::mesh::{CornerId, TriangleId};
use crate::model::{Model, Placement, SurfacePoint};
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Triangles that bend less than this are one facet. A circle needs over a thousand sides to pass for straight.
pub(super) const FLAT_RADIANS: f64 = 0.005;
/// However uncertain the normal of its first triangle is, a facet bends by no more than this.
const MAX_FLAT_RADIANS: f64 = 0.05;
/// An edge that bends more than this, about 25°, is one that a person would point at.
pub(super) const SHARP_RADIANS: f64 = 0.44;
/// Text files keep about six digits, so a coordinate may be off by this fraction of the largest.
const ROUNDING_FRACTION: f64 = 5e-6;
/// Even far from the origin, rounding is taken to be no more than this fraction of the placement's size.
const MAX_NOISE_FRACTION: f64 = 1e-4;
/// A flood stops at about this many triangles, which bounds the work under a moving cursor.
const MAX_TRIANGLES: usize = 300_000;

/// One placement's mesh, seen in the world's space and in mm.
pub(super) struct Surface<'a> {
    model: &'a Model,
    /// The index of its placement.
    pub index: usize,
    shape: &'a Shape,
    placement: &'a Placement,
    /// How far rounding may have moved a vertex.
    pub noise_mm: f64,
}

/// Connected triangles that lie in one plane.
#[derive(Clone)]
pub(super) struct Facet {
    pub triangles: Vec<TriangleId>,
    pub normal: DVec3,
    pub area: f64,
}

impl<'a> Surface<'a> {
    /// Returns the surface of the placement with this index.
    pub fn new(model: &'a Model, index: usize) -> Self {
        let shape = model.shape(index);
        let placement = &model.placements[index];
        let scale = placement.transform.matrix3.determinant().abs().cbrt();
        let rounding_mm = ROUNDING_FRACTION * shape.bounds().max_abs_coordinate() * scale;
        Self {
            model,
            index,
            shape,
            placement,
            noise_mm: rounding_mm.min(placement.bounds.diagonal() * MAX_NOISE_FRACTION),
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.shape.mesh.triangles.len()
    }

    pub fn are_of_one_body(&self, first: TriangleId, second: TriangleId) -> bool {
        self.shape.body_of(first) == self.shape.body_of(second)
    }

    /// Returns where a step from `origin` first meets the body that a triangle is in. Another body, such as the pin in
    /// a hinge, is not in the way.
    pub fn first_hit(
        &self,
        of_body: TriangleId,
        origin: DVec3,
        step: DVec3,
    ) -> Option<SurfacePoint> {
        let ray = Ray {
            origin,
            direction: step,
        };
        self.model.pick(&ray, 0.0..1.0, |placement, id| {
            placement == self.index && self.are_of_one_body(id, of_body)
        })
    }

    pub fn points(&self, id: TriangleId) -> Triangle {
        let points = self.shape.mesh.points(id);
        points.map(|point| self.placement.to_world(point))
    }

    /// Returns a triangle's outward unit normal.
    pub fn normal(&self, id: TriangleId) -> DVec3 {
        let normal = triangle::normal(self.points(id));
        if self.placement.is_mirrored() {
            -normal
        } else {
            normal
        }
    }

    pub fn edge(&self, corner: CornerId) -> [DVec3; 2] {
        let ends = self.shape.mesh.edge_points(corner);
        ends.map(|point| self.placement.to_world(point))
    }

    pub fn distance_to_edge(&self, corner: CornerId, point: DVec3) -> f64 {
        let [from, to] = self.edge(corner);
        triangle::nearest_on_segment(from, to, point).distance(point)
    }

    /// Returns the corner that names the same edge in the triangle on its other side.
    pub fn twin(&self, corner: CornerId) -> Option<CornerId> {
        self.shape.edges().twin(corner)
    }

    /// Returns the triangle on the other side of a corner's edge.
    pub fn beyond(&self, corner: CornerId) -> Option<TriangleId> {
        self.twin(corner).map(CornerId::triangle)
    }

    /// Returns how far rounding may have turned a triangle, in radians. For a needle, that is any amount.
    pub fn wobble(&self, id: TriangleId) -> f64 {
        /// This only keeps a triangle with no area from dividing by zero.
        const TINY: f64 = 1e-300;
        let points = self.points(id);
        let longest_edge = triangle::longest_squared(points).sqrt();
        self.noise_mm * longest_edge / triangle::cross(points).length().max(TINY)
    }

    /// Returns whether a triangle is turned from `normal` by more than `radians`, and by more than rounding explains.
    fn is_turned_from(&self, normal: DVec3, id: TriangleId, radians: f64) -> bool {
        normal.distance(self.normal(id)) > radians.max(self.wobble(id))
    }

    /// Returns whether the surface bends sharply at a corner's edge, or ends there.
    pub fn is_sharp(&self, corner: CornerId) -> bool {
        self.bends_by(corner, SHARP_RADIANS)
    }

    /// Returns whether the surface bends by more than `radians` at a corner's edge, or ends there.
    pub fn bends_by(&self, corner: CornerId, radians: f64) -> bool {
        let id = corner.triangle();
        self.beyond(corner).is_none_or(|other| {
            self.is_turned_from(self.normal(id), other, radians.max(self.wobble(id)))
        })
    }

    /// Returns the triangles reached from `seed` over the edges for which `crosses(corner, triangle beyond)` holds.
    pub fn flood(
        &self,
        seed: TriangleId,
        mut crosses: impl FnMut(CornerId, TriangleId) -> bool,
    ) -> Vec<TriangleId> {
        let mut found = vec![seed];
        let mut seen = FxHashSet::from_iter([seed]);
        let mut next = 0;
        while next < found.len().min(MAX_TRIANGLES) {
            for corner in found[next].corners() {
                if let Some(other) = self.beyond(corner)
                    && !seen.contains(&other)
                    && crosses(corner, other)
                {
                    seen.insert(other);
                    found.push(other);
                }
            }
            next += 1;
        }
        if next < found.len() {
            log::debug!("stopped following a surface after {MAX_TRIANGLES} triangles");
        }
        found
    }

    /// Returns the facet that a triangle is in.
    pub fn facet(&self, seed: TriangleId) -> Facet {
        let normal = self.normal(seed);
        let slack = FLAT_RADIANS.max(self.wobble(seed).min(MAX_FLAT_RADIANS));
        let triangles = self.flood(seed, |_, other| !self.is_turned_from(normal, other, slack));
        let area_vector: DVec3 = triangles
            .iter()
            .map(|&id| self.normal(id) * triangle::area(self.points(id)))
            .sum();
        Facet {
            triangles,
            normal: area_vector.normalize_or(normal),
            area: area_vector.length(),
        }
    }

    /// Returns the corners whose edges bound some triangles.
    pub fn border(&self, triangles: &[TriangleId]) -> Vec<CornerId> {
        let within: FxHashSet<TriangleId> = triangles.iter().copied().collect();
        triangles
            .iter()
            .flat_map(|id| id.corners())
            .filter(|&corner| {
                self.beyond(corner)
                    .is_none_or(|other| !within.contains(&other))
            })
            .collect()
    }

    /// Returns the lowest and the highest vertex of some triangles, along a direction.
    pub fn extremes(&self, triangles: &[TriangleId], direction: DVec3) -> [DVec3; 2] {
        let mut low = self.points(triangles[0])[0];
        let mut high = low;
        for point in triangles.iter().flat_map(|&id| self.points(id)) {
            if (point - low).dot(direction) < 0.0 {
                low = point;
            }
            if (point - high).dot(direction) > 0.0 {
                high = point;
            }
        }
        [low, high]
    }
}
