//! The check that a BVH is well formed. Dev builds run it on every tree, in linear time.

use super::build::{ItemSource, MAX_LEAF_ITEMS};
use super::{Branch, Bvh, CompactBox, Content};

/// The first broken rule that the check met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The nodes are not one binary tree in depth-first order.
    NodesOutOfOrder,
    /// The OBBs belong neither to the whole tree nor to the root's second subtree.
    ObbsMisplaced,
    /// A child's box sticks out of the box of this node.
    ChildOutsideParent { node: usize },
    /// This leaf has too many slots, or slots that do not exist.
    BadSlots { node: usize },
    /// An item's box sticks out of the box of this leaf.
    ItemOutsideLeaf { node: usize },
    /// The tree holds this item twice, or was never given it.
    SurplusItem(u32),
    /// This item is neither in a leaf nor listed as a copy.
    MissingItem(u32),
}

impl CompactBox {
    /// Returns whether any side lies beyond `outer`. An empty box never does, and a side that is
    /// NaN, as an infinite box gives, is not held against it.
    fn sticks_out_of(&self, outer: &Self) -> bool {
        (self.min.cmplt(outer.min) | self.max.cmpgt(outer.max)).any()
    }
}

impl Bvh {
    /// Checks that this is a well-formed tree over exactly the items `ids` of `source`.
    pub(super) fn validate(&self, source: &impl ItemSource, ids: &[u32]) -> Result<(), Flaw> {
        self.validate_layout()?;
        self.validate_boxes(source)?;
        self.validate_items(ids)
    }

    /// Checks the links, so that the later checks can follow them.
    fn validate_layout(&self) -> Result<(), Flaw> {
        let mut pending: Vec<Branch> = self.root().into_iter().collect();
        let mut visited = 0;
        while let Some(branch) = pending.pop() {
            if branch.index != visited || visited == self.nodes.len() {
                return Err(Flaw::NodesOutOfOrder);
            }
            visited += 1;
            match branch.content() {
                Content::Fork([first, second]) => pending.extend([second, first]),
                Content::Leaf(slots) => {
                    if slots.len() > MAX_LEAF_ITEMS || slots.end > self.order.len() {
                        return Err(Flaw::BadSlots { node: branch.index });
                    }
                }
            }
        }
        if visited != self.nodes.len() {
            return Err(Flaw::NodesOutOfOrder);
        }
        if !self.obbs.is_empty() && self.obbs.len() != self.nodes.len() {
            let root = &self.nodes[0];
            if root.items != 0 || root.link as usize + self.obbs.len() != self.nodes.len() {
                return Err(Flaw::ObbsMisplaced);
            }
        }
        Ok(())
    }

    /// Checks that each node's box holds everything below it.
    fn validate_boxes(&self, source: &impl ItemSource) -> Result<(), Flaw> {
        for branch in self.branches() {
            let node = branch.index;
            let outer = branch.node().compact_box();
            match branch.content() {
                Content::Fork(children) => {
                    for child in children {
                        if child.node().compact_box().sticks_out_of(&outer) {
                            return Err(Flaw::ChildOutsideParent { node });
                        }
                    }
                }
                Content::Leaf(slots) => {
                    let items = self.order[slots].iter();
                    let bounds = items.map(|&item| source.bounds(item)).collect();
                    if self.compact_box(bounds).sticks_out_of(&outer) {
                        return Err(Flaw::ItemOutsideLeaf { node });
                    }
                }
            }
        }
        Ok(())
    }

    /// Checks that each of `ids` occurs once, in a leaf or as a copy, and that nothing else does.
    fn validate_items(&self, ids: &[u32]) -> Result<(), Flaw> {
        let id_count = ids.iter().max().map_or(0, |&max| max as usize + 1);
        let mut is_awaited = vec![false; id_count];
        for &id in ids {
            is_awaited[id as usize] = true;
        }
        let copies = self.copies.iter().map(|&(_, copy)| copy);
        for item in self.items_where(|_| true).chain(copies) {
            match is_awaited.get_mut(item as usize) {
                Some(is_awaited) if *is_awaited => *is_awaited = false,
                _ => return Err(Flaw::SurplusItem(item)),
            }
        }
        match ids.iter().find(|&&id| is_awaited[id as usize]) {
            Some(&id) => Err(Flaw::MissingItem(id)),
            None => Ok(()),
        }
    }

    fn branches(&self) -> impl Iterator<Item = Branch<'_>> {
        (0..self.nodes.len()).map(|index| Branch { tree: self, index })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Bounds;
    use crate::mesh::Mesh;
    use crate::spatial::bvh::build::Items;
    use glam::DVec3;

    /// Returns unit boxes in a row along X, enough for several leaves.
    fn row_of_boxes() -> Vec<Bounds> {
        let centres = (0..40).map(|step| DVec3::X * f64::from(2 * step));
        centres
            .map(|centre| Bounds::EMPTY.with(centre).grown(0.5))
            .collect()
    }

    /// Builds a tree over `boxes`, lets `damage` change it, and validates the result.
    fn validated(boxes: &[Bounds], damage: impl FnOnce(&mut Bvh)) -> Result<(), Flaw> {
        let mut tree = Bvh::of_boxes(boxes);
        damage(&mut tree);
        let source = Items {
            origin: tree.origin,
            bounds: |id: u32| boxes[id as usize],
            identity: |id: u32| id,
        };
        let ids: Vec<u32> = (0..boxes.len() as u32)
            .filter(|&id| !boxes[id as usize].is_empty())
            .collect();
        tree.validate(&source, &ids)
    }

    #[test]
    fn each_kind_of_damage_is_found() {
        let boxes = row_of_boxes();
        assert_eq!(validated(&boxes, |_| {}), Ok(()));
        assert_eq!(
            validated(&boxes, |tree| tree.nodes[0].link += 1),
            Err(Flaw::NodesOutOfOrder)
        );
        assert_eq!(
            validated(&boxes, |tree| tree.nodes[0].max[0] -= 1.0),
            Err(Flaw::ChildOutsideParent { node: 0 })
        );
        assert!(matches!(
            validated(&boxes, |tree| tree.order.truncate(39)),
            Err(Flaw::BadSlots { .. })
        ));
        assert!(matches!(
            validated(&boxes, |tree| tree.order.swap(0, 39)),
            Err(Flaw::ItemOutsideLeaf { .. })
        ));
        assert_eq!(
            validated(&boxes, |tree| tree.copies.push((0, 7))),
            Err(Flaw::SurplusItem(7))
        );
        assert_eq!(
            validated(&boxes[..3], |tree| tree.nodes[0].items -= 1),
            Err(Flaw::MissingItem(2))
        );
    }

    #[test]
    fn empty_and_infinite_boxes_are_no_flaw() {
        assert_eq!(validated(&[], |_| {}), Ok(()));
        let mut boxes = row_of_boxes();
        boxes[3] = Bounds::EMPTY;
        assert_eq!(validated(&boxes, |_| {}), Ok(()));
        boxes[5] = boxes[5].grown(f64::INFINITY);
        assert_eq!(validated(&boxes, |_| {}), Ok(()));
    }

    /// Building runs the check, since tests are dev builds.
    #[test]
    fn copies_that_are_left_out_are_no_flaw() {
        let positions = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z * 100.0];
        let (ordinary, needle) = ([0, 1, 2], [0, 1, 3]);
        let mesh = Mesh::new(positions, [ordinary, needle].repeat(20));
        assert_eq!(Bvh::of_mesh(&mesh, mesh.bounds()).copies.len(), 38);
    }
}
