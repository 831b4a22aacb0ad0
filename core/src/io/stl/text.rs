//! Reads text STL. Only the words `solid`, `facet`, `vertex` and their ends matter. Stored normals
//! are skipped, because the winding gives them.
//!
//! The file is cut into blocks between facets, and the blocks are parsed in parallel. A fast path
//! reads facets that are written to the letter. Anything else is read word by word, which forgives
//! upper case, missing ends, and facets of more than three corners.

use super::recent::RecentCorners;
use super::soup::Soup;
use crate::base::{Error, Result, invalid, readable};
use crate::io::blocks::{BlockProblem, Blocks, Fault};
use crate::io::text::Scanner;
use crate::io::{Input, text};
use crate::mesh::{Attributes, fan, triangulate};
use crate::scene::{Geometry, Integrity, Scene};
use glam::Vec3;

/// A facet is hardly ever written in fewer bytes than this.
const FACET_BYTES: usize = 128;
/// The cap on the triangles for which room is reserved before any are read.
const MAX_RESERVED_TRIANGLES: usize = 1 << 24;
/// In a file that is all one line, a facet is looked for within this many bytes of `solid`.
const MAX_NAME_BYTES: usize = 1024;

/// Everything that one block of the file holds.
struct FacetBlock {
    soup: Soup,
    /// The triangle at which each solid starts, with the solid's name.
    solids: Vec<(usize, String)>,
    /// Whether the last thing in the block is an `endsolid`, or `None` if it holds nothing.
    ends_solid: Option<bool>,
    /// The number of facets with more than three corners.
    polygons: usize,
    quirks: text::Quirks,
    lines: usize,
    problem: Option<BlockProblem>,
}

pub(super) fn read_text(input: Input) -> Result<Scene> {
    let expected_triangles = input.length as usize / (2 * FACET_BYTES);
    let mut reader = TextReader {
        scene: Scene::default(),
        soup: Soup::expecting(expected_triangles.min(MAX_RESERVED_TRIANGLES)),
        solid_names: Vec::new(),
        solid_starts: Vec::new(),
        polygons: 0,
        ends_solid: false,
        line: 1,
    };
    let source = text::without_bom(input.source);
    let blocks = Blocks::new(source, input.length, input.progress, start_of_last_facet);
    blocks.process(parse, |block| reader.merge(block))?;
    reader.finish()
}

/// Joins the parsed blocks in the order of the file.
struct TextReader {
    scene: Scene,
    soup: Soup,
    solid_names: Vec<String>,
    /// The first triangle of each solid, with the solid's number.
    solid_starts: Vec<(usize, u32)>,
    polygons: usize,
    /// Whether the last thing so far is an `endsolid`.
    ends_solid: bool,
    /// The line at which the next block starts, counted from 1.
    line: usize,
}

impl TextReader {
    fn merge(&mut self, block: FacetBlock) -> Result<()> {
        if let Some(problem) = block.problem {
            let line = self.line + problem.line;
            return Err(match problem.fault {
                Fault::Invalid(message) => invalid!("line {line}: {message}"),
                Fault::CutShort => {
                    Error::CutShort(format!("it ends inside a facet, at line {line}"))
                }
            });
        }
        self.line += block.lines;
        for (start, name) in block.solids {
            let number = self.solid_names.len() as u32;
            self.solid_starts.push((self.soup.len() + start, number));
            self.solid_names.push(name);
        }
        block.quirks.note(&mut self.scene);
        self.polygons += block.polygons;
        self.ends_solid = block.ends_solid.unwrap_or(self.ends_solid);
        self.soup.append(&block.soup)
    }

    fn finish(self) -> Result<Scene> {
        let Self {
            mut scene, soup, ..
        } = self;
        if !self.ends_solid {
            if soup.len() == 0 {
                return Err(Error::CutShort("it ends before its first facet".into()));
            }
            scene.integrity = Integrity::Short;
            scene.recovered("The closing \"endsolid\" is missing, so the file may be incomplete.");
        }
        if self.polygons > 0 {
            scene.recovered(format!(
                "Split {} with more than three corners into triangles.",
                readable::counted(self.polygons, "facet")
            ));
        }
        let mut attributes = Attributes::default();
        let name = attributes.set_runs(self.solid_names, &self.solid_starts, soup.len());
        scene.add_object(Geometry::new(name, soup.into_mesh(), attributes));
        Ok(scene)
    }
}

/// Returns the offset of the word that opens the last facet, where a block can end.
fn start_of_last_facet(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2_iter(b'f', b'F', bytes).find(|&at| opens_facet(bytes, at))
}

/// Returns whether a facet opens at `at`. The word must start a line or follow the end of a facet,
/// so that it is not part of a solid's name or of `end facet`.
fn opens_facet(bytes: &[u8], at: usize) -> bool {
    let (before, after) = bytes.split_at(at);
    let words_before = before.trim_ascii_end();
    if !starts_with_word(after, b"facet") || words_before.len() == before.len() {
        return false;
    }
    let last_non_blank = before.iter().rfind(|&&byte| byte != b' ' && byte != b'\t');
    last_non_blank.is_some_and(|&byte| text::is_line_end(byte))
        || ends_with_word(words_before, b"endfacet")
        || ends_with_word(words_before, b"end facet")
}

/// Returns whether `bytes` starts with `word`, in any case.
fn starts_with_word<const N: usize>(bytes: &[u8], word: &[u8; N]) -> bool {
    bytes
        .first_chunk::<N>()
        .is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Returns whether `bytes` ends with `word`, in any case.
fn ends_with_word<const N: usize>(bytes: &[u8], word: &[u8; N]) -> bool {
    bytes
        .last_chunk::<N>()
        .is_some_and(|end| end.eq_ignore_ascii_case(word))
}

/// Parses a block up to its end, or up to its first problem.
fn parse(bytes: &[u8]) -> FacetBlock {
    let mut block = FacetBlock {
        soup: Soup::expecting(bytes.len() / FACET_BYTES),
        solids: Vec::new(),
        ends_solid: None,
        polygons: 0,
        quirks: text::Quirks::default(),
        lines: text::count_lines(bytes),
        problem: None,
    };
    let mut scanner = Scanner::new(bytes);
    if let Err(fault) = block.parse_facets(&mut scanner) {
        let line = text::count_lines(&bytes[..scanner.at]);
        block.problem = Some(BlockProblem { line, fault });
    }
    block.quirks = scanner.quirks;
    block
}

/// The state of the facet that is being read word by word.
#[derive(Default)]
struct FacetState {
    /// The corners that are not in the soup yet.
    corners: Vec<[f32; 3]>,
    /// Whether a facet has begun and has not ended.
    is_open: bool,
    /// Whether digits follow `loop`, and no `vertex` has come since.
    has_bare_numbers: bool,
}

impl FacetState {
    fn open(&mut self) {
        self.is_open = true;
        self.has_bare_numbers = false;
    }
}

impl FacetBlock {
    fn parse_facets(&mut self, scanner: &mut Scanner) -> Result<(), Fault> {
        let mut facet = FacetState::default();
        let mut recent = RecentCorners::new();
        loop {
            if !facet.is_open {
                self.parse_plain_facets(scanner, &mut recent);
            }
            scanner.skip_space();
            let word = scanner.word();
            if word.is_empty() {
                break;
            }
            self.parse_word(word, scanner, &mut facet)?;
        }
        if facet.is_open && !self.omits_endfacet(scanner.bytes) {
            return Err(Fault::CutShort);
        }
        Ok(())
    }

    /// Acts on one word, and reads what belongs to it. An unknown word is skipped.
    #[inline]
    fn parse_word(
        &mut self,
        word: &[u8],
        scanner: &mut Scanner,
        facet: &mut FacetState,
    ) -> Result<(), Fault> {
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        if is(b"vertex") {
            facet.corners.push(vertex(scanner)?);
            facet.open();
        } else if is(b"facet") {
            self.add_facet(&mut facet.corners)?;
            facet.open();
            self.ends_solid = Some(false);
            skip_normal(scanner);
        } else if is(b"endloop") || is(b"endfacet") {
            if facet.has_bare_numbers {
                return Err(Fault::Invalid(
                    "a facet has numbers, but no word \"vertex\" before them".into(),
                ));
            }
            self.add_facet(&mut facet.corners)?;
            facet.is_open &= is(b"endloop");
        } else if is(b"solid") {
            self.add_facet(&mut facet.corners)?;
            self.solids.push((self.soup.len(), solid_name(scanner)));
            self.ends_solid = Some(false);
        } else if is(b"end") || starts_with_word(word, b"endsolid") {
            // Some writers split the word, as in `end loop`, and some join a name to `endsolid`.
            self.add_facet(&mut facet.corners)?;
            scanner.skip_blanks();
            let ended = if is(b"end") { scanner.word() } else { b"solid" };
            facet.is_open &= ended.eq_ignore_ascii_case(b"loop");
            if ended.eq_ignore_ascii_case(b"solid") {
                solid_name(scanner);
                self.ends_solid = Some(true);
            }
        } else if is(b"loop") {
            scanner.skip_space();
            let next_line = Scanner::new(scanner.rest()).rest_of_line();
            facet.has_bare_numbers = next_line.iter().any(u8::is_ascii_digit);
        }
        Ok(())
    }

    /// Returns whether the block is from a writer that leaves out `endfacet`. A block ends just before a facet opens,
    /// so only with such a writer can a whole block end with its last facet still open.
    fn omits_endfacet(&self, bytes: &[u8]) -> bool {
        let is_endfacet = |word: &[u8]| word.eq_ignore_ascii_case(b"endfacet");
        ends_with_word(bytes.trim_ascii_end(), b"endloop")
            && self.soup.len() > 1
            && !bytes.windows(b"endfacet".len()).any(is_endfacet)
    }

    /// Reads facets that are written to the letter, as nearly all are, and stops before anything
    /// else.
    fn parse_plain_facets<'a>(
        &mut self,
        scanner: &mut Scanner<'a>,
        recent: &mut RecentCorners<'a>,
    ) {
        let mut ahead = Scanner::new(scanner.rest());
        let mut taken = 0;
        while let Some(corners) = plain_facet(&mut ahead, recent) {
            self.soup.push(corners);
            self.ends_solid = Some(false);
            taken = ahead.at;
        }
        scanner.at += taken;
    }

    /// Moves the corners that have been read into the soup, as one facet.
    #[inline]
    fn add_facet(&mut self, corners: &mut Vec<[f32; 3]>) -> Result<(), Fault> {
        match corners[..] {
            [] => {}
            [a, b, c] => self.soup.push([a, b, c]),
            [_] | [_, _] => {
                let count = readable::counted(corners.len(), "corner");
                return Err(Fault::Invalid(format!("a facet has only {count}")));
            }
            _ => self.add_polygon(corners)?,
        }
        corners.clear();
        Ok(())
    }

    fn add_polygon(&mut self, corners: &[[f32; 3]]) -> Result<(), Fault> {
        let points: Vec<_> = corners
            .iter()
            .map(|&corner| Vec3::from(corner).as_dvec3())
            .collect();
        let triangles = triangulate(&points).map_err(|error| Fault::Invalid(error.to_string()))?;
        if let Some(triangles) = triangles {
            for triangle in triangles {
                self.soup
                    .push(triangle.map(|corner| corners[corner as usize]));
            }
        } else {
            for triangle in fan(corners.len()) {
                self.soup.push(triangle.map(|corner| corners[corner]));
            }
        }
        self.polygons += 1;
        Ok(())
    }
}

/// Reads one facet that is written to the letter. After `None`, the scanner may be anywhere in it.
#[inline(always)]
fn plain_facet<'a>(
    scanner: &mut Scanner<'a>,
    recent: &mut RecentCorners<'a>,
) -> Option<[[f32; 3]; 3]> {
    keyword(scanner, b"facet normal")?;
    skip_normal(scanner);
    keyword(scanner, b"outer loop")?;
    let mut corners = [[0.0; 3]; 3];
    for corner in &mut corners {
        keyword(scanner, b"vertex ")?;
        *corner = recent.read(scanner)?;
    }
    keyword(scanner, b"endloop")?;
    keyword(scanner, b"endfacet")?;
    Some(corners)
}

#[inline(always)]
fn keyword<const N: usize>(scanner: &mut Scanner, text: &[u8; N]) -> Option<()> {
    scanner.skip_space();
    scanner.expect(text)
}

/// Jumps over the stored normal, unless the facet's corners are on the same line.
#[inline]
fn skip_normal(scanner: &mut Scanner) {
    let rest = scanner.rest();
    // The first `v` on the line would start `vertex`.
    if let Some(stop) = memchr::memchr3(b'\n', b'v', b'V', rest)
        && rest[stop] == b'\n'
    {
        scanner.at += stop;
    }
}

/// Reads the three coordinates that follow the word `vertex`.
#[inline(always)]
fn vertex(scanner: &mut Scanner) -> Result<[f32; 3], Fault> {
    let position = [
        coordinate(scanner)?,
        coordinate(scanner)?,
        coordinate(scanner)?,
    ];
    scanner.skip_blanks();
    if scanner.number().is_some() {
        return Err(Fault::Invalid(
            "a vertex has more than three coordinates".into(),
        ));
    }
    Ok(position)
}

#[inline(always)]
fn coordinate(scanner: &mut Scanner) -> Result<f32, Fault> {
    scanner.skip_space();
    match scanner.number() {
        Some(value) => Ok(value as f32),
        None => Err(missing_coordinate(scanner.rest())),
    }
}

/// Explains why `rest` does not begin with a coordinate.
#[cold]
fn missing_coordinate(rest: &[u8]) -> Fault {
    let word = Scanner::new(rest).word();
    if word.len() == rest.len() {
        return Fault::CutShort;
    }
    Fault::Invalid(format!(
        "expected a coordinate, found {}",
        text::excerpt(word)
    ))
}

/// Reads a solid's name. That is the rest of the line or, in a file that is all one line, what
/// comes before the first facet.
fn solid_name(scanner: &mut Scanner) -> String {
    let start = scanner.at;
    let line = scanner.rest_of_line();
    let lower = line[..line.len().min(MAX_NAME_BYTES)].to_ascii_lowercase();
    let find = |words: &[u8]| memchr::memmem::find(&lower, words);
    let facet = find(b"facet normal").filter(|_| find(b"outer loop").is_some());
    let name = &line[..facet.unwrap_or(line.len())];
    scanner.at = start + name.len();
    scanner.quirks.name(name)
}
