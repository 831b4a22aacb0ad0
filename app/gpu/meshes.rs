//! A model as vertex and index lists, ready to upload. Made off the UI thread.

use super::mesh_builder::MeshBuilder;
use super::{BodyColors, Rgba, Space};
use crate::support::ByIdentity;
use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::mesh::simplify;
use meshloupe_core::model::Model;
use meshloupe_core::scene::Texture;
use meshloupe_core::spatial::{Cluster, Clusters};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::ops::Range;

const TEXTURE_SIDE: u32 = 2048;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub shading: Shading,
    pub file_colors: bool,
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

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(super) struct Detail {
    /// Zero for flat shading.
    pub normal: [i16; 4],
    pub color: Rgba,
}

pub(super) struct MeshChunk {
    pub positions: ByIdentity<Vec<[f32; 3]>>,
    pub details: Option<ByIdentity<Vec<Detail>>>,
    /// If any of its runs has a texture.
    pub uvs: Option<ByIdentity<Vec<[f32; 2]>>>,
    pub indices: ByIdentity<Vec<u16>>,
    /// Two for each of `indices`.
    pub wire_indices: Option<ByIdentity<Vec<u16>>>,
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
    pub bodies: BodyColors,
    pub(super) shapes: Vec<ShapeMeshes>,
    /// Each with its mipmaps.
    pub(super) textures: Vec<Option<ByIdentity<Vec<RgbaImage>>>>,
}

impl RenderMeshes {
    /// One rough mesh, quick to make and to draw, that a better one soon follows. So many `cells` fit its longest side.
    pub fn sketch(model: &Model, cells: f64) -> Self {
        let textures = vec![None; model.scene().textures().len()];
        let bodies = BodyColors::default();
        let shapes = model.shapes().par_iter().enumerate().map(|(index, shape)| {
            let source = MeshBuilder::new(model, index, Style::BARE, &textures, &bodies);
            let level = source.rough_level(&simplify(shape.mesh(), shape.bounds(), cells));
            ShapeMeshes {
                space: source.space,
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

    /// Without `is_refined` it is in file order, which is quick to make.
    pub fn new(model: &Model, style: Style, is_refined: bool, progress: &Progress) -> Result<Self> {
        let decode = |texture: &Texture| {
            Some(ByIdentity::new(with_mipmaps(
                texture.decode(TEXTURE_SIDE).ok()?,
            )))
        };
        let textures: Vec<_> = model
            .scene()
            .textures()
            .par_iter()
            .map(|texture| style.file_colors.then(|| decode(texture))?)
            .collect();
        let bodies = BodyColors::new(model, style);
        let shapes = model.shapes().par_iter().enumerate().map(|(index, shape)| {
            progress.check()?;
            let source = MeshBuilder::new(model, index, style, &textures, &bodies);
            let mut levels: Vec<Lod> = if is_refined {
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
            levels[0].pieces.extend(source.brush_strokes());
            Ok(ShapeMeshes {
                space: source.space,
                levels,
            })
        });
        Ok(Self {
            style,
            is_refined,
            is_sketch: false,
            shapes: shapes.collect::<Result<_>>()?,
            textures,
            bodies,
        })
    }
}

fn with_mipmaps(image: RgbaImage) -> Vec<RgbaImage> {
    let halved = |image: &RgbaImage| {
        (image.width().max(image.height()) > 1).then(|| {
            image::imageops::thumbnail(
                image,
                (image.width() / 2).max(1),
                (image.height() / 2).max(1),
            )
        })
    };
    std::iter::successors(Some(image), halved).collect()
}
