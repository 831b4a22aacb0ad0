//! The binary in a native Wayland window, under a headless `sway`.

use crate::screen::{Running, verdict_of, wait_until};
use crate::shapes::*;
use crate::{BINARY, Folder};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

const CONFIG: &str = "xwayland disable\ndefault_border none\noutput * resolution 1280x800\n";
/// `sway` does not run as root.
const NOBODY: u32 = 65534;

#[test]
fn a_wayland_window_follows_a_save_and_takes_keys() {
    let (folder, home) = (Folder::new(), Folder::new());
    let command = |program: &str| {
        let mut command = Command::new(program);
        command
            .env_remove("DISPLAY")
            .env("WAYLAND_DISPLAY", "wayland-1")
            .stderr(Stdio::null());
        command
            .envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, home.path(""))));
        command
    };
    let mut sway = command("sway");
    sway.arg("--config")
        .arg(home.write("config", CONFIG))
        .envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
    if home.path("").metadata().unwrap().uid() == 0 {
        chown(home.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
        sway.uid(NOBODY).gid(NOBODY);
    }
    let _sway = Running(
        sway.spawn()
            .expect("sway is installed; tests/run does that"),
    );
    wait_until("the compositor", || home.path("wayland-1").exists());
    let verdict = || {
        let picture = command("grim")
            .args(["-t", "ppm", "-g", "275,120 1x1", "-"])
            .output()
            .unwrap()
            .stdout;
        verdict_of(*picture.last_chunk()?)
    };

    let _window = Running(
        command(BINARY)
            .arg(folder.write("part.stl", stl(cube())))
            .spawn()
            .unwrap(),
    );
    wait_until("a pass", || verdict() == Some(0));
    folder.write("part.stl", stl(without(cube(), 2)));
    wait_until("the hole", || verdict() == Some(2));
    // The window needs a moment to notice the new keyboard.
    assert!(
        command("wtype")
            .args(["-s", "1500", "-k", "r", "-s", "300"])
            .status()
            .unwrap()
            .success()
    );
    wait_until("the repair", || verdict() == Some(0));
}
