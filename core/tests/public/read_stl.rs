use crate::support::documents::text_of;
use crate::support::*;

fn with_count(mut bytes: Vec<u8>, count: u32) -> Vec<u8> {
    bytes[80..84].copy_from_slice(&count.to_le_bytes());
    bytes
}

#[test]
fn binary_files_open_as_they_are_really_written() {
    let plain = stl(cube());
    assert_cube(&plain, false);
    assert_cube([b"solid", &plain[5..]].concat(), false);
    // In 32 bits, the bytes of 85,899,346 triangles wrap round to 4, and those of 2³¹ to none.
    for count in [0, 5, 13, 85_899_346, 1 << 31, u32::MAX] {
        assert_cube(with_count([b"solid", &plain[5..]].concat(), count), true);
    }
    for trailing in [&b"\n"[..], &[0; 100], &[b'x'; 150]] {
        assert_cube([&plain[..], trailing].concat(), true);
    }
}

#[test]
fn text_files_open_as_they_are_really_saved() {
    let text = text_of(cube(), Target::TEXT_STL);
    text_variants(&text)
        .into_iter()
        .for_each(|variant| assert_cube(variant, false));
    for variant in [
        text.replace("end", "end "),
        text.replace("normal 0 0", "normal nan -1.#IND"),
        text.replace('\n', " "),
        text.replace("vertex 0", "vertex -0.0e+000"),
        text.replace("endfacet", ""),
    ] {
        assert_cube(variant, false);
    }
    assert_cube(text.replace("10", "10,0"), true);
    assert_cube(text.replace("endsolid", ""), true);
}

#[test]
fn a_large_text_file_reads_the_same_in_any_style() {
    let text = text_of(ring(8000), Target::TEXT_STL);
    for variant in text_variants(&text)
        .into_iter()
        .chain([text.replace('\n', " ").into_bytes()])
    {
        assert!(opened(variant).shapes()[0].mesh() == opened(stl(ring(8000))).shapes()[0].mesh());
    }
    let broken = format!("{text}solid\nfacet\nvertex 1 2 x\nendsolid\n");
    assert_refused(
        &broken,
        &format!(
            "line {}: expected a coordinate, found \"x\"",
            text.lines().count() + 3
        ),
    );
}

#[test]
fn solids_are_named_parts() {
    let solid = |name: &str, x| {
        text_of(moved(cube(), [x, 0.0, 0.0]), Target::TEXT_STL).replacen(
            "solid ",
            &format!("solid {name}"),
            1,
        )
    };
    let parts = opened(solid("left vertex", 0.0) + &solid("right", 20.0)).parts();
    assert_eq!(
        parts
            .iter()
            .map(|part| (part.name.as_str(), part.triangles))
            .collect::<Vec<_>>(),
        [("left vertex", 12), ("right", 12)]
    );
}

#[test]
fn both_colour_conventions_are_read() {
    let first_color = |header: &[u8], word: u16| {
        let mut bytes = stl(cube());
        bytes[..header.len()].copy_from_slice(header);
        bytes[132..134].copy_from_slice(&word.to_le_bytes());
        color_at(&opened(bytes), 0, 0)
    };
    assert_eq!(first_color(b"", 0x801f), [0, 0, 255, 255]);
    assert_eq!(
        first_color(b"COLOR=\x01\x02\x03\xff", 0x001f),
        [255, 0, 0, 255]
    );
    assert_eq!(
        first_color(b"COLOR=\x01\x02\x03\xff", 0x801f),
        [1, 2, 3, 255]
    );
}

#[test]
fn a_triangle_that_is_not_finite_is_dropped_with_a_note() {
    let model =
        opened(text_of(cube(), Target::TEXT_STL).replacen("vertex 0 0 0", "vertex nan 0 inf", 1));
    assert_eq!(
        (
            model.triangle_count(),
            totals_of(&model).vertices,
            model.scene().notes().len()
        ),
        (11, 8, 1)
    );
}

#[test]
fn a_file_that_ends_inside_a_record_is_cut_short() {
    let (binary, text) = (
        [b"made by", &stl(cube())[7..]].concat(),
        text_of(cube(), Target::TEXT_STL),
    );
    for cut in [
        &binary[..40],
        &binary[..84],
        &binary[..100],
        &binary[..300],
        &with_count(binary.clone(), 0)[..300],
        &text.as_bytes()[..text.len() / 2 - 20],
    ] {
        assert_refused(cut, "cut short");
    }
    assert_refused("solid a\nendsolid a\n", "no triangles");
    assert_refused(with_count(binary[..84].to_vec(), 0), "no triangles");
}

#[test]
fn what_is_not_a_mesh_is_named() {
    let noise: Vec<u8> = std::iter::repeat_with({
        let mut random = fastrand::Rng::with_seed(1);
        move || random.u8(..)
    })
    .take(5084)
    .collect();
    let cases: [(&[u8], &str); 12] = [
        (b"", "empty"),
        (b"\n\n<!DOCTYPE html><html>", "web page"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:1",
            "Git LFS",
        ),
        (b"ISO-10303-21;\nHEADER;", "cut short"),
        (b"; generated\nG28\nG1 X1\n", "sliced job"),
        (b"1 2 3\n4 5 6\n7 8 9\n", "point cloud"),
        (b"v 1 2 3\nv 4 5 6\n", "point cloud"),
        (b"{\"message\": \"Not Found\"}", "JSON"),
        (&[0; 5000], "unfinished"),
        (&documents::png([0; 3]), "PNG"),
        (
            &documents::zip(&[("files/part.stl", b"x")]),
            "Unpack it and open files/part.stl",
        ),
        (&noise, "not a mesh"),
    ];
    cases
        .into_iter()
        .for_each(|(bytes, words)| assert_refused(bytes, words));
}

#[test]
fn a_garbled_corner_is_an_error_and_not_another_shape() {
    let text = String::from_utf8(file_of(cube(), Target::TEXT_STL)).unwrap();
    assert_refused(text.replacen("vertex", "vertx", 3), "no word \"vertex\"");
    assert_refused(
        text.replacen("vertex ", "vertex 1 ", 1),
        "line 4: a vertex has more than three",
    );
}

#[test]
fn oddities_of_a_binary_file_may_come_together() {
    for (says_solid, count, spare) in [false, true]
        .into_iter()
        .flat_map(|solid| [12_u32, 0].map(|count| [2, 30].map(|spare| (solid, count, spare))))
        .flatten()
    {
        let mut bytes = stl(cube());
        if says_solid {
            bytes[..11].copy_from_slice(b"solid part\n");
        }
        bytes[80..84].copy_from_slice(&count.to_le_bytes());
        bytes.resize(bytes.len() + spare, 0);
        assert_cube(bytes, true);
    }
}
