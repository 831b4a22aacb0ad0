//! GPU copies of shared lists and images. A sweep frees each copy whose original has been dropped, as after a reload.

use super::meshes::Mipmaps;
use crate::support::ByIdentity;
use image::RgbaImage;
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{Arc, Weak};
use wgpu::util::DeviceExt;

/// What is written waits in a second copy until the queue has taken it. Past this many bytes we
/// wait for the queue, so that a large model is not held twice.
const MAX_STAGED_BYTES: usize = 8_000_000;

/// The copies of one kind. The key is the original's address, which cannot be reused while a
/// [`Weak`] to it exists.
struct Copies<G>(FxHashMap<usize, Upload<G>>);

struct Upload<G> {
    original: Weak<dyn Any + Send + Sync>,
    copy: G,
}

impl<G: Clone> Copies<G> {
    /// Returns the original's copy, which `upload` makes if there is none yet.
    fn get<T: Any + Send + Sync>(
        &mut self,
        original: &ByIdentity<T>,
        upload: impl FnOnce() -> G,
    ) -> G {
        let address = Arc::as_ptr(&original.0).addr();
        let known = self.0.entry(address).or_insert_with(|| Upload {
            original: Arc::downgrade(&original.0) as _,
            copy: upload(),
        });
        known.copy.clone()
    }

    fn sweep(&mut self) {
        self.0
            .retain(|_, upload| upload.original.strong_count() > 0);
    }
}

pub(super) struct Uploads {
    device: wgpu::Device,
    queue: wgpu::Queue,
    buffers: Copies<wgpu::Buffer>,
    textures: Copies<wgpu::BindGroup>,
    /// The number of bytes written since we last waited for the queue.
    staged_bytes: usize,
}

impl Uploads {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            buffers: Copies(FxHashMap::default()),
            textures: Copies(FxHashMap::default()),
            staged_bytes: 0,
        }
    }

    /// Frees the copies whose originals are gone.
    pub fn sweep(&mut self) {
        self.buffers.sweep();
        self.textures.sweep();
    }

    /// Returns the total size of the buffers. Textures are not counted.
    pub fn bytes(&self) -> u64 {
        self.buffers
            .0
            .values()
            .map(|upload| upload.copy.size())
            .sum()
    }

    /// Returns the list's buffer, and uploads it the first time. `usage` counts only then.
    pub fn buffer<T: bytemuck::Pod + Send + Sync>(
        &mut self,
        list: &ByIdentity<Vec<T>>,
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        self.buffers.get(list, || {
            if self.staged_bytes > MAX_STAGED_BYTES {
                self.staged_bytes = 0;
                let submission_index = Some(self.queue.submit([]));
                _ = self.device.poll(wgpu::PollType::Wait {
                    submission_index,
                    timeout: None,
                });
            }
            self.staged_bytes += size_of_val(&list[..]);
            filled_buffer(&self.device, &self.queue, list, usage)
        })
    }

    pub fn texture(&mut self, levels: &Mipmaps, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        self.textures.get(levels, || {
            upload_texture(&self.device, &self.queue, levels, layout)
        })
    }
}

/// Uploads an image with its mipmaps, and binds it with a sampler that repeats it.
fn upload_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    levels: &[RgbaImage],
    layout: &wgpu::BindGroupLayout,
) -> wgpu::BindGroup {
    use wgpu::BindingResource::{Sampler, TextureView};
    let size = [levels[0].width(), levels[0].height()];
    let usage = wgpu::TextureUsages::TEXTURE_BINDING;
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..texture_descriptor(size, wgpu::TextureFormat::Rgba8Unorm, usage)
    };
    let pixels: Vec<&[u8]> = levels.iter().map(|level| &level.as_raw()[..]).collect();
    let view = device
        .create_texture_with_data(queue, &descriptor, Default::default(), &pixels.concat())
        .create_view(&Default::default());
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    bind(device, layout, [TextureView(&view), Sampler(&sampler)])
}

/// Makes a buffer that holds the list. It is written through the queue, where running out of memory
/// is an error and not a panic.
pub(super) fn filled_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    list: &[T],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    // The queue copies only whole words of four bytes, so the last one is padded with zeros.
    let (words, tail) = bytemuck::cast_slice::<T, u8>(list).as_chunks::<4>();
    let size = size_of_val(list).max(1).next_multiple_of(4) as u64;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    queue.write_buffer(&buffer, 0, words.as_flattened());
    if !tail.is_empty() {
        queue.write_buffer(&buffer, size - 4, &[tail, &[0; 4][tail.len()..]].concat());
    }
    buffer
}

/// Describes a plain 2D texture without mipmaps.
pub fn texture_descriptor(
    size: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: size[0],
            height: size[1],
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Makes a bind group whose bindings are numbered in the order of `resources`.
pub(super) fn bind<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}
