//! The print foretold from its layers.

mod blind_spots;
mod crowds;
mod supports;

use crate::tests::support::*;
use fastrand::Rng;

fn report(mesh: Mesh) -> Report {
    checked(&model(mesh))
}

fn warnings(report: &Report) -> Vec<Kind> {
    report
        .findings
        .iter()
        .filter(|finding| finding.is_prominent())
        .map(|finding| finding.kind)
        .collect()
}

/// Checks only the layers, so that an inside-out shell can stand for a hole that is drilled right through.
fn layers_of(mesh: Mesh, printer: &Printer) -> Report {
    Report::of(
        &model(mesh),
        printer,
        &[Group::Layers],
        &Progress::default(),
    )
    .unwrap()
}

fn layer_warnings(mesh: Mesh) -> Vec<Kind> {
    warnings(&layers_of(mesh, &Printer::default()))
}

fn finds(mesh: Mesh, kind: Kind) -> bool {
    layers_of(mesh, &Printer::default()).finding(kind).is_some()
}

fn description(report: &Report, kind: Kind) -> String {
    report.finding(kind).unwrap().places[0].describe()
}

/// An upright rod about the Z axis.
fn rod(diameter: f64, bottom: f64, top: f64) -> Mesh {
    moved(
        prism(&circle(diameter / 2.0, 48), top - bottom),
        [0.0, 0.0, bottom],
    )
}

/// A closed outline of radii and heights, counter-clockwise, spun about the Z axis.
fn lathed(profile: &[[f64; 2]]) -> Mesh {
    let (corners, sides) = (profile.len() as u32, 48);
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for (side, [x, y]) in (0..).zip(circle(1.0, sides as usize)) {
        positions.extend(
            profile
                .iter()
                .map(|&[radius, z]| DVec3::new(x * radius, y * radius, z)),
        );
        for corner in 0..corners {
            let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]]
                .map(|[ahead, up]| (side + ahead) % sides * corners + (corner + up) % corners);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    Mesh::new(positions, triangles)
}

/// An upright rod whose diameter runs from one value at its bottom to another at its top.
fn frustum(diameters: [f64; 2], bottom: f64, top: f64) -> Mesh {
    let mut mesh = rod(1.0, bottom, top);
    for point in &mut mesh.positions {
        let diameter = diameters[usize::from(point.z > bottom)];
        *point *= DVec3::new(diameter, diameter, 1.0);
    }
    mesh
}

/// A block about the Z axis, standing on the bed.
fn block(width: f64, height: f64) -> Mesh {
    cuboid(
        [-width / 2.0, -width / 2.0, 0.0],
        [width / 2.0, width / 2.0, height],
    )
}

/// A rod along Y about a point, 20 mm long.
fn lying_rod(diameter: f64, [x, y, z]: [f64; 3]) -> Mesh {
    transformed(
        rod(diameter, -10.0, 10.0),
        at(x, y, z) * DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2),
    )
}

fn turned_and_moved(mesh: Mesh, random: &mut Rng) -> Mesh {
    let [x, y, z] = [(); 3].map(|()| 400.0 * random.f64() - 200.0);
    transformed(
        mesh,
        at(x, y, z) * DAffine3::from_rotation_z(6.3 * random.f64()),
    )
}

fn on_cube(min: [f64; 3], max: [f64; 3]) -> Mesh {
    joined([cube(), cuboid(min, max)])
}

#[test]
fn each_fault_is_found_and_its_sound_twin_is_not() {
    let skin = |top: f64| on_cube([9.0, 2.0, 0.12], [20.0, 8.0, top]);
    let raised = |z: f64| on_cube([0.0, 0.0, z], [10.0, 10.0, 20.0]);
    let post = |width: f64| cuboid([0.0; 3], [width, width, 80.0]);
    let inner = cuboid([3.0; 3], [7.0; 3]);
    let cases = [
        (Kind::LostFeatures, finned(0.06), finned(0.5)),
        (Kind::LostFeatures, skin(0.26), skin(0.4)),
        (Kind::ThinWalls, finned(0.38), finned(0.42)),
        (Kind::TightGaps, pair(0.03), pair(0.2)),
        (Kind::TightGaps, raised(10.05), raised(10.0)),
        (Kind::FloatingParts, raised(13.0), raised(9.0)),
        (Kind::PoorBedContact, post(4.0), post(12.0)),
        (
            Kind::HiddenShells,
            joined([cube(), inner.clone()]),
            joined([cube(), inverted(inner)]),
        ),
    ];
    for (kind, faulty, sound) in cases {
        assert_eq!(
            [warnings(&report(faulty)), warnings(&report(sound))],
            [vec![kind], vec![]]
        );
    }
}

#[test]
fn what_runs_out_to_nothing_is_no_finding() {
    let wedge = prism(&[[0.0, 0.0], [40.0, -3.0], [40.0, 3.0]], 8.0);
    let ridge = upright(&[[0.0, 0.0], [8.0, 0.0], [4.0, 30.0]]);
    for mesh in [wedge, ridge] {
        assert_eq!(report(mesh).judgement().headline, "Will print");
    }
}

#[test]
fn a_part_in_the_wrong_unit_has_no_layers_and_the_unit_is_named() {
    let in_metres = report(cuboid([0.0; 3], [0.04, 0.03, 0.02]));
    assert_eq!(
        (
            in_metres.judgement().headline.as_str(),
            warnings(&in_metres)
        ),
        ("Won't print", vec![Kind::NoLayers, Kind::SuspectUnit])
    );
    assert_eq!(
        in_metres.findings[1].places[0].likely_unit(),
        Some(Unit::Metre)
    );
    assert_eq!(warnings(&report(cuboid([0.0; 3], [3.0; 3]))), []);
}

#[test]
fn a_short_span_is_a_bridge_at_any_angle_and_a_long_one_or_a_shelf_needs_supports() {
    let supports = |mesh: Mesh| report(mesh).judgement().supports.unwrap();
    for angle in [0.0, 0.4, 1.0] {
        let turned = |span| transformed(table(span), DAffine3::from_rotation_z(angle));
        assert!(report(turned(15.0)).finding(Kind::Bridges).is_some());
        assert_eq!(
            [supports(turned(15.0)), supports(turned(18.0))],
            [false, true]
        );
    }
    let shelf = |reach: f64| on_cube([5.0, 2.0, 7.0], [10.0 + reach, 8.0, 9.0]);
    assert_eq!([supports(shelf(0.6)), supports(shelf(5.0))], [false, true]);
    let longer = Printer {
        bridge_mm: Some(30.0),
        ..Printer::default()
    };
    assert_eq!(
        checked_with(&model(table(18.0)), longer)
            .judgement()
            .supports,
        Some(false)
    );
}

#[test]
fn resin_is_trapped_in_a_sealed_hollow_and_a_cup_pulls_a_vacuum() {
    let resin = Printer {
        nozzle_mm: None,
        min_wall_mm: 0.5,
        ..Printer::default()
    };
    let found = |mesh: Mesh, printer: &Printer| {
        let report = checked_with(&model(mesh), printer.clone());
        let hollows = [Kind::TrappedResin, Kind::SuctionCups]
            .into_iter()
            .filter_map(|kind| report.finding(kind));
        hollows
            .map(|finding| {
                (
                    finding.kind,
                    finding.places[0].defect.volume_mm3.unwrap().round(),
                )
            })
            .collect::<Vec<_>>()
    };
    let sealed = joined([cube(), inverted(cuboid([2.0; 3], [8.0; 3]))]);
    assert_eq!(found(sealed.clone(), &resin), [(Kind::TrappedResin, 216.0)]);
    assert_eq!(
        found(pocketed_plate(10.0, 3.0), &resin),
        [(Kind::SuctionCups, 300.0)]
    );
    assert_eq!(found(sealed, &Printer::default()), []);
}

#[test]
fn a_hole_needs_repair_and_says_which_layers_are_at_stake() {
    let report = report(without(cube(), 4));
    assert_eq!(
        (report.judgement().headline.as_str(), warnings(&report)),
        ("Needs repair", vec![Kind::BoundaryEdges])
    );
    assert_eq!(report.findings[0].places[0].layers, Some(0..50));
}

#[test]
fn strict_makes_mesh_flaws_and_all_thin_walls_warnings() {
    let scene = std::sync::Arc::new(scene_of(finned(0.5)));
    let with = |strict| {
        Pipeline {
            strict,
            ..Pipeline::default()
        }
        .run(scene.clone(), &Progress::default())
        .unwrap()
        .report
    };
    assert_eq!(
        [warnings(&with(false)), warnings(&with(true))],
        [vec![], vec![Kind::ThinWalls, Kind::OverlappingShells]]
    );
}

#[test]
fn each_object_has_its_own_verdict() {
    let squeezed = at(40.0, 0.0, 0.0) * DAffine3::from_scale(DVec3::new(0.1, 1.0, 1.0));
    let report = checked(&placed(instanced(
        pair(0.5),
        &[DAffine3::IDENTITY, squeezed],
    )));
    let verdicts: Vec<_> = report
        .objects
        .iter()
        .map(|object| object.judgement.verdict)
        .collect();
    assert_eq!(verdicts, [Verdict::Pass, Verdict::Warn]);
    assert_eq!(
        report.narrowed(|placement| placement == 0).verdict(),
        Verdict::Pass
    );
}

#[test]
fn a_layers_picture_shows_what_is_bridged_there() {
    let sliced = report(table(12.0)).sliced.unwrap();
    let area = |section: &Section| {
        section
            .caps
            .iter()
            .map(|&cap| triangle::area(cap))
            .sum::<f64>()
    };
    let (legs, deck) = (
        sliced.picture(5.1, |_| true),
        sliced.picture(10.1, |_| true),
    );
    assert!(legs.regions.is_empty());
    assert_near(area(&legs.layer), 100.0, 1e-6);
    assert_near(area(&deck.regions[&Kind::Bridges]), 12.0 * 10.2, 0.05);
}

#[test]
fn the_change_line_says_what_fused_and_keeps_quiet_about_mesh_flaws() {
    let summary = |old: Mesh, new: Mesh| {
        Comparison::new(
            &piped(scene_of(old)),
            &piped(scene_of(new)),
            &Progress::default(),
        )
        .unwrap()
        .phrases()[0]
            .clone()
    };
    assert_eq!(summary(pair(0.3), pair(0.05)), "a gap is now fused");
    assert_eq!(summary(table(12.0), table(30.0)), "now needs supports");
    assert_eq!(summary(pair(0.3), pair(-1.0)), "2 bodies → 1 body");
}

/// A base with fins, pins, shelves and neighbours of random sizes. Those near a limit are left out.
fn cluttered(random: &mut Rng) -> Mesh {
    let mut meshes = vec![cuboid([0.0; 3], [120.0, 30.0, 3.0])];
    for slot in 0..8 {
        let (x, height) = (5.0 + 14.0 * f64::from(slot), 6.0 + 10.0 * random.f64());
        let width = random.choice([0.05, 0.2, 0.6, 3.0]).unwrap();
        meshes.push(cuboid(
            [x, 5.0, 2.0],
            [x + width, 15.0 + 5.0 * random.f64(), height],
        ));
        match random.u8(..4) {
            0 => meshes.push(cuboid([x + 5.0, 22.0, 8.0], [x + 8.0, 26.0, 12.0])),
            1 => meshes.push(cuboid(
                [x, 30.0 + random.choice([0.05, 0.4]).unwrap(), 0.0],
                [x + 6.0, 36.0, 3.0],
            )),
            _ => {}
        }
    }
    joined(meshes)
}

#[test]
fn findings_do_not_change_with_triangle_order_a_turn_about_z_or_thread_count() {
    let found = |mesh: Mesh, threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            Report::of(
                &model(mesh),
                &Printer::default(),
                &[Group::Layers],
                &Progress::default(),
            )
            .unwrap()
        })
    };
    let places = |report: &Report| {
        let of_kind = |finding: &Finding| {
            let mut layers: Vec<_> = finding
                .places
                .iter()
                .map(|place| {
                    place
                        .layers
                        .clone()
                        .map(|layers| (layers.start, layers.end))
                })
                .collect();
            layers.sort_unstable();
            (finding.kind, layers)
        };
        report
            .findings
            .iter()
            .map(|finding| of_kind(finding))
            .collect::<Vec<_>>()
    };
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mesh = cluttered(&mut random);
        let mut other = transformed(
            mesh.clone(),
            at(300.0, -70.0, 11.0) * DAffine3::from_rotation_z(random.f64() * 6.3),
        );
        random.shuffle(&mut other.triangles);
        let report = found(mesh.clone(), 1);
        assert!(report.verdict() == Verdict::Warn, "seed {seed}");
        assert_eq!(
            serde_json::json!(report),
            serde_json::json!(found(mesh, 4)),
            "seed {seed}"
        );
        assert_eq!(places(&report), places(&found(other, 2)), "seed {seed}");
    }
}

#[test]
fn the_layers_volume_is_the_meshs() {
    let mut random = Rng::with_seed(3);
    for _ in 0..12 {
        let turn =
            DQuat::from_scaled_axis(DVec3::new(random.f64(), random.f64(), random.f64()) * 3.0);
        let mesh = random
            .choice([
                ring(2000),
                pocketed_plate(30.0, 3.0),
                joined([cube(), inverted(cuboid([2.0; 3], [7.0; 3]))]),
            ])
            .unwrap();
        let totals = report(transformed(mesh, DAffine3::from_quat(turn))).totals;
        assert_near(
            totals.layers.unwrap().printed_volume_mm3,
            totals.volume_mm3.unwrap(),
            0.003,
        );
    }
    let overlapping = report(pair(-4.0)).totals.layers.unwrap();
    assert_near(overlapping.printed_volume_mm3, 1600.0, 1e-6);
    assert_near(overlapping.mass_g, 1.6 * 1.24, 1e-6);
}
