//! A shell that only grazes itself is mended without a cut.

use super::*;

#[test]
fn a_graze_is_smoothed_out_and_a_real_crossing_is_cut() {
    let grazing = repaired(scene_of(dented(cube(), 10.0002)));
    assert_eq!(
        (steps(&grazing), sound_totals(&grazing).triangles),
        (vec![RepairStep::Unite], 14)
    );
    assert!(
        (0.0002..0.001).contains(&log(&grazing).max_deviation_mm),
        "{}",
        log(&grazing).max_deviation_mm
    );
    let piercing = repaired(scene_of(dented(cube(), 12.0)));
    assert!(sound_totals(&piercing).triangles > 14 && log(&piercing).max_deviation_mm < 0.001);
    assert_near(piercing.bounds.min.z, -2.0, 1e-3);
}

#[test]
fn slivers_that_fold_over_each_other_are_untangled_without_a_cut() {
    let (mut mesh, mut random) = (ball(40), Rng::with_seed(3));
    for _ in 0..30 {
        // A corner goes just past the middle of its opposite edge.
        let id = TriangleId(random.u32(200..6000));
        let [a, b, c] = mesh.points(id);
        mesh.positions[mesh.triangles[id][0]] = b.midpoint(c).move_towards(a, -0.001);
    }
    let before = checked(&model(mesh.clone())).totals;
    assert!(before.self_intersecting_triangles > Some(30), "{before:?}");
    let after = sound_totals(&repaired(scene_of(mesh)));
    assert!(after.triangles <= before.triangles);
    assert_near(after.volume_mm3.unwrap(), before.volume_mm3.unwrap(), 1e-6);
}

/// A 115 mm cube, and beside it a small ball whose vertices are thrown about, so that it crosses itself.
fn with_crumpled_ball(seed: u64, rings: u32, size_mm: f64) -> Mesh {
    let (mut small, mut random) = (ball(rings), Rng::with_seed(seed));
    for position in &mut small.positions {
        let noise = DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5;
        *position = (*position / 40.0 + noise * (3.0 / f64::from(rings))) * size_mm - 5.0;
    }
    joined([cuboid([0.0; 3], [115.0; 3]), small])
}

#[test]
fn untangling_turns_no_crumb_inside_out() {
    for seed in 0..150 {
        let after = repaired(scene_of(with_crumpled_ball(seed, 3, 0.012)));
        assert_eq!(Totals::of(&after).inverted_shells, 0, "seed {seed}");
    }
}

#[test]
fn the_deviation_covers_all_of_the_moves_that_untangling_makes() {
    let mut untangled = 0;
    for seed in 0..40 {
        // The sizes run from folds that are well within the tolerance to some that are past it.
        let mut mesh = with_crumpled_ball(seed, 6, 0.006 + 0.0006 * seed as f64);
        // As a part of the cube's shell would be, it is judged by a long diagonal.
        mesh.positions[8].z -= 200.0;
        let after = repaired(scene_of(mesh.clone()));
        let now = after.shape(0);
        // A boolean removes buried surface, which is no move. The count below makes sure that enough cases are left.
        if now.mesh.triangles.len() > mesh.triangles.len() {
            continue;
        }
        let distance = |&vertex: &VertexId| {
            now.bvh()
                .nearest(&now.mesh, mesh.position(vertex))
                .unwrap()
                .distance
                .abs()
        };
        let moved = mesh
            .triangles
            .as_flattened()
            .iter()
            .map(distance)
            .fold(0.0, f64::max);
        let stated = log(&after).max_deviation_mm;
        assert!(
            moved <= stated + 1e-9,
            "seed {seed}: {moved} against {stated}"
        );
        untangled += usize::from(moved > 1e-9);
    }
    assert!(
        untangled >= 5,
        "only {untangled} of the balls were untangled"
    );
}

#[test]
fn thousands_of_needles_that_cross_are_merged_within_three_microns() {
    let pin = prism(&circle(1.0, 3000), 30.0);
    let plate = cuboid([-50.0, -50.0, -5.0], [50.0, 50.0, 5.0]);
    let after = repaired(scene_of(joined([pin, plate])));
    let totals = sound_totals(&after);
    assert!(totals.triangles < 6000, "{totals:?}");
    assert!((1e-6..0.0035).contains(&log(&after).max_deviation_mm));
    let pin_mm3 = totals.volume_mm3.unwrap() - 100.0 * 100.0 * 10.0;
    assert_near(pin_mm3, 25.0 * std::f64::consts::PI, 0.006);
}

#[test]
fn a_raft_that_hundreds_of_struts_cross_is_united_exactly() {
    let strut = |index: u32| {
        let at = [
            1.0 + 2.0 * f64::from(index % 25),
            1.0 + 2.0 * f64::from(index / 25),
            0.5,
        ];
        moved(prism(&circle(0.5, 8), 2.5), at)
    };
    let raft = cuboid([0.0; 3], [50.0, 50.0, 1.0]);
    let after = repaired(scene_of(joined((0..625).map(strut).chain([raft]))));
    let totals = sound_totals(&after);
    assert_eq!(totals.shells, 1);
    assert_near(
        totals.volume_mm3.unwrap(),
        2500.0 + 625.0 * 2.0 * 0.5_f64.sqrt(),
        1e-6,
    );
    assert!(log(&after).max_deviation_mm < 0.001);
}
