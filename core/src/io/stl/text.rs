//! Text STL. Only `solid`, `facet`, `vertex` and their ends matter; the winding gives the normals.

use super::soup::Soup;
use crate::base::{Error, Result, invalid, readable};
use crate::io::blocks::Blocks;
use crate::io::text::Scanner;
use crate::io::{Input, text};
use crate::mesh::{Attributes, fan, triangulate};
use crate::scene::{Geometry, Integrity, Scene};
use glam::Vec3;

/// About the shortest that a facet is ever written.
const FACET_BYTES: usize = 128;

struct FacetBlock {
    soup: Soup,
    /// The triangle at which each solid starts, and its name.
    solids: Vec<(usize, String)>,
    /// Whether the last thing in it is an `endsolid`; `None` if it holds nothing.
    ends_solid: Option<bool>,
    polygons: usize,
    quirks: text::Quirks,
    lines: usize,
    /// The line within the block, and what is wrong there; no message if the bytes just end.
    problem: Option<(usize, Option<String>)>,
}

pub(super) fn read_text(input: Input) -> Result<Scene> {
    let mut scene = Scene::default();
    let mut soup = Soup::expecting((input.length as usize / (2 * FACET_BYTES)).min(1 << 24));
    let (mut names, mut starts) = (Vec::new(), Vec::new());
    let (mut line, mut polygons, mut ends_solid) = (1, 0, false);
    Blocks::new(
        text::without_bom(input.source),
        input.length,
        input.progress,
        after_last_facet,
    )
    .process(parse, |block| {
        match block.problem {
            Some((offset, Some(problem))) => {
                return Err(invalid!("line {}: {problem}", line + offset));
            }
            Some((offset, None)) => {
                return Err(Error::CutShort(format!(
                    "it ends inside a facet, at line {}",
                    line + offset
                )));
            }
            None => line += block.lines,
        }
        for (start, name) in block.solids {
            starts.push((soup.len() + start, names.len() as u32));
            names.push(name);
        }
        block.quirks.note(&mut scene);
        polygons += block.polygons;
        ends_solid = block.ends_solid.unwrap_or(ends_solid);
        soup.append(&block.soup)
    })?;
    if !ends_solid {
        if soup.len() == 0 {
            return Err(Error::CutShort("it ends before its first facet".into()));
        }
        scene.integrity = Integrity::Short;
        scene.recovered("The closing \"endsolid\" is missing, so the file may be incomplete.");
    }
    if polygons > 0 {
        scene.recovered(format!(
            "Split {} with more than three corners into triangles.",
            readable::counted(polygons, "facet")
        ));
    }
    let mut attributes = Attributes::default();
    let name = attributes.set_runs(names, &starts, soup.len());
    scene.add_object(Geometry::new(name, soup.into_mesh(), attributes));
    Ok(scene)
}

/// Just before the word that opens the last facet.
fn after_last_facet(bytes: &[u8]) -> Option<usize> {
    let opens_facet = |&at: &usize| {
        let before = bytes[..at].trim_ascii_end();
        let follows = |word: &[u8]| {
            before.len() >= word.len()
                && before[before.len() - word.len()..].eq_ignore_ascii_case(word)
        };
        bytes
            .get(at..at + 5)
            .is_some_and(|word| word.eq_ignore_ascii_case(b"facet"))
            && before.len() < at
            && (follows(b"endfacet")
                || follows(b"end facet")
                || bytes[..at]
                    .iter()
                    .rev()
                    .find(|&&byte| byte != b' ' && byte != b'\t')
                    .is_some_and(|&byte| text::is_line_end(byte)))
    };
    memchr::memrchr2_iter(b'f', b'F', bytes).find(opens_facet)
}

fn parse(bytes: &[u8]) -> FacetBlock {
    let soup = Soup::expecting(bytes.len() / FACET_BYTES);
    let mut block = FacetBlock {
        soup,
        solids: vec![],
        ends_solid: None,
        polygons: 0,
        quirks: text::Quirks::default(),
        lines: text::count_lines(bytes),
        problem: None,
    };
    let mut scanner = Scanner::new(bytes);
    if let Err(problem) = block.parse_facets(&mut scanner) {
        block.problem = Some((text::count_lines(&bytes[..scanner.at]), problem));
    }
    block.quirks = scanner.quirks;
    block
}

impl FacetBlock {
    fn parse_facets(&mut self, scanner: &mut Scanner) -> Result<(), Option<String>> {
        let mut corners: Vec<[f32; 3]> = Vec::new();
        let (mut in_facet, mut lacks_corners) = (false, false);
        loop {
            if !in_facet {
                self.parse_plain_facets(scanner);
            }
            scanner.skip_space();
            let word = scanner.word();
            let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
            if is(b"vertex") {
                corners.push([
                    coordinate(scanner)?,
                    coordinate(scanner)?,
                    coordinate(scanner)?,
                ]);
                scanner.skip_blanks();
                if scanner.number().is_some() {
                    return Err(Some("a vertex has more than three coordinates".into()));
                }
                (in_facet, lacks_corners) = (true, false);
            } else if is(b"facet") {
                self.close_facet(&mut corners)?;
                (in_facet, lacks_corners, self.ends_solid) = (true, false, Some(false));
                skip_normal(scanner);
            } else if is(b"endloop") || is(b"endfacet") {
                if lacks_corners {
                    return Err(Some(
                        "a facet has numbers, but no word \"vertex\" before them".into(),
                    ));
                }
                self.close_facet(&mut corners)?;
                in_facet &= is(b"endloop");
            } else if is(b"solid") {
                self.close_facet(&mut corners)?;
                self.solids.push((self.soup.len(), solid_name(scanner)));
                self.ends_solid = Some(false);
            } else if is(b"end")
                || word
                    .get(..8)
                    .is_some_and(|start| start.eq_ignore_ascii_case(b"endsolid"))
            {
                self.close_facet(&mut corners)?;
                scanner.skip_blanks();
                let ended = if is(b"end") { scanner.word() } else { b"solid" };
                in_facet &= ended.eq_ignore_ascii_case(b"loop");
                if ended.eq_ignore_ascii_case(b"solid") {
                    solid_name(scanner);
                    self.ends_solid = Some(true);
                }
            } else if word.is_empty() {
                // A block ends before a facet, so only a writer that leaves out `endfacet` gets here whole.
                let follows_loop = scanner
                    .bytes
                    .trim_ascii_end()
                    .last_chunk::<7>()
                    .is_some_and(|last| last.eq_ignore_ascii_case(b"endloop"));
                let is_unclosing = follows_loop
                    && self.soup.len() > 1
                    && !scanner
                        .bytes
                        .to_ascii_lowercase()
                        .windows(8)
                        .any(|word| word == b"endfacet");
                return if in_facet && !is_unclosing {
                    Err(None)
                } else {
                    Ok(())
                };
            } else if is(b"loop") {
                scanner.skip_space();
                lacks_corners = Scanner::new(scanner.rest())
                    .rest_of_line()
                    .iter()
                    .any(u8::is_ascii_digit);
            }
        }
    }

    /// Reads facets written to the letter, as nearly all are, up to anything else.
    fn parse_plain_facets(&mut self, scanner: &mut Scanner) {
        let mut ahead = Scanner::new(scanner.rest());
        let mut taken = 0;
        while let Some(corners) = plain_facet(&mut ahead) {
            self.soup.push(corners);
            (taken, self.ends_solid) = (ahead.at, Some(false));
        }
        scanner.at += taken;
    }

    #[inline]
    fn close_facet(&mut self, corners: &mut Vec<[f32; 3]>) -> Result<(), Option<String>> {
        match corners[..] {
            [] => {}
            [a, b, c] => self.soup.push([a, b, c]),
            [_] | [_, _] => {
                return Err(Some(format!(
                    "a facet has only {}",
                    readable::counted(corners.len(), "corner")
                )));
            }
            _ => {
                let points: Vec<_> = corners
                    .iter()
                    .map(|&corner| Vec3::from(corner).as_dvec3())
                    .collect();
                let triangles = triangulate(&points).map_err(|error| error.to_string())?;
                let triangles = triangles.unwrap_or_else(|| {
                    fan(points.len())
                        .map(|triangle| triangle.map(|corner| corner as u32))
                        .collect()
                });
                triangles.iter().for_each(|triangle| {
                    self.soup
                        .push(triangle.map(|corner| corners[corner as usize]))
                });
                self.polygons += 1;
            }
        }
        corners.clear();
        Ok(())
    }
}

#[inline(always)]
fn plain_facet(scanner: &mut Scanner) -> Option<[[f32; 3]; 3]> {
    keyword(scanner, b"facet normal")?;
    skip_normal(scanner);
    keyword(scanner, b"outer loop")?;
    let mut corners = [[0.0; 3]; 3];
    for corner in &mut corners {
        keyword(scanner, b"vertex ")?;
        for coordinate in corner {
            scanner.skip_space();
            *coordinate = scanner.number()? as f32;
        }
    }
    keyword(scanner, b"endloop")?;
    keyword(scanner, b"endfacet")
        .filter(|()| !scanner.quirks.decimal_comma)
        .map(|()| corners)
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
    if let Some(stop) = memchr::memchr3(b'\n', b'v', b'V', rest).filter(|&stop| rest[stop] == b'\n')
    {
        scanner.at += stop;
    }
}

#[inline(always)]
fn coordinate(scanner: &mut Scanner) -> Result<f32, Option<String>> {
    scanner.skip_space();
    scanner.number().map(|value| value as f32).ok_or_else(|| {
        let mut ahead = Scanner::new(scanner.rest());
        let word = ahead.word();
        ahead
            .peek()
            .map(|_| format!("expected a coordinate, found {}", text::excerpt(word)))
    })
}

/// The rest of the line or, in a file that is all one line, what comes before the first facet.
fn solid_name(scanner: &mut Scanner) -> String {
    let start = scanner.at;
    let line = scanner.rest_of_line();
    let lower = line[..line.len().min(1024)].to_ascii_lowercase();
    let find = |words: &[u8]| memchr::memmem::find(&lower, words);
    let facet = find(b"facet normal").filter(|_| find(b"outer loop").is_some());
    let name = &line[..facet.unwrap_or(line.len())];
    scanner.at = start + name.len();
    scanner.quirks.name(name)
}
