//! Writes OBJ, with a material library and textures beside it if the model has them.

use crate::base::Interner;
use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles};
use crate::mesh::{CornerId, Mesh, NO_COLOR, Rgba, TriangleId, WHITE};
use crate::scene::{Geometry, Material};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{Result, Write};

/// Converts a colour channel to the range from 0 to 1.
fn unit(channel: u8) -> f32 {
    f32::from(channel) / 255.0
}

pub(super) fn write(flat: &FlatMesh, output: &mut OutputFiles) -> Result<()> {
    let Geometry {
        mesh,
        attributes,
        name,
        ..
    } = &flat.geometry;
    let vertex_colors = flat.vertex_colors();
    // The faces are made first, because they decide which materials, UVs and normals come before
    // them in the file.
    let mut faces = FaceWriter {
        flat,
        text: Vec::new(),
        library: Library::default(),
        uvs: Interner::with_capacity(0),
        normals: Interner::with_capacity(0),
    };
    faces.write_all(vertex_colors.as_deref())?;

    let mut out = b"# Meshloupe: millimetres, Z up\n".to_vec();
    for (key, value) in &flat.scene.metadata {
        writeln!(out, "#meta {}", one_line(&format!("{key}: {value}")))?;
    }
    if !faces.library.materials.is_empty() {
        let bytes = faces.library.write(flat, output)?;
        writeln!(out, "mtllib {}", output.add_sidecar(".mtl", bytes))?;
    }
    if attributes.set_names.is_empty() && !name.is_empty() {
        writeln!(out, "o {}", one_line(name))?;
    }
    write_positions(&mut out, mesh, vertex_colors.as_deref())?;
    for uv in &faces.uvs.keys {
        let [u, v, _] = uv.map(f32::from_bits);
        writeln!(out, "vt {u} {v}")?;
    }
    for normal in &faces.normals.keys {
        let [x, y, z] = normal.map(f32::from_bits);
        writeln!(out, "vn {x} {y} {z}")?;
    }
    out.extend(faces.text);
    for [from, to] in &mesh.lines {
        writeln!(out, "l {} {}", from.0 + 1, to.0 + 1)?;
    }
    output.bytes = out;
    Ok(())
}

fn write_positions(out: &mut Vec<u8>, mesh: &Mesh, colors: Option<&[Rgba]>) -> Result<()> {
    for (vertex, position) in mesh.positions.iter().enumerate() {
        write!(out, "v {} {} {}", position.x, position.y, position.z)?;
        match colors.map_or(NO_COLOR, |colors| colors[vertex]) {
            NO_COLOR => writeln!(out)?,
            [r, g, b, _] => writeln!(out, " {:.4} {:.4} {:.4}", unit(r), unit(g), unit(b))?,
        }
    }
    Ok(())
}

/// Writes the faces, and collects the materials, UVs and normals that they use.
struct FaceWriter<'a> {
    flat: &'a FlatMesh<'a>,
    text: Vec<u8>,
    library: Library,
    /// The distinct UVs, as the bits of their floats and a zero.
    uvs: Interner<[u32; 3]>,
    /// The distinct normals, as the bits of their floats.
    normals: Interner<[u32; 3]>,
}

impl FaceWriter<'_> {
    /// Writes every face, with an `o` or a `usemtl` wherever the set or the material changes.
    fn write_all(&mut self, vertex_colors: Option<&[Rgba]>) -> Result<()> {
        let flat = self.flat;
        let attributes = &flat.geometry.attributes;
        let mut names = UniqueNames::default();
        let set_names: Vec<String> = attributes
            .set_names
            .iter()
            .map(|name| names.claim(name, "Object"))
            .collect();
        let mut current_set = None;
        let mut current_material = None;
        for corners in flat.faces() {
            let triangle = corners[0].triangle();
            let set = attributes.sets.get(triangle);
            if set != current_set {
                let name = set.map_or("", |set| &set_names[set as usize]);
                writeln!(self.text, "o {name}")?;
                current_set = set;
            }
            let material = self.library.material_for(flat, triangle, vertex_colors);
            if material != current_material {
                let name = material.map_or("(null)", |index| &self.library.materials[index].name);
                writeln!(self.text, "usemtl {name}")?;
                current_material = material;
            }
            write!(self.text, "f")?;
            for corner in corners {
                self.write_corner(corner)?;
            }
            writeln!(self.text)?;
        }
        Ok(())
    }

    fn write_corner(&mut self, corner: CornerId) -> Result<()> {
        let Geometry {
            mesh, attributes, ..
        } = &self.flat.geometry;
        let triangle = corner.triangle();
        let side = corner.slot();
        let vertex = mesh.vertex_at(corner).0 + 1;
        let uv = attributes
            .uvs
            .get(triangle)
            .map(|uvs| number_in(&mut self.uvs, uvs[side].extend(0.0)));
        let normal = attributes
            .normals
            .get(triangle)
            .map(|normals| number_in(&mut self.normals, normals[side]));
        match (uv, normal) {
            (None, None) => write!(self.text, " {vertex}"),
            (Some(uv), None) => write!(self.text, " {vertex}/{uv}"),
            (None, Some(normal)) => write!(self.text, " {vertex}//{normal}"),
            (Some(uv), Some(normal)) => write!(self.text, " {vertex}/{uv}/{normal}"),
        }
    }
}

/// Returns a vector's number in a list, counted from 1 as in OBJ. A new vector is added.
fn number_in(list: &mut Interner<[u32; 3]>, vector: Vec3) -> u32 {
    1 + list.index(vector.to_array().map(f32::to_bits))
}

/// Makes names unique, because OBJ tells things apart by name alone.
#[derive(Default)]
struct UniqueNames {
    taken: FxHashSet<String>,
    /// The number of the latest copy of each name.
    copies: FxHashMap<String, usize>,
}

impl UniqueNames {
    /// Returns `name`, or `fallback` if that is empty. A name that is taken gets a number.
    fn claim(&mut self, name: &str, fallback: &str) -> String {
        let mut name = one_line(name);
        if name.is_empty() {
            name = fallback.to_owned();
        }
        let copies = self.copies.entry(name.clone()).or_insert(1);
        let mut unique = name.clone();
        while !self.taken.insert(unique.clone()) {
            *copies += 1;
            unique = format!("{name} ({copies})");
        }
        unique
    }
}

/// The materials to write to the MTL file.
#[derive(Default)]
struct Library {
    materials: Vec<Material>,
    /// The place in `materials` of each pair of a scene's material and a colour.
    index: FxHashMap<(Option<u32>, Rgba), usize>,
    names: UniqueNames,
}

impl Library {
    /// Returns the material for a triangle, if it needs one. Each colour that the vertices cannot
    /// carry becomes a material.
    fn material_for(
        &mut self,
        flat: &FlatMesh,
        triangle: TriangleId,
        vertex_colors: Option<&[Rgba]>,
    ) -> Option<usize> {
        let Geometry {
            mesh, attributes, ..
        } = &flat.geometry;
        let vertices = mesh.triangles[triangle];
        let vertices_carry_colors = vertex_colors
            .is_some_and(|colors| vertices.iter().all(|&vertex| colors[vertex] != NO_COLOR));
        let source = flat.scene.material_of(attributes, triangle);
        let color = if vertices_carry_colors {
            source.map_or(NO_COLOR, |source| source.color)
        } else {
            flat.scene.colors_of(attributes, triangle)[0]
        };
        if source.is_none() && color == NO_COLOR {
            return None;
        }
        let key = (attributes.materials.get(triangle), color);
        if let Some(&known) = self.index.get(&key) {
            return Some(known);
        }
        let added = self.add(source, color);
        self.index.insert(key, added);
        Some(added)
    }

    fn add(&mut self, source: Option<&Material>, color: Rgba) -> usize {
        let [r, g, b, _] = color;
        let name = source.map_or("", |source| &source.name);
        self.materials.push(Material {
            name: self
                .names
                .claim(name, &format!("color_{r:02x}{g:02x}{b:02x}")),
            color,
            texture: source.and_then(|source| source.texture),
        });
        self.materials.len() - 1
    }

    /// Returns the text of the MTL file, and adds its textures to `output`.
    fn write(&self, flat: &FlatMesh, output: &mut OutputFiles) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for material in &self.materials {
            writeln!(out, "newmtl {}", material.name)?;
            if material.color != NO_COLOR || material.texture.is_some() {
                let color = if material.color == NO_COLOR {
                    WHITE
                } else {
                    material.color
                };
                let [r, g, b, opacity] = color.map(unit);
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
