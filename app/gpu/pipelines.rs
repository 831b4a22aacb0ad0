//! Render pipelines, each made when it is first needed so that none delays the first picture.

use super::marks::{FaceVertex, Stroke};
use super::meshes::Detail;
use super::params::Params;
use super::plan::GpuInstance;
use rustc_hash::FxHashMap;
use wgpu::PrimitiveTopology::{LineList, TriangleList};
use wgpu::VertexStepMode::{Instance, Vertex};
use wgpu::{CompareFunction, VertexBufferLayout, vertex_attr_array};

pub(super) const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// This leaves a channel as it is. Every blend uses it for alpha, which marks the selected part.
const KEEP: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::Zero,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Add,
};

/// This multiplies what is there by the shader's colour.
const MULTIPLY: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::Src,
        ..KEEP
    },
    alpha: KEEP,
};

const SURFACE: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/surface.wgsl")
);
const OVERLAY: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/overlay.wgsl")
);
const FINISH: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/cover.wgsl"),
    include_str!("../../shaders/finish.wgsl")
);
const COMPOSITE: &str = concat!(
    include_str!("../../shaders/cover.wgsl"),
    include_str!("../../shaders/composite.wgsl")
);

/// The vertex buffers of a surface, by slot. A simpler program reads only the first few.
const SURFACE_BUFFERS: [Option<VertexBufferLayout>; 4] = [
    buffer_of::<GpuInstance>(Instance, &INSTANCE_ATTRIBUTES),
    buffer_of::<[f32; 3]>(Vertex, &vertex_attr_array![0 => Float32x3]),
    buffer_of::<Detail>(Vertex, &vertex_attr_array![1 => Snorm16x4, 2 => Unorm8x4]),
    buffer_of::<[f32; 2]>(Vertex, &vertex_attr_array![3 => Float32x2]),
];
const INSTANCE_ATTRIBUTES: [wgpu::VertexAttribute; 5] = vertex_attr_array![
    4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Unorm8x4, 8 => Float32x2
];
const STROKE_BUFFERS: [Option<VertexBufferLayout>; 1] = [buffer_of::<Stroke>(
    Vertex,
    &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32],
)];
const FACE_BUFFERS: [Option<VertexBufferLayout>; 1] = [buffer_of::<FaceVertex>(
    Vertex,
    &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4, 2 => Float32],
)];

const fn buffer_of<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode,
        attributes,
    })
}

/// A pair of shaders, from `shaders/surface.wgsl` or `shaders/overlay.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    /// A surface in one colour, shaded flat.
    Plain,
    /// A surface with a normal and a colour at each vertex.
    Rich,
    /// A rich surface with a texture.
    Textured,
    /// A surface that can be seen through.
    Glass,
    /// A surface's edges.
    Wire,
    /// An overlay's lines and dots.
    Strokes,
    /// An overlay's faces, lightly shaded.
    Faces,
    /// An overlay's faces, with an opacity at each corner and no shading.
    Unlit,
}

impl Program {
    fn is_overlay(self) -> bool {
        matches!(self, Self::Strokes | Self::Faces | Self::Unlit)
    }

    /// Returns the names of the vertex shader and the fragment shader.
    fn entry_points(self) -> [&'static str; 2] {
        match self {
            Self::Plain => ["plain_vertex", "plain_fragment"],
            Self::Rich => ["rich_vertex", "rich_fragment"],
            Self::Textured => ["textured_vertex", "textured_fragment"],
            Self::Glass => ["plain_vertex", "glass_fragment"],
            Self::Wire => ["plain_vertex", "wire_fragment"],
            Self::Strokes => ["stroke_vertex", "stroke_fragment"],
            Self::Faces => ["face_vertex", "face_fragment"],
            Self::Unlit => ["unlit_vertex", "unlit_fragment"],
        }
    }

    fn buffers(self) -> &'static [Option<VertexBufferLayout<'static>>] {
        match self {
            Self::Plain | Self::Glass | Self::Wire => &SURFACE_BUFFERS[..2],
            Self::Rich => &SURFACE_BUFFERS[..3],
            Self::Textured => &SURFACE_BUFFERS,
            Self::Strokes => &STROKE_BUFFERS,
            Self::Faces | Self::Unlit => &FACE_BUFFERS,
        }
    }
}

/// The passes of `shaders/finish.wgsl`, each over a whole texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    Occlusion,
    Blur,
    Darken,
    Downsample,
}

/// Which fragments are drawn, by their depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DepthTest {
    /// The nearest are drawn opaque, and then hide others.
    Solid,
    /// Those that nothing solid hides are blended in.
    InFront,
    /// Those that something solid hides are blended in.
    Behind,
    Always,
}

impl DepthTest {
    fn state(self) -> wgpu::DepthStencilState {
        // Depth is reversed: the greater is the nearer.
        let compare = match self {
            Self::Solid | Self::InFront => CompareFunction::GreaterEqual,
            Self::Behind => CompareFunction::Less,
            Self::Always => CompareFunction::Always,
        };
        wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(self == Self::Solid),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub program: Program,
    pub test: DepthTest,
    pub has_section: bool,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub params_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub composite_layout: wgpu::BindGroupLayout,
    pub filter_layout: wgpu::BindGroupLayout,
    pub filter_sampler: wgpu::Sampler,
    surface_module: wgpu::ShaderModule,
    overlay_module: wgpu::ShaderModule,
    composite_module: wgpu::ShaderModule,
    finish_module: wgpu::ShaderModule,
    filters: FxHashMap<Filter, wgpu::RenderPipeline>,
    programs: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
    /// The key is whether the pipeline outlines the selected part.
    composites: FxHashMap<bool, wgpu::RenderPipeline>,
    window_format: wgpu::TextureFormat,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, window_format: wgpu::TextureFormat) -> Self {
        let params = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(size_of::<Params>() as u64),
        };
        let outline_style = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = texture_binding(Default::default());
        // OpenGL cannot load from a depth texture, but can from the same one bound as plain
        // numbers.
        let depths = texture_binding(wgpu::TextureSampleType::Float { filterable: false });
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            device: device.clone(),
            params_layout: group_layout(device, &[params]),
            texture_layout: group_layout(device, &[texture, sampler]),
            composite_layout: group_layout(device, &[texture, outline_style]),
            filter_layout: group_layout(device, &[depths, texture, sampler]),
            filter_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            surface_module: compile(device, SURFACE),
            overlay_module: compile(device, OVERLAY),
            composite_module: compile(device, COMPOSITE),
            finish_module: compile(device, FINISH),
            filters: FxHashMap::default(),
            programs: FxHashMap::default(),
            composites: FxHashMap::default(),
            window_format,
        }
    }

    pub fn get(&mut self, key: PipelineKey) -> wgpu::RenderPipeline {
        if !self.programs.contains_key(&key) {
            self.programs.insert(key, self.make_program(key));
        }
        self.programs[&key].clone()
    }

    pub fn filter(&mut self, filter: Filter) -> wgpu::RenderPipeline {
        if !self.filters.contains_key(&filter) {
            self.filters.insert(filter, self.make_filter(filter));
        }
        self.filters[&filter].clone()
    }

    pub fn composite(&mut self, has_outline: bool) -> wgpu::RenderPipeline {
        if !self.composites.contains_key(&has_outline) {
            self.composites
                .insert(has_outline, self.make_composite(has_outline));
        }
        self.composites[&has_outline].clone()
    }

    fn make_program(&self, key: PipelineKey) -> wgpu::RenderPipeline {
        let PipelineKey { program, test, .. } = key;
        let surface_constants = [("has_section", f64::from(key.has_section))];
        let (module, constants) = if program.is_overlay() {
            (&self.overlay_module, &[][..])
        } else {
            (&self.surface_module, &surface_constants[..])
        };
        let mut groups = vec![Some(&self.params_layout)];
        if program == Program::Textured {
            groups.push(Some(&self.texture_layout));
        }
        let blend = (test != DepthTest::Solid).then_some(wgpu::BlendState {
            alpha: KEEP,
            ..wgpu::BlendState::ALPHA_BLENDING
        });
        self.assemble(PipelineSpec {
            module,
            entry_points: program.entry_points(),
            groups: &groups,
            buffers: program.buffers(),
            constants,
            topology: if program == Program::Wire {
                LineList
            } else {
                TriangleList
            },
            color: wgpu::ColorTargetState {
                blend,
                ..COLOR_FORMAT.into()
            },
            depth: Some(test.state()),
        })
    }

    fn make_filter(&self, filter: Filter) -> wgpu::RenderPipeline {
        let (fragment, blend) = match filter {
            Filter::Occlusion => ("occlusion", None),
            Filter::Blur => ("blur", None),
            Filter::Darken => ("darken", Some(MULTIPLY)),
            Filter::Downsample => ("downsample", None),
        };
        self.assemble(PipelineSpec {
            module: &self.finish_module,
            entry_points: ["cover", fragment],
            groups: &[Some(&self.params_layout), Some(&self.filter_layout)],
            buffers: &[],
            constants: &[],
            topology: TriangleList,
            color: wgpu::ColorTargetState {
                blend,
                ..COLOR_FORMAT.into()
            },
            depth: None,
        })
    }

    fn make_composite(&self, has_outline: bool) -> wgpu::RenderPipeline {
        self.assemble(PipelineSpec {
            module: &self.composite_module,
            entry_points: ["cover", "copy"],
            groups: &[Some(&self.composite_layout)],
            buffers: &[],
            constants: &[
                ("has_outline", f64::from(has_outline)),
                ("target_is_srgb", f64::from(self.window_format.is_srgb())),
            ],
            topology: TriangleList,
            color: self.window_format.into(),
            depth: None,
        })
    }

    fn assemble(&self, spec: PipelineSpec) -> wgpu::RenderPipeline {
        let layout = self
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: spec.groups,
                immediate_size: 0,
            });
        let module = spec.module;
        let [vertex, fragment] = spec.entry_points;
        let options = wgpu::PipelineCompilationOptions {
            constants: spec.constants,
            ..Default::default()
        };
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: options.clone(),
                    buffers: spec.buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: options,
                    targets: &[Some(spec.color)],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: spec.topology,
                    ..Default::default()
                },
                depth_stencil: spec.depth,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
    }
}

/// All that differs from one pipeline to another.
struct PipelineSpec<'a> {
    module: &'a wgpu::ShaderModule,
    entry_points: [&'a str; 2],
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    constants: &'a [(&'a str, f64)],
    topology: wgpu::PrimitiveTopology,
    color: wgpu::ColorTargetState,
    depth: Option<wgpu::DepthStencilState>,
}

/// Makes a layout whose bindings are numbered in the order of `types`.
fn group_layout(device: &wgpu::Device, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &ty) in (0..).zip(types) {
        entries.push(wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        });
    }
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn texture_binding(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    }
}

fn compile(device: &wgpu::Device, source: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}
