//! Reads text OFF, with polygons and with colours on vertices or faces.
//!
//! A file has a keyword such as `COFF`, a row with the numbers of vertices and of faces, and then a
//! row for each vertex and each face.

use super::text::{self, Scanner};
use super::{Confidence, Format, Head, Input};
use crate::base::{Error, Progress, Result, invalid, limits, readable};
use crate::mesh::{
    Attributes, Mesh, NO_COLOR, Polygon, Rgba, TriangleId, VertexId, color_from_unit, fan,
};
use crate::scene::{Geometry, Scene};
use glam::DVec3;

pub(super) const FORMAT: Format = Format {
    name: "OFF",
    extensions: &["off"],
    claim,
    read,
    targets: &[],
};

/// Progress is reported once in this many faces.
const FACES_PER_PROGRESS: usize = 1 << 16;

/// Splits the keyword, in lower case, into the letters before `off` and the digits after it.
///
/// The letters say what a vertex has besides its position: `st` for a UV, `c` for a colour, `n` for
/// a normal, and `4` for a fourth coordinate. The digits are the number of vertices, which some
/// writers put there with no space.
fn split_keyword(word: &str) -> Option<(&str, &str)> {
    let (letters, digits) = word.split_once("off")?;
    let is_keyword = letters.chars().all(|letter| "stcn4".contains(letter))
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_keyword.then_some((letters, digits))
}

fn claim(head: &Head) -> Option<Confidence> {
    let first_word = head.first_words().find(|word| !word.starts_with('#'))?;
    split_keyword(first_word).map(|_| Confidence::Likely)
}

/// A cursor that reads one row of numbers at a time.
struct Rows<'a> {
    scanner: Scanner<'a>,
    /// The numbers of the current row.
    numbers: Vec<f64>,
}

impl Rows<'_> {
    fn skip_comments(&mut self) {
        self.scanner.skip_space();
        while self.scanner.peek() == Some(b'#') {
            self.scanner.rest_of_line();
            self.scanner.skip_space();
        }
    }

    /// Reads the keyword, and returns the letters that come before `OFF`, in lower case.
    fn keyword(&mut self) -> Result<String> {
        self.skip_comments();
        let keyword = text::name(self.scanner.word()).to_ascii_lowercase();
        let (letters, digits) =
            split_keyword(&keyword).ok_or_else(|| invalid!("it does not begin with OFF"))?;
        self.scanner.at -= digits.len();
        let next = self.scanner.rest().trim_ascii_start().first_chunk::<6>();
        let is_binary = next.is_some_and(|word| word.eq_ignore_ascii_case(b"binary"));
        if is_binary || letters.contains('4') {
            return Err(Error::NotAMesh(
                "this is binary or four-dimensional OFF, which is not read. Export it as text OFF or PLY".into(),
            ));
        }
        Ok(letters.to_owned())
    }

    /// Reads the next row, which must have at least `min` numbers. `what` names it in an error.
    fn advance(&mut self, min: usize, what: &str) -> Result<()> {
        self.skip_comments();
        self.numbers.clear();
        while let Some(number) = self.scanner.number() {
            self.numbers.push(number);
            self.scanner.skip_blanks();
        }
        self.scanner.rest_of_line();
        self.require(min, what)
    }

    /// Checks that the current row has at least `min` numbers.
    fn require(&self, min: usize, what: &str) -> Result<()> {
        if self.numbers.len() >= min {
            Ok(())
        } else if self.scanner.rest().trim_ascii().is_empty() {
            Err(Error::CutShort(format!(
                "it ends before the last {what} is whole"
            )))
        } else {
            Err(self.problem(format!(
                "a {what} needs {}",
                readable::counted(min, "number")
            )))
        }
    }

    /// Returns one of the row's numbers, which must be a count or an index.
    fn whole_number(&self, index: usize) -> Result<usize> {
        let number = self.numbers[index];
        if number != f64::from(number as u32) {
            return Err(self.problem(format!("{number} is no count or index")));
        }
        Ok(number as usize)
    }

    fn problem(&self, what: String) -> Error {
        invalid!("line {}: {what}", self.scanner.line_number())
    }
}

/// Reads a colour whose channels run to 1 or to 255. A single number gives no colour, because it
/// indexes a palette that the file does not hold.
fn color(channels: &[f64]) -> Rgba {
    let [r, g, b, ..] = *channels else {
        return NO_COLOR;
    };
    let full = if channels.iter().take(4).any(|&channel| channel > 1.0) {
        255.0
    } else {
        1.0
    };
    color_from_unit(
        [r, g, b, channels.get(3).copied().unwrap_or(full)].map(|channel| channel / full),
    )
}

fn read(mut input: Input) -> Result<Scene> {
    let bytes = text::whole_bytes(&input.read_all()?);
    let mut rows = Rows {
        scanner: Scanner::new(&bytes),
        numbers: Vec::new(),
    };
    let letters = rows.keyword()?;
    rows.advance(2, "header")?;
    let vertex_count = rows.whole_number(0)?;
    let face_count = rows.whole_number(1)?;
    limits::VERTICES.check(vertex_count)?;
    limits::TRIANGLES.check(face_count)?;

    let mut reader = OffReader::default();
    reader.read_vertices(&mut rows, vertex_count, &letters)?;
    reader.read_faces(&mut rows, face_count, input.progress)?;

    let mut scene = Scene::default();
    rows.skip_comments();
    if !rows.scanner.rest().is_empty() {
        scene.ignored("Ignored what follows the faces that the header counts.");
    }
    if letters.contains(['n', 't']) {
        scene.ignored("Ignored its normals and texture coordinates.");
    }
    rows.scanner.quirks.note(&mut scene);
    scene.add_object(Geometry::new(String::new(), reader.mesh, reader.attributes));
    Ok(scene)
}

#[derive(Default)]
struct OffReader {
    mesh: Mesh,
    attributes: Attributes,
    /// The colour of each vertex, if the file has them.
    vertex_colors: Vec<Rgba>,
}

impl OffReader {
    /// Reads the vertices. Each has a position and then, as `letters` says, a normal, a colour and
    /// a UV.
    fn read_vertices(&mut self, rows: &mut Rows, count: usize, letters: &str) -> Result<()> {
        let has_colors = letters.contains('c');
        let numbers_before_color = if letters.contains('n') { 6 } else { 3 };
        let numbers_after_color = if letters.contains("st") { 2 } else { 0 };
        for _ in 0..count {
            rows.advance(3, "vertex")?;
            self.mesh.positions.push(DVec3::from_slice(&rows.numbers));
            if has_colors {
                let end = rows.numbers.len() - numbers_after_color;
                let channels = rows.numbers.get(numbers_before_color..end);
                self.vertex_colors.push(color(channels.unwrap_or_default()));
            }
        }
        Ok(())
    }

    /// Reads the faces. Each has its number of corners, their vertices, and perhaps a colour.
    fn read_faces(&mut self, rows: &mut Rows, count: usize, progress: &Progress) -> Result<()> {
        let vertices = self.mesh.positions.len();
        let mut corners = Vec::new();
        for face in 0..count {
            if face % FACES_PER_PROGRESS == 0 {
                progress.advance(face as f64 / count as f64)?;
            }
            rows.advance(1, "face")?;
            let sides = rows.whole_number(0)?;
            limits::POLYGON_CORNERS.check(sides)?;
            rows.require(1 + sides, "face")?;
            corners.clear();
            for side in 1..=sides {
                let vertex = rows.whole_number(side)?;
                if vertex >= vertices {
                    return Err(rows.problem(format!(
                        "a face names vertex {vertex}, but there are only {vertices}"
                    )));
                }
                corners.push(VertexId::at(vertex));
            }
            self.add_face(&corners, color(&rows.numbers[1 + sides..]));
            limits::TRIANGLES.check(self.mesh.triangles.len())?;
        }
        Ok(())
    }

    /// Adds a face as a line or as a fan of triangles. Its colour replaces those of its vertices.
    fn add_face(&mut self, corners: &[VertexId], face_color: Rgba) {
        let Self {
            mesh,
            attributes,
            vertex_colors,
        } = self;
        match *corners {
            [from, to] => mesh.lines.push([from, to]),
            [_, _, _, _, ..] => attributes.polygons.push(Polygon {
                first: TriangleId::at(mesh.triangles.len()),
                sides: corners.len() as u32,
                outline: None,
            }),
            _ => {}
        }
        for sides in fan(corners.len()) {
            let triangle = sides.map(|side| corners[side]);
            let colors = if face_color == NO_COLOR && !vertex_colors.is_empty() {
                triangle.map(|vertex| vertex_colors[vertex])
            } else {
                [face_color; 3]
            };
            attributes
                .colors
                .set(TriangleId::at(mesh.triangles.len()), colors);
            mesh.triangles.push(triangle);
        }
    }
}
