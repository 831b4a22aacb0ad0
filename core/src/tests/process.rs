//! Reading each slicer's print settings into an object's process.

use crate::tests::support::documents::*;
use crate::tests::support::*;
use serde_json::json;

const PRUSA: &str = "Metadata/Slic3r_PE.config";
const BAMBU: &str = "Metadata/project_settings.config";

/// Returns the process of each object of a project.
fn processes(model: &str, parts: &[(&str, &str)]) -> Vec<Process> {
    let parts: Vec<_> = parts
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .collect();
    let scene = read_bytes(&package(model, &parts)).unwrap();
    let printer = PrinterChoice::default().for_scene(&scene);
    (0..scene.objects.len())
        .map(|object| Process::of(&printer, &scene, object))
        .collect()
}

fn cube_with(part: &str, settings: &str) -> Process {
    processes(&cube_xml(), &[(part, settings)]).remove(0)
}

#[test]
fn supports_are_automatic_or_painted_or_neither() {
    let painted = |code: &str| {
        cube_xml().replacen(
            "<triangle ",
            &format!(r#"<triangle paint_supports="{code}" "#),
            1,
        )
    };
    let (enforcer, blocker) = (painted("4"), painted("8"));
    for (model, switch, kind, expected) in [
        (&cube_xml(), "1", "tree(auto)", (true, false)),
        (&cube_xml(), "1", "tree(manual)", (false, false)),
        (&enforcer, "1", "normal(manual)", (false, true)),
        (&blocker, "1", "normal(manual)", (false, false)),
        (&enforcer, "0", "normal(auto)", (false, false)),
    ] {
        let settings =
            json!({"layer_height": "0.2", "enable_support": switch, "support_type": kind})
                .to_string();
        let process = &processes(model, &[(BAMBU, &settings)])[0];
        assert_eq!(
            (process.has_supports, process.has_painted_supports),
            expected,
            "{settings}"
        );
    }
    let prusa = |auto: u8| {
        format!("; layer_height = 0.2\n; support_material = 1\n; support_material_auto = {auto}")
    };
    assert_eq!(
        [0, 1].map(|auto| cube_with(PRUSA, &prusa(auto)).has_supports),
        [false, true]
    );
}

#[test]
fn an_object_and_its_plate_override_the_project() {
    let objects = object_xml(7, "", &cube()) + &object_xml(3, "", &cube());
    let model = model_xml(
        "",
        &objects,
        r#"<item objectid="7"/><item objectid="3"/><item objectid="7"/>"#,
    );
    let listed = r#"<config>
        <object id="7"><metadata key="wall_loops" value="4"/><metadata key="enable_support" value="1"/></object>
        <object id="3"/>
        <plate><metadata key="spiral_mode" value="true"/>
            <model_instance><metadata key="object_id" value="3"/></model_instance></plate></config>"#;
    let ranges = r#"<objects><object id="2"><range min_z="0" max_z="9">
        <option opt_key="layer_height">0.05</option></range></object></objects>"#;
    let settings = json!({
        "layer_height": "0.1", "wall_loops": "3", "top_shell_layers": "3", "top_shell_thickness": "0.7",
    });
    let parts = [
        (BAMBU, &*settings.to_string()),
        ("Metadata/model_settings.config", listed),
        ("Metadata/layer_config_ranges.xml", ranges),
    ];
    let found: Vec<_> = processes(&model, &parts)
        .iter()
        .map(|process| {
            (
                process.perimeters,
                process.top_layers,
                process.has_supports,
                process.thinnest_layer_mm(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [(4, 7, true, 0.1), (1, 0, false, 0.05), (4, 7, true, 0.1)]
    );
}

#[test]
fn prusaslicer_3_has_typed_values_and_values_by_tool() {
    let percent = |value: f64| json!({"value": value, "is_percent": true});
    let project = json!({
        "objects": [{"id": 1, "object_settings": {"support_material": "everywhere"}}],
        "config_containers": [{"configuration": {
            "print_settings": {
                "layer_height": 0.15, "first_layer_height": {"value": 0.25, "is_percent": false}, "perimeters": 3,
                "fill_density": percent(10.0), "perimeter_generator": "classic", "thin_walls": false,
                "support_material": "none",
            },
            "toolprint_settings": {"perimeters": [null], "fill_density": [percent(25.0)]},
            "filament_settings": {"filament_type": ["ASA"]},
        }}],
    });
    let process = cube_with("Metadata/PrusaSlicer3_project.json", &project.to_string());
    assert_eq!(
        (
            process.first_layer_mm,
            process.perimeters,
            process.infill_fraction
        ),
        (0.25, 3, 0.25)
    );
    assert_eq!(
        (process.walls, process.has_supports),
        (WallGenerator::Classic, true)
    );
    assert_eq!(process.material.name, "ASA");
}

#[test]
fn cura_takes_a_setting_from_the_object_the_extruder_or_the_machine() {
    let defined = |value: &str| json!({"value": value});
    let definition = json!({"settings": {"shell": {"children": {
        "layer_height": {"default_value": "0.1"}, "layer_height_0": {"default_value": "0.3"},
        "machine_nozzle_size": {"default_value": "0.4"}, "line_width": defined("=machine_nozzle_size * 1.25"),
        "wall_line_width_0": defined("=line_width"), "wall_line_width_x": defined("=line_width"),
        "wall_thickness": defined("=wall_line_width_0 if magic_spiralize else 2.25"),
        "wall_line_count": defined("=max(1, round(wall_thickness / line_width))"),
        "top_thickness": {"default_value": "0.8"}, "top_layers": defined("=math.ceil(top_thickness)"),
        "bottom_layers": defined("=bottom_layers * bottom_layers"),
        "fill_outline_gaps": {"default_value": "False"}, "adhesion_type": defined("='brim'"),
        "brim_width": {"default_value": "8.0"}, "infill_sparse_density": {"default_value": "20"},
    }}}});
    let own = r#"<metadatagroup><metadata name="cura:infill_sparse_density">45</metadata></metadatagroup></object>"#;
    let parts = [
        ("Cura/m.global.cfg", "[containers]\n0 = user\n1 = m"),
        (
            "Cura/user.inst.cfg",
            "[values]\nlayer_height = 0.2\nsupport_enable = True",
        ),
        ("Cura/m.def.json", &definition.to_string()),
        (
            "Cura/e.extruder.cfg",
            "[metadata]\nposition = 0\n[containers]\n0 = abs\n1 = wide",
        ),
        ("Cura/wide.inst.cfg", "[values]\nmachine_nozzle_size = 0.6"),
        (
            "Cura/abs.xml.fdm_material",
            "<name><material>ABS</material></name><density>1.1</density>",
        ),
    ];
    let process = &processes(&cube_xml().replace("</object>", own), &parts)[0];
    assert_eq!(
        (process.walls, process.outer_line_mm),
        (WallGenerator::Classic, 0.75)
    );
    assert_eq!(
        (process.first_layer_mm, process.layer_mm, process.brim_mm),
        (0.3, 0.2, 8.0)
    );
    assert_eq!(
        (
            process.perimeters,
            process.top_layers,
            process.infill_fraction
        ),
        (3, 4, 0.45)
    );
    assert_eq!(
        (process.has_supports, process.material.grams_per_cm3),
        (true, 1.1)
    );
}

#[test]
fn every_built_in_slicer_has_a_profile() {
    for entry in Printer::catalogue() {
        assert_ne!(
            Process::of(&entry.printer, &scene_of(cube()), 0).walls,
            WallGenerator::Unknown
        );
    }
}
