//! Packet tracing: up to sixteen nearby rays, triangles or prisms go through the tree together.
//!
//! The search is depth first, and carries the set of beams that may still reach the current node. A
//! set of beams is a `u32` with one bit for each. The tests, which are in `packet.rs`, only ever
//! rule beams out, so the caller makes the exact test on each triangle that it is offered.

use super::build::MAX_LEAF_ITEMS;
use super::packet::Packet;
use super::{Branch, Bvh, CompactBox, Content};
use crate::base::CHUNK_LEN;
use crate::geometry::{Bounds, Triangle};
use crate::mesh::{Mesh, TriangleId, VertexId};
use fearless_simd::{Level, Simd, dispatch};
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;

/// The number of beams that are traced together, one in each SIMD lane.
pub(crate) const PACKET_BEAMS: usize = 16;

/// A triangle that is swept along its normal. A beam with no size is a ray, and a beam with no
/// length is only its triangle.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub corners: Triangle,
    /// The direction of the sweep, which has unit length.
    pub direction: DVec3,
    pub length: f64,
    /// A mask of the caller's choosing. If [`Tracer::tags`] is given, the beam looks only for the triangles whose
    /// tag is one of these bits.
    pub tags: u64,
    /// If [`Tracer::source`] is given, the beam ignores the triangles that use one of these vertices.
    /// [`VertexId::NONE`] stands for no vertex.
    pub spared_vertices: [VertexId; 3],
}

impl Beam {
    pub fn new(corners: Triangle, direction: DVec3, length: f64) -> Self {
        Self {
            corners,
            direction,
            length,
            tags: u64::MAX,
            spared_vertices: [VertexId::NONE; 3],
        }
    }

    pub(super) fn is_ray(&self) -> bool {
        let [a, b, c] = self.corners;
        a == b && a == c
    }

    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let start = Bounds::of_triangle(self.corners);
        let sweep = self.direction * self.length;
        Bounds {
            min: start.min + sweep.min(DVec3::ZERO),
            max: start.max + sweep.max(DVec3::ZERO),
        }
    }
}

/// Returns the positions of the bits that are set, lowest first. For a set of beams, these are the
/// beams' indices.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A number under 64 for each triangle of a tree, by which beams choose the triangles that they look for.
pub(crate) struct Tags {
    by_slot: Vec<u8>,
    /// For each node, a bit for each tag below it.
    pub by_node: Vec<u64>,
}

impl Tags {
    pub fn new(tree: &Bvh, tag_of: impl Fn(TriangleId) -> u8 + Sync) -> Self {
        let triangles = tree.order().par_iter().with_min_len(CHUNK_LEN);
        let by_slot: Vec<u8> = triangles.map(|&id| tag_of(id)).collect();
        Self {
            by_node: tree.gather(|slot| 1 << by_slot[slot], |a, b| a | b),
            by_slot,
        }
    }
}

/// A callback that takes a slot and the beams that may reach its triangle, and returns the beams
/// that need go no further.
type OnReach<'a> = &'a mut dyn FnMut(usize, u32) -> u32;

/// The settings of a search with beams through one mesh's tree.
#[derive(Clone, Copy)]
pub(crate) struct Tracer<'a> {
    pub tree: &'a Bvh,
    pub mesh: &'a Mesh,
    pub tags: Option<&'a Tags>,
    /// The branch whose triangles the beams are, if they are the mesh's own. If it is a fan of needles, another fan
    /// that meets it only at their shared corner (the hub) is skipped.
    pub source: Option<Branch<'a>>,
    /// Whether to skip the branches before the source, so that a pair of triangles is met from one
    /// side only.
    pub skips_earlier: bool,
    /// The maximum number of leaves for one beam. A beam that reaches more is given up.
    pub max_leaves: Option<u32>,
}

impl<'a> Tracer<'a> {
    pub fn new(tree: &'a Bvh, mesh: &'a Mesh) -> Self {
        Self {
            tree,
            mesh,
            tags: None,
            source: None,
            skips_earlier: false,
            max_leaves: None,
        }
    }

    /// Offers `each` at least the triangles that the beams reach, in the tree's order. Returns the
    /// beams that were given up.
    pub fn trace(&self, beams: &[Beam], each: OnReach) -> u32 {
        assert!(beams.len() <= PACKET_BEAMS);
        match self.tree.root().filter(|_| !beams.is_empty()) {
            Some(root) => dispatch!(Level::new(), simd => self.trace_with(simd, root, beams, each)),
            None => 0,
        }
    }

    #[inline(always)]
    fn trace_with<S: Simd>(&self, simd: S, root: Branch, beams: &[Beam], each: OnReach) -> u32 {
        let packet = Packet::new(simd, self.tree, beams);
        let first_node = self
            .source
            .filter(|_| self.skips_earlier)
            .map_or(0, |source| source.index);
        let mut active = (1 << beams.len()) - 1;
        let mut given_up = 0;
        let mut leaf_counts = [0; PACKET_BEAMS];
        let mut stack = Vec::with_capacity(32);
        let mut next = Some(Reached {
            index: root.index as u32,
            beams: active,
        });
        while let Some(reached) = next.take().or_else(|| stack.pop()) {
            let branch = Branch {
                index: reached.index as usize,
                ..root
            };
            let open = self.entering(&packet, branch, reached.beams & active);
            match branch.content() {
                _ if open == 0 => {}
                Content::Fork([first, second]) => {
                    // The first child's nodes all come before the second child.
                    let to_first = if second.index > first_node {
                        self.near(&packet, first, open)
                    } else {
                        Reached::NOTHING
                    };
                    let to_second = self.near(&packet, second, open);
                    if to_first.beams == 0 {
                        next = Some(to_second).filter(|reached| reached.beams != 0);
                    } else {
                        next = Some(to_first);
                        // Pushing and taking back saves a branch that is hard to predict.
                        stack.push(to_second);
                        stack.truncate(stack.len() - usize::from(to_second.beams == 0));
                    }
                }
                Content::Leaf(slots) => {
                    if let Some(max_leaves) = self.max_leaves {
                        for lane in set_bits(open) {
                            leaf_counts[lane] += 1;
                            given_up |= u32::from(leaf_counts[lane] > max_leaves) << lane;
                        }
                        active &= !given_up;
                    }
                    active &= !self.offer_leaf(&packet, slots, open & active, each);
                }
            }
        }
        given_up
    }

    /// Offers `each` the triangles of a leaf that `beams` may reach. Returns the beams that need go no further.
    #[inline(always)]
    fn offer_leaf<S: Simd>(
        &self,
        packet: &Packet<S>,
        slots: Range<usize>,
        beams: u32,
        each: OnReach,
    ) -> u32 {
        // Each test goes through all the triangles that are left, so that no branch depends on its outcome.
        let mut lanes = [0; MAX_LEAF_ITEMS];
        let mut left = 0;
        for (index, slot) in (0..MAX_LEAF_ITEMS).zip(slots.clone()) {
            lanes[index] = beams & self.near_triangle(packet, slot);
            left |= u32::from(lanes[index] != 0) << index;
        }
        for index in set_bits(left) {
            let corners = self.mesh.points(self.tree.order()[slots.start + index]);
            lanes[index] = packet.reaching_triangle(lanes[index], corners);
            left ^= u32::from(lanes[index] == 0) << index;
        }
        let mut finished = 0;
        for index in set_bits(left) {
            if lanes[index] & !finished != 0 {
                finished |= each(slots.start + index, lanes[index] & !finished);
            }
        }
        finished
    }

    /// Makes the quick test of the triangle in a slot: returns the beams that look for it, and whose boxes meet its box.
    #[inline(always)]
    fn near_triangle<S: Simd>(&self, packet: &Packet<S>, slot: usize) -> u32 {
        let vertices = self.mesh.triangles[self.tree.order()[slot]];
        let corners = self.mesh.points_of(vertices);
        let mut beams = packet.near(CompactBox::of_triangle(corners, self.tree.origin));
        if let Some(tags) = self.tags {
            beams &= packet.tagged(1 << tags.by_slot[slot]);
        }
        if self.source.is_some() {
            beams &= !packet.sparing(vertices);
        }
        beams
    }

    /// Makes the quick test of a branch: returns those of `beams` whose tags and boxes meet it.
    #[inline(always)]
    fn near<S: Simd>(&self, packet: &Packet<S>, branch: Branch, mut beams: u32) -> Reached {
        if let Some(tags) = self.tags {
            beams &= packet.tagged(tags.by_node[branch.index]);
        }
        Reached {
            index: branch.index as u32,
            beams: beams & packet.near(branch.node().compact_box()),
        }
    }

    /// Makes the thorough test of a branch, and returns those of `beams` that pass it. A plain box
    /// that is larger than the beams is not tested, since the beams near it seldom miss it.
    #[inline(always)]
    fn entering<S: Simd>(&self, packet: &Packet<S>, branch: Branch, beams: u32) -> u32 {
        let bounds = branch.node().compact_box();
        match branch.obb() {
            Some(obb)
                if self
                    .source
                    .and_then(|source| source.obb())
                    .is_some_and(|source_obb| source_obb.meets_only_at_hub(obb)) =>
            {
                0
            }
            Some(obb) => beams & !packet.apart_from_obb(obb),
            None if bounds.extent_sum() < packet.extent_sum => {
                beams & !packet.apart_from_box(bounds)
            }
            None => beams,
        }
    }
}

/// A node, and the beams that may reach it.
#[derive(Clone, Copy)]
struct Reached {
    index: u32,
    beams: u32,
}

impl Reached {
    const NOTHING: Self = Self { index: 0, beams: 0 };
}

impl Bvh {
    /// Returns the largest branches whose items fill at most one packet. Together they hold every
    /// item.
    pub(crate) fn packet_branches(&self) -> Vec<Branch<'_>> {
        let mut found = Vec::new();
        if let Some(root) = self.root() {
            list_packet_branches(root, &mut found);
        }
        found
    }
}

/// Adds the largest branches within `branch` that fill at most one packet, and returns the number
/// of items in `branch`.
fn list_packet_branches<'a>(branch: Branch<'a>, found: &mut Vec<Branch<'a>>) -> usize {
    let before = found.len();
    let items = match branch.content() {
        Content::Leaf(slots) => slots.len(),
        Content::Fork([first, second]) => {
            list_packet_branches(first, found) + list_packet_branches(second, found)
        }
    };
    if items <= PACKET_BEAMS {
        // This branch replaces the smaller ones within it.
        found.truncate(before);
        found.push(branch);
    }
    items
}

impl Branch<'_> {
    /// Adds the branch's slots to `slots`, in rising order.
    pub fn list_slots(self, slots: &mut Vec<usize>) {
        match self.content() {
            Content::Leaf(range) => slots.extend(range),
            Content::Fork([first, second]) => {
                first.list_slots(slots);
                second.list_slots(slots);
            }
        }
    }
}
