use crate::support::documents::{gltf, gltf_square};
use crate::support::*;
use serde_json::json;

const SQUARE: [u8; 6] = [0, 1, 2, 0, 2, 3];

#[test]
fn metres_with_y_up_become_mm_with_z_up() {
    let bounds = opened(gltf_square(
        4,
        &SQUARE,
        json!({ "mesh": 0, "translation": [0, 0, 2], "scale": [3, 1, 1] }),
    ))
    .bounds();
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
            (
                totals.triangles,
                totals.area_mm2,
                totals.boundary_edges,
                totals.misoriented_edges
            ),
            (2, 1e6, 4, 0)
        );
    }
}

#[test]
fn quantized_sparse_and_instanced_accessors_are_read() {
    let (positions, patch, shifts): ([i16; 9], [i16; 3], [f32; 6]) = (
        [0, 0, 0, 32767, 0, 0, 0, 0, 0],
        [0, -32767, 0],
        [0.0, 0.0, 0.0, 5.0, 0.0, 0.0],
    );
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
        (
            totals.triangles,
            totals.area_mm2,
            totals.bbox_mm.max.x,
            totals.bbox_mm.min.z
        ),
        (2, 1e6, 6000.0, -1000.0)
    );
}

#[test]
fn bad_files_say_what_is_wrong() {
    let square = gltf_square(4, &SQUARE, json!({ "mesh": 0 }));
    let requiring =
        |name: &str| square.replacen('{', &format!("{{\"extensionsRequired\":[\"{name}\"],"), 1);

    assert_refused(requiring("ACME_future"), "ACME_future");
    assert_refused(gltf_square(4, &[0, 1, 9], json!({ "mesh": 0 })), "vertex 9");
    assert_refused(
        square.replace(
            "\"nodes\":[{",
            "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"children\":[0],",
        ),
        "contains itself",
    );
    assert_refused(
        square
            .replace("\"bufferView\":0,", "")
            .replace("\"count\":4", "\"count\":4000000000"),
        "limit",
    );
    assert_refused(
        square.replacen("data:;base64,", "geometry.bin#", 1),
        "was not read",
    );
    assert_refused(&square[..square.len() / 2], "cut short");
    assert_refused(&file_of(cube(), Target::GLB)[..700], "cut short");
}

/// The unit square with a morph target that doubles its width, a skin that does nothing, and `changes` merged in.
fn posed_square(changes: serde_json::Value) -> String {
    let positions: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    let widening: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let mut document = json!({
        "meshes": [{ "weights": [0], "primitives": [{
            "attributes": { "POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4 }, "indices": 1, "targets": [{ "POSITION": 2 }],
        }] }],
        "skins": [{ "joints": [1] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR" },
            { "bufferView": 2, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 3, "componentType": 5121, "count": 4, "type": "VEC4" },
            { "bufferView": 4, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4" },
        ],
    });
    for (pointer, value) in changes.as_object().unwrap() {
        match document.pointer_mut(pointer) {
            Some(old) => *old = value.clone(),
            None => document[&pointer[1..]] = value.clone(),
        }
    }
    let weights = [255, 0, 0, 0].repeat(4);
    gltf(
        document,
        &[
            bytemuck::cast_slice(&positions),
            &SQUARE,
            bytemuck::cast_slice(&widening),
            &[0; 16],
            &weights,
        ],
    )
}

#[test]
fn morph_weights_and_skins_are_applied() {
    let width = |changes| opened(posed_square(changes)).bounds().size().x;
    assert_eq!(
        width(json!({ "/nodes": [{ "mesh": 0 }, {}], "/meshes/0/weights": [1] })),
        2000.0
    );
    assert_eq!(
        width(json!({ "/nodes": [{ "mesh": 0, "weights": [0.5] }, {}], "/meshes/0/weights": [1] })),
        1500.0
    );
    // A skinned node's own transform does not count; its joints' do.
    assert_eq!(
        width(
            json!({ "/nodes": [{ "mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01] }, { "scale": [3, 1, 1] }] })
        ),
        3000.0
    );
}

#[test]
fn hidden_nodes_are_left_out_with_a_note() {
    let hidden =
        json!({ "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } });
    for node in [
        hidden,
        json!({ "mesh": 0, "scale": [0, 0, 0], "translation": [9, 9, 9] }),
    ] {
        let model = opened(posed_square(
            json!({ "/nodes": [{ "mesh": 0 }, node], "/extensionsRequired": ["KHR_node_visibility"] }),
        ));
        assert_eq!(model.triangle_count(), 2);
        assert!(
            model
                .scene()
                .notes()
                .iter()
                .any(|note| note.message.contains("hid")),
            "{:?}",
            model.scene().notes()
        );
    }
}

#[test]
fn a_whole_number_may_be_written_with_a_fraction_or_an_exponent() {
    let square = gltf_square(4, &SQUARE, json!({ "mesh": 0 }));
    assert_eq!(
        totals(
            square
                .replace("\"count\":4", "\"count\":4.0")
                .replace("5126", "5.126e3")
        ),
        totals(&square)
    );
    assert_refused(square.replace("\"count\":4", "\"count\":4.5"), "4.5");
}
