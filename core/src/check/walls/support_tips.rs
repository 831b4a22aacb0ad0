//! Tells the tips of the supports that a resin model comes with from its thin walls.
//!
//! A tip is thin on purpose, so that it breaks off cleanly. It is a short cone that narrows into something larger.

use super::places::ThinPlace;
use crate::thickness::Surroundings;
use glam::DMat3;

/// The thin part of a tip is no longer than this, in mm.
const MAX_LENGTH_MM: f64 = 4.0;
/// A tip's two sides have no more area than a rod as long, whose diameter is this many times its greatest thickness.
const MAX_ROD_RATIO: f64 = 1.5;
/// A tip narrows to this fraction of its greatest thickness or less. A bar keeps its thickness.
const MAX_TAPER_FRACTION: f64 = 0.9;
/// Material is looked for this far beyond the narrow end, in mm.
const BEYOND_MM: f64 = 0.25;
/// No model stands on fewer tips than this, so fewer such cones are its own thin necks.
const MIN_TIPS: usize = 3;

/// Removes the support tips from the thin places of one mesh. `to_mesh` leads from the space they were measured in.
pub fn remove_support_tips(
    places: &mut Vec<ThinPlace>,
    surroundings: &Surroundings,
    mm_per_unit: f64,
    to_mesh: DMat3,
) {
    let is_tip = |place: &ThinPlace| is_tip(place, surroundings, mm_per_unit, to_mesh);
    let are_tips: Vec<bool> = places.iter().map(is_tip).collect();
    if are_tips.iter().filter(|&&is_tip| is_tip).count() >= MIN_TIPS {
        let mut are_tips = are_tips.into_iter();
        places.retain(|_| are_tips.next() == Some(false));
    }
}

fn is_tip(
    place: &ThinPlace,
    surroundings: &Surroundings,
    mm_per_unit: f64,
    to_mesh: DMat3,
) -> bool {
    let length = (to_mesh.inverse() * place.bounds.size()).length();
    let rod_area = std::f64::consts::PI * MAX_ROD_RATIO * place.thickest * length;
    let onwards = (place.thinnest_at - place.thickest_at).normalize_or_zero();
    length * mm_per_unit <= MAX_LENGTH_MM
        && place.area <= rod_area
        && place.thinnest <= MAX_TAPER_FRACTION * place.thickest
        && surroundings
            .has_material_at(to_mesh * (place.thinnest_at + onwards * (BEYOND_MM / mm_per_unit)))
}
