//! Reads binary STL: an 80-byte title, a count, and then 50 bytes for each triangle.
//!
//! The format has no signature, and writers often get the count wrong. So the count is checked
//! against the file's length, and where they disagree the bytes decide.

use super::soup::Soup;
use crate::base::{Error, Result, limits, readable};
use crate::io::blocks::Blocks;
use crate::io::{Head, Input, text};
use crate::mesh::{Attributes, NO_COLOR, Rgba, TriangleId};
use crate::scene::{Geometry, Integrity, Scene};
use std::io::{Read, SeekFrom};
use std::ops::Range;

pub(super) const TITLE_BYTES: usize = 80;
/// The header is the title and a 32-bit count of triangles.
const HEADER_BYTES: usize = TITLE_BYTES + 4;
/// A record starts with a normal and three corners, each of three 32-bit floats.
pub(super) const VECTOR_BYTES: usize = 48;
/// A record ends with a 16-bit attribute word, which some programs use for a colour.
pub(super) const RECORD_BYTES: usize = VECTOR_BYTES + 2;
/// The top bit of an attribute word says whether the other 15 are a colour.
pub(super) const COLOR_BIT: u16 = 0x8000;
/// This word in the title is followed by the default colour in Magics's convention.
const COLOR_KEY: &str = "COLOR=";
/// The number of records that are looked at to tell whether bytes are triangles.
const SAMPLE_RECORDS: usize = 16;
/// A real coordinate is zero or has a size in this range. Other bytes, read as floats, often do
/// not.
const ORDINARY_SIZES: Range<f32> = 1e-20..1e10;

/// Returns the number of triangles that the header states.
fn stated_count(head: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*head.get(TITLE_BYTES..)?.first_chunk()?).into())
}

/// Converts a file's length, real or stated, which can be more than a 32-bit `usize` holds.
fn saturating_usize(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

/// Returns a record's normal for index 0, and its corners for 1 to 3.
#[inline]
fn vector(record: &[u8; RECORD_BYTES], index: usize) -> [f32; 3] {
    let floats = record.as_chunks::<4>().0;
    [0, 1, 2].map(|axis| f32::from_le_bytes(floats[3 * index + axis]))
}

/// Returns whether these bytes look like a triangle rather than padding, text or another format.
fn is_plausible(record: &[u8; RECORD_BYTES]) -> bool {
    let corners = [1, 2, 3].map(|corner| vector(record, corner));
    let is_ordinary = |value: &f32| *value == 0.0 || ORDINARY_SIZES.contains(&value.abs());
    let is_text = record
        .iter()
        .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    corners.as_flattened().iter().all(is_ordinary)
        && (corners[0] != corners[1] || corners[1] != corners[2])
        && !is_text
}

/// Returns whether most of the first few records in `bytes` look like triangles.
fn are_triangles(bytes: &[u8]) -> bool {
    let records = bytes.as_chunks::<RECORD_BYTES>().0;
    let sample = &records[..records.len().min(SAMPLE_RECORDS)];
    2 * sample.iter().filter(|record| is_plausible(record)).count() > sample.len()
}

/// Returns whether the file is exactly as long as its header says.
pub(super) fn has_exact_length(head: &Head) -> bool {
    stated_count(&head.bytes).is_some_and(|count| {
        count > 0 && head.length == HEADER_BYTES as u64 + count * RECORD_BYTES as u64
    })
}

pub(super) fn begins_with_triangles(head: &Head) -> bool {
    let stated = stated_count(&head.bytes).filter(|&count| count > 0);
    let stated_bytes = stated.map_or(usize::MAX, |count| {
        saturating_usize(count * RECORD_BYTES as u64)
    });
    head.bytes
        .get(HEADER_BYTES..)
        .is_some_and(|records| are_triangles(&records[..records.len().min(stated_bytes)]))
}

/// Returns whether the file ends before its first triangle would.
pub(super) fn is_too_short_to_tell(head: &Head) -> bool {
    head.length < (HEADER_BYTES + RECORD_BYTES) as u64
}

pub(super) fn read_binary(mut input: Input) -> Result<Scene> {
    let mut scene = Scene::default();
    if input.length < HEADER_BYTES as u64 {
        return Err(Error::CutShort(format!(
            "{} are too few for any mesh",
            readable::bytes(input.length as usize)
        )));
    }
    let mut header = [0; HEADER_BYTES];
    input.source.read_exact(&mut header)?;
    let stated = stated_count(&header).unwrap_or(0);
    let count = real_count(&mut input, stated)?;
    note_mismatch(stated, count, input.length, &mut scene);
    limits::TRIANGLES.check(count)?;

    let Records {
        soup,
        attribute_words,
    } = read_records(input, count)?;
    let title = &header[..TITLE_BYTES];
    let attributes = colors(title, attribute_words, soup.len());
    scene.add_object(Geometry::new(String::new(), soup.into_mesh(), attributes));
    if let Some(title) = title_text(title) {
        scene
            .metadata
            .push((super::write::HEADER_KEY.into(), title));
    }
    Ok(scene)
}

/// The contents of a run of records.
struct Records {
    soup: Soup,
    /// The attribute word of each triangle. Words of zero at the end may be left out.
    attribute_words: Vec<u16>,
}

impl Records {
    fn parse(bytes: &[u8]) -> Self {
        let (records, _) = bytes.as_chunks::<RECORD_BYTES>();
        // A block has more vertices for each triangle than a whole mesh has, so it gets more room.
        let mut soup = Soup::expecting(2 * records.len());
        for record in records {
            soup.push([vector(record, 1), vector(record, 2), vector(record, 3)]);
        }
        let words = records
            .iter()
            .map(|&[.., low, high]| u16::from_le_bytes([low, high]));
        let has_words = words.clone().any(|word| word != 0);
        let attribute_words = if has_words {
            words.collect()
        } else {
            Vec::new()
        };
        Self {
            soup,
            attribute_words,
        }
    }

    fn append(&mut self, block: Self) -> Result<()> {
        if !block.attribute_words.is_empty() {
            self.attribute_words.resize(self.soup.len(), 0);
            self.attribute_words.extend(block.attribute_words);
        }
        self.soup.append(&block.soup)
    }
}

/// Reads the `count` records that follow the header.
fn read_records(input: Input, count: u64) -> Result<Records> {
    input.source.seek(SeekFrom::Start(HEADER_BYTES as u64))?;
    let mut records = Records {
        soup: Soup::expecting(count as usize),
        attribute_words: Vec::new(),
    };
    let source = input.source.take(count * RECORD_BYTES as u64);
    let after_last_record = |bytes: &[u8]| Some(bytes.len() - bytes.len() % RECORD_BYTES);
    let blocks = Blocks::new(source, input.length, input.progress, after_last_record);
    blocks.process(Records::parse, |block| records.append(block))?;
    if (records.soup.len() as u64) < count {
        return Err(Error::CutShort("it shrank while it was being read".into()));
    }
    Ok(records)
}

/// Returns the title if it is text. Many writers leave stray bytes of memory in its place.
fn title_text(title: &[u8]) -> Option<String> {
    let before_nul = title.split(|&byte| byte == 0).next()?;
    let is_utf8 = str::from_utf8(before_nul).is_ok();
    let title = text::name(before_nul);
    let is_text = is_utf8 && !title.contains(char::is_control) && !title.contains(COLOR_KEY);
    (is_text && !title.is_empty()).then_some(title)
}

/// Returns how many triangles to read, given that the header and the length may disagree.
fn real_count(input: &mut Input, stated: u64) -> Result<u64> {
    let record_bytes = input.length - HEADER_BYTES as u64;
    let present = record_bytes / RECORD_BYTES as u64;
    let stray_bytes = record_bytes % RECORD_BYTES as u64;
    if stated < present {
        let stated_end = HEADER_BYTES as u64 + stated * RECORD_BYTES as u64;
        let surplus = read_at(input, stated_end, (SAMPLE_RECORDS * RECORD_BYTES) as u64)?;
        if !are_triangles(&surplus) {
            return Ok(stated);
        }
    }
    let ends_inside_triangle = if stated > present {
        stray_bytes > 0 || present == 0
    } else if stated == 0 && stray_bytes > 0 {
        // With no count to go by, only padding may follow the last triangle.
        present == 0 || !ends_in_padding(input, stray_bytes)?
    } else {
        false
    };
    if ends_inside_triangle {
        let of = if stated > 0 {
            format!(" of {}", readable::count(stated))
        } else {
            String::new()
        };
        return Err(Error::CutShort(format!(
            "it ends inside triangle {}{of}",
            readable::count(present + 1)
        )));
    }
    Ok(present)
}

/// Returns whether the file's last `count` bytes are all zeros or white space.
fn ends_in_padding(input: &mut Input, count: u64) -> Result<bool> {
    let start = input.length - count;
    let tail = read_at(input, start, count)?;
    Ok(tail
        .iter()
        .all(|&byte| byte == 0 || byte.is_ascii_whitespace()))
}

fn read_at(input: &mut Input, offset: u64, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.source.seek(SeekFrom::Start(offset))?;
    input.source.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Notes where the `count` triangles that are read differ from the header or do not fill the file.
fn note_mismatch(stated: u64, count: u64, file_bytes: u64, scene: &mut Scene) {
    if count != stated {
        scene.integrity = if stated > count || stated == 0 {
            Integrity::Short
        } else {
            Integrity::Unproven
        };
        scene.recovered(format!(
            "The header says {}, but the file holds {}. Those were read.",
            readable::counted(stated, "triangle"),
            readable::count(count)
        ));
    }
    let trailing = file_bytes - HEADER_BYTES as u64 - count * RECORD_BYTES as u64;
    if trailing > 0 {
        if scene.integrity == Integrity::Whole {
            scene.integrity = Integrity::Unproven;
        }
        scene.recovered(format!(
            "Ignored {} after the last triangle.",
            readable::bytes(saturating_usize(trailing))
        ));
    }
}

/// Reads the colours in the attribute words, for which there are two conventions.
///
/// Magics puts `COLOR=` and a default colour in the title. It has red in the low bits, and sets the
/// top bit to mean the default. VisCAM and SolidView have blue in the low bits, and set the top bit
/// to mean that the word is a colour.
fn colors(title: &[u8], mut words: Vec<u16>, triangles: usize) -> Attributes {
    let magics_default: Option<Rgba> = memchr::memmem::find(title, COLOR_KEY.as_bytes())
        .and_then(|at| title[at + COLOR_KEY.len()..].first_chunk::<3>())
        .map(|&[r, g, b]| [r, g, b, 255]);
    // Some writers fill every word with ones or with spaces, which is not meant as a colour.
    let two_spaces = u16::from_le_bytes(*b"  ");
    let is_filler = words
        .iter()
        .all(|&word| word == u16::MAX || word == two_spaces);
    if magics_default.is_some() {
        words.resize(triangles, 0);
    }
    let mut attributes = Attributes::default();
    for (triangle, &word) in words.iter().enumerate() {
        let [low, middle, high] = five_bit_channels(word);
        let has_bit = word & COLOR_BIT != 0;
        let color = match magics_default {
            // Words that are all zero count as filler too, since no part is meant to be all black. `words` was empty
            // for those, so `is_filler` holds.
            Some(default) if has_bit || is_filler => default,
            Some(_) => [low, middle, high, 255],
            None if has_bit && !is_filler => [high, middle, low, 255],
            None => NO_COLOR,
        };
        attributes.colors.set(TriangleId::at(triangle), [color; 3]);
    }
    attributes
}

/// Widens a word's three 5-bit channels to 8 bits, with rounding. The lowest comes first.
fn five_bit_channels(word: u16) -> [u8; 3] {
    [0, 5, 10].map(|shift| ((u32::from(word >> shift & 31) * 255 + 15) / 31) as u8)
}
