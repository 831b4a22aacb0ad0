//! The limits on what is read, checked or written. Each is sized so that the work fits in 8 GB of
//! memory. `docs/formats.md` lists the same values, and `cargo bench -- limits` tries each just
//! under and over.

use super::{Error, Result, readable};
use glam::DVec3;

/// A maximum count of something, and the words for it in an error.
#[derive(Clone, Copy, Debug)]
pub struct InputLimit {
    /// The largest count that is accepted.
    pub max: u64,
    /// What is counted, in the words that follow the number in an error, such as `triangles in a file`.
    pub of: &'static str,
}

impl InputLimit {
    /// Fails if `count` is over the limit.
    pub(crate) fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        if count.try_into().is_ok_and(|count| count <= self.max) {
            Ok(())
        } else {
            Err(self.exceeded())
        }
    }

    /// Returns the error for passing this limit.
    pub(crate) fn exceeded(&self) -> Error {
        Error::Limit(format!("{} {}", readable::count(self.max), self.of))
    }
}

/// Every limit, in the order of `docs/formats.md`.
pub const ALL: &[InputLimit] = &[
    TRIANGLES,
    VERTICES,
    PLACED_TRIANGLES,
    POSED_TRIANGLES,
    FLATTENED_TRIANGLES,
    FLATTENED_RICH_TRIANGLES,
    FLATTENED_VERTICES,
    INSTANCES,
    NESTING,
    POLYGON_CORNERS,
    CONCAVE_CORNERS,
    INFLATED_BYTES,
    INFLATION,
    ACCESSOR_VALUES,
    STATEMENT_BYTES,
    ATTACHMENT_BYTES,
    BUFFER_BYTES,
    STEP_BYTES,
    FACE_SECONDS,
    TEXTURE_SIDE,
    MAP_PATCHES,
];

const MIB: u64 = 1 << 20;

pub(crate) const TRIANGLES: InputLimit = InputLimit {
    max: 40_000_000,
    of: "triangles in a file",
};
pub(crate) const VERTICES: InputLimit = InputLimit {
    max: 24_000_000,
    of: "vertices in a file",
};
pub(crate) const PLACED_TRIANGLES: InputLimit = InputLimit {
    max: 2_000_000_000,
    of: "triangles over all instances",
};
/// Instances of one mesh share the checks' work only if they have the same size and tilt, so each other pose counts
/// again.
pub(crate) const POSED_TRIANGLES: InputLimit = InputLimit {
    max: TRIANGLES.max,
    of: "triangles over the instances that differ in size or tilt",
};
pub(crate) const FLATTENED_TRIANGLES: InputLimit = InputLimit {
    max: 20_000_000,
    of: "triangles over all instances to export or compare",
};
pub(crate) const FLATTENED_RICH_TRIANGLES: InputLimit = InputLimit {
    max: 6_000_000,
    of: "triangles to export as text STL, or with colours, normals or UVs",
};
pub(crate) const FLATTENED_VERTICES: InputLimit = InputLimit {
    max: 12_000_000,
    of: "vertices over all instances to export or compare",
};
pub(crate) const INSTANCES: InputLimit = InputLimit {
    max: 1_000_000,
    of: "instances",
};
pub(crate) const NESTING: InputLimit = InputLimit {
    max: 256,
    of: "levels of nested objects",
};
pub(crate) const POLYGON_CORNERS: InputLimit = InputLimit {
    max: 1_000_000,
    of: "corners in one polygon",
};
pub(crate) const CONCAVE_CORNERS: InputLimit = InputLimit {
    max: 200_000,
    of: "corners in one concave polygon",
};
pub(crate) const INFLATED_BYTES: InputLimit = InputLimit {
    max: 8192 * MIB,
    of: "bytes inflated from one package",
};
/// Meshes deflate about 5 to 1, and regular grids up to 30 to 1.
pub(crate) const INFLATION: InputLimit = InputLimit {
    max: 200,
    of: "times its own size for an inflated package",
};
/// Packages and buffers that expand to less than this are never refused for their ratio.
pub(crate) const FREE_EXPANSION_BYTES: u64 = 256 * MIB;
pub(crate) const ACCESSOR_VALUES: InputLimit = InputLimit {
    max: 16,
    of: "glTF accessor values for each byte of its buffers",
};
pub(crate) const STATEMENT_BYTES: InputLimit = InputLimit {
    max: 64 * MIB,
    of: "bytes in one line, tag or header",
};
pub(crate) const ATTACHMENT_BYTES: InputLimit = InputLimit {
    max: 256 * MIB,
    of: "bytes in one image or material library",
};
pub(crate) const BUFFER_BYTES: InputLimit = InputLimit {
    max: 2048 * MIB,
    of: "bytes in one glTF, PLY, OFF, AMF or Draco file with its buffers unpacked, or one 3MF package",
};
pub(crate) const STEP_BYTES: InputLimit = InputLimit {
    max: 256 * MIB,
    of: "bytes in one STEP file",
};
pub(crate) const FACE_SECONDS: InputLimit = InputLimit {
    max: 20,
    of: "seconds to mesh one face of a STEP file",
};
pub(crate) const TEXTURE_SIDE: InputLimit = InputLimit {
    max: 16_384,
    of: "pixels along a texture's side",
};
pub(crate) const MAP_PATCHES: InputLimit = InputLimit {
    max: 8_000_000,
    of: "patches in a wall thickness map",
};
/// A finding counts all its places and lists this many, the largest of each mesh first.
pub(crate) const LISTED_PLACES: usize = 200_000;
/// Coordinates beyond single precision's range count as not finite, so that no product overflows.
pub(crate) const COORDINATE: f64 = f32::MAX as f64;

/// Returns whether every coordinate is a number within [`COORDINATE`] of zero.
pub(crate) fn is_finite(point: &DVec3) -> bool {
    point.abs().cmple(DVec3::splat(COORDINATE)).all()
}
