//! What the triangles alone say of a pose, before it is sliced.

use super::{Orientation, no_surface};
use crate::base::Result;
use crate::check::Printer;
use crate::geometry::{Triangle, triangle};
use crate::mesh::Mesh;
use crate::model::Model;
use glam::DVec3;
use std::sync::Arc;

/// A face that lies within this height of the bed rests on it.
pub const RESTING_MM: f64 = 0.05;
/// An area under this fraction of the whole surface is next to none, as an overhang or as a base.
const SLIGHT_FRACTION: f64 = 0.005;
/// Flat feet smaller than this are a few dabs of the nozzle, which it can drag off before anything stands on them.
const MIN_FLAT_FOOTHOLD_MM2: f64 = 10.0;
/// A rounded base needs a first layer of this area, an 8 mm disc, since the layers above it overhang and curl.
const MIN_ROUNDED_FOOTHOLD_MM2: f64 = 50.0;

/// The surface of one object, in mm.
pub struct Surface<'a> {
    pub mesh: Arc<Mesh>,
    /// An area that is next to none, for an object of this size.
    pub slight_mm2: f64,
    /// The Z of the bed, which a slicer's project may have sunk the object into.
    bed_mm: f64,
    printer: &'a Printer,
}

impl<'a> Surface<'a> {
    /// Takes the printed parts of a model of one object. Fails if they have no area.
    pub fn of(object: &Model, printer: &'a Printer) -> Result<Self> {
        let printed: Vec<usize> = object.counted().map(|(index, _)| index).collect();
        let &first = printed.first().ok_or_else(no_surface)?;
        let mesh = object.merged(&printed)?.mesh;
        let faces = mesh.triangle_ids().map(|id| mesh.points(id));
        let area_mm2: f64 = faces.map(triangle::area).sum();
        if area_mm2 <= 0.0 {
            return Err(no_surface());
        }
        Ok(Self {
            mesh,
            slight_mm2: SLIGHT_FRACTION * area_mm2,
            bed_mm: object.placements[first].bed_mm,
            printer,
        })
    }

    /// Returns whether faces of this area are enough for the object to stand on, and not only to balance on.
    pub fn is_flat_foothold(&self, bed_contact_mm2: f64) -> bool {
        bed_contact_mm2 >= MIN_FLAT_FOOTHOLD_MM2.min(self.slight_mm2)
    }

    /// Returns the same of a first layer that is cut through a rounded base.
    fn is_rounded_foothold(&self, first_layer_mm2: f64) -> bool {
        first_layer_mm2 >= MIN_ROUNDED_FOOTHOLD_MM2.min(self.slight_mm2)
    }

    /// Measures a pose. Until it is sliced, every overhang counts as unsupported, and all else is given the benefit of
    /// the doubt.
    pub fn measure(&self, down: DVec3) -> Orientation {
        let mesh = &self.mesh;
        let depths: Vec<f64> = mesh.positions.iter().map(|at| at.dot(down)).collect();
        let (top, mut bed) = depth_range(mesh, &depths);
        if down == DVec3::NEG_Z {
            bed = bed.min(-self.bed_mm);
        }
        let descent = self.printer.overhang_descent();
        let first_cut_mm = self.printer.layer_mm() / 2.0;
        let mut first_layer = CutArea::default();
        let mut overhang_area_mm2 = 0.0;
        let mut bed_contact_mm2 = 0.0;
        for &corners in &mesh.triangles {
            let face = mesh.points_of(corners);
            let heights = corners.map(|vertex| bed - depths[vertex]);
            first_layer.add(face, heights.map(|height| height - first_cut_mm));
            let cross = triangle::cross(face);
            if cross.dot(down) <= 0.0 {
                continue;
            }
            if heights.iter().all(|&height| height <= RESTING_MM) {
                bed_contact_mm2 += cross.dot(down) / 2.0;
            } else if cross.dot(down) > descent * cross.length() {
                overhang_area_mm2 += cross.length() / 2.0;
            }
        }
        // Flipped faces spoil the area of the cut, and the faces on the bed then stand in for it.
        let first_layer_mm2 = first_layer.area_mm2().max(bed_contact_mm2);
        Orientation {
            down,
            supports: overhang_area_mm2 > 0.0,
            unsupported_area_mm2: overhang_area_mm2,
            overhang_area_mm2,
            bed_contact_mm2,
            first_layer_mm2,
            height_mm: bed - top,
            fits: true,
            stands: self.is_flat_foothold(bed_contact_mm2)
                || self.is_rounded_foothold(first_layer_mm2),
            unsteady: false,
            suction_cups: false,
        }
    }
}

/// Adds up the area of a plane cut from its segments, in any order (the shoelace formula).
#[derive(Default)]
struct CutArea {
    /// A point of the cut, which keeps the sum precise.
    origin: Option<DVec3>,
    /// The cut's normal, with a length of twice its area.
    sum: DVec3,
}

impl CutArea {
    /// Adds what the plane cuts from a face whose corners are at these heights above it.
    fn add(&mut self, face: Triangle, heights: [f64; 3]) {
        if let Some([from, to]) = triangle::level_segment(face, heights) {
            let origin = *self.origin.get_or_insert(from);
            self.sum += (from - origin).cross(to - origin);
        }
    }

    fn area_mm2(&self) -> f64 {
        self.sum.length() / 2.0
    }
}

/// Returns the smallest and the largest depth among the vertices that triangles use.
fn depth_range(mesh: &Mesh, depths: &[f64]) -> (f64, f64) {
    let used = mesh
        .triangles
        .as_flattened()
        .iter()
        .map(|&vertex| depths[vertex]);
    used.fold((f64::MAX, f64::MIN), |(min, max), depth| {
        (min.min(depth), max.max(depth))
    })
}
