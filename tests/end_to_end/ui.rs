//! Opening, touring and watching.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use meshloupe_core::io::Target;
use meshloupe_core::mesh::TriangleId;

#[test]
fn each_sample_shows_what_its_card_promises() {
    for (name, reason) in [
        ("Gear", "No supports needed"),
        ("Motor bracket", "2 holes, 1 flipped patch"),
        ("Knob", "8 holes"),
        ("Enclosure", "2 thin walls"),
    ] {
        assert!(Driver::sample(name).shows(reason), "{name}");
    }
}

#[test]
fn one_key_flies_to_each_defect_in_turn() {
    let mut driver = Driver::sample("Motor bracket");
    for title in [
        "Hole 1 of 2",
        "Hole 2 of 2",
        "Flipped patch 1 of 1",
        "Hole 1 of 2",
    ] {
        let contents = driver.press(Key::N).contents();
        let (focus, camera) = (contents.focus.as_ref().unwrap(), contents.frame.camera);
        assert_eq!(focus.title, title);
        assert!(camera.project(focus.position).unwrap().length() < 0.2);
        assert!(
            contents
                .pick(&camera.sight_from(focus.position).ray, 0.01..1.0)
                .is_none(),
            "{title} is hidden"
        );
    }
    driver.0.event(egui::Event::Copy);
    driver.0.step();
    assert_eq!(
        driver.0.output().platform_output.commands,
        [egui::OutputCommand::CopyText(
            "-7.913, -2.333, 19.087".into()
        )]
    );
}

#[test]
fn a_finding_and_a_pin_can_be_clicked() {
    let mut driver = Driver::sample("Motor bracket");
    let pin = driver.contents().pins[1];
    let head = driver.on_screen(pin.position.into()) - vec2(0.0, 24.0);
    assert_eq!(
        driver
            .click_at(head)
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .title,
        "Hole 2 of 2"
    );
    assert_eq!(
        driver
            .click("Flipped patches")
            .contents()
            .focus
            .as_ref()
            .unwrap()
            .title,
        "Flipped patch 1 of 1"
    );
    assert!(driver.press(Key::Escape).contents().focus.is_none());
}

#[test]
fn a_save_keeps_the_camera_and_the_place_and_a_bad_one_keeps_the_model() {
    let folder = Folder::new();
    let mut driver =
        Driver::open(&folder.write("part.stl", stl(without(without(ring(3000), 2000), 10))));
    let before = driver.press(Key::N).contents().clone();
    let position = before.focus.as_ref().unwrap().position;
    let kept = TriangleId::all(3000)
        .find(|&id| {
            meshloupe_core::geometry::triangle::centroid(ring(3000).points(id)).distance(position)
                < 1e-6
        })
        .unwrap();
    folder.write("part.stl", stl(without(ring(3000), kept.index())));
    let after = driver.wait_for("1 hole fixed").contents();
    assert_eq!(
        (after.frame.camera, after.focus.as_ref().unwrap().position),
        (before.frame.camera, position)
    );
    folder.write("part.stl", &stl(cube())[..200]);
    assert!(driver.wait_for("The file is cut short").shows("1 hole"));
    folder.write("part.stl", stl(cube()));
    assert!(!driver.wait_for("Will print").shows("last good save"));
}

#[test]
fn files_open_by_typed_path_by_dropping_and_from_the_recent_list() {
    let (folder, mut driver) = (Folder::new(), Driver::with_settings(None, None));
    let typed = folder.write("my part.stl", stl(cube()));
    driver
        .click("Type a path…")
        .enter("Path", &format!("\"{}\"", typed.display()))
        .wait_for("Will print");
    driver
        .drop_files([folder.write("page.stl", "<html>")])
        .wait_for("This is a web page")
        .press_with(Modifiers::COMMAND, Key::W)
        .click("my part.stl")
        .wait_for("Will print");
}

#[test]
fn the_unit_picker_shows_each_size_and_applies_one() {
    let folder = Folder::new();
    let mut driver =
        Driver::open(&folder.write("part.stl", stl(cuboid([0.0; 3], [1.0, 2.0, 3.0]))));
    driver.0.get_all_by_value("mm").last().unwrap().click();
    assert!(
        driver
            .settle()
            .click("inch 25.4 × 50.8 × 76.2 mm")
            .click("Y up")
            .shows("25.4 × 76.2 × 50.8 mm")
    );
}

#[test]
fn objects_are_hidden_isolated_and_selected_by_name_across_saves() {
    let folder = Folder::new();
    let solid = |name: &str, x| {
        String::from_utf8(file_of(moved(cube(), [x, 0.0, 0.0]), Target::TEXT_STL))
            .unwrap()
            .replacen("solid ", &format!("solid {name}"), 1)
    };
    let mut driver =
        Driver::open(&folder.write("part.stl", solid("base", 0.0) + &solid("lid", 20.0)));
    let on_lid = driver.on_screen([25.0, 5.0, 10.0]);
    assert_eq!(
        driver.click_at(on_lid).contents().frame.solid.selected,
        Some(1)
    );
    assert_eq!(
        *driver.click("Hide base").contents().frame.solid.hidden,
        [0].into()
    );
    folder.write(
        "part.stl",
        solid("pin", 40.0) + &solid("base", 0.0) + &solid("lid", 20.0),
    );
    let model_pass = &driver.wait_for("3 parts").contents().frame.solid;
    assert_eq!(
        (&*model_pass.hidden, model_pass.selected),
        (&[1].into(), Some(2))
    );
    assert_eq!(
        *driver.click("Isolate pin").contents().frame.solid.hidden,
        [1, 2].into()
    );
}

#[test]
fn the_camera_orbits_pans_zooms_and_pivots() {
    let mut driver = Driver::sample("Gear");
    let (start, middle) = (
        driver.contents().frame.camera,
        driver.rect_of("Viewport").center(),
    );
    let orbited = driver
        .drag(middle, middle + vec2(100.0, 0.0))
        .contents()
        .frame
        .camera;
    assert!(orbited.yaw < start.yaw - 0.5 && orbited.target == start.target);
    let cursor = driver.press(Key::Num5).on_screen([6.0, 3.0, 16.0]);
    driver.0.hover_at(cursor);
    driver.0.event(egui::Event::Zoom(2.0));
    assert!(
        driver.settle().on_screen([6.0, 3.0, 16.0]).distance(cursor) < 1.0
            && driver.contents().frame.camera.distance < start.distance * 0.7
    );
    for pressed in [true, false, true, false] {
        driver.0.event(egui::Event::PointerButton {
            pos: cursor,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    assert!(driver.settle().on_screen([6.0, 3.0, 16.0]).distance(middle) < 1.0);
    let scroll = egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(3.0, 4.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Trackpad,
        modifiers: Modifiers::SHIFT,
    };
    driver.0.event_modifiers(scroll, Modifiers::SHIFT);
    assert!((driver.settle().on_screen([6.0, 3.0, 16.0]) - middle - vec2(3.0, 4.0)).length() < 1.0);
}

#[test]
fn a_list_of_many_places_draws_only_those_in_view() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(cracked(&ring(30_000), 0.01))));
    driver.click("Holes");
    let rows = driver.0.query_all_by_label_contains("around").count();
    assert!((5..12).contains(&rows), "{rows}");
}

#[test]
fn reloading_reads_the_file_once_and_leaves_watching_off() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("my part.stl", stl(cube())));
    driver
        .press_with(Modifiers::SHIFT, Key::R)
        .wait_for("not watching");
    folder.write("my part.stl", stl(without(cube(), 0)));
    assert!(
        driver
            .press_with(Modifiers::COMMAND, Key::R)
            .wait_for("Needs repair")
            .shows("not watching")
    );
    folder.write("my part.stl", stl(cube()));
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert!(driver.settle().shows("Needs repair"));
    assert!(
        !driver
            .press_with(Modifiers::SHIFT, Key::R)
            .wait_for("Will print")
            .shows("not watching")
    );
}

#[cfg(unix)]
#[test]
fn a_file_address_can_be_typed() {
    let (folder, mut driver) = (Folder::new(), Driver::with_settings(None, None));
    let address = format!(
        "file://{}",
        folder.write("my part.stl", stl(cube())).display()
    )
    .replace(' ', "%20");
    assert!(
        driver
            .click("Type a path…")
            .enter("Path", &address)
            .wait_for("Will print")
            .shows("my part.stl")
    );
}

#[test]
fn edits_are_undone_and_redone_and_outlast_a_save() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(cracked(&cuboid([0.0; 3], [10.0, 20.0, 30.0]), 0.002)),
    ));
    driver
        .click("Weld")
        .wait_for("\u{E182} prints")
        .click("Apply the weld")
        .click("Weld")
        .click("Y up");
    let state = |driver: &mut Driver| {
        (
            driver.shows("Will print"),
            driver
                .contents()
                .frame
                .solid
                .model
                .bounds()
                .size()
                .z
                .round(),
        )
    };
    assert_eq!(state(&mut driver), (true, 20.0));
    assert_eq!(
        state(driver.press_with(Modifiers::COMMAND, Key::Z)),
        (true, 30.0)
    );
    assert_eq!(
        state(driver.press_with(Modifiers::COMMAND, Key::Z)),
        (false, 30.0)
    );
    assert_eq!(
        state(driver.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)),
        (true, 30.0)
    );
    folder.write(
        "part.stl",
        stl(cracked(&cuboid([0.0; 3], [10.0, 20.0, 40.0]), 0.002)),
    );
    assert_eq!(state(driver.wait_for("10 mm taller")), (true, 40.0));
}

#[test]
fn a_lost_device_closes_the_window_and_the_next_one_says_why() {
    let mut device = None;
    let mut workbench = meshloupe::ui::Workbench::new(Default::default(), None);
    let mut driver = Driver(
        egui_kittest::Harness::builder()
            .wgpu()
            .build_eframe(|context| {
                device = context
                    .wgpu_render_state
                    .as_ref()
                    .map(|state| state.device.clone());
                workbench.attach(context);
                workbench
            }),
    );
    driver.settle();
    device
        .inspect(|device| device.destroy())
        .inspect(|device| _ = device.poll(wgpu::PollType::wait_indefinitely()));
    driver.0.step();
    assert!(
        driver
            .0
            .output()
            .viewport_output
            .values()
            .any(|output| output.commands.contains(&egui::ViewportCommand::Close))
    );
    assert!(driver.0.state_mut().take_lost_device());
    driver.0.step();
    assert!(driver.shows("The graphics device was lost"));
}

#[test]
fn the_verdict_card_leads_to_the_layer_and_the_arrows_move_through_the_print() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write(
        "part.stl",
        stl(joined([
            cube(),
            cuboid([0.0, 0.0, 13.0], [10.0, 10.0, 20.0]),
        ])),
    ));
    let layer =
        |driver: &Driver| (driver.contents().frame.cut.unwrap().plane.position_mm / 0.2) as usize;
    assert_eq!(
        layer(
            driver
                .wait_for("1 floating part")
                .click("Show it in the layers")
        ),
        65
    );
    assert_eq!(
        layer(
            driver
                .press(Key::ArrowUp)
                .press(Key::ArrowUp)
                .press(Key::ArrowDown)
        ),
        66
    );
    assert!(driver.press(Key::Y).contents().frame.cut.is_none());
    assert!(
        driver
            .press(Key::Num0)
            .press(Key::H)
            .contents()
            .frame
            .camera
            .pitch
            < 0.0
    );
}

#[test]
fn the_verdict_card_offers_the_unit_and_the_best_way_up() {
    let folder = Folder::new();
    let in_metres = transformed(
        table(40.0),
        glam::DAffine3::from_scale(glam::DVec3::splat(0.001)),
    );
    let mut driver = Driver::open(&folder.write("part.stl", stl(in_metres)));
    assert!(
        driver
            .wait_for("Won't print")
            .click("Read as metres")
            .shows("Will print, with supports")
    );
    assert!(
        driver
            .click("Find the best way up")
            .click("Upside down")
            .shows("No supports needed")
    );
    assert!(
        driver
            .press_with(Modifiers::COMMAND, Key::Z)
            .shows("with supports")
    );
}
