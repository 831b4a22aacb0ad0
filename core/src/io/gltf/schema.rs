//! The part of glTF's JSON that is read. The `gltf` crate is not used because it holds transforms
//! in single precision and reads no quantized positions, and both matter for measuring.

use crate::base::{Result, invalid};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// Declares a struct for each kind of JSON object. A member that is missing gets its default.
macro_rules! objects {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $(pub $field: $type),* }
    )*};
}

objects! {
    GltfDocument {
        asset: Option<Asset>, extensions_required: Vec<String>, extensions_used: Vec<String>,
        scene: Option<usize>, scenes: Vec<SceneRoots>, nodes: Vec<Node>, meshes: Vec<GltfMesh>,
        accessors: Vec<Accessor>, buffer_views: Vec<BufferView>, buffers: Vec<BufferSource>,
        materials: Vec<GltfMaterial>, textures: Vec<GltfTexture>, images: Vec<Image>,
        animations: Vec<serde::de::IgnoredAny>, skins: Vec<Skin>, samplers: Vec<Sampler>,
    }
    Asset { version: String, generator: String, copyright: String, extras: Value }
    SceneRoots { nodes: Vec<usize> }
    Node {
        name: Option<String>, children: Vec<usize>, mesh: Option<usize>, skin: Option<usize>,
        weights: Vec<f64>, matrix: Option<[f64; 16]>, translation: [f64; 3],
        rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>,
        extensions: Map<String, Value>,
    }
    GltfMesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: BTreeMap<String, usize>, indices: Option<usize>, material: Option<usize>,
        mode: Option<u32>, targets: Vec<BTreeMap<String, usize>>,
        extensions: Map<String, Value>, extras: Value,
    }
    Accessor {
        buffer_view: Option<usize>, byte_offset: usize, component_type: u32, normalized: bool,
        count: usize, r#type: String, sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseData, values: SparseData }
    SparseData { buffer_view: usize, byte_offset: usize, component_type: u32 }
    BufferView {
        buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>,
        extensions: Map<String, Value>,
    }
    MeshoptView {
        buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize,
        mode: String, filter: String,
    }
    DracoPrimitive { buffer_view: usize, attributes: BTreeMap<String, u32> }
    BufferSource { uri: Option<String> }
    GltfMaterial {
        name: Option<String>, pbr_metallic_roughness: PbrSurface, alpha_mode: Option<String>,
        normal_texture: Option<TextureUse>, occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
    }
    PbrSurface {
        base_color_factor: Option<[f64; 4]>, base_color_texture: Option<TextureUse>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: usize, extensions: Map<String, Value> }
    GltfTexture { source: Option<usize>, sampler: Option<usize> }
    Sampler { wrap_s: Option<u32>, wrap_t: Option<u32> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    TextureTransform {
        offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize>,
    }
}

/// The codes for an accessor's `componentType`, which are OpenGL's.
pub(super) mod component_type {
    pub const BYTE: u32 = 5120;
    pub const UNSIGNED_BYTE: u32 = 5121;
    pub const SHORT: u32 = 5122;
    pub const UNSIGNED_SHORT: u32 = 5123;
    /// glTF does not allow this type. It is read as if it were unsigned.
    pub const INT: u32 = 5124;
    pub const UNSIGNED_INT: u32 = 5125;
    pub const FLOAT: u32 = 5126;
}

/// The codes for a primitive's `mode`, which are OpenGL's.
pub(super) mod mode {
    pub const LINES: u32 = 1;
    pub const LINE_LOOP: u32 = 2;
    pub const LINE_STRIP: u32 = 3;
    pub const TRIANGLES: u32 = 4;
    pub const TRIANGLE_STRIP: u32 = 5;
    pub const TRIANGLE_FAN: u32 = 6;
}

/// Looks up an entry that another one names by index. `what` names its kind in the error.
pub(super) fn entry<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index)
        .ok_or_else(|| invalid!("{what} {index} is named, but not defined"))
}
