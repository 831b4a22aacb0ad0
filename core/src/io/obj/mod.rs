//! Wavefront OBJ, with its MTL material libraries.

mod mtl;
mod parse;
mod plain;
mod read;
mod write;

use super::{Confidence, Format, Head, Target, Writer};

pub(super) const FORMAT: Format = Format {
    name: "OBJ",
    extensions: &["obj"],
    claim,
    read: read::read,
    targets: &[Target::OBJ],
};

impl Target {
    /// OBJ, with a material library and textures beside it.
    pub const OBJ: Self = Self {
        name: "OBJ",
        extension: "obj",
        writer: Writer::Flat(write::write),
    };
}

fn claim(head: &Head) -> Option<Confidence> {
    let is_text = head.is_text || (head.text.starts_with(['#', 'v']) && head.text.contains("\nv "));
    let has_statement = head.has_line(&["v", "vn", "vt", "f", "o", "g", "mtllib"]);
    (is_text && (has_statement || head.first_words().all(|word| word.starts_with('#'))))
        .then_some(Confidence::Possible)
}
