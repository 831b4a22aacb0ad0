//! Render pipelines, each made when it is first needed so that none delays the first picture.

use super::meshes::Detail;
use super::overlay::{FaceVertex, Stroke};
use super::params::Params;
use super::plan::GpuInstance;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use wgpu::{CompareFunction, VertexStepMode, vertex_attr_array};

pub(super) const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Blending leaves alpha alone, since that marks the selected part.
const KEEP: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::Zero,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Add,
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Plain,
    Rich,
    Textured,
    Glass,
    Wire,
    Strokes,
    Faces,
    Unlit,
}

/// The passes of `shaders/finish.wgsl`, each over a whole texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    Occlusion,
    Blur,
    Darken,
    Downsample,
}

/// Which fragments are drawn, by depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Test {
    /// The nearest, which then hide others.
    Solid,
    InFront,
    Behind,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub program: Program,
    pub test: Test,
    pub has_section: bool,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub params_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub composite_layout: wgpu::BindGroupLayout,
    pub filter_layout: wgpu::BindGroupLayout,
    pub filter_sampler: wgpu::Sampler,
    modules: [wgpu::ShaderModule; 4],
    filters: FxHashMap<Filter, wgpu::RenderPipeline>,
    made: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
    composites: [Option<wgpu::RenderPipeline>; 2],
    window_format: wgpu::TextureFormat,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, window_format: wgpu::TextureFormat) -> Self {
        let layout = |types: &[wgpu::BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &(0..).zip(types).map(entry).collect::<Vec<_>>(),
            })
        };
        let uniform = |size: usize| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: size > 0,
            min_binding_size: wgpu::BufferSize::new(size as u64),
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        // OpenGL cannot load from a depth texture, but can from the same one bound as plain numbers.
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let module = |source: &str| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        };
        Self {
            device: device.clone(),
            params_layout: layout(&[uniform(size_of::<Params>())]),
            texture_layout: layout(&[texture, sampler]),
            filter_layout: layout(&[depths, texture, sampler]),
            filter_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            filters: FxHashMap::default(),
            composite_layout: layout(&[texture, uniform(0)]),
            modules: [SURFACE, OVERLAY, COMPOSITE, FINISH].map(module),
            made: FxHashMap::default(),
            composites: [None, None],
            window_format,
        }
    }

    pub fn get(&mut self, key: PipelineKey) -> wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(key));
        }
        self.made[&key].clone()
    }

    fn make(
        &self,
        PipelineKey {
            program,
            test,
            has_section,
        }: PipelineKey,
    ) -> wgpu::RenderPipeline {
        use wgpu::PrimitiveTopology::{LineList, TriangleList};
        fn list<T>(
            step_mode: VertexStepMode,
            attributes: &[wgpu::VertexAttribute],
        ) -> Option<wgpu::VertexBufferLayout<'_>> {
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<T>() as u64,
                step_mode,
                attributes,
            })
        }
        let surface = [
            list::<GpuInstance>(
                VertexStepMode::Instance,
                &const {
                    vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Unorm8x4, 8 => Float32x2]
                },
            ),
            list::<[f32; 3]>(
                VertexStepMode::Vertex,
                &const { vertex_attr_array![0 => Float32x3] },
            ),
            list::<Detail>(
                VertexStepMode::Vertex,
                &const { vertex_attr_array![1 => Snorm16x4, 2 => Unorm8x4] },
            ),
            list::<[f32; 2]>(
                VertexStepMode::Vertex,
                &const { vertex_attr_array![3 => Float32x2] },
            ),
        ];
        let strokes = [list::<Stroke>(
            VertexStepMode::Vertex,
            &const { vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32] },
        )];
        let faces = [list::<FaceVertex>(
            VertexStepMode::Vertex,
            &const { vertex_attr_array![0 => Float32x3, 1 => Unorm8x4, 2 => Float32] },
        )];
        let (module, vertex, fragment, buffers, topology) = match program {
            Program::Plain => (
                0,
                "plain_vertex",
                "plain_fragment",
                &surface[..2],
                TriangleList,
            ),
            Program::Rich => (
                0,
                "rich_vertex",
                "rich_fragment",
                &surface[..3],
                TriangleList,
            ),
            Program::Textured => (
                0,
                "textured_vertex",
                "textured_fragment",
                &surface[..],
                TriangleList,
            ),
            Program::Glass => (
                0,
                "plain_vertex",
                "glass_fragment",
                &surface[..2],
                TriangleList,
            ),
            Program::Wire => (0, "plain_vertex", "wire_fragment", &surface[..2], LineList),
            Program::Strokes => (
                1,
                "stroke_vertex",
                "stroke_fragment",
                &strokes[..],
                TriangleList,
            ),
            Program::Unlit => (
                1,
                "unlit_vertex",
                "unlit_fragment",
                &faces[..],
                TriangleList,
            ),
            Program::Faces => (1, "face_vertex", "face_fragment", &faces[..], TriangleList),
        };
        let blend = (test != Test::Solid).then_some(wgpu::BlendState {
            alpha: KEEP,
            ..wgpu::BlendState::ALPHA_BLENDING
        });
        let constants = [("has_section", f64::from(u8::from(has_section)))];
        let groups = [Some(&self.params_layout), Some(&self.texture_layout)];
        let depth_compare = match test {
            Test::Solid | Test::InFront => CompareFunction::GreaterEqual,
            Test::Behind => CompareFunction::Less,
            Test::Always => CompareFunction::Always,
        };
        self.assemble(PipelineSpec {
            module,
            entries: [vertex, fragment],
            groups: &groups[..if program == Program::Textured { 2 } else { 1 }],
            buffers,
            constants: if module == 0 { &constants } else { &[] },
            topology,
            color: wgpu::ColorTargetState {
                blend,
                ..COLOR_FORMAT.into()
            },
            depth: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(test == Test::Solid),
                depth_compare: Some(depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
        })
    }

    pub fn filter(&mut self, filter: Filter) -> wgpu::RenderPipeline {
        if !self.filters.contains_key(&filter) {
            let multiply = wgpu::BlendState {
                color: wgpu::BlendComponent {
                    dst_factor: wgpu::BlendFactor::Src,
                    ..KEEP
                },
                alpha: KEEP,
            };
            let (fragment, blend) = match filter {
                Filter::Occlusion => ("occlusion", None),
                Filter::Blur => ("blur", None),
                Filter::Darken => ("darken", Some(multiply)),
                Filter::Downsample => ("downsample", None),
            };
            let pipeline = self.assemble(PipelineSpec {
                module: 3,
                entries: ["cover", fragment],
                groups: &[Some(&self.params_layout), Some(&self.filter_layout)],
                buffers: &[],
                constants: &[],
                topology: wgpu::PrimitiveTopology::TriangleList,
                color: wgpu::ColorTargetState {
                    blend,
                    ..COLOR_FORMAT.into()
                },
                depth: None,
            });
            self.filters.insert(filter, pipeline);
        }
        self.filters[&filter].clone()
    }

    pub fn composite(&mut self, has_outline: bool) -> wgpu::RenderPipeline {
        let flag = |value: bool| f64::from(u8::from(value));
        let pipeline = self.composites[usize::from(has_outline)]
            .take()
            .unwrap_or_else(|| {
                self.assemble(PipelineSpec {
                    module: 2,
                    entries: ["cover", "copy"],
                    groups: &[Some(&self.composite_layout)],
                    buffers: &[],
                    constants: &[
                        ("has_outline", flag(has_outline)),
                        ("target_is_srgb", flag(self.window_format.is_srgb())),
                    ],
                    topology: wgpu::PrimitiveTopology::TriangleList,
                    color: self.window_format.into(),
                    depth: None,
                })
            });
        self.composites[usize::from(has_outline)]
            .insert(pipeline)
            .clone()
    }

    fn assemble(&self, recipe: PipelineSpec) -> wgpu::RenderPipeline {
        let layout = self
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: recipe.groups,
                immediate_size: 0,
            });
        let (module, options) = (
            &self.modules[recipe.module],
            wgpu::PipelineCompilationOptions {
                constants: recipe.constants,
                ..Default::default()
            },
        );
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(recipe.entries[1]),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(recipe.entries[0]),
                    compilation_options: options.clone(),
                    buffers: recipe.buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(recipe.entries[1]),
                    compilation_options: options,
                    targets: &[Some(recipe.color)],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: recipe.topology,
                    ..Default::default()
                },
                depth_stencil: recipe.depth,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
    }
}

struct PipelineSpec<'a> {
    module: usize,
    entries: [&'a str; 2],
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    constants: &'a [(&'a str, f64)],
    topology: wgpu::PrimitiveTopology,
    color: wgpu::ColorTargetState,
    depth: Option<wgpu::DepthStencilState>,
}
