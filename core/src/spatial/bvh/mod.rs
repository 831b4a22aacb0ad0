//! The bounding volume hierarchy (BVH): one a mesh, shared by every search.
//!
//! Ordinary triangles form a linear BVH along a Morton curve. Needles, whose boxes would all overlap,
//! form a second subtree whose nodes also carry an oriented bounding box (OBB).

mod beams;
mod build;
mod morton;
mod needles;
mod obb;
mod packet;
mod search;

pub(crate) use beams::{Beam, PACKET_BEAMS, Tracer, set_bits};
pub(crate) use morton::morton_order;
pub use search::Nearest;

use crate::base::{CHUNK_LEN, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, oriented_identity};
use build::{Items, Subtree};
use glam::{DVec3, Vec3A};
use obb::Obb;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::{ControlFlow, Range};

/// A triangle this thin for its length fills little of its box.
const NEEDLE_RATIO: f64 = 1.0 / 24.0;

/// Single precision, relative to the tree's origin. Rounding keeps order, so two of these overlap
/// whenever the true boxes do.
#[derive(Clone, Copy)]
pub(crate) struct CompactBox {
    min: Vec3A,
    max: Vec3A,
}

impl CompactBox {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    #[inline]
    fn new(bounds: Bounds, origin: DVec3) -> Self {
        Self {
            min: (bounds.min - origin).as_vec3a(),
            max: (bounds.max - origin).as_vec3a(),
        }
    }

    #[inline(always)]
    fn of_triangle([a, b, c]: Triangle, origin: DVec3) -> Self {
        let (a, b, c) = (
            (a - origin).as_vec3a(),
            (b - origin).as_vec3a(),
            (c - origin).as_vec3a(),
        );
        Self {
            min: a.min(b).min(c),
            max: a.max(b).max(c),
        }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The sum of its sides.
    #[inline]
    fn girth(&self) -> f32 {
        (self.max - self.min).element_sum()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

#[derive(Clone, Copy)]
struct BvhNode {
    min: [f32; 3],
    /// A leaf's first slot. Otherwise how far ahead the second child is; the first one is next.
    link: u32,
    max: [f32; 3],
    /// Zero unless this is a leaf.
    items: u32,
}

impl BvhNode {
    fn new(bounds: CompactBox, link: usize, items: usize) -> Self {
        Self {
            min: bounds.min.into(),
            link: link as u32,
            max: bounds.max.into(),
            items: items as u32,
        }
    }

    #[inline]
    fn compact_box(&self) -> CompactBox {
        CompactBox {
            min: self.min.into(),
            max: self.max.into(),
        }
    }

    fn parent_of(first: &Self, second: &Self, link: usize) -> Self {
        Self::new(first.compact_box().union(second.compact_box()), link, 0)
    }
}

pub struct Bvh {
    origin: DVec3,
    nodes: Vec<BvhNode>,
    /// For the last nodes, which are the needles' subtree.
    obb: Vec<Obb>,
    /// The item in each slot.
    order: Vec<u32>,
    /// Of a pile of coincident triangles the tree holds one. These are (that one, another).
    pub(crate) copies: Vec<(u32, u32)>,
}

/// A node, as searches see it.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'a> {
    tree: &'a Bvh,
    pub index: usize,
}

pub(crate) enum Content<'a> {
    Fork([Branch<'a>; 2]),
    /// Slots.
    Leaf(Range<usize>),
}

impl Bvh {
    pub fn of_mesh(mesh: &Mesh, bounds: Bounds) -> Self {
        Self::of_triangles(mesh, mesh.triangle_ids(), bounds)
    }

    /// Over some of a mesh's triangles.
    pub fn of_triangles(mesh: &Mesh, ids: impl IntoIterator<Item = u32>, bounds: Bounds) -> Self {
        let items = Items {
            origin: bounds.centre(),
            bounds: |id| Bounds::of_triangle(mesh.points(id)),
            identity: |id| oriented_identity(mesh.points(id).map(position_key)),
        };
        let mut ordinary: Vec<u32> = ids.into_iter().collect();
        let is_needle = |&id: &u32| triangle::is_thinner_than(mesh.points(id), NEEDLE_RATIO);
        let needles: Vec<u32> = ordinary
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .copied()
            .filter(is_needle)
            .collect();
        let mut upcoming = needles.iter().peekable();
        ordinary.retain(|id| upcoming.next_if_eq(&id).is_none());
        let (first, second) = rayon::join(
            || morton::build(&items, &ordinary),
            || needles::build(&items, mesh, &needles, ordinary.len()),
        );
        let order = [first.1, second.1].concat();
        Self::assemble(
            items.origin,
            first.0.into_iter().chain(second.0).reduce(Subtree::fork),
            order,
        )
    }

    pub fn of_boxes(boxes: &[Bounds]) -> Self {
        let origin = boxes.iter().copied().collect::<Bounds>().centre();
        let items = Items {
            origin,
            bounds: |id: u32| boxes[id as usize],
            identity: |id: u32| id,
        };
        let filled: Vec<u32> = (0..)
            .zip(boxes)
            .filter(|(_, bounds)| !bounds.is_empty())
            .map(|(id, _)| id)
            .collect();
        let (subtree, order) = morton::build(&items, &filled);
        Self::assemble(origin, subtree, order)
    }

    fn assemble(origin: DVec3, subtree: Option<Subtree>, order: Vec<u32>) -> Self {
        let flat = subtree.map(Subtree::flatten).unwrap_or_default();
        Self {
            origin,
            nodes: flat.nodes,
            obb: flat.obb,
            order,
            copies: flat.copies,
        }
    }

    pub(crate) fn root(&self) -> Option<Branch<'_>> {
        (!self.nodes.is_empty()).then_some(Branch {
            tree: self,
            index: 0,
        })
    }

    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    pub(crate) fn compact_box(&self, bounds: Bounds) -> CompactBox {
        CompactBox::new(bounds, self.origin)
    }

    /// Calls `each` with the items of every leaf that `enter` lets the search reach, until it breaks.
    pub(crate) fn visit<B>(
        &self,
        mut enter: impl FnMut(Branch) -> bool,
        mut each: impl FnMut(u32) -> ControlFlow<B>,
    ) -> Option<B> {
        self.root()?.visit(&mut enter, &mut each).break_value()
    }

    /// The items of every leaf that `enter` lets the search reach, found one by one as they are asked for.
    pub(crate) fn items_where(
        &self,
        mut enter: impl FnMut(Branch) -> bool,
    ) -> impl Iterator<Item = u32> {
        let mut pending: SmallVec<[Branch; 32]> = self.root().into_iter().collect();
        let leaves = std::iter::from_fn(move || {
            while let Some(branch) = pending.pop() {
                if enter(branch) {
                    match branch.content() {
                        Content::Fork([first, second]) => pending.extend([second, first]),
                        Content::Leaf(slots) => return Some(&self.order[slots]),
                    }
                }
            }
            None
        });
        leaves.flatten().copied()
    }

    /// At least the items whose boxes meet `bounds`, found one by one as they are asked for.
    pub(crate) fn overlapping(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let wanted = self.compact_box(bounds);
        self.items_where(move |branch| branch.overlaps(&wanted))
    }

    /// All of [`Self::overlapping`] at once.
    pub(crate) fn items_near(&self, bounds: &Bounds) -> Vec<u32> {
        self.overlapping(*bounds).collect()
    }

    /// For each node, the union of its items' bits.
    pub(crate) fn gather_bits(&self, bits_of: impl Fn(u32) -> u64 + Sync) -> Vec<u64> {
        let of_leaf = |node: &BvhNode| match node.items {
            0 => 0,
            items => self.order[node.link as usize..][..items as usize]
                .iter()
                .fold(0, |bits, &item| bits | bits_of(item)),
        };
        let mut bits: Vec<u64> = self
            .nodes
            .par_iter()
            .with_min_len(4096)
            .map(of_leaf)
            .collect();
        for (index, node) in self
            .nodes
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, node)| node.items == 0)
        {
            bits[index] = bits[index + 1] | bits[index + node.link as usize];
        }
        bits
    }
}

impl<'a> Branch<'a> {
    #[inline]
    fn node(&self) -> &'a BvhNode {
        &self.tree.nodes[self.index]
    }

    #[inline]
    fn obb(&self) -> Option<&'a Obb> {
        self.tree
            .obb
            .get((self.index + self.tree.obb.len()).wrapping_sub(self.tree.nodes.len()))
    }

    #[inline]
    pub fn content(&self) -> Content<'a> {
        let BvhNode { link, items, .. } = *self.node();
        match items {
            0 => Content::Fork([1, link as usize].map(|ahead| Self {
                index: self.index + ahead,
                ..*self
            })),
            _ => Content::Leaf(link as usize..(link + items) as usize),
        }
    }

    /// Grown by what single precision may have cut off.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let small = self.node().compact_box();
        let slack = small.min.abs().max(small.max.abs()) * 2.5e-7 + f32::MIN_POSITIVE;
        let origin = self.tree.origin;
        Bounds {
            min: origin + (small.min - slack).as_dvec3(),
            max: origin + (small.max + slack).as_dvec3(),
        }
    }

    #[inline]
    pub fn overlaps(&self, other: &CompactBox) -> bool {
        self.node().compact_box().overlaps(other)
    }

    /// False only if nothing here reaches the convex hull of `points`, whose box is `bounds`.
    #[inline]
    pub fn may_touch(&self, bounds: &CompactBox, points: &[DVec3]) -> bool {
        self.overlaps(bounds) && self.obb().is_none_or(|obb| obb.may_touch(points))
    }

    /// False only if all of it is behind one of the planes, each given by a normal and a point.
    #[inline]
    pub fn may_be_before(&self, planes: &[(DVec3, DVec3)]) -> bool {
        let reaches = |Bounds { min, max }: Bounds, normal: DVec3, on: DVec3| {
            (normal * min).max(normal * max).element_sum() >= normal.dot(on)
        };
        match self.obb() {
            Some(obb) => planes
                .iter()
                .all(|&(normal, on)| reaches(obb.local, obb.to_local * normal, obb.to_local * on)),
            None => {
                let bounds = self.bounds();
                planes
                    .iter()
                    .all(|&(normal, on)| reaches(bounds, normal, on))
            }
        }
    }

    pub fn visit<B>(
        self,
        enter: &mut impl FnMut(Branch) -> bool,
        each: &mut impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if !enter(self) {
            return ControlFlow::Continue(());
        }
        match self.content() {
            Content::Fork([first, second]) => {
                first.visit(enter, each)?;
                second.visit(enter, each)
            }
            Content::Leaf(slots) => self.tree.order[slots]
                .iter()
                .try_for_each(|&item| each(item)),
        }
    }
}
