//! A camera that orbits a point, with Z up. All of it is in mm and double precision.
//!
//! A *point of the view* is measured from the view's middle, in units of its height, with Y up. A *flight* is the
//! smooth move from one camera to another that [`Camera::towards`] gives.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};
use meshloupe_core::geometry::{Bounds, Ray};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// Half the view's height, as a fraction of the distance. It gives a field of view of about 30°.
const HALF_HEIGHT: f64 = 0.27;
/// The near plane, as a fraction of the distance. Depth is reversed and has no far plane, so any
/// scene fits.
const NEAR: f64 = 0.001;
/// A direction whose horizontal part is shorter than this counts as vertical.
const MIN_HORIZONTAL: f64 = 1e-3;
/// A framed box would still fit the view if it were this many times as large.
const FRAMING_MARGIN: f64 = 1.15;
/// The camera stays this fraction of a framed box's diagonal from its centre, and so outside it.
const MIN_FRAMING_FRACTION: f64 = 0.6;
/// A flight backs off if its targets lie so far apart that this many times their gap exceeds the
/// distance at both ends.
const DETOUR_PER_GAP: f64 = 1.5;
/// A flight counts as a zoom if the natural logarithm of the distance changes by more than this.
const MIN_LOG_ZOOM: f64 = 0.1;

/// A ray into the scene, through a point of the view.
pub struct ViewRay {
    pub ray: Ray,
    /// How far along the ray things start to be seen.
    pub start: f64,
}

/// A ray from a point of the scene towards the eye.
pub struct RayToEye {
    pub ray: Ray,
    /// How far along the ray the eye is.
    pub eye_at: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ViewAngle {
    Iso,
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    /// From a corner, steeply down
    Above,
    /// From a corner, looking up
    Below,
}

impl ViewAngle {
    /// Returns the yaw and the pitch, in radians.
    fn angles(self) -> (f64, f64) {
        match self {
            Self::Iso => (0.55, 0.5),
            Self::Above => (0.55, 0.95),
            Self::Below => (0.55, -0.5),
            Self::Front => (0.0, 0.0),
            Self::Back => (PI, 0.0),
            Self::Left => (-FRAC_PI_2, 0.0),
            Self::Right => (FRAC_PI_2, 0.0),
            Self::Top => (0.0, FRAC_PI_2),
            Self::Bottom => (0.0, -FRAC_PI_2),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: DVec3,
    pub distance: f64,
    /// The turn about Z from the front, in radians.
    pub yaw: f64,
    /// The eye's elevation above the target, in radians.
    pub pitch: f64,
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: DVec3::ZERO,
            distance: 100.0,
            yaw: 0.0,
            pitch: 0.0,
            orthographic: false,
        }
        .seen_from(ViewAngle::Iso)
    }
}

impl Camera {
    pub fn seen_from(self, view: ViewAngle) -> Self {
        let (yaw, pitch) = view.angles();
        Self { yaw, pitch, ..self }
    }

    /// Puts the eye in the unit `direction` from the target. Straight above or below, it keeps its
    /// yaw.
    pub fn looking_back_along(self, direction: DVec3) -> Self {
        let yaw = if direction.truncate().length() < MIN_HORIZONTAL {
            self.yaw
        } else {
            direction.x.atan2(-direction.y)
        };
        Self {
            yaw,
            pitch: direction.z.clamp(-1.0, 1.0).asin(),
            ..self
        }
    }

    /// Puts the eye in the unit `direction` from the target, as [`Self::looking_back_along`] does. Straight above
    /// or below, the yaw becomes zero, so that the X axis points right.
    pub fn facing(self, direction: DVec3) -> Self {
        Self { yaw: 0.0, ..self }.looking_back_along(direction)
    }

    /// Returns the matrix whose columns point right, up and back towards the eye.
    pub fn axes(&self) -> DMat3 {
        DMat3::from_rotation_z(self.yaw) * DMat3::from_rotation_x(FRAC_PI_2 - self.pitch)
    }

    pub fn eye(&self) -> DVec3 {
        self.target + self.axes().z_axis * self.distance
    }

    /// Returns the eye as a point or, in an orthographic view, as the direction to it with `w`
    /// zero.
    pub fn homogeneous_eye(&self) -> DVec4 {
        if self.orthographic {
            self.axes().z_axis.extend(0.0)
        } else {
            self.eye().extend(1.0)
        }
    }

    /// Returns the ray from a point towards the eye.
    pub fn sight_from(&self, origin: DVec3) -> RayToEye {
        if self.orthographic {
            let direction = self.axes().z_axis * self.distance;
            RayToEye {
                ray: Ray { origin, direction },
                eye_at: f64::INFINITY,
            }
        } else {
            let direction = self.eye() - origin;
            RayToEye {
                ray: Ray { origin, direction },
                eye_at: 1.0,
            }
        }
    }

    /// Returns the transform from a local space into view space, given the one into the world. View
    /// space has its origin at the eye, and its unit is the camera's distance.
    pub fn view(&self, to_world: DAffine3) -> DAffine3 {
        let turn = self.axes().transpose() / self.distance;
        DAffine3::from_mat3_translation(
            turn * to_world.matrix3,
            turn * (to_world.translation - self.target) - DVec3::Z,
        )
    }

    /// Returns the transform from view space to clip space. Only an orthographic view uses `scene`, to make its
    /// range of depth hold all of that box.
    pub fn projection(&self, aspect: f64, scene: Bounds) -> DMat4 {
        let x = DVec4::X / (HALF_HEIGHT * aspect);
        let y = DVec4::Y / HALF_HEIGHT;
        if !self.orthographic {
            return DMat4::from_cols(x, y, DVec4::NEG_W, DVec4::Z * NEAR);
        }
        // The range of depth is centred on the eye, and holds the scene with room to spare.
        let extent_mm = scene.centre().distance(self.target) + 2.0 * scene.diagonal();
        let depth = 2.0 * (2.0 + extent_mm / self.distance);
        DMat4::from_cols(x, y, DVec4::Z / depth, DVec4::new(0.0, 0.0, 0.5, 1.0))
    }

    /// Returns the height of the view at the camera's distance, in view space.
    pub fn view_height() -> f64 {
        2.0 * HALF_HEIGHT
    }

    /// Returns where a point shows, from the view's middle in units of its height, with Y up. A
    /// point behind the near plane does not show.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        self.projector()(point)
    }

    /// Returns [`Self::project`] as a function that is quicker for many points.
    pub fn projector(&self) -> impl Fn(DVec3) -> Option<DVec2> + use<> {
        let turn = self.axes().transpose() / self.distance;
        let Self {
            target,
            orthographic,
            ..
        } = *self;
        move |point| {
            let seen = turn * (point - target);
            let depth = if orthographic { 1.0 } else { 1.0 - seen.z };
            (depth > NEAR).then(|| seen.truncate() / (depth * Self::view_height()))
        }
    }

    /// Returns the ray through a point of the view. Its direction is scaled so that `ray.at(1.0)` is at the
    /// target's depth.
    pub fn ray(&self, at: DVec2) -> ViewRay {
        let sideways = self.axes() * (at * Self::view_height() * self.distance).extend(0.0);
        let forward = self.target - self.eye();
        if self.orthographic {
            let ray = Ray {
                origin: self.eye() + sideways,
                direction: forward,
            };
            ViewRay {
                ray,
                start: f64::NEG_INFINITY,
            }
        } else {
            let ray = Ray {
                origin: self.eye(),
                direction: forward + sideways,
            };
            ViewRay { ray, start: NEAR }
        }
    }

    /// Looks at the box from the same side, from as close as shows all of it with a margin.
    pub fn framing(self, bounds: Bounds, aspect: f64) -> Self {
        if bounds.is_empty() {
            return self;
        }
        let mut distance = bounds.diagonal() * MIN_FRAMING_FRACTION;
        for corner in bounds.corners() {
            let seen = self.axes().transpose() * (corner - bounds.centre());
            let half_height = (seen.x.abs() / aspect).max(seen.y.abs()) * FRAMING_MARGIN;
            let nearness = if self.orthographic { 0.0 } else { seen.z };
            distance = distance.max(half_height / HALF_HEIGHT + nearness);
        }
        Self {
            target: bounds.centre(),
            distance: if distance > 0.0 { distance } else { 1.0 },
            ..self
        }
    }

    /// Adds `turn` to the yaw and the pitch. The pitch stops at straight above and below.
    pub fn orbited(self, turn: DVec2) -> Self {
        Self {
            yaw: self.yaw + turn.x,
            pitch: (self.pitch + turn.y).clamp(-FRAC_PI_2, FRAC_PI_2),
            ..self
        }
    }

    /// Moves the picture by `shift`, in units of the view's height.
    pub fn panned(self, shift: DVec2) -> Self {
        Self {
            target: self.target
                - self.axes() * (shift * Self::view_height() * self.distance).extend(0.0),
            ..self
        }
    }

    /// Scales the distance, while `anchor` stays where it is in the picture.
    pub fn zoomed(self, factor: f64, anchor: DVec3) -> Self {
        Self {
            target: anchor + (self.target - anchor) * factor,
            distance: self.distance * factor,
            ..self
        }
    }

    /// Returns the camera a `fraction` of the way to another. Between two close-ups it backs off,
    /// to show where it is going.
    pub fn towards(self, goal: Self, fraction: f64) -> Self {
        // The yaw goes the shorter way round.
        let turn = (goal.yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        let distance = self.distance * (goal.distance / self.distance).powf(fraction);
        let gap = self.target.distance(goal.target);
        let max_detour = (gap * DETOUR_PER_GAP - self.distance.max(goal.distance)).max(0.0);
        let detour = max_detour * (fraction * PI).sin().powi(2);
        let is_zooming = (goal.distance / self.distance).ln().abs() > MIN_LOG_ZOOM;
        // While it zooms, the target moves with the distance, so that it never leaves the picture.
        let travelled = if detour == 0.0 && is_zooming {
            (distance - self.distance) / (goal.distance - self.distance)
        } else {
            fraction
        };
        Self {
            target: self.target.lerp(goal.target, travelled),
            distance: distance + detour,
            yaw: self.yaw + turn * fraction,
            pitch: self.pitch + (goal.pitch - self.pitch) * fraction,
            ..goal
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiny_and_distant_parts_are_framed_and_not_clipped() {
        for (origin, size) in [(0.0, 0.1), (5e8, 10_000.0), (1e6, 0.1)] {
            for orthographic in [false, true] {
                let bounds = Bounds {
                    min: DVec3::splat(origin),
                    max: DVec3::splat(origin + size),
                };
                let camera = Camera {
                    orthographic,
                    ..Camera::default()
                }
                .framing(bounds, 1.5);
                let to_clip =
                    camera.projection(1.5, bounds) * DMat4::from(camera.view(DAffine3::IDENTITY));
                let corners = bounds
                    .corners()
                    .map(|corner| to_clip.project_point3(corner));
                assert!(corners.iter().all(|corner| corner.x.abs() < 1.0
                    && corner.y.abs() < 1.0
                    && corner.z > 0.0
                    && corner.z < 1.0));
                assert!(corners.iter().any(|corner| corner.y.abs() > 0.6));
            }
        }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_cursor() {
        for orthographic in [false, true] {
            let camera = Camera {
                orthographic,
                ..Camera::default()
            };
            let cursor = DVec2::new(0.3, -0.2);
            let anchor = camera.ray(cursor).ray.at(0.8);
            assert!(
                camera
                    .zoomed(0.25, anchor)
                    .project(anchor)
                    .unwrap()
                    .abs_diff_eq(cursor, 1e-9)
            );
        }
    }
}
