//! Encodes pictures as PNG and JPEG files, without their alpha.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageEncoder, RgbaImage};
use meshloupe_core::export::Replace;

/// The quality of a JPEG, out of 100.
const JPEG_QUALITY: u8 = 85;

/// A picture may replace an earlier one unasked, and nothing else.
pub const PNG_ONLY: Replace = Replace::SameKind {
    opening: b"\x89PNG",
    name: "a PNG image",
};

pub fn encode_png(picture: RgbaImage) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    write_rgb(picture, encoder)?;
    Ok(bytes)
}

/// Encodes in a fifth of a PNG's size, for a page or a list of many pictures.
pub fn encode_jpeg(picture: RgbaImage) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    write_rgb(picture, encoder)?;
    Ok(bytes)
}

fn write_rgb(picture: RgbaImage, encoder: impl ImageEncoder) -> Result<(), String> {
    let rgb = DynamicImage::from(picture).into_rgb8();
    rgb.write_with_encoder(encoder)
        .map_err(|error| error.to_string())
}
