//! Reads glTF 2.0, as `.gltf` and as `.glb`, and writes it as `.glb`.
//!
//! Reading starts in `read`. It has `container` find the JSON and the buffers, and `compression`
//! unpack them. Then `nodes` walks the node tree, and has `mesh` read each mesh in its `pose`.
//! Last, `stitch` joins meshes that are really one surface.

mod accessor;
mod compression;
mod container;
mod materials;
mod mesh;
mod nodes;
mod pose;
mod read;
mod schema;
mod stitch;
mod write;

use super::{Confidence, Format, Head, Target, Writer};
use crate::mesh::{Rgba, color_from_unit};

pub(super) const FORMAT: Format = Format {
    name: "glTF",
    extensions: &["gltf", "glb"],
    claim,
    read: read::read,
    targets: &[Target::GLB],
};

impl Target {
    /// The target for binary glTF.
    pub const GLB: Self = Self {
        name: "GLB",
        extension: "glb",
        writer: Writer::Instances(write::write),
    };
}

fn claim(head: &Head) -> Option<Confidence> {
    if head.bytes.starts_with(b"glTF") {
        Some(Confidence::Certain)
    } else {
        (head.is_text && head.text.starts_with('{')).then_some(Confidence::Likely)
    }
}

/// Converts one channel from linear, as glTF has it, to sRGB, as a scene has it. The numbers here
/// and in [`to_linear`] are those of the sRGB transfer function.
fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// Converts an sRGB colour to linear channels from 0 to 1.
fn to_linear(color: Rgba) -> [f32; 4] {
    let [r, g, b, a] = color.map(|channel| f32::from(channel) / 255.0);
    let [r, g, b] = [r, g, b].map(channel_to_linear);
    [r, g, b, a]
}

fn channel_to_linear(srgb: f32) -> f32 {
    if srgb <= 0.040_45 {
        srgb / 12.92
    } else {
        ((srgb + 0.055) / 1.055).powf(2.4)
    }
}

/// Converts linear channels from 0 to 1 to an sRGB colour.
fn from_linear([r, g, b, a]: [f64; 4]) -> Rgba {
    color_from_unit([to_srgb(r), to_srgb(g), to_srgb(b), a])
}
