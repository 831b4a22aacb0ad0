//! The bounding volume hierarchy (BVH). Each mesh has one, which every search shares.
//!
//! Ordinary triangles form a linear BVH along a Morton curve (`morton.rs`). Needles are long thin
//! triangles, whose boxes would all overlap. They form a second subtree (`needles.rs`), whose nodes
//! also carry an oriented bounding box (OBB).
//!
//! An *item* is the number of a triangle or a box. The nodes lie in depth-first order, and a leaf
//! holds a range of *slots*, which are indices into the list of items. Where more triangles
//! coincide than a leaf can hold, the tree keeps only one, and a caller that needs them all must
//! add [`Bvh::copies`].
//!
//! There are three ways to search: by a test on each branch (here), nearest first (`search.rs`),
//! and with sixteen beams at once (`beams.rs`).

mod beams;
mod build;
mod morton;
mod needles;
mod obb;
mod packet;
mod search;
mod validate;

pub(crate) use beams::{Beam, PACKET_BEAMS, Tags, Tracer, set_bits};
pub(crate) use morton::morton_order;
pub use search::Nearest;

use crate::base::{CHUNK_LEN, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, TriangleId, oriented_identity};
use build::{Items, Subtree};
use glam::{DVec3, Vec3A, Vec3Swizzles};
use obb::Obb;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::{ControlFlow, Range};

/// A triangle is a needle if twice its area is under this fraction of the largest side of its box. A thin triangle
/// that lies along an axis fills its box well, and so is none.
const NEEDLE_FILL: f64 = 1.0 / 16.0;
/// Any triangle is a needle if its height is at most this fraction of its longest edge.
const NEEDLE_RATIO: f64 = 1e-3;

/// A coordinate that was rounded to single precision is off by less than this fraction of itself.
/// The figure is about twice `f32::EPSILON`.
const ROUNDING_FRACTION: f32 = 2.5e-7;

/// The minimum number of nodes that one thread takes in [`Bvh::gather`].
const NODES_PER_TASK: usize = 4096;

/// A box in single precision, relative to the tree's origin. Rounding keeps order, so two of these
/// overlap whenever the true boxes do.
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

    /// Returns the sum of its sizes along the three axes.
    #[inline]
    fn extent_sum(&self) -> f32 {
        (self.max - self.min).element_sum()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// A leaf or a fork, in 32 bytes.
#[derive(Clone, Copy)]
struct BvhNode {
    min: [f32; 3],
    /// For a leaf, this is its first slot. For a fork, it is how many nodes ahead the second child
    /// is. The first child is always the next node.
    link: u32,
    max: [f32; 3],
    /// The number of items in a leaf. It is zero for a fork.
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

/// A tree of boxes over a mesh's triangles, or over any list of boxes.
pub struct Bvh {
    /// The point that the nodes' boxes are relative to.
    origin: DVec3,
    nodes: Vec<BvhNode>,
    /// One OBB for each node of the needles' subtree. Those are the last of `nodes`.
    obbs: Vec<Obb>,
    /// The item in each slot.
    order: Vec<u32>,
    /// The triangles that the leaves leave out, as pairs of (the one that is kept, its copy).
    pub(crate) copies: Vec<(u32, u32)>,
}

/// A node of a tree, with everything below it.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'a> {
    tree: &'a Bvh,
    pub index: usize,
}

/// What lies directly below a branch.
pub(crate) enum Content<'a> {
    /// The branch has two children.
    Fork([Branch<'a>; 2]),
    /// The branch holds the items in these slots.
    Leaf(Range<usize>),
}

impl Bvh {
    /// Builds the tree over all of a mesh's triangles. `bounds` is the mesh's box.
    pub fn of_mesh(mesh: &Mesh, bounds: Bounds) -> Self {
        Self::of_triangles(mesh, mesh.triangle_ids(), bounds)
    }

    /// Builds the tree over some of a mesh's triangles, each of which is named once.
    pub fn of_triangles(
        mesh: &Mesh,
        ids: impl IntoIterator<Item = TriangleId>,
        bounds: Bounds,
    ) -> Self {
        let items = Items {
            origin: bounds.centre(),
            bounds: |id| Bounds::of_triangle(mesh.points(TriangleId(id))),
            identity: |id| oriented_identity(mesh.points(TriangleId(id)).map(position_key)),
        };
        let mut ordinary: Vec<u32> = ids.into_iter().map(|id| id.0).collect();
        let needles = take_needles(mesh, &mut ordinary);
        let (first, second) = rayon::join(
            || morton::build(&items, &ordinary),
            || needles::build(&items, mesh, &needles, ordinary.len()),
        );
        let order = [first.order, second.order].concat();
        let subtrees = first.subtree.into_iter().chain(second.subtree);
        let tree = Self::assemble(items.origin, subtrees.reduce(Subtree::fork), order);
        debug_assert_eq!(
            tree.validate(&items, &[&ordinary[..], &needles[..]].concat()),
            Ok(())
        );
        tree
    }

    /// Builds a tree whose items are indices into `boxes`. Empty boxes are left out.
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
        let built = morton::build(&items, &filled);
        let tree = Self::assemble(origin, built.subtree, built.order);
        debug_assert_eq!(tree.validate(&items, &filled), Ok(()));
        tree
    }

    fn assemble(origin: DVec3, subtree: Option<Subtree>, order: Vec<u32>) -> Self {
        let flat = subtree.map(Subtree::flatten).unwrap_or_default();
        Self {
            origin,
            nodes: flat.nodes,
            obbs: flat.obbs,
            order,
            copies: flat.copies,
        }
    }

    /// Returns the whole tree as a branch, or `None` if it has no items.
    pub(crate) fn root(&self) -> Option<Branch<'_>> {
        (!self.nodes.is_empty()).then_some(Branch {
            tree: self,
            index: 0,
        })
    }

    /// Returns the triangle in each slot of a mesh's tree. The copies have slots too, though no leaf holds those.
    pub(crate) fn order(&self) -> &[TriangleId] {
        bytemuck::cast_slice(&self.order)
    }

    /// Returns the item in a slot of a tree of boxes.
    pub(crate) fn item_in(&self, slot: usize) -> usize {
        self.order[slot] as usize
    }

    /// Converts a box to the tree's space, for [`Branch::overlaps`].
    pub(crate) fn compact_box(&self, bounds: Bounds) -> CompactBox {
        CompactBox::new(bounds, self.origin)
    }

    /// Calls `each` with the items of every leaf that `enter` lets the search reach, until it
    /// breaks.
    pub(crate) fn visit<B>(
        &self,
        mut enter: impl FnMut(Branch) -> bool,
        mut each: impl FnMut(u32) -> ControlFlow<B>,
    ) -> Option<B> {
        self.root()?.visit(&mut enter, &mut each).break_value()
    }

    /// Returns the items of every leaf that `enter` lets the search reach. The search goes only as
    /// far as the iterator is read.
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

    /// Returns, lazily, at least the items whose boxes meet `bounds`.
    pub(crate) fn overlapping(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let wanted = self.compact_box(bounds);
        self.items_where(move |branch| branch.overlaps(&wanted))
    }

    /// Does what [`Self::items_where`] does, for the tree of a mesh.
    pub(crate) fn triangles_where(
        &self,
        enter: impl FnMut(Branch) -> bool,
    ) -> impl Iterator<Item = TriangleId> {
        self.items_where(enter).map(TriangleId)
    }

    /// Does what [`Self::overlapping`] does, for the tree of a mesh.
    pub(crate) fn triangles_overlapping(&self, bounds: Bounds) -> impl Iterator<Item = TriangleId> {
        self.overlapping(bounds).map(TriangleId)
    }

    /// Returns, for each node, the values of all the slots below it combined into one.
    pub(crate) fn gather<T: Copy + Default + Send>(
        &self,
        value_in: impl Fn(usize) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Vec<T> {
        // A fork has no slots, and so gets the default for now.
        let of_leaf = |node: &BvhNode| {
            let slots = node.link as usize..(node.link + node.items) as usize;
            slots.map(&value_in).reduce(&combine).unwrap_or_default()
        };
        let nodes = self.nodes.par_iter().with_min_len(NODES_PER_TASK);
        let mut values: Vec<T> = nodes.map(of_leaf).collect();
        // Children come after their parent, so going backwards finds them finished.
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if node.items == 0 {
                values[index] = combine(values[index + 1], values[index + node.link as usize]);
            }
        }
        values
    }
}

#[inline]
fn is_needle(face: Triangle) -> bool {
    let size = Bounds::of_triangle(face).size();
    let largest_side = (size * size.yzx()).max_element();
    triangle::cross(face).length_squared() < (NEEDLE_FILL * largest_side).powi(2)
        || triangle::is_thinner_than(face, NEEDLE_RATIO)
}

/// Moves the needles out of `triangles`, and returns them. Both lists keep their order.
fn take_needles(mesh: &Mesh, triangles: &mut Vec<u32>) -> Vec<u32> {
    let is_needle = |&id: &u32| is_needle(mesh.points(TriangleId(id)));
    let needles: Vec<u32> = triangles
        .par_iter()
        .with_min_len(CHUNK_LEN)
        .copied()
        .filter(is_needle)
        .collect();
    let mut upcoming = needles.iter().peekable();
    triangles.retain(|id| upcoming.next_if_eq(&id).is_none());
    needles
}

/// Returns whether any of a box is on or in front of the plane through `point`.
#[inline]
fn reaches_plane(Bounds { min, max }: Bounds, normal: DVec3, point: DVec3) -> bool {
    (normal * min).max(normal * max).element_sum() >= normal.dot(point)
}

impl<'a> Branch<'a> {
    #[inline]
    fn node(&self) -> &'a BvhNode {
        &self.tree.nodes[self.index]
    }

    #[inline]
    fn obb(&self) -> Option<&'a Obb> {
        let Bvh { nodes, obbs, .. } = self.tree;
        // For a node before the needles' subtree, the index wraps round and finds nothing.
        obbs.get((self.index + obbs.len()).wrapping_sub(nodes.len()))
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

    /// Returns the branch's box, grown by what single precision may have cut off.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let compact = self.node().compact_box();
        let slack =
            compact.min.abs().max(compact.max.abs()) * ROUNDING_FRACTION + f32::MIN_POSITIVE;
        let origin = self.tree.origin;
        Bounds {
            min: origin + (compact.min - slack).as_dvec3(),
            max: origin + (compact.max + slack).as_dvec3(),
        }
    }

    #[inline]
    pub fn overlaps(&self, other: &CompactBox) -> bool {
        self.node().compact_box().overlaps(other)
    }

    /// Returns false only if nothing here reaches the convex hull of `points`, whose box is
    /// `bounds`.
    #[inline]
    pub fn may_touch(&self, bounds: &CompactBox, points: &[DVec3]) -> bool {
        self.overlaps(bounds) && self.obb().is_none_or(|obb| obb.may_touch(points))
    }

    /// Returns false only if the whole branch is behind one of the planes. Each plane is given by a
    /// normal and a point.
    #[inline]
    pub fn may_be_in_front_of(&self, planes: &[(DVec3, DVec3)]) -> bool {
        match self.obb() {
            Some(obb) => planes.iter().all(|&(normal, on)| {
                reaches_plane(obb.local, obb.to_local * normal, obb.to_local * on)
            }),
            None => {
                let bounds = self.bounds();
                planes
                    .iter()
                    .all(|&(normal, on)| reaches_plane(bounds, normal, on))
            }
        }
    }

    /// Does what [`Bvh::visit`] does, within this branch.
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
