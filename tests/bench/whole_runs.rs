//! The whole process of `check --json`, beside the fastest peer for each file.

use crate::{BINARY, inputs, median, timed};
use std::path::Path;
use std::process::{Command, Stdio};

const RUNS: usize = 5;

fn check(file: &Path, every_check: bool) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(["check", "--json"])
        .arg(file)
        .args(if every_check {
            &[][..]
        } else {
            &["--only", "topology"]
        });
    command
}

fn ours(file: &Path, every_check: bool) -> f64 {
    let (output, seconds) = timed(|| check(file, every_check).output().unwrap());
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["totals"]["holes"],
        25
    );
    seconds
}

/// In MB, by GNU time, where that is installed.
pub fn peak_memory(file: &Path, every_check: bool) -> Option<f64> {
    let output = Command::new("time")
        .args(["-f", "%M", BINARY])
        .args(check(file, every_check).get_args())
        .stdout(Stdio::null())
        .output()
        .ok()?;
    Some(
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .last()?
            .parse::<f64>()
            .ok()?
            / 1024.0,
    )
}

pub fn peer(name: &str, file: &Path) -> Option<f64> {
    if name == "admesh" {
        let (output, seconds) = timed(|| Command::new("admesh").arg("--exact").arg(file).output());
        return output
            .ok()
            .filter(|output| output.status.success())
            .map(|_| seconds);
    }
    let output = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bench/peers.py"))
        .arg(name)
        .arg(file)
        .output()
        .ok()?;
    String::from_utf8_lossy(&output.stdout).trim().parse().ok()
}

pub fn against_peers() {
    println!("| File | Meshloupe, s | Peer | Peer, s | Ratio |\n|---|---|---|---|---|");
    let rows = [
        ("part.stl", "admesh"),
        ("shuffled.stl", "trueform"),
        ("ascii.stl", "trueform"),
        ("part.obj", "trueform"),
        ("part.ply", "meshlib"),
        ("part.3mf", "lib3mf"),
        ("part.stl", "meshlib-full"),
    ];
    for (name, rival) in rows {
        let (file, every_check) = (inputs::file(name), rival.ends_with("full"));
        // Turn about, so that a busy moment hits both; the first turn warms the cache.
        let turns = (0..=RUNS).map(|_| {
            ours(&file, every_check);
            (ours(&file, every_check), peer(rival, &file))
        });
        let (own, theirs): (Vec<_>, Vec<_>) = turns.collect::<Vec<_>>().into_iter().skip(1).unzip();
        let (own, theirs) = (
            median(own),
            theirs.into_iter().collect::<Option<_>>().map(median),
        );
        let result = theirs.map_or("not installed | ".into(), |theirs| {
            format!("{theirs:.2} | {:.1}×", theirs / own)
        });
        println!(
            "| {name}{} | {own:.3} | {rival} | {result} |",
            if every_check { ", every check" } else { "" }
        );
    }
    peak_memory(&inputs::file("part.stl"), false)
        .inspect(|memory| println!("\nPeak memory for part.stl's topology: {memory:.0} MB"));
}

pub fn repair() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["part.stl", "disc.stl"] {
        let mut command = Command::new(BINARY);
        command
            .args(["repair", "--force"])
            .arg(inputs::file(name))
            .arg(folder.path().join("out.stl"));
        let run = |_| {
            let (output, seconds) = timed(|| command.output().unwrap());
            assert!(output.status.success());
            seconds
        };
        println!(
            "{name}, repaired, written and checked: {:.2} s",
            median((0..RUNS).map(run).collect())
        );
    }
}

pub fn huge() {
    println!(
        "| File | Topology, ns a triangle | Every check, ns a triangle | Topology, bytes a triangle |\n|---|---|---|---|"
    );
    for (name, triangles) in [("part.stl", 2e6), ("huge.stl", 2e7)] {
        let file = inputs::file(name);
        let [topology, all] = [false, true].map(|every_check| {
            median((0..RUNS).map(|_| ours(&file, every_check)).collect()) * 1e9 / triangles
        });
        println!(
            "| {name} | {topology:.0} | {all:.0} | {:.0} |",
            peak_memory(&file, false).unwrap_or(f64::NAN) * 1_048_576.0 / triangles
        );
    }
}
