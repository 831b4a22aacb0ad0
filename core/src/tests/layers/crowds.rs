//! A finding does not depend on what else the model holds.

use super::blind_spots::mistaken_and_sound;
use super::supports::overhanging_and_sound;
use super::*;

const SLOT_MM: f64 = 240.0;

fn corner_of(slot: u32) -> DVec3 {
    DVec3::new(-1.0 - f64::from(slot % 6), f64::from(slot / 6), 0.0) * SLOT_MM
}

/// A plate far from the origin, with `count` sound features of each sort that an analysis has to work through.
fn harmless(count: u32, random: &mut Rng) -> Mesh {
    let mut meshes = vec![cuboid(
        [0.0; 3],
        [10.0 * f64::from(count.div_ceil(10)), 300.0, 2.0],
    )];
    for index in 0..count {
        let [x, y] = [10.0 * f64::from(index / 10), 30.0 * f64::from(index % 10)];
        let height = 3.0 + 9.0 * random.f64();
        let features = [
            // These are a gate, and a cage with a loose die in it.
            cuboid([0.0, 0.0, 1.0], [2.0, 4.0, height]),
            cuboid([6.0, 0.0, 1.0], [8.0, 4.0, height]),
            cuboid([0.0, 0.0, height - 0.5], [8.0, 4.0, height + 1.0]),
            cuboid([0.0, 8.0, 1.0], [8.0, 16.0, 8.0]),
            inverted(cuboid([2.0, 10.0, 2.0], [6.0, 14.0, 6.0])),
            cuboid([2.5, 10.5, 2.3], [5.5, 13.5, 5.5]),
            // This is a wedge, which runs out to nothing.
            moved(
                prism(&[[0.0, 20.0], [8.0, 21.0], [0.0, 22.0]], height),
                [0.0, 0.0, 1.0],
            ),
        ];
        meshes.push(moved(joined(features), [x, y, 0.0]));
    }
    moved(joined(meshes), [100.0, 0.0, 0.0])
}

#[test]
fn a_finding_survives_any_number_of_harmless_features_elsewhere() {
    let mut faults: Vec<(Kind, Mesh)> = vec![
        (Kind::TightGaps, pair(0.05)),
        (
            Kind::TightGaps,
            on_cube([0.0, 0.0, 10.05], [10.0, 10.0, 20.0]),
        ),
        (Kind::ThinWalls, finned(0.25)),
        (
            Kind::FloatingParts,
            on_cube([0.0, 0.0, 12.0], [1.5, 1.5, 13.5]),
        ),
    ];
    faults.extend(
        mistaken_and_sound()
            .into_iter()
            .map(|(kind, mesh, _)| (kind, mesh)),
    );
    faults.extend(
        overhanging_and_sound()
            .into_iter()
            .map(|(_, mesh, _)| (Kind::Unsupported, mesh)),
    );

    let mut random = Rng::with_seed(3);
    for count in [random.u32(1..30), random.u32(270..300)] {
        let crowd = harmless(count, &mut random);
        let alone = layers_of(crowd.clone(), &Printer::default());
        assert_eq!(
            (warnings(&alone), alone.judgement().supports),
            (vec![], Some(false))
        );

        // Each fault stands in a slot of its own, and must be found there.
        let placed = (0..)
            .zip(&faults)
            .map(|(slot, (_, mesh))| moved(mesh.clone(), corner_of(slot).to_array()));
        let report = layers_of(joined(placed.chain([crowd])), &Printer::default());
        for (slot, (kind, _)) in (0..).zip(&faults) {
            let is_in_slot =
                |place: &Place| place.position.distance(corner_of(slot)) < SLOT_MM / 2.0;
            let is_found = report
                .finding(*kind)
                .is_some_and(|finding| finding.places.iter().any(is_in_slot));
            assert!(is_found, "fault {slot}, {kind:?}, among {count}");
        }
    }
}

#[test]
fn a_body_that_is_held_only_at_its_top_does_not_float() {
    let cone = moved(frustum([0.1, 20.0], 5.0, 75.0), [-10.2, 5.0, 0.0]);
    let report = layers_of(
        joined([cuboid([0.0; 3], [20.0, 20.0, 75.0]), cone]),
        &Printer::default(),
    );
    assert!(report.finding(Kind::FloatingParts).is_none());
    assert_eq!(report.judgement().supports, Some(true));
}

#[test]
fn a_hole_takes_only_its_own_surroundings_out_of_the_check() {
    let floating = cuboid([60.0, 0.0, 4.0], [65.0, 5.0, 8.0]);
    assert_eq!(
        layer_warnings(joined([without(cube(), 4), floating])),
        [Kind::FloatingParts]
    );
}

#[test]
fn a_far_speck_takes_only_itself_out_of_the_check_and_the_report_says_so() {
    let speck = cuboid([9000.0, 0.0, -7000.0], [9000.1, 0.1, -6999.9]);
    let thin = report(joined([finned(0.25), speck.clone()]));
    assert_eq!(warnings(&thin), [Kind::ThinWalls]);
    assert!(thin.skipped[&Group::Layers].contains("the rest was checked"));

    let sound = report(joined([cube(), speck])).judgement();
    assert!(sound.headline.starts_with("Passes") && sound.headline.contains("some layers"));
    assert_eq!(sound.supports, None);
}

#[test]
fn a_huge_object_takes_only_itself_out_of_the_check() {
    let huge = at(100.0, 0.0, 0.0) * DAffine3::from_scale(DVec3::splat(300.0));
    let report = checked(&placed(instanced(cube(), &[DAffine3::IDENTITY, huge])));
    let headlines: Vec<&str> = report
        .objects
        .iter()
        .map(|object| object.judgement.headline.as_str())
        .collect();
    assert!(
        headlines[0] == "Will print" && headlines[1].starts_with("Passes"),
        "{headlines:?}"
    );
    assert!(!report.foretells_the_print());
}

/// A raft with 100 struts of 1.2 mm, which end in a slab that slopes along both axes.
fn slab_on_struts(lean: f64) -> Mesh {
    let underside = |x: f64, y: f64| 6.0 + 0.3 * x + 0.1 * y;
    let mut slab = cuboid([-2.0, -2.0, 0.0], [30.0, 30.0, 3.0]);
    for point in &mut slab.positions {
        point.z += underside(point.x, point.y);
    }
    let mut meshes = vec![slab, cuboid([-2.0, -2.0, 0.0], [30.0, 30.0, 1.0])];
    for index in 0..100 {
        let (x, y) = (3.0 * f64::from(index % 10), 3.0 * f64::from(index / 10));
        let mut strut = prism(&circle(0.6, 8), underside(x, y) + 0.5);
        for point in &mut strut.positions {
            *point += DVec3::new(x + lean * point.z, y, 0.5);
        }
        meshes.push(strut);
    }
    joined(meshes)
}

#[test]
fn upright_struts_which_are_cut_once_give_the_layers_of_struts_that_barely_lean() {
    let [upright, leaning] =
        [0.0, 1e-4].map(|lean| layers_of(slab_on_struts(lean), &Printer::default()));
    assert_eq!(kinds(&upright), kinds(&leaning));
    let [upright, leaning] = [upright, leaning].map(|report| report.totals.layers.unwrap());
    assert_eq!((upright.bodies, leaning.bodies), (1, 1));
    assert_near(upright.printed_volume_mm3, leaning.printed_volume_mm3, 1e-4);
    // The mean strut has 10.4 mm in the open, and the section of an octagon.
    let struts_mm3 = 100.0 * 10.4 * 2.0 * 2_f64.sqrt() * 0.36;
    assert_near(
        upright.printed_volume_mm3,
        32.0 * 32.0 * 4.0 + struts_mm3,
        0.005,
    );
}

#[test]
fn one_strut_among_many_needs_supports_only_if_it_leans_past_the_limit() {
    let with_one_leaning = |lean: f64| {
        let mut strut = prism(&circle(1.0, 8), 12.0);
        for point in &mut strut.positions {
            point.x -= lean * point.z + 4.0;
        }
        let upright =
            (0..40).map(|index| moved(rod(2.0, 0.0, 12.0), [0.0, 3.0 * f64::from(index), 0.0]));
        let report = layers_of(joined(upright.chain([strut])), &Printer::default());
        report.judgement().supports
    };
    assert_eq!([0.9, 2.0].map(with_one_leaning), [Some(false), Some(true)]);
}
