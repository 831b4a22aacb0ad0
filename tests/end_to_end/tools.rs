//! The tabs and the tools.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers, vec2};
use meshloupe_core::glam::DVec3;

#[test]
fn the_weld_is_advised_and_previewed_and_the_users_own_is_applied() {
    let mut driver = Driver::sample("Knob");
    driver
        .click("Weld")
        .wait_for("A weld at 0.004 mm closes every gap")
        .wait_for("\u{E182} prints");
    assert!(driver.shows("Needs repair"));
    assert_eq!(
        driver
            .click("Closed seams")
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .title,
        "Closed seams, 1 of 8"
    );
    let plot = driver.rect_of("Sweep plot");
    assert!(
        driver
            .click_at(plot.right_center() - vec2(6.0, 0.0))
            .shows("does harm")
    );
    assert!(!driver.enter("Tolerance", "0.001").shows("\u{E182} prints"));
    driver.click("Take the advice").click("Wipe");
    let handle = driver.rect_of("Wipe handle").center();
    assert_eq!(
        driver
            .drag(handle, handle + vec2(100.0, 0.0))
            .rect_of("Wipe handle")
            .center()
            .x,
        handle.x + 100.0
    );
    assert!(driver.press(Key::X).shows("Will print"));
    assert!(driver.click("Weld at 0.004 mm").shows("Needs repair"));
}

#[test]
fn a_weld_that_fuses_solids_says_so() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(joined([cube(), moved(cube(), [10.005, 0.0, 0.0])])),
    ));
    assert!(
        driver
            .press(Key::W)
            .wait_for("No weld is needed")
            .enter("Tolerance", "0.01")
            .shows("This fuses 1 separate solid")
    );
}

#[test]
fn exports_show_their_losses_first_and_replace_only_after_a_yes() {
    let folder = Folder::new();
    let touching = joined([cube(), moved(cube(), [10.0, 10.0, 0.0])]);
    let mut driver = Driver::open(&folder.write(
        "part.obj",
        file_of(touching, meshloupe_core::io::Target::OBJ),
    ));
    assert!(
        driver
            .press_with(Modifiers::COMMAND, Key::E)
            .click("STL")
            .shows("Separate bodies fuse along 1 edge.")
    );
    assert_eq!(
        driver
            .click("Show where: Topology")
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .position,
        DVec3::new(10.0, 10.0, 5.0)
    );
    let target = folder.write("out.stl", "mine");
    driver
        .click("Export as STL…")
        .enter("Path", &target.to_string_lossy())
        .wait_for("already exists");
    assert_eq!(std::fs::read(&target).unwrap(), b"mine");
    driver.click("Replace").wait_for("Saved");
    assert_eq!(std::fs::metadata(&target).unwrap().len(), 84 + 24 * 50);
    driver
        .press_with(Modifiers::COMMAND, Key::S)
        .enter("Path", &folder.path("report").to_string_lossy())
        .wait_for("report.html");
    assert!(
        std::fs::read_to_string(folder.path("report.html"))
            .unwrap()
            .contains("Will print")
    );
    driver
        .press_with(Modifiers::COMMAND, Key::P)
        .enter("Path", &folder.path("view").to_string_lossy())
        .wait_for("view.png");
    assert_eq!(
        image::open(folder.path("view.png")).unwrap().width() as f32,
        driver.rect_of("Viewport").width()
    );
    driver
        .press_with(Modifiers::COMMAND, Key::D)
        .enter("Path", &target.to_string_lossy())
        .wait_for("Since out.stl");
    driver
        .press_with(Modifiers::COMMAND, Key::P)
        .enter("Path", &folder.path("gone/view").to_string_lossy())
        .wait_for("Saving failed");
}

#[test]
fn changes_are_shown_against_any_recent_save() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(cube())));
    assert!(driver.click("Changes").shows("Nothing to compare yet"));
    folder.write("part.stl", stl(cuboid([0.0; 3], [10.0, 10.0, 11.5])));
    let contents = driver.wait_for("1.5 mm taller · volume +15%").contents();
    assert!(contents.frame.ghost.is_some() && contents.legend.is_some());
    folder.write(
        "part.stl",
        stl(without(cuboid([0.0; 3], [10.0, 10.0, 12.0]), 2)),
    );
    assert!(
        driver
            .wait_for("1 new hole · 0.5 mm taller")
            .contents()
            .pins[0]
            .is_new
    );
    assert!(
        driver
            .click("Save 1, as opened")
            .shows("Since save 1: 1 new hole · 2 mm taller")
    );
    assert_eq!(
        driver
            .click("New defects")
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .position
            .z,
        12.0
    );
}

#[test]
fn limits_change_the_verdict_and_are_remembered() {
    let folder = Folder::new();
    let (file, settings) = (
        folder.write("part.stl", stl(finned(0.3))),
        Some(folder.path("settings.json")),
    );
    let mut driver = Driver::with_settings(Some(&file), settings.clone());
    assert!(
        driver
            .wait_for("1 thin wall")
            .press(Key::T)
            .contents()
            .legend
            .is_some()
    );
    assert!(
        driver
            .click("Printer")
            .enter("Nozzle", "0.25")
            .shows("Will print")
    );
    assert!(
        driver
            .click("Check the build volume")
            .enter("Build width", "8")
            .shows("Too large for the printer")
    );
    driver.enter("Printer name", "Tiny").click("Save");
    assert!(
        Driver::with_settings(Some(&file), settings)
            .wait_for("Too large for the printer")
            .click("Printer")
            .shows("Remove from my printers")
    );
}

#[test]
fn laying_a_part_on_a_face_changes_its_overhangs() {
    let folder = Folder::new();
    let bracket = prism(
        &[
            [5.0, 10.0],
            [25.0, 10.0],
            [25.0, 15.0],
            [0.0, 15.0],
            [0.0, 0.0],
            [5.0, 0.0],
        ],
        10.0,
    );
    let mut driver = Driver::open(&folder.write("part.stl", stl(bracket)));
    let foot = driver
        .press(Key::P)
        .press(Key::L)
        .on_screen([2.5, 0.0, 5.0]);
    assert!(
        driver.click_at(foot).shows("200 mm²")
            && driver.contents().frame.overhang_descent.is_some()
    );
    assert!(!driver.press_with(Modifiers::SHIFT, Key::L).shows("200 mm²"));
}

#[test]
fn measuring_snaps_to_vertices_and_hovering_tells_the_wall() {
    let folder = Folder::new();
    let mut driver =
        Driver::open(&folder.write("part.stl", stl(cuboid([0.0; 3], [30.0, 40.0, 2.0]))));
    let [from, to, middle] = [[0.0, 0.0, 2.0], [30.0, 40.0, 2.0], [20.0, 10.0, 2.0]]
        .map(|point| driver.on_screen(point));
    assert!(
        driver
            .press(Key::M)
            .click_at(from + vec2(5.0, 0.0))
            .click_at(to - vec2(4.0, -2.0))
            .shows("50 mm")
    );
    driver.0.hover_at(middle);
    assert!(
        driver
            .settle()
            .shows("20, 10, 2 mm · triangle 2 of Object 1 · wall 2 mm, 5.0 nozzle widths")
    );
}

#[test]
fn a_section_is_dragged_through_the_part() {
    let mut driver = Driver::sample("Gear");
    let plane = |driver: &Driver| driver.contents().frame.cut.unwrap().plane;
    assert_eq!(
        (
            plane(driver.press(Key::C).click("Z")).axis,
            plane(&driver).position_mm
        ),
        (2, 8.0)
    );
    let handle = driver.rect_of("Section handle").center();
    assert!(plane(driver.drag(handle, handle - vec2(0.0, 30.0))).position_mm > 9.0);
    assert!(driver.press(Key::C).contents().frame.cut.is_none());
}

#[test]
fn the_weld_table_gives_the_whole_verdict_and_an_applied_weld_is_exported() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("plate.stl", stl(cracked(&finned(0.3), 0.002))));
    assert!(
        !driver
            .click("Weld")
            .wait_for("\u{E182} with care")
            .shows("\u{E182} prints")
    );
    driver.click("Apply the weld").click("Export…");
    driver
        .click("Export as 3MF…")
        .enter("Path", &folder.path("out").to_string_lossy())
        .wait_for("Saved");
    assert_eq!(
        folder.run("check out.3mf --json").json()["totals"]["closed"],
        true
    );
    assert!(!driver.drop_files([folder.path("out.3mf")]).shows("Saved"));
}

#[test]
fn replace_saves_the_model_that_it_asked_about() {
    let folder = Folder::new();
    let (target, other) = (
        folder.write("out.3mf", "mine"),
        folder.write("other.stl", stl(ring(600))),
    );
    let mut driver = Driver::open(&folder.write("part.stl", stl(cube())));
    driver
        .click("Export")
        .click("Export as 3MF…")
        .enter("Path", &target.to_string_lossy())
        .wait_for("already exists");
    driver
        .drop_files([other])
        .wait_for("other.stl")
        .click("Replace")
        .wait_for("Saved");
    assert_eq!(folder.run("diff out.3mf part.stl").status, 0);
}

#[test]
fn a_screenshot_never_replaces_the_models_texture() {
    let folder = Folder::new();
    image::RgbImage::new(2, 2)
        .save(folder.path("scan.png"))
        .unwrap();
    folder.write("scan.mtl", "newmtl a\nmap_Kd scan.png\n");
    let scan = folder.write(
        "scan.obj",
        "mtllib scan.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
    );
    let mut driver = Driver::open(&scan);
    driver
        .press_with(Modifiers::COMMAND, Key::P)
        .enter("Path", &folder.path("scan.png").to_string_lossy());
    assert!(
        !driver
            .wait_for("is a source of this model")
            .shows("Replace")
    );
    assert_eq!(image::open(folder.path("scan.png")).unwrap().width(), 2);
}

#[test]
fn one_key_repairs_and_each_step_and_hole_can_be_switched_off() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(joined([
            without(cube(), 2),
            inverted(moved(cube(), [20.0, 0.0, 0.0])),
        ])),
    ));
    assert!(
        driver
            .wait_for("Needs repair")
            .press(Key::R)
            .wait_for("Repaired: it is a sound solid")
            .shows("After · Will print")
    );
    driver
        .click("Leave hole 1")
        .wait_for("Not mended: 1 hole")
        .click("Fill hole 1")
        .wait_for("Repaired");
    driver
        .click("Turn faces outward")
        .wait_for("Not mended: 1 flat object, 1 inside-out shell");
    driver
        .press_with(Modifiers::COMMAND, Key::Z)
        .wait_for("Repaired");
    folder.write("part.stl", stl(holed(ring(600), 3)));
    assert!(
        driver
            .wait_for("Hole 3")
            .wait_for("Repaired")
            .click("Repair the mesh")
            .shows("Nothing has been changed yet")
    );
}

#[test]
fn opening_the_repair_tab_changes_nothing() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(without(cube(), 2))));
    assert!(
        driver
            .wait_for("Needs repair")
            .click("Repair")
            .shows("Nothing has been changed yet")
    );
    assert!(!driver.shows("Edits"));
    assert!(
        driver
            .click("Repair it")
            .wait_for("Repaired: it is a sound solid")
            .shows("Volume 1 cm³")
    );
}

#[test]
fn the_repair_tab_counts_an_overlap_once() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(joined([cube(), moved(cube(), [5.0, 0.0, 0.0])])),
    ));
    assert!(
        driver
            .press(Key::R)
            .wait_for("Repaired")
            .shows("Volume 1.5 cm³ → 1.5 cm³")
    );
}

#[test]
fn an_export_says_that_a_part_still_needs_the_weld_that_was_only_previewed() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(cracked(&cube(), 0.002))));
    driver
        .click("Weld")
        .wait_for("closes every gap")
        .click("Export");
    assert!(driver.shows("As it is shown · Needs repair"));
    driver
        .press(Key::R)
        .wait_for("Repaired")
        .click("Weld")
        .click("Apply the weld");
    assert!(driver.shows("Repair the mesh") && driver.shows("Weld at"));
}

#[test]
fn hidden_parts_are_left_out_of_an_export_unless_they_are_wanted() {
    let folder = Folder::new();
    let solid = |name: &str, mesh| {
        let text = String::from_utf8(file_of(mesh, meshloupe_core::io::Target::TEXT_STL)).unwrap();
        format!("solid {name}\n{}", text.split_once('\n').unwrap().1)
    };
    let both = solid("base", cube()) + &solid("jig", moved(cube(), [20.0, 0.0, 0.0]));
    let mut driver = Driver::open(&folder.write("part.stl", both));
    driver
        .click("Hide jig")
        .press_with(Modifiers::COMMAND, Key::E);
    driver
        .click("Export as 3MF…")
        .enter("Path", &folder.path("shown").to_string_lossy())
        .wait_for("shown.3mf");
    driver.click("Without the 1 hidden part");
    driver
        .click("Export as 3MF…")
        .enter("Path", &folder.path("all").to_string_lossy())
        .wait_for("all.3mf");
    let triangles = |name: &str| {
        folder.run(&format!("check {name} --json")).json()["totals"]["triangles"].clone()
    };
    assert_eq!([triangles("shown.3mf"), triangles("all.3mf")], [12, 24]);
}

#[test]
fn a_sheet_is_made_solid_from_the_card_and_on_the_command_line() {
    let folder = Folder::new();
    let cape = cuboid([9.0, 5.0, 0.0], [20.0, 5.0, 8.0]);
    let mut driver = Driver::open(&folder.write("part.stl", stl(joined([cube(), cape]))));
    assert!(
        driver
            .wait_for("1 lost feature")
            .click("Make it solid")
            .wait_for("It is a sound solid now")
            .shows("After · Will print")
    );

    let steps = folder.run("repair part.stl out.stl --solid --json").json()["steps"].to_string();
    assert!(steps.contains("thicken"), "{steps}");
    assert_eq!(
        folder.run("check out.stl --strict --json").json()["verdict"],
        "pass"
    );
}
