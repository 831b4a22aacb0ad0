//! Top-down building, for any way of dividing items.

use super::obb::Obb;
use super::{BvhNode, CompactBox};
use crate::geometry::Bounds;
use glam::DVec3;

/// At most a packet of beams.
const LEAF_ITEMS: usize = 8;
const ITEMS_PER_TASK: usize = 2048;

/// What the tree is over. Items with equal `identity` are copies of each other.
pub(super) struct Items<B, I> {
    pub origin: DVec3,
    pub bounds: B,
    pub identity: I,
}

pub(super) trait ItemSource: Sync {
    fn origin(&self) -> DVec3;
    fn bounds(&self, id: u32) -> Bounds;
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

pub(super) trait Divisible: Copy + Send {
    fn id(&self) -> u32;

    /// Reorders the entries into two groups and returns the first one's length, or `None` if they
    /// cannot be told apart.
    fn divide(entries: &mut [Self], source: &impl ItemSource, depth: usize) -> Option<usize>;

    fn obb(_entries: &[Self]) -> Option<Obb> {
        None
    }
}

/// Consecutive nodes in depth-first order.
#[derive(Default)]
pub(super) struct Stretch {
    pub nodes: Vec<BvhNode>,
    pub obb: Vec<Obb>,
    pub copies: Vec<(u32, u32)>,
}

/// Stretches built apart. Links are relative, so joining them is one copy at the end.
pub(super) struct Subtree(Vec<Stretch>);

impl Subtree {
    pub fn fork(first: Self, second: Self) -> Self {
        let link = 1 + first
            .0
            .iter()
            .map(|stretch| stretch.nodes.len())
            .sum::<usize>();
        let parent = BvhNode::parent_of(&first.0[0].nodes[0], &second.0[0].nodes[0], link);
        Self(
            [Stretch {
                nodes: vec![parent],
                ..Stretch::default()
            }]
            .into_iter()
            .chain(first.0)
            .chain(second.0)
            .collect(),
        )
    }

    pub fn flatten(self) -> Stretch {
        let mut flat = Stretch::default();
        flat.nodes
            .reserve(self.0.iter().map(|stretch| stretch.nodes.len()).sum());
        flat.obb
            .reserve(self.0.iter().map(|stretch| stretch.obb.len()).sum());
        for stretch in self.0 {
            flat.nodes.extend(stretch.nodes);
            flat.obb.extend(stretch.obb);
            flat.copies.extend(stretch.copies);
        }
        flat
    }

    /// The subtree over `entries`, whose slots begin at `first_slot`, and the item in each slot.
    pub fn over<E: Divisible>(
        mut entries: Vec<E>,
        source: &impl ItemSource,
        first_slot: usize,
    ) -> (Option<Self>, Vec<u32>) {
        let subtree =
            (!entries.is_empty()).then(|| Self::in_parallel(&mut entries, source, first_slot, 0));
        (subtree, entries.iter().map(E::id).collect())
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
            subtree.0[0].obb.extend(obb);
            return subtree;
        }
        let mut stretch = Stretch::default();
        stretch.grow(entries, source, slot, depth);
        Self(vec![stretch])
    }
}

impl Stretch {
    fn grow<E: Divisible>(
        &mut self,
        mut entries: &mut [E],
        source: &impl ItemSource,
        slot: usize,
        depth: usize,
    ) {
        self.obb.extend(E::obb(entries));
        let mut middle = if entries.len() > LEAF_ITEMS {
            E::divide(entries, source, depth)
        } else {
            None
        };
        if middle.is_none() && entries.len() > LEAF_ITEMS {
            let distinct = self.set_copies_aside(entries, source);
            entries = &mut entries[..distinct];
            middle = (distinct > LEAF_ITEMS).then_some(distinct / 2);
        }
        let Some(middle) = middle else {
            let bounds = entries
                .iter()
                .map(|entry| source.bounds(entry.id()))
                .collect();
            return self.nodes.push(BvhNode::new(
                CompactBox::new(bounds, source.origin()),
                slot,
                entries.len(),
            ));
        };
        let parent = self.nodes.len();
        self.nodes.push(BvhNode::new(CompactBox::EMPTY, 0, 0));
        let (first, second) = entries.split_at_mut(middle);
        self.grow(first, source, slot, depth + 1);
        let link = self.nodes.len() - parent;
        self.grow(second, source, slot + middle, depth + 1);
        self.nodes[parent] =
            BvhNode::parent_of(&self.nodes[parent + 1], &self.nodes[parent + link], link);
    }

    /// Moves one of each identity to the front, and returns how many there are.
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
