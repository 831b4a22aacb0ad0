//! `cargo bench -- [SECTION...]`: the figures of `docs/performance.md`, on inputs that it makes itself.
//! With no section named, all but `huge` and `limits` run. Peers are timed where they are installed.
#![allow(clippy::unwrap_used)]

mod awkward;
mod growth;
mod inputs;
mod isosurface;
mod limits;
mod parts;
mod printed;
#[cfg(target_os = "linux")]
#[path = "../support/screen.rs"]
mod screen;
#[path = "../../core/tests/support/shapes.rs"]
mod shapes;
mod stages;
mod whole_runs;
#[cfg(target_os = "linux")]
mod window;

use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BINARY: &str = env!("CARGO_BIN_EXE_meshloupe");

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed().as_secs_f64())
}

fn main() {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let sections: &[(&str, fn())] = &[
        ("stages", stages::run),
        ("runs", whole_runs::against_peers),
        ("parts", parts::run),
        ("growth", growth::run),
        ("repair", whole_runs::repair),
        ("awkward", awkward::run),
        #[cfg(target_os = "linux")]
        ("window", window::run),
        #[cfg(target_os = "linux")]
        ("latency", window::latency),
        #[cfg(target_os = "linux")]
        ("effort", window::effort),
        ("limits", limits::run),
        ("huge", whole_runs::huge),
        #[cfg(target_os = "linux")]
        ("huge", window::huge),
    ];
    for (name, run) in sections.iter().filter(|(name, _)| {
        asked.iter().any(|word| word == name)
            || asked.is_empty() && !["huge", "limits"].contains(name)
    }) {
        println!("\n## {name}\n");
        run();
    }
}
