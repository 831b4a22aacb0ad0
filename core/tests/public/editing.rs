//! The geometry of the edits that finish a job: cutting a base, drilling, and leaving parts and crumbs out.

use crate::support::documents::*;
use crate::support::*;
use std::f64::consts::PI;
use std::io::{Cursor, Write};
use std::sync::Arc;

fn cut(mm: f64) -> Edit {
    Edit::CutBase(BaseCut { object: None, mm })
}

fn without_named(patterns: &[&str]) -> Edit {
    Edit::Without(patterns.iter().map(|&pattern| pattern.into()).collect())
}

fn refusal(scene: Scene, edit: Edit) -> String {
    let made = edit.apply(scene.into(), Options::default(), &Progress::default());
    made.err().unwrap().to_string()
}

/// The totals of its STL, which must be a sound solid.
#[track_caller]
fn sound(model: &Model) -> Totals {
    let report = checked(&placed(read_back(&export(model, Target::STL))));
    assert!(report.unsound().is_empty(), "{:?}", kinds(&report));
    report.totals
}

fn resin() -> Printer {
    Printer::find("sl1s").unwrap()
}

#[test]
fn a_cut_removes_exactly_what_is_below_it_and_leaves_a_sound_solid() {
    let hollow = joined([cube(), inverted(cuboid([2.0; 3], [8.0; 3]))]);
    // The cuts run through a wall, along the cavity's floor, through the cavity, and along its roof.
    for (mm, volume, shells) in [
        (1.0, 684.0, 2),
        (2.0, 584.0, 1),
        (5.0, 392.0, 1),
        (8.0, 200.0, 1),
    ] {
        let totals = sound(&edited(scene_of(hollow.clone()), &[cut(mm)]));
        assert_eq!((totals.shells, totals.bbox_mm.min.z), (shells, mm));
        assert_near(totals.volume_mm3.unwrap(), volume, 1e-9);
    }
}

#[test]
fn a_cut_is_level_however_the_part_is_turned_scaled_or_mirrored() {
    let whole = totals_of(&model(sphere(10.0))).volume_mm3.unwrap();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let turn =
            DQuat::from_scaled_axis(DVec3::new(random.f64(), random.f64(), random.f64()) * 3.0);
        let mirror =
            DAffine3::from_scale(DVec3::new(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.0));
        let edits = [Edit::Scale(Scale::By(2.0)), Edit::Turn(turn), cut(10.0)];
        let model = edited(instanced(sphere(10.0), &[mirror]), &edits);
        // A cap of half the radius has 5/32 of a sphere's volume.
        assert_near(
            sound(&model).volume_mm3.unwrap(),
            8.0 * whole * 27.0 / 32.0,
            0.01,
        );
        assert_near(
            checked(&model).totals.overhangs.unwrap().bed_contact_mm2,
            PI * 300.0,
            0.03,
        );
    }
}

#[test]
fn a_cut_closes_a_missing_floor_and_caps_each_of_two_overlapping_shells() {
    let mut floorless = cube();
    floorless.triangles.retain(|corners| {
        corners
            .iter()
            .any(|&corner| cube().position(corner).z > 0.0)
    });
    assert_near(
        sound(&edited(scene_of(floorless), &[cut(1.0)]))
            .volume_mm3
            .unwrap(),
        900.0,
        1e-9,
    );

    let overlapping = joined([cube(), moved(cube(), [5.0, 5.0, 0.0])]);
    let totals = checked(&edited(scene_of(overlapping), &[cut(1.0)])).totals;
    assert!(totals.closed);
    assert_near(totals.layers.unwrap().printed_volume_mm3, 1575.0, 1e-3);
}

#[test]
fn a_cut_takes_only_the_object_that_it_is_for_and_never_all_of_it() {
    let copies = instanced(cube(), &[DAffine3::IDENTITY, at(20.0, 0.0, 5.0)]);
    let heights = |edit: Edit| {
        Vec::from_iter(
            edited(copies.clone(), &[edit])
                .placements()
                .iter()
                .map(|placement| placement.bounds.size().z),
        )
    };
    assert_eq!(heights(cut(2.0)), [8.0, 8.0]);
    assert_eq!(
        heights(Edit::CutBase(BaseCut {
            object: Some(1),
            mm: 2.0
        })),
        [10.0, 8.0]
    );
    assert_eq!(edited(copies.clone(), &[cut(2.0)]).shapes().len(), 1);
    assert!(refusal(copies, cut(10.0)).contains("leaves nothing"));
}

#[test]
fn a_projects_object_stands_on_the_bed_after_a_cut_and_stays_in_its_project() {
    let mut project =
        zip::ZipWriter::new_append(Cursor::new(prusa_project("ParameterModifier"))).unwrap();
    project
        .start_file(
            "Metadata/Slic3r_PE.config",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    project
        .write_all(b"; bed_shape = 0x0,200x0,200x200,0x200\n; nozzle_diameter = 0.4\n")
        .unwrap();
    let model = edited(
        read_bytes(project.finish().unwrap().get_ref()).unwrap(),
        &[cut(1.0)],
    );
    let written = export(&model, Target::THREE_MF);
    assert!(
        !written.losses.iter().any(Loss::changes_the_print),
        "{:?}",
        written.losses
    );
    let back = placed(read_back(&written));
    assert!(back.bounds().min.z.abs() < 1e-6 && (back.bounds().max.z - 9.0).abs() < 1e-6);
    assert_eq!(count_with_role(&back, Role::Modifier), 1);
}

#[test]
fn the_least_cut_makes_a_ball_stand_and_a_step_less_does_not() {
    let falls = |mm: f64| {
        kinds(&checked(&edited(scene_of(sphere(20.0)), &[cut(mm)]))).contains(&Kind::PoorBedContact)
    };
    let least = |mesh| {
        least_base_cut(
            &model(mesh),
            0,
            CutGoal::Stands,
            &Printer::default(),
            &Progress::default(),
        )
        .unwrap()
    };
    let mm = least(sphere(20.0)).unwrap();
    assert!(
        falls(0.0) && falls(mm - 0.1) && !falls(mm) && mm < 2.0,
        "{mm}"
    );
    assert_eq!(least(cuboid([0.0; 3], [1.0, 1.0, 100.0])), None);
}

/// Drills where the first finding of a kind says, and returns the edit.
fn drill_for(model: &Model, kind: Kind) -> Edit {
    let report = checked_with(model, resin());
    let place = &report.finding(kind).unwrap().places[0];
    Edit::Drill(Drill::out_of_hollow(
        model,
        place.placement(),
        place.position,
        3.0,
    ))
}

#[test]
fn a_drain_or_a_vent_ends_its_finding_and_takes_only_its_own_hole() {
    let hollow_ball = joined([sphere(15.0), inverted(sphere(13.0))]);
    let hollow_box = joined([
        cuboid([0.0; 3], [30.0; 3]),
        inverted(cuboid([2.0; 3], [28.0; 3])),
    ]);
    let cup = edited(scene_of(hollow_box.clone()), &[cut(5.0)]).shapes()[0]
        .mesh()
        .clone();
    let cup = transformed(cup, DAffine3::from_rotation_x(PI));
    for (mesh, kind) in [
        (hollow_ball, Kind::TrappedResin),
        (hollow_box, Kind::TrappedResin),
        (cup, Kind::SuctionCups),
    ] {
        let before = model(mesh.clone());
        let drilled = edited(scene_of(mesh), &[drill_for(&before, kind)]);
        let left = kinds(&checked_with(&drilled, resin()));
        assert!(
            [Kind::TrappedResin, Kind::SuctionCups, Kind::SmallDrains]
                .iter()
                .all(|kind| !left.contains(kind)),
            "{left:?}"
        );
        let after = sound(&drilled);
        let taken_mm3 = totals_of(&before).volume_mm3.unwrap() - after.volume_mm3.unwrap();
        assert!(
            after.shells == 1 && (10.0..60.0).contains(&taken_mm3),
            "{taken_mm3}"
        );
    }
}

#[test]
fn a_hole_stays_on_its_part_through_a_turn_and_a_scale_and_needs_a_closed_part() {
    let hollow = joined([
        cuboid([0.0; 3], [30.0; 3]),
        inverted(cuboid([2.0; 3], [28.0; 3])),
    ]);
    let drill = drill_for(&model(hollow.clone()), Kind::TrappedResin);
    let recipe = Recipe::default()
        .with(drill.clone())
        .with(Edit::Scale(Scale::By(2.0)))
        .turned(DQuat::from_rotation_y(1.0));
    assert_eq!(
        sound(&edited(scene_of(hollow.clone()), &recipe.edits)).shells,
        1
    );
    assert!(refusal(scene_of(without(hollow, 0)), drill).contains("repair it first"));
}

/// A text STL with a cube for each name, 20 mm apart. The later ones are taller.
fn named_solids(names: &[&str]) -> Scene {
    let solid = |(index, name): (usize, &&str)| {
        let (x, z) = (20.0 * index as f64, 10.0 * (index + 1) as f64);
        let text = text_of(cuboid([x, 0.0, 0.0], [x + 10.0, 10.0, z]), Target::TEXT_STL);
        format!("solid {name}\n{}", text.split_once('\n').unwrap().1)
    };
    read_bytes(
        names
            .iter()
            .enumerate()
            .map(solid)
            .collect::<String>()
            .as_bytes(),
    )
    .unwrap()
}

#[test]
fn parts_are_left_out_by_name_before_the_height_is_set() {
    let scene = named_solids(&["body", "Short_Sword", "long sword [2]"]);
    let triangles =
        |patterns: &[&str]| edited(scene.clone(), &[without_named(patterns)]).triangle_count();
    assert_eq!(triangles(&["*SWORD*"]), 12);
    assert_eq!(triangles(&[&pattern_for("long sword [2]")]), 24);
    assert!(refusal(scene.clone(), without_named(&["*"])).contains("every part"));

    let recipe = Recipe::default()
        .with(Edit::Scale(Scale::ToHeight(60.0)))
        .with(without_named(&["*sword*", "shield"]));
    let model = edited(scene, &recipe.edits);
    assert_eq!(model.bounds().size(), DVec3::splat(60.0));
    assert!(
        model.scene().notes()[0]
            .message
            .contains("No part is named \"shield\"")
    );
}

#[test]
fn unnamed_parts_and_namesakes_keep_their_labels_when_others_go() {
    let part =
        |x: f64| format!(r#"<component objectid="1" transform="1 0 0 0 1 0 0 0 1 {x} 0 0"/>"#);
    for (name, labels) in [
        ("", ["Object 1", "Object 2", "Object 3"]),
        (r#"name="peg""#, ["peg", "peg#2", "peg#3"]),
    ] {
        let holder = format!(
            r#"<object id="2"><components>{}</components></object>"#,
            [0.0, 20.0, 40.0].map(part).concat()
        );
        let xml = model_xml(
            "",
            &(object_xml(1, name, &cube()) + &holder),
            r#"<item objectid="2"/>"#,
        );
        let model = edited(
            read_bytes(&package(&xml, &[])).unwrap(),
            &[without_named(&[labels[0]])],
        );
        assert_eq!(
            Vec::from_iter(model.parts().into_iter().map(|part| part.label)),
            labels[1..]
        );
        assert_eq!(
            (model.removed_parts(), model.bounds().min.x),
            (vec![(0, labels[0])], 20.0)
        );
    }
}

#[test]
fn a_crumb_is_dropped_with_its_cavity_and_one_that_has_grown_is_kept() {
    let with_crumb = |side: f64| {
        let crumb = joined([
            cuboid([0.0; 3], [side; 3]),
            inverted(cuboid([1.0; 3], [2.0; 3])),
        ]);
        scene_of(joined([
            cuboid([0.0; 3], [40.0, 40.0, 5.0]),
            moved(crumb, [10.0, 10.0, 9.0]),
        ]))
    };
    let before = placed(with_crumb(3.0));
    let report = checked(&before);
    let place = &report.finding(Kind::FloatingParts).unwrap().places[0];
    let drop = Edit::DropCrumbs(Crumbs::standing_on(
        &before,
        [(place.placement(), place.bounds)],
        false,
    ));
    let turned = Recipe::default()
        .with(drop.clone())
        .turned(DQuat::from_rotation_x(0.7));
    assert_near(
        sound(&edited(with_crumb(3.0), &turned.edits))
            .volume_mm3
            .unwrap(),
        8000.0,
        1e-5,
    );
    assert_eq!(edited(with_crumb(6.0), &[drop]).triangle_count(), 36);
    assert_eq!(
        Crumbs::standing_on(&model(cube()), [(0, cube().bounds())], false).count(),
        0
    );
}

#[test]
fn a_part_that_is_scaled_to_fit_fits_and_nearly_fills_the_printer() {
    for name in ["mk4", "x1", "sl1s"] {
        let printer = Printer::find(name).unwrap();
        let scene = Arc::new(scene_of(cuboid([0.0; 3], [900.0, 900.0, 50.0])));
        let factor =
            factor_to_fit(&Model::new(scene.clone(), Options::default()), &printer).unwrap();
        let fits_at = |factor: f64| {
            fits(
                &edited(Scene::clone(&scene), &[Edit::Scale(Scale::By(factor))]),
                &printer,
            )
        };
        assert!(fits_at(factor) && !fits_at(1.1 * factor), "{name}");
    }
    assert_eq!(factor_to_fit(&model(cube()), &Printer::default()), None);
}
