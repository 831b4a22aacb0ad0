//! Overlays that are not defects: boxes, normals, heat maps and section caps.

use crate::gpu::{DepthMode, ModelPass, Overlay, OverlayBuilder, Ramp, Rgba};
use crate::support::ByIdentity;
use crate::theme;
use egui::Color32;
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::geometry::{Bounds, triangle};
use meshloupe_core::measure::{Feature, Hole};
use meshloupe_core::model::{Model, ScalarField};
use meshloupe_core::slice::{Plane, Section};
use std::collections::BTreeSet;

/// A larger model shows the normals of an even sample of about this many faces.
const MAX_NORMALS: usize = 20_000;
/// A normal's length, as a fraction of the model's diagonal.
const NORMAL_LENGTH_FRACTION: f64 = 0.02;

pub(super) fn faded(color: Color32, opacity: f64) -> Rgba {
    [color.r(), color.g(), color.b(), (opacity * 255.0) as u8]
}

/// Draws the edges of the boxes.
pub fn boxes(boxes: &[Bounds], color: Color32) -> ByIdentity<Overlay> {
    let mut lines = OverlayBuilder::around(boxes.iter().copied().collect());
    for ends in boxes.iter().flat_map(Bounds::edges) {
        lines.line(ends, faded(color, 0.7), 1.2);
    }
    lines.finish(DepthMode::Backdrop, None)
}

/// Draws a short line out of each face or, on a large model, out of an even sample of them.
pub fn normals(model: &Model, hidden: &BTreeSet<usize>, color: Color32) -> ByIdentity<Overlay> {
    let mut lines = OverlayBuilder::around(model.bounds());
    let stride = model.triangle_count().div_ceil(MAX_NORMALS).max(1);
    let length = model.bounds().diagonal() * NORMAL_LENGTH_FRACTION;
    for (index, placement) in model.counted() {
        let mesh = model.shape(index).mesh();
        // Each placement starts at another triangle, so that many small ones are thinned out too.
        for id in mesh.triangle_ids().skip(index % stride).step_by(stride) {
            if hidden.contains(&model.part_of(index, id)) {
                continue;
            }
            let corners = mesh.points(id);
            let start = placement.to_world(triangle::centroid(corners));
            let normal = placement.normal_matrix() * triangle::cross(corners);
            let end = start + normal.normalize_or_zero() * length;
            lines.line([start, end], faded(color, 0.9), 1.2);
        }
    }
    lines.finish(DepthMode::OnSurface, None)
}

/// Colours the surface by the field's values.
pub fn heat_map(
    field: &ScalarField,
    bounds: Bounds,
    hidden: &BTreeSet<usize>,
    ramp: Ramp,
) -> ByIdentity<Overlay> {
    let mut faces = OverlayBuilder::around(bounds);
    for patch in field.iter() {
        if !hidden.contains(&(patch.part as usize)) {
            faces.face(patch.corners, [255; 4], patch.values_mm);
        }
    }
    faces.finish(DepthMode::OnSurface, Some(ramp))
}

/// Draws a section's faces and outline in the theme's colours.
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

/// Draws the caps of a cut through what is shown. All get the theme's colour first, and then each body that has a
/// colour of its own is painted over in that.
pub fn section(model_pass: &ModelPass, plane: Plane) -> Result<Vec<ByIdentity<Overlay>>> {
    let ModelPass {
        model,
        meshes,
        hidden,
        ..
    } = model_pass;
    let progress = Progress::default();
    let is_shown = |placement, triangle| !hidden.contains(&model.part_of(placement, triangle));
    let color_of = |placement, triangle| meshes.bodies.of_triangle(model, placement, triangle);
    let mut colored = OverlayBuilder::around(model.bounds());
    for color in meshes.bodies.all() {
        let has_color =
            |placement, id| is_shown(placement, id) && color_of(placement, id) == Some(color);
        for cap in Section::new(model, plane, has_color, &progress)?.caps {
            colored.face(cap, color.cap, [0.0; 3]);
        }
    }
    let whole = Section::new(model, plane, is_shown, &progress)?;
    Ok(vec![
        caps(&whole, model.bounds()),
        colored.finish(DepthMode::OnCap, None),
    ])
}

/// Highlights features that are measured, or that would be on a click.
pub fn features(features: &[Feature], bounds: Bounds, color: Color32) -> ByIdentity<Overlay> {
    let mut marks = OverlayBuilder::around(bounds);
    for feature in features {
        for &face in feature.faces().iter() {
            marks.face(face, faded(color, 0.3), [0.0; 3]);
        }
        for &ends in feature.outline().iter() {
            marks.line(ends, color.to_array(), 2.5);
        }
        // A feature without faces gets a dot too, unless it is a straight edge. So does a point, which has no readings.
        let is_face_or_edge = !feature.faces().is_empty() || feature.outline().len() == 1;
        if !is_face_or_edge || feature.readings().is_empty() {
            marks.dot(feature.position(), color.to_array(), 8.0);
        }
    }
    marks.finish(DepthMode::OnSurface, None)
}

/// Lights the walls of holes, so that they show through the part too.
pub fn holes(holes: &[Hole], model: &Model, color: Color32) -> ByIdentity<Overlay> {
    let mut marks = OverlayBuilder::around(model.bounds());
    for face in holes.iter().flat_map(|hole| hole.faces(model)) {
        marks.face(face, faded(color, 0.85), [0.0; 3]);
    }
    marks.finish(DepthMode::ThroughSurface, None)
}
