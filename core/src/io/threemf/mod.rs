//! 3MF: the core, Production and Materials, and what slicers add to their projects.

mod beds;
mod build;
mod cura;
mod excluded;
mod markup;
mod mesh;
mod notes;
mod part;
mod plain;
mod printer;
mod project;
mod properties;
mod read;
mod resources;
mod slicer;
mod volumes;

pub(crate) use project::{RewrittenProject, rewrite_project};
pub(crate) use slicer::SLICED_GCODE;
pub(super) use slicer::role_named;

use super::{Confidence, Format, Head, Target, Writer};
use crate::scene::StoredMesh;

pub(super) const FORMAT: Format = Format {
    name: "3MF",
    extensions: &["3mf"],
    claim,
    read: read::read,
    targets: &[Target::THREE_MF],
};

impl Target {
    /// 3MF. A slicer's project stays that project, with only the edits changed. Any other model is written plain.
    pub const THREE_MF: Self = Self {
        name: "3MF",
        extension: "3mf",
        writer: Writer::Objects(plain::write),
    };

    /// 3MF with only the shapes that are printed, which every slicer reads alike, even of a slicer's project.
    pub const PLAIN_THREE_MF: Self = Self {
        name: "plain 3MF",
        ..Self::THREE_MF
    };
}

/// Names an object of a package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ResourceKey {
    /// The package entry that holds it.
    part: usize,
    id: u32,
}

impl ResourceKey {
    fn of(mesh: &StoredMesh) -> Self {
        Self {
            part: mesh.part,
            id: mesh.id,
        }
    }
}

fn claim(head: &Head) -> Option<Confidence> {
    let is_zip = head.bytes.starts_with(b"PK\x03\x04") || head.bytes.starts_with(b"PK\x05\x06");
    (is_zip && !super::amf::is_zipped(head)).then_some(Confidence::Certain)
}

const SCHEMAS: &str = "http://schemas.microsoft.com/3dmanufacturing/";
/// For metadata from other formats, whose names 3MF allows only in a namespace.
const OWN_PREFIX: &str = "meshloupe";
