//! Spatial indices: the BVH that every search shares, and clusters for culling.

mod bvh;
mod clusters;

pub(crate) use bvh::{
    Beam, Branch, Bvh, CompactBox, Nearest, PACKET_BEAMS, Tags, Tracer, morton_order, set_bits,
};
pub use clusters::{Cluster, Clusters};
