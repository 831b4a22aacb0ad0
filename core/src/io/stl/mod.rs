//! Reads and writes STL, both binary and text. STL has no shared vertices, so equal positions are
//! merged as the file streams by.

mod binary;
mod recent;
mod soup;
mod text;
mod write;

use super::{Confidence, Format, Head, Input, Target, Writer};
use crate::base::Result;
use crate::scene::{Indexing, Scene};

pub(super) const FORMAT: Format = Format {
    name: "STL",
    extensions: &["stl"],
    claim,
    read,
    targets: &[Target::STL, Target::TEXT_STL],
};

impl Target {
    /// The target for binary STL.
    pub const STL: Self = Self {
        name: "STL",
        extension: "stl",
        writer: Writer::Flat(write::write_binary),
    };
    /// The target for ASCII STL.
    pub const TEXT_STL: Self = Self {
        name: "text STL",
        extension: "stl",
        writer: Writer::Flat(write::write_text),
    };
}

/// The first facet of a text file is looked for within this many words.
const MAX_WORDS_TO_FACET: usize = 200;

/// Returns whether the file begins with facets in text. The word "solid" is not enough, because
/// binary files often begin with it too.
fn has_text_facets(head: &Head) -> bool {
    let words = || head.text.split_ascii_whitespace().take(MAX_WORDS_TO_FACET);
    let has_word = |word: &str| words().any(|found| found == word);
    (head.text.starts_with("solid") || head.text.starts_with("facet"))
        && (has_word("facet") || has_word("outer"))
        && has_word("vertex")
}

fn is_binary(head: &Head) -> bool {
    binary::has_exact_length(head) || !(head.is_text || has_text_facets(head))
}

fn claim(head: &Head) -> Option<Confidence> {
    if binary::has_exact_length(head) {
        Some(Confidence::Certain)
    } else if has_text_facets(head) || (!head.is_text && binary::begins_with_triangles(head)) {
        Some(Confidence::Likely)
    } else if head.is_text {
        (head.text.starts_with("solid") || head.has_line(&["facet", "endsolid"]))
            .then_some(Confidence::Possible)
    } else {
        binary::is_too_short_to_tell(head).then_some(Confidence::Possible)
    }
}

fn read(input: Input) -> Result<Scene> {
    let head = Head::read(input.source, input.length)?;
    std::io::Seek::rewind(input.source)?;
    let scene = if is_binary(&head) {
        binary::read_binary(input)?
    } else {
        text::read_text(input)?
    };
    Ok(Scene {
        indexing: Indexing::MergedOnReading,
        single_precision: true,
        ..scene
    })
}
