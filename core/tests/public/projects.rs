//! Slicers' projects: their beds, their printers, and what they do not print.

use crate::support::documents::*;
use crate::support::*;
use serde_json::json;

const MINI: &str = "; bed_shape = 0x0,180x0,180x180,0x180\n; max_print_height = 180\n; nozzle_diameter = 0.25,0.6\n\
    ; layer_height = 0.1\n; printer_model = MINI\n";

fn item(object: u32, [x, y, z]: [f64; 3]) -> String {
    format!(r#"<item objectid="{object}" transform="1 0 0 0 1 0 0 0 1 {x} {y} {z}"/>"#)
}

fn prusa(version: &str, mesh: &Mesh, positions: &[[f64; 3]]) -> Scene {
    let build: String = positions
        .iter()
        .map(|&position| item(1, position))
        .collect();
    let application =
        format!(r#"<metadata name="Application">PrusaSlicer-{version}</metadata><resources>"#);
    let xml = model_xml("", &object_xml(1, "", mesh), &build).replace("<resources>", &application);
    read_bytes(&package(
        &xml,
        &[("Metadata/Slic3r_PE.config", MINI.as_bytes())],
    ))
    .unwrap()
}

#[test]
fn a_projects_printer_is_used_unless_one_is_named() {
    let tall = prusa(
        "2.7.0",
        &cuboid([0.0; 3], [30.0, 0.6, 200.0]),
        &[[50.0, 50.0, 0.0]],
    );
    let report = piped(tall.clone()).report;
    let printer = report.printer();
    assert_eq!(
        (
            printer.name.as_str(),
            printer.nozzle_mm,
            printer.min_wall_mm,
            printer.layer_mm()
        ),
        ("MINI", Some(0.25), 0.5, 0.1)
    );
    assert_eq!(
        kinds(&report),
        [Kind::TooLarge, Kind::PoorBedContact, Kind::Unsteady]
    );
    let named = Pipeline {
        printer: Printer::find("mk3").unwrap().into(),
        ..Pipeline::default()
    };
    assert_eq!(
        kinds(&named.run(tall.into(), &Progress::default()).unwrap().report),
        [Kind::PoorBedContact, Kind::Unsteady, Kind::ThinWalls]
    );
}

#[test]
fn each_bed_is_fitted_by_itself_and_a_parked_object_is_left_out() {
    let stride = 180.0 + 0.3 * 180_f64.hypot(180.0);
    let two_beds = piped(prusa(
        "2.9.2",
        &cube(),
        &[[50.0, 50.0, 0.0], [50.0 + stride, 50.0, 0.0]],
    ));
    assert_eq!(
        (
            two_beds.report.verdict(),
            two_beds.model.plates().len(),
            two_beds.report.totals.triangles
        ),
        (Verdict::Pass, 2, 24)
    );
    let parked = piped(prusa(
        "2.7.0",
        &cube(),
        &[[50.0, 50.0, 0.0], [-300.0, 50.0, 0.0]],
    ));
    assert_eq!(
        (
            parked.report.verdict(),
            parked.report.totals.triangles,
            parked.report.notes.is_empty()
        ),
        (Verdict::Pass, 12, false)
    );
    assert!(
        export(&parked.model, Target::STL)
            .losses
            .iter()
            .any(|loss| loss.message.contains("parked"))
    );
}

#[test]
fn a_sunk_object_is_printed_from_the_bed_up() {
    let mushroom = joined([
        cuboid([0.0; 3], [20.0, 20.0, 200.0]),
        cuboid([-10.0, 30.0, 10.0], [30.0, 400.0, 20.0]),
    ]);
    let sunk = piped(prusa("2.7.0", &mushroom, &[[50.0, 50.0, -30.0]]));
    let overhangs = sunk.report.totals.overhangs.unwrap();
    assert_eq!(
        (sunk.report.verdict(), overhangs.overhang_area_mm2),
        (Verdict::Pass, 0.0)
    );
    assert_near(overhangs.bed_contact_mm2, 400.0, 1e-9);
    assert!(
        export(&sunk.model, Target::STL)
            .losses
            .iter()
            .any(|loss| loss.message.contains("sunk"))
    );
}

#[test]
fn a_bambu_project_gives_its_printer_and_parks_what_no_plate_lists() {
    let printer = json!({
        "printer_model": "Bambu Lab P1S", "printable_area": ["0x0", "256x0", "256x256", "0x256"], "printable_height": "250",
        "bed_exclude_area": ["0x0", "18x0", "18x28", "0x28"], "nozzle_diameter": ["0.4"], "layer_height": "0.16",
    });
    let plates = br#"<config><object id="1"/><plate><metadata key="plater_id" value="1"/>
        <model_instance><metadata key="object_id" value="1"/><metadata key="instance_id" value="0"/></model_instance></plate></config>"#;
    let xml = model_xml(
        "",
        &object_xml(1, "", &cube()),
        &(item(1, [99.0, 99.0, 0.0]) + &item(1, [-900.0, 0.0, 0.0])),
    );
    let parts = [
        ("Metadata/model_settings.config", &plates[..]),
        (
            "Metadata/project_settings.config",
            &printer.to_string().into_bytes(),
        ),
    ];
    let report = piped(read_bytes(&package(&xml, &parts)).unwrap()).report;
    assert_eq!(
        (report.verdict(), report.totals.triangles),
        (Verdict::Pass, 12)
    );
    assert_eq!(
        Printer {
            name: String::new(),
            layer_height_mm: None,
            ..report.printer().by_itself()
        },
        Printer {
            name: String::new(),
            ..Printer::find("p1s").unwrap()
        }
    );
}

#[test]
fn prusaslicer_3_keeps_roles_and_disabled_instances_in_json() {
    let meshes = object_xml(1, "", &cube()) + &object_xml(2, "", &cuboid([2.0; 3], [6.0; 3]));
    let resources = [
        meshes,
        holding(3, &[1]),
        holding(4, &[2]),
        holding(5, &[3, 4]),
    ]
    .concat();
    let project = json!({ "objects": [{
        "id": 5,
        "volumes": [{ "id": 3, "type": "ModelPart" }, { "id": 4, "type": "NegativeVolume" }],
        "instances": [{ "ord": 1, "printable": false }],
    }] });
    let xml = model_xml(
        "",
        &resources,
        &(item(5, [0.0; 3]) + &item(5, [30.0, 0.0, 0.0])),
    );
    let bytes = package(
        &xml,
        &[(
            "Metadata/PrusaSlicer3_project.json",
            project.to_string().as_bytes(),
        )],
    );
    assert_cube(&bytes, true);
    // The disabled instance has a negative volume too.
    assert_eq!(count_with_role(&opened(&bytes), Role::Negative), 2);
}

#[test]
fn a_cura_modifier_keeps_its_role_when_it_has_a_child() {
    let settings = r#"<metadatagroup><metadata name="cura:infill_mesh">True</metadata><metadata name="mesh_node_objectid">2</metadata></metadatagroup><components>"#;
    let modifier = object_xml(2, "", &cuboid([2.0; 3], [6.0; 3]))
        + &holding(3, &[2]).replace("<components>", settings);
    let bytes = package(
        &model_xml(
            "",
            &(object_xml(1, "", &cube()) + &modifier),
            &(item(1, [0.0; 3]) + &item(3, [0.0; 3])),
        ),
        &[],
    );
    assert_cube(&bytes, true);
    assert_eq!(opened(&bytes).placements()[1].role, Role::Modifier);
}

#[test]
fn a_projects_filaments_and_painting_are_shown() {
    const COLORS: &str = "; bed_shape = 0x0,9x0,9x9\n; extruder_colour = \"\";#0000FF;\"\"\n; filament_colour = #FF0000;#FF0000;#00FF00\n";
    const SETTINGS: &str = r#"<config><object id="1"><metadata key="extruder" value="3"/><volume firstid="0" lastid="11"/></object></config>"#;
    // The first triangle is filament 2. The next is halved, and the half at its second corner is filament 1.
    let mut codes = ["8", "401"].into_iter();
    let paint = |rest: &str| match codes.next() {
        Some(code) => format!(r#"<triangle mmu_segmentation="{code}" {rest}"#),
        None => format!("<triangle {rest}"),
    };
    let xml = model_xml("", &object_xml(1, "", &cube()), &item(1, [0.0; 3]));
    let (head, triangles) = xml.split_once("<triangle ").unwrap();
    let xml = head.to_owned() + &triangles.split("<triangle ").map(paint).collect::<String>();
    let files = [
        ("Metadata/Slic3r_PE.config", COLORS.as_bytes()),
        ("Metadata/Slic3r_PE_model.config", SETTINGS.as_bytes()),
    ];
    let model = opened(package(&xml, &files));
    let shape = model.shape(0);
    assert!(model.is_multicolor());
    assert_eq!(model.filament_of(0), Some([0, 255, 0, 255]));
    assert_eq!(
        [0, 1, 2].map(|triangle| model.paint_on(shape, TriangleId(triangle))),
        [Some([0, 0, 255, 255]), None, None]
    );
    let [a, b, c] = shape.mesh().points(TriangleId(1));
    assert_eq!(
        model.paint_patches(shape),
        [([a, b, b.midpoint(c)], [255, 0, 0, 255])]
    );
}

/// Whether a box of this size is too large for a Bambu Studio project with these settings.
fn is_too_large(settings: &serde_json::Value, size: [f64; 3]) -> bool {
    let xml = model_xml("", &object_xml(1, "", &cuboid([0.0; 3], size)), ITEM);
    let project = package(
        &xml,
        &[(
            "Metadata/project_settings.config",
            settings.to_string().as_bytes(),
        )],
    );
    let pipeline = Pipeline {
        groups: vec![Group::Fit],
        ..Pipeline::default()
    };
    pipeline
        .run(read_bytes(&project).unwrap().into(), &Progress::default())
        .unwrap()
        .report
        .verdict()
        == Verdict::Fail
}

fn bed_without(excluded: &str) -> serde_json::Value {
    let points: Vec<&str> = excluded.split(' ').collect();
    json!({ "printable_area": ["0x0", "255x0", "255x255", "0x255"], "printable_height": "260", "bed_exclude_area": points })
}

#[test]
fn an_excluded_ring_leaves_the_bed_inside_it() {
    let kobra_3 = bed_without("0x0 255x0 255x255 0x255 0x0 2x2 2x253 253x253 253x2 2x2");
    assert!(!is_too_large(&kobra_3, [20.0; 3]));
    assert!(!is_too_large(&kobra_3, [251.0, 251.0, 5.0]));
    assert!(!is_too_large(&kobra_3, [330.0, 5.0, 5.0]));
    assert!(is_too_large(&kobra_3, [253.0, 251.0, 5.0]));
}

#[test]
fn a_part_fits_between_clips_in_every_corner() {
    let clips = bed_without(
        "0x0 20x0 20x20 0x20 235x0 255x0 255x20 235x20 235x235 255x235 255x255 235x255 0x235 20x235 20x255 0x255",
    );
    assert!(!is_too_large(&clips, [20.0; 3]));
    assert!(!is_too_large(&clips, [255.0, 215.0, 5.0]));
    assert!(is_too_large(&clips, [240.0, 240.0, 5.0]));
}

#[test]
fn one_filament_gets_the_reach_of_one_nozzle() {
    let h2d = json!({
        "printable_area": ["0x0", "350x0", "350x320", "0x320"], "printable_height": "325",
        "extruder_printable_area": ["0x0,325x0,325x320,0x320", "25x0,350x0,350x320,25x320"],
        "extruder_printable_height": ["320", "325"],
    });
    assert!(!is_too_large(&h2d, [325.0, 320.0, 325.0]));
    assert!(is_too_large(&h2d, [340.0, 300.0, 5.0]));
}
