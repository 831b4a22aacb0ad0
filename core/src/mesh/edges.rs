//! Which triangles share each edge, and everything irregular that shows around a vertex.

use super::{Mesh, is_collapsed, next_corner, previous_corner};
use crate::base::{CHUNK_LEN, DisjointSets, NONE};
use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Collapsed triangles have no part in any of this.
pub struct EdgeTable {
    /// For each corner, the next one on the same edge: a ring in falling order.
    ring: Vec<AtomicU32>,
    /// For each vertex inside one closed, evenly wound fan, one of its corners.
    fan_corner: Vec<u32>,
    /// Every edge but those with one triangle in each direction.
    pub irregular: Vec<IrregularEdge>,
    /// One corner at each vertex with more than one fan.
    pub pinches: Vec<u32>,
    /// Triangles on the same three vertices as an earlier one.
    pub duplicates: Vec<u32>,
    pub orphans: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct IrregularEdge {
    /// The first corner on the edge.
    pub corner: u32,
    /// How many triangles run along that corner's direction, and how many against it.
    pub along: u32,
    pub against: u32,
}

impl IrregularEdge {
    pub fn is_boundary(&self) -> bool {
        self.along + self.against == 1
    }

    pub fn is_misoriented(&self) -> bool {
        self.along == 2 && self.against == 0
    }

    pub fn is_non_manifold(&self) -> bool {
        self.along + self.against > 2
    }

    pub fn is_balanced(&self) -> bool {
        self.along == self.against
    }
}

#[derive(Default)]
struct Found {
    irregular: Vec<IrregularEdge>,
    pinches: Vec<u32>,
    duplicates: Vec<u32>,
    orphans: Vec<u32>,
}

impl EdgeTable {
    pub fn new(mesh: &Mesh) -> Self {
        let ring: Vec<_> = (0..3 * mesh.triangles.len() as u32)
            .into_par_iter()
            .with_min_len(CHUNK_LEN)
            .map(AtomicU32::new)
            .collect();
        let mut fan_corner = vec![NONE; mesh.positions.len()];
        let spans: Vec<_> = mesh
            .triangles
            .par_chunks(SPAN_RUN)
            .map(|run| dispatch!(Level::new(), _ => vertex_span(run)))
            .collect();
        let share = vertices_per_task(mesh, &spans);
        let found: Vec<Found> = (fan_corner.par_chunks_mut(share).enumerate())
            .map(|(task, fan_corner)| {
                let vertices = (task * share) as u32..(task * share + fan_corner.len()) as u32;
                let spokes = Spokes::new(mesh, &spans, vertices.clone());
                dispatch!(Level::new(), simd => spokes.link(simd, mesh, vertices.start, fan_corner, &ring))
            })
            .collect();
        let mut table = Self {
            ring,
            fan_corner,
            irregular: vec![],
            pinches: vec![],
            duplicates: vec![],
            orphans: vec![],
        };
        for found in found {
            table.irregular.extend(found.irregular);
            table.pinches.extend(found.pinches);
            table.duplicates.extend(found.duplicates);
            table.orphans.extend(found.orphans);
        }
        table
    }

    /// The next corner on the same edge; the corner itself on a boundary.
    #[inline]
    pub fn across(&self, corner: u32) -> u32 {
        self.ring[corner as usize].load(Relaxed)
    }

    /// The same for each corner of a triangle.
    #[inline]
    pub fn across_all(&self, triangle: u32) -> [u32; 3] {
        let [a, b, c] = &self.ring.as_chunks().0[triangle as usize];
        [a.load(Relaxed), b.load(Relaxed), c.load(Relaxed)]
    }

    /// All the corners on a corner's edge, itself first.
    pub fn around(&self, corner: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(corner), move |&other| {
            Some(self.across(other)).filter(|&next| next != corner)
        })
    }

    /// The other corner, on an edge with exactly two.
    #[inline]
    pub fn twin(&self, corner: u32) -> Option<u32> {
        Some(self.across(corner)).filter(|&other| other != corner && self.across(other) == corner)
    }

    /// The corners round a vertex in turn, if they are one closed, evenly wound fan.
    #[inline]
    pub fn fan(&self, vertex: u32) -> Option<impl Iterator<Item = u32> + Clone> {
        let first = Some(self.fan_corner[vertex as usize]).filter(|&corner| corner != NONE)?;
        Some(std::iter::successors(Some(first), move |&corner| {
            Some(next_corner(self.across(corner))).filter(|&next| next != first)
        }))
    }

    pub fn is_closed(&self) -> bool {
        self.irregular.iter().all(IrregularEdge::is_balanced)
    }

    pub fn boundary(&self) -> impl Iterator<Item = u32> {
        self.irregular
            .iter()
            .filter(|edge| edge.is_boundary())
            .map(|edge| edge.corner)
    }
}

const SPAN_RUN: usize = 1024;

#[inline(always)]
fn vertex_span(run: &[[u32; 3]]) -> Range<u32> {
    let (mut low, mut high) = (NONE, 0);
    for &vertex in run.as_flattened() {
        (low, high) = (low.min(vertex), high.max(vertex));
    }
    low..high + 1
}

/// A task reads every run of triangles whose span reaches its vertices. Tasks small enough for the
/// cache pay off only where spans are short, as they are in nearly every real file.
fn vertices_per_task(mesh: &Mesh, spans: &[Range<u32>]) -> usize {
    let reads: usize = spans.iter().map(|span| span.len() / CHUNK_LEN + 1).sum();
    if reads <= 3 * spans.len() {
        CHUNK_LEN
    } else {
        mesh.positions
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(CHUNK_LEN)
    }
}

/// A triangle's corner, as seen from its vertex.
#[derive(Clone, Copy, Default)]
struct Corner {
    /// The corner itself, which names the edge that leaves the vertex.
    leaving: u32,
    /// Where that edge goes.
    ahead: u32,
}

/// The corners at some vertices, sorted by vertex.
struct Spokes {
    /// Where each vertex's corners end.
    ends: Vec<u32>,
    corners: Vec<Corner>,
    /// Where each corner's other edge comes from. Padded, so that a whole vector can be read anywhere.
    behind: Vec<u32>,
    /// For each vertex, whether a collapsed triangle uses it.
    is_on_collapsed: Vec<bool>,
}

/// The lanes of one vector.
const WIDEST_FAN: usize = 16;

impl Spokes {
    /// A counting sort.
    fn new(mesh: &Mesh, spans: &[Range<u32>], vertices: Range<u32>) -> Self {
        let runs = (mesh.triangles.chunks(SPAN_RUN).zip(spans).enumerate())
            .filter(|(_, (_, span))| span.start < vertices.end && vertices.start < span.end)
            .map(|(index, (run, _))| ((index * SPAN_RUN) as u32, run));
        let (mut ends, mut is_on_collapsed) =
            (vec![0_u32; vertices.len()], vec![false; vertices.len()]);
        for (_, run) in runs.clone() {
            for &triangle in run {
                let own = triangle.map(|vertex| vertex.wrapping_sub(vertices.start) as usize);
                if is_collapsed(triangle) {
                    own.into_iter()
                        .filter(|&vertex| vertex < ends.len())
                        .for_each(|vertex| is_on_collapsed[vertex] = true);
                    continue;
                }
                for vertex in own {
                    if let Some(count) = ends.get_mut(vertex) {
                        *count += 1;
                    }
                }
            }
        }
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let (mut corners, mut behind) = (
            vec![Corner::default(); total as usize],
            vec![0; total as usize + WIDEST_FAN],
        );
        for (first, run) in runs {
            for (triangle, &[a, b, c]) in (first..)
                .zip(run)
                .filter(|(_, corners)| !is_collapsed(**corners))
            {
                // All three places are taken before any is filled, so that the loads need not wait for the stores.
                let mut take = |vertex: u32| {
                    ends.get_mut(vertex.wrapping_sub(vertices.start) as usize)
                        .map_or(NONE, |end| std::mem::replace(end, *end + 1))
                        as usize
                };
                for (side, (place, ahead, from)) in
                    (0..).zip([(take(a), b, c), (take(b), c, a), (take(c), a, b)])
                {
                    if let Some(corner) = corners.get_mut(place) {
                        (*corner, behind[place]) = (
                            Corner {
                                leaving: 3 * triangle + side,
                                ahead,
                            },
                            from,
                        );
                    }
                }
            }
        }
        Self {
            ends,
            corners,
            behind,
            is_on_collapsed,
        }
    }

    /// Links the edges that leave its vertices, which begin at `first`.
    #[inline(always)]
    fn link<S: Simd>(
        &self,
        simd: S,
        mesh: &Mesh,
        first: u32,
        fan_corner: &mut [u32],
        ring: &[AtomicU32],
    ) -> Found {
        let (mut found, mut start) = (Found::default(), 0);
        for ((vertex, &end), fan_corner) in (first..).zip(&self.ends).zip(fan_corner) {
            let own = std::mem::replace(&mut start, end as usize)..end as usize;
            if self.link_regular_fan(simd, own.clone(), ring) {
                *fan_corner = self.corners[own.start].leaving;
            } else if !own.is_empty() {
                *fan_corner = found
                    .link_any_vertex(mesh, vertex, &self.corners[own], ring)
                    .unwrap_or(NONE);
            } else if !self.is_on_collapsed[(vertex - first) as usize] {
                found.orphans.push(vertex);
            }
        }
        found
    }

    /// The usual vertex: returns true if its few triangles close one evenly wound fan. Anything else is left
    /// for [`Found::link_any_vertex`], which writes the same edges again.
    #[inline(always)]
    fn link_regular_fan<S: Simd>(&self, simd: S, own: Range<usize>, ring: &[AtomicU32]) -> bool {
        if !(3..=WIDEST_FAN).contains(&own.len()) {
            return false;
        }
        let behind = u32x16::from_slice(simd, &self.behind[own.start..][..WIDEST_FAN]);
        let corners = &self.corners[own];
        // Four bits for each triangle's successor in the fan.
        let mut successors = 0_u64;
        for (slot, corner) in corners.iter().enumerate() {
            let next = behind.simd_eq(corner.ahead).to_bitmask().trailing_zeros() as usize;
            let Some(partner) = corners.get(next) else {
                return false;
            };
            ring[corner.leaving as usize].store(previous_corner(partner.leaving), Relaxed);
            successors |= (next as u64) << (4 * slot);
        }
        let (mut slot, mut visited) = (0, 0_u32);
        for _ in corners {
            slot = successors >> (4 * slot) & 15;
            visited |= 1 << slot;
        }
        slot == 0 && visited == (1 << corners.len()) - 1
    }
}

impl Found {
    /// Returns one of its corners if they close one evenly wound fan.
    fn link_any_vertex(
        &mut self,
        mesh: &Mesh,
        vertex: u32,
        corners: &[Corner],
        ring: &[AtomicU32],
    ) -> Option<u32> {
        let corners: SmallVec<[u32; 16]> = corners.iter().map(|corner| corner.leaving).collect();
        let far_ends = |corner| {
            [
                mesh.vertex_at(next_corner(corner)),
                mesh.vertex_at(previous_corner(corner)),
            ]
        };
        // Each edge at the vertex: its far end, the corner that names it, and its triangle's slot.
        let mut spokes = SmallVec::<[_; 32]>::with_capacity(2 * corners.len());
        for (slot, &corner) in (0..).zip(&corners) {
            let [ahead, behind] = far_ends(corner);
            spokes.extend([
                (ahead, corner, slot),
                (behind, previous_corner(corner), slot),
            ]);
        }
        spokes.sort_unstable();
        let (mut fans, mut is_regular) = (DisjointSets::new(corners.len()), true);
        for edge in spokes.chunk_by(|a, b| a.0 == b.0) {
            let (far_end, first, first_slot) = edge[0];
            let (mut previous, mut along) = (edge[edge.len() - 1].1, 0);
            for &(_, corner, slot) in edge {
                fans.join(first_slot, slot);
                along += u32::from(mesh.vertex_at(corner) == mesh.vertex_at(first));
                // Each end writes the edges that leave it.
                if mesh.vertex_at(corner) == vertex {
                    ring[corner as usize].store(previous, Relaxed);
                }
                previous = corner;
            }
            let against = edge.len() as u32 - along;
            is_regular &= (along, against) == (1, 1);
            if vertex < far_end && (along, against) != (1, 1) {
                self.irregular.push(IrregularEdge {
                    corner: first,
                    along,
                    against,
                });
            }
        }
        if (1..corners.len() as u32).any(|slot| fans.find(slot) != 0) {
            self.pinches.push(corners[0]);
            is_regular = false;
        }
        let mut lowest_here: SmallVec<[_; 16]> =
            (corners.iter().map(|&corner| (far_ends(corner), corner / 3)))
                .filter(|([a, b], _)| vertex < *a.min(b))
                .map(|([a, b], triangle)| ([a.min(b), a.max(b)], triangle))
                .collect();
        lowest_here.sort_unstable();
        self.duplicates.extend(
            lowest_here
                .windows(2)
                .filter(|pair| pair[0].0 == pair[1].0)
                .map(|pair| pair[1].1),
        );
        corners.first().copied().filter(|_| is_regular)
    }
}
