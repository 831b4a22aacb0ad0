//! The values that options take, and the help that comes from the core's tables.

use clap::builder::{PathBufValueParser, TypedValueParser};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::io::Target;
use meshloupe_core::project::Opener;
use meshloupe_core::slice::Plane;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The lengths that a side of a picture may have. The message in [`picture_size`] repeats them.
const PICTURE_SIDES_PX: RangeInclusive<u32> = 16..=8192;

pub fn long_about() -> String {
    format!(
        "See whether a part will print, where it is broken, and what changed at the last save.\n\nReads {}.",
        Opener::format_names()
    )
}

/// Returns the extensions that can be written, as in `stl, obj or 3mf`.
pub fn written_extensions() -> String {
    let mut extensions: Vec<_> = Target::all().map(|target| target.extension).collect();
    extensions.dedup();
    readable::alternatives(extensions)
}

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns the parser for an output that can only be a file. It keeps `-` from making a file of that name.
pub fn output_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if is_standard_output(&path) {
            Err("this cannot go to standard output; name a file")
        } else {
            Ok(path)
        }
    })
}

/// Parses a width and a height, such as `1280x800`.
pub fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    if let Some((width, height)) = text.split_once(['x', 'X', '×'])
        && let Some(width) = picture_side(width)
        && let Some(height) = picture_side(height)
    {
        return Ok([width, height]);
    }
    Err("expected two sizes from 16 to 8192 pixels, such as 1280x800")
}

fn picture_side(text: &str) -> Option<u32> {
    let side = text.trim().parse().ok()?;
    PICTURE_SIDES_PX.contains(&side).then_some(side)
}

/// Parses an axis and a position along it, such as `z=5`.
pub fn plane(text: &str) -> Result<Plane, &'static str> {
    if let Some((axis, position)) = text.split_once('=')
        && let Some(axis) = axis_index(axis)
        && let Ok(position_mm) = position.parse::<f64>()
        && position_mm.is_finite()
    {
        return Ok(Plane { axis, position_mm });
    }
    Err("expected an axis and a position in mm, such as z=5")
}

fn axis_index(name: &str) -> Option<usize> {
    ["x", "y", "z"]
        .iter()
        .position(|axis| axis.eq_ignore_ascii_case(name))
}

/// Parses a height above the bed in mm.
pub fn height(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse::<f64>() {
        Ok(mm) if mm >= 0.0 && mm.is_finite() => Ok(mm),
        _ => Err("expected a height above the bed in mm, such as 4.2"),
    }
}
