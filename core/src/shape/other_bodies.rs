//! Whether a point near one body of a mesh is inside another.
//!
//! The wall check asks this for every thin spot. Each body therefore gets a tree of its own, so that a ray meets only
//! the body that it asks about, and each answer says how far round the point it holds.

use super::Shape;
use crate::base::cached;
use crate::geometry::triangle;
use crate::mesh::{ShellId, TriangleId};
use crate::spatial::Bvh;
use glam::DVec3;

/// A clearing reaches this fraction of the way to a face that is farther off than it is long. The search then skips the
/// many faces that are only a little nearer than the best, as between two round walls.
const ROOM_FRACTION: f64 = 0.8;

/// A ball that the surface of no body but one passes through.
#[derive(Clone, Copy)]
pub(crate) struct Clearing {
    centre: DVec3,
    radius: f64,
    /// The body that is not counted.
    ignored_body: usize,
    /// Whether the ball is inside one of the other bodies.
    pub is_inside: bool,
}

impl Clearing {
    #[inline]
    pub fn holds(&self, point: DVec3, ignored_body: usize) -> bool {
        self.ignored_body == ignored_body
            && self.centre.distance_squared(point) < self.radius * self.radius
    }
}

impl Shape {
    /// Returns the triangles of each body.
    pub(crate) fn triangles_by_body(&self) -> &[Vec<TriangleId>] {
        cached(&self.bodies().triangles, || {
            let mut bodies = vec![Vec::new(); self.body_count()];
            for id in self.mesh.triangle_ids() {
                bodies[self.body_of(id)].push(id);
            }
            bodies
        })
        .as_slice()
    }

    /// Returns a clearing round a point, or `None` unless the mesh is several closed solids. One of the
    /// `known` clearings that it meets spares the rays.
    pub(crate) fn clearing_at(
        &self,
        point: DVec3,
        ignored_body: usize,
        known: &[Clearing],
    ) -> Option<Clearing> {
        let bodies = self.bodies();
        bodies.closed_shell_boxes.as_ref()?;
        let boxes = bodies.outward_boxes.as_ref()?;
        let shells = &self.shells().list;
        let other_body = |shell: u32| {
            let body = bodies.body_of_shell[ShellId(shell)] as usize;
            (body != ignored_body && shells[ShellId(shell)].has_volume()).then_some(body)
        };
        let radius = std::cell::Cell::new(f64::INFINITY);
        let holders = std::cell::RefCell::new(Vec::new());
        boxes.nearest_item(point, f64::INFINITY, |shell| {
            let body = other_body(shell)?;
            let bounds = shells[ShellId(shell)].bounds;
            let mut distance = bounds.distance_squared(point).sqrt();
            if distance == 0.0 {
                holders.borrow_mut().push((body, bounds));
                distance = self.room_to_body(body, point)?;
            }
            radius.set(radius.get().min(distance));
            Some(distance)
        });
        let radius = radius.get();

        let meets = |other: &&Clearing| {
            other.ignored_body == ignored_body
                && other.centre.distance(point) < other.radius + radius
        };
        let is_inside = match known.iter().find(meets) {
            Some(other) => other.is_inside,
            None => (holders.into_inner().into_iter()).any(|(body, bounds)| {
                self.winds_round(self.tree_of_body(body), bounds, point, |_| true)
            }),
        };
        Some(Clearing {
            centre: point,
            radius,
            ignored_body,
            is_inside,
        })
    }

    /// Returns a distance from a point within which a body has no surface. It may be a little short of the true one.
    fn room_to_body(&self, body: usize, point: DVec3) -> Option<f64> {
        let room = |id: u32| {
            let face = self.mesh.points(TriangleId(id));
            let distance = triangle::nearest_point(face, point).distance(point);
            let is_far = distance * distance > triangle::longest_squared(face);
            Some(if is_far {
                ROOM_FRACTION * distance
            } else {
                distance
            })
        };
        room(
            self.tree_of_body(body)
                .nearest_item(point, f64::INFINITY, room)?,
        )
    }

    fn tree_of_body(&self, body: usize) -> &Bvh {
        cached(&self.bodies().trees[body], || {
            let triangles = self.triangles_by_body()[body].iter().copied();
            Bvh::of_triangles(&self.mesh, triangles, self.bounds())
        })
    }
}
