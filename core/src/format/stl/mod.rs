//! STL, binary and text. Equal positions are merged as the file streams by.

mod binary;
mod soup;
mod text;
mod write;

pub(super) use binary::{begins_with_triangles, has_exact_length, identify_stub, read_binary};
pub(super) use text::read_text;
pub(crate) use write::{write_binary, write_text};
