//! Cut and mutated files give an answer or an error, never a panic. `tests/fuzz` goes deeper.

use crate::tests::support::documents::*;
use crate::tests::support::step::StepFile;
use crate::tests::support::*;
use fastrand::Rng;

#[path = "../../../tests/fuzz/inspect.rs"]
mod inspect;

/// Valid files of every format. Model parts are bare XML, since a mutated ZIP only fails its checksum.
fn seeds() -> Vec<(&'static str, Vec<u8>)> {
    let mut seeds = vec![
        ("ply", TEXT_PLY.into()),
        ("off", off_cube().into()),
        ("amf", amf_cube("", r#"<constellation id="2"><instance objectid="1"><rz>9</rz></instance></constellation>"#).into()),
        ("drc", draco(&cube())),
        ("gltf", gltf_draco_cube().into()),
        ("gltf", gltf_meshopt_cube("EXT_meshopt_compression").into()),
        ("step", StepFile::of_shell(|file| file.half_rod(2.0)).into()),
        ("step", StepFile::of_shell(StepFile::parabolic_prism).into()),
        ("3mf", prusa_project("NegativeVolume")),
        ("gltf", gltf_square(5, &[0, 1, 3, 2], serde_json::json!({ "mesh": 0, "scale": [1, 2, 3] })).into()),
        ("obj", b"mtllib a\no a\nv 0 0 0 1 0 0\nv 4 0 0\nv 1 1 0\nv 0 4 0\nvt 0 0\nvn 0 0 1\nusemtl b\nf 1/1/1 2/1/1 3/1/1 -1/1/1\ng c\nf 1 2 \\\n3\nl 1 2\n".into()),
    ];
    for (seed, target) in (0..4).flat_map(|seed| TARGETS.map(|target| (seed, target))) {
        let bytes = Export::new(
            &placed(crate::tests::export::random_scene(&mut Rng::with_seed(
                seed,
            ))),
            target,
            "a".as_ref(),
            &Progress::default(),
        )
        .unwrap()
        .files
        .bytes;
        if let Ok(mut archive) = zip::ZipArchive::new(std::io::Cursor::new(&bytes)) {
            seeds.push((
                "model",
                std::io::read_to_string(archive.by_name("3D/3dmodel.model").unwrap())
                    .unwrap()
                    .into(),
            ));
        }
        seeds.push((
            if target == Target::GLB {
                "gltf"
            } else {
                target.extension
            },
            bytes,
        ));
    }
    seeds
}

fn mutated(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    const WORDS: [&[u8]; 10] = [
        b"-1",
        b"0",
        b"4294967295",
        b"99999999999999999999",
        b"1e38",
        b"1e-320",
        b"nan",
        b"\n",
        b"\xff\xff\xff\x7f",
        b"\0\0\0\0",
    ];
    for _ in 0..random.usize(1..4) {
        let (at, word) = (
            random.usize(..bytes.len()),
            WORDS[random.usize(..WORDS.len())],
        );
        let end = (at + random.usize(1..5)).min(bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at.max(1)),
            1 | 2 => bytes[at] = random.u8(..),
            3 => _ = bytes.splice(at..end, word.iter().copied()),
            4 => bytes[at..end]
                .iter_mut()
                .zip(word)
                .for_each(|(byte, new)| *byte = *new),
            _ => bytes[at..]
                .iter_mut()
                .find(|byte| byte.is_ascii_digit())
                .into_iter()
                .for_each(|digit| *digit = random.digit(10) as u8),
        }
    }
    bytes
}

#[test]
fn no_cut_or_mutation_panics() {
    let (mut random, mut opened_count) = (Rng::with_seed(1), 0);
    for (number, (kind, seed)) in seeds().into_iter().enumerate() {
        // `tests/fuzz/run` asks for these as its starting files.
        if let Some(corpus) = std::env::var_os("MESHLOUPE_FUZZ_CORPUS") {
            let folder = std::path::Path::new(&corpus).join(kind);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(format!("seed-{number}")), &seed).unwrap();
        }
        for _ in 0..100 {
            let bytes = mutated(seed.clone(), &mut random);
            let bytes = if kind == "model" {
                zip(&[("3D/3dmodel.model", &bytes)])
            } else {
                bytes
            };
            opened_count += usize::from(inspect::inspect(&bytes));
        }
    }
    assert!(
        opened_count > 300,
        "only {opened_count} files reached the checks"
    );
}
