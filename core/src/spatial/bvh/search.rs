//! Rays and nearest points.

use super::{Branch, Bvh, CompactBox, Content, Obb};
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::Mesh;
use glam::{DVec3, Vec3A};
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
    let (enter, leave) = (
        a.min(b).max_element().max(span.start),
        a.max(b).min_element().min(span.end),
    );
    (enter <= leave + leave.abs() * 1e-12).then_some(enter..leave)
}

impl Obb {
    #[inline(never)]
    fn entry(&self, ray: &Ray, span: Range<f64>) -> f64 {
        let steps = steps_of(self.to_local * ray.direction);
        within(&self.local, self.to_local * ray.origin, steps, span)
            .map_or(f64::INFINITY, |span| span.start)
    }
}

/// A point made ready for the tree's single-precision boxes.
struct Point {
    exact: DVec3,
    /// Wide enough that no rounding makes anything seem farther.
    blurred: CompactBox,
}

impl Point {
    #[inline]
    fn new(root: Branch, exact: DVec3) -> Self {
        let (own, whole) = (
            (exact - root.tree.origin).as_vec3a(),
            root.node().compact_box(),
        );
        let slack = (own.abs() + whole.min.abs().max(whole.max.abs())) * 1e-6 + 1e-30;
        Self {
            exact,
            blurred: CompactBox {
                min: own - slack,
                max: own + slack,
            },
        }
    }
}

/// A ray made ready likewise.
struct Cast<'a> {
    ray: &'a Ray,
    start: f64,
    origin: CompactBox,
    steps: Vec3A,
}

impl<'a> Cast<'a> {
    #[inline]
    fn new(root: Branch, ray: &'a Ray, start: f64) -> Self {
        let steps = steps_of(ray.direction)
            .as_vec3a()
            .clamp(Vec3A::MIN, Vec3A::MAX);
        Self {
            ray,
            start,
            origin: Point::new(root, ray.origin).blurred,
            steps,
        }
    }
}

/// What a search goes by. It is a trait, since a closure is not inlined here.
trait Query {
    /// The least that anything in the branch can cost.
    fn cost(&self, branch: &Branch, limit: f64) -> f64;
}

impl Query for Cast<'_> {
    #[inline(always)]
    fn cost(&self, branch: &Branch, limit: f64) -> f64 {
        branch.entry(self, limit)
    }
}

impl Query for Point {
    #[inline(always)]
    fn cost(&self, branch: &Branch, limit: f64) -> f64 {
        let small = branch.node().compact_box();
        let gap = (small.min - self.blurred.max)
            .max(self.blurred.min - small.max)
            .max(Vec3A::ZERO);
        let squared = gap.as_dvec3().length_squared();
        match branch.obb().filter(|_| squared <= limit) {
            Some(obb) => obb
                .local
                .distance_squared(obb.to_local * self.exact)
                .max(squared),
            None => squared,
        }
    }
}

impl Branch<'_> {
    /// Where the ray first may reach anything here, before `limit`. Infinite if nowhere.
    #[inline(always)]
    fn entry(&self, cast: &Cast, limit: f64) -> f64 {
        let small = self.node().compact_box();
        let (a, b) = (
            (small.min - cast.origin.max) * cast.steps,
            (small.max - cast.origin.min) * cast.steps,
        );
        let (enter, leave) = (
            f64::from(a.min(b).max_element()),
            f64::from(a.max(b).min_element()),
        );
        if (enter > leave) | (enter > limit) | (leave < cast.start) {
            return f64::INFINITY;
        }
        let span = enter.max(cast.start)..leave.min(limit);
        self.obb()
            .map_or(span.start, |obb| obb.entry(cast.ray, span))
    }

    /// Visits the items nearest first by their cost, skipping branches that cost more than `limit`.
    fn descend(
        mut self,
        limit: &mut f64,
        query: &impl Query,
        each: &mut impl FnMut(u32, &mut f64),
    ) {
        loop {
            let [first, second] = match self.content() {
                Content::Leaf(slots) => {
                    return self.tree.order[slots]
                        .iter()
                        .for_each(|&item| each(item, limit));
                }
                Content::Fork(children) => children,
            };
            let costs = [query.cost(&first, *limit), query.cost(&second, *limit)];
            let ((near, least), (far, most)) = if costs[0] <= costs[1] {
                ((first, costs[0]), (second, costs[1]))
            } else {
                ((second, costs[1]), (first, costs[0]))
            };
            let is_within = |cost: f64, limit: f64| cost <= limit && cost < f64::INFINITY;
            if !is_within(least, *limit) {
                return;
            }
            // Most forks have one child worth a visit, and that takes no call.
            self = near;
            if is_within(most, *limit) {
                near.descend(limit, query, each);
                if !is_within(most, *limit) {
                    return;
                }
                self = far;
            }
        }
    }
}

impl Bvh {
    /// Offers `each` the items along the ray, roughly nearest first. It may shorten the ray.
    pub(crate) fn along(&self, ray: &Ray, span: Range<f64>, mut each: impl FnMut(u32, &mut f64)) {
        let Some(root) = self.root() else { return };
        let (cast, mut limit) = (Cast::new(root, ray, span.start), span.end);
        if cast.cost(&root, limit) < f64::INFINITY {
            root.descend(&mut limit, &cast, &mut each);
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
        let root = self.root()?;
        root.descend(
            &mut (reach * reach),
            &Point::new(root, point),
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
                (first, *limit) = (
                    Some(Hit {
                        triangle: id,
                        distance,
                        from_front,
                    }),
                    distance,
                );
            }
        });
        first
    }

    /// Every triangle ahead of the ray's origin and within `reach`, in no set order.
    pub fn all_hits(&self, mesh: &Mesh, ray: &Ray, reach: f64, mut each: impl FnMut(Hit)) {
        self.along(ray, 0.0..reach, |id, _| {
            if let Some((distance, from_front)) =
                triangle::hit(mesh.points(id), ray).filter(|hit| hit.0 > 0.0 && hit.0 <= reach)
            {
                each(Hit {
                    triangle: id,
                    distance,
                    from_front,
                });
            }
        });
    }

    /// The nearest point of the surface.
    pub fn nearest(&self, mesh: &Mesh, point: DVec3) -> Option<Nearest> {
        self.nearest_within(mesh, point, 0.0, None)
    }

    /// The same, where a distance within `close_enough` ends the search. A `likely` triangle shortens it.
    pub fn nearest_within(
        &self,
        mesh: &Mesh,
        point: DVec3,
        close_enough: f64,
        likely: Option<u32>,
    ) -> Option<Nearest> {
        const TIE: f64 = 1e-9;
        // At an edge or a corner several triangles tie; the one that faces the point tells the side.
        let (mut best, mut best_squared, mut best_facing) = (None, f64::INFINITY, 0.0_f64);
        let mut consider = |id: u32, limit: &mut f64| {
            let corners = mesh.points(id);
            if Bounds::of_triangle(corners).distance_squared(point) > *limit * (1.0 + TIE) {
                return;
            }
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
                    *limit = if squared <= close_enough * close_enough {
                        -1.0
                    } else {
                        squared * (1.0 + TIE)
                    };
                }
            }
        };
        let (root, mut limit) = (self.root()?, f64::MAX);
        likely.into_iter().for_each(|id| consider(id, &mut limit));
        if limit >= 0.0 {
            root.descend(&mut limit, &Point::new(root, point), &mut consider);
        }
        best
    }
}
