//! Wavefront OBJ, with its MTL material libraries.

mod mtl;
mod parse;
mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::write;
