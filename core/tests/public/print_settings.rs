//! The settings that an object is sliced with: a project's, a printer's own slicer's, and the user's.

use crate::sliced_with::*;
use crate::support::*;
use serde_json::json;
use std::sync::Arc;

const PROFILE: &str = "Metadata/Slic3r_PE_layer_heights_profile.txt";
const RANGES: &str = "Metadata/Prusa_Slicer_layer_config_ranges.xml";

fn loses_features(scene: &Scene, options: &[(&str, &str)]) -> bool {
    report_with(scene, options)
        .finding(Kind::LostFeatures)
        .is_some()
}

fn one_range(layer_mm: &str) -> String {
    let option = format!(r#"<option opt_key="layer_height">{layer_mm}</option>"#);
    format!(
        r#"<objects><object id="1"><range min_z="2" max_z="4">{option}</range></object></objects>"#
    )
}

#[test]
fn a_prusa_projects_walls_decide_what_is_lost() {
    let classic = "perimeter_generator=classic thin_walls=0";
    for (settings, lost_mm, kept_mm) in [
        ("perimeter_generator=arachne", 0.07, 0.15),
        (
            "perimeter_generator=arachne min_feature_size=50%",
            0.15,
            0.25,
        ),
        ("perimeter_generator=classic thin_walls=1", 0.11, 0.2),
        // A project from before Arachne names no generator.
        (
            "thin_walls=0 external_perimeter_extrusion_width=0.35",
            0.3,
            0.4,
        ),
        (
            &format!("{classic} external_perimeter_extrusion_width=300%"),
            0.55,
            0.65,
        ),
        (
            &format!("{classic} external_perimeter_extrusion_width=0 extrusion_width=0.7"),
            0.65,
            0.75,
        ),
        (
            &format!("{classic} external_perimeter_extrusion_width=0 extrusion_width=0"),
            0.42,
            0.5,
        ),
    ] {
        let loses = |width| loses_features(&prusa(&finned(width), settings, &[]), &[]);
        assert_eq!([lost_mm, kept_mm].map(loses), [true, false], "{settings}");
    }
}

#[test]
fn a_line_is_a_percentage_of_the_nozzle_in_orca_and_follows_the_users_nozzle() {
    let settings = json!({"wall_generator": "classic", "detect_thin_wall": "0", "outer_wall_line_width": "150%"});
    let project = |width| bambu(&finned(width), settings.clone());
    assert!(loses_features(&project(0.55), &[]) && !loses_features(&project(0.65), &[]));
    assert!(!loses_features(&project(0.55), &[("nozzle", "0.2")]));
    assert!(!loses_features(&project(0.55), &[("printer", "a1")]));
}

#[test]
fn a_printer_brings_its_own_slicer() {
    let fin = scene_of(finned(0.38));
    let loses = |printer| loses_features(&fin, &[("printer", printer)]);
    assert_eq!(
        ["a1", "neptune 4", "k1c", "mk4", "kobra s1"].map(loses),
        [true, true, true, false, false]
    );
    assert!(!loses_features(&fin, &[]));
    for entry in Printer::catalogue() {
        assert_eq!(
            entry.printer.slicer.is_some(),
            entry.printer.nozzle_mm.is_some()
        );
    }
}

#[test]
fn a_printer_is_given_the_slicer_of_the_one_that_it_is_named_after() {
    for (name, slicer) in [
        ("Bambu Lab X1 / P1", Some("Bambu Studio")),
        ("My Bambu A1, 0.6 nozzle", Some("Bambu Studio")),
        ("MK4", Some("PrusaSlicer")),
        (
            "Creality Ender-3 V3 SE 0.4 nozzle",
            Some("Creality Print for Ender-3 V3 SE"),
        ),
        ("Artillery Sidewinder X1", None),
    ] {
        let mut printer = Printer {
            name: name.into(),
            ..Printer::default()
        };
        printer.adopt_slicer_by_name();
        assert_eq!(printer.slicer.as_deref(), slicer);
    }
}

#[test]
fn layers_follow_the_project_until_the_user_sets_their_height() {
    let own =
        r#"<config><object id="1"><metadata key="layer_height" value="0.1"/></object></config>"#;
    let range = one_range("0.1");
    for (settings, parts, layers) in [
        ("first_layer_height=0.4", vec![], 49),
        ("first_layer_height=200%", vec![], 49),
        ("first_layer_height=0.4 raft_layers=2", vec![], 50),
        (
            "first_layer_height=0.2",
            vec![("Metadata/Slic3r_PE_model.config", own)],
            99,
        ),
        ("first_layer_height=0.2", vec![(RANGES, &*range)], 60),
        (
            "first_layer_height=0.2",
            vec![(PROFILE, "object_id=1|0;0.2;5;0.2;5;0.1;10;0.1")],
            75,
        ),
        // A slicer discards a profile that does not end at the top.
        (
            "first_layer_height=0.2",
            vec![(PROFILE, "object_id=1|0;0.2;5;0.2;5;0.1;9;0.1")],
            50,
        ),
    ] {
        let project = prusa(&cube(), settings, &parts);
        assert_eq!(
            layer_totals(&project, &[]).layers,
            layers,
            "{settings} {parts:?}"
        );
        assert_eq!(
            layer_totals(&project, &[("layer-height", "0.2")]).layers,
            50
        );
        assert_eq!(layer_totals(&project, &[("printer", "mk4")]).layers, 50);
    }
}

#[test]
fn an_edited_object_has_the_layers_of_its_export() {
    let range = one_range("0.1");
    let parts = [
        (PROFILE, "object_id=1|0;0.2;5;0.2;5;0.1;10;0.1"),
        (RANGES, &*range),
    ];
    let prusa3 = json!({
        "objects": [{
            "id": 1, "layerHeightProfile": [[0, 0.2], [5, 0.2], [5, 0.1], [10, 0.1]],
            "ranges": [{"zRange": [2, 4], "configuration": {"layer_height": 0.1}}],
        }],
        "config_containers": [{"configuration": {"print_settings": {"layer_height": 0.2}}}],
    });
    let prusa3 = project_of(
        &cube(),
        &[("Metadata/PrusaSlicer3_project.json", &prusa3.to_string())],
    );
    for project in [prusa(&cube(), "perimeters=2", &parts), prusa3] {
        for (edit, layers) in [
            (Edit::Scale(Scale::By(2.0)), 150),
            (Edit::Turn(DQuat::from_rotation_z(1.0)), 75),
            (Edit::Turn(DQuat::from_rotation_x(std::f64::consts::PI)), 60),
        ] {
            let model = edited(project.clone(), &[edit]);
            let exported = read_back(&export(&model, Target::THREE_MF));
            let counts = [&**model.scene(), &exported].map(|scene| layer_totals(scene, &[]).layers);
            assert_eq!(counts, [layers; 2]);
        }
    }
}

#[test]
fn absurd_settings_are_left_out_with_a_note() {
    let range = one_range("1e-12");
    let parts = [
        (PROFILE, "object_id=1|0;0;5;nan;10;1e-30"),
        (RANGES, &*range),
    ];
    let settings = "layer_height=1e-9 first_layer_height=-1 perimeters=1e99 fill_density=inf% extrusion_width=1e30";
    let report = report_with(&prusa(&cube(), settings, &parts), &[]);
    assert_eq!(report.totals.layers.unwrap().layers, 50);
    let listed = "extrusion_width, fill_density, first_layer_height, height ranges, layer_height, perimeters, variable";
    assert!(
        report.notes.iter().any(|note| note.contains(listed)),
        "{:?}",
        report.notes
    );
}

#[test]
fn the_material_is_the_users_or_else_the_objects_filament() {
    let second = r#"<config><object id="1"><metadata key="extruder" value="2"/>
        <volume firstid="0" lastid="11"/></object></config>"#;
    let of_second = [("Metadata/Slic3r_PE_model.config", second)];
    let filaments = "filament_type=ABS;PETG-CF filament_density=1.1,0";
    for (scene, options, name, grams) in [
        (scene_of(cube()), vec![], "PLA", 1.24),
        (scene_of(cube()), vec![("material", "abs")], "ABS", 1.04),
        (
            scene_of(cube()),
            vec![("material", "abs"), ("printer", "sl1")],
            "Resin",
            1.1,
        ),
        (
            prusa(&cube(), filaments, &[]),
            vec![("printer", "mk4")],
            "ABS",
            1.1,
        ),
        (
            prusa(&cube(), filaments, &of_second),
            vec![],
            "PETG-CF",
            1.27,
        ),
        (
            prusa(&cube(), filaments, &[]),
            vec![("material", "PLA")],
            "PLA",
            1.24,
        ),
    ] {
        let report = report_with(&scene, &options);
        assert_eq!(report.material_name(), name);
        assert_near(report.totals.layers.unwrap().mass_g, grams, 1e-6);
    }
    let refusal = SetupOption::named("material")
        .unwrap()
        .check("wood")
        .unwrap_err();
    assert!(refusal.contains("PLA, PETG"), "{refusal}");
}

#[test]
fn the_layers_are_cut_again_only_when_what_they_read_changes() {
    let progress = Progress::default();
    let first = pipeline(&[("printer", "a1")])
        .run(scene_of(cube()).into(), &progress)
        .unwrap();
    for (options, is_kept) in [
        (vec![("printer", "p1s")], true),
        (
            vec![
                ("printer", "a1"),
                ("layer-height", "0.2"),
                ("material", "resin"),
            ],
            true,
        ),
        (vec![("printer", "mk4")], false),
        (vec![("printer", "a1"), ("material", "abs")], false),
    ] {
        let again = pipeline(&options)
            .check(first.model.clone(), Some(&first.report), &progress)
            .unwrap();
        let [before, after] = [&first, &again].map(|checked| checked.report.sliced().unwrap());
        assert_eq!(Arc::ptr_eq(before, after), is_kept, "{options:?}");
    }
}
