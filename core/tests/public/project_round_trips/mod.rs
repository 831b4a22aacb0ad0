//! A slicer's project that is written as 3MF comes back whole, with only the edits changed.

mod paint;
mod poses;

use crate::support::documents::*;
use crate::support::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

const BAMBU_SETTINGS: &str = "Metadata/project_settings.config";
const BAMBU_OBJECTS: &str = "Metadata/model_settings.config";
const PRUSA_OBJECTS: &str = "Metadata/Slic3r_PE_model.config";
const ROOT: &str = "3D/main.model";
const LID: &str = "3D/Objects/lid.model";
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn entries(bytes: &[u8]) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut entries = BTreeMap::new();
    for index in 0..archive.len() {
        let (mut entry, mut text) = (archive.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        entries.insert(String::from_utf8(entry.name_raw().to_vec()).unwrap(), text);
    }
    entries
}

/// The names of the entries that differ, or are in only one of the packages.
fn changed_entries(before: &[u8], after: &[u8]) -> Vec<String> {
    let (before, after) = (entries(before), entries(after));
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    names
        .into_iter()
        .filter(|&name| before.get(name) != after.get(name))
        .cloned()
        .collect()
}

fn written(project: &[u8], edits: &[Edit]) -> Export {
    export(
        &edited(read_bytes(project).unwrap(), edits),
        Target::THREE_MF,
    )
}

fn repair() -> Edit {
    Edit::Repair(Repair::default())
}

fn leave_out(parts: &[usize]) -> Edit {
    Edit::LeaveOut(parts.iter().copied().map(PartId::Printed).collect())
}

/// Gives each triangle of an object the attributes that `attributes_of` returns for its number.
fn painted(object: &str, attributes_of: impl Fn(usize) -> String) -> String {
    let mut pieces = object.split("<triangle ");
    let head = pieces.next().unwrap().to_owned();
    pieces.enumerate().fold(head, |xml, (number, rest)| {
        format!("{xml}<triangle {} {rest}", attributes_of(number))
    })
}

/// A Bambu Studio project of two sliced plates. The first has a block of a part, a pocket and a label. The second
/// has `lid`, whose triangles get `paint_of` their number.
fn bambu_project(lid: &Mesh, paint_of: impl Fn(usize) -> String) -> Vec<u8> {
    let block = object_xml(1, "", &cube())
        + &object_xml(2, r#"type="other""#, &cuboid([2.0; 3], [4.0, 4.0, 20.0]))
        + &object_xml(3, "", &cuboid([6.0, 6.0, 10.0], [8.0, 8.0, 11.0]));
    let component = |file: &str, id: u32| {
        format!(r#"<component p:path="/3D/Objects/{file}.model" objectid="{id}"/>"#)
    };
    let objects = format!(
        r#"<object id="4"><components>{}</components></object><object id="6"><components>{}</components></object>"#,
        [1, 2, 3].map(|id| component("block", id)).concat(),
        component("lid", 5)
    );
    let build = r#"<item objectid="4" transform="1 0 0 0 1 0 0 0 1 100 100 0" printable="1"/>
        <item objectid="6" transform="1 0 0 0 1 0 0 0 1 400 100 0" printable="1"/>"#;
    let plate = |number: u32, object: u32| {
        format!(
            r#"<plate><metadata key="plater_id" value="{number}"/><metadata key="gcode_file" value="Metadata/plate_{number}.gcode"/>
            <model_instance><metadata key="object_id" value="{object}"/></model_instance></plate>"#
        )
    };
    let listed = format!(
        r#"<config><object id="4"><metadata key="name" value="Block"/><metadata key="wall_loops" value="5"/>
        <part id="1" subtype="normal_part"/><part id="2" subtype="negative_part"/>
        <part id="3" subtype="normal_part"><metadata key="extruder" value="2"/></part></object>
        <object id="6"><metadata key="name" value="Lid"/><part id="5" subtype="normal_part"/></object>{}{}</config>"#,
        plate(1, 4),
        plate(2, 6)
    );
    let settings = json!({
        "printable_area": ["0x0", "256x0", "256x256", "0x256"], "printable_height": "250",
        "filament_colour": ["#FF0000", "#00FF00", "#0000FF"],
    });
    let summary = r#"<config><plate><metadata key="index" value="1"/></plate><plate><metadata key="index" value="2"/></plate></config>"#;
    let jobs = r#"<Relationships><Relationship Target="/Metadata/plate_1.gcode"/><Relationship Target="/Metadata/plate_2.gcode"/></Relationships>"#;
    package(
        &model_xml("", &objects, build),
        &[
            (
                "3D/Objects/block.model",
                model_xml("", &block, "").as_bytes(),
            ),
            (
                LID,
                model_xml("", &painted(&object_xml(5, "", lid), paint_of), "").as_bytes(),
            ),
            (BAMBU_OBJECTS, listed.as_bytes()),
            (BAMBU_SETTINGS, settings.to_string().as_bytes()),
            ("Metadata/slice_info.config", summary.as_bytes()),
            ("Metadata/_rels/model_settings.config.rels", jobs.as_bytes()),
            ("Metadata/plate_1.gcode", b"G28"),
            ("Metadata/plate_2.gcode", b"G28"),
            ("Metadata/plate_2.gcode.md5", b"0"),
            ("Auxiliaries/manual.txt", b"Glue the lid."),
        ],
    )
}

fn plain_bambu_project(lid: &Mesh) -> Vec<u8> {
    bambu_project(lid, |_| String::new())
}

/// A PrusaSlicer project of one object: `part`, a modifier with a setting, and a second part on another filament.
fn prusa_volumes(part: &Mesh) -> Vec<u8> {
    let count = part.triangles.len();
    let mesh = joined([
        part.clone(),
        cuboid([2.0; 3], [4.0; 3]),
        moved(cube(), [20.0, 0.0, 0.0]),
    ]);
    let volume = |first: usize, last: usize, settings: &str| {
        format!(r#"<volume firstid="{first}" lastid="{last}">{settings}</volume>"#)
    };
    let listed = format!(
        r#"<config><object id="1">{}{}{}</object></config>"#,
        volume(0, count - 1, ""),
        volume(
            count,
            count + 11,
            r#"<metadata key="volume_type" value="ParameterModifier"/><metadata key="fill_density" value="90%"/>"#
        ),
        volume(
            count + 12,
            count + 23,
            r#"<metadata key="extruder" value="2"/>"#
        ),
    );
    let files = [
        (PRUSA_OBJECTS, listed.as_bytes()),
        (
            "Metadata/Slic3r_PE.config",
            b"; layer_height = 0.1\n; filament_colour = #FF0000;#00FF00\n",
        ),
    ];
    package(&model_xml("", &object_xml(1, "", &mesh), ITEM), &files)
}

/// Returns each placement's role, the colour of its filament, and its number of triangles.
fn volumes(model: &Model) -> Vec<(Role, Option<[u8; 4]>, usize)> {
    let volume = |(index, placement): (usize, &Placement)| {
        (
            placement.role,
            model.filament_of(index),
            model.shape(index).mesh().triangles.len(),
        )
    };
    model.placements().iter().enumerate().map(volume).collect()
}

#[test]
fn a_project_that_needs_nothing_is_the_same_bytes() {
    for project in [plain_bambu_project(&cube()), prusa_volumes(&cube())] {
        for edits in [&[][..], &[repair()], &[weld(Weld::Within(0.01))]] {
            let export = written(&project, edits);
            assert!(
                export.bytes() == project && export.losses.is_empty(),
                "{edits:?}"
            );
        }
    }
}

#[test]
fn a_repair_changes_one_mesh_and_drops_only_its_plates_gcode() {
    let project = plain_bambu_project(&without(cube(), 2));
    let export = written(&project, &[repair()]);
    assert_eq!(
        changed_entries(&project, export.bytes()),
        [
            LID,
            "Metadata/_rels/model_settings.config.rels",
            BAMBU_OBJECTS,
            "Metadata/plate_2.gcode",
            "Metadata/plate_2.gcode.md5",
            "Metadata/slice_info.config"
        ]
    );
    let (before, after) = (entries(&project), entries(export.bytes()));
    let stale = r#"<metadata key="gcode_file" value="Metadata/plate_2.gcode"/>"#;
    assert_eq!(
        after[BAMBU_OBJECTS],
        before[BAMBU_OBJECTS].replace(stale, "")
    );
    assert_eq!(
        after["Metadata/slice_info.config"],
        r#"<config><plate><metadata key="index" value="1"/></plate></config>"#
    );
    assert!(after.values().all(|text| !text.contains("plate_2.gcode")));
    let losses: Vec<&str> = export
        .losses
        .iter()
        .map(|loss| loss.message.as_str())
        .collect();
    assert!(
        matches!(losses[..], [only] if only.contains("(plate_2.gcode)")),
        "{losses:?}"
    );

    let back = piped(read_back(&export));
    assert_eq!(
        (
            back.report.verdict(),
            back.model.plates().len(),
            count_with_role(&back.model, Role::Negative)
        ),
        (Verdict::Pass, 2, 1)
    );
}

#[test]
fn prusaslicers_volumes_follow_a_part_that_gains_triangles() {
    let project = prusa_volumes(&without(cube(), 2));
    let export = written(&project, &[repair()]);
    assert_eq!(
        volumes(&export.read_back),
        [
            (Role::Printed, Some(RED), 12),
            (Role::Modifier, Some(RED), 12),
            (Role::Printed, Some(GREEN), 12)
        ]
    );
    assert_eq!(
        entries(export.bytes())[PRUSA_OBJECTS],
        entries(&prusa_volumes(&cube()))[PRUSA_OBJECTS]
    );
    assert_eq!(
        changed_entries(&project, export.bytes()),
        [ROOT, PRUSA_OBJECTS]
    );
    assert!(export.losses.is_empty());
}

#[test]
fn a_model_that_cura_exported_is_no_project() {
    let defaults = r#"</mesh><metadatagroup><metadata name="cura:drop_to_buildplate">True</metadata>
        <metadata name="cura:print_order">1</metadata></metadatagroup>"#;
    let object = object_xml(1, "", &cube()).replace("</mesh>", defaults);
    assert!(
        read_bytes(&package(&model_xml("", &object, ITEM), &[]))
            .unwrap()
            .slicer_family()
            .is_none()
    );
}

#[test]
fn what_is_left_out_of_a_project_is_not_printed_and_the_rest_stays() {
    let project = plain_bambu_project(&cube());
    let without_lid = written(&project, &[leave_out(&[2])]);
    assert!(!without_lid.read_back.placements()[3].counted);
    assert_eq!(
        entries(without_lid.bytes())[ROOT]
            .matches(r#"printable="0""#)
            .count(),
        1
    );
    assert!(entries(without_lid.bytes()).contains_key("Metadata/plate_1.gcode"));

    let without_label = written(&project, &[leave_out(&[1])]);
    assert_eq!(
        volumes(&without_label.read_back),
        [
            (Role::Printed, Some(RED), 12),
            (Role::Negative, Some(RED), 12),
            (Role::Printed, Some(RED), 12)
        ]
    );
    let listed = &entries(without_label.bytes())[BAMBU_OBJECTS];
    assert!(listed.contains("wall_loops") && !listed.contains(r#"<part id="3""#));
    assert_eq!(
        entries(without_label.bytes())["3D/Objects/block.model"]
            .matches("<object ")
            .count(),
        2
    );

    let without_first = written(&prusa_volumes(&cube()), &[leave_out(&[0])]);
    assert_eq!(
        volumes(&without_first.read_back),
        [
            (Role::Modifier, Some(RED), 12),
            (Role::Printed, Some(GREEN), 12)
        ]
    );

    let nothing = Recipe {
        edits: vec![leave_out(&[0, 1, 2])],
        ..Recipe::default()
    };
    assert!(
        nothing
            .model(read_bytes(&project).unwrap().into(), &Progress::default())
            .is_err()
    );
}

#[test]
fn a_project_as_a_plain_3mf_has_its_cuts_and_says_what_it_loses() {
    let export = export(
        &opened(plain_bambu_project(&cube())),
        Target::PLAIN_THREE_MF,
    );
    assert!(
        export
            .read_back
            .placements()
            .iter()
            .all(|placement| placement.role == Role::Printed)
    );
    assert_near(
        totals_of(&export.read_back).volume_mm3.unwrap(),
        968.0 + 4.0 + 1000.0,
        1e-9,
    );
    assert!(
        export
            .losses
            .iter()
            .any(|loss| loss.message.contains("print settings, object settings"))
    );
}
