//! Pictures with no window, through the same renderer and the same labels.

use super::{ViewContents, callback};
use crate::gpu::{Canvas, FrameTiming, NO_DRIVER, device_descriptor, texture_descriptor};
use crate::theme;
use egui::{Rect, Vec2};
use image::{GenericImage, GenericImageView, RgbaImage};
use meshloupe_core::base::Result;
use meshloupe_core::export::Replace;
use std::sync::mpsc::{Receiver, channel};

/// Every adapter draws this much.
const TILE_SIDE: u32 = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A picture may replace an earlier one unasked, and nothing else.
pub const PNG_ONLY: Replace = Replace::SameKind {
    opening: b"\x89PNG",
    name: "a PNG image",
};

pub struct OffscreenRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: egui::Context,
    host: egui_wgpu::Renderer,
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

    /// `size` is in pixels, of which `scale` make a point.
    pub fn picture(
        &mut self,
        contents: &ViewContents,
        size: [u32; 2],
        scale: f32,
    ) -> Result<RgbaImage, String> {
        let mut picture = RgbaImage::new(size[0], size[1]);
        for (columns, rows) in tiles(size[1])
            .flat_map(|rows| tiles(size[0]).map(move |columns| (columns, rows.clone())))
        {
            let [drawn_columns, drawn_rows] =
                [(&columns, size[0]), (&rows, size[1])].map(|(kept, side)| {
                    kept.start.saturating_sub(Canvas::REACH_PX)
                        ..(kept.end + Canvas::REACH_PX).min(side)
                });
            let [left, top] = [drawn_columns.start, drawn_rows.start];
            let whole = Rect::from_min_size(
                egui::pos2(-(left as f32), -(top as f32)),
                Vec2::from(size.map(|side| side as f32)),
            );
            let tile = self.tile(
                contents,
                whole / scale,
                [drawn_columns.len() as u32, drawn_rows.len() as u32],
                scale,
            )?;
            let kept = tile.view(
                columns.start - left,
                rows.start - top,
                columns.len() as u32,
                rows.len() as u32,
            );
            picture
                .copy_from(&*kept, columns.start, rows.start)
                .map_err(|error| error.to_string())?;
        }
        Ok(picture)
    }

    /// The screen is `size` pixels from the origin, and the picture lies in `rect`, in points.
    fn tile(
        &mut self,
        contents: &ViewContents,
        rect: Rect,
        size: [u32; 2],
        scale: f32,
    ) -> Result<RgbaImage, String> {
        let screen_rect = Rect::from_min_size(
            egui::Pos2::ZERO,
            Vec2::from(size.map(|side| side as f32)) / scale,
        );
        let mut input = egui::RawInput {
            screen_rect: Some(screen_rect),
            ..Default::default()
        };
        input
            .viewports
            .entry(input.viewport_id)
            .or_default()
            .native_pixels_per_point = Some(scale);
        let mut output = self.context.run_ui(input, |ui| {
            contents.paint(ui.painter(), rect, 0);
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| {
                self.host
                    .update_texture(&self.device, &self.queue, id, delta)
            });
        }
        output
            .textures_delta
            .free
            .drain()
            .for_each(|id| self.host.free_texture(&id));
        let primitives = self.context.tessellate(output.shapes, scale);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point: scale,
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.host.update_buffers(
            &self.device,
            &self.queue,
            &mut encoder,
            &primitives,
            &screen,
        );
        let texture = self.device.create_texture(&texture_descriptor(
            size,
            FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        ));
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
            .render(&mut pass.forget_lifetime(), &primitives, &screen);
        self.read_back(encoder, &texture).map_err(|error| {
            format!(
                "drawing failed: {}",
                self.errors.try_recv().unwrap_or(error)
            )
        })
    }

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
        if let Ok(error) = self.errors.try_recv() {
            return Err(error);
        }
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

/// The stretches of one side that are drawn at once, so that memory does not grow with the picture.
fn tiles(side: u32) -> impl Iterator<Item = std::ops::Range<u32>> {
    let step = if side <= TILE_SIDE {
        side
    } else {
        TILE_SIDE - 2 * Canvas::REACH_PX
    };
    (0..side)
        .step_by(step.max(1) as usize)
        .map(move |start| start..side.min(start + step))
}

pub fn encode_png(picture: RgbaImage) -> Result<Vec<u8>, String> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    image::DynamicImage::from(picture)
        .into_rgb8()
        .write_with_encoder(encoder)
        .map_err(|error| error.to_string())?;
    Ok(bytes)
}

/// A fifth of a PNG's size, for a page or a list of many pictures.
pub fn encode_jpeg(picture: RgbaImage) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 85);
    image::DynamicImage::from(picture)
        .into_rgb8()
        .write_with_encoder(encoder)
        .map_err(|error| error.to_string())?;
    Ok(bytes)
}
