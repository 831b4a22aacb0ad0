//! Thin walls, as places and as a map.

use super::surroundings::{CONTACT_MM, Surroundings};
use super::thickness::{Gauge, Patch};
use super::{Finding, Kind, Marks, Spot, Spots, WallTotals};
use crate::attributes::flip_if;
use crate::disjoint::group_by_shared;
use crate::field::{Field, FieldPatch};
use crate::geometry::triangle;
use crate::interner::{Interner, position_key};
use crate::model::Shared;
use crate::{Mesh, Model, Progress, Result, Shape};
use glam::{DMat3, DVec3};

/// A wall drawn at the limit is not thin.
const MARGIN: f64 = 0.99;

/// Patches in a space where a unit is `mm_per_unit` in every direction.
struct Measured {
    patches: Vec<Patch>,
    mm_per_unit: f64,
    /// From that space to the mesh's own.
    to_mesh: DMat3,
}

fn measure<T: Send>(
    model: &Model,
    reach_mm: f64,
    progress: &Progress,
    finish: impl Fn(usize, Measured) -> T + Sync,
) -> Shared<T> {
    let work = |index: usize| {
        let (placement, own) = (&model.placements[index], model.shape(index).as_printed());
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
                    Measured { patches: Vec::new(), mm_per_unit: 1.0, to_mesh: DMat3::IDENTITY },
                );
            }
        };
        let (reach, gap) = (reach_mm / mm_per_unit, CONTACT_MM / mm_per_unit);
        let surroundings = Surroundings::of(model, index);
        let other_shells = surroundings.has_other_shells();
        let is_backed = |point: DVec3, normal: DVec3, depth: f64| {
            let is_filled = |depth: f64| surroundings.fill(to_mesh * (point - normal * depth), other_shells);
            is_filled(-gap) || (is_filled(depth + gap) && is_filled(reach))
        };
        finish(
            index,
            Measured { patches: Gauge { shape, reach, is_backed, progress }.measure(), mm_per_unit, to_mesh },
        )
    };
    model.once_per(|index, placement| (placement.sizing, Surroundings::of(model, index).key()), work)
}

pub(super) fn check(model: &Model, min_wall_mm: f64, progress: &Progress) -> (WallTotals, Option<Finding>) {
    let found = measure(model, min_wall_mm * MARGIN, progress, |index, measured| {
        places(model.shape(index).as_printed(), measured, min_wall_mm)
    });
    let totals = WallTotals {
        thin_area_mm2: found.iter().fold(0.0, |sum, (_, (totals, _))| sum + totals.thin_area_mm2),
        min_wall_mm: found.iter().filter_map(|(_, (totals, _))| totals.min_wall_mm).reduce(f64::min),
    };
    (totals, Finding::gather(model, Kind::ThinWalls, found.iter().map(|(index, (_, spots))| (index, spots))))
}

/// Lettering, thread ends and the tips of ribs are thin by the letter, and no maker would call them
/// walls. The area, which counts both sides, and the least thickness are in units of the limit.
fn is_surface_detail(area: f64, thinnest: f64) -> bool {
    let runs_out_to_an_edge = thinnest < 0.02;
    area < if runs_out_to_an_edge {
        8.0
    } else if thinnest > 0.5 {
        2.0
    } else {
        0.25
    }
}

fn places(
    shape: &Shape,
    Measured { patches, mm_per_unit, to_mesh }: Measured,
    min_wall_mm: f64,
) -> (WallTotals, Spots) {
    let limit = min_wall_mm / mm_per_unit;
    // Patches are one place where their corners, on either side of the wall, share a grid cell.
    let mut cells = Interner::with_capacity(patches.len());
    let with_cells = |patch: Patch| {
        let normal = triangle::normal(patch.corners);
        let point = |index: usize| {
            patch.corners[index % 3] - normal * if index < 3 { 0.0 } else { patch.depths[index % 3] }
        };
        (
            patch,
            std::array::from_fn::<_, 6, _>(|index| {
                cells.index(position_key((point(index) / limit + 0.4142).floor()))
            }),
        )
    };
    let patches: Vec<_> = patches.into_iter().map(with_cells).collect();
    let whole_area = shape.shells().area();
    let mut totals = WallTotals::default();
    let spot = |place: Vec<(Patch, [u32; 6])>| {
        let area: f64 = place.iter().map(|(patch, _)| triangle::area(patch.corners)).sum();
        let thinnest = place.iter().flat_map(|(patch, _)| patch.depths).fold(f64::INFINITY, f64::min);
        if area < whole_area * 0.01 && is_surface_detail(area / (limit * limit), thinnest / limit) {
            return None;
        }
        let thinnest = thinnest * mm_per_unit;
        totals.thin_area_mm2 += area * mm_per_unit * mm_per_unit;
        totals.min_wall_mm = Some(totals.min_wall_mm.map_or(thinnest, |least| least.min(thinnest)));
        let patches: Vec<_> =
            place.iter().map(|(patch, _)| patch.corners.map(|corner| to_mesh * corner)).collect();
        let (largest, _) = place
            .iter()
            .max_by(|a, b| triangle::area(a.0.corners).total_cmp(&triangle::area(b.0.corners)))?;
        let mut spot = Spot::new(&shape.mesh, Marks { patches, ..Marks::default() }, 1, [largest.triangle]);
        spot.point = to_mesh * triangle::centroid(largest.corners);
        spot.thickness_mm = Some(thinnest);
        Some(spot)
    };
    let spots = group_by_shared(patches, cells.keys.len(), |(_, cells)| *cells)
        .into_iter()
        .filter_map(spot)
        .collect();
    (totals, spots)
}

/// The wall thickness in mm, wherever it is under `reach_mm`.
pub fn thickness_map(model: &Model, reach_mm: f64, progress: &Progress) -> Result<Field> {
    const MOST_PATCHES: usize = 8_000_000;
    progress.begin("Measuring walls")?;
    model.build_trees();
    let measured = measure(model, reach_mm, progress, |_, measured| measured);
    progress.check()?;
    let placed = measured.iter().flat_map(|(index, measured)| {
        measured.patches.iter().map(move |patch| FieldPatch {
            part: model.part_of(index, patch.triangle) as u32,
            corners: patch.corners.map(|corner| model.placements[index].place(measured.to_mesh * corner)),
            values_mm: patch.depths.map(|depth| (depth * measured.mm_per_unit) as f32),
        })
    });
    Ok(placed.take(MOST_PATCHES).collect())
}
