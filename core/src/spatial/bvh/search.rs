//! Searches for what a ray hits, and for the nearest point of a surface.
//!
//! Both are one branch-and-bound search, [`Branch::descend`]. It enters the cheaper child first,
//! and skips any branch whose minimum cost is above a limit, which falls as items are found. The
//! cost is the distance along a ray, or the squared distance from a point.

use super::{Branch, Bvh, CompactBox, Content, Obb};
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::{Mesh, TriangleId};
use glam::{DVec3, Vec3A};
use std::ops::Range;

/// This is added to each coordinate of a ray's direction, so that a ray along a face of a box gives
/// no NaN.
const DIRECTION_NUDGE: f64 = 1e-300;
/// A ray still meets a box if it leaves before it enters by this fraction of the distance, which is
/// rounding.
const GRAZING_FRACTION: f64 = 1e-12;
/// A point is widened into a box, or *blurred*, by this fraction of the coordinates. That is about eight steps of
/// single precision.
const BLUR_FRACTION: f32 = 1e-6;
/// A point is also blurred by this length, in the mesh's unit, for where all coordinates are zero.
const MIN_BLUR: f32 = 1e-30;
/// Squared distances that differ by less than this fraction count as equal.
const TIE_FRACTION: f64 = 1e-9;
/// No cost is below this limit, so setting it ends a search.
const STOP: f64 = -1.0;

/// The place where a ray meets a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: TriangleId,
    /// The distance along the ray, in multiples of its direction.
    pub distance: f64,
    /// Whether the ray comes from the side that the triangle faces.
    pub from_front: bool,
}

/// The point of a surface that is nearest to another point.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub triangle: TriangleId,
    /// The distance between the two. It is negative if the other point is behind the surface.
    pub distance: f64,
    pub point: DVec3,
}

/// Returns, for each axis, how far along a ray one must go to move one unit on that axis.
#[inline]
fn steps_of(direction: DVec3) -> DVec3 {
    (direction + DIRECTION_NUDGE).recip()
}

/// Returns the range of `span` in which a ray is within the box (the slab test).
#[inline]
fn within(bounds: &Bounds, origin: DVec3, steps: DVec3, span: Range<f64>) -> Option<Range<f64>> {
    let (a, b) = ((bounds.min - origin) * steps, (bounds.max - origin) * steps);
    let enter = a.min(b).max_element().max(span.start);
    let leave = a.max(b).min_element().min(span.end);
    (enter <= leave + leave.abs() * GRAZING_FRACTION).then_some(enter..leave)
}

impl Obb {
    /// Returns where in `span` the ray enters the box, or infinity if it does not.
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
    /// A box round the point, wide enough that no rounding makes anything seem farther.
    blurred: CompactBox,
}

impl Point {
    #[inline]
    fn new(root: Branch, exact: DVec3) -> Self {
        let rounded = (exact - root.tree.origin).as_vec3a();
        let whole = root.node().compact_box();
        let slack =
            (rounded.abs() + whole.min.abs().max(whole.max.abs())) * BLUR_FRACTION + MIN_BLUR;
        Self {
            exact,
            blurred: CompactBox {
                min: rounded - slack,
                max: rounded + slack,
            },
        }
    }
}

/// A ray made ready for the tree's single-precision boxes.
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

/// The measure that a search goes by. It is a trait, since a closure is not inlined here.
trait Query {
    /// Returns the minimum that anything in the branch can cost. Above `limit`, it need not be
    /// tight.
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
        let compact = branch.node().compact_box();
        let gap = (compact.min - self.blurred.max)
            .max(self.blurred.min - compact.max)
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
    /// Returns where the ray may first reach anything here, or infinity if it cannot before
    /// `limit`.
    #[inline(always)]
    fn entry(&self, cast: &Cast, limit: f64) -> f64 {
        let compact = self.node().compact_box();
        let (a, b) = (
            (compact.min - cast.origin.max) * cast.steps,
            (compact.max - cast.origin.min) * cast.steps,
        );
        let enter = f64::from(a.min(b).max_element());
        let leave = f64::from(a.max(b).min_element());
        if (enter > leave) | (enter > limit) | (leave < cast.start) {
            return f64::INFINITY;
        }
        let span = enter.max(cast.start)..leave.min(limit);
        self.obb()
            .map_or(span.start, |obb| obb.entry(cast.ray, span))
    }

    /// Offers `each` the items, cheapest branch first, and skips the branches that cost more than
    /// `limit`. `each` may lower the limit.
    fn descend(
        mut self,
        limit: &mut f64,
        query: &impl Query,
        each: &mut impl FnMut(u32, &mut f64),
    ) {
        loop {
            let [first, second] = match self.content() {
                Content::Leaf(slots) => {
                    for &item in &self.tree.order[slots] {
                        each(item, limit);
                    }
                    return;
                }
                Content::Fork(children) => children,
            };
            let costs = [query.cost(&first, *limit), query.cost(&second, *limit)];
            let ((near, near_cost), (far, far_cost)) = if costs[0] <= costs[1] {
                ((first, costs[0]), (second, costs[1]))
            } else {
                ((second, costs[1]), (first, costs[0]))
            };
            let is_within = |cost: f64, limit: f64| cost <= limit && cost < f64::INFINITY;
            if !is_within(near_cost, *limit) {
                return;
            }
            // Most forks have one child worth a visit, and that takes no call.
            self = near;
            if is_within(far_cost, *limit) {
                near.descend(limit, query, each);
                if !is_within(far_cost, *limit) {
                    return;
                }
                self = far;
            }
        }
    }
}

impl Bvh {
    /// Offers `each` the items along the ray, roughly nearest first. Its second argument is the end
    /// of the span, which it may lower.
    pub(crate) fn along(&self, ray: &Ray, span: Range<f64>, mut each: impl FnMut(u32, &mut f64)) {
        let Some(root) = self.root() else { return };
        let cast = Cast::new(root, ray, span.start);
        let mut limit = span.end;
        if cast.cost(&root, limit) < f64::INFINITY {
            root.descend(&mut limit, &cast, &mut each);
        }
    }

    /// Returns the item with the smallest `distance` from the point, if any is nearer than
    /// `max_distance`. An item whose distance is `None` is skipped.
    pub fn nearest_item(
        &self,
        point: DVec3,
        max_distance: f64,
        distance: impl Fn(u32) -> Option<f64>,
    ) -> Option<u32> {
        let mut nearest = None;
        let mut consider = |item: u32, limit: &mut f64| {
            if let Some(distance) = distance(item).filter(|distance| distance * distance < *limit) {
                nearest = Some(item);
                *limit = distance * distance;
            }
        };
        let root = self.root()?;
        root.descend(
            &mut (max_distance * max_distance),
            &Point::new(root, point),
            &mut consider,
        );
        nearest
    }

    /// Returns the first hit within `span` on a triangle for which `accept` holds.
    pub fn first_hit(
        &self,
        mesh: &Mesh,
        ray: &Ray,
        span: Range<f64>,
        accept: impl Fn(TriangleId) -> bool,
    ) -> Option<Hit> {
        let mut first = None;
        self.along(ray, span.clone(), |item, limit| {
            let id = TriangleId(item);
            if let Some((distance, from_front)) = triangle::hit(mesh.points(id), ray)
                && (span.start..*limit).contains(&distance)
                && accept(id)
            {
                first = Some(Hit {
                    triangle: id,
                    distance,
                    from_front,
                });
                *limit = distance;
            }
        });
        first
    }

    /// Calls `each` with every hit ahead of the ray's origin and within `max_distance`, in no set
    /// order.
    pub fn all_hits(&self, mesh: &Mesh, ray: &Ray, max_distance: f64, mut each: impl FnMut(Hit)) {
        self.along(ray, 0.0..max_distance, |item, _| {
            let id = TriangleId(item);
            if let Some((distance, from_front)) = triangle::hit(mesh.points(id), ray)
                && distance > 0.0
                && distance <= max_distance
            {
                each(Hit {
                    triangle: id,
                    distance,
                    from_front,
                });
            }
        });
    }

    /// Returns the nearest point of the surface, or `None` if the tree is empty.
    pub fn nearest(&self, mesh: &Mesh, point: DVec3) -> Option<Nearest> {
        self.nearest_within(mesh, point, 0.0, None)
    }

    /// Returns the nearest point of the surface, or the first one found within
    /// `early_exit_distance`.
    ///
    /// That distance is not a search radius. If the surface is farther away, its nearest point is
    /// still returned. If it is nearer, the point returned is that near too, but may not be the
    /// nearest. A `likely` triangle is tried first, which shortens the search.
    pub fn nearest_within(
        &self,
        mesh: &Mesh,
        point: DVec3,
        early_exit_distance: f64,
        likely: Option<TriangleId>,
    ) -> Option<Nearest> {
        let mut best = None;
        let mut best_squared = f64::INFINITY;
        // The signed height of the point above the plane of the best triangle.
        let mut best_height = 0.0_f64;
        let mut consider = |item: u32, limit: &mut f64| {
            let id = TriangleId(item);
            let corners = mesh.points(id);
            if Bounds::of_triangle(corners).distance_squared(point) > *limit * (1.0 + TIE_FRACTION)
            {
                return;
            }
            let on_surface = triangle::nearest_point(corners, point);
            let squared = on_surface.distance_squared(point);
            if squared <= *limit {
                let height = triangle::normal(corners).dot(point - on_surface);
                let is_clearly_nearer = squared < best_squared * (1.0 - TIE_FRACTION);
                // At an edge or a corner several triangles tie. The one that faces the point most
                // squarely tells which side the point is on.
                if is_clearly_nearer || height.abs() > best_height.abs() {
                    best = Some(Nearest {
                        triangle: id,
                        distance: squared.sqrt().copysign(height),
                        point: on_surface,
                    });
                    best_squared = squared;
                    best_height = height;
                    *limit = if squared <= early_exit_distance * early_exit_distance {
                        STOP
                    } else {
                        squared * (1.0 + TIE_FRACTION)
                    };
                }
            }
        };
        let root = self.root()?;
        let mut limit = f64::MAX;
        if let Some(id) = likely {
            consider(id.0, &mut limit);
        }
        if limit >= 0.0 {
            root.descend(&mut limit, &Point::new(root, point), &mut consider);
        }
        best
    }
}
