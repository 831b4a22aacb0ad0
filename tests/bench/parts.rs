//! The kinds of part that people print, timed against the peers.

use crate::printed::PARTS;
use crate::shapes::stl;
use crate::whole_runs::{peak_memory, peer};
use crate::{BINARY, inputs, median, timed};
use std::path::Path;
use std::process::Command;

const RUNS: usize = 5;

/// Some of our checks, and the peers' jobs that are nearest to them.
struct Contest {
    options: &'static [&'static str],
    rivals: &'static [&'static str],
}

const MESH_CHECKS: Contest = Contest {
    options: &["--only", "topology,intersections,walls,overhangs"],
    rivals: &["trueform-full", "meshlib-full"],
};
const EVERY_CHECK: Contest = Contest {
    options: &[],
    rivals: &["meshlib-layers"],
};

impl Contest {
    fn our_seconds(&self, file: &Path) -> f64 {
        let mut command = Command::new(BINARY);
        command
            .args(["check", "--json"])
            .args(self.options)
            .arg(file);
        let (output, seconds) = timed(|| command.output().unwrap());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        seconds
    }

    /// Returns our median time, and how many times as long the faster rival takes.
    fn seconds_and_ratio(&self, file: &Path) -> [f64; 2] {
        let turn = |_| {
            let theirs = self.rivals.iter().filter_map(|rival| peer(rival, file));
            (self.our_seconds(file), theirs.fold(f64::NAN, f64::min))
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..RUNS).map(turn).unzip();
        let ours = median(ours);
        [ours, median(theirs) / ours]
    }
}

pub fn run() {
    println!(
        "| Part | Triangles | Mesh checks, s | Ratio | Every check, s | Ratio | Every check, MB |\n|---|---|---|---|---|---|---|"
    );
    let mut ratios = Vec::new();
    for part in PARTS {
        let (name, mesh) = (part.name, (part.make)(1));
        let triangles = mesh.triangles.len();
        let file = inputs::folder().join(format!("{name}.stl"));
        std::fs::write(&file, stl(mesh)).unwrap();
        let [mesh_s, mesh_ratio] = MESH_CHECKS.seconds_and_ratio(&file);
        let [every_s, every_ratio] = EVERY_CHECK.seconds_and_ratio(&file);
        let memory = peak_memory(&file, true).unwrap_or(f64::NAN);
        println!(
            "| {name} | {triangles} | {mesh_s:.3} | {mesh_ratio:.1}× | {every_s:.3} | {every_ratio:.1}× | {memory:.0} |"
        );
        ratios.push([mesh_ratio, every_ratio]);
    }
    let [mesh_mean, every_mean] = [0, 1].map(|column| {
        let product: f64 = ratios.iter().map(|row| row[column]).product();
        product.powf(1.0 / ratios.len() as f64)
    });
    println!("| Geometric mean | | | {mesh_mean:.1}× | | {every_mean:.1}× | |");
}
