//! A model as vertex and index lists, ready to upload. Made off the UI thread.

use super::{Rgba, Space};
use crate::support::ByIdentity;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use image::RgbaImage;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::mesh::{Mesh, Simplified, normals, simplify};
use meshloupe_core::model::{Model, Shape};
use meshloupe_core::scene::Texture;
use meshloupe_core::spatial::{Cluster, Clusters};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::ops::Range;

const CREASE_DEGREES: f64 = 30.0;
/// A piece's largest buffer is then 8 MB, which every adapter can hold.
const PIECE_TRIANGLES: usize = 1 << 17;
/// Simplifying stops at a mesh this small.
const ROUGHEST_TRIANGLES: usize = 6_000;
const SKETCH_CELLS: f64 = 64.0;
const TEXTURE_SIDE: u32 = 2048;
/// The shader gives such a corner the part's own colour.
const NO_COLOR: Rgba = [0; 4];
const WHITE: Rgba = [255; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shading {
    Flat,
    #[default]
    Crease,
    Smooth,
}

impl Shading {
    pub const ALL: [Self; 3] = [Self::Flat, Self::Crease, Self::Smooth];

    pub fn name(self) -> &'static str {
        match self {
            Self::Flat => "Flat",
            Self::Crease => "Crease",
            Self::Smooth => "Smooth",
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::Flat => Self::Crease,
            Self::Crease => Self::Smooth,
            Self::Smooth => Self::Flat,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub shading: Shading,
    pub file_colors: bool,
    pub wireframe: bool,
}

impl Style {
    pub const BARE: Self = Self { shading: Shading::Flat, file_colors: false, wireframe: false };
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(super) struct Detail {
    /// Zero for flat shading.
    normal: [i16; 4],
    color: Rgba,
    uv_bits: [u32; 2],
}

pub(super) struct MeshChunk {
    pub positions: ByIdentity<Vec<[f32; 3]>>,
    pub details: Option<ByIdentity<Vec<Detail>>>,
    pub indices: ByIdentity<Vec<u32>>,
    /// Two for each of `indices`.
    pub wire_indices: Option<ByIdentity<Vec<u32>>>,
    pub runs: Vec<DrawRun>,
}

/// Consecutive triangles of one set and one texture.
pub(super) struct DrawRun {
    pub indices: Range<u32>,
    /// The part, where parts are sets.
    pub set: Option<usize>,
    pub texture: Option<usize>,
    pub cluster: Option<Cluster>,
}

pub(super) struct Lod {
    pub pieces: Vec<MeshChunk>,
    pub triangles: usize,
}

pub(super) struct ShapeMeshes {
    pub space: Space,
    /// The levels of detail (LOD): the full mesh, then ever rougher ones.
    pub levels: Vec<Lod>,
}

pub struct RenderMeshes {
    pub style: Style,
    /// Whether it has clusters to cull and rough meshes for a moving camera.
    pub is_refined: bool,
    /// Whether even its first level is rough.
    pub(super) is_sketch: bool,
    pub(super) shapes: Vec<ShapeMeshes>,
    /// Each with its mipmaps.
    pub(super) textures: Vec<Option<ByIdentity<Vec<RgbaImage>>>>,
}

impl RenderMeshes {
    /// One rough mesh, quick to make and to draw, for a model that is about to change again.
    pub fn sketch(model: &Model) -> Self {
        let textures = vec![None; model.scene().textures().len()];
        let shapes = model.shapes().par_iter().map(|shape| {
            let source = MeshBuilder::new(model, shape, Style::BARE, &textures);
            let level = source.rough_level(&simplify(shape.mesh(), shape.bounds(), SKETCH_CELLS));
            ShapeMeshes { space: source.space, levels: vec![level] }
        });
        Self { style: Style::BARE, is_refined: false, is_sketch: true, shapes: shapes.collect(), textures }
    }

    /// Without `is_refined` it is in file order, which is quick to make.
    pub fn new(model: &Model, style: Style, is_refined: bool, progress: &Progress) -> Result<Self> {
        let decode =
            |texture: &Texture| Some(ByIdentity::new(with_mipmaps(texture.decode(TEXTURE_SIDE).ok()?)));
        let textures: Vec<_> = model
            .scene()
            .textures()
            .par_iter()
            .map(|texture| style.file_colors.then(|| decode(texture))?)
            .collect();
        let shapes = model.shapes().par_iter().map(|shape| {
            progress.check()?;
            let source = MeshBuilder::new(model, shape, style, &textures);
            let levels = if is_refined {
                let clusters = Clusters::new(shape.mesh(), |id| source.group(id));
                progress.check()?;
                [source.level(shape.mesh(), None, &clusters.order, &clusters.list)]
                    .into_iter()
                    .chain(source.rough_levels())
                    .collect()
            } else {
                let mut order: Vec<u32> = shape.mesh().triangle_ids().collect();
                order.sort_by_key(|&id| source.group(id));
                vec![source.level(shape.mesh(), None, &order, &[])]
            };
            Ok(ShapeMeshes { space: source.space, levels })
        });
        Ok(Self { style, is_refined, is_sketch: false, shapes: shapes.collect::<Result<_>>()?, textures })
    }
}

fn with_mipmaps(image: RgbaImage) -> Vec<RgbaImage> {
    let halved = |image: &RgbaImage| {
        (image.width().max(image.height()) > 1).then(|| {
            image::imageops::thumbnail(image, (image.width() / 2).max(1), (image.height() / 2).max(1))
        })
    };
    std::iter::successors(Some(image), halved).collect()
}

enum Normals {
    Flat,
    ByVertex(Vec<Vec3>),
    ByCorner(Vec<[Vec3; 3]>),
}

struct MeshBuilder<'a> {
    model: &'a Model,
    shape: &'a Shape,
    style: Style,
    space: Space,
    normals: Normals,
    has_colors: bool,
    textures: &'a [Option<ByIdentity<Vec<RgbaImage>>>],
}

impl<'a> MeshBuilder<'a> {
    fn new(
        model: &'a Model,
        shape: &'a Shape,
        style: Style,
        textures: &'a [Option<ByIdentity<Vec<RgbaImage>>>],
    ) -> Self {
        let normals = match style.shading {
            Shading::Flat => Normals::Flat,
            Shading::Crease => Normals::ByCorner(normals::creased(shape.mesh(), CREASE_DEGREES)),
            Shading::Smooth => Normals::ByVertex(normals::smooth(shape.mesh())),
        };
        let has_colors = style.file_colors && shape.has_colors();
        Self { model, shape, style, space: Space::around(shape.bounds()), normals, has_colors, textures }
    }

    /// A triangle's set and texture.
    fn group(&self, id: u32) -> (Option<usize>, Option<usize>) {
        let texture = self
            .has_colors
            .then(|| self.model.texture_of(self.shape, id))
            .flatten()
            .map(|(texture, _)| texture);
        (
            self.model.parts_are_sets().then(|| self.model.part_of(0, id)),
            texture.filter(|&texture| self.textures[texture].is_some()),
        )
    }

    fn detail(&self, id: u32, corner: usize, is_rough: bool) -> Detail {
        let normal = match &self.normals {
            Normals::ByVertex(normals) if !is_rough => {
                normals[self.shape.mesh().triangles[id as usize][corner] as usize]
            }
            Normals::ByCorner(normals) if !is_rough => normals[id as usize][corner],
            _ => Vec3::ZERO,
        };
        let mut detail = Detail {
            normal: (normal * 32767.0).extend(0.0).as_i16vec4().to_array(),
            color: NO_COLOR,
            uv_bits: [0; 2],
        };
        if self.has_colors {
            detail.color = self.model.colors_of(self.shape, id)[corner];
            if let Some((_, uvs)) =
                self.model.texture_of(self.shape, id).filter(|(texture, _)| self.textures[*texture].is_some())
            {
                detail.uv_bits = [uvs[corner].x, 1.0 - uvs[corner].y].map(f32::to_bits);
                detail.color = if detail.color == NO_COLOR { WHITE } else { detail.color };
            }
        }
        detail
    }

    fn rough_level(&self, rough: &Simplified) -> Lod {
        let mut order: Vec<u32> = rough.mesh.triangle_ids().collect();
        order.sort_by_key(|&id| self.group(rough.sources[id as usize]));
        self.level(&rough.mesh, Some(&rough.sources), &order, &[])
    }

    fn rough_levels(&self) -> Vec<Lod> {
        let mut levels: Vec<Lod> = Vec::new();
        let mut finer: Option<Simplified> = None;
        for cells in [512.0, 256.0, 128.0, 90.0, 64.0, 45.0, 32.0, 16.0] {
            let triangles = levels.last().map_or(self.shape.mesh().triangles.len(), |level| level.triangles);
            if triangles <= ROUGHEST_TRIANGLES {
                break;
            }
            let mut rough = simplify(
                finer.as_ref().map_or(self.shape.mesh(), |finer| &finer.mesh),
                self.shape.bounds(),
                cells,
            );
            if rough.sources.len() < triangles * 2 / 3 && !rough.sources.is_empty() {
                rough
                    .sources
                    .iter_mut()
                    .for_each(|id| *id = finer.as_ref().map_or(*id, |finer| finer.sources[*id as usize]));
                levels.push(self.rough_level(&rough));
                finer = Some(rough);
            }
        }
        levels
    }

    /// `sources` names the shape's own triangle for each of a rough mesh's.
    fn level(&self, mesh: &Mesh, sources: Option<&[u32]>, order: &[u32], clusters: &[Cluster]) -> Lod {
        let source = |id: u32| sources.map_or(id, |sources| sources[id as usize]);
        let piece = |(index, ids): (usize, &[u32])| {
            let span = (index * PIECE_TRIANGLES) as u32..(index * PIECE_TRIANGLES + ids.len()) as u32;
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
            let within = clusters[clusters.partition_point(|cluster| cluster.run.end <= span.start)..]
                .iter()
                .take_while(|cluster| cluster.run.start < span.end);
            runs.extend(within.map(|cluster| {
                run(
                    cluster.run.start.max(span.start) - span.start
                        ..cluster.run.end.min(span.end) - span.start,
                    Some(cluster),
                )
            }));
            self.piece(mesh, sources, ids, runs)
        };
        Lod {
            pieces: order.par_chunks(PIECE_TRIANGLES).enumerate().map(piece).collect(),
            triangles: order.len(),
        }
    }

    fn piece(&self, mesh: &Mesh, sources: Option<&[u32]>, ids: &[u32], runs: Vec<DrawRun>) -> MeshChunk {
        let is_rich = self.has_colors || (sources.is_none() && !matches!(self.normals, Normals::Flat));
        let (mut positions, mut details, mut indices) =
            (Vec::new(), Vec::new(), Vec::with_capacity(3 * ids.len()));
        // For each of the mesh's vertices its latest copy here, and for each copy the one before.
        let mut latest: FxHashMap<u32, u32> =
            FxHashMap::with_capacity_and_hasher(ids.len(), Default::default());
        let mut earlier: Vec<Option<u32>> = Vec::new();
        for &id in ids {
            for (corner, vertex) in mesh.triangles[id as usize].into_iter().enumerate() {
                let detail = is_rich.then(|| {
                    self.detail(sources.map_or(id, |sources| sources[id as usize]), corner, sources.is_some())
                });
                let known = latest.get(&vertex).copied();
                let copies = std::iter::successors(known, |&copy| earlier[copy as usize]);
                let found = detail
                    .map_or(known, |detail| copies.take(8).find(|&copy| details[copy as usize] == detail));
                indices.push(found.unwrap_or_else(|| {
                    latest.insert(vertex, positions.len() as u32);
                    positions.push(self.space.local(mesh.position(vertex)));
                    details.extend(detail);
                    earlier.push(known);
                    positions.len() as u32 - 1
                }));
            }
        }
        let wires = || {
            ByIdentity::new(indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, b, b, c, c, a]).collect())
        };
        MeshChunk {
            positions: ByIdentity::new(positions),
            details: is_rich.then(|| ByIdentity::new(details)),
            wire_indices: (self.style.wireframe && sources.is_none()).then(wires),
            indices: ByIdentity::new(indices),
            runs,
        }
    }
}
