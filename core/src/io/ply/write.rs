//! Writing binary PLY, with textures beside it.

use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles, SplitVertices};
use crate::mesh::{NO_COLOR, Rgba, UNCOLORED};
use glam::Vec3;
use std::io::{Result, Write};

const COLOR_PROPERTIES: &str =
    "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";

pub(super) fn write(flat: &FlatMesh, output: &mut OutputFiles) -> Result<()> {
    let (scene, mesh, attributes) = (flat.scene, &flat.geometry.mesh, &flat.geometry.attributes);
    let colors = |triangle: u32| scene.colors_of(attributes, triangle);
    let has_colors = mesh
        .triangle_ids()
        .any(|triangle| colors(triangle) != [NO_COLOR; 3]);
    let colors_on_faces = has_colors
        && flat.vertex_colors().is_none()
        && mesh
            .triangle_ids()
            .all(|triangle| colors(triangle) == [colors(triangle)[0]; 3]);
    let (colors_on_vertices, has_normals, has_uvs) = (
        has_colors && !colors_on_faces,
        !attributes.normals.is_empty(),
        !attributes.uvs.is_empty(),
    );
    let or_grey = |color: Rgba| if color == NO_COLOR { UNCOLORED } else { color };
    let split = SplitVertices::new(mesh, |corner| {
        let (triangle, side) = (corner / 3, corner as usize % 3);
        let normal = attributes
            .normals
            .get(triangle)
            .map_or(Vec3::ZERO, |normals| normals[side]);
        (
            normal.to_array().map(f32::to_bits),
            if colors_on_vertices {
                colors(triangle)[side]
            } else {
                NO_COLOR
            },
        )
    });
    let is_single = mesh
        .positions
        .iter()
        .all(|position| position.as_vec3().as_dvec3() == *position);
    let faces: Vec<_> = flat.faces().collect();
    let has_long_lists = faces.iter().any(|corners| corners.len() > 127);
    let length_type = if has_long_lists { "int" } else { "uchar" };

    let mut out = b"ply\nformat binary_little_endian 1.0\n".to_vec();
    for (key, value) in &scene.metadata {
        let line = if key == "Comment" {
            one_line(value)
        } else {
            one_line(&format!("{key}: {value}"))
        };
        // Some readers look for this word anywhere in a line.
        writeln!(
            out,
            "comment {}",
            line.replace("end_header", "end header")
                .replace("TextureFile", "Texture file")
        )?;
    }
    let mut textures: Vec<usize> = mesh
        .triangle_ids()
        .filter_map(|triangle| scene.texture_of(attributes, triangle))
        .collect();
    let needs_numbers = textures.len() < mesh.triangles.len()
        || textures.iter().any(|&texture| texture != textures[0]);
    textures.sort_unstable();
    textures.dedup();
    let needs_numbers = needs_numbers && !textures.is_empty();
    textures.iter().try_for_each(|&texture| {
        writeln!(
            out,
            "comment TextureFile {}",
            output.add_texture(scene, texture)
        )
    })?;
    writeln!(out, "element vertex {}", split.vertices.len())?;
    ["x", "y", "z"].iter().try_for_each(|axis| {
        writeln!(
            out,
            "property {} {axis}",
            if is_single { "float" } else { "double" }
        )
    })?;
    let header = [
        (
            has_normals,
            "property float nx\nproperty float ny\nproperty float nz\n".to_owned(),
        ),
        (colors_on_vertices, COLOR_PROPERTIES.into()),
        (
            true,
            format!(
                "element face {}\nproperty list {length_type} int vertex_indices\n",
                faces.len()
            ),
        ),
        (
            has_uvs,
            format!("property list {length_type} float texcoord\n"),
        ),
        (needs_numbers, "property int texnumber\n".into()),
        (colors_on_faces, COLOR_PROPERTIES.into()),
        (
            !mesh.lines.is_empty(),
            format!(
                "element edge {}\nproperty int vertex1\nproperty int vertex2\n",
                mesh.lines.len()
            ),
        ),
        (true, "end_header\n".into()),
    ];
    header
        .iter()
        .filter(|lines| lines.0)
        .for_each(|lines| out.extend(lines.1.bytes()));

    for &(vertex, (normal, color)) in &split.vertices {
        for coordinate in mesh.position(vertex).to_array() {
            if is_single {
                out.extend((coordinate as f32).to_le_bytes())
            } else {
                out.extend(coordinate.to_le_bytes())
            }
        }
        out.extend(
            normal
                .iter()
                .filter(|_| has_normals)
                .flat_map(|bits| bits.to_le_bytes()),
        );
        out.extend(or_grey(color).iter().filter(|_| colors_on_vertices));
    }
    let length = |length: usize| {
        (length as u32)
            .to_le_bytes()
            .into_iter()
            .take(if has_long_lists { 4 } else { 1 })
    };
    for corners in &faces {
        let triangle = corners[0] / 3;
        out.extend(
            length(corners.len()).chain(
                corners
                    .iter()
                    .flat_map(|&corner| split.of_corner[corner as usize].to_le_bytes()),
            ),
        );
        if has_uvs {
            let uv = |&corner: &u32| {
                attributes.uvs.get(corner / 3).unwrap_or_default()[corner as usize % 3].to_array()
            };
            out.extend(
                length(2 * corners.len())
                    .chain(corners.iter().flat_map(uv).flat_map(f32::to_le_bytes)),
            );
        }
        if needs_numbers {
            let number = scene
                .texture_of(attributes, triangle)
                .and_then(|texture| textures.binary_search(&texture).ok());
            out.extend(number.map_or(-1, |number| number as i32).to_le_bytes());
        }
        out.extend(
            or_grey(colors(triangle)[0])
                .iter()
                .filter(|_| colors_on_faces),
        );
    }
    out.extend(
        mesh.lines
            .as_flattened()
            .iter()
            .flat_map(|vertex| vertex.to_le_bytes()),
    );
    output.bytes = out;
    Ok(())
}
