//! What the part stands on: a grid or the printer's plate, and a shadow.

use super::overlays::faded;
use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use crate::theme::Palette;
use glam::{DVec2, DVec3, Vec3Swizzles};
use image::{ImageBuffer, Luma};
use meshloupe_core::check::Printer;
use meshloupe_core::geometry::{Bounds, Ray};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

const PLATE_GRID_MM: f64 = 10.0;
/// Along the longer side of a single plate's shadow. Several plates share as many cells.
const SHADOW_CELLS: f64 = 96.0;

/// A power of ten, in mm, that gives the part between 3 and 30 squares.
pub fn grid_step(bounds: Bounds) -> f64 {
    10_f64.powf(
        (bounds.size().max_element().max(1e-9) / 3.0)
            .log10()
            .floor(),
    )
}

/// Under the part, fading outwards, with the X and Y axes in their colours.
pub fn grid(bounds: Bounds, palette: &Palette) -> ByIdentity<Overlay> {
    const PIECES: usize = 12;
    let (step, centre) = (grid_step(bounds), bounds.centre().xy());
    let radius = (bounds.size().xy().length() * 0.8).max(bounds.size().z * 0.55) + 1.5 * step;
    let mut lines = OverlayBuilder::around(bounds);
    for axis in 0..2 {
        let first = ((centre[axis] - radius) / step).ceil();
        for number in (0..(2.0 * radius / step).ceil() as usize).map(|line| first + line as f64) {
            let offset = number * step - centre[axis];
            let half = (radius * radius - offset * offset).max(0.0).sqrt();
            let point = |piece: f64| {
                let along = half * (2.0 * piece / PIECES as f64 - 1.0);
                if axis == 0 {
                    DVec2::new(offset, along)
                } else {
                    DVec2::new(along, offset)
                }
            };
            let (color, strength) = match number {
                0.0 => (theme::AXES[1 - axis], 0.6),
                _ if number % 10.0 == 0.0 => (palette.weak, 0.38),
                _ => (palette.weak, 0.2),
            };
            for piece in (0..PIECES).map(|piece| piece as f64) {
                let fade = (2.2 * (1.0 - point(piece + 0.5).length() / radius)).clamp(0.0, 1.0);
                let blended = palette
                    .viewport
                    .lerp_to_gamma(color, (strength * fade) as f32);
                lines.line(
                    [piece, piece + 1.0].map(|end| (centre + point(end)).extend(bounds.min.z)),
                    blended.to_array(),
                    1.0,
                );
            }
        }
    }
    lines.finish(DepthMode::Floor, None)
}

/// The printer's build volume, centred under each plate's parts.
pub fn build_volumes(model: &Model, size: DVec3) -> Vec<Bounds> {
    let volume = |members: &Vec<usize>| {
        let parts = standing_bounds(model, members);
        let min = (parts.centre().xy() - size.xy() / 2.0).extend(parts.min.z);
        Bounds {
            min,
            max: min + size,
        }
    };
    model.plates().iter().map(volume).collect()
}

/// The box round some placements, from their bed up.
fn standing_bounds(model: &Model, members: &[usize]) -> Bounds {
    let placements = members.iter().map(|&index| &model.placements()[index]);
    let parts: Bounds = placements
        .clone()
        .map(|placement| placement.bounds)
        .collect();
    let bed = placements
        .map(|placement| placement.bed_mm)
        .fold(f64::INFINITY, f64::min);
    Bounds {
        min: parts.min.with_z(bed),
        ..parts
    }
}

fn rectangle([low, high]: [DVec2; 2]) -> Vec<DVec2> {
    vec![low, low.with_x(high.x), high, high.with_x(low.x)]
}

fn sides(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    corners
        .iter()
        .zip(corners.iter().cycle().skip(1))
        .map(|(&from, &to)| [from, to])
}

/// Where the line at `position` along an axis enters and leaves a convex outline.
fn chord(outline: &[DVec2], axis: usize, position: f64) -> Option<[DVec2; 2]> {
    let mut crossings = sides(outline)
        .filter(|[from, to]| (from[axis] < position) != (to[axis] < position))
        .map(|[from, to]| from.lerp(to, (position - from[axis]) / (to[axis] - from[axis])));
    Some([crossings.next()?, crossings.next()?])
}

/// Coarser on a bed of more than a metre, so that its lines stay few.
pub fn plate_grid_step(size: DVec3) -> f64 {
    PLATE_GRID_MM.max(10_f64.powf((size.xy().max_element() / 100.0).log10().ceil()))
}

/// The bed in its own shape, with its excluded areas and the volume above it. Empty for a printer without one.
pub fn plates(model: &Model, printer: &Printer, palette: &Palette) -> Vec<ByIdentity<Overlay>> {
    let Some(size) = printer.build_volume_mm else {
        return Vec::new();
    };
    let outline = match printer.bed_outline_mm.len() {
        ..3 => rectangle([DVec2::ZERO, size.xy()]),
        _ => printer.bed_outline_mm.clone(),
    };
    let volumes = build_volumes(model, size);
    let [mut bed, mut cage] =
        [(); 2].map(|()| OverlayBuilder::around(volumes.iter().copied().collect()));
    let step = plate_grid_step(size);
    for volume in volumes {
        let on_bed = |point: DVec2| volume.min + point.extend(0.0);
        let mut fill = |corners: &[DVec2], color: egui::Color32, opacity: f32| {
            for pair in corners[1..].windows(2) {
                bed.face(
                    [corners[0], pair[0], pair[1]].map(on_bed),
                    color.to_array(),
                    [opacity; 3],
                );
            }
        };
        fill(&outline, palette.plate, 0.92);
        for &area in &printer.excluded_areas_mm {
            fill(&rectangle(area), palette.weak, 0.4);
        }
        for (axis, line) in (0..2)
            .flat_map(|axis| (1..(size[axis] / step).ceil() as usize).map(move |line| (axis, line)))
        {
            if let Some(ends) = chord(&outline, axis, line as f64 * step) {
                bed.line(
                    ends.map(on_bed),
                    faded(palette.weak, if line % 5 == 0 { 0.32 } else { 0.13 }),
                    1.0,
                );
            }
        }
        for (index, ends) in sides(&outline).map(|ends| ends.map(on_bed)).enumerate() {
            let faint = faded(palette.weak, 0.22);
            cage.line(ends, faded(palette.weak, 0.8), 1.5);
            cage.line(ends.map(|end| end.with_z(volume.max.z)), faint, 1.0);
            if index % outline.len().div_ceil(4) == 0 {
                cage.line([ends[0], ends[0].with_z(volume.max.z)], faint, 1.0);
            }
        }
    }
    vec![
        bed.finish(DepthMode::Floor, None),
        cage.finish(DepthMode::Backdrop, None),
    ]
}

/// A soft shadow on the bed, darkest where the part is nearest above it.
pub fn shadow(model: &Model, hidden: &BTreeSet<usize>, darkest: f32) -> ByIdentity<Overlay> {
    let (mut faces, plates) = (OverlayBuilder::around(model.bounds()), model.plates());
    let is_shown = |placement: usize, triangle| {
        model.placements()[placement].counted
            && !hidden.contains(&model.part_of(placement, triangle))
    };
    for members in &plates {
        let parts = standing_bounds(model, members);
        let width = parts.size().xy().max_element();
        let area = parts.grown(width * 0.2);
        let cell = area.size().xy().max_element()
            / (SHADOW_CELLS / (plates.len() as f64).sqrt()).max(32.0);
        if !cell.is_normal() {
            continue;
        }
        let cells = (area.size().xy() / cell).ceil().as_uvec2() + 1;
        let at = |x: u32, y: u32| {
            (area.min.xy() + DVec2::new(x.into(), y.into()) * cell).extend(parts.min.z)
        };
        let heights: ImageBuffer<Luma<f32>, Vec<f32>> =
            ImageBuffer::from_fn(cells.x, cells.y, |x, y| {
                let above = model.pick(
                    &Ray {
                        origin: at(x, y),
                        direction: DVec3::Z,
                    },
                    -cell..f64::INFINITY,
                    is_shown,
                );
                Luma([above.map_or(f64::INFINITY, |hit| {
                    (hit.point.z - parts.min.z).max(0.0) / width
                }) as f32])
            });
        // A tight shadow where it touches, and a wide one from all that is near.
        let [tight, wide] = [(0.03, 0.012), (0.5, 0.05)].map(|(reach, softness): (f32, f64)| {
            let cover = ImageBuffer::from_fn(cells.x, cells.y, |x, y| {
                Luma([(-heights[(x, y)][0] / reach).exp()])
            });
            image::imageops::blur(&cover, (softness * width / cell).max(0.7) as f32)
        });
        let opacity =
            |[x, y]: [u32; 2]| darkest * (0.5 * tight[(x, y)][0] + 0.7 * wide[(x, y)][0]).min(1.0);
        for (x, y) in (1..cells.y).flat_map(|y| (1..cells.x).map(move |x| (x, y))) {
            for corners in [
                [[x - 1, y - 1], [x, y - 1], [x, y]],
                [[x - 1, y - 1], [x, y], [x - 1, y]],
            ] {
                if corners.iter().any(|&corner| opacity(corner) > 0.004) {
                    faces.face(
                        corners.map(|[x, y]| at(x, y)),
                        [6, 8, 14, 255],
                        corners.map(opacity),
                    );
                }
            }
        }
    }
    faces.finish(DepthMode::Shadow, None)
}
