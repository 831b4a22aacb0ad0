//! Tests the many points round one task's thin spots for the material of their [`Surroundings`].
//!
//! Consecutive points are near each other, so most of each answer carries over from the one before.

use super::Surroundings;
use crate::geometry::{Bounds, Ray};
use crate::mesh::TriangleId;
use crate::shape::{Shape, Vicinity, Walk};
use glam::DVec3;

/// A line of sight is lengthened by this fraction at each end, so that a surface through an end blocks it.
const SIGHT_MARGIN_FRACTION: f64 = 1e-6;

/// Where a point lies from the wall that it is tested for.
#[derive(Clone, Copy)]
pub enum Side {
    InFront,
    JustBehind,
    Deepest,
}

pub struct OtherMaterial<'a> {
    surroundings: &'a Surroundings<'a>,
    shells: OtherShells<'a>,
    /// A walk through each neighbouring part that is closed.
    walks: Vec<Option<Walk<'a>>>,
    /// The neighbouring parts that reach into the box in focus, by index, with what each closed one has there.
    nearby_parts: Vec<(usize, Option<Vicinity>)>,
}

/// What is known of the further shells of the mesh itself.
enum OtherShells<'a> {
    None,
    Closed(Walk<'a>, Vec<Focus>),
    /// The last point that was tested on each [`Side`].
    Open([Option<TestedPoint>; 3]),
}

/// The box that the next points round one body lie in.
struct Focus {
    body: usize,
    /// One of the body's triangles.
    triangle: TriangleId,
    bounds: Bounds,
    /// It is `None` if no other shell comes near the box.
    vicinity: Option<Vicinity>,
}

/// A point, and whether it is inside the mesh.
#[derive(Clone, Copy)]
struct TestedPoint {
    point: DVec3,
    is_inside: bool,
}

impl<'a> OtherMaterial<'a> {
    pub fn new(surroundings: &'a Surroundings<'a>) -> Self {
        let shape = surroundings.shape;
        let shells = if !shape.has_several_outward_shells() {
            OtherShells::None
        } else if let Some(walk) = Walk::through(shape) {
            OtherShells::Closed(walk, Vec::new())
        } else {
            OtherShells::Open([None; 3])
        };
        Self {
            surroundings,
            shells,
            walks: surroundings
                .neighbours
                .iter()
                .map(|part| Walk::through(part.shape))
                .collect(),
            nearby_parts: Vec::new(),
        }
    }

    /// Takes the triangles that the next points are tested for, each with a box that holds its points.
    pub(super) fn focus_on(&mut self, reaches: impl Iterator<Item = (TriangleId, Bounds)> + Clone) {
        if !self.walks.is_empty() {
            self.focus_on_parts(reaches.clone().map(|(_, bounds)| bounds).collect());
        }
        self.focus_on_shells(reaches);
    }

    fn focus_on_parts(&mut self, bounds: Bounds) {
        self.nearby_parts.clear();
        for (index, part) in self.surroundings.neighbours.iter().enumerate() {
            if part.bounds.overlaps(&bounds) {
                let in_part = bounds.transformed(&part.from_mesh);
                let vicinity = self.walks[index]
                    .as_mut()
                    .map(|walk| walk.vicinity(in_part, None));
                self.nearby_parts.push((index, vicinity));
            }
        }
    }

    fn focus_on_shells(&mut self, reaches: impl Iterator<Item = (TriangleId, Bounds)>) {
        let shape = self.surroundings.shape;
        let OtherShells::Closed(walk, foci) = &mut self.shells else {
            return;
        };
        foci.clear();
        for (triangle, bounds) in reaches {
            let body = shape.body_of(triangle);
            match foci.iter_mut().find(|focus| focus.body == body) {
                Some(focus) => focus.bounds = focus.bounds.union(bounds),
                None => foci.push(Focus {
                    body,
                    triangle,
                    bounds,
                    vicinity: None,
                }),
            }
        }
        for focus in foci {
            if shape.may_meet_another_shell(focus.bounds, focus.triangle) {
                focus.vicinity = Some(walk.vicinity(focus.bounds, Some(focus.body)));
            }
        }
    }

    /// Does as [`Surroundings::is_in_material`], for a triangle that is in focus.
    #[inline]
    pub(super) fn contains(&mut self, point: DVec3, triangle: TriangleId, side: Side) -> bool {
        let shape = self.surroundings.shape;
        let is_in_another_shell = match &mut self.shells {
            OtherShells::None => false,
            OtherShells::Closed(_, foci) => {
                let body = shape.body_of(triangle);
                let focus = foci.iter().find(|focus| focus.body == body);
                debug_assert!(
                    focus.is_some_and(|focus| focus.bounds.distance_squared(point) == 0.0)
                );
                let vicinity = focus.and_then(|focus| focus.vicinity.as_ref());
                vicinity.is_some_and(|vicinity| vicinity.contains(shape, point))
            }
            OtherShells::Open(last_points) => {
                shape.may_meet_another_shell(Bounds::EMPTY.with(point), triangle)
                    && is_in_open_mesh(shape, &mut last_points[side as usize], point)
            }
        };
        is_in_another_shell || self.is_in_a_nearby_part(point)
    }

    #[inline]
    fn is_in_a_nearby_part(&self, point: DVec3) -> bool {
        self.nearby_parts.iter().any(|(index, vicinity)| {
            let part = &self.surroundings.neighbours[*index];
            let point = part.from_mesh.transform_point3(point);
            match vicinity {
                Some(vicinity) => vicinity.contains(part.shape, point),
                None => part.shape.contains(point),
            }
        })
    }
}

fn is_in_open_mesh(shape: &Shape, last: &mut Option<TestedPoint>, point: DVec3) -> bool {
    // The last answer stands if no surface lies between the points. That takes one short ray in place of two or three
    // long ones.
    let is_inside = match *last {
        Some(last) if is_in_sight(shape, last.point, point) => last.is_inside,
        _ => shape.contains(point),
    };
    *last = Some(TestedPoint { point, is_inside });
    is_inside
}

/// Returns whether no triangle of the mesh lies between two points.
fn is_in_sight(shape: &Shape, from: DVec3, to: DVec3) -> bool {
    let ray = Ray {
        origin: from,
        direction: to - from,
    };
    let span = -SIGHT_MARGIN_FRACTION..1.0 + SIGHT_MARGIN_FRACTION;
    let first_hit = shape.bvh().first_hit(&shape.mesh, &ray, span, |_| true);
    first_hit.is_none()
}
