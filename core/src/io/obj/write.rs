//! Writing OBJ, with a material library and textures beside it when the model has them.

use crate::base::Interner;
use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles};
use crate::mesh::{NO_COLOR, Rgba, WHITE};
use crate::scene::Material;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{Result, Write};

fn unit(channel: u8) -> f32 {
    f32::from(channel) / 255.0
}

pub(super) fn write(flat: &FlatMesh, output: &mut OutputFiles) -> Result<()> {
    let (mesh, attributes) = (&flat.geometry.mesh, &flat.geometry.attributes);
    let vertex_colors = flat.vertex_colors();
    let mut library = Library::default();
    let (mut uvs, mut normals) = (Interner::with_capacity(0), Interner::with_capacity(0));
    let (mut faces, mut current) = (Vec::new(), (None, None));
    let mut set_names = UniqueNames::default();
    let set_names: Vec<_> = attributes
        .set_names
        .iter()
        .map(|name| set_names.claim(name, "Object"))
        .collect();
    for corners in flat.faces() {
        let triangle = corners[0] / 3;
        let (set, material) = (
            attributes.sets.get(triangle),
            library.material_for(flat, triangle, vertex_colors.as_deref()),
        );
        if set != current.0 {
            writeln!(
                faces,
                "o {}",
                set.map_or("", |set| &set_names[set as usize])
            )?;
        }
        if material != current.1 {
            writeln!(
                faces,
                "usemtl {}",
                material.map_or("(null)", |material| &library.materials[material].name)
            )?;
        }
        current = (set, material);
        write!(faces, "f")?;
        for corner in corners {
            let (triangle, side) = (corner / 3, corner as usize % 3);
            let uv = attributes
                .uvs
                .get(triangle)
                .map(|uv| 1 + uvs.index(uv[side].extend(0.0).to_array().map(f32::to_bits)));
            let normal = attributes
                .normals
                .get(triangle)
                .map(|normal| 1 + normals.index(normal[side].to_array().map(f32::to_bits)));
            let vertex = mesh.vertex_at(corner) + 1;
            match (uv, normal) {
                (None, None) => write!(faces, " {vertex}"),
                (Some(uv), None) => write!(faces, " {vertex}/{uv}"),
                (None, Some(normal)) => write!(faces, " {vertex}//{normal}"),
                (Some(uv), Some(normal)) => write!(faces, " {vertex}/{uv}/{normal}"),
            }?;
        }
        writeln!(faces)?;
    }

    let mut out = b"# Meshloupe: millimetres, Z up\n".to_vec();
    flat.scene.metadata.iter().try_for_each(|(key, value)| {
        writeln!(out, "#meta {}", one_line(&format!("{key}: {value}")))
    })?;
    if !library.materials.is_empty() {
        let bytes = library.write(flat, output)?;
        writeln!(out, "mtllib {}", output.add_sidecar(".mtl", bytes))?;
    }
    if attributes.set_names.is_empty() && !flat.geometry.name.is_empty() {
        writeln!(out, "o {}", one_line(&flat.geometry.name))?;
    }
    for (vertex, position) in mesh.positions.iter().enumerate() {
        write!(out, "v {} {} {}", position.x, position.y, position.z)?;
        match vertex_colors
            .as_ref()
            .map(|colors| colors[vertex])
            .filter(|&color| color != NO_COLOR)
        {
            Some([r, g, b, _]) => writeln!(out, " {:.4} {:.4} {:.4}", unit(r), unit(g), unit(b))?,
            None => writeln!(out)?,
        }
    }
    uvs.keys
        .iter()
        .map(|uv| uv.map(f32::from_bits))
        .try_for_each(|[u, v, _]| writeln!(out, "vt {u} {v}"))?;
    normals
        .keys
        .iter()
        .map(|normal| normal.map(f32::from_bits))
        .try_for_each(|[x, y, z]| writeln!(out, "vn {x} {y} {z}"))?;
    out.extend(faces);
    mesh.lines
        .iter()
        .try_for_each(|[from, to]| writeln!(out, "l {} {}", from + 1, to + 1))?;
    output.bytes = out;
    Ok(())
}

/// OBJ tells things apart by name alone.
#[derive(Default)]
struct UniqueNames {
    taken: FxHashSet<String>,
    copies: FxHashMap<String, usize>,
}

impl UniqueNames {
    fn claim(&mut self, name: &str, fallback: &str) -> String {
        let name = Some(one_line(name))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| fallback.to_owned());
        let (copies, mut unique) = (self.copies.entry(name.clone()).or_insert(1), name.clone());
        while !self.taken.insert(unique.clone()) {
            *copies += 1;
            unique = format!("{name} ({copies})");
        }
        unique
    }
}

#[derive(Default)]
struct Library {
    materials: Vec<Material>,
    index: FxHashMap<(Option<u32>, Rgba), usize>,
    names: UniqueNames,
}

impl Library {
    /// Colours that the vertices cannot carry become a material each.
    fn material_for(
        &mut self,
        flat: &FlatMesh,
        triangle: u32,
        vertex_colors: Option<&[Rgba]>,
    ) -> Option<usize> {
        let is_colored = |colors: &[Rgba]| {
            flat.geometry.mesh.triangles[triangle as usize]
                .iter()
                .all(|&vertex| colors[vertex as usize] != NO_COLOR)
        };
        let colors_on_vertices = vertex_colors.is_some_and(is_colored);
        let attributes = &flat.geometry.attributes;
        let own = flat.scene.material_of(attributes, triangle);
        let color = if colors_on_vertices {
            own.map_or(NO_COLOR, |own| own.color)
        } else {
            flat.scene.colors_of(attributes, triangle)[0]
        };
        (own.is_some() || color != NO_COLOR).then(|| {
            *self
                .index
                .entry((attributes.materials.get(triangle), color))
                .or_insert_with(|| {
                    let [r, g, b, _] = color;
                    let name = self.names.claim(
                        own.map_or("", |own| &own.name),
                        &format!("color_{r:02x}{g:02x}{b:02x}"),
                    );
                    self.materials.push(Material {
                        name,
                        color,
                        texture: own.and_then(|own| own.texture),
                    });
                    self.materials.len() - 1
                })
        })
    }

    fn write(&self, flat: &FlatMesh, output: &mut OutputFiles) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for material in &self.materials {
            writeln!(out, "newmtl {}", material.name)?;
            if material.color != NO_COLOR || material.texture.is_some() {
                let [r, g, b, opacity] = if material.color == NO_COLOR {
                    WHITE
                } else {
                    material.color
                }
                .map(unit);
                writeln!(out, "Kd {r:.4} {g:.4} {b:.4}\nd {opacity:.4}")?;
            }
            if let Some(texture) = material.texture {
                writeln!(out, "map_Kd {}", output.add_texture(flat.scene, texture))?;
            }
            writeln!(out)?;
        }
        Ok(out)
    }
}
