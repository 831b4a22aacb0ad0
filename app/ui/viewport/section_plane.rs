//! A plane that is dragged through the part.

use crate::gpu::{Camera, Cut, ModelPass, Overlay};
use crate::support::{ByIdentity, Job, JobMonitor};
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::icons;
use crate::ui::widgets::icon_button;
use crate::view::{ViewContents, overlays, to_screen};
use egui::{Color32, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Plane;

/// The plane's outline is larger than the model by this fraction of the model's diagonal.
const OUTLINE_MARGIN_FRACTION: f64 = 0.03;
/// The length of the step that finds the axis's direction on the screen, as a fraction of the
/// camera's distance.
const STEP_FRACTION: f64 = 0.01;

/// The faces that close the model where the plane cuts it.
type Caps = Vec<ByIdentity<Overlay>>;

pub struct SectionPlane {
    pub cut: Cut,
    caps: Job<(ModelPass, Plane), (Plane, Caps)>,
}

/// Returns a cut through the middle, which takes away the half that is towards the camera.
fn cut_along(axis: usize, bounds: Bounds, camera: &Camera) -> Cut {
    Cut {
        plane: Plane {
            axis,
            position_mm: bounds.centre()[axis],
        },
        keeps_high_side: camera.axes().z_axis[axis] < 0.0,
    }
}

impl SectionPlane {
    /// Returns a plane that is square to the axis that the camera looks along most.
    pub fn new(jobs: &JobMonitor, bounds: Bounds, camera: &Camera) -> Self {
        // The job ignores its `Task`, and so is never cancelled. Otherwise a steady drag would show nothing until it
        // stops.
        let caps = Job::new(jobs, "Cutting", |(shown, plane), _| {
            Ok((*plane, overlays::section(shown, *plane)?))
        });
        Self {
            cut: cut_along(camera.axes().z_axis.abs().max_position(), bounds, camera),
            caps,
        }
    }

    /// Asks for caps at the present plane, and cuts the view at the plane of the latest caps, so that the two always
    /// agree.
    pub fn apply(&self, contents: &mut ViewContents) {
        self.caps.want((
            ModelPass {
                selected: None,
                is_airtight: false,
                ..contents.frame.solid.clone()
            },
            self.cut.plane,
        ));
        if let Some((plane, caps)) = self.caps.latest() {
            contents.frame.cut = Some(Cut {
                plane,
                keeps_high_side: self.cut.keeps_high_side,
            });
            contents.frame.overlays.extend(caps);
        }
    }

    pub fn controls(
        &self,
        ui: &mut Ui,
        bounds: Bounds,
        camera: &Camera,
        actions: &mut Vec<Action>,
    ) {
        let mut cut = self.cut;
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            let button = ui.selectable_label(self.cut.plane.axis == axis, name);
            let tooltip = format!("Cut square to {name}");
            if button.on_hover_text(tooltip).clicked() {
                cut = cut_along(axis, bounds, camera);
            }
        }
        let name = "Keep the other side";
        if icon_button(ui, icons::ARROWS_LEFT_RIGHT, name, name).clicked() {
            cut.keeps_high_side = !cut.keeps_high_side;
        }
        let Plane { axis, position_mm } = &mut cut.plane;
        ui.spacing_mut().slider_width = (ui.available_width() - 100.0).clamp(40.0, 360.0);
        let slider = egui::Slider::new(position_mm, bounds.min[*axis]..=bounds.max[*axis])
            .suffix(" mm")
            .custom_formatter(|mm, _| readable::significant(mm, 4).replace(',', ""));
        ui.name_inputs("Section position", |ui| {
            ui.add(slider.clamping(egui::SliderClamping::Edits))
        });
        if cut != self.cut {
            actions.push(Action::SetCut(cut));
        }
    }

    /// Shows the plane's outline, and a handle on it to drag.
    pub fn handle(&self, ui: &Ui, contents: &ViewContents, rect: Rect, actions: &mut Vec<Action>) {
        let camera = &contents.frame.camera;
        let bounds = contents.frame.solid.model.bounds();
        let Plane { axis, position_mm } = self.cut.plane;
        let painter = ui.painter_at(rect);
        let color = theme::AXES[axis];
        let sides = outline(self.cut.plane, bounds);
        for &[from, to] in &sides {
            if let Some((from, to)) = to_screen(camera, rect, from).zip(to_screen(camera, rect, to))
            {
                painter.line_segment([from, to], Stroke::new(1.0, color.gamma_multiply(0.4)));
            }
        }

        let Some(handle) = Handle::on(&sides, axis, camera, rect) else {
            return;
        };
        let response = ui.interact(
            Rect::from_center_size(handle.at, vec2(28.0, 28.0)),
            ui.make_persistent_id("section handle"),
            Sense::drag(),
        );
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Section handle"));
        let moved_mm = handle.dragged_mm(response.drag_delta());
        if moved_mm != 0.0 {
            let position_mm = (position_mm + moved_mm).clamp(bounds.min[axis], bounds.max[axis]);
            actions.push(Action::SetCut(Cut {
                plane: Plane { axis, position_mm },
                ..self.cut
            }));
        }
        handle.paint(&painter, color, contents.palette.panel, response.hovered());
        response.on_hover_and_drag_cursor(egui::CursorIcon::Grab);
    }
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
