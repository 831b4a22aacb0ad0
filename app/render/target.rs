//! The textures that one view is drawn into.

use super::params::unit;
use super::pipelines::{COLOR_FORMAT, DEPTH_FORMAT};
use super::{Rgba, texture_descriptor};
use wgpu::TextureUsages;

pub(super) const SAMPLES: u32 = 4;

pub(super) struct RenderTarget {
    pub size: [u32; 2],
    pub picture: wgpu::TextureView,
    depth: Option<wgpu::TextureView>,
    /// Colour and depth.
    multisampled: Option<[wgpu::TextureView; 2]>,
}

impl RenderTarget {
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let descriptor = texture_descriptor(
            size,
            COLOR_FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        Self {
            size,
            picture: device.create_texture(&descriptor).create_view(&Default::default()),
            depth: None,
            multisampled: None,
        }
    }

    pub fn begin<'a>(
        &mut self,
        device: &wgpu::Device,
        encoder: &'a mut wgpu::CommandEncoder,
        background: Rgba,
        antialiased: bool,
    ) -> wgpu::RenderPass<'a> {
        let attachment = |format, sample_count| {
            let descriptor = wgpu::TextureDescriptor {
                sample_count,
                ..texture_descriptor(self.size, format, TextureUsages::RENDER_ATTACHMENT)
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let (view, resolve_target, depth) = if antialiased {
            let [color, depth] = self.multisampled.get_or_insert_with(|| {
                [COLOR_FORMAT, DEPTH_FORMAT].map(|format| attachment(format, SAMPLES))
            });
            (&*color, Some(&self.picture), &*depth)
        } else {
            (&self.picture, None, &*self.depth.get_or_insert_with(|| attachment(DEPTH_FORMAT, 1)))
        };
        let [r, g, b, _] = unit(background).map(f64::from);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
            store: wgpu::StoreOp::Store,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                resolve_target,
                ops,
                depth_slice: None,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
