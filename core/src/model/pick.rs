//! Finding the surface of a placed model: along a ray, or near a point.

use super::Model;
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::TriangleId;
use glam::DVec3;
use std::ops::Range;

/// The two sides of a wall look opposite ways within 30°: the cosine between their normals is below
/// this.
pub(crate) const OPPOSITE_COSINE: f64 = -0.866_025;

/// A ray into a wall starts at this fraction of the placement's diagonal, so that it misses the
/// neighbours of the triangle that it leaves.
const START_FRACTION: f64 = 1e-7;

/// A point on the surface of a model. Lengths are in mm.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    /// An index into [`Model::placements`].
    pub placement: usize,
    /// The triangle's number in the placement's shape. [`crate::shape::Shape::triangle_in_file`]
    /// gives its number in the file.
    pub triangle: TriangleId,
    /// Its position in the world.
    pub point: DVec3,
    /// The triangle's unit normal, which points outward by its winding.
    pub normal: DVec3,
    /// The triangle's corners.
    pub corners: [DVec3; 3],
}

impl Model {
    /// Returns the first point within `span` of the ray, on a triangle for which `accept(placement, triangle)` holds.
    /// It builds the BVHs that it needs; see [`Self::build_bvhs`].
    pub fn pick(
        &self,
        ray: &Ray,
        span: Range<f64>,
        accept: impl Fn(usize, TriangleId) -> bool,
    ) -> Option<SurfacePoint> {
        let mut first = None;
        self.placement_bvh()
            .along(ray, span.clone(), |item, limit| {
                let index = item as usize;
                let Some(inverse) = self.placements[index].inverse() else {
                    return;
                };
                let shape = self.shape(index);
                let local_ray = ray.transformed(&inverse);
                let counts = |triangle| accept(index, triangle);
                if let Some(hit) =
                    shape
                        .bvh()
                        .first_hit(&shape.mesh, &local_ray, span.start..*limit, counts)
                {
                    *limit = hit.distance;
                    first = Some(self.surface_point(index, hit.triangle, ray.at(hit.distance)));
                }
            });
        first
    }

    fn surface_point(&self, index: usize, triangle: TriangleId, point: DVec3) -> SurfacePoint {
        let placement = &self.placements[index];
        let points = self.shape(index).mesh.points(triangle);
        SurfacePoint {
            placement: index,
            triangle,
            point,
            normal: (placement.normal_matrix() * triangle::cross(points)).normalize_or_zero(),
            corners: points.map(|point| placement.to_world(point)),
        }
    }

    /// Returns the nearest point on a printed triangle that faces like `normal`, with a cosine
    /// above `min_cosine`. At least the triangles within `radius_mm` of the point are tried.
    pub(crate) fn nearest_facing(
        &self,
        point: DVec3,
        normal: DVec3,
        min_cosine: f64,
        radius_mm: f64,
    ) -> Option<SurfacePoint> {
        let around = Bounds::EMPTY.with(point).grown(radius_mm);
        let distance = |found: &SurfacePoint| found.point.distance(point);
        let mut nearest: Option<SurfacePoint> = None;
        for (index, placement) in self.counted() {
            if !placement.bounds.overlaps(&around) {
                continue;
            }
            let Some(inverse) = placement.inverse() else {
                continue;
            };
            for id in self
                .shape(index)
                .bvh()
                .triangles_overlapping(around.transformed(&inverse))
            {
                let mut found = self.surface_point(index, id, point);
                if found.normal.dot(normal) > min_cosine {
                    found.point = triangle::nearest_point(found.corners, point);
                    if nearest.is_none_or(|best| distance(&found) < distance(&best)) {
                        nearest = Some(found);
                    }
                }
            }
        }
        nearest
    }

    /// Returns the wall thickness at a point, as the check defines it: the distance along the
    /// inward normal to the next face, if that face looks the opposite way.
    pub fn thickness_at(&self, picked: &SurfacePoint) -> Option<f64> {
        let inward = Ray {
            origin: picked.point,
            direction: -picked.normal,
        };
        let start = self.placements[picked.placement].bounds.diagonal() * START_FRACTION;
        let behind = self.pick(&inward, start..f64::INFINITY, |placement, triangle| {
            placement == picked.placement && triangle != picked.triangle
        })?;
        (behind.normal.dot(picked.normal) < OPPOSITE_COSINE)
            .then(|| behind.point.distance(picked.point))
    }
}
