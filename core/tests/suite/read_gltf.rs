use crate::support::documents::{gltf, gltf_square};
use crate::support::*;
use serde_json::json;

const SQUARE: [u8; 6] = [0, 1, 2, 0, 2, 3];

#[test]
fn metres_with_y_up_become_mm_with_z_up() {
    let bounds =
        opened(gltf_square(4, &SQUARE, json!({ "mesh": 0, "translation": [0, 0, 2], "scale": [3, 1, 1] })))
            .bounds;
    assert_eq!(
        (bounds.min.to_array(), bounds.max.to_array()),
        ([0.0, -2000.0, 0.0], [3000.0, -2000.0, 1000.0])
    );
}

#[test]
fn strips_and_fans_are_wound_evenly() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let totals = totals(gltf_square(mode, &indices, json!({ "mesh": 0 })));
        assert_eq!(
            (totals.triangles, totals.area_mm2, totals.boundary_edges, totals.misoriented_edges),
            (2, 1e6, 4, 0)
        );
    }
}

#[test]
fn quantized_sparse_and_instanced_accessors_are_read() {
    let (positions, patch, shifts): ([i16; 9], [i16; 3], [f32; 6]) =
        ([0, 0, 0, 32767, 0, 0, 0, 0, 0], [0, -32767, 0], [0.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5121 }, "values": { "bufferView": 2 } });
    let document = json!({
        "extensionsRequired": ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"],
        "nodes": [{ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3", "sparse": sparse },
            { "bufferView": 3, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
    });
    let totals = totals(gltf(
        document,
        &[
            bytemuck::cast_slice(&positions),
            &[2],
            bytemuck::cast_slice(&patch),
            bytemuck::cast_slice(&shifts),
        ],
    ));
    assert_eq!(
        (totals.triangles, totals.area_mm2, totals.bbox_mm.max.x, totals.bbox_mm.min.z),
        (2, 1e6, 6000.0, -1000.0)
    );
}

#[test]
fn bad_files_say_what_is_wrong() {
    let square = gltf_square(4, &SQUARE, json!({ "mesh": 0 }));
    let requiring = |name: &str| square.replacen('{', &format!("{{\"extensionsRequired\":[\"{name}\"],"), 1);
    assert_refused(requiring("KHR_draco_mesh_compression"), "Draco");
    assert_refused(requiring("ACME_future"), "ACME_future");
    assert_refused(gltf_square(4, &[0, 1, 9], json!({ "mesh": 0 })), "vertex 9");
    assert_refused(
        square.replace("\"nodes\":[{", "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"children\":[0],"),
        "contains itself",
    );
    assert_refused(
        square.replace("\"bufferView\":0,", "").replace("\"count\":4", "\"count\":4000000000"),
        "limit",
    );
    assert_refused(square.replacen("data:;base64,", "geometry.bin#", 1), "was not read");
    assert_refused(&square[..square.len() / 2], "cut short");
    assert_refused(&file_of(cube(), Target::Glb)[..700], "cut short");
}
