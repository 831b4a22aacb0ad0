//! The bits of a package that both writers make: the one for plain models, and the one for slicers' projects.

use crate::mesh::Mesh;
use crate::scene::Geometry;
use glam::DAffine3;
use std::fmt::Write as _;
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

pub(super) const PRUSA_NAMESPACE: &str = "http://schemas.slic3r.org/3mf/2017/06";
/// Without this metadata, PrusaSlicer moves only the first volume of an object by its item's transform.
pub(super) const PRUSA_VERSION: &str = "slic3rpe:Version3mf";
/// Deflate's level, of 9. Meshes gain little from the slower ones.
const COMPRESSION_LEVEL: i64 = 3;

pub(super) type PackageWriter = ZipWriter<Cursor<Vec<u8>>>;

pub(super) fn add_entry(zip: &mut PackageWriter, name: &str, bytes: &[u8]) -> std::io::Result<()> {
    let options = SimpleFileOptions::default()
        .compression_level(Some(COMPRESSION_LEVEL))
        .large_file(bytes.len() as u64 >= u32::MAX.into());
    zip.start_file(name, options)?;
    zip.write_all(bytes)
}

/// Returns `text` as XML text. Control characters become spaces: XML has no way to write most of them, and lib3mf
/// refuses the numeric references that would keep a line end in an attribute.
pub(super) fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c < ' ' || "\u{fffe}\u{ffff}".contains(c), " ");
    quick_xml::escape::escape(text).into_owned()
}

/// Returns the twelve numbers of a `transform` attribute.
pub(super) fn transform_text(transform: DAffine3) -> String {
    // Adding zero turns −0 into 0.
    transform
        .to_cols_array()
        .map(|value| (value + 0.0).to_string())
        .join(" ")
}

/// Writes a `<vertex>` for each position. `prefix` is the core namespace's XML prefix with its colon, or is empty.
pub(super) fn write_vertices(out: &mut String, mesh: &Mesh, prefix: &str) -> std::fmt::Result {
    for point in &mesh.positions {
        let [x, y, z] = point.to_array();
        writeln!(out, "<{prefix}vertex x=\"{x}\" y=\"{y}\" z=\"{z}\"/>")?;
    }
    Ok(())
}

/// Writes a geometry's triangle sets. `declaration` is the `xmlns:t` attribute with a space before it, or is empty if
/// the `<model>` declares that prefix already.
pub(super) fn write_sets(
    out: &mut String,
    geometry: &Geometry,
    declaration: &str,
) -> std::fmt::Result {
    let attributes = &geometry.attributes;
    if attributes.set_names.is_empty() {
        return Ok(());
    }
    // The triangles are listed one by one, since lib3mf knows no ranges.
    let mut members = vec![String::new(); attributes.set_names.len()];
    for id in geometry.mesh.triangle_ids() {
        if let Some(set) = attributes.sets.get(id) {
            write!(members[set as usize], "<t:ref index=\"{id}\"/>")?;
        }
    }
    writeln!(out, "<t:trianglesets{declaration}>")?;
    for (index, (name, members)) in attributes.set_names.iter().zip(members).enumerate() {
        if !members.is_empty() {
            let name = escape(if name.is_empty() { "Set" } else { name });
            writeln!(
                out,
                "<t:triangleset name=\"{name}\" identifier=\"set{index}\">{members}</t:triangleset>"
            )?;
        }
    }
    writeln!(out, "</t:trianglesets>")
}
