//! The values that options take, and the help that come from the core's tables.

use clap::builder::{PathBufValueParser, TypedValueParser};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::io::Target;
use meshloupe_core::project::Opener;
use meshloupe_core::slice::Plane;
use std::path::{Path, PathBuf};

pub fn long_about() -> String {
    format!(
        "See whether a part will print, where it is broken, and what changed at the last save.\n\nReads {}.",
        Opener::format_names()
    )
}

/// `stl, obj or 3mf`.
pub fn written_extensions() -> String {
    let mut extensions: Vec<_> = Target::all().map(|target| target.extension).collect();
    extensions.dedup();
    readable::alternatives(extensions)
}

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// For an output that can only be a file. It keeps `-` from making a file of that name.
pub fn output_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if is_standard_output(&path) {
            Err("this cannot go to standard output; name a file")
        } else {
            Ok(path)
        }
    })
}

pub fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |side: &str| {
        side.trim()
            .parse()
            .ok()
            .filter(|side| (16..=8192).contains(side))
    };
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected two sizes from 16 to 8192 pixels, such as 1280x800")
}

pub fn plane(text: &str) -> Result<Plane, &'static str> {
    let plane = text.split_once('=').and_then(|(axis, position)| {
        let axis = ["x", "y", "z"]
            .iter()
            .position(|name| name.eq_ignore_ascii_case(axis))?;
        Some(Plane {
            axis,
            position_mm: position.parse().ok().filter(|mm: &f64| mm.is_finite())?,
        })
    });
    plane.ok_or("expected an axis and a position in mm, such as z=5")
}

pub fn height(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|mm: &f64| *mm >= 0.0 && mm.is_finite())
        .ok_or("expected a height above the bed in mm, such as 4.2")
}
