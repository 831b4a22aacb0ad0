//! The table of a printer's limits that the user can set.

use super::Printer;
use std::ops::RangeInclusive;

/// One of a printer's numbers that the user can set. Each is a command-line option and a row in the window.
#[derive(Debug)]
pub struct PrintLimit {
    /// The name of its command-line option.
    pub key: &'static str,
    /// The name of its row in the window.
    pub label: &'static str,
    /// One line that explains it to the user.
    pub help: &'static str,
    /// Either `mm` or `°`.
    pub unit: &'static str,
    /// The values that are accepted.
    pub range: RangeInclusive<f64>,
    get: fn(&Printer) -> Option<f64>,
    set: fn(&mut Printer, f64),
}

/// A length may be anything from a micrometre to ten metres.
const LENGTHS_MM: RangeInclusive<f64> = 0.001..=10_000.0;

impl PrintLimit {
    /// All the limits, in the order that they are applied and shown.
    pub const ALL: &[&Self] = &[
        Self::NOZZLE,
        Self::LAYER_HEIGHT,
        Self::MIN_WALL,
        Self::OVERHANG,
        Self::BRIDGE,
        Self::CLEARANCE,
    ];

    pub(crate) const NOZZLE: &Self = &Self {
        key: "nozzle",
        label: "Nozzle",
        help: "The nozzle's diameter; the thinnest wall is twice this unless it is set",
        unit: "mm",
        range: LENGTHS_MM,
        get: |printer| printer.nozzle_mm,
        set: Printer::set_nozzle,
    };

    pub(crate) const LAYER_HEIGHT: &Self = &Self {
        key: "layer-height",
        label: "Layer height",
        help: "The height of one layer",
        unit: "mm",
        range: LENGTHS_MM,
        get: |printer| Some(printer.layer_mm()),
        set: Printer::set_layer_height,
    };

    pub(crate) const MIN_WALL: &Self = &Self {
        key: "min-wall",
        label: "Minimum wall",
        help: "The thinnest wall that prints",
        unit: "mm",
        range: LENGTHS_MM,
        get: |printer| Some(printer.min_wall_mm),
        set: |printer, mm| printer.min_wall_mm = mm,
    };

    pub(crate) const OVERHANG: &Self = &Self {
        key: "overhang",
        label: "Overhang from vertical",
        help: "The steepest lean from vertical that prints",
        unit: "°",
        range: 0.0..=90.0,
        get: |printer| Some(printer.overhang_degrees),
        set: |printer, degrees| printer.overhang_degrees = degrees,
    };

    pub(crate) const BRIDGE: &Self = &Self {
        key: "bridge",
        label: "Longest bridge",
        help: "The longest span, held at both ends, that needs no support",
        unit: "mm",
        range: 0.0..=10_000.0,
        get: |printer| Some(printer.bridge_mm()),
        set: |printer, mm| printer.bridge_mm = Some(mm),
    };

    pub(crate) const CLEARANCE: &Self = &Self {
        key: "clearance",
        label: "Clearance",
        help: "The least gap that keeps two bodies from fusing",
        unit: "mm",
        range: 0.0..=10.0,
        get: |printer| Some(printer.clearance_mm()),
        set: |printer, mm| printer.clearance_mm = Some(mm),
    };

    /// Returns the printer's value, or `None` if the limit does not apply to this printer.
    pub fn get(&self, printer: &Printer) -> Option<f64> {
        (self.get)(printer)
    }

    /// Sets the printer's value, clamped to the range.
    pub fn set(&self, printer: &mut Printer, value: f64) {
        (self.set)(printer, value.clamp(*self.range.start(), *self.range.end()));
    }
}

impl PartialEq for PrintLimit {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}
