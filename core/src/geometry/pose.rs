//! Keys that are equal for meshes that are posed alike, so that work on one serves for all.
//!
//! The keys round their numbers. Two poses that fall on either side of a step get different keys, which only costs
//! doing the work twice.

use glam::{DAffine3, DMat3, I64Vec4};

/// The steps per unit to which the up direction is rounded, and per mm for the height above the bed.
const POSE_STEPS: f64 = 1e7;
/// The steps per unit to which each entry of a relative transform is rounded.
const RELATIVE_POSE_STEPS: f64 = 1e6;

/// How a mesh stands on the bed.
///
/// The key is equal for placements that differ only by a turn about Z, a mirror across an upright plane, or a move
/// over the bed. None of those changes how a mesh prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoseKey {
    scale_class: usize,
    up_and_height: I64Vec4,
}

impl PoseKey {
    /// Makes the key of a mesh that `linear` turns and scales, with its lowest point `height_mm` above the bed.
    /// `scale_class` is any number that is equal for the same mesh stretched in the same way.
    pub fn new(scale_class: usize, linear: DMat3, height_mm: f64) -> Self {
        let up = linear.row(2).normalize_or_zero();
        Self {
            scale_class,
            up_and_height: (up.extend(height_mm) * POSE_STEPS).round().as_i64vec4(),
        }
    }
}

/// How one mesh lies relative to another. With a [`PoseKey`] for one of them, it keys an object of several parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelativePoseKey([i64; 12]);

impl RelativePoseKey {
    /// Makes the key of the transform from one mesh's space to the other's.
    pub fn new(transform: DAffine3) -> Self {
        let entries = transform.to_cols_array();
        Self(entries.map(|entry| (entry * RELATIVE_POSE_STEPS).round() as i64))
    }
}
