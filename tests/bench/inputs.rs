//! The benchmark part in every format, with the digits that exporters commonly write.

use crate::shapes::{circle, cuboid, file_of, holed, joined, prism, ring, stl};
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::geometry::triangle;
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;
use std::fmt::Write;
use std::path::{Path, PathBuf};

fn part(triangles: usize) -> Mesh {
    holed(ring(triangles), 25)
}

pub fn folder() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// Made on first use, and kept in the target folder.
pub fn file(name: &str) -> PathBuf {
    let path = folder().join(name);
    if !path.exists() {
        let bytes = match name {
            "part.stl" => stl(part(2_000_000)),
            "huge.stl" => stl(part(20_000_000)),
            "shuffled.stl" => {
                let mut mesh = part(2_000_000);
                fastrand::Rng::with_seed(1).shuffle(&mut mesh.triangles);
                stl(mesh)
            }
            // Fans of long triangles, whose boxes all overlap, and a block through the rim.
            "disc.stl" => stl(joined([
                prism(&circle(30.0, 3000), 5.0),
                cuboid([-35.0, -5.0, -2.0], [-25.0, 5.0, 8.0]),
            ])),
            "ascii.stl" => text_stl(&part(500_000)).unwrap().into(),
            "part.obj" => obj(&part(2_000_000)).unwrap().into(),
            "part.ply" => file_of(part(2_000_000), Target::PLY),
            _ => {
                let mut mesh = part(2_000_000);
                mesh.positions
                    .iter_mut()
                    .for_each(|position| *position = (*position * 1e7).round() / 1e7);
                file_of(mesh, Target::THREE_MF)
            }
        };
        Destination {
            path: &path,
            sources: &[],
            replace: Replace::Anything,
        }
        .save(&bytes)
        .unwrap();
    }
    path
}

fn text_stl(mesh: &Mesh) -> Result<String, std::fmt::Error> {
    // As C's "%e" writes it.
    let number = |value: f64| {
        let text = format!("{value:.6e}");
        let (digits, exponent) = text.split_once('e').unwrap();
        format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap())
    };
    let mut out = "solid part\n".to_owned();
    for points in mesh.triangle_ids().map(|id| mesh.points(id)) {
        writeln!(
            out,
            "  facet normal {}\n    outer loop",
            triangle::normal(points).to_array().map(number).join(" ")
        )?;
        points.iter().try_for_each(|point| {
            writeln!(
                out,
                "      vertex {}",
                point.to_array().map(number).join(" ")
            )
        })?;
        writeln!(out, "    endloop\n  endfacet")?;
    }
    Ok(out + "endsolid part\n")
}

fn obj(mesh: &Mesh) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    mesh.positions
        .iter()
        .try_for_each(|point| writeln!(out, "v {:.6} {:.6} {:.6}", point.x, point.y, point.z))?;
    mesh.indices()
        .iter()
        .try_for_each(|[a, b, c]| writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1))?;
    Ok(out)
}
