//! First guesses at the motion between two surfaces.

use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, TriangleId};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::cmp::Ordering;
use std::f64::consts::{PI, SQRT_2, TAU};

/// This many triangles of the moving mesh are sought in the fixed one.
const SOUGHT_TRIANGLES: usize = 12;
/// A triangle with more than this fraction of another's area counts as the same size.
const SAME_SIZE_FRACTION: f64 = 0.99;
/// At most this many guesses come from congruent triangles, of which a regular mesh has very many.
const MAX_CONGRUENT: usize = 2000;
/// This many turns leave no orientation more than about 20° from one of them.
const SPREAD_TURNS: usize = 1200;

/// Returns the motions that lay one of the largest triangles of `moving` on a triangle of `fixed`
/// whose sides are the same to within `slack`.
pub(super) fn from_congruent_triangles(moving: &Mesh, fixed: &Mesh, slack: f64) -> Vec<DAffine3> {
    let sought: Vec<_> = largest_triangles(moving).map(Measured::of).collect();
    let motions = fixed.par_triangle_ids().flat_map_iter(|id| {
        let candidates = Measured::of(fixed.points(id)).rotations();
        sought.iter().flat_map(move |wanted| {
            let candidates = candidates.into_iter();
            candidates.filter_map(move |candidate| wanted.motion_onto(&candidate, slack))
        })
    });
    let mut guesses: Vec<DAffine3> = motions.filter(DAffine3::is_finite).collect();
    log::debug!(
        "{} pairs of triangles are congruent, and at most {MAX_CONGRUENT} are tried",
        guesses.len()
    );
    guesses.truncate(MAX_CONGRUENT);
    guesses
}

/// Returns the largest triangles, one of each size, so that a change to the largest faces still
/// leaves others.
fn largest_triangles(mesh: &Mesh) -> impl Iterator<Item = Triangle> {
    let mut by_area: Vec<(f64, TriangleId)> = mesh
        .triangle_ids()
        .map(|id| (triangle::area(mesh.points(id)), id))
        .collect();
    by_area.par_sort_unstable_by(|a, b| b.partial_cmp(a).unwrap_or(Ordering::Equal));
    by_area.dedup_by(|(smaller, _), (kept, _)| *smaller > SAME_SIZE_FRACTION * *kept);
    let largest = by_area.into_iter().take(SOUGHT_TRIANGLES);
    largest.map(|(_, id)| mesh.points(id))
}

/// A triangle, with the lengths of the sides that leave its three corners.
#[derive(Clone, Copy)]
struct Measured {
    corners: Triangle,
    sides: DVec3,
}

impl Measured {
    fn of(corners: Triangle) -> Self {
        let [a, b, c] = corners;
        Self {
            corners,
            sides: DVec3::new(a.distance(b), b.distance(c), c.distance(a)),
        }
    }

    /// Returns the same triangle starting from each of its corners.
    fn rotations(self) -> [Self; 3] {
        let [a, b, c] = self.corners;
        [
            self,
            Self {
                corners: [b, c, a],
                sides: self.sides.yzx(),
            },
            Self {
                corners: [c, a, b],
                sides: self.sides.zxy(),
            },
        ]
    }

    /// Returns the motion that lays this triangle on `other`, corner on corner, if they are
    /// congruent.
    fn motion_onto(&self, other: &Self, slack: f64) -> Option<DAffine3> {
        let is_congruent = other.sides.abs_diff_eq(self.sides, slack);
        is_congruent.then(|| other.frame() * self.frame().inverse())
    }

    /// Returns the frame at its centroid that has X along its first side and Z along its normal.
    fn frame(&self) -> DAffine3 {
        let [a, b, _] = self.corners;
        let along = (b - a).normalize();
        let normal = triangle::normal(self.corners);
        let axes = DMat3::from_cols(along, normal.cross(along), normal);
        DAffine3::from_mat3_translation(axes, triangle::centroid(self.corners))
    }
}

/// Returns turns that are spread evenly over all orientations, on a super-Fibonacci spiral
/// (Alexa, 2022).
pub(super) fn spread_turns() -> impl Iterator<Item = DQuat> {
    /// The spiral's two irrational periods. The second solves x⁴ = x + 4.
    const PERIODS: [f64; 2] = [SQRT_2, 1.533_751_168_755_204];
    (0..SPREAD_TURNS).map(|index| {
        let step = index as f64 + 0.5;
        let fraction = step / SPREAD_TURNS as f64;
        let [(x, y), (z, w)] = PERIODS.map(|period| (TAU * step / period).sin_cos());
        let [growing, shrinking] = [fraction, 1.0 - fraction].map(f64::sqrt);
        DQuat::from_xyzw(x * growing, y * growing, z * shrinking, w * shrinking)
    })
}

/// Returns a turn for every degree about `axis`, both ways up.
pub(super) fn spins(axis: DVec3) -> impl Iterator<Item = DQuat> {
    let upside_down = DQuat::from_axis_angle(axis.any_orthonormal_vector(), PI);
    (0..360).flat_map(move |degrees| {
        let spin = DQuat::from_axis_angle(axis, f64::from(degrees).to_radians());
        [DQuat::IDENTITY, upside_down].map(|flip| spin * flip)
    })
}

/// Returns the directions in which the surface spreads most and least about `centre`. An axis of
/// symmetry is one of them.
pub(super) fn principal_axes(mesh: &Mesh, centre: DVec3) -> [DVec3; 2] {
    let spread: DMat3 = mesh
        .triangle_ids()
        .map(|id| second_moment(mesh.points(id), centre))
        .sum();
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    // `reversed` has the eigenvectors of `spread`, with the order of their eigenvalues reversed.
    let reversed = DMat3::IDENTITY * trace - spread;
    [spread, reversed].map(dominant_eigenvector)
}

/// Returns twelve times the second moment of a triangle's area about `centre`.
fn second_moment(face: Triangle, centre: DVec3) -> DMat3 {
    let outer = |arm: DVec3| DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
    let arms = face.map(|corner| corner - centre);
    let of_corners: DMat3 = arms.into_iter().map(outer).sum();
    (of_corners + outer(arms.into_iter().sum())) * triangle::area(face)
}

/// Finds the eigenvector that has the largest eigenvalue, by power iteration.
fn dominant_eigenvector(matrix: DMat3) -> DVec3 {
    const ITERATIONS: usize = 500;
    /// Any direction will do that is unlikely to be perpendicular to the answer.
    const START: DVec3 = DVec3::new(0.53, 0.31, 0.79);
    let mut axis = START;
    for _ in 0..ITERATIONS {
        axis = (matrix * axis).normalize_or(axis);
    }
    axis.normalize()
}
