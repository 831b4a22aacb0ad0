//! Layers whose thickness changes with their height, as a slicer's project sets them for one object.

use super::Object;
use glam::DVec3;

/// A slicer discards a profile that ends farther than this from its object's top, in mm.
const PROFILE_FIT_MM: f64 = 1e-3;
/// A direction that changes by less than this has only been rounded.
const ROUNDING: f64 = 1e-9;

/// The two ways to vary an object's layers. A profile that fits the object replaces the ranges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VariableLayers {
    /// The points from the bed up, between which the thickness changes evenly.
    pub profile: Vec<ProfilePoint>,
    /// The ranges from the bed up. They do not overlap.
    pub ranges: Vec<HeightRange>,
    /// The thinnest layer that the printer allows. A slicer looks a layer's thickness up half of this above its bottom.
    pub min_layer_mm: f64,
}

/// It holds no NaN. Knowing that, an `Arc` compares the copies of an object by its address alone.
impl Eq for VariableLayers {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProfilePoint {
    pub z_mm: f64,
    pub layer_mm: f64,
}

/// Some heights that have a layer thickness of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightRange {
    pub bottom_mm: f64,
    pub top_mm: f64,
    pub layer_mm: f64,
}

impl Object {
    /// Returns the factor by which edits have scaled its heights, or `None` if they have tipped it.
    pub(crate) fn height_scale(&self) -> Option<f64> {
        // This row of the matrix gives a point's new height.
        let height = self.motion.matrix3.row(2);
        let is_upright = height.normalize().abs_diff_eq(DVec3::Z, ROUNDING);
        is_upright.then_some(height.z)
    }
}

impl VariableLayers {
    /// Returns whether the profile, with its heights multiplied by `scale`, ends at an object's top.
    pub fn has_profile_to(&self, top_mm: f64, scale: f64) -> bool {
        let end = self.profile.last();
        end.is_some_and(|end| (end.z_mm * scale - top_mm).abs() <= PROFILE_FIT_MM * scale.max(1.0))
    }

    /// Returns the thickness that the profile gives at a height. The profile must have a point.
    pub fn by_profile(&self, z_mm: f64) -> f64 {
        let above = self.profile.partition_point(|point| point.z_mm <= z_mm);
        let low = self.profile[above.saturating_sub(1)];
        match self.profile.get(above) {
            Some(high) if above > 0 => {
                let fraction = (z_mm - low.z_mm) / (high.z_mm - low.z_mm);
                low.layer_mm + fraction * (high.layer_mm - low.layer_mm)
            }
            _ => low.layer_mm,
        }
    }

    /// Returns the thickness of the range that a height is in, if it is in one.
    pub fn by_ranges(&self, z_mm: f64) -> Option<f64> {
        let below = self.ranges.partition_point(|range| range.top_mm <= z_mm);
        let range = self.ranges.get(below)?;
        (range.bottom_mm <= z_mm).then_some(range.layer_mm)
    }

    /// Returns the least thickness that it gives anywhere, which is infinite if it gives none.
    pub fn thinnest_mm(&self) -> f64 {
        let of_profile = self.profile.iter().map(|point| point.layer_mm);
        let of_ranges = self.ranges.iter().map(|range| range.layer_mm);
        of_profile.chain(of_ranges).fold(f64::INFINITY, f64::min)
    }
}
