//! Slicing each distinct object, and turning what its layers show into findings.

use super::bodies::Bodies;
use super::feature::{Feature, LayerContext};
use super::sliced::{Member, SlicedClass};
use super::units::{ABSURD_MM, likely_unit};
use super::{Sliced, bed, clearance, hidden, narrow, resin, skins, supports};
use crate::base::{Classes, Progress, readable};
use crate::check::{
    Check, CheckContext, DefectGeometry, Finding, Group, Kind, LayerTotals, MeshDefect,
    MeshDefects, Outcome, PrintLimit, PrintMaterial, Printer, Setting, Totals,
};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::LayerStack;
use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::hash::Hash;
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
        Kind::HiddenShells,
        Kind::TrappedResin,
        Kind::SuctionCups,
        Kind::Unsupported,
        Kind::Bridges,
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

/// Points of outlines that are kept, over all objects. They take 16 bytes each.
const KEPT_POINTS: usize = 8_000_000;
const MAX_LAYERS: f64 = 250_000.0;
const MAX_TRIANGLES: usize = 20_000_000;
/// A place is drawn with at most about this many edges.
const DRAWN_EDGES: usize = 4000;

/// One object's printed placements and its negative volumes.
struct ObjectParts {
    printed: Vec<usize>,
    cutters: Vec<usize>,
}

fn run(
    &CheckContext {
        model,
        printer,
        progress,
    }: &CheckContext,
    totals: &mut Totals,
) -> Outcome {
    totals.layers = None;
    let objects = sliceable_objects(model);
    let classes = Classes::by_key(objects.iter().map(|object| pose_key(model, object)));
    let bounds_of = |object: &ObjectParts| {
        object
            .printed
            .iter()
            .map(|&part| model.placements[part].bounds)
            .collect::<Bounds>()
    };
    let longest_side = |object: &ObjectParts| bounds_of(object).size().max_element();
    let Some(largest) = classes
        .firsts
        .iter()
        .map(|&first| &objects[first])
        .max_by(|a, b| longest_side(a).total_cmp(&longest_side(b)))
    else {
        return Outcome::skipped("nothing has a volume");
    };
    let suspect_unit = || suspect_unit(model, largest.printed[0], bounds_of(largest));
    if longest_side(largest) > ABSURD_MM {
        return Outcome {
            findings: suspect_unit().into_iter().collect(),
            ..Outcome::skipped("it is larger than any printer")
        };
    }
    let parts = || {
        classes
            .firsts
            .iter()
            .flat_map(|&first| objects[first].printed.iter().chain(&objects[first].cutters))
    };
    let tallest = parts()
        .map(|&part| {
            model.placements[part].bounds.max.z.min(model.bounds.max.z)
                - model.placements[part].bed_mm
        })
        .fold(0.0, f64::max);
    if tallest / printer.layer_mm() > MAX_LAYERS {
        return Outcome::skipped("it has over 250,000 layers");
    }
    if parts()
        .map(|&part| model.shape(part).mesh.triangles.len())
        .sum::<usize>()
        > MAX_TRIANGLES
    {
        return Outcome::skipped("it has over 20,000,000 triangles to slice");
    }

    model.build_bvhs();
    let study = |&first: &usize| {
        let ObjectParts { printed, cutters } = &objects[first];
        let stack = LayerStack::new(
            model,
            printed,
            cutters,
            printer.layer_mm(),
            KEPT_POINTS / classes.firsts.len(),
            progress,
        );
        let (features, is_mostly_too_small) = features_of(
            &LayerContext {
                stack: &stack,
                printer,
                progress,
            },
            model,
            printed,
        );
        (
            SlicedClass {
                stack,
                features,
                members: Vec::new(),
            },
            is_mostly_too_small,
        )
    };
    let (mut sliced, too_small): (Vec<SlicedClass>, Vec<bool>) =
        classes.firsts.par_iter().with_max_len(1).map(study).unzip();
    for (object, &class) in objects.iter().zip(&classes.of_item) {
        let [own, first] = [object, &objects[classes.firsts[class]]]
            .map(|object| model.placements[object.printed[0]].transform);
        let from_first = if own == first {
            DAffine3::IDENTITY
        } else {
            own * first.inverse()
        };
        let world_from_stack = from_first * DAffine3::from_translation(sliced[class].stack.origin);
        sliced[class].members.push(Member {
            parts: object.printed.clone(),
            world_from_stack,
        });
    }
    let volume = sliced.iter().fold(0.0, |sum, class| {
        sum + class.stack.volume_mm3() * class.members.len() as f64
    });
    totals.layers = Some(LayerTotals {
        layers: sliced
            .iter()
            .map(|class| class.stack.layer_count())
            .max()
            .unwrap_or(0),
        printed_volume_mm3: volume,
        mass_g: PrintMaterial::default().for_printer(printer).grams(volume),
    });
    let mut findings = findings_of(model, &sliced);
    findings.extend(
        too_small
            .iter()
            .all(|&is_too_small| is_too_small)
            .then(suspect_unit)
            .flatten(),
    );
    Outcome {
        findings,
        skipped: None,
        sliced: Some(Arc::new(Sliced {
            classes: sliced,
            clearance_mm: printer.clearance_mm(),
        })),
    }
}

/// Parts that a transform flattens have nothing to cut. An object of only those is `no_volume`'s to report.
fn sliceable_objects(model: &Model) -> Vec<ObjectParts> {
    let mut cutters: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for cutter in model.negative_volumes() {
        cutters
            .entry(model.object_of(cutter))
            .or_default()
            .push(cutter);
    }
    let object = |mut printed: Vec<usize>| {
        printed.retain(|&part| {
            model.placements[part].inverse().is_some()
                && !model.shape(part).mesh.triangles.is_empty()
        });
        let cutters = cutters
            .remove(&model.object_of(*printed.first()?))
            .unwrap_or_default();
        Some(ObjectParts { printed, cutters })
    };
    model
        .grouped_by(|index| model.object_of(index))
        .into_iter()
        .filter_map(object)
        .collect()
}

fn pose_key(model: &Model, object: &ObjectParts) -> impl Hash + Eq + use<> {
    let first = &model.placements[object.printed[0]];
    let from_world = first.transform.inverse();
    let relative = |&part: &usize| {
        let placement = &model.placements[part];
        (
            placement.shape,
            placement.role,
            (from_world * placement.transform)
                .to_cols_array()
                .map(|value| (value * 1e6).round() as i64),
        )
    };
    // The order counts, since a negative volume cuts only the parts before it.
    let mut in_order = [&object.printed[..], &object.cutters].concat();
    in_order.sort_unstable();
    (
        first.stance(),
        in_order.iter().map(relative).collect::<Vec<_>>(),
    )
}

/// Also returns whether most of the object is too small to print.
fn features_of(study: &LayerContext, model: &Model, parts: &[usize]) -> (Vec<Feature>, bool) {
    let bodies = Bodies::of(study);
    let narrows = narrow::narrows(study);
    if !bodies.list.iter().any(|body| body.is_extruded) {
        let size: Bounds = parts
            .iter()
            .map(|&part| model.placements[part].bounds)
            .collect();
        let detail = format!(
            "{}: nothing in it is thick enough to print",
            readable::size(size.size())
        );
        let point = Some(size.centre() - study.stack.origin);
        return (
            vec![Feature {
                point,
                ..Feature::new(Kind::NoLayers, Vec::new(), detail)
            }],
            true,
        );
    }
    let gaps = clearance::tight_gaps(study, model, parts);
    let gap_bounds: Vec<Bounds> = gaps
        .iter()
        .map(|gap| gap.bounds(study.stack.layer_mm))
        .collect();
    let is_new = |slit: &Feature| {
        slit.kind != Kind::TightGaps
            || !gap_bounds
                .iter()
                .any(|gap| gap.overlaps(&slit.bounds(study.stack.layer_mm)))
    };
    let mut features: Vec<Feature> = narrows
        .features
        .into_iter()
        .chain(skins::skins_and_slits(study))
        .filter(is_new)
        .collect();
    features.extend(gaps);
    features.extend(bodies.floating(study));
    features.extend(bed::poor_contacts(study, &bodies));
    features.extend(hidden::folds(study));
    features.extend(supports::overhangs(study));
    if study.printer.nozzle_mm.is_none() {
        features.extend(resin::traps_and_cups(study));
    }
    // What a hole leaves of a layer is the hole's doing, and is reported with it.
    features.retain(|feature| !study.stack.is_guessed_near(&feature.layers()));
    (features, narrows.thin_share > 0.5)
}

fn findings_of(model: &Model, sliced: &[SlicedClass]) -> Vec<Finding> {
    // For each class, by kind and by which of its parts they are nearest to.
    let defects_of = |class: &SlicedClass| {
        let mut grouped: BTreeMap<(Kind, usize), Vec<MeshDefect>> = BTreeMap::new();
        for feature in &class.features {
            let (part, defect) = defect_of(model, class, feature);
            grouped
                .entry((feature.kind, part))
                .or_default()
                .push(defect);
        }
        grouped
            .into_iter()
            .map(|(key, defects)| (key, defects.into_iter().collect()))
            .collect()
    };
    let defects: Vec<Vec<((Kind, usize), MeshDefects)>> =
        sliced.par_iter().map(defects_of).collect();
    let hidden = model.once_per(
        |_, placement| placement.scale_class,
        |index| hidden::shells_within_shells(model, index),
    );
    let finding = |&kind: &Kind| {
        let of_layers = sliced.iter().zip(&defects).flat_map(|(class, defects)| {
            let own = defects.iter().filter(move |((own, _), _)| *own == kind);
            own.flat_map(|((_, part), defects)| {
                class
                    .members
                    .iter()
                    .map(move |member| (member.parts[*part], defects))
            })
        });
        Finding::gather(
            model,
            kind,
            hidden
                .iter()
                .filter(|_| kind == Kind::HiddenShells)
                .chain(of_layers),
        )
    };
    CHECK.kinds.iter().filter_map(finding).collect()
}

/// In the space of the part that it is nearest to, with that part's index in its object.
fn defect_of(model: &Model, class: &SlicedClass, feature: &Feature) -> (usize, MeshDefect) {
    let (
        Member {
            parts,
            world_from_stack,
        },
        layer_mm,
    ) = (&class.members[0], class.stack.layer_mm);
    let bounds = feature.bounds(layer_mm);
    let middle = world_from_stack.transform_point3(feature.point.unwrap_or(bounds.centre()));
    let nearest = |slot: usize| {
        let (placement, shape) = (&model.placements[parts[slot]], model.shape(parts[slot]));
        let nearest = shape
            .bvh()
            .nearest(&shape.mesh, placement.inverse()?.transform_point3(middle))?;
        Some((
            placement.to_world(nearest.point).distance(middle),
            slot,
            nearest.triangle,
        ))
    };
    let near_parts = (0..parts.len()).filter(|&slot| {
        model.placements[parts[slot]]
            .bounds
            .distance_squared(middle)
            <= 1.0
    });
    let found = near_parts
        .filter_map(nearest)
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let slot = found.map_or(0, |(_, slot, _)| slot);
    let mesh_from_stack = model.placements[parts[slot]].transform.inverse() * *world_from_stack;

    let mut geometry = DefectGeometry::default();
    geometry.patches.extend(
        feature
            .patches
            .iter()
            .map(|corners| corners.map(|corner| mesh_from_stack.transform_point3(corner))),
    );
    let edges: usize = feature
        .marks
        .iter()
        .map(|mark| mark.region.point_count())
        .sum();
    let is_outlined =
        feature.patches.is_empty() && (feature.kind != Kind::TightGaps || feature.point.is_none());
    for mark in feature
        .marks
        .iter()
        .step_by(edges / DRAWN_EDGES + 1)
        .filter(|_| is_outlined)
    {
        let [bottom, top] =
            [mark.layers.start, mark.layers.end].map(|layer| layer as f64 * layer_mm);
        for z in [bottom, top].into_iter().take(mark.layers.len()) {
            geometry.segments.extend(
                mark.region
                    .edges()
                    .map(|ends| ends.map(|end| mesh_from_stack.transform_point3(end.extend(z)))),
            );
        }
    }
    geometry.points.extend(
        feature
            .point
            .map(|point| mesh_from_stack.transform_point3(point)),
    );
    let mut defect = MeshDefect::new(
        &model.shape(parts[slot]).mesh,
        geometry,
        1,
        found.map(|(.., triangle)| triangle),
    );
    defect.point = defect
        .geometry
        .points
        .first()
        .copied()
        .unwrap_or(defect.point);
    defect.layers = Some(feature.layers()).filter(|layers| !layers.is_empty());
    defect.thickness_mm = feature.thickness_mm;
    defect.volume_mm3 = feature.volume_mm3;
    (slot, defect.with_detail(feature.detail.clone()))
}

/// Never where the user chose the unit.
fn suspect_unit(model: &Model, part: usize, bounds: Bounds) -> Option<Finding> {
    let (taken_as, _) = model.options.for_scene(&model.scene);
    let unit = likely_unit(bounds.size().max_element(), taken_as)
        .filter(|_| model.options.unit.is_none())?;
    let (now, then) = (
        readable::size(bounds.size()),
        readable::size(bounds.size() * unit.mm() / taken_as.mm()),
    );
    let mut defect = MeshDefect::of_bounds(model.shape(part).bounds(), 1)
        .with_detail(format!("{now} would be {then} in {}", unit.plural()));
    defect.unit = Some(unit);
    Finding::of_single_defects(model, Kind::SuspectUnit, [(part, defect)])
}

pub fn can_be_sliced(model: &Model, printer: &Printer) -> bool {
    model.bounds.diagonal() <= ABSURD_MM
        && model.bounds.diagonal() / printer.layer_mm() <= MAX_LAYERS
}

/// Over all objects.
pub fn unsupported_area(model: &Model, printer: &Printer, progress: &Progress) -> f64 {
    let of_object = |ObjectParts { printed, cutters }: &ObjectParts| {
        let stack = LayerStack::new(
            model,
            printed,
            cutters,
            printer.layer_mm(),
            KEPT_POINTS,
            progress,
        );
        let overhangs = supports::overhangs(&LayerContext {
            stack: &stack,
            printer,
            progress,
        });
        overhangs
            .iter()
            .filter(|feature| feature.kind == Kind::Unsupported)
            .fold(0.0, |sum, feature| sum + feature.area_mm2())
    };
    sliceable_objects(model).iter().map(of_object).sum()
}
