//! 3MF: the core, Production and Materials, and what slicers add to their projects.
//!
//! A 3MF is a ZIP *package*, whose files are called *parts* or entries. A model part defines objects, each a mesh or
//! *components* that place other objects. The root part also has the *build*, whose *items* place objects on the bed.
//! Slicers divide an object into *volumes*, which Bambu Studio calls parts too.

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
mod process;
mod project;
mod properties;
mod read;
mod resources;
mod settings;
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

    /// 3MF with only the printed shapes, which every slicer reads alike. Even a slicer's project is written so.
    pub const PLAIN_THREE_MF: Self = Self {
        name: "plain 3MF",
        ..Self::THREE_MF
    };
}

/// The identity of an object in a package. An id alone is unique only within one model part.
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

/// The start of the addresses of 3MF's namespaces and relationship types.
const SCHEMAS: &str = "http://schemas.microsoft.com/3dmanufacturing/";
/// The namespace prefix for metadata from other formats, since 3MF allows their names only in a namespace.
const OWN_PREFIX: &str = "meshloupe";
