//! Moving the camera: by hand, and in eased flights.

use crate::gpu::Camera;
use crate::view::{ViewContents, in_view};
use egui::{PointerButton, Pos2, Rect, Response, Vec2};
use glam::{DVec2, DVec3};
use meshloupe_core::geometry::Bounds;

/// After this long without a move, the camera counts as still and gets the full picture.
const DEBOUNCE_SECONDS: f64 = 0.15;
/// How far a drag orbits the camera.
const RADIANS_PER_POINT: f64 = 0.008;
/// How far scrolling zooms, as the logarithm of the change in distance for each point.
const ZOOM_PER_POINT: f64 = 0.0025;
/// How far one line of a mouse wheel pans.
const POINTS_PER_LINE: f32 = 30.0;
/// A flight starts one frame at 60 Hz into its course, so that its first frame already moves.
const HEAD_START_SECONDS: f64 = 0.016;
/// The time that the shortest flight takes.
const MIN_FLIGHT_SECONDS: f64 = 0.22;
/// The time that the longest flight takes on top of `MIN_FLIGHT_SECONDS`.
const MAX_EXTRA_SECONDS: f64 = 0.4;

struct Flight {
    from: Camera,
    to: Camera,
    /// The time of the flight's first frame. A slow frame before that costs the flight nothing.
    started: Option<f64>,
    seconds: f64,
}

#[derive(Default)]
pub struct CameraController {
    pub camera: Camera,
    flight: Option<Flight>,
    /// When the user last moved the camera, until it counts as still.
    moved_at: Option<f64>,
}

impl CameraController {
    /// Returns where the camera is, or where it is flying to.
    pub fn goal(&self) -> Camera {
        self.flight.as_ref().map_or(self.camera, |flight| flight.to)
    }

    pub fn fly_to(&mut self, to: Camera) {
        self.flight = Some(Flight {
            from: self.camera,
            to,
            started: None,
            seconds: flight_seconds(self.camera, to),
        });
    }

    pub fn set_orthographic(&mut self, orthographic: bool) {
        self.camera.orthographic = orthographic;
        if let Some(flight) = &mut self.flight {
            flight.to.orthographic = orthographic;
        }
    }

    pub fn jump_to(&mut self, camera: Camera) {
        self.camera = camera;
        self.flight = None;
    }

    /// Advances any flight, and returns whether the camera is moving.
    pub fn advance(&mut self, ctx: &egui::Context) -> bool {
        let now = ctx.input(|input| input.time);
        if let Some(flight) = &mut self.flight {
            let started = *flight.started.get_or_insert(now - HEAD_START_SECONDS);
            let fraction = (now - started) / flight.seconds;
            if fraction >= 1.0 {
                self.camera = flight.to;
                self.flight = None;
                self.moved_at = None;
            } else {
                self.camera = flight.from.towards(flight.to, smoothstep(fraction));
                ctx.request_repaint();
            }
        }
        self.moved_at = self.moved_at.filter(|moved_at| {
            now - moved_at < DEBOUNCE_SECONDS || ctx.input(|input| input.pointer.any_down())
        });
        if self.moved_at.is_some() {
            ctx.request_repaint_after_secs(DEBOUNCE_SECONDS as f32);
        }
        self.flight.is_some() || self.moved_at.is_some()
    }

    /// Follows the pointer over a view that shows `contents` in `rect`.
    pub fn steer(&mut self, response: &Response, rect: Rect, contents: &ViewContents) {
        let mut camera = after_dragging(self.camera, response, rect);
        if let Some(pointer) = response.hover_pos() {
            camera = after_scrolling(camera, &response.ctx, rect, pointer, contents);
            if response.double_clicked()
                && let Some(picked) = contents.pick_at(rect, pointer)
            {
                self.fly_to(pivoting_on(camera, picked.point));
            }
        }
        if camera != self.camera {
            self.jump_to(camera);
            self.moved_at = Some(response.ctx.input(|input| input.time));
        }
    }
}

/// Returns how long a flight takes, which grows with how far it turns, zooms and shifts.
fn flight_seconds(from: Camera, to: Camera) -> f64 {
    let turn = from.axes().z_axis.angle_between(to.axes().z_axis);
    let zoom = (to.distance / from.distance).ln().abs();
    let shift = from.target.distance(to.target) / from.distance.max(to.distance);
    // A half turn, of about 3 radians, is enough for the longest flight. A shift adds at most half of the extra time.
    let effort = turn / 3.0 + zoom / 6.0 + shift.min(1.0) / 2.0;
    MIN_FLIGHT_SECONDS + MAX_EXTRA_SECONDS * effort.min(1.0)
}

/// Eases a fraction, so that a flight starts and ends slowly.
fn smoothstep(fraction: f64) -> f64 {
    fraction * fraction * (3.0 - 2.0 * fraction)
}

fn to_dvec2(delta: Vec2) -> DVec2 {
    DVec2::new(delta.x.into(), delta.y.into())
}

/// Converts a move on the screen to heights of the view, with y up.
fn in_view_heights(delta: Vec2, rect: Rect) -> DVec2 {
    to_dvec2(delta) * DVec2::new(1.0, -1.0) / f64::from(rect.height())
}

/// Orbits on a plain drag, and pans on any other.
fn after_dragging(camera: Camera, response: &Response, rect: Rect) -> Camera {
    let is_shifted = response.ctx.input(|input| input.modifiers.shift);
    let delta = response.drag_delta();
    if response.dragged_by(PointerButton::Primary) && !is_shifted {
        camera.orbited(to_dvec2(delta) * DVec2::new(-RADIANS_PER_POINT, RADIANS_PER_POINT))
    } else if response.dragged() {
        camera.panned(in_view_heights(delta, rect))
    } else {
        camera
    }
}

/// Zooms towards the pointer on a scroll or a pinch, and pans on a scroll with Shift.
fn after_scrolling(
    camera: Camera,
    ctx: &egui::Context,
    rect: Rect,
    pointer: Pos2,
    contents: &ViewContents,
) -> Camera {
    let is_shifted = ctx.input(|input| input.modifiers.shift);
    let scroll = ctx.input(|input| input.smooth_scroll_delta);
    if is_shifted && scroll != Vec2::ZERO {
        return camera.panned(in_view_heights(ctx.input(raw_scroll), rect));
    }
    let pinch = ctx.input(|input| input.zoom_delta());
    let factor = (-ZOOM_PER_POINT * f64::from(scroll.y)).exp() / f64::from(pinch);
    if factor == 1.0 {
        return camera;
    }
    let anchor = match contents.pick_at(rect, pointer) {
        Some(picked) => picked.point,
        None => camera.ray(in_view(rect, pointer)).ray.at(1.0),
    };
    let bounds = contents.frame.solid.model.bounds();
    let distance = clamp_distance(camera.distance * factor, bounds);
    camera.zoomed(distance / camera.distance, anchor)
}

/// Returns the camera centred on a point, at a distance that keeps that point's size on the screen.
fn pivoting_on(camera: Camera, point: DVec3) -> Camera {
    let distance = if camera.orthographic {
        camera.distance
    } else {
        (camera.eye() - point).dot(camera.axes().z_axis)
    };
    Camera {
        target: point,
        distance,
        ..camera
    }
}

/// Sums this frame's scroll events, in points. egui turns a scroll with Shift sideways, so a
/// touchpad's two directions can only come from the events.
fn raw_scroll(input: &egui::InputState) -> Vec2 {
    let mut sum = Vec2::ZERO;
    for event in &input.events {
        if let egui::Event::MouseWheel { unit, delta, .. } = *event {
            sum += match unit {
                egui::MouseWheelUnit::Point => delta,
                _ => delta * POINTS_PER_LINE,
            };
        }
    }
    sum
}

/// Keeps the camera's distance between a millionth of the model's size and ten thousand times it.
fn clamp_distance(distance: f64, model: Bounds) -> f64 {
    let size = model.diagonal().max(1e-9);
    distance.clamp(size * 1e-6, size * 1e4)
}
