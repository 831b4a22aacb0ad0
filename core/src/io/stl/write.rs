//! Writing STL.

use super::binary::COLOR_BIT;
use crate::base::CHUNK_LEN;
use crate::geometry::triangle;
use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles};
use crate::mesh::NO_COLOR;
use glam::Vec3;
use rayon::prelude::*;
use std::io::{Result, Write};

/// The metadata entry that a binary header's text is kept under.
pub(super) const HEADER_KEY: &str = "Description";

fn facet(flat: &FlatMesh, id: u32) -> [Vec3; 4] {
    let points = flat.geometry.mesh.points(id);
    [triangle::normal(points), points[0], points[1], points[2]].map(|vector| vector.as_vec3())
}

/// Colours follow the VisCAM convention.
pub(super) fn write_binary(flat: &FlatMesh, files: &mut OutputFiles) -> Result<()> {
    let out = &mut files.bytes;
    let title = flat
        .scene
        .metadata
        .iter()
        .find(|entry| entry.0 == HEADER_KEY)
        .map_or("", |entry| &entry.1);
    // Other readers take these for a text file or for the other colour convention.
    let title = one_line(title).replace("COLOR=", "COLOR ");
    let title = if title.to_ascii_lowercase().starts_with("solid") {
        format!(" {title}")
    } else {
        title
    };
    out.extend(
        title[..title.floor_char_boundary(80)]
            .bytes()
            .chain(std::iter::repeat(0))
            .take(80),
    );
    out.extend((flat.geometry.mesh.triangles.len() as u32).to_le_bytes());
    let start = out.len();
    out.resize(start + 50 * flat.geometry.mesh.triangles.len(), 0);
    out[start..]
        .par_chunks_exact_mut(50)
        .with_min_len(CHUNK_LEN)
        .enumerate()
        .for_each(|(id, record)| {
            let numbers =
                facet(flat, id as u32).map(|vector| vector.to_array().map(f32::to_le_bytes));
            record[..48].copy_from_slice(numbers.as_flattened().as_flattened());
            let color = flat.scene.colors_of(&flat.geometry.attributes, id as u32)[0];
            if color != NO_COLOR {
                let [r, g, b, _] = color.map(|channel| (u16::from(channel) * 31 + 127) / 255);
                record[48..].copy_from_slice(&(COLOR_BIT | r << 10 | g << 5 | b).to_le_bytes());
            }
        });
    Ok(())
}

/// Each run of one set is a solid.
pub(super) fn write_text(flat: &FlatMesh, files: &mut OutputFiles) -> Result<()> {
    let out = &mut files.bytes;
    let ids: Vec<u32> = flat.geometry.mesh.triangle_ids().collect();
    for solid in ids.chunk_by(|&a, &b| {
        flat.geometry.attributes.sets.get(a) == flat.geometry.attributes.sets.get(b)
    }) {
        // These words would make the name pass for a facet.
        let name = one_line(flat.name_at(solid[0]));
        let name = if name.to_ascii_lowercase().contains("facet normal") {
            name.replace(' ', "_")
        } else {
            name
        };
        writeln!(out, "solid {name}")?;
        for &id in solid {
            let [normal, corners @ ..] = facet(flat, id);
            writeln!(
                out,
                "  facet normal {} {} {}\n    outer loop",
                normal.x, normal.y, normal.z
            )?;
            corners.iter().try_for_each(|corner| {
                writeln!(out, "      vertex {} {} {}", corner.x, corner.y, corner.z)
            })?;
            writeln!(out, "    endloop\n  endfacet")?;
        }
        writeln!(out, "endsolid {name}")?;
    }
    Ok(())
}
