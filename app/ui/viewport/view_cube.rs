//! A cube that turns with the view. A click on a face, an edge or a corner looks from there.

use crate::gpu::Camera;
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::command_button;
use egui::{Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use glam::DVec3;
use std::sync::Arc;

/// Half a side, in points.
const HALF: f32 = 23.0;
/// Beyond this share of a face, a click means its edge or its corner.
const FACE_FRACTION: f64 = 0.6;
/// Each face's name, its normal, and the direction in which it reads.
const FACES: [(&str, DVec3, DVec3); 6] = [
    ("Front", DVec3::NEG_Y, DVec3::X),
    ("Back", DVec3::Y, DVec3::NEG_X),
    ("Left", DVec3::NEG_X, DVec3::NEG_Y),
    ("Right", DVec3::X, DVec3::Y),
    ("Top", DVec3::Z, DVec3::X),
    ("Bottom", DVec3::NEG_Z, DVec3::X),
];

/// In the view's top right corner.
pub fn show(ui: &mut Ui, view: Rect, camera: &Camera, actions: &mut Vec<Action>) {
    let (centre, palette, seen) = (
        view.right_top() + vec2(-52.0, 50.0),
        Palette::of(ui),
        camera.axes().transpose(),
    );
    let response = ui.interact(
        Rect::from_center_size(centre, Vec2::splat(3.4 * HALF)),
        ui.make_persistent_id("cube"),
        Sense::click(),
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "View cube"));
    let on_screen = |point: DVec3| vec2((seen * point).x as f32, -(seen * point).y as f32) * HALF;
    let painter = ui.painter_at(view);
    for (name, normal, right) in FACES {
        let (facing, up) = ((seen * normal).z, normal.cross(right));
        if facing < 0.01 {
            continue;
        }
        let patch = |[left, right_end]: [f64; 2], [low, high]: [f64; 2]| -> Vec<Pos2> {
            [
                (left, high),
                (right_end, high),
                (right_end, low),
                (left, low),
            ]
            .map(|(x, y)| centre + on_screen(normal + right * x + up * y))
            .to_vec()
        };
        let fill = palette
            .panel
            .lerp_to_gamma(palette.weak, 0.34 - 0.28 * (1.0 - facing as f32).abs());
        painter.add(Shape::convex_polygon(
            patch([-1.0, 1.0], [-1.0, 1.0]),
            fill,
            Stroke::NONE,
        ));
        let cursor = response.hover_pos().map(|cursor| (cursor - centre) / HALF);
        let beside = cursor
            .map(|cursor| seen.transpose() * DVec3::new(cursor.x.into(), (-cursor.y).into(), 0.0));
        let on_face = beside
            .map(|beside| beside + camera.axes().z_axis * (1.0 - beside.dot(normal)) / facing);
        if let Some(along) = on_face
            .map(|point| [right, up].map(|axis| point.dot(axis)))
            .filter(|along| along.iter().all(|share| share.abs() <= 1.0))
        {
            let [x, y] = along.map(|share| {
                if share.abs() > FACE_FRACTION {
                    share.signum()
                } else {
                    0.0
                }
            });
            let span = |side: f64| {
                if side == 0.0 {
                    [-FACE_FRACTION, FACE_FRACTION]
                } else {
                    [
                        (side * FACE_FRACTION).min(side),
                        (side * FACE_FRACTION).max(side),
                    ]
                }
            };
            painter.add(Shape::convex_polygon(
                patch(span(x), span(y)),
                palette.accent.gamma_multiply(0.6),
                Stroke::NONE,
            ));
            actions.extend(
                response
                    .clicked()
                    .then(|| Action::LookFrom((normal + right * x + up * y).normalize())),
            );
        }
        let corners = patch([-1.0, 1.0], [-1.0, 1.0]);
        for side in 0..4 {
            painter.line_segment(
                [corners[side], corners[(side + 1) % 4]],
                Stroke::new(1.0, palette.weak),
            );
        }
        let color = palette
            .text
            .gamma_multiply((facing as f32 * 3.0 - 0.4).clamp(0.0, 1.0));
        let text = painter.layout_no_wrap(name.into(), theme::bold(11.5), color);
        painter.galley(
            centre + on_screen(normal),
            laid_on(text, [right, -up].map(|axis| on_screen(axis) / HALF)),
            color,
        );
    }
    let below = Rect::from_center_size(centre + vec2(0.0, 2.4 * HALF), vec2(30.0, 24.0));
    command_button(
        &mut ui.new_child(egui::UiBuilder::new().max_rect(below)),
        icons::CORNERS_OUT,
        Command::Fit,
        false,
        actions,
    );
}

/// Centred on the origin, and sheared to run along two directions.
fn laid_on(mut text: Arc<egui::Galley>, [along, down]: [Vec2; 2]) -> Arc<egui::Galley> {
    let middle = text.size() / 2.0;
    for row in &mut Arc::make_mut(&mut text).rows {
        for vertex in &mut Arc::make_mut(&mut row.row).visuals.mesh.vertices {
            let flat = vertex.pos - middle;
            vertex.pos = (along * flat.x + down * flat.y).to_pos2();
        }
    }
    text
}
