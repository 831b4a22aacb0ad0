//! Gives sheets a thickness, behind their fronts.
//!
//! Each sheet is copied, moved back along its vertices' normals, and joined to its copy all round its border. That is a
//! closed shell, which may cross itself and others; uniting sorts that out.

use super::rooms;
use crate::base::DisjointSets;
use crate::edit::repair::surface::{Descent, Origin, Surface};
use crate::edit::repair::two_sided::back_to_back;
use crate::edit::repair::{RepairLog, RepairStep};
use crate::geometry::{Ray, triangle};
use crate::mesh::{Mesh, TriangleId, VertexId};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Two faces whose normals have a smaller cosine are folded so sharply, to under 37°, that no back suits both.
const FOLD_COSINE: f64 = -0.8;
/// At a corner, the back moves at most this many walls, however much its faces would need.
const MAX_MITRE_RATIO: f64 = 2.0;
/// The direction of a back is bettered this many times.
const DIRECTION_ROUNDS: u32 = 24;
/// Where the far side of the part is nearer than a wall, a back goes this fraction of the way to it. The two backs then
/// overlap, and neither comes through the other's front.
const MEETING_FRACTION: f64 = 0.71;
/// A back moves by at least this fraction of a wall. A nearer face is taken to lie on the sheet.
const MIN_DEPTH_FRACTION: f64 = 0.02;

/// Returns the triangles of the sheets, after dropping one side of each that has two.
pub fn single_sheets(surface: &mut Surface, log: &mut RepairLog) -> Vec<TriangleId> {
    let backs: Vec<TriangleId> = back_to_back(&surface.shape)
        .iter()
        .map(|&[_, back]| back)
        .collect();
    log.note(
        RepairStep::DropLeftovers,
        backs.len(),
        surface.places_of(backs.clone()),
    );
    surface.remove(&backs);
    let shape = &surface.shape;
    let sheets = shape.shells_where(|shell| !shell.closed || !shell.has_volume());
    shape.shells().triangles_of(&sheets).concat()
}

/// Adds the back and the sides of a wall to the triangles `sheets`. `wall` is in the mesh's unit.
pub fn add_walls(surface: &mut Surface, sheets: &[TriangleId], wall: f64) {
    let joints = Joints::of(surface.mesh(), sheets);
    // The tree is built now, before it is asked for in parallel.
    surface.shape.bvh();
    let mut depths: Vec<f64> = sheets
        .par_iter()
        .map(|&id| depth_behind(surface, id, wall))
        .collect();
    rooms::deepen_over_shut_rooms(&surface.shape, sheets, wall, &mut depths);

    let mut back_of_corner = vec![VertexId(0); 3 * sheets.len()];
    for fan in joints.fans.into_groups(0..3 * sheets.len()) {
        let mesh = surface.mesh();
        let normals: Vec<DVec3> = fan
            .iter()
            .map(|corner| triangle::normal(mesh.points(sheets[corner / 3])))
            .collect();
        let depth = fan
            .iter()
            .map(|corner| depths[corner / 3])
            .fold(f64::INFINITY, f64::min);
        let front = mesh.points(sheets[fan[0] / 3])[fan[0] % 3];
        let back = surface.push_vertex(front - mitre(&normals) * depth);
        for corner in fan {
            back_of_corner[corner] = back;
        }
    }
    for (slot, (&id, backs)) in sheets
        .iter()
        .zip(back_of_corner.as_chunks::<3>().0)
        .enumerate()
    {
        let fronts = surface.mesh().triangles[id];
        let origin = Origin::new(surface.origins[id].source, Descent::Added);
        surface.push([backs[0], backs[2], backs[1]], origin);
        for from in (0..3).filter(|side| joints.is_border[3 * slot + side]) {
            let to = (from + 1) % 3;
            surface.push([fronts[to], fronts[from], backs[from]], origin);
            surface.push([fronts[to], backs[from], backs[to]], origin);
        }
    }
}

/// How the triangles of some sheets join. Corner `3 * n + k` is corner `k` of the sheets' triangle `n`.
struct Joints {
    /// The sets of corners that share one vertex of the back.
    fans: DisjointSets,
    /// Whether the edge that leaves each corner gets a side of the wall.
    is_border: Vec<bool>,
}

impl Joints {
    fn of(mesh: &Mesh, sheets: &[TriangleId]) -> Self {
        let next = |corner: usize| corner - corner % 3 + (corner + 1) % 3;
        let vertex_at = |corner: usize| mesh.triangles[sheets[corner / 3]][corner % 3];
        let normal_at = |corner: usize| triangle::normal(mesh.points(sheets[corner / 3]));
        let corners = 0..3 * sheets.len();
        // This holds the corner that each directed edge leaves, or `None` if several do.
        let mut leaving: FxHashMap<[VertexId; 2], Option<usize>> = FxHashMap::default();
        for corner in corners.clone() {
            let edge = [corner, next(corner)].map(vertex_at);
            leaving
                .entry(edge)
                .and_modify(|known| *known = None)
                .or_insert(Some(corner));
        }
        let mut joints = Self {
            fans: DisjointSets::new(corners.len()),
            is_border: vec![true; corners.len()],
        };
        for corner in corners {
            let [from, to] = [corner, next(corner)].map(vertex_at);
            if leaving[&[from, to]].is_some()
                && let Some(&Some(across)) = leaving.get(&[to, from])
                && normal_at(corner).dot(normal_at(across)) > FOLD_COSINE
            {
                joints.is_border[corner] = false;
                joints.fans.join(corner as u32, next(across) as u32);
            }
        }
        joints
    }
}

/// Returns how far a triangle's back may lie behind it without coming out through the far side of the part.
fn depth_behind(surface: &Surface, id: TriangleId, wall: f64) -> f64 {
    let mesh = surface.mesh();
    let face = mesh.points(id);
    let ray = Ray {
        origin: triangle::centroid(face),
        direction: -triangle::normal(face),
    };
    let looks_away =
        |other: TriangleId| triangle::normal(mesh.points(other)).dot(ray.direction) > 0.0;
    let span = MIN_DEPTH_FRACTION * wall..wall / MEETING_FRACTION;
    let far_side = surface.shape.bvh().first_hit(mesh, &ray, span, looks_away);
    far_side.map_or(wall, |hit| MEETING_FRACTION * hit.distance)
}

/// Returns the shortest move that takes a vertex one unit along each of its faces' normals, as nearly as any does.
fn mitre(normals: &[DVec3]) -> DVec3 {
    let least_aligned = |direction: DVec3| {
        let by_alignment = |a: &&DVec3, b: &&DVec3| a.dot(direction).total_cmp(&b.dot(direction));
        normals
            .iter()
            .min_by(by_alignment)
            .copied()
            .unwrap_or(DVec3::Z)
    };
    // The best direction is the point of the normals' hull that is nearest to the origin (Gilbert's algorithm).
    let mut nearest = normals.iter().sum::<DVec3>() / normals.len() as f64;
    for _ in 0..DIRECTION_ROUNDS {
        nearest = triangle::nearest_on_segment(nearest, least_aligned(nearest), DVec3::ZERO);
    }
    let direction = nearest.normalize_or(normals[0]);
    direction
        / least_aligned(direction)
            .dot(direction)
            .max(MAX_MITRE_RATIO.recip())
}
