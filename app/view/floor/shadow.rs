//! A soft shadow on the bed, which is darkest where the model is nearest above it.
//!
//! Rays go straight up from a grid of points under each plate, and give a map of heights. Two
//! shadows are made from that map and added: a tight one where the model touches the bed, and a
//! wide one from all that is near. The sum becomes the opacities of a mesh over the grid.

use super::standing_bounds;
use crate::gpu::{DepthMode, Overlay, OverlayBuilder, Rgba};
use crate::support::ByIdentity;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use image::{ImageBuffer, Luma};
use meshloupe_core::geometry::{Bounds, Ray};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// The grid of a single plate has this many cells along its longer side. Several plates get coarser grids, with
/// about the same number of cells in all, but never fewer than `MIN_CELLS` along that side.
const MAX_CELLS: f64 = 96.0;
const MIN_CELLS: f64 = 32.0;
/// The grid extends beyond the parts by this fraction of their width.
const MARGIN_FRACTION: f64 = 0.2;
/// A narrower blur than this many cells would let the grid show.
const MIN_BLUR_CELLS: f64 = 0.7;
/// A fainter shadow changes a colour by one step in 255 at most, and is not drawn.
const MIN_OPACITY: f32 = 0.004;
const COLOR: Rgba = [6, 8, 14, 255];

/// One of the two shadows. Its lengths are fractions of the parts' width.
struct Falloff {
    /// The height of the model at which the shadow has faded to 1/e.
    height_fraction: f32,
    /// The standard deviation of the blur.
    blur_fraction: f64,
    weight: f32,
}

const TIGHT: Falloff = Falloff {
    height_fraction: 0.03,
    blur_fraction: 0.012,
    weight: 0.5,
};
const WIDE: Falloff = Falloff {
    height_fraction: 0.5,
    blur_fraction: 0.05,
    weight: 0.7,
};

/// A number for each point of a [`ShadowGrid`].
type GridValues = ImageBuffer<Luma<f32>, Vec<f32>>;

/// Draws the shadow of the printed parts that are not hidden. `darkest` is its greatest opacity.
pub fn shadow(model: &Model, hidden: &BTreeSet<usize>, darkest: f32) -> ByIdentity<Overlay> {
    let mut faces = OverlayBuilder::around(model.bounds());
    let plates = model.plates();
    let cells = (MAX_CELLS / (plates.len() as f64).sqrt()).max(MIN_CELLS);
    for members in &plates {
        let Some(grid) = ShadowGrid::under(standing_bounds(model, members), cells) else {
            continue;
        };
        let heights = grid.map(|x, y| grid.height_above(model, hidden, x, y) as f32);
        let tight = grid.shade(&heights, &TIGHT);
        let wide = grid.shade(&heights, &WIDE);
        let sum = |at: (u32, u32)| TIGHT.weight * tight[at][0] + WIDE.weight * wide[at][0];
        grid.add_faces(&mut faces, &grid.map(|x, y| darkest * sum((x, y)).min(1.0)));
    }
    faces.finish(DepthMode::Shadow, None)
}

/// The points on one plate's bed at which the shadow is worked out.
struct ShadowGrid {
    origin: DVec2,
    bed_mm: f64,
    cell_mm: f64,
    /// The number of points along X and Y.
    points: UVec2,
    /// The longer side of the parts' footprint.
    width_mm: f64,
}

impl ShadowGrid {
    /// Returns `None` if the parts have no extent.
    fn under(parts: Bounds, cells: f64) -> Option<Self> {
        let width_mm = parts.size().xy().max_element();
        let area = parts.grown(width_mm * MARGIN_FRACTION);
        let cell_mm = area.size().xy().max_element() / cells;
        if !cell_mm.is_normal() {
            return None;
        }
        Some(Self {
            origin: area.min.xy(),
            bed_mm: parts.min.z,
            cell_mm,
            points: (area.size().xy() / cell_mm).ceil().as_uvec2() + 1,
            width_mm,
        })
    }

    fn point(&self, x: u32, y: u32) -> DVec3 {
        (self.origin + DVec2::new(x.into(), y.into()) * self.cell_mm).extend(self.bed_mm)
    }

    fn map(&self, value: impl Fn(u32, u32) -> f32) -> GridValues {
        ImageBuffer::from_fn(self.points.x, self.points.y, |x, y| Luma([value(x, y)]))
    }

    /// Returns the height of the model above a point, as a fraction of the width, or infinity.
    fn height_above(&self, model: &Model, hidden: &BTreeSet<usize>, x: u32, y: u32) -> f64 {
        let ray = Ray {
            origin: self.point(x, y),
            direction: DVec3::Z,
        };
        // The search starts below the bed, so that it finds a face that lies on it.
        let hit = model.pick(&ray, -self.cell_mm..f64::INFINITY, |placement, triangle| {
            model.placements()[placement].counted
                && !hidden.contains(&model.part_of(placement, triangle))
        });
        hit.map_or(f64::INFINITY, |hit| {
            (hit.point.z - self.bed_mm).max(0.0) / self.width_mm
        })
    }

    fn shade(&self, heights: &GridValues, falloff: &Falloff) -> GridValues {
        let sharp = self.map(|x, y| (-heights[(x, y)][0] / falloff.height_fraction).exp());
        let blur_cells = falloff.blur_fraction * self.width_mm / self.cell_mm;
        image::imageops::blur(&sharp, blur_cells.max(MIN_BLUR_CELLS) as f32)
    }

    /// Adds two triangles for each cell, except where the shadow is too faint to see.
    fn add_faces(&self, faces: &mut OverlayBuilder, opacities: &GridValues) {
        for y in 1..self.points.y {
            for x in 1..self.points.x {
                let lower = [(x - 1, y - 1), (x, y - 1), (x, y)];
                let upper = [(x - 1, y - 1), (x, y), (x - 1, y)];
                for corners in [lower, upper] {
                    let values = corners.map(|corner| opacities[corner][0]);
                    if values.iter().any(|&opacity| opacity > MIN_OPACITY) {
                        faces.face(corners.map(|(x, y)| self.point(x, y)), COLOR, values);
                    }
                }
            }
        }
    }
}
