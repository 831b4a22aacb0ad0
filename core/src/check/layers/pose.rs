//! Judges one way up by the layers, with only the analyses that tell one pose from another.

use super::analyses::rests_on_a_guess;
use super::bodies::Bodies;
use super::feature::{Feature, LayerContext};
use super::objects::sliceable_objects;
use super::plan::Plan;
use super::run::MAX_KEPT_POINTS;
use super::{bed, brim, resin, supports, unsteady};
use crate::base::{Classes, Progress};
use crate::check::{Kind, Printer, Severity};
use crate::model::Model;

/// What the layers say of one pose.
pub struct PoseJudgement {
    /// The area that needs supports.
    pub unsupported_area_mm2: f64,
    /// The area of the first layer.
    pub first_layer_mm2: f64,
    /// The kinds that the check of the layers would warn of, among those that a turn can mend.
    pub warnings: Vec<Kind>,
}

/// Judges a model of one object as it stands. Returns `None` if it cannot be sliced.
pub fn judge_pose(model: &Model, printer: &Printer, progress: &Progress) -> Option<PoseJudgement> {
    let object = sliceable_objects(model, printer).pop()?;
    let extent = Plan::of_lone(model, &object).extent?;
    let stack = object.slice(model, extent, MAX_KEPT_POINTS, progress);
    let features = features_of_pose(&LayerContext {
        stack: &stack,
        printer,
        process: &brim::with_automatic_brim(&object.process, &stack),
        progress,
    });
    let unsupported = features
        .iter()
        .filter(|feature| feature.kind == Kind::Unsupported);
    let warnings = features.iter().filter(|feature| is_warning(feature));
    Some(PoseJudgement {
        unsupported_area_mm2: unsupported.fold(0.0, |sum, feature| sum + feature.area_mm2()),
        first_layer_mm2: stack.slabs.first().map_or(0.0, |slab| slab.area_mm2),
        warnings: warnings.map(|feature| feature.kind).collect(),
    })
}

fn features_of_pose(context: &LayerContext) -> Vec<Feature> {
    let bodies = Bodies::of(context);
    let overhangs = supports::overhangs(context);
    let mut features = bed::poor_contacts(context, &bodies, &overhangs);
    if context.is_resin() {
        features.extend(resin::traps_and_cups(context));
    } else {
        features.extend(unsteady::unsteady(context, &bodies, &overhangs));
    }
    features.extend(overhangs);
    features.retain(|feature| !rests_on_a_guess(context.stack, feature));
    features
}

fn is_warning(feature: &Feature) -> bool {
    feature.severity.unwrap_or(feature.kind.about().severity) > Severity::Info
}

/// Groups the objects that have the same layers, and so the same best ways up. Each is given by its first printed part.
pub fn alike_objects(model: &Model, printer: &Printer) -> Vec<Vec<usize>> {
    let objects = sliceable_objects(model, printer);
    let classes = Classes::by_key(objects.iter().map(|object| object.key(model)));
    let mut groups = vec![Vec::new(); classes.firsts.len()];
    for (object, class) in objects.iter().zip(classes.of_item) {
        groups[class].push(object.printed[0]);
    }
    groups
}
