//! What needs supports, and what is a bridge.

use super::*;

fn needs_supports(mesh: Mesh) -> bool {
    layers_of(mesh, &Printer::default())
        .judgement()
        .supports
        .unwrap()
}

/// A block with a pocket from below, and a bore that starts at `bore_bottom`.
fn counterbored(pocket: f64, bore: f64, bore_bottom: f64) -> Mesh {
    joined([
        block(24.0, 12.0),
        inverted(rod(pocket, 0.0, 4.0)),
        inverted(rod(bore, bore_bottom, 12.0)),
    ])
}

/// A wall that leans out by an angle from the vertical, over some height.
fn leaning(degrees: f64, height: f64) -> Mesh {
    let out = 10.0 + height * degrees.to_radians().tan();
    upright(&[
        [0.0, 0.0],
        [10.0, 0.0],
        [10.0, 4.0],
        [out, 4.0 + height],
        [0.0, 4.0 + height],
    ])
}

fn sideways_hole(diameter: f64) -> Mesh {
    let side = diameter + 8.0;
    let block = cuboid([-side / 2.0, -10.0, 0.0], [side / 2.0, 10.0, side]);
    joined([block, inverted(lying_rod(diameter, [0.0, 0.0, side / 2.0]))])
}

/// A round pocket from below, whose roof is a cone that leans by 70°.
fn conical_roof(diameter: f64) -> Mesh {
    let apex = 3.0 + diameter / 2.0 / 70_f64.to_radians().tan();
    joined([
        block(diameter + 6.0, apex + 2.0),
        inverted(rod(diameter, 0.0, 3.0)),
        inverted(frustum([diameter, 0.01], 3.0, apex)),
    ])
}

/// Two legs, and a roof that slopes up from one to the other by 12°.
fn lean_to(span: f64) -> Mesh {
    let rise = span * 12_f64.to_radians().tan();
    let roof = upright(&[
        [4.0, 12.0],
        [4.0, 5.0],
        [5.0, 5.0],
        [5.0 + span, 5.0 + rise],
        [6.0 + span, 12.0],
    ]);
    joined([table(span), moved(roof, [0.0, 10.0, 0.0])])
}

/// Steps that are each two layers high, and reach out by `step`.
fn stairs(step: f64) -> Mesh {
    let stair = |index: u32| {
        let index = f64::from(index);
        cuboid(
            [0.0, 0.0, 0.4 * index],
            [10.0 + step * index, 10.0, 0.4 * index + 0.41],
        )
    };
    joined((0..20).map(stair))
}

/// A roof on 9 × 9 posts, but for a square of `missing` each way.
fn roof_on_posts(missing: u32) -> Mesh {
    let mut meshes = vec![cuboid([0.0, 0.0, 10.0], [67.0, 67.0, 12.0])];
    for (column, row) in (0..81).map(|post| (post % 9, post / 9)) {
        if ![column, row]
            .iter()
            .all(|index| (2..2 + missing).contains(index))
        {
            let [x, y] = [column, row].map(|index| 8.0 * f64::from(index));
            meshes.push(cuboid([x, y, 0.0], [x + 3.0, y + 3.0, 11.0]));
        }
    }
    joined(meshes)
}

/// Two posts at opposite corners of a square, with a deck that runs along two of its sides, or covers the diagonal.
fn deck_between_posts(is_bent: bool) -> Mesh {
    let decks = if is_bent {
        vec![
            cuboid([0.0, 0.0, 10.0], [11.0, 3.0, 12.0]),
            cuboid([8.0, 0.0, 10.0], [11.0, 11.0, 12.0]),
        ]
    } else {
        let outline = [
            [0.0, 0.0],
            [3.0, 0.0],
            [11.0, 8.0],
            [11.0, 11.0],
            [8.0, 11.0],
            [0.0, 3.0],
        ];
        vec![moved(prism(&outline, 2.0), [0.0, 0.0, 10.0])]
    };
    let posts = [0.0, 8.0].map(|at| cuboid([at, at, 0.0], [at + 3.0, at + 3.0, 11.0]));
    joined(posts.into_iter().chain(decks))
}

/// Returns pairs of a part that needs supports and a twin that does not.
pub fn overhanging_and_sound() -> Vec<(&'static str, Mesh, Mesh)> {
    let in_gate = |min, max| joined([table(12.0), cuboid(min, max)]);
    let arm = |length: f64| {
        let wall = cuboid([0.0, 10.5, 0.0], [30.0, 14.0, 10.0]);
        joined([
            cube(),
            wall,
            cuboid([9.0, 9.3, 6.0], [10.0 + length, 10.0, 8.0]),
        ])
    };
    vec![
        (
            "a hole in a bridge",
            counterbored(11.0, 5.0, 4.0),
            counterbored(11.0, 5.0, 4.2),
        ),
        (
            "a small counterbore",
            counterbored(6.5, 3.4, 4.0),
            counterbored(4.8, 3.4, 4.0),
        ),
        (
            "a peg under a bridge",
            in_gate([10.0, 4.0, 7.0], [12.0, 6.0, 11.0]),
            table(12.0),
        ),
        (
            "a shelf under a bridge",
            in_gate([4.0, 0.0, 7.0], [6.9, 10.0, 8.0]),
            in_gate([4.0, 0.0, 7.0], [5.8, 10.0, 8.0]),
        ),
        ("an arm beside a wall", arm(15.0), arm(0.8)),
        ("a steep slope", leaning(55.0, 10.0), leaning(45.0, 30.0)),
        ("a long slope", leaning(65.0, 5.0), leaning(65.0, 0.6)),
        ("a conical roof", conical_roof(40.0), conical_roof(14.0)),
        ("a lean-to", lean_to(14.0), lean_to(4.0)),
        ("stairs", stairs(0.8), stairs(0.4)),
        ("a sideways hole", sideways_hole(40.0), sideways_hole(16.0)),
        ("missing posts", roof_on_posts(4), roof_on_posts(0)),
        (
            "a bend",
            deck_between_posts(true),
            deck_between_posts(false),
        ),
    ]
}

#[test]
fn what_is_in_the_air_needs_supports_and_its_twin_does_not_however_it_is_turned_or_moved() {
    let mut random = Rng::with_seed(1);
    for (name, overhanging, sound) in overhanging_and_sound() {
        for trial in 0..5 {
            let found = [&overhanging, &sound]
                .map(|mesh| needs_supports(turned_and_moved(mesh.clone(), &mut random)));
            assert_eq!(found, [true, false], "{name}, trial {trial}");
        }
    }
}

#[test]
fn supports_of_random_frames_do_not_change_with_a_turn_or_a_move() {
    let mut answers = Vec::new();
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        // Whole numbers of 1.5 mm keep the frames clear of every limit.
        let mut length = |range| 1.5 * f64::from(random.u8(range));
        let mut meshes = vec![cuboid([0.0, 0.0, 6.0], [21.0, 12.0, 8.0])];
        for x in [0.0, length(4..8), length(12..14)] {
            let y = length(0..2);
            meshes.push(cuboid(
                [x, y - 1.5, 0.0],
                [x + 3.0, 13.5 - length(0..3), 7.0],
            ));
        }
        let mesh = joined(meshes);
        let answer = needs_supports(mesh.clone());
        for _ in 0..3 {
            assert_eq!(
                needs_supports(turned_and_moved(mesh.clone(), &mut random)),
                answer,
                "seed {seed}"
            );
        }
        answers.push(answer);
    }
    assert!(answers.contains(&true) && answers.contains(&false));
}

#[test]
fn a_hole_in_a_bridge_is_named_and_a_sacrificial_layer_suggested() {
    let report = layers_of(counterbored(11.0, 5.0, 4.0), &Printer::default());
    let words = description(&report, Kind::Unsupported);
    assert!(
        words.contains("hole") && words.contains("sacrificial layer"),
        "{words}"
    );
    assert!(report.finding(Kind::Bridges).is_none());
}

#[test]
fn only_the_void_of_a_roof_on_posts_is_in_the_air() {
    let report = layers_of(roof_on_posts(4), &Printer::default());
    let places = &report.finding(Kind::Unsupported).unwrap().places;
    let void = Bounds {
        min: DVec3::new(10.0, 10.0, 9.0),
        max: DVec3::new(49.0, 49.0, 11.0),
    };
    assert!(
        places.len() == 1 && void.contains(&places[0].bounds),
        "{:?}",
        places[0].bounds
    );
    assert!(report.finding(Kind::Bridges).is_some());
}

#[test]
fn supports_are_trapped_unless_an_opening_lets_them_out() {
    let hollow = |opening: Option<Mesh>| {
        let cavity = cuboid([-14.0, -14.0, 4.0], [14.0, 14.0, 12.0]);
        joined(
            [block(36.0, 16.0), inverted(cavity)]
                .into_iter()
                .chain(opening.map(inverted)),
        )
    };
    let window = |width: f64| Some(cuboid([14.0, 0.0, 4.0], [18.0, width, 9.0]));
    for opening in [None, window(1.2), Some(rod(1.2, 0.0, 4.0))] {
        assert!(finds(hollow(opening), Kind::TrappedSupports));
    }
    for opening in [window(8.0), Some(rod(12.0, 0.0, 4.0))] {
        assert!(needs_supports(hollow(opening.clone())));
        assert!(!finds(hollow(opening), Kind::TrappedSupports));
    }
}

#[test]
fn the_tips_of_resin_supports_are_no_thin_walls_and_hold_what_is_around_them() {
    let resin = Printer::find("sl1s").unwrap();
    let parts = |struts: u32, pitch: f64| {
        let mut meshes = vec![block(16.0, 1.0), moved(block(12.0, 3.0), [0.0, 0.0, 6.0])];
        for index in 0..struts * struts {
            let [x, y] = [index % struts, index / struts].map(|step| pitch * f64::from(step) - 4.5);
            let strut = joined([rod(0.9, 0.5, 3.5), frustum([0.7, 0.25], 3.4, 6.15)]);
            meshes.push(moved(strut, [x, y, 0.0]));
        }
        joined(meshes)
    };
    let on_struts =
        |struts: u32, pitch: f64| checked_with(&model(parts(struts, pitch)), resin.clone());
    let held = on_struts(4, 3.0);
    assert_eq!(held.judgement().headline, "Will print");
    assert!(held.finding(Kind::Islands).is_none());
    assert_eq!(
        on_struts(2, 3.0).judgement().headline,
        "Will print, with supports"
    );
    let finger = [
        cuboid([7.0, 0.0, 6.5], [8.0, 1.0, 9.0]),
        cuboid([5.0, 0.0, 8.5], [8.0, 1.0, 9.0]),
    ];
    let with_finger = joined([parts(4, 3.3)].into_iter().chain(finger));
    assert_eq!(
        layers_of(with_finger, &resin).judgement().supports,
        Some(true)
    );
    assert!(warnings(&on_struts(1, 3.0)).contains(&Kind::ThinWalls));
}
