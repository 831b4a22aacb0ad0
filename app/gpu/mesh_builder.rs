//! One shape's vertex and index lists, at each level of detail.

use super::meshes::{Detail, DrawRun, Lod, MeshChunk};
use super::{BodyColor, BodyColors, Rgba, Shading, Space, Style};
use crate::support::ByIdentity;
use glam::Vec3;
use image::RgbaImage;
use meshloupe_core::geometry::{Triangle, triangle};
use meshloupe_core::mesh::{Mesh, Simplified, normals, simplify};
use meshloupe_core::model::Model;
use meshloupe_core::shape::Shape;
use meshloupe_core::spatial::Cluster;
use rayon::prelude::*;

use std::ops::Range;

const CREASE_DEGREES: f64 = 30.0;
/// So few that 16 bits number a piece's vertices, even if no two triangles share one.
const PIECE_TRIANGLES: usize = 21_000;
/// A level of detail is tried only with cells this many times the usual shortest edge, as finer ones save little.
const MIN_CELL_EDGES: f64 = 2.5;
/// Simplifying stops at a mesh this small.
const ROUGHEST_TRIANGLES: usize = 6_000;
/// As a share of the mesh's size: enough to win the depth test, and too little to see.
const PAINT_LIFT: f64 = 5e-5;
/// The shader gives such a corner the part's own colour.
const NO_COLOR: Rgba = [0; 4];
const WHITE: Rgba = [255; 4];

enum Normals<'a> {
    Flat,
    ByVertex(Vec<Vec3>),
    ByCorner(normals::Creased<'a>),
}

pub(super) struct MeshBuilder<'a> {
    model: &'a Model,
    shape: &'a Shape,
    shape_index: usize,
    bodies: &'a BodyColors,
    style: Style,
    pub space: Space,
    normals: Normals<'a>,
    has_colors: bool,
    textures: &'a [Option<ByIdentity<Vec<RgbaImage>>>],
}

impl<'a> MeshBuilder<'a> {
    pub fn new(
        model: &'a Model,
        shape_index: usize,
        style: Style,
        textures: &'a [Option<ByIdentity<Vec<RgbaImage>>>],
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
        let has_colors = style.file_colors && shape.has_colors();
        Self {
            model,
            shape,
            shape_index,
            bodies,
            style,
            space: Space::around(shape.bounds()),
            normals,
            has_colors,
            textures,
        }
    }

    /// A triangle's set and texture.
    pub fn group(&self, id: u32) -> (Option<usize>, Option<usize>) {
        let texture = self
            .has_colors
            .then(|| self.model.texture_of(self.shape, id))
            .flatten()
            .map(|(texture, _)| texture);
        (
            self.model
                .parts_are_sets()
                .then(|| self.model.part_of(0, id)),
            texture.filter(|&texture| self.textures[texture].is_some()),
        )
    }

    /// Where it differs from its placement's.
    fn body_color(&self, id: u32) -> Option<BodyColor> {
        match self.bodies.shows_filaments {
            true => self
                .model
                .paint_on(self.shape, id)
                .map(BodyColor::of_filament),
            false => self.bodies.within_shape(self.model, self.shape_index, id),
        }
    }

    /// Paint that covers only a part of a triangle, as patches just above it.
    pub fn brush_strokes(&self) -> Vec<MeshChunk> {
        let lift = self.shape.bounds().diagonal() * PAINT_LIFT;
        let patches = if self.bodies.shows_filaments {
            self.model.paint_patches(self.shape)
        } else {
            Vec::new()
        };
        let chunk = |patches: &[(Triangle, Rgba)]| {
            let lifted = |(corners, _): &(Triangle, Rgba)| {
                corners.map(|corner| self.space.local(corner + triangle::normal(*corners) * lift))
            };
            let colored = |&(_, color): &(Triangle, Rgba)| {
                [Detail {
                    normal: [0; 4],
                    color: BodyColor::of_filament(color).surface,
                }; 3]
            };
            let indices = 0..3 * patches.len() as u32;
            MeshChunk {
                positions: ByIdentity::new(patches.iter().flat_map(lifted).collect()),
                details: Some(ByIdentity::new(patches.iter().flat_map(colored).collect())),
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
        };
        patches.chunks(PIECE_TRIANGLES).map(chunk).collect()
    }

    /// With the corner's UV.
    #[inline]
    fn detail(&self, id: u32, corner: usize, is_rough: bool) -> (Detail, [f32; 2]) {
        let mut uv = [0.0; 2];
        let normal = match &self.normals {
            Normals::ByVertex(normals) if !is_rough => {
                normals[self.shape.mesh().triangles[id as usize][corner] as usize]
            }
            Normals::ByCorner(normals) if !is_rough => normals.at(id, corner),
            _ => Vec3::ZERO,
        };
        let mut detail = Detail {
            normal: (normal * 32767.0).extend(0.0).as_i16vec4().to_array(),
            color: self.body_color(id).map_or(NO_COLOR, |color| color.surface),
        };
        if self.has_colors {
            detail.color = self.model.colors_of(self.shape, id)[corner];
            if let Some((_, uvs)) = self
                .model
                .texture_of(self.shape, id)
                .filter(|(texture, _)| self.textures[*texture].is_some())
            {
                uv = [uvs[corner].x, 1.0 - uvs[corner].y];
                detail.color = if detail.color == NO_COLOR {
                    WHITE
                } else {
                    detail.color
                };
            }
        }
        (detail, uv)
    }

    pub fn rough_level(&self, rough: &Simplified) -> Lod {
        let mut order: Vec<u32> = rough.mesh.triangle_ids().collect();
        order.sort_by_key(|&id| self.group(rough.sources[id as usize]));
        self.level(&rough.mesh, Some(&rough.sources), &order, &[])
    }

    /// The median over a sample of the triangles.
    fn usual_shortest_edge(&self) -> f64 {
        let mesh = self.shape.mesh();
        let shortest = |[a, b, c]: Triangle| a.distance(b).min(b.distance(c)).min(c.distance(a));
        let sample = mesh.triangle_ids().step_by(mesh.triangles.len() / 1000 + 1);
        let mut edges: Vec<f64> = sample.map(|id| shortest(mesh.points(id))).collect();
        edges.sort_by(f64::total_cmp);
        edges.get(edges.len() / 2).copied().unwrap_or(0.0)
    }

    pub fn rough_levels(&self) -> Vec<Lod> {
        let mut levels: Vec<Lod> = Vec::new();
        let mut finer: Option<Simplified> = None;
        let most_cells = self.shape.bounds().size().max_element()
            / (MIN_CELL_EDGES * self.usual_shortest_edge());
        for cells in [512.0, 256.0, 128.0, 90.0, 64.0, 45.0, 32.0, 16.0] {
            if cells > most_cells.max(128.0) {
                continue;
            }
            let triangles = levels
                .last()
                .map_or(self.shape.mesh().triangles.len(), |level| level.triangles);
            if triangles <= ROUGHEST_TRIANGLES {
                break;
            }
            let mut rough = simplify(
                finer
                    .as_ref()
                    .map_or(self.shape.mesh(), |finer| &finer.mesh),
                self.shape.bounds(),
                cells,
            );
            if rough.sources.len() < triangles * 2 / 3 && !rough.sources.is_empty() {
                rough.sources.iter_mut().for_each(|id| {
                    *id = finer
                        .as_ref()
                        .map_or(*id, |finer| finer.sources[*id as usize])
                });
                levels.push(self.rough_level(&rough));
                finer = Some(rough);
            }
        }
        levels
    }

    /// `sources` names the shape's own triangle for each of a rough mesh's.
    pub fn level(
        &self,
        mesh: &Mesh,
        sources: Option<&[u32]>,
        order: &[u32],
        clusters: &[Cluster],
    ) -> Lod {
        let source = |id: u32| sources.map_or(id, |sources| sources[id as usize]);
        let piece = |latest: &mut Vec<u16>, (index, ids): (usize, &[u32])| {
            let span =
                (index * PIECE_TRIANGLES) as u32..(index * PIECE_TRIANGLES + ids.len()) as u32;
            let run = |triangles: Range<u32>, cluster: Option<&Cluster>| {
                let (set, texture) = self.group(source(ids[triangles.start as usize]));
                DrawRun {
                    indices: 3 * triangles.start..3 * triangles.end,
                    set,
                    texture,
                    cluster: cluster.cloned(),
                }
            };
            let mut runs = Vec::new();
            if clusters.is_empty() {
                for same in ids.chunk_by(|&a, &b| self.group(source(a)) == self.group(source(b))) {
                    let start = runs.last().map_or(0, |last: &DrawRun| last.indices.end / 3);
                    runs.push(run(start..start + same.len() as u32, None));
                }
            }
            let within = clusters
                [clusters.partition_point(|cluster| cluster.run.end <= span.start)..]
                .iter()
                .take_while(|cluster| cluster.run.start < span.end);
            runs.extend(within.map(|cluster| {
                run(
                    cluster.run.start.max(span.start) - span.start
                        ..cluster.run.end.min(span.end) - span.start,
                    Some(cluster),
                )
            }));
            self.piece(mesh, sources, ids, runs, latest)
        };
        Lod {
            pieces: order
                .par_chunks(PIECE_TRIANGLES)
                .enumerate()
                .map_init(|| vec![0; mesh.positions.len()], piece)
                .collect(),
            triangles: order.len(),
        }
    }

    /// `latest` is all zeros, before and after. Meanwhile it has each vertex's latest copy here, plus one.
    fn piece(
        &self,
        mesh: &Mesh,
        sources: Option<&[u32]>,
        ids: &[u32],
        runs: Vec<DrawRun>,
        latest: &mut [u16],
    ) -> MeshChunk {
        let has_body_colors = self.bodies.has_several_in(self.shape_index)
            || (self.bodies.shows_filaments && self.shape.is_painted());
        let is_rich = self.has_colors
            || has_body_colors
            || (sources.is_none() && !matches!(self.normals, Normals::Flat));
        let (mut positions, mut details, mut indices) =
            (Vec::new(), Vec::new(), Vec::with_capacity(3 * ids.len()));
        // For each copy of a vertex, the one before.
        let mut earlier: Vec<Option<u16>> = Vec::new();
        for &id in ids {
            for (corner, vertex) in mesh.triangles[id as usize].into_iter().enumerate() {
                let detail = is_rich.then(|| {
                    self.detail(
                        sources.map_or(id, |sources| sources[id as usize]),
                        corner,
                        sources.is_some(),
                    )
                });
                let known = latest[vertex as usize].checked_sub(1);
                let copies = std::iter::successors(known, |&copy| earlier[copy as usize]);
                let found = detail.map_or(known, |detail| {
                    copies
                        .take(8)
                        .find(|&copy| details[copy as usize] == detail)
                });
                indices.push(found.unwrap_or_else(|| {
                    latest[vertex as usize] = positions.len() as u16 + 1;
                    positions.push(self.space.local(mesh.position(vertex)));
                    details.extend(detail);
                    earlier.push(known);
                    positions.len() as u16 - 1
                }));
            }
        }
        for vertex in ids.iter().flat_map(|&id| mesh.triangles[id as usize]) {
            latest[vertex as usize] = 0;
        }
        let wires = || {
            ByIdentity::new(
                indices
                    .as_chunks()
                    .0
                    .iter()
                    .flat_map(|&[a, b, c]| [a, b, b, c, c, a])
                    .collect(),
            )
        };
        positions.shrink_to_fit();
        let has_texture = runs.iter().any(|run| run.texture.is_some());
        MeshChunk {
            positions: ByIdentity::new(positions),
            details: is_rich
                .then(|| ByIdentity::new(details.iter().map(|&(detail, _)| detail).collect())),
            uvs: has_texture.then(|| ByIdentity::new(details.iter().map(|&(_, uv)| uv).collect())),
            wire_indices: (self.style.wireframe && sources.is_none()).then(wires),
            indices: ByIdentity::new(indices),
            runs,
        }
    }
}
