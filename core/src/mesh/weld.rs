//! Welding, which merges vertices that are at one position, or within a tolerance of each other.
//!
//! A vertex that others merge into is a *survivor*, and it does not move. Triangles keep their
//! order, even those that collapse, and survivors keep theirs.

use super::{Mesh, VertexId};
use crate::base::{CHUNK_LEN, GRID_OFFSET, InternKey, Interner, position_key};
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

/// The maximum number of shards, which are the separate hash tables of an exact weld. The top byte of a hash picks one.
const MAX_SHARDS: usize = 256;
/// The number of vertices that one task deals out to the shards.
const DEAL_RUN_LEN: usize = 4 * CHUNK_LEN;
/// A grid cell is this many tolerances wide, so that most searches stay in a few cells.
const CELL_TOLERANCES: f64 = 5.0;
/// The minimum width of a cell, in the tolerance's unit, for a tolerance of zero.
const MIN_CELL_WIDTH: f64 = 1e-100;
/// A search goes this many times as far as it must, so that rounding loses no vertex.
const SEARCH_MARGIN: f64 = 1.000_001;

/// The result of a weld.
pub struct Welded {
    pub mesh: Mesh,
    /// The index after the weld of each vertex before it.
    pub new_index: Vec<VertexId>,
    /// How far the farthest vertex moved, in the tolerance's unit.
    pub max_shift: f64,
}

/// Merges equal positions, among the `eligible` vertices if those are given. Returns `None` if
/// nothing merges.
pub fn weld_exact(mesh: &Mesh, eligible: Option<&[bool]>) -> Option<Welded> {
    apply(mesh, first_equals(mesh, eligible), 0.0)
}

/// Merges vertices within `tolerance` of each other, as measured after `scale`. Returns `None` if
/// nothing merges.
///
/// In order, each eligible vertex joins the nearest earlier survivor within the tolerance, or else
/// survives. Equal positions always go the same way, so a weld opens no crack.
pub fn weld_within(
    mesh: &Mesh,
    tolerance: f64,
    scale: DMat3,
    eligible: Option<&[bool]>,
) -> Option<Welded> {
    let mut joins = first_equals(mesh, eligible);
    let mut survivors = Survivors::new(tolerance);
    let mut max_shift = 0.0_f64;
    for vertex in
        (0..joins.len()).filter(|&vertex| eligible.is_none_or(|eligible| eligible[vertex]))
    {
        let point = scale * mesh.positions[vertex];
        if joins[vertex].index() != vertex {
            let first = joins[vertex];
            joins[vertex] = joins[first];
        } else if let Some((distance, survivor)) = survivors.nearest(point) {
            joins[vertex] = survivor;
            max_shift = max_shift.max(distance);
        } else {
            survivors.add(point, VertexId::at(vertex));
        }
    }
    apply(mesh, joins, max_shift)
}

/// A vertex as a key, which is equal to any other vertex at its position.
#[derive(Clone, Copy)]
struct Located<'a> {
    position: &'a DVec3,
    hash: u32,
    vertex: VertexId,
}

impl PartialEq for Located<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl InternKey for Located<'_> {
    fn hash(&self) -> u32 {
        self.hash
    }
}

/// Returns, for each vertex, the first one at its position. Vertices are dealt out to shards by
/// their hash, so that each thread has a separate table, small enough for its cache.
fn first_equals(mesh: &Mesh, eligible: Option<&[bool]>) -> Vec<VertexId> {
    let shards = (mesh.positions.len() / CHUNK_LEN)
        .next_power_of_two()
        .min(MAX_SHARDS);
    // First, each run of vertices makes a list of (hash, vertex) for each shard.
    let deal = |(run, positions): (usize, &[DVec3])| {
        // Each list has room for a quarter more than the mean, so that few have to grow.
        let mut dealt: Vec<Vec<(u32, VertexId)>> = (0..shards)
            .map(|_| Vec::with_capacity(positions.len() / shards * 5 / 4))
            .collect();
        for (vertex, &position) in (run * DEAL_RUN_LEN..)
            .zip(positions)
            .filter(|(vertex, _)| eligible.is_none_or(|eligible| eligible[*vertex]))
        {
            let hash = position_key(position).hash();
            dealt[(hash >> 24) as usize & (shards - 1)].push((hash, VertexId::at(vertex)));
        }
        dealt
    };
    let dealt: Vec<_> = mesh
        .positions
        .par_chunks(DEAL_RUN_LEN)
        .enumerate()
        .map(deal)
        .collect();
    // Then each shard lists its repeats, as [vertex, the first vertex at its position].
    let repeats_in = |shard: usize| {
        let count: usize = dealt.iter().map(|run| run[shard].len()).sum();
        let mut seen = Interner::with_capacity(2 * count);
        let mut repeats = Vec::new();
        for &(hash, vertex) in dealt.iter().flat_map(|run| &run[shard]) {
            let index = seen.index(Located {
                position: &mesh.positions[vertex],
                hash,
                vertex,
            });
            let first = seen.keys[index as usize].vertex;
            if first != vertex {
                repeats.push([vertex, first]);
            }
        }
        repeats
    };
    let mut first: Vec<VertexId> = VertexId::all(mesh.positions.len()).collect();
    for [vertex, earlier] in (0..shards)
        .into_par_iter()
        .map(repeats_in)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        first[vertex] = earlier;
    }
    first
}

/// Builds the welded mesh. `joins` names, for each vertex, itself or an earlier survivor. Returns
/// `None` if every vertex survives.
fn apply(mesh: &Mesh, mut joins: Vec<VertexId>, max_shift: f64) -> Option<Welded> {
    if VertexId::all(joins.len())
        .zip(&joins)
        .all(|(vertex, &survivor)| vertex == survivor)
    {
        return None;
    }
    // Each entry becomes the vertex's new index. A survivor's entry is rewritten before others read
    // it.
    let mut positions = Vec::new();
    for vertex in 0..joins.len() {
        joins[vertex] = if joins[vertex].index() == vertex {
            positions.push(mesh.positions[vertex]);
            VertexId::at(positions.len() - 1)
        } else {
            joins[joins[vertex]]
        };
    }
    let renumber = |vertex: VertexId| joins[vertex];
    let triangles = mesh
        .triangles
        .par_iter()
        .with_min_len(CHUNK_LEN)
        .map(|triangle| triangle.map(renumber))
        .collect();
    let lines = mesh.lines.iter().map(|line| line.map(renumber)).collect();
    Some(Welded {
        mesh: Mesh {
            positions,
            triangles,
            lines,
        },
        new_index: joins,
        max_shift,
    })
}

/// The survivors so far, in a hashed grid. They are a tolerance apart, so a cell holds few however
/// coarse the weld is.
struct Survivors {
    tolerance: f64,
    cells_per_unit: f64,
    cells: Interner<[u32; 3]>,
    /// The points in each cell, with their vertices.
    entries: Vec<SmallVec<[(DVec3, VertexId); 1]>>,
}

impl Survivors {
    fn new(tolerance: f64) -> Self {
        let cells_per_unit = 1.0 / (CELL_TOLERANCES * tolerance).max(MIN_CELL_WIDTH);
        Self {
            tolerance,
            cells_per_unit,
            cells: Interner::with_capacity(0),
            entries: Vec::new(),
        }
    }

    /// Returns the numbers of the cell that a point is in. Far cells may share their numbers, which
    /// does no harm.
    #[inline]
    fn cell(&self, point: DVec3) -> [u32; 3] {
        /// Adding this, which is 1.5 × 2⁵², leaves the nearest whole number in a float's low bits.
        /// Numbers too large for that differ in those bits anyway.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let scaled = point * self.cells_per_unit + GRID_OFFSET + ROUNDER;
        let number = |value: f64| (value.to_bits() ^ value.to_bits() >> 32) as u32;
        [number(scaled.x), number(scaled.y), number(scaled.z)]
    }

    /// Returns the distance to the nearest survivor within the tolerance, and its vertex. The
    /// lowest vertex wins a tie.
    fn nearest(&self, point: DVec3) -> Option<(f64, VertexId)> {
        let radius = self.tolerance * SEARCH_MARGIN;
        let ends = [self.cell(point - radius), self.cell(point + radius)];
        // The search covers one or two cells along each axis.
        let span = |axis: usize| {
            ends[..1 + usize::from(ends[0][axis] != ends[1][axis])]
                .iter()
                .map(move |cell| cell[axis])
        };
        let mut nearest = None;
        let mut max_squared = radius * radius;
        for x in span(0) {
            for y in span(1) {
                for cell in span(2).filter_map(|z| self.cells.get([x, y, z])) {
                    for &(other, vertex) in &self.entries[cell as usize] {
                        if other.distance_squared(point) > max_squared {
                            continue;
                        }
                        let candidate = (other.distance(point), vertex);
                        if candidate.0 <= self.tolerance
                            && nearest.is_none_or(|best| candidate < best)
                        {
                            nearest = Some(candidate);
                            max_squared = (candidate.0 * SEARCH_MARGIN).powi(2);
                        }
                    }
                }
            }
        }
        nearest
    }

    fn add(&mut self, point: DVec3, vertex: VertexId) {
        let cell = self.cells.index(self.cell(point)) as usize;
        if cell == self.entries.len() {
            self.entries.push(SmallVec::new());
        }
        self.entries[cell].push((point, vertex));
    }
}
