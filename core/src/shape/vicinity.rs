//! Whether a point near one body of a mesh is inside another, where every shell is closed.
//!
//! The wall check asks this for every thin spot, and a ray through the whole mesh would cost too much. A winding number
//! changes only where a path crosses a face, though. So a [`Walk`] carries the winding numbers from each small box to
//! the next, and within a box, its [`Vicinity`] tests a short path against the few faces that other bodies have there.

use super::Shape;
use crate::base::cached;
use crate::geometry::{Bounds, Ray, Triangle, triangle};
use crate::spatial::{Branch, CompactBox};
use glam::DVec3;
use smallvec::SmallVec;

/// Where a box has its *anchor*, as fractions of its sides. No modeller's edges run through such a point.
const ANCHOR_FRACTIONS: DVec3 = DVec3::new(0.447_213_6, 0.539_344_7, 0.582_575_7);
/// Past this many faces in a box, the BVH finds those on a path sooner than a list does.
const MAX_LISTED_FACES: usize = 96;
/// This stands for the body of a branch that has faces of several.
const SEVERAL_BODIES: u32 = u32::MAX;

/// A point that moves through a mesh, and knows which bodies it is in.
pub(crate) struct Walk<'a> {
    shape: &'a Shape,
    position: DVec3,
    /// Each body whose winding number there is not zero, with that number.
    windings: SmallVec<[(usize, i32); 4]>,
    /// The last vicinity, if it had no faces. The walk may have stayed behind it.
    last_clear: Option<Vicinity>,
}

/// What the bodies of a mesh have within a box, apart from one that may be ignored.
#[derive(Clone)]
pub(crate) struct Vicinity {
    ignored_body: Option<usize>,
    anchor: DVec3,
    /// The sum of their winding numbers at the anchor.
    winding: i32,
    /// Their faces that may reach into the box, or `None` if those are too many to list.
    faces: Option<Vec<(CompactBox, Triangle)>>,
}

impl<'a> Walk<'a> {
    /// Starts outside the mesh. Returns `None` unless every shell is closed, and the BVH leaves no face out.
    pub fn through(shape: &'a Shape) -> Option<Self> {
        let bounds = shape.bounds();
        let is_closed = shape.bodies().closed_shell_boxes.is_some();
        (is_closed && shape.bvh().copies.is_empty()).then(|| Self {
            shape,
            position: bounds.max + ANCHOR_FRACTIONS * bounds.diagonal(),
            windings: SmallVec::new(),
            last_clear: None,
        })
    }

    /// Moves into a box, and returns what the bodies other than `ignored_body` have there.
    pub fn vicinity(&mut self, bounds: Bounds, ignored_body: Option<usize>) -> Vicinity {
        let anchor = bounds.min + bounds.size() * ANCHOR_FRACTIONS;
        let vicinity = self
            .clear_vicinity(bounds, anchor, ignored_body)
            .unwrap_or_else(|| {
                self.move_to(anchor);
                let windings = self.windings.iter();
                let others = windings.filter(|(body, _)| Some(*body) != ignored_body);
                Vicinity {
                    ignored_body,
                    anchor,
                    winding: others.map(|(_, winding)| winding).sum(),
                    faces: self
                        .shape
                        .faces_of_others(bounds, ignored_body, MAX_LISTED_FACES),
                }
            });
        let is_clear = vicinity.faces.as_ref().is_some_and(Vec::is_empty);
        self.last_clear = is_clear.then(|| vicinity.clone());
        vicinity
    }

    /// Returns the vicinity of a box, if no other body has a face in it or on the way from the last one. The walk then
    /// need not cross the many faces of the ignored body.
    fn clear_vicinity(
        &mut self,
        bounds: Bounds,
        anchor: DVec3,
        ignored_body: Option<usize>,
    ) -> Option<Vicinity> {
        let last = self
            .last_clear
            .take()
            .filter(|last| last.ignored_body == ignored_body)?;
        self.shape
            .faces_of_others(bounds.with(last.anchor), ignored_body, 0)?;
        Some(Vicinity { anchor, ..last })
    }

    fn move_to(&mut self, target: DVec3) {
        let windings = &mut self.windings;
        self.shape
            .cross_path(self.position, target, |body, change| {
                match windings.iter_mut().find(|(known, _)| *known == body) {
                    Some((_, winding)) => *winding += change,
                    None => windings.push((body, change)),
                }
                windings.retain(|(_, winding)| *winding != 0);
            });
        self.position = target;
    }
}

impl Vicinity {
    /// Returns whether a point within its box is inside one of the other bodies of `shape`.
    #[inline]
    pub fn contains(&self, shape: &Shape, point: DVec3) -> bool {
        let mut winding = self.winding;
        match &self.faces {
            Some(faces) if faces.is_empty() => {}
            Some(faces) => {
                let path = path_between(self.anchor, point);
                let around = shape
                    .bvh()
                    .compact_box(Bounds::from_iter([self.anchor, point]));
                for (_, face) in faces.iter().filter(|(bounds, _)| bounds.overlaps(&around)) {
                    if let Some((distance, from_front)) = triangle::hit(*face, &path)
                        && (0.0..1.0).contains(&distance)
                    {
                        winding += winding_change(from_front);
                    }
                }
            }
            None => shape.cross_path(self.anchor, point, |body, change| {
                if Some(body) != self.ignored_body {
                    winding += change;
                }
            }),
        }
        winding > 0
    }
}

/// Returns the ray that reaches `to` at the distance 1.
fn path_between(from: DVec3, to: DVec3) -> Ray {
    Ray {
        origin: from,
        direction: to - from,
    }
}

/// A path that meets a face from the front enters its body.
fn winding_change(from_front: bool) -> i32 {
    if from_front { 1 } else { -1 }
}

impl Shape {
    /// Calls `each` for every face between two points, with its body and the change of that body's winding number.
    fn cross_path(&self, from: DVec3, to: DVec3, mut each: impl FnMut(usize, i32)) {
        self.bvh()
            .all_hits(&self.mesh, &path_between(from, to), 1.0, |hit| {
                each(self.body_of(hit.triangle), winding_change(hit.from_front));
            });
    }

    /// Returns the faces of the other bodies that may reach into a box, or `None` if there are more than `max_count`.
    fn faces_of_others(
        &self,
        bounds: Bounds,
        ignored_body: Option<usize>,
        max_count: usize,
    ) -> Option<Vec<(CompactBox, Triangle)>> {
        let bvh = self.bvh();
        let ignored = ignored_body.map(|body| (body, self.body_by_node()));
        let wanted = bvh.compact_box(bounds);
        let corners = bounds.corners();
        let may_hold_one = |branch: Branch| {
            ignored.is_none_or(|(body, by_node)| by_node[branch.index] as usize != body)
                && branch.may_touch(&wanted, &corners)
        };
        let mut faces = Vec::new();
        for id in bvh.triangles_where(may_hold_one) {
            if Some(self.body_of(id)) == ignored_body {
                continue;
            }
            let face = self.mesh.points(id);
            let around = bvh.compact_box(Bounds::of_triangle(face));
            if around.overlaps(&wanted) && plane_meets(face, bounds) {
                if faces.len() == max_count {
                    return None;
                }
                faces.push((around, face));
            }
        }
        Some(faces)
    }

    /// Returns, for each node of the BVH, the body of all its faces, or [`SEVERAL_BODIES`].
    pub(crate) fn body_by_node(&self) -> &[u32] {
        let common = |a: u32, b: u32| if a == b { a } else { SEVERAL_BODIES };
        let bvh = self.bvh();
        let body_in = |slot: usize| self.body_of(bvh.order()[slot]) as u32;
        cached(&self.bodies().body_by_node, || bvh.gather(body_in, common)).as_slice()
    }
}

/// Returns whether the plane of a face passes through a box.
fn plane_meets(face: Triangle, bounds: Bounds) -> bool {
    let normal = triangle::cross(face);
    normal.dot(bounds.centre() - face[0]).abs() <= normal.abs().dot(bounds.size()) / 2.0
}
