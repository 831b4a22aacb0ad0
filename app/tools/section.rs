//! A plane that is dragged through the part.

use crate::jobs::{Background, Job};
use crate::panels::widgets::icon_button;
use crate::render::{Camera, Cut, Overlay};
use crate::shared::Shared;
use crate::viewport::{Stage, scenery, to_screen};
use crate::{icons, theme};
use egui::{Rect, Sense, Stroke, Ui, vec2};
use glam::DVec3;
use meshloupe_core::section::{Plane, Section};
use meshloupe_core::{Bounds, Model, amount};
use std::collections::BTreeSet;

type CapsKey = (Shared<Model>, Shared<BTreeSet<usize>>, Plane);

pub struct SectionTool {
    cut: Cut,
    caps: Job<CapsKey, (Plane, Shared<Overlay>)>,
}

/// Through the middle, with the half towards the camera cut away.
fn cut_along(axis: usize, bounds: Bounds, camera: &Camera) -> Cut {
    Cut {
        plane: Plane { axis, position_mm: bounds.centre()[axis] },
        keeps_high_side: camera.axes().z_axis[axis] < 0.0,
    }
}

impl SectionTool {
    /// Square to the axis that the camera looks along most.
    pub fn new(background: &Background, bounds: Bounds, camera: &Camera) -> Self {
        let caps = Job::new(background, "Cutting", |(model, hidden, plane): &CapsKey, _| {
            // Never cancelled, or a steady drag would show nothing until it stops.
            let section = Section::new(
                model,
                *plane,
                |placement, triangle| !hidden.contains(&model.part_of(placement, triangle)),
                &Default::default(),
            )?;
            Ok((*plane, scenery::caps(&section, model.bounds)))
        });
        Self { cut: cut_along(camera.axes().z_axis.abs().max_position(), bounds, camera), caps }
    }

    /// The cut is where the caps were last made for, so that the two never part.
    pub fn apply(&self, stage: &mut Stage) {
        self.caps.want((stage.frame.solid.model.clone(), stage.frame.solid.hidden.clone(), self.cut.plane));
        if let Some((plane, caps)) = self.caps.latest() {
            stage.frame.cut = Some(Cut { plane, keeps_high_side: self.cut.keeps_high_side });
            stage.frame.overlays.push(caps);
        }
    }

    pub fn controls(&mut self, ui: &mut Ui, bounds: Bounds, camera: &Camera) {
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            if ui
                .selectable_label(self.cut.plane.axis == axis, name)
                .on_hover_text(format!("Cut square to {name}"))
                .clicked()
            {
                self.cut = cut_along(axis, bounds, camera);
            }
        }
        self.cut.keeps_high_side ^=
            icon_button(ui, icons::ARROWS_LEFT_RIGHT, "Keep the other side", "Keep the other side").clicked();
        let Plane { axis, position_mm } = &mut self.cut.plane;
        ui.spacing_mut().slider_width = (ui.available_width() - 100.0).clamp(40.0, 360.0);
        let slider = egui::Slider::new(position_mm, bounds.min[*axis]..=bounds.max[*axis])
            .suffix(" mm")
            .custom_formatter(|mm, _| amount::significant(mm, 4).replace(',', ""));
        ui.name_inputs("Section position", |ui| ui.add(slider.clamping(egui::SliderClamping::Edits)));
    }

    /// The plane's outline, and a handle on it to drag.
    pub fn handle(&mut self, ui: &Ui, stage: &Stage, rect: Rect) {
        let (camera, bounds, Plane { axis, position_mm }) =
            (&stage.frame.camera, stage.frame.solid.model.bounds, self.cut.plane);
        let mut sheet = bounds.grown(bounds.diagonal() * 0.03);
        (sheet.min[axis], sheet.max[axis]) = (position_mm, position_mm);
        let (painter, color) = (ui.painter_at(rect), theme::AXES[axis]);
        let on_screen = |point| to_screen(camera, rect, point);
        let sides: Vec<_> = sheet.edges().filter(|[from, to]| from != to).collect();
        for ends in sides.iter().filter_map(|&[from, to]| Some([on_screen(from)?, on_screen(to)?])) {
            painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.4)));
        }
        let middles = sides.iter().map(|[from, to]| from.midpoint(*to));
        let right = camera.axes().x_axis;
        let Some(grip) = middles.max_by(|a, b| a.dot(right).total_cmp(&b.dot(right))) else { return };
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
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Section handle"));
        let along = ahead - at;
        // Seen along the axis, dragging up and down moves it.
        let along =
            if along.length() < rect.height() * 0.003 { vec2(0.0, -rect.height() * 0.018) } else { along };
        let moved = f64::from(response.drag_delta().dot(along) / along.length_sq()) * step;
        self.cut.plane.position_mm = if moved == 0.0 {
            position_mm
        } else {
            (position_mm + moved).clamp(bounds.min[axis], bounds.max[axis])
        };
        painter.line_segment(
            [at - along.normalized() * 18.0, at + along.normalized() * 18.0],
            Stroke::new(2.5, color),
        );
        painter.circle(
            at,
            if response.hovered() { 8.0 } else { 6.5 },
            color,
            Stroke::new(2.0, stage.palette.panel),
        );
        response.on_hover_and_drag_cursor(egui::CursorIcon::Grab);
    }
}
