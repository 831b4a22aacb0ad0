//! Zipping up the cracks between faces that were meshed one by one.
//!
//! # Method
//!
//! Such a crack may be wider than the shortest edges along it, so nearness alone does not say which vertices are one.
//! But a long edge has only one twin. So the long edges of separate faces are matched first, the closest first. What
//! is left are slits, and each is zipped up from its ends, one vertex at a time (after Borodin, Novotni and Klein
//! 2002). That keeps the order of the vertices along both sides, and so makes no new passage. Vertices that have become
//! one move to their mean, and from there into the [`planes`](super::planes) of their flat faces.
//!
//! # Why it ends
//!
//! Each edge is matched once, and each step of the zip leaves one vertex fewer.
//!
//! # Where it fails
//!
//! Two sides that were cut into edges differently have no twins, and are left to welding and stitching. A face that is
//! narrower than the crack may be lost. Slivers beside a crack may fold, which untangling has to mend.

use super::planes::FacePlanes;
use super::{joined_by_edges, open_corners, place_of, sides};
use crate::edit::repair::guard::SURE_FRACTION;
use crate::edit::repair::surface::Surface;
use crate::geometry::{Bounds, triangle};
use crate::mesh::{CornerId, Mesh, VertexId};
use crate::scene::{Guess, RepairLog, RepairStep, WhyGuessed};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

/// Twins are sure if they are apart by at most this fraction of their length, since neither can then be taken for the
/// next edge along.
const SURE_WIDTH_FOR_LENGTH: f64 = 0.25;
/// Two faces that have no sure twins are joined at their best pair of edges, if that is within this fraction.
const MAX_WIDTH_FOR_LENGTH: f64 = 0.6;
/// An edge is tried with at most this many others, which bounds the memory where very many coincide.
const MAX_TWINS: usize = 8;
/// A slit is zipped where it is within this multiple of the median width between twins. A wider one is a hole.
const SLIT_WIDTH_IN_MEDIANS: f64 = 3.0;

/// Two open edges that may be the sides of one crack.
struct Twins {
    corners: [CornerId; 2],
    /// Whether they run the same way, as they do only if one of the faces is flipped.
    is_flipped: bool,
    is_sure: bool,
    width: f64,
}

/// Zips up the cracks that are within `tolerance`. Returns their usual greatest width, or zero if there were none. Both
/// are in the mesh's unit.
pub fn zip(surface: &mut Surface, tolerance: f64, log: &mut RepairLog) -> f64 {
    let mesh = surface.mesh();
    let corners: Vec<CornerId> = open_corners(surface.shape.edges()).collect();
    let mut twins = all_twins(mesh, &corners, tolerance);
    if !twins.iter().any(|pair| pair.is_sure) {
        return 0.0;
    }
    let face_of_vertex = joined_by_edges(mesh, f64::INFINITY);
    keep_best(&mut twins, mesh, &face_of_vertex);
    let Some(median) = twins.get(twins.len() / 2) else {
        return 0.0;
    };
    let width = tolerance.min(SLIT_WIDTH_IN_MEDIANS * median.width);
    let planes = FacePlanes::new(mesh, face_of_vertex, width / 2.0);
    let mut seams = Seams::new(mesh, &corners);
    for pair in &twins {
        for ends in pair.ends(mesh) {
            seams.join(ends);
        }
    }
    seams.zip_slits(width);
    log::debug!(
        "zipped {} twins of {} open edges, up to {width:e} apart",
        twins.len(),
        corners.len()
    );
    let swept = seams.apply(surface, &planes, log);
    drop_crumbs(surface, width);
    let shape = &surface.shape;
    let volume: f64 = shape
        .shells()
        .list
        .iter()
        .map(|shell| shell.volume.abs())
        .sum();
    if shape.edges().is_closed() && swept > SURE_FRACTION * volume {
        log.guessed.push(Guess {
            bounds: shape.bounds(),
            why: WhyGuessed::WideCracks,
        });
    }
    width
}

/// Returns the pairs of edges that lie along each other.
fn all_twins(mesh: &Mesh, corners: &[CornerId], tolerance: f64) -> Vec<Twins> {
    let middle = |&corner: &CornerId| {
        let [from, to] = mesh.edge_points(corner);
        Bounds::EMPTY.with(from.midpoint(to))
    };
    let bvh = Bvh::of_boxes(&corners.iter().map(middle).collect::<Vec<_>>());
    let twins_of = |corner: &CornerId| {
        let [from, to] = mesh.edge_points(*corner);
        let radius = tolerance.min(MAX_WIDTH_FOR_LENGTH * from.distance(to));
        let near = bvh
            .overlapping(middle(corner).grown(radius))
            .map(|slot| corners[slot as usize]);
        let later = near.filter(|other| other > corner);
        later
            .filter_map(|other| Twins::within(radius, [*corner, other], mesh))
            .take(MAX_TWINS)
            .collect::<Vec<_>>()
    };
    corners.par_iter().flat_map_iter(twins_of).collect()
}

/// Keeps the twins of separate faces, with no edge in two of them, the sure and close ones first.
fn keep_best(twins: &mut Vec<Twins>, mesh: &Mesh, face_of_vertex: &[u32]) {
    // The bits of a width, which is never negative, are in its order.
    twins.sort_by_key(|pair| (!pair.is_sure, pair.is_flipped, pair.width.to_bits()));
    let mut taken = FxHashSet::default();
    let mut joined_faces = FxHashSet::default();
    let mut widest_sure = 0.0_f64;
    twins.retain(|pair| {
        let mut faces = pair
            .corners
            .map(|corner| face_of_vertex[mesh.vertex_at(corner)]);
        faces.sort_unstable();
        let is_free = !pair.corners.iter().any(|corner| taken.contains(corner));
        let is_needed =
            !pair.is_flipped && pair.width <= widest_sure && !joined_faces.contains(&faces);
        let is_match = faces[0] != faces[1] && is_free && (pair.is_sure || is_needed);
        if is_match {
            taken.extend(pair.corners);
            joined_faces.insert(faces);
            widest_sure = widest_sure.max(pair.width);
        }
        is_match
    });
}

impl Twins {
    fn within(radius: f64, corners: [CornerId; 2], mesh: &Mesh) -> Option<Self> {
        let [[a, b], [c, d]] = corners.map(|corner| mesh.edge_points(corner));
        let opposed = a.distance(d).max(b.distance(c));
        let alike = a.distance(c).max(b.distance(d));
        let width = opposed.min(alike);
        let leads = corners.map(|corner| sides::lead(mesh, corner));
        (width <= radius && !sides::would_pinch(leads, width)).then_some(Self {
            corners,
            is_flipped: alike < opposed,
            is_sure: width <= SURE_WIDTH_FOR_LENGTH * a.distance(b),
            width,
        })
    }

    /// Returns the two pairs of vertices that it makes one.
    fn ends(&self, mesh: &Mesh) -> [[VertexId; 2]; 2] {
        let [[a, b], [c, d]] = self.corners.map(|corner| mesh.edge(corner));
        if self.is_flipped {
            [[a, c], [b, d]]
        } else {
            [[a, d], [b, c]]
        }
    }
}

/// Vertices that have become one.
#[derive(Default)]
struct Knot {
    members: Vec<VertexId>,
    /// The sum of their positions.
    sum: DVec3,
    /// The knots and other vertices that it has an edge to.
    neighbours: BTreeSet<VertexId>,
    /// Those of them whose edge is still open.
    open: BTreeSet<VertexId>,
}

impl Knot {
    fn position(&self) -> DVec3 {
        self.sum / self.members.len() as f64
    }
}

/// The vertices on open edges, as they are joined. A knot goes by the number of one of its members.
struct Seams {
    knots: BTreeMap<VertexId, Knot>,
    /// The knot of each vertex whose number is no longer a knot's.
    knot_of: FxHashMap<VertexId, VertexId>,
}

impl Seams {
    fn new(mesh: &Mesh, corners: &[CornerId]) -> Self {
        let mut knots: BTreeMap<VertexId, Knot> = BTreeMap::new();
        for [from, to] in corners.iter().map(|&corner| mesh.edge(corner)) {
            for [vertex, other] in [[from, to], [to, from]] {
                let knot = knots.entry(vertex).or_default();
                knot.members = vec![vertex];
                knot.sum = mesh.position(vertex);
                knot.open.insert(other);
            }
        }
        for corners in &mesh.triangles {
            for vertex in corners {
                if let Some(knot) = knots.get_mut(vertex) {
                    knot.neighbours
                        .extend(corners.iter().filter(|&other| other != vertex));
                }
            }
        }
        Self {
            knots,
            knot_of: FxHashMap::default(),
        }
    }

    /// Makes one knot of those of two vertices, and returns it. Two open edges that then coincide are closed.
    fn join(&mut self, vertices: [VertexId; 2]) -> VertexId {
        let mut ids = vertices.map(|vertex| self.knot_of.get(&vertex).copied().unwrap_or(vertex));
        ids.sort_by_key(|id| Reverse(self.knots[id].members.len()));
        let [kept_id, gone_id] = ids;
        if kept_id == gone_id {
            return kept_id;
        }
        let gone = self.knots.remove(&gone_id).unwrap_or_default();
        let mut kept = self.knots.remove(&kept_id).unwrap_or_default();
        for neighbour in &gone.neighbours {
            if let Some(other) = self.knots.get_mut(neighbour) {
                other.neighbours.remove(&gone_id);
                other.neighbours.insert(kept_id);
                if other.open.remove(&gone_id) {
                    toggle(&mut other.open, kept_id);
                    toggle(&mut kept.open, *neighbour);
                }
            }
        }
        kept.open.remove(&gone_id);
        kept.neighbours.extend(gone.neighbours);
        kept.neighbours.remove(&gone_id);
        kept.neighbours.remove(&kept_id);
        kept.sum += gone.sum;
        self.knot_of
            .extend(gone.members.iter().map(|&member| (member, kept_id)));
        kept.members.extend(gone.members);
        self.knots.insert(kept_id, kept);
        kept_id
    }

    /// Zips on from each knot at which a slit begins, always where the two sides are closest.
    fn zip_slits(&mut self, max_width: f64) {
        // The bits of a width, which is never negative, are in its order.
        let entry = |seams: &Self, id| {
            Some(Reverse((
                seams.next_teeth(id, max_width)?.width.to_bits(),
                id,
            )))
        };
        let mut queue: BinaryHeap<_> = self
            .knots
            .keys()
            .filter_map(|&id| entry(self, id))
            .collect();
        while let Some(queued @ Reverse((_, id))) = queue.pop() {
            let Some(teeth) = self.next_teeth(id, max_width) else {
                continue;
            };
            if entry(self, id) != Some(queued) {
                queue.extend(entry(self, id));
                continue;
            }
            let joined = self.join(teeth.knots);
            let around = self.knots[&joined].open.iter().copied().chain([joined]);
            queue.extend(around.filter_map(|id| entry(self, id)));
        }
    }

    /// Returns the two knots that follow the end of a slit, if they can be joined.
    fn next_teeth(&self, id: VertexId, max_width: f64) -> Option<Teeth> {
        let end = self
            .knots
            .get(&id)
            .filter(|knot| knot.members.len() > 1 && knot.open.len() == 2)?;
        let knots = [*end.open.first()?, *end.open.last()?];
        let [first, second] = knots.map(|id| &self.knots[&id]);
        let width = first.position().distance(second.position());
        // The surface stays a manifold only if each neighbour of both is across a slit, or is the tip of a triangle on
        // an edge between them. That is the link condition.
        let common = first.neighbours.intersection(&second.neighbours).count();
        let across_slits = first.open.intersection(&second.open).count();
        let tips = usize::from(first.neighbours.contains(&knots[1]));
        (width <= max_width && common <= across_slits + tips).then_some(Teeth { knots, width })
    }

    /// Moves and merges the vertices of each knot. Returns the volume that the surface swept through on the way.
    fn apply(self, surface: &mut Surface, planes: &FacePlanes, log: &mut RepairLog) -> f64 {
        let joined = || self.knots.iter().filter(|(_, knot)| knot.members.len() > 1);
        let mesh = surface.shape.mesh_mut();
        log.note(
            RepairStep::CloseCracks,
            self.knot_of.len(),
            joined().map(|(&id, _)| place_of(mesh, id)),
        );
        let mut shifts = vec![DVec3::ZERO; mesh.positions.len()];
        let mut settled = Vec::new();
        for (&id, knot) in joined() {
            let position = planes.settle(knot.position(), &knot.members);
            for &member in &knot.members {
                shifts[member] = position - mesh.position(member);
            }
            settled.push((id, position));
        }
        let swept = swept_volume(mesh, &shifts);
        for (id, position) in settled {
            mesh.positions[id] = position;
        }
        // This is in the mesh's unit until `RepairLog::absorb` places it.
        log.max_deviation_mm += shifts
            .iter()
            .map(|shift| shift.length())
            .fold(0.0, f64::max);
        surface.merge(&self.knot_of);
        surface.cancel_opposites();
        swept
    }
}

/// Returns the volume that the triangles pass through as their vertices move by `shifts`, whichever way they go.
fn swept_volume(mesh: &Mesh, shifts: &[DVec3]) -> f64 {
    let swept_by = |&corners: &[VertexId; 3]| {
        let shift: DVec3 = corners.iter().map(|&corner| shifts[corner]).sum();
        triangle::cross(mesh.points_of(corners)).dot(shift).abs() / 6.0
    };
    mesh.triangles.iter().map(swept_by).sum()
}

/// The next two knots along a slit.
struct Teeth {
    knots: [VertexId; 2],
    width: f64,
}

fn toggle(set: &mut BTreeSet<VertexId>, item: VertexId) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

/// Drops the shells that are narrower than the cracks round them, unless all are. The zip has closed over them, or has
/// left a hole that is as narrow.
fn drop_crumbs(surface: &mut Surface, width: f64) {
    let shells = surface.shape.shells();
    let crumbs = surface
        .shape
        .shells_where(|shell| shell.is_narrower_than(width));
    if crumbs.len() < shells.list.len() {
        surface.remove(&shells.triangles_of(&crumbs).concat());
    }
}
