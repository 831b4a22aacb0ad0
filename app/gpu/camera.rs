//! A camera that orbits a point, with Z up. All of it is in mm and double precision.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};
use meshloupe_core::geometry::{Bounds, Ray};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// Half the view's height at the camera's distance: a field of about 30°.
const HALF_HEIGHT: f64 = 0.27;
/// As a fraction of the distance. Depth is reversed and has no far plane, so any scene fits.
const NEAR: f64 = 0.001;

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
    /// Yaw and pitch.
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
    /// About Z, from the front.
    pub yaw: f64,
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

    /// With the eye in `direction` from the target. Straight above or below, it keeps its yaw.
    pub fn looking_back_along(self, direction: DVec3) -> Self {
        let yaw = if direction.truncate().length() < 1e-3 {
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

    /// The same, but straight above or below it turns square to the axes.
    pub fn facing(self, direction: DVec3) -> Self {
        Self { yaw: 0.0, ..self }.looking_back_along(direction)
    }

    /// Its columns point right, up and back towards the eye.
    pub fn axes(&self) -> DMat3 {
        DMat3::from_rotation_z(self.yaw) * DMat3::from_rotation_x(FRAC_PI_2 - self.pitch)
    }

    pub fn eye(&self) -> DVec3 {
        self.target + self.axes().z_axis * self.distance
    }

    /// The eye as a point or, with `w` zero, as the direction towards it.
    pub fn homogeneous_eye(&self) -> DVec4 {
        if self.orthographic {
            self.axes().z_axis.extend(0.0)
        } else {
            self.eye().extend(1.0)
        }
    }

    /// From the point towards the eye. In perspective, the eye is at distance one.
    pub fn sight_from(&self, point: DVec3) -> (Ray, f64) {
        match self.orthographic {
            true => (
                Ray {
                    origin: point,
                    direction: self.axes().z_axis * self.distance,
                },
                f64::INFINITY,
            ),
            false => (
                Ray {
                    origin: point,
                    direction: self.eye() - point,
                },
                1.0,
            ),
        }
    }

    /// Into view space, whose unit is the camera's distance.
    pub fn view(&self, placed: DAffine3) -> DAffine3 {
        let turn = self.axes().transpose() / self.distance;
        DAffine3::from_mat3_translation(
            turn * placed.matrix3,
            turn * (placed.translation - self.target) - DVec3::Z,
        )
    }

    /// `scene` is everything that must not be clipped.
    pub fn projection(&self, aspect: f64, scene: Bounds) -> DMat4 {
        let (x, y) = (DVec4::X / (HALF_HEIGHT * aspect), DVec4::Y / HALF_HEIGHT);
        if !self.orthographic {
            return DMat4::from_cols(x, y, DVec4::NEG_W, DVec4::Z * NEAR);
        }
        let depth = 2.0
            * (2.0
                + (scene.centre().distance(self.target) + 2.0 * scene.diagonal()) / self.distance);
        DMat4::from_cols(x, y, DVec4::Z / depth, DVec4::new(0.0, 0.0, 0.5, 1.0))
    }

    /// The height of the view at the camera's distance, in view space.
    pub fn view_height() -> f64 {
        2.0 * HALF_HEIGHT
    }

    /// Where a point shows, from the view's middle in units of its height, with Y up.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        self.projector()(point)
    }

    /// [`Self::project`], for many points.
    pub fn projector(&self) -> impl Fn(DVec3) -> Option<DVec2> + use<> {
        let (
            turn,
            Self {
                target,
                orthographic,
                ..
            },
        ) = (self.axes().transpose() / self.distance, *self);
        move |point| {
            let seen = turn * (point - target);
            let depth = if orthographic { 1.0 } else { 1.0 - seen.z };
            (depth > NEAR).then(|| seen.truncate() / (depth * Self::view_height()))
        }
    }

    /// The ray through a point of the view, and where along it things start to be seen.
    /// It reaches the target's depth at distance one.
    pub fn ray(&self, at: DVec2) -> (Ray, f64) {
        let sideways = self.axes() * (at * Self::view_height() * self.distance).extend(0.0);
        let forward = self.target - self.eye();
        match self.orthographic {
            true => (
                Ray {
                    origin: self.eye() + sideways,
                    direction: forward,
                },
                f64::NEG_INFINITY,
            ),
            false => (
                Ray {
                    origin: self.eye(),
                    direction: forward + sideways,
                },
                NEAR,
            ),
        }
    }

    /// From the same side, as close as shows all of the box with a margin.
    pub fn framing(self, bounds: Bounds, aspect: f64) -> Self {
        const MARGIN: f64 = 1.15;
        if bounds.is_empty() {
            return self;
        }
        let needs = |corner: DVec3| {
            let seen = self.axes().transpose() * (corner - bounds.centre());
            (seen.x.abs() / aspect).max(seen.y.abs()) * MARGIN / HALF_HEIGHT
                + if self.orthographic { 0.0 } else { seen.z }
        };
        let distance = bounds
            .corners()
            .map(needs)
            .into_iter()
            .fold(bounds.diagonal() * 0.6, f64::max);
        Self {
            target: bounds.centre(),
            distance: if distance > 0.0 { distance } else { 1.0 },
            ..self
        }
    }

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

    /// Part of the way to another camera. Between two close-ups it backs off, to show where it is going.
    pub fn towards(self, goal: Self, fraction: f64) -> Self {
        let turn = (goal.yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        let distance = self.distance * (goal.distance / self.distance).powf(fraction);
        let detour = (self.target.distance(goal.target) * 1.5 - self.distance.max(goal.distance))
            .max(0.0)
            * (fraction * PI).sin().powi(2);
        // While it zooms, the target moves with the distance, so that it never leaves the picture.
        let travelled = if detour == 0.0 && (goal.distance / self.distance).ln().abs() > 0.1 {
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
            let (camera, cursor) = (
                Camera {
                    orthographic,
                    ..Camera::default()
                },
                DVec2::new(0.3, -0.2),
            );
            let anchor = camera.ray(cursor).0.at(0.8);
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
