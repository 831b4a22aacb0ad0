//! Recognising features in turned and coarsely faceted parts, and what they measure.

use crate::support::*;
use glam::{DQuat, DVec2};
use meshloupe_core::geometry::Ray;
use meshloupe_core::measure::{Feature, Quantity, Reading};
use std::f64::consts::TAU;

/// A solid of revolution about Z, from (radius, height, turn in sides) counter-clockwise. With
/// `is_cut` it has a vertex in the middle of each side, as a boolean leaves them.
fn turned(profile: &[[f64; 3]], sides: u32, is_cut: bool) -> Mesh {
    let count = if is_cut { 2 * sides } else { sides };
    let ring = |&[radius, z, turn]: &[f64; 3]| {
        let corner = move |side: u32| {
            (DVec2::from_angle(TAU * (f64::from(side) + turn) / f64::from(sides)) * radius)
                .extend(z)
        };
        (0..count).map(move |index| {
            if is_cut {
                corner(index / 2).midpoint(corner(index.div_ceil(2)))
            } else {
                corner(index)
            }
        })
    };
    let vertex = |ring: u32, index: u32| ring % profile.len() as u32 * count + index % count;
    let quads =
        (0..profile.len() as u32).flat_map(|ring| (0..count).map(move |index| (ring, index)));
    let triangles = quads.flat_map(|(ring, index)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, on)| vertex(ring + up, index + on));
        [[a, b, d], [b, c, d]]
    });
    Mesh::new(profile.iter().flat_map(ring).collect(), triangles.collect())
}

/// 20 mm across and 6 mm high.
fn washer(bore: f64, sides: u32, stagger: f64, is_cut: bool) -> Mesh {
    turned(
        &[
            [10.0, 0.0, 0.0],
            [10.0, 6.0, stagger],
            [bore / 2.0, 6.0, stagger],
            [bore / 2.0, 0.0, 0.0],
        ],
        sides,
        is_cut,
    )
}

/// Askew, off the origin and rounded to single precision, as an STL has it.
struct Posed(Model);

fn pose() -> DAffine3 {
    DAffine3::from_rotation_translation(
        DQuat::from_scaled_axis(DVec3::new(0.4, -1.1, 0.7)),
        DVec3::new(90.0, -60.0, 30.0),
    )
}

impl Posed {
    fn new(mesh: Mesh) -> Self {
        Self(opened(stl(transformed(mesh, pose()))))
    }

    /// What a click finds, along a ray in the unposed part's space.
    fn click(&self, origin: [f64; 3], direction: [f64; 3]) -> Feature {
        let ray = Ray {
            origin: pose().transform_point3(origin.into()),
            direction: pose().transform_vector3(direction.into()),
        };
        Feature::at(
            &self.0,
            self.0.pick(&ray, 0.0..f64::INFINITY, |_, _| true).unwrap(),
            0.3,
        )
    }

    fn between(&self, first: &Feature, second: &Feature) -> Vec<String> {
        lines(
            &first
                .readings_to(second, &self.0, &Progress::default())
                .unwrap(),
        )
    }
}

const DOWN: [f64; 3] = [0.0, 0.0, -1.0];

fn lines(readings: &[Reading]) -> Vec<String> {
    readings
        .iter()
        .map(|reading| format!("{} {}", reading.name, reading.quantity))
        .collect()
}

#[test]
fn a_hole_reads_its_drawn_diameter_from_its_wall_and_its_rim_however_it_is_faceted() {
    for (sides, stagger, is_cut) in [
        (5, 0.0, false),
        (6, 0.0, true),
        (8, 0.0, false),
        (8, 0.0, true),
        (24, -0.5, false),
        (30, 0.0, true),
        (360, 0.0, false),
    ] {
        let part = Posed::new(washer(4.5, sides, stagger, is_cut));
        let passes = 4.5 * (TAU / 2.0 / f64::from(sides)).cos();
        for hole in [
            part.click([0.0, 0.0, 3.0], [1.0, 0.31, 0.0]),
            part.click([2.35, 0.01, 9.0], DOWN),
        ] {
            let expected = [
                "Diameter 4.5 mm".into(),
                "Depth 6 mm".into(),
                format!("Largest rod that fits {}", Quantity::Length(passes)),
            ];
            assert_eq!(
                (hole.name(), lines(&hole.readings())),
                ("Hole", expected.to_vec()),
                "{sides} sides"
            );
        }
    }
}

#[test]
fn a_pin_is_a_cylinder_and_a_nut_has_flats() {
    let outside = |sides| {
        Posed::new(washer(4.5, sides, 0.0, false)).click([30.0, 1.3, 3.0], [-1.0, 0.0, 0.0])
    };
    assert_eq!(
        lines(&outside(12).readings()),
        ["Diameter 20 mm", "Length 6 mm"]
    );
    assert_eq!(
        (outside(6).name(), lines(&outside(6).readings())),
        ("Flat face", vec!["Area 60 mm²".into()])
    );
}

#[test]
fn a_countersinks_rim_is_a_circle() {
    let profile = [
        [10.0, 0.0, 0.0],
        [10.0, 6.0, 0.0],
        [4.0, 6.0, 0.0],
        [2.0, 4.0, 0.0],
        [2.0, 0.0, 0.0],
    ];
    let rim = Posed::new(turned(&profile, 16, true)).click([4.1, 0.05, 9.0], DOWN);
    assert_eq!(
        (rim.name(), lines(&rim.readings())),
        ("Circle", vec!["Diameter 8 mm".into()])
    );
}

#[test]
fn a_fillet_has_a_radius_and_neither_the_flat_beside_it_nor_a_chamfer_is_round() {
    let fillet = (0..=6).map(|step| {
        (DVec2::new(17.0, 17.0) + DVec2::from_angle(TAU / 24.0 * f64::from(step)) * 3.0).to_array()
    });
    let outline: Vec<_> = [[0.0, 0.0], [18.0, 0.0], [20.0, 2.0]]
        .into_iter()
        .chain(fillet)
        .chain([[0.0, 20.0]])
        .collect();
    let part = Posed::new(prism(&outline, 8.0));
    assert_eq!(
        lines(&part.click([30.0, 29.5, 4.0], [-1.0, -1.0, 0.0]).readings()),
        ["Radius 3 mm", "Length 8 mm"]
    );
    let [flat, chamfer] = [10.0, 1.0].map(|y| part.click([30.0, y, 4.0], [-1.0, 0.0, 0.0]));
    assert_eq!([flat.name(), chamfer.name()], ["Flat face"; 2]);
    assert_eq!(part.between(&flat, &chamfer), ["Angle 135°"]);
}

#[test]
fn edges_corners_and_faces_measure_to_each_other() {
    let part = Posed::new(cuboid([0.0; 3], [30.0, 20.0, 5.0]));
    let [edge, far_edge, corner, far_corner, top] = [
        [15.0, 0.1],
        [9.0, 19.9],
        [0.1, 0.1],
        [29.9, 19.9],
        [15.0, 8.0],
    ]
    .map(|[x, y]| part.click([x, y, 9.0], DOWN));
    assert_eq!(lines(&edge.readings()), ["Length 30 mm"]);
    assert_eq!(part.between(&edge, &far_edge), ["Distance 20 mm"]);
    assert_eq!(part.between(&corner, &far_corner)[0], "Distance 36.056 mm");
    assert_eq!(
        part.between(&top, &part.click([3.0, 4.0, -1.0], [0.0, 0.0, 1.0])),
        ["Face to face 5 mm"]
    );
}

#[test]
fn holes_in_two_bodies_give_their_centre_distance_and_the_smallest_gap() {
    let part = Posed::new(joined([
        washer(4.5, 8, 0.0, false),
        moved(washer(3.0, 32, 0.0, false), [20.3, 0.0, 2.0]),
    ]));
    let [first, second] = [0.0, 20.3].map(|x| part.click([x, 0.0, 4.0], [0.2, 1.0, 0.0]));
    assert_eq!(
        part.between(&first, &second),
        ["Centre distance 20.3 mm", "Smallest gap 0.3 mm"]
    );
}

#[test]
fn a_feature_is_found_again_after_an_edit_or_said_to_be_gone() {
    let part = Posed::new(washer(4.5, 24, 0.0, false));
    let wider = Posed::new(transformed(
        washer(5.2, 24, 0.0, false),
        DAffine3::from_scale(DVec3::new(1.0, 1.0, 1.5)),
    ));
    for hole in [
        part.click([0.0, 0.0, 3.0], [1.0, 0.1, 0.0]),
        part.click([2.35, 0.01, 9.0], DOWN),
    ] {
        assert_eq!(
            lines(&hole.found_in(&wider.0).unwrap().readings())[..2],
            ["Diameter 5.2 mm", "Depth 9 mm"]
        );
        assert!(
            hole.found_in(&Posed::new(cuboid([-10.0, -10.0, 0.0], [10.0, 10.0, 6.0])).0)
                .is_none()
        );
    }
}

#[test]
fn a_slot_through_the_middle_of_its_facets_does_not_change_a_diameter() {
    let corners = circle(5.8, 15)
        .into_iter()
        .map(DVec2::from)
        .collect::<Vec<_>>();
    let [first, last] = [
        corners[1].lerp(corners[0], 0.3),
        corners[14].lerp(corners[0], 0.6),
    ];
    let outline: Vec<_> = [DVec2::ZERO, first]
        .iter()
        .chain(&corners[1..])
        .chain([&last])
        .map(DVec2::to_array)
        .collect();
    let part = Posed::new(prism(&outline, 4.0));
    for aim in [corners[7].midpoint(corners[8]), last.midpoint(corners[14])] {
        let wall = part.click((aim * 2.0).extend(2.0).into(), (-aim).extend(0.0).into());
        assert_eq!(lines(&wall.readings())[0], "Diameter 11.6 mm");
    }
}
