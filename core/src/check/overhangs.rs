//! What faces the bed: overhangs, contact, islands and loose specks.

use super::islands::islands;
use super::surroundings::Surroundings;
use super::topology::shell_spots;
use super::{Criteria, Finding, Kind, OverhangTotals, Spots, triangle_spots};
use crate::geometry::triangle;
use crate::model::Placement;
use crate::{Model, Shell};

/// Faces this close to the bed rest on it.
pub(super) const ON_BED_MM: f64 = 0.01;
/// A face drawn at the limit is no overhang.
const MARGIN_DEGREES: f64 = 0.5;

pub(super) fn check(model: &Model, criteria: &Criteria) -> (OverhangTotals, Vec<Finding>) {
    let beds = model.bed_heights();
    let bed_of = |index: usize| beds[model.object_of(index)];
    // Instances turned about Z or moved over the plate share their result.
    let pose = |index: usize, placement: &Placement| {
        let up = placement
            .transform
            .matrix3
            .row(2)
            .normalize_or_zero()
            .extend(placement.bounds.min.z - bed_of(index));
        (placement.sizing, (up * 1e7).round().as_i64vec4(), Surroundings::of(model, index).key())
    };
    model.per_shape(|shape| _ = shape.as_printed().shells());
    let found = model.once_per(pose, |index| {
        let (totals, overhangs) = overhangs(model, index, bed_of(index), criteria.overhang_degrees);
        (totals, [overhangs, islands(model, index, bed_of(index))])
    });
    let mut totals = OverhangTotals::default();
    for (_, (part, _)) in found.iter() {
        totals.overhang_area_mm2 += part.overhang_area_mm2;
        totals.bed_contact_mm2 += part.bed_contact_mm2;
    }
    let finding = |kind, which: usize| {
        Finding::gather(model, kind, found.iter().map(|(index, (_, spots))| (index, &spots[which])))
    };
    let specks =
        model.once_per(|_, placement| placement.sizing, |index| specks(model, index, criteria.min_wall_mm));
    let findings = [
        finding(Kind::Overhangs, 0),
        finding(Kind::Islands, 1),
        Finding::gather(model, Kind::StrayShells, specks.iter()),
    ];
    (totals, findings.into_iter().flatten().collect())
}

fn overhangs(model: &Model, index: usize, bed: f64, limit_degrees: f64) -> (OverhangTotals, Spots) {
    let (placement, mesh) = (&model.placements[index], &model.shape(index).as_printed().mesh);
    let normal_matrix = placement.normal_matrix();
    let cross = |id: u32| normal_matrix * triangle::cross(mesh.points(id));
    let least_descent = (limit_degrees + MARGIN_DEGREES).min(90.0).to_radians().sin();
    let is_on_bed =
        |&id: &u32| mesh.points(id).iter().all(|&corner| placement.place(corner).z - bed <= ON_BED_MM);
    let facing_down = mesh.triangles_where(|id| {
        -cross(id).z > least_descent * cross(id).length() && !triangle::is_degenerate(mesh.points(id))
    });
    let (on_bed, overhanging): (Vec<u32>, Vec<u32>) = facing_down.into_iter().partition(is_on_bed);
    let area = |triangles: &[u32]| triangles.iter().fold(0.0, |sum, &id| sum + cross(id).length() / 2.0);
    (
        OverhangTotals { overhang_area_mm2: area(&overhanging), bed_contact_mm2: area(&on_bed) },
        triangle_spots(mesh, overhanging),
    )
}

/// Shells no wider than a wall in any direction, beside others that are. Cavities are not specks.
fn specks(model: &Model, index: usize, min_wall_mm: f64) -> Spots {
    let shape = model.shape(index).as_printed();
    let shells = &shape.shells().list;
    let is_tiny = |shell: &Shell| {
        shell.bounds.transformed(&model.placements[index].transform).size().max_element() < min_wall_mm
    };
    let tiny = (0..)
        .zip(shells)
        .filter(|(_, shell)| is_tiny(shell) && !shell.faces_inward())
        .map(|(shell, _)| shell);
    shell_spots(shape, &if shells.iter().all(is_tiny) { Vec::new() } else { tiny.collect() })
}
