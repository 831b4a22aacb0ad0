//! Rays and nearest points.

use super::{Branch, Bvh, Content};
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::Mesh;
use glam::DVec3;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: u32,
    pub distance: f64,
    pub from_front: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub triangle: u32,
    /// Negative behind the surface.
    pub distance: f64,
    pub point: DVec3,
}

/// How far along a ray a unit of each axis takes. The tiny addend keeps a ray that runs along a face of a box from giving NaN.
#[inline]
fn steps_of(direction: DVec3) -> DVec3 {
    (direction + 1e-300).recip()
}

/// The part of `span` within the box.
#[inline]
fn within(bounds: &Bounds, origin: DVec3, steps: DVec3, span: Range<f64>) -> Option<Range<f64>> {
    let (a, b) = ((bounds.min - origin) * steps, (bounds.max - origin) * steps);
    let (enter, leave) = (a.min(b).max_element().max(span.start), a.max(b).min_element().min(span.end));
    (enter <= leave + leave.abs() * 1e-12).then_some(enter..leave)
}

impl Branch<'_> {
    /// Where the ray first may reach anything here, within `span`.
    #[inline]
    fn entry(&self, ray: &Ray, steps: DVec3, span: Range<f64>) -> Option<f64> {
        let span = within(&self.bounds(), ray.origin, steps, span)?;
        let Some(obb) = self.obb() else { return Some(span.start) };
        within(&obb.local, obb.to_local * ray.origin, steps_of(obb.to_local * ray.direction), span)
            .map(|span| span.start)
    }

    #[inline]
    fn distance_squared(&self, point: DVec3) -> f64 {
        let obb = self.obb().map_or(0.0, |obb| obb.local.distance_squared(obb.to_local * point));
        self.bounds().distance_squared(point).max(obb)
    }

    /// Visits the items nearest first by `cost`, skipping branches that cost more than `limit`.
    fn descend(
        self,
        limit: &mut f64,
        cost: &impl Fn(&Branch, f64) -> f64,
        each: &mut impl FnMut(u32, &mut f64),
    ) {
        match self.content() {
            Content::Leaf(slots) => self.tree.order[slots].iter().for_each(|&item| each(item, limit)),
            Content::Fork(children) => {
                let [a, b] = children.map(|child| (cost(&child, *limit), child));
                for (least, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
                    if least <= *limit && least < f64::INFINITY {
                        child.descend(limit, cost, each);
                    }
                }
            }
        }
    }
}

impl Bvh {
    /// Offers `each` the items along the ray, roughly nearest first. It may shorten the ray.
    pub(crate) fn along(&self, ray: &Ray, span: Range<f64>, mut each: impl FnMut(u32, &mut f64)) {
        let steps = steps_of(ray.direction);
        let cost =
            |branch: &Branch, limit| branch.entry(ray, steps, span.start..limit).unwrap_or(f64::INFINITY);
        if let Some(root) = self.root() {
            root.descend(&mut span.end.clone(), &cost, &mut each);
        }
    }

    /// The item at the least `distance` from the point, if any is within `reach`.
    pub fn nearest_item(
        &self,
        point: DVec3,
        reach: f64,
        distance: impl Fn(u32) -> Option<f64>,
    ) -> Option<u32> {
        let mut least = None;
        let mut consider = |item: u32, limit: &mut f64| {
            if let Some(distance) = distance(item).filter(|distance| distance * distance < *limit) {
                least = Some(item);
                *limit = distance * distance;
            }
        };
        self.root()?.descend(
            &mut (reach * reach),
            &|branch, _| branch.distance_squared(point),
            &mut consider,
        );
        least
    }

    /// The first triangle within `span` that `accept` lets count.
    pub fn first_hit(
        &self,
        mesh: &Mesh,
        ray: &Ray,
        span: Range<f64>,
        accept: impl Fn(u32) -> bool,
    ) -> Option<Hit> {
        let mut first = None;
        self.along(ray, span.clone(), |id, limit| {
            if let Some((distance, from_front)) = triangle::hit(mesh.points(id), ray)
                && (span.start..*limit).contains(&distance)
                && accept(id)
            {
                (first, *limit) = (Some(Hit { triangle: id, distance, from_front }), distance);
            }
        });
        first
    }

    /// Every triangle ahead of the ray's origin, in no set order.
    pub fn all_hits(&self, mesh: &Mesh, ray: &Ray, mut each: impl FnMut(Hit)) {
        self.along(ray, 0.0..f64::INFINITY, |id, _| {
            if let Some((distance, from_front)) =
                triangle::hit(mesh.points(id), ray).filter(|hit| hit.0 > 0.0)
            {
                each(Hit { triangle: id, distance, from_front });
            }
        });
    }

    /// The nearest point of the surface. A distance within `close_enough` ends the search.
    pub fn nearest(&self, mesh: &Mesh, point: DVec3, close_enough: f64) -> Option<Nearest> {
        const TIE: f64 = 1e-9;
        // At an edge or a corner several triangles tie; the one that faces the point tells the side.
        let (mut best, mut best_squared, mut best_facing) = (None, f64::INFINITY, 0.0_f64);
        let mut consider = |id: u32, limit: &mut f64| {
            let corners = mesh.points(id);
            let on_surface = triangle::nearest_point(corners, point);
            let squared = on_surface.distance_squared(point);
            if squared <= *limit {
                let facing = triangle::normal(corners).dot(point - on_surface);
                if squared < best_squared * (1.0 - TIE) || facing.abs() > best_facing.abs() {
                    best = Some(Nearest {
                        triangle: id,
                        distance: squared.sqrt().copysign(facing),
                        point: on_surface,
                    });
                    (best_squared, best_facing) = (squared, facing);
                    *limit =
                        if squared <= close_enough * close_enough { -1.0 } else { squared * (1.0 + TIE) };
                }
            }
        };
        self.root()?.descend(
            &mut f64::MAX.clone(),
            &|branch, _| branch.distance_squared(point),
            &mut consider,
        );
        best
    }
}
