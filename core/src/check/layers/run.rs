//! The check itself: it slices each distinct object, and runs every analysis on its layers.

use super::analyses::{ShapeAnalysis, with_overhangs};
use super::feature::{Feature, LayerContext};
use super::findings::findings_of;
use super::objects::{ObjectParts, sliceable_objects};
use super::plan::{MAX_TRIANGLES, Plan, Shortfall};
use super::sliced::{Member, SlicedClass};
use super::units::{MAX_PRINTABLE_MM, suspect_unit};
use super::{Sliced, brim, supports};
use crate::base::{Classes, readable};
use crate::check::{
    Check, CheckContext, Group, Kind, LayerTotals, Outcome, PlacedBody, PrintLimit, Setting,
    Totals, Unexamined,
};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::Extent;
use glam::DAffine3;
use rayon::prelude::*;
use std::sync::Arc;

pub const CHECK: Check = Check {
    group: Group::Layers,
    kinds: &[
        Kind::NoLayers,
        Kind::WrongBodyCount,
        Kind::UncheckedIntent,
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
        Setting::Process,
    ],
    run,
};

/// The number of outline points that stay in whole layers, over all objects. They take 16 to 32 bytes each.
pub(super) const MAX_KEPT_POINTS: usize = 4_000_000;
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
    let Some(largest) = distinct
        .iter()
        .max_by(|a, b| longest_side(a).total_cmp(&longest_side(b)))
    else {
        return Outcome::skipped("nothing has a volume");
    };
    let mut triangles_left = MAX_TRIANGLES;
    let plans: Vec<Plan> = distinct
        .iter()
        .map(|object| Plan::of(model, object, &mut triangles_left))
        .collect();
    if plans.iter().all(|plan| plan.extent.is_none()) {
        let is_too_large = longest_side(largest) > MAX_PRINTABLE_MM;
        return Outcome {
            findings: suspect_unit(model, largest)
                .filter(|_| is_too_large)
                .into_iter()
                .collect(),
            ..Outcome::skipped(plans[0].shortfall.map_or("", Shortfall::of_the_model))
        };
    }

    model.build_bvhs();
    let points_to_keep = MAX_KEPT_POINTS / distinct.len();
    let mut classes_cut: Vec<Option<SlicedClass>> = distinct
        .par_iter()
        .zip(&plans)
        .with_max_len(1)
        .map(|(object, plan)| {
            Some(slice_and_analyse(
                check,
                object,
                plan.extent?,
                points_to_keep,
            ))
        })
        .collect();
    let mut unexamined = Vec::new();
    for (object, &class) in objects.iter().zip(&classes.of_item) {
        if let Some(sliced) = &mut classes_cut[class] {
            add_member(model, sliced, distinct[class], object);
        }
        unexamined.extend(plans[class].shortfall.map(|shortfall| Unexamined {
            object: model.object_of(object.printed[0]),
            reason: shortfall.of_one_object(),
        }));
    }
    let sliced: Vec<SlicedClass> = classes_cut.into_iter().flatten().collect();

    totals.layers = Some(layer_totals(&sliced));
    let mut findings = findings_of(model, &sliced, CHECK.kinds);
    if sliced.iter().all(|class| class.is_mostly_too_small) {
        findings.extend(suspect_unit(model, largest));
    }
    Outcome {
        findings,
        skipped: None,
        unexamined,
        bodies: sliced.iter().flat_map(placed_bodies).collect(),
        sliced: Some(Arc::new(Sliced {
            classes: sliced,
            clearance_mm: printer.clearance_mm(),
        })),
    }
}

/// Slices an object and finds its features. The class that it returns has no members yet.
fn slice_and_analyse(
    check: &CheckContext,
    object: &ObjectParts,
    extent: Extent,
    points_to_keep: usize,
) -> SlicedClass {
    let &CheckContext {
        model,
        printer,
        progress,
    } = check;
    let stack = object.slice(model, extent, points_to_keep, progress);
    let process = brim::with_automatic_brim(&object.process, &stack);
    let context = LayerContext {
        stack: &stack,
        printer,
        process: &process,
        progress,
    };
    // Overhangs are followed layer by layer, which leaves processors free for the rest.
    let (overhangs, shape) = rayon::join(
        || supports::overhangs(&context),
        || ShapeAnalysis::of(&context, model, object, extent.bounds),
    );
    let ShapeAnalysis {
        bodies,
        features,
        thin_fraction,
        filament_mm3,
    } = shape;
    let prints_anything = bodies.prints_anything();
    let is_mostly_too_small = !prints_anything || thin_fraction > MOSTLY_THIN_FRACTION;
    let features = if prints_anything {
        with_overhangs(&context, &bodies, features, overhangs)
    } else {
        vec![nothing_to_print(&context, object.bounds(model))]
    };
    log::debug!(
        "the layers add up to {} bodies, and show {} features",
        bodies.list.len(),
        features.len()
    );
    let pieces = bodies
        .list
        .iter()
        .filter(|body| body.is_more_than_a_speck());
    SlicedClass {
        bodies: pieces.map(|body| body.bounds).collect(),
        filament_mm3,
        stack,
        process,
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

fn placed_bodies(class: &SlicedClass) -> impl Iterator<Item = PlacedBody> {
    class.members.iter().flat_map(|member| {
        class.bodies.iter().map(|bounds| PlacedBody {
            placement: member.parts[0],
            bounds: bounds.transformed(&member.world_from_stack),
        })
    })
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
    let filament_mm3 = |class: &SlicedClass| Some(class.filament_mm3? * class.members.len() as f64);
    let filament_g = |class: &SlicedClass| Some(class.process.material.grams(filament_mm3(class)?));
    LayerTotals {
        layers,
        bodies: classes
            .iter()
            .map(|class| class.bodies.len() * class.members.len())
            .sum(),
        printed_volume_mm3: volume_mm3,
        mass_g,
        filament_cm3: classes
            .iter()
            .map(|class| Some(filament_mm3(class)? / 1000.0))
            .sum(),
        filament_g: classes.iter().map(filament_g).sum(),
    }
}
