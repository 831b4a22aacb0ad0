//! The welds themselves. Triangles keep their order, and survivors keep theirs.

use super::Mesh;
use crate::base::{CHUNK_LEN, GRID_OFFSET, InternKey, Interner, position_key};
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

pub struct Welded {
    pub mesh: Mesh,
    /// For each vertex before the weld, its index after.
    pub new_index: Vec<u32>,
    /// How far the farthest vertex moved, in the tolerance's unit.
    pub max_shift: f64,
}

/// Merges equal positions, among the `eligible` vertices if given. `None` if nothing merges.
pub fn weld_exact(mesh: &Mesh, eligible: Option<&[bool]>) -> Option<Welded> {
    apply(mesh, first_equals(mesh, eligible), 0.0)
}

/// In order, each vertex joins the nearest earlier survivor within `tolerance`, measured after
/// `scale`, or survives. Equal positions always go the same way, so a weld opens no crack.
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
        if joins[vertex] as usize != vertex {
            joins[vertex] = joins[joins[vertex] as usize];
        } else if let Some((distance, survivor)) = survivors.nearest(point) {
            joins[vertex] = survivor;
            max_shift = max_shift.max(distance);
        } else {
            survivors.add(point, vertex as u32);
        }
    }
    apply(mesh, joins, max_shift)
}

/// A vertex that equals any other at its position.
#[derive(Clone, Copy)]
struct Located<'a> {
    position: &'a DVec3,
    hash: u32,
    vertex: u32,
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

/// For each vertex, the first one at its position. Vertices are dealt out by their hash, so that
/// each thread has a table of its own, small enough for its cache.
fn first_equals(mesh: &Mesh, eligible: Option<&[bool]>) -> Vec<u32> {
    let shards = (mesh.positions.len() / CHUNK_LEN)
        .next_power_of_two()
        .min(256);
    let deal = |(run, positions): (usize, &[DVec3])| {
        let mut dealt: Vec<Vec<[u32; 2]>> = (0..shards)
            .map(|_| Vec::with_capacity(positions.len() / shards * 5 / 4))
            .collect();
        for (vertex, &position) in (run * 4 * CHUNK_LEN..)
            .zip(positions)
            .filter(|(vertex, _)| eligible.is_none_or(|eligible| eligible[*vertex]))
        {
            let hash = position_key(position).hash();
            dealt[(hash >> 24) as usize & (shards - 1)].push([hash, vertex as u32]);
        }
        dealt
    };
    let dealt: Vec<_> = mesh
        .positions
        .par_chunks(4 * CHUNK_LEN)
        .enumerate()
        .map(deal)
        .collect();
    let repeats = |shard: usize| {
        let (mut seen, mut repeats) = (
            Interner::with_capacity(2 * dealt.iter().map(|run| run[shard].len()).sum::<usize>()),
            Vec::new(),
        );
        for &[hash, vertex] in dealt.iter().flat_map(|run| &run[shard]) {
            let index = seen.index(Located {
                position: &mesh.positions[vertex as usize],
                hash,
                vertex,
            });
            repeats.extend(
                Some([vertex, seen.keys[index as usize].vertex])
                    .filter(|[_, first]| *first != vertex),
            );
        }
        repeats
    };
    let mut first: Vec<u32> = (0..mesh.positions.len() as u32).collect();
    for [vertex, earlier] in (0..shards)
        .into_par_iter()
        .map(repeats)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        first[vertex as usize] = earlier;
    }
    first
}

/// `joins` names, for each vertex, itself or an earlier survivor.
fn apply(mesh: &Mesh, mut joins: Vec<u32>, max_shift: f64) -> Option<Welded> {
    if (0..)
        .zip(&joins)
        .all(|(vertex, &survivor)| vertex == survivor)
    {
        return None;
    }
    let mut positions = Vec::new();
    for vertex in 0..joins.len() {
        joins[vertex] = if joins[vertex] as usize == vertex {
            positions.push(mesh.positions[vertex]);
            positions.len() as u32 - 1
        } else {
            joins[joins[vertex] as usize]
        };
    }
    let renumber = |vertex: u32| joins[vertex as usize];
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

/// A hashed grid. Survivors are a tolerance apart, so a cell holds few however coarse the weld is.
struct Survivors {
    tolerance: f64,
    cells_per_unit: f64,
    cells: Interner<[u32; 3]>,
    /// For each cell, its points with their vertices.
    entries: Vec<SmallVec<[(DVec3, u32); 1]>>,
}

impl Survivors {
    fn new(tolerance: f64) -> Self {
        // Cells wider than the search mean that most searches stay in a few.
        let cells_per_unit = 1.0 / (5.0 * tolerance).max(1e-100);
        Self {
            tolerance,
            cells_per_unit,
            cells: Interner::with_capacity(0),
            entries: Vec::new(),
        }
    }

    /// Far cells may share a number, which does no harm.
    #[inline]
    fn cell(&self, point: DVec3) -> [u32; 3] {
        /// Adding it rounds to a whole number, in the low bits. Beyond its reach, neighbours differ in those anyway.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let scaled = point * self.cells_per_unit + GRID_OFFSET + ROUNDER;
        let number = |value: f64| (value.to_bits() ^ value.to_bits() >> 32) as u32;
        [number(scaled.x), number(scaled.y), number(scaled.z)]
    }

    fn nearest(&self, point: DVec3) -> Option<(f64, u32)> {
        let reach = self.tolerance * 1.000_001;
        let ends = [self.cell(point - reach), self.cell(point + reach)];
        let span = |axis: usize| {
            ends[..1 + usize::from(ends[0][axis] != ends[1][axis])]
                .iter()
                .map(move |cell| cell[axis])
        };
        let (mut nearest, mut most_squared) = (None, reach * reach);
        for x in span(0) {
            for y in span(1) {
                for cell in span(2).filter_map(|z| self.cells.get([x, y, z])) {
                    for &(other, vertex) in &self.entries[cell as usize] {
                        if other.distance_squared(point) > most_squared {
                            continue;
                        }
                        let candidate = (other.distance(point), vertex);
                        if candidate.0 <= self.tolerance
                            && nearest.is_none_or(|best| candidate < best)
                        {
                            (nearest, most_squared) =
                                (Some(candidate), (candidate.0 * 1.000_001).powi(2));
                        }
                    }
                }
            }
        }
        nearest
    }

    fn add(&mut self, point: DVec3, vertex: u32) {
        let cell = self.cells.index(self.cell(point)) as usize;
        if cell == self.entries.len() {
            self.entries.push(SmallVec::new());
        }
        self.entries[cell].push((point, vertex));
    }
}
