//! Walls that are thinner than the printer's minimum, leaving out mere surface detail.

use super::measuring::{Measured, measure};
use super::places::{ThinPlace, gather_places};
use super::support_tips::remove_support_tips;
use crate::base::readable;
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, PrintLimit,
    Printer, Setting, Severity, Totals, WallTotals,
};
use crate::geometry::triangle;
use crate::model::Model;
use crate::thickness::Surroundings;

pub const CHECK: Check = Check {
    group: Group::Walls,
    kinds: &[Kind::ThinWalls],
    settings: &[
        Setting::Limit(PrintLimit::NOZZLE),
        Setting::Limit(PrintLimit::MIN_WALL),
    ],
    run,
};

/// A wall is thin below this fraction of the limit, so that one drawn at the limit is not.
const THIN_FRACTION: f64 = 0.99;
/// A place that covers this fraction of the surface or more is never mere detail.
const MAX_DETAIL_FRACTION: f64 = 0.01;

/// The thin walls of one placement.
struct ThinWalls {
    totals: WallTotals,
    defects: MeshDefects,
}

fn run(context: &CheckContext, totals: &mut Totals) -> Outcome {
    let CheckContext {
        model,
        printer,
        progress,
    } = *context;
    let max_thickness_mm = printer.min_wall_mm * THIN_FRACTION;
    let found = measure(model, max_thickness_mm, progress, |index, measured| {
        thin_walls(model, index, measured, printer)
    });
    let sum = totals.walls.insert(WallTotals::default());
    for (_, walls) in found.iter() {
        if let Some(thinnest_mm) = walls.totals.min_wall_mm {
            add_wall(sum, walls.totals.thin_area_mm2, thinnest_mm);
        }
    }
    let defects = found.each(|walls| &walls.defects);
    Outcome::found([Finding::gather(model, Kind::ThinWalls, defects)])
}

fn add_wall(totals: &mut WallTotals, area_mm2: f64, thickness_mm: f64) {
    totals.thin_area_mm2 += area_mm2;
    let so_far = totals.min_wall_mm.unwrap_or(thickness_mm);
    totals.min_wall_mm = Some(so_far.min(thickness_mm));
}

fn thin_walls(model: &Model, index: usize, measured: Measured, printer: &Printer) -> ThinWalls {
    let shape = model.shape(index);
    let Measured {
        patches,
        mesh,
        mm_per_unit,
        to_mesh,
    } = measured;
    let limit = printer.min_wall_mm / mm_per_unit;
    let surface_area = shape.shells().area();
    let mut places = gather_places(patches, &mesh, to_mesh, limit);
    places.retain(|place| !is_surface_detail(place, limit, surface_area));
    if printer.nozzle_mm.is_none() {
        remove_support_tips(
            &mut places,
            &Surroundings::of(model, index),
            mm_per_unit,
            to_mesh,
        );
    }

    let mut totals = WallTotals::default();
    let defects = places.into_iter().map(|place| {
        let thickness_mm = place.thinnest * mm_per_unit;
        let area_mm2 = place.area * mm_per_unit * mm_per_unit;
        add_wall(&mut totals, area_mm2, thickness_mm);
        MeshDefect {
            marks: place.marks,
            count: 1,
            triangle: Some(place.largest.triangle),
            point: to_mesh * triangle::centroid(place.largest.corners),
            centre: place.bounds.centre(),
            facing: triangle::cross(shape.mesh.points(place.largest.triangle)),
            bounds: place.bounds,
            area: place.area,
            // It becomes a warning only by `--strict` or a firm minimum wall. The check of the layers warns of walls
            // that print badly.
            severity: Some(Severity::Info),
            thickness_mm: Some(thickness_mm),
            detail: Some(describe(thickness_mm, area_mm2, printer)),
            ..MeshDefect::default()
        }
    });
    let defects = defects.collect();
    ThinWalls { totals, defects }
}

/// Returns whether a place is too small to report. Lettering, thread ends and the tips of ribs are
/// strictly thin, but no maker would call them walls.
fn is_surface_detail(place: &ThinPlace, limit: f64, surface_area: f64) -> bool {
    // These thicknesses are in units of the limit, which is usually two lines.
    const RUNS_OUT_TO_AN_EDGE: f64 = 0.02;
    const ONE_LINE: f64 = 0.5;
    // This area counts both sides of the wall, and is in units of the limit squared.
    let max_detail_area = match place.thinnest / limit {
        ..RUNS_OUT_TO_AN_EDGE => 8.0,
        ..=ONE_LINE => 0.25,
        _ => 2.0,
    };
    place.area < surface_area * MAX_DETAIL_FRACTION
        && place.area / (limit * limit) < max_detail_area
}

fn describe(thickness_mm: f64, area_mm2: f64, printer: &Printer) -> String {
    /// A wall thinner than this runs out to an edge, and its digits mean nothing.
    const MIN_STATED_MM: f64 = 0.005;
    let area = readable::area(area_mm2);
    if thickness_mm < MIN_STATED_MM {
        return format!("under 0.01 mm, over {area}");
    }

    format!("{}, over {area}", printer.describe_wall(thickness_mm))
}
