//! Sixteen beams in SIMD lanes, and the separating-axis tests of one box or triangle against all of
//! them.
//!
//! The tests are in single precision, in a space where the beams fill the cube from -1 to 1. They say "apart" only
//! beyond any rounding, and no axis has to be exact, since both shapes are projected on it. No multiply and add are
//! fused, so every processor gives the same answer. Every function is inlined, to get the instruction set that the
//! caller chose.

use super::beams::{Beam, PACKET_BEAMS};
use super::{Bvh, CompactBox, Obb};
use crate::geometry::{Bounds, Triangle};
use crate::mesh::VertexId;
use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use glam::{DVec3, Vec3A};

/// The error of a projection on a unit axis, as a fraction of the largest coordinate, with a margin
/// of two.
const ROUNDING: f32 = 1e-6;
/// This length is added to each edge, so that the sides of a ray, which has no edges, get a
/// direction too. Its unit is the packet's radius.
const NUDGE: f32 = 1e-12;
/// An axis is divided by at least this length when it is normalized, so that zero gives no NaN.
const MIN_AXIS_LENGTH: f32 = 1e-18;

/// The minimum radius of a packet, in the mesh's unit. It keeps the scale of a single point finite.
const MIN_RADIUS: f32 = 1e-30;

// A packet's vectors are gathered in rows before they are loaded. The first three are the corners.
const DIRECTION_ROW: usize = 3;
const MIN_ROW: usize = 4;
const MAX_ROW: usize = 5;

/// One vector in each lane.
#[derive(Clone, Copy)]
struct Vectors<S: Simd> {
    x: f32x16<S>,
    y: f32x16<S>,
    z: f32x16<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    fn splat(simd: S, vector: Vec3A) -> Self {
        Self {
            x: vector.x.simd_into(simd),
            y: vector.y.simd_into(simd),
            z: vector.z.simd_into(simd),
        }
    }

    #[inline(always)]
    fn load(simd: S, [x, y, z]: &[[f32; PACKET_BEAMS]; 3]) -> Self {
        Self {
            x: (*x).simd_into(simd),
            y: (*y).simd_into(simd),
            z: (*z).simd_into(simd),
        }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
            z: self.z - other.z,
        }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self {
            x: self.x.abs(),
            y: self.y.abs(),
            z: self.z.abs(),
        }
    }

    #[inline(always)]
    fn normalize(self) -> Self {
        let scale = self.dot(self).sqrt().max(MIN_AXIS_LENGTH).recip();
        Self {
            x: self.x * scale,
            y: self.y * scale,
            z: self.z * scale,
        }
    }
}

/// The interval that a shape covers on an axis, in each lane.
#[derive(Clone, Copy)]
struct Span<S: Simd> {
    low: f32x16<S>,
    high: f32x16<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn over(a: f32x16<S>, b: f32x16<S>, c: f32x16<S>) -> Self {
        Self {
            low: a.min(b).min(c),
            high: a.max(b).max(c),
        }
    }

    #[inline(always)]
    fn of_triangle(axis: Vectors<S>, [a, b, c]: &[Vectors<S>; 3]) -> Self {
        Self::over(axis.dot(*a), axis.dot(*b), axis.dot(*c))
    }

    #[inline(always)]
    fn around(middle: f32x16<S>, radius: f32x16<S>) -> Self {
        Self {
            low: middle - radius,
            high: middle + radius,
        }
    }

    /// Returns the interval that this one covers as it moves a signed distance.
    #[inline(always)]
    fn swept(self, by: f32x16<S>) -> Self {
        Self {
            low: self.low + by.min(0.0),
            high: self.high + by.max(0.0),
        }
    }

    /// Returns the lanes in which the gap between the two is more than `slack`. A lane whose number
    /// overflowed is not among them.
    #[inline(always)]
    fn is_apart(self, other: Self, slack: f32) -> mask32x16<S> {
        (self.low - other.high).simd_gt(slack) | (other.low - self.high).simd_gt(slack)
    }
}

/// The mapping from a mesh's space to a packet's.
struct Space {
    tree_origin: DVec3,
    /// The packet's middle in the tree's space, where single precision holds it exactly.
    offset: Vec3A,
    scale: f64,
}

impl Space {
    /// Returns the space in which `bounds`, a box of the tree's space, just fits the cube from -1 to 1.
    #[inline(always)]
    fn around(bounds: CompactBox, tree_origin: DVec3) -> Self {
        let offset = bounds.min.midpoint(bounds.max);
        let radius =
            (bounds.max - bounds.min).max_element() / 2.0 + offset.abs().max_element() * ROUNDING;
        Self {
            tree_origin,
            offset,
            scale: 1.0 / f64::from(radius.max(MIN_RADIUS)),
        }
    }

    #[inline(always)]
    fn point(&self, point: DVec3) -> Vec3A {
        ((point - self.tree_origin - self.offset.as_dvec3()) * self.scale).as_vec3a()
    }
}

/// Up to sixteen beams, one in each lane. The lanes past the last beam hold nothing of meaning.
pub(super) struct Packet<S: Simd> {
    simd: S,
    space: Space,
    /// The low corner of each beam's [`CompactBox`], and then the high one.
    min: Vectors<S>,
    max: Vectors<S>,
    /// The largest [`CompactBox::extent_sum`] of those boxes.
    pub extent_sum: f32,
    corners: [Vectors<S>; 3],
    length: f32x16<S>,

    /// Each beam's direction, and then the normals of its sides.
    axes: [Vectors<S>; 4],
    /// The interval that each beam covers on each of those axes.
    spans: [Span<S>; 4],
    /// The low and the high half of each beam's tags.
    tags: [u32x16<S>; 2],
    spared: [u32x16<S>; 3],
    /// If every beam is a ray, the cross product of each one's direction and origin.
    ray_moments: Option<Vectors<S>>,
}

/// Converts a mask to a set of beams.
#[inline(always)]
fn lanes<S: Simd>(mask: mask32x16<S>) -> u32 {
    mask.to_bitmask() as u32
}

impl<S: Simd> Packet<S> {
    #[inline(always)]
    pub fn new(simd: S, tree: &Bvh, beams: &[Beam]) -> Self {
        let mut vectors = [[[0.0; PACKET_BEAMS]; 3]; 6];
        let mut set = |row: usize, lane: usize, vector: Vec3A| {
            let [x, y, z] = &mut vectors[row];
            (x[lane], y[lane], z[lane]) = (vector.x, vector.y, vector.z);
        };
        let mut bounds = CompactBox::EMPTY;
        let mut extent_sum = 0.0_f32;
        for (lane, beam) in (0..PACKET_BEAMS).zip(beams) {
            let beam_box = tree.compact_box(beam.bounds());
            set(MIN_ROW, lane, beam_box.min);
            set(MAX_ROW, lane, beam_box.max);
            bounds = bounds.union(beam_box);
            extent_sum = extent_sum.max(beam_box.extent_sum());
        }
        let space = Space::around(bounds, tree.origin);

        let mut lengths = [0.0; PACKET_BEAMS];
        // The rows are the low and high halves of the tags, and then the three spared vertices.
        let mut words = [[0; PACKET_BEAMS]; 5];
        for (lane, beam) in (0..PACKET_BEAMS).zip(beams) {
            for (row, corner) in beam.corners.into_iter().enumerate() {
                set(row, lane, space.point(corner));
            }
            set(DIRECTION_ROW, lane, beam.direction.as_vec3a());
            lengths[lane] = (beam.length * space.scale) as f32;
            let [a, b, c] = beam.spared_vertices.map(|vertex| vertex.0);
            let values = [beam.tags as u32, (beam.tags >> 32) as u32, a, b, c];
            for (word, value) in words.iter_mut().zip(values) {
                word[lane] = value;
            }
        }
        let corners = [
            Vectors::load(simd, &vectors[0]),
            Vectors::load(simd, &vectors[1]),
            Vectors::load(simd, &vectors[2]),
        ];
        let direction = Vectors::load(simd, &vectors[DIRECTION_ROW]);
        let length = lengths.simd_into(simd);
        let mut axes = [direction; 4];
        let mut spans = [Span::of_triangle(direction, &corners).swept(length); 4];
        for side in 0..3 {
            let nudge = Vectors::splat(simd, Vec3A::AXES[side] * NUDGE);
            axes[side + 1] = corners[(side + 1) % 3]
                .minus(corners[side])
                .minus(nudge)
                .cross(direction)
                .normalize();
            spans[side + 1] = Span::of_triangle(axes[side + 1], &corners)
                .swept(axes[side + 1].dot(direction) * length);
        }
        Self {
            simd,
            space,
            min: Vectors::load(simd, &vectors[MIN_ROW]),
            max: Vectors::load(simd, &vectors[MAX_ROW]),
            extent_sum,
            corners,
            length,
            axes,
            spans,
            ray_moments: beams
                .iter()
                .all(Beam::is_ray)
                .then_some(direction.cross(corners[0])),
            tags: [words[0].simd_into(simd), words[1].simd_into(simd)],
            spared: [
                words[2].simd_into(simd),
                words[3].simd_into(simd),
                words[4].simd_into(simd),
            ],
        }
    }

    /// Returns the beams that have one of these tags.
    #[inline(always)]
    pub fn tagged(&self, tags: u64) -> u32 {
        lanes(((self.tags[0] & tags as u32) | (self.tags[1] & (tags >> 32) as u32)).simd_ne(0))
    }

    /// Returns the beams that ignore a triangle on these vertices.
    #[inline(always)]
    pub fn sparing(&self, vertices: [VertexId; 3]) -> u32 {
        let [a, b, c] = vertices.map(|vertex| vertex.0);
        let mut shared = mask32x16::splat(self.simd, false);
        for spared in &self.spared {
            shared |= spared.simd_eq(a) | spared.simd_eq(b) | spared.simd_eq(c);
        }
        lanes(shared)
    }

    /// Returns the beams whose boxes meet this one.
    #[inline(always)]
    pub fn near(&self, bounds: CompactBox) -> u32 {
        let (min, max) = (
            Vectors::splat(self.simd, bounds.min),
            Vectors::splat(self.simd, bounds.max),
        );
        let is_high_enough =
            self.max.x.simd_ge(min.x) & self.max.y.simd_ge(min.y) & self.max.z.simd_ge(min.z);
        lanes(
            is_high_enough
                & self.min.x.simd_le(max.x)
                & self.min.y.simd_le(max.y)
                & self.min.z.simd_le(max.z),
        )
    }

    /// Returns the interval that each beam covers on an axis.
    #[inline(always)]
    fn span_on(&self, axis: Vectors<S>) -> Span<S> {
        Span::of_triangle(axis, &self.corners).swept(axis.dot(self.axes[0]) * self.length)
    }

    /// Returns the beams that surely miss a node's box.
    #[inline(always)]
    pub fn apart_from_box(&self, bounds: CompactBox) -> u32 {
        let scale = self.space.scale as f32;
        let offset = self.space.offset;
        let (min, max) = ((bounds.min - offset) * scale, (bounds.max - offset) * scale);
        // The box was rounded in the tree's space.
        let largest = min.abs().max(max.abs()) + offset.abs() * (scale / 8.0);
        let slack = ROUNDING * (1.0 + largest.max_element());
        let middle = Vectors::splat(self.simd, min.midpoint(max));
        let half = Vectors::splat(self.simd, (max - min) / 2.0);
        let mut apart = mask32x16::splat(self.simd, false);
        for (axis, span) in self.axes.iter().zip(&self.spans) {
            apart |= span.is_apart(
                Span::around(axis.dot(middle), axis.abs().dot(half)),
                2.0 * slack,
            );
        }
        lanes(apart)
    }

    /// Returns the beams that surely miss an OBB.
    #[inline(always)]
    pub fn apart_from_obb(&self, obb: &Obb) -> u32 {
        let Bounds { min, max } = obb.local;
        let to_world = obb.to_local.transpose();
        let middle = self.space.point(to_world * min.midpoint(max));
        let half = ((max - min) * (self.space.scale / 2.0)).as_vec3a();
        let slack = 2.0 * ROUNDING * (1.0 + middle.abs().max_element() + half.element_sum());
        let middle = Vectors::splat(self.simd, middle);
        let mut apart = mask32x16::splat(self.simd, false);
        // These gather the OBB's radius along each of the beams' axes.
        let mut radii = [f32x16::splat(self.simd, 0.0); 4];
        for side in 0..3 {
            let box_axis = Vectors::splat(self.simd, to_world.col(side).as_vec3a());
            apart |= self.span_on(box_axis).is_apart(
                Span::around(box_axis.dot(middle), half[side].simd_into(self.simd)),
                slack,
            );
            for (radius, axis) in radii.iter_mut().zip(&self.axes) {
                *radius += axis.dot(box_axis).abs() * half[side];
            }
        }
        for ((axis, span), radius) in self.axes.iter().zip(&self.spans).zip(radii) {
            apart |= span.is_apart(Span::around(axis.dot(middle), radius), slack);
        }
        lanes(apart)
    }

    /// Returns those of `beams` that may reach a triangle.
    #[inline(always)]
    pub fn reaching_triangle(&self, beams: u32, [a, b, c]: Triangle) -> u32 {
        let points @ [a, b, c] = [
            self.space.point(a),
            self.space.point(b),
            self.space.point(c),
        ];
        let slack = ROUNDING * (1.0 + a.abs().max(b.abs()).max(c.abs()).max_element());
        if let Some(moments) = self.ray_moments {
            return beams & !self.rays_apart_from(points, moments, slack);
        }
        let corners = [
            Vectors::splat(self.simd, a),
            Vectors::splat(self.simd, b),
            Vectors::splat(self.simd, c),
        ];
        let mut apart = mask32x16::splat(self.simd, false);
        for (axis, span) in self.axes.iter().zip(&self.spans) {
            apart |= span.is_apart(Span::of_triangle(*axis, &corners), slack);
        }
        if beams & !lanes(apart) == 0 {
            return 0;
        }
        // The remaining axes are perpendicular to one of the triangle's edges and to each beam's direction.
        for side in 0..3 {
            let edge = points[(side + 1) % 3] - points[side];
            let axis = Vectors::splat(self.simd, edge).cross(self.axes[0]);
            let slack = 2.0 * slack * edge.abs().element_sum() + f32::MIN_POSITIVE;
            apart |= Span::of_triangle(axis, &self.corners)
                .is_apart(Span::of_triangle(axis, &corners), slack);
        }
        beams & !lanes(apart)
    }

    /// Returns the rays whose lines surely miss a triangle, since they pass one of its edges on the left and another on
    /// the right (Plücker coordinates).
    #[inline(always)]
    fn rays_apart_from(&self, corners: [Vec3A; 3], moments: Vectors<S>, slack: f32) -> u32 {
        let mut on_the_left = mask32x16::splat(self.simd, false);
        let mut on_the_right = on_the_left;
        for side in 0..3 {
            let edge = corners[(side + 1) % 3] - corners[side];
            let turn = self.axes[0].dot(Vectors::splat(self.simd, corners[side].cross(edge)))
                - moments.dot(Vectors::splat(self.simd, edge));
            let slack = 2.0 * slack * edge.abs().element_sum() + f32::MIN_POSITIVE;
            on_the_left |= turn.simd_gt(slack);
            on_the_right |= turn.simd_lt(-slack);
        }
        lanes(on_the_left & on_the_right)
    }
}
