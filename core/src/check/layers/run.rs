//! The check itself: it slices each distinct object, and runs every analysis on its layers.

use super::bodies::Bodies;
use super::feature::{Feature, LayerContext};
use super::findings::findings_of;
use super::objects::{ObjectParts, sliceable_objects};
use super::sliced::{Member, SlicedClass};
use super::units::{MAX_PRINTABLE_MM, suspect_unit};
use super::{Sliced, bed, clearance, floating, hidden, narrow, resin, skins, supports};
use crate::base::{Classes, readable};
use crate::check::{
    Check, CheckContext, Group, Kind, LayerTotals, Outcome, PrintLimit, Setting, Totals,
};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::LayerHeights;
use glam::DAffine3;
use rayon::prelude::*;
use std::sync::Arc;

pub const CHECK: Check = Check {
    group: Group::Layers,
    kinds: &[
        Kind::NoLayers,
        Kind::SuspectUnit,
        Kind::LostFeatures,
        Kind::ThinWalls,
        Kind::TightGaps,
        Kind::FloatingParts,
        Kind::PoorBedContact,
        Kind::Unsteady,
        Kind::TrappedSupports,
        Kind::HiddenShells,
        Kind::TrappedResin,
        Kind::SuctionCups,
        Kind::Unsupported,
        Kind::Bridges,
        Kind::SmallDrains,
        Kind::Warping,
        Kind::UndersizeHoles,
    ],
    settings: &[
        Setting::Limit(PrintLimit::NOZZLE),
        Setting::Limit(PrintLimit::LAYER_HEIGHT),
        Setting::Limit(PrintLimit::OVERHANG),
        Setting::Limit(PrintLimit::CLEARANCE),
        Setting::Limit(PrintLimit::BRIDGE),
    ],
    run,
};

/// The number of outline points that stay in memory, over all objects. They take 16 bytes each.
pub(super) const MAX_KEPT_POINTS: usize = 8_000_000;
/// The check is skipped for an object with more layers than this, to bound its time and memory.
pub(super) const MAX_LAYERS: f64 = 250_000.0;
/// The check is skipped if the distinct objects have more triangles than this together, for the same reason.
const MAX_TRIANGLES: usize = 20_000_000;
/// An object is mostly too small if more than this fraction of its outlines' length bounds material under one line
/// wide.
const MOSTLY_THIN_FRACTION: f64 = 0.5;

fn run(check: &CheckContext, totals: &mut Totals) -> Outcome {
    let &CheckContext { model, printer, .. } = check;
    totals.layers = None;
    let objects = sliceable_objects(model, printer);
    let classes = Classes::by_key(objects.iter().map(|object| object.key(model)));
    let distinct: Vec<&ObjectParts> = classes
        .firsts
        .iter()
        .map(|&first| &objects[first])
        .collect();

    let longest_side = |object: &ObjectParts| object.bounds(model).size().max_element();
    let largest = distinct
        .iter()
        .max_by(|a, b| longest_side(a).total_cmp(&longest_side(b)));
    let Some(largest) = largest else {
        return skipped("nothing has a volume");
    };
    if longest_side(largest) > MAX_PRINTABLE_MM {
        return Outcome {
            findings: suspect_unit(model, largest).into_iter().collect(),
            ..skipped("it is larger than any printer")
        };
    }
    if let Some(reason) = too_much_to_slice(model, &distinct) {
        return skipped(reason);
    }

    model.build_bvhs();
    let mut sliced: Vec<SlicedClass> = distinct
        .par_iter()
        .with_max_len(1)
        .map(|object| slice_and_analyse(check, object, MAX_KEPT_POINTS / distinct.len()))
        .collect();
    for (object, &class) in objects.iter().zip(&classes.of_item) {
        add_member(model, &mut sliced[class], distinct[class], object);
    }

    totals.layers = Some(layer_totals(&sliced));
    let mut findings = findings_of(model, &sliced, CHECK.kinds);
    if sliced.iter().all(|class| class.is_mostly_too_small) {
        findings.extend(suspect_unit(model, largest));
    }
    Outcome {
        findings,
        skipped: None,
        sliced: Some(Arc::new(Sliced {
            classes: sliced,
            clearance_mm: printer.clearance_mm(),
        })),
    }
}

fn skipped(reason: &'static str) -> Outcome {
    log::debug!("skipped the layers: {reason}");
    Outcome::skipped(reason)
}

/// Returns why slicing these objects would be too much work, if it would.
fn too_much_to_slice(model: &Model, objects: &[&ObjectParts]) -> Option<&'static str> {
    let mut layers = 0_f64;
    let mut triangles = 0;
    for object in objects {
        layers = layers.max(object.height_mm(model) / object.process.thinnest_layer_mm());
        for part in object.all() {
            triangles += model.shape(part).mesh.triangles.len();
        }
    }
    if layers > MAX_LAYERS {
        Some("it has over 250,000 layers")
    } else if triangles > MAX_TRIANGLES {
        Some("it has over 20,000,000 triangles to slice")
    } else {
        None
    }
}

/// Slices an object and finds its features. The class that it returns has no members yet.
fn slice_and_analyse(
    check: &CheckContext,
    object: &ObjectParts,
    points_to_keep: usize,
) -> SlicedClass {
    let &CheckContext {
        model,
        printer,
        progress,
    } = check;
    let stack = object.slice(model, points_to_keep, progress);
    let context = LayerContext {
        stack: &stack,
        printer,
        process: &object.process,
        progress,
    };
    let bodies = Bodies::of(&context);
    let narrows = narrow::narrows(&context);
    let prints_anything = bodies.list.iter().any(|body| body.is_extruded);
    let is_mostly_too_small = !prints_anything || narrows.thin_fraction > MOSTLY_THIN_FRACTION;
    let features = if prints_anything {
        features_of(&context, model, object, &bodies, narrows.features)
    } else {
        vec![nothing_to_print(&context, object.bounds(model))]
    };
    log::debug!(
        "the layers add up to {} bodies, and show {} features",
        bodies.list.len(),
        features.len()
    );
    SlicedClass {
        stack,
        process: object.process.clone(),
        features,
        is_mostly_too_small,
        members: Vec::new(),
    }
}

fn nothing_to_print(context: &LayerContext, bounds: Bounds) -> Feature {
    let detail = format!(
        "{}: nothing in it is thick enough to print",
        readable::size(bounds.size())
    );
    Feature {
        point: Some(bounds.centre() - context.stack.origin),
        ..Feature::new(Kind::NoLayers, Vec::new(), detail)
    }
}

/// Returns the narrow features together with those of all the other analyses.
fn features_of(
    context: &LayerContext,
    model: &Model,
    object: &ObjectParts,
    bodies: &Bodies,
    narrow_features: Vec<Feature>,
) -> Vec<Feature> {
    let mut features = narrow_features;
    features.extend(skins::skins_and_slits(context));
    let gaps = clearance::tight_gaps(context, model, &object.printed);
    drop_slits_within(&mut features, &gaps, &context.stack.heights);
    features.extend(gaps);
    features.extend(floating::floating_bodies(context, bodies));
    features.extend(bed::poor_contacts(context, bodies));
    features.extend(hidden::folds(context));
    features.extend(supports::overhangs(context));
    let is_resin = context.printer.nozzle_mm.is_none();
    if is_resin {
        features.extend(resin::traps_and_cups(context));
    }

    // A layer that a hole left open is only a guess, and the hole itself is reported elsewhere.
    let found = features.len();
    features.retain(|feature| !context.stack.is_guessed_near(&feature.layers()));
    if features.len() < found {
        let dropped = found - features.len();
        log::debug!("dropped {dropped} features in layers that a hole leaves open");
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

/// Records that `object` has the layers of `class`, which were cut from `original`.
fn add_member(
    model: &Model,
    class: &mut SlicedClass,
    original: &ObjectParts,
    object: &ObjectParts,
) {
    let transform = model.placements[object.printed[0]].transform;
    let original_transform = model.placements[original.printed[0]].transform;
    // The original itself must not pick up the rounding of an inverse.
    let from_original = if transform == original_transform {
        DAffine3::IDENTITY
    } else {
        transform * original_transform.inverse()
    };
    class.members.push(Member {
        parts: object.printed.clone(),
        world_from_stack: from_original * DAffine3::from_translation(class.stack.origin),
    });
}

fn layer_totals(classes: &[SlicedClass]) -> LayerTotals {
    let mut layers = 0;
    let mut volume_mm3 = 0.0;
    let mut mass_g = 0.0;
    for class in classes {
        layers = class.stack.layer_count().max(layers);
        let class_mm3 = class.stack.volume_mm3() * class.members.len() as f64;
        volume_mm3 += class_mm3;
        mass_g += class.process.material.grams(class_mm3);
    }
    LayerTotals {
        layers,
        printed_volume_mm3: volume_mm3,
        mass_g,
        filament_cm3: None,
        filament_g: None,
    }
}
