//! What faces the bed: overhangs, and what rests on it.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefects, Outcome, OverhangTotals, PrintLimit,
    Printer, Setting, Totals, triangle_defects,
};
use crate::geometry::{clip, triangle};
use crate::mesh::fan;
use crate::model::{Model, PerPlacement, Placement};
use crate::thickness::Surroundings;
use glam::DVec3;

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::Overhangs],
    settings: &[Setting::Limit(PrintLimit::OVERHANG)],
    run,
};

/// Faces this close to the bed rest on it.
pub const ON_BED_MM: f64 = 0.01;
/// A face drawn at the limit is no overhang.
const MARGIN_DEGREES: f64 = 0.5;
/// A face near the bed lies on it if its normal points down by more than this: 45°, with the margin.
const LYING_DESCENT: f64 = 0.713;

impl Printer {
    /// A face overhangs if its unit normal points down by more than this.
    pub fn overhang_descent(&self) -> f64 {
        (self.overhang_degrees + MARGIN_DEGREES)
            .min(90.0)
            .to_radians()
            .sin()
    }
}

fn run(&CheckContext { model, printer, .. }: &CheckContext, totals: &mut Totals) -> Outcome {
    let found = per_pose(model, |index| {
        measure(model, index, printer.overhang_descent())
    });
    let sum = totals.overhangs.insert(OverhangTotals::default());
    for (_, (part, _)) in found.iter() {
        sum.overhang_area_mm2 += part.overhang_area_mm2;
        sum.bed_contact_mm2 += part.bed_contact_mm2;
    }
    Outcome::found([Finding::gather(
        model,
        Kind::Overhangs,
        found.iter().map(|(index, (_, defects))| (index, defects)),
    )])
}

/// Runs `work` once for all the placements that differ only by a turn about Z or a move over the plate.
pub(super) fn per_pose<T: Send>(
    model: &Model,
    work: impl Fn(usize) -> T + Sync,
) -> PerPlacement<T> {
    let pose = |index: usize, placement: &Placement| {
        (placement.stance(), Surroundings::of(model, index).key())
    };
    model.per_shape(|shape| _ = shape.shells());
    model.once_per(pose, work)
}

fn measure(model: &Model, index: usize, overhang_descent: f64) -> (OverhangTotals, MeshDefects) {
    let (placement, mesh) = (&model.placements[index], &model.shape(index).mesh);
    let normal_matrix = placement.normal_matrix();
    let cross = |id: u32| normal_matrix * triangle::cross(mesh.points(id));
    let descends = |id: u32, descent: f64| {
        let cross = cross(id);
        -cross.z > descent * cross.length()
    };
    let height = |point: DVec3| point.z - placement.bed_mm;
    let placed = |id: u32| mesh.points(id).map(|corner| placement.to_world(corner));
    let is_sunk = height(placement.bounds.min) < -ON_BED_MM;
    // The area vector of the part of a triangle that is above the bed.
    let above_bed = |id: u32| {
        if !is_sunk {
            return cross(id) / 2.0;
        }
        let mut outline = placed(id).to_vec();
        clip(&mut outline, height);
        let area: f64 = fan(outline.len())
            .map(|corners| triangle::area(corners.map(|corner| outline[corner])))
            .sum();
        cross(id).normalize_or_zero() * area
    };

    let facing_down = mesh.triangles_where(|id| {
        descends(id, overhang_descent.min(LYING_DESCENT))
            && !triangle::is_degenerate(mesh.points(id))
    });
    let is_on_bed = |&id: &u32| {
        placed(id)
            .into_iter()
            .all(|corner| height(corner) <= ON_BED_MM)
    };
    let (mut lying, mut overhanging): (Vec<u32>, Vec<u32>) =
        facing_down.into_iter().partition(is_on_bed);
    lying.retain(|&id| descends(id, LYING_DESCENT));
    overhanging.retain(|&id| descends(id, overhang_descent));
    let area = |triangles: &[u32]| {
        triangles
            .iter()
            .fold(0.0, |sum, &id| sum + above_bed(id).length())
    };
    let mut bed_contact_mm2 = area(&lying);
    if is_sunk {
        // The cut at the bed closes what is above it, so their areas seen from above cancel.
        bed_contact_mm2 += mesh
            .triangle_ids()
            .map(|id| above_bed(id).z)
            .sum::<f64>()
            .max(0.0);
    }
    (
        OverhangTotals {
            overhang_area_mm2: area(&overhanging),
            bed_contact_mm2,
        },
        triangle_defects(mesh, overhanging),
    )
}
