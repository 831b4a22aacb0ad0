//! A project that is scaled or turned keeps its objects on their plates.

use super::*;

#[test]
fn a_scale_or_a_turn_keeps_each_object_on_its_plate_and_its_bed() {
    let project = plain_bambu_project(&cuboid([0.0; 3], [10.0, 20.0, 4.0]));
    let tipped = Edit::Turn(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
    for (edit, size) in [
        (Edit::Scale(Scale::By(2.0)), [20.0, 40.0, 8.0]),
        (tipped, [10.0, 4.0, 20.0]),
    ] {
        let export = written(&project, &[edit]);
        let lid = export.read_back.placements()[3].bounds;
        assert_eq!(
            (lid.size(), lid.centre().with_z(lid.min.z)),
            (size.into(), DVec3::new(405.0, 110.0, 0.0))
        );
        let changed = changed_entries(&project, export.bytes());
        assert!(
            !changed
                .iter()
                .any(|name| name.starts_with("3D/Objects") || name == BAMBU_SETTINGS),
            "{changed:?}"
        );
        assert!(!entries(export.bytes()).contains_key("Metadata/plate_1.gcode"));
    }
    // PrusaSlicer applies an item's transform to all volumes only in a file that has its version mark.
    let scaled = written(&prusa_volumes(&cube()), &[Edit::Scale(Scale::By(2.0))]);
    assert!(entries(scaled.bytes())[ROOT].contains(r#"<metadata name="slic3rpe:Version3mf">1<"#));
}

#[test]
fn an_overridden_unit_is_written_as_it_was_shown_and_keeps_the_plates() {
    let options = Options {
        unit: Some(Unit::Centimetre),
        up: None,
    };
    let shown = Model::new(
        read_bytes(&plain_bambu_project(&cube())).unwrap().into(),
        options,
    );
    let back = export(&shown, Target::THREE_MF).read_back;
    let lid = back.placements()[3].bounds;
    assert!(lid.size().abs_diff_eq(DVec3::splat(100.0), 1e-6), "{lid:?}");
    assert!(
        lid.centre()
            .abs_diff_eq(DVec3::new(405.0, 105.0, 50.0), 1e-6),
        "{lid:?}"
    );
    assert_eq!(back.plates().len(), 2);
}

/// A PrusaSlicer project for a bed of 200 mm, with a copy of `mesh` at each of `places` and any `other` entries.
fn prusa_plate(mesh: &Mesh, places: &[[f64; 2]], other: &[(&str, &[u8])]) -> Vec<u8> {
    let item = |[x, y]: &[f64; 2]| {
        format!(r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 {x} {y} 0"/>"#)
    };
    let build: String = places.iter().map(item).collect();
    let settings: &[u8] = b"; bed_shape = 0x0,200x0,200x200,0x200\n; max_print_height = 200\n";
    let files = [&[("Metadata/Slic3r_PE.config", settings)], other].concat();
    package(&model_xml("", &object_xml(1, "", mesh), &build), &files)
}

fn quarter_turn() -> Edit {
    Edit::Turn(DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2))
}

#[test]
fn a_turn_or_a_scale_leaves_a_plates_objects_apart_and_on_the_bed() {
    let pillar = cuboid([0.0; 3], [10.0, 10.0, 60.0]);
    let row = prusa_plate(&pillar, &[[70.0, 95.0], [90.0, 95.0], [110.0, 95.0]], &[]);
    let in_a_corner = prusa_plate(&pillar, &[[2.0, 2.0], [20.0, 2.0]], &[]);
    for (project, edit) in [
        (row, quarter_turn()),
        (in_a_corner, Edit::Scale(Scale::By(3.0))),
    ] {
        let back = written(&project, &[edit]).read_back;
        for (index, Placement { bounds, .. }) in back.placements().iter().enumerate() {
            assert!(
                bounds.min.min_element() > -1e-6 && bounds.max.max_element() <= 200.0,
                "{bounds:?}"
            );
            let is_apart = |other: &Placement| {
                other.bounds.min.cmpgt(bounds.max).any() || bounds.min.cmpgt(other.bounds.max).any()
            };
            assert!(
                back.placements()[..index].iter().all(is_apart),
                "{bounds:?}"
            );
        }
    }
}

#[test]
fn variable_layer_heights_are_scaled_with_their_object_and_dropped_by_a_turn() {
    const PROFILE: &str = "Metadata/Slic3r_PE_layer_heights_profile.txt";
    let pause =
        br#"<custom_gcodes_per_print_z><code print_z="4" type="1"/></custom_gcodes_per_print_z>"#;
    let by_height: [(&str, &[u8]); 2] = [
        (PROFILE, b"object_id=1|0;0.2;10;0.1\n"),
        ("Metadata/Prusa_Slicer_custom_gcode_per_print_z.xml", pause),
    ];
    let project = prusa_plate(&cube(), &[[50.0, 50.0]], &by_height);
    let mentions = |export: &Export, words: &str| {
        export
            .losses
            .iter()
            .any(|loss| loss.message.contains(words))
    };

    let scaled = written(&project, &[Edit::Scale(Scale::By(2.0))]);
    assert_eq!(
        entries(scaled.bytes())[PROFILE],
        "object_id=1|0.000000;0.2;20.000000;0.1\n"
    );
    assert!(mentions(&scaled, "stay at their old heights"));

    let turned = written(&project, &[quarter_turn()]);
    assert!(!entries(turned.bytes()).contains_key(PROFILE));
    assert!(mentions(&turned, "Drops the variable layer heights"));
}

#[test]
fn turning_one_object_leaves_the_others_and_their_layer_heights() {
    const PROFILE: &str = "Metadata/Slic3r_PE_layer_heights_profile.txt";
    let objects =
        object_xml(1, "", &cube()) + &object_xml(2, "", &cuboid([0.0; 3], [5.0, 5.0, 10.0]));
    let build = r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 20 20 0"/>
        <item objectid="2" transform="1 0 0 0 1 0 0 0 1 60 20 0"/>"#;
    let files: [(&str, &[u8]); 2] = [
        (
            "Metadata/Slic3r_PE.config",
            b"; bed_shape = 0x0,200x0,200x200,0x200\n",
        ),
        (
            PROFILE,
            b"object_id=1|0;0.2;10;0.1\nobject_id=2|0;0.2;10;0.3\n",
        ),
    ];
    let project = package(&model_xml("", &objects, build), &files);
    let turn = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let export = written(&project, &[Edit::TurnObjects([(1, turn)].into())]);
    let [kept, turned] = [0, 1].map(|index| export.read_back.placements()[index].bounds);
    assert_eq!(kept, opened(&project).placements()[0].bounds);
    assert!(
        turned.min.abs_diff_eq(DVec3::new(57.5, 20.0, 0.0), 1e-6),
        "{turned:?}"
    );
    assert_eq!(
        entries(export.bytes())[PROFILE],
        "object_id=1|0;0.2;10;0.1\n"
    );
}

/// A PrusaSlicer project of a pillar 20 mm high, whose top half a negative volume cuts off.
fn beheaded_pillar() -> Vec<u8> {
    let mesh = joined([
        cuboid([0.0; 3], [4.0, 4.0, 20.0]),
        cuboid([-1.0, -1.0, 10.0], [5.0, 5.0, 21.0]),
    ]);
    let listed = r#"<config><object id="1"><volume firstid="0" lastid="11"/><volume firstid="12" lastid="23">
        <metadata key="volume_type" value="NegativeVolume"/></volume></object></config>"#;
    package(
        &model_xml("", &object_xml(1, "", &mesh), ITEM),
        &[(PRUSA_OBJECTS, listed.as_bytes())],
    )
}

#[test]
fn heights_are_those_of_what_negative_volumes_leave() {
    let project = beheaded_pillar();
    let printed = |edit: Edit| {
        let back = written(&project, &[edit]).read_back;
        export(&back, Target::PLAIN_THREE_MF).read_back.bounds()
    };
    assert_near(
        printed(Edit::Scale(Scale::ToHeight(30.0))).size().z,
        30.0,
        1e-9,
    );

    // Upside down, the cut face rests on the bed. The top of the whole pillar would leave it in the air.
    let flipped = written(
        &project,
        &[Edit::Turn(DQuat::from_rotation_x(std::f64::consts::PI))],
    );
    assert_near(flipped.read_back.placements()[0].bounds.min.z, -10.0, 1e-9);

    let model = opened(&project);
    let WaysUp { poses, .. } =
        WaysUp::of_object(&model, 0, &Printer::default(), &Progress::default()).unwrap();
    assert!(poses.iter().all(|pose| pose.height_mm < 11.0), "{poses:?}");
}
