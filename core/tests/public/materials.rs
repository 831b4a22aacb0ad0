//! What the material does to a print: corners that warp, and holes that shrink.

use crate::sliced_with::*;
use crate::support::*;
use serde_json::json;

fn descriptions(scene: &Scene, options: &[(&str, &str)], kind: Kind) -> Vec<String> {
    let report = report_with(scene, options);
    let places = report
        .finding(kind)
        .into_iter()
        .flat_map(|finding| &finding.places);
    places
        .map(|place| serde_json::to_value(place).unwrap()["description"].to_string())
        .collect()
}

fn bar(length: f64, height: f64) -> Mesh {
    cuboid([0.0; 3], [length, 20.0, height])
}

/// A block 10 mm tall, with a hole of this outline and depth within it.
fn bored(outline: &[[f64; 2]], depth: f64) -> Mesh {
    joined([
        cuboid([-20.0, -20.0, -1.0], [20.0, 20.0, 9.0]),
        inverted(prism(outline, depth)),
    ])
}

#[test]
fn the_corners_of_a_long_tall_base_warp_by_the_material() {
    let turned = transformed(bar(140.0, 30.0), DAffine3::from_rotation_z(0.7));
    let post_on_plate = joined([bar(140.0, 2.0), cuboid([0.0; 3], [10.0, 10.0, 40.0])]);
    for (name, mesh, material, corners) in [
        ("long", bar(140.0, 30.0), "pla", 4),
        ("turned", turned, "pla", 4),
        ("short", bar(110.0, 30.0), "pla", 0),
        ("short, in ABS", bar(70.0, 30.0), "abs", 4),
        ("low", bar(200.0, 5.0), "abs", 0),
        ("low but for a post", post_on_plate, "abs", 0),
        ("round", prism(&circle(70.0, 64), 30.0), "abs", 0),
        ("flexible", bar(250.0, 30.0), "tpu", 0),
    ] {
        let found = descriptions(&scene_of(mesh), &[("material", material)], Kind::Warping);
        assert_eq!(found.len(), corners, "{name}");
    }
}

#[test]
fn a_brim_a_raft_or_resin_ends_warping() {
    let long = bar(140.0, 30.0);
    let warps = |scene: Scene, options| !descriptions(&scene, options, Kind::Warping).is_empty();
    assert!(warps(
        prusa(&long, "brim_width=5 brim_type=no_brim", &[]),
        &[]
    ));
    assert!(!warps(prusa(&long, "brim_width=5", &[]), &[]));
    assert!(!warps(prusa(&long, "raft_layers=3", &[]), &[]));
    assert!(!warps(bambu(&long, json!({"brim_type": "brim_ears"})), &[]));
    assert!(!warps(scene_of(long), &[("printer", "saturn 4")]));
}

#[test]
fn a_small_round_hole_is_given_with_the_width_to_expect() {
    let holes = |scene: Scene, options| descriptions(&scene, options, Kind::UndersizeHoles);
    let three_mm = bored(&circle(1.5, 32), 8.0);
    let found = holes(scene_of(three_mm.clone()), &[]);
    assert!(
        found.len() == 1 && found[0].contains("drawn 3 mm wide; expect about 2.6 mm"),
        "{found:?}"
    );

    let compensated = |mm: &str| holes(bambu(&three_mm, json!({"xy_hole_compensation": mm})), &[]);
    assert!(compensated("0.1")[0].contains("expect about 2.8 mm"));
    assert!(compensated("0.2").is_empty());
    assert!(holes(prusa(&three_mm, "xy_size_compensation=-0.2", &[]), &[]).is_empty());
    assert!(holes(scene_of(three_mm), &[("printer", "sl1")]).is_empty());
}

#[test]
fn a_hole_that_is_large_angular_shallow_or_leaning_is_not_undersize() {
    let leaning = DAffine3::from_rotation_y(0.3);
    for mesh in [
        bored(&circle(6.0, 64), 8.0),
        bored(&circle(3.0, 6), 8.0),
        bored(&circle(1.5, 32), 0.6),
        transformed(bored(&circle(1.5, 32), 8.0), leaning),
    ] {
        assert_eq!(
            descriptions(&scene_of(mesh), &[], Kind::UndersizeHoles),
            [""; 0]
        );
    }
}

#[test]
fn a_hole_is_one_place_however_many_slabs_it_passes() {
    let tower = joined([
        bored(&circle(1.5, 32), 8.0),
        cuboid([10.0, 10.0, 3.0], [30.0, 30.0, 5.0]),
    ]);
    assert_eq!(
        descriptions(&scene_of(tower), &[], Kind::UndersizeHoles).len(),
        1
    );
}
