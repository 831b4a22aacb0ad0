//! PLY, as text and in both byte orders.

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
    /// Binary PLY, with textures beside it.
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
