//! Finds level skins and level slits, which can lie wholly between two layers' cuts.
//!
//! A face that looks down just under one that looks up bounds a *skin* of material. The other way round, the two bound
//! a *slit* of air.

use super::feature::{FEATURE_MM, FUSING_SLITS_MM, Feature, LayerContext};
use super::levels::{LEVEL_STEP_MM, LevelPair, region_of};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::Region;
use rayon::prelude::*;

/// A smaller skin or slit is not reported, since no maker would miss it. This is about the square of [`FEATURE_MM`].
const MIN_AREA_MM2: f64 = 0.99;

/// Returns the skins that no layer prints as lost features, and the level slits that fuse as tight gaps.
pub fn skins_and_slits(context: &LayerContext, pairs: &[LevelPair]) -> Vec<Feature> {
    let candidates: Vec<(&LevelPair, Region)> = pairs
        .par_iter()
        .filter_map(|pair| Some((pair, region_between(context, pair)?)))
        .collect();
    let heights: Vec<f64> = candidates
        .iter()
        .flat_map(|(pair, _)| cut_heights(pair))
        .collect();
    let cuts = context.stack.cuts_at(&heights);

    let mut features = Vec::new();
    for ((pair, between), [under, over]) in candidates.iter().zip(cuts.as_chunks().0) {
        let removed = Region::from_iter([&under.removed, &over.removed]);
        let pieces = if !bounds_material(pair) {
            // Another shell may fill the slit.
            between.pieces_outside(&under.printed.minus(&removed))
        } else if pair.thickness_mm() > 2.0 * LEVEL_STEP_MM {
            between
                .intersection(&under.printed)
                .pieces_outside(&removed)
        } else {
            between.pieces_outside(&removed)
        };
        let wide = pieces
            .into_iter()
            .filter(|piece| piece.hydraulic_diameter() >= FEATURE_MM);
        features.extend(wide.map(|piece| feature_of(context, pair, piece)));
    }
    features
}

/// Returns two heights just under and over the middle of a pair. A negative volume that is flush with a face ends
/// between them.
fn cut_heights(pair: &LevelPair) -> [f64; 2] {
    [
        pair.middle_z() - LEVEL_STEP_MM,
        pair.middle_z() + LEVEL_STEP_MM,
    ]
}

/// Returns whether the levels bound a skin, and not a slit.
fn bounds_material(pair: &LevelPair) -> bool {
    pair.upper.faces_up
}

/// Returns the region where the pair may bound a skin that no layer cuts, or a slit that fuses.
fn region_between(context: &LayerContext, pair: &LevelPair) -> Option<Region> {
    let stack = context.stack;
    let layer_above = stack.heights.cuts_below(pair.upper.z());
    let is_of_interest = if bounds_material(pair) {
        stack.heights.cuts_below(pair.lower.z()) == layer_above
    } else {
        FUSING_SLITS_MM.contains(&pair.thickness_mm())
    };
    if pair.lower.faces_up == pair.upper.faces_up
        || !is_of_interest
        || context.progress.is_cancelled()
    {
        return None;
    }
    let mut between = region_of(&pair.lower_faces).intersection(&region_of(&pair.upper_faces));
    if bounds_material(pair) && between.area() >= MIN_AREA_MM2 {
        // Where a layer next to it has material, the skin is only a step in something thicker.
        for layer in [layer_above.saturating_sub(1), layer_above] {
            between = between.minus(
                &stack
                    .layer(layer)
                    .within(between.bounds().grown(FEATURE_MM)),
            );
        }
    }
    (between.area() >= MIN_AREA_MM2).then_some(between)
}

fn feature_of(context: &LayerContext, pair: &LevelPair, region: Region) -> Feature {
    let thickness_mm = pair.thickness_mm();
    let thickness = readable::length(thickness_mm);
    let area = readable::area(region.area());
    let z = pair.upper.z();
    if !bounds_material(pair) {
        let detail = format!("a level slit of {thickness}, over {area}");
        return Feature::level(context, Kind::TightGaps, &[region], z, detail);
    }
    let detail = if thickness_mm > LEVEL_STEP_MM {
        format!("a skin {thickness} thick between two layers, over {area}")
    } else {
        format!("a level surface with no thickness, over {area}")
    };
    Feature {
        thickness_mm: Some(thickness_mm),
        ..Feature::level(context, Kind::LostFeatures, &[region], z, detail)
    }
}
