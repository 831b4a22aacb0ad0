//! Reads a glTF file into a scene, step by step.

use super::accessor::{Buffer, Data};
use super::schema::{Asset, GltfDocument};
use super::write::GENERATOR;
use super::{compression, container, materials, nodes, stitch};
use crate::base::{Error, InputLimit, Result, Unit, Up, invalid, limits};
use crate::io::{Input, Sidecars};
use crate::scene::{Indexing, Scene};
use std::borrow::Cow;

/// The extensions that the reader applies.
const APPLIED_EXTENSIONS: [&str; 7] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    nodes::INSTANCING,
    nodes::VISIBILITY,
    compression::DRACO,
    compression::MESHOPT[0],
    compression::MESHOPT[1],
];
/// Extensions with these prefixes only change how things look, so they can be ignored even if a
/// file requires them.
const COSMETIC_PREFIXES: [&str; 5] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_xmp",
];

pub(super) fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let (mut document, binary_chunk) = container::open(&bytes)?;
    let mut scene = Scene {
        indexing: Indexing::Split,
        unit: Some(Unit::Metre),
        up: Up::Y,
        single_precision: true,
        ..Scene::default()
    };
    check_extensions(&document, &mut scene)?;

    let mut bytes_left = limits::BUFFER_BYTES.max - input.length;
    let mut buffers = load_buffers(&document, binary_chunk, input.sidecars, &mut bytes_left)?;
    compression::unpack(&mut document, &mut buffers, bytes_left)?;
    let data = Data::new(&document, buffers);

    nodes::place(&data, &mut scene, input.progress)?;
    stitch::join_open_nodes(&mut scene);
    materials::read(&data, input.sidecars, &mut scene);
    if let Some(asset) = &document.asset {
        scene.metadata = metadata(asset);
    }
    if !document.animations.is_empty() {
        scene.ignored("Ignored its animations.");
    }
    Ok(scene)
}

/// Refuses a file that requires an unknown extension, and notes each extension that is ignored.
fn check_extensions(document: &GltfDocument, scene: &mut Scene) -> Result<()> {
    for required in &document.extensions_required {
        let is_cosmetic = COSMETIC_PREFIXES
            .iter()
            .any(|prefix| required.starts_with(prefix));
        if !is_cosmetic && !APPLIED_EXTENSIONS.contains(&required.as_str()) {
            return Err(invalid!(
                "it requires the extension {required}, which Meshloupe does not know. Export it again without that"
            ));
        }
    }
    for used in &document.extensions_used {
        if !APPLIED_EXTENSIONS.contains(&used.as_str()) {
            scene.ignored(format!("Ignored the extension {used}."));
        }
    }
    Ok(())
}

/// Loads each buffer from a `data:` URI, from a sidecar file or from the GLB's binary chunk.
fn load_buffers<'a>(
    document: &GltfDocument,
    binary_chunk: Option<&'a [u8]>,
    sidecars: &Sidecars,
    bytes_left: &mut u64,
) -> Result<Vec<Buffer<'a>>> {
    let mut buffers = Vec::new();
    for (index, source) in document.buffers.iter().enumerate() {
        let buffer = match (&source.uri, binary_chunk) {
            (Some(uri), _) if uri.starts_with("data:") => {
                load_embedded_buffer(uri, index, sidecars)
            }
            (Some(uri), _) => load_sidecar_buffer(uri, sidecars, bytes_left)?,
            (None, Some(chunk)) if index == 0 => Ok(Cow::Borrowed(chunk)),
            (None, _) => Err(format!("buffer {index} has no data")),
        };
        buffers.push(buffer);
    }
    Ok(buffers)
}

fn load_embedded_buffer(uri: &str, index: usize, sidecars: &Sidecars) -> Buffer<'static> {
    match container::fetch(uri, &limits::BUFFER_BYTES, sidecars) {
        Ok(bytes) => Ok(Cow::Owned(bytes)),
        Err(error) => Err(format!(
            "its geometry is in the buffer {index}, which was not read: {error}"
        )),
    }
}

/// Loads a buffer from a file, and takes its size from `bytes_left`. Only a file that is too large
/// is an error at once. Any other failure is kept in the [`Buffer`].
fn load_sidecar_buffer(
    uri: &str,
    sidecars: &Sidecars,
    bytes_left: &mut u64,
) -> Result<Buffer<'static>> {
    let limit = InputLimit {
        max: *bytes_left,
        of: "",
    };
    match container::fetch(uri, &limit, sidecars) {
        Ok(bytes) => {
            *bytes_left -= bytes.len() as u64;
            Ok(Ok(Cow::Owned(bytes)))
        }
        Err(Error::Limit(_)) => Err(limits::BUFFER_BYTES.exceeded()),
        Err(error) => Ok(Err(format!(
            "its geometry is in the buffer \"{uri}\", which was not read: {error}"
        ))),
    }
}

/// Returns the asset's generator, copyright and text extras, without those that are empty.
fn metadata(asset: &Asset) -> Vec<(String, String)> {
    let mut entries: Vec<(String, String)> = Vec::new();
    if asset.generator != GENERATOR {
        entries.push(("Application".into(), asset.generator.clone()));
    }
    entries.push(("Copyright".into(), asset.copyright.clone()));
    for (key, value) in asset.extras.as_object().into_iter().flatten() {
        if let Some(value) = value.as_str() {
            entries.push((key.clone(), value.to_owned()));
        }
    }
    entries.retain(|(_, value)| !value.is_empty());
    entries
}
