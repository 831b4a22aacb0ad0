//! One block of an OBJ file, parsed without knowing what came before it.

use super::plain::read_plain_lines;
use crate::base::{Result, Unit};
use crate::io::text;
use crate::io::text::Scanner;
use crate::mesh::Rgba;
use glam::{DVec3, Vec2, Vec3};

/// A zero-based index; or, below zero, one that counts from the block's first entry less [`RELATIVE`].
pub(super) type IndexReference = i64;
pub(super) const RELATIVE: i64 = 1 << 61;
pub(super) const ABSENT: IndexReference = i64::MAX;

#[derive(Default)]
pub(super) struct ObjBlock {
    pub positions: Vec<DVec3>,
    /// With the index of their position.
    pub colors: Vec<(usize, [f32; 4])>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// Each corner's position.
    pub corners: Vec<IndexReference>,
    /// Each corner's UV and normal, as far as any has them.
    pub corner_extras: Vec<[IndexReference; 2]>,
    pub elements: Vec<ObjElement>,
    /// With how many elements come before each.
    pub statements: Vec<(usize, Statement)>,
    pub lines: usize,
    pub quirks: text::Quirks,
    /// The line within the block, and what is wrong there; no message if the bytes just end.
    pub problem: Option<(usize, Option<String>)>,
}

#[derive(Clone, Copy)]
pub(super) struct ObjElement {
    pub is_face: bool,
    pub corners: u32,
    pub line: u32,
}

pub(super) enum Statement {
    Object(String),
    Group(String),
    Material(String),
    Library(String),
    /// Colours that ZBrush writes in comments, for the vertices in order.
    PaintedColors(Vec<Rgba>),
    /// A comment in the form that our own writer gives metadata.
    Metadata(String),
    /// From the comment in which Onshape states it.
    Unit(Unit),
    Points,
    FreeForm,
    Unknown(String),
}

/// Just after the last line that is not continued.
pub(super) fn after_last_line(bytes: &[u8]) -> Option<usize> {
    let ends_statement = |&at: &usize| {
        let is_whole_end =
            bytes[at] == b'\n' || bytes.get(at + 1).is_some_and(|&next| next != b'\n');
        is_whole_end && !bytes[..at].trim_ascii_end().ends_with(b"\\")
    };
    memchr::memrchr2_iter(b'\n', b'\r', bytes)
        .find(ends_statement)
        .map(|at| at + 1)
}

pub(super) fn parse(bytes: &[u8]) -> ObjBlock {
    let mut parser = BlockParser {
        scanner: Scanner::new(bytes),
        block: ObjBlock::default(),
    };
    while parser.skip_plain_lines() {
        if let Err(problem) = parser.statement() {
            let rest = parser.scanner.rest();
            let is_cut = !rest.iter().any(|&byte| text::is_line_end(byte))
                && !rest.trim_ascii().contains(&b' ');
            parser.block.problem = Some((parser.block.lines, Some(problem).filter(|_| !is_cut)));
            break;
        }
        parser.next_line();
    }
    parser.block.quirks = parser.scanner.quirks;
    parser.block
}

struct BlockParser<'a> {
    scanner: Scanner<'a>,
    block: ObjBlock,
}

impl BlockParser<'_> {
    /// Returns whether a line of any other form follows.
    fn skip_plain_lines(&mut self) -> bool {
        self.scanner.at += read_plain_lines(self.scanner.rest(), &mut self.block);
        self.scanner.peek().is_some()
    }

    #[inline]
    fn next_line(&mut self) {
        if self.scanner.peek() != Some(b'\n') {
            self.scanner.rest_of_line();
        }
        self.scanner.at += if self.scanner.rest().starts_with(b"\r\n") {
            2
        } else {
            self.scanner.rest().len().min(1)
        };
        self.block.lines += 1;
    }

    /// Moves to the statement's next word, over a continued line too; false if there is none.
    #[inline]
    fn has_more(&mut self) -> bool {
        loop {
            self.scanner.skip_blanks();
            match self.scanner.peek() {
                None | Some(b'\n' | b'\r' | b'#') => return false,
                Some(b'\\')
                    if Scanner::new(&self.scanner.rest()[1..])
                        .rest_of_line()
                        .trim_ascii()
                        .is_empty() =>
                {
                    self.next_line()
                }
                _ => return true,
            }
        }
    }

    fn name(&mut self) -> String {
        let mut name = self.scanner.rest_of_line().trim_ascii().to_vec();
        while name.pop_if(|last| *last == b'\\').is_some() && self.scanner.peek().is_some() {
            self.next_line();
            name.extend(self.scanner.rest_of_line().trim_ascii());
        }
        self.scanner.quirks.name(&name)
    }

    /// As many numbers as follow, up to `N`.
    #[inline]
    fn numbers<const N: usize>(&mut self) -> ([f64; N], usize) {
        let (mut values, mut count) = ([0.0; N], 0);
        while count < N
            && self.has_more()
            && let Some(value) = self.scanner.number()
        {
            values[count] = value;
            count += 1;
        }
        (values, count)
    }

    fn unexpected(&mut self, expected: &str) -> String {
        match Scanner::new(self.scanner.rest()).word() {
            [] => format!("expected {expected}, found the end of the line"),
            word => format!("expected {expected}, found {}", text::excerpt(word)),
        }
    }

    #[inline]
    fn statement(&mut self) -> Result<(), String> {
        self.scanner.skip_blanks();
        match self.scanner.word() {
            b"v" | b"V" => self.position(),
            b"f" | b"F" | b"fo" => self.element(true),
            b"l" | b"L" => self.element(false),
            keyword => {
                self.other_statement(keyword);
                Ok(())
            }
        }
    }

    #[inline]
    fn position(&mut self) -> Result<(), String> {
        let ([x, y, z, extra @ ..], count) = self.numbers::<7>();
        if count < 3 {
            return Err(self.unexpected("a coordinate"));
        }
        if count >= 6 {
            self.block.colors.push((
                self.block.positions.len(),
                extra.map(|channel| channel as f32),
            ));
        }
        self.block.positions.push(DVec3::new(x, y, z));
        Ok(())
    }

    #[inline]
    fn reference(&mut self, so_far: usize) -> Option<IndexReference> {
        let start = self.scanner.at;
        match self.scanner.integer()? {
            0 => {
                self.scanner.at = start;
                None
            }
            index @ 1.. => Some(index - 1),
            back => Some(so_far as i64 + back - RELATIVE),
        }
    }

    #[inline]
    fn element(&mut self, is_face: bool) -> Result<(), String> {
        let (first, line) = (self.block.corners.len(), self.block.lines as u32);
        while self.has_more() {
            let position = self
                .reference(self.block.positions.len())
                .ok_or_else(|| self.unexpected("a vertex number, counted from 1"))?;
            if self.scanner.peek() == Some(b'/') {
                let extras = [self.block.uvs.len(), self.block.normals.len()].map(|so_far| {
                    let has_slash = self.scanner.peek() == Some(b'/');
                    self.scanner.at += usize::from(has_slash);
                    // Some writers put 0 for "none".
                    has_slash
                        .then(|| {
                            self.reference(so_far)
                                .or_else(|| self.scanner.integer().and(None))
                        })
                        .flatten()
                        .unwrap_or(ABSENT)
                });
                self.block
                    .corner_extras
                    .resize(self.block.corners.len(), [ABSENT; 2]);
                self.block.corner_extras.push(extras);
            }
            self.block.corners.push(position);
        }
        let corners = (self.block.corners.len() - first) as u32;
        if is_face && corners < 3 && self.scanner.peek().is_none() {
            return Err(self.unexpected("a corner"));
        }
        self.block.elements.push(ObjElement {
            is_face,
            corners,
            line,
        });
        Ok(())
    }

    fn other_statement(&mut self, keyword: &[u8]) {
        let mut lower = [0; 12];
        let lower = &mut lower[..keyword.len().min(12)];
        lower
            .iter_mut()
            .zip(keyword)
            .for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
        let statement = match &*lower {
            b"vt" => {
                let uv = Vec2::from(self.numbers::<2>().0.map(|value| value as f32));
                return self
                    .block
                    .uvs
                    .push(if uv.is_finite() { uv } else { Vec2::ZERO });
            }
            b"vn" => {
                let normal = Vec3::from(self.numbers::<3>().0.map(|value| value as f32));
                return self.block.normals.push(normal.normalize_or_zero());
            }
            b"o" => Statement::Object(self.name()),
            b"g" => Statement::Group(self.name()),
            b"usemtl" => Statement::Material(self.name()),
            b"mtllib" => Statement::Library(self.name()),
            b"#meta" => Statement::Metadata(text::name(self.scanner.rest_of_line())),
            b"#mrgb" => {
                let color = |digits: &[u8; 8]| {
                    u32::from_str_radix(str::from_utf8(digits).ok()?, 16)
                        .ok()
                        .map(|mrgb| (mrgb << 8 | 255).to_be_bytes())
                };
                Statement::PaintedColors(
                    self.scanner
                        .rest_of_line()
                        .trim_ascii()
                        .as_chunks()
                        .0
                        .iter()
                        .map_while(color)
                        .collect(),
                )
            }
            b"#" => {
                let comment = text::name(self.scanner.rest_of_line()).to_ascii_lowercase();
                let stated = comment
                    .split_once('=')
                    .filter(|(key, _)| key.split_whitespace().eq(["file", "units"]));
                let Some(Ok(unit)) = stated.map(|(_, unit)| unit.trim().parse()) else {
                    return;
                };
                Statement::Unit(unit)
            }
            [] | [b'#', ..] | b"s" => return,
            b"p" => Statement::Points,
            b"surf" => Statement::FreeForm,
            _ => Statement::Unknown(text::excerpt(keyword)),
        };
        if matches!(
            statement,
            Statement::Points | Statement::FreeForm | Statement::Unknown(_)
        ) {
            self.name();
        }
        self.block
            .statements
            .push((self.block.elements.len(), statement));
    }
}
