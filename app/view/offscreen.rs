//! Draws pictures with no window, through the same renderer and with the same labels.
//!
//! A large picture is drawn in overlapping tiles, so that memory does not grow with it.

use super::{ViewContents, callback};
use crate::gpu::{Canvas, FrameTiming, NO_DRIVER, device_descriptor, texture_descriptor};
use crate::theme;
use egui::{Rect, Vec2};
use image::{GenericImage, GenericImageView, RgbaImage};
use meshloupe_core::base::Result;
use std::ops::Range;
use std::sync::mpsc::{Receiver, channel};

/// The longest side of a tile, in pixels. Every adapter draws this much.
const TILE_SIDE: u32 = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct OffscreenRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: egui::Context,
    /// egui's renderer, which calls ours for the 3D frame.
    host: egui_wgpu::Renderer,
    /// The errors that wgpu reports, which would otherwise be panics.
    errors: Receiver<String>,
    pub timing: FrameTiming,
}

impl OffscreenRenderer {
    pub fn new() -> Result<Self, String> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|_| NO_DRIVER)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))
                .map_err(|error| error.to_string())?;
        log::debug!("drawing offscreen on {:?}", adapter.get_info().name);
        let (report, errors) = channel();
        device.on_uncaptured_error(std::sync::Arc::new(move |error| {
            _ = report.send(error.to_string())
        }));
        let mut host = egui_wgpu::Renderer::new(
            &device,
            FORMAT,
            egui_wgpu::RendererOptions {
                dithering: false,
                ..Default::default()
            },
        );
        let timing = callback::install_renderer(&mut host, &adapter, &device, &queue, FORMAT);
        let context = egui::Context::default();
        theme::install(&context);
        Ok(Self {
            device,
            queue,
            context,
            host,
            errors,
            timing,
        })
    }

    /// Draws a view. `size` is in pixels, of which `scale` make a point.
    pub fn picture(
        &mut self,
        contents: &ViewContents,
        size: [u32; 2],
        scale: f32,
    ) -> Result<RgbaImage, String> {
        let mut picture = RgbaImage::new(size[0], size[1]);
        for rows in tile_spans(size[1]) {
            for columns in tile_spans(size[0]) {
                let [left, top] = [columns.drawn.start, rows.drawn.start];
                let corner = egui::pos2(-(left as f32), -(top as f32));
                let whole = Rect::from_min_size(corner, to_vec2(size));
                let tile_size = [columns.drawn.len() as u32, rows.drawn.len() as u32];
                let tile = self.tile(contents, whole / scale, tile_size, scale)?;
                let kept = tile.view(
                    columns.kept.start - left,
                    rows.kept.start - top,
                    columns.kept.len() as u32,
                    rows.kept.len() as u32,
                );
                picture
                    .copy_from(&*kept, columns.kept.start, rows.kept.start)
                    .map_err(|error| error.to_string())?;
            }
        }
        Ok(picture)
    }

    /// Draws a screen of `size` pixels, on which the whole picture lies in `rect`, in points.
    fn tile(
        &mut self,
        contents: &ViewContents,
        rect: Rect,
        size: [u32; 2],
        scale: f32,
    ) -> Result<RgbaImage, String> {
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point: scale,
        };
        let primitives = self.run_egui(contents, rect, &screen);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let texture = self.render(&mut encoder, &primitives, &screen);
        let image = self.read_back(encoder, &texture);
        // The first error that wgpu reported is the likeliest cause. The others are drained, since they would
        // otherwise fail the next picture.
        let reported: Vec<String> = self.errors.try_iter().collect();
        let outcome = reported.into_iter().next().map_or(image, Err);
        outcome.map_err(|cause| format!("drawing failed: {cause}"))
    }

    /// Has egui paint the view, uploads the glyphs that it needs, and returns what to draw.
    fn run_egui(
        &mut self,
        contents: &ViewContents,
        rect: Rect,
        screen: &egui_wgpu::ScreenDescriptor,
    ) -> Vec<egui::ClippedPrimitive> {
        let scale = screen.pixels_per_point;
        let screen_size = to_vec2(screen.size_in_pixels) / scale;
        let mut input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, screen_size)),
            ..Default::default()
        };
        let viewport = input.viewports.entry(input.viewport_id).or_default();
        viewport.native_pixels_per_point = Some(scale);
        let mut output = self.context.run_ui(input, |ui| {
            contents.paint(ui.painter(), rect, 0);
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas.iter() {
                self.host
                    .update_texture(&self.device, &self.queue, id, delta);
            }
        }
        for id in output.textures_delta.free.drain() {
            self.host.free_texture(&id);
        }
        self.context.tessellate(output.shapes, scale)
    }

    /// Encodes the drawing of the primitives into a new texture.
    fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        primitives: &[egui::ClippedPrimitive],
        screen: &egui_wgpu::ScreenDescriptor,
    ) -> wgpu::Texture {
        self.host
            .update_buffers(&self.device, &self.queue, encoder, primitives, screen);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let descriptor = texture_descriptor(screen.size_in_pixels, FORMAT, usage);
        let texture = self.device.create_texture(&descriptor);
        let view = texture.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            resolve_target: None,
            ops: Default::default(),
            depth_slice: None,
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.host
            .render(&mut pass.forget_lifetime(), primitives, screen);
        texture
    }

    /// Submits the encoder's work, waits for it, and returns the texture's pixels.
    fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<RgbaImage, String> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(height),
            usage,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(stride),
            ..Default::default()
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout,
            },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|error| error.to_string())?;
        let rows = buffer
            .get_mapped_range(..)
            .map_err(|error| error.to_string())?;
        let pixels = rows
            .chunks(stride as usize)
            .flat_map(|row| &row[..4 * width as usize])
            .copied()
            .collect();
        RgbaImage::from_raw(width, height, pixels).ok_or_else(|| "the picture is incomplete".into())
    }
}

/// The pixels that a tile covers along one side of the picture.
struct TileSpan {
    /// These go into the picture.
    kept: Range<u32>,
    /// These are drawn: the kept ones, and the overlap with each neighbour.
    drawn: Range<u32>,
}

fn tile_spans(side: u32) -> Vec<TileSpan> {
    let step = if side <= TILE_SIDE {
        side
    } else {
        TILE_SIDE - 2 * Canvas::OVERLAP_PX
    };
    let mut spans = Vec::new();
    for start in (0..side).step_by(step.max(1) as usize) {
        let end = side.min(start + step);
        spans.push(TileSpan {
            kept: start..end,
            drawn: start.saturating_sub(Canvas::OVERLAP_PX)..side.min(end + Canvas::OVERLAP_PX),
        });
    }
    spans
}

fn to_vec2(size: [u32; 2]) -> Vec2 {
    Vec2::from(size.map(|side| side as f32))
}
