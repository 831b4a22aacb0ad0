use crate::support::documents::{png, text_of};
use crate::support::*;
use std::fs;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nvn 0 0 1\n";

#[test]
fn it_opens_as_it_is_really_saved() {
    let text = text_of(cube(), Target::OBJ);
    text_variants(&text)
        .into_iter()
        .for_each(|variant| assert_cube(variant, false));
    assert_cube(
        text.replace("f 1 ", "f 1 \\\r\n ")
            .replace('\n', " # note\n")
            .replace("\\\r # note", "\\\r"),
        false,
    );
    let (faces, rest): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with('f'));
    assert_cube([faces, rest].concat().join("\n"), false);
}

#[test]
fn every_corner_form_gives_the_same_face() {
    for face in [
        "1 2 3 4",
        "1/1 2/2 3/1 4/2",
        "1//1 2//1 3//1 4//1",
        "1/1/1 2/2/1 3/1/1 4/2/1",
        "-4/-2/-1 -3/-1/-1 -2/-1/-1 -1/-1/-1",
        "1/ 2// 3/0/0 4",
    ] {
        assert_eq!(
            opened(format!("{SQUARE}f {face}\nv 9 9 9\n")).shapes()[0]
                .mesh()
                .indices(),
            [[0, 1, 2], [0, 2, 3]],
            "{face}"
        );
    }
}

#[test]
fn negative_indices_count_back_across_a_large_file() {
    let loose = ring(20_000).unshared();
    let face = |corners: &[DVec3]| {
        corners
            .iter()
            .map(|point| format!("v {} {} {}\n", point.x, point.y, point.z))
            .collect::<String>()
            + "f -3 -2 -1\n"
    };
    let text: String = loose.positions.chunks(3).map(face).collect();
    assert!(read_bytes(text.as_bytes()).unwrap().first_mesh() == Some(&loose));
    assert_refused(
        format!("{text}f 1 2 999999\n"),
        &format!("line {}: it names vertex 999999", text.lines().count() + 1),
    );
}

#[test]
fn any_polygon_is_covered_exactly_with_no_degenerate_triangle() {
    for seed in 0..200 {
        // A skyline has concave corners, and corners in line with their neighbours and with others.
        let mut random = fastrand::Rng::with_seed(seed);
        let heights: Vec<f64> = (0..random.usize(1..12))
            .map(|_| f64::from(random.u8(1..4)))
            .collect();
        let roofs = heights
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(x, &y)| [[x as f64 + 1.0, y], [x as f64, y]]);
        let mut outline: Vec<_> = (0..=heights.len())
            .map(|x| [x as f64, 0.0])
            .chain(roofs)
            .collect();
        outline.dedup();
        let start = random.usize(..outline.len());
        outline.rotate_left(start);
        let turn = DQuat::from_scaled_axis(
            DVec3::new(random.f64(), random.f64(), random.f64()) * 4.0 * (seed % 2) as f64,
        );
        let vertices: String = outline
            .iter()
            .map(|&[x, y]| turn * DVec3::new(x, y, 0.0))
            .map(|point| format!("v {} {} {}\n", point.x, point.y, point.z))
            .collect();
        let totals = totals(format!(
            "{vertices}f {}\n",
            (1..=outline.len())
                .map(|index| index.to_string())
                .collect::<Vec<_>>()
                .join(" ")
        ));
        assert_eq!(
            (
                totals.triangles,
                totals.degenerate_triangles,
                totals.boundary_edges
            ),
            (outline.len() - 2, 0, outline.len()),
            "seed {seed}"
        );
        assert_near(totals.area_mm2, heights.iter().sum(), 1e-9);
    }
}

#[test]
fn a_polygon_with_a_keyhole_leaves_the_hole_open() {
    let text = "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nv 3 3 0\nv 3 6 0\nv 6 6 0\nv 6 3 0\nf 1 2 3 4 1 5 6 7 8 5\n";
    assert_eq!(
        (
            totals(text).triangles,
            totals(text).area_mm2,
            totals(text).degenerate_triangles
        ),
        (8, 72.0, 0)
    );
}

#[test]
fn groups_lines_and_vertex_colours_are_kept() {
    let model = opened(
        "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 1 1 0 0 0 1\nv 0 1 0\no lid\nf 1 2 3\ng hinge pin\nf 1 3 4\nl 1 2 3\n",
    );
    assert_eq!(
        model
            .parts()
            .iter()
            .map(|part| part.name.as_str())
            .collect::<Vec<_>>(),
        ["lid", "lid / hinge pin"]
    );
    assert_eq!(
        model.shapes()[0].mesh().lines,
        [[0, 1], [1, 2]].map(|line| line.map(VertexId))
    );
    assert_eq!(
        model.colors_of(model.shape(0), TriangleId(0)),
        [[255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]]
    );
}

#[test]
fn errors_name_the_line() {
    assert_refused(format!("{SQUARE}f 1 2 0\n"), "line 8");
    assert_refused(format!("{SQUARE}f 1 2 -5\n"), "line 8");
    assert_refused("v 0 0 0\r\nv 1 x 0\r\n", "line 2");
    assert_refused(format!("{SQUARE}f 1 2 3\nv 1 1"), "cut short");
    assert_refused(format!("{SQUARE}f 1 2 3\nf 1 3"), "cut short");
}

fn with_texture_named(name: &str, setup: impl Fn(&std::path::Path)) -> Scene {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("home/model");
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join("a.obj"),
        format!("mtllib my look.mtl\n{SQUARE}usemtl red\nf 1 2 3\nusemtl wood\nf 1/1 3/2 4/2\n"),
    )
    .unwrap();
    fs::write(
        folder.join("My Look.MTL"),
        format!("newmtl red\r\nKd 1 0 0\r\nnewmtl wood\r\nmap_Kd -s 1 1 1 {name}\r\n"),
    )
    .unwrap();
    setup(&folder);
    read_file(&folder.join("a.obj"), &Progress::default()).unwrap()
}

#[test]
fn materials_and_textures_come_from_beside_the_file() {
    for name in ["oak grain.png", "C:\\Users\\me\\oak grain.png"] {
        let scene = with_texture_named(name, |folder| {
            fs::write(folder.join("oak grain.png"), png([1, 2, 3])).unwrap()
        });
        let model = placed(scene.clone());
        assert_eq!(
            (color_at(&model, 0, 0), texture_at(&model, 1)),
            ([255, 0, 0, 255], Some(0))
        );
        assert_eq!((scene.sources()[1..].len(), scene.notes().len()), (2, 0));
    }
}

#[test]
fn a_sidecar_is_only_a_nearby_regular_file_and_a_missing_one_is_a_note() {
    let setup = |folder: &std::path::Path| {
        ["../../private.png", "../private.png"]
            .iter()
            .for_each(|name| fs::write(folder.join(name), png([0; 3])).unwrap());
        fs::create_dir(folder.join("folder.png")).unwrap();
    };
    for name in [
        "gone.png",
        "../../private.png",
        "../private.png",
        "folder.png",
        "/dev/zero",
        "https://example.invalid/a.png",
    ] {
        let scene = with_texture_named(name, setup);
        assert_eq!(
            (scene.textures().len(), scene.notes().len()),
            (0, 1),
            "{name}"
        );
    }
}

#[test]
fn a_mistake_on_an_unended_last_line_is_not_called_a_cut() {
    assert_refused("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 0 1 2", "counted from 1");
}

#[test]
fn names_in_a_windows_code_page_stay_apart() {
    let obj = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no T\xfcr\nf 1 2 3\no T\xf6r\nf 1 2 4\n";
    let names: Vec<_> = opened(obj)
        .parts()
        .into_iter()
        .map(|part| part.name)
        .collect();
    assert_eq!(names, ["Tür", "Tör"]);

    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("Gehäuse.mtl"),
        b"newmtl \xd1\xe8\nKd 0 0 1\nnewmtl \xc1\xe5\nKd 1 1 1\n",
    )
    .unwrap();
    let obj = b"mtllib Geh\xe4use.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl \xd1\xe8\nf 1 2 3\nusemtl \xc1\xe5\nf 1 3 2\n";
    fs::write(folder.path().join("a.obj"), obj).unwrap();
    let model = placed(read_file(&folder.path().join("a.obj"), &Progress::default()).unwrap());
    assert_eq!(
        [0, 1].map(|id| color_at(&model, id, 0)),
        [[0, 0, 255, 255], [255; 4]]
    );
}

#[test]
fn a_unit_in_onshapes_comment_is_used() {
    let bar = text_of(cuboid([0.0; 3], [0.04, 0.012, 0.008]), Target::OBJ);
    let body: String = bar
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| format!("{line}\n"))
        .collect();
    assert_near(
        totals(format!("# File units = meters\n{body}"))
            .volume_mm3
            .unwrap(),
        3840.0,
        1e-9,
    );
}
