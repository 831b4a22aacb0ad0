//! What egui paints over the 3D picture: pins, labels, the axes and the legend. Its sizes are in
//! points.

use super::{Focus, Pin, ViewContents, dimensions, pins};
use crate::gpu::Camera;
use crate::theme::{self, Palette, SMALL};
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, pos2, vec2};
use glam::{DVec2, DVec3};
use meshloupe_core::base::readable;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::scene::Role;

/// The colour of text and outlines on a bright mark, in both themes.
pub(super) const INK: Color32 = Color32::from_rgb(16, 18, 22);
/// The space on each side of a label's text.
pub(super) const LABEL_PADDING: Vec2 = vec2(6.0, 3.0);
const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
/// More labels on helper volumes than this would bury the model.
const MAX_HELPER_LABELS: usize = 24;
/// An edge of the model's box that looks shorter than this gets no label.
const MIN_LABELLED_EDGE: f32 = 30.0;
/// In a narrower view the legend goes above the grid's label.
const NARROW_VIEW_WIDTH: f32 = 420.0;

const CALLOUT_PADDING: Vec2 = vec2(10.0, 7.0);
/// The space between a callout's title and its detail.
const CALLOUT_LINE_GAP: f32 = 2.0;
const MAX_CALLOUT_WIDTH: f32 = 300.0;
/// A callout floats this far above its place's box.
const CALLOUT_GAP: f32 = 26.0;
/// The top of that box counts as at most this far above the place's position, so the callout stays near it.
const MAX_CALLOUT_RISE: f32 = 150.0;

/// Converts a point of the view to the screen. It undoes [`in_view`].
pub(super) fn in_rect(rect: Rect, at: DVec2) -> Pos2 {
    rect.center() + vec2(at.x as f32, -at.y as f32) * rect.height()
}

/// Converts a point of the screen to the view: from its middle, in units of its height, with Y up.
pub fn in_view(rect: Rect, at: Pos2) -> DVec2 {
    let offset = (at - rect.center()) / rect.height();
    DVec2::new(offset.x.into(), (-offset.y).into())
}

/// Returns where a point of the world shows on the screen, unless it is behind the eye.
pub fn to_screen(camera: &Camera, rect: Rect, point: DVec3) -> Option<Pos2> {
    camera.project(point).map(|at| in_rect(rect, at))
}

/// Returns where both ends of a line show on the screen, unless one is behind the eye.
pub(super) fn line_to_screen(
    camera: &Camera,
    rect: Rect,
    [from, to]: [DVec3; 2],
) -> Option<[Pos2; 2]> {
    Some([to_screen(camera, rect, from)?, to_screen(camera, rect, to)?])
}

/// Paints small text on a background, so that it reads over anything. Returns the area it covers.
pub fn label(painter: &Painter, palette: &Palette, at: Pos2, anchor: Align2, text: String) -> Rect {
    let galley = painter.layout_no_wrap(text, SMALL, palette.text);
    let area = anchor.anchor_size(at, galley.size() + 2.0 * LABEL_PADDING);
    painter.rect_filled(area, 5.0, palette.panel.gamma_multiply(0.92));
    painter.galley(area.min + LABEL_PADDING, galley, palette.text);
    area
}

/// Paints all of a view's annotations, and returns where the pins' heads are.
pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) -> Vec<(Pos2, Pin)> {
    let palette = contents.palette;
    if let Some(bounds) = contents.dimensioned {
        paint_box_sizes(contents, bounds, painter, rect);
    }
    for (point, name) in &contents.plate_names {
        if let Some(at) = to_screen(&contents.frame.camera, rect, *point) {
            label(
                painter,
                palette,
                at + vec2(0.0, 4.0),
                Align2::CENTER_TOP,
                name.clone(),
            );
        }
    }
    paint_helper_labels(contents, painter, rect);
    let heads = pins::paint(contents, painter, rect);
    dimensions::paint(contents, painter, rect);
    if let Some(focus) = &contents.focus {
        paint_callout(contents, painter, rect, focus);
    }
    if contents.has_axes {
        let origin = rect.left_bottom() + vec2(40.0, -40.0);
        paint_axes(&contents.frame.camera, painter, origin);
    }
    if let Some(step) = contents.grid_mm {
        let text = format!("Grid {}", readable::length(step));
        let beside_axes = rect.left_bottom() + vec2(80.0, -10.0);
        label(painter, palette, beside_axes, Align2::LEFT_BOTTOM, text);
    }
    if let Some(legend) = &contents.legend {
        let is_narrow = rect.width() < NARROW_VIEW_WIDTH;
        let margin = vec2(10.0, if is_narrow { 38.0 } else { 10.0 });
        legend.paint(painter, palette, rect.right_bottom() - margin);
    }
    heads
}

/// Paints a card that describes the place in focus, with a line to it.
fn paint_callout(contents: &ViewContents, painter: &Painter, rect: Rect, focus: &Focus) {
    let camera = &contents.frame.camera;
    let palette = contents.palette;
    let Some(at) = to_screen(camera, rect, focus.position).filter(|at| rect.contains(*at)) else {
        return;
    };
    let title = painter.layout_no_wrap(focus.title.clone(), theme::bold(13.0), palette.text);
    let wrap_width = (rect.width() - 40.0).min(MAX_CALLOUT_WIDTH);
    let detail = painter.layout(focus.detail.clone(), SMALL, palette.weak, wrap_width);
    let mut text_size = vec2(title.size().x.max(detail.size().x), title.size().y);
    if !focus.detail.is_empty() {
        text_size.y += detail.size().y + CALLOUT_LINE_GAP;
    }
    let card = place_callout(camera, rect, focus, at, text_size + 2.0 * CALLOUT_PADDING);

    let border = Stroke::new(1.5, focus.color);
    painter.line_segment([at, card.clamp(at)], border);
    painter.circle(at, 3.5, focus.color, Stroke::new(1.0, INK));
    painter.rect(card, 6.0, palette.panel, border, StrokeKind::Inside);
    let below_title = CALLOUT_PADDING.y + CALLOUT_LINE_GAP + title.size().y;
    let detail_at = card.min + vec2(CALLOUT_PADDING.x, below_title);
    painter.galley(detail_at, detail, palette.weak);
    painter.galley(card.min + CALLOUT_PADDING, title, palette.text);
}

/// Puts a card of this size above the place, which is `at` this point of the screen, and then moves it into the view.
fn place_callout(camera: &Camera, rect: Rect, focus: &Focus, at: Pos2, size: Vec2) -> Rect {
    let mut top = at.y;
    for corner in focus.bounds.corners() {
        if let Some(corner) = to_screen(camera, rect, corner) {
            top = top.min(corner.y);
        }
    }
    let bottom = top.max(at.y - MAX_CALLOUT_RISE) - CALLOUT_GAP;
    let card = Align2::CENTER_BOTTOM.anchor_size(pos2(at.x, bottom), size);
    let room = rect.shrink(8.0);
    card.translate((room.min - card.min).max(Vec2::ZERO) + (room.max - card.max).min(Vec2::ZERO))
}

/// Writes each size of the model's box at the middle of an edge along it: the lowest edge in the
/// picture for X and Y, and the rightmost for Z.
fn paint_box_sizes(contents: &ViewContents, bounds: Bounds, painter: &Painter, rect: Rect) {
    for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
        let outward = |middle: &Pos2| if axis == 2 { middle.x } else { middle.y };
        let outermost = bounds
            .edges()
            .filter(|[from, to]| from[axis] != to[axis])
            .filter_map(|edge| line_to_screen(&contents.frame.camera, rect, edge))
            .filter(|[from, to]| from.distance(*to) > MIN_LABELLED_EDGE)
            .map(|[from, to]| from.lerp(to, 0.5))
            .max_by(|a, b| outward(a).total_cmp(&outward(b)));
        if let Some(at) = outermost {
            let size = readable::significant(bounds.size()[axis], 4);
            let text = format!("{name} {size} mm");
            label(painter, contents.palette, at, Align2::CENTER_CENTER, text);
        }
    }
}

/// Writes the role of each volume that is not printed above it.
fn paint_helper_labels(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let model_pass = &contents.frame.solid;
    let helpers = model_pass
        .model
        .placements()
        .iter()
        .enumerate()
        .filter(|(index, placement)| !placement.counted && !model_pass.hidden.contains(index));
    for (_, placement) in helpers.take(MAX_HELPER_LABELS) {
        let top = placement.bounds.centre().with_z(placement.bounds.max.z);
        let Some(at) = to_screen(&contents.frame.camera, rect, top) else {
            continue;
        };
        let text = match placement.role {
            Role::Printed => "not printed",
            role => role.name(),
        };
        label(
            painter,
            contents.palette,
            at,
            Align2::CENTER_BOTTOM,
            text.into(),
        );
    }
}

fn paint_axes(camera: &Camera, painter: &Painter, origin: Pos2) {
    let seen = camera.axes().transpose();
    let mut back_to_front = [0, 1, 2];
    back_to_front.sort_by(|&a, &b| seen.col(a).z.total_cmp(&seen.col(b).z));
    for axis in back_to_front {
        let tip = origin + vec2(seen.col(axis).x as f32, -seen.col(axis).y as f32) * 24.0;
        painter.line_segment([origin, tip], Stroke::new(2.0, theme::AXES[axis]));
        painter.circle_filled(tip, 7.5, theme::AXES[axis]);
        let font = theme::bold(10.0);
        painter.text(tip, Align2::CENTER_CENTER, AXIS_NAMES[axis], font, INK);
    }
}
