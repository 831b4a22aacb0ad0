//! Tells what a file really is, from its first bytes and its length.

use super::{Confidence, FORMATS, Format, not_a_mesh, text};
use crate::base::Result;
use std::io::Read;

/// A file is identified by this many bytes at its start.
pub(super) const HEAD_BYTES: u64 = 1 << 16;
/// This many bytes at the start tell text from binary. Of a binary file, only these are decoded as text.
const START_BYTES: usize = 4096;

/// The start of a file, by which a format claims it.
pub struct Head {
    pub bytes: Vec<u8>,
    /// The length in bytes of the whole file.
    pub length: u64,
    /// The bytes as text, in lower case and without leading white space.
    pub text: String,
    /// Whether the start is free of the control bytes that only binary files have.
    pub is_text: bool,
}

impl Head {
    pub fn read(source: &mut dyn Read, length: u64) -> Result<Self> {
        let mut bytes = Vec::new();
        source.take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let lowered = |bytes: &[u8]| text::whole(bytes).trim_ascii_start().to_ascii_lowercase();
        let start = lowered(&bytes[..bytes.len().min(START_BYTES)]);
        let is_text = !start.bytes().any(|byte| byte < b'\t');
        let text = if is_text { lowered(&bytes) } else { start };
        Ok(Self {
            bytes,
            length,
            text,
            is_text,
        })
    }

    /// Returns the first word of each line.
    pub fn first_words(&self) -> impl Iterator<Item = &str> {
        self.text
            .split(['\n', '\r'])
            .filter_map(|line| line.split_ascii_whitespace().next())
    }

    /// Returns whether any line begins with one of `words`.
    pub fn has_line(&self, words: &[&str]) -> bool {
        self.first_words().any(|word| words.contains(&word))
    }
}

/// Returns the format that is surest of the file, or an error that says what else the file is.
pub(super) fn identify(head: &Head) -> Result<&'static Format> {
    // Of equal claims `max_by_key` takes the last, so the table is read backwards.
    let strongest = FORMATS
        .iter()
        .rev()
        .filter_map(|format| Some(((format.claim)(head)?, format)))
        .max_by_key(|(confidence, _)| *confidence);
    if let Some((Confidence::Certain | Confidence::Likely, format)) = strongest {
        return Ok(format);
    }
    if let Some(error) = not_a_mesh::recognize(head) {
        return Err(error);
    }
    match strongest {
        Some((_, format)) => Ok(format),
        None => Err(not_a_mesh::guess(head)),
    }
}
