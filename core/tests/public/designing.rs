//! A part by its bodies, its gap and its holes, and a change to it in those terms.

use crate::support::step::*;
use crate::support::*;
use meshloupe_core::measure::{Hole, hole_table};

fn exported(mesh: Mesh) -> Checked {
    piped(read_bytes(&stl(mesh)).unwrap())
}

fn holes(mesh: Mesh) -> Vec<Hole> {
    exported(mesh).holes(&Progress::default()).unwrap().to_vec()
}

fn table(mesh: Mesh) -> Vec<String> {
    let rows = hole_table(&holes(mesh));
    rows.iter()
        .map(|row| {
            format!(
                "{}; {}; {}",
                row.title(),
                row.fits().unwrap_or_default(),
                row.details()
            )
        })
        .collect()
}

/// A disc that is 10 high, with this outline of a hole from its bottom up. A radius of zero closes the hole.
fn disc(hole: &[[f64; 2]], sides: usize) -> Mesh {
    let mut outline = vec![[0.0, 0.0]; usize::from(hole[0][0] == 0.0)];
    outline.extend([[20.0, 0.0], [20.0, 10.0]]);
    outline.extend(hole.iter().rev());
    if hole[0][0] > 0.0 {
        outline.push(outline[0]);
    }
    revolved(&outline, sides)
}

fn bored(diameter: f64) -> Mesh {
    disc(&[[diameter / 2.0, 0.0], [diameter / 2.0, 10.0]], 32)
}

fn in_random_pose(mesh: Mesh, seed: u64) -> Mesh {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64());
    let turn = DQuat::from_scaled_axis(vector() * 3.0);
    transformed(
        mesh,
        DAffine3::from_rotation_translation(turn, vector() * 200.0),
    )
}

fn line(old: Mesh, new: Mesh) -> String {
    Comparison::new(&exported(old), &exported(new), &Progress::default())
        .unwrap()
        .summary()
}

fn gap_mm(checked: &Checked) -> Option<f64> {
    let gap = checked.smallest_gap(&Progress::default()).unwrap()?;
    Some((gap.width_mm() * 1e4).round() / 1e4)
}

#[test]
fn each_kind_of_hole_reads_as_drawn_in_any_pose_and_at_any_fineness() {
    let kinds: [(&[[f64; 2]], &str); 8] = [
        (
            &[[1.6, 0.0], [1.6, 10.0]],
            "1 × Ø3.2 through; M3 clearance; 10 long",
        ),
        (
            &[[1.6, 0.0], [1.6, 7.0], [3.0, 7.0], [3.0, 10.0]],
            "1 × Ø3.2 through; M3 clearance; 10 long, counterbore Ø6 × 3",
        ),
        (
            &[[2.25, 0.0], [2.25, 8.0], [4.25, 10.0]],
            "1 × Ø4.5 through; M4 clearance; 10 long, countersink Ø8.5 × 90°",
        ),
        (
            &[[4.5, 0.0], [4.0, 0.5], [4.0, 9.5], [4.5, 10.0]],
            "1 × Ø8 through; ; 10 long",
        ),
        (&[[0.0, 4.0], [2.0, 4.0], [2.0, 10.0]], "1 × Ø4, 6 deep; ; "),
        (&[[0.0, 2.8], [2.0, 4.0], [2.0, 10.0]], "1 × Ø4, 6 deep; ; "),
        (
            &[[2.0, 0.0], [3.0, 10.0]],
            "1 × cone Ø4 to Ø6 through; ; 10 long",
        ),
        (
            &[
                [5.0, 0.0],
                [5.0, 4.0],
                [6.0, 4.0],
                [6.0, 5.0],
                [5.0, 5.0],
                [5.0, 10.0],
            ],
            "1 × Ø10 through; ; 10 long, groove Ø12 × 1",
        ),
    ];
    for (seed, (outline, wanted)) in (0..).zip(kinds) {
        for sides in [8, 13, 48, 200] {
            let mesh = disc(outline, sides);
            assert_eq!(table(mesh.clone()), [wanted], "{sides} sides");
            assert_eq!(
                table(in_random_pose(mesh, seed)),
                [wanted],
                "{sides} sides, turned"
            );
        }
    }
}

#[test]
fn a_hole_has_its_place_in_each_copy_and_points_out_of_its_mouth() {
    let blind = disc(&[[0.0, 4.0], [2.0, 4.0], [2.0, 10.0]], 24);
    let upside_down = at(50.0, 0.0, 10.0) * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
    let checked = piped(instanced(blind, &[DAffine3::IDENTITY, upside_down]));
    let found = checked.holes(&Progress::default()).unwrap();
    let wanted = [
        (DVec3::new(0.0, 0.0, 7.0), DVec3::Z),
        (DVec3::new(50.0, 0.0, 3.0), -DVec3::Z),
    ];
    assert_eq!(found.len(), 2);
    for (hole, (centre, axis)) in found.iter().zip(wanted) {
        assert!(
            hole.centre_mm.distance(centre) < 1e-6
                && hole.axis.distance(axis) < 1e-6
                && !hole.through
        );
    }
}

#[test]
fn what_is_round_and_no_hole_is_not_listed() {
    let grooved = [
        [0.0, 0.0],
        [20.0, 0.0],
        [20.0, 10.0],
        [9.0, 10.0],
        [9.0, 8.0],
        [7.0, 8.0],
        [7.0, 10.0],
        [0.0, 10.0],
    ];
    let hollow_ball = joined([sphere(12.0), inverted(sphere(10.0))]);
    for mesh in [
        revolved(&grooved, 48),
        hollow_ball,
        ring(5000),
        pocketed_plate(10.0, 2.0),
        prism(&circle(5.0, 32), 9.0),
    ] {
        assert_eq!(table(mesh), [""; 0]);
    }
}

#[test]
fn bodies_are_what_comes_off_the_printer_and_the_gap_is_between_those() {
    let beside = |x: f64| moved(cube(), [x, 0.0, 0.0]);
    let buried = cuboid([0.1; 3], [5.0; 3]);
    let cases = [
        (vec![cube(), beside(10.3), beside(25.0)], 3, Some(0.3)),
        (vec![cube(), beside(10.0)], 1, None),
        (vec![cube(), inverted(cuboid([2.0; 3], [8.0; 3]))], 1, None),
        (vec![cube(), buried, beside(12.0)], 2, Some(2.0)),
        // The first two are nearest, but a later one joins them.
        (
            vec![
                cube(),
                beside(10.2),
                cuboid([5.0, 2.0, 0.0], [15.0, 8.0, 4.0]),
                beside(21.2),
            ],
            2,
            Some(1.0),
        ),
        (
            vec![cube(), cuboid([10.2, 0.0, 0.0], [10.8, 0.6, 0.6])],
            1,
            None,
        ),
    ];
    for (shells, bodies, gap) in cases {
        let checked = exported(joined(shells));
        assert_eq!(
            (checked.report.body_count(), gap_mm(&checked)),
            (Some(bodies), gap)
        );
    }
}

#[test]
fn a_save_is_told_by_its_bodies_holes_and_gap() {
    let two = |diameter| joined([bored(diameter), moved(bored(diameter), [50.0, 0.0, 0.0])]);
    assert!(line(two(3.2), two(3.4)).starts_with("2 holes Ø3.2 → Ø3.4"));
    let blind = |floor| disc(&[[0.0, floor], [2.0, floor], [2.0, 10.0]], 32);
    assert!(line(blind(4.0), blind(2.0)).starts_with("1 hole Ø4, 6 deep → 8 deep"));
    assert!(line(blind(4.0), bored(4.0)).starts_with("1 hole Ø4, 6 deep → through"));
    assert!(line(prism(&circle(20.0, 32), 10.0), bored(5.0)).starts_with("1 hole Ø5 added"));

    let apart = |gap: f64| joined([cube(), cuboid([10.0 + gap, 2.0, 0.0], [20.0, 8.0, 10.0])]);
    assert!(line(apart(0.3), apart(0.2)).starts_with("the gap 0.3 → 0.2 mm"));
    let fused = Comparison::new(
        &exported(apart(0.3)),
        &exported(apart(0.0)),
        &Progress::default(),
    )
    .unwrap();
    assert!(fused.summary().starts_with("2 bodies → 1 body"));
    assert_near(fused.bodies.unwrap().point.x, 10.15, 1e-6);
}

#[test]
fn a_part_that_is_otherwise_than_intended_fails() {
    let judged = |mesh: Mesh, bodies, no_supports| {
        let pipeline = Pipeline {
            intent: Intent {
                bodies,
                no_supports,
            },
            ..Pipeline::default()
        };
        let report = pipeline
            .run(scene_of(mesh).into(), &Progress::default())
            .unwrap()
            .report;
        let Judgement {
            verdict,
            headline,
            reason,
            ..
        } = report.judgement();
        (verdict == Verdict::Fail).then(|| format!("{headline}: {reason}"))
    };
    assert_eq!(judged(pair(0.3), Some(2), true), None);
    assert_eq!(
        judged(pair(0.0), Some(2), false).unwrap(),
        "Not as intended: 1 body, and not 2"
    );
    assert_eq!(judged(shapes::table(40.0), Some(1), false), None);
    assert!(
        judged(shapes::table(40.0), None, true)
            .unwrap()
            .starts_with("Not as intended: 1 unsupported area")
    );
    assert!(
        judged(without(cube(), 2), Some(2), false)
            .unwrap()
            .starts_with("Needs repair")
    );
    let too_large_to_slice = cuboid([0.0; 3], [3000.0; 3]);
    assert_eq!(
        judged(too_large_to_slice, Some(1), false).unwrap(),
        "Not as intended: its layers could not be checked"
    );
}

#[test]
fn another_mesh_of_a_step_file_is_the_same_shape_in_any_pose() {
    let text = StepFile::of_shell(|file| file.half_rod(8.0));
    let exact = piped(read_bytes(text.as_bytes()).unwrap());
    let half_rod = |sides: usize| prism(&circle(8.0, 2 * sides)[..=sides], 10.0);
    let compared = |mesh| Comparison::new(&exact, &exported(mesh), &Progress::default()).unwrap();
    let in_place = compared(half_rod(45));
    assert!(
        !in_place.surface_differs() && in_place.field(&Progress::default()).unwrap().is_empty()
    );
    assert!(
        compared(in_random_pose(half_rod(45), 1))
            .summary()
            .starts_with("the same shape, only turned")
    );
    assert!(
        compared(in_random_pose(half_rod(14), 2))
            .summary()
            .starts_with("the same shape to within 0.0")
    );
    let taller = prism(&circle(8.0, 90)[..=45], 10.3);
    assert!(!compared(in_random_pose(taller, 3)).is_only_moved);
}

/// Revolves an outline so that every other facet is a needle, as a boolean leaves them, and rounds it to six digits.
fn rounded_with_needles(outline: &[[f64; 2]]) -> Mesh {
    const SIDES: usize = 340;
    let step = std::f64::consts::TAU / SIDES as f64;
    let mut mesh = revolved(outline, SIDES);
    for point in &mut mesh.positions {
        let side = (point.y.atan2(point.x) / step).round() as i32;
        let turn = if side % 2 == 0 { 0.0 } else { 0.98 * step };
        let placed = point.rotate_z(turn) + DVec3::new(150.0, 110.0, 0.0);
        *point = (placed * 1000.0).round() / 1000.0;
    }
    mesh
}

#[test]
fn needles_that_rounding_has_turned_neither_hide_a_hole_nor_make_one() {
    let washer = [
        [1.25, 0.0],
        [8.0, 0.0],
        [8.0, 5.0],
        [1.25, 5.0],
        [1.25, 0.0],
    ];
    assert_eq!(
        table(rounded_with_needles(&washer)),
        ["1 × Ø2.5 through; ; 5 long"]
    );
    let pin = [[0.0, 0.0], [1.25, 0.0], [1.25, 5.0], [0.0, 5.0]];
    assert!(holes(rounded_with_needles(&pin)).is_empty());
}
