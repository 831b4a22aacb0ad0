//! Spatial indices: the BVH that every search shares, and clusters for culling.

mod bvh;
mod clusters;

pub(crate) use bvh::{Branch, Bvh, CompactBox, Content, Nearest, morton_order};
pub use clusters::{Cluster, Clusters};
