//! The pairs of a mesh's triangles that touch or cross.
//!
//! The triangles of each small branch of the BVH go through the whole tree together, as a packet of [`Beam`]s of no
//! length. Each triangle that the packet reaches gets an exact test. Most of those would only be neighbours, so the
//! *safe* vertices, whose triangles plainly cannot cross, are found first. Triangles that share a safe vertex are not
//! tested.

use super::Shape;
use crate::base::{CHUNK_LEN, Progress};
use crate::geometry::{Bounds, triangle, triangles_meet};
use crate::mesh::{EdgeTable, Mesh, TriangleId, VertexId};
use crate::spatial::{Beam, Branch, PACKET_BEAMS, Tracer, set_bits};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// If more pairs than this meet, the search starts again and settles for one partner for each triangle.
const MAX_PAIRS: usize = 500_000;
/// Each parallel task traces this many packets, and then reports its progress.
const PACKETS_PER_TASK: usize = 32;
/// A turn is beyond doubt if its sine is over this, which is far more than rounding can add.
const MIN_SINE: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    EveryPair,
    OnePartnerEach,
}

/// Returns pairs of triangles that meet other than where they are joined. Every triangle that meets another is in
/// some pair, unless it is degenerate. A cancelled search returns none.
pub fn meeting_pairs(shape: &Shape, progress: &Progress) -> Vec<[TriangleId; 2]> {
    if shape.is_known_intersection_free() {
        return Vec::new();
    }
    let search = Search {
        shape,
        is_safe: safe_vertices(shape),
        progress,
    };
    let mut found = search.pairs(Wanted::EveryPair);
    if let Some(pairs @ [_, ..]) = found.as_deref()
        && pairs.iter().all(|&[a, b]| shape.is_on_another_solid(a, b))
    {
        shape.crossing_only_between_solids.get_or_init(|| ());
    }
    if found.is_none() && !progress.is_cancelled() {
        log::debug!("over {MAX_PAIRS} pairs of triangles meet, so each gets only one partner");
        found = search.pairs(Wanted::OnePartnerEach);
    }
    let mut pairs = found.unwrap_or_default();
    if pairs.is_empty() && !progress.is_cancelled() {
        shape.intersection_free.get_or_init(|| ());
    }
    add_copies(shape, &mut pairs);
    pairs
}

/// Adds pairs for the duplicates that the BVH leaves out. Each is paired with a partner of the equal triangle that the
/// BVH holds.
fn add_copies(shape: &Shape, pairs: &mut Vec<[TriangleId; 2]>) {
    let copies = &shape.bvh().copies;
    if copies.is_empty() {
        return;
    }
    let partners: FxHashMap<TriangleId, TriangleId> =
        pairs.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).collect();
    for &(kept, copy) in copies {
        if let Some(&partner) = partners.get(&TriangleId(kept)) {
            pairs.push([TriangleId(copy), partner]);
        }
    }
}

struct Search<'a> {
    shape: &'a Shape,
    /// For each vertex, whether [`is_safe_vertex`] holds.
    is_safe: Vec<bool>,
    progress: &'a Progress,
}

/// The counts that the parallel tasks of one search share.
#[derive(Default)]
struct Tally {
    pairs: AtomicUsize,
    finished_packets: AtomicUsize,
    all_packets: usize,
}

impl Search<'_> {
    /// Returns `None` if there are too many pairs, or the search is cancelled.
    fn pairs(&self, wanted: Wanted) -> Option<Vec<[TriangleId; 2]>> {
        let branches = self.shape.bvh().packet_branches();
        let tally = Tally {
            all_packets: branches.len(),
            ..Tally::default()
        };
        let found: Option<Vec<_>> = branches
            .par_chunks(PACKETS_PER_TASK)
            .with_max_len(1)
            .map(|task| self.pairs_of_task(task, wanted, &tally))
            .collect();
        Some(found?.concat())
    }

    fn pairs_of_task(
        &self,
        task: &[Branch],
        wanted: Wanted,
        tally: &Tally,
    ) -> Option<Vec<[TriangleId; 2]>> {
        let mut pairs = Vec::new();
        for &branch in task {
            let before = pairs.len();
            self.add_pairs(branch, wanted, &mut pairs);
            let added = pairs.len() - before;
            if wanted == Wanted::EveryPair && added > 0 {
                let total = tally.pairs.fetch_add(added, Relaxed) + added;
                if total > MAX_PAIRS {
                    return None;
                }
            }
        }
        let finished = tally.finished_packets.fetch_add(task.len(), Relaxed);
        self.progress
            .advance(finished as f64 / tally.all_packets as f64)
            .ok()?;
        Some(pairs)
    }

    /// Adds the pairs that the triangles of one branch are in. A slot is a triangle's place in the tree's order.
    fn add_pairs(&self, branch: Branch, wanted: Wanted, pairs: &mut Vec<[TriangleId; 2]>) {
        let mesh = self.shape.mesh();
        let tree = self.shape.bvh();
        let order = tree.order();
        let mut slots = Vec::with_capacity(PACKET_BEAMS);
        branch.list_slots(&mut slots);
        slots.retain(|&slot| !triangle::is_degenerate(mesh.points(order[slot])));
        let beams: Vec<Beam> = slots.iter().map(|&slot| self.beam(order[slot])).collect();
        let is_every_pair = wanted == Wanted::EveryPair;
        let tracer = Tracer {
            source: Some(branch),
            skips_earlier: is_every_pair,
            ..Tracer::new(tree, mesh)
        };
        // The tracer gives a bit for each beam that reaches a triangle, and is told which beams are finished.
        tracer.trace(&beams, &mut |slot, reaching| {
            let other = order[slot];
            let corners = mesh.points(other);
            let mut paired = 0;
            for lane in set_bits(reaching).filter(|&lane| !is_every_pair || slots[lane] < slot) {
                if !triangle::is_degenerate(corners) && triangles_meet(beams[lane].corners, corners)
                {
                    pairs.push([order[slots[lane]], other]);
                    paired |= 1 << lane;
                }
            }
            if is_every_pair { 0 } else { paired }
        });
    }

    /// Returns a triangle as a beam of no length, which skips the triangles at its safe vertices.
    #[inline]
    fn beam(&self, id: TriangleId) -> Beam {
        let mesh = self.shape.mesh();
        let vertices @ [a, b, c] = mesh.triangles[id];
        let corners = mesh.points_of(vertices);
        let if_safe = |vertex: VertexId| {
            if self.is_safe[vertex] {
                vertex
            } else {
                VertexId::NONE
            }
        };
        Beam {
            spared_vertices: [if_safe(a), if_safe(b), if_safe(c)],
            ..Beam::new(corners, triangle::normal(corners), 0.0)
        }
    }
}

fn safe_vertices(shape: &Shape) -> Vec<bool> {
    let mesh = shape.mesh();
    let edges = shape.edges();
    VertexId::par_all(mesh.positions.len())
        .with_min_len(CHUNK_LEN / 4)
        .map_init(Vec::new, |spokes, vertex| {
            is_safe_vertex(mesh, edges, vertex, spokes)
        })
        .collect()
}

/// Returns whether, seen along some direction, a vertex's triangles all face one way and go round it once. Those
/// triangles then meet only where they are joined, which settles nearly every pair without a test. `spokes` is scratch
/// space.
#[inline]
fn is_safe_vertex(
    mesh: &Mesh,
    edges: &EdgeTable,
    vertex: VertexId,
    spokes: &mut Vec<DVec3>,
) -> bool {
    let Some(fan) = edges.fan(vertex) else {
        return false;
    };
    spokes.clear();
    spokes.extend(fan.map(|corner| mesh.edge_points(corner)[1] - mesh.position(vertex)));
    spokes.push(spokes[0]);
    let area_vectors = spokes.windows(2).map(|pair| pair[0].cross(pair[1]));
    if go_round_once(spokes, area_vectors.clone().sum()) {
        return true;
    }
    // At a sharp corner the large faces must not outweigh the small, so this looks from between the extreme normals.
    let normals: Bounds = area_vectors.map(DVec3::normalize_or_zero).collect();
    go_round_once(spokes, normals.centre())
}

/// Returns whether `spokes` turn one way about `axis` beyond any doubt, and make one lap. They are the vectors from a
/// vertex to its neighbours in turn, with the first repeated at the end.
fn go_round_once(spokes: &[DVec3], axis: DVec3) -> bool {
    let Some(axis) = axis.try_normalize() else {
        return false;
    };
    let (right, up) = axis.any_orthonormal_pair();
    let project = |spoke: DVec3| DVec2::new(spoke.dot(right), spoke.dot(up));
    let size = |spoke: DVec3| spoke.abs().element_sum();
    let mut from = project(spokes[0]);
    let mut from_size = size(spokes[0]);
    let mut laps = 0;
    let mut turns_one_way = true;
    for &spoke in &spokes[1..] {
        let to = project(spoke);
        let to_size = size(spoke);
        turns_one_way &= from.perp_dot(to) > MIN_SINE * from_size * to_size + f64::MIN_POSITIVE;
        laps += u32::from((from.y < 0.0) & (to.y >= 0.0));
        from = to;
        from_size = to_size;
    }
    turns_one_way && laps == 1
}
