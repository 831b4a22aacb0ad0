//! Parting surfaces that touch along an edge or at a point, which no file without indices can hold.

use super::surface::Surface;
use crate::base::DisjointSets;
use crate::geometry::{Bounds, triangle};
use crate::mesh::{next_corner, previous_corner};
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Gives each wedge of material on an edge its own middle, a `hair` inside it. Returns where.
pub fn part_edges(surface: &mut Surface, hair: f64) -> Vec<Bounds> {
    let (mut places, mut has_skipped) = (Vec::new(), true);
    // A triangle is split once in a pass, and it may have three such edges.
    while std::mem::take(&mut has_skipped) {
        let (mesh, edges) = (surface.mesh(), surface.shape.edges());
        let (mut wedges, mut taken) = (Vec::new(), FxHashSet::default());
        for edge in edges
            .irregular
            .iter()
            .filter(|edge| edge.is_non_manifold() && edge.is_balanced())
        {
            let mut corners: Vec<u32> = edges.around(edge.corner).collect();
            if corners.iter().any(|corner| taken.contains(&(corner / 3))) {
                has_skipped = true;
                continue;
            }
            let [from, to] = mesh.edge_points(edge.corner);
            let axis = (to - from).normalize_or(DVec3::Z);
            let (x, y) = (
                axis.any_orthonormal_vector(),
                axis.cross(axis.any_orthonormal_vector()),
            );
            let angle = |&corner: &u32| {
                let tip = mesh.position(mesh.vertex_at(previous_corner(corner))) - from;
                DVec2::new(x.dot(tip), y.dot(tip)).to_angle()
            };
            corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            // Turning about the edge, material begins at a face that runs against it.
            let runs_along = |corner: u32| mesh.vertex_at(corner) == mesh.vertex_at(edge.corner);
            let first = usize::from(runs_along(corners[0]));
            corners.rotate_left(first);
            let pairs = corners.as_chunks::<2>().0;
            if pairs
                .iter()
                .all(|&[begins, ends]| !runs_along(begins) && runs_along(ends))
            {
                taken.extend(corners.iter().map(|corner| corner / 3));
                places.push(Bounds::EMPTY.with(from).with(to));
                for pair in pairs {
                    let outward: DVec3 = pair
                        .iter()
                        .map(|corner| triangle::normal(mesh.points(corner / 3)))
                        .sum();
                    wedges.push((
                        *pair,
                        from.midpoint(to) - outward.normalize_or_zero() * hair,
                    ));
                }
            }
        }
        for (pair, middle) in wedges {
            surface.shape.mesh_mut().positions.push(middle);
            let middle = surface.mesh().positions.len() as u32 - 1;
            for corner in pair {
                let (id, next) = (corner as usize / 3, next_corner(corner));
                let [to, tip] = surface.mesh().edge(next);
                surface.origins[id] = surface.origins[id].piece();
                surface.push([middle, to, tip], surface.origins[id]);
                surface.shape.mesh_mut().triangles[id][next as usize % 3] = middle;
            }
        }
    }
    places
}

/// Draws all but the flattest fan of each pinched vertex back by a `hair`. Returns where.
pub fn part_vertices(surface: &mut Surface, hair: f64) -> Vec<Bounds> {
    let (mesh, edges) = (surface.mesh(), surface.shape.edges());
    let is_closed = |&&corner: &&u32| {
        surface.shape.shells().list
            [surface.shape.shells().of_triangle[corner as usize / 3] as usize]
            .closed
    };
    let mut pinched: BTreeMap<u32, Vec<u32>> = edges
        .pinches
        .iter()
        .filter(is_closed)
        .map(|&corner| (mesh.vertex_at(corner), Vec::new()))
        .collect();
    if pinched.is_empty() {
        return Vec::new();
    }
    for (corner, vertex) in (0..).zip(mesh.triangles.as_flattened()) {
        if let Some(corners) = pinched.get_mut(vertex) {
            corners.push(corner);
        }
    }
    let mut moves = Vec::new();
    for (&vertex, corners) in &pinched {
        let slots: FxHashMap<u32, u32> = corners.iter().map(|corner| corner / 3).zip(0..).collect();
        let mut sets = DisjointSets::new(corners.len());
        for (slot, &corner) in (0..).zip(corners) {
            for &other in edges
                .around(corner)
                .filter_map(|other| slots.get(&(other / 3)))
            {
                sets.join(slot, other);
            }
        }
        let with_axis = |fan: Vec<u32>| {
            let sector = |&corner: &u32| {
                let [ahead, behind] = mesh
                    .edge_points(next_corner(corner))
                    .map(|end| (end - mesh.position(vertex)).normalize_or_zero());
                ((ahead + behind).normalize_or_zero()).extend(1.0) * ahead.distance(behind)
            };
            let sum: glam::DVec4 = fan.iter().map(sector).sum();
            ((sum.truncate() / sum.w.max(f64::MIN_POSITIVE)), fan)
        };
        let mut fans: Vec<_> = sets
            .into_groups(corners.iter().copied())
            .into_iter()
            .map(with_axis)
            .collect();
        fans.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
        moves.extend(
            fans.into_iter()
                .skip(1)
                .map(|(axis, fan)| (mesh.position(vertex) + axis.normalize_or_zero() * hair, fan)),
        );
    }
    let places = pinched
        .keys()
        .map(|&vertex| Bounds::EMPTY.with(mesh.position(vertex)))
        .collect();
    let mesh = surface.shape.mesh_mut();
    for (position, fan) in moves {
        for corner in fan {
            mesh.triangles.as_flattened_mut()[corner as usize] = mesh.positions.len() as u32;
        }
        mesh.positions.push(position);
    }
    places
}

/// Moves the triangles' vertices into the material by a `hair`, along their angle-weighted normals.
pub fn draw_back(surface: &mut Surface, triangles: &[u32], hair: f64) {
    let mesh = surface.shape.mesh_mut();
    let mut normals: FxHashMap<u32, DVec3> = triangles
        .iter()
        .flat_map(|&id| mesh.triangles[id as usize])
        .map(|vertex| (vertex, DVec3::ZERO))
        .collect();
    for (corner, vertex) in (0..).zip(mesh.triangles.as_flattened()) {
        if let Some(normal) = normals.get_mut(vertex) {
            let [ahead, behind] = mesh
                .edge_points(next_corner(corner))
                .map(|end| end - mesh.position(*vertex));
            *normal += ahead.cross(behind).normalize_or_zero()
                * ahead.cross(behind).length().atan2(ahead.dot(behind));
        }
    }
    for (vertex, normal) in normals {
        mesh.positions[vertex as usize] -= normal.normalize_or_zero() * hair;
    }
}
