//! Turns a PLY file's vertices, faces, strips and edges into a geometry.
//!
//! The usual binary layouts of vertices and faces have fast paths, which work in parallel. Each
//! reads as many records as it can, and leaves the rest to the general path.

use super::header::{Encoding, PlyElement, Scalar};
use super::values::{Record, Values, decode};
use crate::base::{CHUNK_LEN, Result, invalid, limits, readable};
use crate::mesh::{
    Attributes, Mesh, Polygon, Rgba, TriangleId, VertexId, color_from_unit, fan, flip_if,
    is_collapsed,
};
use crate::scene::{Geometry, Scene};
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

// These tables give each property all the names that writers use for it.
const POSITION: [&[&str]; 3] = [&["x"], &["y"], &["z"]];
const NORMAL: [&[&str]; 3] = [&["nx"], &["ny"], &["nz"]];
const UV: [&[&str]; 2] = [
    &["s", "u", "texture_u", "texture_s"],
    &["t", "v", "texture_v", "texture_t"],
];
const COLOR: [&[&str]; 3] = [
    &["red", "diffuse_red", "r"],
    &["green", "diffuse_green", "g"],
    &["blue", "diffuse_blue", "b"],
];
const ALPHA: &[&str] = &["alpha", "diffuse_alpha"];
const CORNERS: &[&str] = &["vertex_indices", "vertex_index"];
const FACE_UVS: &[&str] = &["texcoord"];
const FACE_TEXTURE: &[&str] = &["texnumber"];
const EDGE_ENDS: [&[&str]; 2] = [&["vertex1"], &["vertex2"]];

/// The usual binary record of a triangle has a one-byte length and three 32-bit indices.
const PLAIN_FACE_BYTES: usize = 13;
/// A face's UVs are dropped unless all are smaller than this, which keeps them finite as `f32`.
const MAX_UV: f64 = 1e30;
/// This index ends one triangle strip and starts the next.
const STRIP_RESTART: f64 = -1.0;

/// Returns whether the reader has a use for a property of this name.
pub(super) fn is_known_property(name: &str) -> bool {
    let singles = [ALPHA, CORNERS, FACE_UVS, FACE_TEXTURE];
    let tables: [&[&[&str]]; _] = [&POSITION, &NORMAL, &UV, &COLOR, &EDGE_ENDS, &singles];
    tables
        .into_iter()
        .flatten()
        .any(|names| names.contains(&name))
}

pub(super) struct PlyReader<'a> {
    /// The element that holds the vertices. Its count is known even if the faces come first.
    vertex_element: &'a PlyElement,
    texture_count: usize,
    mesh: Mesh,
    attributes: Attributes,
    vertex_colors: Vec<Rgba>,
    vertex_normals: Vec<Vec3>,
    vertex_uvs: Vec<Vec2>,
    /// The number of faces with fewer than three corners.
    short_faces: usize,
}

/// The properties that hold an element's colour.
struct ColorLayout<'a> {
    element: &'a PlyElement,
    rgb: [usize; 3],
    alpha: Option<usize>,
}

impl<'a> ColorLayout<'a> {
    fn of(element: &'a PlyElement) -> Option<Self> {
        Some(Self {
            element,
            rgb: element.find_all(COLOR)?,
            alpha: element.find(ALPHA),
        })
    }

    #[inline]
    fn read(&self, record: &Record) -> Rgba {
        let full = |property: usize| self.element.properties[property].scalar.full_color();
        let channel = |property: usize| record.value(property) / full(property);
        let [r, g, b] = self.rgb.map(channel);
        color_from_unit([r, g, b, self.alpha.map_or(1.0, channel)])
    }
}

/// The properties that a face's record has.
struct FaceLayout<'a> {
    corners: usize,
    color: Option<ColorLayout<'a>>,
    uvs: Option<usize>,
    texture: Option<usize>,
}

impl<'a> PlyReader<'a> {
    pub fn new(vertex_element: &'a PlyElement, texture_count: usize) -> Self {
        Self {
            vertex_element,
            texture_count,
            mesh: Mesh::default(),
            attributes: Attributes::default(),
            vertex_colors: Vec::new(),
            vertex_normals: Vec::new(),
            vertex_uvs: Vec::new(),
            short_faces: 0,
        }
    }

    /// Reads all of an element's records. Returns false if they had no use and were only skipped.
    pub fn read_element(&mut self, element: &PlyElement, values: &mut Values) -> Result<bool> {
        if std::ptr::eq(element, self.vertex_element) {
            self.read_vertices(element, values)?;
        } else if element.name == "face"
            && let Some(corners) = element.find(CORNERS)
        {
            self.read_faces(element, corners, values)?;
        } else if element.name == "tristrips"
            && let Some(corners) = element.find(CORNERS)
        {
            values.records(element, 0, |index, record| {
                self.add_strips(index, record.list(corners))
            })?;
        } else if element.name == "edge"
            && let Some(ends) = element.find_all(EDGE_ENDS)
        {
            values.records(element, 0, |index, record| {
                self.add_edge(index, ends.map(|end| record.value(end)))
            })?;
        } else {
            values.records(element, 0, |_, _| Ok(()))?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Checks that `value` names a vertex. `kind` and `index` name its record in the error.
    #[inline]
    fn vertex(&self, value: f64, kind: &str, index: usize) -> Result<VertexId> {
        let count = self.vertex_element.count;
        if value >= 0.0 && value < count as f64 {
            return Ok(VertexId(value as u32));
        }
        Err(invalid!(
            "{kind} {}: it names vertex {value}, but the file has only {}",
            index + 1,
            readable::count(count)
        ))
    }

    fn read_vertices(&mut self, element: &PlyElement, values: &mut Values) -> Result<()> {
        let position = element
            .find_all(POSITION)
            .ok_or_else(|| invalid!("the vertices have no x, y and z"))?;
        let color = ColorLayout::of(element);
        let normal = element.find_all(NORMAL);
        let uv = element.find_all(UV);
        if color.is_none() && normal.is_none() && uv.is_none() {
            self.read_plain_vertices(element, position, values);
        }
        values.records(element, self.mesh.positions.len(), |_, record| {
            let point = position.map(|property| record.value(property));
            self.mesh.positions.push(point.into());
            if let Some(color) = &color {
                self.vertex_colors.push(color.read(record));
            }
            if let Some(normal) = normal {
                let normal = Vec3::from(finite_values(record, normal));
                self.vertex_normals.push(normal.normalize_or_zero());
            }
            if let Some(uv) = uv {
                self.vertex_uvs.push(finite_values(record, uv).into());
            }
            Ok(())
        })
    }

    /// Reads positions in parallel if the records are binary and all of one size. It stops early if
    /// the file does.
    fn read_plain_vertices(
        &mut self,
        element: &PlyElement,
        position: [usize; 3],
        values: &mut Values,
    ) {
        let PlyElement {
            properties, count, ..
        } = element;
        let encoding = values.encoding;
        if encoding == Encoding::Text || properties.iter().any(|property| property.list.is_some()) {
            return;
        }
        let stride = element.bytes_of_first(properties.len());
        let fields =
            position.map(|index| (element.bytes_of_first(index), properties[index].scalar));
        let records = values.scanner.rest().par_chunks_exact(stride).take(*count);
        self.mesh.positions = records
            .with_min_len(CHUNK_LEN)
            .map(|record| decode_point(record, fields, encoding))
            .collect();
        values.scanner.at += stride * self.mesh.positions.len();
    }

    fn read_faces(
        &mut self,
        element: &PlyElement,
        corners: usize,
        values: &mut Values,
    ) -> Result<()> {
        limits::TRIANGLES.check(element.count)?;
        let layout = FaceLayout {
            corners,
            color: ColorLayout::of(element),
            uvs: element.find(FACE_UVS),
            texture: element.find(FACE_TEXTURE),
        };
        let plain = self.read_plain_faces(element, values);
        values.records(element, plain, |index, record| {
            self.add_face(index, record, &layout)
        })
    }

    /// Reads faces in the usual binary layout, in parallel, for as long as they are valid
    /// triangles. Returns how many it read.
    fn read_plain_faces(&mut self, element: &PlyElement, values: &mut Values) -> usize {
        let [only] = &element.properties[..] else {
            return 0;
        };
        let is_usual = values.encoding == Encoding::LittleEndian
            && only.list == Some(Scalar::U8)
            && matches!(only.scalar, Scalar::I32 | Scalar::U32);
        if !is_usual {
            return 0;
        }
        let (records, _) = values.scanner.rest().as_chunks::<PLAIN_FACE_BYTES>();
        let records = &records[..records.len().min(element.count)];
        let vertex_count = self.vertex_element.count;
        let plain = records
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .position_first(|record| !is_plain_triangle(record, vertex_count))
            .unwrap_or(records.len());
        let plain_records = records[..plain].par_iter().with_min_len(CHUNK_LEN);
        self.mesh
            .triangles
            .par_extend(plain_records.map(plain_triangle));
        values.scanner.at += PLAIN_FACE_BYTES * plain;
        plain
    }

    /// Adds a face as a fan of triangles, with its colour, its UVs and its texture.
    #[inline]
    fn add_face(&mut self, index: usize, record: &Record, layout: &FaceLayout) -> Result<()> {
        let corners = record.list(layout.corners);
        let first = self.mesh.triangles.len();
        limits::POLYGON_CORNERS.check(corners.len())?;
        match corners.len() {
            0..3 => self.short_faces += 1,
            3 => {}
            sides => self.attributes.polygons.push(Polygon {
                first: TriangleId::at(first),
                sides: sides as u32,
                outline: None,
            }),
        }
        let color = layout.color.as_ref().map(|color| color.read(record));
        let uvs = layout
            .uvs
            .map(|property| record.list(property))
            .filter(|uvs| uvs.len() == 2 * corners.len() && uvs.iter().all(|uv| uv.abs() < MAX_UV));
        let texture = layout
            .texture
            .map(|property| record.value(property))
            .filter(|texture| (0.0..self.texture_count as f64).contains(texture));

        for (triangle, sides) in (first..).map(TriangleId::at).zip(fan(corners.len())) {
            let [a, b, c] = sides.map(|side| self.vertex(corners[side], "face", index));
            self.mesh.triangles.push([a?, b?, c?]);
            if let Some(color) = color {
                self.attributes.colors.set(triangle, [color; 3]);
            }
            if let Some(uvs) = uvs {
                let uv_at = |side: usize| Vec2::new(uvs[2 * side] as f32, uvs[2 * side + 1] as f32);
                self.attributes.uvs.set(triangle, sides.map(uv_at));
            }
            if let Some(texture) = texture {
                self.attributes.materials.set(triangle, texture as u32);
            }
        }
        Ok(())
    }

    fn add_strips(&mut self, index: usize, corners: &[f64]) -> Result<()> {
        for strip in corners.split(|&corner| corner == STRIP_RESTART) {
            for (step, three) in strip.windows(3).enumerate() {
                let [a, b, c] = [0, 1, 2].map(|corner| self.vertex(three[corner], "strip", index));
                let triangle = flip_if([a?, b?, c?], step % 2 == 1);
                // A triangle with a repeated index only joins two strips.
                if !is_collapsed(triangle) {
                    self.mesh.triangles.push(triangle);
                }
            }
        }
        Ok(())
    }

    fn add_edge(&mut self, index: usize, ends: [f64; 2]) -> Result<()> {
        let [from, to] = ends.map(|end| self.vertex(end, "edge", index));
        self.mesh.lines.push([from?, to?]);
        Ok(())
    }

    /// Returns whether to use the vertices' colours rather than the faces'. Programs that write
    /// both give a single colour to whichever was never painted.
    fn prefers_vertex_colors(&self) -> bool {
        let Some(first) = self.vertex_colors.first() else {
            return false;
        };
        let face_colors = &self.attributes.colors;
        let differs_from_first =
            |triangle| face_colors.get(triangle) != face_colors.get(TriangleId(0));
        if self.mesh.triangle_ids().any(differs_from_first) {
            return false;
        }
        face_colors.is_empty() || self.vertex_colors.iter().any(|color| color != first)
    }

    /// Moves the vertices' values to their corners, and adds the geometry to the scene.
    pub fn add_to(self, scene: &mut Scene) {
        if self.short_faces > 0 {
            scene.recovered(format!(
                "Dropped {} with fewer than three corners.",
                readable::counted(self.short_faces, "face")
            ));
        }
        let uses_vertex_colors = self.prefers_vertex_colors();
        let Self {
            mesh,
            mut attributes,
            ..
        } = self;
        let Attributes {
            colors,
            normals,
            uvs,
            materials,
            ..
        } = &mut attributes;
        let triangles = &mesh.triangles;
        if uses_vertex_colors {
            colors.set_by_vertex(triangles, 0, |vertex| self.vertex_colors[vertex]);
        }
        if !self.vertex_normals.is_empty() {
            normals.set_by_vertex(triangles, 0, |vertex| self.vertex_normals[vertex]);
        }
        if !self.vertex_uvs.is_empty() && uvs.is_empty() {
            uvs.set_by_vertex(triangles, 0, |vertex| self.vertex_uvs[vertex]);
        }
        // If no face names a texture, every face with UVs gets the first.
        if self.texture_count > 0 && materials.is_empty() {
            for triangle in mesh.triangle_ids() {
                if uvs.get(triangle).is_some() {
                    materials.set(triangle, 0);
                }
            }
        }
        scene.add_object(Geometry::new(String::new(), mesh, attributes));
    }
}

/// Returns some of a record's values in single precision, with zero for any that is not finite.
#[inline]
fn finite_values<const N: usize>(record: &Record, properties: [usize; N]) -> [f32; N] {
    properties.map(|property| {
        let value = record.value(property) as f32;
        if value.is_finite() { value } else { 0.0 }
    })
}

/// Decodes a position, given the offset in bytes and the type of each coordinate.
#[inline]
fn decode_point(record: &[u8], fields: [(usize, Scalar); 3], encoding: Encoding) -> DVec3 {
    DVec3::from(
        fields.map(|(offset, scalar)| decode(&record[offset..], scalar, encoding).unwrap_or(0.0)),
    )
}

#[inline]
fn plain_triangle(record: &[u8; PLAIN_FACE_BYTES]) -> [VertexId; 3] {
    let (indices, _) = record[1..].as_chunks();
    [0, 1, 2].map(|corner| VertexId(u32::from_le_bytes(indices[corner])))
}

#[inline]
fn is_plain_triangle(record: &[u8; PLAIN_FACE_BYTES], vertex_count: usize) -> bool {
    let is_known = |vertex: &VertexId| vertex.index() < vertex_count;
    record[0] == 3 && plain_triangle(record).iter().all(is_known)
}
