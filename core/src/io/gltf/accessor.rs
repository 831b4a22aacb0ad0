//! Typed numbers from glTF buffers: strided, normalized and sparse.

use super::schema::{Accessor, BufferView, GltfDocument, entry};
use crate::base::{Error, Result, invalid, limits};
use std::borrow::Cow;
use std::cell::Cell;

pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

/// One that could not be read is an error only if geometry needs it.
pub(super) type Buffer<'a> = Result<Cow<'a, [u8]>, String>;

pub(super) struct Data<'a> {
    pub document: &'a GltfDocument,
    buffers: Vec<Buffer<'a>>,
    /// How many more values may be made. Accessors can share bytes, or have none at all.
    allowance: Cell<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Component {
    pub code: u32,
    pub normalized: bool,
}

impl Component {
    fn bytes(self) -> Result<usize> {
        match self.code {
            5120 | 5121 => Ok(1),
            5122 | 5123 => Ok(2),
            5124..=5126 => Ok(4),
            code => Err(invalid!("{code} is not a glTF component type")),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        self.scaled(match (self.code, bytes) {
            (5120, &[byte]) => (byte as i8).into(),
            (5121, &[byte]) => byte.into(),
            (5122, &[a, b]) => i16::from_le_bytes([a, b]).into(),
            (5123, &[a, b]) => u16::from_le_bytes([a, b]).into(),
            (FLOAT, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
            (_, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
            _ => 0.0,
        })
    }

    /// What a stored number stands for.
    pub fn scaled(self, value: f64) -> f64 {
        let full = match self.code {
            5120 => 127.0,
            5121 => 255.0,
            5122 => 32767.0,
            5123 => 65535.0,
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
    /// Components for each element.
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
        Self {
            document,
            buffers,
            allowance: Cell::new(
                limits::FREE_EXPANSION_BYTES / 8 + limits::ACCESSOR_VALUES.max * bytes as u64,
            ),
        }
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        view_of(
            &self.buffers,
            entry(&self.document.buffer_views, index, "buffer view")?,
            index,
        )
    }

    /// Each element's first `N` components. Those that it lacks are 1, as a colour's alpha is.
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        let width = accessor.width();
        if width < N.min(3) {
            return Err(invalid!("accessor {index} has the wrong type for its use"));
        }
        // No mesh within the limits has a longer list than its corners.
        limits::TRIANGLES.check(accessor.count.saturating_mul(N) / 3)?;
        let component = Component {
            code: accessor.component_type,
            normalized: accessor.normalized,
        };
        let mut values = match accessor.buffer_view {
            Some(view) => {
                self.elements(view, accessor.byte_offset, accessor.count, component, width)?
            }
            None => self
                .spend(accessor.count, N)
                .map(|()| vec![[0.0; N]; accessor.count])?,
        };
        if let Some(sparse) = &accessor.sparse {
            let index_type = Component {
                code: sparse.indices.component_type,
                normalized: false,
            };
            let places = self.elements::<1>(
                sparse.indices.buffer_view,
                sparse.indices.byte_offset,
                sparse.count,
                index_type,
                1,
            )?;
            let patches = self.elements(
                sparse.values.buffer_view,
                sparse.values.byte_offset,
                sparse.count,
                component,
                width,
            )?;
            for ([place], patch) in places.into_iter().zip(patches) {
                *values.get_mut(place as usize).ok_or_else(|| {
                    invalid!("accessor {index} patches an element that it does not have")
                })? = patch;
            }
        }
        Ok(values)
    }

    pub fn spend(&self, count: usize, width: usize) -> Result<()> {
        let left = self
            .allowance
            .get()
            .checked_sub((count as u64).saturating_mul(width as u64));
        left.map(|left| self.allowance.set(left))
            .ok_or_else(|| limits::ACCESSOR_VALUES.exceeded())
    }

    fn elements<const N: usize>(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        component: Component,
        width: usize,
    ) -> Result<Vec<[f64; N]>> {
        let (bytes, size) = (
            self.view(view)?.get(offset..).unwrap_or_default(),
            component.bytes()?,
        );
        let stride = self.document.buffer_views[view]
            .byte_stride
            .unwrap_or(0)
            .max(size * width);
        if count > 0
            && (count - 1)
                .saturating_mul(stride)
                .saturating_add(size * width)
                > bytes.len()
        {
            return Err(invalid!(
                "an accessor reaches past the end of buffer view {view}"
            ));
        }
        self.spend(count, N)?;
        let element = |bytes: &[u8]| {
            std::array::from_fn(|index| {
                if index < width {
                    component.decode(&bytes[index * size..][..size])
                } else {
                    1.0
                }
            })
        };
        Ok(bytes.chunks(stride).take(count).map(element).collect())
    }
}
