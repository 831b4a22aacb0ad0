//! The Layers view: its lines and the marks on its slider; and the filament that the layers take.

use crate::Folder;
use crate::driver::Driver;
use crate::packages::*;
use crate::shapes::*;
use egui::Key;
use meshloupe::view::Legend;

/// The legend's title, and then its rows.
fn legend(driver: &Driver) -> Vec<String> {
    let Some(Legend::Titled(title, rows)) = driver.contents().legend.clone() else {
        panic!("no layer is shown");
    };
    let names = rows.into_iter().map(|(_, name)| name);
    [title].into_iter().chain(names).collect()
}

#[test]
fn a_layer_shows_its_lines_and_what_becomes_of_a_narrow_wall() {
    let folder = Folder::new();
    for (width, fate) in [
        (0.25, "Widened to one line"),
        (0.06, "Too narrow for a line"),
    ] {
        let mut driver = Driver::open(&folder.write("part.stl", stl(finned(width))));
        assert_eq!(
            legend(driver.press(Key::Y))[1..],
            ["Outer perimeter", "Inner perimeters", "Infill"]
        );
        let rows = legend(driver.enter("Layer", "70"));
        assert_eq!(rows[..2], ["Layer 70 of 75, up to 14 mm", fate]);
    }
}

#[test]
fn the_slider_has_a_mark_for_each_problem_that_leads_to_its_layer() {
    let folder = Folder::new();
    let floating = cuboid([0.0, 0.0, 16.0], [5.0, 5.0, 20.0]);
    let part = stl(joined([table(40.0), floating]));
    let mut driver = Driver::open(&folder.write("part.stl", part));
    let [low, high] = [
        "1 unsupported area at layer 51",
        "1 floating part at layer 81",
    ];
    driver.press(Key::Y);
    assert!(driver.rect_of(low).left() < driver.rect_of(high).left());
    assert_eq!(
        legend(driver.click(high))[0],
        "Layer 81 of 100, up to 16.2 mm"
    );
    let rows = legend(driver.click(low));
    assert!(rows[0].starts_with("Layer 51 ") && rows.contains(&"Unsupported areas".into()));
}

#[test]
fn a_projects_own_first_layer_and_walls_decide_what_is_shown() {
    let folder = Folder::new();
    let settings = "; layer_height = 0.1\n; first_layer_height = 0.3\n; perimeters = 1\n\
        ; perimeter_generator = classic\n; thin_walls = 0\n";
    let project = prusa_project_of(&finned(0.3), settings);
    let mut driver = Driver::open(&folder.write("part.3mf", project));
    assert_eq!(
        legend(driver.press(Key::Y).enter("Layer", "2")),
        ["Layer 2 of 148, up to 0.4 mm", "Outer perimeter", "Infill"]
    );
    assert_eq!(
        legend(driver.enter("Layer", "140"))[1],
        "Too narrow for a line"
    );

    // The hole is in a side that runs from the bed to 10 mm.
    folder.write("holed.3mf", prusa_project_of(&without(cube(), 4), settings));
    let report = folder.run("check holed.3mf --json").json();
    assert_eq!(
        report["findings"][0]["places"][0]["layers"],
        serde_json::json!([1, 98])
    );
}

#[test]
fn the_filament_comes_first_and_resin_keeps_its_volume() {
    let folder = Folder::new();
    let file = folder.write("part.stl", stl(cuboid([0.0; 3], [40.0; 3])));
    let totals = &folder.run("check part.stl --json").json()["totals"];
    let grams = format!("{:.1} g of PLA", totals["filament_g"].as_f64().unwrap());
    let text = folder.run("check part.stl").out;
    assert!(
        text.lines().nth(1).unwrap().trim().starts_with(&grams),
        "{text}"
    );
    assert!(!text.contains("solid") && Driver::open(&file).shows(&grams));
    let resin = folder.run("check part.stl --printer sl1s").out;
    assert!(
        resin.contains("64 cm³ printed") && !resin.contains("filament"),
        "{resin}"
    );
}
