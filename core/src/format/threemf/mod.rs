//! 3MF: the core, Production and Materials, and what slicers add to their projects.

mod build;
mod mesh;
mod package;
mod part;
mod properties;
mod slicer;
mod write;
mod xml;

pub(super) use build::read;
pub(crate) use write::write;

const SCHEMAS: &str = "http://schemas.microsoft.com/3dmanufacturing/";
/// For metadata from other formats, whose names 3MF allows only in a namespace.
const OWN_PREFIX: &str = "meshloupe";
