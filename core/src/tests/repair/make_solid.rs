//! Making a solid of what a plain repair has to leave.

use super::*;

const WALL_MM: f64 = 0.8;

fn made_solid(mesh: Mesh, skipped: &[RepairStep]) -> Model {
    let repair = Repair {
        skipped: skipped.iter().copied().collect(),
        solid_wall_mm: Some(WALL_MM),
        ..Repair::default()
    };
    edited(scene_of(mesh), &[Edit::Repair(repair)])
}

/// A square sheet 20 mm wide that faces up, with waves of this height.
fn terrain(waves: f64) -> Mesh {
    let point = |index: u32| {
        let [x, y] = [index % 11, index / 11].map(|step| 2.0 * f64::from(step));
        DVec3::new(x, y, waves * (x / 3.0).sin() * (y / 4.0).cos())
    };
    let corners = (0..110).filter(|corner| corner % 11 < 10);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + 12], [at, at + 12, at + 11]]);
    Mesh::new((0..121).map(point).collect(), triangles.collect())
}

/// A closed skin round a 20 mm cube of air, with a square opening of this width in its floor.
fn skin(thickness: f64, opening: f64) -> Mesh {
    let [outer, inner, rim] = [10.0, 10.0 - thickness, opening / 2.0];
    // These are the half widths and heights of square rings, from the opening round the outside and back to it.
    let rings = [
        [rim, -outer],
        [outer, -outer],
        [outer, outer],
        [inner, inner],
        [inner, -inner],
        [rim, -inner],
    ];
    let square = |[half, z]: [f64; 2]| {
        [[-half, -half], [half, -half], [half, half], [-half, half]]
            .map(|[x, y]| DVec3::new(x, y, z))
    };
    let mut triangles = vec![[8, 9, 10], [8, 10, 11], [12, 14, 13], [12, 15, 14]];
    for [from, to] in [[0, 4], [4, 8], [12, 16], [16, 20], [20, 0]] {
        for [here, next] in [[0, 1], [1, 2], [2, 3], [3, 0]] {
            triangles.extend([
                [from + here, from + next, to + next],
                [from + here, to + next, to + here],
            ]);
        }
    }
    Mesh::new(rings.into_iter().flat_map(square).collect(), triangles)
}

#[test]
fn a_sheet_gets_the_minimum_wall_behind_a_front_that_stays_exact() {
    let model = made_solid(terrain(0.0), &[]);
    assert_eq!(steps(&model), [RepairStep::Thicken]);
    let totals = sound_totals(&model);
    assert_eq!(totals.bbox_mm.max.z, 0.0);
    assert!((WALL_MM..1.05 * WALL_MM).contains(&-totals.bbox_mm.min.z));
    assert!(log(&model).sheets.is_empty() && log(&model).max_deviation_mm == 0.0);

    let wavy = made_solid(terrain(2.0), &[RepairStep::FillHoles]);
    assert_eq!(sound_totals(&wavy).shells, 1);
    assert!(
        terrain(2.0)
            .positions
            .iter()
            .all(|point| wavy.shapes()[0].mesh().positions.contains(point))
    );
}

#[test]
fn sheets_that_together_enclose_a_volume_become_that_volume() {
    let quarter = std::f64::consts::FRAC_PI_2;
    let turns = [0.0, 1.0, 2.0, 3.0].map(|turns| DQuat::from_rotation_x(turns * quarter));
    let sides = turns
        .into_iter()
        .chain([1.0, 3.0].map(|turns| DQuat::from_rotation_y(turns * quarter)));
    // Each sheet reaches 2 mm past the 16 mm cube that they bound.
    let sheets = sides.map(|turn| {
        transformed(
            terrain(0.0),
            DAffine3::from_quat(turn) * at(-10.0, -10.0, 8.0),
        )
    });
    let totals = sound_totals(&made_solid(joined(sheets), &[]));
    assert_eq!(totals.shells, 1);
    assert!(totals.volume_mm3.unwrap() > 16_f64.powi(3));
}

#[test]
fn a_leaky_skin_is_filled_and_a_vessel_or_a_stout_hollow_is_not() {
    let filled = made_solid(skin(0.2, 0.5), &[]);
    assert_eq!(steps(&filled), [RepairStep::FillSkins]);
    assert_near(sound_totals(&filled).volume_mm3.unwrap(), 8000.0, 0.001);
    for kept in [skin(0.2, 8.0), skin(2.0, 0.5)] {
        assert_eq!(steps(&made_solid(kept, &[])), []);
    }
}

#[test]
fn only_the_shells_that_nothing_else_mends_are_wrapped() {
    let far_cube = moved(cube(), [180.0, 0.0, 0.0]);
    let model = made_solid(
        joined([terrain(0.0), far_cube.clone()]),
        &[RepairStep::Thicken],
    );
    assert_eq!(log(&model).counts[&RepairStep::Wrap], 1);
    let totals = sound_totals(&model);
    assert_eq!(totals.shells, 2);
    assert!(
        (0.5..1.0).contains(&-totals.bbox_mm.min.z)
            && log(&model).max_deviation_mm >= -totals.bbox_mm.min.z - 1e-6
    );
    assert!(
        far_cube
            .positions
            .iter()
            .all(|point| model.shapes()[0].mesh().positions.contains(point))
    );
}

#[test]
fn random_triangles_end_as_a_sound_solid_whatever_the_thread_count() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let positions = (0..12)
            .map(|_| DVec3::new(random.f64(), random.f64(), random.f64()) * 30.0)
            .collect();
        let mut corners: Vec<u32> = (0..12).collect();
        let mut triangles = Vec::new();
        for _ in 0..14 {
            random.shuffle(&mut corners);
            triangles.push([corners[0], corners[1], corners[2]]);
        }
        let soup = Mesh::new(positions, triangles);
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| made_solid(soup.clone(), &[]))
        });
        assert!(
            sound_totals(&alone).volume_mm3.unwrap() > 0.0,
            "seed {seed}"
        );
        assert!(
            alone.shapes()[0].mesh() == shared.shapes()[0].mesh(),
            "seed {seed}"
        );
    }
}

#[test]
fn a_closed_mesh_that_was_squashed_flat_gets_a_wall() {
    let squash = DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0));
    for mesh in [cube(), joined([cube(), inverted(cube())]), ring(200)] {
        let totals = sound_totals(&made_solid(transformed(mesh, squash), &[]));
        assert!(totals.bbox_mm.size().z >= WALL_MM);
    }
}

#[test]
fn a_wall_and_a_wrap_take_the_colour_of_their_sheet() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
        property list uchar int vertex_indices\nend_header\n0 0 0 200 10 30\n20 0 0 200 10 30\n0 20 0 200 10 30\n3 0 1 2\n";
    for skipped in [vec![], vec![RepairStep::Thicken]] {
        let repair = Repair {
            skipped: skipped.into_iter().collect(),
            ..Repair::default().with_solid_wall(Some(WALL_MM))
        };
        let model = edited(read_bytes(ply.as_bytes()).unwrap(), &[Edit::Repair(repair)]);
        assert!(model.triangle_count() > 1);
        for triangle in 0..model.triangle_count() as u32 {
            assert_eq!(color_at(&model, triangle, 0), [200, 10, 30, 255]);
        }
    }
}

#[test]
fn it_names_each_rung_and_can_be_cancelled_on_it() {
    let scene = Arc::new(scene_of(terrain(0.0)));
    let solid = Edit::Repair(Repair::default().with_solid_wall(Some(WALL_MM)));
    let mut stages = Vec::new();
    for looks in 0.. {
        let progress = Progress::cancelled_after(looks);
        match solid.apply(scene.clone(), Options::default(), &progress) {
            Ok(_) => break,
            Err(error) => assert!(matches!(error, Error::Cancelled), "{error}"),
        }
        stages.push(progress.state().0);
    }
    for stage in [
        "Looking for thin skins",
        "Giving sheets a wall",
        "Wrapping what is left",
    ] {
        assert!(stages.contains(&stage), "{stage} is not among {stages:?}");
    }
}

#[test]
fn the_room_under_a_flat_roof_is_filled_despite_a_slit_but_not_the_air_under_a_canopy() {
    let volume_with_roof = |radius: f64, z: f64, sides: usize| {
        let cup = [
            [0.0, 0.0],
            [20.0, 0.0],
            [20.0, 20.0],
            [18.0, 20.0],
            [18.0, 10.0],
            [0.0, 10.0],
        ];
        let roof = [[radius, z], [0.0, z]];
        let tower = joined([revolved(&cup, 64), revolved(&roof, sides)]);
        let solid = Edit::Repair(Repair::default().with_solid_wall(Some(WALL_MM)));
        let model = edited(read_bytes(&stl(tower)).unwrap(), &[solid]);
        sound_totals(&model).volume_mm3.unwrap()
    };
    let cup_mm3 = std::f64::consts::PI * (400.0 * 20.0 - 324.0 * 10.0);
    let roof_mm2 = std::f64::consts::PI * 17.8 * 17.8;
    assert_near(
        volume_with_roof(17.8, 18.0, 64),
        cup_mm3 + 8.0 * roof_mm2,
        0.01,
    );
    // This roof's corners lie on the wall, and it leaves slits between them.
    assert_near(
        volume_with_roof(18.0, 18.0, 32),
        cup_mm3 + 8.0 * roof_mm2,
        0.01,
    );
    assert_near(
        volume_with_roof(17.8, 30.0, 64),
        cup_mm3 + WALL_MM * roof_mm2,
        0.01,
    );
}

#[test]
fn a_solid_whose_faces_all_stand_twice_becomes_that_solid() {
    for height in [10.0, 0.5] {
        let block = cuboid([0.0; 3], [8.0, 20.0, height]);
        let two_sided = joined([block.clone(), inverted(block)]);
        let solid = Edit::Repair(Repair::default().with_solid_wall(Some(WALL_MM)));
        let model = edited(read_bytes(&stl(two_sided)).unwrap(), &[solid]);
        assert_near(
            sound_totals(&model).volume_mm3.unwrap(),
            160.0 * height,
            1e-6,
        );
    }
}

#[test]
fn a_thicket_of_sheets_is_wrapped_and_never_cut_into_splinters() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 20.0;
    let points = (0..3 * 300).map(|_| point()).collect();
    let triangles = (0..300).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    // The far cube makes the wrap's grid coarse, and so the test quick.
    let far_cube = moved(cube(), [180.0, 0.0, 0.0]);
    let model = made_solid(
        joined([Mesh::new(points, triangles.collect()), far_cube]),
        &[],
    );
    assert!(steps(&model).contains(&RepairStep::Wrap));
    assert_eq!(sound_totals(&model).shells, 2);
}
