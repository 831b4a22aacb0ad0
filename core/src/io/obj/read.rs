//! Joining an OBJ file's blocks into one mesh.

use super::parse::{ABSENT, IndexReference, ObjBlock, RELATIVE, Statement};
use super::{mtl, parse};
use crate::base::{Error, NONE, Result, Unit, invalid, limits, readable};
use crate::io::blocks::Blocks;
use crate::io::{Input, text};
use crate::mesh::{
    Attributes, Blank, Channel, Mesh, NO_COLOR, Polygon, Rgba, color_from_unit, fan,
};
use crate::scene::{Geometry, Integrity, Scene};
use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;

/// Numbers names in order of first use.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    index: FxHashMap<String, u32>,
}

impl Names {
    fn number(&mut self, name: String) -> u32 {
        *self.index.entry(name).or_insert_with_key(|name| {
            self.list.push(name.clone());
            self.list.len() as u32 - 1
        })
    }
}

/// Three indices into the UVs or the normals.
#[derive(Clone, Copy, PartialEq)]
struct Indices([u32; 3]);

impl Blank for Indices {
    const BLANK: Self = Self([NONE; 3]);
}

#[derive(Default)]
struct ObjReader {
    scene: Scene,
    mesh: Mesh,
    attributes: Attributes,
    /// As written, with their vertex: only the whole file tells whether they run to 1 or to 255.
    color_channels: Vec<(u32, [f32; 4])>,
    vertex_colors: Vec<Rgba>,
    painted: usize,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    extra_indices: [Channel<Indices>; 2],
    /// Vertices named before they are defined, with their lines: only those higher than all before.
    forward: Vec<(i64, usize)>,
    object: String,
    sets: Names,
    set_starts: Vec<(usize, u32)>,
    materials: Names,
    material: Option<u32>,
    libraries: Names,
    unknown: Names,
    short_faces: usize,
    line: usize,
}

pub(super) fn read(input: Input) -> Result<Scene> {
    let scene = Scene {
        integrity: Integrity::Unproven,
        ..Scene::default()
    };
    let mut reader = ObjReader {
        scene,
        line: 1,
        ..ObjReader::default()
    };
    // Room for a plain file of this size. What stays untouched costs no memory.
    reader
        .mesh
        .positions
        .reserve((input.length as usize / 64).min(1 << 24));
    reader
        .mesh
        .triangles
        .reserve((input.length as usize / 32).min(1 << 25));
    let blocks = Blocks::new(
        text::without_bom(input.source),
        input.length,
        input.progress,
        parse::after_last_line,
    );
    blocks.process(parse::parse, |block| reader.merge(block))?;
    let uv_transforms = mtl::read(
        &reader.libraries.list,
        &reader.materials.list,
        input.sidecars,
        &mut reader.scene,
    );
    reader.finish(&uv_transforms)
}

impl ObjReader {
    fn merge(&mut self, block: ObjBlock) -> Result<()> {
        let before = [
            self.mesh.positions.len(),
            self.uvs.len(),
            self.normals.len(),
        ];
        let resolve = |reference: IndexReference, list: usize| {
            if reference < 0 {
                reference + RELATIVE + before[list] as i64
            } else {
                reference
            }
        };
        self.color_channels.extend(
            block
                .colors
                .iter()
                .map(|&(vertex, color)| ((before[0] + vertex) as u32, color)),
        );
        self.mesh.positions.extend(&block.positions);
        self.uvs.extend(&block.uvs);
        self.normals.extend(&block.normals);
        limits::VERTICES.check(self.mesh.positions.len())?;

        let mut statements = block.statements.into_iter().peekable();
        let mut vertices = Vec::new();
        let plain = if self.material.is_none()
            && statements.peek().is_none()
            && block.corner_extras.is_empty()
        {
            self.add_plain_triangles(&block.elements, &block.corners)
        } else {
            0
        };
        let mut first = 3 * plain;
        for (index, element) in block.elements.iter().enumerate().skip(plain) {
            while let Some((_, statement)) = statements.next_if(|statement| statement.0 == index) {
                self.apply(statement);
            }
            let corners = first..first + element.corners as usize;
            first = corners.end;
            vertices.clear();
            for &reference in &block.corners[corners.clone()] {
                let vertex = resolve(reference, 0);
                if vertex as u64 >= self.mesh.positions.len() as u64 {
                    self.note_undefined(vertex, self.line + element.line as usize)?;
                }
                vertices.push(vertex as u32);
            }
            if !element.is_face {
                self.mesh
                    .lines
                    .extend(vertices.windows(2).map(|ends| [ends[0], ends[1]]));
                continue;
            }
            let first_triangle = self.mesh.triangles.len();
            self.add_face(&vertices)?;
            if corners.start < block.corner_extras.len() {
                for (list, indices) in self.extra_indices.iter_mut().enumerate() {
                    let reference = |corner: usize| {
                        block
                            .corner_extras
                            .get(corners.start + corner)
                            .map_or(ABSENT, |extras| extras[list])
                    };
                    let index = |corner| {
                        u32::try_from(resolve(reference(corner), list + 1)).unwrap_or(NONE)
                    };
                    fan(vertices.len())
                        .zip(first_triangle..)
                        .for_each(|(corners, triangle)| {
                            indices.set(triangle, Indices(corners.map(index)))
                        });
                }
            }
        }
        statements.for_each(|(_, statement)| self.apply(statement));
        block.quirks.note(&mut self.scene);
        match block.problem {
            Some((offset, Some(problem))) => {
                return Err(invalid!("line {}: {problem}", self.line + offset));
            }
            Some((offset, None)) => {
                return Err(Error::CutShort(format!(
                    "it ends inside line {}",
                    self.line + offset
                )));
            }
            None => self.line += block.lines,
        }
        limits::TRIANGLES.check(self.mesh.triangles.len())
    }

    /// Adds the first elements, for as long as they are triangles on known vertices, and returns how many.
    fn add_plain_triangles(
        &mut self,
        elements: &[parse::ObjElement],
        corners: &[IndexReference],
    ) -> usize {
        let (known, triangles) = (self.mesh.positions.len() as u64, corners.as_chunks::<3>().0);
        let is_plain = |(element, corners): &(&parse::ObjElement, &[IndexReference; 3])| {
            element.is_face
                && element.corners == 3
                && corners.iter().all(|&vertex| (vertex as u64) < known)
        };
        let plain = elements.iter().zip(triangles).take_while(is_plain).count();
        self.mesh.triangles.extend(
            triangles[..plain]
                .iter()
                .map(|&[a, b, c]| [a as u32, b as u32, c as u32]),
        );
        plain
    }

    #[cold]
    fn note_undefined(&mut self, vertex: i64, line: usize) -> Result<()> {
        if vertex < 0 {
            return Err(invalid!(
                "line {line}: a negative index counts back past the first vertex"
            ));
        }
        if self
            .forward
            .last()
            .is_none_or(|&(highest, _)| vertex > highest)
        {
            self.forward.push((vertex, line));
        }
        Ok(())
    }

    #[inline]
    fn add_face(&mut self, vertices: &[u32]) -> Result<()> {
        let first = self.mesh.triangles.len();
        match *vertices {
            [a, b, c] => self.mesh.triangles.push([a, b, c]),
            [] | [_] | [_, _] => self.short_faces += 1,
            _ => {
                limits::POLYGON_CORNERS.check(vertices.len())?;
                self.attributes.polygons.push(Polygon {
                    first: first as u32,
                    sides: vertices.len() as u32,
                    outline: None,
                });
                self.mesh.triangles.extend(
                    fan(vertices.len()).map(|corners| corners.map(|corner| vertices[corner])),
                );
            }
        }
        if let Some(material) = self.material {
            (first..self.mesh.triangles.len())
                .for_each(|triangle| self.attributes.materials.set(triangle, material));
        }
        Ok(())
    }

    fn apply(&mut self, statement: Statement) {
        let set = match statement {
            Statement::Object(name) => {
                self.object.clone_from(&name);
                name
            }
            Statement::Group(name)
                if name.is_empty() || name == "default" || name == self.object =>
            {
                self.object.clone()
            }
            Statement::Group(name) if self.object.is_empty() => name,
            Statement::Group(name) => format!("{} / {name}", self.object),
            // Blender writes "(null)" for no material.
            Statement::Material(name) if name.is_empty() || name == "(null)" => {
                return self.material = None;
            }
            Statement::Material(name) => return self.material = Some(self.materials.number(name)),
            Statement::Library(name) => {
                self.libraries.number(name);
                return;
            }
            Statement::PaintedColors(colors) => {
                self.vertex_colors.resize(
                    self.vertex_colors.len().max(self.painted + colors.len()),
                    NO_COLOR,
                );
                self.vertex_colors[self.painted..][..colors.len()].copy_from_slice(&colors);
                return self.painted += colors.len();
            }
            Statement::Metadata(entry) => {
                return self.scene.metadata.extend(
                    entry
                        .split_once(": ")
                        .map(|(key, value)| (key.into(), value.into())),
                );
            }
            Statement::Unit(unit) => {
                if self.scene.unit.replace(unit).is_none() && unit != Unit::Millimetre {
                    self.scene.recovered(format!(
                        "A comment gives the unit as {}, which was used.",
                        unit.name()
                    ));
                }
                return;
            }
            Statement::Points => {
                return self
                    .scene
                    .ignored("Ignored \"p\" points, which have no surface.");
            }
            Statement::FreeForm => {
                return self.scene.unapplied = vec!["free-form (NURBS) surfaces".into()];
            }
            Statement::Unknown(keyword) => {
                if self.unknown.list.len() < 8 {
                    self.unknown.number(keyword);
                }
                return;
            }
        };
        self.set_starts
            .push((self.mesh.triangles.len(), self.sets.number(set)));
    }

    fn finish(mut self, uv_transforms: &[Affine2]) -> Result<Scene> {
        let (mut scene, vertices) = (self.scene, self.mesh.positions.len());
        if let Some((vertex, line)) = self
            .forward
            .iter()
            .find(|&&(vertex, _)| vertex >= vertices as i64)
        {
            return Err(invalid!(
                "line {line}: it names vertex {}, but the file has only {}",
                vertex + 1,
                readable::count(vertices)
            ));
        }
        let runs_to_255 = self
            .color_channels
            .iter()
            .flat_map(|entry| &entry.1[..3])
            .any(|&channel| channel > 1.5);
        for (vertex, channels) in self.color_channels {
            self.vertex_colors.resize(vertices, NO_COLOR);
            let full = if runs_to_255 { 255.0 } else { 1.0 };
            self.vertex_colors[vertex as usize] =
                color_from_unit(channels.map(|channel| f64::from(channel) / full));
        }
        if !self.vertex_colors.is_empty() {
            let color = |vertex: u32| {
                self.vertex_colors
                    .get(vertex as usize)
                    .copied()
                    .unwrap_or(NO_COLOR)
            };
            self.attributes
                .colors
                .set_by_vertex(&self.mesh.triangles, 0, color);
        }
        let triangles = self.mesh.triangles.len();
        let found_uvs = look_up(
            &self.extra_indices[0],
            &self.uvs,
            &mut self.attributes.uvs,
            triangles,
        );
        let found_normals = look_up(
            &self.extra_indices[1],
            &self.normals,
            &mut self.attributes.normals,
            triangles,
        );
        if uv_transforms
            .iter()
            .any(|&transform| transform != Affine2::IDENTITY)
        {
            for triangle in self.mesh.triangle_ids() {
                let Attributes { materials, uvs, .. } = &mut self.attributes;
                if let (Some(material), Some(own)) = (materials.get(triangle), uvs.get(triangle)) {
                    uvs.set(
                        triangle as usize,
                        own.map(|uv| uv_transforms[material as usize].transform_point2(uv)),
                    );
                }
            }
            scene.recovered(
                "A texture's scale and offset were worked into the texture coordinates.",
            );
        }
        if !(found_uvs && found_normals) {
            scene.recovered(
                "Some faces name normals or texture coordinates that are not there; those were ignored.",
            );
        }
        if self.short_faces > 0 {
            scene.recovered(format!(
                "Dropped {} with fewer than three corners.",
                readable::counted(self.short_faces, "face")
            ));
        }
        if !self.unknown.list.is_empty() {
            scene.ignored(format!(
                "Ignored lines that begin with {}.",
                self.unknown.list.join(", ")
            ));
        }
        let name = self
            .attributes
            .set_runs(self.sets.list, &self.set_starts, triangles);
        scene.add_object(Geometry::new(name, self.mesh, self.attributes));
        Ok(scene)
    }
}

/// False if some index names no value.
fn look_up<V: Copy>(
    indices: &Channel<Indices>,
    values: &[V],
    channel: &mut Channel<[V; 3]>,
    triangles: usize,
) -> bool
where
    [V; 3]: Blank,
{
    let mut all_found = true;
    for triangle in 0..if indices.is_empty() { 0 } else { triangles } {
        match indices
            .get(triangle as u32)
            .map(|indices| indices.0.map(|index| values.get(index as usize).copied()))
        {
            Some([Some(a), Some(b), Some(c)]) => channel.set(triangle, [a, b, c]),
            Some(_) => all_found = false,
            None => {}
        }
    }
    all_found
}
