//! Judges what is printed over air: it is too narrow to matter, a bridge, or in need of supports.
//!
//! # Method
//!
//! A *ledge* is a whole region of a layer that stands out over the one below by more than the overhang limit allows.
//! Its *anchors* are the edges where it joins material that is held, and the rest of its outline is *free* (`ledge`).
//!
//! The layers are followed from the bed up (`climb`). A narrow ledge prints, but is no firm base for the next, so
//! ledges add up to a *loose* region. Whatever of that is far from its anchors must be explained (`judge`):
//!
//! 1. It rests on material that lies just below, or on the tip of a resin support (`tips`).
//! 2. Straight lines that are held at both ends span it (`spans`), and its outline is straight enough to be one.
//! 3. It is part of a *vault*, which closes over it as the roof of a sideways hole does.
//!
//! What is left is in the air. Supports will hold it, so it is firm for the layers above, as a bridge is.
//!
//! # Where it fails
//!
//! Lines may run in several directions within one bridge, where a slicer picks one. A roof on a grid of posts thus
//! passes, though a slicer lays some of its lines between the posts.

mod climb;
mod judge;
mod leash;
mod ledge;
mod spans;
mod tips;

use super::feature::{Feature, LayerContext, Mark, patches_at};
use super::linking::{SlabItem, cluster};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, outward_of};
use judge::{Cause, Fate};
use ledge::{SLACK_MM, allowance_mm};
use rayon::prelude::*;

/// A region of a slab's first layer that is bridged or in the air.
struct Judged {
    region: Region,
    fate: Fate,
}

/// Returns a feature for each overhang that is a bridge or needs supports.
pub fn overhangs(context: &LayerContext) -> Vec<Feature> {
    let mut bridged = Vec::new();
    let mut in_air = Vec::new();
    for of_slab in climb::judge_ledges(context) {
        let is_bridged = |judged: &Judged| matches!(judged.fate, Fate::Bridged(_));
        let (spanned, unheld): (Vec<_>, Vec<_>) = of_slab.into_iter().partition(is_bridged);
        bridged.push(spanned);
        in_air.push(unheld);
    }
    let mut features = joined_features(context, &in_air);
    features.extend(joined_features(context, &bridged));
    features
}

/// Returns the pieces that supports will stand under, for those of some features that need them.
pub fn supported_pieces<'a>(
    context: &'a LayerContext,
    overhangs: impl Iterator<Item = &'a Feature>,
) -> impl Iterator<Item = SlabItem> {
    let marks = overhangs
        .filter(|area| area.kind == Kind::Unsupported)
        .flat_map(|area| &area.marks);
    marks.filter_map(|mark| {
        let slab = context.stack.slab_of(mark.layers.start);
        let side = mark.region.edges().next()?;
        let inside = side[0].midpoint(side[1]) - outward_of(side) * (SLACK_MM / 10.0);
        let index = context.stack.slab_layer(slab).piece_at(inside)?;
        Some(SlabItem { slab, index })
    })
}

/// Makes one feature of each group of regions that adjoin from layer to layer.
fn joined_features(context: &LayerContext, by_slab: &[Vec<Judged>]) -> Vec<Feature> {
    let distance = allowance_mm(context, context.process.layer_mm) + 2.0 * SLACK_MM;
    cluster(by_slab, distance, |slab, index| {
        by_slab[slab][index].region.edges()
    })
    .par_iter()
    .filter_map(|group| feature_of(context, group))
    .collect()
}

/// Describes some regions, given with their slabs from the bed up, by the largest of them.
fn feature_of(context: &LayerContext, group: &[(usize, &Judged)]) -> Option<Feature> {
    let first_layer_of = |slab: usize| context.stack.slabs[slab].layers.start;
    let mut marks = Vec::new();
    for same_slab in group.chunk_by(|(a, _), (b, _)| a == b) {
        let region = same_slab.iter().map(|(_, judged)| &judged.region).collect();
        marks.push(Mark::in_layer(first_layer_of(same_slab[0].0), region));
    }
    let area = readable::area(marks.iter().map(|mark| mark.region.area()).sum());
    let &(_, largest) = group
        .iter()
        .max_by(|(_, a), (_, b)| a.region.area().total_cmp(&b.region.area()))?;
    if let Fate::Bridged(span) = largest.fate {
        let detail = format!("a span of {}, {area}", readable::length(span.length_mm));
        return Some(Feature {
            direction: Some(span.direction),
            ..Feature::new(Kind::Bridges, marks, detail)
        });
    }

    // An overhang that starts in mid-air is told by its start, however it goes on.
    let (_, lowest) = group[0];
    let fate = match lowest.fate {
        Fate::InAir(Cause::Island) => lowest.fate,
        _ => largest.fate,
    };
    let detail = match fate {
        Fate::InAir(Cause::Island) => format!("{area}, which starts in mid-air"),
        Fate::InAir(Cause::Hole) => format!(
            "a hole starts in a bridge, so its rim is laid on air, {area}; close it with one sacrificial layer and \
             drill that out"
        ),
        Fate::InAir(Cause::Bend) => format!("the edge of a bridge bends in mid-air, {area}"),
        _ => format!("{area} over air"),
    };
    let mut patches = Vec::new();
    for &(slab, judged) in group {
        // They lie at the cut below, where the mesh cannot hide them.
        let z = context.stack.heights.cut(first_layer_of(slab) - 1);
        patches.extend(patches_at(&judged.region, z));
    }
    Some(Feature {
        patches,
        ..Feature::new(Kind::Unsupported, marks, detail)
    })
}
