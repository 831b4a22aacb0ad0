//! Every stated limit. `docs/formats.md` lists the same values.

use crate::{Error, Result, amount};

pub struct Limit {
    pub most: u64,
    pub of: &'static str,
}

impl Limit {
    pub fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        if count.try_into().is_ok_and(|count| count <= self.most) { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(&self) -> Error {
        Error::Limit(format!("{} {}", amount::count(self.most), self.of))
    }
}

const MIB: u64 = 1 << 20;

pub const TRIANGLES: Limit = Limit { most: 200_000_000, of: "triangles in a file" };
pub const VERTICES: Limit = Limit { most: 600_000_000, of: "vertices in a file" };
pub const PLACED_TRIANGLES: Limit = Limit { most: 2_000_000_000, of: "triangles over all instances" };
pub const FLATTENED_TRIANGLES: Limit =
    Limit { most: 200_000_000, of: "triangles over all instances to export or compare" };
pub const INSTANCES: Limit = Limit { most: 1_000_000, of: "instances" };
pub const NESTING: Limit = Limit { most: 256, of: "levels of nested objects" };
pub const POLYGON_CORNERS: Limit = Limit { most: 1_000_000, of: "corners in one polygon" };
pub const CONCAVE_CORNERS: Limit = Limit { most: 200_000, of: "corners in one concave polygon" };
pub const INFLATED_BYTES: Limit = Limit { most: 16_384 * MIB, of: "bytes inflated from one package" };
/// Meshes deflate about 5 to 1, and regular grids up to 30 to 1.
pub const INFLATION: Limit = Limit { most: 200, of: "times its own size for an inflated package" };
/// Packages and buffers that expand to less than this are never refused for their ratio.
pub const FREE_EXPANSION_BYTES: u64 = 256 * MIB;
pub const ACCESSOR_VALUES: Limit =
    Limit { most: 16, of: "glTF accessor values for each byte of its buffers" };
pub const STATEMENT_BYTES: Limit = Limit { most: 64 * MIB, of: "bytes in one line, tag or header" };
pub const ATTACHMENT_BYTES: Limit = Limit { most: 256 * MIB, of: "bytes in one image or material library" };
pub const BUFFER_BYTES: Limit = Limit { most: 4096 * MIB, of: "bytes in one glTF buffer" };
pub const TEXTURE_SIDE: Limit = Limit { most: 16_384, of: "pixels along a texture's side" };
/// A finding counts all its places and lists this many, the largest of each mesh first.
pub const LISTED_PLACES: usize = 200_000;
/// Coordinates beyond single precision's range count as not finite, so that no product overflows.
pub const COORDINATE: f64 = f32::MAX as f64;
