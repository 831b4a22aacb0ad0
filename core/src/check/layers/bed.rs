//! Whether the first layer holds what stands on it.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::Region;
use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;

/// The nozzle's drag on the top layer, 10 gf, as PrusaSlicer has it.
const NOZZLE_DRAG_N: f64 = 0.1;
/// The force on a mm³ of plastic when a bed accelerates at 1 m/s².
const INERTIA_N_PER_MM3: f64 = 1.25e-6;
/// The most that PrusaSlicer trusts any filament to stick by. What fails at this fails with all of them.
const ADHESION_MPA: f64 = 0.3;
/// A base is what lies within this height of the bed.
const BASE_MM: f64 = 0.5;
/// It is almost flat if it spreads by this much for each mm of height, which is a slope of 10°.
const ALMOST_FLAT_SPREAD: f64 = 5.7;

pub fn poor_contacts(study: &LayerContext, bodies: &Bodies) -> Vec<Feature> {
    let mut standing: Vec<&PrintedBody> =
        bodies.list.iter().filter(|body| body.matters()).collect();
    let lowest = standing.iter().map(|body| body.layers.start).min();
    standing.retain(|body| Some(body.layers.start) == lowest);
    standing
        .par_iter()
        .filter_map(|body| poor_contact(study, body))
        .collect()
}

fn poor_contact(study: &LayerContext, body: &PrintedBody) -> Option<Feature> {
    let (stack, start) = (study.stack, body.layers.start);
    let lowest = body.region_in(stack, start);
    let first: Region = lowest
        .pieces()
        .iter()
        .filter(|piece| start == 0 && study.is_extruded(piece))
        .collect();
    let (area, height) = (first.area(), study.height_of(body.layers.end));
    let base_layer = (BASE_MM / stack.layer_mm) as usize;
    let base = body.region_in(stack, base_layer);
    let spread = (base.area() - area) / base.perimeter().max(f64::MIN_POSITIVE);
    let detail = if first.is_empty() {
        "the first layer is empty".into()
    } else if NOZZLE_DRAG_N * height + INERTIA_N_PER_MM3 * body.moment
        > ADHESION_MPA * least_section_modulus(&first)
    {
        format!(
            "{} on the bed must hold {} of height",
            readable::area(area),
            readable::length(height)
        )
    } else if area < base.area() / 2.0 && spread > ALMOST_FLAT_SPREAD * study.height_of(base_layer)
    {
        format!(
            "only {} of a base of {} is on the bed",
            readable::area(area),
            readable::area(base.area())
        )
    } else {
        return None;
    };
    Some(Feature::new(
        Kind::PoorBedContact,
        vec![Mark {
            layers: start..start + 1,
            region: lowest,
        }],
        detail,
    ))
}

/// How well a footprint resists tipping in its worst direction, in mm³: the second moment of area over
/// the distance to its farthest point.
fn least_section_modulus(footprint: &Region) -> f64 {
    let origin = footprint.bounds().centre().xy();
    let modulus = |degrees: i32| {
        let axis = DVec2::from_angle(f64::from(degrees).to_radians());
        let (mut area, mut first_moment, mut second_moment) = (0.0, 0.0, 0.0);
        let (mut low, mut high) = (f64::MAX, f64::MIN);
        for [from, to] in footprint.edges().map(|ends| ends.map(|end| end - origin)) {
            let (cross, a, b) = (from.perp_dot(to), from.dot(axis), to.dot(axis));
            area += cross / 2.0;
            first_moment += cross * (a + b) / 6.0;
            second_moment += cross * (a * a + a * b + b * b) / 12.0;
            low = low.min(a);
            high = high.max(a);
        }
        let centre = first_moment / area;
        (second_moment - area * centre * centre) / (high - centre).max(centre - low)
    };
    (0..180)
        .step_by(2)
        .map(modulus)
        .fold(f64::INFINITY, f64::min)
}
