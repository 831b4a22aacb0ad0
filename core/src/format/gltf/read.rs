//! A glTF document's materials and node tree, as a scene.

use super::accessor::Data;
use super::schema::{self, Document, Node, entry};
use super::{container, from_linear, mesh};
use crate::attributes::{NO_COLOR, WHITE};
use crate::error::invalid;
use crate::format::sidecar::add_texture;
use crate::format::{Format, Input, Sidecars};
use crate::scene::{Instance, Material, Object, Role};
use crate::{Result, Scene, Unit, Up, limits};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const APPLIED: [&str; 3] = ["KHR_mesh_quantization", "KHR_texture_transform", INSTANCING];
/// Extensions that only change how things look.
const COSMETIC: [&str; 5] = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "KHR_xmp"];

pub(in crate::format) fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let (document, binary) = container::open(&bytes)?;
    let mut scene = Scene {
        format: Format::Gltf,
        unit: Some(Unit::Metre),
        up: Up::Y,
        single_precision: true,
        ..Scene::default()
    };
    check_extensions(&document, &mut scene)?;
    let mut buffer = |(index, buffer): (usize, &schema::Buffer)| match (&buffer.uri, binary) {
        (Some(uri), _) => container::fetch(uri, &limits::BUFFER_BYTES, input.sidecars, &mut scene)
            .map(Cow::Owned)
            .map_err(|error| {
                let name = if uri.starts_with("data:") { index.to_string() } else { format!("\"{uri}\"") };
                format!("its geometry is in the buffer {name}, which was not read: {error}")
            }),
        (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
        (None, _) => Err(format!("buffer {index} has no data")),
    };
    let data = Data::new(&document, document.buffers.iter().enumerate().map(&mut buffer).collect());
    for (index, source) in document.meshes.iter().enumerate() {
        input.progress.advance(index as f64 / document.meshes.len() as f64)?;
        let body = mesh::read(&data, source, &mut scene)?;
        scene.bodies.push(body);
    }
    let mut images = FxHashMap::default();
    scene.materials = document
        .materials
        .iter()
        .map(|source| material(&data, source, input.sidecars, &mut images, &mut scene))
        .collect();
    let mut placer = Placer { data: &data, scene: &mut scene, path: Vec::new(), visits: 0 };
    roots(&document, placer.scene)?
        .into_iter()
        .try_for_each(|root| placer.place(root, DAffine3::IDENTITY))?;
    if document.nodes.is_empty() {
        std::mem::take(&mut scene.bodies).into_iter().for_each(|body| scene.add_object(body));
    }
    if let Some(asset) = &document.asset {
        let extras = asset
            .extras
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
        let generator = if asset.generator == super::write::GENERATOR { "" } else { &asset.generator };
        let entries = [("Application", generator), ("Copyright", &asset.copyright)].into_iter().chain(extras);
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

fn check_extensions(document: &Document, scene: &mut Scene) -> Result<()> {
    for required in &document.extensions_required {
        match required.as_str() {
            "KHR_draco_mesh_compression" => return Err(mesh::compressed("Draco")),
            "EXT_meshopt_compression" | "KHR_meshopt_compression" => return Err(mesh::compressed("meshopt")),
            known if APPLIED.contains(&known) || COSMETIC.iter().any(|prefix| known.starts_with(prefix)) => {}
            unknown => {
                return Err(invalid!(
                    "it requires the extension {unknown}, which Meshloupe does not know. Export it again without that"
                ));
            }
        }
    }
    for ignored in document.extensions_used.iter().filter(|used| !APPLIED.contains(&used.as_str())) {
        scene.ignored(format!("Ignored the extension {ignored}."));
    }
    Ok(())
}

fn material(
    data: &Data,
    source: &schema::Material,
    sidecars: &Sidecars,
    images: &mut FxHashMap<usize, Option<usize>>,
    scene: &mut Scene,
) -> Material {
    let (document, surface) = (data.document, &source.pbr_metallic_roughness);
    let image =
        surface.base_color_texture.as_ref().and_then(|texture| document.textures.get(texture.index)?.source);
    let texture = image.and_then(|index| {
        let image = document.images.get(index)?;
        *images.entry(index).or_insert_with(|| {
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) => container::fetch(uri, &limits::ATTACHMENT_BYTES, sidecars, scene),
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
    let is_opaque = source.alpha_mode.as_deref().is_none_or(|mode| mode == "OPAQUE");
    let color =
        surface.base_color_factor.map(|[r, g, b, a]| from_linear([r, g, b, if is_opaque { 1.0 } else { a }]));
    Material {
        name: source.name.clone().unwrap_or_default(),
        color: color.unwrap_or(if texture.is_some() { WHITE } else { NO_COLOR }),
        texture,
    }
}

fn roots(document: &Document, scene: &mut Scene) -> Result<Vec<usize>> {
    if document.scenes.len() > 1 {
        scene.ignored(format!("Only one of its {} scenes is shown.", document.scenes.len()));
    }
    if !document.scenes.is_empty() {
        return Ok(entry(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone());
    }
    let children: rustc_hash::FxHashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

struct Placer<'a> {
    data: &'a Data<'a>,
    scene: &'a mut Scene,
    /// The nodes above the one at hand.
    path: Vec<usize>,
    visits: usize,
}

fn from_parts(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DAffine3 {
    let rotation = rotation
        .and_then(|rotation| glam::DVec4::from(rotation).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.into(),
    )
}

impl Placer<'_> {
    fn place(&mut self, index: usize, parent: DAffine3) -> Result<()> {
        if self.path.contains(&index) {
            return Err(invalid!("node {index} contains itself"));
        }
        self.visits += 1;
        limits::NESTING.check(self.path.len())?;
        limits::INSTANCES.check(self.visits / 4)?;
        let node = entry(&self.data.document.nodes, index, "node")?;
        let own = node.matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
        let transform =
            parent * own.unwrap_or_else(|| from_parts(node.translation, node.rotation, node.scale));
        if let Some(body) = node.mesh {
            let mesh = entry(&self.data.document.meshes, body, "mesh")?;
            if node.skin.is_some() || node.weights.iter().chain(&mesh.weights).any(|&weight| weight != 0.0) {
                self.scene.unapplied = vec!["a pose by skin or morph targets".into()];
            }
            for copy in self.copies(node)? {
                let object = self.scene.objects.len();
                limits::INSTANCES.check(object + 1)?;
                self.scene.objects.push(Object {
                    name: node.name.clone().unwrap_or_default(),
                    plate: None,
                    printable: true,
                });
                let name = self.scene.objects[object].name.clone();
                self.scene.instances.push(Instance {
                    body,
                    object,
                    name,
                    role: Role::Printed,
                    transform: transform * copy,
                });
            }
        }
        self.path.push(index);
        node.children.iter().try_for_each(|&child| self.place(child, transform))?;
        self.path.pop();
        Ok(())
    }

    fn copies(&self, node: &Node) -> Result<Vec<DAffine3>> {
        let Some(instancing) = node.extensions.get(INSTANCING) else { return Ok(vec![DAffine3::IDENTITY]) };
        let accessor = |name: &str| instancing["attributes"][name].as_u64().map(|index| index as usize);
        let vectors = |name: &str| accessor(name).map_or(Ok(Vec::new()), |index| self.data.read::<3>(index));
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |index| self.data.read::<4>(index))?;
        let count = translations.len().max(rotations.len()).max(scales.len());
        limits::INSTANCES.check(count)?;
        let copy = |copy| {
            from_parts(
                translations.get(copy).copied().unwrap_or_default(),
                rotations.get(copy).copied(),
                scales.get(copy).copied(),
            )
        };
        Ok((0..count).map(copy).collect())
    }
}
