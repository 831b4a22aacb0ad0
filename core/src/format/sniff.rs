//! What a file really is, from its first bytes and its length.

use super::{stl, text};
use crate::{Error, Result};
use std::io::Read;

pub(super) const HEAD_BYTES: u64 = 1 << 16;

pub(super) enum Content {
    BinaryStl,
    TextStl,
    Obj,
    Zip,
    Ply,
    Gltf,
}

const EXPORT: &str = "Export it as STL or 3MF from the program that made it";
const UNPACK: &str = "Unpack it and open the mesh inside";
const NOT_3D: &str = "Open the model's STL, OBJ, 3MF, PLY or glTF file instead";
const SLICED: &str = "It holds printer moves and no mesh; open the model that it was sliced from";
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
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive or a compressed Blender project", EXPORT),
    (b"BLENDER", "a Blender project", EXPORT),
    (b"Kaydara FBX", "an FBX scene", EXPORT),
    (b"3D Geometry File Format", "a Rhino model", EXPORT),
    (b"\xd0\xcf\x11\xe0", "a CAD program's own document", EXPORT),
    (b"DRACO", "a Draco-compressed mesh", "Export it again without compression"),
    (b"GCDE", "a sliced job (binary G-code)", SLICED),
    (b"LASF", "a LAS point cloud", "Build a surface from it first, for example in MeshLab"),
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
    ("version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to fetch the real file"),
    (
        "iso-10303-21",
        "a STEP file, which holds exact CAD surfaces and no triangles",
        "Export it as STL or 3MF from your CAD program",
    ),
    ("; fbx", "an FBX scene", EXPORT),
    ("#vrml", "a VRML scene", EXPORT),
    ("#usda", "a USD scene", EXPORT),
    ("# .pcd", "a PCD point cloud", "Build a surface from it first, for example in MeshLab"),
];

fn not_a_mesh(what: &str, advice: &str) -> Error {
    Error::NotAMesh(format!("this is {what}. {advice}"))
}

pub(super) fn identify(head: &[u8], length: u64) -> Result<Content> {
    if head.is_empty() {
        return Err(Error::Empty);
    }
    if stl::has_exact_length(head, length) {
        return Ok(Content::BinaryStl);
    }
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        return Ok(Content::Zip);
    }
    if head.starts_with(b"glTF") {
        return Ok(Content::Gltf);
    }
    let mut decoded = Vec::new();
    text::decode(head).read_to_end(&mut decoded)?;
    let text = String::from_utf8_lossy(decoded.trim_ascii_start()).to_ascii_lowercase();
    if text
        .strip_prefix("ply")
        .is_some_and(|rest| rest.starts_with(char::is_whitespace) && rest.contains("format"))
    {
        return Ok(Content::Ply);
    }
    let has_word = |word: &str| text.split_ascii_whitespace().take(200).any(|found| found == word);
    let is_text = !decoded.iter().take(4096).any(|&byte| byte < 9);
    if (has_word("facet") || has_word("outer"))
        && has_word("vertex")
        && (text.starts_with("solid") || text.starts_with("facet"))
    {
        return Ok(Content::TextStl);
    }
    if !is_text && stl::begins_with_triangles(head) {
        return Ok(Content::BinaryStl);
    }
    if let Some((_, what, advice)) = SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature)) {
        return Err(not_a_mesh(what, advice));
    }
    match is_text || text.starts_with(['#', 'v']) && text.contains("\nv ") {
        true => identify_text(&text, length),
        false if head.iter().all(|&byte| byte == 0) => Err(not_a_mesh(
            "an unfinished save or download: it holds only zeros",
            "Save or download it again",
        )),
        false if length < 134 => stl::identify_stub(head),
        false => {
            Err(not_a_mesh("not a mesh in a format that Meshloupe reads (STL, OBJ, 3MF, PLY, glTF)", EXPORT))
        }
    }
}

fn identify_text(text: &str, length: u64) -> Result<Content> {
    if let Some((_, what, advice)) = OPENINGS.iter().find(|(opening, ..)| text.starts_with(opening)) {
        return Err(not_a_mesh(what, advice));
    }
    let first_words = || text.split(['\n', '\r']).filter_map(|line| line.split_ascii_whitespace().next());
    let has_line = |words: &[&str]| first_words().any(|word| words.contains(&word));
    let is_xyz = |line: &str| {
        line.split([' ', '\t', ',', ';']).filter(|field| field.parse::<f64>().is_ok()).count() >= 3
    };
    match text.chars().next() {
        None if length <= HEAD_BYTES => Err(Error::Empty),
        Some('{') => Ok(Content::Gltf),
        Some('<') if text.contains("<html") || text.contains("<body") => {
            Err(not_a_mesh("a web page (HTML)", DOWNLOAD))
        }
        Some('<') if text.contains("<amf") => Err(not_a_mesh("an AMF file", EXPORT)),
        Some('<') if text.contains("<collada") => Err(not_a_mesh("a COLLADA scene", EXPORT)),
        Some('<') if text.contains("<model") => {
            Err(not_a_mesh("one part of an unpacked 3MF", "Open the .3mf file itself"))
        }
        Some('<') => Err(not_a_mesh(
            "an XML or HTML document, perhaps a server's error page",
            "Download the model again",
        )),
        _ if text.starts_with("solid") || has_line(&["facet", "endsolid"]) => Ok(Content::TextStl),
        _ if has_line(&["g0", "g1", "g28", "g90", "m104", "m140"]) || text.starts_with(';') => {
            Err(not_a_mesh("a sliced job (G-code)", SLICED))
        }
        _ if has_line(&["v", "vn", "vt", "f", "o", "g", "mtllib"]) => Ok(Content::Obj),
        _ if has_line(&["newmtl"]) => {
            Err(not_a_mesh("an OBJ file's material library", "Open the .obj file beside it"))
        }
        _ if first_words().all(|word| word.starts_with('#')) => Ok(Content::Obj),
        _ if first_words().next().is_some_and(|word| word == "off" || word == "coff") => {
            Err(not_a_mesh("an OFF mesh", EXPORT))
        }
        _ if text.lines().take(4).filter(|line| is_xyz(line)).count() >= 3 => Err(not_a_mesh(
            "a list of points (a point cloud), with no surface",
            "Build a surface from it first, for example in MeshLab",
        )),
        _ => Err(not_a_mesh("plain text, not a mesh", NOT_3D)),
    }
}
