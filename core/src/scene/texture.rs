//! Images, kept as their file encoded them so that an export loses nothing.

use crate::base::{Result, invalid, limits};
use image::{ImageFormat, ImageReader, RgbaImage};
use std::io::Cursor;
use std::sync::Arc;

/// A PNG or JPEG image.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) bytes: Arc<[u8]>,
    format: ImageFormat,
}

impl Texture {
    /// Accepts a PNG or JPEG within the size limit, by its header alone.
    pub(crate) fn new(bytes: Vec<u8>) -> Result<Self> {
        let format = image::guess_format(&bytes)
            .ok()
            .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
        let format = format.ok_or_else(|| invalid!("it is not a PNG or JPEG image"))?;
        let size = ImageReader::with_format(Cursor::new(&bytes), format).into_dimensions();
        let (width, height) = size.map_err(|error| invalid!("{error}"))?;
        limits::TEXTURE_SIDE.check(width.max(height))?;
        Ok(Self {
            bytes: bytes.into(),
            format,
        })
    }

    pub(crate) fn extension(&self) -> &'static str {
        self.format.extensions_str()[0]
    }

    pub(crate) fn mime_type(&self) -> &'static str {
        self.format.to_mime_type()
    }

    /// Returns the pixels, top row first, scaled down to `longest_side` if the image is larger.
    pub fn decode(&self, longest_side: u32) -> Result<RgbaImage> {
        let mut reader = ImageReader::with_format(Cursor::new(&self.bytes), self.format);
        reader.no_limits();
        let mut image = reader.decode().map_err(|error| invalid!("{error}"))?;
        if image.width().max(image.height()) > longest_side {
            image = image.thumbnail(longest_side, longest_side);
        }
        Ok(image.into_rgba8())
    }
}
