//! The shaders' `Params`, laid out as `shaders/common.wgsl` has them.

use super::{Camera, Frame, Ramp, Rgba};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, DVec4};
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
    padding: [f32; 54],
}

const _: () = assert!(size_of::<Params>() == 512);

pub(super) fn unit(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

impl Params {
    pub fn new(frame: &Frame, size: [u32; 2], scale: f32) -> Self {
        let camera = &frame.camera;
        let models = [&frame.solid]
            .into_iter()
            .chain(&frame.ghost)
            .flat_map(|model_pass| model_pass.model.placements())
            .map(|placement| placement.bounds);
        let everything: Bounds = models.chain(frame.overlays.iter().map(|overlay| overlay.bounds)).collect();
        let in_view = |plane: DVec4| {
            (camera.axes().transpose() * plane.truncate())
                .extend(plane.dot(camera.eye().extend(1.0)) / camera.distance)
        };
        Self {
            projection: camera
                .projection(f64::from(size[0]) / f64::from(size[1]), everything)
                .as_mat4()
                .to_cols_array(),
            clip: frame.cut.map_or(DVec4::W, |cut| in_view(cut.equation())).as_vec4().to_array(),
            up: (camera.axes().transpose() * DVec3::Z).as_vec3().to_array(),
            overhang_sine: frame.overhang_descent.map_or(2.0, |descent| descent as f32),
            size_px: size.map(|side| side as f32),
            pixel: (Camera::view_height() / f64::from(size[1])) as f32,
            perspective: if camera.orthographic { 0.0 } else { 1.0 },
            opacity: 1.0,
            back_color: unit(frame.colors.back_face),
            ramp: frame.colors.overhang.map(unit),
            scale,
            ..Self::zeroed()
        }
    }

    pub fn placed(self, view_from_local: DAffine3, ramp: Option<Ramp>) -> Self {
        let view_from_local = DMat4::from(view_from_local).as_mat4().to_cols_array();
        ramp.map_or(Self { view_from_local, ..self }, |ramp| Self {
            view_from_local,
            ramp: ramp.colors.map(unit),
            ramp_span: ramp.span,
            ramp_has_step: u8::from(ramp.has_step).into(),
            ..self
        })
    }

    pub fn uncut(self) -> Self {
        Self { clip: DVec4::W.as_vec4().to_array(), ..self }
    }

    /// `pull_points` is how far it is lifted towards the eye.
    pub fn with(self, pull_points: f32, opacity: f32) -> Self {
        Self { pull_px: pull_points * self.scale, opacity, ..self }
    }
}
