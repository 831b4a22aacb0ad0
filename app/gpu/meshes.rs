//! A model as vertex and index lists that are ready to upload. They are made off the UI thread.

use super::mesh_builder::MeshBuilder;
use super::{BodyColors, Rgba, Space};
use crate::support::ByIdentity;
use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::mesh::simplify;
use meshloupe_core::model::Model;
use meshloupe_core::scene::Texture;
use meshloupe_core::spatial::Cluster;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A texture is scaled down to at most this many pixels a side, which every adapter accepts.
const MAX_TEXTURE_SIDE: u32 = 2048;

/// An image, followed by its halvings down to one pixel.
pub(super) type Mipmaps = ByIdentity<Vec<RgbaImage>>;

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
            Self::Flat => "Flat facets",
            Self::Crease => "Smooth, with sharp edges",
            Self::Smooth => "All smooth",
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

/// The choices of look that are built into the lists, so that changing one means building anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub shading: Shading,
    /// Whether to show the file's colours and textures.
    pub file_colors: bool,
    /// Whether to tell bodies apart by colour.
    pub body_colors: bool,
    pub wireframe: bool,
}

impl Style {
    pub const BARE: Self = Self {
        shading: Shading::Flat,
        file_colors: false,
        body_colors: false,
        wireframe: false,
    };
}

/// A vertex's normal and colour.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(super) struct Detail {
    /// The normal is zero for flat shading.
    pub normal: [i16; 4],
    pub color: Rgba,
}

/// A stretch of a mesh's triangles, with few enough vertices for 16-bit indices.
pub(super) struct MeshChunk {
    pub positions: ByIdentity<Vec<[f32; 3]>>,
    pub details: Option<ByIdentity<Vec<Detail>>>,
    /// The texture coordinates are present if any run has a texture.
    pub uvs: Option<ByIdentity<Vec<[f32; 2]>>>,
    pub indices: ByIdentity<Vec<u16>>,
    /// The wireframe's line list, which has two entries for each of `indices`.
    pub wire_indices: Option<ByIdentity<Vec<u16>>>,
    pub runs: Vec<DrawRun>,
}

/// Consecutive triangles of one set and one texture.
pub(super) struct DrawRun {
    pub indices: Range<u32>,
    /// The part that the triangles belong to, where parts are sets of triangles.
    pub set: Option<usize>,
    pub texture: Option<usize>,
    /// The cluster by which the run can be culled.
    pub cluster: Option<Cluster>,
}

/// One level of detail (LOD) of a shape.
pub(super) struct Lod {
    pub chunks: Vec<MeshChunk>,
    pub triangles: usize,
}

pub(super) struct ShapeMeshes {
    pub space: Space,
    /// The full mesh comes first, then ever rougher ones.
    pub levels: Vec<Lod>,
}

impl ShapeMeshes {
    fn new(builder: &MeshBuilder, is_refined: bool, progress: &Progress) -> Result<Self> {
        let mut levels = Vec::new();
        if is_refined {
            let clusters = builder.clusters();
            progress.check()?;
            levels.push(builder.clustered_level(&clusters));
            levels.extend(builder.rough_levels());
        } else {
            levels.push(builder.full_level());
        }
        levels[0].chunks.extend(builder.brush_strokes());
        Ok(Self {
            space: builder.space,
            levels,
        })
    }
}

/// All that the renderer needs of a model's surfaces.
pub struct RenderMeshes {
    pub style: Style,
    /// Whether it has clusters to cull and rough meshes for a moving camera.
    pub is_refined: bool,
    /// Whether even the first level is simplified, as [`Self::sketch`] makes it.
    pub(super) is_sketch: bool,
    pub bodies: BodyColors,
    pub(super) shapes: Vec<ShapeMeshes>,
    /// A texture is `None` if it is not shown or could not be decoded.
    pub(super) textures: Vec<Option<Mipmaps>>,
}

impl RenderMeshes {
    /// Builds one rough level, which is quick to make and to draw, to show until a better one is
    /// ready. `cells` is the number of grid cells along a shape's longest side.
    pub fn sketch(model: &Model, cells: f64) -> Self {
        let textures = vec![None; model.scene().textures().len()];
        let bodies = BodyColors::default();
        let shapes = model.shapes().par_iter().enumerate().map(|(index, shape)| {
            let builder = MeshBuilder::new(model, index, Style::BARE, &textures, &bodies);
            let level = builder.rough_level(&simplify(shape.mesh(), shape.bounds(), cells));
            ShapeMeshes {
                space: builder.space,
                levels: vec![level],
            }
        });
        Self {
            style: Style::BARE,
            is_refined: false,
            is_sketch: true,
            shapes: shapes.collect(),
            textures,
            bodies,
        }
    }

    /// Builds the lists. Without `is_refined` it builds only the full meshes, in file order, which
    /// is quick.
    pub fn new(model: &Model, style: Style, is_refined: bool, progress: &Progress) -> Result<Self> {
        let textures: Vec<_> = if style.file_colors {
            model.scene().textures().par_iter().map(decode).collect()
        } else {
            vec![None; model.scene().textures().len()]
        };
        let bodies = BodyColors::new(model, style);
        let shapes = (0..model.shapes().len())
            .into_par_iter()
            .map(|index| {
                progress.check()?;
                let builder = MeshBuilder::new(model, index, style, &textures, &bodies);
                ShapeMeshes::new(&builder, is_refined, progress)
            })
            .collect::<Result<Vec<_>>>()?;
        log::debug!(
            "built the meshes of {} shapes (refined: {is_refined})",
            shapes.len()
        );
        Ok(Self {
            style,
            is_refined,
            is_sketch: false,
            shapes,
            textures,
            bodies,
        })
    }
}

fn decode(texture: &Texture) -> Option<Mipmaps> {
    let image = texture
        .decode(MAX_TEXTURE_SIDE)
        .inspect_err(|error| log::debug!("a texture is left out: {error}"))
        .ok()?;
    let levels = std::iter::successors(Some(image), halved).collect();
    Some(ByIdentity::new(levels))
}

/// Returns the next mipmap, or `None` after a single pixel.
fn halved(image: &RgbaImage) -> Option<RgbaImage> {
    if image.width().max(image.height()) <= 1 {
        return None;
    }
    let [width, height] = [image.width(), image.height()].map(|side| (side / 2).max(1));
    Some(image::imageops::thumbnail(image, width, height))
}
