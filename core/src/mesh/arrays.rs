//! Positions and the triangles that index them.

use crate::base::{CHUNK_LEN, NONE};
use crate::geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// A triangle mesh as flat arrays, which can hold any broken input. It is plain data: a scene
/// checks that the indices are in range and the positions finite when it takes one in, and hands it
/// out only for reading.
///
/// Corner `3 * t + k` is corner `k` of triangle `t`, and also names the edge that leaves it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The position of each vertex.
    pub positions: Vec<DVec3>,
    /// The three vertices of each triangle, counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The ends of loose line segments, which have no surface.
    pub lines: Vec<[u32; 2]>,
}

/// Returns the next corner of the same triangle.
#[inline]
pub fn next_corner(corner: u32) -> u32 {
    if corner % 3 == 2 {
        corner - 2
    } else {
        corner + 1
    }
}

/// Returns the previous corner of the same triangle.
#[inline]
pub fn previous_corner(corner: u32) -> u32 {
    (corner + 3 * u32::from(corner.is_multiple_of(3))) - 1
}

/// Returns whether a triangle uses a vertex twice.
#[inline]
pub fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// Returns a key that is the same for a triangle whichever corner it starts at, and differs for its
/// reverse.
pub(crate) fn oriented_identity<K: Ord + Copy>([a, b, c]: [K; 3]) -> [K; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

impl Mesh {
    /// Makes a mesh with no loose lines.
    pub fn new(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            positions,
            triangles,
            lines: Vec::new(),
        }
    }

    /// Returns the position of a vertex.
    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize]
    }

    /// Returns the positions of a triangle's corners.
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

    /// Returns the two vertices of the edge that leaves a corner.
    #[inline]
    pub(crate) fn edge(&self, corner: u32) -> [u32; 2] {
        [self.vertex_at(corner), self.vertex_at(next_corner(corner))]
    }

    #[inline]
    pub(crate) fn edge_points(&self, corner: u32) -> [DVec3; 2] {
        self.edge(corner).map(|vertex| self.position(vertex))
    }

    /// Returns whether any triangle is not collapsed.
    pub(crate) fn has_surface(&self) -> bool {
        self.triangles
            .iter()
            .any(|&triangle| !is_collapsed(triangle))
    }

    /// Returns the first vertex that a triangle or a line names, and that the mesh does not have.
    pub(crate) fn first_missing_vertex(&self) -> Option<u32> {
        let named = self
            .triangles
            .as_flattened()
            .iter()
            .chain(self.lines.as_flattened());
        named
            .copied()
            .find(|&vertex| vertex as usize >= self.positions.len())
    }

    /// Returns the numbers of all its triangles.
    pub fn triangle_ids(&self) -> std::ops::Range<u32> {
        0..self.triangles.len() as u32
    }

    /// Returns the triangles that pass `test`, in order.
    pub(crate) fn triangles_where(&self, test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
        self.triangle_ids()
            .into_par_iter()
            .with_min_len(CHUNK_LEN)
            .filter(|&triangle| test(triangle))
            .collect()
    }

    /// Returns whether both have the same triangles by position, in the same order.
    pub(crate) fn has_triangles_of(&self, other: &Self) -> bool {
        self.triangles.len() == other.triangles.len()
            && self
                .triangle_ids()
                .into_par_iter()
                .with_min_len(CHUNK_LEN)
                .all(|id| self.points(id) == other.points(id))
    }

    /// Returns the box over the vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        self.triangles
            .par_chunks(CHUNK_LEN)
            .map(|run| self.bounds_of(run.as_flattened()))
            .reduce(Bounds::default, Bounds::union)
    }

    #[inline]
    fn bounds_of(&self, vertices: &[u32]) -> Bounds {
        vertices
            .iter()
            .map(|&vertex| self.position(vertex))
            .collect()
    }

    /// Returns the box over all vertices, used or not, which is quicker to find than
    /// [`Self::bounds`].
    pub(crate) fn vertex_bounds(&self) -> Bounds {
        self.positions
            .par_chunks(CHUNK_LEN)
            .map(|run| run.iter().copied().collect())
            .reduce(Bounds::default, Bounds::union)
    }

    /// Returns, for each vertex, whether a triangle uses it.
    pub fn used_vertices(&self) -> Vec<bool> {
        let mut used = vec![false; self.positions.len()];
        for &vertex in self.triangles.as_flattened() {
            used[vertex as usize] = true;
        }
        used
    }

    /// Drops the vertices that `keep` does not mark, and the lines on them. No triangle may use
    /// one. Returns each vertex's new index, or `u32::MAX` for one that is dropped.
    pub fn retain_vertices(&mut self, keep: &[bool]) -> Vec<u32> {
        let mut new_index = vec![NONE; keep.len()];
        let mut kept = 0;
        for vertex in (0..keep.len()).filter(|&vertex| keep[vertex]) {
            self.positions[kept] = self.positions[vertex];
            new_index[vertex] = kept as u32;
            kept += 1;
        }
        self.positions.truncate(kept);
        let corners = self.triangles.as_flattened_mut().iter_mut();
        for vertex in corners.chain(self.lines.as_flattened_mut()) {
            *vertex = new_index[*vertex as usize];
        }
        self.lines.retain(|line| !line.contains(&NONE));
        new_index
    }

    /// Returns the same triangles with three separate vertices each, as an STL file stores them.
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
