//! Finds the bodies that the first layer cannot hold.
//!
//! The nozzle's drag and the body's inertia bend the first layer as a load bends a beam. The body comes off if the
//! stress at the footprint's edge exceeds the plastic's adhesion to the bed.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::Region;
use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;

/// The nozzle's drag on the top layer, 10 grams-force, as PrusaSlicer has it.
const NOZZLE_DRAG_N: f64 = 0.1;
/// The force on a mm³ of plastic when a bed accelerates at 1 m/s².
const INERTIA_N_PER_MM3: f64 = 1.25e-6;
/// The highest adhesion that PrusaSlicer assumes for any filament, so a body that fails at this fails with them all.
const ADHESION_MPA: f64 = 0.3;
/// A base is what lies within this height of the bed.
const BASE_MM: f64 = 0.5;
/// A base is almost flat if it spreads by this much for each mm of height, which is a slope of 10°.
const ALMOST_FLAT_SPREAD: f64 = 5.7;
/// The directions of tipping that are tried are this many degrees apart.
const TIPPING_STEP_DEGREES: usize = 2;

/// Returns a feature for each of the lowest bodies that would tip over, barely touches the bed, or has no first layer.
pub fn poor_contacts(context: &LayerContext, bodies: &Bodies) -> Vec<Feature> {
    let ground_layer = bodies.ground_layer();
    let standing: Vec<&PrintedBody> = bodies
        .list
        .iter()
        .filter(|body| body.is_more_than_a_speck() && Some(body.layers.start) == ground_layer)
        .collect();
    standing
        .par_iter()
        .filter_map(|body| poor_contact(context, body))
        .collect()
}

fn poor_contact(context: &LayerContext, body: &PrintedBody) -> Option<Feature> {
    let start = body.layers.start;
    let lowest = body.region_in(context.stack, start);
    let footprint: Region = lowest
        .pieces()
        .iter()
        .filter(|piece| start == 0 && context.is_extruded(piece))
        .collect();
    let detail = if footprint.is_empty() {
        "the first layer is empty".into()
    } else {
        tips_over(context, body, &footprint)
            .or_else(|| barely_touches(context, body, &footprint))?
    };
    let marks = vec![Mark::in_layer(start, lowest)];
    Some(Feature::new(Kind::PoorBedContact, marks, detail))
}

/// Describes the problem if the forces of printing would tip the body off its footprint.
fn tips_over(context: &LayerContext, body: &PrintedBody, footprint: &Region) -> Option<String> {
    let height_mm = context.z_of(body.layers.end);
    let tipping_moment = NOZZLE_DRAG_N * height_mm + INERTIA_N_PER_MM3 * body.moment_mm4;
    let holding_moment = ADHESION_MPA * min_section_modulus(footprint);
    (tipping_moment > holding_moment).then(|| {
        format!(
            "{} on the bed must hold {} of height",
            readable::area(footprint.area()),
            readable::length(height_mm)
        )
    })
}

/// Describes the problem if the body's base is almost flat, yet less than half of it is on the bed.
fn barely_touches(
    context: &LayerContext,
    body: &PrintedBody,
    footprint: &Region,
) -> Option<String> {
    let base_layer = context.stack.heights.layer_at(BASE_MM);
    let base = body.region_in(context.stack, base_layer);
    let base_area = base.area();
    let contact_area = footprint.area();
    let spread_mm = (base_area - contact_area) / base.perimeter().max(f64::MIN_POSITIVE);
    let is_almost_flat = spread_mm > ALMOST_FLAT_SPREAD * context.z_of(base_layer);
    (contact_area < base_area / 2.0 && is_almost_flat).then(|| {
        format!(
            "only {} of a base of {} is on the bed",
            readable::area(contact_area),
            readable::area(base_area)
        )
    })
}

/// Returns how well a footprint resists tipping in its worst direction, in mm³.
fn min_section_modulus(footprint: &Region) -> f64 {
    let origin = footprint.bounds().centre().xy();
    (0..180)
        .step_by(TIPPING_STEP_DEGREES)
        .map(|degrees: i32| DVec2::from_angle(f64::from(degrees).to_radians()))
        .map(|direction| section_modulus(footprint, origin, direction))
        .fold(f64::INFINITY, f64::min)
}

/// Returns the second moment of area about the centroid, over the distance to the farthest point, both along
/// `direction`. The `origin` is any point nearby, and only keeps the sums precise.
fn section_modulus(footprint: &Region, origin: DVec2, direction: DVec2) -> f64 {
    let mut area = 0.0;
    let mut first_moment = 0.0;
    let mut second_moment = 0.0;
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    // Each edge adds the signed triangle between it and the origin.
    for edge in footprint.edges() {
        let [from, to] = edge.map(|end| end - origin);
        let [a, b] = [from, to].map(|end| end.dot(direction));
        let cross = from.perp_dot(to);
        area += cross / 2.0;
        first_moment += cross * (a + b) / 6.0;
        second_moment += cross * (a * a + a * b + b * b) / 12.0;
        low = low.min(a);
        high = high.max(a);
    }
    let centroid = first_moment / area;
    (second_moment - area * centroid * centroid) / (high - centroid).max(centroid - low)
}
