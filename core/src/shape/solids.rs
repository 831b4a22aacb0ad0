//! The bodies of one mesh: its separate solids, each with its cavities.

use super::Shape;
use super::nesting::Enclosures;
use crate::base::cached;
use crate::geometry::Bounds;
use crate::mesh::Shell;
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use std::cmp::Reverse;

/// A shell's margin, as a fraction of its box's longest side. It holds most of the points that are asked about.
const MARGIN_FRACTION: f64 = 0.005;

pub(super) struct Solids {
    /// The body of each shell. Bodies are numbered from the largest.
    body_of_shell: Vec<u32>,
    /// The outer shell of each body.
    outer_shells: Vec<u32>,
    /// A tree of the boxes of the shells that face outward, closed or not. It is `None` unless there are several.
    outward_boxes: Option<Bvh>,
    /// For each shell, whether the box of no other outward shell is within its margin.
    is_alone: Vec<bool>,
    /// A tree of the boxes of all shells. It is `None` if any shell is open.
    pub closed_shell_boxes: Option<Bvh>,
}

impl Solids {
    fn of(shape: &Shape) -> Self {
        let shells = &shape.shells().list;
        let mut outer_shells =
            shape.shells_where(|shell| shell.closed && faces_outward(shell) && shell.has_volume());
        outer_shells.sort_by(|&a, &b| {
            shells[b as usize]
                .volume
                .total_cmp(&shells[a as usize].volume)
        });
        let mut body_of_shell = vec![0; shells.len()];
        for (body, &shell) in (0..).zip(&outer_shells) {
            body_of_shell[shell as usize] = body;
        }

        let mut is_alone = vec![true; shells.len()];
        let outward_count = shells.iter().filter(|shell| faces_outward(shell)).count();
        let outward_boxes = (outward_count > 1).then(|| tree_of_boxes(shells, faces_outward));
        if let Some(boxes) = &outward_boxes {
            assign_cavities(shape, boxes, &mut body_of_shell);
            for (index, shell) in shells.iter().enumerate() {
                is_alone[index] = !another_box_meets(boxes, shells, index, with_margin(shell));
            }
        }
        let all_are_closed = shells.iter().all(|shell| shell.closed);
        Self {
            body_of_shell,
            outer_shells,
            outward_boxes,
            is_alone,
            closed_shell_boxes: all_are_closed.then(|| tree_of_boxes(shells, |_| true)),
        }
    }
}

impl Shape {
    /// Returns the number of separate solids, which is at least one.
    pub fn solid_count(&self) -> usize {
        self.solids().outer_shells.len().max(1)
    }

    /// Returns the solid that a triangle bounds, counted from the largest. Open surface goes with the first.
    pub fn solid_of(&self, triangle: u32) -> usize {
        let shell = self.shells().of_triangle[triangle as usize];
        self.solids()
            .body_of_shell
            .get(shell as usize)
            .map_or(0, |&body| body as usize)
    }

    pub(super) fn solids(&self) -> &Solids {
        cached(&self.solids, || Solids::of(self))
    }

    /// Returns whether the point is in the box of an outward shell other than that of `triangle`'s body. This is a
    /// quick test that spares most calls of [`Self::contains`].
    pub(crate) fn may_be_in_another_shell(&self, point: DVec3, triangle: u32) -> bool {
        let shells = self.shells();
        let solids = self.solids();
        let Some(outward_boxes) = &solids.outward_boxes else {
            return false;
        };
        let mut shell = shells.of_triangle[triangle as usize] as usize;
        if shells.list.get(shell).is_some_and(Shell::faces_inward)
            && let Some(&outer) = solids
                .outer_shells
                .get(solids.body_of_shell[shell] as usize)
        {
            shell = outer as usize;
        }
        let point = Bounds::EMPTY.with(point);
        let is_clear = solids.is_alone.get(shell) == Some(&true)
            && with_margin(&shells.list[shell]).contains(&point);
        !is_clear && another_box_meets(outward_boxes, &shells.list, shell, point)
    }
}

/// Gives each inward shell to the smallest body that it lies inside. One that lies inside none goes with the smallest
/// body whose box holds it, or else with the first. So rays are needed only where several boxes hold it.
fn assign_cavities(shape: &Shape, outward_boxes: &Bvh, body_of_shell: &mut [u32]) {
    let shells = &shape.shells().list;
    let mut contested = Vec::new();
    let mut holders_of_contested = Vec::new();
    for cavity in shape.shells_where(Shell::faces_inward) {
        let bounds = shells[cavity as usize].bounds;
        let mut holders = outward_boxes.items_near(&bounds);
        holders.retain(|&shell| shells[shell as usize].bounds.contains(&bounds));
        holders.sort_by_key(|&shell| Reverse(body_of_shell[shell as usize]));
        if let Some(&smallest) = holders.first() {
            body_of_shell[cavity as usize] = body_of_shell[smallest as usize];
        }
        if holders.len() > 1 {
            contested.push(cavity);
            holders_of_contested.push(holders);
        }
    }
    if contested.is_empty() {
        return;
    }
    let enclosures = Enclosures::new(shape, faces_outward);
    let triangles = shape.shells().triangles_of(&contested);
    let owners: Vec<Option<u32>> = (&contested, &triangles, holders_of_contested)
        .into_par_iter()
        .map(|(&cavity, triangles, holders)| {
            holders
                .into_iter()
                .find(|&holder| enclosures.is_inside(cavity, triangles, |shell| shell == holder))
        })
        .collect();
    for (cavity, owner) in contested.into_iter().zip(owners) {
        if let Some(owner) = owner {
            body_of_shell[cavity as usize] = body_of_shell[owner as usize];
        }
    }
}

fn faces_outward(shell: &Shell) -> bool {
    shell.volume > 0.0
}

/// Returns a tree of the boxes of the shells that are wanted. Its items are the shells' numbers.
fn tree_of_boxes(shells: &[Shell], is_wanted: impl Fn(&Shell) -> bool) -> Bvh {
    let boxes: Vec<Bounds> = shells
        .iter()
        .map(|shell| {
            if is_wanted(shell) {
                shell.bounds
            } else {
                Bounds::EMPTY
            }
        })
        .collect();
    Bvh::of_boxes(&boxes)
}

/// Returns whether the box of a shell in `tree`, other than the `ignored` one, meets `bounds`.
fn another_box_meets(tree: &Bvh, shells: &[Shell], ignored: usize, bounds: Bounds) -> bool {
    tree.overlapping(bounds)
        .any(|shell| shell as usize != ignored && shells[shell as usize].bounds.overlaps(&bounds))
}

fn with_margin(shell: &Shell) -> Bounds {
    shell
        .bounds
        .grown(MARGIN_FRACTION * shell.bounds.size().max_element())
}
