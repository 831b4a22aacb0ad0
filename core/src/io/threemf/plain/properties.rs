//! The property groups of a plain 3MF, which hold its materials, colours and texture coordinates.

use crate::base::Interner;
use crate::io::threemf::markup::escape;
use crate::mesh::{NO_COLOR, Rgba, TriangleId, UNCOLORED};
use crate::scene::{Geometry, Scene};
use std::fmt::{Result, Write};

/// The resource ids of the two fixed groups. Each texture takes two of the ids that follow, and the objects the rest.
const MATERIALS_ID: usize = 1;
const COLORS_ID: usize = 2;

/// What a triangle shows: a group, and an entry of it for each corner.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Property {
    pub group: usize,
    pub entries: [u32; 3],
}

/// The groups' entries, collected as the triangles are written.
pub(super) struct PropertyTables<'a> {
    scene: &'a Scene,
    /// Each key is a colour as one number, padded to the interner's three.
    colors: Interner<[u32; 3]>,
    /// For each texture, the bits of the coordinates that are used on it, padded likewise.
    uvs: Vec<Interner<[u32; 3]>>,
    uses_materials: bool,
}

pub(super) fn texture_path(scene: &Scene, texture: usize) -> String {
    format!(
        "3D/Textures/{texture}.{}",
        scene.textures[texture].extension()
    )
}

/// Returns the id of a texture's image. Its group of coordinates has the next one.
fn image_id(texture: usize) -> usize {
    COLORS_ID + 1 + 2 * texture
}

fn hex(color: Rgba) -> String {
    let shown = if color == NO_COLOR { UNCOLORED } else { color };
    format!("#{:08X}", u32::from_be_bytes(shown))
}

impl<'a> PropertyTables<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            colors: Interner::with_capacity(0),
            uvs: scene
                .textures
                .iter()
                .map(|_| Interner::with_capacity(0))
                .collect(),
            uses_materials: false,
        }
    }

    pub fn first_free_id(&self) -> usize {
        image_id(self.scene.textures.len())
    }

    pub fn used_textures(&self) -> Vec<usize> {
        (0..self.uvs.len())
            .filter(|&texture| !self.uvs[texture].keys.is_empty())
            .collect()
    }

    /// Returns each triangle's property, or nothing at all for a scene with no colours.
    pub fn of_triangles(&mut self, geometry: &Geometry) -> Vec<Option<Property>> {
        if !self.scene.has_colors() {
            return Vec::new();
        }
        geometry
            .mesh
            .triangle_ids()
            .map(|triangle| self.of_triangle(geometry, triangle))
            .collect()
    }

    /// Returns an object's default property, which it must have if any triangle has a property. Triangles with none
    /// take the default, so it is the colour for uncoloured faces if there are any such triangles.
    pub fn default_among(&mut self, properties: &[Option<Property>]) -> Option<Property> {
        let first = properties.iter().flatten().next()?;
        if properties.contains(&None) {
            return Some(Property {
                group: COLORS_ID,
                entries: [self.color_entry(UNCOLORED); 3],
            });
        }
        Some(Property {
            group: first.group,
            entries: [first.entries[0]; 3],
        })
    }

    fn of_triangle(&mut self, geometry: &Geometry, triangle: TriangleId) -> Option<Property> {
        let attributes = &geometry.attributes;
        if let Some(texture) = self.scene.texture_of(attributes, triangle)
            && let Some(uvs) = attributes.uvs.get(triangle)
        {
            let entries =
                uvs.map(|uv| self.uvs[texture].index([uv.x.to_bits(), uv.y.to_bits(), 0]));
            return Some(Property {
                group: image_id(texture) + 1,
                entries,
            });
        }
        if attributes.colors.get(triangle).is_some() {
            let entries = self
                .scene
                .colors_of(attributes, triangle)
                .map(|color| self.color_entry(color));
            return Some(Property {
                group: COLORS_ID,
                entries,
            });
        }
        let material = attributes.materials.get(triangle)?;
        if self.scene.materials[material as usize].color == NO_COLOR {
            return None;
        }
        self.uses_materials = true;
        Some(Property {
            group: MATERIALS_ID,
            entries: [material; 3],
        })
    }

    fn color_entry(&mut self, color: Rgba) -> u32 {
        self.colors.index([u32::from_be_bytes(color), 0, 0])
    }

    /// Writes the groups that some triangle uses.
    pub fn write(&self, out: &mut String) -> Result {
        if self.uses_materials {
            writeln!(out, "<basematerials id=\"{MATERIALS_ID}\">")?;
            for material in &self.scene.materials {
                let name = escape(if material.name.is_empty() {
                    "Material"
                } else {
                    &material.name
                });
                writeln!(
                    out,
                    "<base name=\"{name}\" displaycolor=\"{}\"/>",
                    hex(material.color)
                )?;
            }
            writeln!(out, "</basematerials>")?;
        }
        if !self.colors.keys.is_empty() {
            writeln!(out, "<m:colorgroup id=\"{COLORS_ID}\">")?;
            for [color, ..] in &self.colors.keys {
                writeln!(out, "<m:color color=\"{}\"/>", hex(color.to_be_bytes()))?;
            }
            writeln!(out, "</m:colorgroup>")?;
        }
        for texture in self.used_textures() {
            self.write_texture(out, texture)?;
        }
        Ok(())
    }

    fn write_texture(&self, out: &mut String, texture: usize) -> Result {
        let image = image_id(texture);
        let path = texture_path(self.scene, texture);
        let kind = self.scene.textures[texture].mime_type();
        writeln!(
            out,
            "<m:texture2d id=\"{image}\" path=\"/{path}\" contenttype=\"{kind}\"/>"
        )?;
        writeln!(
            out,
            "<m:texture2dgroup id=\"{}\" texid=\"{image}\">",
            image + 1
        )?;
        for key in &self.uvs[texture].keys {
            let [u, v, _] = key.map(f32::from_bits);
            writeln!(out, "<m:tex2coord u=\"{u}\" v=\"{v}\"/>")?;
        }
        writeln!(out, "</m:texture2dgroup>")
    }
}
