//! Filling holes, from the evidence round them.
//!
//! # Method
//!
//! The open edges are walked into boundary loops, each a [`Hole`]. The [`plan`] then accounts for them, the surest
//! first:
//!
//! 1. A loop that lies within another in one surface, and runs the other way, is an island in it ([`islands`]). The two
//!    share a patch, so that a bore through a missing face stays open.
//! 2. Two rims that belong together, as the ends of a bore or of a chamfer do, get a [`band`] between them ([`pairs`],
//!    [`verdict`]).
//! 3. A loop round several missing [`faces`] is split where those met ([`creases`]), and lost edges and [`corners`] are
//!    brought back by carrying the surfaces on until they meet.
//! 4. A rim whose wall ended in a face that is missing too is carried on to that face ([`shafts`]).
//! 5. The rest get [`lids`]. A flat one is a constrained Delaunay triangulation. Where the surface runs smoothly into a
//!    hole, points are added that carry its curve on ([`curved`]). Part of a cylinder is found again ([`walls`]). Any
//!    other hole gets the triangles of least area ([`spanning`], after Barequet and Sharir 1995).
//!
//! Patches that share a loop are a [`Closure`], which is used whole or not at all. It is not used on a sheet, where its
//! shape is a guess about much of the part, where the user left the hole, or where the [guard](super::guard) has
//! objected to it.
//!
//! # Why it ends
//!
//! Each step runs once. The walk uses each open edge once, each rim is tried with a few others only, and each split
//! makes a loop shorter. The searches that are worse than linear have caps on a loop's sides, beyond which a simpler
//! method is used, whose patch counts as a guess.
//!
//! # Where it fails
//!
//! What leaves no rim cannot be noticed: a pin or a pocket that is gone together with the face that it was on. A lost
//! fillet that goes all round comes back as a chamfer. A passage that branches is left open.

mod band;
mod corners;
mod creases;
mod curved;
mod delaunay;
mod faces;
mod hole;
mod islands;
mod lids;
mod obstacles;
mod pairs;
mod patch;
mod plan;
mod rim;
mod shafts;
mod spanning;
mod verdict;
mod walls;

use super::guard::{Objections, SURE_FRACTION};
use super::solid::Solidifier;
use super::surface::{Origin, Surface};
use super::{RepairLog, RepairPlace, RepairStep};
use crate::base::{Result, group_by_shared, position_key};
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Boundary, BoundaryLoop, TriangleId, VertexId};
use crate::scene::{Guess, LeftHole, WhyGuessed, WhyLeft};
use crate::shape::Shape;
use hole::Hole;
use patch::Patch;
use plan::Planner;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// Holes are sorted by their normals in this many steps to the unit, so that rounding cannot change the order.
const NORMAL_STEPS: f64 = 100.0;
/// With over this fraction of the volume at stake, a patch would be making a part and not mending one, and it is not used.
const MAX_FRACTION_AT_STAKE: f64 = 1.0 / 3.0;

/// The keys of the loops that one closure closed. The origins of its triangles hold its index.
pub type LoopKeys = Vec<u64>;

/// Patches that share loops, and so close nothing without one another.
struct Closure {
    /// The numbers of its loops. The first stands for all in the log.
    loops: Vec<usize>,
    patches: Vec<Patch>,
}

/// Fills the holes that can be filled, and returns the closures that it used. The log lists those and the holes that
/// the user left as the step's places, and apart from them the sheets and the holes that had to be left.
pub fn fill(
    surface: &mut Surface,
    geometry_key: u64,
    solidifier: &Solidifier,
    objections: &Objections,
    log: &mut RepairLog,
) -> Result<Vec<LoopKeys>> {
    let shape = &surface.shape;
    let loops = Boundary::new(shape.mesh(), shape.edges()).loops();
    let hole_of = |(number, boundary)| Hole::of_loop(shape.mesh(), boundary, number);
    let holes: Vec<Hole> = loops.iter().enumerate().map(hole_of).collect();
    let places = places_of(&holes, geometry_key);
    let planner = Planner {
        shape,
        crossed_before: (0..places.len())
            .filter(|&number| objections.has_crossed(places[number].key))
            .collect(),
        mm_per_unit: solidifier.mm_per_unit(),
        lids_mouths: solidifier.repair.solid_wall_mm.is_some(),
        progress: solidifier.progress,
    };
    let plan = planner.plan(holes)?;
    let volume = volume_with(shape, &plan.patches);
    log.sheets.extend(
        plan.sheets
            .iter()
            .map(|&sheet| shape.shells().list[sheet].bounds),
    );

    let mut used = Vec::new();
    for closure in closures(plan.patches, loops.len()) {
        let keys: LoopKeys = closure
            .loops
            .iter()
            .map(|&number| places[number].key)
            .collect();
        let place = RepairPlace {
            bounds: closure
                .loops
                .iter()
                .map(|&number| places[number].bounds)
                .collect(),
            ..places[closure.loops[0]]
        };
        if keys
            .iter()
            .any(|key| solidifier.repair.left_holes.contains(key))
        {
            log.list(RepairStep::FillHoles, [place]);
        } else if let Some(why) = closure
            .objection(volume)
            .or_else(|| objections.to_any(&keys))
        {
            log::debug!("left the loops {:?} open: {why:?}", closure.loops);
            log.left_open.push(LeftHole {
                bounds: place.bounds,
                why,
            });
        } else {
            log.list(RepairStep::FillHoles, [place]);
            if closure.volume_at_stake() > SURE_FRACTION * volume {
                log.guessed.push(Guess {
                    bounds: place.bounds,
                    why: WhyGuessed::ShapeUnknown,
                });
            }
            closure.add_to(surface, &loops, used.len());
            used.push(keys);
        }
    }
    log.note(RepairStep::FillHoles, used.len(), []);

    log::debug!(
        "closed {} boundary loops in {} groups",
        loops.len(),
        used.len()
    );
    Ok(used)
}

/// Closes the holes whose vertices are all `is_on_cut`, which must mean that they lie in one plane.
pub fn cap(surface: &mut Surface, is_on_cut: impl Fn(VertexId) -> bool) {
    let shape = &surface.shape;
    let mut loops = Boundary::new(shape.mesh(), shape.edges()).loops();
    loops.retain(|boundary| boundary.vertices.iter().all(|&vertex| is_on_cut(vertex)));
    let hole_of = |(number, boundary)| Hole::of_loop(shape.mesh(), boundary, number);
    let openings = islands::group(loops.iter().enumerate().map(hole_of).collect());
    let caps = openings
        .iter()
        .map(|opening| lids::likeliest(opening, shape))
        .collect();
    for (index, closure) in closures(caps, loops.len()).iter().enumerate() {
        closure.add_to(surface, &loops, index);
    }
}

/// Returns each hole as the log lists it. Its key comes from its geometry and its box, so that it is the same in the
/// next save. Holes that share a box are told apart by the way that they face.
fn places_of(holes: &[Hole], geometry_key: u64) -> Vec<RepairPlace> {
    let facing = |hole: &Hole| (hole.area_vector.normalize_or_zero() * NORMAL_STEPS).round();
    let mut by_facing: Vec<&Hole> = holes.iter().collect();
    by_facing.sort_by_key(|hole| position_key(facing(hole)));
    let mut earlier_in_box: FxHashMap<_, usize> = FxHashMap::default();
    let mut places = vec![RepairPlace::at(Bounds::EMPTY); holes.len()];
    for hole in by_facing {
        let corners = [hole.bounds.min, hole.bounds.max].map(position_key);
        let earlier = earlier_in_box.entry(corners).or_default();
        let key = FxBuildHasher.hash_one((geometry_key, corners, *earlier));
        places[hole.number] = RepairPlace {
            bounds: hole.bounds,
            span: Some(hole.span()),
            key,
        };
        *earlier += 1;
    }
    places
}

/// Returns the volume that the shape would have with its patches.
fn volume_with(shape: &Shape, patches: &[Patch]) -> f64 {
    let mesh = shape.mesh();
    let origin = shape.bounds().centre();
    let cone = |face: Triangle| triangle::cross(face).dot(face[0] - origin) / 6.0;
    let added = patches
        .iter()
        .flat_map(|patch| patch.triangles.iter().copied());
    mesh.triangle_ids()
        .map(|id| mesh.points(id))
        .chain(added)
        .map(cone)
        .sum::<f64>()
        .abs()
}

/// Gathers the patches that share loops, in the order of those loops, and leaves out those on sheets.
fn closures(patches: Vec<Patch>, loop_count: usize) -> Vec<Closure> {
    let keys = |patch: &Patch| {
        patch
            .loops
            .iter()
            .map(|&number| number as u32)
            .collect::<Vec<_>>()
    };
    let mut closures: Vec<Closure> = group_by_shared(patches, loop_count, keys)
        .into_iter()
        .map(Closure::of)
        .collect();
    closures.retain(|closure| !closure.patches.iter().any(|patch| patch.is_on_sheet));
    closures.sort_by_key(|closure| closure.loops[0]);
    closures
}

impl Closure {
    fn of(patches: Vec<Patch>) -> Self {
        let mut loops: Vec<usize> = patches
            .iter()
            .flat_map(|patch| patch.loops.iter().copied())
            .collect();
        let mut seen = FxHashSet::default();
        loops.retain(|&number| seen.insert(number));
        Self { loops, patches }
    }

    fn volume_at_stake(&self) -> f64 {
        self.patches.iter().map(|patch| patch.volume_at_stake).sum()
    }

    /// Returns why it must not be used on a part of this volume, if it must not.
    fn objection(&self, volume: f64) -> Option<WhyLeft> {
        let is_too_much = self.volume_at_stake() > MAX_FRACTION_AT_STAKE * volume;
        let to_a_patch = self.patches.iter().find_map(|patch| patch.objection);
        to_a_patch.or(is_too_much.then_some(WhyLeft::TooMuchMissing))
    }

    /// Adds its triangles to the surface, as the closure with this index. `loops` are all of the surface's.
    fn add_to(&self, surface: &mut Surface, loops: &[BoundaryLoop], index: usize) {
        let mut known: FxHashMap<[u64; 3], RimVertex> = FxHashMap::default();
        for boundary in self.loops.iter().map(|&number| &loops[number]) {
            for (&vertex, &beside) in boundary.vertices.iter().zip(&boundary.beside) {
                let beside = Some(beside);
                known.insert(
                    position_key(surface.mesh().position(vertex)),
                    RimVertex { vertex, beside },
                );
            }
        }
        for face in self.patches.iter().flat_map(|patch| &patch.triangles) {
            let corners = face.map(|point| {
                *known
                    .entry(position_key(point))
                    .or_insert_with(|| RimVertex {
                        vertex: surface.push_vertex(point),
                        beside: None,
                    })
            });
            let at_a_corner = corners.iter().find_map(|corner| corner.beside);
            let beside = at_a_corner.unwrap_or(loops[self.loops[0]].beside[0]);
            let origin = Origin::in_closure(surface.origins[beside].source, index);
            surface.push(corners.map(|corner| corner.vertex), origin);
        }
    }
}

/// A vertex of a patch.
#[derive(Clone, Copy)]
struct RimVertex {
    vertex: VertexId,
    /// A triangle of the mesh at it, from which the patch takes its colours and material. A new vertex has none.
    beside: Option<TriangleId>,
}
