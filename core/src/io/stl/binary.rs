//! Binary STL: an 80-byte header, a count, and 50 bytes a triangle.

use super::soup::Soup;
use crate::base::{Error, Result, limits, readable};
use crate::io::blocks::Blocks;
use crate::io::{Head, Input, text};
use crate::mesh::{Attributes, NO_COLOR, Rgba};
use crate::scene::{Geometry, Integrity, Scene};
use std::io::{Read, SeekFrom};

const HEADER: usize = 84;
const RECORD: usize = 50;
pub(super) const COLOR_BIT: u16 = 0x8000;

fn stated_count(head: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*head.get(80..)?.first_chunk()?).into())
}

/// A length that a file states, or has, can be more than a 32-bit `usize` holds.
fn saturating_usize(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

#[inline]
fn vector(record: &[u8; RECORD], index: usize) -> [f32; 3] {
    let floats = record.as_chunks::<4>().0;
    [0, 1, 2].map(|axis| f32::from_le_bytes(floats[3 * index + axis]))
}

/// Whether these bytes are a triangle, and not padding, text or another format.
fn is_plausible(record: &[u8; RECORD]) -> bool {
    let corners = [1, 2, 3].map(|corner| vector(record, corner));
    let is_ordinary = |value: &f32| *value == 0.0 || (1e-20..1e10).contains(&value.abs());
    let is_text = record
        .iter()
        .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    corners.as_flattened().iter().all(is_ordinary)
        && (corners[0] != corners[1] || corners[1] != corners[2])
        && !is_text
}

fn are_triangles(bytes: &[u8]) -> bool {
    let records = bytes.as_chunks::<RECORD>().0;
    let sample = &records[..records.len().min(16)];
    2 * sample.iter().filter(|record| is_plausible(record)).count() > sample.len()
}

pub(super) fn has_exact_length(head: &Head) -> bool {
    stated_count(&head.bytes)
        .is_some_and(|count| count > 0 && head.length == HEADER as u64 + count * RECORD as u64)
}

pub(super) fn begins_with_triangles(head: &Head) -> bool {
    let stated = stated_count(&head.bytes).filter(|&count| count > 0);
    let stated_bytes = stated.map_or(usize::MAX, |count| saturating_usize(count * RECORD as u64));
    head.bytes
        .get(HEADER..)
        .is_some_and(|records| are_triangles(&records[..records.len().min(stated_bytes)]))
}

/// Whether it ends before its first triangle would.
pub(super) fn is_too_short_to_tell(head: &Head) -> bool {
    head.length < (HEADER + RECORD) as u64
}

pub(super) fn read_binary(mut input: Input) -> Result<Scene> {
    let mut scene = Scene::default();
    if input.length < HEADER as u64 {
        return Err(Error::CutShort(format!(
            "{} are too few for any mesh",
            readable::bytes(input.length as usize)
        )));
    }
    let mut header = [0; HEADER];
    input.source.read_exact(&mut header)?;
    let count = real_count(&mut input, stated_count(&header).unwrap_or(0), &mut scene)?;
    limits::TRIANGLES.check(count)?;
    input.source.seek(SeekFrom::Start(HEADER as u64))?;

    let (mut soup, mut attribute_words) = (Soup::expecting(count as usize), Vec::new());
    let parse = |block: &[u8]| {
        let records = block.as_chunks::<RECORD>().0;
        let mut soup = Soup::expecting(2 * records.len());
        records.iter().for_each(|record| {
            soup.push([vector(record, 1), vector(record, 2), vector(record, 3)])
        });
        let words = records
            .iter()
            .map(|record| u16::from_le_bytes([record[48], record[49]]));
        (
            soup,
            if words.clone().any(|word| word != 0) {
                words.collect()
            } else {
                Vec::new()
            },
        )
    };
    let whole_records = |bytes: &[u8]| Some(bytes.len() - bytes.len() % RECORD);
    Blocks::new(
        input.source.take(count * RECORD as u64),
        input.length,
        input.progress,
        whole_records,
    )
    .process(parse, |(block, words)| {
        if !words.is_empty() {
            attribute_words.resize(soup.len(), 0);
            attribute_words.extend(words);
        }
        soup.append(&block)
    })?;
    if (soup.len() as u64) < count {
        return Err(Error::CutShort("it shrank while it was being read".into()));
    }
    let attributes = colors(&header[..80], attribute_words, soup.len());
    scene.add_object(Geometry::new(String::new(), soup.into_mesh(), attributes));
    let title = header[..80]
        .split(|&byte| byte == 0)
        .next()
        .unwrap_or_default();
    // Many writers leave bytes of memory here, which are no title.
    let title = if str::from_utf8(title).is_ok() {
        text::name(title)
    } else {
        String::new()
    };
    if !title.is_empty() && !title.contains(char::is_control) && !title.contains("COLOR=") {
        scene
            .metadata
            .push((super::write::HEADER_KEY.into(), title));
    }
    Ok(scene)
}

/// How many triangles to read, where the header and the length may disagree.
fn real_count(input: &mut Input, stated: u64, scene: &mut Scene) -> Result<u64> {
    let geometry = input.length - HEADER as u64;
    let (present, stray) = (geometry / RECORD as u64, geometry % RECORD as u64);
    let mut surplus = Vec::new();
    if stated < present {
        input
            .source
            .seek(SeekFrom::Start(HEADER as u64 + stated * RECORD as u64))?;
        input
            .source
            .take(16 * RECORD as u64)
            .read_to_end(&mut surplus)?;
    }
    let count = if stated < present && !are_triangles(&surplus) {
        stated
    } else {
        present
    };
    // With no count to go by, only padding may follow the last triangle.
    let is_padded = stated == 0 && present > 0 && {
        let mut tail = Vec::new();
        input.source.seek(SeekFrom::Start(input.length - stray))?;
        input.source.take(stray).read_to_end(&mut tail)?;
        tail.iter()
            .all(|&byte| byte == 0 || byte.is_ascii_whitespace())
    };
    let ends_inside_one = (stray > 0 && !is_padded) || (present == 0 && stated > 0);
    if (stated > present || stated == 0) && count == present && ends_inside_one {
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
    if count != stated {
        scene.integrity = if stated > count || stated == 0 {
            Integrity::Short
        } else {
            Integrity::Unproven
        };
        let (stated, count) = (
            readable::counted(stated, "triangle"),
            readable::count(count),
        );
        scene.recovered(format!(
            "The header says {stated}, but the file holds {count}. Those were read."
        ));
    }
    let trailing = geometry - count * RECORD as u64;
    if trailing > 0 {
        if scene.integrity == Integrity::Whole {
            scene.integrity = Integrity::Unproven;
        }
        scene.recovered(format!(
            "Ignored {} after the last triangle.",
            readable::bytes(saturating_usize(trailing))
        ));
    }
    Ok(count)
}

/// Magics puts `COLOR=` in the header, red in the low bits, and sets the top bit for "the header's
/// colour". VisCAM and SolidView put blue there, and set it for "this colour".
fn colors(header: &[u8], mut words: Vec<u16>, triangles: usize) -> Attributes {
    let default = memchr::memmem::find(header, b"COLOR=")
        .and_then(|at| header[at + 6..].first_chunk::<3>())
        .map(|&[r, g, b]| [r, g, b, 255]);
    // Some writers fill the field with spaces or ones; and no part is meant to be all black.
    let is_filler = words.iter().all(|&word| word == u16::MAX || word == 0x2020);
    let color = |word: u16| -> Rgba {
        let [low, middle, high] =
            [0, 5, 10].map(|shift| ((u32::from(word >> shift & 31) * 255 + 15) / 31) as u8);
        match (default, word & COLOR_BIT != 0) {
            (Some(default), has_bit) if has_bit || is_filler => default,
            (Some(_), _) => [low, middle, high, 255],
            (None, true) if !is_filler => [high, middle, low, 255],
            (None, _) => NO_COLOR,
        }
    };
    let mut attributes = Attributes::default();
    if default.is_some() {
        words.resize(triangles, 0);
    }
    words
        .iter()
        .enumerate()
        .for_each(|(triangle, &word)| attributes.colors.set(triangle, [color(word); 3]));
    attributes
}
