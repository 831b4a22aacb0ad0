//! The separate solids of one mesh, each with its cavities.

use super::SKEW;
use super::Shape;
use crate::base::cached;
use crate::geometry::{Bounds, Ray};
use crate::mesh::Shell;
use crate::spatial::Bvh;
use glam::DVec3;
use std::ops::ControlFlow;

pub(super) struct Solids {
    of_shell: Vec<u32>,
    /// Each body's outer shell.
    solids: Vec<usize>,
    /// Over the shells that face outward, closed or not. `None` if there is only one.
    outward: Option<Bvh>,
    /// For each shell, whether the box of no other outward one is within its margin.
    is_alone: Vec<bool>,
    /// Over all shells, if each is closed.
    closed: Option<Bvh>,
}

impl Shape {
    /// How many solids it has; at least one.
    pub fn solid_count(&self) -> usize {
        self.solids().solids.len().max(1)
    }

    /// The solid that a triangle bounds, counted from the largest. Open surface goes with the first.
    pub fn solid_of(&self, triangle: u32) -> usize {
        let shell = self.shells().of_triangle[triangle as usize];
        self.solids()
            .of_shell
            .get(shell as usize)
            .map_or(0, |&body| body as usize)
    }

    fn solids(&self) -> &Solids {
        cached(&self.solids, || {
            let shells = &self.shells().list;
            let is_solid = |&index: &usize| {
                shells[index].closed && shells[index].volume > 0.0 && shells[index].has_volume()
            };
            let mut solids: Vec<usize> = (0..shells.len()).filter(is_solid).collect();
            solids.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
            let mut of_shell = vec![0; shells.len()];
            for (body, &shell) in (0..).zip(&solids) {
                of_shell[shell] = body;
            }
            let outward = shells
                .iter()
                .filter(|shell| shell.volume > 0.0)
                .nth(1)
                .map(|_| {
                    let boxes = shells.iter().map(|shell| {
                        if shell.volume > 0.0 {
                            shell.bounds
                        } else {
                            Bounds::EMPTY
                        }
                    });
                    Bvh::of_boxes(&boxes.collect::<Vec<_>>())
                });
            for (index, cavity) in shells
                .iter()
                .enumerate()
                .filter(|(_, shell)| shell.faces_inward())
            {
                let near = outward
                    .iter()
                    .flat_map(|outward| outward.items_near(&cavity.bounds));
                let around =
                    near.filter(|&shell| shells[shell as usize].bounds.contains(&cavity.bounds));
                of_shell[index] = around
                    .map(|shell| of_shell[shell as usize])
                    .max()
                    .unwrap_or(0);
            }
            let closed = shells.iter().all(|shell| shell.closed).then(|| {
                Bvh::of_boxes(&shells.iter().map(|shell| shell.bounds).collect::<Vec<_>>())
            });
            let is_alone = |(own, shell): (usize, &Shell)| {
                !outward.as_ref().is_some_and(|outward| {
                    another_reaches(outward, shells, own, &with_margin(shell))
                })
            };
            let is_alone = shells.iter().enumerate().map(is_alone).collect();
            Solids {
                of_shell,
                solids,
                outward,
                is_alone,
                closed,
            }
        })
    }

    /// Whether the point is in the material: by the winding number, on two rays out of three.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        if self.bounds().distance_squared(point) > 0.0 {
            return false;
        }
        // A closed shell adds nothing outside its box, so the rays take the short way out of those round the point.
        let (shells, closed) = (self.shells(), &self.solids().closed);
        let counts = |shell: u32| {
            closed.is_none()
                || shells
                    .list
                    .get(shell as usize)
                    .is_some_and(|shell| shell.bounds.distance_squared(point) == 0.0)
        };
        let around = closed.as_ref().map_or(self.bounds(), |closed| {
            let near = closed.items_near(&Bounds::EMPTY.with(point)).into_iter();
            near.filter(|&shell| counts(shell))
                .map(|shell| shells.list[shell as usize].bounds)
                .collect()
        });
        let says_inside = |skew: DVec3| {
            let way_out = |direction: DVec3| {
                ((around.min - point) / direction)
                    .max((around.max - point) / direction)
                    .min_element()
            };
            let direction = if closed.is_some() && way_out(-skew) < way_out(skew) {
                -skew
            } else {
                skew
            };
            let (ray, mut winding) = (
                Ray {
                    origin: point,
                    direction,
                },
                0,
            );
            self.bvh().all_hits(
                &self.mesh,
                &ray,
                way_out(direction) + around.diagonal() * 1e-6,
                |hit| {
                    if counts(shells.of_triangle[hit.triangle as usize]) {
                        winding += if hit.from_front { -1 } else { 1 };
                    }
                },
            );
            winding > 0
        };
        !around.is_empty() && {
            let (first, second) = (says_inside(SKEW[0]), says_inside(SKEW[1]));
            if first == second {
                first
            } else {
                says_inside(SKEW[2])
            }
        }
    }

    /// False only if the point is in the box of no outward shell but the one that `triangle` is in, or is a cavity of.
    pub(crate) fn may_be_in_another_shell(&self, point: DVec3, triangle: u32) -> bool {
        let (
            shells,
            Solids {
                of_shell,
                solids,
                outward,
                is_alone,
                ..
            },
        ) = (self.shells(), self.solids());
        let Some(outward) = outward else { return false };
        let own = shells.of_triangle[triangle as usize] as usize;
        let is_cavity = shells
            .list
            .get(own)
            .is_some_and(|shell| shell.faces_inward());
        let own = is_cavity
            .then(|| solids.get(of_shell[own] as usize).copied())
            .flatten()
            .unwrap_or(own);
        let point = Bounds::EMPTY.with(point);
        let is_clear =
            is_alone.get(own) == Some(&true) && with_margin(&shells.list[own]).contains(&point);
        !is_clear && another_reaches(outward, &shells.list, own, &point)
    }
}

/// Whether the box of a shell in `tree`, other than `own`, meets `bounds`.
fn another_reaches(tree: &Bvh, shells: &[Shell], own: usize, bounds: &Bounds) -> bool {
    let wanted = tree.compact_box(*bounds);
    let reaches = |shell: u32| match shell as usize != own
        && shells[shell as usize].bounds.overlaps(bounds)
    {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    tree.visit(|branch| branch.overlaps(&wanted), reaches)
        .is_some()
}

/// Its box, grown to hold most of the points that are asked about.
fn with_margin(shell: &Shell) -> Bounds {
    const SHARE: f64 = 0.005;
    shell
        .bounds
        .grown(SHARE * shell.bounds.size().max_element())
}
