//! The fast path for bare positions and triangles, which most large files consist of.
//!
//! One SIMD comparison turns the start of a line into a bit mask of the bytes that are not digits.
//! Counting zeros in that mask gives the length of each run of digits, and each run is converted in
//! one register. A line of any other form is left to the general parser, and so is a face among the
//! last few bytes of a block, where a whole window cannot be loaded.

use super::parse::{ObjBlock, ObjElement};
use crate::io::text::{DIGIT_SHIFTS, Scanner, leading_digits};
use fearless_simd::{Level, dispatch, prelude::*, u8x32, u8x64};

/// Reads lines up to the first of any other form, and returns their length in bytes.
pub(super) fn read_plain_lines(bytes: &[u8], block: &mut ObjBlock) -> usize {
    if !matches!(bytes, [b'v' | b'f', b' ', ..]) {
        return 0;
    }
    dispatch!(Level::new(), simd => read_with(simd, bytes, block))
}

#[inline(always)]
fn read_with<S: Simd>(simd: S, bytes: &[u8], block: &mut ObjBlock) -> usize {
    let mut rest = bytes;
    loop {
        let before = rest.len();
        while let Some((position, length)) = position(simd, rest) {
            block.positions.push(position.into());
            rest = &rest[length..];
            block.lines += 1;
        }
        while let Some((corners, length)) = triangle(simd, rest) {
            block.corners.extend_from_slice(&corners);
            block.elements.push(ObjElement {
                is_face: true,
                corners: 3,
                line: block.lines as u32,
            });
            rest = &rest[length..];
            block.lines += 1;
        }
        if rest.len() == before {
            return bytes.len() - rest.len();
        }
    }
}

/// Parses a line such as `v 1 2 3`, and returns the position and the line's length.
#[inline(always)]
fn position<S: Simd>(simd: S, bytes: &[u8]) -> Option<([f64; 3], usize)> {
    match fixed_point_position(simd, bytes) {
        None => any_position(bytes),
        found => found,
    }
}

/// Parses a position in which each number has one to seven digits, a point, and up to eight
/// decimals.
#[inline(always)]
fn fixed_point_position<S: Simd>(simd: S, bytes: &[u8]) -> Option<([f64; 3], usize)> {
    // The window is longer than the mask, so that eight bytes can be loaded at any number's start.
    let line @ [b'v', ..] = bytes.first_chunk::<80>()? else {
        return None;
    };
    let non_digits = (u8x64::from_slice(simd, &line[..64]) - b'0')
        .simd_gt(9)
        .to_bitmask();
    let mut position = [0.0; 3];
    let mut end = 1;
    for coordinate in &mut position {
        let is_negative = line[end + 1] == b'-';
        let start = end + 1 + usize::from(is_negative);
        let whole = (non_digits >> start).trailing_zeros() as usize;
        if line[end] != b' ' || !(1..8).contains(&whole) || line[start + whole] != b'.' {
            return None;
        }
        let fraction = start + whole + 1;
        let decimals = (non_digits >> fraction).trailing_zeros() as usize;
        let power = *DIGIT_SHIFTS.get(decimals)?;
        let digits = leading_digits(line[start..].first_chunk()?, whole) * power
            + leading_digits(line[fraction..].first_chunk()?, decimals);
        // Both numbers are exact, so the quotient is rounded correctly.
        let size = digits as i64 as f64 / power as i64 as f64;
        // Setting the sign bit needs no branch.
        *coordinate = f64::from_bits(size.to_bits() | u64::from(is_negative) << 63);
        end = fraction + decimals;
    }
    Some((position, end + line_end(&line[end..])?))
}

/// Returns the length of the line end at the start of `bytes`, if there is one.
#[inline(always)]
fn line_end(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

/// Parses a position whose numbers have any form, with single spaces between them.
#[inline(never)]
fn any_position(bytes: &[u8]) -> Option<([f64; 3], usize)> {
    let mut scanner = Scanner::new(bytes);
    scanner.expect(b"v ")?;
    let x = scanner.leading_number()?;
    scanner.expect(b" ")?;
    let y = scanner.leading_number()?;
    scanner.expect(b" ")?;
    let z = scanner.leading_number()?;
    Some(([x, y, z], scanner.at + line_end(scanner.rest())?))
}

/// Parses a line such as `f 1 2 3`, and returns its indices from zero and its length.
#[inline(always)]
fn triangle<S: Simd>(simd: S, bytes: &[u8]) -> Option<([i64; 3], usize)> {
    let line @ [b'f', b' ', ..] = bytes.first_chunk::<48>()? else {
        return None;
    };
    // Each byte that is not a digit ends a number, except for the leading `f` and space.
    let mut ends = (u8x32::from_slice(simd, &line[..32]) - b'0')
        .simd_gt(9)
        .to_bitmask() as u32
        & !0b11;
    let mut corners = [0; 3];
    let mut start = 2;
    let mut is_plain = true;
    for (index, corner) in corners.iter_mut().enumerate() {
        let end = ends.trailing_zeros() as usize;
        ends &= ends.wrapping_sub(1);
        let count = end.wrapping_sub(start);
        *corner = leading_digits(line[start..].first_chunk()?, count.min(8)) as i64 - 1;
        // These use `&` and `|` so that the loop has no branches.
        is_plain &= (count <= 8) & (*corner >= 0) & ((index == 2) | (line[end] == b' '));
        start = end + 1;
    }
    let length = start - 1 + line_end(&line[start - 1..])?;
    is_plain.then_some((corners, length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    fn random_word(random: &mut Rng, is_face: bool) -> String {
        if is_face {
            (random.i64(-99..2_000_000_000) >> random.u32(..32)).to_string()
        } else {
            let decimals = random.usize(..11);
            let value = (random.f64() - 0.5) * 10_f64.powi(random.i32(-2..10));
            format!("{value:.decimals$}")
        }
    }

    /// Returns a face or a position. One in four has a stray character.
    fn random_line(random: &mut Rng) -> String {
        let is_face = random.bool();
        let words = [(); 3].map(|()| random_word(random, is_face));
        let mut line = format!("{} {}", if is_face { "f" } else { "v" }, words.join(" "));
        if random.u8(..4) == 0 {
            line.insert(
                random.usize(1..=line.len()),
                char::from(b"/. -e,x"[random.usize(..7)]),
            );
        }
        line + if random.bool() { "\n" } else { "\r\n" }
    }

    #[test]
    fn a_plain_line_is_read_as_the_standard_library_reads_it_or_left_alone() {
        let mut random = Rng::with_seed(1);
        let mut positions = 0;
        let mut triangles = 0;
        for _ in 0..100_000 {
            let line = random_line(&mut random);
            let padded = format!("{line}#{}", "0".repeat(random.usize(..200)));
            let mut block = ObjBlock::default();
            let taken = read_plain_lines(padded.as_bytes(), &mut block);

            let indices = block.corners.iter().map(|&corner| (corner + 1) as f64);
            let coordinates = block.positions.iter().flat_map(|point| point.to_array());
            let found: Vec<f64> = if line.starts_with('f') {
                indices.collect()
            } else {
                coordinates.collect()
            };
            if taken == 0 {
                assert!(found.is_empty(), "{line}");
            } else {
                let expected: Result<Vec<f64>, _> =
                    line[1..].split_whitespace().map(str::parse).collect();
                assert_eq!(taken, line.len(), "{line}");
                assert_eq!(Ok(found), expected, "{line}");
            }
            positions += block.positions.len();
            triangles += block.elements.len();
        }
        assert!(
            positions > 30_000 && triangles > 10_000,
            "{positions} {triangles}"
        );
    }
}
