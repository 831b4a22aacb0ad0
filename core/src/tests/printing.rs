//! Intersections, walls, overhangs and fit.

use crate::tests::support::*;

fn report(mesh: Mesh) -> Report {
    checked(&model(mesh))
}

fn thin(model: &Model) -> (f64, Option<f64>) {
    checked(model)
        .totals
        .walls
        .map(|walls| (walls.thin_area_mm2, walls.min_wall_mm))
        .unwrap()
}

fn one_object(meshes: [Mesh; 2]) -> Model {
    let [first, second] = meshes;
    let mut scene = scene_of(first);
    scene.add_object(scene_of(second).geometries.remove(0));
    scene.instances[1].object = 0;
    placed(scene)
}

#[test]
fn sound_parts_raise_nothing() {
    assert_eq!(kinds(&report(cube())), []);
    for mesh in [
        prism(&circle(10.0, 200), 5.0),
        prism(&[[0.0, 0.0], [20.0, 0.0], [10.0, 17.0]], 5.0),
    ] {
        assert_eq!(report(mesh).verdict(), Verdict::Pass);
    }
}

#[test]
fn overlapping_shells_differ_from_a_shell_that_cuts_itself() {
    let overlap = report(joined([cube(), moved(cube(), [4.0, 3.0, 6.0])]));
    let found = overlap.finding(Kind::OverlappingShells).unwrap();
    assert_eq!((found.place_count, overlap.verdict()), (1, Verdict::Pass));
    assert_near(found.places[0].length_mm, 2.0 * (6.0 + 7.0 + 4.0), 1e-6);
    assert!(kinds(&report(dented(cube(), 12.0))).contains(&Kind::SelfIntersections));
}

#[test]
fn objects_collide_when_they_overlap_and_not_when_they_touch() {
    let collides = |second: DAffine3| {
        checked(&placed(instanced(cube(), &[DAffine3::IDENTITY, second])))
            .finding(Kind::Collisions)
            .is_some()
    };
    let bar = at(-20.0, 1.0, 1.0) * DAffine3::from_scale(DVec3::new(9.0, 0.1, 0.1));
    assert!(
        [
            at(5.0, 0.0, 0.0),
            at(9.0, 9.0, 9.0),
            DAffine3::IDENTITY,
            bar,
            at(4.0, 4.0, 4.0) * DAffine3::from_scale(DVec3::splat(0.2))
        ]
        .into_iter()
        .all(collides)
    );
    assert!(
        ![
            at(10.0, 0.0, 0.0),
            at(3.0, 10.0, 4.0),
            at(17.0, 6.0, 0.0) * DAffine3::from_rotation_z(0.7)
        ]
        .into_iter()
        .any(collides)
    );
    assert!(
        checked(&one_object([cube(), moved(cube(), [5.0, 0.0, 0.0])]))
            .finding(Kind::Collisions)
            .is_none()
    );
}

#[test]
fn a_thin_plate_counts_both_sides_and_a_wall_at_the_limit_is_sound() {
    let plate = report(cuboid([0.0; 3], [40.0, 40.0, 0.3]));
    assert_near(plate.totals.walls.unwrap().thin_area_mm2, 3200.0, 1e-9);
    assert_near(plate.totals.walls.unwrap().min_wall_mm.unwrap(), 0.3, 1e-9);
    assert_eq!(
        (plate.verdict(), plate.findings[0].place_count),
        (Verdict::Pass, 1)
    );
    assert_eq!(
        thin(&model(cuboid([0.0; 3], [40.0, 40.0, 0.8]))),
        (0.0, None)
    );
}

#[test]
fn a_small_thin_spot_under_a_huge_triangle_is_found() {
    for width in [4.0, 0.5] {
        let (area, thinnest) = thin(&model(pocketed_plate(width, 4.8)));
        assert_near(area, 2.0 * width * width, 1e-6);
        assert_near(thinnest.unwrap(), 0.2, 1e-6);
    }
}

#[test]
fn a_finely_meshed_shell_is_measured_too() {
    let tube = |radius| prism(&circle(radius, 400), 0.2 + radius * 2.0);
    let (area, thinnest) = thin(&model(joined([
        tube(10.0),
        moved(inverted(tube(9.5)), [0.0, 0.0, 0.5]),
    ])));
    assert_near(
        area,
        2.0 * std::f64::consts::TAU * (9.75 * 19.2 + 9.5 * 9.5),
        0.02,
    );
    assert_near(thinnest.unwrap(), 0.5, 0.01);
}

#[test]
fn gaps_inlays_and_small_sharp_tips_are_no_thin_walls() {
    let inlay = |z: f64| cuboid([2.0, 2.0, z], [8.0, 8.0, z + 0.2]);
    assert_eq!(
        thin(&model(joined([cube(), moved(cube(), [10.1, 0.0, 0.0])]))).1,
        None
    );
    assert_eq!(thin(&model(joined([cube(), inlay(9.9)]))).1, None);
    assert_eq!(thin(&one_object([cube(), inlay(10.0)])).1, None);
    assert!(thin(&one_object([cube(), inlay(10.5)])).1.is_some());
    assert_eq!(
        thin(&model(prism(&[[0.0, 0.0], [40.0, -9.0], [40.0, 9.0]], 1.0))).1,
        None
    );
}

#[test]
fn a_wall_goes_on_through_the_faces_of_a_solid_that_is_buried_in_it() {
    let plate = cuboid([0.0; 3], [40.0, 40.0, 0.6]);
    let peg = cuboid([10.0, 10.0, 0.2], [20.0, 20.0, 0.4]);
    let (area, thinnest) = thin(&model(joined([plate, peg])));
    assert_near(area, 3200.0, 1e-6);
    assert_near(thinnest.unwrap(), 0.6, 1e-6);
}

#[test]
fn walls_are_measured_as_placed() {
    for scale in [
        DVec3::new(1.0, 1.0, 0.05),
        DVec3::new(-1.0, 1.0, 0.05),
        DVec3::splat(0.05),
    ] {
        assert_near(
            thin(&placed(instanced(cube(), &[DAffine3::from_scale(scale)])))
                .1
                .unwrap(),
            0.5,
            1e-9,
        );
    }
}

#[test]
fn overhangs_leave_out_the_bed_and_the_limit_itself() {
    let overhangs = |mesh| {
        report(mesh)
            .totals
            .overhangs
            .map(|totals| [totals.overhang_area_mm2, totals.bed_contact_mm2].map(f64::round))
            .unwrap()
    };
    assert_eq!(
        overhangs(upright(&[
            [5.0, 10.0],
            [20.0, 10.0],
            [20.0, 15.0],
            [0.0, 15.0],
            [0.0, 0.0],
            [5.0, 0.0]
        ])),
        [150.0, 50.0]
    );
    assert_eq!(
        overhangs(upright(&[
            [0.0, 0.0],
            [5.0, 0.0],
            [15.0, 10.0],
            [0.0, 10.0]
        ])),
        [0.0, 50.0]
    );

    assert_near(
        checked(&edited(
            scene_of(cube()),
            &[Edit::Turn(DQuat::from_rotation_x(0.3))],
        ))
        .totals
        .overhangs
        .unwrap()
        .overhang_area_mm2,
        100.0,
        1e-9,
    );
    // Each object rests on its own bed.
    assert_eq!(
        kinds(&checked(&placed(instanced(
            cube(),
            &[DAffine3::IDENTITY, at(20.0, 0.0, 50.0)]
        )))),
        []
    );
}

#[test]
fn what_starts_in_mid_air_is_an_island() {
    let islands = |model: &Model| {
        checked(model)
            .finding(Kind::Islands)
            .map_or(0, |finding| finding.place_count)
    };
    assert_eq!(
        islands(&model(joined([cube(), moved(cube(), [20.0, 0.0, 5.0])]))),
        1
    );
    assert_eq!(
        islands(&model(upright(&[
            [5.0, 10.0],
            [20.0, 4.0],
            [20.0, 15.0],
            [0.0, 15.0],
            [0.0, 0.0],
            [5.0, 0.0]
        ]))),
        1
    );
    assert_eq!(
        islands(&model(upright(&[
            [5.0, 10.0],
            [20.0, 10.0],
            [20.0, 15.0],
            [0.0, 15.0],
            [0.0, 0.0],
            [5.0, 0.0]
        ]))),
        0
    );
    assert_eq!(islands(&model(pocketed_plate(10.0, 2.0))), 0);
    assert_eq!(
        islands(&one_object([
            cube(),
            cuboid([2.0, 2.0, 10.0], [8.0, 8.0, 15.0])
        ])),
        0
    );
}

#[test]
fn specks_slivers_knife_edges_and_warped_polygons_are_information() {
    let severity = |report: Report, kind| report.finding(kind).map(|finding| finding.severity);
    assert_eq!(
        severity(
            report(joined([cube(), cuboid([20.0; 3], [20.1; 3])])),
            Kind::StrayShells
        ),
        Some(Severity::Info)
    );
    assert_eq!(
        severity(report(cuboid([0.0; 3], [5000.0, 2.0, 2.0])), Kind::Slivers),
        Some(Severity::Info)
    );
    assert_eq!(
        severity(
            report(prism(&[[0.0, 0.0], [40.0, 0.0], [40.0, 5.0]], 5.0)),
            Kind::SharpEdges
        ),
        Some(Severity::Info)
    );
    assert_eq!(
        severity(
            checked(&opened("v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 0\nf 1 2 3 4\n")),
            Kind::WarpedPolygons
        ),
        Some(Severity::Info)
    );
    assert_eq!(
        severity(checked(&opened(documents::TEXT_PLY)), Kind::WarpedPolygons),
        None
    );
}

#[test]
fn fit_goes_by_size_with_a_turn_allowed_and_plate_by_plate() {
    let fits = |model: &Model| {
        checked_with(
            model,
            Printer {
                build_volume_mm: Some(DVec3::new(220.0, 200.0, 250.0)),
                ..Printer::default()
            },
        )
        .verdict()
            != Verdict::Fail
    };
    let bar = |size| model(moved(cuboid([0.0; 3], size), [900.0; 3]));
    assert!(
        [
            [220.0, 200.0, 250.0],
            [200.0, 220.0, 9.0],
            [280.0, 10.0, 9.0]
        ]
        .map(bar)
        .iter()
        .all(fits)
    );
    assert!(
        ![[10.0, 10.0, 251.0], [210.0, 210.0, 9.0], [295.0, 10.0, 9.0]]
            .map(bar)
            .iter()
            .any(fits)
    );
    assert!(fits(&model(transformed(
        cuboid([0.0; 3], [220.0, 200.0, 9.0]),
        DAffine3::from_rotation_z(0.4)
    ))));
    let mut apart = instanced(cube(), &[DAffine3::IDENTITY, at(400.0, 0.0, 0.0)]);
    assert!(!fits(&placed(apart.clone())));
    (apart.plates, apart.objects[0].plate, apart.objects[1].plate) =
        (vec!["A".into(), "B".into()], Some(0), Some(1));
    assert!(fits(&placed(apart)));
}

#[test]
fn every_colliding_pair_is_counted() {
    let four = placed(instanced(
        cube(),
        &[0.0, 1.0, 2.0, 3.0].map(|step| at(step, step, 0.0)),
    ));
    assert_eq!(checked(&four).finding(Kind::Collisions).unwrap().count, 6);
}

#[test]
fn one_flat_object_beside_a_solid_one_fails() {
    let flat = at(20.0, 0.0, 0.0) * DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0));
    let report = checked(&placed(instanced(cube(), &[DAffine3::IDENTITY, flat])));
    let finding = report.finding(Kind::NoVolume).unwrap();
    assert_eq!(
        (report.verdict(), finding.count, finding.places[0].placement),
        (Verdict::Fail, 1, 1)
    );
}

#[test]
fn bed_contact_does_not_depend_on_the_overhang_limit() {
    for overhang_degrees in [0.0, 45.0, 90.0] {
        let report = checked_with(
            &model(cube()),
            Printer {
                overhang_degrees,
                ..Printer::default()
            },
        );
        assert_eq!(report.totals.overhangs.unwrap().bed_contact_mm2, 100.0);
    }
}

#[test]
fn fit_rests_each_object_on_its_own_bed() {
    let high = placed(instanced(
        cube(),
        &[DAffine3::IDENTITY, at(20.0, 0.0, 300.0)],
    ));
    assert_eq!(
        checked_with(&high, with_bed([220.0, 220.0, 250.0])).verdict(),
        Verdict::Pass
    );
}

#[test]
fn an_excluded_corner_must_stay_free_but_may_lie_in_a_notch() {
    let fits = |mesh| {
        checked_with(&model(mesh), Printer::find("x1").unwrap())
            .finding(Kind::TooLarge)
            .is_none()
    };
    let plate = |width, depth| cuboid([0.0; 3], [width, depth, 5.0]);
    assert_eq!(
        [
            plate(238.0, 256.0),
            plate(256.0, 228.0),
            plate(239.0, 239.0),
            plate(250.0, 250.0)
        ]
        .map(fits),
        [true, true, false, false]
    );
    let notched = |notch: f64| {
        let far = 256.0 - notch;
        prism(
            &[
                [0.0, 0.0],
                [256.0, 0.0],
                [256.0, far],
                [far, far],
                [far, 256.0],
                [0.0, 256.0],
            ],
            5.0,
        )
    };
    assert_eq!([notched(30.0), notched(20.0)].map(fits), [true, false]);
    assert!(fits(prism(&circle(127.0, 90), 5.0)));
}

#[test]
fn a_round_bed_takes_less_than_its_box() {
    let outline = circle(100.0, 72)
        .into_iter()
        .map(|corner| glam::DVec2::from(corner) + 100.0)
        .collect();
    let delta = Printer {
        bed_outline_mm: outline,
        ..with_bed([200.0; 3])
    };
    let fits = |side| {
        checked_with(&model(cuboid([0.0; 3], [side, side, 5.0])), delta.clone()).verdict()
            != Verdict::Fail
    };
    assert_eq!([140.0, 143.0].map(fits), [true, false]);
}

#[test]
fn the_thickness_map_gives_each_wall_its_own_value() {
    let model = model(joined([
        cuboid([0.0; 3], [20.0, 20.0, 0.5]),
        cuboid([30.0, 0.0, 0.0], [50.0, 20.0, 1.5]),
    ]));
    let map = thickness_map(&model, 2.0, &Progress::default()).unwrap();
    assert_near(
        map.iter().map(|patch| triangle::area(patch.corners)).sum(),
        4.0 * 400.0,
        1e-9,
    );
    for patch in map {
        let wanted = if patch.corners[0].x < 25.0 { 0.5 } else { 1.5 };
        assert!(patch.values_mm.iter().all(|mm| (mm - wanted).abs() < 1e-6));
    }
}

#[test]
fn a_surface_that_has_come_apart_has_holes_and_no_specks_or_islands() {
    let scraps = cracked(
        &transformed(ring(2000), DAffine3::from_scale(DVec3::splat(0.05))),
        0.001,
    );
    let found = kinds(&checked(&model(joined([
        scraps,
        moved(cube(), [20.0, 0.0, -5.0]),
    ]))));
    assert!(found.contains(&Kind::BoundaryEdges));
    assert!(
        !found.contains(&Kind::StrayShells) && !found.contains(&Kind::Islands),
        "{found:?}"
    );
}
