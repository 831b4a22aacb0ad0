//! The pairs of a mesh's triangles that touch or cross.

use super::Shape;
use crate::base::{CHUNK_LEN, NONE, Progress};
use crate::geometry::{Bounds, orient2d, seen_along, triangle, triangles_meet};
use crate::mesh::Mesh;
use crate::spatial::CompactBox;
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// In a tangle with more pairs than this, one partner for each triangle has to do.
const MOST_PAIRS: usize = 500_000;

/// A triangle as the search needs it, stored in the BVH's order.
struct Candidate {
    bounds: CompactBox,
    /// Its vertices whose fans cannot touch themselves, and [`NONE`] for the others.
    safe_vertices: [u32; 3],
    id: u32,
}

impl Candidate {
    #[inline(always)]
    fn may_meet(&self, other: &Self) -> bool {
        let [a, b, c] = other.safe_vertices;
        let is_shared = |own: u32| (own != NONE) & ((own == a) | (own == b) | (own == c));
        let [d, e, f] = self.safe_vertices;
        self.bounds.overlaps(&other.bounds) & !(is_shared(d) | is_shared(e) | is_shared(f))
    }

    fn meets(&self, other: &Self, mesh: &Mesh) -> bool {
        triangles_meet(mesh.points(self.id), mesh.points(other.id))
    }
}

/// The positions of the ones, from the lowest.
#[inline(always)]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

pub fn meeting_pairs(shape: &Shape, progress: &Progress) -> Vec<[u32; 2]> {
    if shape.is_known_untangled() {
        return Vec::new();
    }
    let (mesh, bvh) = (&*shape.mesh, shape.bvh());
    let is_safe = safe_vertices(shape);
    let candidate = |&id: &u32| {
        let points = mesh.points(id);
        let bounds = if triangle::is_degenerate(points) {
            CompactBox::EMPTY
        } else {
            bvh.compact_box(Bounds::of_triangle(points))
        };
        Candidate {
            bounds,
            safe_vertices: mesh.triangles[id as usize]
                .map(|vertex| if is_safe[vertex as usize] { vertex } else { NONE }),
            id,
        }
    };
    let candidates: Vec<_> = bvh.order().par_iter().with_min_len(CHUNK_LEN).map(candidate).collect();
    let mut pairs = every_pair(shape, &candidates, progress)
        .unwrap_or_else(|| one_partner_each(shape, &candidates, progress));
    if pairs.is_empty() && !progress.is_cancelled() {
        shape.untangled.get_or_init(|| ());
    }
    if !bvh.copies.is_empty() {
        let partners: rustc_hash::FxHashMap<u32, u32> =
            pairs.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).collect();
        pairs.extend(bvh.copies.iter().filter_map(|(kept, copy)| Some([*copy, *partners.get(kept)?])));
    }
    pairs
}

fn every_pair(shape: &Shape, candidates: &[Candidate], progress: &Progress) -> Option<Vec<[u32; 2]>> {
    let searches = shape.bvh().pair_searches();
    let (total, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let found = searches.par_iter().map(|search| {
        let mut pairs = Vec::new();
        let outcome = search.run(&mut |first, second| {
            // Two leaves mostly touch along one border, so few of their triangles come into question.
            let reaching = |slots: Range<usize>, bounds: &CompactBox| {
                candidates[slots]
                    .iter()
                    .zip(0..)
                    .fold(0_u32, |bits, (own, bit)| bits | u32::from(own.bounds.overlaps(bounds)) << bit)
            };
            let others = reaching(second.slots.clone(), &first.bounds);
            for own in set_bits(reaching(first.slots.clone(), &second.bounds)) {
                let one = &candidates[first.slots.start + own];
                let later = if first.slots == second.slots { u32::MAX << own << 1 } else { u32::MAX };
                let near = set_bits(others & later).fold(0, |bits, bit| {
                    bits | u32::from(one.may_meet(&candidates[second.slots.start + bit])) << bit
                });
                for other in set_bits(near).map(|bit| &candidates[second.slots.start + bit]) {
                    if one.meets(other, &shape.mesh) {
                        pairs.push([one.id, other.id]);
                        if total.fetch_add(1, Relaxed) >= MOST_PAIRS {
                            return ControlFlow::Break(());
                        }
                    }
                }
            }
            if progress.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        progress.advance(finished.fetch_add(1, Relaxed) as f64 / searches.len() as f64).ok()?;
        outcome.is_continue().then_some(pairs)
    });
    Some(found.collect::<Option<Vec<_>>>()?.concat())
}

fn one_partner_each(shape: &Shape, candidates: &[Candidate], progress: &Progress) -> Vec<[u32; 2]> {
    let searches = shape.bvh().leaf_searches();
    let found = searches.into_par_iter().flat_map_iter(|(slots, search)| {
        let mut alone: Vec<_> =
            candidates[slots].iter().filter(|one| one.bounds.overlaps(&one.bounds)).collect();
        let mut pairs = Vec::new();
        let _ = search.run(&mut |_, others| {
            alone.retain(|one| {
                let partner = candidates[others.slots.clone()]
                    .iter()
                    .find(|other| one.may_meet(other) && one.meets(other, &shape.mesh));
                pairs.extend(partner.map(|partner| [one.id, partner.id]));
                partner.is_none()
            });
            if alone.is_empty() || progress.is_cancelled() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        pairs
    });
    found.collect()
}

/// A vertex is safe if, seen along some axis, its triangles all face one way and go round it once.
/// Such triangles meet only where they are joined, which settles nearly every pair without a test.
fn safe_vertices(shape: &Shape) -> Vec<bool> {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let is_safe = |vertex: u32| {
        let Some(fan) = edges.fan(vertex) else { return false };
        let mut rim = fan.map(|corner| mesh.edge_points(corner)[1]);
        let (Some(first), Some(second)) = (rim.next(), rim.next()) else { return false };
        let normal = triangle::cross([mesh.position(vertex), first, second]);
        let axis = normal.abs().max_position();
        let (centre, mut from, mut laps) =
            (seen_along(axis, mesh.position(vertex)), seen_along(axis, first), 0);
        for to in [second].into_iter().chain(rim).chain([first]).map(|point| seen_along(axis, point)) {
            if orient2d(centre, from, to) * normal[axis].signum() <= 0.0 {
                return false;
            }
            laps += u32::from((from.y < centre.y) & (to.y >= centre.y));
            from = to;
        }
        laps == 1
    };
    (0..mesh.positions.len() as u32).into_par_iter().with_min_len(CHUNK_LEN).map(is_safe).collect()
}
