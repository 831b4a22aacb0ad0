//! Spatial indices: the BVH that every search shares, and clusters for culling.

mod bvh;
mod clusters;

pub(crate) use bvh::{Branch, Bvh, CompactBox, Content, Nearest, morton_order};
#[cfg_attr(feature = "workbench", visibility::make(pub))]
pub(crate) use clusters::{Cluster, Clusters};
