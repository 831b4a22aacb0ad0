//! A plane that is dragged through the part.

use crate::gpu::{Camera, Cut, ModelPass, Overlay};
use crate::support::{ByIdentity, Job, JobMonitor};
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::icons;
use crate::ui::widgets::icon_button;
use crate::view::{ViewContents, overlays, to_screen};
use egui::{Rect, Sense, Stroke, Ui, vec2};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Plane;

type Caps = Vec<ByIdentity<Overlay>>;

pub struct SectionPlane {
    pub cut: Cut,
    caps: Job<(ModelPass, Plane), (Plane, Caps)>,
}

/// Through the middle, with the half towards the camera cut away.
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
    /// Square to the axis that the camera looks along most.
    pub fn new(jobs: &JobMonitor, bounds: Bounds, camera: &Camera) -> Self {
        // Never cancelled, or a steady drag would show nothing until it stops.
        let caps = Job::new(jobs, "Cutting", |(shown, plane), _| {
            Ok((*plane, overlays::section(shown, *plane)?))
        });
        Self {
            cut: cut_along(camera.axes().z_axis.abs().max_position(), bounds, camera),
            caps,
        }
    }

    /// The cut is where the caps were last made for, so that the two never part.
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
            if ui
                .selectable_label(self.cut.plane.axis == axis, name)
                .on_hover_text(format!("Cut square to {name}"))
                .clicked()
            {
                cut = cut_along(axis, bounds, camera);
            }
        }
        cut.keeps_high_side ^= icon_button(
            ui,
            icons::ARROWS_LEFT_RIGHT,
            "Keep the other side",
            "Keep the other side",
        )
        .clicked();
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

    /// The plane's outline, and a handle on it to drag.
    pub fn handle(&self, ui: &Ui, contents: &ViewContents, rect: Rect, actions: &mut Vec<Action>) {
        let (camera, bounds, Plane { axis, position_mm }) = (
            &contents.frame.camera,
            contents.frame.solid.model.bounds(),
            self.cut.plane,
        );
        let mut sheet = bounds.grown(bounds.diagonal() * 0.03);
        (sheet.min[axis], sheet.max[axis]) = (position_mm, position_mm);
        let (painter, color) = (ui.painter_at(rect), theme::AXES[axis]);
        let on_screen = |point| to_screen(camera, rect, point);
        let sides: Vec<_> = sheet.edges().filter(|[from, to]| from != to).collect();
        for ends in sides
            .iter()
            .filter_map(|&[from, to]| Some([on_screen(from)?, on_screen(to)?]))
        {
            painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.4)));
        }
        let middles = sides.iter().map(|[from, to]| from.midpoint(*to));
        let right = camera.axes().x_axis;
        let Some(grip) = middles.max_by(|a, b| a.dot(right).total_cmp(&b.dot(right))) else {
            return;
        };
        let step = camera.distance * 0.01;
        let Some((at, ahead)) = on_screen(grip)
            .zip(on_screen(grip + DVec3::AXES[axis] * step))
            .filter(|(at, _)| rect.contains(*at))
        else {
            return;
        };
        let response = ui.interact(
            Rect::from_center_size(at, vec2(28.0, 28.0)),
            ui.make_persistent_id("section handle"),
            Sense::drag(),
        );
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Section handle"));
        let along = ahead - at;
        // Seen along the axis, dragging up and down moves it.
        let along = if along.length() < rect.height() * 0.003 {
            vec2(0.0, -rect.height() * 0.018)
        } else {
            along
        };
        let moved = f64::from(response.drag_delta().dot(along) / along.length_sq()) * step;
        if moved != 0.0 {
            let position_mm = (position_mm + moved).clamp(bounds.min[axis], bounds.max[axis]);
            actions.push(Action::SetCut(Cut {
                plane: Plane { axis, position_mm },
                ..self.cut
            }));
        }
        painter.line_segment(
            [
                at - along.normalized() * 18.0,
                at + along.normalized() * 18.0,
            ],
            Stroke::new(2.5, color),
        );
        painter.circle(
            at,
            if response.hovered() { 8.0 } else { 6.5 },
            color,
            Stroke::new(2.0, contents.palette.panel),
        );
        response.on_hover_and_drag_cursor(egui::CursorIcon::Grab);
    }
}
