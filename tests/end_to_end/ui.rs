//! Opening, touring and watching.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Key, Modifiers, vec2};
use meshloupe_core::export::Target;

#[test]
fn each_sample_shows_what_its_card_promises() {
    for (name, reason) in [
        ("Gear", "No defects found"),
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
    for title in ["Hole 1 of 2", "Hole 2 of 2", "Flipped patch 1 of 1", "Orphan vertex 1 of 1", "Hole 1 of 2"]
    {
        let stage = driver.press(Key::N).stage();
        let (focus, camera) = (stage.focus.as_ref().unwrap(), stage.frame.camera);
        assert_eq!(focus.title, title);
        assert!(camera.project(focus.position).unwrap().length() < 0.2);
        assert!(stage.pick(&camera.sight_from(focus.position).0, 0.01..1.0).is_none(), "{title} is hidden");
    }
    driver.0.event(egui::Event::Copy);
    driver.0.step();
    assert_eq!(
        driver.0.output().platform_output.commands,
        [egui::OutputCommand::CopyText("-7.913, -2.333, 19.087".into())]
    );
}

#[test]
fn a_finding_and_a_pin_can_be_clicked() {
    let mut driver = Driver::sample("Motor bracket");
    let head = driver.on_screen([-20.0, -38.0, 14.0]) - vec2(0.0, 24.0);
    assert_eq!(driver.click_at(head).stage().focus.as_ref().unwrap().title, "Orphan vertex 1 of 1");
    assert_eq!(driver.click("Flipped faces").stage().focus.as_ref().unwrap().title, "Flipped patch 1 of 1");
    assert!(driver.press(Key::Escape).stage().focus.is_none());
}

#[test]
fn a_save_keeps_the_camera_and_the_place_and_a_bad_one_keeps_the_model() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(without(without(ring(3000), 2000), 10))));
    let before = driver.press(Key::N).stage().clone();
    let position = before.focus.as_ref().unwrap().position;
    let kept = (0..3000)
        .find(|&id| {
            meshloupe_core::geometry::triangle::centroid(ring(3000).points(id)).distance(position) < 1e-6
        })
        .unwrap();
    folder.write("part.stl", stl(without(ring(3000), kept as usize)));
    let after = driver.wait_for("1 hole fixed").stage();
    assert_eq!((after.frame.camera, after.focus.as_ref().unwrap().position), (before.frame.camera, position));
    folder.write("part.stl", &stl(cube())[..200]);
    assert!(driver.wait_for("Showing the last good save. The file is cut short").shows("1 hole"));
    folder.write("part.stl", stl(cube()));
    assert!(!driver.wait_for("Will print").shows("last good save"));
}

#[test]
fn files_open_by_typed_path_by_dropping_and_from_the_recent_list() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let (folder, mut driver) = (Folder::new(), Driver::with_settings(None, None));
    let typed = folder.write("my part.stl", stl(cube()));
    driver.click("Type a path…").enter("Path", &format!("\"{}\"", typed.display())).wait_for("Will print");
    driver.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.write("page.stl", "<html>"))));
    driver
        .wait_for("This is a web page")
        .press_with(Modifiers::COMMAND, Key::W)
        .click("my part.stl")
        .wait_for("Will print");
}

#[test]
fn the_unit_picker_shows_each_size_and_applies_one() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("part.stl", stl(cuboid([0.0; 3], [1.0, 2.0, 3.0]))));
    egui_kittest::kittest::Queryable::get_by_value(&driver.0, "mm").click();
    assert!(driver.settle().click("inch 25.4 × 50.8 × 76.2 mm").click("Y up").shows("25.4 × 76.2 × 50.8 mm"));
}

#[test]
fn objects_are_hidden_isolated_and_selected_by_name_across_saves() {
    let folder = Folder::new();
    let solid = |name: &str, x| {
        String::from_utf8(file_of(moved(cube(), [x, 0.0, 0.0]), Target::TextStl)).unwrap().replacen(
            "solid ",
            &format!("solid {name}"),
            1,
        )
    };
    let mut driver = Driver::open(&folder.write("part.stl", solid("base", 0.0) + &solid("lid", 20.0)));
    let on_lid = driver.on_screen([25.0, 5.0, 10.0]);
    assert_eq!(driver.click_at(on_lid).stage().frame.solid.selected, Some(1));
    assert_eq!(*driver.click("Hide base").stage().frame.solid.hidden, [0].into());
    folder.write("part.stl", solid("pin", 40.0) + &solid("base", 0.0) + &solid("lid", 20.0));
    let layer = &driver.wait_for("3 objects").stage().frame.solid;
    assert_eq!((&*layer.hidden, layer.selected), (&[1].into(), Some(2)));
    assert_eq!(*driver.click("Isolate pin").stage().frame.solid.hidden, [1, 2].into());
}

#[test]
fn the_camera_orbits_pans_zooms_and_pivots() {
    let mut driver = Driver::sample("Gear");
    let (start, middle) = (driver.stage().frame.camera, driver.rect_of("Viewport").center());
    let orbited = driver.drag(middle, middle + vec2(100.0, 0.0)).stage().frame.camera;
    assert!(orbited.yaw < start.yaw - 0.5 && orbited.target == start.target);
    let cursor = driver.press(Key::Num5).on_screen([6.0, 3.0, 16.0]);
    driver.0.hover_at(cursor);
    driver.0.event(egui::Event::Zoom(2.0));
    assert!(
        driver.settle().on_screen([6.0, 3.0, 16.0]).distance(cursor) < 1.0
            && driver.stage().frame.camera.distance < start.distance * 0.7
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
    driver.press_with(Modifiers::SHIFT, Key::N);
    assert!(
        egui_kittest::kittest::Queryable::query_all_by_label_contains(&driver.click("Holes").0, "around")
            .count()
            < 12
    );
}

#[test]
fn a_lost_device_closes_the_window_and_the_next_one_says_why() {
    let mut device = None;
    let mut workbench = meshloupe::window::Workbench::new(None, Default::default(), None);
    let mut driver = Driver(egui_kittest::Harness::builder().wgpu().build_eframe(|context| {
        device = context.wgpu_render_state.as_ref().map(|state| state.device.clone());
        workbench.attach(context);
        workbench
    }));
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
