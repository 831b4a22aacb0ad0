//! A slicer's project that is written as 3MF comes back whole, with only the edits changed.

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

/// The area that each filament's colour is painted on.
fn painted_areas(model: &Model, placement: usize) -> BTreeMap<[u8; 4], f64> {
    let shape = model.shape(placement);
    let whole = shape
        .mesh()
        .triangle_ids()
        .filter_map(|id| Some((shape.mesh().points(id), model.paint_on(shape, id)?)));
    let mut areas = BTreeMap::new();
    for (corners, color) in whole.chain(model.paint_patches(shape)) {
        *areas.entry(color).or_default() += area_of(corners);
    }
    areas
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

#[test]
fn a_patch_takes_the_paint_beside_it() {
    let paint = |_| r#"paint_color="8" paint_supports="4""#.to_owned();
    let export = written(&bambu_project(&without(cube(), 2), paint), &[repair()]);
    assert_eq!(painted_areas(&export.read_back, 3), [(GREEN, 600.0)].into());
    assert_eq!(
        entries(export.bytes())[LID]
            .matches(r#"paint_supports="4""#)
            .count(),
        12
    );
}

#[test]
fn a_stroke_stays_where_it_was_on_a_turned_or_cut_triangle() {
    // One corner's quarter of each triangle is blue.
    let quarter = |_| r#"paint_color="0C0003""#.to_owned();
    let project = bambu_project(&inverted(cube()), quarter);
    let places = |model: &Model| -> BTreeSet<[i64; 3]> {
        let patches = model.paint_patches(model.shape(3));
        patches
            .iter()
            .map(|(corners, _)| {
                (triangle::centroid(*corners) * 1e3)
                    .round()
                    .as_i64vec3()
                    .to_array()
            })
            .collect()
    };
    let (before, after) = (
        places(&opened(&project)),
        places(&written(&project, &[repair()]).read_back),
    );
    assert_eq!((before.len(), &after), (12, &before));

    // A peg through the top face cuts its triangles, and hides none of their blue.
    let pegged = joined([cube(), cuboid([4.6, 4.5, 5.0], [5.5, 5.4, 12.0])]);
    let on_the_cube = |number| {
        if number < 12 {
            quarter(number)
        } else {
            String::new()
        }
    };
    let export = written(&bambu_project(&pegged, on_the_cube), &[repair()]);
    assert!(export.read_back.shape(3).mesh().triangles.len() > 24);
    assert_near(painted_areas(&export.read_back, 3)[&BLUE], 150.0, 0.005);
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

    let poses =
        Orientation::best(&opened(&project), &Printer::default(), &Progress::default()).unwrap();
    assert!(poses.iter().all(|pose| pose.height_mm < 11.0), "{poses:?}");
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
fn prusaslicer_3s_paint_is_renumbered_and_its_instances_marked() {
    const PAINT: &str = "Metadata/Slic3r_facets_annotation.json";
    let mut mesh = cube();
    mesh.triangles.insert(0, [0, 0, 1].map(VertexId));
    let resources = [object_xml(1, "", &mesh), holding(2, &[1]), holding(3, &[2])].concat();
    let project =
        json!({ "objects": [{ "id": 3, "volumes": [{ "id": 2, "type": "ModelPart" }] }] });
    let paint = json!([{
        "id": 2, "seamFacetsVersion": 1,
        "seamFacets": [{ "triangle": 5, "dividing": "4" }], "supportedFacets": [{ "triangle": 0, "dividing": "8" }],
    }]);
    let build = r#"<item objectid="3"/><item objectid="3" transform="1 0 0 0 1 0 0 0 1 30 0 0"/>"#;
    let project = package(
        &model_xml("", &resources, build),
        &[
            (
                "Metadata/PrusaSlicer3_project.json",
                project.to_string().as_bytes(),
            ),
            (PAINT, paint.to_string().as_bytes()),
        ],
    );
    let export = written(&project, &[leave_out(&[1]), repair()]);
    let after = entries(export.bytes());
    assert_eq!(
        serde_json::from_str::<Value>(&after[PAINT]).unwrap(),
        json!([{ "id": 2, "seamFacetsVersion": 1, "seamFacets": [{ "triangle": 4, "dividing": "4" }], "supportedFacets": [] }])
    );
    assert!(
        after["Metadata/PrusaSlicer3_project.json"]
            .contains(r#""instances":[{"ord":1,"printable":false}]"#)
    );
}

#[test]
fn a_repaired_mesh_keeps_its_colours_and_curas_settings() {
    let colors = r##"<m:colorgroup id="9"><m:color color="#FF0000"/><m:color color="#00FF00"/></m:colorgroup>"##;
    let settings = r#"</mesh><metadatagroup><metadata name="cura:infill_sparse_density">90</metadata></metadatagroup>"#;
    let object =
        object_xml(1, r#"pid="9" pindex="0""#, &inverted(cube())).replace("</mesh>", settings);
    let object = painted(&object, |_| r#"pid="9" p1="0" p2="0" p3="1""#.into());
    let export = written(
        &package(&model_xml("", &format!("{colors}{object}"), ITEM), &[]),
        &[repair()],
    );
    let root = &entries(export.bytes())[ROOT];
    assert_eq!(
        (
            root.matches(r#"p1="0" p2="1" p3="0""#).count(),
            export.losses.len()
        ),
        (12, 0)
    );
    assert!(root.contains(settings));
}

#[test]
fn colours_are_kept_where_only_a_later_object_makes_it_a_project() {
    let colors = r##"<m:colorgroup id="9"><m:color color="#FF0000"/></m:colorgroup>"##;
    let coloured = painted(&object_xml(1, "", &inverted(cube())), |_| {
        r#"pid="9" p1="0""#.into()
    });
    let brushed = painted(&object_xml(2, "", &moved(cube(), [20.0, 0.0, 0.0])), |_| {
        r#"paint_color="8""#.into()
    });
    let resources = format!("{colors}{coloured}{brushed}");
    let project = package(
        &model_xml(
            "",
            &resources,
            r#"<item objectid="1"/><item objectid="2"/>"#,
        ),
        &[],
    );
    let export = written(&project, &[repair()]);
    assert_eq!(
        entries(export.bytes())[ROOT].matches(r#"pid="9""#).count(),
        12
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
