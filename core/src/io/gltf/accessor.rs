//! Reads typed numbers from glTF buffers. An accessor may be strided, normalized or sparse.
//!
//! A *buffer view* is a range of a buffer's bytes, and an *accessor* says how to read a view as a list of numbers or
//! vectors. A sparse accessor also lists single elements that replace those in the view.

use super::schema::component_type::{
    BYTE, FLOAT, INT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT,
};
use super::schema::{Accessor, BufferView, GltfDocument, Sparse, entry};
use crate::base::{Error, Result, invalid, limits};
use std::borrow::Cow;
use std::cell::Cell;

/// A buffer's bytes, or the reason why they could not be read. That reason becomes an error only if
/// a mesh needs the buffer.
pub(super) type Buffer<'a> = Result<Cow<'a, [u8]>, String>;

/// A document together with its loaded buffers.
pub(super) struct Data<'a> {
    pub document: &'a GltfDocument,
    buffers: Vec<Buffer<'a>>,
    /// The number of values that may still be read. The file's size is no bound on them, because
    /// accessors can share bytes or have none at all.
    allowance: Cell<u64>,
}

/// The type of each number in an accessor.
#[derive(Clone, Copy)]
pub(super) struct Component {
    /// This is one of the codes in `schema::component_type`.
    pub code: u32,
    /// Whether the range of an integer type stands for 0 to 1, or for -1 to 1 if it is signed.
    pub normalized: bool,
}

impl Component {
    fn bytes(self) -> Result<usize> {
        match self.code {
            BYTE | UNSIGNED_BYTE => Ok(1),
            SHORT | UNSIGNED_SHORT => Ok(2),
            INT | UNSIGNED_INT | FLOAT => Ok(4),
            code => Err(invalid!("{code} is not a glTF component type")),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        self.scaled(match (self.code, bytes) {
            (BYTE, &[byte]) => (byte as i8).into(),
            (UNSIGNED_BYTE, &[byte]) => byte.into(),
            (SHORT, &[a, b]) => i16::from_le_bytes([a, b]).into(),
            (UNSIGNED_SHORT, &[a, b]) => u16::from_le_bytes([a, b]).into(),
            (FLOAT, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
            (_, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
            _ => 0.0,
        })
    }

    /// Decodes an element that has `width` components of `size` bytes, and pads it with ones.
    #[inline]
    fn decode_element<const N: usize>(self, bytes: &[u8], size: usize, width: usize) -> [f64; N] {
        std::array::from_fn(|index| {
            if index < width {
                self.decode(&bytes[index * size..][..size])
            } else {
                1.0
            }
        })
    }

    /// Returns the value that a stored number stands for.
    pub fn scaled(self, value: f64) -> f64 {
        let full = match self.code {
            BYTE => 127.0,
            UNSIGNED_BYTE => 255.0,
            SHORT => 32767.0,
            UNSIGNED_SHORT => 65535.0,
            _ => return value,
        };
        if self.normalized {
            (value / full).max(-1.0)
        } else {
            value
        }
    }
}

impl Accessor {
    pub fn component(&self) -> Component {
        Component {
            code: self.component_type,
            normalized: self.normalized,
        }
    }

    /// Returns the number of components in each element, or zero for a type that is not read.
    pub fn width(&self) -> usize {
        match self.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        }
    }
}

/// Returns the bytes of a buffer view. `index` only names the view in an error.
pub(super) fn view_of<'a>(
    buffers: &'a [Buffer],
    view: &BufferView,
    index: usize,
) -> Result<&'a [u8]> {
    let buffer = entry(buffers, view.buffer, "buffer")?
        .as_ref()
        .map_err(|reason| invalid!("{reason}"))?;
    let bytes = buffer
        .get(view.byte_offset..)
        .and_then(|rest| rest.get(..view.byte_length));
    bytes.ok_or_else(|| {
        Error::CutShort(format!(
            "buffer {} ends before buffer view {index} does",
            view.buffer
        ))
    })
}

impl<'a> Data<'a> {
    pub fn new(document: &'a GltfDocument, buffers: Vec<Buffer<'a>>) -> Self {
        let bytes: usize = buffers.iter().flatten().map(|buffer| buffer.len()).sum();
        let free_values = limits::FREE_EXPANSION_BYTES / size_of::<f64>() as u64;
        let allowance = Cell::new(free_values + limits::ACCESSOR_VALUES.max * bytes as u64);
        Self {
            document,
            buffers,
            allowance,
        }
    }

    /// Returns the bytes of the buffer view with this index.
    pub fn view(&self, index: usize) -> Result<&[u8]> {
        view_of(
            &self.buffers,
            entry(&self.document.buffer_views, index, "buffer view")?,
            index,
        )
    }

    /// Returns the first `N` components of each element of an accessor. Components that an element
    /// lacks are 1, which suits a colour's alpha.
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        let width = accessor.width();
        if width < N.min(3) {
            return Err(invalid!("accessor {index} has the wrong type for its use"));
        }
        // No mesh within the limits has a list that is longer than the list of its corners.
        limits::TRIANGLES.check(accessor.count.saturating_mul(N) / 3)?;
        let mut values = match accessor.buffer_view {
            Some(view) => self.elements(
                view,
                accessor.byte_offset,
                accessor.count,
                accessor.component(),
                width,
            )?,
            None => {
                self.spend(accessor.count, N)?;
                vec![[0.0; N]; accessor.count]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            for ([place], patch) in self.sparse_patches(accessor, sparse)? {
                let Some(value) = values.get_mut(place as usize) else {
                    return Err(invalid!(
                        "accessor {index} patches an element that it does not have"
                    ));
                };
                *value = patch;
            }
        }
        Ok(values)
    }

    /// Returns the index of each element that a sparse accessor replaces, with its new value.
    fn sparse_patches<const N: usize>(
        &self,
        accessor: &Accessor,
        sparse: &Sparse,
    ) -> Result<impl Iterator<Item = ([f64; 1], [f64; N])>> {
        let Sparse {
            count,
            indices,
            values,
        } = sparse;
        let index_type = Component {
            code: indices.component_type,
            normalized: false,
        };
        let places = self.elements(
            indices.buffer_view,
            indices.byte_offset,
            *count,
            index_type,
            1,
        )?;
        let patches = self.elements(
            values.buffer_view,
            values.byte_offset,
            *count,
            accessor.component(),
            accessor.width(),
        )?;
        Ok(places.into_iter().zip(patches))
    }

    /// Takes `count` elements of `width` values each from the allowance.
    pub fn spend(&self, count: usize, width: usize) -> Result<()> {
        let values = (count as u64).saturating_mul(width as u64);
        let Some(left) = self.allowance.get().checked_sub(values) else {
            return Err(limits::ACCESSOR_VALUES.exceeded());
        };
        self.allowance.set(left);
        Ok(())
    }

    /// Decodes `count` elements of `width` components each, from `offset` bytes into a buffer view.
    fn elements<const N: usize>(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        component: Component,
        width: usize,
    ) -> Result<Vec<[f64; N]>> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let component_bytes = component.bytes()?;
        let element_bytes = component_bytes * width;
        let stated_stride = self.document.buffer_views[view].byte_stride;
        let stride = stated_stride.unwrap_or(0).max(element_bytes);
        if let Some(last) = count.checked_sub(1)
            && last.saturating_mul(stride).saturating_add(element_bytes) > bytes.len()
        {
            return Err(invalid!(
                "an accessor reaches past the end of buffer view {view}"
            ));
        }
        self.spend(count, N)?;
        let elements = bytes.chunks(stride).take(count);
        Ok(elements
            .map(|element| component.decode_element(element, component_bytes, width))
            .collect())
    }
}
