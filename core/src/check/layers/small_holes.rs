//! Finds small, round, upright holes, which filament prints narrower than they are drawn.
//!
//! The line is pulled towards the middle of a tight curve, and shrinks onto it. The amount is what Bambu Studio adds to
//! make up for that (`fdm_filament_common.json`). Printers differ, so it is only advice.

use super::feature::{FEATURE_MM, Feature, LayerContext, Mark};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, distance_to_segment, sides};
use crate::slice::Layer;
use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A hole is small up to this diameter, in mm. Past it, less than 3% of its width is lost.
const MAX_DIAMETER_MM: f64 = 10.05;
/// The radius of the smallest hole shrinks by this much, in mm.
const MAX_SHRINK_MM: f64 = 0.22;
/// A hole's radius shrinks by the first figure, in mm, less the second for each mm of its diameter.
const SHRINK_MM: f64 = 0.234;
const SHRINK_PER_DIAMETER: f64 = 0.008;
/// A hole that is narrower by less than this, in mm, is as good as a printer makes it.
const MIN_LOSS_MM: f64 = 0.1;
/// An outline is round if no point of it is nearer to the middle than this fraction of its radius. An octagon is
/// round, and the hexagon for a nut is not.
const ROUND_FRACTION: f64 = 0.91;
/// A hole is upright, and the same, while its middle and its diameter stay within this, in mm.
const UPRIGHT_MM: f64 = 0.05;

/// A round hole in one slab.
#[derive(Clone, Copy)]
struct Circle {
    centre: DVec2,
    /// The diameter across its corners, which is how a round hole is drawn.
    diameter_mm: f64,
    /// The index of its piece, and of its outline there.
    piece: usize,
    outline: usize,
}

/// A hole through some consecutive slabs.
struct Hole {
    lowest: Circle,
    slabs: Range<usize>,
}

/// Returns a feature for each hole that will print undersize, after any compensation that the slicer is set to make.
pub fn undersize_holes(context: &LayerContext) -> Vec<Feature> {
    if context.is_resin() || context.process.compensates_round_holes || context.process.is_vase {
        return Vec::new();
    }
    let circles = context
        .stack
        .map_slabs(context.progress, |_, layer, _| small_circles(layer));
    let mut features = Vec::new();
    for holes in stacked(&circles).chunk_by(|a, b| a.slabs.start == b.slabs.start) {
        let layer = context.stack.slab_layer(holes[0].slabs.start);
        features.extend(
            holes
                .iter()
                .filter_map(|hole| feature_of(context, &layer, hole)),
        );
    }
    features
}

fn small_circles(layer: &Layer) -> Vec<Circle> {
    let mut circles = Vec::new();
    for (piece, region) in layer.pieces.iter().enumerate() {
        for (outline, points) in region.loops.iter().enumerate().skip(1) {
            if let Some((centre, diameter_mm)) = as_small_circle(points) {
                circles.push(Circle {
                    centre,
                    diameter_mm,
                    piece,
                    outline,
                });
            }
        }
    }
    circles
}

/// Returns the middle and the diameter of an outline, if it is small and round.
fn as_small_circle(outline: &[DVec2]) -> Option<(DVec2, f64)> {
    let mut length_mm = 0.0;
    let mut moment = DVec2::ZERO;
    for [from, to] in sides(outline) {
        length_mm += from.distance(to);
        moment += from.distance(to) * from.midpoint(to);
    }
    let centre = moment / length_mm;
    let radius_mm = outline
        .iter()
        .map(|point| point.distance(centre))
        .fold(0.0, f64::max);
    let is_far_enough = |side| distance_to_segment(side, centre) >= ROUND_FRACTION * radius_mm;
    (2.0 * radius_mm <= MAX_DIAMETER_MM && sides(outline).all(is_far_enough))
        .then_some((centre, 2.0 * radius_mm))
}

/// Joins the circles of consecutive slabs into holes, which are in the order that they begin, from the bed up.
fn stacked(circles_by_slab: &[Vec<Circle>]) -> Vec<Hole> {
    let cell_of = |circle: &Circle| (circle.centre / UPRIGHT_MM).floor().as_i64vec2();
    let mut holes: Vec<Hole> = Vec::new();
    let mut latest_in_cell: FxHashMap<I64Vec2, usize> = FxHashMap::default();
    for (slab, circles) in circles_by_slab.iter().enumerate() {
        for circle in circles {
            let cell = cell_of(circle);
            let cells = [0, -1, 1]
                .into_iter()
                .flat_map(|x| [0, -1, 1].map(|y| cell + I64Vec2::new(x, y)));
            let mut nearby = cells.filter_map(|cell| latest_in_cell.get(&cell).copied());
            if let Some(below) = nearby.find(|&hole| holes[hole].goes_on_in(slab, circle)) {
                holes[below].slabs.end += 1;
            } else {
                latest_in_cell.insert(cell, holes.len());
                holes.push(Hole {
                    lowest: *circle,
                    slabs: slab..slab + 1,
                });
            }
        }
    }
    holes
}

impl Hole {
    fn goes_on_in(&self, slab: usize, circle: &Circle) -> bool {
        self.slabs.end == slab
            && self.lowest.centre.distance(circle.centre) <= UPRIGHT_MM
            && (self.lowest.diameter_mm - circle.diameter_mm).abs() <= UPRIGHT_MM
    }
}

fn feature_of(context: &LayerContext, lowest_layer: &Layer, hole: &Hole) -> Option<Feature> {
    let slabs = &context.stack.slabs[hole.slabs.clone()];
    let layers = slabs[0].layers.start..slabs[slabs.len() - 1].layers.end;
    let drawn_mm = hole.lowest.diameter_mm;
    let shrink_mm = (SHRINK_MM - SHRINK_PER_DIAMETER * drawn_mm).min(MAX_SHRINK_MM);
    let loss_mm = 2.0 * (shrink_mm - context.process.hole_growth_mm);
    if loss_mm < MIN_LOSS_MM || context.height_of(&layers) < FEATURE_MM {
        return None;
    }
    let drawn = readable::length(rounded(drawn_mm, 0.01));
    let detail = if drawn_mm - loss_mm < MIN_LOSS_MM {
        format!("drawn {drawn} wide, and likely to close up")
    } else {
        format!(
            "drawn {drawn} wide; expect about {}",
            readable::length(rounded(drawn_mm - loss_mm, 0.1))
        )
    };
    // A hole's outline runs clockwise.
    let outline = &lowest_layer.pieces.get(hole.lowest.piece)?.loops[hole.lowest.outline];
    let region = Region {
        loops: vec![outline.iter().rev().copied().collect()],
    };
    Some(Feature::new(
        Kind::UndersizeHoles,
        vec![Mark { layers, region }],
        detail,
    ))
}

fn rounded(mm: f64, step_mm: f64) -> f64 {
    (mm / step_mm).round() * step_mm
}
