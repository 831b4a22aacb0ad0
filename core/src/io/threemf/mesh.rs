//! A `<mesh>` element. Nearly all of a file is plain `<vertex>` and `<triangle>` tags, which are read
//! straight from the bytes; the XML parser gets everything else.

use crate::base::{NONE, Result, limits, readable};
use crate::io::text;
use crate::io::text::Scanner;
use crate::io::xml::{Element, Xml};
use crate::mesh::{Attributes, Blank, Channel, CornerId, Mesh, PaintUse, TriangleId, VertexId};
use crate::scene::{Coat, CoatKey, Paint};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Triangle sets may overlap. Together they may name this many times the mesh's triangles, and further members are
/// skipped, so that reading the sets is no slower than reading the triangles.
const MAX_SET_OVERLAP: usize = 16;
/// The attributes of a `<triangle>` that the core specification defines. Any other is a slicer's paint.
const TRIANGLE_NUMBERS: [&str; 7] = ["v1", "v2", "v3", "pid", "p1", "p2", "p3"];

/// A triangle's property group, and the entry for each corner. Any may be [`NONE`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PropertyUse(pub [u32; 4]);

impl Blank for PropertyUse {
    const BLANK: Self = Self([NONE; 4]);
}

/// All that one `<mesh>` holds. Its properties are not yet looked up.
#[derive(Default)]
pub(super) struct MeshElement {
    pub mesh: Mesh,
    pub attributes: Attributes,
    pub properties: Channel<PropertyUse>,
    /// The distinct paints, which `attributes.paint` indexes.
    pub paints: Vec<Arc<Paint>>,
    paint_numbers: FxHashMap<Arc<Paint>, u32>,
    /// Whether it has a beam lattice, which is not built.
    pub has_beams: bool,
    pub quirks: text::Quirks,
}

impl MeshElement {
    /// Reads a `<mesh>`. `object` is the id of its object, for messages.
    pub fn read(xml: &mut Xml, element: &Element, object: u32) -> Result<Self> {
        let mut read = Self::default();
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "vertices" if child.prefix() == element.prefix() => {
                    read.vertices(xml, &child, object)?
                }
                "triangles" if child.prefix() == element.prefix() => {
                    read.triangles(xml, &child, object)?
                }
                "trianglesets" => read.sets(xml, &child)?,
                "beamlattice" => read.has_beams = true,
                _ => {}
            }
        }
        read.check_indices(xml, object)?;
        Ok(read)
    }

    fn check_indices(&self, xml: &Xml, object: u32) -> Result<()> {
        let vertices = self.mesh.positions.len();
        let corners = self.mesh.triangles.as_flattened();
        let Some(corner) = corners.iter().position(|vertex| vertex.index() >= vertices) else {
            return Ok(());
        };
        Err(xml.problem(format!(
            "triangle {} of object {object} names vertex {}, but there are only {}",
            CornerId::at(corner).triangle().index() + 1,
            corners[corner],
            readable::count(vertices)
        )))
    }

    /// Takes runs of plain vertices from the bytes, and leaves each tag between two runs to the XML parser.
    fn vertices(&mut self, xml: &mut Xml, list: &Element, object: u32) -> Result<()> {
        loop {
            xml.take_plain(list, |bytes| {
                take_all(bytes, plain_vertex, &mut self.mesh.positions)
            });
            limits::VERTICES.check(self.mesh.positions.len())?;
            let Some(vertex) = xml.child(list)? else {
                return Ok(());
            };
            if vertex.name() == "vertex" && vertex.prefix() == list.prefix() {
                let mut coordinate = |axis| self.coordinate(xml, &vertex, axis, object);
                let position = DVec3::new(coordinate("x")?, coordinate("y")?, coordinate("z")?);
                self.mesh.positions.push(position);
            }
        }
    }

    fn coordinate(&mut self, xml: &Xml, vertex: &Element, axis: &str, object: u32) -> Result<f64> {
        let value = vertex.get(axis).unwrap_or_default();
        let mut scanner = Scanner::new(value.trim().as_bytes());
        let number = scanner.number().filter(|_| scanner.peek().is_none());
        self.quirks.decimal_comma |= scanner.quirks.decimal_comma;
        number.ok_or_else(|| {
            let index = self.mesh.positions.len() + 1;
            let found = text::excerpt(value.as_bytes());
            xml.problem(format!(
                "vertex {index} of object {object} has {found} for {axis}"
            ))
        })
    }

    fn triangles(&mut self, xml: &mut Xml, list: &Element, object: u32) -> Result<()> {
        loop {
            xml.take_plain(list, |bytes| {
                take_all(bytes, plain_triangle, &mut self.mesh.triangles)
            });
            limits::TRIANGLES.check(self.mesh.triangles.len())?;
            let Some(triangle) = xml.child(list)? else {
                return Ok(());
            };
            if triangle.name() == "triangle" && triangle.prefix() == list.prefix() {
                self.add_triangle(xml, &triangle, object)?;
            }
        }
    }

    /// Adds a triangle that may have properties or paint.
    fn add_triangle(&mut self, xml: &Xml, triangle: &Element, object: u32) -> Result<()> {
        let id = TriangleId::at(self.mesh.triangles.len());
        let mut numbers = [NONE; TRIANGLE_NUMBERS.len()];
        let mut coats = Vec::new();
        for (name, value) in triangle.attributes() {
            if let Some(slot) = TRIANGLE_NUMBERS.iter().position(|known| *known == name) {
                numbers[slot] = value.trim().parse().unwrap_or(NONE);
            } else if !value.is_empty() {
                coats.push(Coat {
                    key: CoatKey::Attribute(name.into()),
                    code: value,
                });
            }
        }
        let [a, b, c, properties @ ..] = numbers;
        if [a, b, c].contains(&NONE) {
            return Err(xml.problem(format!(
                "triangle {} of object {object} lacks a valid v1, v2 or v3",
                id.index() + 1
            )));
        }
        self.mesh.triangles.push([a, b, c].map(VertexId));
        self.properties.set(id, PropertyUse(properties));
        if !coats.is_empty() {
            self.amend_paint(id, |paint| paint.coats = coats);
        }
        Ok(())
    }

    /// Changes what is stored with one triangle.
    pub fn amend_paint(&mut self, triangle: TriangleId, change: impl FnOnce(&mut Paint)) {
        let mut paint = match self.attributes.paint.get(triangle) {
            Some(used) => Paint::clone(&self.paints[used.paint as usize]),
            None => Paint::default(),
        };
        change(&mut paint);
        let number = *self
            .paint_numbers
            .entry(Arc::new(paint))
            .or_insert_with_key(|paint| {
                self.paints.push(paint.clone());
                self.paints.len() as u32 - 1
            });
        self.attributes
            .paint
            .set(triangle, PaintUse::as_painted(number));
    }

    /// Returns whether a slicer's brush has painted any of it.
    pub fn is_brushed(&self) -> bool {
        self.paints
            .iter()
            .flat_map(|paint| &paint.coats)
            .any(Coat::is_brushed)
    }

    /// Stores each triangle's properties with its paint, so that they can be written again after an edit.
    pub fn keep_properties(&mut self) {
        for triangle in self.mesh.triangle_ids() {
            if let Some(PropertyUse(property)) = self.properties.get(triangle) {
                self.amend_paint(triangle, |paint| paint.property = Some(property));
            }
        }
    }

    /// Moves its paints to the end of a scene's `paints`, and renumbers its triangles' uses of them.
    pub fn move_paints_to(&mut self, paints: &mut Vec<Arc<Paint>>) {
        for triangle in self.mesh.triangle_ids() {
            if let Some(used) = self.attributes.paint.get(triangle) {
                self.attributes.paint.set(
                    triangle,
                    PaintUse::as_painted(paints.len() as u32 + used.paint),
                );
            }
        }
        paints.append(&mut self.paints);
    }

    /// Reads `<trianglesets>`. A triangle that is in several sets ends up in the last.
    fn sets(&mut self, xml: &mut Xml, list: &Element) -> Result<()> {
        let mut allowance = MAX_SET_OVERLAP * self.mesh.triangles.len();
        while let Some(set) = xml.child(list)? {
            let number = self.attributes.set_names.len() as u32;
            self.attributes
                .set_names
                .push(set.get("name").unwrap_or_default());
            while let Some(member) = xml.child(&set)? {
                let first: usize = member
                    .parse("index")
                    .or(member.parse("startindex"))
                    .unwrap_or(usize::MAX);
                let end = member
                    .parse("endindex")
                    .unwrap_or(first)
                    .saturating_add(1)
                    .min(self.mesh.triangles.len());
                for triangle in (first..end).take(allowance) {
                    self.attributes.sets.set(TriangleId::at(triangle), number);
                    allowance -= 1;
                }
            }
        }
        Ok(())
    }
}

/// Reads tags into `list` for as long as `tag` accepts them, and returns how many bytes they took.
#[inline]
fn take_all<T>(bytes: &[u8], tag: impl Fn(&mut Scanner) -> Option<T>, list: &mut Vec<T>) -> usize {
    let (mut scanner, mut taken) = (Scanner::new(bytes), 0);
    loop {
        scanner.skip_space();
        let Some(value) = tag(&mut scanner) else {
            return taken;
        };
        list.push(value);
        taken = scanner.at;
    }
}

#[inline(always)]
fn close(scanner: &mut Scanner) -> Option<()> {
    scanner.expect(b"\"/>").or_else(|| scanner.expect(b"\" />"))
}

/// Reads a plain `<vertex>`: one with no prefix and only `x`, `y` and `z`, in that order and in the usual spelling.
#[inline]
fn plain_vertex(scanner: &mut Scanner) -> Option<DVec3> {
    scanner.expect(b"<vertex x=\"")?;
    let x = scanner.leading_number()?;
    scanner.expect(b"\" y=\"")?;
    let y = scanner.leading_number()?;
    scanner.expect(b"\" z=\"")?;
    let z = scanner.leading_number()?;
    close(scanner).map(|()| DVec3::new(x, y, z))
}

#[inline]
fn plain_triangle(scanner: &mut Scanner) -> Option<[VertexId; 3]> {
    scanner.expect(b"<triangle v1=\"")?;
    let a = scanner.integer()?;
    scanner.expect(b"\" v2=\"")?;
    let b = scanner.integer()?;
    scanner.expect(b"\" v3=\"")?;
    let c = scanner.integer()?;
    close(scanner)?;
    Some([
        VertexId(a.try_into().ok()?),
        VertexId(b.try_into().ok()?),
        VertexId(c.try_into().ok()?),
    ])
}
