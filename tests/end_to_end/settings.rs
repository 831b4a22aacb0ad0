use crate::Folder;
use meshloupe::state::{OpenedSettings, Settings, SettingsStore};
use meshloupe_core::check::PrintMaterial;
use serde_json::Value;

/// Every field of version 1, none at its default. It must open whole in every later release.
const VERSION_1: &str = r#"{"version": 1, "theme": "light", "recent": ["/parts/a.stl"], "shading": "flat", "wireframe": true, "normals": true,
    "bounding_box": true, "grid": false, "file_colors": true, "orthographic": true, "material": {"name": "Wax", "grams_per_cm3": 0.9},
    "printer": {"name": "Mine", "build_volume_mm": [1.0, 2.0, 3.0], "min_wall_mm": 0.6, "overhang_degrees": 50.0, "nozzle_mm": 0.25},
    "own_printers": [{"name": "Resin", "build_volume_mm": null, "min_wall_mm": 0.3, "overhang_degrees": 30.0, "nozzle_mm": null}]}"#;

fn changed(mut settings: Settings) -> Settings {
    settings.grid ^= true;
    settings
}

#[test]
fn version_1_opens_whole_and_keeps_what_it_does_not_know() {
    let (folder, stored) = (
        Folder::new(),
        VERSION_1.replacen('{', r#"{"later": [1],"#, 1),
    );
    let OpenedSettings {
        mut store,
        settings,
        trouble,
    } = SettingsStore::open(Some(
        folder.write("settings.json", format!("\u{feff}{stored}")),
    ));
    let mut expected = serde_json::from_str::<Value>(&stored).unwrap();
    // Added since, and so at its default.
    expected["body_colors"] = true.into();
    assert_eq!(
        (serde_json::to_value(&settings).unwrap(), trouble),
        (expected, None)
    );
    store.save(&changed(settings.clone())).unwrap();
    assert_eq!(
        SettingsStore::open(Some(folder.path("settings.json"))).settings,
        changed(settings)
    );
}

#[test]
fn a_built_in_printer_that_version_1_stored_gets_its_slicer() {
    let stored = VERSION_1.replace("Mine", "Bambu Lab A1 mini");
    let folder = Folder::new();
    let opened = SettingsStore::open(Some(folder.write("settings.json", stored)));
    assert_eq!(
        opened.settings.printer.slicer.as_deref(),
        Some("Bambu Studio")
    );
}

#[test]
fn a_picked_material_reaches_the_checks_and_can_be_left_to_the_file_again() {
    let folder = Folder::new();
    let path = folder.write("settings.json", VERSION_1);
    let material_in_use = || {
        let settings = SettingsStore::open(Some(path.clone())).settings;
        settings.preferences().printer_in_use().material
    };
    assert_eq!(material_in_use().unwrap().grams_per_cm3, 0.9);
    let mut opened = SettingsStore::open(Some(path.clone()));
    for material in [Some(PrintMaterial::default()), None] {
        opened.settings.set_material(material.clone());
        opened.store.save(&opened.settings).unwrap();
        assert_eq!(material_in_use(), material);
    }
}

#[test]
fn a_damaged_file_is_set_aside() {
    let folder = Folder::new();
    for (number, damaged) in (1..).zip([&VERSION_1[..90], &VERSION_1.replace("0.6", "-1"), ""]) {
        let OpenedSettings {
            mut store,
            settings,
            trouble,
        } = SettingsStore::open(Some(folder.write("settings.json", damaged)));
        assert!(trouble.unwrap().contains("set aside"));
        store.save(&changed(settings)).unwrap();
        assert_eq!(
            std::fs::read_to_string(folder.path(&format!("settings.damaged-{number}.json")))
                .unwrap(),
            damaged
        );
    }
}

#[test]
fn a_newer_file_is_left_alone() {
    let (folder, newer) = (
        Folder::new(),
        VERSION_1.replace("\"version\": 1", "\"version\": 99"),
    );
    let OpenedSettings {
        mut store,
        settings,
        ..
    } = SettingsStore::open(Some(folder.write("settings.json", &newer)));
    store.save(&changed(settings)).unwrap();
    assert_eq!(
        std::fs::read_to_string(folder.path("settings.json")).unwrap(),
        newer
    );
}

#[test]
fn one_window_does_not_drop_a_printer_that_another_saved() {
    let folder = Folder::new();
    let open = || SettingsStore::open(Some(folder.path("settings.json")));
    let (mut first, mut second) = (open(), open());
    let mut with_printer = first.settings;
    with_printer.saved_printers.push(Default::default());
    first
        .store
        .save(&with_printer)
        .and_then(|()| second.store.save(&changed(second.settings)))
        .unwrap();
    assert_eq!(
        SettingsStore::open(Some(folder.path("settings.json")))
            .settings
            .saved_printers
            .len(),
        1
    );

    (
        with_printer.saved_printers[0].min_wall_mm,
        with_printer.wireframe,
    ) = (2.0, true);
    let mut third = open();
    first
        .store
        .save(&with_printer)
        .and_then(|()| third.store.save(&changed(third.settings)))
        .unwrap();
    assert_eq!(
        SettingsStore::open(Some(folder.path("settings.json"))).settings,
        with_printer
    );
}

#[test]
fn one_damaged_printer_costs_no_other_setting() {
    let folder = Folder::new();
    let whole = SettingsStore::open(Some(folder.write("settings.json", VERSION_1))).settings;
    let damaged = VERSION_1.replace(
        r#""own_printers": ["#,
        r#""own_printers": [{"name": "Bad", "min_wall_mm": "thin"}, "#,
    );
    let OpenedSettings {
        mut store,
        settings,
        trouble,
    } = SettingsStore::open(Some(folder.write("settings.json", damaged)));
    assert_eq!((&settings, trouble.is_some()), (&whole, true));
    store.save(&settings).unwrap();
    assert_eq!(
        SettingsStore::open(Some(folder.path("settings.json"))).settings,
        whole
    );
}
