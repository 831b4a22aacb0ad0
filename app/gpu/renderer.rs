//! Draws frames offscreen, and copies them into a window's render pass.

use super::params::{Params, unit};
use super::pipelines::{Filter, PipelineKey, Pipelines, Program};
use super::plan::{Draw, Plan};
use super::steps::{StepGeometry, Steps};
use super::target::{RefinedTarget, RenderTarget, begin_pass};
use super::uploads::{Uploads, bind, filled_buffer};
use super::{Canvas, Frame, FrameTiming, Overlay};
use rustc_hash::FxHashMap;
use std::time::Instant;
use wgpu::BufferUsages;

pub const NO_DRIVER: &str = "there is no Vulkan, Metal, Direct3D or OpenGL driver. On Debian or Ubuntu, install mesa-vulkan-drivers";

/// Software keeps every triangle of a pass, at some 200 bytes each, until the pass ends.
const SOFTWARE_PASS_TRIANGLES: usize = 40_000;

/// The adapter's own limits, which are often far above the default ones.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

/// What the last picture was made of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// Of the levels of detail chosen.
    pub triangles: usize,
    /// What culling left of those.
    pub submitted: usize,

    pub uploaded_bytes: u64,
    pub is_refined: bool,
}

struct Slot {
    target: RenderTarget,
    frame: Frame,
    canvas: Canvas,
    composite: (wgpu::RenderPipeline, wgpu::BindGroup),
    is_used: bool,
}

pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    uploads: Uploads,
    slots: FxHashMap<u64, Slot>,
    timing: FrameTiming,
}

/// A frame's steps, with what they read from the GPU.
struct Prepared<'a> {
    frame: &'a Frame,
    steps: Steps<'a>,
    /// One for each step, and last the one for shading.
    params: wgpu::BindGroup,
    instances: wgpu::Buffer,
}

impl Prepared<'_> {
    fn bind_params(&self, pass: &mut wgpu::RenderPass, index: usize) {
        pass.set_bind_group(0, &self.params, &[(index * size_of::<Params>()) as u32]);
    }
}

impl Renderer {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        window_format: wgpu::TextureFormat,
        timing: FrameTiming,
    ) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, window_format),
            uploads: Uploads::new(device, queue),
            slots: FxHashMap::default(),
            timing,
        }
    }

    /// Frees the views that were not drawn since the last call, and all that only they showed.
    pub fn release_unused(&mut self) {
        self.slots
            .retain(|_, slot| std::mem::take(&mut slot.is_used));
        self.uploads.sweep();
    }

    /// Brings a view's picture up to date.
    pub fn draw(&mut self, slot: u64, frame: &Frame, mut canvas: Canvas) {
        canvas.size = canvas
            .size
            .map(|side| side.clamp(1, self.device.limits().max_texture_dimension_2d));
        let Canvas { size, scale, .. } = canvas;
        if let Some(known) = self
            .slots
            .get_mut(&slot)
            .filter(|known| known.canvas == canvas && known.frame == *frame)
        {
            known.is_used = true;
            return;
        }
        let mut target = self
            .slots
            .remove(&slot)
            .map(|old| old.target)
            .filter(|old| old.size == size)
            .unwrap_or_else(|| RenderTarget::new(&self.device, size));
        self.uploads.sweep();
        let mut instances = Vec::new();
        let solid = Plan::new(frame, &frame.solid, None, &canvas, &mut instances);
        let ghost = frame
            .ghost
            .as_ref()
            .map(|ghost| {
                Plan::new(
                    frame,
                    ghost,
                    Some(frame.colors.ghost),
                    &canvas,
                    &mut instances,
                )
            })
            .unwrap_or_default();
        let triangles = solid.triangles + ghost.triangles;
        let refined = frame
            .quality
            .is_refined
            .then(|| target.refined(&self.device, &canvas));
        let params = Params::new(
            frame,
            &canvas,
            refined.as_ref().map_or(1, |refined| refined.factor),
        );
        let steps = Steps::new(frame, params, &solid, &ghost);
        let prepared = Prepared {
            frame,
            params: self.params_of(&steps),
            steps,
            instances: filled_buffer(&self.device, &self.queue, &instances, BufferUsages::VERTEX),
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        match &refined {
            Some(refined) => self.draw_refined(&mut encoder, &prepared, refined, &target.picture),
            None => self.draw_steps(
                &mut encoder,
                [&target.picture, &target.depth],
                &prepared,
                0..prepared.steps.list.len(),
            ),
        }
        let start = Instant::now();
        let submission = self.queue.submit([encoder.finish()]);

        let [r, g, b, _] = unit(frame.colors.outline);
        let style = filled_buffer(
            &self.device,
            &self.queue,
            &[r, g, b, 2.0 * scale],
            BufferUsages::UNIFORM,
        );
        let group = bind(
            &self.device,
            &self.pipelines.composite_layout,
            [
                wgpu::BindingResource::TextureView(&target.picture),
                style.as_entire_binding(),
            ],
        );
        let composite = (
            self.pipelines.composite(frame.solid.selected.is_some()),
            group,
        );
        self.slots.insert(
            slot,
            Slot {
                target,
                frame: frame.clone(),
                canvas,
                composite,
                is_used: true,
            },
        );
        let submitted = solid.printed.iter().map(Draw::triangles).sum();
        self.timing.record(
            Drawn {
                triangles,
                submitted,
                uploaded_bytes: self.uploads.bytes(),
                is_refined: refined.is_some(),
            },
            submission,
            start,
        );
    }

    /// Copies a view's picture over the pass's viewport.
    pub fn composite(&self, slot: u64, pass: &mut wgpu::RenderPass) {
        if let Some(Slot {
            composite: (pipeline, group),
            ..
        }) = self.slots.get(&slot)
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    fn params_of(&self, steps: &Steps) -> wgpu::BindGroup {
        let all: Vec<_> = steps
            .list
            .iter()
            .map(|step| step.params)
            .chain([steps.shading_params])
            .collect();
        let buffer = filled_buffer(&self.device, &self.queue, &all, BufferUsages::UNIFORM);
        let one = wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Params>() as u64),
        };
        bind(
            &self.device,
            &self.pipelines.params_layout,
            [wgpu::BindingResource::Buffer(one)],
        )
    }

    /// Supersampled, and darkened by edges and ambient occlusion before the lines go on.
    fn draw_refined(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        prepared: &Prepared,
        target: &RefinedTarget,
        picture: &wgpu::TextureView,
    ) {
        let RefinedTarget {
            color,
            depth,
            occlusion: [sampled, blurred],
            ..
        } = target;
        let (shaded, count) = (prepared.steps.shaded, prepared.steps.list.len());
        let filter = |renderer: &mut Self, encoder: &mut wgpu::CommandEncoder, filter, from, to| {
            use wgpu::BindingResource::{Sampler, TextureView};
            let pipelines = &mut renderer.pipelines;
            let inputs = [
                TextureView(depth),
                TextureView(from),
                Sampler(&pipelines.filter_sampler),
            ];
            let mut pass = begin_pass(encoder, to, None, None);
            pass.set_bind_group(
                1,
                &bind(&renderer.device, &pipelines.filter_layout, inputs),
                &[],
            );
            pass.set_pipeline(&pipelines.filter(filter));
            prepared.bind_params(&mut pass, count);
            pass.draw(0..3, 0..1);
        };

        self.draw_steps(encoder, [color, depth], prepared, 0..shaded);
        filter(self, encoder, Filter::Occlusion, color, sampled);
        filter(self, encoder, Filter::Blur, sampled, blurred);
        filter(self, encoder, Filter::Darken, blurred, color);
        self.draw_steps(encoder, [color, depth], prepared, shaded..count);
        filter(self, encoder, Filter::Downsample, color, picture);
    }

    /// The first step clears the targets.
    fn draw_steps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        [color, depth]: [&wgpu::TextureView; 2],
        prepared: &Prepared,
        steps: std::ops::Range<usize>,
    ) {
        let (frame, mut in_pass) = (prepared.frame, 0);
        let mut pass = begin_pass(
            encoder,
            color,
            Some(depth),
            (steps.start == 0).then_some(frame.colors.background),
        );
        for index in steps {
            let step = &prepared.steps.list[index];
            let key = PipelineKey {
                program: step.program.unwrap_or(Program::Plain),
                test: step.test,
                has_section: false,
            };
            match step.geometry {
                StepGeometry::Surface(draws) => {
                    for same in draws
                        .chunk_by(|a, b| std::ptr::eq(a.piece, b.piece) && a.texture == b.texture)
                    {
                        if self.timing.is_software() && in_pass >= SOFTWARE_PASS_TRIANGLES {
                            drop(pass);
                            (pass, in_pass) = (begin_pass(encoder, color, Some(depth), None), 0);
                        }
                        prepared.bind_params(&mut pass, index);
                        pass.set_vertex_buffer(0, prepared.instances.slice(..));
                        let key = PipelineKey {
                            has_section: frame.cut.is_some(),
                            ..key
                        };
                        in_pass += self.draw_piece(&mut pass, frame, same, step.program, key);
                    }
                }
                StepGeometry::Overlay(overlay) => {
                    prepared.bind_params(&mut pass, index);
                    self.draw_overlay(&mut pass, overlay, key);
                }
            }
        }
    }

    /// Draws of one piece with one texture. Returns their triangles.
    fn draw_piece(
        &mut self,
        pass: &mut wgpu::RenderPass,
        frame: &Frame,
        same: &[Draw],
        program: Option<Program>,
        key: PipelineKey,
    ) -> usize {
        let piece = same[0].piece;
        let texture = same[0]
            .texture
            .filter(|_| program.is_none())
            .and_then(|texture| frame.solid.meshes.textures[texture].as_ref());
        let own = if texture.is_some() {
            Program::Textured
        } else {
            piece
                .details
                .as_ref()
                .map_or(Program::Plain, |_| Program::Rich)
        };
        let (indices, stretch) = match (program, &piece.wire_indices) {
            (Some(Program::Wire), Some(wires)) => (wires, 2),
            (Some(Program::Wire), None) => return 0,
            _ => (&piece.indices, 1),
        };
        pass.set_pipeline(&self.pipelines.get(PipelineKey {
            program: program.unwrap_or(own),
            ..key
        }));
        pass.set_vertex_buffer(
            1,
            self.uploads
                .buffer(&piece.positions, BufferUsages::VERTEX)
                .slice(..),
        );
        if let Some(details) = piece.details.as_ref().filter(|_| program.is_none()) {
            pass.set_vertex_buffer(
                2,
                self.uploads.buffer(details, BufferUsages::VERTEX).slice(..),
            );
        }
        if let Some((texture, uvs)) = texture.zip(piece.uvs.as_ref()) {
            pass.set_vertex_buffer(3, self.uploads.buffer(uvs, BufferUsages::VERTEX).slice(..));
            pass.set_bind_group(
                1,
                &self
                    .uploads
                    .texture(texture, &self.pipelines.texture_layout),
                &[],
            );
        }
        pass.set_index_buffer(
            self.uploads.buffer(indices, BufferUsages::INDEX).slice(..),
            wgpu::IndexFormat::Uint16,
        );
        same.iter().for_each(|draw| {
            pass.draw_indexed(
                draw.indices.start * stretch..draw.indices.end * stretch,
                0,
                draw.instances.clone(),
            )
        });
        same.iter().map(Draw::triangles).sum()
    }

    fn draw_overlay(&mut self, pass: &mut wgpu::RenderPass, overlay: &Overlay, key: PipelineKey) {
        for quads in overlay
            .strokes
            .iter()
            .filter(|_| key.program == Program::Strokes)
        {
            pass.set_pipeline(&self.pipelines.get(key));
            pass.set_vertex_buffer(
                0,
                self.uploads
                    .buffer(&quads.corners, BufferUsages::VERTEX)
                    .slice(..),
            );
            pass.set_index_buffer(
                self.uploads
                    .buffer(&quads.indices, BufferUsages::INDEX)
                    .slice(..),
                wgpu::IndexFormat::Uint32,
            );
            pass.draw_indexed(0..quads.indices.len() as u32, 0, 0..1);
        }
        for faces in overlay
            .faces
            .iter()
            .filter(|_| key.program != Program::Strokes)
        {
            pass.set_pipeline(&self.pipelines.get(key));
            pass.set_vertex_buffer(
                0,
                self.uploads.buffer(faces, BufferUsages::VERTEX).slice(..),
            );
            pass.draw(0..faces.len() as u32, 0..1);
        }
    }
}
