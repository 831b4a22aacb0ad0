//! Positions and the triangles that index them.

use super::{CornerId, TriangleId, VertexId};
use crate::base::CHUNK_LEN;
use crate::geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// A triangle mesh as flat arrays, which can hold any broken input. It is plain data: a scene
/// checks that the indices are in range and the positions finite when it takes one in, and hands it
/// out only for reading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The position of each vertex.
    pub positions: Vec<DVec3>,
    /// The three vertices of each triangle, counter-clockwise as seen from outside.
    pub triangles: Vec<[VertexId; 3]>,
    /// The ends of loose line segments, which have no surface.
    pub lines: Vec<[VertexId; 2]>,
}

/// Returns whether a triangle uses a vertex twice.
#[inline]
pub fn is_collapsed([a, b, c]: [VertexId; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// Returns a key that is the same for a triangle whichever corner it starts at, and differs for its
/// reverse.
pub(crate) fn oriented_identity<K: Ord + Copy>([a, b, c]: [K; 3]) -> [K; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

impl Mesh {
    /// Makes a mesh with no loose lines.
    pub fn from_ids(positions: Vec<DVec3>, triangles: Vec<[VertexId; 3]>) -> Self {
        Self {
            positions,
            triangles,
            lines: Vec::new(),
        }
    }

    /// Makes a mesh with no loose lines from plain vertex numbers, without copying them.
    pub fn new(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::from_ids(positions, bytemuck::cast_vec(triangles))
    }

    /// Returns the triangles as plain vertex numbers, as files and the GPU hold them.
    pub fn indices(&self) -> &[[u32; 3]] {
        bytemuck::cast_slice(&self.triangles)
    }

    /// Returns the position of a vertex.
    #[inline]
    pub fn position(&self, vertex: VertexId) -> DVec3 {
        self.positions[vertex]
    }

    /// Returns the positions of a triangle's corners.
    #[inline]
    pub fn points(&self, triangle: TriangleId) -> [DVec3; 3] {
        self.points_of(self.triangles[triangle])
    }

    #[inline]
    pub(crate) fn points_of(&self, [a, b, c]: [VertexId; 3]) -> [DVec3; 3] {
        [self.position(a), self.position(b), self.position(c)]
    }

    #[inline]
    pub(crate) fn vertex_at(&self, corner: CornerId) -> VertexId {
        self.triangles.as_flattened()[corner]
    }

    /// Returns the two vertices of the edge that leaves a corner.
    #[inline]
    pub(crate) fn edge(&self, corner: CornerId) -> [VertexId; 2] {
        [self.vertex_at(corner), self.vertex_at(corner.next())]
    }

    #[inline]
    pub(crate) fn edge_points(&self, corner: CornerId) -> [DVec3; 2] {
        self.edge(corner).map(|vertex| self.position(vertex))
    }

    /// Returns whether any triangle is not collapsed.
    pub(crate) fn has_surface(&self) -> bool {
        self.triangles
            .iter()
            .any(|&triangle| !is_collapsed(triangle))
    }

    /// Returns the first vertex that a triangle or a line names, and that the mesh does not have.
    pub(crate) fn first_missing_vertex(&self) -> Option<VertexId> {
        let named = self
            .triangles
            .as_flattened()
            .iter()
            .chain(self.lines.as_flattened());
        named
            .copied()
            .find(|&vertex| vertex.index() >= self.positions.len())
    }

    /// Returns the ids of all its triangles.
    pub fn triangle_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = TriangleId> + ExactSizeIterator + Clone + use<> {
        TriangleId::all(self.triangles.len())
    }

    /// Returns the same as [`Self::triangle_ids`], as a parallel iterator.
    pub fn par_triangle_ids(&self) -> impl IndexedParallelIterator<Item = TriangleId> + use<> {
        TriangleId::par_all(self.triangles.len())
    }

    /// Returns the triangles that pass `test`, in order.
    pub(crate) fn triangles_where(
        &self,
        test: impl Fn(TriangleId) -> bool + Sync,
    ) -> Vec<TriangleId> {
        self.par_triangle_ids()
            .with_min_len(CHUNK_LEN)
            .filter(|&triangle| test(triangle))
            .collect()
    }

    /// Returns whether both have the same triangles by position, in the same order.
    pub(crate) fn has_triangles_of(&self, other: &Self) -> bool {
        self.triangles.len() == other.triangles.len()
            && self
                .par_triangle_ids()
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
    fn bounds_of(&self, vertices: &[VertexId]) -> Bounds {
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
            used[vertex] = true;
        }
        used
    }

    /// Drops the vertices that `keep` does not mark, and the lines on them. No triangle may use a dropped vertex.
    /// Returns each vertex's new index, or [`VertexId::NONE`] for one that is dropped.
    pub fn retain_vertices(&mut self, keep: &[bool]) -> Vec<VertexId> {
        let mut new_index = vec![VertexId::NONE; keep.len()];
        let mut kept = 0;
        for vertex in (0..keep.len()).filter(|&vertex| keep[vertex]) {
            self.positions[kept] = self.positions[vertex];
            new_index[vertex] = VertexId::at(kept);
            kept += 1;
        }
        self.positions.truncate(kept);
        let corners = self.triangles.as_flattened_mut().iter_mut();
        for vertex in corners.chain(self.lines.as_flattened_mut()) {
            *vertex = new_index[*vertex];
        }
        self.lines.retain(|line| !line.contains(&VertexId::NONE));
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
        Self::from_ids(
            positions,
            self.triangle_ids()
                .map(|triangle| triangle.corners().map(|corner| VertexId(corner.0)))
                .collect(),
        )
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.triangles[..])
            + size_of_val(&self.lines[..])
    }
}
