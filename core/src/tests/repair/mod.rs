//! Repair: what it mends, and what it must leave alone.

mod faced;
mod holes;
mod make_solid;
mod same_part;
mod untangling;

use crate::tests::support::*;
use fastrand::Rng;
use std::sync::Arc;

fn repaired(scene: Scene) -> Model {
    edited(scene, &[Edit::Repair(Repair::default())])
}

fn log(model: &Model) -> &RepairLog {
    model.scene.repair_log().unwrap()
}

fn steps(model: &Model) -> Vec<RepairStep> {
    log(model).counts.keys().copied().collect()
}

/// The totals of its STL, which must be sound and need no second repair.
#[track_caller]
fn sound_totals(model: &Model) -> Totals {
    let written = read_back(&export(model, Target::STL));
    let report = Report::of(
        &placed(written.clone()),
        &Printer::default(),
        &[Group::Topology, Group::Intersections],
        &Progress::default(),
    )
    .unwrap();
    assert!(
        !report
            .findings
            .iter()
            .any(|finding| finding.is_repairable()),
        "{:?}",
        kinds(&report)
    );
    assert_eq!(steps(&repaired(written)), []);
    report.totals
}

#[test]
fn a_sound_file_comes_out_identical_and_a_hinge_stays_apart() {
    for mesh in [
        ring(2000),
        pair(0.001),
        joined([cube(), inverted(cuboid([2.0; 3], [8.0; 3]))]),
    ] {
        let scene = scene_of(mesh);
        let model = repaired(scene.clone());
        assert!(
            steps(&model).is_empty()
                && Arc::ptr_eq(&model.scene.geometries[0].mesh, &scene.geometries[0].mesh)
        );
    }
}

#[test]
fn each_fault_takes_its_own_step_and_no_other() {
    use RepairStep::*;
    let with = |more: &[[u32; 3]], point: [f64; 3]| {
        let mut mesh = cube();
        mesh.positions.push(point.into());
        mesh.triangles
            .splice(..1, triangles_from(more.iter().copied()));
        mesh
    };
    let cases = [
        (cracked(&cube(), 0.001), vec![CloseCracks], 1000.0),
        (
            with(&[[0, 8, 3], [8, 2, 3]], [0.0, 4.0, 0.0]),
            vec![StitchJunctions],
            1000.0,
        ),
        (
            with(&[[0, 8, 3], [8, 2, 3], [0, 2, 8]], [0.0, 4.0, 0.0]),
            vec![DropLeftovers],
            1000.0,
        ),
        (
            with(&[[0, 2, 3], [0, 2, 3]], [50.0; 3]),
            vec![DropLeftovers],
            1000.0,
        ),
        (
            inverted(joined([cube(), inverted(cuboid([2.0; 3], [7.0; 3]))])),
            vec![TurnOutward],
            875.0,
        ),
        (without(without(cube(), 4), 2), vec![FillHoles], 1000.0),
        (
            joined([cube(), moved(cube(), [5.0; 3])]),
            vec![Unite],
            1875.0,
        ),
        (
            joined([cube(), cuboid([2.0; 3], [7.0; 3])]),
            vec![Unite],
            1000.0,
        ),
        (
            joined([cube(), moved(cube(), [10.0, 10.0, 0.0])]),
            vec![Harden],
            2000.0,
        ),
        (
            joined([cube(), moved(cube(), [10.0; 3])]),
            vec![Harden],
            2000.0,
        ),
    ];
    for (index, (mesh, expected, volume)) in cases.into_iter().enumerate() {
        let model = repaired(scene_of(mesh));
        assert_eq!(steps(&model), expected, "case {index}");
        assert_near(sound_totals(&model).volume_mm3.unwrap(), volume, 1e-3);
        assert!(log(&model).max_deviation_mm < 0.002, "case {index}");
    }
}

#[test]
fn colours_and_names_are_kept_and_sound_triangles_stay_exact() {
    let mut scene = scene_of(joined([
        without(cube(), 0),
        moved(cube(), [5.0; 3]),
        moved(ring(600), [200.0, 0.0, 0.0]),
    ]));
    let body = &mut scene.geometries[0];
    body.name = "Part".into();
    for id in body.mesh.triangle_ids() {
        Arc::make_mut(&mut body.attributes).colors.set(
            id,
            [if id.index() < 11 {
                [255, 0, 0, 255]
            } else {
                [0, 0, 255, 255]
            }; 3],
        );
    }
    let (source, model) = (body.mesh.clone(), repaired(scene));
    let (body, shape) = (model.geometry(0), model.shape(0));
    assert_eq!(body.name, "Part");
    for id in body.mesh.triangle_ids() {
        let is_on_first_cube = triangle::centroid(body.mesh.points(id)).max_element() <= 10.0
            && triangle::centroid(body.mesh.points(id)).min_element() < 5.0;
        assert_eq!(
            body.attributes.colors.get(id).unwrap()[0][0] == 255,
            is_on_first_cube
        );
    }
    let exact = body.mesh.triangle_ids().filter(|&id| {
        shape
            .triangle_in_file(id)
            .is_some_and(|from| source.points(TriangleId(from)) == body.mesh.points(id))
    });
    assert_eq!(exact.count(), source.triangles.len() - 12);
}

#[test]
fn a_negative_volume_is_cut_out_and_is_then_gone() {
    let model = repaired(read_bytes(&documents::prusa_project("NegativeVolume")).unwrap());
    assert_eq!(
        (steps(&model), model.placements.len()),
        (vec![RepairStep::SubtractNegatives], 1)
    );
    assert_near(sound_totals(&model).volume_mm3.unwrap(), 968.0, 1e-9);
    assert!(model.scene.unbuilt_geometries().is_empty());
}

#[test]
fn solids_that_are_damaged_at_random_come_back() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let point =
            |random: &mut Rng| DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
        let solid = random
            .choice([
                ring(1500),
                ball(16),
                pocketed_plate(30.0, 3.0),
                prism(&circle(20.0, 40), 15.0),
            ])
            .unwrap();
        let mut mesh = transformed(
            solid,
            DAffine3::from_quat(DQuat::from_scaled_axis(point(&mut random) * 3.0)),
        );
        if random.bool() {
            let shift = point(&mut random) * 8.0;
            mesh = joined([
                mesh.clone(),
                transformed(
                    mesh,
                    DAffine3::from_rotation_translation(
                        DQuat::from_scaled_axis(point(&mut random)),
                        shift,
                    ),
                ),
            ]);
        }
        let printer = Printer {
            layer_height_mm: Some(0.05),
            ..Printer::default()
        };
        let volume = Report::of(
            &model(mesh.clone()),
            &printer,
            &[Group::Layers],
            &Progress::default(),
        )
        .unwrap()
        .totals
        .layers
        .unwrap()
        .printed_volume_mm3;
        for _ in 0..random.usize(..=mesh.triangles.len() / 100 + 1) {
            mesh.triangles
                .swap_remove(random.usize(..mesh.triangles.len()));
        }
        for _ in 0..random.usize(..6) {
            let at = random.usize(..mesh.triangles.len());
            mesh.triangles[at].swap(0, 1);
        }
        if random.bool() {
            mesh = cracked(&mesh, 1e-4);
        }
        println!("seed {seed}");
        assert_near(
            sound_totals(&repaired(scene_of(mesh))).volume_mm3.unwrap(),
            volume,
            0.002,
        );
    }
}

#[test]
fn parts_stay_apart_unless_the_format_has_one_mesh() {
    let mut scene = instanced(cube(), &[DAffine3::IDENTITY, at(5.0, 5.0, 5.0)]);
    scene.instances[1].object = 0;
    assert_eq!(repaired(scene.clone()).placements.len(), 2);
    let merged = edited(
        scene,
        &[Edit::Repair(Repair {
            merges_parts: true,
            ..Repair::default()
        })],
    );
    assert_near(sound_totals(&merged).volume_mm3.unwrap(), 1875.0, 1e-9);
}

#[test]
fn a_part_that_single_precision_cannot_hold_is_not_bent_to_fit_it() {
    assert_eq!(
        steps(&repaired(scene_of(moved(ring(600), [1e9, 0.0, 0.0])))),
        []
    );
}

#[test]
fn a_flap_that_can_be_seen_is_kept_and_called_a_sheet() {
    let mut flapped = without(cube(), 5);
    flapped.positions.push(DVec3::new(-6.0, 5.0, -4.0));
    flapped.triangles.push([0, 2, 8].map(VertexId));
    let flap = flapped.points(TriangleId(11));
    let model = repaired(scene_of(flapped));
    assert_eq!(
        (log(&model).phrases(), log(&model).sheets.len()),
        (vec!["filled 1 hole".to_owned()], 1)
    );
    let mesh = &model.scene.geometries[0].mesh;
    assert!(
        log(&model).removed.is_empty() && mesh.triangle_ids().any(|id| mesh.points(id) == flap)
    );
    assert_eq!(
        steps(&repaired(read_back(&export(&model, Target::STL)))),
        []
    );
}

#[test]
fn a_proof_of_no_crossings_holds_only_for_the_triangles_that_it_was_made_on() {
    let mut scene = Scene::clone(&repaired(scene_of(pair(1.0))).scene);
    assert!(placed(scene.clone()).shapes[0].is_known_intersection_free());
    Arc::make_mut(&mut scene.geometries[0].mesh).positions[7] = DVec3::new(15.0, 6.0, 6.0);
    assert!(checked(&placed(scene)).totals.self_intersecting_triangles > Some(0));
}

#[test]
fn faces_of_one_shell_that_lie_against_each_other_are_united_and_not_parted() {
    // A frame cut through on one side, with the two ends of the cut in one plane.
    let frame = [
        [0.0, 0.0],
        [9.0, 0.0],
        [9.0, 9.0],
        [0.0, 9.0],
        [0.0, 4.0],
        [3.0, 4.0],
        [3.0, 6.0],
        [6.0, 6.0],
        [6.0, 3.0],
        [2.0, 3.0],
        [2.0, 4.0],
        [-1.0, 4.0],
    ];
    let mut mesh = prism(&frame, 5.0);
    let caps = [
        [0, 1, 8],
        [1, 2, 7],
        [1, 7, 8],
        [2, 3, 6],
        [2, 6, 7],
        [3, 4, 5],
        [3, 5, 6],
        [0, 8, 9],
        [0, 9, 11],
        [9, 10, 11],
    ];
    mesh.triangles.splice(
        ..20,
        triangles_from(
            caps.into_iter()
                .flat_map(|[a, b, c]| [[a, c, b], [a + 12, b + 12, c + 12]]),
        ),
    );
    let before = topology(mesh.clone()).totals;
    let after = sound_totals(&repaired(scene_of(mesh)));
    assert_near(after.area_mm2, before.area_mm2 - 2.0 * 2.0 * 5.0, 1e-4);
}

#[test]
fn a_degenerate_triangle_is_cut_with_the_rest_where_bodies_overlap() {
    let needled = prism(
        &[
            [0.0, 10.0],
            [0.0, 0.0],
            [5.0, 0.0],
            [5.000_001, 0.0],
            [10.0, 0.0],
            [10.0, 10.0],
        ],
        10.0,
    );
    let mesh = joined([needled, cuboid([3.0, -2.0, 4.0], [7.0, 2.0, 6.0])]);
    let only_uniting = Repair {
        skipped: [RepairStep::DropLeftovers, RepairStep::Harden].into(),
        ..Repair::default()
    };
    let totals = Totals::of(&edited(scene_of(mesh), &[Edit::Repair(only_uniting)]));
    assert_eq!((totals.shells, totals.closed), (1, true));
    assert_near(totals.volume_mm3.unwrap(), 1016.0, 1e-6);
}
