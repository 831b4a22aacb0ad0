//! Runs every analysis on the layers of one object, and drops what is told twice or rests on a guess.

use super::bodies::Bodies;
use super::feature::{Feature, LayerContext, Mark, SLIT_MM};
use super::objects::ObjectParts;
use super::{
    bed, clearance, floating, hidden, levels, relief, resin, sheets, skins, small_holes, supports,
    trapped, unsteady, warping,
};
use crate::check::Kind;
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::{LayerHeights, LayerStack};

/// Returns the narrow features together with those of all the other analyses.
pub fn features_of(
    context: &LayerContext,
    model: &Model,
    object: &ObjectParts,
    bodies: &Bodies,
    narrow_features: Vec<Feature>,
) -> Vec<Feature> {
    // Overhangs are followed layer by layer, which leaves processors free for the rest.
    let (overhangs, mut features) = rayon::join(
        || supports::overhangs(context),
        || features_of_the_shape(context, model, object, bodies, narrow_features),
    );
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
