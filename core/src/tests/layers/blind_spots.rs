//! Mistakes that leave every layer sound in itself: marks, sheets, hovering bodies, spires and small drains.

use super::*;

/// A plate 3 mm thick with a wall along one side, and three strokes between two heights.
fn lettered(stroke: f64, bottom: f64, top: f64) -> Mesh {
    let strokes = [4.0, 8.0, 12.0].map(|x| cuboid([x, 3.0, bottom], [x + stroke, 9.0, top]));
    let plate = [
        cuboid([0.0; 3], [20.0, 14.0, 3.0]),
        cuboid([0.0, 13.0, 0.0], [20.0, 16.0, 9.0]),
    ];
    joined(plate.into_iter().chain(strokes))
}

fn raised(bottom: f64, top: f64) -> Mesh {
    lettered(1.2, bottom, top)
}

/// A plate with a real pocket in its top.
fn sunk(depth: f64) -> Mesh {
    pocketed_plate(6.0, depth)
}

/// A disc 3 mm thick, with a ring on its top whose section is a low gable.
fn domed(height: f64) -> Mesh {
    lathed(&[
        [0.001, 0.0],
        [10.0, 0.0],
        [10.0, 3.0],
        [5.0, 3.0],
        [4.0, 3.0 + height],
        [3.0, 3.0],
        [0.001, 3.0],
    ])
}

/// A plate with a line 0.6 mm deep across it.
fn engraved(width: f64) -> Mesh {
    let halves = [[0.0, 5.0], [5.0 + width, 10.0]]
        .map(|[from, to]| cuboid([from, 0.0, 1.0], [to, 20.0, 2.6]));
    joined(
        halves
            .into_iter()
            .chain([cuboid([0.0; 3], [10.0, 20.0, 2.0])]),
    )
}

/// A cube with a fin whose two sides are one surface, at any tilt about the X axis.
fn caped(thickness: f64, tilt: f64) -> Mesh {
    let fin = cuboid([9.0, 0.0, -3.0], [20.0, thickness, 3.0]);
    joined([
        cube(),
        transformed(fin, at(0.0, 5.0, 5.0) * DAffine3::from_rotation_x(tilt)),
    ])
}

fn spire(diameter: f64, height: f64) -> Mesh {
    joined([block(40.0, 3.0), rod(diameter, 1.0, height)])
}

fn head_on(neck: f64) -> Mesh {
    joined([
        block(30.0, 3.0),
        rod(neck, 1.0, 6.0),
        frustum([neck, 16.0], 6.0, 14.0),
        rod(16.0, 14.0, 34.0),
    ])
}

/// A bead whose base narrows to a ring of this width around its bore.
fn bead(ring: f64) -> Mesh {
    lathed(&[
        [4.0, 0.0],
        [4.01 + ring, 0.0],
        [7.0 + ring, 1.0],
        [7.0, 5.0],
        [4.0, 5.0],
    ])
}

/// Returns each kind of mistake with a part that has it, and a twin that does not.
pub fn mistaken_and_sound() -> Vec<(Kind, Mesh, Mesh)> {
    let level = std::f64::consts::FRAC_PI_2;
    vec![
        (Kind::LostFeatures, raised(2.0, 3.07), raised(2.0, 3.15)),
        (Kind::LostFeatures, sunk(0.06), sunk(0.4)),
        (Kind::LostFeatures, domed(0.07), domed(0.6)),
        (Kind::LostFeatures, engraved(0.05), engraved(0.5)),
        (Kind::LostFeatures, caped(0.0, 0.0), caped(1.0, 0.0)),
        (Kind::LostFeatures, caped(0.0, 1.1), caped(1.0, 1.1)),
        (Kind::LostFeatures, caped(0.0, level), caped(1.0, level)),
        (Kind::FloatingParts, raised(3.3, 4.1), raised(2.9, 4.1)),
        (Kind::Unsteady, spire(2.0, 120.0), spire(8.0, 60.0)),
        (Kind::Unsteady, head_on(1.2), head_on(5.0)),
        (Kind::PoorBedContact, bead(0.0), bead(2.0)),
    ]
}

#[test]
fn each_mistake_is_found_and_its_twin_is_not_however_it_is_turned_or_moved() {
    let mut random = Rng::with_seed(2);
    for (case, (kind, mistaken, sound)) in mistaken_and_sound().into_iter().enumerate() {
        for _ in 0..4 {
            let found = [&mistaken, &sound]
                .map(|mesh| layer_warnings(turned_and_moved(mesh.clone(), &mut random)));
            assert_eq!(found, [vec![kind], vec![]], "case {case}");
        }
    }
}

#[test]
fn a_shallow_step_at_an_edge_is_no_mark() {
    assert_eq!(
        layer_warnings(on_cube([0.0, 0.0, 9.0], [5.0, 10.0, 10.06])),
        []
    );
}

#[test]
fn low_lettering_is_lost_where_classic_walls_leave_its_strokes_out() {
    let found = |printer: &str| {
        warnings(&layers_of(
            lettered(0.3, 2.0, 3.4),
            &Printer::find(printer).unwrap(),
        ))
    };
    assert_eq!(
        [found("a1"), found("mk4")],
        [vec![Kind::LostFeatures], vec![]]
    );
}

#[test]
fn with_no_printer_a_wall_that_slicers_disagree_on_is_told_so() {
    let words = description(
        &layers_of(finned(0.38), &Printer::default()),
        Kind::ThinWalls,
    );
    assert!(
        words.contains("Bambu Studio") && words.contains("PrusaSlicer"),
        "{words}"
    );
}

#[test]
fn a_captive_body_does_not_hover() {
    let knuckle = joined([
        cuboid([-6.0, -10.0, 0.0], [6.0, 10.0, 12.0]),
        inverted(lying_rod(6.7, [0.0, 0.0, 6.0])),
    ]);
    assert!(!finds(
        joined([knuckle, lying_rod(6.0, [0.0, 0.0, 6.0])]),
        Kind::FloatingParts
    ));

    let die = cuboid([-2.0, -2.0, 2.3], [2.0, 2.0, 6.3]);
    let boxed = |top: f64| {
        joined([
            block(14.0, 14.0),
            inverted(cuboid([-5.0, -5.0, 2.0], [5.0, 5.0, top])),
            die.clone(),
        ])
    };
    let [shut, open] = [12.0, 14.0].map(|top| finds(boxed(top), Kind::FloatingParts));
    assert!(!shut && open);
}

#[test]
fn a_spire_sways_as_a_cantilever_does_and_two_that_are_tied_together_sway_no_more() {
    // The top of a rod moves by F L³ / 3 E I, which is 0.8 mm here.
    let report = layers_of(spire(3.0, 69.0), &Printer::default());
    assert_eq!(
        report.finding(Kind::Unsteady).unwrap().severity,
        Severity::Info
    );
    assert!(
        description(&report, Kind::Unsteady).contains("0.81 mm"),
        "{}",
        description(&report, Kind::Unsteady)
    );

    let legs = [[-4.0, -4.0], [-4.0, 4.0], [4.0, -4.0], [4.0, 4.0]]
        .map(|[x, y]| moved(rod(2.0, 1.0, 120.0), [x, y, 0.0]));
    let floors =
        (1..=8).map(|floor| moved(block(10.0, 1.0), [0.0, 0.0, 15.0 * f64::from(floor) - 1.0]));
    let tower = joined(legs.into_iter().chain(floors).chain([block(40.0, 3.0)]));
    assert!(
        layers_of(tower, &Printer::default())
            .finding(Kind::Unsteady)
            .is_none()
    );
}

#[test]
fn a_resin_drain_is_small_under_two_and_a_half_millimetres() {
    let drained = |diameter: f64| {
        let cavity = cuboid([-8.0, -8.0, 2.0], [8.0, 8.0, 10.0]);
        let mesh = joined([
            block(20.0, 12.0),
            inverted(cavity),
            inverted(rod(diameter, 10.0, 12.0)),
        ]);
        let report = layers_of(mesh, &Printer::find("sl1s").unwrap());
        [Kind::SmallDrains, Kind::TrappedResin].map(|kind| report.finding(kind).is_some())
    };
    assert_eq!(
        [drained(0.01), drained(1.5), drained(2.5)],
        [[false, true], [true, false], [false, false]]
    );
}
