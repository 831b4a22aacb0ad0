//! Filling holes.
//!
//! # Method
//!
//! 1. The open edges are walked into boundary loops, each a [`Hole`].
//! 2. A loop round several missing flat faces is split where those met ([`creases`]), so that a box gets its edge back.
//! 3. A loop that lies within a flat one, and runs the other way, is an island in it ([`islands`]). The two share a
//!    patch that goes round the island, so that a bore through a missing face stays open.
//! 4. Each gets a [`Patch`]. A flat hole gets a constrained Delaunay triangulation. Where the surface runs smoothly
//!    into a hole, points are first added that carry its curve on ([`curved`]). Any other hole gets the triangles of
//!    least area ([`spanning`], after Barequet and Sharir 1995).
//! 5. A shell whose patches would only lie back on it is a sheet, and is left open. So is a hole that the user left.
//!
//! # Why it ends
//!
//! Each step runs once. The walk uses each open edge once, each split makes a loop shorter, and the searches that are
//! worse than linear have caps on a loop's sides, beyond which a simpler method is used.
//!
//! # Where it fails
//!
//! A patch always closes its loop, but is only a guess at the missing surface. Two loops that belong together, as the
//! ends of a bore whose wall is gone, each get a patch of their own, which plugs the bore. A missing corner comes back
//! only if its faces were flat and show in the loop. A patch may cross other surface, which is left for uniting.

mod creases;
mod curved;
mod delaunay;
mod hole;
mod islands;
mod patch;
mod spanning;

use super::surface::{Descent, Origin, Surface};
use super::{Repair, RepairLog, RepairPlace, RepairStep};
use crate::base::{Progress, Result, position_key};
use crate::geometry::{Bounds, triangle};
use crate::mesh::{Boundary, Shell, ShellId, VertexId};
use crate::shape::Shape;
use hole::Hole;
use islands::Opening;
use patch::Patch;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

/// A shell is a sheet if the patches that would lie back on it have at least this fraction of its area.
const SHEET_FRACTION: f64 = 0.9;
/// The material on each side of a sheet is looked for this far off it, as a fraction of its diagonal.
const OFF_SHEET_FRACTION: f64 = 1e-4;
/// Holes are sorted by their normals in this many steps to the unit, so that rounding cannot change the order.
const NORMAL_STEPS: f64 = 100.0;

/// Fills every hole but those of sheets and those in `repair.left_holes`. The log lists the sheets, and the other holes
/// whether they were filled or left.
pub fn fill(
    surface: &mut Surface,
    geometry_key: u64,
    repair: &Repair,
    log: &mut RepairLog,
    progress: &Progress,
) -> Result<()> {
    let shape = &surface.shape;
    let whole_holes = find(shape);
    let places = places_of(&whole_holes, geometry_key);
    let holes = split_at_creases(whole_holes, shape);
    let openings = islands::group(&holes);
    let patches: Vec<Patch> = openings
        .par_iter()
        .map(|opening| progress.check().map(|()| Patch::over(shape, opening)))
        .collect::<Result<_>>()?;
    let sheets = sheets(shape, &openings, &patches);
    log.sheets.extend(
        sheets
            .iter()
            .map(|&shell| shape.shells().list[shell].bounds),
    );

    let mut chosen = Vec::new();
    let mut listed_keys = FxHashSet::default();
    let mut filled_count = 0;
    for (opening, patch) in openings.iter().zip(patches) {
        if sheets.contains(&opening.outer.shell(shape)) {
            continue;
        }
        let place = places[opening.outer.number];
        let is_filled = !repair.left_holes.contains(&place.key);
        // The faces of a hole that was split count as one.
        if listed_keys.insert(place.key) {
            log.list(RepairStep::FillHoles, [place]);
            filled_count += usize::from(is_filled);
        }
        if is_filled {
            chosen.push(patch);
        }
    }
    log.note(RepairStep::FillHoles, filled_count, []);
    log::debug!(
        "of {} boundary loops, filled {filled_count} holes with {} patches, and left {} sheets open",
        places.len(),
        chosen.len(),
        sheets.len()
    );
    add_patches(surface, chosen);
    Ok(())
}

/// Returns a hole for each boundary loop, numbered in order.
fn find(shape: &Shape) -> Vec<Hole> {
    let loops = Boundary::new(shape.mesh(), shape.edges()).loops();
    loops
        .into_iter()
        .enumerate()
        .map(|(number, boundary)| Hole::new(shape.mesh(), boundary, number))
        .collect()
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

/// Replaces each hole that goes round several missing faces by those faces, where that is the better guess.
fn split_at_creases(holes: Vec<Hole>, shape: &Shape) -> Vec<Hole> {
    if !holes.iter().any(|hole| hole.is_jagged(shape.mesh())) {
        return holes;
    }
    // The BVH is built now, before it is asked for in parallel.
    shape.bvh();
    let faces_of_holes: Vec<Vec<Hole>> = holes
        .par_iter()
        .map(|hole| creases::split(hole, shape))
        .collect();
    // A loop's corners may lie in a plane by chance. But if an island lies in that plane too, the face was real.
    let confirmed = numbers_with_islands(&faces_of_holes.concat());
    holes
        .into_par_iter()
        .zip(faces_of_holes)
        .flat_map_iter(|(hole, faces)| {
            let stays_whole =
                !confirmed.contains(&hole.number) && creases::is_better_whole(&hole, &faces, shape);
            if stays_whole { vec![hole] } else { faces }
        })
        .collect()
}

/// Returns the numbers of the holes that have an island or are one.
fn numbers_with_islands(holes: &[Hole]) -> FxHashSet<usize> {
    islands::group(holes)
        .iter()
        .filter(|opening| !opening.islands.is_empty())
        .flat_map(Opening::loops)
        .map(|hole| hole.number)
        .collect()
}

/// Returns the shells that have no inside, since their patches would only cover them again from behind.
fn sheets(shape: &Shape, openings: &[Opening], patches: &[Patch]) -> BTreeSet<ShellId> {
    let mut area_lying_back: BTreeMap<ShellId, f64> = BTreeMap::new();
    for (opening, patch) in openings.iter().zip(patches) {
        if opening.outer.lies_back(shape.mesh()) {
            *area_lying_back
                .entry(opening.outer.shell(shape))
                .or_default() += patch.area(shape.mesh());
        }
    }
    let mut sheets = BTreeSet::new();
    for (index, area) in area_lying_back {
        let shell = &shape.shells().list[index];
        if area >= SHEET_FRACTION * shell.area && !is_inner_wall(shape, shell) {
            sheets.insert(index);
        }
    }
    sheets
}

/// Returns whether a sheet has material on both sides. If so it gets its patch, and uniting then removes both sheet and
/// patch.
fn is_inner_wall(shape: &Shape, sheet: &Shell) -> bool {
    let face = shape.mesh.points(sheet.first_triangle);
    let centre = triangle::centroid(face);
    let offset = triangle::normal(face) * sheet.bounds.diagonal() * OFF_SHEET_FRACTION;
    shape.contains(centre + offset) && shape.contains(centre - offset)
}

fn add_patches(surface: &mut Surface, patches: Vec<Patch>) {
    // Every patch numbers its inner points from here, so each must be shifted past those of the patches before it.
    let first_new = VertexId::at(surface.mesh().positions.len());
    for patch in patches {
        let positions = &mut surface.shape.mesh_mut().positions;
        let shift = positions.len() - first_new.index();
        positions.extend(patch.inner_points);
        let renumbered = |vertex: VertexId| {
            if vertex < first_new {
                vertex
            } else {
                VertexId::at(vertex.index() + shift)
            }
        };
        for triangle in patch.triangles {
            let source = surface.origins[triangle.beside].source;
            surface.push(
                triangle.corners.map(renumbered),
                Origin {
                    source,
                    descent: Descent::Added,
                },
            );
        }
    }
}
