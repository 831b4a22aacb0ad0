//! What a file really is, from its first bytes and its length.

use super::{Confidence, FORMATS, Format, text};
use crate::base::{Error, Result, readable};
use std::io::Read;

const HEAD_BYTES: u64 = 1 << 16;
/// These tell text from binary, and no more of a binary file is decoded.
const START_BYTES: usize = 4096;

/// The start of a file, by which a format claims it.
pub struct Head {
    pub bytes: Vec<u8>,
    /// Of the whole file.
    pub length: u64,
    /// The bytes as text: in lower case, and from the first word on.
    pub text: String,
    /// Whether it is free of the control bytes that only binary files have.
    pub is_text: bool,
}

impl Head {
    pub fn read(source: &mut dyn Read, length: u64) -> Result<Self> {
        let mut bytes = Vec::new();
        source.take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let lowered = |bytes: &[u8]| text::whole(bytes).trim_ascii_start().to_ascii_lowercase();
        let start = lowered(&bytes[..bytes.len().min(START_BYTES)]);
        let is_text = !start.bytes().any(|byte| byte < b'\t');
        let text = if is_text { lowered(&bytes) } else { start };
        Ok(Self {
            bytes,
            length,
            text,
            is_text,
        })
    }

    pub fn first_words(&self) -> impl Iterator<Item = &str> {
        self.text
            .split(['\n', '\r'])
            .filter_map(|line| line.split_ascii_whitespace().next())
    }

    /// Whether a line begins with one of `words`.
    pub fn has_line(&self, words: &[&str]) -> bool {
        self.first_words().any(|word| words.contains(&word))
    }
}

const EXPORT: &str = "Export it as STL or 3MF from the program that made it";
const UNPACK: &str = "Unpack it and open the mesh inside";
const NOT_3D: &str = "Open the model's mesh file, such as an STL or 3MF, instead";
const SLICED: &str = "It holds printer moves and no mesh; open the model that it was sliced from";
const RECONSTRUCT: &str = "Build a surface from it first, for example in MeshLab";
const DOWNLOAD: &str =
    "The download gave the page, not the model; use the site's download button or raw link";

/// How a file begins, what it is then, and what to do.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"\x89PNG", "a PNG image", NOT_3D),
    (b"\xff\xd8\xff", "a JPEG image", NOT_3D),
    (b"GIF8", "a GIF image", NOT_3D),
    (b"%PDF", "a PDF document", NOT_3D),
    (b"\x1f\x8b\x08", "a gzip archive", UNPACK),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (
        b"\x28\xb5\x2f\xfd",
        "a Zstandard archive or a compressed Blender project",
        EXPORT,
    ),
    (b"BLENDER", "a Blender project", EXPORT),
    (b"Kaydara FBX", "an FBX scene", EXPORT),
    (b"3D Geometry File Format", "a Rhino model", EXPORT),
    (b"\xd0\xcf\x11\xe0", "a CAD program's own document", EXPORT),
    (b"GCDE", "a sliced job (binary G-code)", SLICED),
    (b"LASF", "a LAS point cloud", RECONSTRUCT),
    (
        b"\x00\x05\x16\x07",
        "a macOS resource file",
        "Open the file of the same name without the leading \"._\"",
    ),
];

/// The same for the start of a text, in lower case.
const OPENINGS: &[(&str, &str, &str)] = &[
    ("<!doctype html", "a web page (HTML)", DOWNLOAD),
    ("<html", "a web page (HTML)", DOWNLOAD),
    (
        "version https://git-lfs",
        "a Git LFS pointer",
        "Run `git lfs pull` to fetch the real file",
    ),
    ("; fbx", "an FBX scene", EXPORT),
    ("#vrml", "a VRML scene", EXPORT),
    ("#usda", "a USD scene", EXPORT),
    ("# .pcd", "a PCD point cloud", RECONSTRUCT),
];

/// The same for a tag anywhere in the start of an XML document.
const MARKUP: &[(&str, &str, &str)] = &[
    ("<html", "a web page (HTML)", DOWNLOAD),
    ("<body", "a web page (HTML)", DOWNLOAD),
    ("<collada", "a COLLADA scene", EXPORT),
    (
        "<model",
        "one part of an unpacked 3MF",
        "Open the .3mf file itself",
    ),
    (
        "<",
        "an XML or HTML document, perhaps a server's error page",
        "Download the model again",
    ),
];

fn not_a_mesh(what: &str, advice: &str) -> Error {
    Error::NotAMesh(format!("this is {what}. {advice}"))
}

pub(super) fn identify(head: &Head) -> Result<&'static Format> {
    let claims = FORMATS
        .iter()
        .rev()
        .filter_map(|format| Some(((format.claim)(head)?, format)));
    match claims.max_by_key(|(claim, _)| *claim) {
        Some((Confidence::Certain | Confidence::Likely, format)) => Ok(format),
        possible => match (known_otherwise(head), possible) {
            (Some(error), _) => Err(error),
            (None, Some((_, format))) => Ok(format),
            (None, None) => Err(unclaimed(head)),
        },
    }
}

/// What the file is, if that is plain and it is no mesh that is read.
fn known_otherwise(head: &Head) -> Option<Error> {
    if let Some((_, what, advice)) = SIGNATURES
        .iter()
        .find(|(start, ..)| head.bytes.starts_with(start))
    {
        return Some(not_a_mesh(what, advice));
    }
    if head.text.is_empty() && head.length <= HEAD_BYTES {
        return Some(Error::Empty);
    }
    if head.bytes.iter().all(|&byte| byte == 0) {
        return Some(not_a_mesh(
            "an unfinished save or download: it holds only zeros",
            "Save or download it again",
        ));
    }
    let text = head.is_text.then_some(&head.text)?;
    if let Some((_, what, advice)) = OPENINGS
        .iter()
        .find(|(opening, ..)| text.starts_with(opening))
    {
        return Some(not_a_mesh(what, advice));
    }
    if text.starts_with('<') {
        let (_, what, advice) = MARKUP.iter().find(|(tag, ..)| text.contains(tag))?;
        return Some(not_a_mesh(what, advice));
    }
    let is_gcode =
        text.starts_with(';') || head.has_line(&["g0", "g1", "g28", "g90", "m104", "m140"]);
    is_gcode.then(|| not_a_mesh("a sliced job (G-code)", SLICED))
}

/// The best guess at a file that no format claims.
fn unclaimed(head: &Head) -> Error {
    let is_point = |line: &&str| {
        line.split([' ', '\t', ',', ';'])
            .filter(|field| field.parse::<f64>().is_ok())
            .count()
            >= 3
    };
    if !head.is_text {
        not_a_mesh(
            &format!(
                "not a mesh in a format that Meshloupe reads ({})",
                readable::alternatives(Format::all().map(|format| format.name))
            ),
            EXPORT,
        )
    } else if head.has_line(&["newmtl"]) {
        not_a_mesh(
            "an OBJ file's material library",
            "Open the .obj file beside it",
        )
    } else if head.text.lines().take(4).filter(is_point).count() >= 3 {
        not_a_mesh(
            "a list of points (a point cloud), with no surface",
            RECONSTRUCT,
        )
    } else {
        not_a_mesh("plain text, not a mesh", NOT_3D)
    }
}
