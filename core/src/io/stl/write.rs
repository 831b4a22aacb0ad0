//! Writes STL, as binary or as text.

use super::binary::{COLOR_BIT, RECORD_BYTES, TITLE_BYTES, VECTOR_BYTES};
use crate::base::CHUNK_LEN;
use crate::geometry::triangle;
use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles};
use crate::mesh::{NO_COLOR, TriangleId};
use crate::scene::Scene;
use glam::Vec3;
use rayon::prelude::*;
use std::io::{Result, Write};

/// The key of the metadata entry that holds a binary file's title.
pub(super) const HEADER_KEY: &str = "Description";

/// Returns a triangle's normal and its three corners.
fn facet(flat: &FlatMesh, id: TriangleId) -> [Vec3; 4] {
    let points = flat.geometry.mesh.points(id);
    [triangle::normal(points), points[0], points[1], points[2]].map(|vector| vector.as_vec3())
}

pub(super) fn write_binary(flat: &FlatMesh, files: &mut OutputFiles) -> Result<()> {
    let out = &mut files.bytes;
    let triangles = flat.geometry.mesh.triangles.len();
    out.extend(title(flat.scene));
    out.extend((triangles as u32).to_le_bytes());
    let start = out.len();
    out.resize(start + RECORD_BYTES * triangles, 0);
    out[start..]
        .par_chunks_exact_mut(RECORD_BYTES)
        .with_min_len(CHUNK_LEN)
        .enumerate()
        .for_each(|(id, record)| fill_record(flat, TriangleId::at(id), record));
    Ok(())
}

/// Returns the title field, which is padded with zeros.
fn title(scene: &Scene) -> [u8; TITLE_BYTES] {
    let entry = scene.metadata.iter().find(|(key, _)| key == HEADER_KEY);
    let text = one_line(entry.map_or("", |(_, value)| value));
    // Other readers take "COLOR=" for the other colour convention, and "solid" for a text file.
    let mut text = text.replace("COLOR=", "COLOR ");
    if text.to_ascii_lowercase().starts_with("solid") {
        text.insert(0, ' ');
    }
    text.truncate(text.floor_char_boundary(TITLE_BYTES));
    let mut field = [0; TITLE_BYTES];
    field[..text.len()].copy_from_slice(text.as_bytes());
    field
}

/// Fills a triangle's record, which starts as zeros. Its colour follows VisCAM's convention.
#[inline]
fn fill_record(flat: &FlatMesh, id: TriangleId, record: &mut [u8]) {
    let numbers = facet(flat, id).map(|vector| vector.to_array().map(f32::to_le_bytes));
    record[..VECTOR_BYTES].copy_from_slice(numbers.as_flattened().as_flattened());
    let color = flat.scene.colors_of(&flat.geometry.attributes, id)[0];
    if color != NO_COLOR {
        // Each channel is rounded to five bits.
        let [r, g, b, _] = color.map(|channel| (u16::from(channel) * 31 + 127) / 255);
        let word = COLOR_BIT | r << 10 | g << 5 | b;
        record[VECTOR_BYTES..].copy_from_slice(&word.to_le_bytes());
    }
}

/// Writes text STL, with one solid for each run of triangles that are in the same set.
pub(super) fn write_text(flat: &FlatMesh, files: &mut OutputFiles) -> Result<()> {
    let out = &mut files.bytes;
    let sets = &flat.geometry.attributes.sets;
    let ids: Vec<TriangleId> = flat.geometry.mesh.triangle_ids().collect();
    for solid in ids.chunk_by(|&a, &b| sets.get(a) == sets.get(b)) {
        let mut name = one_line(flat.name_at(solid[0]));
        // These words would make the name pass for a facet.
        if name.to_ascii_lowercase().contains("facet normal") {
            name = name.replace(' ', "_");
        }
        writeln!(out, "solid {name}")?;
        for &id in solid {
            let [normal, corners @ ..] = facet(flat, id);
            writeln!(out, "  facet normal {} {} {}", normal.x, normal.y, normal.z)?;
            writeln!(out, "    outer loop")?;
            for corner in corners {
                writeln!(out, "      vertex {} {} {}", corner.x, corner.y, corner.z)?;
            }
            writeln!(out, "    endloop\n  endfacet")?;
        }
        writeln!(out, "endsolid {name}")?;
    }
    Ok(())
}
