//! The shaders' `Params`, laid out as `shaders/common.wgsl` has them.

use super::{Camera, Canvas, Frame, Ramp, Rgba};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4};
use meshloupe_core::geometry::Bounds;

/// Padded to a size that any adapter accepts as a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Params {
    projection: [f32; 16],
    view_from_local: [f32; 16],
    clip: [f32; 4],
    up: [f32; 3],
    overhang_sine: f32,
    size_px: [f32; 2],
    pixel: f32,
    perspective: f32,
    pub pull_px: f32,
    pub opacity: f32,
    ramp_span: [f32; 2],
    pub back_color: [f32; 4],
    ramp: [[f32; 4]; 5],
    scale: f32,
    ramp_has_step: f32,
    hatch_px: f32,
    occlusion_px: f32,
    pub fade: [f32; 4],
    pixel_rays: [f32; 4],
    depth_to_z: [f32; 4],
    map_base: [f32; 4],
    padding: [f32; 36],
}

const _: () = assert!(size_of::<Params>() == 512);

/// How far ambient occlusion looks, as a share of the picture's height.
const OCCLUSION_FRACTION: f32 = 0.07;
const EDGE_STRENGTH: f64 = 0.62;

pub(super) fn unit(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

impl Params {
    /// For a target with `factor` pixels along each of the canvas's.
    pub fn new(frame: &Frame, canvas: &Canvas, factor: u32) -> Self {
        let camera = &frame.camera;
        let models = [&frame.solid]
            .into_iter()
            .chain(&frame.ghost)
            .flat_map(|model_pass| model_pass.model.placements())
            .map(|placement| placement.bounds);
        let everything: Bounds = models
            .chain(frame.overlays.iter().map(|overlay| overlay.bounds))
            .collect();
        let in_view = |plane: DVec4| {
            (camera.axes().transpose() * plane.truncate())
                .extend(plane.dot(camera.eye().extend(1.0)) / camera.distance)
        };
        let projection = canvas.crop() * camera.projection(canvas.aspect(), everything);
        let size = DVec2::from(canvas.size.map(|side| f64::from(side * factor)));
        let (zoom, shift) = (
            DVec2::new(projection.x_axis.x, projection.y_axis.y),
            projection.w_axis - projection.z_axis,
        );
        let first_ray = (DVec2::new(-1.0, 1.0) - DVec2::new(shift.x, shift.y)) / zoom;
        let ray_step = DVec2::new(2.0, -2.0) / size / zoom;
        let has_map = frame.overhang_descent.is_some()
            || frame.overlays.iter().any(|overlay| overlay.ramp.is_some());
        let (by_z, constant) = (projection.z_axis, projection.w_axis);
        Self {
            projection: projection.as_mat4().to_cols_array(),
            pixel_rays: [first_ray.x, first_ray.y, ray_step.x, ray_step.y]
                .map(|value| value as f32),
            depth_to_z: [constant.z, -constant.w, -by_z.z, by_z.w].map(|value| value as f32),
            occlusion_px: (OCCLUSION_FRACTION * canvas.whole[1] as f32)
                .min(Canvas::REACH_PX as f32 - 16.0)
                * factor as f32,
            clip: frame
                .cut
                .map_or(DVec4::W, |cut| in_view(cut.equation()))
                .as_vec4()
                .to_array(),
            up: (camera.axes().transpose() * DVec3::Z).as_vec3().to_array(),
            overhang_sine: frame.overhang_descent.map_or(2.0, |descent| descent as f32),
            size_px: size.as_vec2().to_array(),
            pixel: (Camera::view_height() / f64::from(canvas.whole[1] * factor)) as f32,
            perspective: if camera.orthographic { 0.0 } else { 1.0 },
            opacity: 1.0,
            map_base: if has_map {
                unit(frame.colors.part)
            } else {
                [0.0; 4]
            },
            back_color: unit(frame.colors.back_face),
            ramp: frame.colors.overhang.map(unit),
            scale: canvas.scale * factor as f32,
            ..Self::zeroed()
        }
    }

    pub fn placed(self, view_from_local: DAffine3, ramp: Option<Ramp>) -> Self {
        let view_from_local = DMat4::from(view_from_local).as_mat4().to_cols_array();
        ramp.map_or(
            Self {
                view_from_local,
                ..self
            },
            |ramp| Self {
                view_from_local,
                ramp: ramp.colors.map(unit),
                ramp_span: ramp.span,
                ramp_has_step: u8::from(ramp.has_step).into(),
                ..self
            },
        )
    }

    pub fn uncut(self) -> Self {
        Self {
            clip: DVec4::W.as_vec4().to_array(),
            ..self
        }
    }

    /// Dashed or hatched, as drawings show what is hidden.
    pub fn hatched(self) -> Self {
        Self {
            hatch_px: 7.0 * self.scale,
            ..self
        }
    }

    /// Close up in an orthographic view, depth is too coarse to show edges, so there they fade.
    pub fn for_edges(self) -> Self {
        let depth_step = f64::from(f32::EPSILON / -self.depth_to_z[2]);
        let noise = if self.perspective > 0.0 {
            0.0
        } else {
            depth_step / f64::from(self.pixel)
        };
        Self {
            opacity: (EDGE_STRENGTH * (2.0 - 8.0 * noise).clamp(0.0, 1.0)) as f32,
            ..self
        }
    }

    /// `pull_points` is how far it is lifted towards the eye.
    pub fn with(self, pull_points: f32, opacity: f32) -> Self {
        Self {
            pull_px: pull_points * self.scale,
            opacity,
            ..self
        }
    }
}
