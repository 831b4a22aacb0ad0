//! glTF 2.0, as `.gltf` and as `.glb`.

mod accessor;
mod compression;
mod container;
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
    /// Binary glTF.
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

/// glTF colours are linear, and ours are sRGB.
fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

fn to_linear(color: Rgba) -> [f32; 4] {
    let [r, g, b, a] = color.map(|channel| f32::from(channel) / 255.0);
    let linear = |srgb: f32| {
        if srgb <= 0.040_45 {
            srgb / 12.92
        } else {
            ((srgb + 0.055) / 1.055).powf(2.4)
        }
    };
    [linear(r), linear(g), linear(b), a]
}

fn from_linear([r, g, b, a]: [f64; 4]) -> Rgba {
    color_from_unit([to_srgb(r), to_srgb(g), to_srgb(b), a])
}
