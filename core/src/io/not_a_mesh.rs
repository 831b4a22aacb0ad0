//! Explains a file that is not a mesh: it says what the file is, and what the user can do.

use super::sniff::HEAD_BYTES;
use super::{Format, Head};
use crate::base::{Error, readable};

// Several kinds of file share each of these sentences of advice.
const EXPORT: &str = "Export it as STL or 3MF from the program that made it";
const UNPACK: &str = "Unpack it and open the mesh inside";
const NOT_3D: &str = "Open the model's mesh file, such as an STL or 3MF, instead";
const SLICED: &str = "It holds printer moves and no mesh; open the model that it was sliced from";
const RECONSTRUCT: &str = "Build a surface from it first, for example in MeshLab";
const DOWNLOAD: &str =
    "The download gave the page, not the model; use the site's download button or raw link";

/// Each row has the bytes that a file begins with, what the file is then, and the advice.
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

/// These rows are for the start of a text, in lower case.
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

/// These rows are for a tag anywhere in the head of an XML document. The last matches any.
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

/// A text is G-code if a line begins with one of these commands, which move or heat a printer.
const GCODE_COMMANDS: &[&str] = &["g0", "g1", "g28", "g90", "m104", "m140"];

fn explain(what: &str, advice: &str) -> Error {
    Error::NotAMesh(format!("this is {what}. {advice}"))
}

/// Returns an error if the file is plainly something other than a mesh that can be read.
pub(super) fn recognize(head: &Head) -> Option<Error> {
    for (signature, what, advice) in SIGNATURES {
        if head.bytes.starts_with(signature) {
            return Some(explain(what, advice));
        }
    }
    if head.text.is_empty() && head.length <= HEAD_BYTES {
        return Some(Error::Empty);
    }
    if head.bytes.iter().all(|&byte| byte == 0) {
        return Some(explain(
            "an unfinished save or download: it holds only zeros",
            "Save or download it again",
        ));
    }
    if head.is_text {
        recognize_text(head)
    } else {
        None
    }
}

fn recognize_text(head: &Head) -> Option<Error> {
    let text = &head.text;
    for (opening, what, advice) in OPENINGS {
        if text.starts_with(opening) {
            return Some(explain(what, advice));
        }
    }
    if text.starts_with('<') {
        let (_, what, advice) = MARKUP.iter().find(|(tag, ..)| text.contains(tag))?;
        return Some(explain(what, advice));
    }
    let is_gcode = text.starts_with(';') || head.has_line(GCODE_COMMANDS);
    is_gcode.then(|| explain("a sliced job (G-code)", SLICED))
}

/// Returns the best guess at a file that no format claims and that is not recognized.
pub(super) fn guess(head: &Head) -> Error {
    if !head.is_text {
        let formats = readable::alternatives(Format::all().map(|format| format.name));
        let what = format!("not a mesh in a format that Meshloupe reads ({formats})");
        explain(&what, EXPORT)
    } else if head.has_line(&["newmtl"]) {
        explain(
            "an OBJ file's material library",
            "Open the .obj file beside it",
        )
    } else if is_point_list(&head.text) {
        explain(
            "a list of points (a point cloud), with no surface",
            RECONSTRUCT,
        )
    } else {
        explain("plain text, not a mesh", NOT_3D)
    }
}

/// Returns whether three of the first four lines are points, which leaves one for a heading.
fn is_point_list(text: &str) -> bool {
    text.lines().take(4).filter(|line| is_point(line)).count() >= 3
}

/// Returns whether a line has at least three numbers.
fn is_point(line: &str) -> bool {
    let fields = line.split([' ', '\t', ',', ';']);
    fields.filter(|field| field.parse::<f64>().is_ok()).count() >= 3
}
