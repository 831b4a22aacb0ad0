//! Bodies, holes and what a part is meant to be: on the command line, in the window and in the report.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::Key;
use serde_json::json;

/// Booleans leave vertices in the middle of facets, and most of these holes have no whole round rim.
const BLOCK: &str = "$fn = 24;
difference() {
    cube([90, 20, 12]);
    translate([8, 10, -1]) { cylinder(14, d = 3.2); cylinder(3.5, d = 5.7 / cos(30), $fn = 6); }
    translate([20, 10, -1]) {
        cylinder(14, d = 4.4);
        translate([0, 0, 5]) hull() for (y = [0, 20]) translate([0, y, 0]) rotate(30) cylinder(3.4, d = 7.2 / cos(30), $fn = 6);
    }
    translate([34, 10, 6]) rotate([0, 20, 0]) cylinder(30, d = 5, center = true);
    translate([48, -1, 6]) rotate([-90, 0, 0]) linear_extrude(22) { circle(d = 6); rotate(-135) square(3); }
    hull() for (x = [58, 66]) translate([x, 10, -1]) cylinder(14, d = 4);
    translate([75, 10, 3]) cylinder(3, d = 6);
    translate([84, 10, -1]) cylinder(14, d = 3, $fn = 5);
}";

fn latch(gap: f64) -> Vec<u8> {
    let washer = revolved(
        &[[1.6, 0.0], [8.0, 0.0], [8.0, 4.0], [1.6, 4.0], [1.6, 0.0]],
        32,
    );
    stl(joined([
        washer,
        cuboid([8.0 + gap, -5.0, 0.0], [18.0, 5.0, 4.0]),
    ]))
}

#[test]
fn measure_finds_nut_traps_and_slanted_teardrop_and_sealed_holes_and_no_slot() {
    let folder = Folder::new();
    folder.write("block.scad", BLOCK);
    let text = folder.run("measure block.scad").out;
    let rows: Vec<&str> = text
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(" × Ø"))
        .collect();
    assert_eq!(
        rows,
        [
            "1 × Ø3 through, 12 long",
            "1 × Ø3.2 through, M3 clearance, 12 long, nut trap 5.7 × 2.5",
            "1 × Ø4.4 through, M4 clearance, 12 long, nut trap 7.2 × 3.4",
            "1 × Ø5 through, 14.59 long",
            "1 × Ø6, 3 deep, sealed",
            "1 × Ø6 through, 20 long",
        ]
    );
}

#[test]
fn measure_gives_the_documented_keys() {
    let folder = Folder::new();
    folder.write("latch.stl", latch(0.3));
    let found = folder.run("measure latch.stl --json").json();
    let hundredths = |value: &serde_json::Value| (value.as_f64().unwrap() * 100.0).round();
    assert_eq!(
        (&found["bodies"], &found["size_mm"]),
        (&json!(2), &json!([26.0, 16.0, 4.0]))
    );
    let hole = &found["holes"][0];
    let numbers = [
        &found["smallest_gap_mm"],
        &hole["diameter_mm"],
        &hole["depth_mm"],
        &hole["centre_mm"][2],
        &hole["axis"][2],
    ];
    assert_eq!(numbers.map(hundredths), [30.0, 320.0, 400.0, 200.0, 100.0]);
    assert_eq!(
        (&hole["through"], &hole["fits"]),
        (&json!(true), &json!("M3 clearance"))
    );
    assert_eq!(folder.run("measure missing.stl").status, 2);
}

#[test]
fn the_gate_fails_a_part_that_is_otherwise_than_intended() {
    let folder = Folder::new();
    folder.write("free.stl", latch(0.3));
    folder.write("fused.stl", latch(-0.5));
    folder.write("table.stl", stl(table(40.0)));
    let status = |words: &str| folder.run(&format!("check {words}")).status;
    let asked = [
        "free.stl --bodies 2 --no-supports",
        "fused.stl --bodies 2",
        "table.stl",
        "table.stl --no-supports",
        "free.stl --bodies 0",
    ];
    assert_eq!(asked.map(status), [0, 1, 0, 1, 2]);
    folder.write(
        "meshloupe.toml",
        "bodies = 2\n[[override]]\nfiles = 'table.stl'\nbodies = 1\nno-supports = true",
    );
    assert_eq!(
        ["free.stl", "fused.stl", "fused.stl --bodies 1", "table.stl"].map(status),
        [0, 1, 0, 1]
    );
}

#[test]
fn the_window_lights_holes_and_turns_red_at_the_save_that_fuses_a_required_body() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("latch.stl", latch(0.3)));
    let labels = |driver: &Driver| {
        Vec::from_iter(
            driver
                .contents()
                .measurements
                .iter()
                .map(|label| label.text.clone()),
        )
    };
    driver.wait_for("2 bodies · smallest gap 0.3 mm");
    assert_eq!(labels(driver.click("1 × Ø3.2 through")), ["Ø3.2"]);
    assert!(
        driver
            .press(Key::Escape)
            .click("Require this many bodies")
            .shows("Will print")
    );
    folder.write("latch.stl", latch(-0.5));
    assert!(
        driver
            .wait_for("2 bodies → 1 body")
            .shows("Not as intended")
    );
    assert_eq!(labels(&driver), ["2 bodies → 1 body"]);
    assert!(driver.enter("Number of bodies", "1").shows("Will print"));
}

#[test]
fn the_report_leads_with_its_picture_and_has_the_table_of_holes() {
    let folder = Folder::new();
    folder.write("latch.stl", latch(0.3));
    folder.run("check latch.stl --report page.html");
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    let in_order = [
        "Will print",
        "<img",
        "2 bodies · smallest gap 0.3 mm",
        "1 × Ø3.2 through",
    ];
    assert!(in_order.map(|text| page.find(text).unwrap()).is_sorted());
}
