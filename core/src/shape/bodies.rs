//! The bodies of one mesh: its separate solids, each with its cavities.

use super::Shape;
use super::nesting::Enclosures;
use crate::base::cached;
use crate::geometry::Bounds;
use crate::mesh::{Shell, ShellId, TriangleId};
use crate::spatial::Bvh;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::OnceLock;

/// The margin round a shell's box, as a fraction of the box's longest side. Most of the boxes that
/// [`Shape::may_meet_another_shell`] is asked about lie in the box with this margin.
const MARGIN_FRACTION: f64 = 0.005;

pub(super) struct Bodies {
    /// The body of each shell. Bodies are numbered from the largest.
    body_of_shell: Vec<u32>,
    /// The outer shell of each body.
    outer_shells: Vec<ShellId>,
    /// A tree of the boxes of the shells that face outward, closed or not. It is `None` unless there are several.
    outward_boxes: Option<Bvh>,
    /// For each shell, whether its box with the margin is clear of the boxes of all other outward shells.
    is_alone: Vec<bool>,
    /// A tree of the boxes of all shells. It is `None` if any shell is open.
    pub closed_shell_boxes: Option<Bvh>,
    /// The triangles of each body, and what [`Shape::body_by_node`] returns. Both are made when they are first needed.
    triangles: OnceLock<Vec<Vec<TriangleId>>>,
    pub body_by_node: OnceLock<Vec<u32>>,
}

impl Bodies {
    fn of(shape: &Shape) -> Self {
        let shells = &shape.shells().list;
        let mut outer_shells =
            shape.shells_where(|shell| shell.closed && faces_outward(shell) && shell.has_volume());
        outer_shells.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
        let mut body_of_shell = vec![0; shells.len()];
        for (body, &shell) in (0..).zip(&outer_shells) {
            body_of_shell[shell] = body;
        }

        let mut is_alone = vec![true; shells.len()];
        let outward_count = shells.iter().filter(|shell| faces_outward(shell)).count();
        let outward_boxes = (outward_count > 1).then(|| tree_of_boxes(shells, faces_outward));
        if let Some(boxes) = &outward_boxes {
            assign_cavities(shape, boxes, &mut body_of_shell);
            for (id, shell) in ShellId::all(shells.len()).zip(shells) {
                is_alone[id] = !another_box_meets(boxes, shells, id, with_margin(shell));
            }
        }
        let all_are_closed = shells.iter().all(|shell| shell.closed);
        Self {
            triangles: OnceLock::new(),
            body_by_node: OnceLock::new(),
            body_of_shell,
            outer_shells,
            outward_boxes,
            is_alone,
            closed_shell_boxes: all_are_closed.then(|| tree_of_boxes(shells, |_| true)),
        }
    }
}

impl Shape {
    /// Returns the number of bodies, which is at least one.
    pub fn body_count(&self) -> usize {
        self.bodies().outer_shells.len().max(1)
    }

    /// Returns the body that a triangle bounds, counted from the largest. Open surface goes with the first.
    pub fn body_of(&self, triangle: TriangleId) -> usize {
        let shell = self.shells().of_triangle[triangle];
        self.bodies()
            .body_of_shell
            .get(shell.index())
            .map_or(0, |&body| body as usize)
    }

    pub(super) fn bodies(&self) -> &Bodies {
        cached(&self.bodies, || Bodies::of(self))
    }

    /// Returns the triangles of each body.
    pub(crate) fn triangles_by_body(&self) -> &[Vec<TriangleId>] {
        cached(&self.bodies().triangles, || {
            let mut bodies = vec![Vec::new(); self.body_count()];
            for id in self.mesh.triangle_ids() {
                bodies[self.body_of(id)].push(id);
            }
            bodies
        })
        .as_slice()
    }

    /// Returns whether `other` and `triangle` are on the closed outer shells of two bodies.
    #[inline]
    pub(crate) fn is_on_another_solid(&self, triangle: TriangleId, other: TriangleId) -> bool {
        let shells = &self.shells().of_triangle;
        shells[triangle] != shells[other]
            && self.bodies().outer_shells.get(self.body_of(other)) == Some(&shells[other])
            && self.bodies().outer_shells.get(self.body_of(triangle)) == Some(&shells[triangle])
    }

    /// Returns whether more than one shell faces outward.
    pub(crate) fn has_several_outward_shells(&self) -> bool {
        self.bodies().outward_boxes.is_some()
    }

    /// Returns whether a box meets that of an outward shell other than that of `triangle`'s body. This is a quick test
    /// that spares most tests for other material.
    pub(crate) fn may_meet_another_shell(&self, bounds: Bounds, triangle: TriangleId) -> bool {
        let shells = self.shells();
        let bodies = self.bodies();
        let Some(outward_boxes) = &bodies.outward_boxes else {
            return false;
        };
        let mut shell = shells.of_triangle[triangle];
        if shells
            .list
            .get(shell.index())
            .is_some_and(Shell::faces_inward)
            && let Some(&outer) = bodies
                .outer_shells
                .get(bodies.body_of_shell[shell] as usize)
        {
            shell = outer;
        }
        let is_clear = bodies.is_alone.get(shell.index()) == Some(&true)
            && with_margin(&shells.list[shell]).contains(&bounds);
        !is_clear && another_box_meets(outward_boxes, &shells.list, shell, bounds)
    }
}

/// Gives each cavity to the smallest body that it lies inside. A cavity that lies inside none goes with the smallest
/// body whose box holds it, or else with the first body. So rays are needed only for a cavity that several boxes hold.
fn assign_cavities(shape: &Shape, outward_boxes: &Bvh, body_of_shell: &mut [u32]) {
    let shells = &shape.shells().list;
    let mut contested = Vec::new();
    let mut holders_of_contested = Vec::new();
    for cavity in shape.shells_where(Shell::faces_inward) {
        let bounds = shells[cavity].bounds;
        let mut holders: Vec<ShellId> = outward_boxes
            .overlapping(bounds)
            .map(ShellId)
            .filter(|&shell| shells[shell].bounds.contains(&bounds))
            .collect();
        holders.sort_by_key(|&shell| Reverse(body_of_shell[shell]));
        if let Some(&smallest) = holders.first() {
            body_of_shell[cavity] = body_of_shell[smallest];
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
    let owners: Vec<Option<ShellId>> = (&contested, &triangles, holders_of_contested)
        .into_par_iter()
        .map(|(&cavity, triangles, holders)| {
            holders
                .into_iter()
                .find(|&holder| enclosures.is_inside(cavity, triangles, |shell| shell == holder))
        })
        .collect();
    for (cavity, owner) in contested.into_iter().zip(owners) {
        if let Some(owner) = owner {
            body_of_shell[cavity] = body_of_shell[owner];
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
fn another_box_meets(tree: &Bvh, shells: &[Shell], ignored: ShellId, bounds: Bounds) -> bool {
    tree.overlapping(bounds)
        .map(ShellId)
        .any(|shell| shell != ignored && shells[shell].bounds.overlaps(&bounds))
}

fn with_margin(shell: &Shell) -> Bounds {
    shell
        .bounds
        .grown(MARGIN_FRACTION * shell.bounds.size().max_element())
}
