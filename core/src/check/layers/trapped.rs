//! Finds supports that could never be taken out, because the air under an unsupported area has no wide way out.

use super::feature::{Feature, LayerContext};
use super::hollows::{Air, Airways};
use super::linking::{SlabItem, overlaps};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::Region;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// No pliers pass through a narrower opening, in mm, and nor does a broken support.
const MIN_OPENING_MM: f64 = 2.0;
/// A smaller area that is out of reach can be printed with no supports, and sags where nobody sees it.
const MIN_AREA_MM2: f64 = 25.0;
/// An area reaches the air that it is within this fraction of half an opening from. It is under one, so that air on
/// the far side of a thin wall is never reached.
const REACH_FRACTION: f64 = 0.9;
/// A shaft of this radius is wider than an opening however its corners are mitred, in mm.
const SHAFT_RADIUS_MM: f64 = 1.2 * MIN_OPENING_MM;

/// An unsupported area, and the enclosed air that its supports would stand in.
struct Enclosed<'a> {
    area: &'a Feature,
    hollows: Vec<SlabItem>,
}

/// Returns a feature for each of the unsupported areas among `overhangs` whose supports would be shut in.
pub fn trapped_supports(context: &LayerContext, overhangs: &[Feature]) -> Vec<Feature> {
    let mut by_slab_below: BTreeMap<usize, Vec<&Feature>> = BTreeMap::new();
    for area in overhangs
        .iter()
        .filter(|area| area.kind == Kind::Unsupported && area.area_mm2() >= MIN_AREA_MM2)
    {
        let slab = context.stack.slab_of(area.marks[0].layers.start - 1);
        by_slab_below.entry(slab).or_default().push(area);
    }
    let enclosed: Vec<Enclosed> = by_slab_below
        .par_iter()
        .flat_map_iter(|(&slab, areas)| enclosed_areas(context, slab, areas))
        .collect();
    if enclosed.is_empty() {
        return Vec::new();
    }
    let Some(airways) = Airways::trace(context, MIN_OPENING_MM) else {
        return Vec::new();
    };
    enclosed
        .iter()
        .filter(|enclosed| {
            enclosed
                .hollows
                .iter()
                .all(|&hollow| airways.is_trapped(hollow))
        })
        .map(|enclosed| Feature {
            kind: Kind::TrappedSupports,
            detail: format!(
                "{} needs supports, with no opening of {} to reach them by",
                readable::area(enclosed.area.area_mm2()),
                readable::length(MIN_OPENING_MM)
            ),
            ..enclosed.area.clone()
        })
        .collect()
}

/// Returns those of the areas that start just above a slab, and over no outside air of it.
fn enclosed_areas<'a>(
    context: &LayerContext,
    slab: usize,
    areas: &[&'a Feature],
) -> Vec<Enclosed<'a>> {
    let air = Air::of(&context.stack.slab_layer(slab), MIN_OPENING_MM);
    if air.hollows.is_empty() {
        return Vec::new();
    }
    let reach_mm = REACH_FRACTION * MIN_OPENING_MM / 2.0;
    let reaches: Vec<_> = areas
        .iter()
        .map(|area| area.marks[0].region.grown(reach_mm))
        .collect();
    let mut hollows = vec![Vec::new(); areas.len()];
    for [area, index] in overlaps(&reaches, &air.hollows) {
        hollows[area].push(SlabItem { slab, index });
    }
    let mut is_open: BTreeMap<usize, bool> = BTreeMap::new();
    let mut is_open = |hollow: &SlabItem| {
        let region = &air.hollows[hollow.index];
        *is_open
            .entry(hollow.index)
            .or_insert_with(|| has_shaft(context, slab, region))
    };
    let mut enclosed = Vec::new();
    for ((&area, reach), hollows) in areas.iter().zip(&reaches).zip(hollows) {
        if !hollows.is_empty()
            && !hollows.iter().any(&mut is_open)
            && reach.minus(&air.covered).is_empty()
        {
            enclosed.push(Enclosed { area, hollows });
        }
    }
    enclosed
}

/// Returns whether a wide shaft leads from the middle of a hollow straight up out of the part, as in a cup or a ring.
/// That spares tracing the air of every layer.
fn has_shaft(context: &LayerContext, slab: usize, hollow: &Region) -> bool {
    let middle = hollow.bounds().centre().truncate();
    let is_clear = |slab: usize| {
        let layer = context.stack.slab_layer(slab);
        !layer.has_material_within(middle, SHAFT_RADIUS_MM)
    };
    hollow.contains(middle) && (slab..context.stack.slabs.len()).all(is_clear)
}
