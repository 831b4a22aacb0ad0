//! Reads and writes Wavefront OBJ, with its MTL material libraries.
//!
//! A file is read in blocks. `parse` reads each block by itself, with `plain` as its fast path for
//! the commonest lines. `read` then joins the blocks in order, and `mtl` reads the materials.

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
    /// The target for OBJ, which has a material library and textures beside it.
    pub const OBJ: Self = Self {
        name: "OBJ",
        extension: "obj",
        writer: Writer::Flat(write::write),
    };
}

/// Claims a file by its statements, and never with certainty, because OBJ has no signature.
fn claim(head: &Head) -> Option<Confidence> {
    // A stray control byte does not rule out a file that plainly lists vertices.
    let is_text = head.is_text || (head.text.starts_with(['#', 'v']) && head.text.contains("\nv "));
    let has_statement = head.has_line(&["v", "vn", "vt", "f", "o", "g", "mtllib"]);
    let is_all_comments = || head.first_words().all(|word| word.starts_with('#'));
    (is_text && (has_statement || is_all_comments())).then_some(Confidence::Possible)
}
