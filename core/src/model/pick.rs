//! What a ray meets in a placed model.

use super::Model;
use crate::geometry::{Bounds, Ray, triangle};
use glam::DVec3;
use std::ops::Range;

/// The two sides of a wall look opposite ways within 30°: the cosine between their normals is below this.
pub(crate) const OPPOSITE_COSINE: f64 = -0.866_025;

/// Where a ray meets a model. Lengths are in mm.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    /// An index into [`Model::placements`].
    pub placement: usize,
    /// In the placement's shape; [`super::Shape::triangle_in_file`] gives the file's.
    pub triangle: u32,
    /// The point itself.
    pub point: DVec3,
    /// Outward, by the winding.
    pub normal: DVec3,
    /// The triangle's.
    pub corners: [DVec3; 3],
}

impl Model {
    /// The first triangle within `span` of the ray that `accept` (placement, triangle) lets count.
    /// Builds the BVHs that it needs; see [`Self::build_bvhs`].
    pub fn pick(
        &self,
        ray: &Ray,
        span: Range<f64>,
        accept: impl Fn(usize, u32) -> bool,
    ) -> Option<SurfacePoint> {
        let mut first = None;
        self.placement_bvh()
            .along(ray, span.clone(), |index, limit| {
                let (index, placement) = (index as usize, &self.placements[index as usize]);
                let shape = self.shape(index);
                let hit = placement.inverse().and_then(|inverse| {
                    shape.bvh().first_hit(
                        &shape.mesh,
                        &ray.transformed(&inverse),
                        span.start..*limit,
                        |triangle| accept(index, triangle),
                    )
                });
                if let Some(hit) = hit {
                    *limit = hit.distance;
                    first = Some(self.surface_point(index, hit.triangle, ray.at(hit.distance)));
                }
            });
        first
    }

    fn surface_point(&self, index: usize, triangle: u32, point: DVec3) -> SurfacePoint {
        let (placement, points) = (
            &self.placements[index],
            self.shape(index).mesh.points(triangle),
        );
        SurfacePoint {
            placement: index,
            triangle,
            point,
            normal: (placement.normal_matrix() * triangle::cross(points)).normalize_or_zero(),
            corners: points.map(|point| placement.to_world(point)),
        }
    }

    /// The nearest printed surface within `reach_mm` whose normal is within an angle of `normal`.
    pub(crate) fn nearest_facing(
        &self,
        point: DVec3,
        normal: DVec3,
        cosine: f64,
        reach_mm: f64,
    ) -> Option<SurfacePoint> {
        let around = Bounds::EMPTY.with(point).grown(reach_mm);
        let near = self
            .counted()
            .filter(|(_, placement)| placement.bounds.overlaps(&around))
            .flat_map(|(index, placement)| {
                let triangles = placement.inverse().map(|inverse| {
                    self.shape(index)
                        .bvh()
                        .items_near(&around.transformed(&inverse))
                });
                triangles
                    .into_iter()
                    .flatten()
                    .map(move |id| self.surface_point(index, id, point))
            });
        near.filter(|found| found.normal.dot(normal) > cosine)
            .map(|found| SurfacePoint {
                point: triangle::nearest_point(found.corners, point),
                ..found
            })
            .min_by_key(|found| found.point.distance(point).to_bits())
    }

    /// The wall thickness at a point, as the check defines it: along the inward normal, to an opposite face.
    pub fn thickness_at(&self, picked: &SurfacePoint) -> Option<f64> {
        let inward = Ray {
            origin: picked.point,
            direction: -picked.normal,
        };
        let start = self.placements[picked.placement].bounds.diagonal() * 1e-7;
        let behind = self.pick(&inward, start..f64::INFINITY, |placement, triangle| {
            placement == picked.placement && triangle != picked.triangle
        })?;
        (behind.normal.dot(picked.normal) < OPPOSITE_COSINE)
            .then(|| behind.point.distance(picked.point))
    }

    /// The direction nearest to `preferred` from which a ball of `radius` round the point is in plain
    /// view, or failing that the most open one.
    pub fn clear_view(
        &self,
        point: DVec3,
        radius: f64,
        preferred: DVec3,
        accept: impl Fn(usize, u32) -> bool + Copy,
    ) -> DVec3 {
        const CANDIDATES: usize = 96;
        const GOLDEN_ANGLE: f64 = 2.399_963;
        let preferred = preferred.normalize_or(DVec3::Z);
        let (u, v) = preferred.any_orthonormal_pair();
        // A Fibonacci sphere, from the preferred pole.
        let spiral = (0..CANDIDATES).map(|step| {
            let (height, angle) = (
                1.0 - 2.0 * step as f64 / CANDIDATES as f64,
                step as f64 * GOLDEN_ANGLE,
            );
            preferred * height
                + (u * angle.cos() + v * angle.sin()) * (1.0 - height * height).sqrt()
        });
        // How far the view is free, or nothing if the ray runs inside the material.
        let free_length = |direction: DVec3| match self.pick(
            &Ray {
                origin: point,
                direction,
            },
            radius * 0.01..f64::INFINITY,
            accept,
        ) {
            None => f64::INFINITY,
            Some(hit) if hit.normal.dot(direction) < 0.0 => hit.point.distance(point),
            Some(_) => 0.0,
        };
        let mut best = (preferred, 0.0);
        for direction in spiral {
            let ((u, v), length) = (direction.any_orthonormal_pair(), free_length(direction));
            // A narrow cone of rays, so that a glimpse through a slit comes second.
            if length == f64::INFINITY
                && [u, -u, v, -v]
                    .iter()
                    .all(|lean| free_length(direction + lean * 0.12) == f64::INFINITY)
            {
                return direction;
            }
            if length > 2.0 * best.1 {
                best = (direction, length);
            }
        }
        best.0
    }
}
