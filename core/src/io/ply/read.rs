//! What a PLY file's vertices, faces, strips and edges mean.

use super::header::{Encoding, Header, PlyElement, Scalar};
use super::values::{Record, Values, decode};
use crate::base::{CHUNK_LEN, Result, invalid, limits, readable};
use crate::io::text::Scanner;
use crate::io::{Input, text};
use crate::mesh::{
    Attributes, Mesh, Polygon, Rgba, WHITE, color_from_unit, fan, flip_if, is_collapsed,
};
use crate::scene::{Geometry, Indexing, Integrity, Material, Scene};
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::io::Read;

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
const OTHER_KNOWN: &[&str] = &["texcoord", "texnumber", "vertex1", "vertex2"];

fn find_all<const N: usize>(element: &PlyElement, names: [&[&str]; N]) -> Option<[usize; N]> {
    names
        .iter()
        .map(|names| element.find(names))
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

fn color_reader(element: &PlyElement) -> Option<impl Fn(&Record) -> Rgba> {
    let ([r, g, b], alpha) = (find_all(element, COLOR)?, element.find(ALPHA));
    Some(move |record: &Record| {
        let channel = |property: usize| {
            record.value(property) / element.properties[property].scalar.full_color()
        };
        color_from_unit([
            channel(r),
            channel(g),
            channel(b),
            alpha.map_or(1.0, channel),
        ])
    })
}

#[derive(Default)]
struct PlyReader {
    mesh: Mesh,
    attributes: Attributes,
    vertex_count: usize,
    colors: Vec<Rgba>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    texture_count: usize,
    short_faces: usize,
}

pub(super) fn read(input: Input) -> Result<Scene> {
    limits::BUFFER_BYTES.check(input.length)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve(input.length as usize + 1)
        .map_err(std::io::Error::from)?;
    text::without_bom(input.source).read_to_end(&mut bytes)?;
    let header = Header::parse(&bytes)?;
    let mut scene = Scene {
        indexing: Indexing::Split,
        ..Scene::default()
    };
    header.quirks.note(&mut scene);
    for comment in &header.comments {
        if let Some((_, file)) = comment
            .split_once(char::is_whitespace)
            .filter(|(key, _)| key.eq_ignore_ascii_case("TextureFile"))
        {
            let texture = input.sidecars.read_texture(file.trim(), &mut scene);
            scene.materials.push(Material {
                name: String::new(),
                color: WHITE,
                texture,
            });
        } else {
            let (key, value) = comment.split_once(": ").unwrap_or(("Comment", comment));
            scene.metadata.push((key.to_owned(), value.to_owned()));
        }
    }
    let vertices = header
        .elements
        .iter()
        .find(|element| element.name == "vertex")
        .ok_or_else(|| invalid!("the header has no vertex element"))?;
    limits::VERTICES.check(vertices.count)?;
    scene.single_precision = vertices
        .find(&["x"])
        .is_some_and(|x| vertices.properties[x].scalar == Scalar::F32);
    let mut reader = PlyReader {
        vertex_count: vertices.count,
        texture_count: scene.materials.len(),
        ..PlyReader::default()
    };
    let lines = || {
        bytes[header.data_start..]
            .par_split(|&byte| text::is_line_end(byte))
            .filter(|line| !line.trim_ascii().is_empty())
    };
    let records = header
        .elements
        .iter()
        .fold(0, |sum: usize, element| sum.saturating_add(element.count));
    let mut values = Values {
        scanner: Scanner::new(&bytes),
        encoding: header.encoding,
        has_run_on: false,
        has_a_line_each: header.encoding == Encoding::Text && lines().count() == records,
    };
    values.scanner.at = header.data_start;
    let mut unused = Vec::new();
    for element in &header.elements {
        input
            .progress
            .advance(values.scanner.at as f64 / bytes.len() as f64)?;
        match (
            element.name.as_str(),
            element.find(CORNERS),
            find_all(element, [&["vertex1"], &["vertex2"]]),
        ) {
            _ if std::ptr::eq(element, vertices) => reader.vertices(element, &mut values)?,
            ("face", Some(corners), _) => reader.faces(element, corners, &mut values)?,
            ("tristrips", Some(corners), _) => values.records(element, 0, |index, record| {
                reader.strips(index, record.list(corners))
            })?,
            ("edge", _, Some(ends)) => values.records(element, 0, |index, record| {
                let [from, to] = ends.map(|end| reader.vertex(record.value(end), "edge", index));
                reader.mesh.lines.push([from?, to?]);
                Ok(())
            })?,
            _ => {
                values.records(element, 0, |_, _| Ok(()))?;
                unused.extend((element.count > 0).then_some(element.name.as_str()));
                continue;
            }
        }
        let known = || {
            POSITION
                .iter()
                .chain(&NORMAL)
                .chain(&UV)
                .chain(&COLOR)
                .chain([&ALPHA, &CORNERS, &OTHER_KNOWN])
        };
        unused.extend(
            element
                .properties
                .iter()
                .map(|property| property.name.as_str())
                .filter(|name| !known().any(|names| names.contains(name))),
        );
    }
    if !unused.is_empty() {
        scene.ignored(format!(
            "Ignored the data named {}.",
            unused[..unused.len().min(12)].join(", ")
        ));
    }
    if values.has_run_on && values.has_a_line_each {
        scene.recovered("Its lines hold more values than its header declares; those were ignored.");
    }
    values.scanner.quirks.note(&mut scene);
    if !values.scanner.rest().trim_ascii().is_empty() {
        // Every record after an undeclared value was read from the wrong place.
        if header.encoding == Encoding::Text && values.has_run_on {
            return Err(invalid!(
                "its lines hold more values than its header declares"
            ));
        }
        scene.recovered(format!(
            "Ignored {} after the last record.",
            readable::bytes(values.scanner.rest().len())
        ));
        scene.integrity = Integrity::Unproven;
    } else if header.encoding == Encoding::Text && values.scanner.peek().is_none() {
        // The last number may have lost digits.
        scene.integrity = Integrity::Unproven;
    }
    if reader.short_faces > 0 {
        scene.recovered(format!(
            "Dropped {} with fewer than three corners.",
            readable::counted(reader.short_faces, "face")
        ));
    }
    scene.add_object(reader.into_body());
    Ok(scene)
}

impl PlyReader {
    #[inline]
    fn vertex(&self, value: f64, of: &str, index: usize) -> Result<u32> {
        match value >= 0.0 && value < self.vertex_count as f64 {
            true => Ok(value as u32),
            false => Err(invalid!(
                "{of} {}: it names vertex {value}, but the file has only {}",
                index + 1,
                readable::count(self.vertex_count)
            )),
        }
    }

    fn vertices(&mut self, element: &PlyElement, values: &mut Values) -> Result<()> {
        let position = find_all(element, POSITION)
            .ok_or_else(|| invalid!("the vertices have no x, y and z"))?;
        let (color, normal, uv) = (
            color_reader(element),
            find_all(element, NORMAL),
            find_all(element, UV),
        );
        if values.encoding != Encoding::Text && color.is_none() && normal.is_none() && uv.is_none()
        {
            self.plain_vertices(element, position, values);
        }
        values.records(element, self.mesh.positions.len(), |_, record| {
            let single = |property| {
                Some(record.value(property) as f32)
                    .filter(|value| value.is_finite())
                    .unwrap_or(0.0)
            };
            self.mesh
                .positions
                .push(position.map(|property| record.value(property)).into());
            self.colors
                .extend(color.as_ref().map(|color| color(record)));
            self.normals
                .extend(normal.map(|normal| Vec3::from(normal.map(single)).normalize_or_zero()));
            self.uvs.extend(uv.map(|uv| Vec2::from(uv.map(single))));
            Ok(())
        })
    }

    /// Binary records of one size are read in parallel, as far as they are there.
    fn plain_vertices(&mut self, element: &PlyElement, position: [usize; 3], values: &mut Values) {
        if element
            .properties
            .iter()
            .all(|property| property.list.is_none())
        {
            let offset = |property: usize| {
                element.properties[..property]
                    .iter()
                    .map(|before| before.scalar.bytes())
                    .sum::<usize>()
            };
            let (stride, fields) = (
                offset(element.properties.len()),
                position.map(|property| (offset(property), element.properties[property].scalar)),
            );
            let point = |record: &[u8]| {
                DVec3::from(fields.map(|(offset, scalar)| {
                    decode(&record[offset..], scalar, values.encoding).unwrap_or(0.0)
                }))
            };
            self.mesh.positions = values
                .scanner
                .rest()
                .par_chunks_exact(stride)
                .take(element.count)
                .with_min_len(CHUNK_LEN)
                .map(point)
                .collect();
            values.scanner.at += stride * self.mesh.positions.len();
        }
    }

    /// The usual binary layout, for as long as it holds triangles only. Returns how many it read.
    fn plain_faces(&mut self, element: &PlyElement, values: &mut Values) -> usize {
        let is_usual = |property: &super::header::Property| {
            property.list == Some(Scalar::U8)
                && matches!(property.scalar, Scalar::I32 | Scalar::U32)
        };
        if values.encoding != Encoding::LittleEndian
            || !matches!(&element.properties[..], [only] if is_usual(only))
        {
            return 0;
        }
        let records = values.scanner.rest().as_chunks::<13>().0;
        let records = &records[..records.len().min(element.count)];
        let triangle = |record: &[u8; 13]| {
            [0, 1, 2].map(|corner| u32::from_le_bytes(record[1..].as_chunks().0[corner]))
        };
        let is_odd = |record: &[u8; 13]| {
            record[0] != 3
                || triangle(record)
                    .iter()
                    .any(|&vertex| vertex as usize >= self.vertex_count)
        };
        let plain = records
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .position_first(is_odd)
            .unwrap_or(records.len());
        self.mesh.triangles.par_extend(
            records[..plain]
                .par_iter()
                .with_min_len(CHUNK_LEN)
                .map(triangle),
        );
        values.scanner.at += 13 * plain;
        plain
    }

    fn faces(&mut self, element: &PlyElement, corners: usize, values: &mut Values) -> Result<()> {
        limits::TRIANGLES.check(element.count)?;
        let (color, uvs, texture) = (
            color_reader(element),
            element.find(&["texcoord"]),
            element.find(&["texnumber"]),
        );
        let plain = self.plain_faces(element, values);
        values.records(element, plain, |index, record| {
            let (corners, first) = (record.list(corners), self.mesh.triangles.len());
            limits::POLYGON_CORNERS.check(corners.len())?;
            self.short_faces += usize::from(corners.len() < 3);
            if corners.len() > 3 {
                self.attributes.polygons.push(Polygon {
                    first: first as u32,
                    sides: corners.len() as u32,
                    outline: None,
                });
            }
            let uvs = uvs.map(|uvs| record.list(uvs)).filter(|uvs| {
                uvs.len() == 2 * corners.len() && uvs.iter().all(|uv| uv.abs() < 1e30)
            });
            for (triangle, sides) in (first..).zip(fan(corners.len())) {
                let [a, b, c] = sides.map(|side| self.vertex(corners[side], "face", index));
                self.mesh.triangles.push([a?, b?, c?]);
                if let Some(color) = &color {
                    self.attributes.colors.set(triangle, [color(record); 3]);
                }
                if let Some(uvs) = uvs {
                    self.attributes.uvs.set(
                        triangle,
                        sides.map(|side| Vec2::new(uvs[2 * side] as f32, uvs[2 * side + 1] as f32)),
                    );
                }
                if let Some(texture) = texture
                    .map(|texture| record.value(texture))
                    .filter(|texture| (0.0..self.texture_count as f64).contains(texture))
                {
                    self.attributes.materials.set(triangle, texture as u32);
                }
            }
            Ok(())
        })
    }

    fn strips(&mut self, index: usize, corners: &[f64]) -> Result<()> {
        for (step, corners) in corners
            .split(|&corner| corner == -1.0)
            .flat_map(|strip| strip.windows(3).enumerate())
        {
            let [a, b, c] = [0, 1, 2].map(|corner| self.vertex(corners[corner], "strip", index));
            self.mesh.triangles.extend(
                Some(flip_if([a?, b?, c?], step % 2 == 1))
                    .filter(|&triangle| !is_collapsed(triangle)),
            );
        }
        Ok(())
    }

    fn into_body(self) -> Geometry {
        let Self {
            mesh,
            mut attributes,
            ..
        } = self;
        // Programs that write both give the one that was never painted a single colour.
        let faces_vary = || {
            mesh.triangle_ids()
                .any(|triangle| attributes.colors.get(triangle) != attributes.colors.get(0))
        };
        if !self.colors.is_empty()
            && !faces_vary()
            && (attributes.colors.is_empty()
                || self.colors.iter().any(|color| *color != self.colors[0]))
        {
            attributes
                .colors
                .set_by_vertex(&mesh.triangles, 0, |vertex| self.colors[vertex as usize]);
        }
        if !self.normals.is_empty() {
            attributes
                .normals
                .set_by_vertex(&mesh.triangles, 0, |vertex| self.normals[vertex as usize]);
        }
        if !self.uvs.is_empty() && attributes.uvs.is_empty() {
            attributes
                .uvs
                .set_by_vertex(&mesh.triangles, 0, |vertex| self.uvs[vertex as usize]);
        }
        if self.texture_count > 0 && attributes.materials.is_empty() {
            for triangle in mesh
                .triangle_ids()
                .filter(|&triangle| attributes.uvs.get(triangle).is_some())
            {
                attributes.materials.set(triangle as usize, 0);
            }
        }
        Geometry::new(String::new(), mesh, attributes)
    }
}
