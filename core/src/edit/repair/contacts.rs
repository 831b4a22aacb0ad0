//! Parting surfaces that touch along an edge or at a point. A file without indices, such as an STL, cannot keep those
//! apart.

use super::surface::Surface;
use crate::base::DisjointSets;
use crate::geometry::{Bounds, triangle};
use crate::mesh::{CornerId, EdgeTable, Mesh, TriangleId, VertexId};
use crate::shape::Shape;
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The material between two of the triangles on an edge that has more than two.
struct Wedge {
    /// The corners of those two triangles on the edge.
    corners: [CornerId; 2],
    /// The point, just inside the material, that the middle of its edge moves to.
    middle: DVec3,
}

/// The triangles at a vertex that are joined to one another by edges.
struct Fan {
    corners: Vec<CornerId>,
    /// The mean direction from the vertex along the triangles. It is zero for a flat fan, and nearly a unit vector for
    /// a sharp spike.
    axis: DVec3,
}

/// Splits each edge where several wedges of material meet. Each wedge gets its own vertex at the edge's middle, moved
/// into the wedge by `offset`. Returns the boxes of those edges.
pub fn part_edges(surface: &mut Surface, offset: f64) -> Vec<Bounds> {
    let mut places = Vec::new();
    // A triangle is split once in a pass, and it may have three such edges.
    while part_some_edges(surface, offset, &mut places) {}
    places
}

/// Parts edges that share no triangle. Returns whether any had to wait for another pass.
fn part_some_edges(surface: &mut Surface, offset: f64, places: &mut Vec<Bounds>) -> bool {
    let mesh = surface.mesh();
    let edges = surface.shape.edges();
    let mut wedges = Vec::new();
    let mut taken = FxHashSet::default();
    let mut some_must_wait = false;
    for edge in &edges.irregular {
        if !edge.is_non_manifold() || !edge.is_balanced() {
            continue;
        }
        if edges
            .around(edge.corner)
            .any(|corner| taken.contains(&corner.triangle()))
        {
            some_must_wait = true;
            continue;
        }
        let Some(pairs) = wedge_corners(mesh, edges, edge.corner) else {
            continue;
        };
        taken.extend(pairs.iter().flatten().map(|corner| corner.triangle()));
        let [from, to] = mesh.edge_points(edge.corner);
        places.push(Bounds::EMPTY.with(from).with(to));
        for corners in pairs {
            let outward: DVec3 = corners
                .iter()
                .map(|corner| triangle::normal(mesh.points(corner.triangle())))
                .sum();
            wedges.push(Wedge {
                corners,
                middle: from.midpoint(to) - outward.normalize_or_zero() * offset,
            });
        }
    }
    for wedge in wedges {
        split_wedge(surface, &wedge);
    }
    some_must_wait
}

/// Pairs off the corners on an edge, two for each wedge of material. Returns `None` if material and air do not take
/// turns round the edge.
fn wedge_corners(mesh: &Mesh, edges: &EdgeTable, edge: CornerId) -> Option<Vec<[CornerId; 2]>> {
    let [from, to] = mesh.edge_points(edge);
    let axis = (to - from).normalize_or(DVec3::Z);
    let x = axis.any_orthonormal_vector();
    let y = axis.cross(x);
    let to_tip = |corner: CornerId| mesh.position(mesh.vertex_at(corner.previous())) - from;
    let angle = |spoke: DVec3| DVec2::new(x.dot(spoke), y.dot(spoke)).to_angle();
    let mut corners: Vec<CornerId> = edges.around(edge).collect();
    corners.sort_by(|&a, &b| angle(to_tip(a)).total_cmp(&angle(to_tip(b))));

    // Turning about the edge, material begins at a face that runs against it.
    let runs_along = |corner: CornerId| mesh.vertex_at(corner) == mesh.vertex_at(edge);
    if runs_along(corners[0]) {
        corners.rotate_left(1);
    }
    let pairs = corners.as_chunks::<2>().0;
    let take_turns = pairs
        .iter()
        .all(|&[begins, ends]| !runs_along(begins) && runs_along(ends));
    take_turns.then(|| pairs.to_vec())
}

/// Splits a wedge's two triangles at a new vertex.
fn split_wedge(surface: &mut Surface, wedge: &Wedge) {
    let middle = surface.push_vertex(wedge.middle);
    for corner in wedge.corners {
        let id = corner.triangle();
        let next = corner.next();
        let [to, tip] = surface.mesh().edge(next);
        surface.origins[id] = surface.origins[id].fragment();
        surface.push([middle, to, tip], surface.origins[id]);
        surface.shape.mesh_mut().triangles[id][next.slot()] = middle;
    }
}

/// Parts each pinched vertex, which is one where several fans meet. All but the flattest fan get a vertex of their own,
/// moved by `offset` along the fan's axis. Returns a box at each such pinch.
pub fn part_vertices(surface: &mut Surface, offset: f64) -> Vec<Bounds> {
    let mut places = Vec::new();
    let mut moves = Vec::new();
    for (vertex, corners) in corners_at_pinches(&surface.shape) {
        let position = surface.mesh().position(vertex);
        places.push(Bounds::EMPTY.with(position));
        let mut fans = fans_of(&surface.shape, &corners);
        fans.sort_by(|a, b| a.axis.length_squared().total_cmp(&b.axis.length_squared()));
        for fan in fans.into_iter().skip(1) {
            moves.push((
                position + fan.axis.normalize_or_zero() * offset,
                fan.corners,
            ));
        }
    }
    if places.is_empty() {
        return places;
    }
    let mesh = surface.shape.mesh_mut();
    for (position, corners) in moves {
        for corner in corners {
            mesh.triangles.as_flattened_mut()[corner] = VertexId::at(mesh.positions.len());
        }
        mesh.positions.push(position);
    }
    places
}

/// Returns each pinched vertex of a closed shell, with all the corners at it.
fn corners_at_pinches(shape: &Shape) -> BTreeMap<VertexId, Vec<CornerId>> {
    let mesh = shape.mesh();
    let mut pinched = BTreeMap::new();
    for &corner in &shape.edges().pinches {
        if shape
            .shell_of(corner.triangle())
            .is_some_and(|shell| shell.closed)
        {
            pinched.insert(mesh.vertex_at(corner), Vec::new());
        }
    }
    if pinched.is_empty() {
        return pinched;
    }
    for (corner, vertex) in
        CornerId::all(3 * mesh.triangles.len()).zip(mesh.triangles.as_flattened())
    {
        if let Some(corners) = pinched.get_mut(vertex) {
            corners.push(corner);
        }
    }
    pinched
}

/// Sorts the corners at one vertex into fans.
fn fans_of(shape: &Shape, corners: &[CornerId]) -> Vec<Fan> {
    let slot_of_triangle: FxHashMap<TriangleId, u32> = corners
        .iter()
        .map(|corner| corner.triangle())
        .zip(0..)
        .collect();
    let mut sets = DisjointSets::new(corners.len());
    for (slot, &corner) in (0..).zip(corners) {
        for other in shape.edges().around(corner) {
            if let Some(&other_slot) = slot_of_triangle.get(&other.triangle()) {
                sets.join(slot, other_slot);
            }
        }
    }
    sets.into_groups(corners.iter().copied())
        .into_iter()
        .map(|corners| Fan {
            axis: fan_axis(shape.mesh(), &corners),
            corners,
        })
        .collect()
}

/// Returns the mean of the corners' bisectors, each weighted by how wide its corner opens.
fn fan_axis(mesh: &Mesh, corners: &[CornerId]) -> DVec3 {
    let mut sum = DVec3::ZERO;
    let mut total_weight = 0.0;
    for &corner in corners {
        let [ahead, behind] = sides_at(mesh, corner).map(DVec3::normalize_or_zero);
        let weight = ahead.distance(behind);
        sum += (ahead + behind).normalize_or_zero() * weight;
        total_weight += weight;
    }
    sum / f64::max(total_weight, f64::MIN_POSITIVE)
}

/// Returns the vectors from a corner to the next one of its triangle and to the one before.
fn sides_at(mesh: &Mesh, corner: CornerId) -> [DVec3; 2] {
    let here = mesh.position(mesh.vertex_at(corner));
    mesh.edge_points(corner.next()).map(|end| end - here)
}

/// Moves the triangles' vertices into the material by `offset`, along their angle-weighted normals.
pub fn draw_back(surface: &mut Surface, triangles: &[TriangleId], offset: f64) {
    let mesh = surface.shape.mesh_mut();
    let mut normals: FxHashMap<VertexId, DVec3> = triangles
        .iter()
        .flat_map(|&id| mesh.triangles[id])
        .map(|vertex| (vertex, DVec3::ZERO))
        .collect();
    for (corner, vertex) in
        CornerId::all(3 * mesh.triangles.len()).zip(mesh.triangles.as_flattened())
    {
        if let Some(normal) = normals.get_mut(vertex) {
            let [ahead, behind] = sides_at(mesh, corner);
            let cross = ahead.cross(behind);
            let angle = cross.length().atan2(ahead.dot(behind));
            *normal += cross.normalize_or_zero() * angle;
        }
    }
    for (vertex, normal) in normals {
        mesh.positions[vertex] -= normal.normalize_or_zero() * offset;
    }
}
