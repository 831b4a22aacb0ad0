//! The bridge from egui's painting to the renderer.

use crate::gpu::{Canvas, Frame, FrameTiming, Renderer};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};

/// Gives egui's renderer what the viewport's callbacks need.
pub fn install_renderer(
    host: &mut egui_wgpu::Renderer,
    adapter: &wgpu::Adapter,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    format: wgpu::TextureFormat,
) -> FrameTiming {
    let timing = FrameTiming::new(adapter, device);
    host.callback_resources
        .insert(Renderer::new(device, queue, format, timing.clone()));
    timing
}

pub(super) fn shape(rect: egui::Rect, slot: u64, frame: Frame) -> egui::PaintCallback {
    Callback::new_paint_callback(rect, ViewCallback { rect, slot, frame })
}

/// Once a frame, so that views that are gone give their memory back.
pub fn paint_housekeeping(painter: &egui::Painter) {
    painter.add(Callback::new_paint_callback(
        painter.clip_rect(),
        Housekeeping,
    ));
}

struct ViewCallback {
    rect: egui::Rect,
    slot: u64,
    frame: Frame,
}

impl CallbackTrait for ViewCallback {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let pixels = egui::epaint::ViewportInPixels::from_points(
            &self.rect,
            screen.pixels_per_point,
            screen.size_in_pixels,
        );
        let size = [pixels.width_px, pixels.height_px].map(|side| side.max(1) as u32);
        // Where the screen is one tile of a large picture, the view reaches beyond it.
        let [low, high] =
            [self.rect.min, self.rect.max].map(|corner| (corner * screen.pixels_per_point).round());
        let canvas = Canvas {
            whole: [high.x - low.x, high.y - low.y].map(|side| side.max(1.0) as u32),
            offset: [-low.x, -low.y].map(|side| side as u32),
            size,
            scale: screen.pixels_per_point,
        };
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.draw(self.slot, &self.frame, canvas);
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(renderer) = resources.get::<Renderer>() {
            renderer.composite(self.slot, pass);
        }
    }
}

struct Housekeeping;

impl CallbackTrait for Housekeeping {
    fn finish_prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        resources
            .get_mut::<Renderer>()
            .into_iter()
            .for_each(Renderer::release_unused);
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        _: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
    }
}
