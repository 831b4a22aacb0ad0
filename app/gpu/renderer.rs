//! Draws frames offscreen, and copies them into a window's render pass.

use super::marks::{FaceVertex, Quads};
use super::params::{Params, unit};
use super::pipelines::{DepthTest, Filter, PipelineKey, Pipelines, Program};
use super::plan::{Draw, GpuInstance, Plan};
use super::steps::{Batch, Steps};
use super::target::{RefinedTarget, RenderTarget, begin_pass};
use super::uploads::{Uploads, bind, filled_buffer};
use super::{Canvas, Frame, FrameTiming};
use crate::support::ByIdentity;
use rustc_hash::FxHashMap;
use std::time::Instant;
use wgpu::BufferUsages;

pub const NO_DRIVER: &str = "there is no Vulkan, Metal, Direct3D or OpenGL driver. On Debian or Ubuntu, install mesa-vulkan-drivers";

/// A software driver keeps every triangle of a pass, at some 200 bytes each, until the pass ends.
/// So there a new pass begins after this many.
const SOFTWARE_PASS_TRIANGLES: usize = 40_000;

/// The width of the line round the selected part.
const OUTLINE_POINTS: f32 = 2.0;

/// Asks for the adapter's limits, which are often far above the default ones.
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
    /// The number of triangles in the levels of detail that were chosen.
    pub triangles: usize,
    /// The number of triangles that were drawn of the solid's printed parts, after culling.
    pub submitted: usize,
    /// The size of all vertex and index lists that are on the GPU.
    pub uploaded_bytes: u64,
    pub is_refined: bool,
}

/// One view's latest picture, and what it shows.
struct Slot {
    target: RenderTarget,
    frame: Frame,
    canvas: Canvas,
    composite: Composite,
    /// Whether it was asked for since the last [`Renderer::release_unused`].
    is_used: bool,
}

/// What copies a picture into the window.
struct Composite {
    pipeline: wgpu::RenderPipeline,
    inputs: wgpu::BindGroup,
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
    /// The [`Params`] of each step, followed by those for the filters.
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

    /// Brings a view's picture up to date. `slot` is any number that tells this view from the others. Nothing is
    /// drawn if the frame and canvas are unchanged.
    pub fn draw(&mut self, slot: u64, frame: &Frame, mut canvas: Canvas) {
        let max_side = self.device.limits().max_texture_dimension_2d;
        canvas.size = canvas.size.map(|side| side.clamp(1, max_side));
        if let Some(known) = self.slots.get_mut(&slot)
            && known.canvas == canvas
            && known.frame == *frame
        {
            known.is_used = true;
            return;
        }
        // The old frame is dropped before the sweep, so that what only it showed is freed first.
        let old_target = self.slots.remove(&slot).map(|old| old.target);
        let mut target = old_target
            .filter(|old| old.size == canvas.size)
            .unwrap_or_else(|| RenderTarget::new(&self.device, canvas.size));
        self.uploads.sweep();
        self.render(frame, &canvas, &mut target);
        let composite = self.prepare_composite(frame, &canvas, &target);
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
    }

    /// Copies a view's picture over the pass's viewport.
    pub fn composite(&self, slot: u64, pass: &mut wgpu::RenderPass) {
        if let Some(Slot { composite, .. }) = self.slots.get(&slot) {
            pass.set_pipeline(&composite.pipeline);
            pass.set_bind_group(0, &composite.inputs, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    /// Plans the frame, submits it to be drawn into the target's picture, and has that timed.
    fn render(&mut self, frame: &Frame, canvas: &Canvas, target: &mut RenderTarget) {
        let mut instances = Vec::new();
        let solid = Plan::new(frame, &frame.solid, None, canvas, &mut instances);
        let ghost = match &frame.ghost {
            Some(ghost) => Plan::new(
                frame,
                ghost,
                Some(frame.colors.ghost),
                canvas,
                &mut instances,
            ),
            None => Plan::default(),
        };
        let is_refined = frame.quality.is_refined;
        let refined = is_refined.then(|| target.refined(&self.device, canvas));
        let factor = refined.as_ref().map_or(1, |refined| refined.factor);
        let steps = Steps::new(frame, Params::new(frame, canvas, factor), &solid, &ghost);
        let prepared = self.prepare(frame, steps, &instances);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        if let Some(refined) = &refined {
            self.draw_refined(&mut encoder, &prepared, refined, &target.picture);
        } else {
            let all = 0..prepared.steps.list.len();
            self.draw_steps(&mut encoder, &target.picture, &target.depth, &prepared, all);
        }
        let start = Instant::now();
        let submission = self.queue.submit([encoder.finish()]);
        let drawn = Drawn {
            triangles: solid.triangles + ghost.triangles,
            submitted: solid.printed.iter().map(Draw::triangles).sum(),
            uploaded_bytes: self.uploads.bytes(),
            is_refined,
        };
        self.timing.record(drawn, submission, start);
    }

    fn prepare_composite(
        &mut self,
        frame: &Frame,
        canvas: &Canvas,
        target: &RenderTarget,
    ) -> Composite {
        // This is laid out as `Style` in `shaders/composite.wgsl`.
        let [r, g, b, _] = unit(frame.colors.outline);
        let style = [r, g, b, OUTLINE_POINTS * canvas.scale];
        let style = filled_buffer(&self.device, &self.queue, &style, BufferUsages::UNIFORM);
        let inputs = [
            wgpu::BindingResource::TextureView(&target.picture),
            style.as_entire_binding(),
        ];
        Composite {
            inputs: bind(&self.device, &self.pipelines.composite_layout, inputs),
            pipeline: self.pipelines.composite(frame.solid.selected.is_some()),
        }
    }

    /// Uploads the steps' parameters and the instances.
    fn prepare<'a>(
        &self,
        frame: &'a Frame,
        steps: Steps<'a>,
        instances: &[GpuInstance],
    ) -> Prepared<'a> {
        let mut params: Vec<Params> = steps.list.iter().map(|step| step.params).collect();
        params.push(steps.shading_params);
        let buffer = filled_buffer(&self.device, &self.queue, &params, BufferUsages::UNIFORM);
        let one_entry = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Params>() as u64),
        });
        Prepared {
            frame,
            steps,
            params: bind(&self.device, &self.pipelines.params_layout, [one_entry]),
            instances: filled_buffer(&self.device, &self.queue, instances, BufferUsages::VERTEX),
        }
    }

    /// Draws supersampled, and darkens the surfaces by edges and ambient occlusion before the lines
    /// go on.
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
            occlusion,
            blurred_occlusion: blurred,
            ..
        } = target;
        let Steps { list, shaded, .. } = &prepared.steps;
        self.draw_steps(encoder, color, depth, prepared, 0..*shaded);
        self.filter(
            encoder,
            prepared,
            Filter::Occlusion,
            depth,
            color,
            occlusion,
        );
        self.filter(encoder, prepared, Filter::Blur, depth, occlusion, blurred);
        self.filter(encoder, prepared, Filter::Darken, depth, blurred, color);
        self.draw_steps(encoder, color, depth, prepared, *shaded..list.len());
        self.filter(encoder, prepared, Filter::Downsample, depth, color, picture);
    }

    /// Runs a filter that reads `depth` and `from`, and writes all of `to`.
    fn filter(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        prepared: &Prepared,
        filter: Filter,
        depth: &wgpu::TextureView,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        use wgpu::BindingResource::{Sampler, TextureView};
        let inputs = [
            TextureView(depth),
            TextureView(from),
            Sampler(&self.pipelines.filter_sampler),
        ];
        let inputs = bind(&self.device, &self.pipelines.filter_layout, inputs);
        let mut pass = begin_pass(encoder, to, None, None);
        pass.set_bind_group(1, &inputs, &[]);
        pass.set_pipeline(&self.pipelines.filter(filter));
        prepared.bind_params(&mut pass, prepared.steps.list.len());
        pass.draw(0..3, 0..1);
    }

    /// Draws a range of the steps. A range that starts at zero clears the targets first.
    fn draw_steps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
        prepared: &Prepared,
        steps: std::ops::Range<usize>,
    ) {
        let frame = prepared.frame;
        let background = (steps.start == 0).then_some(frame.colors.background);
        let mut pass = begin_pass(encoder, color, Some(depth), background);
        let mut triangles_in_pass = 0;
        for index in steps {
            let step = &prepared.steps.list[index];
            for batch in step.geometry.batches() {
                if self.timing.is_software() && triangles_in_pass >= SOFTWARE_PASS_TRIANGLES {
                    drop(pass);
                    pass = begin_pass(encoder, color, Some(depth), None);
                    triangles_in_pass = 0;
                }
                prepared.bind_params(&mut pass, index);
                triangles_in_pass += match batch {
                    Batch::Chunk(draws, program) => {
                        pass.set_vertex_buffer(0, prepared.instances.slice(..));
                        self.draw_chunk(&mut pass, frame, draws, program, step.test)
                    }
                    Batch::Strokes(quads) => self.draw_strokes(&mut pass, quads, step.test),
                    Batch::Faces(faces, program) => {
                        self.draw_faces(&mut pass, faces, program, step.test)
                    }
                };
            }
        }
    }

    /// Makes draws that share one chunk and one texture, and returns their number of triangles.
    fn draw_chunk(
        &mut self,
        pass: &mut wgpu::RenderPass,
        frame: &Frame,
        draws: &[Draw],
        program: Option<Program>,
        test: DepthTest,
    ) -> usize {
        let chunk = draws[0].chunk;
        let (indices, indices_per_corner) = match (program, &chunk.wire_indices) {
            (Some(Program::Wire), Some(wires)) => (wires, 2),
            (Some(Program::Wire), None) => return 0,
            _ => (&chunk.indices, 1),
        };
        let program = program.unwrap_or_else(|| self.bind_looks(pass, frame, &draws[0]));
        let key = PipelineKey {
            program,
            test,
            has_section: frame.cut.is_some(),
        };
        pass.set_pipeline(&self.pipelines.get(key));
        self.bind_vertices(pass, 1, &chunk.positions);
        let indices = self.uploads.buffer(indices, BufferUsages::INDEX);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
        for draw in draws {
            let start = draw.indices.start * indices_per_corner;
            let end = draw.indices.end * indices_per_corner;
            pass.draw_indexed(start..end, 0, draw.instances.clone());
        }
        draws.iter().map(Draw::triangles).sum()
    }

    /// Binds the normals, colours and texture that a draw has, and returns the program for those.
    fn bind_looks(&mut self, pass: &mut wgpu::RenderPass, frame: &Frame, draw: &Draw) -> Program {
        let mut program = Program::Plain;
        if let Some(details) = &draw.chunk.details {
            self.bind_vertices(pass, 2, details);
            program = Program::Rich;
        }
        if let Some(index) = draw.texture
            && let Some(texture) = &frame.solid.meshes.textures[index]
            && let Some(uvs) = &draw.chunk.uvs
        {
            self.bind_vertices(pass, 3, uvs);
            let texture = self
                .uploads
                .texture(texture, &self.pipelines.texture_layout);
            pass.set_bind_group(1, &texture, &[]);
            program = Program::Textured;
        }
        program
    }

    /// Draws lines and dots of an overlay, and returns their number of triangles.
    fn draw_strokes(
        &mut self,
        pass: &mut wgpu::RenderPass,
        quads: &Quads,
        test: DepthTest,
    ) -> usize {
        self.set_overlay_pipeline(pass, Program::Strokes, test);
        self.bind_vertices(pass, 0, &quads.corners);
        let indices = self.uploads.buffer(&quads.indices, BufferUsages::INDEX);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..quads.indices.len() as u32, 0, 0..1);
        quads.indices.len() / 3
    }

    /// Draws faces of an overlay, and returns their number.
    fn draw_faces(
        &mut self,
        pass: &mut wgpu::RenderPass,
        corners: &ByIdentity<Vec<FaceVertex>>,
        program: Program,
        test: DepthTest,
    ) -> usize {
        self.set_overlay_pipeline(pass, program, test);
        self.bind_vertices(pass, 0, corners);
        pass.draw(0..corners.len() as u32, 0..1);
        corners.len() / 3
    }

    fn set_overlay_pipeline(
        &mut self,
        pass: &mut wgpu::RenderPass,
        program: Program,
        test: DepthTest,
    ) {
        // The overlays' shaders always test against the section, so they need no variant for it.
        pass.set_pipeline(&self.pipelines.get(PipelineKey {
            program,
            test,
            has_section: false,
        }));
    }

    /// Binds a list as a vertex buffer, and uploads it if this is its first use.
    fn bind_vertices<T: bytemuck::Pod + Send + Sync>(
        &mut self,
        pass: &mut wgpu::RenderPass,
        slot: u32,
        list: &ByIdentity<Vec<T>>,
    ) {
        let buffer = self.uploads.buffer(list, BufferUsages::VERTEX);
        pass.set_vertex_buffer(slot, buffer.slice(..));
    }
}
