//! What is painted over the 3D picture: pins, labels, the axes and the legend.

use super::{Focus, Glyph, Legend, Pin, ViewContents, pins};
use crate::gpu::Camera;
use crate::theme;
use crate::theme::Palette;
use crate::theme::SMALL;
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};
use glam::{DVec2, DVec3};
use meshloupe_core::base::readable;
use meshloupe_core::scene::Role;

const MAX_HELPER_LABELS: usize = 24;
pub(super) const INK: Color32 = Color32::from_rgb(16, 18, 22);

pub(super) fn in_rect(rect: Rect, at: DVec2) -> Pos2 {
    rect.center() + vec2(at.x as f32, -at.y as f32) * rect.height()
}

/// A point of the view, from its middle in units of its height, with Y up.
pub fn in_view(rect: Rect, at: Pos2) -> DVec2 {
    let offset = (at - rect.center()) / rect.height();
    DVec2::new(offset.x.into(), (-offset.y).into())
}

pub fn to_screen(camera: &Camera, rect: Rect, point: DVec3) -> Option<Pos2> {
    camera.project(point).map(|at| in_rect(rect, at))
}

/// Small text on a plate, so that it reads over anything.
pub fn label(painter: &Painter, palette: &Palette, at: Pos2, anchor: Align2, text: String) -> Rect {
    let galley = painter.layout_no_wrap(text, SMALL, palette.text);
    let plate = anchor.anchor_size(at, galley.size() + vec2(12.0, 6.0));
    painter.rect_filled(plate, 5.0, palette.panel.gamma_multiply(0.92));
    painter.galley(plate.min + vec2(6.0, 3.0), galley, palette.text);
    plate
}

pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) -> Vec<(Pos2, Pin)> {
    if contents.has_dimensions {
        dimensions(contents, painter, rect);
    }
    helper_labels(contents, painter, rect);
    let heads = pins::paint(contents, painter, rect);
    super::dimensions::paint(contents, painter, rect);
    if let Some(focus) = &contents.focus {
        callout(contents, painter, rect, focus);
    }
    if contents.has_axes {
        axes(contents, painter, rect.left_bottom() + vec2(40.0, -40.0));
    }
    if let Some(step) = contents.grid_mm {
        let text = format!("Grid {}", readable::length(step));
        label(
            painter,
            contents.palette,
            rect.left_bottom() + vec2(80.0, -10.0),
            Align2::LEFT_BOTTOM,
            text,
        );
    }
    if let Some(shown) = &contents.legend {
        // In a narrow view it goes above the grid's label.
        legend(
            contents.palette,
            painter,
            rect.right_bottom() - vec2(10.0, if rect.width() < 420.0 { 38.0 } else { 10.0 }),
            shown,
        );
    }
    heads
}

fn callout(contents: &ViewContents, painter: &Painter, rect: Rect, focus: &Focus) {
    let (camera, palette) = (&contents.frame.camera, contents.palette);
    let Some(at) = to_screen(camera, rect, focus.position).filter(|at| rect.contains(*at)) else {
        return;
    };
    let title = painter.layout_no_wrap(focus.title.clone(), theme::bold(13.0), palette.text);
    let detail = painter.layout(
        focus.detail.clone(),
        SMALL,
        palette.weak,
        (rect.width() - 40.0).min(300.0),
    );
    let detail_height = if focus.detail.is_empty() {
        0.0
    } else {
        detail.size().y + 2.0
    };
    let size = vec2(
        title.size().x.max(detail.size().x) + 20.0,
        title.size().y + detail_height + 14.0,
    );
    let top = focus
        .bounds
        .corners()
        .iter()
        .filter_map(|&corner| to_screen(camera, rect, corner))
        .fold(at.y, |top, corner| top.min(corner.y));
    let card = Align2::CENTER_BOTTOM.anchor_size(pos2(at.x, top.max(at.y - 150.0) - 26.0), size);
    let room = rect.shrink(8.0).with_min_y(rect.top() + 8.0);
    let card = card
        .translate((room.min - card.min).max(Vec2::ZERO) + (room.max - card.max).min(Vec2::ZERO));
    painter.line_segment([at, card.clamp(at)], Stroke::new(1.5, focus.color));
    painter.circle(at, 3.5, focus.color, Stroke::new(1.0, INK));
    painter.rect(
        card,
        6.0,
        palette.panel,
        Stroke::new(1.5, focus.color),
        egui::StrokeKind::Inside,
    );
    painter.galley(
        card.min + vec2(10.0, 9.0 + title.size().y),
        detail,
        palette.weak,
    );
    painter.galley(card.min + vec2(10.0, 7.0), title, palette.text);
}

/// Each size at the middle of the edge along it that lies farthest out in the picture.
fn dimensions(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let (camera, bounds) = (&contents.frame.camera, contents.frame.solid.model.bounds());
    for axis in 0..3 {
        let on_screen = |[from, to]: [DVec3; 2]| {
            Some([to_screen(camera, rect, from)?, to_screen(camera, rect, to)?])
        };
        let edges = bounds
            .edges()
            .filter(|[from, to]| from[axis] != to[axis])
            .filter_map(on_screen)
            .filter(|[from, to]| from.distance(*to) > 30.0);
        let outward = |middle: &Pos2| if axis == 2 { middle.x } else { middle.y };
        if let Some(middle) = edges
            .map(|[from, to]| from.lerp(to, 0.5))
            .max_by(|a, b| outward(a).total_cmp(&outward(b)))
        {
            label(
                painter,
                contents.palette,
                middle,
                Align2::CENTER_CENTER,
                format!(
                    "{} {} mm",
                    ["X", "Y", "Z"][axis],
                    readable::significant(bounds.size()[axis], 4)
                ),
            );
        }
    }
}

fn helper_labels(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let model_pass = &contents.frame.solid;
    let helpers = model_pass
        .model
        .placements()
        .iter()
        .enumerate()
        .filter(|(index, placement)| !placement.counted && !model_pass.hidden.contains(index));
    for (_, placement) in helpers.take(MAX_HELPER_LABELS) {
        let role = placement.role;
        if let Some(at) = to_screen(
            &contents.frame.camera,
            rect,
            placement.bounds.centre().with_z(placement.bounds.max.z),
        ) {
            label(
                painter,
                contents.palette,
                at,
                Align2::CENTER_BOTTOM,
                if role == Role::Printed {
                    "not printed"
                } else {
                    role.name()
                }
                .into(),
            );
        }
    }
}

fn axes(contents: &ViewContents, painter: &Painter, origin: Pos2) {
    let seen = contents.frame.camera.axes().transpose();
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| seen.col(a).z.total_cmp(&seen.col(b).z));
    for axis in order {
        let tip = origin + vec2(seen.col(axis).x as f32, -seen.col(axis).y as f32) * 24.0;
        painter.line_segment([origin, tip], Stroke::new(2.0, theme::AXES[axis]));
        painter.circle_filled(tip, 7.5, theme::AXES[axis]);
        painter.text(
            tip,
            Align2::CENTER_CENTER,
            ["X", "Y", "Z"][axis],
            theme::bold(10.0),
            INK,
        );
    }
}

fn legend(palette: &Palette, painter: &Painter, corner: Pos2, legend: &Legend) {
    let plate = |size: Vec2| {
        let plate = Align2::RIGHT_BOTTOM.anchor_size(corner, size + vec2(20.0, 16.0));
        painter.rect_filled(plate, 6.0, palette.panel.gamma_multiply(0.94));
        plate.shrink2(vec2(10.0, 8.0))
    };
    let list = |rows: Vec<(Glyph, &String)>| {
        let texts: Vec<_> = rows
            .iter()
            .map(|(_, text)| painter.layout_no_wrap((*text).clone(), SMALL, palette.text))
            .collect();
        let inside = plate(vec2(
            18.0 + texts.iter().map(|text| text.size().x).fold(0.0, f32::max),
            18.0 * rows.len() as f32 - 4.0,
        ));
        for (row, ((glyph, _), text)) in rows.iter().zip(texts).enumerate() {
            let start = inside.min + vec2(0.0, 18.0 * row as f32);
            glyph.paint(painter, start + vec2(5.0, 7.0), 5.0, Stroke::NONE);
            painter.galley(start + vec2(18.0, 0.0), text, palette.text);
        }
    };
    match legend {
        Legend::Swatches(rows) => list(
            rows.iter()
                .map(|(color, text)| (Glyph::from(*color), text))
                .collect(),
        ),
        Legend::Kinds(rows) => list(
            rows.iter()
                .map(|(kind, text)| (Glyph::of(*kind), text))
                .collect(),
        ),
        Legend::Scale {
            title,
            ramp,
            labels,
        } => {
            let inside = plate(vec2(210.0, 48.0));
            painter.text(inside.min, Align2::LEFT_TOP, title, SMALL, palette.text);
            let mut bar = egui::Mesh::default();
            let step = (0.25, ramp.colors[usize::from(!ramp.has_step)]);
            let [first, rest @ ..] =
                [0, 1, 2, 3, 4].map(|stop| (stop as f32 / 4.0, ramp.colors[stop]));
            for (fraction, [r, g, b, _]) in [first, step].into_iter().chain(rest) {
                [20.0, 30.0].iter().for_each(|y| {
                    bar.colored_vertex(
                        inside.min + vec2(inside.width() * fraction, *y),
                        Color32::from_rgb(r, g, b),
                    )
                });
            }
            (0..10).for_each(|corner| bar.add_triangle(corner, corner + 1, corner + 2));
            painter.add(bar);
            for (fraction, text) in labels {
                let anchor = [
                    Align2::LEFT_BOTTOM,
                    Align2::CENTER_BOTTOM,
                    Align2::RIGHT_BOTTOM,
                ][usize::from(*fraction > 0.0) + usize::from(*fraction == 1.0)];
                painter.text(
                    inside.lerp_inside(vec2(*fraction, 1.0)),
                    anchor,
                    text,
                    SMALL,
                    palette.weak,
                );
            }
        }
    }
}
