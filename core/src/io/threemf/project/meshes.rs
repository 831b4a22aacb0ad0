//! The `<mesh>` element of an edited mesh, with the paint and properties that its triangles carry.

use super::changes::Volume;
use crate::base::NONE;
use crate::io::threemf::SCHEMAS;
use crate::io::threemf::markup::{escape, write_sets, write_vertices};
use crate::mesh::{PaintUse, TriangleId};
use crate::scene::{CoatKey, Geometry, Scene};
use std::fmt::{Result, Write};

/// Returns one `<mesh>` of all the volumes. `prefix` is the core namespace's XML prefix with its colon, or is empty.
pub(super) fn mesh_xml(volumes: &[Volume], scene: &Scene, prefix: &str) -> String {
    let mut xml = String::new();
    write_mesh(&mut xml, volumes, scene, prefix).expect("a string can be written to");
    xml
}

fn write_mesh(out: &mut String, volumes: &[Volume], scene: &Scene, prefix: &str) -> Result {
    writeln!(out, "<{prefix}mesh>\n<{prefix}vertices>")?;
    for volume in volumes {
        write_vertices(out, &volume.geometry.mesh, prefix)?;
    }
    writeln!(out, "</{prefix}vertices>\n<{prefix}triangles>")?;
    // PrusaSlicer takes each volume's vertices as one run, so the volumes share none.
    let mut first_vertex = 0;
    for &Volume { geometry, .. } in volumes {
        for triangle in geometry.mesh.triangle_ids() {
            let [a, b, c] = geometry.mesh.triangles[triangle].map(|vertex| first_vertex + vertex.0);
            write!(out, "<{prefix}triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"")?;
            write_paint(out, geometry, triangle, scene)?;
            writeln!(out, "/>")?;
        }
        first_vertex += geometry.mesh.positions.len() as u32;
    }
    writeln!(out, "</{prefix}triangles>")?;
    if let [only] = volumes {
        write_sets(
            out,
            only.geometry,
            &format!(" xmlns:t=\"{SCHEMAS}trianglesets/2021/07\""),
        )?;
    }
    write!(out, "</{prefix}mesh>")
}

/// Writes a triangle's properties and paint, as attributes of its open `<triangle>` tag.
fn write_paint(
    out: &mut String,
    geometry: &Geometry,
    triangle: TriangleId,
    scene: &Scene,
) -> Result {
    let Some(used) = geometry.attributes.paint.get(triangle) else {
        return Ok(());
    };
    let paint = &scene.paints[used.paint as usize];
    if let Some(property) = paint.property {
        for (name, value) in ["pid", "p1", "p2", "p3"]
            .into_iter()
            .zip(property_on(property, used))
        {
            if value != NONE {
                write!(out, " {name}=\"{value}\"")?;
            }
        }
    }
    for coat in &paint.coats {
        if let CoatKey::Attribute(name) = &coat.key {
            write!(
                out,
                " {name}=\"{}\"",
                escape(&coat.code_on(used, geometry.mesh.points(triangle)))
            )?;
        }
    }
    Ok(())
}

/// Returns `[pid, p1, p2, p3]` for a triangle that an edit may have reversed or cut. Each corner takes the entry of the
/// nearest corner of the triangle that was read.
fn property_on(property @ [group, first, second, third]: [u32; 4], used: PaintUse) -> [u32; 4] {
    if second == NONE || third == NONE {
        return property;
    }
    let [a, b, c] = used
        .nearest_corners()
        .map(|corner| [first, second, third][corner]);
    [group, a, b, c]
}
