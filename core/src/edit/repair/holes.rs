//! Finding the holes, and deciding which to fill.

use super::patch::{Hole, HolePatch};
use super::surface::{Descent, Origin, Surface};
use super::{Repair, RepairLog, RepairPlace, RepairStep, creases};
use crate::base::{Progress, Result, position_key};
use crate::geometry::{Bounds, triangle};
use crate::mesh::previous_corner;
use crate::shape::Shape;
use crate::spatial::Bvh;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// A shell is a sheet if its patches would be this share of its own area, and lie back on it.
const SHEET_FRACTION: f64 = 0.9;

/// An edge that a patch must have, with the corner of a triangle that runs the other way.
#[derive(Clone, Copy)]
struct Wanted {
    to: u32,
    corner: u32,
}

/// Closed loops, each passing no vertex twice, that together balance every edge.
fn find(surface: &Surface) -> Vec<Hole> {
    let (mesh, edges) = (surface.mesh(), surface.shape.edges());
    let mut leaving: BTreeMap<u32, Vec<Wanted>> = BTreeMap::new();
    for edge in edges.irregular.iter().filter(|edge| !edge.is_balanced()) {
        let is_surplus = |&corner: &u32| {
            (mesh.vertex_at(corner) == mesh.vertex_at(edge.corner)) == (edge.along > edge.against)
        };
        for corner in edges
            .around(edge.corner)
            .filter(is_surplus)
            .take(edge.along.abs_diff(edge.against) as usize)
        {
            let [to, from] = mesh.edge(corner);
            leaving.entry(from).or_default().push(Wanted { to, corner });
        }
    }
    // Where holes touch, each lies between two fans of triangles, so it does not go on along the same fan.
    let other_side_of_fan = |corner: u32| {
        std::iter::successors(Some(previous_corner(corner)), |&side| {
            edges.twin(side).map(previous_corner)
        })
        .take(64)
        .last()
    };
    let mut holes = Vec::new();
    while let Some((&start, _)) = leaving.first_key_value() {
        let (mut path, mut reached, mut here) =
            (Vec::<(u32, u32)>::new(), FxHashMap::default(), start);
        while let Some(ways) = leaving.get_mut(&here) {
            let avoided = path
                .last()
                .filter(|_| ways.len() > 1)
                .and_then(|&(_, corner)| other_side_of_fan(corner));
            let way = ways.swap_remove(
                ways.iter()
                    .position(|way| Some(way.corner) != avoided)
                    .unwrap_or(0),
            );
            if ways.is_empty() {
                leaving.remove(&here);
            }
            reached.insert(here, path.len());
            path.push((here, way.corner));
            here = way.to;
            if let Some(&first) = reached.get(&here) {
                let (vertices, beside): (Vec<u32>, _) = path
                    .drain(first..)
                    .map(|(vertex, corner)| (vertex, corner / 3))
                    .unzip();
                for vertex in &vertices {
                    reached.remove(vertex);
                }
                let mut hole = Hole::new(mesh, vertices, beside);
                hole.whole = holes.len();
                holes.push(hole);
            }
        }
    }
    holes
}

/// Each hole that is no island, with the islands that stand in it.
fn with_islands(holes: &[Hole]) -> Vec<Vec<&Hole>> {
    let bvh = Bvh::of_boxes(&holes.iter().map(|hole| hole.bounds).collect::<Vec<_>>());
    let smallest_around = |own: &Hole| {
        let near = bvh
            .items_near(&own.bounds)
            .into_iter()
            .map(|other| other as usize);
        near.filter(|&other| holes[other].surrounds(own))
            .min_by(|&a, &b| holes[a].area().total_cmp(&holes[b].area()))
    };
    let parents: Vec<Option<usize>> = holes.par_iter().map(smallest_around).collect();
    let mut groups: Vec<Vec<&Hole>> = holes.iter().map(|hole| vec![hole]).collect();
    let mut largest_first: Vec<usize> = (0..holes.len()).collect();
    largest_first.sort_by(|&a, &b| holes[b].area().total_cmp(&holes[a].area()));
    for index in largest_first {
        // An island's rim runs the other way. What lies within an island is a hole again.
        if let Some(parent) = parents[index].filter(|&parent| {
            !groups[parent].is_empty() && holes[parent].lid.dot(holes[index].lid) < 0.0
        }) {
            let island = std::mem::take(&mut groups[index]);
            groups[parent].extend(island);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// A face with an island in it is no chance, and bears out the split of its rim.
fn split_at_creases(rims: Vec<Hole>, shape: &Shape) -> Vec<Hole> {
    if !rims.iter().any(|rim| rim.is_jagged(shape.mesh())) {
        return rims;
    }
    // Built once, before it is asked for in parallel.
    shape.bvh();
    let split: Vec<Vec<Hole>> = rims
        .par_iter()
        .map(|rim| creases::split(rim, shape))
        .collect();
    let all_faces = split.concat();
    let borne_out: FxHashSet<usize> = with_islands(&all_faces)
        .into_iter()
        .filter(|group| group.len() > 1)
        .flatten()
        .map(|face| face.whole)
        .collect();
    let choose = |(rim, faces): (Hole, Vec<Hole>)| {
        if !borne_out.contains(&rim.whole) && creases::is_better_whole(&rim, &faces, shape) {
            vec![rim]
        } else {
            faces
        }
    };
    rims.into_par_iter()
        .zip(split)
        .flat_map_iter(choose)
        .collect()
}

/// Each hole as the log lists it. Its key comes from its geometry and its box, so that it is the same in the next save.
/// Holes that share a box are told apart by the way that they face.
fn places_of(holes: &[Hole], geometry_key: u64) -> Vec<RepairPlace> {
    let mut by_facing: Vec<&Hole> = holes.iter().collect();
    by_facing.sort_by_key(|hole| {
        position_key(
            hole.lid
                .normalize_or_zero()
                .map(|axis| (axis * 100.0).round()),
        )
    });
    let mut earlier_in_box: FxHashMap<_, usize> = FxHashMap::default();
    let mut places = vec![RepairPlace::at(Bounds::EMPTY); holes.len()];
    for hole in by_facing {
        let corners = [hole.bounds.min, hole.bounds.max].map(position_key);
        let earlier = earlier_in_box.entry(corners).or_default();
        let key = FxBuildHasher.hash_one((geometry_key, corners, *earlier));
        places[hole.whole] = RepairPlace {
            bounds: hole.bounds,
            span: Some(hole.span()),
            key,
        };
        *earlier += 1;
    }
    places
}

pub fn fill(
    surface: &mut Surface,
    geometry_key: u64,
    repair: &Repair,
    log: &mut RepairLog,
    progress: &Progress,
) -> Result<()> {
    let (mesh, shells) = (surface.mesh(), surface.shape.shells());
    let rims = find(surface);
    let places = places_of(&rims, geometry_key);
    let holes = split_at_creases(rims, &surface.shape);
    let groups = with_islands(&holes);
    let patches: Vec<HolePatch> = groups
        .par_iter()
        .map(|group| {
            progress
                .check()
                .map(|()| HolePatch::over(&surface.shape, group))
        })
        .collect::<Result<_>>()?;

    let shell_of = |group: &[&Hole]| group[0].shell(&surface.shape);
    let mut lying_back: BTreeMap<u32, f64> = BTreeMap::new();
    for (group, patch) in groups.iter().zip(&patches) {
        if group[0].lies_back(mesh) {
            *lying_back.entry(shell_of(group)).or_default() += patch.area(mesh);
        }
    }
    // One that is inside the material is an inner wall. Its patch closes it, and uniting removes both.
    lying_back.retain(|&shell, &mut area| {
        let shell = &shells.list[shell as usize];
        let face = mesh.points(shell.first_triangle);
        let off = triangle::normal(face) * shell.bounds.diagonal() * 1e-4;
        area >= SHEET_FRACTION * shell.area
            && ![off, -off]
                .iter()
                .all(|off| surface.shape.contains(triangle::centroid(face) + off))
    });
    log.sheets.extend(
        lying_back
            .keys()
            .map(|&shell| shells.list[shell as usize].bounds),
    );

    let (mut chosen, mut keys) = (Vec::new(), FxHashSet::default());
    for (group, patch) in groups
        .iter()
        .zip(patches)
        .filter(|(group, _)| !lying_back.contains_key(&shell_of(group)))
    {
        let place = places[group[0].whole];
        if keys.insert(place.key) {
            log.list(RepairStep::FillHoles, [place]);
        }
        if !repair.left_holes.contains(&place.key) {
            chosen.push(patch);
        }
    }
    log.note(
        RepairStep::FillHoles,
        keys.iter()
            .filter(|key| !repair.left_holes.contains(key))
            .count(),
        [],
    );
    let old_vertices = mesh.positions.len() as u32;
    for patch in chosen {
        let positions = &mut surface.shape.mesh_mut().positions;
        let shift = positions.len() as u32 - old_vertices;
        positions.extend(patch.inner_points);
        for (corners, beside) in patch.triangles {
            let origin = Origin {
                descent: Descent::Added,
                ..surface.origins[beside as usize]
            };
            surface.push(
                corners.map(|vertex| {
                    if vertex < old_vertices {
                        vertex
                    } else {
                        vertex + shift
                    }
                }),
                origin,
            );
        }
    }
    Ok(())
}
