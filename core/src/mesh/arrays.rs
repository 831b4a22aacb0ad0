//! Positions and the triangles that index them.

use crate::base::{CHUNK_LEN, NONE};
use crate::geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// Flat arrays that can hold any broken input. It is plain data: a scene checks that the indices are
/// in range and the positions finite when it takes one in, and hands it out only for reading.
///
/// Corner `3 * t + k` is corner `k` of triangle `t`, and also names the edge that leaves it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Three vertices each, counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Loose line segments, which have no surface.
    pub lines: Vec<[u32; 2]>,
}

#[inline]
pub fn next_corner(corner: u32) -> u32 {
    if corner % 3 == 2 {
        corner - 2
    } else {
        corner + 1
    }
}

#[inline]
pub fn previous_corner(corner: u32) -> u32 {
    (corner + 3 * u32::from(corner.is_multiple_of(3))) - 1
}

#[inline]
pub fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// The same for a triangle whichever corner it starts at.
pub(crate) fn oriented_identity<K: Ord + Copy>([a, b, c]: [K; 3]) -> [K; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

impl Mesh {
    /// With no loose lines.
    pub fn new(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            positions,
            triangles,
            lines: Vec::new(),
        }
    }

    /// Of one vertex.
    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize]
    }

    /// A triangle's corners.
    #[inline]
    pub fn points(&self, triangle: u32) -> [DVec3; 3] {
        self.points_of(self.triangles[triangle as usize])
    }

    #[inline]
    pub(crate) fn points_of(&self, [a, b, c]: [u32; 3]) -> [DVec3; 3] {
        [self.position(a), self.position(b), self.position(c)]
    }

    #[inline]
    pub(crate) fn vertex_at(&self, corner: u32) -> u32 {
        self.triangles.as_flattened()[corner as usize]
    }

    #[inline]
    pub(crate) fn edge(&self, corner: u32) -> [u32; 2] {
        [self.vertex_at(corner), self.vertex_at(next_corner(corner))]
    }

    #[inline]
    pub(crate) fn edge_points(&self, corner: u32) -> [DVec3; 2] {
        self.edge(corner).map(|vertex| self.position(vertex))
    }

    /// Whether any triangle is not collapsed.
    pub(crate) fn has_surface(&self) -> bool {
        self.triangles
            .iter()
            .any(|&triangle| !is_collapsed(triangle))
    }

    /// The numbers of all its triangles.
    pub fn triangle_ids(&self) -> std::ops::Range<u32> {
        0..self.triangles.len() as u32
    }

    /// The triangles that pass `test`, in order.
    pub(crate) fn triangles_where(&self, test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
        self.triangle_ids()
            .into_par_iter()
            .with_min_len(CHUNK_LEN)
            .filter(|&triangle| test(triangle))
            .collect()
    }

    /// Whether both have the same triangles by position, in the same order.
    pub(crate) fn has_triangles_of(&self, other: &Self) -> bool {
        self.triangles.len() == other.triangles.len()
            && self
                .triangle_ids()
                .into_par_iter()
                .with_min_len(CHUNK_LEN)
                .all(|id| self.points(id) == other.points(id))
    }

    /// The box over the vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        let of_run = |run: &[[u32; 3]]| {
            run.as_flattened()
                .iter()
                .map(|&vertex| self.position(vertex))
                .collect()
        };
        self.triangles
            .par_chunks(CHUNK_LEN)
            .map(of_run)
            .reduce(Bounds::default, Bounds::union)
    }

    /// The box over all vertices, which is quicker.
    pub(crate) fn vertex_bounds(&self) -> Bounds {
        self.positions
            .par_chunks(CHUNK_LEN)
            .map(|run| run.iter().copied().collect())
            .reduce(Bounds::default, Bounds::union)
    }

    /// For each vertex, whether a triangle uses it.
    pub fn used_vertices(&self) -> Vec<bool> {
        let mut used = vec![false; self.positions.len()];
        for &vertex in self.triangles.as_flattened() {
            used[vertex as usize] = true;
        }
        used
    }

    /// Drops the other vertices and the lines on them; no triangle may use one.
    /// Returns each vertex's new index, or `u32::MAX` for one that is dropped.
    pub fn retain_vertices(&mut self, keep: &[bool]) -> Vec<u32> {
        let mut new_index = vec![NONE; keep.len()];
        let mut kept = 0;
        for vertex in (0..keep.len()).filter(|&vertex| keep[vertex]) {
            self.positions[kept] = self.positions[vertex];
            new_index[vertex] = kept as u32;
            kept += 1;
        }
        self.positions.truncate(kept);
        for vertex in self
            .triangles
            .as_flattened_mut()
            .iter_mut()
            .chain(self.lines.as_flattened_mut())
        {
            *vertex = new_index[*vertex as usize];
        }
        self.lines.retain(|line| !line.contains(&NONE));
        new_index
    }

    /// The same triangles with three vertices of their own each, as an STL file stores them.
    pub fn unshared(&self) -> Self {
        let positions = self
            .triangles
            .as_flattened()
            .par_iter()
            .map(|&vertex| self.position(vertex))
            .collect();
        Self::new(
            positions,
            self.triangle_ids()
                .map(|t| [3 * t, 3 * t + 1, 3 * t + 2])
                .collect(),
        )
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.triangles[..])
            + size_of_val(&self.lines[..])
    }
}
