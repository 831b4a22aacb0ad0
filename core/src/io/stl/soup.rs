//! Turning loose triangles into an indexed mesh. Each block merges its own corners in parallel,
//! which leaves the shared table about a sixth of the work.

use crate::base::{CHUNK_LEN, Interner, Result, limits};
use crate::mesh::Mesh;
use glam::Vec3;
use rayon::prelude::*;

pub(super) struct Soup {
    positions: Interner<[u32; 3]>,
    triangles: Vec<[u32; 3]>,
    scratch: Vec<u32>,
}

impl Soup {
    /// `triangles` is a guess from the size of the bytes at hand, never from a header.
    pub fn expecting(triangles: usize) -> Self {
        Self {
            positions: Interner::with_capacity(triangles / 2),
            triangles: Vec::with_capacity(triangles),
            scratch: Vec::new(),
        }
    }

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

    pub fn append(&mut self, block: &Self) -> Result<()> {
        limits::TRIANGLES.check(self.len() + block.len())?;
        self.scratch.clear();
        self.positions
            .index_all(&block.positions.keys, &mut self.scratch);
        let renumber = |vertex: u32| self.scratch[vertex as usize];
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
