//! The width of the automatic brim of Bambu Studio and the slicers that are made from it.
//!
//! It grows with the speed and the square of the object's height, and shrinks with the footprint's stiffness. The
//! figures are those of OrcaSlicer's `Brim.cpp`. OrcaSlicer also widens it on a long base, against warping. Recent
//! versions of Bambu Studio and Creality Print do not, so that part is not counted on.

use super::moments::Moments;
use crate::check::Process;
use crate::scene::Brim;
use crate::slice::LayerStack;
use glam::Vec3Swizzles;
use std::ops::RangeInclusive;

/// The product of speed, height squared and the footprint's weakness that asks for a brim of 1 mm.
const TOPPLING_PER_BRIM_MM: f64 = 1920.0;
/// A narrower brim is left out, and a wider one is cut back.
const WIDTHS_MM: RangeInclusive<f64> = 5.0..=18.0;
/// A brim is no wider than this many diagonals of its footprint.
const MAX_DIAGONALS: f64 = 1.5;

/// Returns the process with the width that an automatic brim gets around these layers.
pub fn with_automatic_brim(process: &Process, stack: &LayerStack) -> Process {
    let mut process = process.clone();
    if let Brim::Auto { speed_mm_per_s } = process.brim
        && !process.has_raft
        && stack
            .slabs
            .first()
            .is_some_and(|first| first.area_mm2 > 0.0)
    {
        let footprint = stack.layer(0).whole();
        let size = footprint.bounds().size().xy();
        let height_mm = stack.heights.bottom(stack.layer_count());
        let stiffness = Moments::of(&footprint).about_centroid();
        let weakness = (size.x / stiffness.x_axis.x).max(size.y / stiffness.y_axis.y);
        let wanted_mm = speed_mm_per_s * height_mm.powi(2) * weakness / TOPPLING_PER_BRIM_MM;
        let allowed_mm = MAX_DIAGONALS * size.length();
        let width_mm =
            process.material.brim_factor() * wanted_mm.min(*WIDTHS_MM.end()).min(allowed_mm);
        if width_mm >= WIDTHS_MM.start().min(allowed_mm) {
            process.brim_mm = width_mm.min(*WIDTHS_MM.end());
        }
    }
    process
}
