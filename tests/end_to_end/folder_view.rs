//! A folder in the window.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::Key;
use egui_kittest::kittest::{NodeT, Queryable};

/// The cards' labels, in the order that they are shown.
fn cards(driver: &Driver) -> Vec<String> {
    driver
        .0
        .query_all_by_label_contains(".stl: ")
        .filter_map(|card| card.accesskit_node().label())
        .collect()
}

fn opened(folder: &Folder) -> Driver {
    let mut driver = Driver::with_settings(Some(&folder.path("")), None);
    driver.wait_for("files · watching");
    driver
}

#[test]
fn cards_come_worst_first_and_can_be_filtered_and_stepped_through() {
    let folder = Folder::with_parts();
    let mut driver = opened(&folder);
    assert_eq!(
        cards(&driver),
        [
            "holed.stl: Needs repair",
            "thin.stl: Prints, with care",
            "sound.stl: Will print"
        ]
    );
    assert_eq!(
        cards(driver.click("With care 1")),
        ["thin.stl: Prints, with care"]
    );
    assert_eq!(
        cards(driver.click("All 3").enter("Filter", "1 hole")),
        ["holed.stl: Needs repair"]
    );
    driver
        .press(Key::ArrowRight)
        .wait_for("1 of 1")
        .press(Key::Backspace)
        .enter("Filter", ".stl");

    driver.click("holed.stl: Needs repair").wait_for("1 of 3");
    // Mending it does not change which one is next.
    folder.write("holed.stl", stl(cube()));
    assert!(
        driver
            .wait_for("1 hole fixed")
            .press(Key::ArrowRight)
            .wait_for("2 of 3")
            .shows("thin.stl")
    );
    driver
        .press(Key::ArrowLeft)
        .wait_for("1 of 3")
        .press(Key::Backspace)
        .wait_for("Will print 2");
}

#[test]
fn it_is_watched_and_can_follow_the_last_save() {
    let folder = Folder::with_parts();
    let mut driver = opened(&folder);
    std::fs::remove_file(folder.path("thin.stl")).unwrap();
    folder.write("web.stl", "<html>");
    driver
        .wait_for("web.stl: Unreadable")
        .wait_for("With care 0")
        .click("Follow the last save");
    folder.write("sound.stl", stl(cuboid([0.0; 3], [7.0; 3])));
    driver.wait_for("7 × 7 × 7 mm");
    folder.write("new.stl", stl(cuboid([0.0; 3], [9.0; 3])));
    driver.wait_for("9 × 9 × 9 mm");
}

#[test]
fn several_dropped_files_are_listed_and_only_the_cards_in_view_are_drawn() {
    let folder = Folder::new();
    let mut driver = Driver::with_settings(None, None);
    driver
        .drop_files((0..80).map(|number| folder.write(&format!("{number}.stl"), stl(cube()))))
        .wait_for("80 files · watching");
    assert!((12..40).contains(&cards(&driver).len()));
}

#[test]
fn the_window_obeys_the_config_and_follows_its_changes() {
    let folder = Folder::with_parts();
    folder.write("meshloupe.toml", "unit = 'cm'\nbed = '50x50x50'");
    let mut driver = opened(&folder);
    driver
        .click("sound.stl: Won't print")
        .wait_for("100 × 100 × 100 mm")
        .wait_for("Too large");
    driver
        .press(Key::P)
        .click("As set by meshloupe.toml")
        .wait_for("Will print");
    folder.write("meshloupe.toml", "unit = 'inch'");
    driver.wait_for("254 × 254 × 254 mm");
    folder.write("meshloupe.toml", "unti = 'inch'");
    driver.wait_for("did you mean unit?");
}
