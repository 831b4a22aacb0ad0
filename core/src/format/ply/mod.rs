//! PLY, as text and in both byte orders.

mod header;
mod read;
mod values;
mod write;

pub(super) use read::read;
pub(crate) use write::write;
