//! Moving the camera: by hand, and in eased flights.

use crate::gpu::Camera;
use crate::view::{ViewContents, in_view};
use egui::{PointerButton, Rect, Response};
use glam::DVec2;
use meshloupe_core::geometry::Bounds;

/// After this long without a move, the camera is at rest and gets the full picture.
const REST_SECONDS: f64 = 0.15;
const RADIANS_PER_POINT: f64 = 0.008;

struct Flight {
    from: Camera,
    to: Camera,
    /// Set at the first frame of the flight, so that a slow frame before it costs none of it.
    started: Option<f64>,
    seconds: f64,
}

#[derive(Default)]
pub struct CameraController {
    pub camera: Camera,
    flight: Option<Flight>,
    moved_at: Option<f64>,
}

impl CameraController {
    /// Where the camera is, or is going.
    pub fn goal(&self) -> Camera {
        self.flight.as_ref().map_or(self.camera, |flight| flight.to)
    }

    pub fn fly_to(&mut self, to: Camera) {
        let from = self.camera;
        let turn = from.axes().z_axis.angle_between(to.axes().z_axis);
        let effort = turn / 3.0
            + (to.distance / from.distance).ln().abs() / 6.0
            + (from.target.distance(to.target) / from.distance.max(to.distance)).min(1.0) / 2.0;
        self.flight = Some(Flight {
            from,
            to,
            started: None,
            seconds: 0.22 + 0.4 * effort.min(1.0),
        });
    }

    pub fn set_orthographic(&mut self, orthographic: bool) {
        self.camera.orthographic = orthographic;
        self.flight
            .iter_mut()
            .for_each(|flight| flight.to.orthographic = orthographic);
    }

    pub fn jump_to(&mut self, camera: Camera) {
        (self.camera, self.flight) = (camera, None);
    }

    /// Advances any flight, and says whether the camera is moving.
    pub fn advance(&mut self, ctx: &egui::Context) -> bool {
        let now = ctx.input(|input| input.time);
        if let Some(flight) = &mut self.flight {
            let fraction = (now - *flight.started.get_or_insert(now - 0.016)) / flight.seconds;
            if fraction >= 1.0 {
                (self.camera, self.flight, self.moved_at) = (flight.to, None, None);
            } else {
                self.camera = flight
                    .from
                    .towards(flight.to, fraction * fraction * (3.0 - 2.0 * fraction));
                ctx.request_repaint();
            }
        }
        self.moved_at = self.moved_at.filter(|moved_at| {
            now - moved_at < REST_SECONDS || ctx.input(|input| input.pointer.any_down())
        });
        if self.moved_at.is_some() {
            ctx.request_repaint_after_secs(REST_SECONDS as f32);
        }
        self.flight.is_some() || self.moved_at.is_some()
    }

    /// Follows the pointer over a view that shows `stage` in `rect`.
    pub fn steer(&mut self, response: &Response, rect: Rect, contents: &ViewContents) {
        let (now, modifiers) = response.ctx.input(|input| (input.time, input.modifiers));
        let points = |delta: egui::Vec2| DVec2::new(delta.x.into(), delta.y.into());
        let as_shift =
            |delta: egui::Vec2| points(delta) * DVec2::new(1.0, -1.0) / f64::from(rect.height());
        let mut camera = self.camera;
        if response.dragged_by(PointerButton::Primary) && !modifiers.shift {
            camera = camera.orbited(
                points(response.drag_delta()) * DVec2::new(-RADIANS_PER_POINT, RADIANS_PER_POINT),
            );
        } else if response.dragged() {
            camera = camera.panned(as_shift(response.drag_delta()));
        }
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) = response
                .ctx
                .input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            let factor = if modifiers.shift {
                1.0
            } else {
                (-0.0025 * f64::from(scroll.y)).exp()
            } / f64::from(pinch);
            if modifiers.shift && scroll != egui::Vec2::ZERO {
                // egui turns a shifted scroll sideways, so a touchpad's two directions come from the events.
                camera = camera.panned(as_shift(response.ctx.input(raw_scroll)));
            } else if factor != 1.0 {
                let anchor = contents.pick_at(rect, pointer).map_or_else(
                    || camera.ray(in_view(rect, pointer)).0.at(1.0),
                    |picked| picked.point,
                );
                camera = camera.zoomed(
                    within_reach(
                        camera.distance * factor,
                        contents.frame.solid.model.bounds(),
                    ) / camera.distance,
                    anchor,
                );
            }
            if let Some(picked) = response
                .double_clicked()
                .then(|| contents.pick_at(rect, pointer))
                .flatten()
            {
                let depth = if camera.orthographic {
                    camera.distance
                } else {
                    (camera.eye() - picked.point).dot(camera.axes().z_axis)
                };
                self.fly_to(Camera {
                    target: picked.point,
                    distance: depth,
                    ..camera
                });
            }
        }
        if camera != self.camera {
            self.jump_to(camera);
            self.moved_at = Some(now);
        }
    }
}

fn raw_scroll(input: &egui::InputState) -> egui::Vec2 {
    let delta = |event: &egui::Event| match event {
        egui::Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta,
            ..
        } => *delta,
        egui::Event::MouseWheel { delta, .. } => *delta * 30.0,
        _ => egui::Vec2::ZERO,
    };
    input
        .events
        .iter()
        .map(delta)
        .fold(egui::Vec2::ZERO, |sum, delta| sum + delta)
}

fn within_reach(distance: f64, model: Bounds) -> f64 {
    let size = model.diagonal().max(1e-9);
    distance.clamp(size * 1e-6, size * 1e4)
}
