//! What is written, and what is said of an edit, is what was shown.

use crate::tests::support::documents::*;
use crate::tests::support::*;
use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;

/// One object of these volumes, in order, as PrusaSlicer lists them.
fn object_of_volumes(volumes: &[(Mesh, &str)]) -> Scene {
    let (mut listed, mut first) = (String::new(), 0);
    for (mesh, kind) in volumes {
        let last = first + mesh.triangles.len() - 1;
        listed += &format!(
            r#"<volume firstid="{first}" lastid="{last}"><metadata key="volume_type" value="{kind}"/></volume>"#
        );
        first = last + 1;
    }
    let mesh = joined(volumes.iter().map(|(mesh, _)| mesh.clone()));
    let settings = format!(r#"<config><object id="1">{listed}</object></config>"#);
    let files = [("Metadata/Slic3r_PE_model.config", settings.as_bytes())];
    read_bytes(&package(
        &model_xml("", &object_xml(1, "", &mesh), ITEM),
        &files,
    ))
    .unwrap()
}

fn printed_volume(model: &Model) -> f64 {
    checked(model).totals.layers.unwrap().printed_volume_mm3
}

fn written_by(recipe: &Recipe, scene: Scene, target: Target) -> Export {
    export(
        &recipe
            .for_target(target)
            .model(scene.into(), &Progress::default())
            .unwrap(),
        target,
    )
}

fn repairing() -> Recipe {
    Recipe::default().with_repair(Some(Repair::default()))
}

#[test]
fn a_negative_volume_cuts_only_the_parts_listed_before_it() {
    let (pocket, peg) = (
        cuboid([2.0, 2.0, 4.0], [8.0, 8.0, 20.0]),
        cuboid([4.0, 4.0, 2.0], [6.0, 6.0, 12.0]),
    );
    let (part, negative) = ("ModelPart", "NegativeVolume");
    for (volumes, volume) in [
        (
            [
                (cube(), part),
                (pocket.clone(), negative),
                (peg.clone(), part),
            ],
            1000.0 - 216.0 + 32.0,
        ),
        (
            [
                (cube(), part),
                (peg.clone(), part),
                (pocket.clone(), negative),
            ],
            1000.0 - 216.0,
        ),
        (
            [
                (pocket.clone(), negative),
                (cube(), part),
                (peg.clone(), part),
            ],
            1000.0 + 8.0,
        ),
    ] {
        let scene = object_of_volumes(&volumes);
        assert_near(printed_volume(&placed(scene.clone())), volume, 1e-6);
        for target in TARGETS {
            assert_near(
                printed_volume(&export(&placed(scene.clone()), target).read_back),
                volume,
                1e-5,
            );
        }
        let repaired = Totals::of(&written_by(&repairing(), scene, Target::STL).read_back);
        assert_near(repaired.volume_mm3.unwrap(), volume, 1e-6);
        assert_eq!(repaired.shells, 1);
    }
}

#[test]
fn a_negative_volume_that_is_huge_inside_out_or_over_a_whole_part_still_cuts() {
    let slab = |width: f64| cuboid([-width, -width, 6.0], [width, width, 20.0]);
    let crumb = cuboid([2.0, 2.0, 12.0], [4.0, 4.0, 14.0]);
    let cut_by = |negative: Mesh| {
        placed(object_of_volumes(&[
            (cube(), "ModelPart"),
            (crumb.clone(), "ModelPart"),
            (negative, "NegativeVolume"),
        ]))
    };
    for negative in [slab(1e5), inverted(slab(50.0)), slab(50.0)] {
        let model = cut_by(negative);
        assert_near(printed_volume(&model), 600.0, 1e-6);
        assert_near(
            Totals::of(&export(&model, Target::STL).read_back)
                .volume_mm3
                .unwrap(),
            600.0,
            1e-6,
        );
    }
    // One this wide is past the boolean, and past the whole numbers that layers are cut in.
    let model = cut_by(slab(1e15));
    assert_near(printed_volume(&model), 600.0, 1e-6);
    let export = export(&model, Target::STL);
    assert_eq!(export.read_back.bounds, model.bounds);
    assert!(
        export
            .losses
            .iter()
            .any(|loss| loss.message.contains("the cut is lost"))
    );
}

#[test]
fn a_cut_that_cannot_be_made_is_a_loss_and_no_material() {
    let open = [
        (without(cube(), 0), "ModelPart"),
        (cuboid([2.0; 3], [4.0, 4.0, 20.0]), "NegativeVolume"),
    ];
    let export = export(&placed(object_of_volumes(&open)), Target::THREE_MF);
    assert_eq!(export.read_back.triangle_count(), 11);
    assert!(
        export
            .losses
            .iter()
            .any(|loss| loss.message.contains("the cut is lost"))
    );
}

#[test]
fn a_3mf_of_several_parts_has_its_size_and_pose_in_its_vertices() {
    let parts = object_of_volumes(&[
        (cube(), "ModelPart"),
        (moved(cube(), [0.0, 0.0, 10.0]), "ModelPart"),
    ]);
    let edits = [
        Edit::Scale(Scale::ToHeight(60.0)),
        Edit::Turn(DQuat::from_rotation_y(FRAC_PI_2)),
    ];
    let back = export(&edited(parts, &edits), Target::THREE_MF).read_back;
    assert!(
        back.placements
            .iter()
            .all(|placement| placement.transform == DAffine3::IDENTITY)
    );
    assert_eq!(back.bounds.size(), DVec3::new(60.0, 30.0, 30.0));
    assert!(
        back.scene
            .metadata
            .iter()
            .any(|(name, _)| name == "slic3rpe:Version3mf")
    );
}

#[test]
fn a_turn_never_rescales() {
    let scaled = Recipe {
        edits: vec![Edit::Scale(Scale::ToHeight(80.0))],
        ..Recipe::default()
    };
    let turned = scaled.turned(DQuat::from_rotation_x(FRAC_PI_2));
    let model = turned
        .model(
            scene_of(cuboid([0.0; 3], [5.0, 10.0, 20.0])).into(),
            &Progress::default(),
        )
        .unwrap();
    assert_eq!(model.bounds.size(), DVec3::new(20.0, 80.0, 40.0));
}

fn holes_of(model: &Model) -> Vec<RepairPlace> {
    model.scene.repair_log().unwrap().places[&RepairStep::FillHoles].clone()
}

#[test]
fn a_hole_that_was_left_stays_open_in_every_format() {
    // Both parts have their hole at the same place in their own space.
    let mut scene = scene_of(without(cube(), 2));
    scene.geometries.push(scene.geometries[0].clone());
    scene.instances.push(Instance {
        geometry: 1,
        transform: at(20.0, 0.0, 0.0),
        ..scene.instances[0].clone()
    });
    let turned = repairing().turned(DQuat::from_rotation_x(FRAC_PI_2));
    let holes = holes_of(
        &turned
            .model(scene.clone().into(), &Progress::default())
            .unwrap(),
    );
    let leaving = turned.with_repair(Some(Repair {
        left_holes: [holes[1].key].into(),
        ..Repair::default()
    }));
    for target in TARGETS {
        let report = Report::of_topology(&written_by(&leaving, scene.clone(), target).read_back);
        let open = &report.finding(Kind::BoundaryEdges).unwrap().places;
        assert!(
            matches!(&open[..], [only] if only.bounds.min.x > 19.0),
            "{target:?}"
        );
    }
}

#[test]
fn holes_in_the_same_box_are_left_one_by_one() {
    // Two faces of a tetrahedron in a cube's corners would span that cube, so two such tetrahedra lose one each.
    let tetrahedron = |corners: [[f64; 3]; 4]| {
        Mesh::new(
            corners.map(|corner| DVec3::from(corner) * 10.0).to_vec(),
            vec![[0, 2, 1], [0, 1, 3], [0, 3, 2]],
        )
    };
    let near = tetrahedron([
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
    ]);
    let far = inverted(tetrahedron([
        [1.0, 1.0, 1.0],
        [0.0, 1.0, 1.0],
        [1.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
    ]));
    let scene = scene_of(joined([near, far]));
    let holes = holes_of(&edited(scene.clone(), &[Edit::Repair(Repair::default())]));
    assert_eq!((holes.len(), holes[0].bounds), (2, holes[1].bounds));
    let leaving = Repair {
        left_holes: [holes[0].key].into(),
        ..Repair::default()
    };
    assert_eq!(
        Totals::of(&edited(scene, &[Edit::Repair(leaving)])).holes,
        1
    );
}

#[test]
fn a_repair_gives_a_hole_the_width_that_its_finding_gives() {
    let mut open = cuboid([0.0; 3], [40.0, 5.0, 5.0]);
    open.triangles.drain(..2);
    let width = topology(open.clone())
        .finding(Kind::BoundaryEdges)
        .unwrap()
        .places[0]
        .width_mm
        .unwrap();
    let holes = holes_of(&edited(scene_of(open), &[Edit::Repair(Repair::default())]));
    assert_near(holes[0].span.unwrap().length(), width, 1e-9);
    assert_near(width, 5.0, 1e-9);
}

#[test]
fn a_crack_that_is_closed_counts_as_a_move() {
    let mut walls = cuboid([0.0; 3], [100.0; 3]);
    let is_top = |corners: &[VertexId; 3]| {
        corners
            .iter()
            .all(|&vertex| walls.positions[vertex].z == 100.0)
    };
    let (top, rest): (Vec<_>, Vec<_>) = walls.triangles.iter().copied().partition(is_top);
    let lid = moved(
        Mesh::from_ids(walls.positions.clone(), top),
        [0.0, 0.0, 0.08],
    );
    walls.triangles = rest;
    for parts in [[walls.clone(), lid.clone()], [lid, walls]] {
        // A repair moves both sides to the middle, and a weld moves one side all the way.
        for (edits, moved_mm) in [(vec![], 0.04), (vec![weld(Weld::Within(0.1))], 0.08)] {
            let edits = [edits, vec![Edit::Repair(Repair::default())]].concat();
            let model = edited(scene_of(joined(parts.clone())), &edits);
            assert_near(
                model.scene.repair_log().unwrap().max_deviation_mm,
                moved_mm,
                1e-6,
            );
        }
    }
}

#[test]
fn every_copy_of_a_mesh_is_sound_as_an_stl() {
    // The gap survives single precision near the origin, and closes 2 m away.
    let pair = joined([cube(), moved(cube(), [10.000_02, 3.0, 3.0])]);
    let scene = instanced(pair, &[DAffine3::IDENTITY, at(2000.0, 0.0, 0.0)]);
    assert!(
        !checked(&export(&placed(scene.clone()), Target::STL).read_back)
            .unsound()
            .is_empty()
    );
    assert!(
        checked(&written_by(&repairing(), scene, Target::STL).read_back)
            .unsound()
            .is_empty()
    );
}

#[test]
fn parts_that_are_left_out_are_in_no_export() {
    let copies = instanced(cube(), &[DAffine3::IDENTITY, at(20.0, 0.0, 0.0)]);
    let solids = text_of(cube(), Target::TEXT_STL).replacen("solid", "solid a", 1)
        + &text_of(moved(cube(), [20.0, 0.0, 0.0]), Target::TEXT_STL)
            .replacen("solid", "solid b", 1);
    for scene in [copies, read_bytes(solids.as_bytes()).unwrap()] {
        let recipe =
            Recipe::default().leaving_out(placed(scene.clone()).part_ids(&BTreeSet::from([0])));
        for target in TARGETS {
            let export = written_by(&recipe, scene.clone(), target);
            let totals = Totals::of(&export.read_back);
            assert_eq!(
                (totals.vertices, totals.bbox_mm.min.x.round()),
                (8, 20.0),
                "{target:?}"
            );
            assert!(
                export
                    .losses
                    .iter()
                    .all(|loss| loss.kind != LossKind::Objects),
                "{target:?}"
            );
        }
    }
}

#[test]
fn a_file_goes_to_a_slicer_as_it_is_only_if_that_reads_it_alike() {
    let folder = tempfile::tempdir().unwrap();
    let is_handed_over = |name: &str, bytes: &[u8], edits: &[Edit]| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        edited(read_file(&path, &Progress::default()).unwrap(), edits).file_for_slicers()
            == Some(&path)
    };
    assert!(is_handed_over("a.stl", &stl(cube()), &[]));
    assert!(is_handed_over(
        "a.3mf",
        &file_of(cube(), Target::THREE_MF),
        &[]
    ));
    assert!(!is_handed_over(
        "a.stl",
        &stl(cube()),
        &[Edit::Scale(Scale::By(2.0))]
    ));
    assert!(!is_handed_over("a.obj", &stl(cube()), &[]));
    assert!(!is_handed_over("a.glb", &file_of(cube(), Target::GLB), &[]));
    assert!(!is_handed_over(
        "a.3mf",
        &package(
            &model_xml(
                "",
                &(object_xml(1, "", &cube()) + &holding(2, &[1, 1])),
                r#"<item objectid="2"/>"#
            ),
            &[]
        ),
        &[]
    ));
    assert!(!is_handed_over("a.3mf", &sheared_cubes(), &[]));
    assert!(!is_handed_over(
        "a.3mf",
        &prusa_project("NegativeVolume"),
        &[]
    ));
}

/// A 3MF of two copies of the cube, each leaning to one side.
fn sheared_cubes() -> Vec<u8> {
    let item = |x: u32| format!(r#"<item objectid="1" transform="1 0 0 0 1 0 0.5 0 1 {x} 0 0"/>"#);
    package(
        &model_xml("", &object_xml(1, "", &cube()), &(item(0) + &item(30))),
        &[],
    )
}

#[test]
fn a_shear_is_written_into_the_vertices() {
    let model = opened(sheared_cubes());
    let back = export(&model, Target::THREE_MF).read_back;
    assert_eq!(back.bounds, model.bounds);
    assert!(
        back.scene
            .instances
            .iter()
            .all(|copy| copy.transform.matrix3 == glam::DMat3::IDENTITY)
    );
}
