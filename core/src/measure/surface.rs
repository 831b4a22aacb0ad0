//! One placement's triangles in mm, with their neighbours.

use crate::geometry::{Triangle, triangle};
use crate::model::{Model, Placement};
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Triangles that bend less than this are one facet. A circle needs over a thousand sides to pass for straight.
const FLAT_RADIANS: f64 = 0.005;
/// An edge that bends more is one that a person would point at.
const SHARP_RADIANS: f64 = 0.44;
/// Text files keep about six digits.
const ROUNDING: f64 = 5e-6;
/// Bounds the work under a moving cursor.
const MAX_TRIANGLES: usize = 300_000;

pub(super) struct Surface<'a> {
    shape: &'a Shape,
    placement: &'a Placement,
    /// How far rounding may have moved a vertex.
    pub noise_mm: f64,
}

impl<'a> Surface<'a> {
    pub fn new(model: &'a Model, index: usize) -> Self {
        let (shape, placement) = (model.shape(index), &model.placements[index]);
        let scale = placement.transform.matrix3.determinant().abs().cbrt();
        let noise_mm = (ROUNDING * shape.bounds().max_abs_coordinate() * scale)
            .min(placement.bounds.diagonal() * 1e-4);
        Self {
            shape,
            placement,
            noise_mm,
        }
    }

    pub fn points(&self, id: u32) -> Triangle {
        self.shape
            .mesh
            .points(id)
            .map(|point| self.placement.to_world(point))
    }

    pub fn normal(&self, id: u32) -> DVec3 {
        triangle::normal(self.points(id))
            * if self.placement.is_mirrored() {
                -1.0
            } else {
                1.0
            }
    }

    pub fn edge(&self, corner: u32) -> [DVec3; 2] {
        self.shape
            .mesh
            .edge_points(corner)
            .map(|point| self.placement.to_world(point))
    }

    pub fn twin(&self, corner: u32) -> Option<u32> {
        self.shape.edges().twin(corner)
    }

    /// How far rounding may have turned a triangle: any amount, for a needle.
    fn wobble(&self, id: u32) -> f64 {
        let points = self.points(id);
        self.noise_mm * triangle::longest_squared(points).sqrt()
            / triangle::cross(points).length().max(1e-300)
    }

    /// Whether the two differ by more than `radians`, and than rounding explains.
    fn differ(&self, normal: DVec3, id: u32, radians: f64) -> bool {
        normal.distance(self.normal(id)) > radians.max(self.wobble(id))
    }

    /// An open edge is sharp too.
    pub fn is_sharp(&self, corner: u32) -> bool {
        self.twin(corner).is_none_or(|twin| {
            self.differ(
                self.normal(corner / 3),
                twin / 3,
                SHARP_RADIANS.max(self.wobble(corner / 3)),
            )
        })
    }

    /// The triangles reached from `seed` through the edges that `crosses` (own corner, neighbour) lets pass.
    pub fn flood(&self, seed: u32, mut crosses: impl FnMut(u32, u32) -> bool) -> Vec<u32> {
        let (mut found, mut seen, mut next) = (vec![seed], FxHashSet::from_iter([seed]), 0);
        while next < found.len().min(MAX_TRIANGLES) {
            for corner in 3 * found[next]..3 * found[next] + 3 {
                if let Some(other) = self.twin(corner).map(|twin| twin / 3)
                    && !seen.contains(&other)
                    && crosses(corner, other)
                {
                    seen.insert(other);
                    found.push(other);
                }
            }
            next += 1;
        }
        found
    }

    /// The connected triangles in a triangle's plane.
    pub fn facet(&self, seed: u32) -> Facet {
        let (normal, slack) = (
            self.normal(seed),
            FLAT_RADIANS.max(self.wobble(seed).min(0.05)),
        );
        let triangles = self.flood(seed, |_, other| !self.differ(normal, other, slack));
        let sum: DVec3 = triangles
            .iter()
            .map(|&id| self.normal(id) * triangle::area(self.points(id)))
            .sum();
        Facet {
            triangles,
            normal: sum.normalize_or(normal),
            area: sum.length(),
        }
    }

    /// The corners whose edges bound some triangles.
    pub fn border(&self, triangles: &[u32]) -> Vec<u32> {
        let within: FxHashSet<u32> = triangles.iter().copied().collect();
        let corners = triangles.iter().flat_map(|id| 3 * id..3 * id + 3);
        corners
            .filter(|&corner| {
                self.twin(corner)
                    .is_none_or(|twin| !within.contains(&(twin / 3)))
            })
            .collect()
    }

    /// The lowest and the highest corner of some triangles, along a direction.
    pub fn extremes(&self, triangles: &[u32], direction: DVec3) -> [DVec3; 2] {
        let widen = |[low, high]: [DVec3; 2], point: DVec3| {
            [
                if (point - low).dot(direction) < 0.0 {
                    point
                } else {
                    low
                },
                if (point - high).dot(direction) > 0.0 {
                    point
                } else {
                    high
                },
            ]
        };
        triangles
            .iter()
            .flat_map(|&id| self.points(id))
            .fold([self.points(triangles[0])[0]; 2], widen)
    }
}

#[derive(Clone)]
pub(super) struct Facet {
    pub triangles: Vec<u32>,
    pub normal: DVec3,
    pub area: f64,
}
