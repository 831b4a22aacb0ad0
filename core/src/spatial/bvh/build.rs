//! Top-down building of a tree, for any way of dividing its items.
//!
//! A group of items is divided in two until it fits in a leaf. Where [`Divisible::divide`] cannot
//! tell the items apart, the copies among them are set aside and the rest are halved by count. So
//! every step makes both groups smaller, and building ends on any input.

use super::obb::Obb;
use super::{BvhNode, CompactBox};
use crate::geometry::Bounds;
use glam::DVec3;

/// The maximum number of items in a leaf. It must not exceed the number of beams in a packet.
pub(super) const MAX_LEAF_ITEMS: usize = 8;
/// A group of up to this many items is built on one thread.
const ITEMS_PER_TASK: usize = 2048;

/// An [`ItemSource`] that is made of two closures.
pub(super) struct Items<B, I> {
    pub origin: DVec3,
    pub bounds: B,
    pub identity: I,
}

/// The items that a tree is built over.
pub(super) trait ItemSource: Sync {
    /// Returns the point that the tree's single-precision boxes are relative to.
    fn origin(&self) -> DVec3;
    fn bounds(&self, id: u32) -> Bounds;
    /// Returns a key that is equal only for items that are copies of each other.
    fn identity(&self, id: u32) -> impl Ord;
}

impl<B: Fn(u32) -> Bounds + Sync, K: Ord, I: Fn(u32) -> K + Sync> ItemSource for Items<B, I> {
    fn origin(&self) -> DVec3 {
        self.origin
    }

    #[inline(always)]
    fn bounds(&self, id: u32) -> Bounds {
        (self.bounds)(id)
    }

    fn identity(&self, id: u32) -> impl Ord {
        (self.identity)(id)
    }
}

/// What stands for one item while the tree is built. Each kind of entry has its own way to divide a group.
pub(super) trait Divisible: Copy + Send {
    fn id(&self) -> u32;

    /// Reorders the entries into two groups and returns the first one's length, or `None` if they
    /// cannot be told apart.
    fn divide(entries: &mut [Self], source: &impl ItemSource, depth: usize) -> Option<usize>;

    /// Returns the OBB of a node over these entries. An implementation must give one for every node, or for none.
    fn obb(_entries: &[Self]) -> Option<Obb> {
        None
    }
}

/// Consecutive nodes in depth-first order, with their OBBs and the copies that they left out. A *copy* is an item that
/// has the same identity as one that is kept.
#[derive(Default)]
pub(super) struct NodeRun {
    pub nodes: Vec<BvhNode>,
    pub obbs: Vec<Obb>,
    pub copies: Vec<(u32, u32)>,
}

/// A subtree as runs of nodes that were built apart. Links are relative, so the runs are joined by
/// one copy at the end.
pub(super) struct Subtree(Vec<NodeRun>);

/// A subtree, which is `None` if it has no items, and the item in each of its slots.
pub(super) struct Built {
    pub subtree: Option<Subtree>,
    pub order: Vec<u32>,
}

impl Subtree {
    /// Returns the two subtrees under a new root.
    pub fn fork(first: Self, second: Self) -> Self {
        let link = 1 + first.node_count();
        let root = NodeRun {
            nodes: vec![BvhNode::parent_of(first.root(), second.root(), link)],
            ..NodeRun::default()
        };
        Self([root].into_iter().chain(first.0).chain(second.0).collect())
    }

    fn root(&self) -> &BvhNode {
        &self.0[0].nodes[0]
    }

    fn node_count(&self) -> usize {
        self.0.iter().map(|run| run.nodes.len()).sum()
    }

    /// Joins the runs into one.
    pub fn flatten(self) -> NodeRun {
        let mut flat = NodeRun::default();
        flat.nodes.reserve(self.node_count());
        flat.obbs
            .reserve(self.0.iter().map(|run| run.obbs.len()).sum());
        for run in self.0 {
            flat.nodes.extend(run.nodes);
            flat.obbs.extend(run.obbs);
            flat.copies.extend(run.copies);
        }
        flat
    }

    /// Builds the subtree over `entries`, whose slots begin at `first_slot`.
    pub fn over<E: Divisible>(
        mut entries: Vec<E>,
        source: &impl ItemSource,
        first_slot: usize,
    ) -> Built {
        let subtree =
            (!entries.is_empty()).then(|| Self::in_parallel(&mut entries, source, first_slot, 0));
        Built {
            subtree,
            order: entries.iter().map(E::id).collect(),
        }
    }

    fn in_parallel<E: Divisible>(
        entries: &mut [E],
        source: &impl ItemSource,
        slot: usize,
        depth: usize,
    ) -> Self {
        if entries.len() > ITEMS_PER_TASK
            && let Some(middle) = E::divide(entries, source, depth)
        {
            let obb = E::obb(entries);
            let (first, second) = entries.split_at_mut(middle);
            let (first, second) = rayon::join(
                || Self::in_parallel(first, source, slot, depth + 1),
                || Self::in_parallel(second, source, slot + middle, depth + 1),
            );
            let mut subtree = Self::fork(first, second);
            subtree.0[0].obbs.extend(obb);
            return subtree;
        }
        let mut run = NodeRun::default();
        run.grow(entries, source, slot, depth);
        Self(vec![run])
    }
}

impl NodeRun {
    /// Appends the nodes of the subtree over `entries`, whose slots begin at `slot`.
    fn grow<E: Divisible>(
        &mut self,
        mut entries: &mut [E],
        source: &impl ItemSource,
        slot: usize,
        depth: usize,
    ) {
        self.obbs.extend(E::obb(entries));
        let mut middle = if entries.len() > MAX_LEAF_ITEMS {
            E::divide(entries, source, depth)
        } else {
            None
        };
        if middle.is_none() && entries.len() > MAX_LEAF_ITEMS {
            let distinct = self.set_copies_aside(entries, source);
            entries = &mut entries[..distinct];
            middle = (distinct > MAX_LEAF_ITEMS).then_some(distinct / 2);
        }
        let Some(middle) = middle else {
            let bounds = entries
                .iter()
                .map(|entry| source.bounds(entry.id()))
                .collect();
            let bounds = CompactBox::new(bounds, source.origin());
            self.nodes.push(BvhNode::new(bounds, slot, entries.len()));
            return;
        };
        // The parent comes first, but its box is known only once its children are built.
        let parent = self.nodes.len();
        self.nodes.push(BvhNode::new(CompactBox::EMPTY, 0, 0));
        let (first, second) = entries.split_at_mut(middle);
        self.grow(first, source, slot, depth + 1);
        let link = self.nodes.len() - parent;
        self.grow(second, source, slot + middle, depth + 1);
        self.nodes[parent] =
            BvhNode::parent_of(&self.nodes[parent + 1], &self.nodes[parent + link], link);
    }

    /// Moves one entry of each identity to the front, records the others as copies, and returns the
    /// number at the front.
    fn set_copies_aside<E: Divisible>(
        &mut self,
        entries: &mut [E],
        source: &impl ItemSource,
    ) -> usize {
        entries.sort_by_cached_key(|entry| (source.identity(entry.id()), entry.id()));
        let mut distinct = 1;
        for index in 1..entries.len() {
            let (kept, id) = (entries[distinct - 1].id(), entries[index].id());
            if source.identity(kept) == source.identity(id) {
                self.copies.push((kept, id));
            } else {
                entries.swap(distinct, index);
                distinct += 1;
            }
        }
        distinct
    }
}
