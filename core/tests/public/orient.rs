//! The best way up, and scaling.

use crate::support::*;
use std::f64::consts::FRAC_PI_2;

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
        size("10MM", DQuat::from_rotation_x(FRAC_PI_2)),
        [2.5, 10.0, 5.0]
    );
    assert!(
        ["0", "-1", "nan", "1e9", "2in", ""]
            .iter()
            .all(|text| text.parse::<Scale>().is_err())
    );
}

fn resin() -> Printer {
    Printer {
        nozzle_mm: None,
        layer_height_mm: Some(0.2),
        ..Printer::default()
    }
}

/// The kinds that the check warns of, once the mesh is stood in a pose.
fn warnings_in(pose: &Orientation, mesh: &Mesh, printer: &Printer) -> Vec<Kind> {
    let stood = edited(scene_of(mesh.clone()), &[Edit::Turn(pose.turn())]);
    let report = checked_with(&stood, printer.clone());
    let problems = report.findings.iter().filter(|found| found.is_prominent());
    problems.map(|finding| finding.kind).collect()
}

#[test]
fn every_pose_that_is_offered_fits_the_bed() {
    let panel = cuboid([0.0; 3], [90.0, 90.0, 8.0]);
    let narrow = with_bed([100.0, 40.0, 100.0]);
    assert_eq!(best(panel.clone(), &Printer::default())[0].height_mm, 8.0);
    let ways = ways_up(panel.clone(), &narrow);
    assert_eq!((ways.poses[0].height_mm, ways.shortfall), (90.0, None));
    for pose in &ways.poses {
        assert_eq!(warnings_in(pose, &panel, &narrow), []);
    }
    let ways = ways_up(panel, &with_bed([50.0; 3]));
    assert_eq!(ways.shortfall, Some(Shortfall::TooLarge));
    assert!(!ways.poses[0].fits);
}

#[test]
fn for_resin_no_pose_is_a_suction_cup() {
    let tray = pocketed_plate(60.0, 3.0);
    let flat = best(tray.clone(), &Printer::default())[0];
    assert!(warnings_in(&flat, &tray, &resin()).contains(&Kind::SuctionCups));
    let ways = ways_up(tray.clone(), &resin());
    assert!(ways.shortfall.is_none() && !ways.poses.is_empty());
    for pose in &ways.poses {
        assert!(!warnings_in(pose, &tray, &resin()).contains(&Kind::SuctionCups));
    }
}

#[test]
fn a_part_that_only_balances_gets_no_pose_unless_it_can_be_raised() {
    let ways = ways_up(jack(), &Printer::default());
    assert_eq!(
        (ways.poses, ways.shortfall),
        (vec![], Some(Shortfall::PoorBedContact))
    );
    let raised = ways_up(jack(), &resin());
    assert_eq!(raised.shortfall, None);
    assert!(raised.poses[0].supports && !raised.poses[0].stands);
}

#[test]
fn a_pose_that_topples_is_offered_only_where_no_other_fits() {
    let mast = cuboid([0.0; 3], [4.0, 4.0, 150.0]);
    let ways = ways_up(mast.clone(), &Printer::default());
    assert!(ways.poses.iter().all(|pose| pose.height_mm < 5.0));
    let ways = ways_up(mast, &with_bed([20.0, 20.0, 200.0]));
    assert_eq!(ways.shortfall, Some(Shortfall::PoorBedContact));
    assert!(ways.poses[0].fits && !ways.poses[0].stands);
}

#[test]
fn a_spire_that_would_sway_is_laid_down() {
    let spire = joined([
        cuboid([0.0; 3], [40.0, 40.0, 4.0]),
        cuboid([0.0; 3], [2.0, 2.0, 120.0]),
    ]);
    let printer = Printer::default();
    assert!(
        checked(&model(spire.clone()))
            .finding(Kind::Unsteady)
            .is_some()
    );
    let ways = ways_up(spire.clone(), &printer);
    assert!(ways.shortfall.is_none() && ways.poses[0].height_mm < 50.0);
    for pose in &ways.poses {
        assert_eq!(warnings_in(pose, &spire, &printer), []);
    }
}

#[test]
fn each_object_gets_its_own_pose_and_none_collide() {
    let on_end = DAffine3::from_rotation_y(FRAC_PI_2);
    let places = [
        DAffine3::IDENTITY,
        at(0.0, 14.0, 0.0) * DAffine3::from_rotation_x(FRAC_PI_2) * at(0.0, 0.0, -13.0),
        at(55.0, 0.0, 70.0) * on_end,
        at(55.0, 28.0, 70.0) * DAffine3::from_rotation_z(1.0) * on_end,
    ];
    let scene = instanced(table(40.0), &places);
    let model = placed(scene.clone());
    let all = WaysUp::of_each_object(&model, &Printer::default(), &Progress::default()).unwrap();
    let turn_of = |ways: &WaysUp| (model.object_of(ways.placement), ways.poses[0].turn());
    let recipe = Recipe::default().turned_further(&scene, all.iter().map(turn_of));
    let stood = edited(scene, &recipe.edits);
    for Placement { bounds, .. } in stood.placements() {
        assert_near(bounds.size().z, 13.0, 1e-9);
        assert!((bounds.min.z - model.bounds().min.z).abs() < 1e-9);
    }
    assert_eq!(checked(&stood).judgement().headline, "Will print");
}

#[test]
fn turns_of_an_object_add_up_and_cancel_out() {
    let scene = instanced(cube(), &[at(0.0, 0.0, 0.0), at(30.0, 0.0, 0.0)]);
    let turn = DQuat::from_rotation_x(0.7);
    let once = Recipe::default().turned_further(&scene, [(1, turn)]);
    let turned = edited(scene.clone(), &once.edits);
    assert_eq!(turned.placements()[0].transform, DAffine3::IDENTITY);
    assert!(turned.placements()[1].bounds.size().z > 14.0);
    assert!(
        !once
            .turned_further(&scene, [(1, turn.inverse())])
            .is_turned()
    );
    // A later save may have fewer objects.
    assert_eq!(
        edited(scene_of(cube()), &once.edits).bounds().size().z,
        10.0
    );
}
