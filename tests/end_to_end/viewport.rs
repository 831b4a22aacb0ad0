//! The view's own controls, and the command palette.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers};

#[test]
fn one_key_hides_every_mark_and_going_to_a_place_brings_them_back() {
    let mut driver = Driver::sample("Motor bracket");
    assert_eq!(driver.contents().pins.len(), 3);
    assert!(driver.press(Key::J).contents().pins.is_empty());
    assert_eq!(driver.press(Key::N).contents().pins.len(), 3);
}

#[test]
fn on_a_part_that_prints_the_same_key_tours_the_notes() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(table(40.0))));
    assert_eq!(
        driver
            .press(Key::N)
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .title,
        "Unsupported area 1 of 1"
    );
}

#[test]
fn a_callout_ends_with_its_tool() {
    let mut driver = Driver::sample("Motor bracket");
    assert!(driver.press(Key::N).contents().focus.is_some());
    assert!(driver.press(Key::M).contents().focus.is_none());
}

#[test]
fn the_part_is_seen_through_only_while_it_hides_the_place() {
    let folder = Folder::new();
    let buried = joined([cuboid([0.0; 3], [40.0; 3]), cuboid([18.0; 3], [22.0; 3])]);
    let mut driver = Driver::open(&folder.write("part.stl", stl(buried)));
    assert!(
        driver
            .wait_for("1 hidden shell")
            .press(Key::N)
            .contents()
            .frame
            .is_see_through
    );
    assert!(!driver.press(Key::Escape).contents().frame.is_see_through);
    assert!(
        !Driver::sample("Motor bracket")
            .press(Key::N)
            .contents()
            .frame
            .is_see_through
    );
}

#[test]
fn the_view_cube_turns_the_camera() {
    let mut driver = Driver::sample("Gear");
    let cube = driver.press(Key::Num1).rect_of("View cube").center();
    let camera = driver
        .click_at(cube + egui::vec2(0.0, -20.0))
        .contents()
        .frame
        .camera;
    assert!(
        camera
            .axes()
            .z_axis
            .abs_diff_eq(glam::DVec3::new(0.0, -1.0, 1.0).normalize(), 1e-9)
    );
}

#[test]
fn the_palette_finds_a_command_by_its_purpose() {
    let mut driver = Driver::sample("Gear");
    driver
        .press_with(Modifiers::COMMAND, Key::K)
        .enter("Command", "cut open");
    assert!(driver.contents().frame.cut.is_some() && !driver.shows("Cut it open"));
}
