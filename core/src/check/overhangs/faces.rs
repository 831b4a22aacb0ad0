//! What faces the bed: overhangs, and what rests on it.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefects, Outcome, OverhangTotals, PrintLimit,
    Printer, Setting, Totals, triangle_defects,
};
use crate::geometry::{Triangle, clip, triangle};
use crate::mesh::{Mesh, TriangleId, fan};
use crate::model::{Model, PerPlacement, Placement};
use crate::thickness::Surroundings;
use glam::{DMat3, DVec3};

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::Overhangs],
    settings: &[Setting::Limit(PrintLimit::OVERHANG)],
    run,
};

/// Faces this close to the bed rest on it.
pub const ON_BED_MM: f64 = 0.01;
/// The overhang limit is widened by this, so that a face drawn at the limit is no overhang.
const MARGIN_DEGREES: f64 = 0.5;
/// A face near the bed lies on it if its unit normal points down by more than this. It is the sine
/// of 45° plus the margin.
const LYING_DESCENT: f64 = 0.713;

impl Printer {
    /// Returns the *descent* past which a face overhangs. That is the downward component of its unit normal, or the
    /// sine of its lean from vertical.
    pub fn overhang_descent(&self) -> f64 {
        (self.overhang_degrees + MARGIN_DEGREES)
            .min(90.0)
            .to_radians()
            .sin()
    }
}

fn run(context: &CheckContext, totals: &mut Totals) -> Outcome {
    let CheckContext { model, printer, .. } = *context;
    let descent = printer.overhang_descent();
    let found = per_pose(model, |index| underside(model, index, descent));
    let sum = totals.overhangs.insert(OverhangTotals::default());
    for (_, underside) in found.iter() {
        sum.overhang_area_mm2 += underside.overhang_area_mm2;
        sum.bed_contact_mm2 += underside.bed_contact_mm2;
    }
    let overhangs = found.each(|underside| &underside.overhangs);
    Outcome::found([Finding::gather(model, Kind::Overhangs, overhangs)])
}

/// Runs `work` once for all the placements that differ only by a turn about Z or a move over the
/// plate.
pub(super) fn per_pose<T: Send>(
    model: &Model,
    work: impl Fn(usize) -> T + Sync,
) -> PerPlacement<T> {
    // Several poses may share a shape, so its shells are found before the work on them begins.
    model.per_shape(|shape| _ = shape.shells());
    model.once_per(
        |index, placement| (placement.pose_key(), Surroundings::of(model, index).key()),
        work,
    )
}

/// The faces of one placement that look down.
struct Underside {
    overhang_area_mm2: f64,
    bed_contact_mm2: f64,
    overhangs: MeshDefects,
}

fn underside(model: &Model, index: usize, overhang_descent: f64) -> Underside {
    let placed = PlacedMesh::of(model, index);
    let mesh = placed.mesh;
    let min_descent = overhang_descent.min(LYING_DESCENT);
    let facing_down = mesh.triangles_where(|id| {
        placed.descends(id, min_descent) && !triangle::is_degenerate(mesh.points(id))
    });
    let (mut lying, mut overhanging): (Vec<TriangleId>, Vec<TriangleId>) = facing_down
        .into_iter()
        .partition(|&id| placed.is_on_bed(id));
    lying.retain(|&id| placed.descends(id, LYING_DESCENT));
    overhanging.retain(|&id| placed.descends(id, overhang_descent));

    let mut bed_contact_mm2 = placed.area_above_bed(&lying);
    if placed.is_sunk {
        bed_contact_mm2 += placed.area_of_cut_at_bed();
    }
    Underside {
        overhang_area_mm2: placed.area_above_bed(&overhanging),
        bed_contact_mm2,
        overhangs: triangle_defects(mesh, overhanging),
    }
}

/// A mesh as one placement stands it on the bed.
struct PlacedMesh<'a> {
    mesh: &'a Mesh,
    placement: &'a Placement,
    normal_matrix: DMat3,
    /// Whether the mesh goes below the bed, where the slicer cuts it off.
    is_sunk: bool,
}

impl<'a> PlacedMesh<'a> {
    fn of(model: &'a Model, index: usize) -> Self {
        let placement = &model.placements[index];
        Self {
            mesh: &model.shape(index).mesh,
            placement,
            normal_matrix: placement.normal_matrix(),
            is_sunk: placement.bounds.min.z - placement.bed_mm < -ON_BED_MM,
        }
    }

    fn height(&self, world_point: DVec3) -> f64 {
        world_point.z - self.placement.bed_mm
    }

    fn corners(&self, id: TriangleId) -> Triangle {
        self.mesh
            .points(id)
            .map(|corner| self.placement.to_world(corner))
    }

    /// Returns the triangle's normal, with a length of twice its area.
    #[inline]
    fn cross(&self, id: TriangleId) -> DVec3 {
        self.normal_matrix * triangle::cross(self.mesh.points(id))
    }

    /// Returns whether the triangle's unit normal points down by more than `descent`.
    #[inline]
    fn descends(&self, id: TriangleId, descent: f64) -> bool {
        let cross = self.cross(id);
        -cross.z > descent * cross.length()
    }

    fn is_on_bed(&self, id: TriangleId) -> bool {
        let mut corners = self.corners(id).into_iter();
        corners.all(|corner| self.height(corner) <= ON_BED_MM)
    }

    /// Returns a triangle's normal, with a length equal to the area of its part above the bed.
    fn area_vector_above_bed(&self, id: TriangleId) -> DVec3 {
        if !self.is_sunk {
            return self.cross(id) / 2.0;
        }
        let mut outline = self.corners(id).to_vec();
        clip(&mut outline, |point| self.height(point));
        let area: f64 = fan(outline.len())
            .map(|corners| triangle::area(corners.map(|corner| outline[corner])))
            .sum();
        self.cross(id).normalize_or_zero() * area
    }

    fn area_above_bed(&self, triangles: &[TriangleId]) -> f64 {
        let mut area = 0.0;
        for &id in triangles {
            area += self.area_vector_above_bed(id).length();
        }
        area
    }

    /// Returns the area of the face that the bed cuts. That face closes the surface above it, so
    /// the signed areas of the two, seen from above, cancel.
    fn area_of_cut_at_bed(&self) -> f64 {
        let ids = self.mesh.triangle_ids();
        let from_above: f64 = ids.map(|id| self.area_vector_above_bed(id).z).sum();
        from_above.max(0.0)
    }
}
