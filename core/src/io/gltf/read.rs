//! A glTF document's materials and node tree, as a scene.

use super::accessor::Data;
use super::schema::GltfDocument;
use super::{compression, container, from_linear, nodes, schema, stitch};
use crate::base::{Error, InputLimit, Result, Unit, Up, invalid, limits};
use crate::io::sidecar::{OTHER_MAPS_NOTE, TILING_NOTE, add_texture};
use crate::io::{Input, Sidecars};
use crate::mesh::{NO_COLOR, WHITE};
use crate::scene::{Indexing, Material, Scene};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

const APPLIED: [&str; 7] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    nodes::INSTANCING,
    nodes::VISIBILITY,
    compression::DRACO,
    compression::MESHOPT[0],
    compression::MESHOPT[1],
];
const REPEAT: u32 = 10_497;
/// Extensions that only change how things look.
const COSMETIC: [&str; 5] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_xmp",
];

pub(super) fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let (mut document, binary) = container::open(&bytes)?;
    let mut scene = Scene {
        indexing: Indexing::Split,
        unit: Some(Unit::Metre),
        up: Up::Y,
        single_precision: true,
        ..Scene::default()
    };
    check_extensions(&document, &mut scene)?;
    let mut room = limits::BUFFER_BYTES.max - input.length;
    let mut buffers = Vec::new();
    for (index, buffer) in document.buffers.iter().enumerate() {
        buffers.push(match (&buffer.uri, binary) {
            (Some(uri), _) if uri.starts_with("data:") => {
                container::fetch(uri, &limits::BUFFER_BYTES, input.sidecars)
                    .map(Cow::Owned)
                    .map_err(|error| {
                        format!(
                            "its geometry is in the buffer {index}, which was not read: {error}"
                        )
                    })
            }
            (Some(uri), _) => {
                match container::fetch(uri, &InputLimit { max: room, of: "" }, input.sidecars) {
                    Ok(bytes) => {
                        room -= bytes.len() as u64;
                        Ok(Cow::Owned(bytes))
                    }
                    Err(Error::Limit(_)) => return Err(limits::BUFFER_BYTES.exceeded()),
                    Err(error) => Err(format!(
                        "its geometry is in the buffer \"{uri}\", which was not read: {error}"
                    )),
                }
            }
            (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
            (None, _) => Err(format!("buffer {index} has no data")),
        });
    }
    compression::unpack(&mut document, &mut buffers, room)?;
    let data = Data::new(&document, buffers);
    nodes::place(&data, &mut scene, input.progress)?;
    stitch::join_open_nodes(&mut scene);
    let image_files = document
        .images
        .iter()
        .filter_map(|image| image.uri.as_ref());
    for uri in image_files.filter(|uri| !uri.starts_with("data:")) {
        input.sidecars.mention(&container::file_name(uri));
    }
    let mut images = FxHashMap::default();
    scene.materials = (document.materials.iter())
        .map(|source| material(&data, source, input.sidecars, &mut images, &mut scene))
        .collect();
    if let Some(asset) = &document.asset {
        let extras = asset
            .extras
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
        let generator = if asset.generator == super::write::GENERATOR {
            ""
        } else {
            &asset.generator
        };
        let entries = [("Application", generator), ("Copyright", &asset.copyright)]
            .into_iter()
            .chain(extras);
        scene.metadata = entries
            .filter(|entry| !entry.1.is_empty())
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect();
    }
    if !document.animations.is_empty() {
        scene.ignored("Ignored its animations.");
    }
    Ok(scene)
}

fn check_extensions(document: &GltfDocument, scene: &mut Scene) -> Result<()> {
    for required in &document.extensions_required {
        match required.as_str() {
            known
                if APPLIED.contains(&known)
                    || COSMETIC.iter().any(|prefix| known.starts_with(prefix)) => {}
            unknown => {
                return Err(invalid!(
                    "it requires the extension {unknown}, which Meshloupe does not know. Export it again without that"
                ));
            }
        }
    }
    for ignored in document
        .extensions_used
        .iter()
        .filter(|used| !APPLIED.contains(&used.as_str()))
    {
        scene.ignored(format!("Ignored the extension {ignored}."));
    }
    Ok(())
}

fn material(
    data: &Data,
    source: &schema::GltfMaterial,
    sidecars: &Sidecars,
    images: &mut FxHashMap<usize, Option<usize>>,
    scene: &mut Scene,
) -> Material {
    let (document, surface) = (data.document, &source.pbr_metallic_roughness);
    let other_maps = [
        &source.normal_texture,
        &source.occlusion_texture,
        &source.emissive_texture,
        &surface.metallic_roughness_texture,
    ];
    if other_maps.iter().any(|map| map.is_some()) {
        scene.ignored(OTHER_MAPS_NOTE);
    }
    let used = surface
        .base_color_texture
        .as_ref()
        .and_then(|texture| document.textures.get(texture.index));
    let sampler = used.and_then(|texture| document.samplers.get(texture.sampler?));
    if sampler.is_some_and(|sampler| {
        [sampler.wrap_s, sampler.wrap_t]
            .iter()
            .flatten()
            .any(|&wrap| wrap != REPEAT)
    }) {
        scene.ignored(TILING_NOTE);
    }
    let image = used.and_then(|texture| texture.source);
    let texture = image.and_then(|index| {
        let image = document.images.get(index)?;
        *images.entry(index).or_insert_with(|| {
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) => container::fetch(uri, &limits::ATTACHMENT_BYTES, sidecars),
                (None, view) => data.view(view?).map(<[u8]>::to_vec),
            };
            add_texture(
                &image
                    .uri
                    .clone()
                    .filter(|uri| !uri.starts_with("data:"))
                    .unwrap_or_else(|| format!("image {index}")),
                bytes,
                scene,
            )
        })
    });
    let is_opaque = source
        .alpha_mode
        .as_deref()
        .is_none_or(|mode| mode == "OPAQUE");
    let color = surface
        .base_color_factor
        .map(|[r, g, b, a]| from_linear([r, g, b, if is_opaque { 1.0 } else { a }]));
    Material {
        name: source.name.clone().unwrap_or_default(),
        color: color.unwrap_or(if texture.is_some() { WHITE } else { NO_COLOR }),
        texture,
    }
}
