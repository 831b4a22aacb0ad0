//! The kinds of part that people print, made here, and timed against the faster of two peers.

use crate::shapes::{circle, cuboid, joined, moved, ring, stl};
use crate::whole_runs::{peak_memory, peer};
use crate::{BINARY, inputs, median, timed};
use meshloupe_core::glam::{DVec2, DVec3};
use meshloupe_core::mesh::Mesh;
use std::f64::consts::TAU;
use std::process::Command;

/// The checks that the peers also make.
const ONLY: [&str; 2] = ["--only", "topology,intersections,walls,overhangs"];

/// A surface through rings of points, the last joined to the first.
fn lofted(rings: Vec<Vec<DVec3>>) -> Mesh {
    let (count, around) = (rings.len() as u32, rings[0].len() as u32);
    let quad = |index: u32| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
            .map(|(up, on)| (index / around + up) % count * around + (index + on) % around);
        [[a, b, c], [a, c, d]]
    };
    Mesh::new(rings.concat(), (0..count * around).flat_map(quad).collect())
}

/// Fluted, 150 mm tall, with a 0.45 mm wall.
fn vase() -> Mesh {
    const STEPS: u32 = 160;
    let ring_at = |step: u32, inset: f64| {
        let z = 150.0 * f64::from(step) / f64::from(STEPS - 1);
        let point = |side: u32| {
            let turn = TAU * f64::from(side) / f64::from(STEPS);
            (DVec2::from_angle(turn)
                * (38.0 + 10.0 * (z / 22.0).cos() + 2.5 * (7.0 * turn - z / 15.0).sin() - inset))
                .extend(z)
        };
        (0..STEPS).map(point).collect()
    };
    lofted(
        (0..STEPS)
            .map(|step| ring_at(step, 0.0))
            .chain((0..STEPS).rev().map(|step| ring_at(step, 0.45)))
            .collect(),
    )
}

/// Flanged bushings as a CAD program meshes them: long thin triangles on flat and round faces.
fn plate() -> Mesh {
    let profile = [
        (11.0, 0.0),
        (11.0, 0.6),
        (6.0, 0.6),
        (6.0, 14.0),
        (5.5, 14.5),
        (4.1, 14.5),
        (4.1, 0.0),
    ];
    let ring_of = |(radius, z): (f64, f64)| {
        circle(radius, 90)
            .into_iter()
            .map(|point| DVec2::from(point).extend(z))
            .collect()
    };
    let bushing = lofted(profile.map(ring_of).to_vec());
    joined((0..25).map(|index| {
        moved(
            bushing.clone(),
            [
                f64::from(index % 5) * 24.0,
                f64::from(index / 5) * 24.0,
                0.0,
            ],
        )
    }))
}

/// Crossed layers of wavy 0.7 mm struts.
fn lattice() -> Mesh {
    let strut = |index: u32| {
        let (layer, row) = (index / 12, f64::from(index % 12));
        let ring_at = |step: u32| {
            // The first and the last close its ends.
            let (along, radius) = (
                f64::from(step.clamp(1, 60)) * 0.5,
                if step.is_multiple_of(61) { 0.02 } else { 0.35 },
            );
            let place = |[y, z]: [f64; 2]| {
                let point = DVec3::new(
                    along,
                    2.5 * row + y + 0.5 * along.sin(),
                    1.2 * f64::from(layer) + z,
                );
                if layer % 2 == 0 {
                    point
                } else {
                    DVec3::new(30.0 - point.y, point.x, point.z)
                }
            };
            circle(radius, 8).into_iter().map(place).collect()
        };
        lofted((0..62).map(ring_at).collect())
    };
    joined((0..144).map(strut))
}

pub fn run() {
    println!(
        "| Part | Triangles | Meshloupe, s | Faster peer, s | Ratio | Every check, MB |\n|---|---|---|---|---|---|"
    );
    let crumb = cuboid([0.0, 0.0, 70.0], [1.0, 1.0, 71.0]);
    let parts = [
        ("scan", ring(200_000)),
        ("plate", plate()),
        ("vase", vase()),
        ("vase and crumb", joined([vase(), crumb])),
        ("lattice", lattice()),
    ];
    for (name, mesh) in parts {
        let (triangles, file) = (
            mesh.triangles.len(),
            inputs::folder().join(format!("{name}.stl")),
        );
        std::fs::write(&file, stl(mesh)).unwrap();
        let turn = |_| {
            let (output, own) = timed(|| {
                Command::new(BINARY)
                    .args(["check", "--json"])
                    .args(ONLY)
                    .arg(&file)
                    .output()
                    .unwrap()
            });
            assert!(output.status.success(), "{name}");
            (
                own,
                ["trueform-full", "meshlib-full"]
                    .iter()
                    .filter_map(|rival| peer(rival, &file))
                    .fold(f64::NAN, f64::min),
            )
        };
        let (own, theirs): (Vec<_>, Vec<_>) = (0..5).map(turn).unzip();
        let (own, theirs, memory) = (
            median(own),
            median(theirs),
            peak_memory(&file, true).unwrap_or(f64::NAN),
        );
        println!(
            "| {name} | {triangles} | {own:.3} | {theirs:.3} | {:.1}× | {memory:.0} |",
            theirs / own
        );
    }
}
