//! Overlays that are not defects: boxes, normals, heat maps and section caps.

use crate::gpu::{DepthMode, ModelPass, Overlay, OverlayBuilder, Ramp, Rgba};
use crate::support::ByIdentity;
use crate::theme;
use egui::Color32;

use meshloupe_core::base::{Progress, Result};
use meshloupe_core::geometry::{Bounds, triangle};
use meshloupe_core::measure::Feature;
use meshloupe_core::model::{Model, ScalarField};
use meshloupe_core::slice::{Plane, Section};
use std::collections::BTreeSet;

pub(super) fn faded(color: Color32, opacity: f64) -> Rgba {
    [color.r(), color.g(), color.b(), (opacity * 255.0) as u8]
}

pub fn boxes(boxes: &[Bounds], color: Color32) -> ByIdentity<Overlay> {
    let mut lines = OverlayBuilder::around(boxes.iter().copied().collect());
    boxes
        .iter()
        .flat_map(Bounds::edges)
        .for_each(|ends| lines.line(ends, faded(color, 0.7), 1.2));
    lines.finish(DepthMode::Backdrop, None)
}

/// A short line out of each face; on a large model, out of an even sample of them.
pub fn normals(model: &Model, hidden: &BTreeSet<usize>, color: Color32) -> ByIdentity<Overlay> {
    const MOST: usize = 20_000;
    let mut lines = OverlayBuilder::around(model.bounds());
    let (stride, length) = (
        model.triangle_count().div_ceil(MOST).max(1),
        model.bounds().diagonal() * 0.02,
    );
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
            lines.line(
                [start, start + normal.normalize_or_zero() * length],
                faded(color, 0.9),
                1.2,
            );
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
    caps.section(
        section,
        theme::SECTION_CAP.to_array(),
        theme::SECTION_EDGE,
        1.5,
    );
    caps.finish(DepthMode::Cap, None)
}

/// The caps of a cut through what is shown, each body in its own colour.
pub fn section(
    ModelPass {
        model,
        meshes,
        hidden,
        ..
    }: &ModelPass,
    plane: Plane,
) -> Result<Vec<ByIdentity<Overlay>>> {
    let (is_shown, progress) = (
        |placement, triangle| !hidden.contains(&model.part_of(placement, triangle)),
        Progress::default(),
    );
    let mut colored = OverlayBuilder::around(model.bounds());
    for color in meshes.bodies.all() {
        let has_it = |placement, triangle| {
            is_shown(placement, triangle)
                && meshes.bodies.of_triangle(model, placement, triangle) == Some(color)
        };
        for cap in Section::new(model, plane, has_it, &progress)?.caps {
            colored.face(cap, color.cap, [0.0; 3]);
        }
    }
    Ok(vec![
        caps(
            &Section::new(model, plane, is_shown, &progress)?,
            model.bounds(),
        ),
        colored.finish(DepthMode::OnCap, None),
    ])
}

/// What is measured, or would be.
pub fn features(features: &[Feature], bounds: Bounds, color: Color32) -> ByIdentity<Overlay> {
    let mut marks = OverlayBuilder::around(bounds);
    for feature in features {
        feature
            .faces()
            .iter()
            .for_each(|&face| marks.face(face, faded(color, 0.3), [0.0; 3]));
        feature
            .outline()
            .iter()
            .for_each(|&ends| marks.line(ends, color.to_array(), 2.5));
        if feature.faces().is_empty() && feature.outline().len() != 1
            || feature.readings().is_empty()
        {
            marks.dot(feature.position(), color.to_array(), 8.0);
        }
    }
    marks.finish(DepthMode::OnSurface, None)
}
