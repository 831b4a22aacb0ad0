//! Builds one shape's vertex and index lists, at each level of detail.
//!
//! A level's triangles are cut into chunks, which are built in parallel and are small enough for
//! 16-bit indices. Within a chunk, the corners that meet at a vertex share one copy of it if their
//! normal, colour and UV agree. The rough levels come from simplifying on ever coarser grids, each
//! from the level before it.

use super::meshes::{Detail, DrawRun, Lod, MeshChunk, Mipmaps};
use super::{BodyColor, BodyColors, Rgba, Shading, Space, Style};
use crate::support::ByIdentity;
use glam::Vec3;
use meshloupe_core::geometry::{Triangle, triangle};
use meshloupe_core::mesh::{Mesh, Simplified, TriangleId, normals, simplify};
use meshloupe_core::model::Model;
use meshloupe_core::shape::Shape;
use meshloupe_core::spatial::{Cluster, Clusters};
use rayon::prelude::*;
use std::ops::Range;

/// Faces that meet at more than this angle keep a sharp edge under [`Shading::Crease`].
const CREASE_DEGREES: f64 = 30.0;
/// A chunk has so few triangles that 16 bits number its vertices, even if no two share one.
const CHUNK_TRIANGLES: usize = 21_000;
/// A corner is compared with at most this many copies of its vertex, so that a large fan stays
/// quick.
const MAX_COPIES_COMPARED: usize = 8;
/// The grids that rough levels are made on, as the number of cells along the shape's longest side.
const ROUGH_GRID_CELLS: [f64; 8] = [512.0, 256.0, 128.0, 90.0, 64.0, 45.0, 32.0, 16.0];
/// A grid of up to this many cells along that side is tried whatever the length of the mesh's edges.
const ALWAYS_TRIED_CELLS: f64 = 128.0;
/// A finer grid is tried only if a cell is this many times the usual shortest edge, as smaller
/// cells save little.
const MIN_CELL_EDGES: f64 = 2.5;
/// The usual shortest edge is estimated from about this many triangles.
const SAMPLED_TRIANGLES: usize = 1000;
/// Simplifying stops at a mesh this small.
const ROUGHEST_TRIANGLES: usize = 6_000;
/// Paint floats above the surface by this fraction of the mesh's size, which is enough to win the
/// depth test and too little to see.
const PAINT_LIFT_FRACTION: f64 = 5e-5;
/// The shader gives a corner of this colour the colour of its placement.
const NO_COLOR: Rgba = [0; 4];
const WHITE: Rgba = [255; 4];

enum Normals<'a> {
    /// The shader works out each face's normal.
    Flat,
    ByVertex(Vec<Vec3>),
    ByCorner(normals::Creased<'a>),
}

/// What the triangles of one [`DrawRun`] have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RunKey {
    set: Option<usize>,
    texture: Option<usize>,
}

/// All that a triangle's corner has besides its position.
#[derive(Clone, Copy, PartialEq)]
struct CornerLook {
    detail: Detail,
    uv: [f32; 2],
}

/// The mesh that one level of detail is built from.
#[derive(Clone, Copy)]
struct LevelMesh<'a> {
    mesh: &'a Mesh,
    /// For a rough mesh, the shape's triangle that each of its triangles stands for.
    sources: Option<&'a [TriangleId]>,
}

impl LevelMesh<'_> {
    #[inline]
    fn source_of(self, id: TriangleId) -> TriangleId {
        self.sources.map_or(id, |sources| sources[id])
    }

    #[inline]
    fn is_rough(self) -> bool {
        self.sources.is_some()
    }
}

pub(super) struct MeshBuilder<'a> {
    model: &'a Model,
    shape: &'a Shape,
    shape_index: usize,
    bodies: &'a BodyColors,
    style: Style,
    pub space: Space,
    normals: Normals<'a>,
    /// Whether the file's colours and textures are shown on this shape.
    has_colors: bool,
    textures: &'a [Option<Mipmaps>],
}

impl<'a> MeshBuilder<'a> {
    pub fn new(
        model: &'a Model,
        shape_index: usize,
        style: Style,
        textures: &'a [Option<Mipmaps>],
        bodies: &'a BodyColors,
    ) -> Self {
        let shape = &*model.shapes()[shape_index];
        let normals = match style.shading {
            Shading::Flat => Normals::Flat,
            Shading::Crease => {
                Normals::ByCorner(normals::Creased::new(shape.mesh(), CREASE_DEGREES))
            }
            Shading::Smooth => Normals::ByVertex(normals::smooth(shape.mesh())),
        };
        Self {
            model,
            shape,
            shape_index,
            bodies,
            style,
            space: Space::around(shape.bounds()),
            normals,
            has_colors: style.file_colors && shape.has_colors(),
            textures,
        }
    }

    /// Builds the full mesh in file order, which is quick, but leaves nothing to cull.
    pub fn full_level(&self) -> Lod {
        self.unclustered_level(self.full_mesh())
    }

    /// Sorts the triangles into clusters that each have one set and one texture.
    pub fn clusters(&self) -> Clusters {
        Clusters::new(self.shape.mesh(), |id| self.run_key(id))
    }

    /// Builds the full mesh with a run for each cluster, so that each can be culled.
    pub fn clustered_level(&self, clusters: &Clusters) -> Lod {
        self.level(self.full_mesh(), &clusters.order, &clusters.list)
    }

    pub fn rough_level(&self, rough: &Simplified) -> Lod {
        self.unclustered_level(LevelMesh {
            mesh: &rough.mesh,
            sources: Some(&rough.sources),
        })
    }

    /// Builds ever rougher levels, each with under two thirds of the triangles of the one before.
    pub fn rough_levels(&self) -> Vec<Lod> {
        let bounds = self.shape.bounds();
        let max_cells = bounds.size().max_element() / (MIN_CELL_EDGES * self.usual_shortest_edge());
        let mut levels = Vec::new();
        let mut finer: Option<Simplified> = None;
        for cells in ROUGH_GRID_CELLS {
            if cells > max_cells.max(ALWAYS_TRIED_CELLS) {
                continue;
            }
            let finer_mesh = finer
                .as_ref()
                .map_or(self.shape.mesh(), |finer| &finer.mesh);
            let triangles = finer_mesh.triangles.len();
            if triangles <= ROUGHEST_TRIANGLES {
                break;
            }
            let mut rough = simplify(finer_mesh, bounds, cells);
            if rough.sources.is_empty() || rough.sources.len() >= triangles * 2 / 3 {
                continue;
            }
            if let Some(finer) = &finer {
                // The sources must name the shape's triangles, not those of the level before.
                for id in &mut rough.sources {
                    *id = finer.sources[*id];
                }
            }
            levels.push(self.rough_level(&rough));
            finer = Some(rough);
        }
        levels
    }

    /// Builds a slicer's multi-colour paint where it covers only some of a triangle, as patches just above it.
    pub fn brush_strokes(&self) -> Vec<MeshChunk> {
        if !self.bodies.shows_filaments {
            return Vec::new();
        }
        let patches = self.model.paint_patches(self.shape);
        patches
            .chunks(CHUNK_TRIANGLES)
            .map(|patches| self.paint_chunk(patches))
            .collect()
    }

    fn paint_chunk(&self, patches: &[(Triangle, Rgba)]) -> MeshChunk {
        let lift = self.shape.bounds().diagonal() * PAINT_LIFT_FRACTION;
        let mut positions = Vec::with_capacity(3 * patches.len());
        let mut details = Vec::with_capacity(3 * patches.len());
        for &(corners, filament) in patches {
            let offset = triangle::normal(corners) * lift;
            positions.extend(corners.map(|corner| self.space.local(corner + offset)));
            let color = BodyColor::of_filament(filament).surface;
            details.extend(
                [Detail {
                    normal: [0; 4],
                    color,
                }; 3],
            );
        }
        let indices = 0..3 * patches.len() as u32;
        MeshChunk {
            positions: ByIdentity::new(positions),
            details: Some(ByIdentity::new(details)),
            uvs: None,
            indices: ByIdentity::new(indices.clone().map(|index| index as u16).collect()),
            wire_indices: None,
            runs: vec![DrawRun {
                indices,
                set: None,
                texture: None,
                cluster: None,
            }],
        }
    }

    fn full_mesh(&self) -> LevelMesh<'a> {
        LevelMesh {
            mesh: self.shape.mesh(),
            sources: None,
        }
    }

    /// Returns the median of the shortest edges of a sample of the triangles.
    fn usual_shortest_edge(&self) -> f64 {
        let mesh = self.shape.mesh();
        let shortest = |[a, b, c]: Triangle| a.distance(b).min(b.distance(c)).min(c.distance(a));
        let sample = mesh
            .triangle_ids()
            .step_by(mesh.triangles.len() / SAMPLED_TRIANGLES + 1);
        let mut edges: Vec<f64> = sample.map(|id| shortest(mesh.points(id))).collect();
        edges.sort_by(f64::total_cmp);
        edges.get(edges.len() / 2).copied().unwrap_or(0.0)
    }

    fn unclustered_level(&self, level: LevelMesh) -> Lod {
        let mut order: Vec<TriangleId> = level.mesh.triangle_ids().collect();
        order.sort_by_key(|&id| self.run_key(level.source_of(id)));
        self.level(level, &order, &[])
    }

    /// Builds the triangles in `order`. The `clusters`, if there are any, are ranges of that order.
    fn level(&self, level: LevelMesh, order: &[TriangleId], clusters: &[Cluster]) -> Lod {
        let chunks = order.par_chunks(CHUNK_TRIANGLES).enumerate().map_init(
            || vec![0; level.mesh.positions.len()],
            |latest_copies, (index, ids)| {
                let runs = if clusters.is_empty() {
                    self.runs_by_key(level, ids)
                } else {
                    self.runs_by_cluster(level, ids, (index * CHUNK_TRIANGLES) as u32, clusters)
                };
                self.chunk(level, ids, runs, latest_copies)
            },
        );
        Lod {
            chunks: chunks.collect(),
            triangles: order.len(),
        }
    }

    /// Divides a chunk's triangles into runs wherever the set or the texture changes.
    fn runs_by_key(&self, level: LevelMesh, ids: &[TriangleId]) -> Vec<DrawRun> {
        let key = |id: TriangleId| self.run_key(level.source_of(id));
        let mut runs = Vec::new();
        let mut start = 0;
        for same in ids.chunk_by(|&a, &b| key(a) == key(b)) {
            let end = start + same.len() as u32;
            runs.push(self.run(level, ids, start..end, None));
            start = end;
        }
        runs
    }

    /// Makes a run of each cluster's overlap with the chunk that begins at `start` in the order.
    fn runs_by_cluster(
        &self,
        level: LevelMesh,
        ids: &[TriangleId],
        start: u32,
        clusters: &[Cluster],
    ) -> Vec<DrawRun> {
        let end = start + ids.len() as u32;
        let first = clusters.partition_point(|cluster| cluster.run.end <= start);
        let mut runs = Vec::new();
        for cluster in &clusters[first..] {
            if cluster.run.start >= end {
                break;
            }
            let overlap = cluster.run.start.max(start) - start..cluster.run.end.min(end) - start;
            runs.push(self.run(level, ids, overlap, Some(cluster)));
        }
        runs
    }

    /// Makes the run of a range of the chunk's triangles, `ids`.
    fn run(
        &self,
        level: LevelMesh,
        ids: &[TriangleId],
        triangles: Range<u32>,
        cluster: Option<&Cluster>,
    ) -> DrawRun {
        let RunKey { set, texture } = self.run_key(level.source_of(ids[triangles.start as usize]));
        DrawRun {
            indices: 3 * triangles.start..3 * triangles.end,
            set,
            texture,
            cluster: cluster.cloned(),
        }
    }

    fn run_key(&self, id: TriangleId) -> RunKey {
        let texture = if self.has_colors {
            self.model
                .texture_of(self.shape, id)
                .map(|(texture, _)| texture)
        } else {
            None
        };
        RunKey {
            set: self
                .model
                .parts_are_sets()
                .then(|| self.model.part_of(0, id)),
            texture: texture.filter(|&texture| self.textures[texture].is_some()),
        }
    }

    /// Builds the lists for the triangles `ids`.
    ///
    /// `latest_copies` is scratch space with an entry for each vertex of the mesh. It is all zeros
    /// before and after. Meanwhile it holds the index of the vertex's latest copy, plus one.
    fn chunk(
        &self,
        level: LevelMesh,
        ids: &[TriangleId],
        runs: Vec<DrawRun>,
        latest_copies: &mut [u16],
    ) -> MeshChunk {
        let has_details = self.needs_details(level);
        let mut copies = VertexCopies::default();
        let mut indices = Vec::with_capacity(3 * ids.len());
        for &id in ids {
            for (corner, vertex) in level.mesh.triangles[id].into_iter().enumerate() {
                let look =
                    has_details.then(|| self.look(level.source_of(id), corner, level.is_rough()));
                let latest = latest_copies[vertex].checked_sub(1);
                if let Some(copy) = copies.find(latest, look) {
                    indices.push(copy);
                    continue;
                }
                let position = self.space.local(level.mesh.position(vertex));
                let copy = copies.add(position, look, latest);
                latest_copies[vertex] = copy + 1;
                indices.push(copy);
            }
        }
        for vertex in ids.iter().flat_map(|&id| level.mesh.triangles[id]) {
            latest_copies[vertex] = 0;
        }

        copies.positions.shrink_to_fit();
        let has_texture = runs.iter().any(|run| run.texture.is_some());
        let has_wires = self.style.wireframe && !level.is_rough();
        let looks = &copies.looks;
        MeshChunk {
            positions: ByIdentity::new(copies.positions),
            details: has_details
                .then(|| ByIdentity::new(looks.iter().map(|look| look.detail).collect())),
            uvs: has_texture.then(|| ByIdentity::new(looks.iter().map(|look| look.uv).collect())),
            wire_indices: has_wires.then(|| ByIdentity::new(wire_indices(&indices))),
            indices: ByIdentity::new(indices),
            runs,
        }
    }

    /// Returns whether the level's corners need a normal or a colour. Rough levels are shaded flat.
    fn needs_details(&self, level: LevelMesh) -> bool {
        let has_body_colors = self.bodies.has_several_in(self.shape_index)
            || (self.bodies.shows_filaments && self.shape.is_painted());
        let has_normals = !level.is_rough() && !matches!(self.normals, Normals::Flat);
        self.has_colors || has_body_colors || has_normals
    }

    /// Returns the look of a corner of the shape's triangle `id`.
    #[inline]
    fn look(&self, id: TriangleId, corner: usize, is_rough: bool) -> CornerLook {
        let normal = match &self.normals {
            Normals::ByVertex(normals) if !is_rough => {
                normals[self.shape.mesh().triangles[id][corner]]
            }
            Normals::ByCorner(normals) if !is_rough => normals.at(id, corner),
            _ => Vec3::ZERO,
        };
        let mut color = self.body_color(id).map_or(NO_COLOR, |color| color.surface);
        let mut uv = [0.0; 2];
        if self.has_colors {
            color = self.model.colors_of(self.shape, id)[corner];
            if let Some((texture, uvs)) = self.model.texture_of(self.shape, id)
                && self.textures[texture].is_some()
            {
                // The GPU's V runs down from the image's top.
                uv = [uvs[corner].x, 1.0 - uvs[corner].y];
                // The shader multiplies the texture by the colour.
                if color == NO_COLOR {
                    color = WHITE;
                }
            }
        }
        let normal = (normal * f32::from(i16::MAX))
            .extend(0.0)
            .as_i16vec4()
            .to_array();
        CornerLook {
            detail: Detail { normal, color },
            uv,
        }
    }

    /// Returns a triangle's colour, where it differs from that of its placement.
    fn body_color(&self, id: TriangleId) -> Option<BodyColor> {
        if self.bodies.shows_filaments {
            self.model
                .paint_on(self.shape, id)
                .map(BodyColor::of_filament)
        } else {
            self.bodies.within_shape(self.model, self.shape_index, id)
        }
    }
}

/// The vertices of one chunk. A vertex of the mesh has a copy here for each look of its corners.
#[derive(Default)]
struct VertexCopies {
    positions: Vec<[f32; 3]>,
    /// This stays empty in a chunk without details.
    looks: Vec<CornerLook>,
    /// Each copy links to the previous copy of the same vertex.
    previous: Vec<Option<u16>>,
}

impl VertexCopies {
    /// Searches back from a vertex's `latest` copy for one with this look.
    #[inline]
    fn find(&self, latest: Option<u16>, look: Option<CornerLook>) -> Option<u16> {
        let Some(look) = look else { return latest };
        std::iter::successors(latest, |&copy| self.previous[copy as usize])
            .take(MAX_COPIES_COMPARED)
            .find(|&copy| self.looks[copy as usize] == look)
    }

    /// Adds a copy, and returns its index.
    #[inline]
    fn add(&mut self, position: [f32; 3], look: Option<CornerLook>, previous: Option<u16>) -> u16 {
        let index = self.positions.len() as u16;
        self.positions.push(position);
        if let Some(look) = look {
            self.looks.push(look);
        }
        self.previous.push(previous);
        index
    }
}

/// Turns a triangle list into a line list of each triangle's three edges.
fn wire_indices(indices: &[u16]) -> Vec<u16> {
    let (triangles, _) = indices.as_chunks();
    triangles
        .iter()
        .flat_map(|&[a, b, c]| [a, b, b, c, c, a])
        .collect()
}
