//! The best ways up, in the words that the window and the terminal share.

use super::wording;
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::Printer;
use meshloupe_core::model::Model;
use meshloupe_core::orient::{Orientation, Shortfall, WaysUp};

/// A pose is named after a side if its unit down direction is this close to that side's axis in each coordinate.
const SIDE_TOLERANCE: f64 = 1e-3;
/// Areas are given in cm² once one of them has five digits in mm².
const MIN_CM2_MM2: f64 = 1e4;
const MM2_PER_CM2: f64 = 100.0;

/// One pose in words.
#[derive(Clone)]
pub struct PoseText {
    /// Its name, such as `On its left side`.
    pub name: String,
    pub supports: String,
    /// What holds it on the bed.
    pub base: String,
    pub height: String,
}

/// Describes an object's poses. All their areas have one unit, so that they can be compared.
pub fn describe(poses: &[Orientation], printer: &Printer) -> Vec<PoseText> {
    let is_large =
        |pose: &Orientation| pose.unsupported_area_mm2.max(pose.first_layer_mm2) >= MIN_CM2_MM2;
    let (unit, unit_mm2) = if poses.iter().any(is_large) {
        ("cm²", MM2_PER_CM2)
    } else {
        ("mm²", 1.0)
    };
    let area = |mm2: f64| format!("{} {unit}", readable::significant(mm2 / unit_mm2, 3));

    let mut texts = Vec::new();
    for pose in poses {
        let supports = if pose.unsupported_area_mm2 > 0.0 {
            format!("Supports under {}", area(pose.unsupported_area_mm2))
        } else if pose.supports {
            "Needs supports".into()
        } else {
            "No supports".into()
        };
        let base = if !pose.stands && printer.nozzle_mm.is_none() {
            "Raised off the plate".into()
        } else {
            format!("{} on the bed", area(pose.first_layer_mm2))
        };
        texts.push(PoseText {
            name: name_of(pose),
            supports,
            base,
            height: format!("{} tall", readable::length(pose.height_mm)),
        });
    }
    texts
}

fn name_of(pose: &Orientation) -> String {
    let sides = [
        (DVec3::NEG_Z, "As it stands"),
        (DVec3::Z, "Upside down"),
        (DVec3::NEG_X, "On its left side"),
        (DVec3::X, "On its right side"),
        (DVec3::NEG_Y, "On its front"),
        (DVec3::Y, "On its back"),
    ];
    for (down, name) in sides {
        if down.abs_diff_eq(pose.down, SIDE_TOLERANCE) {
            return name.into();
        }
    }
    let degrees = pose.down.angle_between(DVec3::NEG_Z).to_degrees();
    format!("Tipped by {degrees:.0}°")
}

/// Says what no pose achieves and what to do about it, if there is such a thing.
pub fn shortfall(ways: &WaysUp) -> Option<&'static str> {
    Some(match ways.shortfall? {
        Shortfall::TooLarge => "No pose fits the printer. Scale the part down, or split it.",
        Shortfall::SuctionCups => {
            "Every pose makes a suction cup. Add a vent, or raise its opening on supports."
        }
        Shortfall::PoorBedContact if ways.poses.is_empty() => {
            "No pose stands: too little of it ever touches the bed. Cut a flat base, or print it on supports."
        }
        Shortfall::PoorBedContact => "No pose stands by itself. Print it with a brim.",
        Shortfall::Unsteady => "Every pose has a spire that sways. Thicken it, or brace it.",
    })
}

/// Returns the name of the object that a placement is in.
pub fn object_name(model: &Model, placement: usize) -> String {
    wording::printable(&model.object_name(placement))
}
