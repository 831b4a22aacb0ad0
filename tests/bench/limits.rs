//! Every input limit, just under and just over: the first must work within 8 GB, and the second be
//! refused by name. It needs GNU time, and 5 GB of disk.

use crate::shapes::*;
use crate::{BINARY, timed};
use meshloupe_core::base::{limits, readable};
use meshloupe_core::geometry::triangle;
use meshloupe_core::glam::DVec3;
use meshloupe_core::mesh::Mesh;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::process::Command;

const MAX_MEGABYTES: f64 = 8192.0;
const PART: usize = 20_000;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const CHECK: &[&str] = &["check in --printer mk3"];
const EXPORTS: &[&str] = &[
    "convert in a.stl --dry-run",
    "convert in a.obj --dry-run",
    "convert in a.3mf --dry-run",
    "convert in a.glb --dry-run",
    "diff in in",
];

struct Trial {
    /// The start of the limit's own words.
    of: &'static str,
    /// How far from the limit each side is. Some inputs come only in steps.
    under: usize,
    over: usize,
    /// Writes `in` into the folder, with this many of what the limit counts.
    make: fn(&Path, usize) -> Result<()>,
    commands: &'static [&'static str],
}

const fn exact(
    of: &'static str,
    make: fn(&Path, usize) -> Result<()>,
    commands: &'static [&'static str],
) -> Trial {
    Trial {
        of,
        under: 0,
        over: 1,
        make,
        commands,
    }
}

const TRIALS: &[Trial] = &[
    exact(
        "triangles in a file",
        |folder, count| binary_stl(folder, &exactly(count)),
        CHECK,
    ),
    exact(
        "vertices in a file",
        |folder, count| binary_stl(folder, &cracked(&exactly(count.div_ceil(3)), 1e-3)),
        CHECK,
    ),
    exact(
        "triangles over all instances",
        |folder, count| crowd(folder, &exactly(PART), count.div_ceil(PART), 0.0),
        CHECK,
    ),
    exact(
        "triangles over the instances",
        |folder, count| crowd(folder, &exactly(PART), count.div_ceil(PART), 1e-4),
        CHECK,
    ),
    exact(
        "triangles over all instances to",
        |folder, count| crowd(folder, &exactly(PART), count.div_ceil(PART), 0.0),
        EXPORTS,
    ),
    exact(
        "triangles to export",
        |folder, count| binary_stl(folder, &exactly(count)),
        &["convert in a.stl --text --dry-run"],
    ),
    exact(
        "triangles to export",
        |folder, count| textured_obj(folder, &exactly(count)),
        EXPORTS,
    ),
    exact(
        "vertices over all",
        |folder, count| {
            crowd(
                folder,
                &cracked(&exactly(PART), 1e-3),
                count.div_ceil(3 * PART),
                0.0,
            )
        },
        EXPORTS,
    ),
    exact(
        "instances",
        |folder, count| crowd(folder, &cube(), count, 0.0),
        CHECK,
    ),
    exact("levels", nested, CHECK),
    exact(
        "corners in one polygon",
        |folder, count| polygon(folder, count, 0.0),
        &["check in --only topology"],
    ),
    exact(
        "corners in one concave",
        |folder, count| polygon(folder, count, 0.001),
        &["check in --only topology"],
    ),
    Trial {
        under: 0,
        over: 32 << 20,
        ..exact(
            "bytes inflated",
            |folder, count| padded_package(folder, count, 100),
            CHECK,
        )
    },
    Trial {
        under: 4,
        over: 4,
        ..exact(
            "times its own size",
            |folder, ratio| padded_package(folder, 300 << 20, ratio),
            CHECK,
        )
    },
    exact("glTF accessor", blank_accessor, CHECK),
    Trial {
        under: 1 << 20,
        over: 1 << 26,
        ..exact(
            "bytes in one line",
            |folder, count| write(folder, "in", [TRIANGLE, "#", &"x".repeat(count)].concat()),
            CHECK,
        )
    },
    exact(
        "bytes in one image",
        |folder, count| with_library(folder, "#\n".repeat(count / 2) + &"\n".repeat(count % 2)),
        CHECK,
    ),
    exact("bytes in one glTF or PLY", padded_ply, CHECK),
    exact("pixels", wide_texture, &["check in --report a.html"]),
    Trial {
        under: 80_000,
        over: 80_000,
        ..exact(
            "patches",
            |folder, count| crowd(folder, &cuboid([0.0; 3], [1.0; 3]), count / 12, 0.0),
            &["render in -o out.png --shade thickness --only topology"],
        )
    },
];

pub fn run() {
    let only = std::env::var("MESHLOUPE_LIMIT").unwrap_or_default();
    println!(
        "| Limit | At it: slowest, s | Most memory, MB | Over it: refused in, s |\n|---|---|---|---|"
    );
    for limit in limits::ALL
        .iter()
        .filter(|limit| limit.of.starts_with(&only))
    {
        // Of limits that begin alike, the words mean the first.
        let is_meant = |trial: &&Trial| {
            limits::ALL
                .iter()
                .find(|first| first.of.starts_with(trial.of))
                .unwrap()
                .of
                == limit.of
        };
        let refusal = format!(
            "over the limit of {} {}",
            readable::count(limit.max),
            limit.of
        );
        let (mut slowest, mut megabytes, mut refusing) = (0_f64, 0_f64, 0_f64);
        assert!(
            TRIALS.iter().any(|trial| is_meant(&trial)),
            "{} has no trial",
            limit.of
        );
        for (trial, is_over) in TRIALS
            .iter()
            .filter(is_meant)
            .flat_map(|trial| [(trial, false), (trial, true)])
        {
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            let most = limit.max as usize;
            (trial.make)(
                folder.path(),
                if is_over {
                    most + trial.over
                } else {
                    most - trial.under
                },
            )
            .unwrap();
            for words in trial.commands {
                let mut command = Command::new("time");
                command
                    .args(["-f", "%M", BINARY])
                    .args(words.split(' '))
                    .current_dir(&folder);
                let (output, seconds) = timed(|| command.output().unwrap());
                let said =
                    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                let peak = said.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0;
                let context = format!("{}, {words}, {peak:.0} MB: {said}", limit.of);
                assert!(
                    said.contains(&refusal) == is_over && peak < MAX_MEGABYTES,
                    "{context}"
                );
                if is_over {
                    refusing = refusing.max(seconds);
                } else {
                    assert!(matches!(output.status.code(), Some(0 | 1)), "{context}");
                    slowest = slowest.max(seconds);
                    megabytes = megabytes.max(peak);
                }
            }
        }
        println!(
            "| {} | {slowest:.1} | {megabytes:.0} | {refusing:.1} |",
            limit.of
        );
    }
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(folder.join(name), bytes)
}

fn create(folder: &Path) -> Result<BufWriter<File>> {
    File::create(folder.join("in")).map(BufWriter::new)
}

/// A ring, with copies of its first triangle to make up the number.
fn exactly(triangles: usize) -> Mesh {
    let mut mesh = ring(triangles);
    mesh.triangles.resize(triangles, mesh.triangles[0]);
    mesh
}

fn binary_stl(folder: &Path, mesh: &Mesh) -> Result<()> {
    let mut out = create(folder)?;
    out.write_all(&[&[0; 80][..], &(mesh.triangles.len() as u32).to_le_bytes()].concat())?;
    for [a, b, c] in mesh.triangle_ids().map(|id| mesh.points(id)) {
        out.write_all(bytemuck::bytes_of(
            &[DVec3::ZERO, a, b, c].map(|vector| vector.as_vec3()),
        ))?;
        out.write_all(&[0; 2])?;
    }
    out.flush()
}

fn textured_obj(folder: &Path, mesh: &Mesh) -> Result<()> {
    let mut out = create(folder)?;
    for point in &mesh.positions {
        writeln!(
            out,
            "v {:.5} {:.5} {:.5} 1 0.5 {:.2}\nvt {:.5} {:.5}",
            point.x,
            point.y,
            point.z,
            point.z / 50.0,
            point.x,
            point.y
        )?;
    }
    for id in mesh.triangle_ids() {
        let [x, y, z] = (triangle::normal(mesh.points(id)) + 0.1).to_array();
        let [a, b, c] = mesh.indices()[id].map(|vertex| vertex + 1);
        writeln!(
            out,
            "vn {x:.4} {y:.4} {z:.4}\nf {a}/{a}/-1 {b}/{b}/-1 {c}/{c}/-1"
        )?;
    }
    out.flush()
}

fn package(
    folder: &Path,
    mesh: &Mesh,
    rest: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<zip::ZipWriter<BufWriter<File>>> {
    let mut zip = zip::ZipWriter::new(create(folder)?);
    zip.start_file(
        "3D/3dmodel.model",
        zip::write::SimpleFileOptions::default().large_file(true),
    )?;
    let mut out = BufWriter::new(&mut zip);
    write!(out, r#"<model><resources><object id="1"><mesh><vertices>"#)?;
    for point in &mesh.positions {
        write!(
            out,
            r#"<vertex x="{}" y="{}" z="{}"/>"#,
            point.x, point.y, point.z
        )?;
    }
    write!(out, "</vertices><triangles>")?;
    for [a, b, c] in &mesh.triangles {
        write!(out, r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#)?;
    }
    write!(out, "</triangles></mesh></object>")?;
    rest(&mut out)?;
    out.flush()?;
    drop(out);
    Ok(zip)
}

/// Instances side by side, each `stretch` taller than the one before.
fn crowd(folder: &Path, mesh: &Mesh, count: usize, stretch: f64) -> Result<()> {
    let items = |out: &mut dyn Write| {
        write!(out, "</resources><build>")?;
        for index in 0..count {
            let (height, x, y) = (
                1.0 + stretch * index as f64,
                index % 1000 * 140,
                index / 1000 * 140,
            );
            write!(
                out,
                r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 {height} {x} {y} 0"/>"#
            )?;
        }
        write!(out, "</build></model>")
    };
    package(folder, mesh, items)?.finish()?.flush()
}

fn nested(folder: &Path, levels: usize) -> Result<()> {
    let chain = |out: &mut dyn Write| {
        for id in 2..=levels {
            write!(
                out,
                r#"<object id="{id}"><components><component objectid="{}"/></components></object>"#,
                id - 1
            )?;
        }
        write!(
            out,
            r#"</resources><build><item objectid="{levels}"/></build></model>"#
        )
    };
    package(folder, &cube(), chain)?.finish()?.flush()
}

/// A model part of blank comments, and a stored part that brings the package to `ratio`.
fn padded_package(folder: &Path, inflated: usize, ratio: usize) -> Result<()> {
    let (comment, size) = (
        format!("<!--{}-->", " ".repeat((1 << 16) - 7)),
        inflated / ratio,
    );
    let comments = |out: &mut dyn Write| {
        (0..(inflated - size) >> 16).try_for_each(|_| out.write_all(comment.as_bytes()))?;
        write!(
            out,
            r#"</resources><build><item objectid="1"/></build></model>"#
        )
    };
    let mut zip = package(folder, &cube(), comments)?;
    zip.start_file(
        "ballast",
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
    )?;
    zip.flush()?;
    zip.write_all(&vec![
        0;
        size - folder.join("in").metadata()?.len() as usize
    ])?;
    zip.finish()?.flush()
}

fn polygon(folder: &Path, corners: usize, ripple: f64) -> Result<()> {
    let mut out = create(folder)?;
    for (index, [x, y]) in circle(100.0, corners).into_iter().enumerate() {
        let scale = 1.0 + ripple * (index % 2) as f64;
        writeln!(out, "v {} {} 0", x * scale, y * scale)?;
    }
    writeln!(
        out,
        "f {}",
        (1..=corners)
            .map(|corner| corner.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    )?;
    out.flush()
}

/// An accessor with no view, which is all zeros, of `values` for each byte past the free allowance.
/// Each of its elements costs three values, and one for its implied index.
fn blank_accessor(folder: &Path, values: usize) -> Result<()> {
    const BYTES: usize = 1 << 20;
    let mut buffer = bytemuck::bytes_of(&[0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]).to_vec();
    buffer.resize(BYTES, 0);
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }, { "attributes": { "POSITION": 1 }, "mode": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "componentType": 5126, "count": ((32 << 20) + values * BYTES) / 4 - 100, "type": "VEC3" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "a.bin", "byteLength": BYTES }],
    });
    write(folder, "a.bin", buffer).and_then(|()| write(folder, "in", document.to_string()))
}

fn with_library(folder: &Path, library: String) -> Result<()> {
    write(folder, "a.mtl", library)?;
    write(
        folder,
        "in",
        format!("mtllib a.mtl\n{TRIANGLE}vt 0 0\nusemtl a\nf 1/1 3/1 2/1\n"),
    )
}

fn padded_ply(folder: &Path, bytes: usize) -> Result<()> {
    write(
        folder,
        "in",
        file_of(cube(), meshloupe_core::io::Target::PLY),
    )?;
    File::options()
        .write(true)
        .open(folder.join("in"))?
        .set_len(bytes as u64)
}

fn wide_texture(folder: &Path, side: usize) -> Result<()> {
    image::RgbImage::new(side as u32, side as u32)
        .save(folder.join("a.png"))
        .map_err(std::io::Error::other)?;
    with_library(folder, "newmtl a\nmap_Kd a.png\n".into())
}
