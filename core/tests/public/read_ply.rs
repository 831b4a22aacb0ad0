use crate::support::documents::TEXT_PLY;
use crate::support::*;

#[test]
fn text_opens_as_it_is_really_saved() {
    assert_cube(TEXT_PLY, false);
    text_variants(TEXT_PLY)
        .into_iter()
        .for_each(|variant| assert_cube(variant, false));
}

#[test]
fn big_endian_records_with_unknown_properties_are_read() {
    let header = "ply\nformat binary_big_endian 1.0\nelement vertex 8\nproperty short quality\nproperty double x\nproperty double y\nproperty double z\n\
        element face 12\nproperty list ushort uchar vertex_index\nend_header\n";
    let mut bytes = header.as_bytes().to_vec();
    cube().positions.iter().for_each(|point| {
        bytes.extend(
            [10, 10]
                .into_iter()
                .chain(point.to_array().into_iter().flat_map(f64::to_be_bytes)),
        )
    });
    cube().indices().iter().for_each(|triangle| {
        bytes.extend(
            [0, 3]
                .into_iter()
                .chain(triangle.map(|vertex| vertex as u8)),
        )
    });
    assert_cube(&bytes, true);
    assert_refused(&bytes[..bytes.len() - 2], "ends inside face 12 of 12");
}

#[test]
fn strips_restart_and_alternate() {
    let text = TEXT_PLY
        .replace("face 6", "tristrips 1")
        .replace("list uchar", "list int");
    let text = format!(
        "{}9 0 1 2 3 -1 4 5 6 7\n",
        &text[..text.find("4 0 2 3 1").unwrap()]
    );
    assert_eq!(
        opened(text).shapes()[0].mesh().indices(),
        [[0, 1, 2], [1, 3, 2], [4, 5, 6], [5, 7, 6]]
    );
}

#[test]
fn bad_files_say_what_is_wrong() {
    assert_refused(TEXT_PLY.replace("face 6", "face 0"), "point cloud");
    assert_refused(
        TEXT_PLY.replace("4 1 3 7 5", "4 1 3 7 8"),
        "face 6: it names vertex 8",
    );
    assert_refused(TEXT_PLY.replace("10 10 10", "10 ten 10"), "line 17");
    assert_refused(TEXT_PLY.replace("vertex 8", "vertex 5000000"), "cut short");
    assert_refused(&TEXT_PLY[..60], "cut short");
}

#[test]
fn values_that_the_header_does_not_declare_never_become_faces() {
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 2\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n9 0 0\n0 9 0\n";
    let scene = read_bytes(format!("{header}3 0 2 1 0 0 0\n3 0 1 2 0 0 0\n").as_bytes()).unwrap();
    assert_eq!(
        (scene.first_mesh().unwrap().indices(), scene.notes().len()),
        (&[[0, 2, 1], [0, 1, 2]][..], 1)
    );
    assert_refused(
        format!("{header}3 0 2 1 0 0 0 3 0 1 2 0 0 0\n"),
        "more values than its header",
    );
    assert_eq!(totals(format!("{header}3 0 2 1 3 0 1 2\n")).triangles, 2);
}

#[test]
fn a_property_of_64_bits_is_read_past() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty int64 label\nproperty float x\nproperty float y\n\
        property float z\nelement face 1\nproperty list uchar uint64 vertex_indices\nend_header\n";
    let vertex =
        |point: [f32; 3]| [&(-5_i64).to_le_bytes()[..], bytemuck::cast_slice(&point)].concat();
    let vertices = [[0.0; 3], [4.0, 0.0, 0.0], [0.0, 3.0, 0.0]]
        .map(vertex)
        .concat();
    let file = [
        header.as_bytes(),
        &vertices,
        &[3],
        bytemuck::cast_slice(&[0_u64, 1, 2]),
    ]
    .concat();
    assert_eq!(totals(file).area_mm2, 6.0);
}
