//! Finishing a job in the window: size, turns, the base, drains, parts, and the one list of edits.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::{DAffine3, DVec3};
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;

impl Driver {
    fn size(&self) -> DVec3 {
        (self.contents().frame.solid.model.bounds().size() * 100.0).round() / 100.0
    }

    fn undo(&mut self) -> &mut Self {
        self.press_with(Modifiers::COMMAND, Key::Z)
    }

    /// Opens the Printer tab's list, and types into it as keys do.
    fn choose_printer(&mut self, words: &str) -> &mut Self {
        self.press(Key::P).0.get_by_label("Printer model").click();
        for letter in words.chars() {
            self.settle()
                .0
                .key_press(Key::from_name(&letter.to_uppercase().to_string()).unwrap());
            self.0.event(egui::Event::Text(letter.into()));
        }
        self.settle().press(Key::Enter).press(Key::P)
    }
}

fn solids(parts: &[(&str, Mesh)]) -> String {
    let solid = |(name, mesh): &(&str, Mesh)| {
        let text = String::from_utf8(file_of(mesh.clone(), Target::TEXT_STL)).unwrap();
        format!("solid {name}\n{}", text.split_once('\n').unwrap().1)
    };
    parts.iter().map(solid).collect()
}

fn block() -> Mesh {
    cuboid([0.0; 3], [10.0, 20.0, 30.0])
}

#[test]
fn a_side_or_a_percentage_is_typed_and_a_turn_keeps_the_scale() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(block())));
    assert_eq!(
        driver.enter("Height", "6 cm").size(),
        DVec3::new(20.0, 40.0, 60.0)
    );
    assert_eq!(
        driver.click("Orient").click("Turn +90° about X").size(),
        DVec3::new(20.0, 60.0, 40.0)
    );
    assert!(driver.shows("Scale to 200%") && driver.shows("Turn by 90°"));
    assert_eq!(
        driver.enter("Percentage", "50").size(),
        DVec3::new(5.0, 15.0, 10.0)
    );
    assert!(!driver.enter("Percentage", "100").shows("Scale to"));
}

#[test]
fn a_model_of_no_believable_size_is_stood_up_and_asked_for_its_height() {
    let folder = Folder::new();
    let castle = without(cuboid([-1.0, 0.0, -1.0], [1.0, 4.0, 1.0]), 0);
    let mut driver = Driver::open(&folder.write("castle.stl", stl(castle)));
    assert!(driver.shows("How tall should it be?") && driver.shows("Repair it"));
    assert_eq!(
        driver
            .type_into("Height to print", "80")
            .click("Stand it up and scale it")
            .size(),
        DVec3::new(40.0, 40.0, 80.0)
    );
    assert!(!driver.shows("How tall"));
    assert_eq!(driver.undo().enter("Height to print", "40").size().z, 40.0);
    assert!(!driver.undo().click("Keep its size").shows("How tall"));
    assert!(!Driver::open(&folder.write("part.stl", stl(block()))).shows("How tall"));
}

#[test]
fn typing_searches_the_printers_and_a_large_part_is_scaled_to_fit() {
    let folder = Folder::new();
    let mut driver =
        Driver::open(&folder.write("part.stl", stl(cuboid([0.0; 3], [100.0, 50.0, 600.0]))));
    // These letters would otherwise measure, export, repair and change the shading.
    driver.choose_printer("resin");
    assert!(driver.shows("Photon") && !driver.shows("Edits"));
    assert!(driver.shows("Won't print") && !driver.click("Scale it to fit").shows("Won't print"));
}

#[test]
fn a_ring_turns_the_part_in_snaps_and_one_drag_is_one_undo() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(block())));
    driver.click("Orient").press(Key::Num5);
    let middle = driver.rect_of("Viewport").center();
    let knob = driver.rect_of("Ring about Z").center();
    let nearly_a_quarter =
        middle + egui::emath::Rot2::from_angle(86_f32.to_radians()) * (knob - middle);
    assert_eq!(
        driver.drag(knob, nearly_a_quarter).size(),
        DVec3::new(20.0, 10.0, 30.0)
    );
    assert!(!driver.undo().shows("Turn by"));
}

#[test]
fn a_ball_is_offered_the_least_cut_and_the_plane_is_dragged() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("ball.stl", stl(sphere(20.0))));
    driver
        .wait_for("off the base")
        .0
        .get_by_label_contains("off the base")
        .click();
    let least = driver.wait_for("It stands.").size().z;
    assert!(driver.shows("Will print") && (38.0..40.0).contains(&least));
    let handle = driver.rect_of("Cut handle").center();
    assert!(driver.drag(handle, handle - vec2(0.0, 40.0)).size().z < least - 1.0);
    assert_eq!(driver.undo().size().z, least);
    assert_eq!(driver.enter("Height of the cut", "2").size().z, 38.0);
    driver
        .wait_for("needs no supports")
        .0
        .get_by_label_contains("needs no supports")
        .click();
    assert!((34.0..38.0).contains(&driver.wait_for("No supports needed").size().z));
    assert!(
        !driver
            .click("Orient")
            .click("Turn +90° about Y")
            .shows("Remove: Cut")
    );
}

#[test]
fn a_trap_of_resin_is_drilled_from_the_card_and_again_on_the_next_save() {
    let folder = Folder::new();
    let hollow = |height: f64| {
        stl(joined([
            cuboid([0.0; 3], [30.0, 30.0, height]),
            inverted(cuboid([2.0; 3], [28.0, 28.0, 18.0])),
        ]))
    };
    let mut driver = Driver::open(&folder.write("part.stl", hollow(20.0)));
    driver
        .choose_printer("resin")
        .type_into("Diameter of the hole", "4")
        .click("Drill a drain");
    assert!(driver.shows("Will print") && driver.shows("Drill a hole of 4 mm"));
    folder.write("part.stl", hollow(22.0));
    assert!(driver.wait_for("2 mm taller").shows("Will print"));
}

#[test]
fn a_part_that_is_left_out_is_not_drawn_checked_or_exported() {
    let folder = Folder::new();
    let broken = moved(without(cube(), 0), [20.0, 0.0, 0.0]);
    let mut driver =
        Driver::open(&folder.write("part.stl", solids(&[("base", cube()), ("jig", broken)])));
    let on_jig = driver.on_screen([25.0, 5.0, 10.0]);
    assert_eq!(
        driver.click_at(on_jig).click("Leave it out").size(),
        DVec3::splat(10.0)
    );
    assert!(driver.shows("Will print"));
    driver
        .click("Export")
        .click("Export as 3MF…")
        .enter("Path", &folder.path("out").to_string_lossy())
        .wait_for("Saved");
    assert_eq!(
        folder.run("check out.3mf --json").json()["totals"]["triangles"],
        12
    );

    // An edit that cannot be made is taken back, and the model stays.
    assert!(
        driver
            .click("Leave out base")
            .wait_for("every part")
            .shows("Will print")
    );
    assert!(driver.click("Put back jig").shows("Needs repair"));
}

#[test]
fn a_floating_crumb_is_dropped_from_its_finding() {
    let folder = Folder::new();
    let mesh = joined([
        cuboid([0.0; 3], [40.0, 40.0, 10.0]),
        cuboid([5.0, 5.0, 14.0], [8.0, 8.0, 17.0]),
    ]);
    let mut driver = Driver::open(&folder.write("part.stl", stl(mesh)));
    assert!(driver.click("Drop it").shows("Will print") && driver.size().z == 10.0);
}

#[test]
fn each_edit_has_a_switch_and_the_list_is_copied_as_a_command_that_does_the_same() {
    let folder = Folder::new();
    let parts = [
        ("it's a body", without(block(), 2)),
        ("-jig", moved(cube(), [20.0, 0.0, 0.0])),
    ];
    let mut driver = Driver::open(&folder.write("my part.stl", solids(&parts)));
    driver
        .click("Leave out -jig")
        .enter("Width", "15")
        .click("Repair it")
        .click("Cut base")
        .enter("Height of the cut", "2");
    assert_eq!(driver.size(), DVec3::new(15.0, 30.0, 43.0));
    assert_eq!(
        driver.click("Scale to 150%").size(),
        DVec3::new(10.0, 20.0, 28.0)
    );
    assert_eq!(
        driver.click("Scale to 150%").size(),
        DVec3::new(15.0, 30.0, 43.0)
    );

    driver.click("Copy the edits as a command");
    let copied = driver.0.get_by_label_contains("Copied: ").value().unwrap();
    let words = shlex::split(&copied).unwrap();
    assert!(
        std::process::Command::new(crate::BINARY)
            .args(&words[2..])
            .output()
            .unwrap()
            .status
            .success()
    );
    let written =
        meshloupe_core::read_file(&folder.path("my part-edited.3mf"), &Default::default()).unwrap();
    let written = meshloupe_core::Model::new(written.into(), Default::default());
    assert!(written.bounds().size().abs_diff_eq(driver.size(), 1e-4));

    driver
        .click("Orient")
        .click("Turn +15° about Z")
        .click("Copy the edits as a command");
    assert!(driver.shows("Nothing was copied"));
    assert!(!driver.click("Remove: Turn by 15°").shows("Turn by"));
}

#[test]
fn opening_a_tab_changes_nothing_and_moves_no_button() {
    let mut driver = Driver::sample("Knob");
    let places = |driver: &Driver| ["Layers", "Measure", "Weld"].map(|label| driver.rect_of(label));
    let before = places(&driver);
    for tab in [
        "Orient", "Cut base", "Repair", "Weld", "Printer", "Export", "Changes",
    ] {
        driver.click(tab);
        assert!(
            driver.shows("Needs repair") && !driver.shows("Edits") && places(&driver) == before,
            "{tab}"
        );
    }
}

#[test]
fn the_loss_report_says_first_whether_the_print_changes() {
    let folder = Folder::new();
    let scale = DAffine3::from_scale(DVec3::splat(1.1));
    let touching = transformed(joined([cube(), moved(cube(), [10.0, 10.0, 0.0])]), scale);
    let mut driver = Driver::open(&folder.write("part.obj", file_of(touching, Target::OBJ)));
    assert!(driver.click("Export").shows("The print stays the same"));
    assert!(driver.click("STL").shows("The print may change"));
}

#[test]
fn the_strict_switch_makes_a_flaw_a_warning() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(joined([cube(), moved(cube(), [5.0, 5.0, 0.0])])),
    ));
    assert!(
        driver.shows("Will print")
            && driver
                .click("Printer")
                .click("Strict")
                .shows("Prints, with care")
    );
}

#[test]
fn the_command_line_cuts_and_leaves_out() {
    let folder = Folder::new();
    folder.write(
        "part.stl",
        solids(&[
            ("ball", sphere(20.0)),
            ("Spare", moved(block(), [40.0, 0.0, 0.0])),
        ]),
    );
    let report = folder
        .run("check part.stl --without spare --cut-base 3 --json")
        .json();
    assert_eq!(
        (&report["verdict"], &report["totals"]["bbox_mm"]["min"][2]),
        (&"pass".into(), &(-17.0).into())
    );
    for options in [
        "--cut-base 60",
        "--cut-base=-1",
        "--without *",
        "--without [a",
    ] {
        assert_eq!(
            folder.run(&format!("check part.stl {options}")).status,
            2,
            "{options}"
        );
    }
}
