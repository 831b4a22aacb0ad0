//! A real window under Xvfb, timed from outside by its pixels, the same way for us and for fstl.

use crate::screen::{Running, Screen};
use crate::shapes::{cracked, holed, ring, stl};
use crate::{BINARY, inputs, median, timed};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Where both programs draw the part, and neither draws anything else that is light.
const MIDDLE: [u64; 4] = [420, 250, 1000, 600];
const REST: Duration = Duration::from_secs(3);

fn shows_part(screen: &Screen) -> bool {
    let pixels = screen.pixels(MIDDLE, 25);
    (pixels.len() / 20..pixels.len() * 19 / 20).contains(
        &pixels
            .iter()
            .filter(|pixel| pixel.iter().all(|&channel| channel > 90))
            .count(),
    )
}

/// Milliseconds from one picture to the next during a steady drag.
fn frame_time(screen: &Screen) -> f64 {
    let steps: String = (0..800)
        .map(|step: i32| {
            format!(
                "mousemove {} {} sleep 0.005 ",
                500 + (step % 400 - 200).abs(),
                400 + step / 16
            )
        })
        .collect();
    let script = format!("mousemove 700 400 sleep 0.3 mousedown 1 sleep 0.3 {steps} mouseup 1");
    let mut drag = Running(
        screen
            .command("xdotool")
            .args(script.split_whitespace())
            .spawn()
            .unwrap(),
    );
    let (mut last, mut changes) = (screen.pixels(MIDDLE, 50), Vec::new());
    while drag.0.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
        // A picture that is caught while it is being copied would count twice.
        if std::mem::replace(&mut last, screen.pixels(MIDDLE, 50)) != last
            && changes
                .last()
                .is_none_or(|at: &Instant| at.elapsed().as_millis() > 8)
        {
            changes.push(Instant::now());
        }
    }
    (changes[changes.len() - 1] - changes[0]).as_secs_f64() * 1e3 / (changes.len() - 1) as f64
}

/// Seconds to the first picture, milliseconds a frame, and peak memory in MB.
fn open_and_drag(screen: &Screen, program: &str, file: &Path, rest: Duration) -> [f64; 3] {
    screen.wait_until("an empty screen", |screen| !shows_part(screen));
    let (window, first_picture) = timed(|| {
        let size = if program == "fstl" {
            &["-geometry", "1280x800+0+0"][..]
        } else {
            &[]
        };
        let window = Running(
            screen
                .command(program)
                .args(size)
                .arg(file)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        screen.wait_until("the part", shows_part);
        window
    });
    screen.settled([0, 0, 1280, 800], rest);
    [first_picture, frame_time(screen), window.megabytes("VmHWM")]
}

/// Milliseconds from the end of a save to the new verdict on screen.
fn save_to_screen(screen: &Screen) -> f64 {
    let (path, versions) = (
        screen.folder.path().join("saved.stl"),
        [stl(ring(50_000)), stl(holed(ring(50_000), 3))],
    );
    std::fs::write(&path, &versions[0]).unwrap();
    let _window = screen.launch(BINARY, &path);
    screen.wait_until("the part", shows_part);
    let save = |index: usize| {
        screen.settled([0, 0, 1280, 800], Duration::from_millis(700));
        std::fs::write(&path, &versions[index % 2]).unwrap();
        1e3 * timed(|| {
            screen.wait_until("the verdict", |screen| {
                screen
                    .verdict()
                    .is_some_and(|verdict| verdict / 2 == index % 2)
            })
        })
        .1
    };
    let (broken, sound): (Vec<_>, Vec<_>) = (0..9)
        .map(|round| (save(2 * round + 1), save(2 * round + 2)))
        .unzip();
    println!(
        "Save to the final verdict on screen, which waits for every check: {:.0} ms",
        median(sound)
    );
    median(broken)
}

/// Milliseconds from a move of the weld's slider to new counts and a new picture.
fn slider_to_screen(screen: &Screen) -> f64 {
    let (path, mut mesh) = (screen.folder.path().join("cracked.stl"), ring(200_000));
    let torn = cracked(
        &meshloupe_core::mesh::Mesh::from_ids(
            mesh.positions.clone(),
            mesh.triangles.split_off(198_000),
        ),
        0.002,
    );
    std::fs::write(&path, stl(crate::shapes::joined([mesh, torn]))).unwrap();
    let _window = screen.launch(BINARY, &path);
    screen.wait_until("the part", shows_part);
    screen.xdotool("mousemove 727 60 sleep 0.5 click 1");
    screen.settled([0, 0, 1280, 800], REST);
    screen.xdotool("mousemove 1020 326 sleep 0.3 mousedown 1");
    // The title of the picture after the weld, which is drawn with it and with the new counts.
    let title = |screen: &Screen| screen.pixels([370, 460, 440, 473], 1);
    // One process for all the moves, so that its start and end are in no measurement.
    let mut pointer = Running(
        screen
            .command("xdotool")
            .arg("-")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let step = |index: usize| {
        screen.settled([0, 0, 1280, 800], Duration::from_millis(400));
        let before = title(screen);
        writeln!(
            pointer.0.stdin.as_mut().unwrap(),
            "mousemove {} 326",
            [1075, 1020][index % 2]
        )
        .unwrap();
        1e3 * timed(|| screen.wait_until("a new picture", |screen| title(screen) != before)).1
    };
    let time = median((0..11).map(step).collect());
    screen.xdotool("mouseup 1");
    time
}

fn is_installed(program: &str) -> bool {
    Command::new("which")
        .arg(program)
        .stdout(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

fn print_row(name: &str, runs: Vec<[f64; 3]>) {
    let [first, frame, memory] =
        [0, 1, 2].map(|column| median(runs.iter().map(|run| run[column]).collect()));
    println!("| {name} | {first:.2} | {frame:.0} | {memory:.0} |");
}

const HEADER: &str =
    "| Program | First picture, s | Dragging, ms a frame | Peak memory, MB |\n|---|---|---|---|";

pub fn run() {
    if !is_installed("Xvfb") || !is_installed("xdotool") {
        return println!("Xvfb and xdotool are needed.");
    }
    let (screen, file) = (Screen::new(), inputs::file("part.stl"));
    println!("{HEADER}");
    for (name, program) in [("Meshloupe", BINARY), ("fstl", "fstl")]
        .into_iter()
        .filter(|(_, program)| is_installed(program))
    {
        print_row(
            name,
            (0..5)
                .map(|_| open_and_drag(&screen, program, &file, REST))
                .collect(),
        );
    }
}

pub fn latency() {
    if !is_installed("Xvfb") || !is_installed("xdotool") {
        return println!("Xvfb and xdotool are needed.");
    }
    let screen = Screen::new();
    println!(
        "Save to a failure on screen, 50,000 triangles: {:.0} ms",
        save_to_screen(&screen)
    );
    println!(
        "Weld slider to screen, 200,000 triangles: {:.0} ms",
        slider_to_screen(&screen)
    );
}

/// The processor time that a window has used, once it has used no more for a second.
fn cpu_seconds_at_rest(window: &Running) -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let used = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", window.0.id())).unwrap();
        stat.split(' ')
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap())
            .sum::<f64>()
            / TICKS_PER_SECOND
    };
    let mut before = f64::NAN;
    while std::mem::replace(&mut before, used()) != before {
        std::thread::sleep(Duration::from_secs(1));
    }
    before
}

/// Processor time, the software driver's included, for each thing that makes the window work on a large part.
pub fn effort() {
    if !is_installed("Xvfb") || !is_installed("xdotool") {
        return println!("Xvfb and xdotool are needed.");
    }
    let (screen, mut edited) = (Screen::new(), holed(ring(2_000_000), 25));
    let (path, first) = (screen.folder.path().join("saved.stl"), stl(edited.clone()));
    edited
        .positions
        .iter_mut()
        .filter(|position| position.x > 40.0)
        .for_each(|position| position.x += 0.5);
    let second = stl(edited);
    let press = |key: &str| {
        screen.xdotool(&format!(
            "search --name Meshloupe windowfocus sleep 0.3 key {key}"
        ))
    };
    let run = |_| {
        std::fs::write(&path, &first).unwrap();
        let window = screen.launch(BINARY, &path);
        screen.wait_until("the part", shows_part);
        let cost = |action: &dyn Fn()| {
            let before = cpu_seconds_at_rest(&window);
            action();
            cpu_seconds_at_rest(&window) - before
        };
        let (save, export) = (
            cost(&|| std::fs::write(&path, &second).unwrap()),
            cost(&|| press("a")),
        );
        press("a");
        [save, export, cost(&|| press("w"))]
    };
    let runs: Vec<[f64; 3]> = (0..3).map(run).collect();
    for (column, name) in ["A save", "Opening Export", "Opening Weld"]
        .into_iter()
        .enumerate()
    {
        println!(
            "{name}: {:.1} s",
            median(runs.iter().map(|run| run[column]).collect())
        );
    }
}

pub fn huge() {
    if is_installed("Xvfb") && is_installed("xdotool") {
        println!("{HEADER}");
        print_row(
            "Meshloupe on huge.stl",
            vec![open_and_drag(
                &Screen::new(),
                BINARY,
                &inputs::file("huge.stl"),
                3 * REST,
            )],
        );
    }
}
