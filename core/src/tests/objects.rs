//! An object stays one object through every reader and writer.

use crate::tests::support::documents::text_of;
use crate::tests::support::*;

/// An OBJ of two named solids: a leg, and a top on it that overhangs by 900 mm².
fn table() -> Model {
    let solids = text_of(
        joined([
            cuboid([10.0, 10.0, 0.0], [20.0, 20.0, 21.0]),
            cuboid([0.0, 0.0, 20.0], [30.0, 30.0, 25.0]),
        ]),
        Target::OBJ,
    );
    let lines = |start: &'static str| solids.lines().filter(move |line| line.starts_with(start));
    let faces: Vec<_> = lines("f ").collect();
    opened(
        lines("v ")
            .chain(["o leg"])
            .chain(faces[..12].iter().copied())
            .chain(["o top"])
            .chain(faces[12..].iter().copied())
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

#[test]
fn an_assembly_keeps_its_one_bed_and_its_names() {
    for target in TARGETS {
        let back = placed(read_back(&export(&table(), target)));
        let report = checked(&back);
        assert_eq!(
            (
                back.scene.objects.len(),
                report.finding(Kind::Collisions).is_some()
            ),
            (1, false),
            "{target:?}"
        );
        assert_near(
            report.totals.overhangs.unwrap().overhang_area_mm2,
            900.0,
            1e-5,
        );
        if [Target::OBJ, Target::THREE_MF, Target::GLB].contains(&target) {
            assert_eq!(
                back.parts()
                    .into_iter()
                    .map(|part| part.name)
                    .collect::<Vec<_>>(),
                ["leg", "top"],
                "{target:?}"
            );
            assert!(export(&table(), target).losses.is_empty(), "{target:?}");
        }
    }
}

#[test]
fn objects_are_judged_where_a_slicer_sets_them_down() {
    let collisions = |second: DAffine3| {
        let report = checked(&placed(instanced(cube(), &[DAffine3::IDENTITY, second])));
        report
            .finding(Kind::Collisions)
            .map(|finding| finding.places[0].describe())
    };
    assert!(
        collisions(at(2.0, 2.0, 10.0))
            .unwrap()
            .contains("once a slicer has set both on the bed")
    );
    assert_eq!(collisions(at(10.0, 0.0, 5.0)), None);
}

#[test]
fn a_glb_has_no_node_that_is_sheared() {
    let mut shear = at(5.0, 0.0, 0.0);
    shear.matrix3.z_axis.x = 0.5;
    let sheared = placed(instanced(cube(), &[shear]));
    let back = placed(read_back(&export(&sheared, Target::GLB)));
    let axes = back.placements[0].transform.matrix3;
    assert!(
        [
            axes.x_axis.dot(axes.z_axis),
            axes.x_axis.dot(axes.y_axis),
            axes.y_axis.dot(axes.z_axis)
        ]
        .iter()
        .all(|dot| dot.abs() < 1e-9)
    );
    assert!(back.bounds.max.abs_diff_eq(sheared.bounds.max, 1e-5));
}

#[test]
fn too_many_placed_triangles_are_refused_before_any_are_copied() {
    let crowd: Vec<_> = (0..100_000)
        .map(|index| at(f64::from(index) * 200.0, 0.0, 0.0))
        .collect();
    let crowd = placed(instanced(ring(1900), &crowd));
    for target in TARGETS {
        assert!(matches!(
            Export::new(&crowd, target, "a".as_ref(), &Progress::default()),
            Err(Error::Limit(_))
        ));
    }
}

#[test]
fn a_stretched_first_part_does_not_distort_the_others_in_a_3mf() {
    let stretched = DAffine3::from_scale(DVec3::new(0.05, 3.0, 1.0));
    let mut scene = instanced(cube(), &[stretched, at(20.0, 0.0, 0.0)]);
    scene.instances[1].object = 0;
    scene.objects.truncate(1);
    let back = placed(read_back(&export(&placed(scene), Target::THREE_MF)));
    assert!(
        back.placements
            .iter()
            .all(|placement| placement.uniform_scale() == Some(1.0))
    );
    assert_eq!(back.bounds.max, DVec3::new(30.0, 30.0, 10.0));
}

#[test]
fn strict_raises_one_objects_flaw_though_another_fails_the_same_check() {
    let mut with_loose_face = cube();
    with_loose_face.positions.push(DVec3::new(5.0, -5.0, 5.0));
    let [from, to, _] = with_loose_face.triangles[0];
    with_loose_face.triangles.push([from, to, VertexId(8)]);
    let touching = moved(
        joined([cube(), moved(cube(), [10.0, 10.0, 0.0])]),
        [40.0, 0.0, 0.0],
    );
    let mut scene = scene_of(with_loose_face);
    scene.add_object(scene_of(touching).geometries.remove(0));
    let pipeline = Pipeline {
        recipe: Recipe {
            edits: vec![weld(Weld::Exact)],
            ..Recipe::default()
        },
        groups: vec![Group::Topology],
        strict: true,
        ..Pipeline::default()
    };
    let report = pipeline
        .run(scene.into(), &Progress::default())
        .unwrap()
        .report;
    let places = &report.finding(Kind::NonManifoldEdges).unwrap().places;
    let mut severities: Vec<Severity> = places.iter().map(|place| place.severity).collect();
    severities.sort();
    assert_eq!(severities, [Severity::Warn, Severity::Fail]);
}
