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

/// Returns the shape that has the renderer draw the frame into `rect`.
pub(super) fn shape(rect: egui::Rect, slot: u64, frame: Frame) -> egui::PaintCallback {
    Callback::new_paint_callback(rect, ViewCallback { rect, slot, frame })
}

/// Adds a callback that draws nothing, and frees the memory of views that are gone. Call it once a frame.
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
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.draw(self.slot, &self.frame, canvas_of(self.rect, screen));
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

/// Returns the pixels that a view covers. Where the screen is one tile of a large picture, the
/// view extends beyond it.
fn canvas_of(rect: egui::Rect, screen: &ScreenDescriptor) -> Canvas {
    let scale = screen.pixels_per_point;
    let on_screen =
        egui::epaint::ViewportInPixels::from_points(&rect, scale, screen.size_in_pixels);
    let [low, high] = [rect.min, rect.max].map(|corner| (corner * scale).round());
    Canvas {
        whole: [high.x - low.x, high.y - low.y].map(|side| side.max(1.0) as u32),
        // The cast gives zero for a view that starts on the screen.
        offset: [-low.x, -low.y].map(|side| side as u32),
        size: [on_screen.width_px, on_screen.height_px].map(|side| side.max(1) as u32),
        scale,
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
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.release_unused();
        }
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
