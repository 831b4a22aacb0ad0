//! Draws a [`Frame`] with wgpu alone, so that a window and a PNG get the same picture.
//!
//! A model is first turned into [`RenderMeshes`], off the UI thread. For each frame, `plan` chooses
//! the triangles to draw, `steps` puts them and the overlays in order, and the [`Renderer`] draws
//! those steps into a texture, which it later copies into the window.

mod bodies;
mod camera;
mod canvas;
mod frame;
mod marks;
mod mesh_builder;
mod meshes;
mod overlay;
mod params;
mod pipelines;
mod plan;
mod renderer;
mod steps;
mod target;
mod timing;
mod uploads;

pub use bodies::{BodyColor, BodyColors};
pub use camera::{Camera, RayToEye, ViewAngle, ViewRay};
pub use canvas::Canvas;
pub use frame::{Colors, Cut, Frame, ModelPass, Quality, Ramp};
pub use meshes::{RenderMeshes, Shading, Style};
pub use overlay::{DepthMode, Overlay, OverlayBuilder};
pub use renderer::{Drawn, NO_DRIVER, Renderer, device_descriptor};
pub use timing::FrameTiming;
pub use uploads::texture_descriptor;

use glam::{DAffine3, DVec3};
use meshloupe_core::geometry::Bounds;

/// A colour in sRGB, with straight alpha.
pub type Rgba = [u8; 4];

/// Coordinates that are centred on a box and scaled to about one, which single precision holds
/// best.
#[derive(Clone, Copy)]
struct Space {
    origin: DVec3,
    scale: f64,
}

impl Space {
    fn around(bounds: Bounds) -> Self {
        let size = bounds.diagonal();
        Self {
            origin: bounds.centre(),
            scale: if size > 0.0 { size } else { 1.0 },
        }
    }

    #[inline]
    fn local(&self, point: DVec3) -> [f32; 3] {
        ((point - self.origin) / self.scale).as_vec3().to_array()
    }

    /// Returns the transform that undoes [`Self::local`].
    fn to_parent(self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * DAffine3::from_scale(DVec3::splat(self.scale))
    }
}
