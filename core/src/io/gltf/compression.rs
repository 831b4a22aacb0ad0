//! Unpacks meshopt views and Draco primitives into plain buffers, and points the document at those,
//! so that the rest of the reader need not know about compression. This is the only user of
//! `meshoptimizer-rs`.

use super::accessor::{Buffer, view_of};
use super::schema::component_type::{FLOAT, UNSIGNED_INT};
use super::schema::{
    Accessor, BufferView, DracoPrimitive, GltfDocument, MeshoptView, Primitive, entry,
};
use crate::base::{Result, invalid, limits};
use crate::io::draco::DracoMesh;
use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

struct Unpacker<'a, 'b> {
    document: &'a mut GltfDocument,
    buffers: &'a mut Vec<Buffer<'b>>,
    /// The number of bytes that may still be unpacked.
    bytes_left: u64,
}

/// Unpacks everything that is compressed, into at most `bytes_left` bytes of new buffers.
pub(super) fn unpack(
    document: &mut GltfDocument,
    buffers: &mut Vec<Buffer>,
    bytes_left: u64,
) -> Result<()> {
    // The meshes are taken out so that they can change while the unpacker holds the document.
    let mut meshes = std::mem::take(&mut document.meshes);
    let mut unpacker = Unpacker {
        document,
        buffers,
        bytes_left,
    };
    for index in 0..unpacker.document.buffer_views.len() {
        if let Some(packed) =
            extension(&unpacker.document.buffer_views[index].extensions, &MESHOPT)?
        {
            unpacker.meshopt_view(index, &packed)?;
        }
    }
    for primitive in meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        if let Some(packed) = extension(&primitive.extensions, &[DRACO])? {
            unpacker.draco_primitive(primitive, &packed)?;
        }
    }
    document.meshes = meshes;
    Ok(())
}

/// Parses the first of the extensions called `names` that is present.
fn extension<T: DeserializeOwned>(
    extensions: &Map<String, Value>,
    names: &[&str],
) -> Result<Option<T>> {
    let Some((name, value)) = names
        .iter()
        .find_map(|&name| extensions.get_key_value(name))
    else {
        return Ok(None);
    };
    T::deserialize(value)
        .map(Some)
        .map_err(|error| invalid!("its {name} is broken: {error}"))
}

impl Unpacker<'_, '_> {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes_left = self
            .bytes_left
            .checked_sub(bytes as u64)
            .ok_or_else(|| limits::BUFFER_BYTES.exceeded())?;
        Ok(())
    }

    /// Adds a buffer, and returns a view of all of it.
    fn add_buffer(&mut self, bytes: Vec<u8>) -> BufferView {
        let view = BufferView {
            buffer: self.buffers.len(),
            byte_length: bytes.len(),
            ..BufferView::default()
        };
        self.buffers.push(Ok(bytes.into()));
        view
    }

    /// Replaces the buffer view `index` with a view of its unpacked bytes.
    fn meshopt_view(&mut self, index: usize, packed: &MeshoptView) -> Result<()> {
        self.spend(packed.count.saturating_mul(packed.byte_stride))?;
        let bytes = decode_meshopt(self.buffers, index, packed)?;
        let byte_stride = self.document.buffer_views[index].byte_stride;
        self.document.buffer_views[index] = BufferView {
            byte_stride,
            ..self.add_buffer(bytes)
        };
        Ok(())
    }

    /// Points a primitive at new accessors that hold its unpacked triangles and attributes.
    fn draco_primitive(
        &mut self,
        primitive: &mut Primitive,
        packed: &DracoPrimitive,
    ) -> Result<()> {
        let view = entry(
            &self.document.buffer_views,
            packed.buffer_view,
            "buffer view",
        )?;
        let mesh = DracoMesh::decode(view_of(self.buffers, view, packed.buffer_view)?)?;
        primitive.indices = Some(self.add_indices(mesh.triangles().as_flattened())?);
        primitive.mode = None;
        for (name, &unique_id) in &packed.attributes {
            let Some(index) = primitive.attributes.get_mut(name) else {
                continue;
            };
            let stated = entry(&self.document.accessors, *index, "accessor")?;
            let values = mesh
                .values(unique_id, stated.width().min(4))
                .ok_or_else(|| invalid!("its Draco data lacks the attribute {name}"))?;
            let floats = Accessor {
                component_type: FLOAT,
                count: mesh.point_count(),
                r#type: stated.r#type.clone(),
                ..Accessor::default()
            };
            let component = stated.component();
            let scaled = values
                .iter()
                .map(|&value| component.scaled(value.into()) as f32);
            *index = self.add_accessor(floats, scaled.map(f32::to_le_bytes))?;
        }
        Ok(())
    }

    fn add_indices(&mut self, indices: &[u32]) -> Result<usize> {
        let accessor = Accessor {
            component_type: UNSIGNED_INT,
            count: indices.len(),
            r#type: "SCALAR".into(),
            ..Accessor::default()
        };
        self.add_accessor(accessor, indices.iter().map(|index| index.to_le_bytes()))
    }

    /// Adds an accessor with a new buffer that holds `words`, and returns its index.
    fn add_accessor(
        &mut self,
        accessor: Accessor,
        words: impl ExactSizeIterator<Item = [u8; 4]>,
    ) -> Result<usize> {
        self.spend(4 * words.len())?;
        let view = self.add_buffer(words.collect::<Vec<_>>().into_flattened());
        self.document.accessors.push(Accessor {
            buffer_view: Some(self.document.buffer_views.len()),
            ..accessor
        });
        self.document.buffer_views.push(view);
        Ok(self.document.accessors.len() - 1)
    }
}

/// Decodes and filters the bytes of a meshopt view. `index` only names the view in an error.
fn decode_meshopt(buffers: &[Buffer], index: usize, packed: &MeshoptView) -> Result<Vec<u8>> {
    let decode = match packed.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer,
        "TRIANGLES" => codec::decode_index_buffer,
        "INDICES" => codec::decode_index_sequence,
        other => {
            return Err(invalid!(
                "buffer view {index} has the unknown meshopt mode {other}"
            ));
        }
    };
    let filter: Option<fn(&mut [u8], _, _, &mut Workspace) -> _> = match packed.filter.as_str() {
        "" | "NONE" => None,
        "OCTAHEDRAL" => Some(codec::decode_filter_oct),
        "QUATERNION" => Some(codec::decode_filter_quat),
        "EXPONENTIAL" => Some(codec::decode_filter_exp),
        "COLOR" => Some(codec::decode_filter_color),
        other => {
            return Err(invalid!(
                "buffer view {index} has the unknown meshopt filter {other}"
            ));
        }
    };
    let view = BufferView {
        buffer: packed.buffer,
        byte_offset: packed.byte_offset,
        byte_length: packed.byte_length,
        ..BufferView::default()
    };
    let source = view_of(buffers, &view, index)?;
    let mut workspace = Workspace::new(Limits {
        max_bytes: limits::BUFFER_BYTES.max as usize,
        ..Limits::default()
    });
    let damaged = |error| invalid!("the meshopt data of buffer view {index} is damaged: {error}");
    let mut bytes =
        decode(packed.count, packed.byte_stride, source, &mut workspace).map_err(damaged)?;
    if let Some(filter) = filter {
        filter(&mut bytes, packed.count, packed.byte_stride, &mut workspace).map_err(damaged)?;
    }
    Ok(bytes)
}
