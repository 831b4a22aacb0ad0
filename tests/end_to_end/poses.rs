//! The best way up, for a file of several objects and for a part that has none.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers};
use glam::{DAffine3, DVec3};
use meshloupe_core::base::Progress;
use meshloupe_core::export::Export;
use meshloupe_core::io::Target;
use meshloupe_core::model::Model;
use serde_json::json;

/// A plain 3MF of two tables. The first lies on its top already, and the second stands on its legs.
fn two_tables() -> Vec<u8> {
    let on_its_top = DAffine3::from_translation(DVec3::new(0.0, -10.0, 13.0))
        * DAffine3::from_rotation_x(std::f64::consts::PI);
    let scene = instanced(table(40.0), &[on_its_top, DAffine3::IDENTITY]);
    let model = Model::new(scene.into(), Default::default());
    let export = Export::new(
        &model,
        Target::THREE_MF,
        "tables.3mf".as_ref(),
        &Progress::default(),
    );
    export.unwrap().bytes().to_vec()
}

#[test]
fn the_command_line_gives_each_object_its_own_pose() {
    let folder = Folder::new();
    folder.write("tables.3mf", two_tables());
    let objects = &folder.run("orient tables.3mf --json").json()["objects"];
    let ways_down = [0, 1].map(|object| objects[object]["orientations"][0]["down"][2].clone());
    assert_eq!(ways_down, [json!(-1.0), json!(1.0)]);
    for output in ["out.3mf", "out.stl"] {
        folder.run(&format!("convert tables.3mf {output} --orient best"));
        let report = folder.run(&format!("check {output} --json")).json();
        assert_eq!(report["headline"], "Will print");
    }
}

#[test]
fn the_orient_tab_turns_only_the_object_that_needs_it() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("tables.3mf", two_tables()));
    let first = |driver: &Driver| driver.contents().frame.solid.model.placements()[0].transform;
    let before = first(&driver);
    driver.click("Find the best way up").click("Upside down");
    assert!(driver.shows("No supports needed") && first(&driver) == before);
    assert!(
        driver
            .press_with(Modifiers::SHIFT, Key::L)
            .shows("with supports")
    );
}

#[test]
fn where_no_pose_stands_everything_says_so() {
    let folder = Folder::new();
    let file = folder.write("jack.stl", stl(jack()));
    let found = folder.run("orient jack.stl --json").json();
    assert_eq!(
        [
            &found["orientations"],
            &found["stands"],
            &found["shortfall"]
        ],
        [&json!([]), &json!(false), &json!("poor_bed_contact")]
    );
    assert!(folder.run("orient jack.stl").out.contains("No pose stands"));
    let converted = folder
        .run("convert jack.stl out.stl --orient best --json")
        .json();
    assert_eq!(converted["edits"], json!([]));
    assert!(converted["notes"].to_string().contains("No pose stands"));
    Driver::open(&file).press(Key::U).wait_for("No pose stands");
}
