//! Finds separate bodies of one object that are too near to stay apart.
//!
//! Layers cannot show a gap that is thinner than they are, so this measures between the shells themselves. Shells
//! that touch, directly or through others, are one body, and a gap between them is not reported.

use super::feature::{FEATURE_MM, Feature, LayerContext, Mark};
use super::shell_tree::ShellTree;
use crate::base::{DisjointSets, cached, readable};
use crate::check::Kind;
use crate::geometry::{Bounds, Region, Triangle, triangle, triangles_meet};
use crate::measure::TOUCH_MM;
use crate::mesh::{ShellId, TriangleId};
use crate::model::{Model, OPPOSITE_COSINE};
use crate::slice::Solid;
use crate::spatial::{Branch, Bvh};
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// A gap is tight under this fraction of the clearance, since facets narrow a round gap that was drawn at the
/// clearance.
const FACETING_FRACTION: f64 = 0.95;
/// A later place must be narrower by this much, in mm, to take the pin, so that rounding does not choose among equals.
const NARROWER_MM: f64 = 1e-6;
/// A gap is drawn with at most this many triangles.
const MAX_PATCHES: usize = 20_000;
/// One parallel task measures at most this many pairs of shells, since their costs differ widely.
const MAX_PAIRS_PER_TASK: usize = 8;

/// A closed shell of one of the object's parts.
struct PlacedShell {
    /// Its triangles, as the object's [`Solid`] numbers them.
    triangles: Vec<TriangleId>,
    bounds: Bounds,
    /// The placement that it is in.
    part: usize,
    /// One of its triangles, as that part's mesh numbers them.
    triangle_in_part: TriangleId,
    /// A tree over `triangles`, which is built when it is first needed.
    bvh: OnceLock<Bvh>,
}

/// How near two shells are to each other.
enum Nearness {
    Apart,
    Touching,
    Tight(Gap),
}

/// Air between two shells that is narrower than the clearance.
struct Gap {
    width_mm: f64,
    /// The middle of the gap where it is narrowest.
    point: DVec3,
    /// The faces that line it.
    patches: Vec<Triangle>,
}

/// Returns a feature for each pair of shells of different bodies that are nearer than the printer's clearance.
pub fn tight_gaps(context: &LayerContext, model: &Model, parts: &[usize]) -> Vec<Feature> {
    let solid = &context.stack.printed;
    let clearance_mm = FACETING_FRACTION * context.printer.clearance_mm();
    let shells = placed_shells(solid, model, parts);
    let mut bodies = DisjointSets::new(shells.len());
    let gaps = measure_neighbours(context, &shells, clearance_mm, &mut bodies);
    let mut features = Vec::new();
    for ([a, b], gap) in gaps {
        if bodies.find(a as u32) != bodies.find(b as u32) && !gap.is_cut_away(context, clearance_mm)
        {
            let names = names_of(model, [&shells[a], &shells[b]]);
            features.push(gap.into_feature(context, &names, clearance_mm));
        }
    }
    features
}

/// Joins the shells that touch in `bodies`, and returns the tight gaps between pairs of others, in order.
///
/// It works in rounds, each with twice as many of every shell's neighbours. Shells that are one body by then are not
/// measured, which spares nearly all the pairs in a heap.
fn measure_neighbours(
    context: &LayerContext,
    shells: &[PlacedShell],
    clearance_mm: f64,
    bodies: &mut DisjointSets,
) -> Vec<([usize; 2], Gap)> {
    let tree = ShellTree::new(
        shells.iter().map(|shell| shell.bounds).collect(),
        clearance_mm,
    );
    let mut gaps = Vec::new();
    let mut unfinished: Vec<usize> = (0..shells.len()).collect();
    let mut round = 0..1;
    while !unfinished.is_empty() && !context.progress.is_cancelled() {
        let body_of: Vec<u32> = (0..shells.len() as u32)
            .map(|shell| bodies.find(shell))
            .collect();
        unfinished = tree.those_near_another_body(unfinished, &body_of);
        let neighbours: Vec<Vec<usize>> = unfinished
            .par_iter()
            .map(|&shell| {
                tree.later_neighbours(shell, |_| true)
                    .take(round.end)
                    .skip(round.start)
                    .collect()
            })
            .collect();
        let mut pairs = Vec::new();
        for (&shell, others) in unfinished.iter().zip(&neighbours) {
            let apart = others
                .iter()
                .filter(|&&other| body_of[other] != body_of[shell]);
            pairs.extend(apart.map(|&other| [shell, other]));
        }
        let measured: Vec<Nearness> = pairs
            .par_iter()
            .with_max_len(MAX_PAIRS_PER_TASK)
            .map(|&[a, b]| nearness(context, &shells[a], &shells[b], clearance_mm))
            .collect();
        for ([a, b], nearness) in pairs.into_iter().zip(measured) {
            match nearness {
                Nearness::Apart => {}
                Nearness::Touching => bodies.join(a as u32, b as u32),
                Nearness::Tight(gap) => gaps.push(([a, b], gap)),
            }
        }
        let mut counts = neighbours.iter().map(Vec::len);
        unfinished.retain(|_| counts.next() == Some(round.len()));
        round = round.end..2 * round.end + 1;
    }
    gaps.sort_by_key(|&(pair, _)| pair);
    gaps
}

/// Returns the shells of the parts, or none if there are fewer than two. Specks and open shells are left out.
fn placed_shells(solid: &Solid, model: &Model, parts: &[usize]) -> Vec<PlacedShell> {
    let shell_count: usize = parts
        .iter()
        .map(|&part| closed_shells(model, part).count())
        .sum();
    if shell_count < 2 {
        return Vec::new();
    }
    let mut placed = Vec::new();
    // The solid holds the triangles of the parts one after the other.
    let mut first_triangle = 0;
    for &part in parts {
        let shape = model.shape(part);
        let shell_ids: Vec<ShellId> = closed_shells(model, part).collect();
        for in_part in shape.shells().triangles_of(&shell_ids) {
            let triangles: Vec<TriangleId> = in_part
                .iter()
                .map(|id| TriangleId(first_triangle + id.0))
                .collect();
            let bounds: Bounds = triangles.iter().flat_map(|&id| solid.points(id)).collect();
            if bounds.size().max_element() >= FEATURE_MM
                && bounds.max.z > 0.0
                && solid.is_included(triangles[0])
            {
                placed.push(PlacedShell {
                    triangles,
                    bounds,
                    part,
                    triangle_in_part: in_part[0],
                    bvh: OnceLock::new(),
                });
            }
        }
        first_triangle += shape.mesh.triangles.len() as u32;
    }
    placed
}

/// Returns the ids of a part's shells that enclose a volume.
fn closed_shells(model: &Model, part: usize) -> impl Iterator<Item = ShellId> {
    (0..)
        .map(ShellId)
        .zip(&model.shape(part).shells().list)
        .filter(|(_, shell)| shell.closed && shell.has_volume())
        .map(|(id, _)| id)
}

/// Measures between two shells, by looking up each face of the one with fewer in a tree of the other.
fn nearness(
    context: &LayerContext,
    first: &PlacedShell,
    second: &PlacedShell,
    clearance_mm: f64,
) -> Nearness {
    if context.progress.is_cancelled() {
        return Nearness::Apart;
    }
    let (smaller, larger) = if first.triangles.len() <= second.triangles.len() {
        (first, second)
    } else {
        (second, first)
    };
    let solid = &context.stack.printed;
    let around_larger = larger.bounds.grown(clearance_mm);
    let mut search = GapSearch {
        clearance_mm,
        width_mm: clearance_mm,
        point: None,
        patches: Vec::new(),
    };
    for &id in &smaller.triangles {
        let face = solid.points(id);
        if Bounds::of_triangle(face).overlaps(&around_larger)
            && !triangle::is_degenerate(face)
            && search.measure_face(face, solid, larger).is_break()
        {
            return Nearness::Touching;
        }
    }
    match search.point {
        Some(point) => Nearness::Tight(Gap {
            width_mm: search.width_mm,
            point,
            patches: search.patches,
        }),
        None => Nearness::Apart,
    }
}

impl PlacedShell {
    fn bvh(&self, solid: &Solid) -> &Bvh {
        cached(&self.bvh, || {
            let box_of = |&id: &TriangleId| Bounds::of_triangle(solid.points(id));
            Bvh::of_boxes(&self.triangles.iter().map(box_of).collect::<Vec<_>>())
        })
    }
}

/// The narrowest gap between two shells so far.
struct GapSearch {
    clearance_mm: f64,
    width_mm: f64,
    point: Option<DVec3>,
    patches: Vec<Triangle>,
}

impl GapSearch {
    /// Measures from a face to those of a shell that lie in front of it. It breaks off if they touch.
    fn measure_face(
        &mut self,
        face: Triangle,
        solid: &Solid,
        shell: &PlacedShell,
    ) -> ControlFlow<()> {
        let clearance_mm = self.clearance_mm;
        let around = Bounds::of_triangle(face).grown(clearance_mm);
        let normal = triangle::normal(face);
        // Only what lies between these two planes can touch the face, or leave a tight gap before it.
        let planes = [
            (normal, face[0] - normal * TOUCH_MM),
            (-normal, face[0] + normal * clearance_mm),
        ];
        let may_be_near = |branch: Branch| {
            branch.bounds().overlaps(&around) && branch.may_be_in_front_of(&planes)
        };
        for item in shell.bvh(solid).items_where(may_be_near) {
            let other = solid.points(shell.triangles[item as usize]);
            let heights = other.map(|corner| normal.dot(corner - face[0]));
            let is_outside_planes = heights.iter().all(|&height| height > clearance_mm)
                || heights.iter().all(|&height| height < -TOUCH_MM);
            if !is_outside_planes
                && Bounds::of_triangle(other).overlaps(&around)
                && !triangle::is_degenerate(other)
            {
                self.measure_pair(face, normal, other)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Measures between a face, which has this `normal`, and another. It breaks off if they touch.
    fn measure_pair(&mut self, face: Triangle, normal: DVec3, other: Triangle) -> ControlFlow<()> {
        let [here, there] = triangle::nearest_points(face, other);
        let distance = here.distance(there);
        if distance < TOUCH_MM || triangles_meet(face, other) {
            return ControlFlow::Break(());
        }
        // Faces that look away from each other have material between them.
        let has_air_between = normal.dot(there - here) > distance / 2.0
            && triangle::normal(other).dot(here - there) > 0.0;
        if distance < self.clearance_mm && has_air_between {
            if distance < self.width_mm - NARROWER_MM {
                self.width_mm = distance;
                self.point = Some(here.midpoint(there));
            }
            if normal.dot(triangle::normal(other)) < OPPOSITE_COSINE {
                self.draw_smaller(face, other);
            }
        }
        ControlFlow::Continue(())
    }

    /// Keeps the smaller of two opposite faces to be drawn, since the larger may extend far beyond the gap.
    fn draw_smaller(&mut self, face: Triangle, other: Triangle) {
        let smaller = if triangle::area(face) <= triangle::area(other) {
            face
        } else {
            other
        };
        if self.patches.len() < MAX_PATCHES && self.patches.last() != Some(&smaller) {
            self.patches.push(smaller);
        }
    }
}

/// Returns what to call two shells together.
fn names_of(model: &Model, shells: [&PlacedShell; 2]) -> String {
    let [first, second] =
        shells.map(|shell| model.name_at(shell.part, Some(shell.triangle_in_part)));
    if first == second {
        "two bodies".into()
    } else {
        format!("{first} and {second}")
    }
}

impl Gap {
    /// Returns whether negative volumes have taken away the material all along it.
    fn is_cut_away(&self, context: &LayerContext, clearance_mm: f64) -> bool {
        let stack = context.stack;
        let has_material = |point: DVec3| {
            let heights = [point.z - clearance_mm, point.z + clearance_mm];
            let mut layers =
                stack.heights.layer_at(heights[0])..=stack.heights.layer_at(heights[1]);
            layers.any(|layer| {
                stack
                    .layer(layer)
                    .has_material_within(point.xy(), clearance_mm)
            })
        };
        let corners = self.patches.iter().flatten().copied();
        let centroids = self.patches.iter().copied().map(triangle::centroid);
        stack.negatives.volumes().next().is_some()
            && !corners
                .chain(centroids)
                .chain([self.point])
                .any(has_material)
    }

    /// Returns the gap as a feature, whose one mark is the box around it.
    fn into_feature(self, context: &LayerContext, names: &str, clearance_mm: f64) -> Feature {
        if self.patches.len() == MAX_PATCHES {
            log::debug!("drew only {MAX_PATCHES} faces of the gap between {names}");
        }
        let lining: Bounds = self.patches.iter().flatten().copied().collect();
        let bounds = lining.with(self.point).grown(clearance_mm);
        let layer_at = |z: f64| context.stack.heights.layer_at(z);
        let end_layer = (layer_at(bounds.max.z) + 1).min(context.stack.layer_count());
        // These are the box's four lower corners, counter-clockwise.
        let outline = [0, 1, 3, 2].map(|corner| bounds.corners()[corner].xy());
        let mark = Mark {
            layers: layer_at(bounds.min.z)..end_layer,
            region: Region {
                loops: vec![outline.to_vec()],
            },
        };
        let detail = format!("{} between {names}", readable::length(self.width_mm));
        Feature {
            point: Some(self.point),
            patches: self.patches,
            ..Feature::new(Kind::TightGaps, vec![mark], detail)
        }
    }
}
