//! Three rings round an object in the view, each of which turns it about one axis.

use super::AXIS_NAMES;
use crate::gpu::Camera;
use crate::theme;
use crate::view::{ViewContents, in_view, label, to_screen};
use egui::{Align2, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};
use glam::DVec3;
use meshloupe_core::edit::Recipe;
use meshloupe_core::geometry::Bounds;
use std::f64::consts::{PI, TAU};

pub const SNAP_DEGREES: f64 = 15.0;
/// A ring is drawn through this many points, and has a tick at each that is a whole snap.
const POINTS: usize = 96;
/// A ring's radius is this fraction of the object's diagonal, unless that would leave the view.
const RADIUS_FRACTION: f64 = 0.5;
/// At most, it is this fraction of the view's shorter side.
const MAX_VIEW_FRACTION: f64 = 0.44;
/// A ring takes a drag that starts within this many points of it.
const GRAB_DISTANCE: f32 = 9.0;
/// A ring whose axis has a smaller cosine to the line of sight is seen nearly edge on.
const EDGE_ON_COSINE: f64 = 0.25;

/// The turn that a drag has come to.
pub struct Dragged {
    /// The recipe when the drag began.
    pub from: Recipe,
    pub axis: usize,
    pub degrees: f64,
}

#[derive(Clone, Copy)]
struct Ring {
    axis: usize,
    centre: DVec3,
    radius: f64,
    camera: Camera,
    view: Rect,
}

/// A drag as it began. The part turns and the camera follows it meanwhile, so the ring is kept as it was.
#[derive(Clone)]
struct Grab {
    ring: Ring,
    at: Pos2,
    radians: f64,
    recipe: Recipe,
}

impl Ring {
    /// Returns two unit vectors in its plane. The second is a quarter turn on from the first.
    fn spokes(&self) -> [DVec3; 2] {
        [1, 2].map(|ahead| DVec3::AXES[(self.axis + ahead) % 3])
    }

    fn on_screen(&self, radians: f64) -> Option<Pos2> {
        let [first, second] = self.spokes();
        let point = self.centre + (first * radians.cos() + second * radians.sin()) * self.radius;
        to_screen(&self.camera, self.view, point)
    }

    /// Returns the angle of each of its points, and where that is on the screen.
    fn points(&self) -> Vec<(f64, Pos2)> {
        let angles = (0..POINTS).map(|step| TAU * step as f64 / POINTS as f64);
        angles
            .filter_map(|radians| Some((radians, self.on_screen(radians)?)))
            .collect()
    }

    /// Returns the angle at which its knob sits. That is the diagonal nearest the eye, where no other ring crosses it.
    fn knob_radians(&self) -> f64 {
        let [x, y] = self
            .spokes()
            .map(|spoke| spoke.dot(self.camera.axes().z_axis).signum());
        y.atan2(x)
    }

    /// Returns the angle of the point of its plane that is under the cursor, unless the plane is seen edge on.
    fn radians_under(&self, cursor: Pos2) -> Option<f64> {
        let ray = self.camera.ray(in_view(self.view, cursor)).ray;
        if self.camera.axes().z_axis[self.axis].abs() < EDGE_ON_COSINE {
            return None;
        }
        let along = (self.centre - ray.origin)[self.axis] / ray.direction[self.axis];
        let [x, y] = self
            .spokes()
            .map(|spoke| spoke.dot(ray.at(along) - self.centre));
        Some(y.atan2(x)).filter(|radians| radians.is_finite())
    }
}

impl Grab {
    /// Returns how far the cursor has turned the ring, in whole snaps of less than a half turn either way.
    fn degrees_at(&self, cursor: Pos2) -> f64 {
        let in_plane = self
            .ring
            .radians_under(cursor)
            .zip(self.ring.radians_under(self.at));
        let radians = match in_plane {
            Some((now, before)) => (now - before + PI).rem_euclid(TAU) - PI,
            None => self.along_near_side(cursor),
        };
        (radians.to_degrees() / SNAP_DEGREES).round() * SNAP_DEGREES + 0.0
    }

    /// Returns the turn of a ring that is seen edge on, whose near side follows the cursor.
    fn along_near_side(&self, cursor: Pos2) -> f64 {
        let [x, y] = self
            .ring
            .spokes()
            .map(|spoke| spoke.dot(self.ring.camera.axes().z_axis));
        let [Some(behind), Some(ahead)] =
            [-0.5, 0.5].map(|step| self.ring.on_screen(y.atan2(x) + step))
        else {
            return 0.0;
        };
        let per_radian = ahead - behind;
        f64::from((cursor - self.at).dot(per_radian) / per_radian.length_sq().max(1.0))
    }
}

/// Shows the rings round a box. While one is dragged, it returns the turn.
pub fn show(
    ui: &Ui,
    view: Rect,
    contents: &ViewContents,
    bounds: Bounds,
    recipe: &Recipe,
) -> Option<Dragged> {
    let camera = contents.frame.camera;
    let mm_per_view_height = camera.distance * Camera::view_height();
    let max_radius =
        MAX_VIEW_FRACTION * mm_per_view_height * f64::from(view.aspect_ratio().min(1.0));
    let radius = (RADIUS_FRACTION * bounds.diagonal()).min(max_radius);
    let id = ui.make_persistent_id("turn rings");
    let mut grab: Option<Grab> = ui.data(|data| data.get_temp(id));
    let mut dragged = None;
    for axis in 0..3 {
        let ring = Ring {
            axis,
            centre: bounds.centre(),
            radius,
            camera,
            view,
        };
        let Some((response, radians)) = interact(ui, &ring) else {
            continue;
        };
        let cursor = response.interact_pointer_pos();
        if response.drag_started()
            && let Some(at) = ui.input(|input| input.pointer.press_origin()).or(cursor)
        {
            grab = Some(Grab {
                ring,
                at,
                radians,
                recipe: recipe.clone(),
            });
        }
        match grab
            .as_ref()
            .filter(|grab| grab.ring.axis == axis)
            .zip(cursor)
        {
            Some((grab, cursor)) => {
                let degrees = grab.degrees_at(cursor);
                paint_drag(ui, contents, grab, degrees);
                dragged = Some(Dragged {
                    from: grab.recipe.clone(),
                    axis,
                    degrees,
                });
            }
            None if grab.is_none() => {
                paint(ui, contents, &ring, ring.knob_radians(), response.hovered())
            }
            None => {}
        }
    }
    match grab.filter(|_| dragged.is_some()) {
        Some(grab) => _ = ui.data_mut(|data| data.insert_temp(id, grab)),
        None => ui.data_mut(|data| data.remove::<Grab>(id)),
    }
    dragged
}

/// Makes a ring draggable by its point that is under the cursor, or else by its knob. Returns that point's angle too.
fn interact(ui: &Ui, ring: &Ring) -> Option<(Response, f64)> {
    let knob = (ring.knob_radians(), ring.on_screen(ring.knob_radians())?);
    let under_cursor = ui
        .input(|input| input.pointer.hover_pos())
        .and_then(|cursor| {
            let distance = |&(_, point): &(f64, Pos2)| point.distance(cursor);
            let nearest = ring
                .points()
                .into_iter()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            nearest.filter(|nearest| distance(nearest) <= 1.5 * GRAB_DISTANCE)
        });
    let (radians, at) = under_cursor.unwrap_or(knob);
    let area =
        Rect::from_center_size(at, egui::Vec2::splat(2.0 * GRAB_DISTANCE)).intersect(ring.view);
    let name = format!("Ring about {}", AXIS_NAMES[ring.axis]);
    let response = ui.interact(area, ui.make_persistent_id(&name), Sense::drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
    Some((
        response.on_hover_and_drag_cursor(egui::CursorIcon::Grab),
        radians,
    ))
}

fn paint(ui: &Ui, contents: &ViewContents, ring: &Ring, knob_radians: f64, is_lit: bool) {
    let painter = ui.painter_at(ring.view);
    let color = theme::AXES[ring.axis];
    let points: Vec<Pos2> = ring.points().into_iter().map(|(_, point)| point).collect();
    if is_lit {
        let points_per_snap = POINTS / (360.0 / SNAP_DEGREES) as usize;
        for &tick in points.iter().step_by(points_per_snap) {
            painter.circle_filled(tick, 2.5, color);
        }
    }
    let stroke = if is_lit {
        Stroke::new(2.5, color)
    } else {
        Stroke::new(1.5, color.gamma_multiply(0.75))
    };
    painter.add(egui::Shape::closed_line(points, stroke));
    if let Some(knob) = ring.on_screen(knob_radians) {
        painter.circle(
            knob,
            if is_lit { 8.0 } else { 6.5 },
            color,
            Stroke::new(2.0, contents.palette.panel),
        );
    }
}

fn paint_drag(ui: &Ui, contents: &ViewContents, grab: &Grab, degrees: f64) {
    let radians = grab.radians + degrees.to_radians();
    paint(ui, contents, &grab.ring, radians, true);
    if let Some(knob) = grab.ring.on_screen(radians) {
        let text = format!("{degrees}° about {}", AXIS_NAMES[grab.ring.axis]).replace('-', "−");
        label(
            &ui.painter_at(grab.ring.view),
            contents.palette,
            knob - vec2(0.0, 14.0),
            Align2::CENTER_BOTTOM,
            text,
        );
    }
}
