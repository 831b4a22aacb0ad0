//! Runs every analysis on the layers of one object, and drops what is told twice or rests on a guess.

use super::bodies::Bodies;
use super::feature::{Feature, LayerContext, Mark, SLIT_MM};
use super::objects::ObjectParts;
use super::{
    bed, clearance, filament, floating, hidden, levels, narrow, relief, resin, sheets, skins,
    small_holes, trapped, unsteady, warping,
};
use crate::check::Kind;
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::{LayerHeights, LayerStack};

/// All that the layers show whatever needs supports.
pub struct ShapeAnalysis {
    pub bodies: Bodies,
    pub features: Vec<Feature>,
    /// The fraction of the outlines' length that bounds material under one line wide.
    pub thin_fraction: f64,
    pub filament_mm3: Option<f64>,
}

impl ShapeAnalysis {
    /// `bounds` is the box of what was sliced.
    pub fn of(context: &LayerContext, model: &Model, object: &ObjectParts, bounds: Bounds) -> Self {
        let bodies = Bodies::of(context);
        let narrows = narrow::narrows(context);
        let features = if bodies.prints_anything() {
            features_of_the_shape(context, model, object, &bodies, narrows.features)
        } else {
            Vec::new()
        };
        Self {
            bodies,
            features,
            thin_fraction: narrows.thin_fraction,
            filament_mm3: filament::filament_mm3(context, bounds),
        }
    }
}

/// Returns the features of the shape together with the overhangs, and with those that depend on what needs supports.
pub fn with_overhangs(
    context: &LayerContext,
    bodies: &Bodies,
    mut features: Vec<Feature>,
    overhangs: Vec<Feature>,
) -> Vec<Feature> {
    features.extend(bed::poor_contacts(context, bodies, &overhangs));
    if !context.is_resin() {
        features.extend(unsteady::unsteady(context, bodies, &overhangs));
        features.extend(trapped::trapped_supports(context, &overhangs));
    }
    features.extend(overhangs);
    // The hole itself is reported elsewhere, with the layers that it puts at stake.
    features.retain(|feature| !rests_on_a_guess(context.stack, feature));
    features
}

/// Returns the features that do not depend on what needs supports.
fn features_of_the_shape(
    context: &LayerContext,
    model: &Model,
    object: &ObjectParts,
    bodies: &Bodies,
    mut features: Vec<Feature>,
) -> Vec<Feature> {
    let faces = levels::level_faces(context);
    let pairs = levels::close_pairs(&faces, context.stack.heights.thickest().max(SLIT_MM));
    features.extend(skins::skins_and_slits(context, &pairs));
    let flat_marks = relief::shallow_marks(context, &pairs);
    features.extend(relief::rounded_marks(context, &faces, &flat_marks));
    features.extend(flat_marks);
    features.extend(relief::narrow_marks(context, &faces));
    features.extend(sheets::sheets(context));
    let gaps = clearance::tight_gaps(context, model, &object.printed);
    drop_slits_within(&mut features, &gaps, &context.stack.heights);
    features.extend(gaps);
    features.extend(floating::floating_bodies(context, bodies));
    features.extend(hidden::folds(context));
    features.extend(warping::lifting_corners(context, bodies));
    features.extend(small_holes::undersize_holes(context));
    if context.is_resin() {
        features.extend(resin::traps_and_cups(context));
    }
    features
}

/// Drops the slits that overlap a gap between bodies, so that one place is not reported twice.
fn drop_slits_within(features: &mut Vec<Feature>, gaps: &[Feature], heights: &LayerHeights) {
    let gap_bounds: Vec<Bounds> = gaps.iter().map(|gap| gap.bounds(heights)).collect();
    features.retain(|feature| {
        let overlaps = |gap: &Bounds| gap.overlaps(&feature.bounds(heights));
        feature.kind != Kind::TightGaps || !gap_bounds.iter().any(overlaps)
    });
}

/// Returns whether most of a feature lies where a hole in the mesh leaves the layers to a guess.
pub fn rests_on_a_guess(stack: &LayerStack, feature: &Feature) -> bool {
    let guessed = feature.marks.iter().filter(|mark| is_guessed(stack, mark));
    2 * guessed.count() > feature.marks.len()
}

/// Returns whether a guess in a mark's layers, or in one next to them, takes in most of the mark.
fn is_guessed(stack: &LayerStack, mark: &Mark) -> bool {
    let first = stack.slab_of(mark.layers.start.saturating_sub(1));
    let slabs = stack.slabs[first..]
        .iter()
        .take_while(|slab| slab.layers.start <= mark.layers.end);
    let mut guesses = slabs.flat_map(|slab| &slab.guesses).peekable();
    if guesses.peek().is_none() {
        return false;
    }
    let bounds = mark.region.bounds();
    let covered: Bounds = guesses
        .filter(|guess| guess.overlaps(&bounds))
        .map(|guess| guess.intersection(bounds))
        .collect();
    !covered.is_empty() && covered.diagonal() >= bounds.diagonal() / 2.0
}
