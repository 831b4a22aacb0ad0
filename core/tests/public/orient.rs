//! The best way up, and scaling.

use crate::support::*;

fn ways_up(mesh: Mesh, printer: &Printer) -> WaysUp {
    WaysUp::of_object(&model(mesh), 0, printer, &Progress::default()).unwrap()
}

fn best(mesh: Mesh, printer: &Printer) -> Vec<Orientation> {
    ways_up(mesh, printer).poses
}

#[test]
fn a_table_at_any_angle_is_laid_on_its_top() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..6 {
        let turn =
            DQuat::from_scaled_axis(DVec3::new(random.f64(), random.f64(), random.f64()) * 3.0);
        let mesh = transformed(table(40.0), DAffine3::from_quat(turn));
        let first = best(mesh.clone(), &Printer::default())[0];
        assert!(
            first.down.abs_diff_eq(turn * DVec3::Z, 1e-6) && !first.supports,
            "{first:?}"
        );
        assert_near(first.bed_contact_mm2, 50.0 * 10.2, 1e-6);
        let stood = checked(&edited(scene_of(mesh), &[Edit::Turn(first.turn())]));
        assert_eq!(stood.judgement().headline, "Will print");
        assert_near(stood.totals.bbox_mm.size().z, first.height_mm, 1e-9);
    }
}

#[test]
fn a_tie_keeps_the_pose_and_a_bridge_is_no_support() {
    assert_eq!(
        best(cube(), &Printer::default())
            .iter()
            .map(Orientation::turn)
            .collect::<Vec<_>>(),
        [DQuat::IDENTITY]
    );
    let hollow = best(
        joined([
            cuboid([0.0; 3], [40.0, 14.0, 10.0]),
            inverted(cuboid([2.0; 3], [38.0, 12.0, 8.0])),
        ]),
        &Printer::default(),
    )[0];
    assert!(
        !hollow.supports && hollow.overhang_area_mm2 >= 216.0,
        "{hollow:?}"
    );
}

#[test]
fn a_scale_is_a_factor_or_the_height_before_any_turn() {
    let size = |text: &str, turn: DQuat| {
        let recipe = Recipe {
            edits: vec![Edit::Scale(text.parse().unwrap())],
            ..Recipe::default()
        }
        .turned(turn);
        edited(
            scene_of(cuboid([0.0; 3], [10.0, 20.0, 40.0])),
            &recipe.edits,
        )
        .bounds()
        .size()
        .to_array()
    };
    assert_eq!(
        [size("2", DQuat::IDENTITY), size("50 %", DQuat::IDENTITY)],
        [[20.0, 40.0, 80.0], [5.0, 10.0, 20.0]]
    );
    assert_eq!(
        size("10MM", DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2)),
        [2.5, 10.0, 5.0]
    );
    assert!(
        ["0", "-1", "nan", "1e9", "2in", ""]
            .iter()
            .all(|text| text.parse::<Scale>().is_err())
    );
}
