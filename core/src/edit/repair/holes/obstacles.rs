//! Whether a patch keeps clear of the surface that is there.

use super::hole::Hole;
use crate::base::position_key;
use crate::geometry::{Bounds, Ray, Triangle, triangle, triangles_meet};
use crate::mesh::ShellId;
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Two triangles on one edge lie on each other if they are within about 1° of back to back. Rounding may keep them
/// from touching, so the exact test is not enough.
const FOLDED_COSINE: f64 = -0.9998;

/// An edge by the positions of its ends, in its direction.
pub type EdgeKey = [[u64; 3]; 2];

pub fn edge_key(ends: [DVec3; 2]) -> EdgeKey {
    ends.map(position_key)
}

/// Returns whether no surface lies between two points.
pub fn is_in_sight(origin: DVec3, target: DVec3, shape: &Shape) -> bool {
    let ray = Ray {
        origin,
        direction: target - origin,
    };
    shape
        .bvh()
        .first_hit(shape.mesh(), &ray, 0.0..1.0, |_| true)
        .is_none()
}

/// The surface that a patch on some rims must not meet. It uses the shape's BVH.
pub struct Obstacles<'a> {
    shape: &'a Shape,
    /// The shells beside the rims. Other shells may overlap these, and so may be crossed.
    shells: FxHashSet<ShellId>,
    /// Whether other shells count too.
    counts_all_shells: bool,
    /// The flat hole whose islands do not count, if there is one.
    flat_hole: Option<&'a Hole>,
    /// The sides of the rims, which are the only edges that the patch may share with the mesh.
    rim_sides: FxHashSet<EdgeKey>,
    /// The number of triangles that have been tested against so far.
    pub tests: usize,
}

impl<'a> Obstacles<'a> {
    pub fn around<'b>(rims: impl IntoIterator<Item = &'b Hole>, shape: &'a Shape) -> Self {
        let mut shells = FxHashSet::default();
        let mut rim_sides = FxHashSet::default();
        for rim in rims {
            shells.extend(
                rim.sides
                    .iter()
                    .map(|side| shape.shells().of_triangle[side.beside]),
            );
            rim_sides.extend(rim.edges().map(edge_key));
        }
        Self {
            shape,
            shells,
            counts_all_shells: false,
            flat_hole: None,
            rim_sides,
            tests: 0,
        }
    }

    /// Returns the obstacles to a flat face. Surface that only comes up to its plane may be an island in it.
    pub fn to_flat_face(hole: &'a Hole, shape: &'a Shape) -> Self {
        Self {
            flat_hole: Some(hole),
            ..Self::around([hole], shape)
        }
    }

    pub fn of_all_shells(self) -> Self {
        Self {
            counts_all_shells: true,
            ..self
        }
    }

    pub fn allow_all(&mut self, patch: &[Triangle]) -> bool {
        patch.iter().all(|&face| self.allow(face))
    }

    /// Returns the area of the patch's triangles that are not allowed.
    pub fn area_clashing(&mut self, patch: &[Triangle]) -> f64 {
        patch
            .iter()
            .copied()
            .filter(|&face| !self.allow(face))
            .map(triangle::area)
            .sum()
    }

    /// Returns whether a face neither crosses nor covers the surface, nor repeats one of its edges.
    pub fn allow(&mut self, face: Triangle) -> bool {
        let shape = self.shape;
        for id in shape.bvh().triangles_overlapping(Bounds::of_triangle(face)) {
            self.tests += 1;
            let counts =
                self.counts_all_shells || self.shells.contains(&shape.shells().of_triangle[id]);
            if counts && self.clashes(face, shape.mesh.points(id)) {
                return false;
            }
        }
        true
    }

    fn clashes(&self, face: Triangle, obstacle: Triangle) -> bool {
        let has_normals = !triangle::is_degenerate(face) && !triangle::is_degenerate(obstacle);
        let is_shared = |ends: &[DVec3; 2]| ends.iter().all(|end| obstacle.contains(end));
        for shared in triangle::edges(face).into_iter().filter(is_shared) {
            let is_folded = has_normals
                && triangle::normal(face).dot(triangle::normal(obstacle)) < FOLDED_COSINE;
            if is_folded || !self.rim_sides.contains(&edge_key(shared)) {
                return true;
            }
        }
        has_normals && !self.may_be_island(obstacle) && triangles_meet(obstacle, face)
    }

    fn may_be_island(&self, obstacle: Triangle) -> bool {
        self.flat_hole.is_some_and(|hole| {
            let heights = DVec3::from(obstacle.map(|corner| hole.local(corner).z));
            (heights.min_element() < -hole.rounding()) != (heights.max_element() > hole.rounding())
        })
    }
}
