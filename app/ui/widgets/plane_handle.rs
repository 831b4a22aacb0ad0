//! A plane in the view, with a knob that drags it along its axis.

use crate::gpu::Camera;
use crate::theme;
use crate::view::{ViewContents, to_screen};
use egui::{Color32, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Plane;

/// The plane's outline is larger than the model by this fraction of the model's diagonal.
const OUTLINE_MARGIN_FRACTION: f64 = 0.03;
/// The length of the step that finds the axis's direction on the screen, as a fraction of the
/// camera's distance.
const STEP_FRACTION: f64 = 0.01;

/// Shows the plane's outline round `bounds`, and its knob. Returns how far the user dragged it in this frame, in mm.
pub fn plane_handle(
    ui: &Ui,
    name: &str,
    plane: Plane,
    bounds: Bounds,
    contents: &ViewContents,
    rect: Rect,
) -> f64 {
    let camera = &contents.frame.camera;
    let painter = ui.painter_at(rect);
    let color = theme::AXES[plane.axis];
    let sides = outline(plane, bounds);
    for &[from, to] in &sides {
        if let Some((from, to)) = to_screen(camera, rect, from).zip(to_screen(camera, rect, to)) {
            painter.line_segment([from, to], Stroke::new(1.0, color.gamma_multiply(0.4)));
        }
    }
    let Some(handle) = Handle::on(&sides, plane.axis, camera, rect) else {
        return 0.0;
    };
    let area = Rect::from_center_size(handle.at, vec2(28.0, 28.0));
    let response = ui.interact(area, ui.make_persistent_id(name), Sense::drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    handle.paint(&painter, color, contents.palette.panel, response.hovered());
    handle.dragged_mm(
        response
            .on_hover_and_drag_cursor(egui::CursorIcon::Grab)
            .drag_delta(),
    )
}

/// Returns the sides of a rectangle in the plane, a little larger than the model.
fn outline(plane: Plane, bounds: Bounds) -> Vec<[DVec3; 2]> {
    let mut sheet = bounds.grown(bounds.diagonal() * OUTLINE_MARGIN_FRACTION);
    sheet.min[plane.axis] = plane.position_mm;
    sheet.max[plane.axis] = plane.position_mm;
    sheet.edges().filter(|[from, to]| from != to).collect()
}

/// The knob by which the plane is dragged.
struct Handle {
    at: Pos2,
    /// The drag on the screen that moves the plane by `step_mm`.
    step: Vec2,
    step_mm: f64,
}

impl Handle {
    /// Puts the handle in the middle of the outline's rightmost side, if that is in view.
    fn on(sides: &[[DVec3; 2]], axis: usize, camera: &Camera, rect: Rect) -> Option<Self> {
        let middles = sides.iter().map(|[from, to]| from.midpoint(*to));
        let right = camera.axes().x_axis;
        let grip = middles.max_by(|a, b| a.dot(right).total_cmp(&b.dot(right)))?;
        let at = to_screen(camera, rect, grip).filter(|&at| rect.contains(at))?;
        let step_mm = camera.distance * STEP_FRACTION;
        let mut step = to_screen(camera, rect, grip + DVec3::AXES[axis] * step_mm)? - at;
        // An axis that points at the eye has no direction on the screen, so a drag upward stands
        // in.
        if step.length() < rect.height() * 0.003 {
            step = vec2(0.0, -rect.height() * 0.018);
        }
        Some(Self { at, step, step_mm })
    }

    fn dragged_mm(&self, drag: Vec2) -> f64 {
        f64::from(drag.dot(self.step) / self.step.length_sq()) * self.step_mm
    }

    fn paint(&self, painter: &Painter, color: Color32, edge: Color32, is_hovered: bool) {
        let arm = self.step.normalized() * 18.0;
        painter.line_segment([self.at - arm, self.at + arm], Stroke::new(2.5, color));
        let radius = if is_hovered { 8.0 } else { 6.5 };
        painter.circle(self.at, radius, color, Stroke::new(2.0, edge));
    }
}
