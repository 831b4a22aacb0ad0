//! Measurements in the window.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers};

fn pin(diameter: f64) -> Vec<u8> {
    stl(prism(&circle(diameter / 2.0, 12), 10.0))
}

#[test]
fn a_measurement_outlasts_its_tool_follows_a_save_and_is_copied() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("pin.stl", pin(4.5)));
    let wall = driver.press(Key::M).on_screen([1.2, -1.8, 5.0]);
    let labels = |driver: &Driver| {
        driver
            .contents()
            .measurements
            .iter()
            .map(|label| label.text.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        labels(driver.click_at(wall).press(Key::Escape)),
        ["Ø 4.5 mm"]
    );
    folder.write("pin.stl", pin(5.0));
    assert_eq!(labels(driver.wait_for("wider")), ["Ø 5 mm"]);
    assert!(driver.shows("your cylinder: diameter 4.5 mm → 5 mm"));

    let modifiers = Modifiers::COMMAND | Modifiers::SHIFT;
    driver.0.event(egui::Event::Key {
        key: Key::M,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    });
    let copied = egui::OutputCommand::CopyText("Cylinder: diameter 5 mm, length 10 mm\n".into());
    driver.wait_until("the copy", |driver| {
        driver.0.output().platform_output.commands.contains(&copied)
    });

    folder.write("pin.stl", stl(cuboid([-2.0, -2.0, 0.0], [2.0, 2.0, 10.0])));
    assert!(labels(driver.wait_for("not in this version")).is_empty());
    assert!(!driver.click("Remove the measurement").shows("Measurements"));
}
