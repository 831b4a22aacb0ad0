//! A size that would be ordinary in another unit.

use crate::base::Unit;
use std::ops::RangeInclusive;

/// The longest side of an ordinary part.
const ORDINARY_MM: RangeInclusive<f64> = 10.0..=500.0;
/// No printer that a maker has takes more.
pub const ABSURD_MM: f64 = 2500.0;

/// The unit that gives a longest side of `size_mm` an ordinary size. Exporters mistake these, likeliest first.
pub fn likely_unit(size_mm: f64, taken_as: Unit) -> Option<Unit> {
    let likeliest = [
        Unit::Millimetre,
        Unit::Inch,
        Unit::Metre,
        Unit::Centimetre,
        Unit::Micron,
    ];
    let is_ordinary = |unit: &Unit| ORDINARY_MM.contains(&(size_mm * unit.mm() / taken_as.mm()));
    likeliest
        .into_iter()
        .find(is_ordinary)
        .filter(|_| !ORDINARY_MM.contains(&size_mm))
}
