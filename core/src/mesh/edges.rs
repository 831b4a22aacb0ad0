//! Which triangles share each edge, and everything irregular that shows around a vertex.
//!
//! The table is built vertex by vertex, with no hashing. Each task takes a range of vertices, sorts
//! the corners at them by a counting sort, and links the edges that leave them. A vertex whose few
//! triangles close one fan is matched in SIMD lanes, and any other by sorting its edges. Each edge
//! is written only by the vertex that it leaves, so the result is the same for any number of
//! threads.
//!
//! A *fan* is a group of the triangles at one vertex that are joined by edges there. It is *evenly wound* if neighbours
//! agree about which side is outside. Everything here goes by vertex index, so triangles that only share positions are
//! not neighbours.

use super::{CornerId, Mesh, TriangleId, VertexId, is_collapsed};
use crate::base::{CHUNK_LEN, DisjointSets, NONE};
use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The adjacency of a mesh's triangles. Collapsed triangles are left out of all of it.
pub struct EdgeTable {
    /// For each corner, this holds the next one on the same edge. The corners on an edge form a
    /// ring, in falling order.
    ring: Vec<AtomicU32>,
    /// For each vertex inside one closed, evenly wound fan, this holds one of its corners. Other
    /// vertices have [`CornerId::NONE`].
    fan_corner: Vec<CornerId>,
    /// The edges that do not have exactly one triangle in each direction.
    pub irregular: Vec<IrregularEdge>,
    /// One corner at each vertex that has more than one fan.
    pub pinches: Vec<CornerId>,
    /// The triangles on the same three vertices as an earlier one.
    pub duplicates: Vec<TriangleId>,
    /// The vertices that no triangle uses.
    pub orphans: Vec<VertexId>,
}

/// An edge that does not have exactly one triangle in each direction.
#[derive(Clone, Copy, Debug)]
pub struct IrregularEdge {
    /// The first corner on the edge.
    pub corner: CornerId,
    /// The number of triangles that run along the edge as that corner's does.
    pub along: u32,
    /// The number of triangles that run the other way.
    pub against: u32,
}

impl IrregularEdge {
    fn is_boundary(&self) -> bool {
        self.along + self.against == 1
    }

    /// Returns whether its two triangles disagree about which side is outside.
    pub fn is_misoriented(&self) -> bool {
        self.along == 2 && self.against == 0
    }

    pub fn is_non_manifold(&self) -> bool {
        self.along + self.against > 2
    }

    /// Returns whether as many triangles run each way, so that the surface has no opening here.
    pub fn is_balanced(&self) -> bool {
        self.along == self.against
    }
}

/// The irregularities that one task found. The fields are as in [`EdgeTable`].
#[derive(Default)]
struct Found {
    irregular: Vec<IrregularEdge>,
    pinches: Vec<CornerId>,
    duplicates: Vec<TriangleId>,
    orphans: Vec<VertexId>,
}

impl EdgeTable {
    pub fn new(mesh: &Mesh) -> Self {
        let ring: Vec<_> = (0..3 * mesh.triangles.len() as u32)
            .into_par_iter()
            .with_min_len(CHUNK_LEN)
            .map(AtomicU32::new)
            .collect();
        let mut fan_corner = vec![CornerId::NONE; mesh.positions.len()];
        let spans: Vec<_> = mesh
            .triangles
            .par_chunks(SPAN_TRIANGLES)
            .map(|run| dispatch!(Level::new(), _ => vertex_span(run)))
            .collect();
        let task_len = vertices_per_task(mesh, &spans);
        let found: Vec<Found> = (fan_corner.par_chunks_mut(task_len).enumerate())
            .map(|(task, fan_corner)| {
                let vertices = (task * task_len) as u32..(task * task_len + fan_corner.len()) as u32;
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

    /// Returns the next corner on the same edge. On a boundary edge, that is the corner itself.
    #[inline]
    pub fn across(&self, corner: CornerId) -> CornerId {
        CornerId(self.ring[corner].load(Relaxed))
    }

    /// Returns [`Self::across`] for each corner of a triangle.
    #[inline]
    pub fn across_all(&self, triangle: TriangleId) -> [CornerId; 3] {
        let [a, b, c] = &self.ring.as_chunks().0[triangle];
        [a.load(Relaxed), b.load(Relaxed), c.load(Relaxed)].map(CornerId)
    }

    /// Returns all the corners on a corner's edge, itself first.
    pub fn around(&self, corner: CornerId) -> impl Iterator<Item = CornerId> {
        std::iter::successors(Some(corner), move |&other| {
            Some(self.across(other)).filter(|&next| next != corner)
        })
    }

    /// Returns the other corner on an edge that has exactly two.
    #[inline]
    pub fn twin(&self, corner: CornerId) -> Option<CornerId> {
        Some(self.across(corner)).filter(|&other| other != corner && self.across(other) == corner)
    }

    /// Returns the corners round a vertex in turn, if they are one closed, evenly wound fan.
    #[inline]
    pub fn fan(&self, vertex: VertexId) -> Option<impl Iterator<Item = CornerId> + Clone> {
        let first = Some(self.fan_corner[vertex]).filter(|&corner| corner != CornerId::NONE)?;
        Some(std::iter::successors(Some(first), move |&corner| {
            Some(self.across(corner).next()).filter(|&next| next != first)
        }))
    }

    /// Returns whether every edge is balanced.
    pub fn is_closed(&self) -> bool {
        self.irregular.iter().all(IrregularEdge::is_balanced)
    }

    /// Returns the corner of each edge that has only one triangle.
    pub fn boundary(&self) -> impl Iterator<Item = CornerId> {
        self.irregular
            .iter()
            .filter(|edge| edge.is_boundary())
            .map(|edge| edge.corner)
    }
}

/// The number of triangles in a run. A task reads or skips a whole run, by its span of vertices.
const SPAN_TRIANGLES: usize = 1024;

/// Returns the range from the lowest to the highest vertex that a run of triangles uses.
#[inline(always)]
fn vertex_span(run: &[[VertexId; 3]]) -> Range<u32> {
    let (mut low, mut high) = (NONE, 0);
    for &VertexId(vertex) in run.as_flattened() {
        (low, high) = (low.min(vertex), high.max(vertex));
    }
    low..high + 1
}

/// Returns the number of vertices for each task.
///
/// A task reads every run of triangles whose span reaches its vertices. Tasks small enough for the
/// cache pay off only where spans are short, as they are in nearly every real file. Otherwise each
/// thread gets one task.
fn vertices_per_task(mesh: &Mesh, spans: &[Range<u32>]) -> usize {
    /// Small tasks are used if they read a run at most this many times on average.
    const MAX_MEAN_READS: usize = 3;
    let reads: usize = spans.iter().map(|span| span.len() / CHUNK_LEN + 1).sum();
    if reads <= MAX_MEAN_READS * spans.len() {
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
    leaving: CornerId,
    /// The vertex that the edge goes to.
    ahead: VertexId,
}

/// The corners at some vertices, sorted by vertex.
struct Spokes {
    /// The index in `corners` at which each vertex's corners end.
    ends: Vec<u32>,
    corners: Vec<Corner>,
    /// The vertex that each corner's other edge comes from. The list is padded, so that a whole
    /// SIMD vector can be read anywhere.
    behind: Vec<u32>,
    /// Whether a collapsed triangle uses each vertex.
    is_on_collapsed: Vec<bool>,
}

/// The largest fan that takes the fast path, which is the number of lanes in one vector.
const MAX_FAN_TRIANGLES: usize = 16;

impl Spokes {
    /// Gathers the corners at `vertices`, by a counting sort. `spans` has the vertex span of each
    /// run of triangles.
    fn new(mesh: &Mesh, spans: &[Range<u32>], vertices: Range<u32>) -> Self {
        let runs = (mesh.triangles.chunks(SPAN_TRIANGLES).zip(spans).enumerate())
            .filter(|(_, (_, span))| span.start < vertices.end && vertices.start < span.end)
            .map(|(index, (run, _))| ((index * SPAN_TRIANGLES) as u32, run));
        // The first pass counts the corners at each vertex. A vertex of another task gets an offset
        // out of range.
        let mut ends = vec![0_u32; vertices.len()];
        let mut is_on_collapsed = vec![false; vertices.len()];
        for (_, run) in runs.clone() {
            for &triangle in run {
                let offsets = triangle.map(|vertex| vertex.0.wrapping_sub(vertices.start) as usize);
                if is_collapsed(triangle) {
                    offsets
                        .into_iter()
                        .filter(|&vertex| vertex < ends.len())
                        .for_each(|vertex| is_on_collapsed[vertex] = true);
                    continue;
                }
                for vertex in offsets {
                    if let Some(count) = ends.get_mut(vertex) {
                        *count += 1;
                    }
                }
            }
        }
        // Each count becomes the place where that vertex's corners begin.
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        // The second pass fills the places, which moves each vertex's entry on to its end.
        let mut corners = vec![Corner::default(); total as usize];
        let mut behind = vec![0; total as usize + MAX_FAN_TRIANGLES];
        for (first, run) in runs {
            for (triangle, &[a, b, c]) in (first..)
                .zip(run)
                .filter(|(_, corners)| !is_collapsed(**corners))
            {
                // All three places are taken before any is filled, so that the loads need not wait
                // for the stores.
                let mut take = |vertex: VertexId| {
                    ends.get_mut(vertex.0.wrapping_sub(vertices.start) as usize)
                        .map_or(NONE, |end| std::mem::replace(end, *end + 1))
                        as usize
                };
                for (slot, (place, ahead, from)) in
                    (0..).zip([(take(a), b, c), (take(b), c, a), (take(c), a, b)])
                {
                    if let Some(corner) = corners.get_mut(place) {
                        *corner = Corner {
                            leaving: TriangleId(triangle).corner(slot),
                            ahead,
                        };
                        behind[place] = from.0;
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

    /// Links the edges that leave these vertices, of which `first` is the lowest. Returns what is irregular at them.
    #[inline(always)]
    fn link<S: Simd>(
        &self,
        simd: S,
        mesh: &Mesh,
        first: u32,
        fan_corner: &mut [CornerId],
        ring: &[AtomicU32],
    ) -> Found {
        let mut found = Found::default();
        let mut start = 0;
        for ((vertex, &end), fan_corner) in (first..).zip(&self.ends).zip(fan_corner) {
            let places = start..end as usize;
            start = places.end;
            if self.link_regular_fan(simd, places.clone(), ring) {
                *fan_corner = self.corners[places.start].leaving;
            } else if !places.is_empty() {
                *fan_corner = found
                    .link_any_vertex(mesh, VertexId(vertex), &self.corners[places], ring)
                    .unwrap_or(CornerId::NONE);
            } else if !self.is_on_collapsed[(vertex - first) as usize] {
                found.orphans.push(VertexId(vertex));
            }
        }
        found
    }

    /// Links the usual vertex, whose corners are at `places`. Returns true if its few triangles
    /// close one evenly wound fan. Anything else is left for [`Found::link_any_vertex`], which
    /// writes the same edges again.
    #[inline(always)]
    fn link_regular_fan<S: Simd>(&self, simd: S, places: Range<usize>, ring: &[AtomicU32]) -> bool {
        if !(3..=MAX_FAN_TRIANGLES).contains(&places.len()) {
            return false;
        }
        let behind = u32x16::from_slice(simd, &self.behind[places.start..][..MAX_FAN_TRIANGLES]);
        let corners = &self.corners[places];
        // Each triangle has four bits here, which name its successor in the fan.
        let mut successors = 0_u64;
        for (slot, corner) in corners.iter().enumerate() {
            let next = behind.simd_eq(corner.ahead.0).to_bitmask().trailing_zeros() as usize;
            let Some(partner) = corners.get(next) else {
                return false;
            };
            ring[corner.leaving].store(partner.leaving.previous().0, Relaxed);
            successors |= (next as u64) << (4 * slot);
        }
        // It is one fan if following the successors visits every triangle and comes back to the
        // first.
        let mut slot = 0;
        let mut visited = 0_u32;
        for _ in corners {
            slot = successors >> (4 * slot) & 15;
            visited |= 1 << slot;
        }
        slot == 0 && visited == (1 << corners.len()) - 1
    }
}

impl Found {
    /// Links the edges that leave a vertex of any kind, and records what is irregular there.
    /// Returns one of its corners if they close one evenly wound fan.
    fn link_any_vertex(
        &mut self,
        mesh: &Mesh,
        vertex: VertexId,
        corners: &[Corner],
        ring: &[AtomicU32],
    ) -> Option<CornerId> {
        let corners: SmallVec<[CornerId; 16]> =
            corners.iter().map(|corner| corner.leaving).collect();
        let far_ends = |corner: CornerId| {
            [
                mesh.vertex_at(corner.next()),
                mesh.vertex_at(corner.previous()),
            ]
        };
        // Each triangle uses two edges at the vertex. A use is the edge's far end, the corner that
        // names it, and the triangle's index in `corners`. Sorting brings the uses of each edge
        // together.
        let mut uses = SmallVec::<[_; 32]>::with_capacity(2 * corners.len());
        for (slot, &corner) in (0..).zip(&corners) {
            let [ahead, behind] = far_ends(corner);
            uses.extend([(ahead, corner, slot), (behind, corner.previous(), slot)]);
        }
        uses.sort_unstable();
        // Triangles that share an edge are in one fan.
        let mut fans = DisjointSets::new(corners.len());
        let mut is_regular = true;
        for edge in uses.chunk_by(|a, b| a.0 == b.0) {
            let (far_end, first, first_slot) = edge[0];
            let (_, mut previous, _) = edge[edge.len() - 1];
            let mut along = 0;
            for &(_, corner, slot) in edge {
                fans.join(first_slot, slot);
                along += u32::from(mesh.vertex_at(corner) == mesh.vertex_at(first));
                // A corner's link is written only by the vertex that it is at.
                if mesh.vertex_at(corner) == vertex {
                    ring[corner].store(previous.0, Relaxed);
                }
                previous = corner;
            }
            let against = edge.len() as u32 - along;
            is_regular &= (along, against) == (1, 1);
            // Both ends see the edge, and the lower one records it.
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
        // A duplicate is found at its lowest vertex, by its other two vertices.
        let mut lowest_here: SmallVec<[_; 16]> = (corners
            .iter()
            .map(|&corner| (far_ends(corner), corner.triangle())))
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
