//! The bridge from egui's painting to the renderer.

use crate::render::{Drawn, Frame, Renderer};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// What a frame of a moving camera should take.
const FRAME_TIME: Duration = Duration::from_millis(16);

/// How fast this adapter has been drawing. Clones share one record.
#[derive(Clone, Default)]
pub struct Pace {
    last: Arc<Mutex<Drawn>>,
    is_software: bool,
}

impl Pace {
    pub fn last(&self) -> Drawn {
        *self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Software takes three times as long with anti-aliasing, so it does that only for a small model
    /// whose picture has stopped changing.
    pub fn affords_antialiasing(&self, triangles: usize, is_settled: bool) -> bool {
        !self.is_software || (is_settled && triangles <= 400_000)
    }

    /// How many triangles fit a frame, going by the last one.
    pub fn triangle_budget(&self) -> Option<usize> {
        let last = self.last();
        // A frame too light to be timed says only that some more will fit.
        let factor = last.took.map_or(4.0, |took| FRAME_TIME.div_duration_f64(took));
        (last.triangles > 0).then(|| (last.triangles.max(2_000) as f64 * factor) as usize)
    }
}

/// Gives egui's renderer what the viewport's callbacks need.
pub fn install(
    host: &mut egui_wgpu::Renderer,
    adapter: &wgpu::Adapter,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    format: wgpu::TextureFormat,
) -> Pace {
    let pace =
        Pace { is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu, ..Pace::default() };
    host.callback_resources.insert(Renderer::new(device, queue, format));
    host.callback_resources.insert(pace.clone());
    pace
}

pub(super) fn shape(rect: egui::Rect, slot: u64, frame: Frame) -> egui::PaintCallback {
    Callback::new_paint_callback(rect, View { rect, slot, frame })
}

/// Once a frame, so that views that are gone give their memory back.
pub fn paint_housekeeping(painter: &egui::Painter) {
    painter.add(Callback::new_paint_callback(painter.clip_rect(), Housekeeping));
}

struct View {
    rect: egui::Rect,
    slot: u64,
    frame: Frame,
}

impl CallbackTrait for View {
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
        let drawn = resources
            .get_mut::<Renderer>()
            .and_then(|renderer| renderer.draw(self.slot, &self.frame, size, screen.pixels_per_point));
        if let Some((drawn, pace)) = drawn.zip(resources.get::<Pace>()) {
            *pace.last.lock().unwrap_or_else(PoisonError::into_inner) = drawn;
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
        resources.get_mut::<Renderer>().into_iter().for_each(Renderer::release_unused);
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, _: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {}
}
