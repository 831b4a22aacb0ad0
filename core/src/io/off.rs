//! OFF, as text, with polygons and with colours on vertices or faces.

use super::text::{self, Scanner};
use super::{Confidence, Format, Head, Input};
use crate::base::{Error, Result, invalid, limits, readable};
use crate::mesh::{Attributes, Mesh, NO_COLOR, Polygon, Rgba, color_from_unit, fan};
use crate::scene::{Geometry, Scene};
use glam::DVec3;

pub(super) const FORMAT: Format = Format {
    name: "OFF",
    extensions: &["off"],
    claim,
    read,
    targets: &[],
};

/// The letters before `off`, which say what a vertex has besides its position, and what follows it.
fn split_keyword(word: &str) -> Option<(&str, &str)> {
    word.split_once("off").filter(|(letters, rest)| {
        letters.chars().all(|letter| "stcn4".contains(letter))
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}

fn claim(head: &Head) -> Option<Confidence> {
    split_keyword(head.first_words().find(|word| !word.starts_with('#'))?)
        .map(|_| Confidence::Likely)
}

struct Rows<'a> {
    scanner: Scanner<'a>,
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

    /// Reads the next line that has any numbers, which must be at least `least`.
    fn advance(&mut self, least: usize, what: &str) -> Result<()> {
        self.skip_comments();
        self.numbers.clear();
        while let Some(number) = self.scanner.number() {
            self.numbers.push(number);
            self.scanner.skip_blanks();
        }
        self.scanner.rest_of_line();
        self.require(least, what)
    }

    fn require(&self, least: usize, what: &str) -> Result<()> {
        if self.numbers.len() >= least {
            Ok(())
        } else if self.scanner.rest().trim_ascii().is_empty() {
            Err(Error::CutShort(format!(
                "it ends before the last {what} is whole"
            )))
        } else {
            Err(self.problem(format!(
                "a {what} needs {}",
                readable::counted(least, "number")
            )))
        }
    }

    fn whole_number(&self, index: usize) -> Result<usize> {
        let number = self.numbers[index];
        let is_whole = number == f64::from(number as u32);
        is_whole
            .then_some(number as usize)
            .ok_or_else(|| self.problem(format!("{number} is no count or index")))
    }

    fn problem(&self, what: String) -> Error {
        invalid!(
            "line {}: {what}",
            1 + text::count_lines(&self.scanner.bytes[..self.scanner.at])
        )
    }
}

/// Channels run to 1 or to 255, and one number alone indexes a palette that the file does not hold.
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
    rows.skip_comments();
    let keyword = text::name(rows.scanner.word()).to_ascii_lowercase();
    let (letters, glued_count) =
        split_keyword(&keyword).ok_or_else(|| invalid!("it does not begin with OFF"))?;
    rows.scanner.at -= glued_count.len();
    let is_binary = rows
        .scanner
        .rest()
        .trim_ascii_start()
        .get(..6)
        .is_some_and(|word| word.eq_ignore_ascii_case(b"binary"));
    if is_binary || letters.contains('4') {
        return Err(Error::NotAMesh(
            "this is binary or four-dimensional OFF, which is not read. Export it as text OFF or PLY".into(),
        ));
    }
    rows.advance(2, "header")?;
    let (vertices, faces) = (rows.whole_number(0)?, rows.whole_number(1)?);
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(faces)?;

    let (mut mesh, mut attributes, mut colors) =
        (Mesh::default(), Attributes::default(), Vec::new());
    let color_start = if letters.contains('n') { 6 } else { 3 };
    for _ in 0..vertices {
        rows.advance(3, "vertex")?;
        mesh.positions.push(DVec3::from_slice(&rows.numbers));
        if letters.contains('c') {
            let end = rows.numbers.len() - if letters.contains("st") { 2 } else { 0 };
            colors.push(color(
                rows.numbers.get(color_start..end).unwrap_or_default(),
            ));
        }
    }
    let mut corners = Vec::new();
    for face in 0..faces {
        if face % 0x10000 == 0 {
            input.progress.advance(face as f64 / faces as f64)?;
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
            corners.push(vertex as u32);
        }
        add_face(
            &corners,
            color(&rows.numbers[1 + sides..]),
            &colors,
            &mut mesh,
            &mut attributes,
        );
        limits::TRIANGLES.check(mesh.triangles.len())?;
    }

    let mut scene = Scene::default();
    rows.skip_comments();
    if !rows.scanner.rest().is_empty() {
        scene.ignored("Ignored what follows the faces that the header counts.");
    }
    if letters.contains(['n', 't']) {
        scene.ignored("Ignored its normals and texture coordinates.");
    }
    rows.scanner.quirks.note(&mut scene);
    scene.add_object(Geometry::new(String::new(), mesh, attributes));
    Ok(scene)
}

fn add_face(
    corners: &[u32],
    own_color: Rgba,
    colors: &[Rgba],
    mesh: &mut Mesh,
    attributes: &mut Attributes,
) {
    match *corners {
        [from, to] => mesh.lines.push([from, to]),
        [_, _, _, _, ..] => attributes.polygons.push(Polygon {
            first: mesh.triangles.len() as u32,
            sides: corners.len() as u32,
            outline: None,
        }),
        _ => {}
    }
    for triangle in fan(corners.len()).map(|sides| sides.map(|side| corners[side])) {
        let color_at = |vertex: u32| {
            colors
                .get(vertex as usize)
                .copied()
                .filter(|_| own_color == NO_COLOR)
        };
        attributes.colors.set(
            mesh.triangles.len(),
            triangle.map(|vertex| color_at(vertex).unwrap_or(own_color)),
        );
        mesh.triangles.push(triangle);
    }
}
