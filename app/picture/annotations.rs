//! What is painted over the 3D picture: pins, labels, the axes and the legend.

use super::theme::SMALL;
use super::{Focus, Legend, Palette, Pin, ViewContents, overlays, theme};
use crate::render::Camera;
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};
use glam::{DVec2, DVec3};
use meshloupe_core::base::readable;
use meshloupe_core::scene::Role;
use rustc_hash::FxHashSet;

const PIN_RADIUS: f32 = 8.5;
/// The head stands off its place, so as not to hide it.
const PIN_STEM: Vec2 = vec2(0.0, -24.0);
const MOST_PINS: usize = 400;
const MOST_HELPER_LABELS: usize = 24;
const INK: Color32 = Color32::from_rgb(16, 18, 22);

fn in_rect(rect: Rect, at: DVec2) -> Pos2 {
    rect.center() + vec2(at.x as f32, -at.y as f32) * rect.height()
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
    let heads = pins(contents, painter, rect);
    if let Some(focus) = &contents.focus {
        callout(contents, painter, rect, focus);
    }
    if contents.has_axes {
        axes(contents, painter, rect.left_bottom() + vec2(40.0, -40.0));
    }
    if contents.has_grid {
        let text =
            format!("Grid {}", readable::length(overlays::grid_step(contents.frame.solid.model.bounds())));
        label(painter, contents.palette, rect.left_bottom() + vec2(80.0, -10.0), Align2::LEFT_BOTTOM, text);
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

fn pins(contents: &ViewContents, painter: &Painter, rect: Rect) -> Vec<(Pos2, Pin)> {
    let (camera, cut) = (&contents.frame.camera, contents.frame.cut);
    let (project, mut taken) = (camera.projector(), FxHashSet::default());
    let spacing = (rect.area() / MOST_PINS as f32).sqrt().min(if contents.pins.len() > MOST_PINS {
        f32::MAX
    } else {
        PIN_RADIUS
    });
    let visible = contents
        .pins
        .iter()
        .filter(|pin| cut.is_none_or(|cut| cut.equation().dot(pin.position.extend(1.0)) >= 0.0));
    let on_screen = visible.filter_map(|pin| {
        Some((in_rect(rect, project(pin.position)?), *pin)).filter(|(at, _)| rect.contains(*at))
    });
    // Pins that would cover each other show as one, until the view is close enough to part them.
    let spread = on_screen.filter(|(at, _)| taken.insert([at.x, at.y].map(|side| (side / spacing) as i32)));
    let is_hidden = |pin: &Pin| {
        let (sight, eye) = camera.sight_from(pin.position);
        contents.pick(&sight, 0.004 + pin.depth_mm / sight.direction.length()..eye).is_some()
    };
    let mut shown: Vec<_> = spread.map(|(at, pin)| (!is_hidden(&pin), at, pin)).collect();
    shown.reverse();
    shown.sort_by_key(|(is_in_view, ..)| *is_in_view);
    let is_crowded = contents.pins.len() > MOST_PINS;
    // More labels than a dozen would bury the part.
    let labels_new = shown.iter().filter(|(.., pin)| pin.is_new).count() <= 12;
    let (stem, radius) = if is_crowded { (PIN_STEM * 0.4, 4.0) } else { (PIN_STEM, PIN_RADIUS) };
    for &(is_in_view, at, pin) in shown
        .iter()
        .filter(|(.., pin)| contents.focus.as_ref().is_none_or(|focus| focus.position != pin.position))
    {
        let opacity = if is_in_view { 1.0 } else { 0.42 };
        let (color, ink) = (theme::kind_color(pin.kind).gamma_multiply(opacity), INK.gamma_multiply(opacity));
        painter.line_segment([at, at + stem + vec2(0.0, radius)], Stroke::new(1.5, color));
        painter.circle(at + stem, radius, color, Stroke::new(1.0, ink));
        if pin.index < 99 && !is_crowded {
            painter.text(at + stem, Align2::CENTER_CENTER, pin.index + 1, theme::bold(10.0), ink);
        }
        if pin.is_new && labels_new {
            label(
                painter,
                contents.palette,
                at + stem + vec2(radius + 2.0, 0.0),
                Align2::LEFT_CENTER,
                "new".into(),
            );
        }
    }
    shown.into_iter().map(|(_, at, pin)| (at + stem, pin)).collect()
}

fn callout(contents: &ViewContents, painter: &Painter, rect: Rect, focus: &Focus) {
    let (camera, palette) = (&contents.frame.camera, contents.palette);
    let Some(at) = to_screen(camera, rect, focus.position).filter(|at| rect.contains(*at)) else { return };
    let title = painter.layout_no_wrap(focus.title.clone(), theme::bold(13.0), palette.text);
    let detail = painter.layout(focus.detail.clone(), SMALL, palette.weak, (rect.width() - 40.0).min(300.0));
    let size = vec2(title.size().x.max(detail.size().x) + 20.0, title.size().y + detail.size().y + 16.0);
    let top = focus
        .bounds
        .corners()
        .iter()
        .filter_map(|&corner| to_screen(camera, rect, corner))
        .fold(at.y, |top, corner| top.min(corner.y));
    let card = Align2::CENTER_BOTTOM.anchor_size(pos2(at.x, top.max(at.y - 150.0) - 26.0), size);
    let room = rect.shrink(8.0).with_min_y(rect.top() + 8.0);
    let card = card.translate((room.min - card.min).max(Vec2::ZERO) + (room.max - card.max).min(Vec2::ZERO));
    painter.line_segment([at, card.clamp(at)], Stroke::new(1.5, focus.color));
    painter.circle(at, 3.5, focus.color, Stroke::new(1.0, INK));
    painter.rect(card, 6.0, palette.panel, Stroke::new(1.5, focus.color), egui::StrokeKind::Inside);
    painter.galley(card.min + vec2(10.0, 9.0 + title.size().y), detail, palette.weak);
    painter.galley(card.min + vec2(10.0, 7.0), title, palette.text);
}

/// Each size at the middle of the edge along it that lies farthest out in the picture.
fn dimensions(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let (camera, bounds) = (&contents.frame.camera, contents.frame.solid.model.bounds());
    for axis in 0..3 {
        let on_screen =
            |[from, to]: [DVec3; 2]| Some([to_screen(camera, rect, from)?, to_screen(camera, rect, to)?]);
        let edges = bounds
            .edges()
            .filter(|[from, to]| from[axis] != to[axis])
            .filter_map(on_screen)
            .filter(|[from, to]| from.distance(*to) > 30.0);
        let outward = |middle: &Pos2| if axis == 2 { middle.x } else { middle.y };
        if let Some(middle) =
            edges.map(|[from, to]| from.lerp(to, 0.5)).max_by(|a, b| outward(a).total_cmp(&outward(b)))
        {
            label(
                painter,
                contents.palette,
                middle,
                Align2::CENTER_CENTER,
                format!("{} {} mm", ["X", "Y", "Z"][axis], readable::significant(bounds.size()[axis], 4)),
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
    for (_, placement) in helpers.take(MOST_HELPER_LABELS) {
        let role = placement.role;
        if let Some(at) =
            to_screen(&contents.frame.camera, rect, placement.bounds.centre().with_z(placement.bounds.max.z))
        {
            label(
                painter,
                contents.palette,
                at,
                Align2::CENTER_BOTTOM,
                if role == Role::Printed { "not printed" } else { role.name() }.into(),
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
        painter.text(tip, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], theme::bold(10.0), INK);
    }
}

fn legend(palette: &Palette, painter: &Painter, corner: Pos2, legend: &Legend) {
    let plate = |size: Vec2| {
        let plate = Align2::RIGHT_BOTTOM.anchor_size(corner, size + vec2(20.0, 16.0));
        painter.rect_filled(plate, 6.0, palette.panel.gamma_multiply(0.94));
        plate.shrink2(vec2(10.0, 8.0))
    };
    match legend {
        Legend::Swatches(rows) => {
            let texts: Vec<_> = rows
                .iter()
                .map(|(_, text)| painter.layout_no_wrap(text.clone(), SMALL, palette.text))
                .collect();
            let inside = plate(vec2(
                18.0 + texts.iter().map(|text| text.size().x).fold(0.0, f32::max),
                18.0 * rows.len() as f32 - 4.0,
            ));
            for (row, ((color, _), text)) in rows.iter().zip(texts).enumerate() {
                let start = inside.min + vec2(0.0, 18.0 * row as f32);
                painter.rect_filled(
                    Rect::from_min_size(start + vec2(0.0, 2.0), vec2(10.0, 10.0)),
                    3.0,
                    *color,
                );
                painter.galley(start + vec2(18.0, 0.0), text, palette.text);
            }
        }
        Legend::Scale { title, ramp, labels } => {
            let inside = plate(vec2(210.0, 48.0));
            painter.text(inside.min, Align2::LEFT_TOP, title, SMALL, palette.text);
            let mut bar = egui::Mesh::default();
            let step = (0.25, ramp.colors[usize::from(!ramp.has_step)]);
            let [first, rest @ ..] = [0, 1, 2, 3, 4].map(|stop| (stop as f32 / 4.0, ramp.colors[stop]));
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
                let anchor = [Align2::LEFT_BOTTOM, Align2::CENTER_BOTTOM, Align2::RIGHT_BOTTOM]
                    [usize::from(*fraction > 0.0) + usize::from(*fraction == 1.0)];
                painter.text(inside.lerp_inside(vec2(*fraction, 1.0)), anchor, text, SMALL, palette.weak);
            }
        }
    }
}
