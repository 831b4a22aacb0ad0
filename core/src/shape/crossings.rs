//! The pairs of a mesh's triangles that touch or cross.

use super::Shape;
use crate::base::{CHUNK_LEN, NONE, Progress};
use crate::geometry::{Bounds, triangle, triangles_meet};
use crate::spatial::{Beam, Branch, PACKET_BEAMS, Tracer, set_bits};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// In a tangle with more pairs than this, one partner for each triangle has to do.
const MAX_PAIRS: usize = 500_000;
const PACKETS_PER_TASK: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    EveryPair,
    OnePartnerEach,
}

pub fn meeting_pairs(shape: &Shape, progress: &Progress) -> Vec<[u32; 2]> {
    if shape.is_known_intersection_free() {
        return Vec::new();
    }
    let search = Search {
        shape,
        is_safe: safe_vertices(shape),
        progress,
    };
    let mut pairs = search
        .pairs(Wanted::EveryPair)
        .or_else(|| search.pairs(Wanted::OnePartnerEach))
        .unwrap_or_default();
    if pairs.is_empty() && !progress.is_cancelled() {
        shape.untangled.get_or_init(|| ());
    }
    let copies = &shape.bvh().copies;
    if !copies.is_empty() {
        let partners: rustc_hash::FxHashMap<u32, u32> =
            pairs.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).collect();
        pairs.extend(
            copies
                .iter()
                .filter_map(|(kept, copy)| Some([*copy, *partners.get(kept)?])),
        );
    }
    pairs
}

struct Search<'a> {
    shape: &'a Shape,
    is_safe: Vec<bool>,
    progress: &'a Progress,
}

impl Search<'_> {
    /// `None` if there are too many, or it is cancelled.
    fn pairs(&self, wanted: Wanted) -> Option<Vec<[u32; 2]>> {
        let branches = self.shape.bvh().packet_branches();
        let (total, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let found = branches
            .par_chunks(PACKETS_PER_TASK)
            .with_max_len(1)
            .map(|task| {
                let mut pairs = Vec::new();
                for &branch in task {
                    let before = pairs.len();
                    self.add_pairs(branch, wanted, &mut pairs);
                    let is_counted = wanted == Wanted::EveryPair && pairs.len() > before;
                    if is_counted
                        && total.fetch_add(pairs.len() - before, Relaxed) + pairs.len() - before
                            > MAX_PAIRS
                    {
                        return None;
                    }
                }
                self.progress
                    .advance(finished.fetch_add(task.len(), Relaxed) as f64 / branches.len() as f64)
                    .ok()?;
                Some(pairs)
            });
        Some(found.collect::<Option<Vec<_>>>()?.concat())
    }

    fn add_pairs(&self, branch: Branch, wanted: Wanted, pairs: &mut Vec<[u32; 2]>) {
        let (mesh, tree) = (&*self.shape.mesh, self.shape.bvh());
        let mut slots = Vec::with_capacity(PACKET_BEAMS);
        branch.list_slots(&mut slots);
        slots.retain(|&slot| !triangle::is_degenerate(mesh.points(tree.order()[slot])));
        let beam = |&slot: &usize| {
            let vertices @ [a, b, c] = mesh.triangles[tree.order()[slot] as usize];
            let (corners, if_safe) = (mesh.points_of(vertices), |vertex: u32| {
                if self.is_safe[vertex as usize] {
                    vertex
                } else {
                    NONE
                }
            });
            Beam {
                spared_vertices: [if_safe(a), if_safe(b), if_safe(c)],
                ..Beam::new(corners, triangle::normal(corners), 0.0)
            }
        };
        let beams: Vec<Beam> = slots.iter().map(beam).collect();
        let is_every_pair = wanted == Wanted::EveryPair;
        let tracer = Tracer {
            source: Some(branch),
            skips_earlier: is_every_pair,
            ..Tracer::new(tree, mesh)
        };
        tracer.trace(&beams, &mut |slot, reaching| {
            let (other, mut paired) = (tree.order()[slot], 0);
            let corners = mesh.points(other);
            for lane in set_bits(reaching).filter(|&lane| !is_every_pair || slots[lane] < slot) {
                if !triangle::is_degenerate(corners) && triangles_meet(beams[lane].corners, corners)
                {
                    pairs.push([tree.order()[slots[lane]], other]);
                    paired |= 1 << lane;
                }
            }
            if is_every_pair { 0 } else { paired }
        });
    }
}

/// A vertex is safe if, seen along some direction, its triangles all face one way and go round it once.
/// Such triangles meet only where they are joined, which settles nearly every pair without a test.
fn safe_vertices(shape: &Shape) -> Vec<bool> {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let is_safe = |spokes: &mut Vec<DVec3>, vertex: u32| {
        let Some(fan) = edges.fan(vertex) else {
            return false;
        };
        spokes.clear();
        spokes.extend(fan.map(|corner| mesh.edge_points(corner)[1] - mesh.position(vertex)));
        spokes.push(spokes[0]);
        let crosses = spokes.windows(2).map(|pair| pair[0].cross(pair[1]));
        // At a sharp corner the large faces must not outweigh the small.
        let between_extremes = || {
            crosses
                .clone()
                .map(DVec3::normalize_or_zero)
                .collect::<Bounds>()
                .centre()
        };
        go_round_once(spokes, crosses.clone().sum()) || go_round_once(spokes, between_extremes())
    };
    let vertices = (0..mesh.positions.len() as u32).into_par_iter();
    vertices
        .with_min_len(CHUNK_LEN / 4)
        .map_init(Vec::new, is_safe)
        .collect()
}

/// Whether spokes, of which the last is the first, turn one way about `axis` beyond any doubt, and make one lap.
fn go_round_once(spokes: &[DVec3], axis: DVec3) -> bool {
    /// Far more than rounding can add to the sine of a turn.
    const MIN_SINE: f64 = 1e-12;
    let Some(axis) = axis.try_normalize() else {
        return false;
    };
    let (right, up) = axis.any_orthonormal_pair();
    let seen = |spoke: DVec3| {
        (
            DVec2::new(spoke.dot(right), spoke.dot(up)),
            spoke.abs().element_sum(),
        )
    };
    let ((mut from, mut from_size), mut laps, mut is_steady) = (seen(spokes[0]), 0, true);
    for (to, to_size) in spokes[1..].iter().copied().map(seen) {
        is_steady &= from.perp_dot(to) > MIN_SINE * from_size * to_size + f64::MIN_POSITIVE;
        laps += u32::from((from.y < 0.0) & (to.y >= 0.0));
        (from, from_size) = (to, to_size);
    }
    is_steady && laps == 1
}
