//! Reads PLY, as text and in both byte orders, and writes it as binary.
//!
//! A file's `header` lists elements, such as vertices and faces, and the properties that each
//! record of an element has. `values` reads the records, `elements` says what they mean, and `read`
//! ties these together.

mod elements;
mod header;
mod read;
mod values;
mod write;

use super::{Confidence, Format, Head, Target, Writer};

pub(super) const FORMAT: Format = Format {
    name: "PLY",
    extensions: &["ply"],
    claim,
    read: read::read,
    targets: &[Target::PLY],
};

impl Target {
    /// The target for binary PLY, which has its textures beside it.
    pub const PLY: Self = Self {
        name: "PLY",
        extension: "ply",
        writer: Writer::Flat(write::write),
    };
}

fn claim(head: &Head) -> Option<Confidence> {
    let header = head.text.strip_prefix("ply")?;
    (header.starts_with(char::is_whitespace) && header.contains("format"))
        .then_some(Confidence::Certain)
}
