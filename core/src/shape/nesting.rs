//! What lies inside what. The checks and the repair both ask here.
//!
//! Every answer comes from one test. A ray is cast from a point, and each triangle that it crosses counts +1 if the
//! ray leaves through it and −1 if it enters. The sum is the winding number, which is zero outside a closed shell. A
//! ray may slip through a hole or graze an edge, so three are cast in skew directions and two must agree.
//!
//! - Summed for one shell, the test says whether another shell is inside that one: [`Enclosures::is_inside`].
//! - Summed over all shells, it says whether a point is in the material: [`Shape::contains`]. A shell with material
//!   all round it is buried: [`Shape::buried_shells`]. A loose body in a cavity is inside a shell, but is not buried.
//!
//! A shell is judged by samples of its surface, so one that crosses another may be judged either way.

use super::Shape;
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::{Mesh, Shell, ShellId, TriangleId};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;

/// The directions of the three rays. No modeller's edges run along them.
const SKEW: [DVec3; 3] = [
    DVec3::new(0.5377, 0.3188, 0.7805),
    DVec3::new(-0.7143, 0.6715, 0.1969),
    DVec3::new(0.2939, -0.7873, -0.5420),
];
/// The allowance for rounding at the ends of a ray, as a fraction of a box's diagonal.
const SLACK_FRACTION: f64 = 1e-6;
/// How far off a face a point is tried for burial when no depth is given, as a fraction of the mesh's diagonal.
const JUST_OFF_FRACTION: f64 = 1e-8;
/// A shell is tried for burial at up to this many of its faces.
const MAX_SAMPLED_FACES: usize = 32;

/// Returns what most of the three rays say. The third is cast only if the first two disagree.
#[inline]
fn majority(says_inside: impl Fn(usize) -> bool) -> bool {
    let first = says_inside(0);
    if first == says_inside(1) {
        first
    } else {
        says_inside(2)
    }
}

/// A ray's passage through one triangle.
#[derive(Clone, Copy)]
struct Crossing {
    shell: ShellId,
    /// This is +1 where the ray leaves the shell, and −1 where it enters.
    winding: i32,
}

/// Answers whether shells lie inside some chosen outer shells.
pub(super) struct Enclosures<'a> {
    shape: &'a Shape,
    /// A tree of only the outer shells, if those have under half of the triangles. A ray among many cavities would
    /// otherwise spend its time on the cavities.
    outer_tree: Option<Bvh>,
}

impl<'a> Enclosures<'a> {
    pub fn new(shape: &'a Shape, is_outer: impl Fn(&Shell) -> bool + Sync) -> Self {
        let mesh = shape.mesh();
        let outer = mesh.triangles_where(|id| shape.shell_of(id).is_some_and(&is_outer));
        let outer_tree = if 2 * outer.len() < mesh.triangles.len() {
            Some(Bvh::of_triangles(mesh, outer, shape.bounds()))
        } else {
            // The whole tree is built now, before it is asked for in parallel.
            shape.bvh();
            None
        };
        Self { shape, outer_tree }
    }

    /// Returns whether the shell `inner`, which has `triangles`, lies inside another shell that `is_wanted`.
    /// Only outer shells may be wanted.
    pub fn is_inside(
        &self,
        inner: ShellId,
        triangles: &[TriangleId],
        is_wanted: impl Fn(ShellId) -> bool,
    ) -> bool {
        let shells = &self.shape.shells().list;
        let shell = &shells[inner];
        let slack = shell.bounds.diagonal() * SLACK_FRACTION;
        let box_holds = |outer: &Shell| outer.bounds.grown(slack).contains(&shell.bounds);
        majority(|sample| {
            // The rays start just inside the first, the middle and the last triangle.
            let face = self
                .shape
                .mesh
                .points(triangles[sample * (triangles.len() - 1) / 2]);
            let inward = triangle::normal(face) * -shell.volume.signum();
            let ray = Ray {
                origin: triangle::centroid(face) + inward * slack,
                direction: SKEW[sample],
            };
            self.winds_round_origin(&ray, |outer| {
                outer != inner
                    && shells.get(outer.index()).is_some_and(box_holds)
                    && is_wanted(outer)
            })
        })
    }

    /// Returns whether some shell that `counts` has a winding number other than zero at the ray's origin.
    fn winds_round_origin(&self, ray: &Ray, counts: impl Fn(ShellId) -> bool) -> bool {
        let tree = self.outer_tree.as_ref().unwrap_or_else(|| self.shape.bvh());
        let mut crossings = Vec::new();
        self.shape.cast(tree, ray, f64::INFINITY, |crossing| {
            crossings.push(crossing)
        });
        crossings.sort_unstable_by_key(|crossing| crossing.shell);
        crossings
            .chunk_by(|a, b| a.shell == b.shell)
            .any(|of_shell| {
                let winding: i32 = of_shell.iter().map(|crossing| crossing.winding).sum();
                winding != 0 && counts(of_shell[0].shell)
            })
    }
}

impl Shape {
    /// Returns the shells that pass `is_inner` and lie in no other shell that passes `is_outer`, in rising order.
    pub(super) fn not_enclosed(
        &self,
        is_inner: impl Fn(&Shell) -> bool,
        is_outer: impl Fn(&Shell) -> bool + Sync,
    ) -> Vec<ShellId> {
        let shells = self.shells();
        let candidates = self.shells_where(is_inner);
        if candidates.is_empty() || !shells.list.iter().any(&is_outer) {
            return candidates;
        }
        let enclosures = Enclosures::new(self, &is_outer);
        let is_wanted = |outer: ShellId| is_outer(&shells.list[outer]);
        candidates
            .par_iter()
            .zip(&shells.triangles_of(&candidates))
            .filter(|(shell, triangles)| !enclosures.is_inside(**shell, triangles, is_wanted))
            .map(|(&shell, _)| shell)
            .collect()
    }

    /// Returns those of `candidates`, which is sorted, that have material just outside all of their sampled faces.
    ///
    /// With no `depth`, a buried shell may touch the outer surface. With one, in the mesh's unit, the material must
    /// be found that far off its faces, and also that far beyond its extremes along each axis.
    pub(crate) fn buried_shells(&self, candidates: &[ShellId], depth: Option<f64>) -> Vec<ShellId> {
        if candidates.is_empty() {
            return Vec::new();
        }
        // The bodies are found now, before they are asked for in parallel.
        self.bodies();
        candidates
            .par_iter()
            .zip(&self.shells().triangles_of(candidates))
            .filter(|(_, triangles)| self.is_buried(triangles, depth))
            .map(|(&shell, _)| shell)
            .collect()
    }

    fn is_buried(&self, triangles: &[TriangleId], depth: Option<f64>) -> bool {
        let offset = depth.unwrap_or_else(|| self.bounds().diagonal() * JUST_OFF_FRACTION);
        let is_covered = |point: DVec3, outward: DVec3| self.contains(point + outward * offset);
        let faces_are_covered = triangles
            .iter()
            .step_by(triangles.len().div_ceil(MAX_SAMPLED_FACES))
            .map(|&id| self.mesh.points(id))
            .all(|face| is_covered(triangle::centroid(face), triangle::normal(face)));
        if !faces_are_covered || depth.is_none() {
            return faces_are_covered;
        }
        let mut directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        directions.all(|outward| {
            extreme(&self.mesh, triangles, outward).is_none_or(|point| is_covered(point, outward))
        })
    }

    /// Returns whether the point is in the material, which is where the winding number is positive.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        if self.bounds().distance_squared(point) > 0.0 {
            return false;
        }
        match &self.bodies().closed_shell_boxes {
            Some(boxes) => self.closed_shells_contain(point, boxes, |_| true),
            None => majority(|sample| {
                let ray = Ray {
                    origin: point,
                    direction: SKEW[sample],
                };
                self.winding_within(self.bounds(), &ray, |_| true) > 0
            }),
        }
    }

    /// Returns whether the point is in the material of a body other than that of `triangle`. In an open mesh, where
    /// bodies cannot be told apart, any material near another shell counts.
    pub(crate) fn another_body_contains(&self, point: DVec3, triangle: TriangleId) -> bool {
        if !self.may_meet_another_shell(Bounds::EMPTY.with(point), triangle) {
            return false;
        }
        let is_other = |shell: &Shell| self.body_of(shell.first_triangle) != self.body_of(triangle);
        match &self.bodies().closed_shell_boxes {
            Some(boxes) => self.closed_shells_contain(point, boxes, is_other),
            None => self.contains(point),
        }
    }

    /// Does the work of [`Self::contains`] where every shell is closed. A closed shell adds nothing to the winding
    /// number outside its box. So only the shells whose boxes hold the point are counted, and each ray goes forward or
    /// backward, whichever leaves those boxes sooner.
    fn closed_shells_contain(
        &self,
        point: DVec3,
        boxes: &Bvh,
        is_wanted: impl Fn(&Shell) -> bool,
    ) -> bool {
        let shells = &self.shells().list;
        let box_holds =
            |shell: &Shell| shell.bounds.distance_squared(point) == 0.0 && is_wanted(shell);
        let counts = |shell: ShellId| shells.get(shell.index()).is_some_and(box_holds);
        let around: Bounds = boxes
            .overlapping(Bounds::EMPTY.with(point))
            .map(ShellId)
            .filter(|&shell| counts(shell))
            .map(|shell| shells[shell].bounds)
            .collect();
        if around.is_empty() {
            return false;
        }
        majority(|sample| {
            let skew = SKEW[sample];
            let is_shorter_backward =
                exit_distance(around, point, -skew) < exit_distance(around, point, skew);
            let direction = if is_shorter_backward { -skew } else { skew };
            let ray = Ray {
                origin: point,
                direction,
            };
            self.winding_within(around, &ray, counts) > 0
        })
    }

    /// Returns the winding number at the ray's origin of the shells that count, which must all lie within `bounds`.
    fn winding_within(&self, bounds: Bounds, ray: &Ray, counts: impl Fn(ShellId) -> bool) -> i32 {
        let length =
            exit_distance(bounds, ray.origin, ray.direction) + bounds.diagonal() * SLACK_FRACTION;
        let mut winding = 0;
        self.cast(self.bvh(), ray, length, |crossing| {
            if counts(crossing.shell) {
                winding += crossing.winding;
            }
        });
        winding
    }

    /// Calls `each` for every triangle of `tree` that the ray crosses within `length`, in no set order.
    #[inline]
    fn cast(&self, tree: &Bvh, ray: &Ray, length: f64, mut each: impl FnMut(Crossing)) {
        let shell_of_triangle = &self.shells().of_triangle;
        tree.all_hits(&self.mesh, ray, length, |hit| {
            each(Crossing {
                shell: shell_of_triangle[hit.triangle],
                winding: if hit.from_front { -1 } else { 1 },
            });
        });
    }
}

/// Returns how far a ray from a point within `bounds` goes before it leaves them.
#[inline]
fn exit_distance(bounds: Bounds, point: DVec3, direction: DVec3) -> f64 {
    ((bounds.min - point) / direction)
        .max((bounds.max - point) / direction)
        .min_element()
}

/// Returns the corner of `triangles` that lies farthest along `direction`.
fn extreme(mesh: &Mesh, triangles: &[TriangleId], direction: DVec3) -> Option<DVec3> {
    triangles
        .iter()
        .flat_map(|&id| mesh.points(id))
        .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
}
