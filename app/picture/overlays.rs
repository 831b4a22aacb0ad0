//! Overlays that are not defects: the grid, boxes, normals, heat maps and section caps.

use super::{Palette, theme};
use crate::render::{DepthMode, Overlay, OverlayBuilder, Ramp, Rgba};
use crate::support::ByIdentity;
use egui::Color32;
use glam::{DVec2, DVec3, Vec3Swizzles};
use meshloupe_core::geometry::{Bounds, triangle};
use meshloupe_core::model::{Model, ScalarField};
use meshloupe_core::slice::Section;
use std::collections::BTreeSet;

fn faded(color: Color32, opacity: f64) -> Rgba {
    [color.r(), color.g(), color.b(), (opacity * 255.0) as u8]
}

/// A power of ten, in mm, that gives the part between 3 and 30 squares.
pub fn grid_step(bounds: Bounds) -> f64 {
    10_f64.powf((bounds.size().max_element().max(1e-9) / 3.0).log10().floor())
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
                if axis == 0 { DVec2::new(offset, along) } else { DVec2::new(along, offset) }
            };
            let (color, strength) = match number {
                0.0 => (theme::AXES[1 - axis], 0.6),
                _ if number % 10.0 == 0.0 => (palette.weak, 0.38),
                _ => (palette.weak, 0.2),
            };
            for piece in (0..PIECES).map(|piece| piece as f64) {
                let fade = (2.2 * (1.0 - point(piece + 0.5).length() / radius)).clamp(0.0, 1.0);
                let blended = palette.viewport.lerp_to_gamma(color, (strength * fade) as f32);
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

pub fn boxes(boxes: &[Bounds], color: Color32) -> ByIdentity<Overlay> {
    let mut lines = OverlayBuilder::around(boxes.iter().copied().collect());
    boxes.iter().flat_map(Bounds::edges).for_each(|ends| lines.line(ends, faded(color, 0.7), 1.2));
    lines.finish(DepthMode::Backdrop, None)
}

/// The printer's build volume, centred under each plate's parts.
pub fn build_volumes(model: &Model, size: DVec3) -> Vec<Bounds> {
    let volume = |members: &Vec<usize>| {
        let parts: Bounds = members.iter().map(|&index| model.placements()[index].bounds).collect();
        let bed = members.iter().map(|&index| model.placements()[index].bed_mm).fold(f64::INFINITY, f64::min);
        let min = (parts.centre().xy() - size.xy() / 2.0).extend(bed);
        Bounds { min, max: min + size }
    };
    model.plates().iter().map(volume).collect()
}

/// A short line out of each face; on a large model, out of an even sample of them.
pub fn normals(model: &Model, hidden: &BTreeSet<usize>, color: Color32) -> ByIdentity<Overlay> {
    const MOST: usize = 20_000;
    let mut lines = OverlayBuilder::around(model.bounds());
    let (stride, length) = (model.triangle_count().div_ceil(MOST).max(1), model.bounds().diagonal() * 0.02);
    for (index, placement) in model.counted() {
        let mesh = model.shape(index).mesh();
        for id in mesh
            .triangle_ids()
            .skip(index % stride)
            .step_by(stride)
            .filter(|&id| !hidden.contains(&model.part_of(index, id)))
        {
            let (start, normal) = (
                placement.to_world(triangle::centroid(mesh.points(id))),
                placement.normal_matrix() * triangle::cross(mesh.points(id)),
            );
            lines.line([start, start + normal.normalize_or_zero() * length], faded(color, 0.9), 1.2);
        }
    }
    lines.finish(DepthMode::OnSurface, None)
}

pub fn heat_map(
    field: &ScalarField,
    bounds: Bounds,
    hidden: &BTreeSet<usize>,
    ramp: Ramp,
) -> ByIdentity<Overlay> {
    let mut faces = OverlayBuilder::around(bounds);
    field
        .iter()
        .filter(|patch| !hidden.contains(&(patch.part as usize)))
        .for_each(|patch| faces.face(patch.corners, [255; 4], patch.values_mm));
    faces.finish(DepthMode::OnSurface, Some(ramp))
}

pub fn caps(section: &Section, bounds: Bounds) -> ByIdentity<Overlay> {
    let mut caps = OverlayBuilder::around(bounds);
    caps.section(section, theme::SECTION_CAP.to_array(), theme::SECTION_EDGE, 1.5);
    caps.finish(DepthMode::Cap, None)
}
