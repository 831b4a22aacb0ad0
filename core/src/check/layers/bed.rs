//! Finds the bodies that the first layer cannot hold.
//!
//! The nozzle's drag and the body's inertia bend the first layer as a load bends a beam. The body comes off if the
//! stress at the footprint's edge exceeds the plastic's adhesion to the bed.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark};
use super::moments::Moments;
use super::supports::supported_pieces;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{ConvexOutline, Region};
use glam::DVec2;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// The nozzle's drag on the top layer, 10 grams-force, as PrusaSlicer has it.
pub const NOZZLE_DRAG_N: f64 = 0.1;
/// The force on a mm³ of plastic when a bed accelerates at 1 m/s².
const INERTIA_N_PER_MM3: f64 = 1.25e-6;
/// The highest adhesion that PrusaSlicer assumes for any filament, so a body that fails at this fails with them all.
const ADHESION_MPA: f64 = 0.3;
/// A base is what lies within this height of the bed.
const BASE_MM: f64 = 0.5;
/// A base is almost flat if it spreads by this much for each mm of height, which is a slope of 10°.
const ALMOST_FLAT_SPREAD: f64 = 5.7;
/// A footprint is only an edge if it is under this many lines wide.
const EDGE_LINES: f64 = 2.0;
/// A base spreads out above an edge if it has this many times the area. That of a lying rod has √5 times.
const EDGE_SPREAD_RATIO: f64 = 2.5;
/// The directions of tipping that are tried are this many degrees apart.
const TIPPING_STEP_DEGREES: usize = 2;

/// Returns a feature for each of the lowest bodies that would tip over, barely touches the bed, or has no first layer.
/// `overhangs` tell which bodies the slicer's supports will hold up.
pub fn poor_contacts(
    context: &LayerContext,
    bodies: &Bodies,
    overhangs: &[Feature],
) -> Vec<Feature> {
    let supported = supported_bodies(context, bodies, overhangs);
    let ground_layer = bodies.ground_layer();
    let standing: Vec<&PrintedBody> = (0..)
        .zip(&bodies.list)
        .filter_map(|(index, body)| (!supported.contains(&index)).then_some(body))
        .filter(|body| body.is_more_than_a_speck() && Some(body.layers.start) == ground_layer)
        .collect();
    standing
        .par_iter()
        .filter_map(|body| poor_contact(context, body))
        .collect()
}

/// Returns the bodies that get supports from the slicer.
fn supported_bodies(
    context: &LayerContext,
    bodies: &Bodies,
    overhangs: &[Feature],
) -> BTreeSet<u32> {
    let mut supported = BTreeSet::new();
    if !context.process.has_supports && !context.process.has_painted_supports {
        return supported;
    }
    // A body that is clear of the bed has supports under it, though no layer below shows them to be needed.
    supported.extend(
        (0..)
            .zip(&bodies.list)
            .filter(|(_, body)| body.layers.start > 0)
            .map(|(index, _)| index),
    );
    let pieces = supported_pieces(context, overhangs.iter());
    supported.extend(pieces.map(|piece| bodies.body_of(piece.slab, piece.index)));
    supported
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
    } else if context.process.has_raft {
        // A raft grips the bed, but holds the body only by its footprint, and takes up a base that is not quite flat.
        tips_over(context, body, &footprint)?
    } else if context.process.brim_mm > 0.0 {
        tips_over(context, body, &footprint.grown(context.process.brim_mm))?
    } else {
        tips_over(context, body, &footprint)
            .or_else(|| barely_touches(context, body, &footprint))
            .or_else(|| stands_on_an_edge(context, body, &footprint))?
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

/// Describes the problem if the footprint is a mere line, and the body spreads out above it as a bead does.
fn stands_on_an_edge(
    context: &LayerContext,
    body: &PrintedBody,
    footprint: &Region,
) -> Option<String> {
    let base = body.region_in(context.stack, context.stack.heights.layer_at(BASE_MM));
    // The hydraulic diameter of a long strip is twice its width.
    let width_mm = footprint.hydraulic_diameter() / 2.0;
    let is_an_edge = width_mm < EDGE_LINES * context.line_mm()
        && base.area() > EDGE_SPREAD_RATIO * footprint.area();
    is_an_edge.then(|| {
        format!(
            "it stands on an edge, which is {} wide in the first layer",
            readable::length(width_mm)
        )
    })
}

/// Returns how well a footprint resists tipping in its worst direction, in mm³. That is the second moment of area
/// about the centroid, over the distance to the farthest point.
fn min_section_modulus(footprint: &Region) -> f64 {
    let moments = Moments::of(footprint);
    let second_moment = moments.about_centroid();
    let centroid = moments.centroid();
    let hull = ConvexOutline::around(
        footprint
            .loops
            .concat()
            .iter()
            .map(|corner| corner - centroid)
            .collect(),
    );
    let mut least = f64::INFINITY;
    for degrees in (0..360).step_by(TIPPING_STEP_DEGREES) {
        let angle = f64::from(degrees).to_radians();
        let direction = DVec2::from_angle(angle);
        least = least.min(direction.dot(second_moment * direction) / hull.support(angle));
    }
    least
}
