//! Writing GLB. Coordinates stay as they are, and the nodes turn them into metres with Y up, so
//! that a mesh in single precision is not rounded again.

use super::to_linear;
use crate::base::{Result, Up, limits};
use crate::geometry::Bounds;
use crate::io::SplitVertices;
use crate::mesh::{NO_COLOR, WHITE};
use crate::scene::{Geometry, Scene};
use glam::{DAffine3, DMat3, DMat4, DVec3};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

pub(super) const GENERATOR: &str = "Meshloupe";
const FLOAT: u32 = 5126;
const INDEX: u32 = 5125;

#[derive(Default)]
struct GlbWriter {
    binary: Vec<u8>,
    lists: FxHashMap<&'static str, Vec<Value>>,
    /// By the scene's material, and whether corner colours stand in for its own.
    materials: FxHashMap<(u32, bool), usize>,
    textures: FxHashMap<usize, usize>,
}

pub(super) fn write(scene: &Scene) -> Result<Vec<u8>> {
    let mut writer = GlbWriter::default();
    let origins: Vec<_> = scene
        .geometries
        .iter()
        .map(|geometry| writer.mesh(scene, geometry))
        .collect();
    for instance in &scene.instances {
        let transform = instance.transform * DAffine3::from_translation(origins[instance.geometry]);
        let mut node = named(
            json!({ "mesh": instance.geometry }),
            &scene.instance_name(instance),
        );
        if transform != DAffine3::IDENTITY {
            node["matrix"] = json!(DMat4::from(transform).to_cols_array());
        }
        writer.add("nodes", node);
    }
    let to_gltf: DMat3 = Up::Y.to_z_up().transpose() * 0.001;
    let root = writer.add("nodes", json!({ "matrix": DMat4::from_mat3(to_gltf).to_cols_array(), "children": Vec::from_iter(0..scene.instances.len()) }));
    let mut asset = json!({ "version": "2.0", "generator": GENERATOR });
    for (key, value) in &scene.metadata {
        *if key == "Copyright" {
            &mut asset["copyright"]
        } else {
            &mut asset["extras"][key]
        } = json!(value);
    }
    let mut document = json!({ "asset": asset, "scene": 0, "scenes": [{ "nodes": [root] }], "buffers": [{ "byteLength": writer.binary.len() }] });
    for name in [
        "nodes",
        "meshes",
        "materials",
        "textures",
        "images",
        "accessors",
        "bufferViews",
    ] {
        if let Some(list) = writer.lists.remove(name) {
            document[name] = list.into();
        }
    }
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let total = 28 + text.len() + writer.binary.len();
    limits::BUFFER_BYTES.check(total + 1)?;
    let word = |value: usize| (value as u32).to_le_bytes();
    Ok([
        b"glTF",
        &word(2)[..],
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &word(writer.binary.len()),
        b"BIN\0",
        &writer.binary,
    ]
    .concat())
}

fn named(mut object: Value, name: &str) -> Value {
    if !name.is_empty() {
        object["name"] = json!(name);
    }
    object
}

impl GlbWriter {
    fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytes);
        let view =
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// `words` are the bits of floats, or indices.
    fn accessor<const N: usize>(
        &mut self,
        component: u32,
        words: impl ExactSizeIterator<Item = [u32; N]>,
        bounds: Option<Bounds>,
    ) -> usize {
        let (count, kind) = (words.len(), ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        let view = self.view(words.flatten().flat_map(u32::to_le_bytes));
        let mut accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        if let Some(bounds) = bounds {
            (accessor["min"], accessor["max"]) = (json!(bounds.min), json!(bounds.max));
        }
        self.add("accessors", accessor)
    }

    /// Returns the point that the stored coordinates are relative to.
    fn mesh(&mut self, scene: &Scene, geometry: &Geometry) -> DVec3 {
        let (mesh, attributes) = (&geometry.mesh, &geometry.attributes);
        let (bounds, is_single) = (
            mesh.bounds(),
            mesh.positions
                .iter()
                .all(|position| position.as_vec3().as_dvec3() == *position),
        );
        let origin = if is_single || bounds.max_abs_coordinate() < 2.0 * bounds.diagonal() {
            DVec3::ZERO
        } else {
            bounds.centre()
        };
        let split = SplitVertices::new(mesh, |corner| {
            let (triangle, side) = (corner / 3, corner as usize % 3);
            let color = attributes
                .colors
                .get(triangle)
                .map_or(NO_COLOR, |_| scene.colors_of(attributes, triangle)[side]);
            let normal = attributes.normals.get(triangle).unwrap_or_default()[side]
                .to_array()
                .map(f32::to_bits);
            (
                color,
                normal,
                attributes.uvs.get(triangle).unwrap_or_default()[side]
                    .to_array()
                    .map(f32::to_bits),
            )
        });
        let positions = split
            .vertices
            .iter()
            .map(|&(vertex, _)| (mesh.position(vertex) - origin).as_vec3());
        let stored_bounds = positions
            .clone()
            .map(|position| position.as_dvec3())
            .collect();
        let position = self.accessor(
            FLOAT,
            positions.map(|position| position.to_array().map(f32::to_bits)),
            Some(stored_bounds),
        );
        let values = || split.vertices.iter().map(|vertex| vertex.1);
        let colors = values().map(|(color, ..)| {
            to_linear(if color == NO_COLOR { WHITE } else { color }).map(f32::to_bits)
        });
        let normals = values().map(|(_, normal, _)| {
            glam::Vec3::from(normal.map(f32::from_bits))
                .normalize_or(glam::Vec3::Z)
                .to_array()
                .map(f32::to_bits)
        });
        let uvs = values().map(|(.., [u, v])| [u, (1.0 - f32::from_bits(v)).to_bits()]);
        let lists = [
            (
                "COLOR_0",
                (!attributes.colors.is_empty()).then(|| self.accessor(FLOAT, colors, None)),
            ),
            (
                "NORMAL",
                (!attributes.normals.is_empty()).then(|| self.accessor(FLOAT, normals, None)),
            ),
            (
                "TEXCOORD_0",
                (!attributes.uvs.is_empty()).then(|| self.accessor(FLOAT, uvs, None)),
            ),
        ];

        let mut primitives = Vec::new();
        for run in mesh
            .triangle_ids()
            .collect::<Vec<_>>()
            .chunk_by(|&a, &b| attributes.look(a) == attributes.look(b))
        {
            let (_, material, present) = attributes.look(run[0]);
            let used = lists
                .iter()
                .zip(present)
                .filter(|(_, present)| *present)
                .map(|((name, accessor), _)| ((*name).to_owned(), json!(accessor)));
            let used: Map<_, _> = [("POSITION".to_owned(), json!(position))]
                .into_iter()
                .chain(used)
                .collect();
            let corners = &split.of_corner[3 * run[0] as usize..][..3 * run.len()];
            let mut primitive = json!({ "attributes": used, "indices": self.accessor(INDEX, corners.iter().map(|&index| [index]), None) });
            if let Some(material) = material {
                primitive["material"] = json!(self.material(scene, material, present[0]));
            }
            if let Some(name) = attributes.set_name(run[0]) {
                primitive["extras"] = json!({ "name": name });
            }
            primitives.push(primitive);
        }
        if !mesh.lines.is_empty() {
            let indices = self.accessor(
                INDEX,
                mesh.lines.as_flattened().iter().map(|&index| [index]),
                None,
            );
            primitives.push(
                json!({ "attributes": { "POSITION": position }, "indices": indices, "mode": 1 }),
            );
        }
        self.add(
            "meshes",
            named(json!({ "primitives": primitives }), &geometry.name),
        );
        origin
    }

    fn material(&mut self, scene: &Scene, index: u32, has_corner_colors: bool) -> usize {
        if let Some(&known) = self.materials.get(&(index, has_corner_colors)) {
            return known;
        }
        let source = &scene.materials[index as usize];
        let mut material = named(
            json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }),
            &source.name,
        );
        if source.color != NO_COLOR && !has_corner_colors {
            material["pbrMetallicRoughness"]["baseColorFactor"] = json!(to_linear(source.color));
            if source.color[3] < 255 {
                material["alphaMode"] = json!("BLEND");
            }
        }
        if let Some(texture) = source.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] =
                json!({ "index": self.texture(scene, texture) });
        }
        let added = self.add("materials", material);
        *self
            .materials
            .entry((index, has_corner_colors))
            .or_insert(added)
    }

    fn texture(&mut self, scene: &Scene, index: usize) -> usize {
        if let Some(&known) = self.textures.get(&index) {
            return known;
        }
        let view = self.view(scene.textures[index].bytes.iter().copied());
        let image = self.add(
            "images",
            json!({ "bufferView": view, "mimeType": scene.textures[index].mime_type() }),
        );
        let added = self.add("textures", json!({ "source": image }));
        *self.textures.entry(index).or_insert(added)
    }
}
