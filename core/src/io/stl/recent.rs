//! The corners that a text STL gave lately. Each is written out about six times, mostly close together, and comparing
//! its text is quicker than parsing it again.

use crate::io::text::Scanner;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// This many corners fit in the processor's nearest cache.
const SLOTS: usize = 1024;
/// A corner's slot is chosen by this many bytes of its text, which hold two of its coordinates or more.
const KEY_BYTES: usize = 24;

pub(super) struct RecentCorners<'a>(Vec<Option<Corner<'a>>>);

#[derive(Clone, Copy)]
struct Corner<'a> {
    /// Its three numbers, and the white space that ends the last.
    text: &'a [u8],
    position: [f32; 3],
}

impl<'a> RecentCorners<'a> {
    pub fn new() -> Self {
        Self(vec![None; SLOTS])
    }

    /// Reads three numbers. Returns `None` if they are not there, or are not written plainly, or nearly end the text.
    #[inline(always)]
    pub fn read(&mut self, scanner: &mut Scanner<'a>) -> Option<[f32; 3]> {
        let (start, rest) = (scanner.at, scanner.rest());
        let key: &[u8; KEY_BYTES] = rest.first_chunk()?;
        let slot = &mut self.0[FxBuildHasher.hash_one(key) as usize % SLOTS];
        if let Some(corner) = slot
            && rest.starts_with(corner.text)
        {
            scanner.at += corner.text.len();
            return Some(corner.position);
        }
        let mut position = [0.0; 3];
        for coordinate in &mut position {
            scanner.skip_space();
            *coordinate = scanner.number()? as f32;
        }
        // The caller's slow path notes a decimal comma.
        if scanner.quirks.decimal_comma || scanner.peek()? > b' ' {
            return None;
        }
        let text = &rest[..=scanner.at - start];
        *slot = Some(Corner { text, position });
        Some(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corner_that_only_begins_as_an_earlier_one_does_is_parsed_anew() {
        let endings = ["3", "35", "3e2", "3", "35"];
        let text = endings
            .map(|z| format!("1.0000000000 2.0000000000 {z}\n"))
            .concat();
        let mut scanner = Scanner::new(text.as_bytes());
        let mut recent = RecentCorners::new();
        for z in [3.0, 35.0, 300.0, 3.0, 35.0] {
            scanner.skip_space();
            assert_eq!(recent.read(&mut scanner), Some([1.0, 2.0, z]));
        }
    }
}
