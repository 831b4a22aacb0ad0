//! Writes GLB. Coordinates stay as they are, and the root node turns them into metres with Y up, so
//! that a mesh in single precision is not rounded again.

use super::container::{CHUNK_HEADER_BYTES, GLB_HEADER_BYTES, GLB_VERSION};
use super::schema::component_type::{FLOAT, UNSIGNED_INT};
use super::schema::mode;
use super::to_linear;
use crate::base::{Result, Up, limits};
use crate::geometry::Bounds;
use crate::io::flat::{SplitVertices, fits_single_precision};
use crate::mesh::{Attributes, CornerId, Mesh, NO_COLOR, Rgba, TriangleId, VertexId, WHITE};
use crate::scene::{Geometry, Scene};
use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

pub(super) const GENERATOR: &str = "Meshloupe";
const METRES_PER_MM: f64 = 0.001;
/// The document's lists, in the order in which they are written.
const LISTS: [&str; 7] = [
    "nodes",
    "meshes",
    "materials",
    "textures",
    "images",
    "accessors",
    "bufferViews",
];

#[derive(Default)]
struct GlbWriter {
    /// The binary chunk, which is the only buffer.
    binary: Vec<u8>,
    /// The entries so far of each of the [`LISTS`].
    lists: FxHashMap<&'static str, Vec<Value>>,
    /// The materials that have been written. The key is the scene's material, and whether corner
    /// colours replace its colour.
    materials: FxHashMap<(u32, bool), usize>,
    /// The texture that has been written for each of the scene's.
    textures: FxHashMap<usize, usize>,
}

/// The values that glTF keeps on a vertex. Floats are held as bits, so that they can be hashed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct CornerValues {
    color: Rgba,
    normal: [u32; 3],
    uv: [u32; 2],
}

impl CornerValues {
    fn at(scene: &Scene, attributes: &Attributes, corner: CornerId) -> Self {
        let triangle = corner.triangle();
        let side = corner.slot();
        let color = match attributes.colors.get(triangle) {
            Some(_) => scene.colors_of(attributes, triangle)[side],
            None => NO_COLOR,
        };
        let normal = attributes.normals.get(triangle).unwrap_or_default()[side];
        let uv = attributes.uvs.get(triangle).unwrap_or_default()[side];
        Self {
            color,
            normal: normal.to_array().map(f32::to_bits),
            uv: uv.to_array().map(f32::to_bits),
        }
    }

    fn gltf_color(self) -> [f32; 4] {
        to_linear(if self.color == NO_COLOR {
            WHITE
        } else {
            self.color
        })
    }

    fn gltf_normal(self) -> [f32; 3] {
        Vec3::from(self.normal.map(f32::from_bits))
            .normalize_or(Vec3::Z)
            .to_array()
    }

    /// Returns the UV with its origin at the image's top left.
    fn gltf_uv(self) -> [f32; 2] {
        let [u, v] = self.uv.map(f32::from_bits);
        [u, 1.0 - v]
    }
}

/// The accessors of one mesh's vertices, which all of its primitives share.
struct VertexAccessors {
    positions: usize,
    colors: Option<usize>,
    normals: Option<usize>,
    uvs: Option<usize>,
}

pub(super) fn write(scene: &Scene) -> Result<Vec<u8>> {
    let mut writer = GlbWriter::default();
    let mut origins = Vec::new();
    for geometry in &scene.geometries {
        let origin = storage_origin(&geometry.mesh);
        writer.mesh(scene, geometry, origin);
        origins.push(origin);
    }
    let root = writer.nodes(scene, &origins);
    let mut document = json!({
        "asset": asset(scene),
        "scene": 0,
        "scenes": [{ "nodes": [root] }],
        "buffers": [{ "byteLength": writer.binary.len() }],
    });
    for name in LISTS {
        if let Some(list) = writer.lists.remove(name) {
            document[name] = list.into();
        }
    }
    pack_glb(&document, &writer.binary)
}

/// Returns the point that a mesh's coordinates are stored relative to. A mesh that is far from zero
/// for its size is centred, so that single precision loses less of it.
fn storage_origin(mesh: &Mesh) -> DVec3 {
    let bounds = mesh.bounds();
    let is_near_zero = bounds.max_abs_coordinate() < 2.0 * bounds.diagonal();
    if is_near_zero || fits_single_precision(mesh) {
        DVec3::ZERO
    } else {
        bounds.centre()
    }
}

fn asset(scene: &Scene) -> Value {
    let mut asset = json!({ "version": "2.0", "generator": GENERATOR });
    for (key, value) in &scene.metadata {
        if key == "Copyright" {
            asset["copyright"] = json!(value);
        } else {
            asset["extras"][key] = json!(value);
        }
    }
    asset
}

/// Returns the whole file: the header, the JSON chunk and the binary chunk.
fn pack_glb(document: &Value, binary: &[u8]) -> Result<Vec<u8>> {
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let total = GLB_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text.len() + binary.len();
    limits::BUFFER_BYTES.check(total + 1)?;
    let word = |value: usize| (value as u32).to_le_bytes();
    let fields: [&[u8]; _] = [
        b"glTF",
        &word(GLB_VERSION),
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &word(binary.len()),
        b"BIN\0",
        binary,
    ];
    Ok(fields.concat())
}

/// Gives a JSON object a name, unless the name is empty.
fn named(mut object: Value, name: &str) -> Value {
    if !name.is_empty() {
        object["name"] = json!(name);
    }
    object
}

impl GlbWriter {
    /// Appends an entry to one of the [`LISTS`], and returns its index there.
    fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// Appends bytes to the binary chunk, and returns the index of a buffer view of them.
    fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytes);
        let view =
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// Adds an accessor and returns its index. `words` are indices, or the bits of floats.
    fn accessor<const N: usize>(
        &mut self,
        component: u32,
        words: impl ExactSizeIterator<Item = [u32; N]>,
        bounds: Option<Bounds>,
    ) -> usize {
        let count = words.len();
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let view = self.view(words.flatten().flat_map(u32::to_le_bytes));
        let mut accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        if let Some(bounds) = bounds {
            accessor["min"] = json!(bounds.min);
            accessor["max"] = json!(bounds.max);
        }
        self.add("accessors", accessor)
    }

    fn float_accessor<const N: usize>(
        &mut self,
        values: impl ExactSizeIterator<Item = [f32; N]>,
        bounds: Option<Bounds>,
    ) -> usize {
        self.accessor(FLOAT, values.map(|value| value.map(f32::to_bits)), bounds)
    }

    fn index_accessor(&mut self, indices: &[VertexId]) -> usize {
        self.accessor(UNSIGNED_INT, indices.iter().map(|vertex| [vertex.0]), None)
    }

    /// Adds a node for each instance and a root above them all, and returns the root's index.
    fn nodes(&mut self, scene: &Scene, origins: &[DVec3]) -> usize {
        for instance in &scene.instances {
            let transform =
                instance.transform * DAffine3::from_translation(origins[instance.geometry]);
            let name = scene.instance_name(instance);
            let mut node = named(json!({ "mesh": instance.geometry }), &name);
            if transform != DAffine3::IDENTITY {
                node["matrix"] = json!(DMat4::from(transform).to_cols_array());
            }
            self.add("nodes", node);
        }
        let to_gltf: DMat3 = Up::Y.to_z_up().transpose() * METRES_PER_MM;
        let matrix = DMat4::from_mat3(to_gltf).to_cols_array();
        let children = Vec::from_iter(0..scene.instances.len());
        self.add("nodes", json!({ "matrix": matrix, "children": children }))
    }

    /// Adds a mesh with one primitive for each run of triangles that look alike, and one for its
    /// lines.
    fn mesh(&mut self, scene: &Scene, geometry: &Geometry, origin: DVec3) {
        let Geometry {
            mesh, attributes, ..
        } = geometry;
        let split = SplitVertices::new(mesh, |corner| CornerValues::at(scene, attributes, corner));
        let vertices = self.vertex_accessors(geometry, &split, origin);

        let mut primitives = Vec::new();
        let triangles: Vec<TriangleId> = mesh.triangle_ids().collect();
        for run in triangles.chunk_by(|&a, &b| attributes.look(a) == attributes.look(b)) {
            let corners = &split.of_corner[run[0].corner(0).index()..][..3 * run.len()];
            primitives.push(self.primitive(scene, attributes, run[0], corners, &vertices));
        }
        if !mesh.lines.is_empty() {
            let indices = self.index_accessor(mesh.lines.as_flattened());
            primitives.push(json!({
                "attributes": { "POSITION": vertices.positions },
                "indices": indices,
                "mode": mode::LINES,
            }));
        }
        self.add(
            "meshes",
            named(json!({ "primitives": primitives }), &geometry.name),
        );
    }

    fn vertex_accessors(
        &mut self,
        geometry: &Geometry,
        split: &SplitVertices<CornerValues>,
        origin: DVec3,
    ) -> VertexAccessors {
        let Geometry {
            mesh, attributes, ..
        } = geometry;
        let positions = split
            .vertices
            .iter()
            .map(|&(vertex, _)| (mesh.position(vertex) - origin).as_vec3());
        let bounds = positions.clone().map(Vec3::as_dvec3).collect();
        let mut accessors = VertexAccessors {
            positions: self.float_accessor(positions.map(<[f32; 3]>::from), Some(bounds)),
            colors: None,
            normals: None,
            uvs: None,
        };
        let values = || split.vertices.iter().map(|&(_, values)| values);
        if !attributes.colors.is_empty() {
            accessors.colors =
                Some(self.float_accessor(values().map(CornerValues::gltf_color), None));
        }
        if !attributes.normals.is_empty() {
            accessors.normals =
                Some(self.float_accessor(values().map(CornerValues::gltf_normal), None));
        }
        if !attributes.uvs.is_empty() {
            accessors.uvs = Some(self.float_accessor(values().map(CornerValues::gltf_uv), None));
        }
        accessors
    }

    /// Returns the primitive for a run of triangles that all look like `first_triangle`.
    fn primitive(
        &mut self,
        scene: &Scene,
        attributes: &Attributes,
        first_triangle: TriangleId,
        corners: &[VertexId],
        vertices: &VertexAccessors,
    ) -> Value {
        let (_, material, [has_colors, has_normals, has_uvs]) = attributes.look(first_triangle);
        let mut used = json!({ "POSITION": vertices.positions });
        if has_colors {
            used["COLOR_0"] = json!(vertices.colors);
        }
        if has_normals {
            used["NORMAL"] = json!(vertices.normals);
        }
        if has_uvs {
            used["TEXCOORD_0"] = json!(vertices.uvs);
        }
        let mut primitive = json!({ "attributes": used, "indices": self.index_accessor(corners) });
        if let Some(material) = material {
            primitive["material"] = json!(self.material(scene, material, has_colors));
        }
        if let Some(name) = attributes.set_name(first_triangle) {
            primitive["extras"] = json!({ "name": name });
        }
        primitive
    }

    /// Returns the written index of one of the scene's materials, and adds the material if it is
    /// new.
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
        self.materials.insert((index, has_corner_colors), added);
        added
    }

    /// Returns the written index of one of the scene's textures, and adds the texture if it is new.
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
        self.textures.insert(index, added);
        added
    }
}
