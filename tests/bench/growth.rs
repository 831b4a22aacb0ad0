//! Whole commands at one size and at four times that. Linear growth would be 4×, and quadratic 16×.

use crate::printed::PARTS;
use crate::shapes::{circle, cracked, cube, file_of, holed, stl, transformed};
use crate::{BINARY, timed};
use meshloupe_core::glam::{DAffine3, DVec3};
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;
use std::path::Path;
use std::process::Command;

const SCALES: [u32; 2] = [1, 4];
const FILES_IN_FOLDER: u32 = 2_000;

fn seconds(folder: &Path, arguments: &[&str]) -> f64 {
    let mut command = Command::new(BINARY);
    command.current_dir(folder).args(arguments);
    let (output, seconds) = timed(|| command.output().unwrap());
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    seconds
}

fn cell([small, large]: [f64; 2]) -> String {
    format!("{small:.2} s, {:.1}×", large / small)
}

/// Returns the seconds of `check`, `repair`, `orient` and `diff` on one mesh. It is repaired with a few holes in it,
/// and compared with itself made 1% taller.
fn commands_on(mesh: Mesh, extension: &str, target: Target) -> [f64; 4] {
    let folder = tempfile::tempdir().unwrap();
    let save = |stem: &str, mesh: Mesh| {
        let name = format!("{stem}.{extension}");
        std::fs::write(folder.path().join(&name), file_of(mesh, target)).unwrap();
        name
    };
    let stretch = DAffine3::from_scale(DVec3::new(1.0, 1.0, 1.01));
    let taller = save("taller", transformed(mesh.clone(), stretch));
    let broken = save("broken", holed(mesh.clone(), 3));
    let part = save("part", mesh);
    [
        &["check", &part][..],
        &["repair", &broken, "mended.stl"],
        &["orient", &part],
        &["diff", &part, &taller],
    ]
    .map(|arguments| seconds(folder.path(), arguments))
}

/// A cone of two fans, whose triangles share no vertex.
fn unshared_fans(scale: u32) -> Mesh {
    let sides = 5_000 * scale;
    let rim = circle(30.0, sides as usize).into_iter();
    let mut points: Vec<DVec3> = rim.map(|[x, y]| DVec3::new(x, y, 0.0)).collect();
    points.extend([DVec3::ZERO, DVec3::Z * 20.0]);
    let slice = |at: u32| {
        [
            [sides, (at + 1) % sides, at],
            [sides + 1, at, (at + 1) % sides],
        ]
    };
    cracked(
        &Mesh::new(points, (0..sides).flat_map(slice).collect()),
        0.0,
    )
}

fn folder_with_baseline(scale: u32) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let bytes = stl(holed(cube(), 1));
    for index in 0..FILES_IN_FOLDER * scale {
        std::fs::write(folder.path().join(format!("{index}.stl")), &bytes).unwrap();
    }
    seconds(
        folder.path(),
        &["check", ".", "--save-baseline", "accepted.json"],
    );
    seconds(
        folder.path(),
        &["check", ".", "--baseline", "accepted.json"],
    )
}

fn print_row(name: &str, [small, large]: [[f64; 4]; 2]) {
    let cells = [0, 1, 2, 3].map(|command| cell([small[command], large[command]]));
    println!("| {name} | {} |", cells.join(" | "));
}

pub fn run() {
    println!("| Part | `check` | `repair` | `orient` | `diff` |\n|---|---|---|---|---|");
    for part in PARTS {
        let at_scale = |scale| commands_on((part.make)(scale), "stl", Target::STL);
        print_row(part.name, SCALES.map(at_scale));
    }
    let at_scale = |scale| commands_on(unshared_fans(scale), "obj", Target::OBJ);
    print_row("unshared fans", SCALES.map(at_scale));
    println!(
        "| {FILES_IN_FOLDER} files, with a baseline | {} | | | |",
        cell(SCALES.map(folder_with_baseline))
    );
}
