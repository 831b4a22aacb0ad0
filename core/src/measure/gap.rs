//! Finds the smallest distance between bodies, by branch and bound.

use crate::base::{DisjointSets, Progress, Result, cached};
use crate::geometry::{Bounds, Triangle, meeting_segments, triangle, triangles_meet};
use crate::mesh::TriangleId;
use crate::model::{Model, SurfacePoint};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// Solids nearer than this touch, in mm. It allows for rounding, but not for flat facets.
pub(crate) const TOUCH_MM: f64 = 0.005;
/// A solid that is smaller than this, in mm, is a speck and no body.
const MIN_BODY_MM: f64 = 1.0;
/// The search skips what would beat the best distance by less than this, or two parallel faces would tie everywhere.
const PRECISION_MM: f64 = 1e-5;
/// The parallel tasks share their best span, and look for a cancellation, after each round of this many triangles.
const TRIANGLES_PER_ROUND: usize = 16_384;
const TRIANGLES_PER_TASK: usize = 1024;

/// The air between two bodies, where it is narrowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// A point on each of the two bodies.
    pub span: [DVec3; 2],
}

impl Gap {
    /// Returns the distance across it.
    pub fn width_mm(&self) -> f64 {
        self.span[0].distance(self.span[1])
    }

    /// Returns its middle.
    pub fn centre(&self) -> DVec3 {
        self.span[0].midpoint(self.span[1])
    }
}

/// Returns the gap between the two bodies that were picked, or `None` if both picks are on one body.
pub(super) fn between(
    model: &Model,
    picks: [SurfacePoint; 2],
    progress: &Progress,
) -> Result<Option<Gap>> {
    let bodies = picks.map(|picked| {
        (
            picked.placement,
            model.shape(picked.placement).body_of(picked.triangle),
        )
    });
    if bodies[0] == bodies[1] {
        return Ok(None);
    }
    let [first, second] = bodies.map(|(placement, body)| {
        Solid::new(
            model,
            placement,
            &model.shape(placement).triangles_by_body()[body],
        )
    });
    let picked = Gap {
        span: picks.map(|picked| picked.point),
    };
    let nearer = first.gap_to(&second, picked.width_mm(), progress);
    progress.check()?;
    Ok(nearer.or(Some(picked)))
}

/// Returns the smallest gap between two bodies on one plate. Solids that touch, directly or through others, are one body.
pub(crate) fn smallest(model: &Model, progress: &Progress) -> Result<Option<Gap>> {
    progress.begin("Finding the smallest gap")?;
    let solids_of = |placement: usize| {
        let bodies = model.shape(placement).triangles_by_body().iter();
        bodies.map(move |triangles| Solid::new(model, placement, triangles))
    };
    let solids: Vec<Solid> = model
        .counted()
        .flat_map(|(placement, _)| solids_of(placement))
        .filter(|solid| solid.bounds.size().max_element() >= MIN_BODY_MM)
        .collect();
    let boxes: Vec<Bounds> = solids.iter().map(|solid| solid.bounds).collect();
    let crowd = Crowd {
        solids,
        bvh: Bvh::of_boxes(&boxes),
        progress,
    };
    let mut bodies = DisjointSets::new(boxes.len());
    // The first sweep finds all that touches. A second is needed if that has joined the two sides of its gap.
    let mut best = crowd.sweep(&mut bodies)?;
    if best.is_some_and(|best| bodies.find(best.solids[0]) == bodies.find(best.solids[1])) {
        best = crowd.sweep(&mut bodies)?;
    }
    Ok(best.map(|best| best.gap))
}

/// All the solids of a model, with a tree of their boxes.
struct Crowd<'a> {
    solids: Vec<Solid<'a>>,
    bvh: Bvh,
    progress: &'a Progress,
}

/// Two solids, and where they are nearest.
#[derive(Clone, Copy)]
struct Approach {
    solids: [u32; 2],
    gap: Gap,
}

impl Crowd<'_> {
    /// Joins the solids that touch, and returns the nearest approach of two that were not joined when it was found.
    /// It works in rounds of twice as many solids each, so that the later ones have a tight bound.
    fn sweep(&self, bodies: &mut DisjointSets) -> Result<Option<Approach>> {
        let count = self.solids.len() as u32;
        let mut best: Option<Approach> = None;
        let mut round = 0..count.min(1);
        while !round.is_empty() {
            let body_of: Vec<u32> = (0..count).map(|solid| bodies.find(solid)).collect();
            let limit_mm = best.map_or(f64::INFINITY, |best| best.gap.width_mm());
            let approaches: Vec<Approach> = round
                .clone()
                .into_par_iter()
                .flat_map_iter(|solid| self.approaches_of(solid, &body_of, limit_mm))
                .collect();
            self.progress.check()?;
            for approach in approaches {
                let width_mm = approach.gap.width_mm();
                if width_mm < TOUCH_MM {
                    bodies.join_all(&approach.solids);
                } else if best.is_none_or(|best| width_mm < best.gap.width_mm()) {
                    best = Some(approach);
                }
            }
            round = round.end..count.min(2 * round.end + 1);
        }
        Ok(best)
    }

    /// Returns where a solid touches later ones of other bodies, and ever narrower gaps to them under a limit.
    fn approaches_of(&self, index: u32, body_of: &[u32], mut limit_mm: f64) -> Vec<Approach> {
        let solid = &self.solids[index as usize];
        let distance = |other: u32| {
            solid
                .bounds
                .distance_to(&self.solids[other as usize].bounds)
        };
        let mut near: Vec<u32> = self
            .bvh
            .items_where(|branch| branch.bounds().distance_to(&solid.bounds) < limit_mm)
            .filter(|&other| other > index && body_of[other as usize] != body_of[index as usize])
            .filter(|&other| self.solids[other as usize].plate() == solid.plate())
            .collect();
        near.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let mut approaches = Vec::new();
        for other_index in near {
            if distance(other_index) >= limit_mm {
                break;
            }
            let other = &self.solids[other_index as usize];
            let Some(gap) = solid.gap_to(other, limit_mm, self.progress) else {
                continue;
            };
            if gap.width_mm() >= TOUCH_MM {
                // A solid that is buried in another has material round it, and no gap.
                if solid.is_in_material(gap.centre()) || other.is_in_material(gap.centre()) {
                    continue;
                }
                limit_mm = gap.width_mm();
            }
            approaches.push(Approach {
                solids: [index, other_index],
                gap,
            });
        }
        approaches
    }
}

/// One separate solid of one placement.
struct Solid<'a> {
    model: &'a Model,
    placement: usize,
    triangles: &'a [TriangleId],
    bounds: Bounds,
    /// A tree over `triangles` in the world, which is built when it is first needed.
    bvh: OnceLock<Bvh>,
}

impl<'a> Solid<'a> {
    fn new(model: &'a Model, placement: usize, triangles: &'a [TriangleId]) -> Self {
        let mut solid = Self {
            model,
            placement,
            triangles,
            bounds: Bounds::EMPTY,
            bvh: OnceLock::new(),
        };
        solid.bounds = solid.faces().flatten().collect();
        solid
    }

    fn plate(&self) -> Option<usize> {
        self.model.plate_of(self.placement)
    }

    fn face(&self, id: TriangleId) -> Triangle {
        let points = self.model.shape(self.placement).mesh.points(id);
        points.map(|point| self.model.placements[self.placement].to_world(point))
    }

    fn faces(&self) -> impl Iterator<Item = Triangle> {
        self.triangles.iter().map(|&id| self.face(id))
    }

    /// Returns whether a point is inside any solid of its placement.
    fn is_in_material(&self, point: DVec3) -> bool {
        let inverse = self.model.placements[self.placement].inverse();
        inverse.is_some_and(|inverse| {
            self.model
                .shape(self.placement)
                .contains(inverse.transform_point3(point))
        })
    }

    /// Returns the nearest points of two solids, if they are nearer than a limit.
    fn gap_to(&self, other: &Self, mut limit_mm: f64, progress: &Progress) -> Option<Gap> {
        if self.triangles.len() > other.triangles.len() {
            let Gap {
                span: [there, here],
            } = other.gap_to(self, limit_mm, progress)?;
            return Some(Gap {
                span: [here, there],
            });
        }
        let bvh = cached(&other.bvh, || {
            Bvh::of_boxes(&other.faces().map(Bounds::of_triangle).collect::<Vec<_>>())
        });
        // The likeliest faces go first, so that the bound is tight for the others.
        let distance =
            |id: TriangleId| Bounds::of_triangle(self.face(id)).distance_to(&other.bounds);
        let mut near: Vec<(f64, TriangleId)> = self
            .triangles
            .iter()
            .map(|&id| (distance(id), id))
            .collect();
        near.retain(|&(distance, _)| distance < limit_mm);
        near.par_sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut best = None;
        for round in near.chunks(TRIANGLES_PER_ROUND) {
            if round[0].0 >= limit_mm - PRECISION_MM || progress.is_cancelled() {
                break;
            }
            let search = |faces: &[(f64, TriangleId)]| {
                other.nearest_to(bvh, faces.iter().map(|&(_, id)| self.face(id)), limit_mm)
            };
            let by_task: Vec<Gap> = round
                .par_chunks(TRIANGLES_PER_TASK)
                .filter_map(search)
                .collect();
            best = by_task
                .into_iter()
                .min_by(|a, b| a.width_mm().total_cmp(&b.width_mm()))
                .or(best);
            limit_mm = best.map_or(limit_mm, |best| best.width_mm());
        }
        best
    }

    /// Returns the shortest span from any of `faces` to this solid, if there is one under a limit.
    fn nearest_to(
        &self,
        bvh: &Bvh,
        faces: impl Iterator<Item = Triangle>,
        limit_mm: f64,
    ) -> Option<Gap> {
        // The search reads the bound while its results tighten it.
        let limit_mm = Cell::new(limit_mm);
        let mut best = None;
        for face in faces.filter(|&face| !triangle::is_degenerate(face)) {
            let around = Bounds::of_triangle(face);
            let may_win =
                |other: &Bounds| around.distance_to(other) < limit_mm.get() - PRECISION_MM;
            bvh.visit(
                |branch| may_win(&branch.bounds()),
                |item| {
                    let other = self.face(self.triangles[item as usize]);
                    if may_win(&Bounds::of_triangle(other))
                        && min_distance(face, other) < limit_mm.get() - PRECISION_MM
                        && !triangle::is_degenerate(other)
                    {
                        let found = gap_between(face, other);
                        if found.width_mm() < limit_mm.get() {
                            limit_mm.set(found.width_mm());
                            best = Some(found);
                        }
                    }
                    ControlFlow::<()>::Continue(())
                },
            );
        }
        best
    }
}

/// Returns a distance that two triangles are apart at least: the gap between them along the line through their middles.
/// It is far tighter than that of their boxes, where they face each other aslant.
fn min_distance(first: Triangle, second: Triangle) -> f64 {
    let axis = (triangle::centroid(second) - triangle::centroid(first)).normalize_or_zero();
    let along = |corners: Triangle| DVec3::from(corners.map(|corner| axis.dot(corner)));
    along(second).min_element() - along(first).max_element()
}

/// Returns the nearest points of two triangles, which are the same point if they meet.
fn gap_between(first: Triangle, second: Triangle) -> Gap {
    if triangles_meet(first, second)
        && let Some(&[point, _]) = meeting_segments(first, second).first()
    {
        return Gap { span: [point; 2] };
    }
    Gap {
        span: triangle::nearest_points(first, second),
    }
}
