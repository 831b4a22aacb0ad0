//! Turns loose triangles into an indexed mesh. The blocks of a file merge their corners in
//! parallel, each by itself. That leaves about a sixth of the work to the table that they share.

use crate::base::{CHUNK_LEN, Interner, Result, limits};
use crate::mesh::Mesh;
use glam::Vec3;
use rayon::prelude::*;

/// Triangles whose corners are merged into vertices wherever their positions are exactly equal.
pub(super) struct Soup {
    /// The distinct positions, as the bits of their floats.
    positions: Interner<[u32; 3]>,
    triangles: Vec<[u32; 3]>,
    /// The index here of each vertex of the block being appended. It is a field so that its memory
    /// is reused.
    renumbered: Vec<u32>,
}

impl Soup {
    /// Makes room for this many triangles. The number must be a guess from the size of the bytes at
    /// hand, because a header can claim any number.
    pub fn expecting(triangles: usize) -> Self {
        Self {
            positions: Interner::with_capacity(triangles / 2),
            triangles: Vec::with_capacity(triangles),
            renumbered: Vec::new(),
        }
    }

    /// Returns the number of triangles.
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    #[inline(always)]
    fn index(&mut self, [x, y, z]: [f32; 3]) -> u32 {
        // Adding zero turns −0 into 0.
        self.positions.index([
            (x + 0.0).to_bits(),
            (y + 0.0).to_bits(),
            (z + 0.0).to_bits(),
        ])
    }

    #[inline(always)]
    pub fn push(&mut self, [a, b, c]: [[f32; 3]; 3]) {
        let triangle = [self.index(a), self.index(b), self.index(c)];
        self.triangles.push(triangle);
    }

    /// Appends the triangles of a block, and merges its vertices with those that are here.
    pub fn append(&mut self, block: &Self) -> Result<()> {
        limits::TRIANGLES.check(self.len() + block.len())?;
        self.renumbered.clear();
        self.positions
            .index_all(&block.positions.keys, &mut self.renumbered);
        let renumber = |vertex: u32| self.renumbered[vertex as usize];
        self.triangles.extend(
            block
                .triangles
                .iter()
                .map(|&[a, b, c]| [renumber(a), renumber(b), renumber(c)]),
        );
        limits::VERTICES.check(self.positions.keys.len())
    }

    pub fn into_mesh(self) -> Mesh {
        let keys = self.positions.into_keys();
        Mesh::new(
            keys.par_iter()
                .with_min_len(CHUNK_LEN)
                .map(|key| Vec3::from(key.map(f32::from_bits)).as_dvec3())
                .collect(),
            self.triangles,
        )
    }
}
