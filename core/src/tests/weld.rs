use crate::tests::support::*;
use glam::DMat3;

fn within(mm: f64) -> Edit {
    weld(Weld::Within(mm))
}

fn sweep(mesh: Mesh, boundary_only: bool) -> WeldSweep {
    WeldSweep::new(&model(mesh), boundary_only, None, &Progress::default()).unwrap()
}

fn slit_cubes() -> Mesh {
    joined([cube(), moved(cube(), [10.005, 0.0, 0.0])])
}

#[test]
fn each_vertex_joins_the_nearest_earlier_survivor_in_reach() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let tolerance = 10_f64.powf(random.f64() * 3.0 - 2.0);
        let positions: Vec<_> = (0..300)
            .map(|_| DVec3::new(random.f64(), random.f64(), random.f64()) * 4.0 - 2.0)
            .collect();
        let mut survivors: Vec<DVec3> = Vec::new();
        let mut join = |&position: &DVec3| {
            let reachable = survivors
                .iter()
                .enumerate()
                .filter(|(_, survivor)| survivor.distance(position) <= tolerance);
            reachable
                .min_by(|a, b| a.1.distance(position).total_cmp(&b.1.distance(position)))
                .map(|nearest| nearest.0)
                .unwrap_or_else(|| {
                    survivors.push(position);
                    survivors.len() - 1
                })
        };
        let expected: Vec<_> = positions.iter().map(&mut join).map(VertexId::at).collect();
        let Some(result) = weld_within(
            &Mesh::from_ids(positions.clone(), Vec::new()),
            tolerance,
            DMat3::IDENTITY,
            None,
        ) else {
            assert_eq!(survivors.len(), 300);
            continue;
        };
        assert_eq!(
            (&result.new_index, &result.mesh.positions),
            (&expected, &survivors),
            "seed {seed}"
        );
        assert!(result.max_shift <= tolerance);
        assert!(weld_within(&result.mesh, tolerance, DMat3::IDENTITY, None).is_none());
    }
}

#[test]
fn an_exact_weld_moves_nothing_and_keeps_the_way_back() {
    let mut loose = ring(60_000).unshared();
    loose.positions.extend([DVec3::ZERO, -DVec3::ZERO]);
    let result = weld_exact(&loose, None).unwrap();
    assert_eq!(
        result.mesh.positions.len(),
        ring(60_000).positions.len() + 1
    );
    assert!(
        loose
            .positions
            .iter()
            .zip(&result.new_index)
            .all(|(position, &index)| result.mesh.position(index) == *position)
    );
}

#[test]
fn auto_welds_only_the_formats_that_split_vertices() {
    let vertices = |target, how| {
        Totals::of(&edited(
            read_bytes(&file_of(cube().unshared(), target)).unwrap(),
            &[weld(how)],
        ))
        .vertices
    };
    assert_eq!(
        TARGETS.map(|target| vertices(target, Weld::Auto)),
        [8, 8, 36, 36, 8, 8]
    );
    assert_eq!(TARGETS.map(|target| vertices(target, Weld::None)), [36; 6]);
    assert_eq!(TARGETS.map(|target| vertices(target, Weld::Exact)), [8; 6]);
}

#[test]
fn a_tolerance_is_in_mm_as_placed() {
    let model = edited(
        instanced(
            slit_cubes(),
            &[DAffine3::IDENTITY, DAffine3::from_scale(DVec3::splat(10.0))],
        ),
        &[within(0.01)],
    );
    assert_eq!(
        [0, 1].map(|placement| model.shape(placement).mesh.positions.len()),
        [12, 16]
    );
}

#[test]
fn a_cracked_part_gets_the_smallest_tolerance_that_closes_it() {
    for mesh in [cracked(&cube(), 0.002), cracked(&ring(3000), 0.03)] {
        let WeldAdvice::Weld {
            tolerance_mm,
            edges_left: 0,
        } = sweep(mesh.clone(), false).advice
        else {
            panic!("no advice")
        };
        let at = |mm| Report::of_topology(&edited(scene_of(mesh.clone()), &[within(mm)])).verdict();
        assert_eq!(
            (at(tolerance_mm), at(tolerance_mm * 0.85)),
            (Verdict::Pass, Verdict::Fail)
        );
    }
    assert_eq!(
        sweep(cube().unshared(), false).advice,
        WeldAdvice::Weld {
            tolerance_mm: 0.0,
            edges_left: 0
        }
    );
}

#[test]
fn a_hairline_slit_and_a_real_hole_get_no_recommendation() {
    let slit = sweep(slit_cubes(), false);
    assert_eq!(slit.advice, WeldAdvice::NotNeeded);
    assert!(
        slit.steps
            .iter()
            .all(|step| (step.fused_solids == 1) == (step.tolerance_mm > 0.005))
    );
    assert_eq!(
        sweep(without(cube(), 0), false).advice,
        WeldAdvice::CannotClose
    );
    assert_eq!(
        sweep(holed(ring(40_000), 3), false).advice,
        WeldAdvice::Harmful
    );
}

#[test]
fn welding_only_the_boundary_leaves_fine_detail_alone() {
    let mesh = joined([
        slit_cubes(),
        moved(cracked(&cube(), 0.05), [0.0, 30.0, 0.0]),
    ]);
    assert!(!matches!(
        sweep(mesh.clone(), false).advice,
        WeldAdvice::Weld { edges_left: 0, .. }
    ));
    let tolerance = sweep(mesh.clone(), true).advice.tolerance_mm().unwrap();
    let totals = Totals::of(&edited(
        scene_of(mesh),
        &[Edit::Weld {
            weld: Weld::Within(tolerance),
            boundary_only: true,
        }],
    ));
    assert_eq!((totals.closed, totals.shells), (true, 3));
}

#[test]
fn effects_name_closed_seams_moved_vertices_and_new_defects() {
    let effects = |mesh: Mesh| {
        let [before, after] = [weld(Weld::Auto), within(0.01)].map(|edit| {
            let model = edited(scene_of(mesh.clone()), &[edit]);
            Checked {
                report: Report::of_topology(&model).into(),
                model: model.into(),
            }
        });
        let effects = WeldEffects::new(&before, &after);
        (
            effects.closed_seams.len(),
            effects.moved_vertices.len(),
            effects.new_defects.first().map(|place| place.kind),
        )
    };
    assert_eq!(effects(cracked(&cube(), 0.002)), (12, 28, None));
    assert_eq!(effects(slit_cubes()), (0, 4, Some(Kind::NonManifoldEdges)));
}

fn repaired(mesh: Mesh) -> Model {
    let repairs = CleanUp {
        drop_collapsed: true,
        drop_duplicates: true,
        fix_winding: true,
        drop_orphans: true,
    };
    edited(scene_of(mesh), &[Edit::CleanUp(repairs)])
}

#[test]
fn repairs_drop_what_is_useless_and_still_name_the_files_triangles() {
    let mut mesh = cube();
    mesh.positions.push(DVec3::ONE);
    mesh.triangles
        .splice(0..0, triangles_from([[1, 1, 2], [0, 3, 2], [4, 5, 7]]));
    mesh.triangles[9].swap(0, 1);
    let model = repaired(mesh);
    assert_eq!(Totals::of(&model), topology(cube()).totals);
    assert_eq!(
        (
            model.shape(0).triangle_in_file(TriangleId(11)),
            model.geometry(0).provenance.vertices_now(8).nth(8)
        ),
        (Some(14), Some(None))
    );
}

#[test]
fn fixing_the_winding_keeps_cavities() {
    let (outer, inner) = (cube(), cuboid([2.0; 3], [4.0; 3]));
    let mut dented_cavity = inverted(inner.clone());
    dented_cavity.triangles[3].swap(0, 1);
    for pair in [
        [outer.clone(), inverted(inner.clone())],
        [inverted(outer.clone()), inner.clone()],
        [inverted(outer.clone()), inverted(inner)],
        [outer, dented_cavity],
    ] {
        assert_eq!(Totals::of(&repaired(joined(pair))).volume_mm3, Some(992.0));
    }
}

#[test]
fn clean_up_removes_what_the_checks_report_on_a_mesh_of_loose_triangles() {
    let mut mesh = ring(600);
    mesh.triangles.push(mesh.triangles[5]);
    mesh.triangles[0].swap(0, 1);
    assert!(
        topology(mesh.unshared())
            .finding(Kind::DuplicateTriangles)
            .is_some()
    );
    let report = Report::of_topology(&repaired(mesh.unshared()));
    assert_eq!(
        (report.totals.triangles, kinds(&report)),
        (ring(600).triangles.len(), vec![Kind::OpenByIndex])
    );
}

#[test]
fn a_tolerance_that_is_asked_for_joins_the_sweep() {
    let sweep = WeldSweep::new(&model(cube()), false, Some(50.0), &Progress::default()).unwrap();
    assert_eq!(
        sweep
            .steps
            .last()
            .map(|step| (step.tolerance_mm, step.vertices)),
        Some((50.0, 1))
    );
}

#[test]
fn a_turn_is_in_the_worlds_axes_whichever_is_up_in_the_file() {
    let options = Options {
        up: Some(Up::Y),
        ..Options::default()
    };
    let recipe = Recipe {
        options,
        edits: vec![Edit::Turn(DQuat::from_rotation_z(
            std::f64::consts::FRAC_PI_2,
        ))],
    };
    let model = recipe
        .model(
            scene_of(cuboid([0.0; 3], [1.0, 2.0, 3.0])).into(),
            &Progress::default(),
        )
        .unwrap();
    assert!(
        model
            .bounds
            .size()
            .abs_diff_eq(DVec3::new(3.0, 1.0, 2.0), 1e-12)
    );
}

#[test]
fn a_crack_that_only_closes_by_collapsing_triangles_is_offered_with_that_cost() {
    let mut mesh = cube();
    mesh.positions.push(DVec3::new(0.0, 0.03, 0.0));
    mesh.triangles
        .splice(..1, triangles_from([[0, 8, 3], [8, 2, 3]]));
    let advice = WeldSweep::new(&model(mesh), false, None, &Progress::default())
        .unwrap()
        .advice;
    assert!(
        matches!(
            advice,
            WeldAdvice::WeldAndDrop {
                collapsed: 1,
                max_shift_mm: 0.03,
                ..
            }
        ),
        "{advice:?}"
    );
}

#[test]
fn fixing_the_winding_leaves_a_body_in_a_cavity_a_body() {
    let fix = Edit::CleanUp(CleanUp {
        fix_winding: true,
        ..CleanUp::default()
    });
    for faces_inward in [
        [true, true, false],
        [true, true, true],
        [true, false, true],
        [false, true, false],
    ] {
        let shells = [15.0, 10.0, 5.0]
            .into_iter()
            .zip(faces_inward)
            .map(|(half, is_inward)| {
                let shell = cuboid([-half; 3], [half; 3]);
                if is_inward { inverted(shell) } else { shell }
            });
        let fixed = edited(scene_of(joined(shells)), std::slice::from_ref(&fix));
        assert_near(
            Totals::of(&fixed).volume_mm3.unwrap(),
            27_000.0 - 8_000.0 + 1_000.0,
            1e-9,
        );
    }
}
