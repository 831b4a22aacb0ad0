//! A real window on a display of its own, seen from outside through Xvfb's frame buffer.
#![allow(dead_code)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A process that is ended when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Running {
    /// A field of `/proc/PID/status`, such as `VmRSS`, in MB.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        status
            .lines()
            .find(|line| line.starts_with(field))
            .unwrap()
            .split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }
}

pub struct Screen {
    display: String,
    buffer: std::fs::File,
    pixels_at: u64,
    _server: Running,
    /// Also the home of whatever runs on it.
    pub folder: tempfile::TempDir,
}

const WIDTH: u64 = 1280;

impl Screen {
    /// 1280 × 800.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                // It would be drawn into the pixels that are compared.
                "-nocursor",
                "-screen",
                "0",
                "1280x800x24",
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed; tests/run does that"),
        );
        let number = BufReader::new(server.0.stdout.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let buffer = std::fs::File::open(folder.path().join("Xvfb_screen0")).unwrap();
        let pixels_at = buffer.metadata().unwrap().len() - WIDTH * 800 * 4;
        Self {
            display: format!(":{number}"),
            buffer,
            pixels_at,
            _server: server,
            folder,
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env("XDG_CONFIG_HOME", self.folder.path())
            .env("XDG_CACHE_HOME", self.folder.path())
            .env("XDG_RUNTIME_DIR", self.folder.path());
        command
    }

    pub fn launch(&self, program: &str, file: &std::path::Path) -> Running {
        Running(
            self.command(program)
                .arg(file)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    pub fn xdotool(&self, script: &str) {
        assert!(
            self.command("xdotool")
                .args(script.split_whitespace())
                .output()
                .expect("xdotool is installed")
                .status
                .success(),
            "{script}"
        );
    }

    /// Every `step`th row of a rectangle, as blue, green and red.
    pub fn pixels(&self, [left, top, right, bottom]: [u64; 4], step: usize) -> Vec<[u8; 3]> {
        let row = |y: u64| {
            let mut bytes = vec![0; 4 * (right - left) as usize];
            self.buffer
                .read_exact_at(&mut bytes, self.pixels_at + 4 * (y * WIDTH + left))
                .unwrap();
            bytes
                .as_chunks::<4>()
                .0
                .iter()
                .map(|&[b, g, r, _]| [b, g, r])
                .collect::<Vec<_>>()
        };
        (top..bottom).step_by(step).flat_map(row).collect()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        wait_until(what, || is_so(self));
    }

    /// The picture, once it has stayed the same for `rest`.
    pub fn settled(&self, area: [u64; 4], rest: Duration) -> Vec<[u8; 3]> {
        let (mut last, mut since) = (Vec::new(), Instant::now());
        self.wait_until("a picture at rest", |screen| {
            std::thread::sleep(Duration::from_millis(30));
            if std::mem::replace(&mut last, screen.pixels(area, 4)) != last {
                since = Instant::now();
            }
            since.elapsed() > rest
        });
        last
    }

    pub fn verdict(&self) -> Option<usize> {
        let [blue, green, red] = self.pixels([275, 120, 276, 121], 1)[0];
        verdict_of([red, green, blue])
    }
}

/// The colour of the verdict's card: green, amber or red, as 0, 1 or 2.
pub fn verdict_of(pixel: [u8; 3]) -> Option<usize> {
    let [red, green, blue] = pixel.map(i32::from);
    [
        green > red + 12,
        green > blue + 8 && red > green,
        red > green + 12,
    ]
    .iter()
    .position(|&is_so| is_so)
}

/// Panics if it is not so within a minute.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "never saw {what}"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}
