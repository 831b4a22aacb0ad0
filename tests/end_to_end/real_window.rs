//! The binary in a real window, under Xvfb.

use crate::screen::Screen;
use crate::shapes::*;
use crate::{BINARY, Folder};
use std::time::Duration;

const VIEW: [u64; 4] = [420, 160, 1200, 680];
const REST: Duration = Duration::from_millis(800);

#[test]
fn dragging_and_saving_both_change_the_picture() {
    let (folder, screen) = (Folder::new(), Screen::new());
    let _window = screen.launch(BINARY, &folder.write("part.stl", stl(cube())));
    screen.wait_until("a pass", |screen| screen.verdict() == Some(0));
    let first = screen.settled(VIEW, REST);
    screen.wait_until("another side", |screen| {
        // On a busy machine a whole drag can fall between two frames, so it is made until it shows.
        screen.xdotool("mousemove 800 400 sleep 0.3 mousedown 1 sleep 0.3 mousemove 840 410 sleep 0.3 mousemove 880 420 sleep 0.3 mouseup 1 sleep 0.3 mousemove 100 700");
        screen
            .pixels(VIEW, 4)
            .iter()
            .zip(&first)
            .filter(|(a, b)| a != b)
            .count()
            > first.len() / 10
    });
    let turned = screen.settled(VIEW, REST);
    folder.write("part.stl", stl(without(cube(), 2)));
    screen.wait_until("the hole", |screen| {
        screen.verdict() == Some(2) && screen.pixels(VIEW, 4).contains(&[31, 90, 255])
    });
    folder.write("part.stl", stl(cube()));
    screen.wait_until("the same picture from the same camera", |screen| {
        screen.pixels(VIEW, 4) == turned
    });
}

#[test]
fn after_a_thousand_rapid_saves_the_last_shows_and_memory_is_flat() {
    let (folder, screen) = (Folder::new(), Screen::new());
    let versions = [stl(holed(ring(8000), 3)), stl(holed(ring(8000), 5))];
    let window = screen.launch(BINARY, &folder.write("part.stl", &versions[0]));
    screen.wait_until("a failure", |screen| screen.verdict() == Some(2));
    let save_often = |times: usize| {
        for index in 0..times {
            folder.write("part.stl", &versions[index % 2]);
            std::thread::sleep(Duration::from_millis(index as u64 % 25));
        }
        folder.write("part.stl", stl(cube()));
        screen.wait_until("the last save", |screen| screen.verdict() == Some(0));
        screen.settled(VIEW, REST);
        window.megabytes("VmRSS")
    };
    // Keeping each of these saves would take about a megabyte.
    let (warm, later) = (save_often(200), save_often(1000));
    assert!(later < warm + 50.0, "{warm} MB grew to {later} MB");
}

#[test]
fn the_system_dialog_opens_a_file() {
    let (folder, screen) = (Folder::new(), Screen::new());
    // With no desktop portal, the dialog is whatever `zenity` is.
    folder.program(
        "zenity",
        &format!(
            "echo '{}'",
            folder.write("holed.stl", stl(without(cube(), 2))).display()
        ),
    );
    let mut command = screen.command(BINARY);
    command
        .arg(folder.write("sound.stl", stl(cube())))
        .env("PATH", folder.path(""))
        .env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", folder.path("none").display()),
        );
    let _window =
        crate::screen::Running(command.stderr(std::process::Stdio::null()).spawn().unwrap());
    screen.wait_until("a pass", |screen| screen.verdict() == Some(0));
    screen.xdotool("search --onlyvisible --name Meshloupe windowfocus --sync sleep 0.5");
    screen.xdotool("key ctrl+o");
    screen.wait_until("the chosen file", |screen| screen.verdict() == Some(2));
}

#[test]
fn a_slicer_is_handed_the_repaired_part() {
    let (folder, screen) = (Folder::new(), Screen::new());
    let script = format!(
        "cp \"$1\" '{0}.part' && mv '{0}.part' '{0}'",
        folder.path("handed.3mf").display()
    );
    let mut command = screen.command(BINARY);
    command
        .arg(folder.write("holed.stl", stl(without(cube(), 2))))
        .env("MESHLOUPE_SLICER", folder.program("slicer", &script));
    let _window =
        crate::screen::Running(command.stderr(std::process::Stdio::null()).spawn().unwrap());
    screen.wait_until("a failure", |screen| screen.verdict() == Some(2));
    screen.xdotool("search --onlyvisible --name Meshloupe windowfocus --sync sleep 0.5 key r");
    screen.wait_until("the repair", |screen| screen.verdict() == Some(0));
    screen.xdotool("key ctrl+shift+e");
    screen.wait_until("the slicer's copy", |_| folder.path("handed.3mf").exists());
    assert_eq!(
        folder.run("check --json handed.3mf").json()["totals"]["volume_mm3"]
            .as_f64()
            .map(f64::round),
        Some(1000.0)
    );
}

#[test]
fn a_slicer_gets_an_unchanged_file_itself_and_no_lossy_copy_unasked() {
    let (folder, screen) = (Folder::new(), Screen::new());
    let handed = folder.path("handed.txt");
    let slicer = folder.program("slicer", &format!("echo \"$1\" >> '{}'", handed.display()));
    let open_in_slicer = |file: &std::path::Path| {
        let mut command = screen.command(BINARY);
        command
            .arg(file)
            .env("MESHLOUPE_SLICER", &slicer)
            .stderr(std::process::Stdio::null());
        let window = crate::screen::Running(command.spawn().unwrap());
        screen.wait_until("a pass", |screen| screen.verdict() == Some(0));
        screen.xdotool(
            "search --onlyvisible --name Meshloupe windowfocus --sync sleep 0.5 key ctrl+shift+e",
        );
        window
    };
    // A 3MF cannot hold the line.
    let obj = [
        file_of(cube(), meshloupe_core::io::Target::OBJ),
        b"l 1 2\n".to_vec(),
    ]
    .concat();
    let asking = open_in_slicer(&folder.write("misnamed.ply", obj));
    screen.wait_until("the amber question", |screen| screen.verdict() == Some(1));
    assert!(!handed.exists());
    drop(asking);

    let part = folder.write("part.stl", stl(cube()));
    let _window = open_in_slicer(&part);
    screen.wait_until("the slicer", |_| {
        std::fs::read_to_string(&handed).is_ok_and(|line| line.ends_with('\n'))
    });
    assert_eq!(
        std::fs::read_to_string(&handed).unwrap().trim_end(),
        part.to_string_lossy()
    );
}
