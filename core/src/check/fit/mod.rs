//! The group `fit`: whether each plate fits the printer, anywhere on the bed and at any turn
//! about Z. Only its size counts, and not where the file puts it.

mod bed;

use super::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, ON_BED_MM, Outcome, Printer, Setting,
    Totals,
};
use crate::base::{Progress, readable};
use crate::edit::{Edit, Scale};
use crate::geometry::Bounds;
use crate::model::{Model, Placement};
use bed::{Bed, Misfit};
use glam::Vec3Swizzles;
use std::sync::Arc;

pub(super) const CHECK: Check = Check {
    group: Group::Fit,
    kinds: &[Kind::TooLarge],
    settings: &[Setting::Bed],
    run,
};

/// This much excess is allowed, so that a part drawn at the bed's size fits despite rounding.
const SLACK_MM: f64 = 1e-3;
/// A part that is scaled to fit shrinks by this factor until it does, and at least once, to leave room for a skirt.
const FITTING_STEP: f64 = 0.97;
/// By then it has shrunk to a twentieth, and the bed is all but excluded.
const MAX_FITTING_STEPS: usize = 100;

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let CheckContext { model, printer, .. } = *context;
    let Some(volume) = printer.build_volume_mm else {
        return Outcome::skipped("no build volume is set");
    };
    let bed = Bed::of(printer, volume.xy());
    let plates = model.plates().into_iter();
    let defects = plates.filter_map(|members| oversized(model, members, &bed, volume.z));
    Outcome::found([Finding::of_single_defects(model, Kind::TooLarge, defects)])
}

/// Returns whether every plate fits the printer. It does if no build volume is set.
pub fn fits(model: &Model, printer: &Printer) -> bool {
    let Some(volume) = printer.build_volume_mm else {
        return true;
    };
    let bed = Bed::of(printer, volume.xy());
    let mut plates = model.plates().into_iter();
    plates.all(|members| oversized(model, members, &bed, volume.z).is_none())
}

/// Returns the factor that makes the model as large as the printer takes it, as it stands. Returns `None` if no build
/// volume is set, or if the model has no size.
pub fn factor_to_fit(model: &Model, printer: &Printer) -> Option<f64> {
    let volume = printer.build_volume_mm?;
    let factor_of_plate = |members: &Vec<usize>| {
        let above_bed = |&index: &usize| bounds_above_bed(&model.placements[index]);
        (volume / members.iter().map(above_bed).collect::<Bounds>().size()).min_element()
    };
    let mut factor = model
        .plates()
        .iter()
        .map(factor_of_plate)
        .fold(f64::INFINITY, f64::min);
    // A round bed or an excluded area takes less than its box does.
    for _ in 0..MAX_FITTING_STEPS {
        factor *= FITTING_STEP;
        let scale = Edit::Scale(Scale::By(factor));
        let scene = scale
            .apply(model.scene.clone(), model.options, &Progress::default())
            .ok()?;
        if fits(&model.rearranged(Arc::unwrap_or_clone(scene)), printer) {
            return Some(factor);
        }
    }
    None
}

/// Returns the largest of one plate's placements, with a defect, if together they do not fit.
fn oversized(
    model: &Model,
    mut members: Vec<usize>,
    bed: &Bed,
    max_height_mm: f64,
) -> Option<(usize, MeshDefect)> {
    let placements = &model.placements;
    // What lies wholly below the bed is not printed.
    members.retain(|&index| placements[index].bounds.max.z > placements[index].bed_mm - ON_BED_MM);
    let diagonal = |index: usize| placements[index].bounds.diagonal();
    let largest = *members
        .iter()
        .max_by(|&&a, &&b| diagonal(a).total_cmp(&diagonal(b)))?;
    let bounds: Bounds = members
        .iter()
        .map(|&index| bounds_above_bed(&placements[index]))
        .collect();

    let size = bounds.size();
    let problem = if size.z > max_height_mm + SLACK_MM {
        format!("{} too tall", readable::length(size.z - max_height_mm))
    } else {
        describe(bed.misfit(model, &members, bounds)?, bed)
    };
    let mut detail = format!("{}, {problem}", readable::size(size));
    let plates = &model.scene.plates;
    if let Some(plate) = model.plate_of(largest)
        && plates.len() > 1
    {
        detail = format!("{}: {detail}", plates[plate]);
    }
    let defect = MeshDefect::of_bounds(model.shape(largest).bounds(), 1);
    Some((largest, defect.with_detail(detail)))
}

/// Returns the box from the bed to the placement's top, with the bed at Z = 0.
fn bounds_above_bed(placement: &Placement) -> Bounds {
    let Bounds { min, max } = placement.bounds;
    Bounds {
        min: min.with_z(0.0),
        max: max.with_z(max.z - placement.bed_mm),
    }
}

fn describe(misfit: Misfit, bed: &Bed) -> String {
    let [width, depth] = bed.size.to_array().map(|mm| readable::significant(mm, 4));
    match misfit {
        Misfit::TooWide => format!("too wide for a {width} × {depth} mm bed"),
        Misfit::OverExcludedArea => {
            format!("cannot avoid the excluded area of a {width} × {depth} mm bed")
        }
    }
}
