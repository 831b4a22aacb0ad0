//! The units that a representation's numbers are in.

use super::entities::EntityRef;
use super::schema;
use crate::base::Result;
use stepmesh::internals::Units;
use stepmesh::p21::Value;

/// A unit may be defined by another, as the foot by the inch. A longer chain than this is a cycle.
const MAX_CONVERSIONS: usize = 8;

/// The SI prefixes, each with its power of ten (ISO 10303-41).
const SI_PREFIXES: [(&str, i32); 16] = [
    ("ATTO", -18),
    ("FEMTO", -15),
    ("PICO", -12),
    ("NANO", -9),
    ("MICRO", -6),
    ("MILLI", -3),
    ("CENTI", -2),
    ("DECI", -1),
    ("DECA", 1),
    ("HECTO", 2),
    ("KILO", 3),
    ("MEGA", 6),
    ("GIGA", 9),
    ("TERA", 12),
    ("PETA", 15),
    ("EXA", 18),
];

/// Returns a representation's units. Where the file names none, millimetres and radians are taken, as in OpenCascade.
pub(super) fn of_representation(representation: EntityRef) -> Result<Units> {
    let mut units = Units {
        length_mm: 1.0,
        angle_rad: 1.0,
    };
    let context = representation.required(schema::CONTEXT_OF_ITEMS)?;
    let Some([.., Value::List(assigned)]) = context.attributes_of("GLOBAL_UNIT_ASSIGNED_CONTEXT")
    else {
        return Ok(units);
    };
    for unit in assigned.iter().filter_map(|value| context.resolve(value)) {
        if unit.defined()?.is("LENGTH_UNIT") {
            units.length_mm = size(unit, "METRE", 3)?;
        } else if unit.is("PLANE_ANGLE_UNIT") {
            units.angle_rad = size(unit, "RADIAN", 0)?;
        }
    }
    Ok(units)
}

/// Returns the size of `unit`, where the SI unit `si_name` has the size 10 to the power of
/// `si_exponent`.
fn size(mut unit: EntityRef, si_name: &str, si_exponent: i32) -> Result<f64> {
    let mut factor = 1.0;
    for _ in 0..=MAX_CONVERSIONS {
        if let Some([.., prefix, Value::Enum(name)]) = unit.attributes_of("SI_UNIT")
            && name == si_name
            && let Some(exponent) = prefix_exponent(prefix)
        {
            return Ok(factor * 10_f64.powi(exponent + si_exponent));
        }
        let conversion = unit
            .attributes_of("CONVERSION_BASED_UNIT")
            .and_then(<[Value]>::last);
        let Some(measure) = conversion.and_then(|value| unit.resolve(value)) else {
            break;
        };
        let Some(value) = measure
            .number(schema::MEASURE_VALUE)
            .filter(|&value| value > 0.0)
        else {
            break;
        };
        factor *= value;
        unit = measure.required(schema::MEASURE_UNIT)?;
    }
    Err(unit.damaged(&format!(
        "is no unit that is based on the {}",
        si_name.to_lowercase()
    )))
}

fn prefix_exponent(prefix: &Value) -> Option<i32> {
    match prefix {
        Value::Enum(prefix) => SI_PREFIXES
            .iter()
            .find(|(name, _)| name == prefix)
            .map(|&(_, power)| power),
        _ => Some(0),
    }
}
