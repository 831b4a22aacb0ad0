//! Finds a size that would be ordinary in another unit.

use super::objects::ObjectParts;
use crate::base::{Unit, readable};
use crate::check::{Finding, Kind, MeshDefect};
use crate::model::Model;
use std::ops::RangeInclusive;

/// The longest side of an ordinary printed object, in mm.
const ORDINARY_MM: RangeInclusive<f64> = 10.0..=500.0;
/// No maker's printer takes an object longer than this, in mm.
pub const MAX_PRINTABLE_MM: f64 = 2500.0;
/// The units that exporters mistake for one another, the likeliest first.
const LIKELIEST_UNITS: [Unit; 5] = [
    Unit::Millimetre,
    Unit::Inch,
    Unit::Metre,
    Unit::Centimetre,
    Unit::Micron,
];

/// Suggests a unit that would give the object an ordinary size, unless the user chose the unit.
pub fn suspect_unit(model: &Model, object: &ObjectParts) -> Option<Finding> {
    if model.options.unit.is_some() {
        return None;
    }
    let (taken_as, _) = model.options.for_scene(&model.scene);
    let size = object.bounds(model).size();
    let unit = likely_unit(size.max_element(), taken_as)?;
    let detail = format!(
        "{} would be {} in {}",
        readable::size(size),
        readable::size(size * unit.mm() / taken_as.mm()),
        unit.plural()
    );
    let part = object.printed[0];
    let mut defect = MeshDefect::of_bounds(model.shape(part).bounds(), 1).with_detail(detail);
    defect.unit = Some(unit);
    Finding::of_single_defects(model, Kind::SuspectUnit, [(part, defect)])
}

/// Returns the unit that makes a longest side of `size_mm` ordinary, or `None` if it is ordinary already.
fn likely_unit(size_mm: f64, taken_as: Unit) -> Option<Unit> {
    if ORDINARY_MM.contains(&size_mm) {
        return None;
    }
    LIKELIEST_UNITS
        .into_iter()
        .find(|unit| ORDINARY_MM.contains(&(size_mm * unit.mm() / taken_as.mm())))
}
