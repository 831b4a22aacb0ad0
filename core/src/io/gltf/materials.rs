//! Reads a glTF document's materials: the name, the base colour and its texture.

use super::accessor::Data;
use super::schema::{GltfMaterial, Image, TextureUse};
use super::{container, from_linear};
use crate::base::limits;
use crate::io::Sidecars;
use crate::io::sidecar::{OTHER_MAPS_NOTE, TILING_NOTE, add_texture};
use crate::mesh::{NO_COLOR, WHITE};
use crate::scene::{Material, Scene};
use rustc_hash::FxHashMap;

/// The code of the wrap mode that repeats a texture, which is the only mode that is shown.
const WRAP_REPEAT: u32 = 10_497;

/// Gives the scene the document's materials, in the same order, and the textures that they use.
pub(super) fn read(data: &Data, sidecars: &Sidecars, scene: &mut Scene) {
    for uri in data.document.images.iter().filter_map(file_uri) {
        sidecars.mention(&container::file_name(uri));
    }
    let mut reader = MaterialReader {
        data,
        sidecars,
        scene,
        texture_of_image: FxHashMap::default(),
    };
    let sources = &data.document.materials;
    let materials = sources
        .iter()
        .map(|source| reader.material(source))
        .collect();
    scene.materials = materials;
}

/// Returns the image's URI if that names a file.
fn file_uri(image: &Image) -> Option<&str> {
    image.uri.as_deref().filter(|uri| !uri.starts_with("data:"))
}

struct MaterialReader<'a> {
    data: &'a Data<'a>,
    sidecars: &'a Sidecars<'a>,
    scene: &'a mut Scene,
    /// The scene's texture for each image that has been tried, or `None` if it could not be read.
    texture_of_image: FxHashMap<usize, Option<usize>>,
}

impl MaterialReader<'_> {
    fn material(&mut self, source: &GltfMaterial) -> Material {
        let surface = &source.pbr_metallic_roughness;
        let other_maps = [
            &source.normal_texture,
            &source.occlusion_texture,
            &source.emissive_texture,
            &surface.metallic_roughness_texture,
        ];
        if other_maps.iter().any(|map| map.is_some()) {
            self.scene.ignored(OTHER_MAPS_NOTE);
        }
        let texture = surface
            .base_color_texture
            .as_ref()
            .and_then(|used| self.texture(used));
        let is_opaque = matches!(source.alpha_mode.as_deref(), None | Some("OPAQUE"));
        let color = match surface.base_color_factor {
            Some([r, g, b, _]) if is_opaque => from_linear([r, g, b, 1.0]),
            Some(factor) => from_linear(factor),
            None if texture.is_some() => WHITE,
            None => NO_COLOR,
        };
        Material {
            name: source.name.clone().unwrap_or_default(),
            color,
            texture,
        }
    }

    /// Returns the texture's index in the scene. Its image is read the first time that it is used.
    fn texture(&mut self, used: &TextureUse) -> Option<usize> {
        let document = self.data.document;
        let texture = document.textures.get(used.index)?;
        if let Some(sampler) = texture
            .sampler
            .and_then(|index| document.samplers.get(index))
        {
            let wraps = [sampler.wrap_s, sampler.wrap_t];
            if wraps.iter().flatten().any(|&wrap| wrap != WRAP_REPEAT) {
                self.scene.ignored(TILING_NOTE);
            }
        }
        let image = texture.source?;
        if let Some(&known) = self.texture_of_image.get(&image) {
            return known;
        }
        let added = self.add_image(image);
        self.texture_of_image.insert(image, added);
        added
    }

    fn add_image(&mut self, index: usize) -> Option<usize> {
        let image = self.data.document.images.get(index)?;
        let bytes = match &image.uri {
            Some(uri) => container::fetch(uri, &limits::ATTACHMENT_BYTES, self.sidecars),
            None => self.data.view(image.buffer_view?).map(<[u8]>::to_vec),
        };
        let name = file_uri(image).map_or_else(|| format!("image {index}"), str::to_owned);
        add_texture(&name, bytes, self.scene)
    }
}
