//! Draws a report's pictures, as images that are embedded in the page.

use super::html::escaped;
use crate::view::{OffscreenRenderer, ViewContents, encode_jpeg, encode_png};
use base64::Engine;

/// Every picture's width over its height.
pub(super) const ASPECT: f64 = 1.6;
/// On a page of several files, a picture has this fraction of its usual width.
const COMPACT_FRACTION: f32 = 0.6;

/// The size of one kind of picture.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    width_px: f32,
    /// The number of pixels in a point, which sets the size of labels and lines.
    scale: f32,
}

impl Figure {
    pub const WHOLE: Self = Self {
        width_px: 1200.0,
        scale: 1.35,
    };
    pub const CLOSE_UP: Self = Self {
        width_px: 560.0,
        scale: 1.4,
    };
    pub const LAYER: Self = Self {
        width_px: 560.0,
        scale: 1.0,
    };
}

pub(super) struct Figures {
    /// Without a graphics driver the page has no pictures, and gives this reason.
    renderer: Result<OffscreenRenderer, String>,
    /// A page of several files has smaller pictures, and few of them for each file.
    pub is_compact: bool,
}

impl Figures {
    pub fn new(is_compact: bool) -> Self {
        let renderer = OffscreenRenderer::new();
        if let Err(reason) = &renderer {
            log::debug!("the report gets no pictures: {reason}");
        }
        Self {
            renderer,
            is_compact,
        }
    }

    pub fn can_draw(&self) -> bool {
        self.renderer.is_ok()
    }

    /// Returns an `<img>` of the view, or a paragraph that says why there is none.
    pub fn image(&mut self, contents: &ViewContents, figure: Figure, description: &str) -> String {
        match self.data_url(contents, figure) {
            Ok(url) => format!("<img alt=\"{}\" src=\"{url}\">", escaped(description)),
            Err(error) => format!("<p class=\"weak\">No picture: {}</p>", escaped(&error)),
        }
    }

    fn data_url(&mut self, contents: &ViewContents, figure: Figure) -> Result<String, String> {
        let renderer = self.renderer.as_mut().map_err(|reason| reason.clone())?;
        let fraction = if self.is_compact {
            COMPACT_FRACTION
        } else {
            1.0
        };
        let width = figure.width_px * fraction;
        let size = [width as u32, (width / ASPECT as f32) as u32];
        // The labels shrink less than the picture, so that they stay legible.
        let picture = renderer.picture(contents, size, figure.scale * fraction.sqrt())?;
        let (format, bytes) = if self.is_compact {
            ("jpeg", encode_jpeg(picture)?)
        } else {
            ("png", encode_png(picture)?)
        };
        let data = base64::engine::general_purpose::STANDARD.encode(bytes);
        Ok(format!("data:image/{format};base64,{data}"))
    }
}
