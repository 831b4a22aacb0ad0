//! Finds the shells whose boxes are near each other, without going through every pair of a heap.

use crate::geometry::Bounds;
use crate::spatial::{Branch, Bvh};
use rayon::prelude::*;

/// A tree over the boxes of some shells, which are known by their indices.
pub struct ShellTree {
    boxes: Vec<Bounds>,
    bvh: Bvh,
    /// For each node, the highest index among its shells.
    last_by_node: Vec<usize>,
    /// Two shells are neighbours if their boxes are this near, in mm.
    reach_mm: f64,
}

impl ShellTree {
    pub fn new(boxes: Vec<Bounds>, reach_mm: f64) -> Self {
        let bvh = Bvh::of_boxes(&boxes);
        Self {
            last_by_node: bvh.gather(|slot| bvh.item_in(slot), Ord::max),
            boxes,
            bvh,
            reach_mm,
        }
    }

    /// Returns a shell's neighbours that come after it, always in the same order. It passes by the nodes for which
    /// `is_wanted` does not hold.
    pub fn later_neighbours(
        &self,
        shell: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let around = self.boxes[shell].grown(self.reach_mm);
        let compact = self.bvh.compact_box(around);
        let may_hold_one = move |branch: Branch| {
            branch.overlaps(&compact)
                && self.last_by_node[branch.index] > shell
                && is_wanted(branch.index)
        };
        let nearby = self
            .bvh
            .items_where(may_hold_one)
            .map(|other| other as usize);
        nearby.filter(move |&other| other > shell && self.boxes[other].overlaps(&around))
    }

    /// Returns those of `shells` that have a later neighbour in another body.
    pub fn those_near_another_body(&self, shells: Vec<usize>, body_of: &[u32]) -> Vec<usize> {
        let body_in = |slot: usize| Some(body_of[self.bvh.item_in(slot)]);
        let sole_body_by_node = self.bvh.gather(body_in, |a, b| a.filter(|_| a == b));
        let is_near_another = |&shell: &usize| {
            let body = body_of[shell];
            self.later_neighbours(shell, |node| sole_body_by_node[node] != Some(body))
                .any(|other| body_of[other] != body)
        };
        shells.into_par_iter().filter(is_near_another).collect()
    }
}
