//! A cube that turns with the view. A click on a face, an edge or a corner looks from there.

use crate::gpu::Camera;
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::command_button;
use egui::{Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use glam::{DMat3, DVec3};
use std::sync::Arc;

/// Half the cube's side on the screen, in points. In its own space the cube runs from -1 to 1.
const HALF_SIDE: f32 = 23.0;
/// Beyond this fraction of the way from a face's middle, a click means its edge or its corner.
const FACE_FRACTION: f64 = 0.6;
/// The whole of a face along one of its axes.
const WHOLE: [f64; 2] = [-1.0, 1.0];

struct Face {
    name: &'static str,
    normal: DVec3,
    /// The direction in which its name reads.
    right: DVec3,
}

const FACES: [Face; 6] = [
    Face::new("Front", DVec3::NEG_Y, DVec3::X),
    Face::new("Back", DVec3::Y, DVec3::NEG_X),
    Face::new("Left", DVec3::NEG_X, DVec3::NEG_Y),
    Face::new("Right", DVec3::X, DVec3::Y),
    Face::new("Top", DVec3::Z, DVec3::X),
    Face::new("Bottom", DVec3::NEG_Z, DVec3::X),
];

impl Face {
    const fn new(name: &'static str, normal: DVec3, right: DVec3) -> Self {
        Self {
            name,
            normal,
            right,
        }
    }

    fn up(&self) -> DVec3 {
        self.normal.cross(self.right)
    }

    /// Returns a point of the face, by coordinates that each run from -1 to 1.
    fn point(&self, [x, y]: [f64; 2]) -> DVec3 {
        self.normal + self.right * x + self.up() * y
    }
}

/// Shows the cube in the view's top right corner, and the Fit button below it.
pub fn show(ui: &mut Ui, view: Rect, camera: &Camera, actions: &mut Vec<Action>) {
    let centre = view.right_top() + vec2(-52.0, 50.0);
    let response = ui.interact(
        Rect::from_center_size(centre, Vec2::splat(3.4 * HALF_SIDE)),
        ui.make_persistent_id("cube"),
        Sense::click(),
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "View cube"));
    let cube = Cube {
        centre,
        camera_axes: camera.axes(),
        painter: ui.painter_at(view),
        palette: Palette::of(ui),
    };
    for face in &FACES {
        if cube.facing(face) < 0.01 {
            continue;
        }
        let hovered = response
            .hover_pos()
            .and_then(|cursor| cube.zone_at(face, cursor));
        cube.paint_face(face, hovered);
        if response.clicked()
            && let Some(zone) = hovered
        {
            actions.push(Action::LookFrom(face.point(zone).normalize()));
        }
    }
    let below = Rect::from_center_size(centre + vec2(0.0, 2.4 * HALF_SIDE), vec2(30.0, 24.0));
    command_button(
        &mut ui.new_child(egui::UiBuilder::new().max_rect(below)),
        icons::CORNERS_OUT,
        Command::Fit,
        false,
        actions,
    );
}

/// The cube as the camera sees it, with no perspective.
struct Cube {
    centre: Pos2,
    camera_axes: DMat3,
    painter: Painter,
    palette: &'static Palette,
}

impl Cube {
    /// Returns the cosine between a face's normal and the direction to the eye.
    fn facing(&self, face: &Face) -> f64 {
        (self.camera_axes.transpose() * face.normal).z
    }

    /// Returns where a point of the cube is on the screen, relative to the cube's centre.
    fn project(&self, point: DVec3) -> Vec2 {
        let seen = self.camera_axes.transpose() * point;
        vec2(seen.x as f32, -seen.y as f32) * HALF_SIDE
    }

    /// Returns which of a face's nine zones the cursor is in, if it is over the face. Each
    /// coordinate is -1, 0 or 1, so `[0, 0]` is the middle and `[1, 1]` is a corner.
    fn zone_at(&self, face: &Face, cursor: Pos2) -> Option<[f64; 2]> {
        let cursor = (cursor - self.centre) / HALF_SIDE;
        // The cursor's ray starts in the plane through the centre, and runs to the face's plane.
        let start = self.camera_axes * DVec3::new(cursor.x.into(), (-cursor.y).into(), 0.0);
        let gap = 1.0 - start.dot(face.normal);
        let hit = start + self.camera_axes.z_axis * gap / self.facing(face);
        let coordinates = [hit.dot(face.right), hit.dot(face.up())];
        let is_on_face = coordinates.iter().all(|along| along.abs() <= 1.0);
        is_on_face.then_some(coordinates.map(zone_of))
    }

    /// Returns the corners on the screen of a rectangle on a face.
    fn rectangle(&self, face: &Face, [left, right]: [f64; 2], [low, high]: [f64; 2]) -> [Pos2; 4] {
        [[left, high], [right, high], [right, low], [left, low]]
            .map(|corner| self.centre + self.project(face.point(corner)))
    }

    fn fill(&self, corners: [Pos2; 4], color: egui::Color32) {
        self.painter
            .add(Shape::convex_polygon(corners.to_vec(), color, Stroke::NONE));
    }

    fn paint_face(&self, face: &Face, hovered_zone: Option<[f64; 2]>) {
        let palette = self.palette;
        let facing = self.facing(face) as f32;
        let corners = self.rectangle(face, WHOLE, WHOLE);
        // A face's tint and its name both fade as it turns away.
        let tint = 0.34 - 0.28 * (1.0 - facing).abs();
        let name_opacity = (facing * 3.0 - 0.4).clamp(0.0, 1.0);

        self.fill(corners, palette.panel.lerp_to_gamma(palette.weak, tint));
        if let Some([x, y]) = hovered_zone {
            let zone = self.rectangle(face, span_of(x), span_of(y));
            self.fill(zone, palette.accent.gamma_multiply(0.6));
        }
        for side in 0..4 {
            let ends = [corners[side], corners[(side + 1) % 4]];
            self.painter
                .line_segment(ends, Stroke::new(1.0, palette.weak));
        }
        let color = palette.text.gamma_multiply(name_opacity);
        let name = self
            .painter
            .layout_no_wrap(face.name.into(), theme::bold(11.5), color);
        let directions = [face.right, -face.up()].map(|axis| self.project(axis) / HALF_SIDE);
        let middle = self.centre + self.project(face.normal);
        self.painter
            .galley(middle, laid_on(name, directions), color);
    }
}

/// Returns the zone (-1, 0 or 1) that a coordinate on a face is in.
fn zone_of(along: f64) -> f64 {
    if along.abs() > FACE_FRACTION {
        along.signum()
    } else {
        0.0
    }
}

/// Returns the coordinates on a face at which a zone starts and ends.
fn span_of(zone: f64) -> [f64; 2] {
    if zone < 0.0 {
        [-1.0, -FACE_FRACTION]
    } else if zone > 0.0 {
        [FACE_FRACTION, 1.0]
    } else {
        [-FACE_FRACTION, FACE_FRACTION]
    }
}

/// Centres text on the origin, and shears it to run along two directions.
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
