//! The parameters that the shaders read for one step of drawing.

use super::{Camera, Canvas, Frame, Ramp, Rgba};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4};
use meshloupe_core::geometry::Bounds;

/// The uniforms of one step. They are laid out as in `shaders/common.wgsl`, which explains each field, and are
/// padded to a size that any adapter accepts as a dynamic offset.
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

/// Ambient occlusion looks this far, as a fraction of the picture's height.
const OCCLUSION_FRACTION: f32 = 0.07;
/// That distance stays well within the overlap of tiles, since the blur reads a little farther.
const MAX_OCCLUSION_PX: f32 = Canvas::OVERLAP_PX as f32 - 16.0;
/// A feature edge darkens the surface by this fraction.
const EDGE_STRENGTH: f64 = 0.62;
/// The period of dashes and hatching.
const HATCH_POINTS: f32 = 7.0;
/// No sine is above one, so this tells the shader not to shade overhangs.
const NO_OVERHANG_SINE: f32 = 2.0;
/// This plane is positive everywhere, so it cuts nothing away.
const NO_CUT: DVec4 = DVec4::W;

/// Scales each channel to lie between zero and one.
pub(super) fn unit(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

impl Params {
    /// Returns the parameters for a target that is supersampled by `factor` along each side.
    pub fn new(frame: &Frame, canvas: &Canvas, factor: u32) -> Self {
        let camera = &frame.camera;
        let projection =
            canvas.crop() * camera.projection(canvas.aspect(), bounds_of_everything(frame));
        let size_px = DVec2::from(canvas.size.map(|side| f64::from(side * factor)));
        let clip = frame
            .cut
            .map_or(NO_CUT, |cut| plane_in_view(camera, cut.equation()));
        let occlusion_px = (OCCLUSION_FRACTION * canvas.whole[1] as f32).min(MAX_OCCLUSION_PX);
        let has_map = frame.overhang_descent.is_some()
            || frame.overlays.iter().any(|overlay| overlay.ramp.is_some());
        Self {
            projection: projection.as_mat4().to_cols_array(),
            pixel_rays: pixel_rays(&projection, size_px),
            depth_to_z: depth_to_z(&projection),
            occlusion_px: occlusion_px * factor as f32,
            clip: clip.as_vec4().to_array(),
            up: (camera.axes().transpose() * DVec3::Z).as_vec3().to_array(),
            overhang_sine: frame
                .overhang_descent
                .map_or(NO_OVERHANG_SINE, |descent| descent as f32),
            size_px: size_px.as_vec2().to_array(),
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

    /// Sets an overlay's transform, and its colour ramp if it has one.
    pub fn placed(mut self, view_from_local: DAffine3, ramp: Option<Ramp>) -> Self {
        self.view_from_local = DMat4::from(view_from_local).as_mat4().to_cols_array();
        if let Some(ramp) = ramp {
            self.ramp = ramp.colors.map(unit);
            self.ramp_span = ramp.span;
            self.ramp_has_step = f32::from(ramp.has_step);
        }
        self
    }

    /// Makes the step ignore the section.
    pub fn uncut(self) -> Self {
        Self {
            clip: NO_CUT.as_vec4().to_array(),
            ..self
        }
    }

    /// Makes lines dashed and faces hatched, as technical drawings show what is hidden.
    pub fn hatched(self) -> Self {
        Self {
            hatch_px: HATCH_POINTS * self.scale,
            ..self
        }
    }

    /// Sets the strength of feature edges. Close up in an orthographic view, depth is too coarse to
    /// show them, so they fade out as the smallest step of depth grows from an eighth of a pixel to a quarter.
    pub fn for_edges(self) -> Self {
        let depth_step = f64::from(f32::EPSILON / -self.depth_to_z[2]);
        let step_px = if self.perspective > 0.0 {
            0.0
        } else {
            depth_step / f64::from(self.pixel)
        };
        Self {
            opacity: (EDGE_STRENGTH * (2.0 - 8.0 * step_px).clamp(0.0, 1.0)) as f32,
            ..self
        }
    }

    /// Sets how far the step is lifted towards the eye, and its opacity.
    pub fn with(self, pull_points: f32, opacity: f32) -> Self {
        Self {
            pull_px: pull_points * self.scale,
            opacity,
            ..self
        }
    }
}

/// Returns the box round the solid, the ghost and the overlays.
fn bounds_of_everything(frame: &Frame) -> Bounds {
    let models = [&frame.solid]
        .into_iter()
        .chain(&frame.ghost)
        .flat_map(|model_pass| model_pass.model.placements())
        .map(|placement| placement.bounds);
    let overlays = frame.overlays.iter().map(|overlay| overlay.bounds);
    models.chain(overlays).collect()
}

fn plane_in_view(camera: &Camera, plane: DVec4) -> DVec4 {
    let normal = camera.axes().transpose() * plane.truncate();
    normal.extend(plane.dot(camera.eye().extend(1.0)) / camera.distance)
}

/// Returns the view's X and Y at unit distance: at the top left corner, and from pixel to pixel.
fn pixel_rays(projection: &DMat4, size_px: DVec2) -> [f32; 4] {
    let zoom = DVec2::new(projection.x_axis.x, projection.y_axis.y);
    let shift = projection.w_axis - projection.z_axis;
    let first = (DVec2::new(-1.0, 1.0) - DVec2::new(shift.x, shift.y)) / zoom;
    let step = DVec2::new(2.0, -2.0) / size_px / zoom;
    [first.x, first.y, step.x, step.y].map(|value| value as f32)
}

/// Returns `[a, b, c, d]` such that the view's Z is `(a + b * depth) / (c + d * depth)`.
fn depth_to_z(projection: &DMat4) -> [f32; 4] {
    let DMat4 { z_axis, w_axis, .. } = projection;
    [w_axis.z, -w_axis.w, -z_axis.z, z_axis.w].map(|value| value as f32)
}
