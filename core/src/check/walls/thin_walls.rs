//! Thin walls, as places and as a map.

use super::places::{ThinPlace, gather_places};
use crate::base::{Progress, Result, limits, readable};
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, PrintLimit,
    Printer, Setting, Severity, Totals, WallTotals,
};
use crate::geometry::triangle;
use crate::mesh::{Mesh, flip_if};
use crate::model::{FieldPatch, Model, PerPlacement, ScalarField};
use crate::shape::Shape;
use crate::thickness::Probe;
use crate::thickness::{CONTACT_MM, Surroundings};
use crate::thickness::{Patches, thin_patches};
use glam::DMat3;
use std::sync::Arc;

/// A wall drawn at the limit is not thin.
const MARGIN: f64 = 0.99;
/// A larger share of the surface is never mere detail.
const MAX_DETAIL_FRACTION: f64 = 0.01;

/// Patches in a space where a unit is `mm_per_unit` in every direction.
struct Measured {
    /// In runs, which are never copied together.
    patches: Vec<Patches>,
    /// The placement's mesh in that space.
    mesh: Arc<Mesh>,
    mm_per_unit: f64,
    /// From that space to the mesh's own.
    to_mesh: DMat3,
}

fn measure<T: Send>(
    model: &Model,
    reach_mm: f64,
    progress: &Progress,
    finish: impl Fn(usize, Measured) -> T + Sync,
) -> PerPlacement<T> {
    model.build_bvhs();
    let work = |index: usize| {
        let (placement, own) = (&model.placements[index], &**model.shape(index));
        let stretched;
        let (shape, mm_per_unit, to_mesh) = match (placement.uniform_scale(), placement.inverse()) {
            (Some(scale), _) => (own, scale, DMat3::IDENTITY),
            (None, Some(inverse)) => {
                let positions = own
                    .mesh
                    .positions
                    .iter()
                    .map(|&position| placement.transform.matrix3 * position)
                    .collect();
                let triangles = own
                    .mesh
                    .triangles
                    .iter()
                    .map(|&triangle| flip_if(triangle, placement.is_mirrored()))
                    .collect();
                stretched = Shape::of_mesh(Mesh::new(positions, triangles));
                (&stretched, 1.0, inverse.matrix3)
            }
            (None, None) => {
                return finish(
                    index,
                    Measured {
                        patches: Vec::new(),
                        mesh: own.mesh.clone(),
                        mm_per_unit: 1.0,
                        to_mesh: DMat3::IDENTITY,
                    },
                );
            }
        };
        let (reach, gap) = (reach_mm / mm_per_unit, CONTACT_MM / mm_per_unit);
        let surroundings = Surroundings::of(model, index);

        let start = (reach * 1e-3).min(shape.bounds().diagonal() * 1e-4);
        let probe = || Probe {
            start,
            reach,
            gap,
            surroundings: &surroundings,
            to_mesh,
            last_points: Default::default(),
        };
        let patches = thin_patches(shape, probe, progress);
        finish(
            index,
            Measured {
                patches,
                mesh: shape.mesh.clone(),
                mm_per_unit,
                to_mesh,
            },
        )
    };
    model.once_per(
        |index, placement| (placement.scale_class, Surroundings::of(model, index).key()),
        work,
    )
}

pub const CHECK: Check = Check {
    group: Group::Walls,
    kinds: &[Kind::ThinWalls],
    settings: &[
        Setting::Limit(PrintLimit::NOZZLE),
        Setting::Limit(PrintLimit::MIN_WALL),
    ],
    run,
};

fn run(
    &CheckContext {
        model,
        printer,
        progress,
    }: &CheckContext,
    totals: &mut Totals,
) -> Outcome {
    let found = measure(
        model,
        printer.min_wall_mm * MARGIN,
        progress,
        |index, measured| places(model.shape(index), measured, printer),
    );
    totals.walls = Some(WallTotals {
        thin_area_mm2: found
            .iter()
            .fold(0.0, |sum, (_, (totals, _))| sum + totals.thin_area_mm2),
        min_wall_mm: found
            .iter()
            .filter_map(|(_, (totals, _))| totals.min_wall_mm)
            .reduce(f64::min),
    });
    Outcome::found([Finding::gather(
        model,
        Kind::ThinWalls,
        found.each(|(_, defects)| defects),
    )])
}

/// Lettering, thread ends and the tips of ribs are thin by the letter, and no maker would call them
/// walls. The area, which counts both sides, and the least thickness are in units of the limit.
fn is_surface_detail(area: f64, thinnest: f64) -> bool {
    const RUNS_OUT_TO_AN_EDGE: f64 = 0.02;
    const ONE_LINE: f64 = 0.5;
    let largest_detail = match thinnest {
        ..RUNS_OUT_TO_AN_EDGE => 8.0,
        ..=ONE_LINE => 0.25,
        _ => 2.0,
    };
    area < largest_detail
}

fn describe(thickness_mm: f64, area_mm2: f64, printer: &Printer) -> String {
    /// Less than this is a wall that runs out to an edge, and its digits mean nothing.
    const MIN_STATED_MM: f64 = 0.005;
    let area = readable::area(area_mm2);
    if thickness_mm < MIN_STATED_MM {
        return format!("under 0.01 mm, over {area}");
    }

    format!("{}, over {area}", printer.describe_wall(thickness_mm))
}

fn places(shape: &Shape, measured: Measured, printer: &Printer) -> (WallTotals, MeshDefects) {
    let Measured {
        patches,
        mesh,
        mm_per_unit,
        to_mesh,
    } = measured;
    let (limit, whole_area) = (printer.min_wall_mm / mm_per_unit, shape.shells().area());
    let mut totals = WallTotals::default();
    let defect = |ThinPlace {
                      geometry,
                      bounds,
                      area,
                      thinnest,
                      largest,
                  }| {
        if area < whole_area * MAX_DETAIL_FRACTION
            && is_surface_detail(area / (limit * limit), thinnest / limit)
        {
            return None;
        }
        let (thinnest, area_mm2) = (thinnest * mm_per_unit, area * mm_per_unit * mm_per_unit);
        totals.thin_area_mm2 += area_mm2;
        totals.min_wall_mm = Some(
            totals
                .min_wall_mm
                .map_or(thinnest, |least| least.min(thinnest)),
        );
        let defect = MeshDefect {
            geometry,
            count: 1,
            triangle: Some(largest.triangle),
            point: to_mesh * triangle::centroid(largest.corners),
            centre: bounds.centre(),
            facing: triangle::cross(shape.mesh.points(largest.triangle)),
            bounds,
            area,
            // Whether it matters is for the layers to say, or for a limit that the user set.
            severity: Some(Severity::Info),
            thickness_mm: Some(thinnest),
            ..MeshDefect::default()
        };
        Some(defect.with_detail(describe(thinnest, area_mm2, printer)))
    };
    let defects = gather_places(patches, &mesh, to_mesh, limit)
        .into_iter()
        .filter_map(defect)
        .collect();
    (totals, defects)
}

/// The wall thickness in mm, wherever it is under `reach_mm`.
pub fn thickness_map(model: &Model, reach_mm: f64, progress: &Progress) -> Result<ScalarField> {
    progress.begin("Measuring walls")?;

    let measured = measure(model, reach_mm, progress, |_, measured| measured);
    progress.check()?;
    limits::MAP_PATCHES.check(
        measured
            .iter()
            .map(|(_, measured)| measured.patches.iter().map(Patches::len).sum::<usize>())
            .sum::<usize>(),
    )?;
    let placed = measured.iter().flat_map(|(index, measured)| {
        measured
            .patches
            .iter()
            .flat_map(|run| run.iter(&measured.mesh))
            .map(move |patch| FieldPatch {
                part: model.part_of(index, patch.triangle) as u32,
                corners: patch
                    .corners
                    .map(|corner| model.placements[index].to_world(measured.to_mesh * corner)),
                values_mm: patch
                    .depths
                    .map(|depth| (depth * measured.mm_per_unit) as f32),
            })
    });
    Ok(placed.collect())
}
