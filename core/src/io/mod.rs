//! Reads and writes mesh files. One table lists the formats, each with a reader and any writers. A
//! file's content decides which reader runs, never its name.

mod blocks;
mod finish;
mod flat;
mod format;
mod not_a_mesh;
mod package;
mod read;
mod sidecar;
mod sniff;
mod text;
mod xml;
mod xml_rewrite;

mod amf;
mod draco;
mod gltf;
mod obj;
mod off;
mod ply;
mod step;
mod stl;
mod threemf;

/// This table holds every format. Where two claim a file equally, the earlier one gets it.
const FORMATS: &[Format] = &[
    stl::FORMAT,
    obj::FORMAT,
    threemf::FORMAT,
    ply::FORMAT,
    gltf::FORMAT,
    step::FORMAT,
    draco::FORMAT,
    off::FORMAT,
    amf::FORMAT,
];

pub(crate) use flat::FlatMesh;
pub use format::Target;
pub(crate) use format::{Confidence, OutputFiles, Writer};
pub(crate) use read::{Input, read_file_with, read_output, require_regular_file};
pub use read::{read_bytes, read_file};
pub(crate) use sidecar::Sidecars;
pub(crate) use sniff::Head;
pub(crate) use threemf::{RewrittenProject, SLICED_GCODE, rewrite_project};

pub use format::Format;
pub use step::DEFAULT_TOLERANCE_MM;
pub use text::whole as decode_text;
