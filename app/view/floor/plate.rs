//! The printer's bed, and the cage that shows its build volume.

use super::standing_bounds;
use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::{ByIdentity, wording};
use crate::theme::Palette;
use crate::view::overlays::faded;
use egui::Color32;
use glam::{DVec2, DVec3, Vec3Swizzles};
use meshloupe_core::check::Printer;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;

/// The side of a square on a bed of up to a metre.
const PLATE_GRID_MM: f64 = 10.0;
/// A larger bed gets larger squares, so that it has at most this many along a side.
const MAX_SQUARES: f64 = 100.0;
/// The cage has at most this many uprights, however many corners the bed has.
const MAX_UPRIGHTS: usize = 4;

const BED_OPACITY: f32 = 0.92;
const EXCLUDED_AREA_OPACITY: f32 = 0.4;
const FIFTH_LINE_OPACITY: f64 = 0.32;
const LINE_OPACITY: f64 = 0.13;
const BED_EDGE_OPACITY: f64 = 0.8;
const CAGE_OPACITY: f64 = 0.22;

/// Returns the printer's build volume for each plate, centred under that plate's parts.
pub fn build_volumes(model: &Model, size: DVec3) -> Vec<Bounds> {
    let mut volumes = Vec::new();
    for members in &model.plates() {
        let parts = standing_bounds(model, members);
        let min = (parts.centre().xy() - size.xy() / 2.0).extend(parts.min.z);
        volumes.push(Bounds {
            min,
            max: min + size,
        });
    }
    volumes
}

/// Returns the name of each plate that has a placement for which `is_shown` holds, at the middle of its front edge.
pub fn plate_names(
    model: &Model,
    printer: &Printer,
    is_shown: impl Fn(usize) -> bool,
) -> Vec<(DVec3, String)> {
    let named = |members: &Vec<usize>| {
        let name = model.plate_name(members.iter().copied().find(|&index| is_shown(index))?)?;
        let parts = standing_bounds(model, members);
        let depth = printer.build_volume_mm.unwrap_or(parts.size()).y;
        let front = parts.centre().with_z(parts.min.z) - DVec3::Y * depth / 2.0;
        Some((front, wording::printable(name)))
    };
    model.plates().iter().filter_map(named).collect()
}

/// Returns the side of the squares on a bed of this size, in mm. It is a power of ten.
pub fn plate_grid_step(size: DVec3) -> f64 {
    let min_step = size.xy().max_element() / MAX_SQUARES;
    PLATE_GRID_MM.max(10_f64.powf(min_step.log10().ceil()))
}

/// Draws each plate's bed in its true shape, with its excluded areas and the volume above it. It
/// draws nothing for a printer without a build volume.
pub fn plates(model: &Model, printer: &Printer, palette: &Palette) -> Vec<ByIdentity<Overlay>> {
    let Some(size) = printer.build_volume_mm else {
        return Vec::new();
    };
    let outline = if printer.bed_outline_mm.len() < 3 {
        rectangle([DVec2::ZERO, size.xy()])
    } else {
        printer.bed_outline_mm.clone()
    };
    let volumes = build_volumes(model, size);
    let bounds: Bounds = volumes.iter().copied().collect();
    let mut bed = OverlayBuilder::around(bounds);
    let mut cage = OverlayBuilder::around(bounds);
    for volume in volumes {
        let plate = Plate {
            volume,
            outline: &outline,
            palette,
        };
        plate.fill(&mut bed, &outline, palette.plate, BED_OPACITY);
        for &area in &printer.excluded_areas_mm {
            plate.fill(
                &mut bed,
                &rectangle(area),
                palette.weak,
                EXCLUDED_AREA_OPACITY,
            );
        }
        plate.add_grid(&mut bed, size);
        plate.add_cage(&mut cage);
    }
    vec![
        bed.finish(DepthMode::Floor, None),
        cage.finish(DepthMode::Backdrop, None),
    ]
}

struct Plate<'a> {
    volume: Bounds,
    /// The bed's corners, relative to the volume's lowest corner.
    outline: &'a [DVec2],
    palette: &'a Palette,
}

impl Plate<'_> {
    fn on_bed(&self, point: DVec2) -> DVec3 {
        self.volume.min + point.extend(0.0)
    }

    /// Fills a convex polygon with a fan of triangles.
    fn fill(&self, bed: &mut OverlayBuilder, polygon: &[DVec2], color: Color32, opacity: f32) {
        for pair in polygon[1..].windows(2) {
            let corners = [polygon[0], pair[0], pair[1]].map(|corner| self.on_bed(corner));
            bed.face(corners, color.to_array(), [opacity; 3]);
        }
    }

    fn add_grid(&self, bed: &mut OverlayBuilder, size: DVec3) {
        let step = plate_grid_step(size);
        for axis in 0..2 {
            for line in 1..(size[axis] / step).ceil() as usize {
                let Some(ends) = chord(self.outline, axis, line as f64 * step) else {
                    continue;
                };
                let opacity = if line % 5 == 0 {
                    FIFTH_LINE_OPACITY
                } else {
                    LINE_OPACITY
                };
                let color = faded(self.palette.weak, opacity);
                bed.line(ends.map(|end| self.on_bed(end)), color, 1.0);
            }
        }
    }

    /// Adds the bed's edge, the same outline at the top of the volume, and uprights between them.
    fn add_cage(&self, cage: &mut OverlayBuilder) {
        let faint = faded(self.palette.weak, CAGE_OPACITY);
        let top = self.volume.max.z;
        for (index, side) in sides(self.outline).enumerate() {
            let ends = side.map(|end| self.on_bed(end));
            cage.line(ends, faded(self.palette.weak, BED_EDGE_OPACITY), 1.5);
            cage.line(ends.map(|end| end.with_z(top)), faint, 1.0);
            if index % self.outline.len().div_ceil(MAX_UPRIGHTS) == 0 {
                cage.line([ends[0], ends[0].with_z(top)], faint, 1.0);
            }
        }
    }
}

fn rectangle([low, high]: [DVec2; 2]) -> Vec<DVec2> {
    vec![low, low.with_x(high.x), high, high.with_x(low.x)]
}

fn sides(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    let next_corners = corners.iter().cycle().skip(1);
    corners
        .iter()
        .zip(next_corners)
        .map(|(&from, &to)| [from, to])
}

/// Returns where the line at `position` along an axis enters and leaves a convex outline.
fn chord(outline: &[DVec2], axis: usize, position: f64) -> Option<[DVec2; 2]> {
    let mut crossings = sides(outline)
        .filter(|[from, to]| (from[axis] < position) != (to[axis] < position))
        .map(|[from, to]| from.lerp(to, (position - from[axis]) / (to[axis] - from[axis])));
    Some([crossings.next()?, crossings.next()?])
}
