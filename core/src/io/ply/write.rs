//! Writes binary PLY, with its textures beside it.

use crate::io::flat::{SplitVertices, fits_single_precision};
use crate::io::text::one_line;
use crate::io::{FlatMesh, OutputFiles};
use crate::mesh::{Attributes, CornerId, Mesh, NO_COLOR, Rgba, UNCOLORED};
use crate::scene::Scene;
use std::io::{Result, Write};

const NORMAL_PROPERTIES: &str = "property float nx\nproperty float ny\nproperty float nz\n";
const COLOR_PROPERTIES: &str =
    "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";
/// A face has two UV numbers for each corner, and with this many corners their count fits a byte.
const MAX_SHORT_FACE_CORNERS: usize = 127;
/// The `texnumber` of a face that has no texture.
const NO_TEXTURE: i32 = -1;

pub(super) fn write(flat: &FlatMesh, output: &mut OutputFiles) -> Result<()> {
    let writer = PlyWriter::new(flat);
    let mut out = b"ply\nformat binary_little_endian 1.0\n".to_vec();
    writer.write_comments(&mut out, output)?;
    writer.declare_elements(&mut out)?;
    writer.write_vertices(&mut out);
    for corners in &writer.faces {
        writer.write_face(&mut out, corners);
    }
    for vertex in writer.mesh.lines.as_flattened() {
        out.extend(vertex.0.to_le_bytes());
    }
    output.bytes = out;
    Ok(())
}

/// The element that carries the colours.
#[derive(Clone, Copy, PartialEq)]
enum ColorsOn {
    Nothing,
    Vertices,
    Faces,
}

impl ColorsOn {
    /// Chooses the faces only if each has one colour, and the vertices cannot carry those.
    fn choose(flat: &FlatMesh) -> Self {
        let triangles = || flat.geometry.mesh.triangle_ids();
        let colors_of = |triangle| flat.scene.colors_of(&flat.geometry.attributes, triangle);
        let is_uniform = |[a, b, c]: [Rgba; 3]| a == b && a == c;
        if triangles().all(|triangle| colors_of(triangle) == [NO_COLOR; 3]) {
            Self::Nothing
        } else if flat.vertex_colors().is_none() && triangles().map(colors_of).all(is_uniform) {
            Self::Faces
        } else {
            Self::Vertices
        }
    }
}

/// The values that PLY keeps on a vertex. The normal is held as bits, so that it can be hashed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct CornerValues {
    normal: [u32; 3],
    color: Rgba,
}

impl CornerValues {
    fn at(flat: &FlatMesh, corner: CornerId, colors_on: ColorsOn) -> Self {
        let attributes = &flat.geometry.attributes;
        let triangle = corner.triangle();
        let side = corner.slot();
        let normal = attributes.normals.get(triangle).unwrap_or_default()[side];
        let color = match colors_on {
            ColorsOn::Vertices => flat.scene.colors_of(attributes, triangle)[side],
            ColorsOn::Nothing | ColorsOn::Faces => NO_COLOR,
        };
        Self {
            normal: normal.to_array().map(f32::to_bits),
            color,
        }
    }
}

/// A mesh, with the choices of layout on which the header and the records must agree.
struct PlyWriter<'a> {
    scene: &'a Scene,
    mesh: &'a Mesh,
    attributes: &'a Attributes,
    split: SplitVertices<CornerValues>,
    /// The corners of each face.
    faces: Vec<Vec<CornerId>>,
    /// The scene's textures that are used, in rising order.
    textures: Vec<usize>,
    colors_on: ColorsOn,
    is_single_precision: bool,
    /// Whether the length of a list takes four bytes rather than one.
    has_long_lists: bool,
    /// Whether faces name their texture, which they need not if all have the same.
    has_texture_numbers: bool,
}

impl<'a> PlyWriter<'a> {
    fn new(flat: &'a FlatMesh) -> Self {
        let mesh = &flat.geometry.mesh;
        let attributes = &flat.geometry.attributes;
        let colors_on = ColorsOn::choose(flat);
        let split = SplitVertices::new(mesh, |corner| CornerValues::at(flat, corner, colors_on));
        let faces: Vec<_> = flat.faces().collect();

        let mut textures: Vec<usize> = mesh
            .triangle_ids()
            .filter_map(|triangle| flat.scene.texture_of(attributes, triangle))
            .collect();
        let is_partly_textured = (1..mesh.triangles.len()).contains(&textures.len());
        textures.sort_unstable();
        textures.dedup();
        Self {
            scene: flat.scene,
            mesh,
            attributes,
            split,
            colors_on,
            is_single_precision: fits_single_precision(mesh),
            has_long_lists: faces.iter().any(|face| face.len() > MAX_SHORT_FACE_CORNERS),
            has_texture_numbers: is_partly_textured || textures.len() > 1,
            faces,
            textures,
        }
    }

    /// Writes the metadata and the textures' names, and adds the textures to `output`.
    fn write_comments(&self, out: &mut Vec<u8>, output: &mut OutputFiles) -> Result<()> {
        for (key, value) in &self.scene.metadata {
            let line = if key == "Comment" {
                one_line(value)
            } else {
                one_line(&format!("{key}: {value}"))
            };
            // Some readers look for these words anywhere in a line.
            let line = line
                .replace("end_header", "end header")
                .replace("TextureFile", "Texture file");
            writeln!(out, "comment {line}")?;
        }
        for &texture in &self.textures {
            let file = output.add_texture(self.scene, texture);
            writeln!(out, "comment TextureFile {file}")?;
        }
        Ok(())
    }

    /// Writes the rest of the header.
    fn declare_elements(&self, out: &mut Vec<u8>) -> Result<()> {
        let coordinate_type = if self.is_single_precision {
            "float"
        } else {
            "double"
        };
        writeln!(out, "element vertex {}", self.split.vertices.len())?;
        for axis in ["x", "y", "z"] {
            writeln!(out, "property {coordinate_type} {axis}")?;
        }
        if !self.attributes.normals.is_empty() {
            out.extend(NORMAL_PROPERTIES.bytes());
        }
        if self.colors_on == ColorsOn::Vertices {
            out.extend(COLOR_PROPERTIES.bytes());
        }

        let length_type = if self.has_long_lists { "int" } else { "uchar" };
        writeln!(out, "element face {}", self.faces.len())?;
        writeln!(out, "property list {length_type} int vertex_indices")?;
        if !self.attributes.uvs.is_empty() {
            writeln!(out, "property list {length_type} float texcoord")?;
        }
        if self.has_texture_numbers {
            writeln!(out, "property int texnumber")?;
        }
        if self.colors_on == ColorsOn::Faces {
            out.extend(COLOR_PROPERTIES.bytes());
        }

        if !self.mesh.lines.is_empty() {
            writeln!(out, "element edge {}", self.mesh.lines.len())?;
            writeln!(out, "property int vertex1\nproperty int vertex2")?;
        }
        writeln!(out, "end_header")
    }

    fn write_vertices(&self, out: &mut Vec<u8>) {
        for &(vertex, values) in &self.split.vertices {
            for coordinate in self.mesh.position(vertex).to_array() {
                if self.is_single_precision {
                    out.extend((coordinate as f32).to_le_bytes());
                } else {
                    out.extend(coordinate.to_le_bytes());
                }
            }
            if !self.attributes.normals.is_empty() {
                out.extend(values.normal.map(u32::to_le_bytes).as_flattened());
            }
            if self.colors_on == ColorsOn::Vertices {
                out.extend(or_grey(values.color));
            }
        }
    }

    fn write_face(&self, out: &mut Vec<u8>, corners: &[CornerId]) {
        self.write_list_length(out, corners.len());
        for &corner in corners {
            out.extend(self.split.of_corner[corner].0.to_le_bytes());
        }
        if !self.attributes.uvs.is_empty() {
            self.write_list_length(out, 2 * corners.len());
            for &corner in corners {
                let uvs = self
                    .attributes
                    .uvs
                    .get(corner.triangle())
                    .unwrap_or_default();
                let uv = uvs[corner.slot()];
                out.extend(uv.x.to_le_bytes());
                out.extend(uv.y.to_le_bytes());
            }
        }
        let triangle = corners[0].triangle();
        if self.has_texture_numbers {
            let texture = self.scene.texture_of(self.attributes, triangle);
            let number = texture.and_then(|texture| self.textures.binary_search(&texture).ok());
            let number = number.map_or(NO_TEXTURE, |number| number as i32);
            out.extend(number.to_le_bytes());
        }
        if self.colors_on == ColorsOn::Faces {
            out.extend(or_grey(self.scene.colors_of(self.attributes, triangle)[0]));
        }
    }

    fn write_list_length(&self, out: &mut Vec<u8>, length: usize) {
        if self.has_long_lists {
            out.extend((length as u32).to_le_bytes());
        } else {
            out.push(length as u8);
        }
    }
}

fn or_grey(color: Rgba) -> Rgba {
    if color == NO_COLOR { UNCOLORED } else { color }
}
