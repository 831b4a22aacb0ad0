//! A repair gives the same part, or says that it cannot.

use super::faced::{Faced, Station, rim};
use super::*;
use glam::DVec2;

const PLATE: DVec3 = DVec3::new(60.0, 40.0, 8.0);

/// What makes a solid the part that it is.
#[derive(Debug)]
struct Identity {
    shells: usize,
    /// Euler's characteristic, which each passage lowers by two.
    characteristic: i64,
    volume: f64,
}

impl Identity {
    fn of(totals: &Totals) -> Self {
        Self {
            shells: totals.shells,
            characteristic: totals.vertices as i64 - totals.triangles as i64 / 2,
            volume: totals.volume_mm3.unwrap(),
        }
    }

    #[track_caller]
    fn assert_is_that_of(&self, whole: Mesh, volume_fraction: f64) {
        let wanted = Self::of(&totals(stl(whole)));
        assert_eq!(
            (self.shells, self.characteristic),
            (wanted.shells, wanted.characteristic)
        );
        assert_near(self.volume, wanted.volume, volume_fraction);
    }
}

fn repaired_stl(mesh: Mesh) -> Model {
    repaired(read_bytes(&stl(mesh)).unwrap())
}

/// What the repair made, if the command would exit with 0.
fn if_repaired(model: &Model) -> Option<Identity> {
    (Totals::of(model).closed && log(model).guessed.is_empty())
        .then(|| Identity::of(&sound_totals(model)))
}

#[track_caller]
fn assert_comes_back(solid: &Faced, lost: &[usize]) {
    let model = repaired_stl(solid.without(lost).mesh());
    let identity =
        if_repaired(&model).unwrap_or_else(|| panic!("{lost:?}: {:?}", log(&model).left_open));
    identity.assert_is_that_of(solid.mesh(), 1e-5);
}

#[track_caller]
fn assert_left_open(mesh: Mesh, why: WhyLeft) {
    let model = repaired_stl(mesh.clone());
    let reasons: Vec<WhyLeft> = log(&model).left_open.iter().map(|hole| hole.why).collect();
    assert!(reasons.contains(&why), "{reasons:?}");
    assert_eq!(model.triangle_count(), mesh.triangles.len());
}

/// A plate with a turned feature in each cell of a grid. The features' faces follow the block's six, in order.
fn plate_with(features: &[Vec<Station>], sides: usize) -> Faced {
    let centre = |cell: usize| {
        DVec2::new(
            11.0 + 19.0 * (cell % 3) as f64,
            11.0 + 18.0 * (cell / 3) as f64,
        )
    };
    let (mut in_top, mut in_bottom) = (Vec::new(), Vec::new());
    for (cell, outline) in features.iter().enumerate() {
        in_top.push(rim(centre(cell), outline[0], sides));
        in_bottom.extend(
            outline
                .last()
                .filter(|end| end[1] == 0.0)
                .map(|&end| rim(centre(cell), end, sides)),
        );
    }
    let mut plate = Faced::block(PLATE, &in_top, &in_bottom);
    for (cell, outline) in features.iter().enumerate() {
        plate.add_turned(centre(cell), outline, sides);
    }
    // The outlines start at the plate's top, and so run counter-clockwise.
    for corners in plate.faces[6..].iter_mut().flatten() {
        corners.swap(1, 2);
    }
    plate
}

fn bore(radius: f64) -> Vec<Station> {
    vec![[radius, PLATE.z], [radius, 0.0]]
}

fn chamfered_bore(radius: f64) -> Vec<Station> {
    vec![
        [radius + 0.5, PLATE.z],
        [radius, PLATE.z - 0.5],
        [radius, 0.0],
    ]
}

fn counterbore(radius: f64) -> Vec<Station> {
    vec![
        [radius + 1.5, PLATE.z],
        [radius + 1.5, 5.0],
        [radius, 5.0],
        [radius, 0.0],
    ]
}

/// A pocket, or a pin if it ends above the plate.
fn ending_at(z: f64, radius: f64) -> Vec<Station> {
    vec![[radius, PLATE.z], [radius, z], [0.0, z]]
}

fn rod(radius: f64, low: f64, high: f64) -> Vec<Station> {
    vec![[0.0, high], [radius, high], [radius, low], [0.0, low]]
}

#[test]
fn any_one_face_of_a_plate_with_every_feature_comes_back() {
    for sides in [4, 6, 32] {
        let features = [
            bore(2.0),
            chamfered_bore(2.0),
            counterbore(1.5),
            ending_at(3.0, 3.0),
            ending_at(15.0, 2.0),
        ];
        let plate = plate_with(&features, sides);
        for face in 0..plate.faces.len() {
            println!("face {face} with {sides} sides");
            assert_comes_back(&plate, &[face]);
        }
    }
}

#[test]
fn a_wall_is_carried_on_to_a_face_that_is_missing_too() {
    let [top, bottom, wall] = [0, 1, 6];
    assert_comes_back(&plate_with(&[bore(2.0)], 24), &[bottom, wall]);
    assert_comes_back(&plate_with(&[ending_at(15.0, 2.0)], 24), &[top, wall]);
    assert_comes_back(&plate_with(&[ending_at(3.0, 2.0)], 24), &[top, wall]);
}

#[test]
fn faces_that_are_gone_together_come_back_with_their_corners() {
    let plate = plate_with(&[bore(2.0), ending_at(3.0, 3.0)], 16);
    for lost in [&[0, 2, 3][..], &[0, 2, 4], &[2, 3, 4]] {
        assert_comes_back(&plate, lost);
    }
    // A pocket's floor with two of its walls is a hollow corner.
    let mut pocket = plate_with(&[ending_at(3.0, 5.0)], 4);
    let two_walls = pocket.faces[6].split_off(4);
    pocket.faces.push(two_walls);
    assert_comes_back(&pocket, &[7, 8]);
}

#[test]
fn part_of_a_cylinder_comes_back_curved() {
    let mut plate = plate_with(&[bore(2.0)], 32);
    let half = plate.faces[6].split_off(32);
    plate.faces.push(half);
    assert_comes_back(&plate, &[7]);
}

#[test]
fn a_rod_gets_lids_and_a_cup_and_a_cone_get_bands() {
    assert_comes_back(&Faced::turned(&rod(3.0, 0.0, 20.0), 24), &[0, 2]);
    let cup = [
        [0.0, 2.0],
        [18.0, 2.0],
        [18.0, 30.0],
        [20.0, 28.0],
        [20.0, 0.0],
        [0.0, 0.0],
    ];
    assert_comes_back(&Faced::turned(&cup, 48), &[2]);
    let cone = [[0.0, 20.0], [3.0, 20.0], [6.0, 0.0], [0.0, 0.0]];
    assert_comes_back(&Faced::turned(&cone, 24), &[1]);
}

#[test]
fn two_bodies_that_stand_end_to_end_stay_two() {
    let mut rods = Faced::turned(&rod(5.0, 0.0, 400.0), 24);
    rods.add_turned(DVec2::ZERO, &rod(5.0, 400.2, 800.0), 24);
    assert_comes_back(&rods, &[0, 5]);
}

#[test]
fn a_missing_side_of_a_thin_plate_is_no_crack() {
    assert_comes_back(&Faced::block(DVec3::new(400.0, 300.0, 0.2), &[], &[]), &[2]);
}

#[test]
fn a_patch_runs_through_an_island_of_true_surface() {
    let whole = ball(40);
    let middle = DVec3::new(0.6, 0.6, 0.53) * 20.0;
    let mut mesh = whole.clone();
    let is_lost = |corners| {
        (3.0..8.0).contains(&triangle::centroid(whole.points_of(corners)).distance(middle))
    };
    mesh.triangles.retain(|&corners| !is_lost(corners));
    let model = repaired_stl(mesh);
    if_repaired(&model).unwrap().assert_is_that_of(whole, 1e-3);
    assert!(log(&model).removed.is_empty());
}

/// Moves each face's vertices by up to 0.01 mm along each axis, differently from those of its neighbours.
fn meshed_apart(solid: &Faced) -> Faced {
    let mut cracked = solid.clone();
    for (face, triangles) in cracked.faces.iter_mut().enumerate() {
        for corner in triangles.as_flattened_mut() {
            let seed = position_key(*corner)
                .into_iter()
                .fold(face as u64, |seed, bits| seed.rotate_left(21) ^ bits);
            let mut random = Rng::with_seed(seed);
            *corner += (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * 0.02;
        }
    }
    cracked
}

#[test]
fn faces_that_are_meshed_apart_are_zipped_with_no_specks() {
    let plate = plate_with(
        &[chamfered_bore(0.6), counterbore(1.5), ending_at(15.0, 2.0)],
        96,
    );
    let model = repaired_stl(meshed_apart(&plate).mesh());
    if_repaired(&model)
        .unwrap()
        .assert_is_that_of(plate.mesh(), 2e-3);
    assert!(log(&model).max_deviation_mm < 0.15);
}

#[test]
fn faces_that_stand_back_to_back_are_one_surface() {
    let model = repaired_stl(joined([ball(8), inverted(ball(8))]));
    if_repaired(&model)
        .unwrap()
        .assert_is_that_of(ball(8), 1e-6);
}

#[test]
fn a_cavity_that_is_wound_both_ways_stays_a_cavity() {
    let inner = transformed(ball(8), DAffine3::from_scale(DVec3::splat(0.5)));
    let mut mixed = inner.clone();
    for corners in mixed.triangles.iter_mut().step_by(3) {
        corners.swap(0, 1);
    }
    let model = repaired_stl(joined([ball(8), mixed]));
    if_repaired(&model)
        .unwrap()
        .assert_is_that_of(joined([ball(8), inverted(inner)]), 1e-6);
}

#[test]
fn a_lid_that_would_fuse_two_bodies_is_not_used() {
    let mut solid = Faced::turned(&rod(10.0, 0.0, 10.0), 24).without(&[0]);
    solid.add_turned(DVec2::ZERO, &rod(2.0, 5.0, 20.0), 24);
    assert_left_open(solid.mesh(), WhyLeft::JoinsBodies);
}

#[test]
fn a_lid_that_would_bury_a_relief_is_not_used() {
    let mut coin = Faced::turned(&rod(10.0, 0.0, 3.0), 24).without(&[0]);
    coin.add_turned(DVec2::new(1.0, 0.0), &rod(7.0, 1.0, 2.8), 5);
    assert_left_open(coin.mesh(), WhyLeft::BuriesSurface);
}

#[test]
fn a_bore_that_may_have_had_a_floor_is_left_open() {
    let plate = plate_with(&[ending_at(3.0, 3.0)], 24);
    assert_left_open(plate.without(&[1, 7]).mesh(), WhyLeft::MayBlockPassage);
}

#[test]
fn the_mouth_of_a_pocket_or_a_pin_that_is_gone_gets_no_lid() {
    for z in [3.0, 15.0] {
        let mesh = plate_with(&[ending_at(z, 3.0)], 24).without(&[6, 7]).mesh();
        assert_left_open(mesh.clone(), WhyLeft::FeatureMissing);
        let solid = Edit::Repair(Repair::default().with_solid_wall(Some(0.8)));
        let model = edited(read_bytes(&stl(mesh)).unwrap(), &[solid]);
        assert_near(
            sound_totals(&model).volume_mm3.unwrap(),
            PLATE.element_product(),
            1e-6,
        );
    }
}

#[test]
fn a_cone_where_a_counterbore_may_have_been_is_a_guess() {
    let ring = |inside: &[Station]| {
        let outside = [[9.0, 8.0], [9.0, 0.0], [2.0, 0.0]];
        let mut outline = [inside, &outside].concat();
        outline.push(inside[0]);
        Faced::turned(&outline, 32)
    };
    let counterbored = ring(&[[2.0, 3.0], [6.0, 3.0], [6.0, 8.0]]);
    assert_comes_back(&ring(&[[2.0, 5.0], [5.0, 8.0]]), &[0]);
    let model = repaired_stl(counterbored.without(&[0, 1]).mesh());
    assert!(if_repaired(&model).is_none());
}

#[test]
fn cracks_that_are_wide_for_the_part_make_it_a_guess_even_if_it_is_made_solid() {
    let reasons = |thickness: f64, solid_wall_mm: Option<f64>| {
        let washer = [
            [2.0, thickness],
            [4.0, thickness],
            [4.0, 0.0],
            [2.0, 0.0],
            [2.0, thickness],
        ];
        let file = stl(meshed_apart(&Faced::turned(&washer, 24)).mesh());
        let repair = Repair::default().with_solid_wall(solid_wall_mm);
        let model = edited(read_bytes(&file).unwrap(), &[Edit::Repair(repair)]);
        assert!(Totals::of(&model).closed);
        Vec::from_iter(log(&model).guessed.iter().map(|guess| guess.why))
    };
    for solid_wall_mm in [None, Some(0.8)] {
        assert_eq!(reasons(0.2, solid_wall_mm), [WhyGuessed::WideCracks]);
        assert_eq!(reasons(4.0, solid_wall_mm), []);
    }
}

#[test]
fn any_two_lost_triangles_of_a_block_come_back_with_its_edge() {
    let whole = Faced::block(PLATE, &[], &[]).mesh();
    for first in 0..12 {
        for second in 0..first {
            let model = repaired_stl(without(without(whole.clone(), first), second));
            if_repaired(&model)
                .unwrap()
                .assert_is_that_of(whole.clone(), 1e-6);
        }
    }
}

#[test]
fn a_terrain_is_not_capped_through_itself() {
    let point = |x: i32, y: i32| {
        DVec3::new(
            f64::from(x),
            f64::from(y),
            2.0 * f64::from(x).sin() * f64::from(y).cos(),
        )
    };
    let cell = |[x, y]: [i32; 2]| {
        let [a, b, c, d] = [
            point(x, y),
            point(x + 1, y),
            point(x + 1, y + 1),
            point(x, y + 1),
        ];
        vec![[a, b, c], [a, c, d]]
    };
    let faces = (0..144)
        .map(|index| cell([index % 12, index / 12]))
        .collect();
    let terrain = Faced { faces }.mesh();
    let model = repaired_stl(terrain.clone());
    assert_eq!(
        (model.triangle_count(), steps(&model)),
        (terrain.triangles.len(), vec![])
    );
}

/// A plate with features at random, the first of them a hinge, and the faces of each feature.
fn random_plate(random: &mut Rng) -> (Faced, Vec<std::ops::Range<usize>>) {
    let sides = random.choice([4, 6, 16, 40]).unwrap();
    let mut features = vec![bore(3.0)];
    for _ in 0..random.usize(1..6) {
        let radius = 1.0 + 2.0 * random.f64();
        let height = 2.0 + 4.0 * random.f64();
        let choices = [
            bore(radius),
            chamfered_bore(radius),
            counterbore(radius),
            ending_at(height, radius),
            ending_at(PLATE.z + height, radius),
        ];
        features.extend(random.choice(choices));
    }
    let mut plate = plate_with(&features, sides);
    let clearance = 0.2 + 0.3 * random.f64();
    features.push(rod(3.0 - clearance, -2.0, 11.0));
    plate.add_turned(DVec2::splat(11.0), &features[features.len() - 1], sides);
    let mut ranges = Vec::new();
    let mut first = 6;
    for outline in features {
        ranges.push(first..first + outline.len() - 1);
        first += outline.len() - 1;
    }
    (plate, ranges)
}

/// Up to three faces that hang together.
fn random_loss(plate: &Faced, random: &mut Rng) -> Vec<usize> {
    let mut lost = vec![random.usize(..plate.faces.len())];
    for _ in 0..random.usize(..3) {
        let is_beside = |&face: &usize| {
            !lost.contains(&face) && lost.iter().any(|&gone| plate.share_an_edge([face, gone]))
        };
        let beside: Vec<usize> = (0..plate.faces.len()).filter(is_beside).collect();
        lost.extend(random.choice(beside));
    }
    lost
}

#[test]
fn random_solids_that_lose_whole_faces_never_become_another_part() {
    let (mut tried, mut came_back) = (0, 0);
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let (plate, features) = random_plate(&mut random);
        let lost = random_loss(&plate, &mut random);
        // A feature that is gone together with the top that it was on leaves no trace, and nor does a whole body.
        let is_gone = |mut faces: std::ops::Range<usize>| faces.all(|face| lost.contains(&face));
        let is_traceless = lost.contains(&0) && features.iter().cloned().any(is_gone);
        if lost.len() > 1 && (is_traceless || is_gone(features[features.len() - 1].clone())) {
            continue;
        }
        let turn = DQuat::from_scaled_axis(
            DVec3::new(random.f64(), random.f64(), random.f64()) * f64::from(random.u8(..3)),
        );
        let posed = |solid: &Faced| transformed(solid.mesh(), DAffine3::from_quat(turn));
        println!("seed {seed} loses {lost:?}");
        tried += 1;
        if let Some(identity) = if_repaired(&repaired_stl(posed(&plate.without(&lost)))) {
            identity.assert_is_that_of(posed(&plate), 0.01);
            came_back += 1;
        }
    }
    assert!(10 * came_back >= 8 * tried, "{came_back} of {tried}");
}

#[test]
fn the_bytes_are_the_same_for_any_number_of_threads() {
    let plate = plate_with(
        &[
            bore(2.0),
            counterbore(1.5),
            chamfered_bore(2.0),
            ending_at(15.0, 2.0),
        ],
        32,
    );
    let broken = joined([
        plate.without(&[0, 2, 3, 6, 8]).mesh(),
        moved(holed(ring(4000), 200), [300.0, 0.0, 0.0]),
        moved(cracked(&ball(12), 0.02), [0.0, 200.0, 0.0]),
    ]);
    let with_threads = |count: usize| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap();
        pool.install(|| {
            stl(Mesh::clone(
                &repaired_stl(broken.clone()).scene.geometries[0].mesh,
            ))
        })
    };
    let alone = with_threads(1);
    assert!(
        alone != stl(broken.clone())
            && [2, 7].into_iter().all(|count| with_threads(count) == alone)
    );
}

#[test]
fn it_names_each_stage_and_can_be_cancelled_in_it() {
    let scene =
        Arc::new(read_bytes(&stl(plate_with(&[bore(2.0)], 16).without(&[2, 6]).mesh())).unwrap());
    let mut stages = Vec::new();
    for looks in 0.. {
        let progress = Progress::cancelled_after(looks);
        match Edit::Repair(Repair::default()).apply(scene.clone(), Options::default(), &progress) {
            Ok(_) => break,
            Err(error) => assert!(matches!(error, Error::Cancelled), "{error}"),
        }
        stages.push(progress.state().0);
    }
    for stage in [
        "Closing cracks",
        "Filling holes",
        "Making it solid",
        "Comparing it with the original",
    ] {
        assert!(stages.contains(&stage), "{stage} is not among {stages:?}");
    }
}

#[test]
fn a_chamfer_that_looks_through_to_a_jagged_hole_gets_no_lid() {
    // The bore is gone, and so is a step beside its lower end, whose rim passes under the chamfer's.
    let outline = [[3.0, 0.0], [20.0, 0.0], [20.0, 8.0], [4.0, 8.0], [3.0, 7.0]];
    let mut washer = revolved(&outline, 32);
    for point in &mut washer.positions {
        if point.z == 0.0 && point.length() < 4.0 && point.x > 0.1 {
            *point = DVec3::new(4.0 * point.x, point.y, 1.0);
        }
    }
    assert_left_open(washer, WhyLeft::MayBlockPassage);
}
