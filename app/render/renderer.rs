//! Draws frames offscreen, and copies them into a window's render pass.

use super::params::{Params, unit};
use super::pipelines::{PipelineKey, Pipelines, Program, Test};
use super::plan::{Draw, Plan};
use super::target::{RenderTarget, SAMPLES};
use super::uploads::{Uploads, bind, filled_buffer};
use super::{DepthMode, Frame, FrameTiming, Overlay};
use rustc_hash::FxHashMap;
use std::time::Instant;
use wgpu::BufferUsages;

pub const NO_DRIVER: &str =
    "there is no Vulkan, Metal, Direct3D or OpenGL driver. On Debian or Ubuntu, install mesa-vulkan-drivers";

/// The adapter's own limits, which are often far above the default ones.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }
}

/// What the last picture was made of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// Of the levels of detail chosen.
    pub triangles: usize,
    /// What culling left of those.
    pub submitted: usize,

    pub uploaded_bytes: u64,
}

struct Slot {
    target: RenderTarget,
    frame: Frame,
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

enum StepGeometry<'a> {
    Surface(&'a [Draw<'a>]),
    Overlay(&'a Overlay),
}

/// Some geometry, and how to draw it. `None` for the program means each piece's own.
struct DrawStep<'a> {
    geometry: StepGeometry<'a>,
    program: Option<Program>,
    test: Test,
    params: Params,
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
        self.slots.retain(|_, slot| std::mem::take(&mut slot.is_used));
        self.uploads.sweep();
    }

    /// Brings a view's picture up to date.
    pub fn draw(&mut self, slot: u64, frame: &Frame, size: [u32; 2], scale: f32) {
        let size = size.map(|side| side.clamp(1, self.device.limits().max_texture_dimension_2d));
        if let Some(known) =
            self.slots.get_mut(&slot).filter(|known| known.target.size == size && known.frame == *frame)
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
        let (aspect, mut instances) = (f64::from(size[0]) / f64::from(size[1]), Vec::new());
        let solid = Plan::new(frame, &frame.solid, None, aspect, &mut instances);
        let ghost = frame
            .ghost
            .as_ref()
            .map(|ghost| Plan::new(frame, ghost, Some(frame.colors.ghost), aspect, &mut instances))
            .unwrap_or_default();
        let steps = steps(frame, Params::new(frame, size, scale), &solid, &ghost);
        let triangles = solid.triangles + ghost.triangles;
        let antialiased = frame.quality.antialiased;

        let params = filled_buffer(
            &self.device,
            &self.queue,
            &steps.iter().map(|step| step.params).collect::<Vec<_>>(),
            BufferUsages::UNIFORM,
        );
        let one = wgpu::BufferBinding {
            buffer: &params,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Params>() as u64),
        };
        let params = bind(&self.device, &self.pipelines.params_layout, [wgpu::BindingResource::Buffer(one)]);
        let instances = filled_buffer(&self.device, &self.queue, &instances, BufferUsages::VERTEX);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = target.begin(&self.device, &mut encoder, frame.colors.background, antialiased);
        for (index, step) in steps.iter().enumerate() {
            pass.set_bind_group(0, &params, &[(index * size_of::<Params>()) as u32]);
            let key = PipelineKey {
                program: Program::Plain,
                test: step.test,
                has_section: false,
                samples: if antialiased { SAMPLES } else { 1 },
            };
            match step.geometry {
                StepGeometry::Surface(draws) => {
                    pass.set_vertex_buffer(0, instances.slice(..));
                    self.draw_surface(
                        &mut pass,
                        frame,
                        draws,
                        step.program,
                        PipelineKey { has_section: frame.cut.is_some(), ..key },
                    );
                }
                StepGeometry::Overlay(overlay) => self.draw_overlay(
                    &mut pass,
                    overlay,
                    PipelineKey { program: step.program.unwrap_or(Program::Faces), ..key },
                ),
            }
        }
        drop(pass);
        let start = Instant::now();
        let submission = self.queue.submit([encoder.finish()]);

        let [r, g, b, _] = unit(frame.colors.outline);
        let style = filled_buffer(&self.device, &self.queue, &[r, g, b, 2.0 * scale], BufferUsages::UNIFORM);
        let group = bind(
            &self.device,
            &self.pipelines.composite_layout,
            [wgpu::BindingResource::TextureView(&target.picture), style.as_entire_binding()],
        );
        let composite = (self.pipelines.composite(frame.solid.selected.is_some()), group);
        self.slots.insert(slot, Slot { target, frame: frame.clone(), composite, is_used: true });
        let submitted = solid.printed.iter().map(|draw| draw.indices.len() / 3 * draw.instances.len()).sum();
        self.timing.record(
            Drawn { triangles, submitted, uploaded_bytes: self.uploads.bytes() },
            submission,
            start,
        );
    }

    /// Copies a view's picture over the pass's viewport.
    pub fn composite(&self, slot: u64, pass: &mut wgpu::RenderPass) {
        if let Some(Slot { composite: (pipeline, group), .. }) = self.slots.get(&slot) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    fn draw_surface(
        &mut self,
        pass: &mut wgpu::RenderPass,
        frame: &Frame,
        draws: &[Draw],
        program: Option<Program>,
        key: PipelineKey,
    ) {
        for same in draws.chunk_by(|a, b| std::ptr::eq(a.piece, b.piece) && a.texture == b.texture) {
            let piece = same[0].piece;
            let texture = same[0]
                .texture
                .filter(|_| program.is_none())
                .and_then(|texture| frame.solid.meshes.textures[texture].as_ref());
            let own = if texture.is_some() {
                Program::Textured
            } else {
                piece.details.as_ref().map_or(Program::Plain, |_| Program::Rich)
            };
            let (indices, stretch) = match (program, &piece.wire_indices) {
                (Some(Program::Wire), Some(wires)) => (wires, 2),
                (Some(Program::Wire), None) => continue,
                _ => (&piece.indices, 1),
            };
            pass.set_pipeline(&self.pipelines.get(PipelineKey { program: program.unwrap_or(own), ..key }));
            pass.set_vertex_buffer(1, self.uploads.buffer(&piece.positions, BufferUsages::VERTEX).slice(..));
            if let Some(details) = piece.details.as_ref().filter(|_| program.is_none()) {
                pass.set_vertex_buffer(2, self.uploads.buffer(details, BufferUsages::VERTEX).slice(..));
            }
            if let Some(texture) = texture {
                pass.set_bind_group(1, &self.uploads.texture(texture, &self.pipelines.texture_layout), &[]);
            }
            pass.set_index_buffer(
                self.uploads.buffer(indices, BufferUsages::INDEX).slice(..),
                wgpu::IndexFormat::Uint32,
            );
            same.iter().for_each(|draw| {
                pass.draw_indexed(
                    draw.indices.start * stretch..draw.indices.end * stretch,
                    0,
                    draw.instances.clone(),
                )
            });
        }
    }

    fn draw_overlay(&mut self, pass: &mut wgpu::RenderPass, overlay: &Overlay, key: PipelineKey) {
        for quads in overlay.strokes.iter().filter(|_| key.program == Program::Strokes) {
            pass.set_pipeline(&self.pipelines.get(key));
            pass.set_vertex_buffer(0, self.uploads.buffer(&quads.corners, BufferUsages::VERTEX).slice(..));
            pass.set_index_buffer(
                self.uploads.buffer(&quads.indices, BufferUsages::INDEX).slice(..),
                wgpu::IndexFormat::Uint32,
            );
            pass.draw_indexed(0..quads.indices.len() as u32, 0, 0..1);
        }
        for faces in overlay.faces.iter().filter(|_| key.program == Program::Faces) {
            pass.set_pipeline(&self.pipelines.get(key));
            pass.set_vertex_buffer(0, self.uploads.buffer(faces, BufferUsages::VERTEX).slice(..));
            pass.draw(0..faces.len() as u32, 0..1);
        }
    }
}

/// The order of drawing: what is solid, what lies on it, glass, and then lines.
fn steps<'a>(frame: &'a Frame, params: Params, solid: &'a Plan, ghost: &'a Plan) -> Vec<DrawStep<'a>> {
    let surface = |draws: &'a [Draw], program, test, params| DrawStep {
        geometry: StepGeometry::Surface(draws),
        program,
        test,
        params,
    };
    let overlays = |depths: &'static [DepthMode], program, test, pull, opacity| {
        // A heat map is as large as the mesh under it, so it waits while that is rough.
        let is_affordable = |overlay: &Overlay| {
            overlay.ramp.is_none() || !solid.is_rough || overlay.triangles() < 4 * solid.triangles
        };
        frame
            .overlays
            .iter()
            .filter(move |overlay| depths.contains(&overlay.depth) && is_affordable(overlay))
            .map(move |overlay| {
                let placed = params
                    .placed(frame.camera.view(overlay.space.to_parent()), overlay.ramp)
                    .with(pull, opacity);
                let params =
                    if matches!(overlay.depth, DepthMode::Backdrop | DepthMode::Floor | DepthMode::Cap) {
                        placed.uncut()
                    } else {
                        placed
                    };
                DrawStep { geometry: StepGeometry::Overlay(overlay), program: Some(program), test, params }
            })
    };
    let mut printed = params;
    if solid.is_rough {
        // Simplifying folds thin walls through each other, and that is no defect of the part.
        printed.back_color[3] = 0.0;
    }
    let mut steps = vec![surface(&solid.printed, None, Test::Solid, printed)];
    steps.extend(overlays(&[DepthMode::Cap], Program::Faces, Test::Solid, 0.0, 1.0));
    // A rough mesh strays from the true surface, where the overlays are.
    let slack = if solid.is_rough { 8.0 } else { 0.0 };
    steps.extend(overlays(&[DepthMode::ThroughSurface], Program::Faces, Test::Behind, 0.6 + slack, 0.14));
    steps.extend(overlays(
        &[DepthMode::OnSurface, DepthMode::ThroughSurface],
        Program::Faces,
        Test::InFront,
        0.6 + slack,
        1.0,
    ));
    steps.push(surface(&solid.printed, Some(Program::Wire), Test::InFront, params.with(1.5, 0.3)));
    let eye = frame.camera.homogeneous_eye();
    let backdrops: &[DepthMode] = if eye.z >= frame.solid.model.bounds().min.z * eye.w {
        &[DepthMode::Floor, DepthMode::Backdrop]
    } else {
        &[DepthMode::Backdrop]
    };
    steps.extend(overlays(backdrops, Program::Strokes, Test::InFront, -2.0, 1.0));
    steps.push(surface(&ghost.printed, Some(Program::Glass), Test::InFront, params.with(-1.0 - slack, 0.22)));
    steps.push(surface(&solid.helpers, Some(Program::Glass), Test::Always, params.with(0.0, 0.2)));
    steps.extend(overlays(&[DepthMode::ThroughSurface], Program::Strokes, Test::Behind, 6.0 + slack, 0.28));
    steps.extend(overlays(
        &[DepthMode::Cap, DepthMode::OnSurface, DepthMode::ThroughSurface],
        Program::Strokes,
        Test::InFront,
        6.0 + slack,
        1.0,
    ));
    steps
}
