//! The textures that one view is drawn into.

use super::params::unit;
use super::pipelines::{COLOR_FORMAT, DEPTH_FORMAT};
use super::{Canvas, Rgba, texture_descriptor};
use wgpu::{LoadOp, TextureUsages, TextureView};

/// A whole picture of more pixels than this shows no jagged edges, and is not supersampled.
const MAX_SUPERSAMPLED_PIXELS: u64 = 4096 * 4096;
/// Nor is a view or a tile of more pixels than this, as on a dense screen, where four times as many would
/// cost too much at every frame.
const MAX_SUPERSAMPLED_AT_ONCE: u64 = 2048 * 2048;

pub(super) struct RenderTarget {
    pub size: [u32; 2],
    pub picture: TextureView,
    pub depth: TextureView,
    refined: Option<RefinedTarget>,
}

/// The textures that only a refined picture needs.
#[derive(Clone)]
pub(super) struct RefinedTarget {
    /// The supersampling factor along each side.
    pub factor: u32,
    pub color: TextureView,
    pub depth: TextureView,
    /// The ambient occlusion as sampled. It and its blurred copy are half the picture's size.
    pub occlusion: TextureView,
    pub blurred_occlusion: TextureView,
}

fn texture(device: &wgpu::Device, size: [u32; 2], format: wgpu::TextureFormat) -> TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    device
        .create_texture(&texture_descriptor(size, format, usage))
        .create_view(&Default::default())
}

impl RenderTarget {
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        Self {
            size,
            picture: texture(device, size, COLOR_FORMAT),
            depth: texture(device, size, DEPTH_FORMAT),
            refined: None,
        }
    }

    /// Returns the textures for a refined picture, which are made when they are first needed.
    pub fn refined(&mut self, device: &wgpu::Device, canvas: &Canvas) -> RefinedTarget {
        let pixels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let is_supersampled = pixels(canvas.whole) <= MAX_SUPERSAMPLED_PIXELS
            && pixels(self.size) <= MAX_SUPERSAMPLED_AT_ONCE
            && self
                .size
                .iter()
                .all(|side| 2 * side <= device.limits().max_texture_dimension_2d);
        let factor = if is_supersampled { 2 } else { 1 };
        let large = self.size.map(|side| side * factor);
        let small = self.size.map(|side| side.div_ceil(2));
        let known = self.refined.take().filter(|known| known.factor == factor);
        let refined = known.unwrap_or_else(|| RefinedTarget {
            factor,
            color: texture(device, large, COLOR_FORMAT),
            depth: texture(device, large, DEPTH_FORMAT),
            occlusion: texture(device, small, COLOR_FORMAT),
            blurred_occlusion: texture(device, small, COLOR_FORMAT),
        });
        self.refined.insert(refined).clone()
    }
}

/// Begins a pass that clears to `background` or, without one, draws over what is there.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &TextureView,
    depth: Option<&TextureView>,
    background: Option<Rgba>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            resolve_target: None,
            ops: wgpu::Operations {
                load: background.map_or(LoadOp::Load, clear_to),
                store,
            },
            depth_slice: None,
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: background.map_or(LoadOp::Load, |_| LoadOp::Clear(0.0)),
                store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn clear_to(background: Rgba) -> LoadOp<wgpu::Color> {
    let [r, g, b, _] = unit(background).map(f64::from);
    LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 })
}
