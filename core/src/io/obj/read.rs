//! Joins the parsed blocks of an OBJ file into one mesh.
//!
//! A face may name data that comes later in the file. So indices are only collected while the
//! blocks are merged, and are checked and looked up at the end.

use super::parse::{CornerExtras, IndexReference, ObjBlock, ObjElement, Statement, resolve};
use super::{mtl, parse};
use crate::base::{Error, NONE, Result, Unit, invalid, limits, readable};
use crate::io::blocks::{BlockProblem, Blocks, Fault};
use crate::io::{Input, text};
use crate::mesh::{
    Attributes, Blank, Channel, Mesh, NO_COLOR, Polygon, Rgba, TriangleId, VertexId,
    color_from_unit, fan,
};
use crate::scene::{Geometry, Integrity, Scene};
use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;

/// Room is reserved for one vertex in this many bytes of the file, which suits a plain file. Room
/// that stays untouched costs no memory.
const FILE_BYTES_PER_VERTEX: usize = 64;
/// The cap on that room. A closed mesh has twice as many triangles, so they get twice the room.
const MAX_RESERVED_VERTICES: usize = 1 << 24;
/// A note lists at most this many unknown keywords.
const MAX_LISTED_KEYWORDS: usize = 8;
/// Colours run to 255 if any channel is above this. It leaves some slack for those that run to 1.
const MAX_UNIT_CHANNEL: f32 = 1.5;

pub(super) fn read(input: Input) -> Result<Scene> {
    let mut reader = ObjReader::new(input.length as usize);
    let source = text::without_bom(input.source);
    let blocks = Blocks::new(source, input.length, input.progress, parse::after_last_line);
    blocks.process(parse::parse, |block| reader.merge(block))?;
    let uv_transforms = mtl::read(
        &reader.libraries.list,
        &reader.materials.list,
        input.sidecars,
        &mut reader.scene,
    );
    reader.finish(&uv_transforms)
}

/// A list of names, which are numbered in the order of their first use.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    index: FxHashMap<String, u32>,
}

impl Names {
    /// Returns a name's number, and adds the name if it is new.
    fn number(&mut self, name: String) -> u32 {
        *self.index.entry(name).or_insert_with_key(|name| {
            self.list.push(name.clone());
            self.list.len() as u32 - 1
        })
    }
}

/// A triangle's three indices into the UVs or into the normals.
#[derive(Clone, Copy, PartialEq)]
struct Indices([u32; 3]);

impl Blank for Indices {
    const BLANK: Self = Self([NONE; 3]);
}

impl Indices {
    #[inline]
    fn resolved(references: [IndexReference; 3], entries_before: usize) -> Self {
        Self(
            references
                .map(|reference| u32::try_from(resolve(reference, entries_before)).unwrap_or(NONE)),
        )
    }
}

/// The length of each list before the block that is being merged.
#[derive(Clone, Copy)]
struct EntriesBefore {
    positions: usize,
    uvs: usize,
    normals: usize,
}

/// A vertex that was named before it was defined.
struct ForwardReference {
    vertex: i64,
    line: usize,
}

#[derive(Default)]
struct ObjReader {
    scene: Scene,
    mesh: Mesh,
    attributes: Attributes,
    /// The colours that follow positions, each with its vertex. They are kept as written, because
    /// only the whole file tells whether they run to 1 or to 255.
    color_channels: Vec<(VertexId, [f32; 4])>,
    /// The colour of each vertex. Until the end, it holds only those from ZBrush's comments.
    vertex_colors: Vec<Rgba>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    uv_indices: Channel<Indices>,
    normal_indices: Channel<Indices>,
    /// Only a reference that is higher than all before it is kept, since no other can be the first
    /// that is out of range.
    forward_references: Vec<ForwardReference>,
    current_object: String,
    sets: Names,
    /// The first triangle of each run of one set, with the set's number.
    set_starts: Vec<(usize, u32)>,
    materials: Names,
    current_material: Option<u32>,
    libraries: Names,
    unknown_keywords: Names,
    /// The number of faces with fewer than three corners.
    short_faces: usize,
    /// The line at which the block that is being merged starts, counted from 1.
    line: usize,
}

impl ObjReader {
    fn new(file_bytes: usize) -> Self {
        let mut reader = Self {
            line: 1,
            ..Self::default()
        };
        reader.scene.integrity = Integrity::Unproven;
        let vertices = (file_bytes / FILE_BYTES_PER_VERTEX).min(MAX_RESERVED_VERTICES);
        reader.mesh.positions.reserve(vertices);
        reader.mesh.triangles.reserve(2 * vertices);
        reader
    }

    /// Adds the next block of the file.
    fn merge(&mut self, mut block: ObjBlock) -> Result<()> {
        let before = EntriesBefore {
            positions: self.mesh.positions.len(),
            uvs: self.uvs.len(),
            normals: self.normals.len(),
        };
        for &(vertex, color) in &block.colors {
            self.color_channels
                .push((VertexId::at(before.positions + vertex), color));
        }
        self.mesh.positions.extend(&block.positions);
        self.uvs.extend(&block.uvs);
        self.normals.extend(&block.normals);
        limits::VERTICES.check(self.mesh.positions.len())?;

        let statements = std::mem::take(&mut block.statements);
        self.add_elements(&block, statements, before)?;
        block.quirks.note(&mut self.scene);
        if let Some(problem) = block.problem {
            return Err(self.error_for(problem));
        }
        self.line += block.lines;
        limits::TRIANGLES.check(self.mesh.triangles.len())
    }

    fn error_for(&self, problem: BlockProblem) -> Error {
        let line = self.line + problem.line;
        match problem.fault {
            Fault::Invalid(message) => invalid!("line {line}: {message}"),
            Fault::CutShort => Error::CutShort(format!("it ends inside line {line}")),
        }
    }

    /// Adds a block's faces and polylines, and applies each statement in its place among them.
    fn add_elements(
        &mut self,
        block: &ObjBlock,
        statements: Vec<(usize, Statement)>,
        before: EntriesBefore,
    ) -> Result<()> {
        let is_bare = self.current_material.is_none()
            && statements.is_empty()
            && block.corner_extras.is_empty();
        let plain = if is_bare {
            self.add_plain_triangles(&block.elements, &block.corners)
        } else {
            0
        };

        let mut statements = statements.into_iter().peekable();
        let mut vertices = Vec::new();
        let mut first_corner = 3 * plain;
        for (index, element) in block.elements.iter().enumerate().skip(plain) {
            while let Some((_, statement)) = statements.next_if(|(place, _)| *place == index) {
                self.apply(statement);
            }
            vertices.clear();
            for &reference in &block.corners[first_corner..][..element.corners as usize] {
                let vertex = resolve(reference, before.positions);
                // The cast makes a negative index huge, so one comparison checks both ends.
                if vertex as u64 >= self.mesh.positions.len() as u64 {
                    self.note_undefined(vertex, self.line + element.line as usize)?;
                }
                vertices.push(VertexId(vertex as u32));
            }
            if element.is_face {
                let first_triangle = self.mesh.triangles.len();
                self.add_face(&vertices)?;
                if let Some(extras @ [_, ..]) = block.corner_extras.get(first_corner..) {
                    self.add_extras(extras, vertices.len(), first_triangle, before);
                }
            } else {
                let segments = vertices.windows(2).map(|ends| [ends[0], ends[1]]);
                self.mesh.lines.extend(segments);
            }
            first_corner += vertices.len();
        }
        for (_, statement) in statements {
            self.apply(statement);
        }
        Ok(())
    }

    /// Adds the first elements for as long as they are triangles on known vertices, and returns how
    /// many it added. This is the fast path.
    fn add_plain_triangles(
        &mut self,
        elements: &[ObjElement],
        corners: &[IndexReference],
    ) -> usize {
        let known = self.mesh.positions.len() as u64;
        let (triangles, _) = corners.as_chunks::<3>();
        let plain = elements
            .iter()
            .zip(triangles)
            .take_while(|(element, corners)| {
                element.is_face
                    && element.corners == 3
                    && corners.iter().all(|&vertex| (vertex as u64) < known)
            })
            .count();
        self.mesh.triangles.extend(
            triangles[..plain]
                .iter()
                .map(|&[a, b, c]| [VertexId(a as u32), VertexId(b as u32), VertexId(c as u32)]),
        );
        plain
    }

    /// Records that a line names a vertex which is not defined yet.
    #[cold]
    fn note_undefined(&mut self, vertex: i64, line: usize) -> Result<()> {
        if vertex < 0 {
            return Err(invalid!(
                "line {line}: a negative index counts back past the first vertex"
            ));
        }
        let highest = self.forward_references.last();
        if highest.is_none_or(|highest| vertex > highest.vertex) {
            self.forward_references
                .push(ForwardReference { vertex, line });
        }
        Ok(())
    }

    /// Adds a face as a fan of triangles, with the current material.
    #[inline]
    fn add_face(&mut self, vertices: &[VertexId]) -> Result<()> {
        let first = self.mesh.triangles.len();
        match *vertices {
            [a, b, c] => self.mesh.triangles.push([a, b, c]),
            [] | [_] | [_, _] => self.short_faces += 1,
            _ => {
                limits::POLYGON_CORNERS.check(vertices.len())?;
                self.attributes.polygons.push(Polygon {
                    first: TriangleId::at(first),
                    sides: vertices.len() as u32,
                    outline: None,
                });
                self.mesh.triangles.extend(
                    fan(vertices.len()).map(|corners| corners.map(|corner| vertices[corner])),
                );
            }
        }
        if let Some(material) = self.current_material {
            for triangle in first..self.mesh.triangles.len() {
                self.attributes
                    .materials
                    .set(TriangleId::at(triangle), material);
            }
        }
        Ok(())
    }

    /// Records the UVs and the normals that a face names. `extras` starts at the face's first
    /// corner, and may end before its last.
    #[inline]
    fn add_extras(
        &mut self,
        extras: &[CornerExtras],
        sides: usize,
        first_triangle: usize,
        before: EntriesBefore,
    ) {
        let extras_at = |corner: usize| extras.get(corner).copied().unwrap_or(CornerExtras::NONE);
        for (triangle, corners) in (first_triangle..).map(TriangleId::at).zip(fan(sides)) {
            let [a, b, c] = corners.map(extras_at);
            let uvs = Indices::resolved([a.uv, b.uv, c.uv], before.uvs);
            let normals = Indices::resolved([a.normal, b.normal, c.normal], before.normals);
            self.uv_indices.set(triangle, uvs);
            self.normal_indices.set(triangle, normals);
        }
    }

    fn apply(&mut self, statement: Statement) {
        match statement {
            Statement::Object(name) => {
                self.current_object.clone_from(&name);
                self.start_set(name);
            }
            Statement::Group(name) => self.start_set(self.set_name_for_group(name)),
            // Blender writes "(null)" for no material.
            Statement::Material(name) if name.is_empty() || name == "(null)" => {
                self.current_material = None
            }
            Statement::Material(name) => self.current_material = Some(self.materials.number(name)),
            Statement::Library(name) => {
                self.libraries.number(name);
            }
            Statement::PaintedColors(colors) => self.vertex_colors.extend(colors),
            Statement::Metadata(entry) => {
                if let Some((key, value)) = entry.split_once(": ") {
                    self.scene.metadata.push((key.into(), value.into()));
                }
            }
            Statement::Unit(unit) => self.set_unit(unit),
            Statement::Points => self
                .scene
                .ignored("Ignored \"p\" points, which have no surface."),
            Statement::FreeForm => self.scene.unapplied = vec!["free-form (NURBS) surfaces".into()],
            Statement::Unknown(keyword) => {
                if self.unknown_keywords.list.len() < MAX_LISTED_KEYWORDS {
                    self.unknown_keywords.number(keyword);
                }
            }
        }
    }

    /// Puts the triangles that follow into the set of this name.
    fn start_set(&mut self, name: String) {
        let set = self.sets.number(name);
        self.set_starts.push((self.mesh.triangles.len(), set));
    }

    /// Joins a group's name to its object's, and leaves out a name that adds nothing.
    fn set_name_for_group(&self, group: String) -> String {
        let object = &self.current_object;
        if group.is_empty() || group == "default" || group == *object {
            object.clone()
        } else if object.is_empty() {
            group
        } else {
            format!("{object} / {group}")
        }
    }

    fn set_unit(&mut self, unit: Unit) {
        if self.scene.unit.is_none() && unit != Unit::Millimetre {
            self.scene.recovered(format!(
                "A comment gives the unit as {}, which was used.",
                unit.name()
            ));
        }
        self.scene.unit = Some(unit);
    }

    /// Does all that needs the whole file. `uv_transforms` has one entry for each material.
    fn finish(mut self, uv_transforms: &[Affine2]) -> Result<Scene> {
        self.check_forward_references()?;
        self.color_corners();
        let triangles = self.mesh.triangles.len();
        let found_uvs = look_up(
            &self.uv_indices,
            &self.uvs,
            &mut self.attributes.uvs,
            triangles,
        );
        let found_normals = look_up(
            &self.normal_indices,
            &self.normals,
            &mut self.attributes.normals,
            triangles,
        );
        self.transform_uvs(uv_transforms);

        let mut scene = self.scene;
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
        if !self.unknown_keywords.list.is_empty() {
            let keywords = self.unknown_keywords.list.join(", ");
            scene.ignored(format!("Ignored lines that begin with {keywords}."));
        }
        let name = self
            .attributes
            .set_runs(self.sets.list, &self.set_starts, triangles);
        scene.add_object(Geometry::new(name, self.mesh, self.attributes));
        Ok(scene)
    }

    fn check_forward_references(&self) -> Result<()> {
        let vertices = self.mesh.positions.len();
        for &ForwardReference { vertex, line } in &self.forward_references {
            if vertex >= vertices as i64 {
                return Err(invalid!(
                    "line {line}: it names vertex {}, but the file has only {}",
                    vertex + 1,
                    readable::count(vertices)
                ));
            }
        }
        Ok(())
    }

    /// Gives each corner the colour of its vertex. A colour after a position wins over ZBrush's.
    fn color_corners(&mut self) {
        let written = std::mem::take(&mut self.color_channels);
        let runs_to_255 = written
            .iter()
            .flat_map(|(_, channels)| &channels[..3])
            .any(|&channel| channel > MAX_UNIT_CHANNEL);
        let full = if runs_to_255 { 255.0 } else { 1.0 };
        let colors = &mut self.vertex_colors;
        if !written.is_empty() {
            colors.resize(self.mesh.positions.len(), NO_COLOR);
        }
        for (vertex, channels) in written {
            colors[vertex] = color_from_unit(channels.map(|channel| f64::from(channel) / full));
        }
        if !colors.is_empty() {
            let color_at =
                |vertex: VertexId| colors.get(vertex.index()).copied().unwrap_or(NO_COLOR);
            self.attributes
                .colors
                .set_by_vertex(&self.mesh.triangles, 0, color_at);
        }
    }

    /// Works each material's texture scale and offset into the UVs of its triangles.
    fn transform_uvs(&mut self, transforms: &[Affine2]) {
        if transforms
            .iter()
            .all(|&transform| transform == Affine2::IDENTITY)
        {
            return;
        }
        let Attributes { materials, uvs, .. } = &mut self.attributes;
        for triangle in self.mesh.triangle_ids() {
            if let (Some(material), Some(stored)) = (materials.get(triangle), uvs.get(triangle)) {
                let transform = transforms[material as usize];
                uvs.set(triangle, stored.map(|uv| transform.transform_point2(uv)));
            }
        }
        self.scene
            .recovered("A texture's scale and offset were worked into the texture coordinates.");
    }
}

/// Fills `channel` with the values that each triangle's indices name. Returns whether every index
/// named one.
fn look_up<V: Copy>(
    indices: &Channel<Indices>,
    values: &[V],
    channel: &mut Channel<[V; 3]>,
    triangles: usize,
) -> bool
where
    [V; 3]: Blank,
{
    if indices.is_empty() {
        return true;
    }
    let mut all_found = true;
    for triangle in TriangleId::all(triangles) {
        let Some(Indices(corners)) = indices.get(triangle) else {
            continue;
        };
        match corners.map(|index| values.get(index as usize).copied()) {
            [Some(a), Some(b), Some(c)] => channel.set(triangle, [a, b, c]),
            _ => all_found = false,
        }
    }
    all_found
}
