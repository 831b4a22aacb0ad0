//! The estimate of the filament that a slicer extrudes.

use crate::sliced_with::*;
use crate::support::*;
use serde_json::json;

fn block() -> Mesh {
    cuboid([0.0; 3], [40.0, 30.0, 20.0])
}

fn filament_cm3(scene: &Scene) -> f64 {
    layer_totals(scene, &[]).filament_cm3.unwrap()
}

#[test]
fn a_block_takes_what_prusaslicer_extrudes() {
    for (settings, sliced_cm3) in [
        ("perimeters=2", 7.42),
        ("perimeters=5 fill_density=40%", 14.10),
        ("fill_density=0% top_solid_layers=0", 3.10),
        ("brim_width=10", 7.77),
        (
            "spiral_vase=1 perimeters=1 fill_density=0% top_solid_layers=0",
            2.05,
        ),
    ] {
        assert_near(
            filament_cm3(&prusa(&block(), settings, &[])),
            sliced_cm3,
            0.05,
        );
    }
}

#[test]
fn what_is_all_wall_or_all_skin_is_solid() {
    for (scene, cm3) in [
        (scene_of(cuboid([0.0; 3], [100.0, 1.5, 100.0])), 15.0),
        (scene_of(cuboid([0.0; 3], [100.0, 100.0, 1.8])), 18.0),
        (prusa(&block(), "fill_density=100%", &[]), 24.0),
        (prusa(&block(), "perimeters=1000000", &[]), 24.0),
        (prusa(&block(), "bottom_solid_layers=1000000", &[]), 24.0),
    ] {
        assert_near(filament_cm3(&scene), cm3, 1e-6);
    }
}

#[test]
fn overlaps_count_once_and_copies_count_each() {
    let one = filament_cm3(&scene_of(block()));
    let halves = joined([
        cuboid([0.0; 3], [30.0, 30.0, 20.0]),
        cuboid([10.0, 0.0, 0.0], [40.0, 30.0, 20.0]),
    ]);
    assert_near(filament_cm3(&scene_of(halves)), one, 1e-6);
    assert_near(
        filament_cm3(&instanced(
            block(),
            &[at(0.0, 0.0, 0.0), at(50.0, 0.0, 0.0)],
        )),
        2.0 * one,
        1e-9,
    );
}

#[test]
fn a_turn_or_a_far_speck_hardly_changes_it() {
    let one = filament_cm3(&scene_of(block()));
    // At the last two angles its walls lie along the scan lines, which is the worst case.
    for (degrees, tolerance) in [(10_f64, 0.03), (45.0, 0.03), (31.72, 0.15), (121.72, 0.15)] {
        let turned = transformed(block(), DAffine3::from_rotation_z(degrees.to_radians()));
        assert_near(filament_cm3(&scene_of(turned)), one, tolerance);
    }
    let with_speck = joined([block(), cuboid([900.0, 900.0, 0.0], [901.0, 901.0, 1.0])]);
    assert_near(filament_cm3(&scene_of(with_speck)), one, 0.02);
}

#[test]
fn its_grams_follow_the_material_and_resin_has_none() {
    let in_abs = layer_totals(&scene_of(block()), &[("material", "abs")]);
    assert_near(
        in_abs.filament_g.unwrap(),
        1.04 * in_abs.filament_cm3.unwrap(),
        1e-9,
    );
    let in_resin = layer_totals(&scene_of(block()), &[("printer", "sl1")]);
    assert_eq!((in_resin.filament_cm3, in_resin.filament_g), (None, None));
}

#[test]
fn an_automatic_brim_is_added_only_to_what_might_topple() {
    let brim_mm3 = |mesh: Mesh| {
        let with = |brim: &str| {
            filament_cm3(&bambu(
                &mesh,
                json!({"brim_type": brim, "inner_wall_speed": "300"}),
            ))
        };
        1000.0 * (with("auto_brim") - with("no_brim"))
    };
    assert_eq!(brim_mm3(block()), 0.0);
    // 300 mm/s × (80 mm)² × 12 / (10 mm)³ / 1,920 gives 12 mm on each side.
    assert_near(
        brim_mm3(cuboid([0.0; 3], [10.0, 10.0, 80.0])),
        (34.0 * 34.0 - 100.0) * 0.2,
        0.01,
    );
}
