//! Parses one block of an OBJ file without knowing what came before it, so that blocks can be
//! parsed in parallel.

use super::plain::read_plain_lines;
use crate::base::{Result, Unit};
use crate::io::blocks::{BlockProblem, Fault};
use crate::io::text;
use crate::io::text::Scanner;
use crate::mesh::Rgba;
use glam::{DVec3, Vec2, Vec3};

/// A corner's reference to a position, a UV or a normal. If it is not negative, it is an index from
/// zero into the whole file's list. OBJ can also count back from the latest entry, which a block
/// cannot resolve by itself. Such a reference is kept as an offset from the block's first entry,
/// minus [`RELATIVE`].
pub(super) type IndexReference = i64;
/// This bias makes every relative reference negative. No number in a file can be as large.
const RELATIVE: i64 = 1 << 61;
/// The reference of a corner that has no UV, or no normal.
pub(super) const ABSENT: IndexReference = i64::MAX;
/// Keywords are compared by this many bytes, which is more than any known one has.
const MAX_KEYWORD_BYTES: usize = 12;

/// Returns the index that a reference means, given the number of entries before its block.
#[inline]
pub(super) fn resolve(reference: IndexReference, entries_before: usize) -> i64 {
    if reference < 0 {
        reference + RELATIVE + entries_before as i64
    } else {
        reference
    }
}

/// Everything that one block of the file holds.
#[derive(Default)]
pub(super) struct ObjBlock {
    pub positions: Vec<DVec3>,
    /// The colours that follow positions, each with its position's index in the block.
    pub colors: Vec<(usize, [f32; 4])>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// The position of each corner, for one element after another.
    pub corners: Vec<IndexReference>,
    /// The UV and the normal of each corner, up to the last corner that has either.
    pub corner_extras: Vec<CornerExtras>,
    pub elements: Vec<ObjElement>,
    /// The other statements, each with the number of elements that come before it in the block.
    pub statements: Vec<(usize, Statement)>,
    /// The number of lines that have been parsed.
    pub lines: usize,
    pub quirks: text::Quirks,
    pub problem: Option<BlockProblem>,
}

/// What a corner names besides its position.
#[derive(Clone, Copy)]
pub(super) struct CornerExtras {
    pub uv: IndexReference,
    pub normal: IndexReference,
}

impl CornerExtras {
    pub const NONE: Self = Self {
        uv: ABSENT,
        normal: ABSENT,
    };
}

/// A face or a polyline.
#[derive(Clone, Copy)]
pub(super) struct ObjElement {
    pub is_face: bool,
    /// The number of its corners.
    pub corners: u32,
    /// Its line within the block, counted from zero.
    pub line: u32,
}

/// A statement that is neither vertex data nor an element. Its effect depends on earlier blocks.
pub(super) enum Statement {
    Object(String),
    Group(String),
    Material(String),
    Library(String),
    /// ZBrush writes these colours in comments, for the vertices in order.
    PaintedColors(Vec<Rgba>),
    /// This is a comment in the form in which Meshloupe writes metadata.
    Metadata(String),
    /// Onshape states the unit in a comment.
    Unit(Unit),
    Points,
    FreeForm,
    Unknown(String),
}

/// Returns the offset just after the last line that is not continued, where a block can end.
pub(super) fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2_iter(b'\n', b'\r', bytes)
        .find(|&at| ends_statement(bytes, at))
        .map(|at| at + 1)
}

/// Returns whether a statement ends with the CR or LF at `at`.
fn ends_statement(bytes: &[u8], at: usize) -> bool {
    // A CR ends a line only if it is known that no LF follows.
    let ends_line = bytes[at] == b'\n' || bytes.get(at + 1).is_some_and(|&next| next != b'\n');
    ends_line && !bytes[..at].trim_ascii_end().ends_with(b"\\")
}

/// Parses a block up to its end, or up to its first problem.
pub(super) fn parse(bytes: &[u8]) -> ObjBlock {
    let mut parser = BlockParser {
        scanner: Scanner::new(bytes),
        block: ObjBlock::default(),
    };
    while parser.take_plain_lines() {
        if let Err(message) = parser.statement() {
            parser.record_problem(message);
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
    /// Reads lines by the fast path, and returns whether a line of any other form follows.
    fn take_plain_lines(&mut self) -> bool {
        self.scanner.at += read_plain_lines(self.scanner.rest(), &mut self.block);
        self.scanner.peek().is_some()
    }

    fn record_problem(&mut self, message: String) {
        let rest = self.scanner.rest();
        let is_in_last_word =
            !rest.iter().any(|&byte| text::is_line_end(byte)) && !rest.trim_ascii().contains(&b' ');
        let fault = if is_in_last_word {
            Fault::CutShort
        } else {
            Fault::Invalid(message)
        };
        self.block.problem = Some(BlockProblem {
            line: self.block.lines,
            fault,
        });
    }

    #[inline]
    fn next_line(&mut self) {
        if self.scanner.peek() != Some(b'\n') {
            self.scanner.rest_of_line();
        }
        self.scanner.skip_line_end();
        self.block.lines += 1;
    }

    /// Moves to the statement's next word, which may be on a continued line. Returns whether there
    /// is one.
    #[inline]
    fn has_more(&mut self) -> bool {
        loop {
            self.scanner.skip_blanks();
            match self.scanner.peek() {
                None | Some(b'\n' | b'\r' | b'#') => return false,
                Some(b'\\') if self.is_at_last_byte_of_line() => self.next_line(),
                _ => return true,
            }
        }
    }

    /// Returns whether only white space follows the next byte on its line.
    fn is_at_last_byte_of_line(&self) -> bool {
        let mut ahead = Scanner::new(&self.scanner.rest()[1..]);
        ahead.rest_of_line().trim_ascii().is_empty()
    }

    /// Reads the rest of the statement as a name, which may have spaces and continued lines.
    fn name(&mut self) -> String {
        let mut name = self.scanner.rest_of_line().trim_ascii().to_vec();
        while name.pop_if(|last| *last == b'\\').is_some() && self.scanner.peek().is_some() {
            self.next_line();
            name.extend(self.scanner.rest_of_line().trim_ascii());
        }
        self.scanner.quirks.name(&name)
    }

    /// Reads up to `N` numbers. Returns them padded with zeros, and how many there were.
    #[inline]
    fn numbers<const N: usize>(&mut self) -> ([f64; N], usize) {
        let mut values = [0.0; N];
        let mut count = 0;
        while count < N
            && self.has_more()
            && let Some(value) = self.scanner.number()
        {
            values[count] = value;
            count += 1;
        }
        (values, count)
    }

    /// Returns the message for when the next word is not what was expected.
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

    /// Reads `x y z`, which `r g b` or `r g b a` may follow.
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

    /// Reads an index into a list of which the block has `so_far` entries. OBJ counts from 1, so a
    /// 0 is left unread.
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

    /// Reads the corners of a face or a polyline. Each is `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn element(&mut self, is_face: bool) -> Result<(), String> {
        let first = self.block.corners.len();
        let line = self.block.lines as u32;
        while self.has_more() {
            let position = self
                .reference(self.block.positions.len())
                .ok_or_else(|| self.unexpected("a vertex number, counted from 1"))?;
            if self.scanner.peek() == Some(b'/') {
                let uv = self.reference_after_slash(self.block.uvs.len());
                let normal = self.reference_after_slash(self.block.normals.len());
                let extras = &mut self.block.corner_extras;
                extras.resize(self.block.corners.len(), CornerExtras::NONE);
                extras.push(CornerExtras { uv, normal });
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

    /// Reads a slash and the index after it. Returns [`ABSENT`] if either is missing.
    #[inline]
    fn reference_after_slash(&mut self, so_far: usize) -> IndexReference {
        if self.scanner.expect(b"/").is_none() {
            return ABSENT;
        }
        if let Some(reference) = self.reference(so_far) {
            return reference;
        }
        // Some writers put 0 for "none", which is skipped here.
        self.scanner.integer();
        ABSENT
    }

    /// Reads any statement but a position, a face or a polyline.
    fn other_statement(&mut self, keyword: &[u8]) {
        let mut buffer = [0; MAX_KEYWORD_BYTES];
        for (lower, byte) in buffer.iter_mut().zip(keyword) {
            *lower = byte.to_ascii_lowercase();
        }
        match &buffer[..keyword.len().min(MAX_KEYWORD_BYTES)] {
            b"vt" => self.uv(),
            b"vn" => self.normal(),
            b"o" => self.named_statement(Statement::Object),
            b"g" => self.named_statement(Statement::Group),
            b"usemtl" => self.named_statement(Statement::Material),
            b"mtllib" => self.named_statement(Statement::Library),
            b"#meta" => {
                let entry = text::name(self.scanner.rest_of_line());
                self.push(Statement::Metadata(entry));
            }
            b"#mrgb" => {
                let colors = painted_colors(self.scanner.rest_of_line());
                self.push(Statement::PaintedColors(colors));
            }
            b"#" => {
                if let Some(unit) = stated_unit(self.scanner.rest_of_line()) {
                    self.push(Statement::Unit(unit));
                }
            }
            // Empty lines, other comments and smoothing groups mean nothing here.
            [] | [b'#', ..] | b"s" => {}
            b"p" => self.unread_statement(Statement::Points),
            b"surf" => self.unread_statement(Statement::FreeForm),
            _ => self.unread_statement(Statement::Unknown(text::excerpt(keyword))),
        }
    }

    fn uv(&mut self) {
        let (values, _) = self.numbers::<2>();
        let uv = Vec2::from(values.map(|value| value as f32));
        self.block
            .uvs
            .push(if uv.is_finite() { uv } else { Vec2::ZERO });
    }

    fn normal(&mut self) {
        let (values, _) = self.numbers::<3>();
        let normal = Vec3::from(values.map(|value| value as f32));
        self.block.normals.push(normal.normalize_or_zero());
    }

    fn named_statement(&mut self, kind: fn(String) -> Statement) {
        let name = self.name();
        self.push(kind(name));
    }

    /// Records a statement whose arguments are not used, and skips them over any continued lines.
    fn unread_statement(&mut self, statement: Statement) {
        self.name();
        self.push(statement);
    }

    fn push(&mut self, statement: Statement) {
        let elements_before = self.block.elements.len();
        self.block.statements.push((elements_before, statement));
    }
}

/// Parses ZBrush's colours. Each is eight hexadecimal digits: a mask, red, green and blue.
fn painted_colors(line: &[u8]) -> Vec<Rgba> {
    let (entries, _) = line.trim_ascii().as_chunks();
    entries.iter().map_while(painted_color).collect()
}

fn painted_color(digits: &[u8; 8]) -> Option<Rgba> {
    let mrgb = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    let [_mask, r, g, b] = mrgb.to_be_bytes();
    Some([r, g, b, 255])
}

/// Parses a comment such as `File units = meters`.
fn stated_unit(comment: &[u8]) -> Option<Unit> {
    let comment = text::name(comment).to_ascii_lowercase();
    let (key, unit) = comment.split_once('=')?;
    if !key.split_whitespace().eq(["file", "units"]) {
        return None;
    }
    unit.trim().parse().ok()
}
