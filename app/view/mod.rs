//! What is drawn: a view's contents, its overlays and labels, in a window or into an image. It takes no input.

mod annotations;
mod callback;
mod change_map;
mod contents;
mod dimensions;
pub mod floor;
mod layer;
mod markers;
mod offscreen;
pub mod overlays;
mod pins;
mod surface_map;

pub use annotations::{in_view, label, to_screen};
pub use callback::{install_renderer, paint_housekeeping};
pub use change_map::ChangeMap;
pub use contents::{Focus, Legend, ViewContents};
pub use dimensions::Dimension;
pub use layer::{LayerDrawing, LayerScale};
pub use markers::{Markers, Pin};
pub use offscreen::{OffscreenRenderer, PNG_ONLY, encode_jpeg, encode_png};
pub use pins::Glyph;
pub use surface_map::SurfaceMap;
