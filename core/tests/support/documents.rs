//! Files written by hand, for what our own writers never produce.

use super::shapes::{cube, file_of};
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;
use serde_json::{Value, json};
use std::io::{Cursor, Write};

pub fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A 3MF package with `model` as its root part.
pub fn package(model: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    let relationships = br#"<Relationships><Relationship Target="/3D/main.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    zip(&[
        &[
            ("_rels/.rels", &relationships[..]),
            ("3D/main.model", model.as_bytes()),
        ],
        others,
    ]
    .concat())
}

pub fn model_xml(attributes: &str, resources: &str, build: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" {attributes}><resources>{resources}</resources><build>{build}</build></model>"#
    )
}

pub fn object_xml(id: u32, attributes: &str, mesh: &Mesh) -> String {
    let vertices: String = mesh
        .positions
        .iter()
        .map(|point| {
            format!(
                "<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n",
                point.x, point.y, point.z
            )
        })
        .collect();
    let triangles: String = mesh
        .triangles
        .iter()
        .map(|[a, b, c]| format!("<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"/>\n"))
        .collect();
    format!(
        r#"<object id="{id}" {attributes}><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

pub const ITEM: &str = r#"<item objectid="1"/>"#;

pub fn cube_xml() -> String {
    model_xml("", &object_xml(1, "", &cube()), ITEM)
}

pub fn text_of(mesh: Mesh, target: Target) -> String {
    String::from_utf8(file_of(mesh, target)).unwrap()
}

pub fn png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, image::Rgb(color))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// A glTF document with one buffer view over each of `views`, embedded.
pub fn gltf(mut document: Value, views: &[&[u8]]) -> String {
    use base64::Engine;
    let uri = |bytes: &&[u8]| json!({ "uri": format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes)) });
    document["asset"] = json!({ "version": "2.0" });
    document["buffers"] = views.iter().map(uri).collect();
    document["bufferViews"] = views
        .iter()
        .enumerate()
        .map(|(buffer, bytes)| json!({ "buffer": buffer, "byteLength": bytes.len() }))
        .collect();
    document.to_string()
}

/// A unit square, drawn in `mode`.
pub fn gltf_square(mode: u32, indices: &[u8], node: Value) -> String {
    let positions: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    let document = json!({
        "nodes": [node],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "mode": mode }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": indices.len(), "type": "SCALAR" },
        ],
    });
    gltf(document, &[bytemuck::cast_slice(&positions), indices])
}

pub const TEXT_PLY: &str = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\nelement face 6\n\
    property list uchar int vertex_indices\nend_header\n0 0 0\n10 0 0\n0 10 0\n10 10 0\n0 0 10\n10 0 10\n0 10 10\n10 10 10\n\
    4 0 2 3 1\n4 4 5 7 6\n4 0 1 5 4\n4 2 6 7 3\n4 0 4 6 2\n4 1 3 7 5\n";

/// A PrusaSlicer project: the cube, and a smaller one in it of the given volume type.
pub fn prusa_project(volume_type: &str) -> Vec<u8> {
    prusa_project_with_bore_at(volume_type, 0.0)
}

/// The same, with the smaller volume moved along X.
pub fn prusa_project_with_bore_at(volume_type: &str, shift: f64) -> Vec<u8> {
    let bore = super::cuboid([2.0 + shift, 2.0, 2.0], [4.0 + shift, 4.0, 20.0]);
    let both = super::joined([cube(), bore]);
    let settings = format!(
        r#"<config><object id="1"><metadata key="name" value="Block"/><volume firstid="0" lastid="11"><metadata key="volume_type" value="ModelPart"/></volume>
        <volume firstid="12" lastid="23"><metadata key="name" value="Bore"/><metadata key="volume_type" value="{volume_type}"/></volume></object></config>"#
    );
    package(
        &model_xml("", &object_xml(1, "", &both), ITEM),
        &[("Metadata/Slic3r_PE_model.config", settings.as_bytes())],
    )
}

/// An object made of others.
pub fn holding(id: u32, children: &[u32]) -> String {
    format!(
        r#"<object id="{id}"><components>{}</components></object>"#,
        children
            .iter()
            .map(|child| format!(r#"<component objectid="{child}"/>"#))
            .collect::<String>()
    )
}

pub fn off_cube() -> String {
    format!(
        "OFF\n# a comment\n8 6 0\n{}",
        TEXT_PLY.split_once("end_header\n").unwrap().1
    )
}

/// The cube as the object 1, in one volume, and then `rest`.
pub fn amf_cube(attributes: &str, rest: &str) -> String {
    let vertex = |point: &glam::DVec3| {
        format!(
            "<vertex><coordinates><x>{}</x><y>{}</y><z>{}</z></coordinates></vertex>\n",
            point.x, point.y, point.z
        )
    };
    let triangle = |[a, b, c]: &[u32; 3]| {
        format!("<triangle><v1>{a}</v1><v2>{b}</v2><v3>{c}</v3></triangle>\n")
    };
    let (vertices, triangles): (String, String) = (
        cube().positions.iter().map(vertex).collect(),
        cube().indices().iter().map(triangle).collect(),
    );
    format!(
        r#"<?xml version="1.0"?><amf {attributes}><object id="1"><metadata type="name">Die</metadata><mesh><vertices>{vertices}</vertices><volume materialid="7">{triangles}</volume></mesh></object>{rest}</amf>"#
    )
}

fn position_bytes(mesh: &Mesh) -> Vec<u8> {
    mesh.positions
        .iter()
        .flat_map(|point| point.as_vec3().to_array())
        .flat_map(f32::to_le_bytes)
        .collect()
}

pub fn draco(mesh: &Mesh) -> Vec<u8> {
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
    };
    let (mut packed, mut positions) = (draco_core::Mesh::new(), PointAttribute::new());
    positions.init(
        GeometryAttributeType::Position,
        3,
        DataType::Float32,
        false,
        mesh.positions.len(),
    );
    positions.buffer_mut().write(0, &position_bytes(mesh));
    packed.add_attribute(positions);
    mesh.indices()
        .iter()
        .for_each(|corners| packed.add_face(corners.map(Into::into)));
    let (mut encoder, mut buffer) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(packed);
    encoder.encode(&EncoderOptions::new(), &mut buffer).unwrap();
    buffer.data().to_vec()
}

/// One node with the cube's accessors, which makes it 10 mm.
fn gltf_cube(extension: &str) -> Value {
    json!({
        "extensionsRequired": [extension], "extensionsUsed": [extension],
        "nodes": [{ "mesh": 0, "scale": [0.001, 0.001, 0.001] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [{ "componentType": 5126, "count": 8, "type": "VEC3" }, { "componentType": 5125, "count": 36, "type": "SCALAR" }],
    })
}

pub fn gltf_draco_cube() -> String {
    let mut document = gltf_cube("KHR_draco_mesh_compression");
    document["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    gltf(document, &[&draco(&cube())])
}

pub fn gltf_meshopt_cube(extension: &str) -> String {
    use meshoptimizer_rs::codec::{encode_index_buffer, encode_vertex_buffer};
    let workspace = &mut Default::default();
    let vertices = encode_vertex_buffer(
        &position_bytes(&cube()),
        8,
        12,
        Default::default(),
        workspace,
    )
    .unwrap();
    let indices = encode_index_buffer(
        cube().indices().as_flattened(),
        Default::default(),
        workspace,
    )
    .unwrap();
    let mut document: Value =
        serde_json::from_str(&gltf(gltf_cube(extension), &[&vertices, &indices])).unwrap();
    for (view, (mode, count, stride)) in [("ATTRIBUTES", 8, 12), ("TRIANGLES", 36, 4)]
        .into_iter()
        .enumerate()
    {
        let packed = json!({ "buffer": view, "byteLength": document["bufferViews"][view]["byteLength"], "mode": mode, "count": count, "byteStride": stride });
        document["bufferViews"][view] = json!({ "buffer": 2, "byteLength": count * stride, "extensions": { extension: packed } });
        document["accessors"][view]["bufferView"] = view.into();
    }
    document.to_string()
}
