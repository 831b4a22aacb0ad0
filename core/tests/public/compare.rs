use crate::support::*;

fn compared(old: Scene, new: Scene) -> Comparison {
    Comparison::new(&piped(old), &piped(new), &Progress::default()).unwrap()
}

fn of(old: Mesh, new: Mesh) -> Comparison {
    compared(scene_of(old), scene_of(new))
}

fn read(bytes: Vec<u8>) -> Scene {
    read_bytes(&bytes).unwrap()
}

#[test]
fn another_order_or_format_is_no_change() {
    let mesh = transformed(
        holed(ring(2000), 2),
        DAffine3::from_scale(DVec3::splat(1.1)),
    );
    let mut shuffled = mesh.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled.triangles);
    shuffled
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.rotate_left(1));
    for target in TARGETS {
        let comparison = compared(
            scene_of(mesh.clone()),
            read(file_of(shuffled.clone(), target)),
        );
        assert_eq!(
            (
                comparison.identical,
                comparison.max_deviation_mm(),
                comparison.summary().as_str()
            ),
            (true, 0.0, "no change"),
            "{target:?}"
        );
    }
}

#[test]
fn another_tessellation_deviates_by_nothing() {
    let tilt = DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.7)));
    let comparison = compared(
        read(stl(transformed(cube(), tilt))),
        read(stl(transformed(dented(cube(), 0.0), tilt))),
    );
    assert_eq!(
        (comparison.identical, comparison.max_deviation_mm()),
        (false, 0.0)
    );
    assert_eq!(
        comparison.summary(),
        "same shape, other triangles (14, was 12)"
    );
}

#[test]
fn a_dent_in_a_large_flat_face_measures_its_depth_both_ways() {
    let plate = cuboid([0.0; 3], [100.0, 100.0, 5.0]);
    for dented in [
        pocketed_plate(1.5, 0.5),
        pocketed_plate(20.0, 0.5),
        dented(plate.clone(), 0.5),
    ] {
        let (made, undone) = (of(plate.clone(), dented.clone()), of(dented, plate.clone()));
        [made.new_from_old_mm, made.old_from_new_mm]
            .into_iter()
            .chain([undone.new_from_old_mm, undone.old_from_new_mm])
            .for_each(|deviation| assert_near(deviation, 0.5, 1e-3));
        let values = |comparison: &Comparison| {
            comparison
                .field(&Progress::default())
                .unwrap()
                .iter()
                .flat_map(|patch| patch.values_mm)
                .collect::<Vec<_>>()
        };
        assert!(
            values(&made).iter().all(|&mm| mm <= 0.0) && values(&made).iter().any(|&mm| mm < -0.49),
            "material was removed"
        );
        assert!(
            values(&undone).iter().all(|&mm| mm >= 0.0)
                && values(&undone).iter().any(|&mm| mm > 0.4),
            "material was added"
        );
    }
}

#[test]
fn a_new_hole_deviates_though_no_vertex_moved() {
    assert_near(
        of(cube(), without(without(cube(), 2), 2)).max_deviation_mm(),
        5.0,
        1e-3,
    );
}

#[test]
fn the_line_names_what_changed() {
    assert_eq!(
        of(cube(), cuboid([0.0; 3], [10.0, 10.0, 11.5])).summary(),
        "1.5 mm taller · volume +15%"
    );
    assert_eq!(
        of(cube(), moved(cube(), [0.0, 0.0, 2.0])).summary(),
        "the same shape, only moved by 2 mm"
    );
    assert_eq!(
        of(cube(), inverted(cube())).summary(),
        "1 new inside-out shell"
    );
    let without_all = |triangles: &[usize]| {
        triangles
            .iter()
            .rev()
            .fold(ring(4000), |mesh, &triangle| without(mesh, triangle))
    };
    assert!(
        of(without_all(&[10, 900, 2000]), without_all(&[900, 3000]))
            .summary()
            .starts_with("2 holes fixed, 1 new")
    );
}

#[test]
fn a_defect_that_moves_with_the_part_is_the_same_defect() {
    let grown = transformed(
        holed(ring(4000), 3),
        DAffine3::from_scale(DVec3::splat(1.3)),
    );
    assert_eq!(topology(grown.clone()).totals.holes, 3);
    let places = of(holed(ring(4000), 3), grown).places;
    assert!(
        places
            .fixed
            .iter()
            .chain(&places.new)
            .all(|place| place.kind != Kind::BoundaryEdges)
    );
    let places = of(without(cube(), 0), without(cube(), 1)).places;
    assert_eq!((places.fixed.len(), places.new.len()), (1, 1));
}

#[test]
fn only_identical_models_have_no_change() {
    let mut nudged = cube();
    nudged.positions[7].z += 5e-5;
    let comparison = of(cube(), nudged);
    assert_eq!(
        (comparison.identical, comparison.summary().as_str()),
        (false, "surface moved up to 0.00005 mm")
    );
}

#[test]
fn a_moved_negative_volume_is_a_difference_and_a_moved_modifier_is_mentioned() {
    for (kind, identical, summary) in [
        ("NegativeVolume", false, "negative volumes changed"),
        ("ParameterModifier", true, "modifiers changed"),
    ] {
        let [old, new] =
            [0.0, 0.001].map(|shift| read(documents::prusa_project_with_bore_at(kind, shift)));
        let comparison = compared(old, new);
        assert_eq!(
            (comparison.identical, comparison.summary().as_str()),
            (identical, summary)
        );
    }
}
