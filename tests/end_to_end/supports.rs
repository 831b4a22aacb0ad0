//! "Does it need supports, and where?", in the window, the terminal and the report.

use crate::Folder;
use crate::driver::Driver;
use crate::packages::*;
use crate::shapes::*;
use egui::Key;
use meshloupe_core::check::Kind;

/// A table that needs supports, with a fin that earns it a warning too.
fn finned_table() -> Vec<u8> {
    stl(joined([
        table(40.0),
        cuboid([2.0, 2.0, 12.0], [2.25, 8.0, 18.0]),
    ]))
}

fn is_pinned(driver: &Driver) -> bool {
    let pins = &driver.contents().pins;
    pins.iter().any(|pin| pin.kind == Kind::Unsupported)
}

#[test]
fn one_row_answers_and_the_part_is_marked_without_a_click() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", finned_table()));
    assert!(driver.shows("Prints, with care") && driver.shows("Supports needed in 1 place"));
    assert!(is_pinned(&driver) && !driver.shows("Unsupported areas"));
    assert!(driver.click("Supports").shows("Unsupported areas") && driver.shows("Switch on"));
    assert!(!driver.click("Supports").shows("Unsupported areas"));
    assert!(!is_pinned(driver.press(Key::H)));
}

#[test]
fn a_bridge_is_listed_under_supports_and_nobody_is_told_to_add_any() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(table(12.0))));
    assert!(driver.shows("No supports needed") && !driver.shows("Bridges"));
    assert!(driver.click("Supports").shows("Bridges") && !driver.shows("Switch on"));
}

#[test]
fn a_project_that_has_supports_on_is_not_told_to_switch_them_on() {
    let folder = Folder::new();
    let project = prusa_project_of(&table(40.0), "; support_material = 1\n");
    let mut driver = Driver::open(&folder.write("part.3mf", project));
    assert!(driver.shows("has supports on already") && !driver.shows("Find the best way up"));
    assert!(!driver.click("Supports").shows("Switch on"));
    let text = folder.run("check part.3mf --report report.html").out;
    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    for output in [text, page] {
        assert!(output.contains("has supports on already") && !output.contains("Switch on"));
    }
}

#[test]
fn stepping_goes_on_from_a_note_with_one_place() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", finned_table()));
    let focus = driver
        .click("Supports")
        .press(Key::N)
        .contents()
        .focus
        .clone();
    assert_eq!(focus.unwrap().title, "Thin wall 1 of 1");
}

#[test]
fn every_output_names_supports_beside_a_warning() {
    let folder = Folder::new();
    folder.write("part.stl", finned_table());
    let headline = "Prints, with care: 1 thin wall; needs supports";
    assert!(folder.run("check part.stl --brief").out.contains(headline));
    let text = folder.run("check part.stl --report report.html").out;
    assert!(
        text.contains(headline) && text.contains("Supports: needed in 1 place"),
        "{text}"
    );
    assert!(!text.contains("Overhangs:"), "{text}");
    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(page.contains(headline) && page.contains("<b>Supports</b>"));
    Driver::with_settings(Some(&folder.path("")), None)
        .wait_for("part.stl: Prints, with care. Needs supports");
}
