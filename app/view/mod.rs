//! What is drawn: a view's contents, its overlays and its labels, in a window or into an image.
//!
//! A [`ViewContents`] holds a frame for the renderer in `gpu`, and what egui paints over that.
//! Nothing here takes input.

mod annotations;
mod callback;
mod change_map;
mod contents;
mod dimensions;
mod encoding;
pub mod floor;
mod focus;
mod glyph;
mod layer;
mod layer_scale;
mod legend;
mod markers;
mod offscreen;
pub mod overlays;
mod pins;
mod surface_map;

pub use annotations::{in_view, label, to_screen};
pub use callback::{install_renderer, paint_housekeeping};
pub use change_map::ChangeMap;
pub use contents::ViewContents;
pub use dimensions::Dimension;
pub use encoding::{PNG_ONLY, encode_jpeg, encode_png};
pub use focus::Focus;
pub use glyph::Glyph;
pub use layer::{LayerDrawing, LayerRequest};
pub use layer_scale::LayerScale;
pub use legend::Legend;
pub use markers::{Markers, Pin};
pub use offscreen::OffscreenRenderer;
pub use surface_map::SurfaceMap;
