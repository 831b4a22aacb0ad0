//! The group `fit`: whether each plate fits the printer, anywhere on the bed and at any turn
//! about Z. Only its size counts, and not where the file puts it.

mod bed;

use super::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, ON_BED_MM, Outcome, Printer, Setting,
    Totals,
};
use crate::base::readable;
use crate::geometry::Bounds;
use crate::model::{Model, Placement};
use bed::{Bed, Misfit};
use glam::Vec3Swizzles;

pub(super) const CHECK: Check = Check {
    group: Group::Fit,
    kinds: &[Kind::TooLarge],
    settings: &[Setting::Bed],
    run,
};

/// This much excess is allowed, so that a part drawn at the bed's size fits despite rounding.
const SLACK_MM: f64 = 1e-3;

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
