//! The pairs of leaves that may touch, within one tree.

use super::{Branch, Bvh, CompactBox, Content};
use std::ops::{ControlFlow, Range};

/// Two branches to test against each other, or one, twice, to test against itself.
#[derive(Clone, Copy)]
pub(crate) struct BranchPair<'a>(Branch<'a>, Branch<'a>);

pub(crate) struct Leaf {
    pub slots: Range<usize>,
    pub bounds: CompactBox,
}

impl Bvh {
    /// Independent searches that together find every pair once. They depend on the tree alone.
    pub(crate) fn pair_searches(&self) -> Vec<BranchPair<'_>> {
        let mut searches: Vec<_> = self.root().map(|root| BranchPair(root, root)).into_iter().collect();
        for _ in 0..10 {
            let mut finer = Vec::new();
            for &search in &searches {
                if search.is_leaves() {
                    finer.push(search);
                }
                let _ = search.divide(&mut |part| {
                    finer.push(part);
                    ControlFlow::Continue(())
                });
            }
            searches = finer;
        }
        searches
    }

    /// For each leaf, its slots and a search against the whole tree, with that leaf always first.
    pub(crate) fn leaf_searches(&self) -> Vec<(Range<usize>, BranchPair<'_>)> {
        let branches = (0..self.nodes.len()).map(|index| Branch { tree: self, index });
        let search = |leaf| Some(BranchPair(leaf, self.root()?));
        branches
            .filter_map(|branch| {
                if let Content::Leaf(slots) = branch.content() {
                    Some((slots, search(branch)?))
                } else {
                    None
                }
            })
            .collect()
    }
}

impl<'a> BranchPair<'a> {
    #[inline]
    fn is_leaves(&self) -> bool {
        self.0.node().items != 0 && self.1.node().items != 0
    }

    #[inline]
    fn may_meet(&self) -> bool {
        self.0.node().compact_box().overlaps(&self.1.node().compact_box())
            && (self.0.tree.obb.is_empty() || self.obbs_may_meet())
    }

    fn obbs_may_meet(&self) -> bool {
        match (self.0.obb(), self.1.obb()) {
            (None, None) => true,
            (Some(first), Some(second)) => first.may_meet(second),
            (Some(obb), None) => obb.may_touch_box(&self.1.bounds(), obb.to_local),
            (None, Some(obb)) => obb.may_touch_box(&self.0.bounds(), obb.to_local),
        }
    }

    #[inline]
    fn divide(self, each: &mut impl FnMut(Self) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut test = |first, second| {
            if Self(first, second).may_meet() { each(Self(first, second)) } else { ControlFlow::Continue(()) }
        };
        match (self.0.content(), self.1.content()) {
            (Content::Fork([a, b]), _) if self.0.index == self.1.index => {
                test(a, a)?;
                test(a, b)?;
                test(b, b)
            }
            (Content::Fork([a, b]), Content::Fork([c, d])) => {
                test(a, c)?;
                test(a, d)?;
                test(b, c)?;
                test(b, d)
            }
            (Content::Fork([a, b]), Content::Leaf(_)) => {
                test(a, self.1)?;
                test(b, self.1)
            }
            (Content::Leaf(_), Content::Fork([c, d])) => {
                test(self.0, c)?;
                test(self.0, d)
            }
            (Content::Leaf(_), Content::Leaf(_)) => ControlFlow::Continue(()),
        }
    }

    /// Calls `each` with two leaves, which may be the same one, until it breaks.
    pub fn run(self, each: &mut impl FnMut(Leaf, Leaf) -> ControlFlow<()>) -> ControlFlow<()> {
        match (self.0.content(), self.1.content()) {
            (Content::Leaf(first), Content::Leaf(second)) => each(
                Leaf { slots: first, bounds: self.0.node().compact_box() },
                Leaf { slots: second, bounds: self.1.node().compact_box() },
            ),
            _ => self.divide(&mut |part| part.run(each)),
        }
    }
}
